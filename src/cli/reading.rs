//! The options that say how to find inputs, and as which problem to read them.
//!
//! The structs have no doc comments, which clap would take for the description of the command.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use anyhow::Result;
use clap::builder::TypedValueParser;
use globset::Glob;

use super::console::Console;
use super::problem_choice::{ProblemChoice, ProblemParser, ReferenceOption};
use crate::exec::InputFormat;
use crate::input::corpus::{Corpus, Filter};
use crate::problem::Problem;

// For the commands that need a solver, and so take only the built-in problems.
#[derive(clap::Args)]
#[command(next_help_heading = "Finding cases")]
pub(super) struct Reading {
    /// Read every file as this problem, instead of recognising it
    #[arg(long, value_name = "NAME", value_parser = ProblemParser.try_map(built_in))]
    pub(super) problem: Option<Problem>,

    #[command(flatten)]
    patterns: Patterns,
}

// For the commands that take a user's own problem too.
#[derive(clap::Args)]
#[command(next_help_heading = "Finding cases")]
pub(super) struct AnyReading {
    /// Read every file as this problem, instead of recognising it; or give a problem file that ends in .toml
    #[arg(long, value_name = "NAME", value_parser = ProblemParser)]
    pub(super) problem: Option<ProblemChoice>,

    #[command(flatten)]
    patterns: Patterns,
}

#[derive(clap::Args, Default)]
pub(super) struct Patterns {
    /// In folders and archives, take only the files that match
    #[arg(long, value_name = "GLOB")]
    include: Vec<Glob>,

    /// In folders and archives, leave out the files that match
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<Glob>,
}

fn built_in(choice: ProblemChoice) -> Result<Problem, &'static str> {
    match choice {
        ProblemChoice::BuiltIn(problem) => Ok(problem),
        ProblemChoice::File(_) => Err(
            "gridmill has no solver or known mistakes for a problem file; use `gridmill judge` to run \
             a program on its tests, and `gridmill validate` to check them",
        ),
    }
}

impl Reading {
    pub(super) fn corpus(&self, paths: &[PathBuf], console: &Console) -> Result<Corpus> {
        self.patterns.corpus(paths, &InputFormat::BuiltIn(self.problem), console)
    }
}

impl AnyReading {
    /// How to read the inputs. This reads the problem file, if one was given.
    pub(super) fn format(&self, reference: &ReferenceOption) -> Result<InputFormat> {
        match &self.problem {
            Some(choice) => Ok(InputFormat::of(&choice.load(reference)?)),
            None => reference.ensure_absent().map(|()| InputFormat::BuiltIn(None)),
        }
    }

    pub(super) fn corpus(
        &self,
        paths: &[PathBuf],
        format: &InputFormat,
        console: &Console,
    ) -> Result<Corpus> {
        self.patterns.corpus(paths, format, console)
    }
}

impl Patterns {
    /// The inputs in `paths`, of which there is at least one. No path means standard input.
    pub(super) fn corpus(
        &self,
        paths: &[PathBuf],
        format: &InputFormat,
        console: &Console,
    ) -> Result<Corpus> {
        let stdin = [PathBuf::from("-")];
        if paths.is_empty() && io::stdin().is_terminal() {
            console.say("reading standard input; end it with Ctrl-D, or give a PATH");
        }
        let recognition = format.recognition();
        let filter = Filter::new(&self.include, &self.exclude)?;
        let corpus =
            Corpus::find_with(if paths.is_empty() { &stdin } else { paths }, &filter, recognition);
        corpus.warnings.iter().for_each(|warning| console.warn(warning));
        corpus.ensure_inputs()?;
        Ok(corpus)
    }
}
