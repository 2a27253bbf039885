//! Helpers for searches that work on the map's own words and touch few of them.

use crate::grid::Bitmap;
use crate::support::memory;

/// A bit for each cell, laid out like the map's words. Clearing costs only as much as marking did.
#[derive(Default)]
pub(super) struct Marks {
    words: Vec<u64>,
    /// The indices of the words that are not zero.
    touched: Vec<u32>,
}

impl Marks {
    /// Clears all marks, and makes room for a map of the size of `bitmap`.
    pub(super) fn reset(&mut self, bitmap: &Bitmap) {
        self.touched.drain(..).for_each(|index| self.words[index as usize] = 0);
        memory::zeroed_at_least(&mut self.words, bitmap.words().len());
    }

    #[inline(always)]
    pub(super) fn word(&self, index: usize) -> u64 {
        self.words[index]
    }

    /// Marks `cells`, of which there is at least one, in the word at `index`.
    #[inline(always)]
    pub(super) fn add(&mut self, index: usize, cells: u64) {
        if self.words[index] == 0 {
            self.touched.push(index as u32);
        }
        self.words[index] |= cells;
    }
}

/// The index of the first word from `first` on that is not zero. Diamonds are usually few, so it
/// tests many words at once. It is inlined to use the vector instructions of its caller.
#[inline(always)]
pub(super) fn next_nonzero(words: &[u64], first: usize) -> Option<usize> {
    let mut skipped = first;
    for group in words.get(first..)?.as_chunks::<32>().0 {
        if group[0] != 0 || group.iter().fold(0, |any, word| any | word) != 0 {
            break;
        }
        skipped += group.len();
    }
    words[skipped..].iter().position(|&word| word != 0).map(|index| skipped + index)
}
