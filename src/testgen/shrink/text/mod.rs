//! Shrinks a failing input of any format, knowing only what its validator accepts.
//!
//! Dropping lines or words at random gets nowhere, because a count must fall together with what it
//! counts. So we guess the text's layout, derive edits from each guess, and let the validator tell
//! which guesses are right. A wrong guess only costs time.

mod cases;
mod edit;
mod layout;
mod lists;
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

/// Fewer layouts are tried when the likeliest one has already helped.
const LAYOUTS_ONCE_CONFIRMED: usize = 3;

/// Below this many bytes, too little is left to gain from an edit that has only given invalid texts.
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
    let mut shrinker = Shrinker { trials, records: FxHashMap::default(), trusted: Vec::new() };
    loop {
        // Edits that did not help may do so once the text has changed. They start again when all
        // have had their last pass, or sooner if half of the text is gone.
        shrinker.records.values_mut().for_each(|it| (it.pass, it.blocks_tried) = (0, 0));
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
    /// A layout that has helped. It is kept while it fits, as others fit a small text by chance.
    trusted: Vec<layout::Rule>,
}

/// How an edit has done so far.
#[derive(Clone, Copy, Default)]
struct Record {
    /// The next one to make.
    pass: u32,
    /// Since the edit last started again from its first pass.
    blocks_tried: usize,
    /// How often it started again and gave only invalid texts.
    invalid_rounds: u32,
    was_valid: bool,
    has_helped: bool,
}

impl Record {
    /// Roughly how many candidates the next pass takes for each success. An edit that helps only a
    /// little at a time becomes ever dearer, so that others get their turn.
    fn cost(self, edit: &Edit) -> usize {
        let doubt = if self.has_helped && edit.drops { 1 } else { 2 * edit.doubt };
        (doubt << self.pass.min(16)) + self.blocks_tried / 2
    }
}

impl<J: TextJudge> Shrinker<'_, J> {
    /// Makes passes, the cheapest first, until one helps. Returns false if none is left.
    fn improve(&mut self) -> Result<bool> {
        let bytes = self.trials.best.clone();
        let text = Text::new(&bytes);
        let mut layouts = layout::guess(&text, &self.trusted);
        let is_confirmed = layouts[0].rules() == self.trusted;
        if is_confirmed {
            layouts.truncate(LAYOUTS_ONCE_CONFIRMED);
        }
        let mut edits = cases::edits(&text);
        for (rank, layout) in layouts.iter().enumerate() {
            edits.extend(references::edits(&text, layout, rank));
        }
        edits.extend(lists::edits(&text, &layouts[0]));
        edits.extend(values::edits(&text, &layouts[0]));
        let mut keys = FxHashSet::default();
        edits.retain(|edit| keys.insert(edit.key));

        let mut queue = BinaryHeap::new();
        for (index, edit) in edits.iter().enumerate() {
            let record = self.records.get(&edit.key).copied().unwrap_or_default();
            queue.push(Reverse((record.cost(edit), index)));
        }
        while let Some(Reverse((_, index))) = queue.pop() {
            let edit = &edits[index];
            let mut record = self.records.get(&edit.key).copied().unwrap_or_default();
            let is_given_up = record.invalid_rounds >= 2 && bytes.len() < SHORT_TEXT;
            let blocks = edit.blocks(record.pass, record.was_valid);
            let Some(blocks) = blocks.filter(|_| record.was_valid || !is_given_up) else {
                continue;
            };
            let has_helped = self.make_pass(edit, &blocks, &mut record)?;
            record.invalid_rounds += u32::from(record.pass == 1 && !record.was_valid);
            record.pass += u32::from(!has_helped);
            record.blocks_tried += blocks.len();
            self.records.insert(edit.key, record);
            if has_helped {
                if let Some(layout) = edit.layout.filter(|_| !is_confirmed) {
                    self.trusted = layout.rules();
                }
                return Ok(true);
            }
            queue.push(Reverse((record.cost(edit), index)));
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
            record.has_helped = true;
            (chosen, blocks) = (chosen.with(blocks[number].clone()), &blocks[number + 1..]);
        }
        Ok(chosen.len() > 0)
    }
}
