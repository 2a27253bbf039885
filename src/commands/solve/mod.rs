//! `gridmill solve` solves a corpus in parallel, across files and within them, and writes the
//! results in input order with bounded memory.
//!
//! A worker thread takes a chunk of consecutive cases ([`stage`]), solves and times them
//! ([`solving`], [`stopwatch`]) and formats their results ([`chunk`]). Finished chunks are then
//! written in order ([`outputs`]).

mod answer_files;
mod batch;
mod chunk;
mod outputs;
mod progress;
mod solving;
mod stage;
mod stopwatch;

use std::path::PathBuf;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use indicatif::ProgressBar;

use crate::cli::{
    BAD, BOLD, Console, Context, DOUBTFUL, Exit, GOOD, InputArgs, PLAIN, ResultArgs, Unit,
    breakdown, values,
};
use crate::input::corpus::Corpus;
use crate::problem::AUTO;
use crate::results::{CsvKind, Record, RowsPerInput, RunLog, RunPlan, RunStart, Selection, Status};
use crate::support::files::is_standard_stream;
use crate::support::pipeline::Flow;
use crate::support::units::{bytes, counted, duration, grouped, printable};
use crate::task::InputFormat;
use answer_files::AnswerFiles;
pub use batch::Batch;
use chunk::{Totals, Wanted};
use outputs::Outputs;
use progress::{Profile, Progress};
use solving::{Settings, SolverChoice};
use stage::SolveStage;

const REDRAW_INTERVAL: Duration = Duration::from_millis(100);

/// The progress bar names a case that has been running for this long.
const SLOW_CASE: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gridmill solve < input.txt
  gridmill solve tests/ more.zip --check --csv results.csv")]
pub(super) struct Args {
    /// Files, folders or archives, compressed or not; `-` or none is standard input
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// Which solver to use, or one for each problem, as in dijkstra,bfs; `gridmill list` describes
    /// them
    #[arg(long, value_name = "NAME", default_value = AUTO, value_parser = values::solver())]
    #[arg(value_delimiter = ',', action = clap::ArgAction::Set)]
    solver: Vec<&'static str>,

    /// Compare each answer with the one in the answer file beside its input
    #[arg(long)]
    check: bool,

    /// Confirm each answer by playing out a best plan under the problem's rules
    #[arg(long)]
    verify: bool,

    /// Write an answer file for each input into DIR, with the same folders as the inputs
    #[arg(long, value_name = "DIR")]
    answers: Option<PathBuf>,

    /// Let --answers replace an answer file that --check would read, even if it differs
    #[arg(long, requires = "answers")]
    force: bool,

    /// Give up a case after this long, record an error for it, and go on [default: no limit]
    #[arg(long, value_name = "TIME", value_parser = values::time)]
    time_limit: Option<Duration>,

    /// Solve each case N times, and record its shortest time
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = values::count())]
    repeat: u64,

    /// Measure the share of the work that only one thread can do at a time
    #[arg(long)]
    serial_share: bool,

    #[command(flatten)]
    result_args: ResultArgs,

    #[command(flatten)]
    input_args: InputArgs,
}

