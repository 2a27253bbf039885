//! The order of a stress run's cases.
//!
//! It opens with a ramp: every family at a tiny size, then at a larger one, up to the contest's
//! largest. So a fault shows on a small case if it can, and the extremes come within seconds.
//! After that each doubling of the side is rarer, which gives all sizes a like share of the time.

use crate::generators::Dice;
use crate::grid::Grid;
use crate::testgen::{Enumeration, Extent, Generator};

/// The ramp's first sides. Each later one is three times the one before.
const RAMP: [usize; 3] = [3, 5, 8];

pub(crate) enum Supply {
    Random(Generator),
    Every(Enumeration),
}

pub(super) struct Case {
    pub(super) grid: Grid,
    pub(super) scrutiny: Scrutiny,
}

/// How much checking a case gets. The dearer checks take a sample, so that the cheap ones see more.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Scrutiny {
    /// The answers are compared.
    Answers,
    /// The plan is replayed too, and the relations are checked.
    Relations,
    /// The reference solver gets a large budget too.
    Full,
}

impl Supply {
    /// The `index`th case, from 0. `programs_pack` is the cases in a program's file, if any plays.
    pub(super) fn case(&self, index: u64, programs_pack: Option<u64>) -> Option<Case> {
        let generator = match self {
            Self::Every(all) => {
                return all.grid(index).map(|grid| Case { grid, scrutiny: Scrutiny::Full });
            }
            Self::Random(generator) => generator,
        };
        let largest = generator.problem().format().contest.side;
        let step = index / (generator.families().len() as u64).max(programs_pack.unwrap_or(1));
        let (extent, scrutiny) = match ramp(largest).nth(step.try_into().unwrap_or(usize::MAX)) {
            Some(extent) => (extent, Scrutiny::Full),
            None => {
                let mut dice = Dice::new(!generator.seed(), index);
                let mut side = dice.between(3, 6);
                // Starting a program costs as much as a large case, so those get more of them.
                while side < largest && dice.one_in(if programs_pack.is_some() { 2 } else { 4 }) {
                    side = dice.between(side + side / 2, 2 * side + side / 2);
                }
                let scrutiny = match dice.below(256) {
                    0 => Scrutiny::Full,
                    1..32 => Scrutiny::Relations,
                    _ => Scrutiny::Answers,
                };
                (Extent::About(side), scrutiny)
            }
        };
        Some(Case { grid: generator.case_of(index + 1, extent), scrutiny })
    }
}

fn ramp(largest: usize) -> impl Iterator<Item = Extent> {
    let later = std::iter::successors(Some(3 * RAMP[2]), |side| Some(3 * side));
    let sides = RAMP.into_iter().chain(later).take_while(move |side| 2 * side <= largest);
    sides.map(Extent::About).chain([Extent::Full])
}
