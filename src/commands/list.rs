//! `gridmill list`.

use anstyle::Style;
use anyhow::Result;

use crate::cli::table::{self, Table};
use crate::cli::{BOLD, Exit, values};
use crate::problem::Problem;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gridmill list
  gridmill list bomb-man")]
pub(super) struct Args {
    /// Only this problem
    #[arg(value_parser = values::problem())]
    problem: Option<Problem>,
}

pub(super) fn run(args: &Args) -> Result<Exit> {
    let chosen = Problem::all().filter(|&problem| args.problem.is_none_or(|only| only == problem));
    table::print(&chosen.map(describe).collect::<Vec<_>>().join("\n"))?;
    Ok(Exit::Success)
}

fn describe(problem: Problem) -> String {
    let rules = problem.rules();
    format!("{BOLD}{problem}{BOLD:#}: {}\n", rules.about())
        + &section("solvers", rules.solvers().iter().map(|solver| (solver.name, solver.about)))
        + &section("families", problem.families().map(|family| (family.name, family.about)))
        + &section(
            "known mistakes",
            rules.mistakes().iter().map(|mistake| (mistake.name, mistake.about)),
        )
}

fn section<'a>(title: &str, entries: impl Iterator<Item = (&'a str, &'a str)>) -> String {
    let mut table = Table::default();
    entries.for_each(|(name, about)| table.row([(BOLD, name), (Style::new(), about)]));
    format!("\n  {title}\n{}", table.text("    ", |_| false))
}
