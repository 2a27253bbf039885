//! One bit for each cell of a rectangle.

use std::ops::Range;

use super::Point;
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

    pub(super) fn words_mut(&mut self) -> &mut [u64] {
        &mut self.words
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
        let (mut index, mut word) = (0, self.words.first().copied().unwrap_or(0));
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
        (self.width, self.height) = (width, height);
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
