//! The [`Task`], and the sources that fill it.

use std::fmt;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use anyhow::{Context, Result};

use super::format::{Cases, InputFormat};
use super::package::{Package, TimeLimit};
use super::rule_file::read_rules;
use crate::exec::process::{Clock, ResourceLimits};
use crate::exec::{CheckFlags, Checker, Comparison, Program, Tool, ToolRole, WordRules};
use crate::input::corpus::{Input, PackageRoot};
use crate::problem::{Problem, ProblemFile};
use crate::support::deadline;
use crate::support::files::is_plain_name;

/// A package is of a built-in problem if one of its first so many tests is.
const TESTS_RECOGNISED: usize = 3;

/// An edited text of more bytes than this is validated only with the likeliest flags.
const LONG_TEXT: usize = 2000;

const DEFAULT_LIMITS: ResourceLimits =
    ResourceLimits { time: Duration::from_secs(2), memory: 256 << 20, clock: Clock::Wall };

/// What a command line says its problem is.
#[derive(Clone, PartialEq)]
pub(crate) enum TaskSource {
    BuiltIn(Problem),
    File(PathBuf),
    Package(PackageRoot),
    /// Any problem, of which nothing is known.
    Raw,
}

pub(crate) struct Task {
    /// `None` if no problem was named, so that each input is recognised as a built-in one's.
    source: Option<TaskSource>,
    /// Its name in file names and CSVs.
    pub(crate) name: String,
    pub(crate) format: InputFormat,
    /// If there is one, it makes the inputs in place of gridmill's own families.
    pub(crate) generator: Option<Tool>,
    pub(crate) validators: Vec<Tool>,
    pub(crate) reference: Option<Tool>,
    pub(crate) comparison: Comparison,
    /// Use [`Self::limits`] to read them, since the time may be derived later.
    pub(crate) stated_limits: ResourceLimits,
    /// It is there if the time limit is to be derived, and is set once it has been. Until then the
    /// stated one is the lowest that could be derived.
    pub(crate) derived_time: Option<OnceLock<Duration>>,
    pub(crate) package: Option<Package>,
    /// Each set of the validators' flags that some test of the package has. That of the last test
    /// comes first, since it is usually the most general.
    flag_sets: Vec<Vec<Vec<String>>>,
    /// The set that last let an input through, which is likely to suit the next one.
    last_flag_set: AtomicUsize,
    file_warnings: Vec<String>,
}

impl TaskSource {
    /// `path` as a problem file, if its name says that it is one.
    pub(crate) fn of_file(path: &Path) -> Option<Self> {
        path.extension()
            .is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
            .then(|| Self::File(path.to_owned()))
    }

    /// The problem of some PATHs: the `given` one, or else the package that they all belong to.
    pub(crate) fn of_paths(given: Option<&Self>, packages: &[Option<PackageRoot>]) -> Option<Self> {
        let only = || {
            packages
                .first()?
                .clone()
                .filter(|root| packages.iter().all(|it| it.as_ref() == Some(root)))
        };
        given.cloned().or_else(|| only().map(Self::Package))
    }
}

impl Task {
    pub(crate) fn load(source: Option<&TaskSource>) -> Result<Self> {
        let task = match source {
            None => Self::of(InputFormat::BuiltIn(None)),
            Some(&TaskSource::BuiltIn(problem)) => Self::of(InputFormat::BuiltIn(Some(problem))),
            Some(TaskSource::File(path)) => Self::of_problem_file(path)?,
            Some(TaskSource::Package(root)) => Self::of_package(Package::load(root)?),
            Some(TaskSource::Raw) => Self::of(InputFormat::Text),
        };
        Ok(Self { source: source.cloned(), ..task })
    }

    /// A task that has nothing but a format.
    pub(crate) fn of(format: InputFormat) -> Self {
        let source = format.built_in().map(TaskSource::BuiltIn);
        Self {
            source,
            name: format.problem_name().to_owned(),
            format,
            generator: None,
            validators: Vec::new(),
            reference: None,
            comparison: Comparison::Words(WordRules::default()),
            stated_limits: DEFAULT_LIMITS,
            derived_time: None,
            package: None,
            flag_sets: vec![Vec::new()],
            last_flag_set: AtomicUsize::new(0),
            file_warnings: Vec::new(),
        }
    }

    pub(crate) fn built_in(problem: Problem) -> Arc<Self> {
        Arc::new(Self::of(InputFormat::BuiltIn(Some(problem))))
    }

