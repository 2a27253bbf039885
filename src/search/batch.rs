//! The unit of work of a search, and the counts of what was tested.

use anyhow::Result;

use crate::task::{CaseSize, Cases};
use crate::testgen::ProgramGenerator;

/// Cases that are tested together. A program gets them as one input.
pub(crate) struct CaseBatch {
    pub(super) cases: Cases,
    pub(super) provenance: Provenance,
    /// The group of the problem's tests that it belongs to, if it has been validated for one.
    pub(super) group: Option<usize>,
    /// By case. Those past its end get every check.
    pub(super) check_levels: Vec<CheckLevel>,
    /// The right output, if an answer file gives it.
    pub(super) expected: Option<Vec<u8>>,
    /// About the file that it was read from.
    pub(super) warnings: Vec<String>,
}

/// Where an input comes from.
#[derive(Clone, PartialEq)]
pub(crate) enum Provenance {
    /// A test that the user or the problem gave, which nobody needs to confirm.
    Given,
    /// A random edit of such a test.
    Mutant,
    /// What the user's generator printed.
    Generated { command: String, size: usize, is_smallest: bool },
    /// Any other input that gridmill made, such as a shrunk one.
    Made,
}

/// How much checking a case gets. The dearer checks take a sample, so that the cheap ones see more.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum CheckLevel {
    /// The answers are compared.
    Answers,
    /// The plan is replayed too, and the metamorphic checks are made.
    Metamorphic,
    /// The `reference` solver gets a large budget too.
    Full,
}

impl CaseBatch {
    /// A batch in which every case gets every check.
    pub(super) fn new(cases: Cases) -> Self {
        Self {
            cases,
            provenance: Provenance::Made,
            group: None,
            check_levels: Vec::new(),
            expected: None,
            warnings: Vec::new(),
        }
    }

    /// A batch that the validators have accepted for `group`.
    pub(super) fn valid(cases: Cases, group: usize, provenance: Provenance) -> Self {
        Self { group: Some(group), provenance, ..Self::new(cases) }
    }

    /// The `number`th input of `generator`, from 1, with this `size`.
    pub(super) fn generated(
        generator: &ProgramGenerator,
        number: u64,
        size: usize,
    ) -> Result<Self> {
        let command = generator.command(number, size).program().to_string();
        let is_smallest = size == generator.size_range().min;
        let provenance = Provenance::Generated { command, size, is_smallest };
        Ok(Self { provenance, ..Self::new(generator.input(number, size)?) })
    }
}

#[derive(Clone, Default)]
pub(crate) struct StressCounts {
    pub(crate) cases: u64,
    /// In the order of the contestants.
    pub(crate) contestants: Vec<ContestantCounts>,
    /// The cases whose plan was replayed, and which had the metamorphic checks.
    pub(crate) examined: u64,
    /// Those cases, and those in which some answer was compared with another.
    pub(crate) checked: u64,
    /// The given tests that were checked to their end.
    pub(super) given: u64,
    /// The inputs that were left out, because the reference was too slow for them.
    pub(crate) unanswered: u64,
    /// The size of the largest case.
    pub(crate) largest: Option<CaseSize>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct ContestantCounts {
    pub(crate) answered: u64,
    /// The cases that it was left out of, because each would have taken much of the run's time.
    pub(crate) spared: u64,
    /// Whether it was still working on a case when the time was up.
    pub(crate) ran_out_of_time: bool,
}

impl StressCounts {
    pub(super) fn new(contestants: usize) -> Self {
        Self { contestants: vec![ContestantCounts::default(); contestants], ..Self::default() }
    }

    pub(super) fn add_case(&mut self, size: CaseSize) {
        self.cases += 1;
        self.note_size(size);
    }

    pub(super) fn add(&mut self, other: &Self) {
        self.cases += other.cases;
        self.examined += other.examined;
        self.checked += other.checked;
        self.given += other.given;
        self.unanswered += other.unanswered;
        other.largest.inspect(|&size| self.note_size(size));
        for (ours, theirs) in self.contestants.iter_mut().zip(&other.contestants) {
            ours.answered += theirs.answered;
            ours.spared += theirs.spared;
            ours.ran_out_of_time |= theirs.ran_out_of_time;
        }
    }

    fn note_size(&mut self, size: CaseSize) {
        if self.largest.is_none_or(|largest| largest.amount() < size.amount()) {
            self.largest = Some(size);
        }
    }
}
