//! `gridmill show`.

use std::path::PathBuf;

use anyhow::{Result, anyhow, bail, ensure};

use crate::cli::{
    BOLD, Console, Context, Exit, Opened, Purpose, Request, TaskInputArgs, table, values,
};
use crate::draw::{Picture, Viewport};
use crate::input::corpus::Input;
use crate::results::OutputKind;
use crate::support::units::{counted, printable};
use crate::task::{Cases, InputFormat};

/// Without `--full`, a longer plan is shortened.
const MAX_STEPS: usize = 100;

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
    input_args: TaskInputArgs,
}

pub(super) fn run(args: &Args, context @ Context { console, .. }: &Context) -> Result<Exit> {
    let Opened { task, corpus, .. } = context.open(Request {
        problem: args.input_args.problem.as_ref(),
        paths: Some(std::slice::from_ref(&args.path)),
        patterns: &args.input_args.patterns,
        ..Request::new(Purpose::Read)
    })?;
    let count = corpus.inputs.len();
    let first = &corpus.inputs[0];
    ensure!(
        count == 1,
        "found {count} inputs, from {} on; name one, or choose it with --include",
        first.name()
    );
    let case = find_case(first, &task.format, args, console)?;
    let viewport = if args.full { Viewport::BOUNDLESS } else { table::viewport() };
    let max = if args.full { usize::MAX } else { MAX_STEPS };
    let title = format!("{BOLD}{}, case {}{BOLD:#}", printable(&first.name()), args.case);
    let Some((problem, grids)) = case.built_in() else {
        ensure!(
            args.svg.is_none(),
            "--svg draws only the built-in problems; leave it out to see the grid"
        );
        table::print(&format!("{title}\n{}", case.picture(0, viewport).unwrap_or_default()))?;
        return Ok(Exit::Success);
    };
    let picture = Picture::of(problem, &grids[0])?;

    if let Some(path) = &args.svg {
        let output = context.outputs().claim(path, OutputKind::Svg)?;
        output.save(picture.svg()?.as_bytes())?;
        return Ok(Exit::Success);
    }
    let steps: String = picture.steps(max).into_iter().map(|line| line + "\n").collect();
    let gap = if steps.is_empty() { "" } else { "\n" };
    table::print(&format!("{title}\n{}{gap}{steps}", picture.text(viewport)))?;
    Ok(Exit::Success)
}

fn find_case(input: &Input, format: &InputFormat, args: &Args, console: &Console) -> Result<Cases> {
    let mut passed = 0;
    for case in format.verified_cases(input, &mut |warning| console.warn(warning)) {
        let case = case.map_err(|error| anyhow!(error.in_file(&input.name())))?;
        passed += 1;
        if passed == args.case {
            return Ok(case);
        }
    }
    bail!("{} has {}, so there is no case {}", input.name(), counted(passed, "case"), args.case)
}
