//! One program's results, added up over the files.

use super::{Judgement, Usage};
use crate::exec::{Clock, Tester, Verdict};
use crate::problem::Mistake;

#[derive(Default)]
pub(crate) struct Score {
    verdicts: [u64; Verdict::ALL.len()],
    /// How many files could not be read, and so have no verdict.
    pub(crate) invalid: u64,
    pub(crate) first_failure: Option<String>,
    /// The run that took longest on the `clock`, with its file.
    pub(crate) slowest: Option<(Usage, String)>,
    /// The run that took most memory, with its file.
    pub(crate) largest: Option<(Usage, String)>,
    pub(crate) clock: Clock,
    /// The known mistakes that match all its outputs.
    pub(crate) mistakes: Vec<&'static Mistake>,
}

impl Score {
    pub(super) fn new(tester: &Tester) -> Self {
        Self { clock: tester.limits().clock, ..Self::default() }
    }

    pub(crate) fn count(&self, verdict: Verdict) -> u64 {
        self.verdicts[verdict as usize]
    }

    /// How many files it has a row for.
    pub(crate) fn files(&self) -> u64 {
        self.verdicts.iter().sum::<u64>() + self.invalid
    }

    pub(super) fn add(&mut self, judgement: &Judgement) {
        let Ok((ruling, usage)) = &judgement.outcome else { return self.invalid += 1 };
        let (file, clock) = (&judgement.file, self.clock);
        self.verdicts[ruling.verdict as usize] += 1;
        if !ruling.is_accepted() {
            self.first_failure.get_or_insert_with(|| file.clone());
        }
        if self.slowest.as_ref().is_none_or(|(most, _)| usage.time(clock) > most.time(clock)) {
            self.slowest = Some((*usage, file.clone()));
        }
        if self.largest.as_ref().is_none_or(|(most, _)| usage.memory > most.memory) {
            self.largest = Some((*usage, file.clone()));
        }
    }
}
