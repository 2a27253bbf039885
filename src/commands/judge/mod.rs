//! `gridmill judge` runs programs on each file of a corpus, records their verdicts, and names their
//! mistakes.

mod diagnosis;
mod findings;
mod kept_output;
mod scores;
mod stage;

use std::collections::HashSet;
use std::path::PathBuf;
use std::time::Duration;
use std::{io, thread};

use anyhow::{Result, ensure};

use crate::cli::{
    CommandLine, Context, Exit, ProgramArgs, ResultArgs, TaskInputArgs, ToolArgs, Unit,
    name_mistakes, table,
};
use crate::exec::{Program, Tester, Tool};
use crate::results::{
    CsvKind, JudgeRow, RowBuffer, RowsPerInput, RunLog, RunNotes, RunPlan, Shard,
};
use crate::support::files::is_standard_stream;
use crate::support::units::printable;
use crate::task::TaskSource;
use findings::Findings;
use kept_output::KeptOutput;
use scores::Score;
use stage::{Job, JudgeStage, JudgedFile};

/// A scheduler that cancels a job may signal the deepest process first. If that is a child of the
/// program, the run can fail in any manner, shortly before gridmill gets its own signal. So a
/// failure is written to a CSV that can be resumed only once gridmill has outlived it by this long.
const FAILURE_DELAY: Duration = Duration::from_millis(500);

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gridmill judge tests/ --exec ./solution
  gridmill judge tests.zip --exec 'python3 solution.py' --time-limit 10s --csv verdicts.csv
  gridmill judge tests/ --exec ./alice --exec ./bob --clock cpu --fail-fast
  gridmill judge data/ --raw --exec ./solution --checker './validate {input} {answer} {feedback}'")]
pub(super) struct Args {
    /// Files, folders or archives; `-` is standard input
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,

    /// A program to test, split into words and run without a shell; repeat it for several
    #[arg(long, value_name = "CMD", required = true)]
    exec: Vec<Program>,

    /// Judge any problem: pass each input on unread, and compare with its answer file
    #[arg(long, conflicts_with_all = ["problem", "reference"])]
    raw: bool,

    /// Stop each program at its first failure
    #[arg(long)]
    fail_fast: bool,

    /// Save the standard output and error of each failing run in this folder
    #[arg(long, value_name = "DIR")]
    keep_output: Option<PathBuf>,

    #[command(flatten)]
    program_args: ProgramArgs,

    #[command(flatten)]
    result_args: ResultArgs,

    #[command(flatten)]
    input_args: TaskInputArgs,

    #[command(flatten)]
    tools: ToolArgs,
}