    fn of_problem_file(path: &Path) -> Result<Self> {
        let source = File::open(path).map(|file| Box::new(file) as _);
        let text = read_rules(&format!("the problem file {}", path.display()), source)?;
        let file = ProblemFile::parse(&text, path)?;
        let folder = std::path::absolute(path)?.parent().map(Path::to_owned).unwrap_or_default();
        let tool = |role, command: Option<String>| -> Result<Option<Tool>> {
            let program = command
                .as_deref()
                .map(Program::from_str)
                .transpose()
                .map_err(anyhow::Error::msg)?;
            Ok(program.map(|program| Tool::new(role, program.in_folder(&folder))))
        };
        let mut task =
            Self::of(file.grid.map_or(InputFormat::Text, |grid| InputFormat::Grid(Arc::new(grid))));
        (task.name, task.file_warnings) = (file.name, file.warnings);
        task.generator = tool(ToolRole::Generator, file.generator)?;
        task.comparison =
            Comparison::Words(WordRules::default().with_tolerance(file.float_tolerance));
        task.reference = tool(ToolRole::Reference, file.reference)?;
        task.validators.extend(tool(ToolRole::Validator, file.validator)?);
        if let Some(checker) = tool(ToolRole::Checker, file.checker)? {
            task.comparison = Comparison::Checker(Arc::new(Checker::new(checker)));
        }
        task.stated_limits.time = file.time_limit.unwrap_or(DEFAULT_LIMITS.time);
        task.stated_limits.memory = file.memory_limit.unwrap_or(DEFAULT_LIMITS.memory);
        Ok(task)
    }

    fn of_package(package: Package) -> Self {
        // The first tests are samples, so they are quick to read.
        let problem_of = |test: &Input| {
            InputFormat::BuiltIn(None).cases(test, &mut drop).whole().ok()?.format().built_in()
        };
        let problem = package.tests.iter().take(TESTS_RECOGNISED).find_map(problem_of);
        let mut task = Self::of(
            problem.map_or(InputFormat::Text, |problem| InputFormat::BuiltIn(Some(problem))),
        );
        if problem.is_none() {
            let name = package.root.path.file_stem().and_then(|name| name.to_str());
            task.name = name.filter(|name| is_plain_name(name)).unwrap_or("package").to_owned();
            task.reference = package.reference(&[]);
        }
        let rules = &package.rules;
        task.validators = rules.validators.clone();
        if let Some(last) = package.tests.last() {
            task.flag_sets = package.distinct(|settings| settings.validator_flags.clone());
            task.flag_sets.sort_by_key(|set| *set != package.settings(Some(last)).validator_flags);
        }
        if let Some(checker) = &rules.checker {
            task.comparison = Comparison::Checker(Arc::new(Checker::new(checker.clone())));
        }
        let time = match rules.time_limit {
            Some(TimeLimit::Stated(time)) => time,
            Some(TimeLimit::Derived { step, .. })
                if package.timed_submissions().next().is_some() =>
            {
                task.derived_time = Some(OnceLock::new());
                step
            }
            _ => DEFAULT_LIMITS.time,
        };
        task.stated_limits = ResourceLimits {
            time,
            memory: rules.memory_limit.unwrap_or(DEFAULT_LIMITS.memory),
            clock: Clock::Cpu,
        };
        Self { package: Some(package), ..task }
    }

    /// Chooses a package's reference again, so that it is none of the `tested` programs.
    pub(crate) fn avoid_as_reference(&mut self, tested: &[Program]) {
        if let Some(package) = self.package.as_ref().filter(|_| self.reference.is_some()) {
            self.reference = package.reference(tested);
        }
    }

    /// Puts `validator` in place of the problem's own.
    pub(crate) fn set_validator(&mut self, validator: Program) {
        self.validators = vec![Tool::new(ToolRole::Validator, validator)];
        self.flag_sets = vec![Vec::new()];
        self.package.iter_mut().for_each(|package| package.rules.unused_validators.clear());
    }

    pub(crate) fn limits(&self) -> ResourceLimits {
        let derived = self.derived_time.as_ref().and_then(OnceLock::get);
        ResourceLimits {
            time: derived.copied().unwrap_or(self.stated_limits.time),
            ..self.stated_limits
        }
    }

