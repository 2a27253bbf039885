//! `gridmill show`.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};

use super::console::{BOLD, Console};
use super::problem_choice::ReferenceOption;
use super::reading::AnyReading;
use super::{Context, Exit, page, values};
use crate::draw::{Picture, SymbolPicture, Viewport};
use crate::exec::{Cases, InputFormat};
use crate::input::corpus::Input;
use crate::results::{OutputGuard, OutputKind};
use crate::support::pipeline::Flow;
use crate::support::units::{counted, printable};

/// Without `--full`, a longer plan is shortened.
const MOST_STEPS: usize = 100;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gridmill show samples/bomb-man/1.in --case 4
  gridmill gen crafting-mines --family maze --size 200x120 | gridmill show - --svg maze.svg")]
pub(super) struct Args {
    /// A file, or a folder or archive with one input; `-` is standard input
    #[arg(value_name = "PATH")]
    path: PathBuf,

    /// Which case of the file, counting from 1
    #[arg(long, value_name = "K", default_value = "1", value_parser = values::count())]
    case: u64,

    /// Write an SVG picture instead; `-` is standard output
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,

    /// Draw every cell and list every step, whatever the window's size
    #[arg(long, conflicts_with = "svg")]
    full: bool,

    #[command(flatten)]
    reading: AnyReading,
}

pub(super) fn run(args: &Args, Context { console, .. }: &Context) -> Result<Exit> {
    let format = args.reading.format(&ReferenceOption::default())?;
    let corpus = args.reading.corpus(std::slice::from_ref(&args.path), &format, console)?;
    let (count, first) = (corpus.inputs.len(), &corpus.inputs[0]);
    ensure!(
        count == 1,
        "found {count} inputs, from {} on; name one, or choose it with --include",
        first.name()
    );
    let case = find_case(first, &format, args, console)?;
    let (viewport, most) =
        if args.full { (Viewport::BOUNDLESS, usize::MAX) } else { (page::viewport(), MOST_STEPS) };
    let title = format!("{BOLD}{}, case {}{BOLD:#}", printable(&first.name()), args.case);
    let picture = match &case {
        Cases::BuiltIn(problem, grids) => Picture::of(*problem, &grids[0])?,
        Cases::Own(problem, grids) => {
            ensure!(
                args.svg.is_none(),
                "--svg draws only the built-in problems; leave it out to see the grid"
            );
            page::print(&format!(
                "{title}\n{}",
                SymbolPicture::of(&problem.file, &grids[0]).text(viewport)
            ))?;
            return Ok(Exit::Success);
        }
    };

    if let Some(path) = &args.svg {
        let output = OutputGuard::reading(&corpus, true).claim(path, OutputKind::Svg)?;
        output.save(picture.svg()?.as_bytes())?;
        return Ok(Exit::Success);
    }
    let steps: String = picture.steps(most).into_iter().map(|line| line + "\n").collect();
    let gap = if steps.is_empty() { "" } else { "\n" };
    page::print(&format!("{title}\n{}{gap}{steps}", picture.text(viewport)))?;
    Ok(Exit::Success)
}

fn find_case(input: &Input, format: &InputFormat, args: &Args, console: &Console) -> Result<Cases> {
    let (mut passed, mut found) = (0, None);
    let mut diagnostics = format.for_each_case(input, |case| {
        passed += 1;
        found = (passed == args.case).then_some(case);
        if found.is_some() { Flow::Break(()) } else { Flow::Continue(()) }
    });
    let fault = diagnostics.fault.take();
    console.report_diagnostics(input, &diagnostics);
    match (found, fault) {
        (Some(found), _) => Ok(found),
        (None, Some(fault)) => bail!(fault.in_file(&input.name())),
        (None, None) => bail!(
            "{} has {}, so there is no case {}",
            input.name(),
            counted(passed, "case"),
            args.case
        ),
    }
}
