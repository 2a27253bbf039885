//! A user's own problem, with the programs that its file names ready to run.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Error, Result, anyhow};

use super::{Program, RunDefaults, Tool, ToolRole};
use crate::input::decode::decode;
use crate::problem::own::ProblemFile;
use crate::support::units::lossless;

/// No more of a problem file is read, so that a wrong path cannot fill the memory.
const MAX_FILE_BYTES: u64 = 1 << 20;

pub(crate) struct OwnProblem {
    /// As it was given.
    pub(crate) path: PathBuf,
    pub(crate) file: ProblemFile,
    pub(crate) defaults: RunDefaults,
    reference: Option<Tool>,
    validator: Option<Tool>,
}

impl OwnProblem {
    /// Reads the problem file at `path`. A `reference` that is given replaces the file's.
    pub(crate) fn load(path: &Path, reference: Option<&Program>) -> Result<Self> {
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| {
                decode(Box::new(file))?.text.take(MAX_FILE_BYTES).read_to_end(&mut bytes)
            })
            .with_context(|| format!("cannot read the problem file {}", path.display()))?;
        let file = ProblemFile::parse(&lossless(&bytes), path)?;

        let folder = std::path::absolute(path)?.parent().map(Path::to_owned).unwrap_or_default();
        let program = |command: &Option<String>| -> Result<Option<Program>> {
            let parsed = command.as_deref().map(str::parse::<Program>).transpose();
            Ok(parsed.map_err(Error::msg)?.map(|program| program.in_folder(&folder)))
        };
        let tool =
            |role, program: Option<Program>| program.map(|it| Tool::new(role, it)).transpose();
        Ok(Self {
            path: path.to_owned(),
            defaults: RunDefaults {
                time_limit: file.time_limit,
                memory_limit: file.memory_limit,
                checker: program(&file.checker)?,
            },
            reference: tool(ToolRole::Reference, reference.cloned().or(program(&file.reference)?))?,
            validator: tool(ToolRole::Validator, program(&file.validator)?)?,
            file,
        })
    }

    /// A problem that runs none of the commands in its `file`.
    #[cfg(any(test, fuzzing))]
    pub(crate) fn without_programs(file: ProblemFile) -> Self {
        let (path, defaults) = (PathBuf::new(), RunDefaults::default());
        Self { path, file, defaults, reference: None, validator: None }
    }

    /// The program that gives the right output. It is an error to need one and have none.
    pub(crate) fn reference(&self) -> Result<&Tool> {
        self.reference.as_ref().ok_or_else(|| {
            let path = self.path.display();
            anyhow!(
                "nothing gives the right output: add a `reference` to {path}, or give --reference"
            )
        })
    }

    /// What the reference prints for `input`, if it does so within `time`.
    pub(crate) fn expected_output(&self, input: &[u8], time: Duration) -> Result<Vec<u8>> {
        Ok(self.reference()?.output(input, time)?)
    }

    pub(crate) fn has_validator(&self) -> bool {
        self.validator.is_some()
    }

    /// Why the validator rejects `input`. `None` if it accepts it, or if there is no validator.
    pub(crate) fn rejection(&self, input: &[u8]) -> Result<Option<String>> {
        let Some(validator) = &self.validator else { return Ok(None) };
        Ok(validator.validate(input, Tool::USUAL_TIME)?.err())
    }

    /// The problem file and the files that its commands name. A run's results depend on them all.
    pub(crate) fn files(&self) -> Vec<PathBuf> {
        let tools = self.reference.iter().chain(&self.validator).map(Tool::program);
        let programs = tools.chain(&self.defaults.checker);
        std::iter::once(self.path.clone()).chain(programs.flat_map(Program::files)).collect()
    }
}
