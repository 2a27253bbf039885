//! How the answers of a corpus are spread. Tests that mostly have one answer catch few mistakes.

use std::collections::HashMap;

use twox_hash::XxHash3_64;

use super::files::FileChunk;
use crate::cli::{Console, GOOD, PLAIN, breakdown};
use crate::exec::quoted;
use crate::support::stats::Distribution;
use crate::support::units::{counted, grouped};
use crate::task::Task;

/// No more different answers are told apart, so that the memory stays bounded.
const MAX_DIFFERENT: usize = 1 << 16;

/// Among fewer answers than this, it says little that most are the same.
const MIN_TO_WARN: u64 = 5;

#[derive(Default)]
pub(super) struct AnswerSpread {
    /// Those of a built-in problem. A cost has at most ten digits, so these are exact.
    costs: Distribution<10>,
    unreachable: u64,
    /// By its hash, how often each written answer occurs, and its beginning.
    written: HashMap<u64, (u64, String)>,
    total: u64,
}

impl AnswerSpread {
    /// Counts the answers of `chunk`, given whether they are written to files.
    pub(super) fn add(&mut self, chunk: &FileChunk, is_written: bool) {
        for answer in &chunk.answers {
            match answer.cost() {
                Some(cost) => self.costs.add(cost.into()),
                None => self.unreachable += 1,
            }
        }
        let lines = || chunk.output.trim_ascii().split(|&byte| byte == b'\n');
        match &chunk.answers[..] {
            _ if !is_written => {}
            // Most problems with several cases in a file answer each on a line.
            [] if lines().count() as u64 == chunk.cases => {
                lines().for_each(|line| self.count(line))
            }
            [] => self.count(&chunk.output),
            answers => answers.iter().for_each(|answer| self.count(answer.to_string().as_bytes())),
        }
    }

    pub(super) fn describe(&self, task: &Task, console: &Console) {
        let commonest = self.written.values().max();
        if let Some(problem) = task.format.built_in() {
            self.describe_costs(problem.format().cost_noun, console);
        } else if let Some((count, answer)) = commonest {
            let different = grouped(self.written.len() as u64);
            let count = counted(*count, "time");
            let least = if self.written.len() == MAX_DIFFERENT { "at least " } else { "" };
            console.say(format_args!(
                "answers: {least}{different} different among {}; the commonest, {answer}, comes \
                 {count}",
                grouped(self.total)
            ));
        }
        if let Some((count, answer)) =
            commonest.filter(|(count, _)| self.total >= MIN_TO_WARN && 2 * count > self.total)
        {
            let count = grouped(*count);
            let total = grouped(self.total);
            console.warn(format_args!(
                "{count} of the {total} answers are the same, {answer}, so these tests may catch \
                 little"
            ));
        }
    }

    fn count(&mut self, answer: &[u8]) {
        self.total += 1;
        let hash = XxHash3_64::oneshot(answer.trim_ascii());
        if self.written.len() < MAX_DIFFERENT || self.written.contains_key(&hash) {
            self.written.entry(hash).or_insert_with(|| (0, quoted(Some(answer)))).0 += 1;
        }
    }

    fn describe_costs(&self, noun: &str, console: &Console) {
        let counts =
            [(self.costs.count(), "solved", GOOD), (self.unreachable, "unreachable", PLAIN)];
        console.say(format_args!("answers: {}", breakdown(counts)));
        if self.costs.count() > 1 {
            let [min, lower, median, upper, max] = [0, 25, 50, 75, 100]
                .map(|percent| grouped(self.costs.percentile(percent).unwrap_or(0)));
            let distinct = grouped(self.costs.buckets().count() as u64);
            console.say(format_args!(
                "{noun}s: from {min} to {max}, the middle half from {lower} to {upper}, median \
                 {median}; {distinct} different"
            ));
        }
    }
}
