//! One bit for each cell of a rectangle, and its connected regions, flooded a word at a time.

use std::collections::VecDeque;
use std::ops::Range;

use super::Point;
use super::geometry::Size;
use crate::support::memory;

/// Rows of 64-bit words, the leftmost cell in the lowest bit. Bits past the width are zero.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Bitmap {
    width: usize,
    height: usize,
    words: Vec<u64>,
}

impl Bitmap {
    pub(crate) fn empty(width: usize, height: usize) -> Self {
        Self { width, height, words: vec![0; width.div_ceil(64) * height] }
    }

    pub(crate) fn full(width: usize, height: usize) -> Self {
        Self::from_words(width, height, || u64::MAX)
    }

    /// Fills each row from left to right, 64 cells at a time.
    pub(crate) fn from_words(width: usize, height: usize, mut next: impl FnMut() -> u64) -> Self {
        let mut bitmap = Self::empty(width, height);
        for y in 0..height {
            for (index, word) in bitmap.row_mut(y).iter_mut().enumerate() {
                *word = next() & low_bits(width - index * 64);
            }
        }
        bitmap
    }

    pub(crate) fn from_fn(
        width: usize,
        height: usize,
        mut is_set: impl FnMut(Point) -> bool,
    ) -> Self {
        let mut bitmap = Self::empty(width, height);
        points(width, height).for_each(|point| bitmap.set(point, is_set(point)));
        bitmap
    }

    pub(crate) fn width(&self) -> usize {
        self.width
    }

    pub(crate) fn height(&self) -> usize {
        self.height
    }

    /// Words in a row.
    pub(crate) fn stride(&self) -> usize {
        self.width.div_ceil(64)
    }

    pub(crate) fn contains(&self, point: Point) -> bool {
        point.x < self.width && point.y < self.height
    }

    /// False outside the rectangle.
    pub(crate) fn get(&self, point: Point) -> bool {
        self.contains(point) && self.row(point.y)[point.x / 64] >> (point.x % 64) & 1 == 1
    }

    /// Does nothing outside the rectangle.
    pub(crate) fn set(&mut self, point: Point, value: bool) {
        if self.contains(point) {
            let word = &mut self.row_mut(point.y)[point.x / 64];
            *word = *word & !(1 << (point.x % 64)) | u64::from(value) << (point.x % 64);
        }
    }

    /// Sets or clears a rectangle, as far as it lies inside.
    pub(crate) fn fill(&mut self, columns: Range<usize>, rows: Range<usize>, value: bool) {
        for (index, span) in spans(columns.start..columns.end.min(self.width)) {
            for y in rows.start..rows.end.min(self.height) {
                let word = &mut self.row_mut(y)[index];
                *word = if value { *word | span } else { *word & !span };
            }
        }
    }

    /// The set cells of a rectangle that lies inside.
    pub(crate) fn count_within(&self, columns: Range<usize>, rows: Range<usize>) -> usize {
        let in_row = |y| spans(columns.clone()).map(move |(index, span)| self.row(y)[index] & span);
        rows.flat_map(in_row).map(|cells| cells.count_ones() as usize).sum()
    }

    /// These cells except those of `other`, which has the same size.
    pub(crate) fn without(mut self, other: &Self) -> Self {
        self.words.iter_mut().zip(&other.words).for_each(|(word, other)| *word &= !other);
        self
    }

    pub(crate) fn inverted(&self) -> Self {
        Self::full(self.width, self.height).without(self)
    }

    /// All rows, one after another.
    pub(crate) fn words(&self) -> &[u64] {
        &self.words
    }

    pub(crate) fn row(&self, y: usize) -> &[u64] {
        &self.words[y * self.stride()..][..self.stride()]
    }

    pub(crate) fn row_mut(&mut self, y: usize) -> &mut [u64] {
        let stride = self.stride();
        &mut self.words[y * stride..][..stride]
    }

