//! `gridmill merge`.

use std::path::PathBuf;

use anyhow::Result;

use super::{Context, Exit, interrupt};
use crate::results::merge;
use crate::support::units::counted;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gridmill merge shard-*.csv --csv results.csv")]
pub(super) struct Args {
    /// The CSV of each shard, in any order, with its run file beside it
    #[arg(value_name = "CSV", required = true)]
    shards: Vec<PathBuf>,

    /// Where to write the whole; `-` is standard output
    #[arg(long, value_name = "FILE")]
    csv: PathBuf,
}

pub(super) fn run(args: &Args, Context { console, .. }: &Context) -> Result<Exit> {
    interrupt::tidy_up_on_interrupt(console, None);
    let merged = merge(&args.shards, &args.csv, |fault| console.error(fault))?;
    if !merged.is_verified {
        console.warn("the shards read a pipe, so nothing shows that they had the same input");
    }
    let shards = counted(args.shards.len() as u64, "shard");
    console.say(format_args!("merged {} from {shards}", counted(merged.rows, "row")));
    Ok(Exit::Success)
}
