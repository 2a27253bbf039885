//! `gridmill list` describes the built-in problems.

use std::io;

use anyhow::Result;
use serde::Serialize;

use crate::cli::table::{self, Table};
use crate::cli::{BOLD, Console, Context, Exit, JsonArgs, PLAIN, Summary, values};
use crate::problem::Problem;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gridmill list
  gridmill list bomb-man --json")]
pub(super) struct Args {
    /// Describe only this problem
    #[arg(value_parser = values::problem())]
    problem: Option<Problem>,

    #[command(flatten)]
    json_args: JsonArgs,
}

#[derive(Serialize)]
struct List {
    problems: Vec<Description>,
}

#[derive(Serialize)]
struct Description {
    name: &'static str,
    about: &'static str,
    solvers: Vec<Entry>,
    families: Vec<Entry>,
    mistakes: Vec<Entry>,
}

#[derive(Serialize)]
struct Entry {
    name: &'static str,
    about: &'static str,
}

pub(super) fn run(args: &Args, context: &Context) -> Result<Exit> {
    let chosen = Problem::all().filter(|&problem| args.problem.is_none_or(|only| only == problem));
    let list = List { problems: chosen.map(Description::of).collect() };
    args.json_args.print(&list, &context.console)?;
    Ok(Exit::Success)
}

impl Summary for List {
    fn show(&self, _: &Console) -> io::Result<()> {
        table::print(&self.problems.iter().map(Description::text).collect::<Vec<_>>().join("\n"))
    }
}

impl Description {
    fn of(problem: Problem) -> Self {
        let rules = problem.rules();
        let entry = |name, about| Entry { name, about };
        Self {
            name: problem.name(),
            about: rules.about(),
            solvers: rules.solvers().iter().map(|it| entry(it.name, it.about)).collect(),
            families: problem.families().map(|it| entry(it.name, it.about)).collect(),
            mistakes: rules.mistakes().iter().map(|it| entry(it.name, it.about)).collect(),
        }
    }

    fn text(&self) -> String {
        format!("{BOLD}{}{BOLD:#}: {}\n", self.name, self.about)
            + &section("solvers", &self.solvers)
            + &section("families", &self.families)
            + &section("known mistakes", &self.mistakes)
    }
}

fn section(title: &str, entries: &[Entry]) -> String {
    let mut table = Table::default();
    entries.iter().for_each(|entry| table.row([(BOLD, entry.name), (PLAIN, entry.about)]));
    format!("\n  {title}\n{}", table.text("    ", |_| false))
}
