//! The order of a stress run's cases.
//!
//! It opens with a ramp: every family at a tiny size, then at a larger one, up to the contest's
//! largest. So a fault shows on a small case if it can, and the extremes come within seconds.
//! After that each doubling of the side is rarer, which gives all sizes a like share of the time.

use crate::generators::StableRng;
use crate::grid::Grid;
use crate::testgen::{Enumeration, Extent, Generator};

/// The ramp's first sides. Each later one is three times the one before.
const RAMP: [usize; 3] = [3, 5, 8];

pub(crate) enum CaseSource {
    Random(Generator),
    Every(Enumeration),
}

pub(super) struct Case {
    pub(super) grid: Grid,
    pub(super) check_level: CheckLevel,
}

/// How much checking a case gets. The dearer checks take a sample, so that the cheap ones see more.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum CheckLevel {
    /// The answers are compared.
    Answers,
    /// The plan is replayed too, and the relations are checked.
    Relations,
    /// The reference solver gets a large budget too.
    Full,
}

impl CaseSource {
    /// The `index`th case, from 0. `programs_batch` is the cases in a program's file, if any plays.
    pub(super) fn case(&self, index: u64, programs_batch: Option<u64>) -> Option<Case> {
        let generator = match self {
            Self::Every(all) => {
                return all.grid(index).map(|grid| Case { grid, check_level: CheckLevel::Full });
            }
            Self::Random(generator) => generator,
        };
        let largest = generator.problem().format().contest.side;
        let step = index / (generator.families().len() as u64).max(programs_batch.unwrap_or(1));
        let (extent, check_level) = match ramp(largest).nth(step.try_into().unwrap_or(usize::MAX)) {
            Some(extent) => (extent, CheckLevel::Full),
            None => {
                let mut rng = StableRng::new(!generator.seed(), index);
                let mut side = rng.between(3, 6);
                // Starting a program costs as much as a large case, so those get more of them.
                while side < largest && rng.one_in(if programs_batch.is_some() { 2 } else { 4 }) {
                    side = rng.between(side + side / 2, 2 * side + side / 2);
                }
                let check_level = match rng.below(256) {
                    0 => CheckLevel::Full,
                    1..32 => CheckLevel::Relations,
                    _ => CheckLevel::Answers,
                };
                (Extent::About(side), check_level)
            }
        };
        Some(Case { grid: generator.case_of(index + 1, extent), check_level })
    }
}

fn ramp(largest: usize) -> impl Iterator<Item = Extent> {
    let later = std::iter::successors(Some(3 * RAMP[2]), |side| Some(3 * side));
    let sides = RAMP.into_iter().chain(later).take_while(move |side| 2 * side <= largest);
    sides.map(Extent::About).chain([Extent::Full])
}
