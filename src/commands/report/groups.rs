//! Tallies by name, where the names come from the input and so may be countless.

use crate::support::units::counted;

/// A `T` for each of the first `LIMIT` names, in the order in which they came.
#[derive(Default)]
pub(super) struct Groups<T, const LIMIT: usize> {
    groups: Vec<(String, T)>,
    rows_beyond: u64,
}

impl<T: Default, const LIMIT: usize> Groups<T, LIMIT> {
    /// The tally for a row of `name`, unless there is no room for it.
    pub(super) fn admit(&mut self, name: &str) -> Option<&mut T> {
        self.place(name).map(|index| &mut self.groups[index].1)
    }

    /// Like [`Self::admit`], but gives the tally's place among the others.
    pub(super) fn place(&mut self, name: &str) -> Option<usize> {
        if let Some(index) = self.groups.iter().position(|(known, _)| known == name) {
            return Some(index);
        }
        if self.groups.len() == LIMIT {
            self.rows_beyond += 1;
            return None;
        }
        self.groups.push((name.to_owned(), T::default()));
        Some(self.groups.len() - 1)
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (&str, &T)> + Clone {
        self.groups.iter().map(|(name, tally)| (name.as_str(), tally))
    }

    /// A sentence on the rows that found no room, if any, where the names are those of `plural`.
    pub(super) fn omission(&self, plural: &str) -> Option<String> {
        (self.rows_beyond > 0).then(|| {
            let rows = counted(self.rows_beyond, "row");
            format!("Only the first {LIMIT} {plural} are compared, which leaves out {rows}.")
        })
    }
}
