//! How the answers of a corpus are spread.

use std::collections::BTreeMap;

use crate::problem::Answer;
use crate::support::stats::percentile;

#[derive(Default)]
pub(crate) struct AnswerSpread {
    /// How often each cost occurs.
    costs: BTreeMap<u32, u64>,
    pub(crate) unreachable: u64,
}

impl AnswerSpread {
    pub(crate) fn add(&mut self, answer: Answer) {
        match answer.cost() {
            Some(cost) => *self.costs.entry(cost).or_default() += 1,
            None => self.unreachable += 1,
        }
    }

    pub(crate) fn solved(&self) -> u64 {
        self.costs.values().sum()
    }

    /// How many different costs there are.
    pub(crate) fn distinct(&self) -> u64 {
        self.costs.len() as u64
    }

    /// The least cost, the three quartiles, and the greatest.
    pub(crate) fn quartiles(&self) -> Option<[u32; 5]> {
        let costs = self.costs.iter().map(|(&cost, &count)| (cost, count));
        let [least, lower, median, upper, greatest] =
            [0, 25, 50, 75, 100].map(|percent| percentile(costs.clone(), percent));
        Some([least?, lower?, median?, upper?, greatest?])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_quartiles() {
        let mut spread = AnswerSpread::default();
        spread.add(Answer::Unreachable);
        assert_eq!(spread.quartiles(), None);
        for cost in [9, 1, 5, 5, 2, 3, 5, 7, 40] {
            spread.add(Answer::of_cost(Some(cost)));
        }
        assert_eq!(spread.quartiles(), Some([1, 3, 5, 7, 40]));
        assert_eq!((spread.solved(), spread.distinct(), spread.unreachable), (9, 7, 1));
    }
}
