//! `gridmill judge` runs programs on each file of a corpus, records their verdicts, and names their
//! mistakes.

mod contest;
mod diagnosis;
mod kept_output;
mod recorder;
mod schedule;
mod stage;
mod summary;
mod tally;

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::cli::{
    CommandLine, Context, Exit, JsonArgs, Opened, ProgramArgs, Purpose, ReferenceArgs, Request,
    ResultArgs, TaskInputArgs, TimedRun, Unit, standings,
};
use crate::exec::{Program, Tester, Tool, Verdict};
use crate::results::grading::{Entrant, Expectation, GradingRecord, Scoreboard, Standings};
use crate::results::{CsvKind, JudgeRow, NoVerdict, RunFile, RunLog, RunNotes, RunPlan, Shard};
use crate::support::files::is_stream;
use crate::support::order::distinct;
use crate::support::units::printable;
use diagnosis::Diagnosis;
use kept_output::KeptOutput;
use recorder::Recorder;
use stage::{Job, KeptRows};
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
    args.json_args.keep_apart_from(args.result_args.csv.as_deref(), &context.console)?;
    let has_own_rules = args.raw || args.input_args.problem.is_some();
    if !has_own_rules
        && let Some(contest) = context.contest(&args.paths, &args.input_args.patterns)?
    {
        return contest::run(args, &contest, context);
    }
    let summary = judge(args, context)?;
    args.json_args.print(&summary, &context.console)?;
    Ok(summary.exit)
}

/// Judges the inputs of one problem.
fn judge(args: &Args, context: &Context) -> Result<JudgeSummary> {
    let console = &context.console;
    let opened = args.open(context)?;
    let Opened { task, corpus, testers, left_out } = &opened;
    let earlier_run = args.earlier_run();
    earlier_run.iter().try_for_each(|run| task.follow_earlier_run(run))?;
    // The runs that set a derived time limit are rows, if they all belong to this run.
    if !args.has_every_run(&opened) {
        context.time_submissions(task, testers)?;
    }

    let plan = args.plan(&opened, earlier_run.as_ref(), context.jobs())?;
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
    let job = Job {
        task,
        corpus,
        inputs: (0..corpus.inputs.len()).filter(|&it| start.selection.has_input(it)).collect(),
        hashing: start.hashing,
        testers,
        diagnoses: testers.iter().map(Diagnosis::new).collect(),
        fail_fast: args.fail_fast,
        kept_output,
        jobs: context.jobs(),
    };

    let files = job.inputs.len() as u64;
    let passes = if task.is_time_open() { 2 } else { 1 };
    let mut recorder = Recorder {
        job: &job,
        record: &args.grading_record(&opened),
        csv: csv.as_ref(),
        is_csv_a_stream: plan.csv.is_some_and(is_stream),
        console,
        bar: console.progress(Some(passes * files), Unit::Items("files")),
        push_options: &|command: &mut CommandLine| {
            command.values("reference", &args.tools.reference);
            args.program_args.push_args(task, command);
        },
        shown: vec![Vec::new(); testers.len()],
        new_rows: 0,
    };
    if task.is_time_open() {
        derive_time_limit(&mut recorder, &mut kept, context)?;
        kept.retain(|_, row| task.time_limit_suits(row, earlier_run.as_ref()));
    }
    // Only now is the time limit known for certain.
    let record = args.grading_record(&opened);
    let mut notes = RunNotes::default();
    if record.has_groups() {
        notes.grading = Some(record.clone());
        csv.iter().try_for_each(|csv| csv.annotate(notes.clone()))?;
    }

    let Outcome { tallies, standings, all_rows, unused } =
        run_tests(&mut recorder, &record, &kept, &resumed_programs)?;

    let new_rows = recorder.new_rows;
    let exit = standings::exit(&standings);
    // Without groups, the tallies say all that the standings would.
    let package = record.has_groups().then_some(standings);
    let failed: Vec<_> = tallies.iter().filter(|tally| tally.first_failure.is_some()).collect();
    let unbuilt: Vec<_> =
        left_out.iter().filter(|it| it.is_unbuilt).map(|it| it.program.clone()).collect();
    if let Some(csv) = csv {
        // A fresh run would not have the rows that follow a failure under `--fail-fast`.
        unused.into_iter().try_for_each(|(input, program)| csv.discard(input, program))?;
        let is_complete = all_rows == files * tallies.len() as u64;
        csv.annotate(RunNotes {
            stopped_at_failure: !is_complete,
            mistakes: failed.iter().map(|it| (it.program.clone(), it.mistake_names())).collect(),
            unbuilt: unbuilt.clone(),
            standings: package.clone(),
            ..notes
        })?;
        csv.finish(is_complete)?.inspect(|warning| console.warn(warning));
    }
    package.iter().for_each(|package| standings::mention_doubts(package, console));
    console.finish();

    let mut remarks = Vec::new();
    if let Some(folder) = args.keep_output.as_ref().filter(|_| !failed.is_empty()) {
        let folder = folder.to_string_lossy();
        remarks.push(format!("the output of the failing runs is in {}", printable(&folder)));
    }
    remarks.extend(task.omissions(corpus));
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
        exit,
    })
}

