//! `gridmill gen` writes generated cases to a folder or to standard output.

mod files;
mod folder;
mod record;
mod spread;

use std::io::Write;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context as _, Result, anyhow, bail, ensure};

use crate::cli::values::{self, ProblemParser};
use crate::cli::{
    BOLD, CommandLine, Context, Exit, Opened, Purpose, Request, ShapeArgs, ToolArgs, Unit,
};
use crate::results::Output;
use crate::support::files::{is_plain_name, is_standard_stream};
use crate::support::units::{bytes, counted};
use crate::task::{Cases, Task, TaskSource};
use crate::testgen::{CaseGenerator, Extent, suite, unique_numbers};
use files::FilePlan;
use folder::{ANSWER_EXTENSIONS, Folder};
use record::Record;
use spread::AnswerSpread;

const DEFAULT_SUITE_SEED: u64 = 1;

/// A file has this many cases, unless the problem allows fewer or demands more.
const DEFAULT_CASES_PER_FILE: usize = 10;

/// A thread makes about this many cells at a time.
const CHUNK_CELLS: usize = 1 << 18;
const MAX_CHUNK_CASES: usize = 1024;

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
    let cases_per_file = match args.cases_per_file {
        Some(count) => count,
        None if task.generator.is_some() => 1,
        None => task.format.cases_per_input().clamp(DEFAULT_CASES_PER_FILE) as u64,
    };
    let writer = Writer { args, context, task: &task, record, prefix, seed, cases_per_file };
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
    /// That of the folder. Without one, the file goes to standard output.
    record: Option<Record>,
    /// What the files' names begin with.
    prefix: &'a str,
    seed: u64,
    cases_per_file: u64,
}

