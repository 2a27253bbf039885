//! What a command says at its end, as text for people or as JSON for scripts.

use std::io;
use std::path::Path;

use anyhow::{Result, ensure};
use serde::Serialize;

use super::console::Console;
use super::table;
use crate::support::files::is_standard_stream;

/// The result of a command. The text and the JSON both come from this one value, so they cannot
/// disagree. The keys are listed in `docs/scripts.md`.
pub(crate) trait Summary: Serialize {
    /// Prints it as text.
    fn show(&self, console: &Console) -> io::Result<()>;
}

#[derive(clap::Args, Clone, Default)]
pub(crate) struct JsonArgs {
    /// Print the summary as one JSON object on standard output, in place of the text
    #[arg(long)]
    pub(crate) json: bool,
}

impl JsonArgs {
    /// Fails if the JSON and the `csv` would both go to standard output.
    pub(crate) fn ensure_apart_from(&self, csv: Option<&Path>) -> Result<()> {
        let is_stdout = |path: &Path| is_standard_stream(path) || path == "/dev/stdout";
        ensure!(
            !(self.json && csv.is_some_and(is_stdout)),
            "--json and --csv cannot both go to standard output; give --csv a file"
        );
        Ok(())
    }

    /// Prints `summary` in the form that was asked for. `--quiet` does not hold back the JSON.
    pub(crate) fn print(&self, summary: &impl Summary, console: &Console) -> io::Result<()> {
        if !self.json {
            return summary.show(console);
        }
        table::print_to(io::stdout().lock(), &(serde_json::to_string(summary)? + "\n"))
    }
}
