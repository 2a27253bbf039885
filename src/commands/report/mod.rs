//! `gridmill report` sums up the CSVs of `solve`, `judge` and `bench` in one HTML page.
//!
//! A first pass over each CSV fills summaries of bounded size. Where several solvers or programs
//! ran on one problem, a second pass joins their rows case by case, as `compare` does. The
//! summaries then describe themselves in the terms of [`view`], for the template.

mod benchmarks;
mod case_list;
mod chart;
mod group;
mod headline;
mod packages;
mod page;
mod pictures;
mod sections;
mod series;
mod summary;
mod sweeps;
mod text;
mod view;

use std::collections::HashSet;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::cli::{Context, Exit, Unit};
use crate::results::{OutputKind, ReadEvent};
use crate::support::files::{FileId, is_standard_stream};
use crate::support::units::{counted, printable};
use summary::Report;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  gridmill report results.csv --html report.html
  gridmill report auto.csv reference.csv bench.csv --html compared.html
  gridmill solve corpus --csv - | gridmill report - --html report.html")]
pub(super) struct Args {
    /// One or more CSVs that solve, judge or bench wrote; `-` is standard input
    #[arg(required = true, value_name = "CSV")]
    csvs: Vec<PathBuf>,

    /// The page to write; `-` is standard output
    #[arg(long, value_name = "FILE")]
    html: PathBuf,
}

pub(super) fn run(args: &Args, context @ Context { console, .. }: &Context) -> Result<Exit> {
    let guard = context.outputs();
    guard.protect_inputs(args.csvs.iter().cloned());
    let mut file = guard.claim(&args.html, OutputKind::Html)?.create()?;

    let bar = console.progress(None, Unit::Items("rows"));
    let mut paths = Vec::new();
    let mut seen = HashSet::new();
    for path in &args.csvs {
        if FileId::of(path).is_some_and(|id| !seen.insert(id)) {
            console.warn(format_args!("{} is named twice, and counted once", path.display()));
        } else {
            paths.push(path.as_path());
        }
    }
    let report = Report::of(&paths, &|event| match event {
        ReadEvent::Row => bar.inc(1),
        ReadEvent::RowError(error) => console.error(format_args!("{error:#}")),
    })?;
    console.finish();
    ensure!(
        report.rows() > 0 || report.faults.count == 0,
        "no row could be read, so there is no page"
    );

    file.write_all(page::html(&report)?.as_bytes())?;
    file.finish()?;
    let name = match is_standard_stream(&args.html) {
        true => "standard output".into(),
        false => args.html.to_string_lossy(),
    };
    let rows = counted(report.rows(), "row");
    console.say(format_args!("wrote a report of {rows} to {}", printable(&name)));
    Ok(Exit::Success)
}
