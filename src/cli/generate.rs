//! `gridmill gen`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anstyle::Style;
use anyhow::{Context as _, Result, ensure};

use super::command_line::CommandLine;
use super::console::{BOLD, Console, GOOD, Unit};
use super::shaping::Shaping;
use super::{Context, Exit, interrupt, summary, values};
use crate::problem::Problem;
use crate::results::output::{Output, OutputGuard, OutputKind};
use crate::support::files::is_standard_stream;
use crate::support::units::{bytes, counted, grouped, printable};
use crate::testgen::{ANSWER_EXTENSIONS, Cases, Folder, Spread, suite};

/// Unless the contest allows fewer.
const USUAL_CASES_PER_FILE: u64 = 10;
const USUAL_SUITE_SEED: u64 = 1;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gridmill gen bomb-man --files 200 --cases-per-file 50 --out corpus --with-answers
  gridmill gen crafting-mines --family maze --size 1000x1000 --seed 7 > maze.in
  gridmill gen crafting-mines --suite --out data/secret --with-answers")]
pub(super) struct Args {
    /// The problem to make cases of
    #[arg(value_parser = values::problem())]
    problem: Problem,

    /// The folder to write into [default: one file to standard output]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,

    /// How many files [default: 1]
    #[arg(long, value_name = "N", value_parser = values::count())]
    files: Option<u64>,

    /// How many cases in each [default: 10, or fewer if the contest has fewer]
    #[arg(long, value_name = "N", value_parser = values::count())]
    cases_per_file: Option<u64>,

    /// Write each file's answers beside it
    #[arg(long)]
    with_answers: bool,

    /// The extension of the answer files [default: ans]
    #[arg(long, value_name = "EXT", value_parser = ANSWER_EXTENSIONS, requires = "with_answers")]
    answer_extension: Option<String>,

    /// Write at most 40 named files that catch every known mistake and reach the extremes
    #[arg(long, conflicts_with_all = ["family", "size", "targets", "density", "files", "cases_per_file"])]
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
    shaping: Shaping,
}

pub(super) fn run(args: &Args, context: &Context) -> Result<Exit> {
    let problem = args.problem;
    let is_part = args.file.is_some() || args.case.is_some();
    let flags = [
        (args.suite, "--suite"),
        (args.with_answers, "--with-answers"),
        (args.files > Some(1), "--files"),
    ];
    if let Some((_, flag)) = flags.into_iter().find(|&(is_given, _)| is_given && !is_part) {
        ensure!(
            args.folder().is_some(),
            "{flag} makes several files, so it needs a folder: give --out"
        );
    }
    let with_answers = args.with_answers || !context.console.is_quiet();
    if args.suite {
        let seed = args.shaping.seed.unwrap_or(USUAL_SUITE_SEED);
        let files = suite(problem, seed)?;
        let make = &|file, case| files[file as usize].1[case as usize].clone();
        let (per_file, area) =
            (problem.format().contest.cases, problem.format().contest.side.pow(2));
        let cases =
            Cases { problem, files: files.len() as u64, per_file, area, with_answers, make };
        let stem = |file| format!("{problem}-{:02}-{}", file + 1, files[file as usize].0);
        return args.write(&cases, &stem, seed, context);
    }

    let generator = args.shaping.generator(problem, &context.console)?;
    let (skipped, files, per_file) = args.span().context("that is too many cases")?;
    ensure!(
        args.file.is_none() || args.case <= Some(args.per_file()),
        "a file has only {}",
        counted(args.per_file(), "case")
    );
    let make = &|file, case| generator.case(skipped + file * per_file + case + 1);
    let cases = Cases {
        problem,
        files,
        per_file,
        area: generator.largest_size().area(),
        with_answers,
        make,
    };
    let digits = files.to_string().len().max(3);
    args.write(
        &cases,
        &|file| format!("{problem}-{:0digits$}", file + 1),
        generator.seed(),
        context,
    )
}

impl Args {
    fn folder(&self) -> Option<&Path> {
        self.out.as_deref().filter(|path| !is_standard_stream(path))
    }

    fn per_file(&self) -> u64 {
        self.cases_per_file.unwrap_or(USUAL_CASES_PER_FILE.min(self.problem.format().contest.cases))
    }