/// What the rows of a run add up to, those that were kept included.
struct Outcome {
    tallies: Vec<Tally>,
    standings: Standings,
    all_rows: u64,
    /// The inputs and programs of the kept rows that this run has no place for.
    unused: HashSet<(usize, usize)>,
}

/// Runs the programs on every test for which no row is `kept`.
fn run_tests(
    recorder: &mut Recorder,
    record: &GradingRecord,
    kept: &KeptRows,
    resumed_programs: &HashSet<usize>,
) -> Result<Outcome> {
    let job = recorder.job;
    let mut tallies: Vec<_> = job.testers.iter().map(Tally::new).collect();
    let mut scoreboard = Scoreboard::new(record);
    let mut all_rows = 0;
    let mut unused: HashSet<_> = kept.keys().copied().collect();
    job.run(record, kept, &mut |file| {
        recorder.take(&file)?;
        for row in &file.rows {
            tallies[row.program].add(row);
            scoreboard.add(row);
            unused.remove(&(file.input, row.program));
        }
        all_rows += file.rows.len() as u64;
        Ok(())
    })?;
    for (program, tally) in tallies.iter_mut().enumerate() {
        // A named mistake must fit every output, and the outputs of an earlier run are gone.
        if !resumed_programs.contains(&program) {
            tally.mistakes = job.diagnoses[program].finish(job.task, job.corpus, job.jobs)?;
        }
    }
    Ok(Outcome { tallies, standings: scoreboard.standings(), all_rows, unused })
}

/// Makes the runs that the time limit follows from, and adds their rows to those that are `kept`.
fn derive_time_limit(
    recorder: &mut Recorder,
    kept: &mut KeptRows,
    context: &Context,
) -> Result<()> {
    let Recorder { job, record, .. } = *recorder;
    let mut timed = KeptRows::new();
    job.run(record, kept, &mut |file| {
        recorder.take(&file)?;
        for row in file.rows {
            timed.insert((file.input, row.program), JudgeRow { is_kept: true, ..row });
        }
        Ok(())
    })?;
    kept.extend(timed);
    let timed_run = |row: &JudgeRow| {
        let Entrant { program, expectation, .. } = &record.entrants[row.program];
        let test = record.test(&row.file);
        let (ruling, usage) = row.outcome.as_ref().ok()?;
        (expectation.must_be_quick_on(test) && ruling.verdict != Verdict::TimeLimit).then(|| {
            let time = usage.time(record.clock);
            TimedRun { time, program: program.clone(), test: test.test.clone() }
        })
    };
    let mut names: Vec<_> = job.testers.iter().map(|tester| tester.program().typed()).collect();
    for row in kept.values().filter(|row| matches!(row.outcome, Err(NoVerdict::Unjudged(_)))) {
        names.retain(|&name| name != record.entrants[row.program].program);
    }
    context.settle_time_limit(job.task, kept.values().filter_map(timed_run).max(), &names);
    Ok(())
}

