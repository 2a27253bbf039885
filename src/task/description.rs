//! The [`Task`], which says all that gridmill knows of a problem.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::OnceLock;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::format::InputFormat;
use super::own_tests::OwnTests;
use crate::exec::process::{Clock, ResourceLimits, ScratchFolder};
use crate::exec::{CheckFlags, Checker, Comparison, Program, Streams, Tool, ToolRole, WordRules};
use crate::input::corpus::{Corpus, Input};
use crate::problem::Problem;
use crate::results::grading::{Expectation, TimeMargins};

pub(crate) const DEFAULT_LIMITS: ResourceLimits =
    ResourceLimits { time: Duration::from_secs(2), memory: 256 << 20, clock: Clock::Wall };

pub(crate) struct Task {
    /// Its name in file names and CSVs.
    pub(crate) name: String,
    /// The file or folder that it was read from.
    pub(crate) path: Option<PathBuf>,
    /// What that is, such as "a package in Polygon's format", if it was not written for gridmill.
    /// A run then begins by saying which of its rules it has found.
    pub(crate) foreign_format: Option<String>,
    pub(crate) format: InputFormat,
    /// If there is one, it makes the inputs in place of gridmill's own families.
    pub(crate) generator: Option<Tool>,
    pub(crate) validators: Vec<Tool>,
    pub(crate) reference: Option<Tool>,
    pub(crate) comparison: Comparison,
    /// How outputs are compared if there is no checker, as words for the user.
    pub(crate) word_comparison: &'static str,
    /// Use [`Self::limits`] to read them, since the time may be derived later.
    pub(crate) stated_limits: ResourceLimits,
    /// The most bytes that a program may print, if the problem says.
    pub(crate) output_limit: Option<usize>,
    pub(crate) streams: Streams,
    /// Whether a solution in Python runs on PyPy where that is installed.
    pub(super) prefers_pypy: bool,
    /// It is there if the time limit follows from the submissions. Until it has been derived, the
    /// stated one is the lowest that it could be.
    pub(crate) derived_time: Option<DerivedTime>,
    pub(crate) time_margins: TimeMargins,
    pub(crate) tests: OwnTests,
    /// The accepted ones come first.
    pub(crate) submissions: Vec<Submission>,
    pub(crate) obstacles: Vec<Obstacle>,
    /// The files that its rules were read from.
    pub(crate) rule_files: Vec<PathBuf>,
    /// Further files, which say what is expected of the submissions. They change no run's verdict.
    pub(super) expectation_files: Vec<PathBuf>,
    pub(super) file_warnings: Vec<String>,
    /// Holds its programs if they had to be unpacked, and is removed with the task.
    pub(super) scratch: Option<ScratchFolder>,
}

/// A time limit that is [`TimeMargins::below`] times the slowest run that must not time out,
/// rounded up to a multiple of `step`.
pub(crate) struct DerivedTime {
    pub(crate) step: Duration,
    pub(crate) limit: OnceLock<DerivedLimit>,
}

pub(crate) struct DerivedLimit {
    pub(crate) time: Duration,
    /// Why the true limit may be higher, so that a `TLE` proves nothing.
    pub(crate) doubt: Option<String>,
}

/// A right or wrong solution that comes with a problem.
pub(crate) struct Submission {
    pub(crate) program: Program,
    pub(crate) expectation: Expectation,
    /// Why it cannot be judged here, if it cannot.
    pub(crate) obstacle: Option<String>,
    /// Whether the problem recommends it as the reference.
    pub(super) is_model: bool,
}

/// A rule of a problem that can change a result, and that gridmill cannot follow.
pub(crate) struct Obstacle {
    pub(crate) concern: Concern,
    pub(crate) cause: String,
}

/// Which results an [`Obstacle`] puts in doubt.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Concern {
    /// A program does not simply answer an input, so that not even `--raw` can judge it.
    Kind,
    /// The verdict on any run.
    Runs,
    /// The same, unless `--checker` replaces the problem's checker.
    Checker,
    /// The verdicts and points of groups.
    Grading,
    /// Some tests are missing. The others can still be run.
    Tests,
    /// Whether an input is valid, unless `--validator` replaces the problem's validators.
    Validators,
}