    /// Whether its time limit has yet to be derived.
    pub(crate) fn is_time_open(&self) -> bool {
        self.derived_time.as_ref().is_some_and(|time| time.get().is_none())
    }

    /// The flags for checking the output for `input`, or for an input that is no file.
    pub(crate) fn check_flags(&self, input: Option<&Input>) -> CheckFlags {
        self.package
            .as_ref()
            .map(|package| package.settings(input).check_flags.clone())
            .unwrap_or_default()
    }

    /// The problem as it was named on the command line, if it was.
    pub(crate) fn given(&self) -> Option<String> {
        self.path()
            .map(|path| path.display().to_string())
            .or(self.format.built_in().map(|it| it.to_string()))
    }

    /// The file or the package that it was read from.
    pub(crate) fn path(&self) -> Option<&Path> {
        match &self.source {
            Some(TaskSource::File(path) | TaskSource::Package(PackageRoot { path, .. })) => {
                Some(path)
            }
            _ => None,
        }
    }

    /// The files that define it. A run's results depend on them all, and no output may replace one.
    pub(crate) fn files(&self) -> Vec<PathBuf> {
        let programs = self.tools().flat_map(|tool| tool.identity().files);
        let own = self.package.as_ref().map(|package| package.rule_files().to_vec());
        own.unwrap_or_else(|| self.path().map(Path::to_owned).into_iter().collect())
            .into_iter()
            .chain(programs)
            .collect()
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

    /// The built-in problem whose solvers answer its cases. It is an error if there is none.
    pub(crate) fn solvers(&self) -> Result<Problem> {
        self.format
            .built_in()
            .with_context(|| format!("{self} has no solvers; give a program with --exec"))
    }

    /// Why a validator rejects `input`. `None` if all accept it, or if there is none. In a package
    /// it is enough that they accept it with the flags of any one test.
    pub(crate) fn rejection(&self, input: &[u8]) -> Result<Option<String>> {
        self.rejection_among(input, self.flag_sets.len())
    }

    /// The same with only `count` sets of flags, the likeliest first.
    fn rejection_among(&self, input: &[u8], count: usize) -> Result<Option<String>> {
        let (first, mut reason) = (self.last_flag_set.load(Ordering::Relaxed), None);
        let others = (0..self.flag_sets.len()).filter(|&set| set != first);
        for set in [first].into_iter().chain(others).take(count) {
            let Some(rejection) = self.rejection_with(input, &self.flag_sets[set])? else {
                self.last_flag_set.store(set, Ordering::Relaxed);
                return Ok(None);
            };
            reason.get_or_insert(rejection);
        }
        Ok(reason)
    }

    /// The same for the `text` of `file`. A test of the package must suit its own flags.
    pub(crate) fn rejection_of_file(&self, file: &Input, text: &[u8]) -> Result<Option<String>> {
        match self.package.as_ref().and_then(|package| package.own_settings(file)) {
            Some(settings) => self.rejection_with(text, &settings.validator_flags),
            None => self.rejection(text),
        }
    }

    /// Whether the validators accept a text that may be far from any input. Few are written to cope
    /// with that, so a crash counts as a rejection.
    pub(crate) fn accepts_any_text(&self, text: &[u8]) -> Result<bool> {
        // Most such texts are invalid, and trying every group's flags on a long one takes seconds.
        let sets = if text.len() > LONG_TEXT { 2 } else { self.flag_sets.len() };
        let rejection = self.rejection_among(text, sets);
        deadline::check()?;
        Ok(matches!(rejection, Ok(None)))
    }

    fn rejection_with(&self, input: &[u8], flags: &[Vec<String>]) -> Result<Option<String>> {
        for (index, validator) in self.validators.iter().enumerate() {
            let verdict = validator.validate(input, flags.get(index).map_or(&[], Vec::as_slice));
            if let Err(reason) =
                verdict.map_err(|error| error.on_input(&Arc::new(input.to_vec())))?
            {
                return Ok(Some(if self.validators.len() > 1 {
                    format!("{reason} ({})", validator.program())
                } else {
                    reason
                }));
            }
        }
        Ok(None)
    }

    /// Whether the validators accept `cases`.
    pub(crate) fn accepts(&self, cases: &Cases) -> Result<bool> {
        Ok(self.validators.is_empty() || self.rejection(&cases.input())?.is_none())
    }
}

/// It displays as it was given on the command line.
impl fmt::Display for Task {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.given().as_deref().unwrap_or("this problem"))
    }
}
