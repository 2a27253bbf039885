//! Shrinks a failing input of any format, knowing only what its validator accepts.
//!
//! It derives edits from each guess of the text's layout, and tries first those that have helped
//! before. A wrong guess only costs time.

#[cfg(test)]
mod tests;
mod trials;
mod values;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use anyhow::{Result, ensure};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::testgen::text::{Block, Edit, Items, Rule, Text, cuts, layouts};
use trials::Trials;
pub(crate) use trials::{TextJudge, first_found};

const MAX_LAYOUTS: usize = 24;

/// A text of fewer bytes than this is easy to read, so there is little left to gain.
const SHORT_TEXT: usize = 100;

/// One of fewer than this is not worth a second search with fresh guesses.
const TINY_TEXT: usize = 40;

/// On a short text, an edit that has never given a valid one is given up after this many tries,
/// divided by its doubt. It always gets a few, and a plausible edit gets more.
const PATIENCE: usize = 48;
const MIN_TRIES: usize = 2;
const MIN_PLAUSIBLE_TRIES: usize = 10;
const MAX_PLAUSIBLE_DOUBT: usize = 24;

/// On a long text, an edit that only lowers numbers counts as this many times more doubtful.
const EARLY_LOWERING: usize = 8;

/// An edit that drops more than one in this many bytes has made the text much shorter.
const MUCH_SHORTER: usize = 16;

/// Each pass doubles the tries of an edit, up to this pass.
const LAST_DOUBLING: u32 = 16;

/// Calls `adopt`, on the calling thread, with each ever smaller failure; the last is the smallest.
/// Returns when no edit helps any more, or fails at the thread's deadline. The failures are the
/// same for any number of `jobs`.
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
            if shrinker.trusted.is_empty() || length < TINY_TEXT {
                return Ok(());
            }
            // A rule that helped with one count may hide another count.
            shrinker.trusted.clear();
            shrinker.records.clear();
        }
        while shrinker.trials.best.len() > length / 2 && shrinker.improve()? {}
    }
}

struct Shrinker<'a, J: TextJudge> {
    trials: Trials<'a, J>,
    /// By the edit's key.
    records: FxHashMap<u64, Record>,
    /// For each section, the rule that last helped much. Many others fit a small text by chance.
    trusted: FxHashMap<usize, Rule>,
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
    /// Whether `edit` is not worth its next pass on a text of `length` bytes.
    fn is_hopeless(self, edit: &Edit, length: usize) -> bool {
        let fewest = if edit.doubt > MAX_PLAUSIBLE_DOUBT { MIN_TRIES } else { MIN_PLAUSIBLE_TRIES };
        let patience = (PATIENCE / edit.doubt).max(fewest);
        length < SHORT_TEXT && edit.drops && !self.was_valid && self.wasted >= patience
    }

    /// Roughly how many candidates the next pass takes for each success.
    fn cost(self, edit: &Edit, length: usize) -> usize {
        // Smaller numbers can hide a bug that a short text would show, and leave only one that
        // needs a long text. So they wait until dropping entries has had its chance.
        let is_early = !edit.is_shortening && length >= SHORT_TEXT;
        let delay = if is_early { EARLY_LOWERING } else { 1 };
        let doubt = if self.is_proven { 1 } else { 2 * edit.doubt * delay };
        doubt * ((1 << self.pass.min(LAST_DOUBLING)) + self.wasted / 2)
    }
}

impl<J: TextJudge> Shrinker<'_, J> {
    /// Makes passes, the cheapest first, until one helps. Returns false if none is left.
    fn improve(&mut self) -> Result<bool> {
        let bytes = self.trials.best.clone();
        let length = self.trials.best.len();
        let mut text = Text::new(&bytes);
        let layouts = layouts(&mut text, &self.trusted, MAX_LAYOUTS);
        let mut edits = cuts(&text, &layouts);
        edits.extend(values::edits(&text, &layouts[0]));
        let mut keys = FxHashSet::default();
        edits.retain(|edit| keys.insert(edit.key));

        let costs = edits.iter().map(|edit| self.record(edit).cost(edit, length));
        let mut queue: BinaryHeap<_> = costs.zip(0_usize..).map(Reverse).collect();
        while let Some(Reverse((_, index))) = queue.pop() {
            let edit = &edits[index];
            let mut record = self.record(edit);
            let blocks = edit.blocks(record.pass, record.was_valid);
            let Some(blocks) = blocks.filter(|_| !record.is_hopeless(edit, length)) else {
                continue;
            };
            let has_helped = self.make_pass(edit, &blocks, &mut record)?;
            if length - self.trials.best.len() > length / MUCH_SHORTER {
                record.is_proven |= edit.is_shortening;
                record.wasted = 0;
                self.trusted.extend(edit.rules.iter().copied());
            } else {
                record.wasted += blocks.len();
                // A number may fall many times before the text is any shorter.
                record.pass += u32::from(edit.drops || !has_helped);
            }
            self.records.insert(edit.key, record);
            if has_helped {
                return Ok(true);
            }
            queue.push(Reverse((record.cost(edit, length), index)));
        }
        Ok(false)
    }

    fn record(&self, edit: &Edit) -> Record {
        self.records.get(&edit.key).copied().unwrap_or_default()
    }

    /// Tries `edit` on each of `blocks`, together with those on which it has succeeded. Returns
    /// whether there were any.
    fn make_pass(
        &mut self,
        edit: &Edit,
        mut blocks: &[Block],
        record: &mut Record,
    ) -> Result<bool> {
        let length = self.trials.best.len();
        let apply = &edit.apply;
        let mut chosen = Items::default();
        // A candidate takes as long to make as the text was when the pass began, so a pass ends
        // early when the text has become much shorter.
        while self.trials.best.len() >= length / 2 {
            let make = |number: usize| apply(&chosen.with(blocks[number].clone()));
            let outcome = self.trials.adopt_first(blocks.len(), &make)?;
            record.was_valid |= outcome.any_valid;
            let Some(number) = outcome.adopted else { break };
            chosen = chosen.with(blocks[number].clone());
            blocks = &blocks[number + 1..];
        }
        Ok(chosen.len() > 0)
    }
}
