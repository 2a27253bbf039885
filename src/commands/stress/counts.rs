//! How much a stress run has checked.

use crate::grid::Size;

pub(crate) struct StressCounts {
    pub(crate) cases: u64,
    /// In the order of the contestants.
    pub(crate) contestants: Vec<ContestantCounts>,
    /// The cases whose plan was replayed, and which had the metamorphic checks.
    pub(crate) examined: u64,
    /// The cases in which some answer was compared with another.
    pub(crate) compared: u64,
    /// The size of the case with the most cells.
    pub(crate) largest: Option<Size>,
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
        let contestants = vec![ContestantCounts::default(); contestants];
        Self { cases: 0, contestants, examined: 0, compared: 0, largest: None }
    }

    pub(super) fn add_case(&mut self, size: Size) {
        self.cases += 1;
        self.note_size(size);
    }

    pub(super) fn add(&mut self, other: &Self) {
        self.cases += other.cases;
        self.examined += other.examined;
        self.compared += other.compared;
        other.largest.into_iter().for_each(|size| self.note_size(size));
        for (ours, theirs) in self.contestants.iter_mut().zip(&other.contestants) {
            ours.answered += theirs.answered;
            ours.spared += theirs.spared;
            ours.ran_out_of_time |= theirs.ran_out_of_time;
        }
    }

    /// Whether any answer was held against something, so that "no disagreement" means anything.
    pub(crate) fn has_checked(&self) -> bool {
        self.compared > 0 || self.examined > 0
    }

    fn note_size(&mut self, size: Size) {
        if self.largest.is_none_or(|largest| largest.area() < size.area()) {
            self.largest = Some(size);
        }
    }
}
