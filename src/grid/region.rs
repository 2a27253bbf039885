//! Connected regions, flooded a word at a time.

use super::{Bitmap, Point};

impl Bitmap {
    /// The set cells that are connected to `origin`.
    pub(crate) fn region(&self, origin: Point) -> Self {
        let mut rest = self.clone();
        rest.drain(origin.y * self.stride() + origin.x / 64, 1 << (origin.x % 64), &mut Vec::new());
        self.clone().without(&rest)
    }

    /// The region with the most cells; of several, the first in reading order.
    pub(crate) fn largest_region(&self) -> Self {
        let (mut rest, mut stack) = (self.clone(), Vec::new());
        let (mut left, mut largest, mut index) = (self.count(), (0, Point::default()), 0);
        while left > largest.0 {
            let word = rest.words()[index];
            if word == 0 {
                index += 1;
                continue;
            }
            let bit = word.trailing_zeros() as usize;
            let size = rest.drain(index, 1 << bit, &mut stack);
            left -= size;
            if size > largest.0 {
                largest =
                    (size, Point::new(index % self.stride() * 64 + bit, index / self.stride()));
            }
        }
        if largest.0 == self.count() { self.clone() } else { self.region(largest.1) }
    }

    /// Clears what is connected to the `seeds` of word `index`, and counts it.
    fn drain(&mut self, index: usize, seeds: u64, stack: &mut Vec<(usize, u64)>) -> usize {
        let stride = self.stride();
        let words = self.words_mut();
        let mut count = 0;
        stack.push((index, seeds));
        while let Some((index, seeds)) = stack.pop() {
            let runs = runs_through(words[index], seeds);
            words[index] ^= runs;
            count += runs.count_ones() as usize;
            let column = index % stride;
            for (next, cells) in [
                (index.wrapping_sub(stride), runs),
                (index + stride, runs),
                (index.wrapping_sub(1), if column > 0 { runs << 63 } else { 0 }),
                (index + 1, if column + 1 < stride { runs >> 63 } else { 0 }),
            ] {
                if words.get(next).is_some_and(|word| word & cells != 0) {
                    stack.push((next, cells));
                }
            }
        }
        count
    }
}

/// The runs of ones in `word` that hold a seed. A carry spreads each seed to its run's high end.
fn runs_through(word: u64, seeds: u64) -> u64 {
    let upward = |word: u64, seeds: u64| (word.wrapping_add(seeds) ^ word) & word | seeds;
    let seeds = seeds & word;
    upward(word, seeds) | upward(word.reverse_bits(), seeds.reverse_bits()).reverse_bits()
}

#[cfg(test)]
mod tests {
    use xxhash_rust::xxh3::xxh3_64;

    use super::*;
    use crate::grid::Walk;

    #[test]
    fn a_flood_finds_what_a_walk_finds() {
        for width in [1, 5, 63, 64, 65, 130] {
            let is_open = |at: Point| xxh3_64(&[at.x as u8, at.y as u8, width as u8]) % 10 < 6;
            let open = Bitmap::from_fn(width, 12, is_open);
            let mut most = 0;
            for origin in open.ones() {
                let mut walked = Bitmap::empty(width, 12);
                Walk::visit_all(&open, origin, |point, _| walked.set(point, true));
                assert_eq!(open.region(origin), walked);
                most = most.max(walked.count());
            }
            assert_eq!(open.largest_region().count(), most);
        }
    }
}
