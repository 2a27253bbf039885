//! `gridmill gen` writes generated cases to a folder or to standard output.

mod files;

use std::io::Write;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context as _, Result, anyhow, ensure};

use crate::cli::values::{self, ProblemParser};
use crate::cli::{
    BOLD, CommandLine, Console, Context, Exit, GOOD, PLAIN, ShapeArgs, ToolArgs, Unit, breakdown,
};
use crate::results::Output;
use crate::support::files::{is_plain_name, is_standard_stream};
use crate::support::stats::Distribution;
use crate::support::units::{bytes, counted, grouped, printable};
use crate::task::{Cases, Task, TaskSource};
use crate::testgen::{CaseGenerator, Extent, suite, unique_numbers};
use files::FileChunk;
pub(crate) use files::{ANSWER_EXTENSIONS, FilePlan, Folder, FolderPlan};

const DEFAULT_SUITE_SEED: u64 = 1;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gridmill gen bomb-man --files 200 --cases-per-file 50 --out corpus --with-answers
  gridmill gen bomb-man --size 5x5..9x9 --targets 1..4 --unique --prefix small --out corpus
  gridmill gen crafting-mines --family maze --size 1000x1000 --seed 7 > maze.in
  gridmill gen minigolf.toml --suite --out data/secret --with-answers")]
pub(super) struct Args {
    /// The problem to make cases of: its name, or a problem file that ends in .toml
    #[arg(value_parser = ProblemParser)]
    problem: TaskSource,

    /// The folder to write into [default: one file to standard output]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,

    /// How many files [default: 1]
    #[arg(long, value_name = "N", value_parser = values::count())]
    files: Option<u64>,

    /// How many cases in each [default: 10, or what the problem allows]
    #[arg(long, value_name = "N", value_parser = values::count())]
    cases_per_file: Option<u64>,

    /// Begin the files' names with this, so that several calls can fill one folder [default: the problem's name]
    #[arg(long, value_name = "NAME", value_parser = prefix)]
    prefix: Option<String>,

    /// Leave out every case that repeats an earlier one, and make another in its place
    #[arg(long)]
    unique: bool,

    /// Write each file's answers beside it
    #[arg(long)]
    with_answers: bool,

    /// The extension of the answer files [default: ans]
    #[arg(long, value_name = "EXT", value_parser = ANSWER_EXTENSIONS, requires = "with_answers")]
    answer_extension: Option<String>,

    /// Write at most 40 named files that reach the extremes and catch every known mistake
    #[arg(long, conflicts_with_all = ["family", "size", "targets", "density", "files", "cases_per_file", "unique"])]
    suite: bool,

    /// Replace files that are there already
    #[arg(long)]
    force: bool,

    /// Print only this file of what the other options make, counting from 1
    #[arg(long, value_name = "F", value_parser = values::count())]
    #[arg(requires = "seed", conflicts_with_all = ["out", "suite"])]
    file: Option<u64>,

    /// Print only this case: counting within --file, or else through all files
    #[arg(long, value_name = "K", value_parser = values::count())]
    #[arg(requires = "seed", conflicts_with_all = ["out", "suite"])]
    case: Option<u64>,

    #[command(flatten)]
    shape_args: ShapeArgs,

    #[command(flatten)]
    tools: ToolArgs,
}

pub(super) fn run(args: &Args, context: &Context) -> Result<Exit> {
    let (task, folder) =
        (context.task(Some(&args.problem), Some(&args.tools), None)?, args.folder()?);
    let seed = if args.suite {
        args.shape_args.seed.unwrap_or(DEFAULT_SUITE_SEED)
    } else {
        args.shape_args.seed()?
    };
    let cases_per_file = args
        .cases_per_file
        .unwrap_or(task.format.cases_per_input().clamp(DEFAULT_CASES_PER_FILE) as u64);
    let writer = Writer { args, context, task: &task, folder, seed, cases_per_file };
    if writer.answer_extension().is_some() {
        task.ensure_answerable()?;
    }
    if args.suite { writer.write_suite() } else { writer.write_corpus() }?;
    Ok(Exit::Success)
}

/// One run of `gen`.
struct Writer<'a> {
    args: &'a Args,
    context: &'a Context,
    task: &'a Arc<Task>,
    /// `None` is standard output.
    folder: Option<&'a Path>,
    seed: u64,
    cases_per_file: u64,
}