impl Args {
    fn open(&self, context: &Context) -> Result<Opened> {
        context.open(Request {
            problem: self.input_args.problem.as_ref(),
            is_raw: self.raw,
            paths: Some(&self.paths),
            patterns: &self.input_args.patterns,
            options: &[&self.tools, &self.program_args],
            programs: &self.exec,
            ..Request::new(Purpose::Judge)
        })
    }

    /// Whether it runs all submissions of the task on all its tests.
    fn has_every_run(&self, Opened { task, corpus, .. }: &Opened) -> bool {
        self.exec.is_empty()
            && self.result_args.shard.unwrap_or_default() == Shard::default()
            && corpus.inputs.len() == task.tests.inputs.len()
    }

    /// The run that `--resume` goes on from. If its run file is damaged, resuming says so later.
    fn earlier_run(&self) -> Option<RunFile> {
        RunFile::load(self.result_args.csv.as_deref().filter(|_| self.result_args.resume)?).ok()
    }

    /// A program that is given with `--exec` is expected to pass, even if it is a submission.
    fn grading_record(&self, opened: &Opened) -> GradingRecord {
        let has_submissions = self.exec.is_empty();
        let entrant = |program: &str, obstacle| {
            let submission = opened.task.submission(program).filter(|_| has_submissions);
            let expectation =
                submission.map_or_else(Expectation::accepted, |it| it.expectation.clone());
            Entrant { program: program.to_owned(), expectation, obstacle }
        };
        let running = opened.testers.iter().map(|tester| entrant(tester.program().typed(), None));
        let left_out =
            opened.left_out.iter().map(|it| entrant(&it.program, Some(it.cause.clone())));
        opened.task.grading_record(
            &opened.corpus,
            running.chain(left_out).collect(),
            has_submissions,
        )
    }

    fn plan<'a>(
        &'a self,
        opened: &'a Opened,
        earlier_run: Option<&RunFile>,
        jobs: usize,
    ) -> Result<RunPlan<'a>> {
        let Opened { task, corpus, testers, left_out } = opened;
        let shard = self.result_args.shard.unwrap_or_default();
        let resume = self.result_args.resume;
        // One program may then lack rows for files that another has rows for.
        let leaves_gaps = self.fail_fast && testers.len() > 1;
        ensure!(
            !leaves_gaps || !resume && shard == Shard::default(),
            "--fail-fast with several programs leaves gaps among the rows, so it cannot be \
             combined with --resume or --shard"
        );
        let programs: Vec<_> = testers.iter().map(|tester| tester.program().typed()).collect();
        let mut options = self.program_args.as_typed(task);
        options.extend([
            task.as_option(earlier_run),
            ("reference", self.tools.reference.as_ref().map(Program::to_string)),
            ("raw", (!task.format.has_cases()).then(String::new)),
            ("exec", Some(programs.join(" --exec "))),
            ("fail-fast", leaves_gaps.then(String::new)),
        ]);
        let tools: Vec<_> = task.judging_tools(&corpus.inputs).map(Tool::identity).collect();
        let mut files = task.rule_files.clone();
        files.extend(tools.iter().flat_map(|tool| tool.files.clone()));
        Ok(RunPlan {
            kind: CsvKind::Judge,
            options,
            programs: testers.iter().map(|it| it.identity().clone()).collect(),
            unbuilt: left_out.iter().map(|it| it.program.clone()).collect(),
            files: distinct(files),
            builds: tools.into_iter().filter_map(|it| Some((it.name, it.build?))).collect(),
            corpus,
            reads_answers: true,
            shard,
            may_split: false,
            has_rivals: false,
            csv: self.result_args.csv.as_deref(),
            resume,
            jobs,
        })
    }
}