pub(super) fn run(args: &Args, context: &Context) -> Result<Exit> {
    let (console, jobs, format) =
        (&context.console, context.jobs(), InputFormat::BuiltIn(args.input_args.problem));
    let solvers = SolverChoice::named(&args.solver)?;
    // Without `--check`, `--answers` may replace the answer files that lie beside the inputs.
    let find = if args.check { Context::corpus } else { Context::find };
    let corpus = find(context, &args.paths, &args.input_args.patterns, &format)?;
    corpus.ensure_inputs()?;
    let (start, mut outputs) = args.begin(&corpus, context)?;

    let (progress, profile) = (Progress::default(), args.serial_share.then(Profile::default));
    let (has_csv, prints_answers) = (args.result_args.csv.is_some(), args.prints_answers());
    let stage = SolveStage {
        inputs: &corpus.inputs,
        selection: &start.selection,
        solvers: &solvers,
        settings: Settings {
            problem: args.input_args.problem,
            check: args.check,
            verify: args.verify,
            time_limit: args.time_limit,
            extra_attempts: args.repeat - 1,
        },
        wanted: Wanted {
            csv: has_csv,
            answers: args.answers.is_some() || prints_answers,
            records: false,
            times: has_csv || !console.is_quiet(),
        },
        hashing: start.hashing,
        jobs,
        progress: &progress,
        profile: profile.as_ref(),
    };
    // Answers that are printed on the same terminal would break up the bar.
    let has_bar =
        console.shows_progress() && !(prints_answers && console.shares_terminal_with_results());
    let bar =
        has_bar.then(|| console.progress(selected_bytes(&corpus, &start.selection), Unit::Bytes));
    showing_progress(bar, &progress, &corpus, || {
        stage.run(&mut |chunk| {
            let bytes = chunk.extent.bytes;
            if start.selection.has_input(chunk.input) {
                outputs.add(chunk, console)?;
            }
            progress.advance(outputs.totals.rows(), bytes);
            Ok(Flow::Continue(()))
        })?;
        outputs.finish(console)
    })?;
    console.finish();

    let totals = &outputs.totals;
    if !console.is_quiet() {
        summarise(console, &outputs, args.check);
        console.mention_resumed(start.resumed, start.changes);
        console.mention_passed_over(&corpus);
        let rate = bytes((progress.bytes() as f64 / console.began.elapsed().as_secs_f64()) as u64);
        console.say(format_args!(
            "{}, {rate}/s",
            console.pace(jobs, totals.rows() - start.resumed, "cases")
        ));
        mention_slowest(console, totals);
    }
    profile.iter().for_each(|profile| console.print_always(serial_share(profile)));
    if let Some(file) = &totals.first_missing {
        bail!(
            "--check found no answer file for {}, starting with {file}",
            counted(totals.missing, "case")
        );
    }
    Ok(if totals.has_trouble() { Exit::Trouble } else { Exit::of(totals.failed > 0) })
}

impl Args {
    /// Whether the run checks nothing, and writes only to standard output.
    pub(super) fn only_prints(&self) -> bool {
        let writes_files = self.answers.is_some()
            || self.result_args.csv.as_deref().is_some_and(|csv| !is_standard_stream(csv));
        !(self.check || self.verify || writes_files)
    }

    /// Whether the answers go to standard output, which they do if nothing else is asked for.
    fn prints_answers(&self) -> bool {
        self.result_args.csv.is_none() && self.answers.is_none() && !self.check
    }

    /// Opens the outputs, and takes over the rows of an earlier run.
    fn begin<'a>(
        &'a self,
        corpus: &'a Corpus,
        context: &Context,
    ) -> Result<(RunStart, Outputs<'a>)> {
        let (plan, mut outputs) = (self.plan(corpus, context.jobs()), Outputs::default());
        if let Some(folder) = &self.answers {
            let files = context.outputs().claim_answers(corpus, folder)?;
            outputs.answer_files = Some(AnswerFiles::new(&corpus.inputs, files, self.force));
        }
        if self.prints_answers() {
            let has_headings = corpus.was_searched || corpus.inputs.len() > 1;
            outputs.print_answers(has_headings.then_some(&corpus.inputs));
        }
        if plan.csv.is_none() {
            return Ok((RunStart::of(&plan), outputs));
        }
        let mut written = Ok(());
        let (start, csv) = RunLog::begin(&plan, context.outputs(), &mut |kept| {
            let record = Record::of_row(kept.row)?;
            if written.is_ok() {
                written = outputs.add_earlier(kept.input, &record, kept.ends_input);
            }
            Some(())
        })?;
        written?;
        outputs.csv = csv;
        Ok((start, outputs))
    }

    fn plan<'a>(&'a self, corpus: &'a Corpus, jobs: usize) -> RunPlan<'a> {
        RunPlan {
            kind: CsvKind::Solve,
            options: vec![
                ("solver", Some(self.solver.join(","))),
                ("problem", self.input_args.problem.map(|problem| problem.to_string())),
                ("check", self.check.then(String::new)),
                ("verify", self.verify.then(String::new)),
                ("answers", self.answers.as_ref().map(|_| String::new())),
                (
                    "time-limit",
                    self.time_limit.map(|time| humantime::format_duration(time).to_string()),
                ),
                ("repeat", (self.repeat > 1).then(|| self.repeat.to_string())),
            ],
            programs: Vec::new(),
            unbuilt: Vec::new(),
            files: Vec::new(),
            builds: Default::default(),
            corpus,
            reads_answers: self.check,
            shard: self.result_args.shard.unwrap_or_default(),
            // An answer file needs all the cases of its input.
            rows_per_input: RowsPerInput::PerCase {
                may_split: self.answers.is_none(),
                has_variants: self.solver.len() > 1,
            },
            csv: self.result_args.csv.as_deref(),
            resume: self.result_args.resume,
            jobs,
        }
    }
}

