//! `gridmill pick` turns chosen cases of a corpus into inputs of their own.
//!
//! [`selection`] says which cases of which files are wanted. Each file is then read once, up to
//! its last wanted case, and the cases go to a [`destination`] one at a time.

mod destination;
mod selection;

use std::borrow::Cow;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use twox_hash::XxHash3_128;

use crate::cli::{BOLD, Console, Context, Exit, ReferenceArgs, TaskInputArgs, Unit, values};
use crate::input::corpus::{Input, PackageRoot};
use crate::results::{CaseRow, ResultCsv, RunFile};
use crate::support::files::is_standard_stream;
use crate::support::units::{counted, grouped, printable};
use crate::task::{Cases, InputFormat, TaskSource};
use destination::{CaseFolder, Destination, OneInput};
use selection::{CaseNumbers, RowFilter, Sources};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gridmill pick big.in --case 46 > small.in
  gridmill pick --results verdicts.csv --failed --out failed --with-answers
  gridmill pick --results results.csv --slowest 10 --out slow
  gridmill pick corpus --unique --out distinct")]
pub(super) struct Args {
    /// Files, folders or archives; `-` or none is standard input
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// Take only this case of each file, counting from 1; repeat it for several
    #[arg(long, value_name = "K", value_parser = values::count(), value_delimiter = ',')]
    case: Vec<u64>,

    /// Take the cases that the columns `file` and `case` of this CSV name; `-` is standard input
    #[arg(long, value_name = "CSV", conflicts_with_all = ["paths", "case", "include", "exclude"])]
    results: Option<PathBuf>,

    /// Keep only the rows that are failures, such as wrong answers and time-outs
    #[arg(long, requires = "results", conflicts_with = "paths")]
    failed: bool,

    /// Keep only the N slowest rows
    #[arg(long, value_name = "N", value_parser = values::count())]
    #[arg(requires = "results", conflicts_with = "paths")]
    slowest: Option<u64>,

    /// Keep only the first of identical cases
    #[arg(long)]
    unique: bool,

    /// Write each case as a file in this folder, instead of printing all as one input
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,

    /// Solve each case, and write its answer beside it
    #[arg(long, requires = "out")]
    with_answers: bool,

    #[command(flatten)]
    input_args: TaskInputArgs,

    #[command(flatten)]
    tools: ReferenceArgs,
}

pub(super) fn run(args: &Args, context @ Context { console, .. }: &Context) -> Result<Exit> {
    let out = args.out.as_deref().filter(|folder| !is_standard_stream(folder));
    ensure!(out.is_some() || !args.with_answers, "--with-answers needs --out to be a folder");
    let results = args.results.as_deref().map(ResultCsv::of_any_kind).transpose()?;
    let is_raw = results.as_ref().and_then(ResultCsv::summary).is_some_and(RunFile::is_raw);
    let source = args.input_args.problem.as_ref().or(is_raw.then_some(&TaskSource::Raw));
    let source = TaskSource::of_paths(source, &PackageRoot::of_each(&args.paths));
    let task = context.task(source.as_ref(), &[&args.tools])?;
    if args.with_answers && task.format.has_cases() {
        task.ensure_answerable()?;
    }
    context.outputs().protect_inputs(args.results.clone());
    let filter = RowFilter { failed: args.failed, slowest: args.slowest };
    let sources = match &results {
        Some(csv) => Sources::from_results(csv, filter, &task.format, context)?,
        None => Sources::numbered(
            context.corpus(&args.paths, &args.input_args.patterns, &task.format)?,
            &args.case,
        ),
    };
    let destination: Box<dyn Destination> = match out {
        Some(folder) => Box::new(CaseFolder::new(
            folder,
            &sources.corpus,
            args.with_answers.then_some(&task),
            context,
        )),
        None => Box::new(OneInput::new(console)),
    };
    let (seen, counts) = (args.unique.then(HashSet::new), Counts::default());
    let mut picker = Picker { console, format: &task.format, destination, seen, counts };
    // A bar would be torn by cases on the same terminal.
    let shows_bar = out.is_some() || !console.shares_terminal_with_results();
    let bar = shows_bar
        .then(|| console.progress(Some(sources.corpus.inputs.len() as u64), Unit::Items("files")));
    let inputs = &sources.corpus.inputs;
    let changed =
        results.as_ref().map(|csv| changed_inputs(csv, inputs, console)).unwrap_or_default();
    let mut max_cases = 0;
    for (input, wanted) in sources.iter().filter(|(input, _)| !changed.contains(&input.name())) {
        max_cases = max_cases.max(picker.pick_from(input, wanted, args.results.is_some())?);
        bar.inspect(|bar| bar.inc(1));
    }
    if let Some(case) = sources.numbers_for_all().and_then(|all| all.first_after(max_cases)) {
        console.error(format_args!("no input has a case {case}"));
    }
    picker.destination.finish(picker.counts.cases)?;
    console.finish();
    picker.counts.summarise(console, out, results.and_then(|csv| csv.shortfall()));
    console.mention_passed_over(&sources.corpus);
    Ok(Exit::Success)
}

