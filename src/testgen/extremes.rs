//! The largest cases of a problem, in an order that reaches the most demanding ones first.

use anyhow::Result;

use super::case_generator::CaseGenerator;
use super::generator::Extent;
use super::shape::Shape;
use crate::generators::Sizing;
use crate::support::order::Order;
use crate::task::Cases;

/// An input holds cases of the largest size only up to about this many cells, and small ones after.
const MAX_LARGE_CELLS: usize = 4_000_000;

/// A numbered list of inputs. Each family at the largest size alternates with the extremes that a
/// built-in problem's suite has, such as the longest route or the widest search.
pub(crate) struct Extremes {
    /// The generators of the suite's extremes. There are none if a shape was asked for.
    aimed: Vec<CaseGenerator>,
    /// The numbers of the cases that give each family one turn.
    turns: Vec<u64>,
    cases_per_input: usize,
    /// How many of an input's cases have the largest size.
    large_per_input: usize,
}

impl Extremes {
    /// The extremes of `generator`, which was made for `shape`.
    pub(crate) fn of(
        generator: &CaseGenerator,
        shape: &Shape,
        cases_per_input: usize,
    ) -> Result<Self> {
        let task = &generator.task;
        let mut aimed = Vec::new();
        if let Some(built_in) = task.format.built_in().filter(|_| shape.is_open()) {
            let side = built_in.format().contest.side;
            let extremes = built_in.rules().catalogue().extremes.iter().rev();
            for extreme in extremes.filter(|extreme| extreme.size.long_side() == side) {
                aimed.push(CaseGenerator::new(task, &Shape::of(extreme), generator.seed)?);
            }
        }
        let mut turns: Vec<u64> = (1..=generator.families.len() as u64).collect();
        // A single row or cell is not large, so those families come last.
        turns.order_by_key(|&turn| {
            !matches!(generator.family_of(turn).sizing, Sizing::Any | Sizing::Largest)
        });
        let large_per_input = generator.cases_within(MAX_LARGE_CELLS).clamp(1, cases_per_input);
        Ok(Self { aimed, turns, cases_per_input, large_per_input })
    }

    /// How many inputs it takes to have seen every extreme once.
    pub(crate) fn count(&self) -> u64 {
        (self.aimed.len() + self.family_inputs()) as u64
    }

    /// The `index`th input, from 0. Past [`Self::count`] they repeat, with other random choices.
    pub(crate) fn input(&self, generator: &CaseGenerator, index: u64) -> Result<Cases> {
        let round = index / self.count();
        let place = (index % self.count()) as usize;
        let pairs = self.aimed.len().min(self.family_inputs());
        // An input of many cases holds every family, so it is the better one to begin with.
        let (is_aimed, place) = match place.checked_sub(2 * pairs) {
            None => (place % 2 == usize::from(self.cases_per_input > 1), place / 2),
            Some(later) => (self.aimed.len() > pairs, pairs + later),
        };
        let families = self.turns.len();
        let requests = (0..self.cases_per_input).map(|case| {
            let slot = place * self.large_per_input + case;
            let lap = round * self.cases_per_input as u64 + (slot / families) as u64;
            let extent = if case < self.large_per_input { Extent::Full } else { Extent::About(5) };
            (self.turns[slot % families] + lap * families as u64, extent)
        });
        (if is_aimed { &self.aimed[place] } else { generator }).cases(&requests.collect::<Vec<_>>())
    }

    fn family_inputs(&self) -> usize {
        self.turns.len().div_ceil(self.large_per_input)
    }
}
