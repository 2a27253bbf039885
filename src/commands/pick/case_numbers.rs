//! A set of case numbers.

use std::ops::RangeInclusive;

/// The wanted cases of one file. They are kept as ranges, so that a CSV with a row for each of
/// millions of cases takes no memory.
#[derive(Default)]
pub(super) struct CaseNumbers {
    is_all: bool,
    ranges: Vec<RangeInclusive<u64>>,
}

impl CaseNumbers {
    /// `None` stands for the whole file.
    pub(super) fn add(&mut self, case: Option<u64>) {
        match (case, self.ranges.last_mut()) {
            (None, _) => self.is_all = true,
            (Some(case), Some(last))
                if (*last.start()..=last.end().saturating_add(1)).contains(&case) =>
            {
                *last = *last.start()..=case.max(*last.end());
            }
            (Some(case), _) => self.ranges.push(case..=case),
        }
    }

    /// The same numbers in ranges that ascend and do not overlap, as the queries below need.
    pub(super) fn sorted(mut self) -> Self {
        self.ranges.sort_unstable_by_key(|range| *range.start());
        self.ranges.dedup_by(|next, kept| {
            let overlaps = next.start() <= kept.end();
            if overlaps {
                *kept = *kept.start()..=*next.end().max(kept.end());
            }
            overlaps
        });
        self
    }

    pub(super) fn contains(&self, case: u64) -> bool {
        self.is_all || self.first_after(case - 1) == Some(case)
    }

    pub(super) fn has_more_after(&self, case: u64) -> bool {
        self.is_all || self.first_after(case).is_some()
    }

    /// The lowest case above `case` that was asked for by its number.
    pub(super) fn first_after(&self, case: u64) -> Option<u64> {
        let range = self.ranges.get(self.ranges.partition_point(|range| *range.end() <= case))?;
        Some((case + 1).max(*range.start()))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn holds_exactly_the_numbers_that_were_added(added in prop::collection::vec(1..20_u64, 0..30)) {
            let mut numbers = CaseNumbers::default();
            added.iter().for_each(|&case| numbers.add(Some(case)));
            let numbers = numbers.sorted();
            for case in 1..22 {
                prop_assert_eq!(numbers.contains(case), added.contains(&case));
                let next = added.iter().copied().filter(|&later| later > case).min();
                prop_assert_eq!(numbers.first_after(case), next);
            }
        }
    }
}
