//! Stable sorting, and dropping repeats, where speed does not matter.
//!
//! The standard sorts are compiled anew for every closure, at about 10 KB each, which adds up to a
//! noticeable part of the build. These all share one copy.

use std::cmp::Ordering;
use std::collections::HashSet;
use std::hash::Hash;

/// `items` in their order, without those that repeat an earlier one.
pub(crate) fn distinct<T: Clone + Eq + Hash>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut seen = HashSet::new();
    items.into_iter().filter(|item| seen.insert(item.clone())).collect()
}

pub(crate) trait Order<T> {
    /// Like `sort_by`.
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    /// Like `sort_by_cached_key`.
    fn order_by_key<K: Ord>(&mut self, key: impl FnMut(&T) -> K);
}

impl<T> Order<T> for [T] {
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        for (a, b) in swaps(self.len(), &|a, b| compare(&self[a], &self[b])) {
            self.swap(a, b);
        }
    }

    fn order_by_key<K: Ord>(&mut self, key: impl FnMut(&T) -> K) {
        let keys: Vec<K> = self.iter().map(key).collect();
        for (a, b) in swaps(keys.len(), &|a, b| keys[a].cmp(&keys[b])) {
            self.swap(a, b);
        }
    }
}

/// The swaps that sort a list of `length` items, which `compare` knows by their first places.
fn swaps(length: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<(usize, usize)> {
    let mut sources: Vec<usize> = (0..length).collect();
    sources.sort_by(|&a, &b| compare(a, b));
    let mut swaps = Vec::new();
    for first in 0..length {
        // Each swap fills `place`, and carries the item from `first` on around its cycle.
        let mut place = first;
        loop {
            let source = std::mem::replace(&mut sources[place], place);
            if source == first || source == place {
                break;
            }
            swaps.push((place, source));
            place = source;
        }
    }
    swaps
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn agrees_with_the_stable_sort(items: Vec<u8>) {
            let mut expected = items.clone();
            expected.sort_by_key(|item| item % 8);
            let mut by_key = items.clone();
            by_key.order_by_key(|item| item % 8);
            prop_assert_eq!(&by_key, &expected);
            let mut by_comparison = items;
            by_comparison.order_by(|a, b| (a % 8).cmp(&(b % 8)));
            prop_assert_eq!(&by_comparison, &expected);
        }
    }
}
