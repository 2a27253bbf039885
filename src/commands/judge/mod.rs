//! `gridmill judge` runs programs on each file of a corpus, records their verdicts, and names their
//! mistakes.

mod contest;
mod diagnosis;
mod findings;
mod kept_output;
mod package;
mod schedule;
mod stage;
mod summary;
mod tally;

use std::collections::HashSet;
use std::path::PathBuf;
use std::{io, thread};

use anyhow::{Result, ensure};

use crate::cli::{
    CommandLine, Context, Exit, JsonArgs, Opened, ProblemSummary, ProgramArgs, Purpose,
    ReferenceArgs, Request, ResultArgs, TaskInputArgs, Unit, standings,
};
use crate::exec::{Identity, Program, Tester, Tool};
use crate::results::grading::Scoreboard;
use crate::results::{
    CsvKind, JudgeRow, RowBuffer, RowsPerInput, RunFile, RunLog, RunNotes, RunPlan, Shard,
};
use crate::support::files::{is_standard_stream, is_stream};
use crate::support::units::printable;
use crate::task::TaskSource;
use findings::Findings;
use kept_output::KeptOutput;
use package::{follow_earlier_run, grading_record, suits_time_limit};
use schedule::Schedule;
use stage::{Job, JudgeStage, JudgedFile, KeptRows};
use summary::JudgeSummary;
use tally::Tally;

#[derive(clap::Args, Clone)]
#[command(after_help = "\
Examples:
  gridmill judge tests/ --exec sol.cpp
  gridmill judge contest/maze
  gridmill judge contest/
  gridmill judge tests.zip --exec 'python3 solution.py' --time-limit 10s --csv verdicts.csv
  gridmill judge tests/ --exec submissions/ --clock cpu --fail-fast
  gridmill judge data/ --raw --exec ./solution --checker './validate {input} {answer} {feedback}'")]
pub(super) struct Args {
    /// Files, folders, archives, packages or a folder of packages; `-` is standard input
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,

    /// A program to test: a source file such as sol.cpp, a command such as 'python3 sol.py', or a
    /// folder of programs. No shell reads the command. Repeat the option for several [default: a
    /// package's submissions]
    #[arg(long, value_name = "CMD")]
    exec: Vec<Program>,

    /// Give the programs each input as it is, and compare their output with its answer file. This
    /// works for any problem
    #[arg(long, conflicts_with_all = ["problem", "reference"])]
    raw: bool,

    /// Stop each program at its first failure. In a package, an expected failure does not count,
    /// such as WA for a submission in wrong_answer
    #[arg(long)]
    fail_fast: bool,

    /// Save the standard output and error of each failing run in this folder
    #[arg(long, value_name = "DIR")]
    keep_output: Option<PathBuf>,

    #[command(flatten)]
    json_args: JsonArgs,

    #[command(flatten)]
    program_args: ProgramArgs,

    #[command(flatten)]
    result_args: ResultArgs,

    #[command(flatten)]
    input_args: TaskInputArgs,

    #[command(flatten)]
    tools: ReferenceArgs,
}

pub(super) fn run(args: &Args, context: &Context) -> Result<Exit> {
    args.json_args.ensure_apart_from(args.result_args.csv.as_deref())?;
    let has_own_rules = args.raw || args.input_args.problem.is_some();
    if !has_own_rules
        && let Some(contest) = context.contest(&args.paths, &args.input_args.patterns)?
    {
        return contest::run(args, &contest, context);
    }
    let summary = judge(args, context)?;
    args.json_args.print(&summary, &context.console)?;
    Ok(summary.exit())
}

