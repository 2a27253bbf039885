//! `gridmill audit` rates a test set by mutation testing: which known mistakes it lets through. It
//! also finds the edge cases that the set lacks, and the inputs that it has twice.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::fmt::Write;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use parking_lot::Mutex;
use twox_hash::XxHash3_128;

use crate::cli::table::{self, Table};
use crate::cli::{BAD, BOLD, Context, DOUBTFUL, Exit, GOOD, InputArgs, PLAIN, Unit};
use crate::input::corpus::Input;
use crate::input::parse::Diagnostic;
use crate::problem::Problem;
use crate::support::pipeline::{Flow, Pipeline};
use crate::support::units::{counted, printable};
use crate::task::InputFormat;
use crate::testgen::Coverage;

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
    input_args: InputArgs,
}

pub(super) fn run(args: &Args, context: &Context) -> Result<Exit> {
    let console = &context.console;
    let format = InputFormat::BuiltIn(args.input_args.problem);
    let corpus = context.corpus(&args.paths, &args.input_args.patterns, &format)?;
    let audits = audit(&corpus.inputs, &format, context)?;

    console.finish();
    ensure!(!audits.is_empty(), "no case could be read, so nothing was audited");
    table::print(&audits.iter().map(describe).collect::<Vec<_>>().join("\n"))?;
    console.mention_passed_over(&corpus);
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
    Ok(Exit::of(!lacking.is_empty()))
}

fn describe(audit: &Audit) -> String {
    let Audit { problem, files, cases, coverage, catches, identical, .. } = audit;
    let missing = coverage.missing_edges();
    let edges = coverage.edge_count();
    let mut text = format!(
        "{BOLD}{problem}, {} in {}{BOLD:#}: ",
        counted(*cases, "case"),
        counted(*files, "file")
    );
    let caught = catches.len();
    let mistakes = problem.rules().mistakes().len();
    let reached = edges - missing.len();
    let _ = writeln!(
        text,
        "catches {caught} of {mistakes} known mistakes, and reaches {reached} of {edges} edges"
    );

    let mut table = Table::default();
    for (name, input) in catches {
        table.row([(GOOD, "caught"), (PLAIN, *name), (PLAIN, &format!("by {}", input.name()))]);
    }
    for mistake in coverage.survivors() {
        table.row([(BAD, "survives"), (BOLD, mistake.name), (PLAIN, mistake.about)]);
    }
    missing.into_iter().for_each(|edge| table.row([(DOUBTFUL, "lacks"), (PLAIN, edge)]));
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

/// What a corpus achieves for one problem.
struct Audit<'a> {
    problem: Problem,
    files: u64,
    cases: u64,
    coverage: Coverage,
    /// Each mistake that is caught, with the first input that catches it.
    catches: Vec<(&'static str, &'a Input)>,
    /// Each input that has the same cases as an earlier one, followed by that one.
    identical: Vec<[&'a Input; 2]>,
    first_with_hash: HashMap<u128, &'a Input>,
}

/// What one input contributes.
struct InputAudit {
    problem: Problem,
    cases: u64,
    coverage: Coverage,
    /// A hash of its cases in the exact form, so that line ends and compression make no difference.
    hash: u128,
}

/// An audit for each problem that occurs.
fn audit<'a>(
    inputs: &'a [Input],
    format: &InputFormat,
    context: &Context,
) -> Result<Vec<Audit<'a>>> {
    let console = &context.console;
    let jobs = context.jobs();
    let bar = console.progress(Some(inputs.len() as u64), Unit::Items("files"));
    let audits = Mutex::new(Problem::all().map(Audit::new).collect::<Vec<_>>());
    let examine = |index: usize| {
        let mut text = Vec::new();
        let mut state = None;
        let mut warnings = Vec::new();
        let read = format.cases(&inputs[index], &mut |it| warnings.push(it)).try_for_each(|case| {
            let case = case?;
            let Some((problem, [grid])) = case.built_in() else { return Ok(()) };
            let (solver, found) = state.get_or_insert_with(|| {
                // A mistake that an earlier input has caught need not be tried again.
                let coverage = audits.lock()[problem.index()].coverage.clone();
                (problem.auto().build(), InputAudit { problem, cases: 0, coverage, hash: 0 })
            });
            found.cases += 1;
            if let Ok(right) = solver.solve(grid) {
                found.coverage.add(found.cases, grid, right);
            }
            text.clear();
            text.extend(found.hash.to_le_bytes());
            problem.format().write_case(grid, &mut text);
            found.hash = XxHash3_128::oneshot(&text);
            Ok::<_, Diagnostic>(())
        });
        (&inputs[index], warnings, read, state.map(|(_, found)| found))
    };
    let pipeline = Pipeline { jobs, sources: inputs.len(), window: 16 * jobs };
    pipeline.map(examine, |(input, warnings, read, found)| {
        warnings.iter().for_each(|warning| console.warn(warning));
        if let Err(error) = &read {
            console.error(error.in_file(&input.name()));
        }
        bar.inc(1);
        if let Some(found) = found {
            audits.lock()[found.problem.index()].add(input, &found, read.is_ok());
        }
        Ok(Flow::Continue(()))
    })?;
    Ok(audits.into_inner().into_iter().filter(|audit| audit.files > 0).collect())
}

impl<'a> Audit<'a> {
    fn new(problem: Problem) -> Self {
        Self {
            problem,
            files: 0,
            cases: 0,
            coverage: Coverage::none(problem),
            catches: Vec::new(),
            identical: Vec::new(),
            first_with_hash: HashMap::new(),
        }
    }

    /// An input can be identical to another only if it `was_read_whole`.
    fn add(&mut self, input: &'a Input, found: &InputAudit, was_read_whole: bool) {
        let before: Vec<_> = self.coverage.survivors().map(|mistake| mistake.name).collect();
        self.coverage.merge(&found.coverage);
        let is_caught = |name: &&str| self.coverage.survivors().all(|left| left.name != *name);
        let caught = before.into_iter().filter(is_caught);
        self.catches.extend(caught.map(|name| (name, input)));
        self.files += 1;
        self.cases += found.cases;
        match self.first_with_hash.entry(found.hash) {
            _ if !was_read_whole => {}
            Entry::Occupied(first) => self.identical.push([input, first.get()]),
            Entry::Vacant(place) => _ = place.insert(input),
        }
    }
}
