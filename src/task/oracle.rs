//! Gives an input its right output: from its answer file, from a solver, or from the reference.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use parking_lot::Mutex;

use super::description::{Concern, Task};
use super::format::{CaseSize, Cases, InputFormat};
use super::reader::{Warn, read_answer_file};
use crate::exec::{CheckFlags, Comparison, Mismatch, Test, Tool, ToolError};
use crate::grid::Size;
use crate::input::corpus::Input;
use crate::input::parse::{Diagnostic, answers_in, same_words};
use crate::input::{Hashing, InputHasher};
use crate::problem::{Answer, BeyondLimits};
use crate::support::units::lossless;

/// The nanoseconds that the plainest solver may take over the answers that are saved.
const SAVED_ANSWER_NS: u64 = 200_000_000;

/// A grid of up to this many cells is tiny, where nothing says how small a case can be.
const TINY_CELLS: usize = 9;

/// A test that was read from a file.
pub(crate) struct TestFile {
    pub(crate) test: Test,
    pub(crate) cases: Cases,
    /// Whether one run may stand for all equal tests, as the formats of packages allow.
    pub(crate) may_share_runs: bool,
    answers: OnceLock<Result<Vec<Answer>, BeyondLimits>>,
}

impl Task {
    /// Fails unless there is a way to get the right output of any input.
    pub(crate) fn ensure_answerable(&self) -> Result<()> {
        if self.format.is_solvable() { Ok(()) } else { Ok(self.reference()?.prepare()?) }
    }

    /// `cases` with their right output. A reference may take `time` to give it.
    pub(crate) fn test(&self, cases: &Cases, time: Duration) -> Result<Test> {
        self.test_with(cases, self.check_flags(None), time)
    }

    /// The same, to be checked with these `flags`.
    pub(crate) fn test_with(
        &self,
        cases: &Cases,
        flags: CheckFlags,
        time: Duration,
    ) -> Result<Test> {
        if let Some((problem, grids)) = cases.built_in() {
            return Ok(cases.test(problem.outputs(&problem.answers(grids)?), flags));
        }
        let reference = self.reference()?;
        let input = cases.input();
        let mut test = cases
            .test(reference.output(&input, time).map_err(|error| error.on_input(&input))?, flags);
        if test.expected.trim_ascii().is_empty() {
            reference.warn(format_args!("printed nothing for an input"));
        }
        if let Comparison::Checker(checker) = &self.comparison {
            if let Err(error) = checker.tool.prepare() {
                reference.warn(format_args!("was not checked, because {error}"));
            } else if let Some(Mismatch { message, .. }) =
                checker.check(&test, &test.expected, self.limits().time)?.mismatch
            {
                bail!(
                    reference
                        .error(format_args!("gives an output that is rejected: {message}"))
                        .on_input(&input)
                );
            } else {
                test.is_confirmed = true;
            }
        }
        Ok(test)
    }

    /// Reads the input that `hasher` opens, and works out its right output unless it has an answer
    /// file.
    pub(crate) fn read_test(
        &self,
        input: &Input,
        hasher: &mut InputHasher,
        warn: Warn,
    ) -> Result<TestFile, Diagnostic> {
        // A problem's own tests reach a program byte for byte, whatever gridmill makes of them.
        let is_own = self.tests.own_settings(input).is_some();
        let format = if is_own { &InputFormat::Text } else { &self.format };
        let mut cases = format.read(input.name(), hasher.open(), warn).whole()?;
        let text = is_own.then(|| self.tests.as_read(cases.input()));
        match text.clone().map(|text| self.format.parse(text)) {
            Some(Ok(parsed)) => cases = parsed,
            Some(Err(fault)) if input.answer().is_none() => return Err(fault),
            _ => {}
        }
        let answers = OnceLock::new();
        let flags = self.check_flags(Some(input));
        let expected = match (hasher.open_answer(), cases.built_in()) {
            (Some((file, source)), _) => read_answer_file(&cases, &file, source, warn)?,
            (None, Some((problem, grids))) => {
                match answers.get_or_init(|| problem.answers(grids)) {
                    Ok(answers) => problem.outputs(answers),
                    Err(refusal) => return Err(Diagnostic::general(refusal.to_string())),
                }
            }
            (None, None) => {
                let cause =
                    |error| Diagnostic::general(format!("it has no answer file, and {error:#}"));
                self.test_with(&cases, flags.clone(), Tool::DEFAULT_TIME).map_err(cause)?.expected
            }
        };
        let expected = Arc::unwrap_or_clone(self.tests.as_read(Arc::new(expected)));
        let mut test = cases.test(expected, flags);
        if let Some(text) = text {
            test.input = text;
            test.parts.clear();
        }
        Ok(TestFile { test, cases, may_share_runs: is_own, answers })
    }

