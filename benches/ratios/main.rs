//! The figures in `docs/performance.md`: the whole program beside C++ baselines on the same files.
//!
//! ```text
//! cargo bench --bench ratios -- [PART...] [--runs N] [--seed N] [--maps DIR]
//! ```
//!
//! It needs `g++`, and keeps 1.2 GB of corpora under `target/tmp`.

mod chart;
mod cliffs;
mod growth;
mod harness;
mod job;
mod slowest;
mod solving;
mod tools;

use std::path::PathBuf;

use anyhow::Result;
use clap::{Parser, ValueEnum};

use harness::Harness;

#[derive(Parser)]
struct Args {
    /// What to measure [default: everything]
    parts: Vec<Part>,

    #[arg(long, default_value_t = 1)]
    seed: u32,

    /// Measure this many times, and print the median and the range
    #[arg(long, default_value_t = 1)]
    runs: usize,

    /// A folder of Moving AI .map files, which adds the family `real`
    #[arg(long, value_name = "DIR")]
    maps: Option<PathBuf>,

    /// Draw the ratios of the families as SVG
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,

    /// Draw the part `growth`, which is Bomb man's time against its crates, as SVG
    #[arg(long, value_name = "FILE")]
    growth_chart: Option<PathBuf>,

    /// Cargo passes this to a benchmark that is to be measured and not just tested.
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Part {
    Job,
    Bomb,
    Mines,
    Cliffs,
    Own,
    Crates,
    Growth,
    Slowest,
    Small,
    Threads,
    Huge,
    Gen,
    Stress,
    Judge,
}

fn main() -> Result<()> {
    let args = Args::parse();
    if !args.bench {
        return Ok(());
    }
    let harness = Harness::new(args.seed, args.runs)?;
    let mut charted = Vec::new();
    for part in if args.parts.is_empty() { Part::value_variants() } else { &args.parts } {
        match part {
            Part::Job => job::measure(&harness)?,
            Part::Bomb => charted.push(solving::bomb(&harness)?),
            Part::Mines => charted.push(solving::mines(&harness, args.maps.as_deref())?),
            Part::Cliffs => cliffs::cliffs(&harness)?,
            Part::Own => cliffs::own_families(&harness)?,
            Part::Crates => drop(solving::crates(&harness)?),
            Part::Growth => {
                let curves = growth::measure(&harness)?;
                args.growth_chart.iter().try_for_each(|path| growth::chart::draw(&curves, path))?;
            }
            Part::Slowest => slowest::measure(harness.seed)?,
            Part::Small => solving::small(&harness)?,
            Part::Threads => solving::threads(&harness)?,
            Part::Huge => solving::huge(&harness)?,
            Part::Gen => tools::generate(&harness)?,
            Part::Stress => tools::stress(&harness)?,
            Part::Judge => tools::judge(&harness)?,
        }
    }
    args.chart.map_or(Ok(()), |path| chart::draw(&charted, &path))
}
