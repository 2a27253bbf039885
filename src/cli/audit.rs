//! `gridmill audit`.

use std::fmt::Write;
use std::path::PathBuf;

use anstyle::Style;
use anyhow::Result;

use super::console::{BAD, BOLD, DOUBTFUL, GOOD, Unit};
use super::page::{self, TextTable};
use super::reading::Reading;
use super::{Context, Exit, summary};
use crate::commands::audit::{Audit, audit};
use crate::support::units::{counted, printable};

/// Any further identical inputs are only counted.
const SHOWN_IDENTICAL: usize = 20;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gridmill audit data/secret
  gridmill audit tests.zip --problem crafting-mines")]
pub(super) struct Args {
    /// Files, folders or archives; `-` is standard input
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,

    #[command(flatten)]
    reading: Reading,
}

pub(super) fn run(args: &Args, context: &Context) -> Result<Exit> {
    let console = &context.console;
    let corpus = args.reading.corpus(&args.paths, console)?;
    let bar = console.progress(Some(corpus.inputs.len() as u64), Unit::Items("files"));
    let mut has_trouble = false;
    let audits =
        audit(&corpus.inputs, args.reading.problem, context.jobs(), |input, diagnostics| {
            has_trouble |= console.report_diagnostics(input, diagnostics);
            bar.inc(1);
        })?;

    console.finish();
    page::print(&audits.iter().map(describe).collect::<Vec<_>>().join("\n"))?;
    summary::mention_passed_over(console, &corpus);
    let lacking: Vec<&Audit> =
        audits.iter().filter(|audit| audit.coverage.survivors().next().is_some()).collect();
    for audit in &lacking {
        if audit.coverage.has_gaps() {
            console.warn("some cases are too large to try every mistake on, and may catch more");
        }
        console.say(format_args!(
            "`gridmill gen {} --suite --out DIR` writes tests that catch them all",
            audit.problem
        ));
    }
    Ok(Exit::of(has_trouble, !lacking.is_empty()))
}

fn describe(audit: &Audit) -> String {
    let Audit { problem, files, cases, coverage, catches, identical, .. } = audit;
    let (missing, edges) = (coverage.missing_edges(), coverage.edge_count());
    let mut text = format!(
        "{BOLD}{problem}, {} in {}{BOLD:#}: ",
        counted(*cases, "case"),
        counted(*files, "file")
    );
    let (caught, mistakes) = (catches.len(), problem.rules().mistakes().len());
    let reached = edges - missing.len();
    let _ = writeln!(
        text,
        "catches {caught} of {mistakes} known mistakes, and reaches {reached} of {edges} edges"
    );

    let (mut table, plain) = (TextTable::default(), Style::new());
    for (name, input) in catches {
        table.row([(GOOD, "caught"), (plain, *name), (plain, &format!("by {}", input.name()))]);
    }
    for mistake in coverage.survivors() {
        table.row([(BAD, "survives"), (BOLD, mistake.name), (plain, mistake.about)]);
    }
    missing.into_iter().for_each(|edge| table.row([(DOUBTFUL, "lacks"), (plain, edge)]));
    text += &table.text("  ", |_| false);

    for [copy, first] in identical.iter().take(SHOWN_IDENTICAL) {
        let [copy, first] = [copy, first].map(|input| printable(&input.name()).into_owned());
        let _ = writeln!(
            text,
            "  {DOUBTFUL}identical{DOUBTFUL:#}: {copy} has the same cases as {first}"
        );
    }
    if identical.len() > SHOWN_IDENTICAL {
        let more = counted((identical.len() - SHOWN_IDENTICAL) as u64, "more identical input");
        let _ = writeln!(text, "  ... and {more}");
    }
    text
}
