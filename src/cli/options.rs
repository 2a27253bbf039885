//! Options that several commands share, so that each means the same everywhere.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use globset::Glob;

use super::console::Console;
use crate::corpus::{Corpus, Filter};
use crate::problems::Problem;
use crate::run::Shard;

/// How to find and read cases.
#[derive(clap::Args)]
#[command(next_help_heading = "Finding cases")]
pub(super) struct Reading {
    /// Read every file as this problem, instead of recognising it
    #[arg(long, value_name = "NAME", value_parser = problem())]
    pub(super) problem: Option<Problem>,

    /// In folders and archives, take only the files that match
    #[arg(long, value_name = "GLOB")]
    include: Vec<Glob>,

    /// In folders and archives, leave out the files that match
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<Glob>,
}

impl Reading {
    /// The inputs in `paths`, of which there is at least one. No path means standard input.
    pub(super) fn corpus(&self, paths: &[PathBuf], console: &Console) -> Result<Corpus> {
        let stdin = [PathBuf::from("-")];
        if paths.is_empty() && io::stdin().is_terminal() {
            console.say("reading standard input; end it with Ctrl-D, or give a PATH");
        }
        let filter = Filter::new(&self.include, &self.exclude)?;
        let corpus = Corpus::find(if paths.is_empty() { &stdin } else { paths }, &filter);
        corpus.ensure_inputs()?;
        Ok(corpus)
    }
}

/// Where a run's rows go, and which of them it does.
#[derive(clap::Args)]
#[command(next_help_heading = "Results")]
pub(super) struct Recording {
    /// Write the results as CSV; `-` is standard output
    #[arg(long, value_name = "FILE")]
    pub(super) csv: Option<PathBuf>,

    /// Do only the Ith of N balanced parts of the corpus, counting from 1
    #[arg(long, value_name = "I/N")]
    pub(super) shard: Option<Shard>,

    /// Go on from the rows that an interrupted run left in the CSV
    #[arg(long, requires = "csv")]
    pub(super) resume: bool,
}

pub(super) fn problem() -> impl TypedValueParser<Value = Problem> {
    PossibleValuesParser::new(Problem::all().map(Problem::name))
        .try_map(|name| Problem::named(&name))
}

pub(super) fn solver() -> impl TypedValueParser<Value = &'static str> {
    one_of(Problem::all().flat_map(Problem::solvers))
}

/// Takes any of `names`, and lists each once in help, errors and completions.
fn one_of(
    names: impl Iterator<Item = &'static str>,
) -> impl TypedValueParser<Value = &'static str> {
    let mut distinct = Vec::new();
    for name in names {
        if !distinct.contains(&name) {
            distinct.push(name);
        }
    }
    PossibleValuesParser::new(distinct.clone())
        .map(move |given| distinct.iter().copied().find(|&name| name == given).unwrap_or_default())
}