impl Writer<'_> {
    fn write_suite(&self) -> Result<()> {
        let files = suite(self.task, self.seed)?;
        let name =
            |file: u64| format!("{}-{:02}-{}", self.prefix(), file + 1, files[file as usize].0);
        let plan = FilePlan {
            task: self.task,
            files: files.len() as u64,
            cases: &|file| files[file as usize].1.len() as u64,
            cases_per_chunk: None,
            with_answers: self.needs_answers(),
            make: &|file, _| Ok(files[file as usize].1.clone()),
        };
        let total = files.iter().map(|(_, cases)| cases.len() as u64).sum();
        self.write(&plan, total, &name, &format!("{}-suite", self.prefix()))
    }

    fn write_corpus(&self) -> Result<()> {
        let (args, console) = (self.args, &self.context.console);
        let generator = CaseGenerator::new(self.task, &args.shape_args.shape(), self.seed)?;
        args.shape_args.mention_seed(self.seed, console);
        if let Some(rules) = self.task.format.widest_rules() {
            let count = usize::try_from(self.cases_per_file).unwrap_or(usize::MAX);
            rules
                .check_case_count(count)
                .map_err(|cause| anyhow!("with this --cases-per-file, {cause}"))?;
        }
        ensure!(
            args.file.is_none() || args.case <= Some(self.cases_per_file),
            "a file has only {}",
            counted(self.cases_per_file, "case")
        );
        let (skipped, files, per_file) = self.extent().context("that is too many cases")?;
        let total = files * per_file;
        let numbers = args
            .unique
            .then(|| unique_numbers(&generator, skipped + total, self.context.jobs()))
            .transpose()?;
        let make = |file: u64, cases: Range<u64>| -> Result<Cases> {
            let number =
                |index: u64| numbers.as_ref().map_or(index + 1, |numbers| numbers[index as usize]);
            let requests =
                cases.map(|case| (number(skipped + file * per_file + case), Extent::Varied));
            generator.cases(&requests.collect::<Vec<_>>())
        };
        let plan = FilePlan {
            task: self.task,
            files,
            cases: &|_| per_file,
            cases_per_chunk: FilePlan::cases_per_chunk(&generator),
            with_answers: self.needs_answers(),
            make: &make,
        };
        let digits = files.to_string().len().max(3);
        self.write(
            &plan,
            total,
            &|file| format!("{}-{:0digits$}", self.prefix(), file + 1),
            self.prefix(),
        )?;
        generator.many_rejections().inspect(|rejections| console.warn(rejections));
        Ok(())
    }

    /// Writes the `total` cases of `plan`, and then the summary. The record is named after `corpus`.
    fn write(
        &self,
        plan: &FilePlan,
        total: u64,
        name: &(dyn Fn(u64) -> String + Sync),
        corpus: &str,
    ) -> Result<()> {
        let (console, jobs, command) =
            (&self.context.console, self.context.jobs(), self.command_line()?.to_string());
        let create = |path| {
            let (files, answer_extension, force) =
                (plan.files, self.answer_extension(), self.args.force);
            let plan = FolderPlan {
                path,
                files,
                name,
                corpus,
                command: &command,
                answer_extension,
                force,
            };
            Folder::create(plan, self.context.outputs())
        };
        let (mut folder, mut stdout) =
            (self.folder.map(create).transpose()?, Output::stdout().create()?);
        let shows_bar = folder.is_some() || !console.shares_terminal_with_results();
        let bar = shows_bar.then(|| console.progress(Some(total), Unit::Items("cases")));
        let (mut spread, mut size) = (AnswerSpread::default(), 0);
        plan.write(jobs, |chunk| {
            spread.add(&chunk);
            size += chunk.input.len() as u64;
            bar.inspect(|bar| bar.inc(chunk.cases));
            folder
                .as_mut()
                .map_or_else(|| Ok(stdout.write_all(&chunk.input)?), |folder| folder.add(&chunk))
        })?;
        stdout.finish()?;
        console.finish();

        if folder.as_ref().is_some_and(|folder| folder.had_record) {
            console.warn("files of the earlier corpus that are not replaced stay, and are no longer recorded");
        }
        let (cases, files) = (counted(total, "case"), counted(plan.files, "file"));
        console.say(format_args!("{BOLD}{cases} in {files}{BOLD:#}, {}", bytes(size)));
        spread.describe(self.task, console);
        console.say(console.pace(jobs, total, "cases"));
        if let Some(folder) = folder {
            console.say(format_args!(
                "the command is recorded in {}",
                printable(&folder.record().to_string_lossy())
            ));
        }
        Ok(())
    }

    fn prefix(&self) -> &str {
        self.args.prefix.as_deref().unwrap_or(self.task.name())
    }

    /// The extension of the answer files, if there are to be any.
    fn answer_extension(&self) -> Option<&str> {
        let extension = self.args.answer_extension.as_deref().unwrap_or(ANSWER_EXTENSIONS[0]);
        (self.args.with_answers && self.folder.is_some()).then_some(extension)
    }

    /// A solver is quick, so it also runs just for the summary.
    fn needs_answers(&self) -> bool {
        self.answer_extension().is_some()
            || !self.context.console.is_quiet() && self.task.format.is_solvable()
    }

    /// The cases to skip, the files to write, and the cases in each. `None` if that overflows.
    fn extent(&self) -> Option<(u64, u64, u64)> {
        let Args { file, case, files, .. } = *self.args;
        let earlier_files = (file.unwrap_or(1) - 1).checked_mul(self.cases_per_file)?;
        let (skipped, files, per_file) = match (file, case) {
            (_, Some(case)) => (earlier_files.checked_add(case - 1)?, 1, 1),
            (Some(_), None) => (earlier_files, 1, self.cases_per_file),
            (None, None) => (0, files.unwrap_or(1), self.cases_per_file),
        };
        files.checked_mul(per_file)?.checked_add(skipped).map(|_| (skipped, files, per_file))
    }

    /// The command that makes the same files in the folder that it is run in.
    fn command_line(&self) -> Result<CommandLine> {
        let (args, path) = (self.args, self.task.path().map(std::path::absolute).transpose()?);
        let problem = path.map(|path| path.display().to_string()).or(self.task.given());
        let mut command = CommandLine::new("gen", problem);
        command.flag("suite", args.suite);
        args.shape_args.push_args(Some(self.seed), &mut command);
        command.values("files", args.files);
        command.values("cases-per-file", (!args.suite).then_some(self.cases_per_file));
        command.values("prefix", &args.prefix);
        command.flag("unique", args.unique);
        command.flag("with-answers", args.with_answers);
        command.values("answer-extension", &args.answer_extension);
        args.tools.push_args(&mut command);
        command.values("out", ["."]);
        Ok(command)
    }
}

