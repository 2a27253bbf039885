//! Makes new inputs from old ones by random edits: grids within their rules, and texts by guesses
//! that a validator has to confirm.

mod grid;
#[cfg(test)]
mod tests;
mod text;
mod values;

use crate::generators::StableRng;
use crate::task::{Cases, Task};
pub(crate) use grid::GridMutator;
use text::TextMutator;

pub(crate) trait Mutator: Send + Sync {
    /// `parent` with a few edits, which may copy from `other`. It has at most `max_size` cells or
    /// bytes in a case. `None` if the edits came to nothing.
    fn mutated(
        &self,
        parent: &Cases,
        other: &Cases,
        max_size: usize,
        rng: &mut StableRng,
    ) -> Option<Mutant>;

    /// Takes in whether the validators accepted the mutant that these `choices` made.
    fn learn(&mut self, _choices: &[u64], _is_valid: bool) {}
}

pub(crate) struct Mutant {
    pub(crate) cases: Cases,
    /// A hash of each choice that made it, such as to sort a certain column.
    pub(crate) choices: Vec<u64>,
}

/// `None` for a text without a validator, since nothing could tell whether an edit is valid.
pub(crate) fn mutator_for(task: &Task) -> Option<Box<dyn Mutator>> {
    if let Some(rules) = task.format.contest_rules() {
        return Some(Box::new(GridMutator::new(rules)?));
    }
    let flags =
        task.tests.group_settings().iter().flat_map(|it| it.validator_flags.iter().flatten());
    (!task.validators.is_empty()).then(|| Box::new(TextMutator::new(flags)) as _)
}
