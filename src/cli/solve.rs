//! `gridmill solve`.

use std::io::Write;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anstyle::Style;
use anyhow::Result;

use super::console::{BAD, BOLD, Console, DOUBTFUL, GOOD};
use super::options::{Reading, Recording};
use super::{Context, Exit, interrupt, summary, values};
use crate::commands::solve::{AnswerFiles, Chunk, Job, SolverChoice, Tally};
use crate::input::corpus::Corpus;
use crate::problem::AUTO;
use crate::results::output::OutputGuard;
use crate::results::{BytesRead, ResultFile, RowsPerInput, Run, RunRequest};
use crate::results::{Check, Outcome, Record};
use crate::support::files::LiveOutput;
use crate::support::pipeline::Flow;
use crate::support::units::{bytes, counted, duration, grouped, printable};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gridmill solve < input.txt
  gridmill solve tests/ more.zip --check --csv results.csv")]
pub(super) struct Args {
    /// Files, folders, .gz or .zip; `-` or none is standard input
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// Which solver to use; `gridmill list` describes them
    #[arg(long, value_name = "NAME", default_value = AUTO, value_parser = values::solver())]
    solver: &'static str,

    /// Compare with the expected answer beside each input
    #[arg(long)]
    check: bool,

    /// Replay the plan behind each answer under the literal rules
    #[arg(long)]
    verify: bool,

    /// Write an answer file for each input into a mirror of their tree
    #[arg(long, value_name = "DIR")]
    answers: Option<PathBuf>,

    #[command(flatten)]
    recording: Recording,

    #[command(flatten)]
    reading: Reading,
}

pub(super) fn run(args: &Args, context: &Context) -> Result<Exit> {
    let (began, console, jobs) = (Instant::now(), &context.console, context.jobs());
    let corpus = args.reading.corpus(&args.paths, console)?;
    let request = args.request(&corpus, jobs);
    let mut guard = request.guard();
    let mirror =
        args.answers.as_ref().map(|folder| guard.claim_answers(&corpus, folder)).transpose()?;
    let mut results = Results { answers: mirror.map(AnswerFiles::new), ..Results::default() };
    let Run { selection, csv, resumed, hashing, .. } = results.begin(&request, guard)?;
    if csv.is_some() || args.answers.is_some() {
        interrupt::tidy_up_on_interrupt(console, csv.as_ref().and_then(ResultFile::resumable));
    } else if !args.check {
        results.printer = Some(Printer::new(corpus.was_searched || corpus.inputs.len() > 1));
    }
    results.csv = csv;

    // A bar would be torn by answers on the same terminal.
    let shows_bar = results.printer.is_none() || !console.shares_terminal_with_results();
    let bar = shows_bar.then(|| summary::byte_progress(console, &corpus, &selection));
    let job = Job {
        inputs: &corpus.inputs,
        selection: &selection,
        problem: args.reading.problem,
        solvers: &SolverChoice::named(args.solver),
        check: args.check,
        verify: args.verify,
    };
    let mut bytes_read = 0;
    job.run(jobs, |chunk| {
        if let Some(csv) = results.csv.as_mut().filter(|_| selection.has_input(chunk.input)) {
            let hasher = hashing.start(&corpus.inputs[chunk.input]);
            let read = if chunk.ends_input { hasher.finish() } else { BytesRead::default() };
            csv.add(chunk.input, read, chunk.records.len() as u64, |rows| {
                chunk.records.iter().try_for_each(|record| record.write(rows))
            })?;
        }
        results.add(&chunk, console)?;
        bytes_read += chunk.bytes;
        if let Some(bar) = bar.filter(|_| console.shows_progress()) {
            bar.set_message(format!("{}, ", counted(results.tally.rows(), "case")));
            bar.set_position(bytes_read);
        }
        Ok(Flow::Continue(()))
    })?;
    results.finish()?;

    console.finish();
    let (tally, elapsed) = (&results.tally, began.elapsed());
    summarise(console, &results, args.check);
    summary::mention_resumed(console, resumed);
    summary::mention_passed_over(console, &corpus);
    let rate = bytes((bytes_read as f64 / elapsed.as_secs_f64()) as u64);
    console.say(format_args!(
        "{}, {rate}/s",
        summary::pace(elapsed, jobs, tally.rows() - resumed, "cases")
    ));
    mention_slowest(console, tally);

    let compared = tally.passed + tally.failed;
    if args.check && compared == 0 && corpus.inputs.iter().all(|input| input.answer().is_none()) {
        console.fatal("--check found no answer file beside any input");
        return Ok(Exit::Trouble);
    }
    Ok(Exit::of(tally.has_trouble, tally.failed > 0))
}

impl Args {
    fn request<'a>(&'a self, corpus: &'a Corpus, jobs: usize) -> RunRequest<'a> {
        RunRequest {
            command: "solve",
            headers: &[&Record::COLUMNS],
            files: Vec::new(),
            options: vec![
                ("solver", Some(self.solver.to_owned())),
                ("problem", self.reading.problem.map(|problem| problem.to_string())),
                ("check", self.check.then(String::new)),
                ("verify", self.verify.then(String::new)),
                ("answers", self.answers.as_ref().map(|_| String::new())),
            ],
            corpus,
            reads_answers: self.check,
            shard: self.recording.shard.unwrap_or_default(),
            // An answer file needs all the cases of its input.
            rows_per_input: RowsPerInput::OnePerCase { may_split: self.answers.is_none() },
            csv: self.recording.csv.as_deref(),
            resume: self.recording.resume,
            jobs,
        }
    }
}