impl Submission {
    /// Records a reason why it cannot be judged, unless there is one already.
    pub(super) fn refuse(&mut self, cause: impl fmt::Display) {
        self.obstacle.get_or_insert_with(|| cause.to_string());
    }

    /// Whether it can be run here, as far as that shows before it is built.
    pub(crate) fn can_run(&self) -> bool {
        self.program.missing_language().is_none()
    }
}

impl Task {
    /// A task that has nothing but a format.
    pub(crate) fn of(format: InputFormat) -> Self {
        Self {
            name: format.problem_name().to_owned(),
            path: None,
            foreign_format: None,
            format,
            generator: None,
            validators: Vec::new(),
            reference: None,
            comparison: Comparison::Words(WordRules::default()),
            word_comparison: "word by word",
            stated_limits: DEFAULT_LIMITS,
            output_limit: None,
            streams: Streams::default(),
            prefers_pypy: false,
            derived_time: None,
            time_margins: TimeMargins::NONE,
            tests: OwnTests::default(),
            submissions: Vec::new(),
            obstacles: Vec::new(),
            rule_files: Vec::new(),
            expectation_files: Vec::new(),
            file_warnings: Vec::new(),
            scratch: None,
        }
    }

    pub(crate) fn built_in(problem: Problem) -> Arc<Self> {
        Arc::new(Self::of(InputFormat::BuiltIn(Some(problem))))
    }

    /// Unless something else gives the right outputs, chooses the accepted submission that is
    /// likely to be the quickest. It is none of the `tested` programs, since a program always
    /// agrees with itself.
    pub(crate) fn choose_reference(&mut self, tested: &[Program]) {
        if self.reference.is_some() || self.format.is_solvable() {
            return;
        }
        let is_candidate = |it: &&Submission| {
            it.expectation.is_accepted()
                && it.can_run()
                && !tested.iter().any(|program| program.is_same(&it.program))
        };
        let candidates = self.submissions.iter().filter(is_candidate);
        let best = candidates.min_by_key(|it| (!it.is_model, it.program.language_rank()));
        self.reference = best.map(|it| Tool::new(ToolRole::Reference, self.solution(&it.program)));
    }

    /// `program` as the problem's own judge would run it. If it is the file of a submission, it
    /// gets that submission's language.
    pub(crate) fn solution(&self, program: &Program) -> Program {
        let mut solution = program.clone();
        solution.streams = self.streams.clone();
        if !program.is_of_package() {
            match self.submissions.iter().find(|it| it.program.is_same(program)) {
                Some(submission) => solution.language = submission.program.language.clone(),
                None => solution.language.prefers_pypy = self.prefers_pypy,
            }
        }
        solution
    }

    /// Puts `validator` in place of the problem's own.
    pub(crate) fn set_validator(&mut self, validator: Program) {
        self.validators = vec![Tool::new(ToolRole::Validator, validator)];
        self.obstacles.retain(|obstacle| obstacle.concern != Concern::Validators);
    }

    /// Adds `validator` if this machine can run it, and returns whether it can.
    pub(super) fn add_validator(&mut self, validator: Tool) -> bool {
        let program = validator.program();
        if let Some(cause) = program.missing_language() {
            let cause = format!("the validator {program} was not run: {cause}");
            self.add_obstacle(Concern::Validators, cause);
            return false;
        }
        self.validators.push(validator);
        true
    }

    /// Puts `checker` in place of the problem's own comparison.
    pub(crate) fn set_checker(&mut self, checker: Tool) {
        self.comparison = Comparison::Checker(Arc::new(Checker::new(checker)));
        self.obstacles.retain(|obstacle| obstacle.concern != Concern::Checker);
    }

    pub(super) fn add_obstacle(&mut self, concern: Concern, cause: impl fmt::Display) {
        self.obstacles.push(Obstacle { concern, cause: cause.to_string() });
    }

    /// The causes of the obstacles that have one of these `concerns`.
    pub(crate) fn causes(&self, concerns: &[Concern]) -> Vec<&str> {
        let found = self.obstacles.iter().filter(|it| concerns.contains(&it.concern));
        found.map(|obstacle| obstacle.cause.as_str()).collect()
    }

