//! Each program's results, added up over the files.

use serde::{Serialize, Serializer};

use crate::exec::{Clock, Tester, Verdict};
use crate::problem::Mistake;
use crate::results::{JudgeRow, NoVerdict, Usage};

#[derive(Serialize)]
pub(super) struct Tally {
    pub(super) program: String,
    #[serde(serialize_with = "by_verdict")]
    verdicts: [u64; Verdict::ALL.len()],
    /// How many files have no verdict, as when they cannot be read.
    pub(super) invalid: u64,
    pub(super) first_failure: Option<FailedRun>,
    /// The run that took longest on the `clock`.
    pub(super) slowest: Option<MeasuredRun>,
    /// The run that took most memory.
    pub(super) largest: Option<MeasuredRun>,
    #[serde(skip)]
    pub(super) clock: Clock,
    /// The known mistakes that match all its outputs.
    #[serde(serialize_with = "by_name")]
    pub(super) mistakes: Vec<&'static Mistake>,
}

#[derive(Serialize)]
pub(super) struct FailedRun {
    pub(super) file: String,
    verdict: Verdict,
    case: Option<usize>,
    message: String,
}

#[derive(Serialize)]
pub(super) struct MeasuredRun {
    pub(super) file: String,
    #[serde(flatten, serialize_with = "as_columns")]
    pub(super) usage: Usage,
}

impl Tally {
    pub(super) fn new(tester: &Tester) -> Self {
        Self {
            program: tester.program().typed().to_owned(),
            verdicts: Default::default(),
            invalid: 0,
            first_failure: None,
            slowest: None,
            largest: None,
            clock: tester.limits().clock,
            mistakes: Vec::new(),
        }
    }

    pub(super) fn count(&self, verdict: Verdict) -> u64 {
        self.verdicts[verdict as usize]
    }

    pub(super) fn mistake_names(&self) -> Vec<String> {
        self.mistakes.iter().map(|mistake| mistake.name.to_owned()).collect()
    }

    /// How many files it has not skipped.
    pub(super) fn files(&self) -> u64 {
        self.verdicts.iter().sum::<u64>() + self.invalid
    }

    pub(super) fn add(&mut self, row: &JudgeRow) {
        let (ruling, usage) = match &row.outcome {
            Ok(outcome) => outcome,
            Err(NoVerdict::Invalid(_) | NoVerdict::Unjudged(_)) => return self.invalid += 1,
            Err(NoVerdict::Skipped) => return,
        };
        self.verdicts[ruling.verdict as usize] += 1;
        if !ruling.is_accepted() {
            self.first_failure.get_or_insert_with(|| FailedRun {
                file: row.file.clone(),
                verdict: ruling.verdict,
                case: ruling.case,
                message: ruling.message.clone(),
            });
        }
        let run = || Some(MeasuredRun { file: row.file.clone(), usage: *usage });
        let time = usage.time(self.clock);
        if self.slowest.as_ref().is_none_or(|slowest| time > slowest.usage.time(self.clock)) {
            self.slowest = run();
        }
        if self.largest.as_ref().is_none_or(|largest| usage.memory > largest.usage.memory) {
            self.largest = run();
        }
    }
}

fn by_verdict<S: Serializer>(
    counts: &[u64; Verdict::ALL.len()],
    out: S,
) -> Result<S::Ok, S::Error> {
    out.collect_map(Verdict::ALL.into_iter().zip(counts))
}

fn by_name<S: Serializer>(mistakes: &[&Mistake], out: S) -> Result<S::Ok, S::Error> {
    out.collect_seq(mistakes.iter().map(|mistake| mistake.name))
}

/// With the names that the CSV has for them.
fn as_columns<S: Serializer>(usage: &Usage, out: S) -> Result<S::Ok, S::Error> {
    out.collect_map([
        ("wall_ns", usage.wall.as_nanos() as u64),
        ("cpu_ns", usage.cpu.as_nanos() as u64),
        ("memory_bytes", usage.memory),
    ])
}
