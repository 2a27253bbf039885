//! `gridmill judge` runs programs on each file of a corpus, records their verdicts, and names their
//! mistakes.

mod diagnosis;
mod findings;
mod groups;
mod kept_output;
mod scores;
mod stage;

use std::collections::HashSet;
use std::path::PathBuf;
use std::time::Duration;
use std::{io, thread};

use anyhow::{Context as _, Result, ensure};

use crate::cli::{
    CommandLine, Context, Exit, PackagePart, ProgramArgs, ReferenceArgs, ResultArgs, TaskInputArgs,
    Unit, name_mistakes, table, values,
};
use crate::exec::{BuildError, Program, Tester, Tool};
use crate::input::corpus::PackageRoot;
use crate::results::{
    CsvKind, JudgeRow, RowBuffer, RowsPerInput, RunFile, RunLog, RunNotes, RunPlan, Shard,
};
use crate::support::files::is_standard_stream;
use crate::support::units::{counted, printable};
use crate::task::{Expectation, Task, TaskSource};
use findings::Findings;
use groups::{Groups, Standing};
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
  gridmill judge tests/ --exec sol.cpp
  gridmill judge contest/maze
  gridmill judge tests.zip --exec 'python3 solution.py' --time-limit 10s --csv verdicts.csv
  gridmill judge tests/ --exec submissions/ --clock cpu --fail-fast
  gridmill judge data/ --raw --exec ./solution --checker './validate {input} {answer} {feedback}'")]
pub(super) struct Args {
    /// Files, folders, archives or a package; `-` is standard input
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,

    /// A program to test: a source file, a command that runs without a shell, or a folder of
    /// programs; repeat it for several [default: a package's submissions]
    #[arg(long, value_name = "CMD")]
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
    tools: ReferenceArgs,
}