    /// The same for an input that is read for a purpose of gridmill's own. Its faults and warnings
    /// are shown when it is judged.
    pub(crate) fn read_test_quietly(&self, input: &Input) -> Option<TestFile> {
        self.read_test(input, &mut Hashing::default().start(input), &mut drop).ok()
    }

    fn reference(&self) -> Result<&Tool> {
        self.ensure_followed(&[Concern::Kind, Concern::Runs])?;
        self.reference.as_ref().with_context(|| {
            let advice = match self.given() {
                Some(path) if self.foreign_format.is_some() => format!(
                    "{path} has no accepted submission that can be run here and is not itself \
                     tested, so "
                ),
                Some(path) => format!("add a `reference` to {path}, or "),
                None if self.generator.is_some() => String::new(),
                None => return "with --raw gridmill cannot solve it".to_owned(),
            };
            format!("nothing gives the right output: {advice}give --reference")
        })
    }
}

impl Cases {
    /// These cases as a test whose right output is `expected`.
    pub(crate) fn test(&self, expected: Vec<u8>, flags: CheckFlags) -> Test {
        let mut test = Test { input: self.input(), expected, flags, ..Test::default() };
        let Some((problem, grids)) = self.built_in() else { return test };
        test.problem = Some(problem);
        let per_run = problem.format().contest.cases as usize;
        if grids.len() > per_run {
            let mut answers = (1..).zip(answers_in(problem, &test.expected));
            for (index, grids) in grids.chunks(per_run).enumerate() {
                let mut expected = Vec::new();
                for (new, (old, answer)) in (1..=grids.len()).zip(&mut answers) {
                    // An answer such as `Case #51: 7` counts from the start of its own run.
                    let answer = lossless(answer.trim_ascii());
                    let answer = answer.replacen(&format!("#{old}"), &format!("#{new}"), 1);
                    expected.extend(answer.bytes().chain([b'\n']));
                }
                let part =
                    Self::BuiltIn(problem, grids.to_vec()).test(expected, test.flags.clone());
                test.parts.push(Test { cases_before: index * per_run, ..part });
            }
        }
        test
    }
}

impl TestFile {
    /// Gridmill's own answers, if it can solve the cases. They are worked out on the first call.
    pub(crate) fn own_answers(&self) -> Option<&[Answer]> {
        let (problem, grids) = self.cases.built_in()?;
        self.answers.get_or_init(|| problem.answers(grids)).as_deref().ok()
    }

    /// Whether `output` is what gridmill would print, while the answer file says otherwise.
    pub(crate) fn answer_file_is_suspect(&self, output: &[u8]) -> bool {
        let ours = self.test.problem.zip(self.own_answers());
        ours.is_some_and(|(problem, answers)| same_words(&problem.outputs(answers), output))
            && !same_words(&self.test.expected, output)
    }
}

/// Gives the right outputs of a search, and learns which sizes are too much for the reference.
///
/// A reference is often a brute force. When it is too slow for an input, the oracle gives no
/// output and lowers [`Self::max_cells`]. Only on a tiny input does a time-out mean that it hangs.
pub(crate) struct Oracle {
    pub(crate) task: Arc<Task>,
    /// How long the reference may take before an input counts as too large for it.
    default_time: Duration,
    /// How long it may take on a tiny input.
    max_time: Duration,
    /// A case of up to this many cells is tiny.
    tiny_cells: usize,
    pace: Mutex<Pace>,
}