/// Everywhere that records go.
#[derive(Default)]
struct Results<'a> {
    tally: Tally,
    files: u64,
    last_input: Option<usize>,
    csv: Option<ResultFile<'a>>,
    answers: Option<AnswerFiles>,
    printer: Option<Printer>,
}

impl<'a> Results<'a> {
    /// The rows of an earlier run count as if they were new, and give their answer files again.
    fn begin(&mut self, request: &RunRequest<'a>, mut guard: OutputGuard) -> Result<Run<'a>> {
        let mut written = Ok(());
        let run = request.begin_guarded(&mut guard, |input, row| {
            let record = Record::read(row)?;
            if written.is_ok() {
                written = self.take_in(input, &record);
            }
            Some(())
        })?;
        Ok(written.map(|()| run)?)
    }

    fn take_in(&mut self, input: usize, record: &Record) -> std::io::Result<()> {
        let is_new_input = self.last_input.replace(input) != Some(input);
        self.files += u64::from(is_new_input);
        self.tally.add(record);
        if let Some(printer) = &mut self.printer {
            printer.print(record, is_new_input);
        }
        let Some(answers) = &mut self.answers else { return Ok(()) };
        if is_new_input {
            answers.end_input()?;
        }
        answers.add(input, record)
    }

    fn add(&mut self, chunk: &Chunk, console: &Console) -> Result<()> {
        chunk.warnings.iter().for_each(|warning| console.warn(warning));
        for record in &chunk.records {
            self.take_in(chunk.input, record)?;
            complain(console, record);
        }
        if let Some(answers) = self
            .answers
            .as_mut()
            .filter(|_| chunk.ends_input && self.last_input == Some(chunk.input))
        {
            answers.end_input()?;
        }
        Ok(self.printer.as_mut().map_or(Ok(()), Printer::publish)?)
    }

    fn finish(&mut self) -> Result<()> {
        self.printer.take().map_or(Ok(()), |printer| printer.out.finish())?;
        self.csv.take().map_or(Ok(()), |csv| csv.finish().map(drop))
    }
}

/// Writes what the contest's judge expects.
struct Printer {
    out: LiveOutput,
    has_headings: bool,
    text: Vec<u8>,
}

impl Printer {
    fn new(has_headings: bool) -> Self {
        Self { out: LiveOutput::stdout(), has_headings, text: Vec::new() }
    }

    fn print(&mut self, record: &Record, is_new_input: bool) {
        if self.has_headings && is_new_input {
            self.text.extend(format!("==> {} <==\n", printable(&record.file)).bytes());
        }
        if let (Some(problem), Some(case), Some(answer)) =
            (record.problem, record.case, record.answer())
        {
            problem.rules().write_answer(case, answer, &mut self.text);
        }
    }

    fn publish(&mut self) -> std::io::Result<()> {
        self.out.write_all(&self.text)?;
        self.text.clear();
        self.out.flush()
    }
}

fn complain(console: &Console, record: &Record) {
    let Some(diagnostic) = &record.diagnostic else { return };
    let message = match record.case.filter(|_| diagnostic.position.is_none()) {
        Some(case) => diagnostic.in_file(&format!("{}, case {case}", record.file)),
        None => diagnostic.in_file(&record.file),
    };
    match record.check {
        Some(Check::Fail) => console.finding("wrong", message),
        _ => console.error(message),
    }
}

fn summarise(console: &Console, results: &Results, checked: bool) {
    let Results { tally, files, .. } = results;
    let styles = [GOOD, Style::new(), BAD, BAD];
    let outcomes =
        (0..4).map(|index| (tally.outcomes[index], Outcome::NAMES[index], styles[index]));
    let (cases, files) = (counted(tally.rows(), "case"), counted(*files, "file"));
    console.say(format_args!("{BOLD}{cases} in {files}{BOLD:#}: {}", summary::breakdown(outcomes)));
    if checked {
        let checks = [
            (tally.passed, "pass", GOOD),
            (tally.failed, "fail", BAD),
            (tally.missing, "missing", DOUBTFUL),
        ];
        console.say(format_args!("checks: {}", summary::breakdown(checks)));
    }
    if let Some(answers) = &results.answers {
        console.say(format_args!("answer files: {}", grouped(answers.written)));
    }
}

fn mention_slowest(console: &Console, tally: &Tally) {
    if tally.rows() > 1 {
        for (rank, (nanoseconds, file, case)) in tally.slowest.iter().enumerate() {
            let (label, time) = (
                if rank == 0 { "slowest:" } else { "" },
                duration(Duration::from_nanos(*nanoseconds)),
            );
            console.say(format_args!("{label:8} {time:>8}  {}, case {case}", printable(file)));
        }
    }
}