    pub(crate) fn count(&self) -> usize {
        self.words.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// The set cells in reading order.
    pub(crate) fn ones(&self) -> impl Iterator<Item = Point> {
        let stride = self.stride();
        let mut index = 0;
        let mut word = self.words.first().copied().unwrap_or(0);
        std::iter::from_fn(move || {
            if word == 0 {
                index += 1 + first_nonzero(self.words.get(index + 1..)?)?;
                word = self.words[index];
            }
            let bit = word.trailing_zeros() as usize;
            word &= word - 1;
            Some(Point::new(index % stride * 64 + bit, index / stride))
        })
    }

    /// Takes a new size and keeps the memory. Every row is then to be written through
    /// [`Self::rows_mut`], so memory grows with the rows that arrive and not with a claimed size.
    pub(crate) fn reshape(&mut self, width: usize, height: usize) {
        self.width = width;
        self.height = height;
        self.words.truncate(self.stride() * height);
    }

    /// The words of `count` rows from row `first`, holding anything.
    pub(crate) fn rows_mut(&mut self, first: usize, count: usize) -> &mut [u64] {
        let span = first * self.stride()..(first + count) * self.stride();
        if self.words.capacity() < span.end {
            // Eightfold growth copies little, and is still in proportion to the rows that came.
            let capacity = (8 * span.end).min(self.stride() * self.height);
            self.words.reserve_exact(capacity - self.words.len());
            memory::prefer_huge_pages(&mut self.words);
        }
        if self.words.len() < span.end {
            self.words.resize(span.end, 0);
        }
        &mut self.words[span]
    }
}

/// Targets are often few and far between, so it skips zeros a stretch at a time.
fn first_nonzero(words: &[u64]) -> Option<usize> {
    const STRETCH: usize = 16;
    let is_empty = |stretch: &&[u64; STRETCH]| stretch.iter().fold(0, |any, word| any | word) == 0;
    let skipped = STRETCH * words.as_chunks().0.iter().take_while(is_empty).count();
    words[skipped..].iter().position(|&word| word != 0).map(|index| skipped + index)
}

/// The words of a row that hold `columns`, each with the bits that do.
fn spans(columns: Range<usize>) -> impl Iterator<Item = (usize, u64)> {
    (columns.start / 64..columns.end.div_ceil(64)).map(move |index| {
        let below = |x: usize| low_bits(x.saturating_sub(index * 64));
        (index, below(columns.end) & !below(columns.start))
    })
}

/// Every point of a rectangle in reading order.
pub(crate) fn points(width: usize, height: usize) -> impl Iterator<Item = Point> + Clone {
    (0..height).flat_map(move |y| (0..width).map(move |x| Point::new(x, y)))
}

/// The positions of the ones in `word`, lowest first.
#[inline(always)]
pub(crate) fn set_bits(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (word != 0).then(|| word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        lowest
    })
}

/// A word with its lowest `count` bits set; all of them from 64 up.
#[inline(always)]
pub(crate) fn low_bits(count: usize) -> u64 {
    if count >= 64 { u64::MAX } else { (1 << count) - 1 }
}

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
        let mut rest = self.clone();
        let mut queue = VecDeque::new();
        let mut seeds = Vec::new();
        let mut left = self.count();
        let mut max = 0;
        let mut largest = 0;
        let mut index = 0;
        while left > max {
            let word = rest.words()[index];
            if word == 0 {
                index += 1;
                continue;
            }
            let seed = 1 << word.trailing_zeros();
            let size = rest.drain(index, seed, &mut queue);
            left -= size;
            if size > max {
                max = size;
                largest = seeds.len();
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
        let words = self.words.as_mut_slice();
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

impl Size {
    /// A bitmap of this size with no cell set.
    pub(crate) fn empty(self) -> Bitmap {
        Bitmap::empty(self.width, self.height)
    }

    /// A bitmap of this size with every cell set.
    pub(crate) fn full(self) -> Bitmap {
        Bitmap::full(self.width, self.height)
    }
}

#[cfg(test)]
mod tests {
    use twox_hash::XxHash3_64;

    use super::*;
    use crate::grid::Bfs;

    #[test]
    fn a_flood_finds_what_a_walk_finds() {
        for width in [1, 5, 63, 64, 65, 130] {
            let is_open =
                |at: Point| XxHash3_64::oneshot(&[at.x as u8, at.y as u8, width as u8]) % 10 < 6;
            let open = Bitmap::from_fn(width, 12, is_open);
            let mut max = 0;
            for origin in open.ones() {
                let mut walked = Bitmap::empty(width, 12);
                Bfs::visit_all(&open, origin, |point, _| walked.set(point, true));
                assert_eq!(open.region(origin), walked);
                max = max.max(walked.count());
            }
            assert_eq!(open.largest_region().count(), max);
        }
    }
}