struct Pace {
    /// The cells of the largest case that the reference has answered in time.
    max_answered: usize,
    max_cells: usize,
    /// The smallest case for which it was too slow.
    too_slow_at: Option<(CaseSize, Duration)>,
}

impl Oracle {
    /// `smallest` is the smallest size that a case can have, if gridmill makes the cases.
    pub(crate) fn new(
        task: Arc<Task>,
        default_time: Duration,
        max_time: Duration,
        smallest: Option<Size>,
    ) -> Self {
        let tiny_cells = match smallest {
            Some(size) => (size.width + 2) * (size.height + 2),
            None if task.format.has_cases() => TINY_CELLS,
            // A text of a few bytes may ask for any amount of work.
            None => 0,
        };
        let pace = Pace { max_answered: 0, max_cells: usize::MAX, too_slow_at: None };
        Self {
            task,
            default_time,
            max_time: max_time.max(default_time),
            tiny_cells,
            pace: Mutex::new(pace),
        }
    }

    /// `cases` with their right output. `None` if the reference is too slow for them, which is an
    /// error instead if they are tiny or `is_smallest` says that no input can be smaller.
    pub(crate) fn test(
        &self,
        cases: &Cases,
        flags: CheckFlags,
        is_smallest: bool,
    ) -> Result<Option<Test>> {
        let size = cases.largest_size();
        if is_smallest || size.amount() <= self.tiny_cells {
            return self.task.test_with(cases, flags, self.max_time).map(Some);
        }
        self.test_within(cases, flags, self.default_time)
    }

    /// `cases` with their right output, unless the reference takes longer than `time`.
    pub(crate) fn test_within(
        &self,
        cases: &Cases,
        flags: CheckFlags,
        time: Duration,
    ) -> Result<Option<Test>> {
        let size = cases.largest_size();
        let test = without_time_out(self.task.test_with(cases, flags, time))?;
        let mut pace = self.pace.lock();
        if test.is_some() {
            pace.max_answered = pace.max_answered.max(size.amount());
        } else {
            // Each time-out costs seconds, so the limit goes half way down on a logarithmic scale.
            let safe = pace.max_answered.min(size.amount() / 4).max(1);
            let halfway = (safe as u64 * size.amount() as u64).isqrt() as usize;
            pace.max_cells = pace.max_cells.min(halfway.max(self.tiny_cells));
            pace.too_slow_at = pace
                .too_slow_at
                .into_iter()
                .chain([(size, time)])
                .min_by_key(|(size, _)| size.amount());
        }
        Ok(test)
    }

    /// The right output of `cases` for saving, which is worth a long wait and the plainest solver.
    /// `None` if it cannot be had in time.
    pub(crate) fn saved_answer(&self, cases: &Cases) -> Result<Option<Vec<u8>>> {
        if let Some((problem, grids)) = cases.built_in() {
            let estimated_ns = SAVED_ANSWER_NS / grids.len() as u64;
            let answers: Result<Vec<_>, _> =
                grids.iter().map(|grid| problem.trusted_answer(grid, estimated_ns)).collect();
            return Ok(answers.ok().map(|answers| problem.outputs(&answers)));
        }
        let test =
            self.can_answer().then(|| without_time_out(self.task.test(cases, self.max_time)));
        Ok(test.transpose()?.flatten().map(|test| test.expected))
    }

    pub(crate) fn can_answer(&self) -> bool {
        self.task.format.is_solvable() || self.task.reference.is_some()
    }

    /// Larger cases than this are not worth giving to the reference.
    pub(crate) fn max_cells(&self) -> usize {
        self.pace.lock().max_cells
    }

    /// The smallest size for which the reference was too slow, and the time that it had.
    pub(crate) fn too_slow_at(&self) -> Option<(CaseSize, Duration)> {
        self.pace.lock().too_slow_at
    }
}

fn without_time_out(test: Result<Test>) -> Result<Option<Test>> {
    match test {
        Err(error) if error.downcast_ref().is_some_and(ToolError::is_time_out) => Ok(None),
        other => other.map(Some),
    }
}
