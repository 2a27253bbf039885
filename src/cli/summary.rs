//! What a command says at its end, as text for people or as JSON for scripts.

use std::io;
use std::path::Path;

use anyhow::{Result, ensure};
use serde::Serialize;

use super::console::Console;
use super::table;

const NAMES_OF_STDOUT: [&str; 4] = ["-", "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"];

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
    /// If the `csv` goes to standard output, keeps the summary out of it. That fails for the JSON.
    pub(crate) fn keep_apart_from(&self, csv: Option<&Path>, console: &Console) -> Result<()> {
        if csv.is_some_and(|path| NAMES_OF_STDOUT.iter().any(|name| path == *name)) {
            ensure!(
                !self.json,
                "--json and --csv cannot both go to standard output; give --csv a file"
            );
            console.reserve_stdout();
        }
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