/// The names of the `inputs` that are no longer those of the run of `csv`. It reports them, and
/// warns where it cannot be sure.
fn changed_inputs<'a>(
    csv: &ResultCsv,
    inputs: &'a [Input],
    console: &Console,
) -> HashSet<Cow<'a, str>> {
    let newer = inputs.iter().filter(|input| csv.is_older_than(input)).map(Input::name);
    let (newer, results) = (Vec::from_iter(newer), &csv.name);
    // A copy of a file is newer too, and a file that was moved into its place need not be. So the
    // run file has the last word, though it can tell only of the corpus as a whole.
    let max_bytes = if newer.is_empty() { ResultCsv::QUICKLY_HASHED } else { u64::MAX };
    match csv.has_same_inputs_in(Path::new(""), max_bytes) {
        Some(true) => {}
        Some(false) if newer.is_empty() => console
            .warn(format_args!("some input or answer file has changed since the run of {results}")),
        Some(false) => {
            for name in &newer {
                console.error(format_args!(
                    "{name} seems to have changed since the run of {results}, so nothing is \
                     picked from it"
                ));
            }
            return HashSet::from_iter(newer);
        }
        None => newer.iter().for_each(|name| {
            console
                .warn(format_args!("{name} is newer than {results}, and may have changed since"));
        }),
    }
    HashSet::new()
}

struct Picker<'a> {
    console: &'a Console,
    format: &'a InputFormat,
    destination: Box<dyn Destination + 'a>,
    /// A hash of each case that was picked, if repeats are to be left out.
    seen: Option<HashSet<u128>>,
    counts: Counts,
}

#[derive(Default)]
struct Counts {
    cases: u64,
    /// The inputs that those cases came from.
    files: u64,
    /// The cases that `--unique` left out.
    repeats: u64,
    /// Those of `cases` that the folder already had, under the same name.
    already_there: u64,
}

impl Picker<'_> {
    /// Returns how many cases it read.
    fn pick_from(&mut self, input: &Input, wanted: &CaseNumbers, is_from_row: bool) -> Result<u64> {
        let (console, format, name) = (self.console, self.format, input.name());
        let (mut number, cases_before, mut is_sound) = (0, self.counts.cases, true);
        for case in format.cases(input, &mut |warning| console.warn(warning)) {
            let Ok(case) = case.inspect_err(|error| console.error(error.in_file(&name))) else {
                is_sound = false;
                break;
            };
            number += 1;
            let contradicts = |row: &CaseRow| {
                row.case == Some(number)
                    && case.built_in().is_some_and(|(_, grids)| row.contradicts(&grids[0]))
            };
            if wanted.rows.iter().any(contradicts) {
                console.error(format_args!(
                    "{name} has changed: its case {number} is not the one that the row describes"
                ));
                is_sound = false;
                break;
            }
            if wanted.contains(number) {
                self.take(input, number, &case)?;
            }
            if !wanted.has_more_after(number) {
                break;
            }
        }
        self.counts.files += u64::from(self.counts.cases > cases_before);
        if let Some(case) = wanted.first_after(number).filter(|_| is_sound) {
            let text =
                format!("{name} has {}, so there is no case {case}", counted(number, "case"));
            // A row says that this very file has the case, while --case asks every file for it.
            if is_from_row { console.error(text) } else { console.warn(text) }
        }
        Ok(number)
    }

    fn take(&mut self, input: &Input, number: u64, case: &Cases) -> Result<()> {
        if self.seen.as_mut().is_some_and(|seen| !seen.insert(XxHash3_128::oneshot(&case.input())))
        {
            self.counts.repeats += 1;
            return Ok(());
        }
        self.counts.cases += 1;
        self.counts.already_there += u64::from(!self.destination.add(input, number, case)?);
        Ok(())
    }
}

impl Counts {
    fn summarise(&self, console: &Console, out: Option<&Path>, shortfall: Option<String>) {
        let shortfall = shortfall
            .map(|it| format!("; but {}, so it lacks rows", printable(&it)))
            .unwrap_or_default();
        if self.cases == 0 {
            return console.say(format_args!("picked no case, so nothing was written{shortfall}"));
        }
        let (cases, files) = (counted(self.cases, "case"), counted(self.files, "file"));
        let place = out.map(|folder| format!(" into {}", printable(&folder.to_string_lossy())));
        console.say(format_args!(
            "picked {BOLD}{cases}{BOLD:#} from {files}{}{shortfall}",
            place.unwrap_or_default()
        ));
        if self.repeats > 0 {
            console.say(format_args!("left out {}", counted(self.repeats, "repeated case")));
        }
        if self.already_there > 0 {
            console.say(format_args!(
                "the folder already had {} of them",
                grouped(self.already_there)
            ));
        }
    }
}