impl Args {
    /// `None` is standard output, which takes only one file.
    fn folder(&self) -> Result<Option<&Path>> {
        let folder = self.out.as_deref().filter(|path| !is_standard_stream(path));
        let flags = [
            (self.suite, "--suite"),
            (self.with_answers, "--with-answers"),
            (self.files > Some(1), "--files"),
        ];
        let is_part = self.file.is_some() || self.case.is_some();
        if let Some((_, flag)) = flags.into_iter().find(|&(is_given, _)| is_given && !is_part) {
            ensure!(
                folder.is_some(),
                "{flag} makes several files, so it needs a folder: give --out"
            );
        }
        Ok(folder)
    }
}

fn prefix(text: &str) -> Result<String, &'static str> {
    is_plain_name(text)
        .then(|| text.to_owned())
        .ok_or("expected a name without a folder, which begins with neither '.' nor '-'")
}

/// A file has this many cases, unless the problem allows fewer or demands more.
const DEFAULT_CASES_PER_FILE: usize = 10;

/// How the answers of a corpus are spread.
#[derive(Default)]
struct AnswerSpread {
    /// A cost has at most ten digits, so these are exact.
    costs: Distribution<10>,
    unreachable: u64,
}

impl AnswerSpread {
    fn add(&mut self, chunk: &FileChunk) {
        for answer in &chunk.answers {
            match answer.cost() {
                Some(cost) => self.costs.add(cost.into()),
                None => self.unreachable += 1,
            }
        }
    }

    fn describe(&self, task: &Task, console: &Console) {
        let Some(problem) = task.format.built_in() else { return };
        let counts =
            [(self.costs.count(), "solved", GOOD), (self.unreachable, "unreachable", PLAIN)];
        console.say(format_args!("answers: {}", breakdown(counts)));
        if self.costs.count() > 1 {
            let [min, lower, median, upper, max] = [0, 25, 50, 75, 100]
                .map(|percent| grouped(self.costs.percentile(percent).unwrap_or(0)));
            let (noun, distinct) =
                (problem.format().cost_noun, grouped(self.costs.buckets().count() as u64));
            console.say(format_args!(
"{noun}s: from {min} to {max}, the middle half from {lower} to {upper}, median {median}; {distinct} different"
));
        }
    }
}