    /// The cases to skip, the files to write, and the cases in each.
    fn span(&self) -> Option<(u64, u64, u64)> {
        let earlier_files = (self.file.unwrap_or(1) - 1).checked_mul(self.per_file())?;
        let (skipped, files, per_file) = match (self.file, self.case) {
            (_, Some(case)) => (earlier_files.checked_add(case - 1)?, 1, 1),
            (Some(_), None) => (earlier_files, 1, self.per_file()),
            (None, None) => (0, self.files.unwrap_or(1), self.per_file()),
        };
        files.checked_mul(per_file)?.checked_add(skipped).map(|_| (skipped, files, per_file))
    }

    fn write(
        &self,
        cases: &Cases,
        stem: &(dyn Fn(u64) -> String + Sync),
        seed: u64,
        context: &Context,
    ) -> Result<Exit> {
        let (began, console, total) =
            (Instant::now(), &context.console, cases.files * cases.per_file);
        interrupt::tidy_up_on_interrupt(console, None);
        let extension = self
            .with_answers
            .then(|| self.answer_extension.as_deref().unwrap_or(ANSWER_EXTENSIONS[0]));
        // It is hidden, since tools that read a folder of tests stumble over other files.
        let name = format!(".{}{}.gen", self.problem, if self.suite { "-suite" } else { "" });
        let record = self.folder().map(|path| path.join(name));
        if let Some(earlier) = record.as_deref().filter(|record| record.exists()) {
            ensure!(
                self.force,
                "{} records an earlier corpus; choose another --out, or use --force",
                earlier.display()
            );
            console.warn("files of the earlier corpus that are not replaced stay, and are no longer recorded");
        }
        let create = |path| Folder::create(path, cases.files, stem, extension, self.force);
        let mut folder = self.folder().map(create).transpose()?;
        if let Some(record) = &record {
            OutputGuard::default()
                .claim(record, OutputKind::Text)?
                .save(format!("{}\n", self.spell(seed)).as_bytes())?;
        }

        let shows_bar = folder.is_some() || !console.shares_terminal_with_results();
        let bar = shows_bar.then(|| console.progress(Some(total), Unit::Items("cases")));
        let (mut stdout, mut spread, mut size) = (Output::stdout().create()?, Spread::default(), 0);
        cases.write(context.jobs(), |piece| {
            piece.answers.iter().for_each(|&answer| spread.add(answer));
            size += piece.input.len() as u64;
            bar.inspect(|bar| bar.inc(piece.cases));
            folder
                .as_mut()
                .map_or_else(|| Ok(stdout.write_all(&piece.input)?), |folder| folder.add(&piece))
        })?;
        stdout.finish()?;

        console.finish();
        let (count, files) = (counted(total, "case"), counted(cases.files, "file"));
        console.say(format_args!("{BOLD}{count} in {files}{BOLD:#}, {}", bytes(size)));
        describe(console, self.problem, &spread);
        console.say(summary::pace(began.elapsed(), context.jobs(), total, "cases"));
        if let Some(record) = record {
            console.say(format_args!(
                "the command is recorded in {}",
                printable(&record.to_string_lossy())
            ));
        }
        Ok(Exit::Success)
    }

    /// The command that makes the same files in the folder that it is run in.
    fn spell(&self, seed: u64) -> CommandLine {
        let mut command = CommandLine::new(&["gen", self.problem.name()]);
        command.flag("suite", self.suite);
        self.shaping.spell(Some(seed), &mut command);
        command.values("files", self.files);
        command.values("cases-per-file", (!self.suite).then(|| self.per_file()));
        command.flag("with-answers", self.with_answers);
        command.values("answer-extension", &self.answer_extension);
        command.values("out", ["."]);
        command
    }
}

fn describe(console: &Console, problem: Problem, spread: &Spread) {
    let counts =
        [(spread.solved(), "solved", GOOD), (spread.unreachable, "unreachable", Style::new())];
    console.say(format_args!("answers: {}", summary::breakdown(counts)));
    if let Some(quartiles) = spread.quartiles().filter(|_| spread.solved() > 1) {
        let [least, lower, median, upper, most] = quartiles.map(|cost| grouped(cost.into()));
        let (noun, distinct) = (problem.format().cost_noun, grouped(spread.distinct()));
        console.say(format_args!(
            "{noun}s: from {least} to {most}, the middle half from {lower} to {upper}, median {median}; {distinct} different"
        ));
    }
}
