//! Connected regions, flooded a word at a time.

use std::collections::VecDeque;

use super::{Bitmap, Point};

impl Bitmap {
    /// The set cells that are connected to `origin`.
    pub(crate) fn region(&self, origin: Point) -> Self {
        let mut rest = self.clone();
        rest.drain(
            origin.y * self.stride() + origin.x / 64,
            1 << (origin.x % 64),
            &mut VecDeque::new(),
        );
        self.clone().without(&rest)
    }

    /// The region with the most cells; of several, the first in reading order.
    pub(crate) fn largest_region(&self) -> Self {
        let (mut rest, mut queue, mut seeds) = (self.clone(), VecDeque::new(), Vec::new());
        let (mut left, mut most, mut largest, mut index) = (self.count(), 0, 0, 0);
        while left > most {
            let word = rest.words()[index];
            if word == 0 {
                index += 1;
                continue;
            }
            let seed = 1 << word.trailing_zeros();
            let size = rest.drain(index, seed, &mut queue);
            left -= size;
            if size > most {
                (most, largest) = (size, seeds.len());
            }
            seeds.push((index, seed));
        }
        // Usually one region dwarfs the few before it, so those are the ones to flood again.
        let mut region = self.clone().without(&rest);
        for (_, &(index, seed)) in seeds.iter().enumerate().filter(|&(number, _)| number != largest)
        {
            region.drain(index, seed, &mut queue);
        }
        region
    }

    /// Clears what is connected to the `seeds` of word `index`, and counts it.
    fn drain(&mut self, index: usize, seeds: u64, queue: &mut VecDeque<(usize, u64)>) -> usize {
        let stride = self.stride();
        let words = self.words_mut();
        let mut count = 0;
        queue.push_back((index, seeds));
        while let Some((index, seeds)) = queue.pop_front() {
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
                    queue.push_back((next, cells));
                }
            }
        }
        count
    }
}

/// The runs of ones in `word` that hold a seed. A carry spreads each seed to its run's high end.
#[inline(always)]
pub(crate) fn runs_through(word: u64, seeds: u64) -> u64 {
    let upward = |word: u64, seeds: u64| (word.wrapping_add(seeds) ^ word) & word | seeds;
    let seeds = seeds & word;
    upward(word, seeds) | upward(word.reverse_bits(), seeds.reverse_bits()).reverse_bits()
}

#[cfg(test)]
mod tests {
    use xxhash_rust::xxh3::xxh3_64;

    use super::*;
    use crate::grid::Bfs;

    #[test]
    fn a_flood_finds_what_a_walk_finds() {
        for width in [1, 5, 63, 64, 65, 130] {
            let is_open = |at: Point| xxh3_64(&[at.x as u8, at.y as u8, width as u8]) % 10 < 6;
            let open = Bitmap::from_fn(width, 12, is_open);
            let mut most = 0;
            for origin in open.ones() {
                let mut walked = Bitmap::empty(width, 12);
                Bfs::visit_all(&open, origin, |point, _| walked.set(point, true));
                assert_eq!(open.region(origin), walked);
                most = most.max(walked.count());
            }
            assert_eq!(open.largest_region().count(), most);
        }
    }
}
