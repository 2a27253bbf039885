//! `gridmill report`.

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::console::Unit;
use super::{Context, Exit};
use crate::commands::compare::Event;
use crate::commands::report::Report;
use crate::results::{OutputGuard, OutputKind};
use crate::support::files::{FileId, is_standard_stream};
use crate::support::units::{counted, printable};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  gridmill report results.csv --html report.html
  gridmill report auto.csv reference.csv bench.csv --html compared.html
  gridmill solve corpus --csv - | gridmill report - --html report.html")]
pub(super) struct Args {
    /// CSVs of solve, judge and bench, in any mix; `-` is standard input
    #[arg(required = true, value_name = "CSV")]
    csvs: Vec<PathBuf>,

    /// The page to write; `-` is standard output
    #[arg(long, value_name = "FILE")]
    html: PathBuf,
}

pub(super) fn run(args: &Args, Context { console, .. }: &Context) -> Result<Exit> {
    let mut guard = OutputGuard::default();
    guard.protect_inputs(args.csvs.iter().cloned());
    let mut page = guard.claim(&args.html, OutputKind::Html)?.create()?;

    let bar = console.progress(None, Unit::Items("rows"));
    let (mut paths, mut seen) = (Vec::new(), HashSet::new());
    for path in &args.csvs {
        if FileId::of(path).is_some_and(|id| !seen.insert(id)) {
            console.warn(format_args!("{} is named twice, and counted once", path.display()));
        } else {
            paths.push(path.as_path());
        }
    }
    let report = Report::of(&paths, &|event| match event {
        Event::Row => bar.inc(1),
        Event::Fault(error) => console.error(format_args!("{error:#}")),
    })?;
    console.finish();
    ensure!(report.rows() > 0 || !report.has_faults(), "no row could be read, so there is no page");

    report.write_html(&mut page)?;
    page.finish()?;
    let name = match is_standard_stream(&args.html) {
        true => "standard output".into(),
        false => args.html.to_string_lossy(),
    };
    let rows = counted(report.rows(), "row");
    console.say(format_args!("wrote a report of {rows} to {}", printable(&name)));
    Ok(if report.has_faults() { Exit::Trouble } else { Exit::Success })
}
