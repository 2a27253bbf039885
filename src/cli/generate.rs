//! `gridmill gen`.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Instant;

use anstyle::Style;
use anyhow::{Result, ensure};

use super::command_line::CommandLine;
use super::console::{BOLD, Console, GOOD, Unit};
use super::problem_choice::{ProblemChoice, ProblemParser, ReferenceOption};
use super::shaping::Shaping;
use super::{Context, Exit, interrupt, summary, values};
use crate::commands::generate::{CorpusSpan, GenRequest, GenSummary, usual_cases_per_file};
use crate::exec::AnyProblem;
use crate::problem::Problem;
use crate::support::files::{is_plain_name, is_standard_stream};
use crate::support::units::{bytes, counted, grouped, printable};
use crate::testgen::{ANSWER_EXTENSIONS, AnswerSpread, AnyGenerator};

const USUAL_SUITE_SEED: u64 = 1;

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
    problem: ProblemChoice,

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
    shaping: Shaping,

    #[command(flatten)]
    reference: ReferenceOption,
}

pub(super) fn run(args: &Args, context: &Context) -> Result<Exit> {
    let (began, console) = (Instant::now(), &context.console);
    let (problem, folder) = (args.problem.load(&args.reference)?, args.folder()?);
    let seed = match args.suite {
        true => args.shaping.seed.unwrap_or(USUAL_SUITE_SEED),
        false => args.shaping.seed()?,
    };
    let generator = (!args.suite)
        .then(|| AnyGenerator::new(&problem, &args.shaping.shape(), seed))
        .transpose()?;
    let span = CorpusSpan {
        files: args.files.unwrap_or(1),
        cases_per_file: args.cases_per_file.unwrap_or_else(|| usual_cases_per_file(&problem)),
        only_file: args.file,
        only_case: args.case,
        is_unique: args.unique,
    };
    let extension = args.answer_extension.as_deref().unwrap_or(ANSWER_EXTENSIONS[0]);
    let request = GenRequest {
        problem: &problem,
        folder,
        prefix: args.prefix.as_deref().unwrap_or(problem.name()),
        answer_extension: (args.with_answers && folder.is_some()).then_some(extension),
        wants_spread: !console.is_quiet(),
        force: args.force,
        command: args.command_line(&problem, seed, span.cases_per_file)?.to_string(),
        jobs: context.jobs(),
    };

    interrupt::tidy_up_on_interrupt(console, None);
    let (bar, shows_bar) =
        (OnceLock::new(), folder.is_some() || !console.shares_terminal_with_results());
    let progress = |done, total| {
        if shows_bar {
            bar.get_or_init(|| console.progress(Some(total), Unit::Items("cases")))
                .set_position(done);
        }
    };
    let written = match &generator {
        Some(generator) => {
            args.shaping.mention_seed(seed, console);
            request.write_corpus(generator, span, &progress)?
        }
        None => request.write_suite(seed, &progress)?,
    };

    console.finish();
    summarise(console, &problem, &written);
    console.say(summary::pace(began.elapsed(), request.jobs, written.cases, "cases"));
    if let Some(record) = written.record {
        console.say(format_args!(
            "the command is recorded in {}",
            printable(&record.to_string_lossy())
        ));
    }
    Ok(Exit::Success)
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

    /// The command that makes the same files in the folder that it is run in.
    fn command_line(
        &self,
        problem: &AnyProblem,
        seed: u64,
        cases_per_file: u64,
    ) -> Result<CommandLine> {
        let problem = match problem {
            AnyProblem::BuiltIn(problem) => problem.name().to_owned(),
            AnyProblem::Own(problem) => std::path::absolute(&problem.path)?.display().to_string(),
        };
        let mut command = CommandLine::new(&["gen", &problem]);
        command.flag("suite", self.suite);
        self.shaping.spell(Some(seed), &mut command);
        command.values("files", self.files);
        command.values("cases-per-file", (!self.suite).then_some(cases_per_file));
        command.values("prefix", &self.prefix);
        command.flag("unique", self.unique);
        command.flag("with-answers", self.with_answers);
        command.values("answer-extension", &self.answer_extension);
        self.reference.spell(&mut command);
        command.values("out", ["."]);
        Ok(command)
    }
}

fn prefix(text: &str) -> Result<String, &'static str> {
    is_plain_name(text)
        .then(|| text.to_owned())
        .ok_or("expected a name without a folder, which begins with neither '.' nor '-'")
}

fn summarise(console: &Console, problem: &AnyProblem, written: &GenSummary) {
    if written.replaced_record {
        console.warn(
            "files of the earlier corpus that are not replaced stay, and are no longer recorded",
        );
    }
    written.many_rejections.iter().for_each(|rejections| console.warn(rejections));
    let (cases, files) = (counted(written.cases, "case"), counted(written.files, "file"));
    console.say(format_args!("{BOLD}{cases} in {files}{BOLD:#}, {}", bytes(written.bytes)));
    problem
        .built_in()
        .into_iter()
        .for_each(|problem| describe_answers(console, problem, &written.spread));
}

fn describe_answers(console: &Console, problem: Problem, spread: &AnswerSpread) {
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
