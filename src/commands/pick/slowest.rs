//! Finds the slowest rows of a CSV in one pass.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

/// A file, and a case of it or `None` for all.
type RowTarget = (String, Option<u64>);

/// A row's time, and its position in the CSV. Of equally slow rows, the earlier ranks higher.
type Rank = (u64, Reverse<u64>);

/// The slowest rows so far. A case that has several rows, one for each program, counts once.
pub(super) struct SlowestRows {
    most: u64,
    ranking: BTreeSet<(Rank, RowTarget)>,
    ranks: HashMap<RowTarget, Rank>,
}

impl SlowestRows {
    pub(super) fn new(most: u64) -> Self {
        Self { most, ranking: BTreeSet::new(), ranks: HashMap::new() }
    }

    pub(super) fn offer(&mut self, rank: Rank, target: RowTarget) {
        let is_full = self.ranking.len() as u64 == self.most;
        if is_full && self.ranking.first().is_some_and(|(lowest, _)| *lowest > rank)
            || self.ranks.get(&target).is_some_and(|earlier| *earlier > rank)
        {
            return;
        }
        if let Some(earlier) = self.ranks.insert(target.clone(), rank) {
            self.ranking.remove(&(earlier, target.clone()));
        } else if is_full && let Some((_, fastest)) = self.ranking.pop_first() {
            self.ranks.remove(&fastest);
        }
        self.ranking.insert((rank, target));
    }

    pub(super) fn into_csv_order(self) -> impl Iterator<Item = RowTarget> {
        let mut rows = Vec::from_iter(self.ranking);
        rows.sort_unstable_by_key(|&((_, Reverse(position)), _)| position);
        rows.into_iter().map(|(_, target)| target)
    }
}