/// Judges the inputs of one problem.
fn judge(args: &Args, context: &Context) -> Result<JudgeSummary> {
    let console = &context.console;
    let opened = context.open(Request {
        problem: if args.raw { Some(&TaskSource::Raw) } else { args.input_args.problem.as_ref() },
        paths: Some(&args.paths),
        patterns: &args.input_args.patterns,
        options: &[&args.tools, &args.program_args],
        programs: &args.exec,
        ..Request::new(Purpose::Judge)
    })?;
    let earlier_run = args.earlier_run();
    earlier_run.iter().try_for_each(|run| follow_earlier_run(run, &opened.task))?;
    // The runs that set a derived time limit are rows, if they all belong to this run.
    let has_every_run = args.exec.is_empty()
        && args.result_args.shard.unwrap_or_default() == Shard::default()
        && opened.corpus.inputs.len() == opened.task.tests.inputs.len();
    if !has_every_run {
        context.time_submissions(&opened.task, &opened.testers)?;
    }

    let Opened { task, corpus, testers, left_out } = &opened;
    let record_now = || task.has_own_tests().then(|| grading_record(&opened, args.exec.is_empty()));
    let first_record = record_now();
    let job = Job {
        task,
        corpus,
        testers,
        schedule: first_record.as_ref().map(|it| Schedule::new(it, corpus)).unwrap_or_default(),
        fail_fast: args.fail_fast,
        keeps_output: args.keep_output.is_some(),
        jobs: context.jobs(),
    };
    let unbuilt: Vec<_> =
        left_out.iter().filter(|it| it.is_unbuilt).map(|it| it.program.clone()).collect();
    let plan = args.plan(&job, &unbuilt, earlier_run.as_ref())?;
    // A wrong path must be noticed before the CSV is emptied, and before any program runs.
    let programs: Vec<_> = testers.iter().map(Tester::program).collect();
    let keep_in = |folder| KeptOutput::new(folder, corpus, &programs, context.outputs());
    let kept_output = args.keep_output.as_deref().map(keep_in).transpose()?;

    let mut kept = KeptRows::new();
    let (start, csv) = RunLog::begin(&plan, context.outputs(), &mut |it| {
        kept.insert((it.input, it.program), JudgeRow::of_row(it.row, it.program)?);
        Some(())
    })?;
    let resumed_programs: HashSet<usize> = kept.keys().map(|&(_, program)| program).collect();
    start.warnings.iter().for_each(|warning| console.warn(warning));

    let remaining: Vec<_> =
        (0..corpus.inputs.len()).filter(|&input| start.selection.has_input(input)).collect();
    let passes = if task.is_time_open() { 2 } else { 1 };
    let bar = console.progress(Some(passes * remaining.len() as u64), Unit::Items("files"));
    let push_options = |command: &mut CommandLine| {
        command.values("reference", &args.tools.reference);
        args.program_args.push_args(task, command);
    };
    let mut findings = Findings::new(&job, console, &push_options);
    let mut new_rows = 0;
    // A file gets each row as soon as it is known. A stream gets them all in order, in the last pass.
    let csv_file = csv.as_ref().filter(|_| !plan.csv.is_some_and(is_stream));
    let csv_stream = csv.as_ref().filter(|_| csv_file.is_none());
    let mut take_new_rows = |file: &JudgedFile| {
        let new: Vec<_> = file.rows.iter().filter(|row| !row.is_kept).collect();
        new_rows += new.len() as u64;
        findings.show(file, &new);
        bar.inc(1);
        csv_file.map_or(Ok(()), |csv| record(csv, file, &new, &programs))
    };
    let mut stage = JudgeStage::new(&job, &remaining, start.hashing, kept);
    if task.is_time_open() {
        let mut rows = stage.run_timed(kept_output.as_ref(), &mut take_new_rows)?;
        let names: Vec<_> = programs.iter().map(|program| program.typed()).collect();
        context.settle_time_limit(task, job.slowest_timed_run(&rows), &names);
        rows.retain(|_, row| suits_time_limit(row, task, earlier_run.as_ref()));
        stage.keep(rows);
    }
    let grading = record_now();
    if let Some(csv) = csv.as_ref().filter(|_| grading.is_some()) {
        csv.annotate(RunNotes { grading: grading.clone(), ..RunNotes::default() })?;
    }

    let mut tallies: Vec<_> = testers.iter().map(Tally::new).collect();
    let mut scoreboard = grading.as_ref().map(Scoreboard::new);
    let mut all_rows = 0;
    let mut unused = stage.kept_places();
    stage.run(kept_output.as_ref(), |file| {
        take_new_rows(&file)?;
        csv_stream
            .map_or(Ok(()), |csv| record(csv, &file, &Vec::from_iter(&file.rows), &programs))?;
        for row in &file.rows {
            tallies[row.program].add(row);
            scoreboard.iter_mut().for_each(|scoreboard| scoreboard.add(row));
            unused.remove(&(file.input, row.program));
        }
        all_rows += file.rows.len() as u64;
        Ok(())
    })?;
    // A fresh run would not have the rows that follow a failure under `--fail-fast`.
    for (input, program) in unused {
        csv.as_ref().map_or(Ok(()), |csv| csv.discard(input, program))?;
    }
    let files = remaining.len() as u64;
    let is_complete = all_rows == files * tallies.len() as u64;
    for (program, diagnosis) in stage.into_diagnoses().into_iter().enumerate() {
        // A named mistake must fit every output, and the outputs of an earlier run are gone.
        if !resumed_programs.contains(&program) {
            tallies[program].mistakes = diagnosis.finish(task, corpus, job.jobs)?;
        }
    }

    let package = scoreboard.map(|scoreboard| scoreboard.standings());
    if let Some(csv) = csv {
        let mistaken = tallies.iter().filter(|tally| tally.first_failure.is_some());
        csv.annotate(RunNotes {
            stopped_at_failure: !is_complete,
            mistakes: mistaken
                .map(|tally| (tally.program.clone(), tally.mistake_names()))
                .collect(),
            unbuilt: unbuilt.clone(),
            grading: grading.clone(),
            standings: package.clone(),
            ..RunNotes::default()
        })?;
        csv.finish(is_complete)?.inspect(|warning| console.warn(warning));
    }
    package.iter().for_each(|package| standings::mention_doubts(package, console));
    console.finish();

    let mut remarks = Vec::new();
    let has_failure = tallies.iter().any(|tally| tally.first_failure.is_some());
    if let Some(folder) = args.keep_output.as_ref().filter(|_| has_failure) {
        let folder = folder.to_string_lossy();
        remarks.push(format!("the output of the failing runs is in {}", printable(&folder)));
    }
    remarks.extend(corpus.omissions().filter(|_| !task.has_own_tests()));
    Ok(JudgeSummary {
        files,
        programs: tallies,
        unbuilt,
        package,
        kept_rows: all_rows.saturating_sub(new_rows),
        changes: start.changes,
        new_rows,
        jobs: job.jobs,
        elapsed_ns: console.began.elapsed().as_nanos() as u64,
        remarks,
        is_stdout_taken: plan.csv.is_some_and(is_standard_stream),
    })
}

