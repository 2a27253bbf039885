//! Finds the known mistakes that would have printed every output that has been seen.
//!
//! Each known mistake is a wrong solver, and it is ruled out once it prints something else. Given a
//! program's outputs, a mistake that remains is probably the program's. Given the right outputs of
//! a test set, this is mutation testing: a mistake that remains is one that the tests do not catch.

use super::comparison::WordRules;
use crate::grid::Grid;
use crate::input::parse::answers_in;
use crate::problem::{Answer, Mistake, Problem};
use crate::support::order::Order;

#[derive(Clone)]
pub(crate) struct MistakeMatcher {
    problem: Problem,
    /// For each mistake, a bit for each of its variants that still fits.
    variants: Vec<u64>,
    /// Whether some case was too large for the solver of a remaining mistake.
    pub(crate) has_gaps: bool,
    has_seen_error: bool,
    pub(crate) rules: WordRules,
}

impl MistakeMatcher {
    pub(crate) fn all(problem: Problem) -> Self {
        let variants = vec![u64::MAX; problem.rules().mistakes().len()];
        let rules = WordRules::default();
        Self { problem, variants, has_gaps: false, has_seen_error: false, rules }
    }

    /// Keeps the mistakes that print `output` for a file of `grids`, whose answers are `right`.
    pub(crate) fn observe(&mut self, grids: &[Grid], right: &[Answer], output: &[u8]) {
        let printed: Vec<&[u8]> = answers_in(self.problem, output).take(grids.len() + 1).collect();
        if printed.len() != grids.len() {
            return self.dismiss();
        }
        let mut cases: Vec<_> = (1..).zip(grids).zip(right).zip(printed).collect();
        // Wrong answers go first: they rule out most mistakes, which then skip the other cases.
        cases.order_by_key(|&(((case, _), &right), printed)| self.prints(case, right, printed));
        for (((case, grid), &right), printed) in cases {
            self.observe_case(case, grid, right, printed);
        }
    }

    /// Keeps the mistakes that get the `case`th case of a file right.
    pub(crate) fn observe_right(&mut self, case: u64, grid: &Grid, right: Answer) {
        self.observe_case(case, grid, right, self.problem.output(case, right).as_bytes());
    }

    /// Rules out every mistake, after something that none of them does, such as a crash.
    pub(crate) fn dismiss(&mut self) {
        self.variants.fill(0);
    }

    /// Also rules out what `other` has ruled out.
    pub(crate) fn merge(&mut self, other: &Self) {
        self.variants.iter_mut().zip(&other.variants).for_each(|(ours, theirs)| *ours &= theirs);
        self.has_gaps |= other.has_gaps;
        self.has_seen_error |= other.has_seen_error;
    }

    pub(crate) fn remaining(&self) -> impl Iterator<Item = &'static Mistake> {
        let mistakes = self.problem.rules().mistakes().iter().zip(&self.variants);
        mistakes.filter(|&(_, &variants)| variants != 0).map(|(mistake, _)| mistake)
    }

    /// How many variants are left, once each mistake has been run on a case.
    pub(crate) fn variants_left(&self) -> u32 {
        self.variants.iter().map(|variants| variants.count_ones()).sum()
    }

    /// The mistakes that explain a wrong answer and fit everything else.
    pub(crate) fn matches(&self) -> Vec<&'static Mistake> {
        let has_simple = self.remaining().any(|mistake| !mistake.is_blend);
        let simplest = self.remaining().filter(|mistake| mistake.is_blend != has_simple);
        simplest.filter(|_| self.has_seen_error && !self.has_gaps).collect()
    }

    fn observe_case(&mut self, case: u64, grid: &Grid, right: Answer, printed: &[u8]) {
        self.has_seen_error |= !self.prints(case, right, printed);
        for (index, mistake) in self.problem.rules().mistakes().iter().enumerate() {
            if self.variants[index] == 0 {
                continue;
            }
            let answers = (mistake.solve)(grid, right);
            self.has_gaps |= answers.is_empty();
            let mut fitting = if answers.is_empty() { u64::MAX } else { 0 };
            for (variant, answer) in answers.into_iter().enumerate() {
                let output = match mistake.write {
                    Some(write) => write(variant, case, answer),
                    None => self.problem.output(case, answer),
                };
                fitting |= u64::from(self.rules.same_words(output.as_bytes(), printed)) << variant;
            }
            self.variants[index] &= fitting;
        }
    }

    fn prints(&self, case: u64, answer: Answer, printed: &[u8]) -> bool {
        self.rules.same_words(self.problem.output(case, answer).as_bytes(), printed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn matches(sketch: &str, output: &str) -> Vec<&'static str> {
        let problem = Problem::named("crafting-mines").unwrap();
        let grid = Grid::sketch(sketch);
        let mut matcher = MistakeMatcher::all(problem);
        let right = problem.trusted_answer(&grid, 0).unwrap();
        matcher.observe(&[grid], &[right], output.as_bytes());
        matcher.matches().iter().map(|mistake| mistake.name).collect()
    }

    #[test]
    fn names_only_what_explains_a_wrong_answer() {
        assert_eq!(matches("@#x", "No Luck!"), ["capital-luck"]);
        assert_eq!(matches("@.x", "0 2 Blocks: 2"), ["row-first"]);
        assert_eq!(matches("@.x", "1 3 Blocks: 2"), ["literal-statement"]);
        for unexplained in ["2 0 Blocks: 2", "2 0 Blocks: 9", "0 2 Blocks: 2 No luck!", ""] {
            assert_eq!(matches("@.x", unexplained), [""; 0]);
        }
    }
}