pub(super) fn run(args: &Args, context: &Context) -> Result<Exit> {
    let (console, jobs) = (&context.console, context.jobs());
    let (packages, earlier_run) = (PackageRoot::of_each(&args.paths), args.earlier_run());
    let given = if args.raw { Some(&TaskSource::Raw) } else { args.input_args.problem.as_ref() };
    // A run that began without a package's rules goes on without them.
    let follows_package = earlier_run.as_ref().is_none_or(|run| run.option("package").is_some());
    let source = TaskSource::of_paths(given, if follows_package { &packages } else { &[] });
    let task = context.task(source.as_ref(), &[&args.tools, &args.program_args])?;
    if let Some(time) = earlier_run.and_then(|run| values::time(run.option("time-limit")?).ok()) {
        // Deriving it again could give another.
        task.derived_time.as_ref().map(|derived| derived.set(time));
    }
    context.introduce(&task, &[PackagePart::Judging, PackagePart::Tests])?;
    let corpus = context.corpus(&args.paths, &args.input_args.patterns, &task.format)?;
    context.ensure_no_sources(&args.paths, &corpus)?;
    context.warn_of_ignored_packages(&task, &packages, &corpus, PackagePart::Judging)?;
    let Entrants { mut testers, expectations, unbuilt } = args.entrants(&task, context)?;
    context.derive_time_limit(&task, &mut testers)?;

    let groups = task
        .package
        .as_ref()
        .map(|package| Groups::new(package, &corpus, expectations, testers.len()));
    let (fail_fast, keeps_output) = (args.fail_fast, args.keep_output.is_some());
    let job = Job {
        task: &task,
        corpus: &corpus,
        testers: &testers,
        groups,
        fail_fast,
        keeps_output,
        jobs,
    };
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
    let (start, csv) = RunLog::begin(&plan, context.outputs(), &mut |input, row| {
        let earlier = JudgeRow::of_row(row, turns.next()?)?;
        scores[earlier.program].add(&earlier);
        job.groups.iter().for_each(|groups| groups.add(input, &earlier));
        Some(())
    })?;
    start.warnings.iter().for_each(|warning| console.warn(warning));

    let remaining: Vec<_> =
        (0..corpus.inputs.len()).filter(|&input| start.selection.has_input(input)).collect();
    let bar = console.progress(Some(remaining.len() as u64), Unit::Items("files"));
    let push_options = |command: &mut CommandLine| {
        command.values("reference", &args.tools.reference);
        args.program_args.push_args(&task, command);
    };
    let (mut findings, mut new_rows) = (Findings::new(&job, console, &push_options), 0);
    let stage = JudgeStage::new(&job, &remaining, start.hashing, &scores);
    stage.run(kept_output, |mut file| {
        csv.as_ref().map_or(Ok(()), |csv| record(csv, &mut file, &programs, start.columns))?;
        for row in &file.rows {
            scores[row.program].add(row);
            job.groups.iter().for_each(|groups| groups.add(file.input, row));
        }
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

    let has_failure = scores.iter().any(|score| score.first_failure.is_some());
    let has_invalid = scores.iter().any(|score| score.invalid > 0);
    let has_all_tests = task.package.as_ref().is_some_and(|package| {
        package.tests.len() as u64 == files && package.rules.missing_tests.is_none()
    });
    // `--fail-fast` stops only the programs that fail.
    let had_all = |program: usize| {
        has_all_tests && !has_invalid && (is_complete || scores[program].first_failure.is_none())
    };
    let standings = job.groups.as_ref().map(|groups| groups.standings(had_all)).unwrap_or_default();
    if let Some(csv) = csv {
        let names = |score: &Score| {
            score.mistake_names().into_iter().map(str::to_owned).collect::<Vec<_>>()
        };
        let named = programs.iter().zip(&scores).filter(|(_, score)| score.first_failure.is_some());
        let mistakes = named.map(|(program, score)| (program.to_string(), names(score))).collect();
        let standings = programs.iter().zip(&standings).map(|(program, standing)| match standing {
            Standing::Unexpected(why) => (program.typed().to_owned(), Some(why.clone())),
            _ => (program.typed().to_owned(), None),
        });
        csv.annotate(RunNotes {
            stopped_at_failure: !is_complete,
            mistakes,
            unbuilt: unbuilt.clone(),
            standings: standings.collect(),
        })?;
        csv.finish(is_complete)?.inspect(|warning| console.warn(warning));
    }
    console.finish();

    match &standings[..] {
        [] => scores::summarise(console, &scores, files),
        _ => scores::summarise_submissions(console, &scores, &standings, files),
    }
    if !unbuilt.is_empty() {
        let count = counted(unbuilt.len() as u64, "program");
        console.say(format_args!(
            "{count} could not be built, and got no verdicts: {}",
            printable(&unbuilt.join(", "))
        ));
    }
    if let Some(folder) = args.keep_output.as_ref().filter(|_| has_failure) {
        console.say(format_args!(
            "the output of the failing runs is in {}",
            printable(&folder.to_string_lossy())
        ));
    }
    console.mention_resumed(start.resumed);
    if task.package.is_none() {
        console.mention_passed_over(&corpus);
    }
    console.say(console.pace(jobs, new_rows, if scores.len() == 1 { "files" } else { "runs" }));
    let text = match (&job.groups, &scores[..]) {
        (Some(groups), _) => Some(groups.table(&testers, &scores, &standings)),
        (None, [only]) => {
            name_mistakes(&only.mistakes).iter().for_each(|line| console.print_always(line));
            None
        }
        (None, _) => Some(scores::table(&testers, &scores, files)),
    };
    text.map_or(Ok(()), |text| {
        table::print_or_say(&text, plan.csv.is_some_and(is_standard_stream), console)
    })?;
    Ok(match &standings[..] {
        _ if has_invalid => Exit::Trouble,
        [] => Exit::of(has_failure),
        _ => Exit::of(standings.iter().any(|standing| matches!(standing, Standing::Unexpected(_)))),
    })
}

/// The programs of a run.
struct Entrants<'a> {
    testers: Vec<Tester>,
    /// For each tester, if they are a package's submissions.
    expectations: Vec<&'a Expectation>,
    /// The names of the sources that did not compile.
    unbuilt: Vec<String>,
}

impl Args {
    /// The run that `--resume` goes on from. If its run file is damaged, resuming says so later.
    fn earlier_run(&self) -> Option<RunFile> {
        RunFile::load(self.result_args.csv.as_deref().filter(|_| self.result_args.resume)?).ok()
    }

    /// Builds the programs of `--exec`, or else the package's submissions.
    fn entrants<'a>(&self, task: &'a Task, context: &Context) -> Result<Entrants<'a>> {
        let (mut programs, mut expectations) = (context.expand(&self.exec)?, Vec::new());
        if programs.is_empty() {
            let package = task.package.as_ref().context(
                "give a program with --exec; only a package that is given alone has submissions \
                 of its own",
            )?;
            for submission in &package.rules.submissions {
                match submission.program.missing_language() {
                    Some(cause) => context.mention_unfollowed(format!(
                        "the submission {} was not judged: {cause}",
                        submission.program
                    )),
                    None => {
                        programs.push(submission.program.clone());
                        expectations.push(&submission.expectation);
                    }
                }
            }
            ensure!(
                !programs.is_empty(),
                "{task} has no submission that can be run here; give a program with --exec"
            );
        }
        // A package has answer files, so its reference is seldom needed.
        let reference = task.reference.iter().filter(|_| task.package.is_none());
        let tools: Vec<_> = task.comparison.checker().into_iter().chain(reference).collect();
        let mut entrants =
            Entrants { testers: Vec::new(), expectations: Vec::new(), unbuilt: Vec::new() };
        for (index, tester) in context.build(task, &programs, &tools)?.into_iter().enumerate() {
            match tester {
                Err(error) if error.is::<BuildError>() => {
                    context.show_error(&error);
                    entrants.unbuilt.push(programs[index].to_string());
                }
                tester => {
                    entrants.testers.push(tester?);
                    entrants.expectations.extend(expectations.get(index));
                }
            }
        }
        ensure!(!entrants.testers.is_empty(), "no program could be built, so nothing was judged");
        Ok(entrants)
    }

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
            (if job.task.package.is_some() { "package" } else { "problem" }, job.task.given()),
            ("reference", self.tools.reference.as_ref().map(Program::to_string)),
            ("raw", (!job.task.format.has_cases()).then(String::new)),
            ("exec", Some(programs().map(Program::typed).collect::<Vec<_>>().join(" --exec "))),
            ("fail-fast", leaves_gaps.then(String::new)),
        ]);
        // Run files compare the files by their places, so the order is part of the format.
        let mut identities: Vec<_> = job.testers.iter().map(|it| it.identity().clone()).collect();
        identities.extend(job.task.comparison.checker().map(Tool::identity));
        let mut files: Vec<_> = identities.iter().flat_map(|it| it.files.clone()).collect();
        files.extend(job.task.files());
        identities.extend(job.task.tools().map(Tool::identity));
        let builds = identities.into_iter().filter_map(|it| Some((it.name, it.build?))).collect();
        let mut seen = HashSet::new();
        files.retain(|file| seen.insert(file.clone()));
        Ok(RunPlan {
            kind: CsvKind::Judge,
            headers: &JudgeRow::HEADERS,
            options,
            files,
            builds,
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