pub(super) fn run(args: &Args, context: &Context) -> Result<Exit> {
    let (console, jobs) = (&context.console, context.jobs());
    let source = if args.raw { Some(&TaskSource::Raw) } else { args.input_args.problem.as_ref() };
    let task = context.task(source, Some(&args.tools), Some(&args.program_args))?;
    let testers = context.testers(&task, &args.exec)?;
    let corpus = context.corpus(&args.paths, &args.input_args.patterns, &task.format)?;
    let (fail_fast, keeps_output) = (args.fail_fast, args.keep_output.is_some());
    let job =
        Job { task: &task, corpus: &corpus, testers: &testers, fail_fast, keeps_output, jobs };
    let plan = args.plan(&job)?;
    // A wrong path must be noticed before the CSV is emptied, and before any program runs.
    let programs: Vec<_> = testers.iter().map(Tester::program).collect();
    let kept_output = args
        .keep_output
        .as_ref()
        .map(|folder| KeptOutput::new(folder, &corpus, &programs, context.outputs()))
        .transpose()?;

    let mut scores: Vec<_> = testers.iter().map(Score::new).collect();
    let mut turns = (0..scores.len()).cycle();
    let (start, csv) = RunLog::begin(&plan, context.outputs(), &mut |_, row| {
        let earlier = JudgeRow::of_row(row, turns.next()?)?;
        scores[earlier.program].add(&earlier);
        Some(())
    })?;
    start.warnings.iter().for_each(|warning| console.warn(warning));

    let remaining: Vec<_> =
        (0..corpus.inputs.len()).filter(|&input| start.selection.has_input(input)).collect();
    let bar = console.progress(Some(remaining.len() as u64), Unit::Items("files"));
    let push_options = |command: &mut CommandLine| {
        args.tools.push_args(command);
        args.program_args.push_args(&task, command);
    };
    let (mut findings, mut new_rows) = (Findings::new(&job, console, &push_options), 0);
    let stage = JudgeStage::new(&job, &remaining, start.hashing, &scores);
    stage.run(kept_output, |mut file| {
        csv.as_ref().map_or(Ok(()), |csv| record(csv, &mut file, &programs, start.columns))?;
        file.rows.iter().for_each(|row| scores[row.program].add(row));
        new_rows += file.rows.len() as u64;
        findings.show(&file);
        bar.inc(1);
        Ok(())
    })?;
    let files = start.resumed / scores.len() as u64 + remaining.len() as u64;
    let is_complete = start.resumed + new_rows == files * scores.len() as u64;
    // A named mistake must fit every output, and the outputs of an earlier run are gone.
    if start.resumed == 0 {
        for (score, diagnosis) in scores.iter_mut().zip(stage.into_diagnoses()) {
            score.mistakes = diagnosis.finish(&task, &corpus, jobs)?;
        }
    }
    if let Some(csv) = csv {
        let names =
            |score: &Score| score.mistakes.iter().map(|it| it.name.to_owned()).collect::<Vec<_>>();
        let named = programs.iter().zip(&scores).filter(|(_, score)| !score.mistakes.is_empty());
        let mistakes = named.map(|(program, score)| (program.to_string(), names(score))).collect();
        csv.annotate(RunNotes { stopped_at_failure: !is_complete, mistakes })?;
        csv.finish(is_complete)?.inspect(|warning| console.warn(warning));
    }
    console.finish();

    let has_failure = scores.iter().any(|score| score.first_failure.is_some());
    scores::summarise(console, &scores, files);
    if let Some(folder) = args.keep_output.as_ref().filter(|_| has_failure) {
        console.say(format_args!(
            "the output of the failing runs is in {}",
            printable(&folder.to_string_lossy())
        ));
    }
    console.mention_resumed(start.resumed);
    console.mention_passed_over(&corpus);
    console.say(console.pace(jobs, new_rows, if scores.len() == 1 { "files" } else { "runs" }));
    match &scores[..] {
        [only] => name_mistakes(&only.mistakes).iter().for_each(|line| console.print_always(line)),
        _ if plan.csv.is_some_and(is_standard_stream) => {
            console.say(scores::table(&args.exec, &scores, files).trim_end())
        }
        _ => table::print(&scores::table(&args.exec, &scores, files))?,
    }
    Ok(if scores.iter().any(|score| score.invalid > 0) {
        Exit::Trouble
    } else {
        Exit::of(has_failure)
    })
}

impl Args {
    fn plan<'a>(&'a self, job: &Job<'a>) -> Result<RunPlan<'a>> {
        let (shard, resume) = (self.result_args.shard.unwrap_or_default(), self.result_args.resume);
        // One program may then lack rows for files that another has rows for.
        let leaves_gaps = job.fail_fast && job.testers.len() > 1;
        ensure!(
            !leaves_gaps || !resume && shard == Shard::default(),
            "--fail-fast with several programs leaves gaps among the rows, so it cannot be \
             combined with --resume or --shard"
        );
        let programs = || job.testers.iter().map(Tester::program);
        let mut options = self.program_args.as_typed(job.task);
        options.extend([
            ("problem", job.task.given()),
            ("reference", self.tools.reference.as_ref().map(Program::to_string)),
            ("raw", self.raw.then(String::new)),
            ("exec", Some(programs().map(Program::typed).collect::<Vec<_>>().join(" --exec "))),
            ("fail-fast", leaves_gaps.then(String::new)),
        ]);
        // Run files compare these by their places, so the order is part of the format.
        let named = programs()
            .chain(job.task.comparison.checker().map(Tool::program))
            .flat_map(Program::files);
        let (mut files, mut seen): (Vec<_>, _) =
            (named.chain(job.task.files()).collect(), HashSet::new());
        files.retain(|file| seen.insert(file.clone()));
        Ok(RunPlan {
            kind: CsvKind::Judge,
            headers: &JudgeRow::HEADERS,
            options,
            files,
            corpus: job.corpus,
            reads_answers: true,
            shard,
            rows_per_input: RowsPerInput::Fixed(job.testers.len()),
            csv: self.result_args.csv.as_deref(),
            resume,
            jobs: job.jobs,
        })
    }
}

/// Adds the rows of `file` to a CSV that has so many `columns`.
fn record(
    csv: &RunLog,
    file: &mut JudgedFile,
    programs: &[&Program],
    columns: usize,
) -> io::Result<()> {
    if file.rows.iter().any(JudgeRow::is_failure) && csv.is_kept() {
        thread::sleep(FAILURE_DELAY.saturating_sub(file.finished_at.elapsed()));
    }
    let mut text = RowBuffer::default();
    file.rows.iter().try_for_each(|row| row.write(&mut text, programs[row.program], columns))?;
    csv.add(file.input, std::mem::take(&mut file.bytes_read), file.rows.len() as u64, &text.take()?)
}