impl Writer<'_> {
    fn write_suite(&self) -> Result<()> {
        let tests = suite(self.task, self.seed)?;
        let test = |file: u64| &tests[file as usize];
        self.write(&FilePlan {
            task: self.task,
            files: tests.len() as u64,
            name: &|file| format!("{}-{:02}-{}", self.prefix, file + 1, test(file).name),
            families: &|file| Vec::from_iter(test(file).family),
            cases: &|file| test(file).cases.len() as u64,
            cases_per_chunk: u64::MAX,
            answer_extension: self.answer_extension(),
            make: &|file, _| Ok(test(file).cases.clone()),
        })
    }

    fn write_corpus(&self) -> Result<()> {
        let args = self.args;
        let console = &self.context.console;
        let generator = CaseGenerator::new(self.task, &args.shape_args.shape(), self.seed)?;
        args.shape_args.mention_seed(self.seed, console);
        let has_families = self.task.generator.is_none();
        if has_families && let Some(rules) = self.task.format.widest_rules() {
            let count = usize::try_from(self.cases_per_file).unwrap_or(usize::MAX);
            rules
                .check_case_count(count)
                .map_err(|it| anyhow!("with this --cases-per-file, {it}"))?;
        }
        ensure!(
            args.file.is_none() || args.case <= Some(self.cases_per_file),
            "a file has only {}",
            counted(self.cases_per_file, "case")
        );
        let files = if args.is_part() { 1 } else { args.files.unwrap_or(1) };
        let per_file = if args.case.is_some() { 1 } else { self.cases_per_file };
        let last = self.last_case().context("that is too many cases")?;
        let skipped = last - files * per_file;
        let unique = || unique_numbers(&generator, last, self.context.jobs());
        let numbers = args.unique.then(unique).transpose()?;
        let index = |file: u64, case: u64| skipped + file * per_file + case;
        let number =
            |index: u64| numbers.as_ref().map_or(index + 1, |numbers| numbers[index as usize]);
        let make = |file: u64, cases: Range<u64>| -> Result<Cases> {
            let request = |index: u64| (number(index), self.extent_of(index, &generator));
            let requests = cases.map(|case| request(index(file, case)));
            generator.cases(&requests.collect::<Vec<_>>())
        };
        let is_built_in = has_families && self.task.format.is_solvable();
        let families = |file: u64| {
            // One round of turns tells them all, unless `--unique` has left cases out.
            let round = if args.unique { per_file } else { generator.families.len() as u64 };
            // Only `solve` asks for families, so they are recorded only for the built-in problems.
            let cases = if is_built_in { round.min(per_file) } else { 0 };
            (0..cases).map(|case| generator.family_of(number(index(file, case))).name).collect()
        };
        let per_chunk = generator.cases_within(CHUNK_CELLS).clamp(1, MAX_CHUNK_CASES);
        let digits = self.record.as_ref().map_or(0, |record| record.digits(files));
        self.write(&FilePlan {
            task: self.task,
            files,
            name: &|file| format!("{}-{:0digits$}", self.prefix, file + 1),
            families: &families,
            cases: &|_| per_file,
            // A validator and a reference need a whole file at once.
            cases_per_chunk: if is_built_in { per_chunk as u64 } else { u64::MAX },
            answer_extension: self.answer_extension(),
            make: &make,
        })?;
        generator.review().inspect(|rejections| console.warn(rejections));
        Ok(())
    }

    /// Writes the files of `plan`, and then the summary.
    fn write(&self, plan: &FilePlan) -> Result<()> {
        let console = &self.context.console;
        let command = self.command_line()?.to_string();
        let create =
            |record| Folder::create(plan, record, self.context.outputs(), command, self.args.force);
        let mut folder = self.record.as_ref().map(create).transpose()?;
        let only = folder.as_ref().and_then(Folder::incomplete_files);
        let mut stdout = Output::stdout().create()?;
        let shows_bar = folder.is_some() || !console.shares_terminal_with_results();
        let total = only.as_ref().map_or(plan.files, |files| files.len() as u64) * (plan.cases)(0);
        let bar = shows_bar.then(|| console.progress(Some(total), Unit::Items("cases")));
        let mut spread = AnswerSpread::default();
        let mut size = 0;
        let mut cases = 0;
        let mut files = 0;
        plan.write(only.as_deref(), self.context, |chunk| {
            bar.inspect(|bar| bar.inc(chunk.cases));
            let is_new = match &mut folder {
                Some(folder) => folder.add(&chunk)?,
                None => stdout.write_all(&chunk.input).map(|()| true)?,
            };
            if is_new {
                spread.add(&chunk, plan.answer_extension.is_some());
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
            console.say(console.pace(self.context.jobs(), cases, "cases"));
        }
        folder.inspect(|folder| folder.summarise(files, console));
        Ok(())
    }

    /// How large the `index`th case is, from 0. The files of a user's generator are spread over its
    /// sizes.
    fn extent_of(&self, index: u64, generator: &CaseGenerator) -> Extent {
        let Some(program) = generator.program().filter(|_| !self.args.unique) else {
            return Extent::Varied;
        };
        let sizes = program.size_range();
        let last = u128::from(self.args.files.unwrap_or(1) - 1);
        let above =
            ((sizes.max - sizes.min) as u128 * u128::from(index).min(last)).checked_div(last);
        above.map_or(Extent::Full, |above| Extent::About(sizes.min + above as usize))
    }

    /// The extension of the answer files, if there are to be any.
    fn answer_extension(&self) -> Option<&str> {
        let extension = self.args.answer_extension.as_deref().unwrap_or(ANSWER_EXTENSIONS[0]);
        (self.args.with_answers && self.record.is_some()).then_some(extension)
    }

    /// The number of the last case to write, from 1. `None` if it overflows.
    fn last_case(&self) -> Option<u64> {
        let Args { file, case, files, .. } = *self.args;
        match case {
            Some(case) => {
                (file.unwrap_or(1) - 1).checked_mul(self.cases_per_file)?.checked_add(case)
            }
            None => file.or(files).unwrap_or(1).checked_mul(self.cases_per_file),
        }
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
        let has_cases = !args.suite && self.task.generator.is_none();
        command.values("cases-per-file", has_cases.then_some(self.cases_per_file));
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
    /// Whether only one file or case of the corpus is to be printed.
    fn is_part(&self) -> bool {
        self.file.is_some() || self.case.is_some()
    }

    /// `None` is standard output, which takes only one file.
    fn folder(&self) -> Result<Option<&Path>> {
        let folder = self.out.as_deref().filter(|path| !is_standard_stream(path));
        let flags = [
            (self.suite, "--suite"),
            (self.with_answers, "--with-answers"),
            (self.files > Some(1), "--files"),
        ];
        let needs = flags.into_iter().find(|&(is_given, _)| is_given && !self.is_part());
        if let (Some((_, flag)), None) = (needs, folder) {
            bail!("{flag} makes several files, so it needs a folder: give --out");
        }
        Ok(folder)
    }
}

fn prefix(text: &str) -> Result<String, &'static str> {
    is_plain_name(text)
        .then(|| text.to_owned())
        .ok_or("expected a name without a folder, which begins with neither '.' nor '-'")
}
