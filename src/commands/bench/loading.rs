//! Reads the cases of a PATH as workloads.
//!
//! There may be neither the room nor the time for all of them, and the first cases of a corpus are
//! often its smallest. So the cases are put in a random order, which is the same in every run.
//! However few of them are then timed, they are a fair sample.

use std::collections::BTreeMap;
use std::iter;
use std::sync::Arc;
use std::time::Instant;

use super::budget::TimeBudget;
use super::workload::{CaseOrigin, DEFAULT_SEED, Item, TimedFile, Workload};
use crate::cli::Console;
use crate::generators::StableRng;
use crate::input::Hashing;
use crate::input::corpus::Input;
use crate::input::parse::Diagnostic;
use crate::problem::Problem;
use crate::task::{Cases, Task, TestFile};

/// The most that is kept of one PATH: cells of grids or bytes of files, and cases.
const MAX_CELLS: usize = 1 << 27;
const MAX_CASES: usize = 100_000;

/// Reading all PATHs may take one of this many parts of the time.
const READING_PARTS: u32 = 4;

/// A case or a file that was read.
struct SizedItem {
    /// `None` for a whole file.
    problem: Option<Problem>,
    /// In cells or bytes.
    size: usize,
    item: Item,
}

/// Of the items so far, those that drew the lowest numbers, up to the limits.
#[derive(Default)]
struct RandomSample {
    /// By the number drawn, and then by their count in case two draw the same.
    items: BTreeMap<(usize, u64), SizedItem>,
    size: usize,
    seen: u64,
    /// The lowest number that there was no room for.
    lowest_dropped: Option<usize>,
}

/// The workloads of the PATH called `name`, which is the first of `paths_left` to be read. Cases
/// that solvers can answer make one for each problem. Other inputs make one of whole files.
pub(super) fn load(
    task: &Arc<Task>,
    name: &str,
    inputs: &[Input],
    budget: TimeBudget,
    paths_left: usize,
    console: &Console,
) -> Vec<Workload> {
    let deadline = budget.share(READING_PARTS * paths_left as u32).deadline_for_one_of(1);
    let mut random = StableRng::new(DEFAULT_SEED, 0);
    let mut inputs: Vec<_> = inputs.iter().collect();
    (1..inputs.len()).for_each(|last| inputs.swap(last, random.between(0, last)));

    let mut samples: BTreeMap<Option<usize>, RandomSample> = BTreeMap::new();
    'reading: for input in inputs {
        for item in items_of(task, input, &mut |warning| console.warn(warning)) {
            if !samples.is_empty() && Instant::now() >= deadline {
                console.warn(format_args!(
                    "there was time to read only a part of {name}; a longer --time allows more"
                ));
                break 'reading;
            }
            match item {
                Ok(item) => {
                    let sample = samples.entry(item.problem.map(Problem::index)).or_default();
                    sample.add(random.below(usize::MAX), item);
                }
                Err(error) => console.error(error.in_file(&input.name())),
            }
        }
    }
    let workload = |sample: RandomSample| {
        let problem = sample.items.values().next().and_then(|item| item.problem);
        Workload {
            task: problem.map_or(task.clone(), Task::built_in),
            name: name.to_owned(),
            unloaded: sample.seen - sample.items.len() as u64,
            source: CaseOrigin::Loaded(sample.items.into_values().map(|it| it.item).collect()),
        }
    };
    samples.into_values().map(workload).collect()
}

fn items_of<'a>(
    task: &'a Task,
    input: &'a Input,
    warn: &'a mut dyn FnMut(String),
) -> Box<dyn Iterator<Item = Result<SizedItem, Diagnostic>> + 'a> {
    if task.format.is_solvable() {
        let item = |case: Cases| SizedItem {
            problem: case.format().built_in(),
            size: case.cell_count(),
            item: Item::Cases(case),
        };
        return Box::new(task.format.cases(input, warn).map(move |case| case.map(item)));
    }
    let item = |TestFile { test, cases, .. }| SizedItem {
        problem: None,
        size: test.input.len() + test.expected.len(),
        item: Item::File(TimedFile { test: Arc::new(test), cases: cases.len() as u64 }),
    };
    Box::new(iter::once(
        task.read_test(input, &mut Hashing::default().start(input), warn).map(item),
    ))
}

impl RandomSample {
    fn add(&mut self, number: usize, item: SizedItem) {
        self.seen += 1;
        // Even if it is small enough to fit, since the sample would then favour small items.
        if self.lowest_dropped.is_some_and(|lowest| number >= lowest) {
            return;
        }
        self.size += item.size;
        self.items.insert((number, self.seen), item);
        while (self.items.len() > MAX_CASES || self.size > MAX_CELLS && self.items.len() > 1)
            && let Some(((number, _), dropped)) = self.items.pop_last()
        {
            self.size -= dropped.size;
            self.lowest_dropped = Some(number);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sample_that_is_short_of_room_is_spread_over_all_items() {
        let mut random = StableRng::new(DEFAULT_SEED, 0);
        let mut sample = RandomSample::default();
        for _ in 0..10_000 {
            let item = Item::Cases(Cases::Text(Arc::default()));
            let item = SizedItem { problem: None, size: MAX_CELLS / 1000, item };
            sample.add(random.below(usize::MAX), item);
        }
        assert_eq!(sample.items.len(), 1000);
        // There may be time for only the first hundred.
        let late = sample.items.keys().take(100).filter(|&&(_, count)| count > 5000).count();
        assert!((35..=65).contains(&late), "{late}");
    }
}
