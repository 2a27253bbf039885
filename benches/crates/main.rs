//! How Bomb man's time grows with the crates, and the slowest case of each family.
//!
//! ```text
//! cargo bench --bench crates -- [--seed N] [--cases N] [--chart FILE]
//! ```
//!
//! It needs `g++` for the baseline, and fails if a case of up to 48 crates takes over 2 seconds.

mod chart;
mod families;
mod growth;
#[path = "../ratios/harness.rs"]
#[allow(dead_code, reason = "the other benchmark uses more of it")]
mod harness;

use std::path::PathBuf;

use anyhow::Result;
use clap::Parser;

use harness::Harness;

#[derive(Parser)]
struct Args {
    #[arg(long, default_value_t = 1)]
    seed: u32,

    /// How many cases to time for each family and number of crates
    #[arg(long, default_value_t = 8)]
    cases: u64,

    /// Where to draw the time against the crates, as SVG
    #[arg(long, value_name = "FILE", default_value = "docs/crates.svg")]
    chart: PathBuf,

    /// Cargo passes this to a benchmark that is to be measured and not just tested.
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Result<()> {
    let args = Args::parse();
    if !args.bench {
        return Ok(());
    }
    chart::draw(&growth::measure(&Harness::new(args.seed)?)?, &args.chart)?;
    families::measure(args.seed.into(), args.cases)
}
