//! The [`Task`], and the sources that fill it.

use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};

use super::format::{Cases, InputFormat};
use crate::exec::process::{Clock, ResourceLimits};
use crate::exec::{Checker, Comparison, LetterCase, Program, Tool, ToolRole};
use crate::input::decode::decode;
use crate::problem::{Problem, ProblemFile};
use crate::support::units::lossless;

/// No more of a problem file is read, so that a wrong path cannot fill the memory.
const MAX_FILE_BYTES: u64 = 1 << 20;

const DEFAULT_LIMITS: ResourceLimits =
    ResourceLimits { time: Duration::from_secs(2), memory: 256 << 20, clock: Clock::Wall };

/// What a command line says its problem is.
#[derive(Clone, PartialEq)]
pub(crate) enum TaskSource {
    BuiltIn(Problem),
    File(PathBuf),
    /// Any problem, of which nothing is known.
    Raw,
}

pub(crate) struct Task {
    /// `None` if no problem was named, so that each input is recognised as a built-in one's.
    source: Option<TaskSource>,
    pub(crate) format: InputFormat,
    pub(crate) validators: Vec<Tool>,
    pub(crate) reference: Option<Tool>,
    pub(crate) comparison: Comparison,
    pub(crate) limits: ResourceLimits,
    file_warnings: Vec<String>,
}

impl TaskSource {
    /// `path` as a problem file, if its name says that it is one.
    pub(crate) fn of_file(path: &Path) -> Option<Self> {
        path.extension()
            .is_some_and(|extension| extension == "toml")
            .then(|| Self::File(path.to_owned()))
    }
}

impl Task {
    pub(crate) fn load(source: Option<&TaskSource>) -> Result<Self> {
        let task = match source {
            None => Self::of(InputFormat::BuiltIn(None)),
            Some(&TaskSource::BuiltIn(problem)) => Self::of(InputFormat::BuiltIn(Some(problem))),
            Some(TaskSource::File(path)) => Self::of_problem_file(path)?,
            Some(TaskSource::Raw) => Self::of(InputFormat::Text),
        };
        Ok(Self { source: source.cloned(), ..task })
    }

    /// A task that has nothing but a format.
    pub(crate) fn of(format: InputFormat) -> Self {
        let source = format.built_in().map(TaskSource::BuiltIn);
        let comparison = Comparison::Words(LetterCase::Exact);
        Self {
            source,
            format,
            validators: Vec::new(),
            reference: None,
            comparison,
            limits: DEFAULT_LIMITS,
            file_warnings: Vec::new(),
        }
    }

    pub(crate) fn built_in(problem: Problem) -> Arc<Self> {
        Arc::new(Self::of(InputFormat::BuiltIn(Some(problem))))
    }

    fn of_problem_file(path: &Path) -> Result<Self> {
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| {
                decode(Box::new(file))?.text.take(MAX_FILE_BYTES).read_to_end(&mut bytes)
            })
            .with_context(|| format!("cannot read the problem file {}", path.display()))?;
        let file = ProblemFile::parse(&lossless(&bytes), path)?;
        let folder = std::path::absolute(path)?.parent().map(Path::to_owned).unwrap_or_default();
        let tool = |role, command: Option<String>| -> Result<Option<Tool>> {
            let program = command
                .as_deref()
                .map(Program::from_str)
                .transpose()
                .map_err(anyhow::Error::msg)?;
            Ok(program.map(|program| Tool::new(role, program.in_folder(&folder))))
        };
        let mut task = Self::of(InputFormat::Grid(Arc::new(file.grid)));
        task.file_warnings = file.warnings;
        task.reference = tool(ToolRole::Reference, file.reference)?;
        task.validators.extend(tool(ToolRole::Validator, file.validator)?);
        if let Some(checker) = tool(ToolRole::Checker, file.checker)? {
            task.comparison = Comparison::Checker(Arc::new(Checker::new(checker)));
        }
        task.limits.time = file.time_limit.unwrap_or(task.limits.time);
        task.limits.memory = file.memory_limit.unwrap_or(task.limits.memory);
        Ok(task)
    }

    /// Its name in file names and CSVs.
    pub(crate) fn name(&self) -> &str {
        self.format.problem_name()
    }

    /// The problem as it was named on the command line, if it was.
    pub(crate) fn given(&self) -> Option<String> {
        self.path()
            .map(|path| path.display().to_string())
            .or(self.format.built_in().map(|it| it.to_string()))
    }

    /// The file that it was read from.
    pub(crate) fn path(&self) -> Option<&Path> {
        if let Some(TaskSource::File(path)) = &self.source { Some(path) } else { None }
    }

    /// The files that define it. A run's results depend on them all, and no output may replace one.
    pub(crate) fn files(&self) -> Vec<PathBuf> {
        let programs = self.tools().flat_map(|tool| tool.program().files());
        self.path().map(Path::to_owned).into_iter().chain(programs).collect()
    }

    /// What is doubtful about its file, or about what its programs have done so far.
    pub(crate) fn warnings(&self) -> impl Iterator<Item = &str> {
        self.file_warnings.iter().map(String::as_str).chain(self.tools().filter_map(Tool::warning))
    }

    fn tools(&self) -> impl Iterator<Item = &Tool> {
        self.reference.iter().chain(&self.validators).chain(self.comparison.checker())
    }

    /// The built-in problem whose solvers answer its cases. It is an error if there is none.
    pub(crate) fn solvers(&self) -> Result<Problem> {
        self.format
            .built_in()
            .with_context(|| format!("{self} has no solvers; give a program with --exec"))
    }

    /// Why a validator rejects `input`. `None` if all accept it, or if there is none.
    pub(crate) fn rejection(&self, input: &[u8]) -> Result<Option<String>> {
        for validator in &self.validators {
            let verdict = validator.validate(input, Tool::DEFAULT_TIME);
            if let Err(reason) =
                verdict.map_err(|error| error.on_input(&Arc::new(input.to_vec())))?
            {
                return Ok(Some(reason));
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