    /// Fails if an obstacle has one of these `concerns`.
    pub(crate) fn ensure_followed(&self, concerns: &[Concern]) -> Result<()> {
        /// One fault in each of a thousand tests would give a message that nobody reads.
        const MAX_NAMED: usize = 5;
        let mut causes = self.causes(concerns);
        causes.truncate(MAX_NAMED);
        ensure!(causes.is_empty(), "{self} is not judged: {}", causes.join("; "));
        Ok(())
    }

    pub(crate) fn limits(&self) -> ResourceLimits {
        let derived = self.derived_time.as_ref().and_then(|time| time.limit.get());
        ResourceLimits {
            time: derived.map_or(self.stated_limits.time, |limit| limit.time),
            ..self.stated_limits
        }
    }

    /// See [`DerivedLimit::doubt`].
    pub(crate) fn time_doubt(&self) -> Option<String> {
        self.derived_time.as_ref()?.limit.get()?.doubt.clone()
    }

    /// Whether its time limit has yet to be derived.
    pub(crate) fn is_time_open(&self) -> bool {
        self.derived_time.as_ref().is_some_and(|time| time.limit.get().is_none())
    }

    /// The submissions that must not time out on some test, and so set a derived time limit.
    pub(crate) fn timed_submissions(&self) -> impl Iterator<Item = &Submission> {
        self.submissions.iter().filter(|submission| {
            let mut tests = self.tests.settings.iter();
            tests.any(|test| submission.expectation.must_be_quick_on(&test.name))
        })
    }

    /// The submission that `program` is.
    pub(crate) fn submission(&self, program: &str) -> Option<&Submission> {
        self.submissions.iter().find(|submission| submission.program.typed() == program)
    }

    /// Which files the search for `corpus` did not take. It is no news that a problem with tests of
    /// its own has other files too.
    pub(crate) fn omissions(&self, corpus: &Corpus) -> Vec<String> {
        corpus.omissions().filter(|_| self.tests.folder().is_none()).collect()
    }

    /// The flags for checking the output for `input`, or for an input that is no file.
    pub(crate) fn check_flags(&self, input: Option<&Input>) -> CheckFlags {
        self.tests.settings(input).check_flags.clone()
    }

    /// The problem as it was named on the command line, if it was.
    pub(crate) fn given(&self) -> Option<String> {
        let path = self.path.as_ref().map(|path| path.display().to_string());
        path.or(self.format.built_in().map(|problem| problem.to_string()))
    }

    /// The files that define it. No output may replace one.
    pub(crate) fn files(&self) -> Vec<PathBuf> {
        let programs = self.tools().flat_map(|tool| tool.identity().files);
        self.rule_files.iter().chain(&self.expectation_files).cloned().chain(programs).collect()
    }

    /// What is doubtful about its file, or about what its programs have done so far.
    pub(crate) fn warnings(&self) -> impl Iterator<Item = &str> {
        self.file_warnings.iter().map(String::as_str).chain(self.tools().filter_map(Tool::warning))
    }

    pub(crate) fn tools(&self) -> impl Iterator<Item = &Tool> {
        self.reference
            .iter()
            .chain(&self.validators)
            .chain(self.comparison.checker())
            .chain(&self.generator)
    }

    /// The tools that verdicts on `inputs` depend on. A submission that serves as the reference is
    /// among them only if some input has no answer file.
    pub(crate) fn judging_tools(&self, inputs: &[Input]) -> impl Iterator<Item = &Tool> {
        let reference = self.reference.as_ref().filter(|reference| {
            !reference.program().is_of_package() || inputs.iter().any(|it| it.answer().is_none())
        });
        self.comparison.checker().into_iter().chain(reference)
    }

    /// The built-in problem whose solvers answer its cases. It is an error if there is none.
    pub(crate) fn solvers(&self) -> Result<Problem> {
        self.format
            .built_in()
            .with_context(|| format!("{self} has no solvers; give a program with --exec"))
    }
}

/// It displays as it was given on the command line.
impl fmt::Display for Task {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.given().as_deref().unwrap_or("this problem"))
    }
}