impl Args {
    /// The run that `--resume` goes on from. If its run file is damaged, resuming says so later.
    fn earlier_run(&self) -> Option<RunFile> {
        RunFile::load(self.result_args.csv.as_deref().filter(|_| self.result_args.resume)?).ok()
    }

    fn plan<'a>(
        &'a self,
        job: &Job<'a>,
        unbuilt: &[String],
        earlier_run: Option<&RunFile>,
    ) -> Result<RunPlan<'a>> {
        let shard = self.result_args.shard.unwrap_or_default();
        let resume = self.result_args.resume;
        // One program may then lack rows for files that another has rows for.
        let leaves_gaps = job.fail_fast && job.testers.len() > 1;
        ensure!(
            !leaves_gaps || !resume && shard == Shard::default(),
            "--fail-fast with several programs leaves gaps among the rows, so it cannot be \
             combined with --resume or --shard"
        );
        let programs = || job.testers.iter().map(Tester::program);
        let mut options = self.program_args.as_typed(job.task);
        // A run that recognised a built-in problem in a package goes on with --problem.
        let was_recognised = earlier_run.is_some_and(|run| run.option("problem").is_none())
            && matches!(self.input_args.problem, Some(TaskSource::BuiltIn(_)));
        let problem = job.task.given().filter(|_| !was_recognised);
        options.extend([
            (if job.task.has_own_tests() { "package" } else { "problem" }, problem),
            ("reference", self.tools.reference.as_ref().map(Program::to_string)),
            ("raw", (!job.task.format.has_cases()).then(String::new)),
            ("exec", Some(programs().map(Program::typed).collect::<Vec<_>>().join(" --exec "))),
            ("fail-fast", leaves_gaps.then(String::new)),
        ]);
        let tools = tools_that_shape_rows(job);
        let mut files = job.task.rule_files.clone();
        files.extend(tools.iter().flat_map(|tool| tool.files.clone()));
        let builds = tools.into_iter().filter_map(|it| Some((it.name, it.build?))).collect();
        let mut seen = HashSet::new();
        files.retain(|file| seen.insert(file.clone()));
        Ok(RunPlan {
            kind: CsvKind::Judge,
            options,
            programs: job.testers.iter().map(|it| it.identity().clone()).collect(),
            unbuilt: unbuilt.to_vec(),
            files,
            builds,
            corpus: job.corpus,
            reads_answers: true,
            shard,
            rows_per_input: RowsPerInput::PerProgram,
            csv: self.result_args.csv.as_deref(),
            resume,
            jobs: job.jobs,
        })
    }
}

/// A package's reference is one of its submissions. Where every test has an answer file, editing
/// that submission changes only its own rows.
fn tools_that_shape_rows(job: &Job) -> Vec<Identity> {
    let lacks_answer = job.corpus.inputs.iter().any(|input| input.answer().is_none());
    let reference =
        job.task.reference.as_ref().filter(|_| !job.task.has_own_tests() || lacks_answer);
    job.task.comparison.checker().into_iter().chain(reference).map(Tool::identity).collect()
}

/// Adds these `rows` of `file` to the CSV.
fn record(
    csv: &RunLog,
    file: &JudgedFile,
    rows: &[&JudgeRow],
    programs: &[&Program],
) -> io::Result<()> {
    if rows.iter().any(|row| row.is_failure()) && csv.is_kept() {
        thread::sleep(RunLog::FAILURE_DELAY.saturating_sub(file.finished_at.elapsed()));
    }
    let mut text = RowBuffer::default();
    for row in rows {
        row.write(&mut text, programs[row.program])?;
        csv.add_run(file.input, row.program, file.hash, &text.take()?)?;
    }
    Ok(())
}
