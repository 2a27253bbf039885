//! A problem on the command line: a built-in one by its name, or a user's own by its file.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, ensure};
use clap::builder::{PossibleValue, TypedValueParser};
use clap::error::{ContextKind, ContextValue};

use super::command_line::CommandLine;
use super::values;
use crate::exec::{AnyProblem, OwnProblem, Program};
use crate::problem::Problem;

#[derive(Clone)]
pub(super) enum ProblemChoice {
    BuiltIn(Problem),
    File(PathBuf),
}

impl ProblemChoice {
    /// `path` as a problem file, if its name says that it is one.
    pub(super) fn of_file(path: &Path) -> Option<Self> {
        path.extension()
            .is_some_and(|extension| extension == "toml")
            .then(|| Self::File(path.to_owned()))
    }

    /// Reads the problem file, if it is one.
    pub(super) fn load(&self, reference: &ReferenceOption) -> Result<AnyProblem> {
        match self {
            Self::BuiltIn(problem) => {
                reference.ensure_absent().map(|()| AnyProblem::BuiltIn(*problem))
            }
            Self::File(path) => {
                Ok(AnyProblem::Own(Arc::new(OwnProblem::load(path, reference.reference.as_ref())?)))
            }
        }
    }
}

/// Takes a name or a path that ends in `.toml`, and offers the names in help and completions.
#[derive(Clone)]
pub(super) struct ProblemParser;

impl TypedValueParser for ProblemParser {
    type Value = ProblemChoice;

    fn parse_ref(
        &self,
        command: &clap::Command,
        argument: Option<&clap::Arg>,
        value: &OsStr,
    ) -> Result<ProblemChoice, clap::Error> {
        if let Some(file) = ProblemChoice::of_file(Path::new(value)) {
            return Ok(file);
        }
        values::problem().parse_ref(command, argument, value).map(ProblemChoice::BuiltIn).map_err(
            |mut error| {
                let tip = "for a problem of your own, give its file, which ends in .toml";
                error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
                error
            },
        )
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        Some(Box::new(Problem::all().map(|problem| PossibleValue::new(problem.name()))))
    }
}

// A doc comment here would be taken by clap for the description of the command.
#[derive(clap::Args, Default)]
#[command(next_help_heading = "Own problems")]
pub(super) struct ReferenceOption {
    /// The program that gives the right output, in place of the problem file's `reference`
    #[arg(long, value_name = "CMD")]
    reference: Option<Program>,
}

impl ReferenceOption {
    pub(super) fn ensure_absent(&self) -> Result<()> {
        ensure!(
            self.reference.is_none(),
            "--reference is for a problem file; gridmill solves the built-in problems itself"
        );
        Ok(())
    }

    pub(super) fn typed(&self) -> Option<String> {
        self.reference.as_ref().map(Program::to_string)
    }

    /// Adds this option to a command that is to be shown to the user.
    pub(super) fn spell(&self, command: &mut CommandLine) {
        command.values("reference", &self.reference);
    }
}
