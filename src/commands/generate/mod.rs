//! `gridmill gen` writes generated cases to a folder or to standard output.

mod files;
mod folder;
mod record;
mod spread;

use std::io::Write;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context as _, Result, anyhow, ensure};

use crate::cli::values::{self, ProblemParser};
use crate::cli::{
    BOLD, CommandLine, Context, Exit, Opened, Purpose, Request, ShapeArgs, ToolArgs, Unit,
};
use crate::problem::Problem;
use crate::results::Output;
use crate::support::files::{is_plain_name, is_standard_stream};
use crate::support::units::{bytes, counted, printable};
use crate::task::{Cases, Task, TaskSource};
use crate::testgen::{CaseGenerator, Extent, ProgramGenerator, suite, unique_numbers};
use files::FilePlan;
use folder::{ANSWER_EXTENSIONS, Folder, FolderPlan};
use record::Record;
use spread::AnswerSpread;

const DEFAULT_SUITE_SEED: u64 = 1;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gridmill gen bomb-man --files 200 --cases-per-file 50 --out corpus --with-answers
  gridmill gen bomb-man --size 5x5..9x9 --targets 1..4 --unique --prefix small --out corpus
  gridmill gen crafting-mines --family maze --size 1000x1000 --seed 7 > maze.in
  gridmill gen minigolf.toml --suite --out data/secret --with-answers
  gridmill gen --generator 'gen.py {seed} {size}' --size 1..1000 --files 20 --out tests")]
pub(super) struct Args {
    /// The problem to make cases of: its name, a problem file that ends in .toml, or a package. It
    /// may be left out with --generator
    #[arg(value_parser = ProblemParser, required_unless_present = "generator")]
    problem: Option<TaskSource>,

    /// The folder to write into [default: one file to standard output]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,

    /// How many files the corpus should have. If the folder already has some of them, only the
    /// missing ones are written [default: 1]
    #[arg(long, value_name = "N", value_parser = values::count())]
    files: Option<u64>,

    /// How many cases each file holds [default: 10, or what the problem allows]
    #[arg(long, value_name = "N", value_parser = values::count())]
    cases_per_file: Option<u64>,

    /// Name the files NAME-001.in and so on, so that several corpora can share a folder
    /// [default: the problem's name]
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

    /// Write a ready test set: at most 40 files that cover the edge cases, such as a single row,
    /// and catch every known mistake
    #[arg(long, conflicts_with_all = ["family", "size", "targets", "density"])]
    #[arg(conflicts_with_all = ["files", "cases_per_file", "unique"])]
    suite: bool,

    /// Replace the files that are there already, instead of adding to them
    #[arg(long)]
    force: bool,

    /// Print only file number F of the corpus, counting from 1, and write no folder
    #[arg(long, value_name = "F", value_parser = values::count())]
    #[arg(requires = "seed", conflicts_with_all = ["out", "suite"])]
    file: Option<u64>,

    /// Print only case number K of --file. Without --file, K counts the cases of the whole corpus
    #[arg(long, value_name = "K", value_parser = values::count())]
    #[arg(requires = "seed", conflicts_with_all = ["out", "suite"])]
    case: Option<u64>,

    #[command(flatten)]
    shape_args: ShapeArgs,

    #[command(flatten)]
    tools: ToolArgs,
}

pub(super) fn run(args: &Args, context: &Context) -> Result<Exit> {
    let Opened { task, .. } = context.open(Request {
        problem: args.problem.as_ref(),
        options: &[&args.tools],
        ..Request::new(Purpose::Generate)
    })?;
    let folder = args.folder()?;
    ensure!(
        task.generator.is_none() || args.cases_per_file.is_none(),
        "a generator prints a whole file, so --cases-per-file has no effect"
    );
    let prefix = args.prefix.as_deref().unwrap_or(&task.name);
    let corpus = if args.suite { format!("{prefix}-suite") } else { prefix.to_owned() };
    let record = folder.map(|folder| Record::read(folder, &corpus)).transpose()?;
    let recorded_seed = record.as_ref().filter(|_| !args.force).and_then(Record::seed);
    let seed = match args.shape_args.seed.or(recorded_seed) {
        Some(seed) => seed,
        None if args.suite => DEFAULT_SUITE_SEED,
        None => args.shape_args.seed()?,
    };
    let cases_per_file = args
        .cases_per_file
        .or(task.generator.as_ref().map(|_| 1))
        .unwrap_or(task.format.cases_per_input().clamp(DEFAULT_CASES_PER_FILE) as u64);
    let writer = Writer {
        args,
        context,
        task: &task,
        folder: folder.zip(record.as_ref()),
        prefix,
        seed,
        cases_per_file,
    };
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
    folder: Option<(&'a Path, &'a Record)>,
    /// What the files' names begin with.
    prefix: &'a str,
    seed: u64,
    cases_per_file: u64,
}

