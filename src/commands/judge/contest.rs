//! `judge` on a whole contest, which writes a CSV for each problem.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use parking_lot::Mutex;

use super::{Args, judge};
use crate::cli::{Context, Exit, Patterns};
use crate::input::corpus::{Contest, ContestProblem};
use crate::results::{OutputKind, RunFile};
use crate::support::files::is_stream;
use crate::support::units::counted;

pub(super) fn run(args: &Args, contest: &Contest, context: &Context) -> Result<Exit> {
    ensure!(
        !args.result_args.csv.as_deref().is_some_and(is_stream),
        "each problem of a contest gets a CSV of its own, so --csv must name a file"
    );
    let csvs = Mutex::new(Vec::new());
    let errors = Mutex::new(BTreeSet::new());
    let exit = context.run_contest(contest, &args.json_args, |problem, context| {
        let own = args.for_problem(problem);
        let summary = judge(&own, context);
        match summary {
            Ok(_) => csvs.lock().extend(own.result_args.csv),
            Err(_) => {
                _ = errors.lock().insert(format!("{} was not judged", problem.root.display()))
            }
        }
        summary
    })?;

    // A problem that was refused has no CSV, or that of an earlier run. Only the run files of the
    // other problems can keep a report of the contest from looking clean.
    let mut errors = errors.into_inner();
    if !contest.strays.is_empty() {
        let strays = counted(contest.strays.len() as u64, "input");
        errors.insert(format!("{strays} lay in none of the contest's packages"));
    }
    for csv in csvs.into_inner().iter().filter(|_| !errors.is_empty()) {
        let mut run = RunFile::load_with_hashes(csv)?;
        run.notes.errors.clone_from(&errors);
        let output = context.outputs().claim_distinct(&RunFile::path(csv), OutputKind::RunFile)?;
        let mut file = output.create()?;
        run.write(&mut file)?;
        file.finish()?;
    }
    Ok(exit)
}

impl Args {
    /// The arguments for one `problem` of a contest. For `maze`, `--csv all.csv` becomes
    /// `all-maze.csv`, and `--keep-output kept` becomes `kept/maze`.
    fn for_problem(&self, problem: &ContestProblem) -> Self {
        let mut own = self.clone();
        own.paths = problem.paths.clone();
        own.input_args.patterns = Patterns::default();
        own.keep_output.iter_mut().for_each(|folder| folder.push(&problem.name));
        if let Some(csv) = &mut own.result_args.csv {
            let mut name = csv.file_stem().unwrap_or_default().to_owned();
            name.push(format!("-{}", problem.name));
            *csv =
                csv.with_file_name(name).with_added_extension(csv.extension().unwrap_or_default());
        }
        own
    }
}
