//! Shrinks a failing input of any format, knowing only what its validator accepts.
//!
//! Dropping lines or words at random gets nowhere, because a count must fall together with what it
//! counts. So we guess the text's layout, derive edits from each guess, and let the validator tell
//! which guesses are right. A wrong guess only costs time.

mod cases;
mod edit;
mod guess;
mod layout;
mod lists;
mod loose;
mod references;
mod renumber;
#[cfg(test)]
mod tests;
mod trials;
mod values;
mod words;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use anyhow::{Result, ensure};
use rustc_hash::{FxHashMap, FxHashSet};

use edit::{Block, Edit, Items};
use trials::Trials;
use words::Text;

/// Below this many bytes, too little is left to gain from an edit that keeps giving invalid texts.
const SHORT_TEXT: usize = 100;

/// Tells the shrinker which texts are inputs, and which of those fail. An error from either method
/// ends the shrinking.
pub(crate) trait TextJudge: Sync {
    type Failure: Send;
    /// Whether the validator accepts `text`. Cheap.
    fn is_valid(&self, text: &[u8]) -> Result<bool>;
    /// Runs the programs on a valid `text`: the failure, if it fails as the original did.
    fn failure(&self, text: &[u8]) -> Result<Option<Self::Failure>>;
}

/// Calls `adopt`, on the calling thread, with each ever smaller failure; the last is the smallest.
/// Returns when no edit helps any more. The failures are the same for any number of `jobs`.
pub(crate) fn shrink_text<J: TextJudge>(
    text: &[u8],
    judge: &J,
    jobs: usize,
    adopt: &mut dyn FnMut(J::Failure),
) -> Result<()> {
    ensure!(text.len() < 1 << 31, "an input of 2 GiB or more cannot be shrunk");
    let trials = Trials::new(text, judge, jobs, adopt);
    let mut shrinker =
        Shrinker { trials, records: FxHashMap::default(), trusted: FxHashMap::default() };
    loop {
        // Edits that did not help may do so once the text has changed. They start again when all
        // have had their last pass, or sooner if half of the text is gone.
        shrinker.records.values_mut().for_each(|record| record.pass = 0);
        let length = shrinker.trials.best.len();
        if !shrinker.improve()? {
            return Ok(());
        }
        while shrinker.trials.best.len() > length / 2 && shrinker.improve()? {}
    }
}

struct Shrinker<'a, J: TextJudge> {
    trials: Trials<'a, J>,
    /// By the edit's key.
    records: FxHashMap<u64, Record>,
    /// For each section, the rule that last helped much. Many others fit a small text by chance.
    trusted: FxHashMap<usize, layout::Rule>,
}

/// How an edit has done so far.
#[derive(Clone, Copy, Default)]
struct Record {
    /// The next one to make.
    pass: u32,
    /// The blocks that it was tried on since it last made the text much shorter.
    wasted: usize,
    was_valid: bool,
    /// Whether it has ever made the text much shorter.
    is_proven: bool,
}

impl Record {
    /// Roughly how many candidates the next pass takes for each success, on a text of `length` bytes.
    fn cost(self, edit: &Edit, length: usize) -> usize {
        // Smaller numbers can turn a failure that a short text would show into one that needs a long
        // text, so they wait until dropping entries has had its chance.
        let is_early = !edit.is_shortening && length >= SHORT_TEXT;
        let doubt = if self.is_proven { 1 } else { 2 * edit.doubt * if is_early { 8 } else { 1 } };
        doubt * ((1 << self.pass.min(16)) + self.wasted / 2)
    }
}

impl<J: TextJudge> Shrinker<'_, J> {
    /// Makes passes, the cheapest first, until one helps. Returns false if none is left.
    fn improve(&mut self) -> Result<bool> {
        let bytes = self.trials.best.clone();
        let mut text = Text::new(&bytes);
        let layouts = guess::layouts(&text, &self.trusted);
        text.totals = layouts[0].totals(&text);

        let mut edits = cases::edits(&text);
        edits.extend(references::edits(&text, &layouts));
        edits.extend(loose::edits(&text, &layouts[0]));
        edits.extend(values::edits(&text, &layouts[0]));
        let mut keys = FxHashSet::default();
        edits.retain(|edit| keys.insert(edit.key));

        let record = |shrinker: &Self, edit: &Edit| {
            shrinker.records.get(&edit.key).copied().unwrap_or_default()
        };
        let costs = edits.iter().map(|edit| record(self, edit).cost(edit, bytes.len()));
        let mut queue: BinaryHeap<_> = costs.zip(0..).map(Reverse).collect();
        while let Some(Reverse((_, index))) = queue.pop() {
            let (edit, mut record): (&Edit, _) = (&edits[index], record(self, &edits[index]));
            let is_hopeless = !record.was_valid
                && record.wasted * edit.doubt >= 48
                && record.wasted >= 10
                && bytes.len() < SHORT_TEXT;
            let Some(blocks) = edit.blocks(record.pass, record.was_valid).filter(|_| !is_hopeless)
            else {
                continue;
            };
            let has_helped = self.make_pass(edit, &blocks, &mut record)?;
            let is_much = bytes.len() - self.trials.best.len() > bytes.len() / 16;
            record.is_proven |= is_much && edit.is_shortening;
            record.wasted = if is_much { 0 } else { record.wasted + blocks.len() };
            // A number may fall many times before the text is any shorter.
            record.pass += u32::from(!is_much && (edit.is_shortening || !has_helped));
            self.records.insert(edit.key, record);
            if has_helped {
                if is_much {
                    self.trusted.extend(edit.rules.iter().copied());
                }
                return Ok(true);
            }
            queue.push(Reverse((record.cost(edit, bytes.len()), index)));
        }
        Ok(false)
    }

    /// Tries `edit` on each of `blocks`, together with those on which it has succeeded. Returns
    /// whether there were any.
    fn make_pass(
        &mut self,
        edit: &Edit,
        mut blocks: &[Block],
        record: &mut Record,
    ) -> Result<bool> {
        let (length, apply, mut chosen) = (self.trials.best.len(), &edit.apply, Items::default());
        // A candidate takes as long to make as the text was when the pass began, so a pass ends
        // early when the text has become much shorter.
        while self.trials.best.len() >= length / 2 {
            let make = |number: usize| apply(&chosen.with(blocks[number].clone()));
            let outcome = self.trials.adopt_first(blocks.len(), &make)?;
            record.was_valid |= outcome.any_valid;

            let Some(number) = outcome.adopted else { break };

            (chosen, blocks) = (chosen.with(blocks[number].clone()), &blocks[number + 1..]);
        }
        Ok(chosen.len() > 0)
    }
}
