//! `gridmill solve` solves a corpus in parallel, across files and within them, and writes the
//! results in input order with bounded memory.
//!
//! A worker thread reads a batch of cases ([`stage`], [`cases`]). Each solver of the [`lineup`]
//! solves and times them ([`solving`], [`stopwatch`]), and then the programs run and all answers
//! are checked ([`checking`]). The worker formats the results ([`chunk`]), which are written in
//! order ([`outputs`]) and summed up ([`summary`], [`rivals`]).

mod answer_files;
mod batch;
mod cases;
mod checking;
mod chunk;
mod lineup;
mod outputs;
mod progress;
mod rivals;
mod solving;
mod stage;
mod stopwatch;
mod summary;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, bail};

use crate::cli::{
    CommandLine, Console, Context, Exit, InputArgs, JsonArgs, Purpose, Request, ResultArgs, Unit,
    ensure_no_sources, values,
};
use crate::exec::{Program, Tester};
use crate::input::Families;
use crate::input::corpus::Corpus;
use crate::problem::{AUTO, Problem};
use crate::results::{CsvKind, Record, RunLog, RunPlan, RunStart, Selection};
use crate::support::files::is_standard_stream;
use crate::support::pipeline::Flow;
use crate::support::units::counted;
use crate::task::InputFormat;
use answer_files::AnswerFiles;
pub use batch::Batch;
use cases::Settings;
use chunk::Wanted;
use lineup::Lineups;
use outputs::Outputs;
use progress::{Profile, Progress};
use stage::SolveStage;
use summary::SolveSummary;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gridmill solve < input.txt
  gridmill solve tests/ more.zip --check --csv results.csv
  gridmill solve corpus --solver auto,dijkstra,bfs --exec mine.cpp --csv results.csv")]
pub(super) struct Args {
    /// Files, folders or archives, compressed or not. Without a PATH, or for `-`, it reads standard
    /// input
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// The solvers to run and compare, as in auto,dijkstra,bfs; `gridmill list` describes them.
    /// Each runs only on its own problem: with just bfs, Bomb man cases still use auto
    #[arg(long, value_name = "NAME", default_value = AUTO, value_parser = values::solver())]
    #[arg(value_delimiter = ',')]
    solver: Vec<&'static str>,

    /// Also run this program on each case, and compare it with the solvers. It is a source file, a
    /// command that runs without a shell, or a folder of programs; repeat it for several
    #[arg(long, value_name = "CMD")]
    exec: Vec<Program>,

    /// Compare each answer with the one in the answer file beside its input
    #[arg(long)]
    check: bool,

    /// Confirm each answer by finding a best sequence of moves, and playing it under the problem's
    /// rules
    #[arg(long)]
    verify: bool,

    /// Write an answer file for each input into DIR, with the same folders as the inputs
    #[arg(long, value_name = "DIR")]
    answers: Option<PathBuf>,

    /// Let --answers overwrite an input's official answer file, such as 1.ans beside 1.in, if that
    /// has other answers
    #[arg(long, requires = "answers")]
    force: bool,

    /// Give up a case after this long, record an error for it, and go on [default: no limit for
    /// a solver, and 2s for a program]
    #[arg(long, value_name = "TIME", value_parser = values::time)]
    time_limit: Option<Duration>,

    /// Go through the cases N times, and record the shortest time of each
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = values::count())]
    repeat: u64,

    /// Measure the share of the run that cannot be done in parallel
    #[arg(long)]
    serial_share: bool,

    #[command(flatten)]
    json_args: JsonArgs,

    #[command(flatten)]
    result_args: ResultArgs,

    #[command(flatten)]
    input_args: InputArgs,
}

