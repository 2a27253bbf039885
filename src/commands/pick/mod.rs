//! `gridmill pick` turns chosen cases of a corpus into inputs of their own.
//!
//! [`selection`] says which cases of which files are wanted. Each file is then read once, up to
//! its last wanted case, and the cases go to a [`destination`] one at a time.

mod destination;
mod selection;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use twox_hash::XxHash3_128;

use crate::cli::{
    BOLD, Console, Context, Exit, Opened, Purpose, ReferenceArgs, Request, TaskInputArgs, Unit,
    values,
};
use crate::input::corpus::Input;
use crate::results::{CaseDescription, Proof, Provenance, ResultCsv, RunFile};
use crate::support::files::is_standard_stream;
use crate::support::units::{counted, grouped, printable};
use crate::task::{Cases, InputFormat};
use destination::{CaseFolder, Destination, OneInput};
use selection::{RowFilter, Sources, WantedCases};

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

    /// Take the cases that are listed in this CSV, by its columns `file` and `case`; `-` is
    /// standard input
    #[arg(long, value_name = "CSV", conflicts_with_all = ["paths", "case", "include", "exclude"])]
    results: Option<PathBuf>,

    #[command(flatten)]
    filter: RowFilter,

    /// Leave out each case that is identical to an earlier one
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
    let Opened { task, corpus, .. } = context.open(Request {
        problem: args.input_args.problem.as_ref(),
        is_raw: results.as_ref().and_then(ResultCsv::summary).is_some_and(RunFile::is_raw),
        paths: results.is_none().then_some(&args.paths),
        patterns: &args.input_args.patterns,
        options: &[&args.tools],
        ..Request::new(Purpose::Pick)
    })?;
    if args.with_answers && task.format.has_cases() {
        task.ensure_answerable()?;
    }
    context.outputs().protect_inputs(args.results.clone());
    let sources = match &results {
        Some(csv) => Sources::from_results(csv, &args.filter, &task.format, context)?,
        None => Sources::numbered(corpus, &args.case),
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
    let seen = args.unique.then(HashSet::new);
    let counts = Counts::default();
    let mut picker = Picker { console, format: &task.format, destination, seen, counts };
    // A bar would be torn by cases on the same terminal.
    let shows_bar = out.is_some() || !console.shares_terminal_with_results();
    let bar = shows_bar
        .then(|| console.progress(Some(sources.corpus.inputs.len() as u64), Unit::Items("files")));
    let provenance = results.as_ref().map(|csv| Provenance::new(csv, Path::new("")));
    let mut max_cases = 0;
    for (input, wanted) in sources.iter() {
        let proof = provenance.as_ref().map(|it| prove(it, input, wanted, sources.has_results));
        match proof.transpose() {
            Ok(proof) => max_cases = max_cases.max(picker.pick_from(input, wanted, proof)?),
            Err(cause) => {
                console.error(format_args!("nothing is picked from {}: {cause}", input.name()));
            }
        }
        bar.inspect(|bar| bar.inc(1));
    }
    if let Some(shortfall) = results.as_ref().and_then(ResultCsv::shortfall) {
        console.error(format_args!("{shortfall}, so rows that you want may be missing"));
    }
    if let Some(case) = sources.of_every_input.first_after(max_cases)
        && !console.has_errors()
    {
        console.error(format_args!("no input has a case {case}"));
    }
    picker.destination.finish(picker.counts.cases)?;
    console.finish();
    picker.counts.summarise(console, out);
    console.mention_passed_over(&sources.corpus);
    Ok(Exit::Success)
}

/// How the `wanted` cases of `input` can be shown to be those of their rows. A CSV that only lists
/// files and cases, and so has no results, asks for whatever has those names.
fn prove(
    provenance: &Provenance,
    input: &Input,
    wanted: &WantedCases,
    has_results: bool,
) -> Result<Proof> {
    let proof = provenance.of(input)?;
    ensure!(
        proof == Proof::Hash || wanted.are_described() || !has_results,
        "neither a run file nor the rows show that it is the file that the run read; keep the run \
         file beside the CSV, or keep only the columns `file` and `case` to take it as it is now"
    );
    Ok(proof)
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
    /// Returns how many cases it read. There is a `proof` if rows have asked for the cases.
    fn pick_from(
        &mut self,
        input: &Input,
        wanted: &WantedCases,
        proof: Option<Proof>,
    ) -> Result<u64> {
        let console = self.console;
        let name = input.name();
        let cases_before = self.counts.cases;
        let mut number = 0;
        let mut is_sound = true;
        for case in self.format.verified_cases(input, &mut |warning| console.warn(warning)) {
            let Ok(case) = case.inspect_err(|error| console.error(error.in_file(&name))) else {
                is_sound = false;
                break;
            };
            number += 1;
            let requests = wanted.with_number(number);
            let mut descriptions = requests.iter().filter_map(|request| request.description);
            let fits = |description: CaseDescription| {
                case.built_in().is_some_and(|(problem, grids)| description.fits(problem, &grids[0]))
            };
            if proof == Some(Proof::Description) && !descriptions.all(fits) {
                console.error(format_args!(
                    "{name} has changed: its case {number} is not the one that the row describes"
                ));
                is_sound = false;
                break;
            }
            if wanted.is_all || !requests.is_empty() {
                self.take(input, number, &case)?;
            }
            if !wanted.is_all && wanted.first_after(number).is_none() {
                break;
            }
        }
        self.counts.files += u64::from(self.counts.cases > cases_before);
        if let Some(case) = wanted.first_after(number).filter(|_| is_sound) {
            let text =
                format!("{name} has {}, so there is no case {case}", counted(number, "case"));
            // A row says that this very file has the case, while --case asks every file for it.
            if proof.is_some() { console.error(text) } else { console.warn(text) }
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
    fn summarise(&self, console: &Console, out: Option<&Path>) {
        if self.cases == 0 {
            return console.say("picked no case, so nothing was written");
        }
        let cases = counted(self.cases, "case");
        let files = counted(self.files, "file");
        let place = out.map(|folder| format!(" into {}", printable(&folder.to_string_lossy())));
        console.say(format_args!(
            "picked {BOLD}{cases}{BOLD:#} from {files}{}",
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
