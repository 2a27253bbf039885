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
use crate::task::{Task, TestFile};

/// The most that is kept of one PATH: cells of grids or bytes of files, and cases.
const MAX_CELLS: usize = 1 << 27;
const MAX_CASES: usize = 100_000;

/// Reading all PATHs may take one of this many parts of the time.
const READING_PARTS: u32 = 4;

/// Of the items so far, those that drew the lowest numbers, up to the limits.
#[derive(Default)]
struct RandomSample {
    /// By the number drawn, and then by the cases so far in case two draw the same.
    items: BTreeMap<(usize, u64), Item>,
    size: usize,
    /// The cases of all items so far.
    cases: u64,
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
                    let sample = samples.entry(problem_of(&item).map(Problem::index)).or_default();
                    sample.add(random.below(usize::MAX), item);
                }
                Err(error) => console.error(error.in_file(&input.name())),
            }
        }
    }
    let workload = |sample: RandomSample| {
        let items: Vec<Item> = sample.items.into_values().collect();
        Workload {
            task: items.first().and_then(problem_of).map_or(task.clone(), Task::built_in),
            name: name.to_owned(),
            origin: CaseOrigin::Loaded(items),
            case_count: sample.cases,
        }
    };
    samples.into_values().map(workload).collect()
}

fn problem_of(item: &Item) -> Option<Problem> {
    if let Item::Cases(cases) = item { cases.format().built_in() } else { None }
}

fn items_of<'a>(
    task: &'a Task,
    input: &'a Input,
    warn: &'a mut dyn FnMut(String),
) -> Box<dyn Iterator<Item = Result<Item, Diagnostic>> + 'a> {
    if task.format.is_solvable() {
        return Box::new(task.format.cases(input, warn).map(|case| case.map(Item::Cases)));
    }
    let item = |TestFile { test, cases, .. }| {
        Item::File(TimedFile { test: Arc::new(test), cases: cases.len() as u64 })
    };
    let file = task.read_test(input, &mut Hashing::default().start(input), warn);
    Box::new(iter::once(file.map(item)))
}

impl RandomSample {
    fn add(&mut self, number: usize, item: Item) {
        self.cases += item.case_count();
        // Even if it is small enough to fit, since the sample would then favour small items.
        if self.lowest_dropped.is_some_and(|lowest| number >= lowest) {
            return;
        }
        self.size += item.size();
        self.items.insert((number, self.cases), item);
        while (self.items.len() > MAX_CASES || self.size > MAX_CELLS && self.items.len() > 1)
            && let Some(((number, _), dropped)) = self.items.pop_last()
        {
            self.size -= dropped.size();
            self.lowest_dropped = Some(number);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::task::Cases;

    #[test]
    fn a_sample_that_is_short_of_room_is_spread_over_all_items() {
        let mut random = StableRng::new(DEFAULT_SEED, 0);
        let mut sample = RandomSample::default();
        let item = Item::Cases(Cases::Text(Arc::new(vec![0; MAX_CELLS / 1000])));
        (0..10_000).for_each(|_| sample.add(random.below(usize::MAX), item.clone()));
        assert_eq!(sample.items.len(), 1000);
        // There may be time for only the first hundred.
        let late = sample.items.keys().take(100).filter(|&&(_, count)| count > 5000).count();
        assert!((35..=65).contains(&late), "{late}");
    }
}