/// Which cases of the corpus are written.
struct CaseRange {
    /// The cases before them.
    skipped: u64,
    files: u64,
    per_file: u64,
}

impl Writer<'_> {
    fn write_suite(&self) -> Result<()> {
        let files = suite(self.task, self.seed)?;
        let name =
            |file: u64| format!("{}-{:02}-{}", self.prefix, file + 1, files[file as usize].0);
        let plan = FilePlan {
            task: self.task,
            files: files.len() as u64,
            cases: &|file| files[file as usize].1.len() as u64,
            cases_per_chunk: None,
            with_answers: self.needs_answers(),
            make: &|file, _| Ok(files[file as usize].1.clone()),
        };
        // A file is named after its family, as in `maze` or `open-20x20-with-8`.
        let families = |file: u64| {
            let name = &files[file as usize].0;
            let is_size = |rest: &str| rest.starts_with(|it: char| it.is_ascii_digit());
            let is_its = |family: &&str| match name.strip_prefix(family) {
                Some(rest) => rest.is_empty() || rest.strip_prefix('-').is_some_and(is_size),
                None => false,
            };
            let all = self.task.format.built_in().into_iter().flat_map(Problem::families);
            all.map(|family| family.name).filter(is_its).collect()
        };
        self.write(&plan, &name, &families)
    }

    fn write_corpus(&self) -> Result<()> {
        let args = self.args;
        let console = &self.context.console;
        let generator = CaseGenerator::new(self.task, &args.shape_args.shape(), self.seed)?;
        args.shape_args.mention_seed(self.seed, console);
        if let Some(rules) =
            self.task.format.widest_rules().filter(|_| generator.program().is_none())
        {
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
        let CaseRange { skipped, files, per_file } =
            self.case_range().context("that is too many cases")?;
        let numbers = args
            .unique
            .then(|| unique_numbers(&generator, skipped + files * per_file, self.context.jobs()))
            .transpose()?;
        let index = |file: u64, case: u64| skipped + file * per_file + case;
        let number =
            |index: u64| numbers.as_ref().map_or(index + 1, |numbers| numbers[index as usize]);
        let make = |file: u64, cases: Range<u64>| -> Result<Cases> {
            let request = |index: u64| (number(index), self.extent_of(index, &generator));
            let requests = cases.map(|case| request(index(file, case)));
            generator.cases(&requests.collect::<Vec<_>>())
        };
        // Only `solve` asks for families, so they are recorded only for the built-in problems.
        let has_families = self.task.format.is_solvable() && generator.program().is_none();
        let families = |file: u64| {
            // One round of turns tells them all, unless `--unique` has left cases out.
            let round = if args.unique { per_file } else { generator.families.len() as u64 };
            let cases = if has_families { round.min(per_file) } else { 0 };
            (0..cases).map(|case| generator.family_of(number(index(file, case))).name).collect()
        };
        let plan = FilePlan {
            task: self.task,
            files,
            cases: &|_| per_file,
            cases_per_chunk: FilePlan::cases_per_chunk(&generator),
            with_answers: self.needs_answers(),
            make: &make,
        };
        let digits = self.folder.map_or(0, |(_, record)| record.digits(files));
        self.write(&plan, &|file| format!("{}-{:0digits$}", self.prefix, file + 1), &families)?;
        generator.review().inspect(|rejections| console.warn(rejections));
        Ok(())
    }

    /// Writes the files of `plan`, and then the summary. See [`FolderPlan`] for `name` and
    /// `families`.
    fn write(
        &self,
        plan: &FilePlan,
        name: &(dyn Fn(u64) -> String + Sync),
        families: &(dyn Fn(u64) -> Vec<&'static str> + Sync),
    ) -> Result<()> {
        let console = &self.context.console;
        let jobs = self.context.jobs();
        let command = self.command_line()?.to_string();
        let create = |(path, record)| {
            let plan = FolderPlan {
                path,
                record,
                files: plan.files,
                name,
                families,
                command: &command,
                answer_extension: self.answer_extension(),
                force: self.args.force,
            };
            Folder::create(plan, self.context.outputs())
        };
        let mut folder = self.folder.map(create).transpose()?;
        let only = folder.as_ref().and_then(Folder::incomplete_files);
        let mut stdout = Output::stdout().create()?;
        let shows_bar = folder.is_some() || !console.shares_terminal_with_results();
        let total = only.as_ref().map_or(plan.files, |files| files.len() as u64) * (plan.cases)(0);
        let bar = shows_bar.then(|| console.progress(Some(total), Unit::Items("cases")));
        let mut spread = AnswerSpread::default();
        let mut size = 0;
        let mut cases = 0;
        let mut files = 0;
        plan.write(only.as_deref(), jobs, |chunk| {
            bar.inspect(|bar| bar.inc(chunk.cases));
            let is_new = match &mut folder {
                Some(folder) => folder.add(&chunk)?,
                None => stdout.write_all(&chunk.input).map(|()| true)?,
            };
            if is_new {
                spread.add(&chunk, self.answer_extension().is_some());
                size += chunk.input.len() as u64;
                cases += chunk.cases;
                files += u64::from(chunk.ends_file);
            }
            Ok(())
        })?;
        stdout.finish()?;
        console.finish();

        if files > 0 {
            let written = format!("{} in {}", counted(cases, "case"), counted(files, "file"));
            console.say(format_args!("{BOLD}{written}{BOLD:#}, {}", bytes(size)));
            spread.describe(self.task, console);
            console.say(console.pace(jobs, cases, "cases"));
        }
        let Some((folder, (_, record))) = folder.zip(self.folder) else { return Ok(()) };
        if files < plan.files {
            let kept = counted(plan.files - files, "file");
            console.say(format_args!("kept {kept} that the folder already had"));
        }
        if folder.edited > 0 {
            console.warn(format_args!(
                "{} in the folder differed from what this command makes, and got no new answer \
                 file; --force replaces every file",
                counted(folder.edited, "input")
            ));
        }
        if self.args.force && record.exists() && record.files() > plan.files {
            console.warn(
                "files of the earlier corpus that are not replaced stay, and are no longer \
                 recorded",
            );
        }
        let record = record.path.to_string_lossy();
        console.say(format_args!("the command is recorded in {}", printable(&record)));
        Ok(())
    }

    /// How large the `index`th case is, from 0. The files of a user's generator are spread over its
    /// sizes.
    fn extent_of(&self, index: u64, generator: &CaseGenerator) -> Extent {
        let Some(sizes) =
            generator.program().filter(|_| !self.args.unique).map(ProgramGenerator::size_range)
        else {
            return Extent::Varied;
        };
        let last = u128::from(self.args.files.unwrap_or(1) - 1);
        let above =
            ((sizes.max - sizes.min) as u128 * u128::from(index).min(last)).checked_div(last);
        above.map_or(Extent::Full, |above| Extent::About(sizes.min + above as usize))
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

    /// `None` if the number of cases overflows.
    fn case_range(&self) -> Option<CaseRange> {
        let Args { file, case, files, .. } = *self.args;
        let per_file = self.cases_per_file;
        let skipped = (file.unwrap_or(1) - 1).checked_mul(per_file)?;
        let range = match (file, case) {
            (_, Some(case)) => {
                CaseRange { skipped: skipped.checked_add(case - 1)?, files: 1, per_file: 1 }
            }
            (Some(_), None) => CaseRange { skipped, files: 1, per_file },
            (None, None) => CaseRange { skipped, files: files.unwrap_or(1), per_file },
        };
        range.files.checked_mul(range.per_file)?.checked_add(range.skipped)?;
        Some(range)
    }

    /// The command that makes the same files in the folder that it is run in.
    fn command_line(&self) -> Result<CommandLine> {
        let args = self.args;
        let path = self.task.path.as_ref().map(std::path::absolute).transpose()?;
        let problem = path.map(|path| path.display().to_string()).or(self.task.given());
        let mut command = CommandLine::new("gen", problem);
        command.flag("suite", args.suite);
        args.shape_args.push_args(self.task, Some(self.seed), &mut command);
        command.values("files", args.files);
        command.values(
            "cases-per-file",
            (!args.suite && self.task.generator.is_none()).then_some(self.cases_per_file),
        );
        command.values("prefix", &args.prefix);
        command.flag("unique", args.unique);
        command.flag("with-answers", args.with_answers);
        command.values("answer-extension", &args.answer_extension);
        args.tools.push_args(false, &mut command);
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
