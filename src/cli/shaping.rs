//! The options that say what generated cases look like.

use anyhow::Result;
use rand::TryRng;
use rand::rngs::SysRng;

use super::command_line::CommandLine;
use super::console::Console;
use super::values;
use crate::grid::Size;
use crate::support::bounds::Bounds;
use crate::testgen::Shape;

// A doc comment here would be taken by clap for the description of the command.
#[derive(clap::Args)]
#[command(next_help_heading = "Shape")]
pub(super) struct Shaping {
    /// A kind of grid; repeat it for several [default: all; see `gridmill list`]
    #[arg(long, value_name = "NAME", value_parser = values::family(), hide_possible_values = true)]
    #[arg(value_delimiter = ',')]
    pub(super) family: Vec<&'static str>,

    /// This width and height, or a range such as 5x5..20x20; it may exceed the contest's limits
    #[arg(long, value_name = "WxH", value_parser = sizes)]
    pub(super) size: Option<Bounds<Size>>,

    /// This many crates or diamonds, or a range such as 1..8
    #[arg(long, value_name = "N", value_parser = counts)]
    pub(super) targets: Option<Bounds<usize>>,

    /// The share of walls, from 0 to 1, in the families with random walls
    #[arg(long, value_name = "P")]
    density: Option<f64>,

    /// The same seed gives the same cases, on any machine and in every release
    #[arg(long, value_name = "N")]
    pub(super) seed: Option<u64>,
}

impl Shaping {
    pub(super) fn shape(&self) -> Shape {
        let families = self.family.iter().map(|&name| name.to_owned()).collect();
        Shape { families, size: self.size, targets: self.targets, density: self.density }
    }

    /// The seed that was given, or else a random one.
    pub(super) fn seed(&self) -> Result<u64> {
        Ok(self.seed.map_or_else(|| SysRng.try_next_u32().map(u64::from), Ok)?)
    }

    /// Prints a `seed` that was not given, even with `--quiet`, since nothing else would tell it.
    pub(super) fn mention_seed(&self, seed: u64, console: &Console) {
        if self.seed.is_none() {
            console.insist(format_args!("seed {seed}"));
        }
    }

    /// Adds these options to a command that is to be shown to the user.
    pub(super) fn spell(&self, seed: Option<u64>, command: &mut CommandLine) {
        command.values("family", &self.family);
        command.values("size", self.size);
        command.values("targets", self.targets);
        command.values("density", self.density);
        command.values("seed", seed);
    }
}

/// `20x10`, or `5x5..20x10`.
fn sizes(text: &str) -> Result<Bounds<Size>, &'static str> {
    let sizes = range(text, values::size)?;
    let is_empty =
        sizes.map(|size| size.width).is_empty() || sizes.map(|size| size.height).is_empty();
    if is_empty { Err(EMPTY_RANGE) } else { Ok(sizes) }
}

/// `8`, or `1..8`.
fn counts(text: &str) -> Result<Bounds<usize>, &'static str> {
    let count =
        |text: &str| text.parse().or(Err("expected a whole number, or a range such as 1..8"));
    Some(range(text, count)?).filter(|counts| !counts.is_empty()).ok_or(EMPTY_RANGE)
}

const EMPTY_RANGE: &str = "the range is empty: its first value must not exceed its second";

fn range<T: Copy + PartialEq>(
    text: &str,
    value: impl Fn(&str) -> Result<T, &'static str>,
) -> Result<Bounds<T>, &'static str> {
    let (least, most) = text.split_once("..").unwrap_or((text, text));
    Ok(Bounds::new(value(least)?, value(most)?))
}