fn selected_bytes(corpus: &Corpus, selection: &Selection) -> Option<u64> {
    let mut selected =
        corpus.inputs.iter().enumerate().filter(|&(index, _)| selection.has_input(index));
    selected.try_fold(0, |total: u64, (_, input)| total.checked_add(input.size()?))
}

/// Does `work` while another thread redraws the bar, so that it moves even when no case finishes.
fn showing_progress<T>(
    bar: Option<&ProgressBar>,
    progress: &Progress,
    corpus: &Corpus,
    work: impl FnOnce() -> T,
) -> T {
    let Some(bar) = bar else { return work() };
    std::thread::scope(|scope| {
        let (_while_working, finished) = mpsc::channel::<()>();
        // Without a thread there is no bar, which is no reason to stop.
        let _ = std::thread::Builder::new().spawn_scoped(scope, move || {
            while finished.recv_timeout(REDRAW_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                bar.set_prefix(slow_case(progress, corpus).unwrap_or_default());
                bar.set_message(format!("{}, ", counted(progress.rows(), "case")));
                bar.set_position(progress.bytes());
            }
        });
        work()
    })
}

fn slow_case(progress: &Progress, corpus: &Corpus) -> Option<String> {
    let running = progress.longest_running(Instant::now()).filter(|case| case.time >= SLOW_CASE)?;
    let (file, seconds) = (corpus.inputs[running.input].name(), running.time.as_secs());
    Some(format!("still solving {}, case {}, after {seconds} s", printable(&file), running.case))
}

fn summarise(
    console: &Console,
    Outputs { totals, files, answer_files, .. }: &Outputs,
    checked: bool,
) {
    let styles = [GOOD, PLAIN, BAD, BAD];
    let outcomes =
        (0..4).map(|index| (totals.outcomes[index], Status::OF_SOLVE[index].0, styles[index]));
    let (cases, files) = (counted(totals.rows(), "case"), counted(*files, "file"));
    console.say(format_args!("{BOLD}{cases} in {files}{BOLD:#}: {}", breakdown(outcomes)));
    if checked {
        let checks = [
            (totals.passed, "pass", GOOD),
            (totals.failed, "fail", BAD),
            (totals.missing, "missing", DOUBTFUL),
        ];
        console.say(format_args!("checks: {}", breakdown(checks)));
    }
    if let Some(files) = answer_files {
        console.say(format_args!("answer files: {}", grouped(files.written)));
    }
}

fn mention_slowest(console: &Console, totals: &Totals) {
    for (rank, (time, (file, case))) in
        totals.slowest.entries().iter().enumerate().filter(|_| totals.rows() > 1)
    {
        let (label, time) =
            (if rank == 0 { "slowest:" } else { "" }, duration(Duration::from_nanos(time.0)));
        console.say(format_args!("{label:8} {time:>8}  {}, case {case}", printable(file)));
    }
}

fn serial_share(profile: &Profile) -> String {
    let times @ [reading, _, writing] = profile.times();
    let all: Duration = times.iter().sum();
    let [serial, reading, writing] =
        [reading + writing, reading, writing].map(|time| 100.0 * time.div_duration_f64(all));
    let all = duration(all);
    format!("serial share: {serial:.1}% of {all} (reading {reading:.1}%, writing {writing:.1}%)")
}