pub(super) fn run(args: &Args, context: &Context) -> Result<Exit> {
    let console = &context.console;
    args.json_args.keep_apart_from(args.result_args.csv.as_deref(), console)?;
    let format = InputFormat::BuiltIn(args.input_args.problem);
    // Without `--check`, `--answers` may replace the answer files that lie beside the inputs.
    let find = if args.check { Context::corpus } else { Context::find };
    let corpus = find(context, &args.paths, &args.input_args.patterns, &format)?;
    corpus.ensure_inputs()?;
    let programs = args.programs(&corpus, context)?;
    let lineups = Lineups::new(&args.solver, &programs);
    let (start, mut outputs) = args.begin(&corpus, &lineups, &programs, context)?;

    if args.prints_answers() {
        console.reserve_stdout();
    }
    let wanted = args.wanted(&lineups, console);
    let shows_families = wanted.csv || wanted.records;
    let families = if shows_families { Families::of(&corpus) } else { Families::default() };
    let progress = Progress::default();
    let profile = args.serial_share.then(Profile::default);
    let stage = SolveStage {
        inputs: &corpus.inputs,
        selection: &start.selection,
        lineups: &lineups,
        families: &families,
        settings: args.settings(),
        wanted,
        hashing: start.hashing,
        jobs: context.jobs(),
        progress: &progress,
        profile: profile.as_ref(),
    };
    // Answers that are printed on the same terminal would break up the bar.
    let has_bar = console.shows_progress()
        && !(args.prints_answers() && console.shares_terminal_with_results());
    let bar =
        has_bar.then(|| console.progress(selected_bytes(&corpus, &start.selection), Unit::Bytes));
    progress.show_during(bar, &corpus.inputs, || solve_into(&mut outputs, &stage, console))?;
    console.finish();

    let Outputs { totals, highlights, .. } = &outputs;
    for name in args.solver.iter().filter(|name| highlights.is_unused(name)) {
        console.warn(format_args!("{name} did not run, since no case is of a problem that has it"));
    }
    let summary = SolveSummary {
        files: outputs.files,
        results: highlights.results(totals),
        shrink_command: (highlights.first_failure.as_ref())
            .and_then(|record| args.shrink_command(record, &lineups, &corpus)),
        answer_files: outputs.answer_files.as_ref().map(|files| files.written),
        resumed: start.resumed,
        changes: start.changes,
        bytes: progress.bytes(),
        jobs: context.jobs(),
        elapsed_ns: console.began.elapsed().as_nanos() as u64,
        corpus: &corpus,
        has_programs: !programs.is_empty(),
    };
    args.json_args.print(&summary, console)?;
    profile.iter().for_each(|profile| console.print_always(profile.serial_share()));
    exit_status(&outputs)
}

fn solve_into(outputs: &mut Outputs, stage: &SolveStage, console: &Console) -> Result<()> {
    stage.run(&mut |mut chunk| {
        let bytes = chunk.extent.bytes;
        if stage.selection.has_input(chunk.input) {
            outputs.add(&mut chunk, console)?;
        }
        stage.progress.advance(outputs.totals.cases, bytes);
        Ok(Flow::Continue(()))
    })?;
    outputs.finish(console)
}

fn exit_status(Outputs { totals, highlights, .. }: &Outputs) -> Result<Exit> {
    if let Some(first) = highlights.first_unchecked.as_ref().filter(|_| totals.unchecked > 0) {
        let count = counted(totals.unchecked, "case");
        bail!("--check found no answer file for {count}, starting with {}", first.file);
    }
    Ok(if totals.has_trouble { Exit::Trouble } else { Exit::of(totals.checks.fail > 0) })
}

impl Args {
    /// Whether the run checks nothing, and writes only to standard output.
    pub(super) fn only_prints(&self) -> bool {
        let writes_files = self.answers.is_some()
            || self.result_args.csv.as_deref().is_some_and(|csv| !is_standard_stream(csv));
        let compares = !self.exec.is_empty() || Lineups::new(&self.solver, &[]).has_rivals();
        !(self.check || self.verify || compares || writes_files)
    }

    /// Whether the answers go to standard output, which they do if nothing else is asked for.
    fn prints_answers(&self) -> bool {
        let has_other_output = self.result_args.csv.is_some() || self.answers.is_some();
        !(has_other_output || self.check || self.json_args.json)
    }

