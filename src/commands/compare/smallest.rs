//! Keeps the best few of a long stream of items.

use std::collections::BTreeMap;

/// The `LIMIT` items with the smallest keys so far.
pub(crate) struct Smallest<K, T, const LIMIT: usize>(BTreeMap<K, T>);

impl<K, T, const LIMIT: usize> Default for Smallest<K, T, LIMIT> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<K: Ord, T, const LIMIT: usize> Smallest<K, T, LIMIT> {
    /// Few items are kept, so `make` is called only for those.
    pub(crate) fn offer(&mut self, key: K, make: impl FnOnce() -> T) {
        if self.0.len() < LIMIT || self.0.last_key_value().is_some_and(|(last, _)| key < *last) {
            self.0.insert(key, make());
            if self.0.len() > LIMIT {
                self.0.pop_last();
            }
        }
    }

    /// From the smallest key up.
    pub(crate) fn items(&self) -> impl Iterator<Item = &T> + Clone {
        self.0.values()
    }
}
