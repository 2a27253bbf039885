//! `gridmill report`.

use anyhow::{Result, bail};

use super::{Context, Exit};

/// Turn result CSVs into one HTML page
#[derive(clap::Args)]
pub(super) struct Args {}

pub(super) fn run(_: &Args, _: &Context) -> Result<Exit> {
    bail!("report is not built yet")
}