    fn wanted(&self, lineups: &Lineups, console: &Console) -> Wanted {
        let csv = self.result_args.csv.is_some();
        let has_summary = self.json_args.json || !console.is_quiet();
        Wanted {
            csv,
            answers: self.answers.is_some() || self.prints_answers(),
            records: has_summary && lineups.has_rivals(),
            times: has_summary || csv,
        }
    }

    fn settings(&self) -> Settings {
        Settings {
            problem: self.input_args.problem,
            check: self.check,
            verify: self.verify,
            time_limit: self.time_limit,
            extra_attempts: self.repeat - 1,
        }
    }

    /// Builds the programs of `--exec`.
    fn programs(&self, corpus: &Corpus, context: &Context) -> Result<Vec<Tester>> {
        if self.exec.is_empty() {
            return Ok(Vec::new());
        }
        ensure_no_sources(&self.paths, corpus)?;
        let request = Request { programs: &self.exec, ..Request::new(Purpose::Read) };
        let mut testers = context.open(request)?.testers;
        if let Some(limit) = self.time_limit {
            testers.iter_mut().for_each(|tester| tester.set_time_limit(limit, None));
        }
        Ok(testers)
    }

    /// The `stress` that shrinks `failure` and names its mistake, if it is a program's.
    fn shrink_command(
        &self,
        failure: &Record,
        lineups: &Lineups,
        corpus: &Corpus,
    ) -> Option<String> {
        let lineup = &lineups.by_problem[failure.problem?.index()];
        let tester = &lineup.programs[failure.contestant.checked_sub(lineup.solvers.len())?];
        corpus.inputs.iter().find(|input| input.name() == *failure.file && !input.is_stream())?;
        let mut command = CommandLine::new("stress", Some(lineup.problem.to_string()));
        command.path("from", &failure.file);
        command.values("exec", [tester.program().as_exec(None)?]);
        command.values("time-limit", self.time_limit.map(humantime::format_duration));
        Some(command.to_string())
    }

    /// Opens the outputs, and takes over the rows of an earlier run.
    fn begin<'a, 's>(
        &'a self,
        corpus: &'a Corpus,
        lineups: &'a Lineups<'s>,
        programs: &[Tester],
        context: &Context,
    ) -> Result<(RunStart, Outputs<'a, 's>)> {
        let plan = self.plan(corpus, programs, context.jobs());
        let mut outputs = Outputs::new(lineups);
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
        // The place of the contestant whose row comes next.
        let mut due = 0;
        let (start, csv) = RunLog::begin(&plan, context.outputs(), &mut |kept| {
            let row = kept.row;
            let contestant = due;
            // A file that could not be read has one row, whoever the contestants are.
            if row.size.is_some() {
                let names = lineups.names(Problem::named(&row.problem).ok()?);
                names.get(due).filter(|name| name.trim() == row.contestant)?;
                due = (due + 1) % names.len();
            }
            let record = Record::of_row(row, contestant)?;
            if written.is_ok() {
                written = outputs.add_earlier(kept.input, &record, kept.ends_input);
            }
            Some(())
        })?;
        written?;
        outputs.csv = csv;
        Ok((start, outputs))
    }

    fn plan<'a>(&'a self, corpus: &'a Corpus, programs: &[Tester], jobs: usize) -> RunPlan<'a> {
        let commands: Vec<_> = programs.iter().map(|tester| tester.program().typed()).collect();
        let identities = || programs.iter().map(Tester::identity);
        RunPlan {
            kind: CsvKind::Solve,
            options: vec![
                ("solver", Some(self.solver.join(","))),
                ("exec", (!commands.is_empty()).then(|| commands.join(" --exec "))),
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
            files: identities().flat_map(|it| it.files.clone()).collect(),
            builds: identities()
                .filter_map(|it| Some((it.name.clone(), it.build.clone()?)))
                .collect(),
            corpus,
            reads_answers: self.check,
            shard: self.result_args.shard.unwrap_or_default(),
            // An answer file needs all the cases of its input.
            may_split: self.answers.is_none(),
            has_rivals: self.solver.len() > 1 || !programs.is_empty(),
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
