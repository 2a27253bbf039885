//! Turns the problems or PATHs of `gridmill bench` into workloads.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};

use super::Args;
use crate::cli::console::Console;
use crate::cli::problem_choice::ProblemChoice;
use crate::commands::bench::{GenerationPlan, Loader, TimeBudget, USUAL_SEED, Workload};
use crate::exec::{AnyProblem, InputFormat};
use crate::problem::Problem;
use crate::results::{Output, OutputGuard, OutputKind};
use crate::support::units::lossless;

/// What the table and the CSV call the problem of `--raw`.
const RAW_PROBLEM: &str = "raw";

impl Args {
    /// Fails if `--csv` names a file that `guard` protects.
    pub(super) fn claim_csv(&self, mut guard: OutputGuard) -> Result<Option<Output>> {
        Ok(self.csv.as_deref().map(|csv| guard.claim(csv, OutputKind::BenchCsv)).transpose()?)
    }

    /// The problem file, if it is given in place of a PATH.
    fn problem_file(&self) -> Option<ProblemChoice> {
        self.paths.iter().find_map(|path| ProblemChoice::of_file(path))
    }

    pub(super) fn format(&self) -> Result<InputFormat> {
        match self.problem_file() {
            _ if self.raw => Ok(InputFormat::Raw),
            None => self.reading.format(&self.reference),
            Some(file) => {
                ensure!(
                    self.paths.len() == 1 && self.reading.problem.is_none(),
                    "give a problem file alone to generate its cases, or with --problem to read PATHs"
                );
                Ok(InputFormat::of(&file.load(&self.reference)?))
            }
        }
    }

    /// The problems to generate cases of, where none means any. `None` if there are PATHs to read.
    pub(super) fn problems(&self, format: &InputFormat) -> Result<Option<Vec<AnyProblem>>> {
        if let InputFormat::Own(problem) = format
            && (self.paths.is_empty() || self.problem_file().is_some())
        {
            return Ok(Some(vec![AnyProblem::Own(problem.clone())]));
        }
        let named = |path: &PathBuf| Problem::named(path.to_str()?).ok().filter(|_| !path.exists());
        let mut problems: Vec<Problem> = self.paths.iter().filter_map(named).collect();
        if problems.is_empty() && !self.paths.is_empty() {
            let is_swept = !self.sweep_size.is_empty() || !self.sweep_targets.is_empty();
            let shape = self.shaping.shape();
            let is_shaped = !shape.families.is_empty()
                || shape.size.is_some()
                || shape.targets.is_some()
                || shape.density.is_some();
            ensure!(
                !(is_swept || is_shaped || self.shaping.seed.is_some()),
                "the options that shape generated cases cannot be used with the PATH {}",
                self.paths[0].display()
            );
            return Ok(None);
        }
        ensure!(problems.len() == self.paths.len(), "give either problems or PATHs, not both");
        let InputFormat::BuiltIn(forced) = *format else {
            bail!("give a PATH with the inputs to time the programs on");
        };
        match forced {
            Some(problem) if problems.iter().all(|&other| other == problem) => {
                problems = vec![problem];
            }
            Some(problem) => bail!("--problem {problem} contradicts the problem that is named"),
            None => {}
        }
        Ok(Some(problems.into_iter().map(AnyProblem::BuiltIn).collect()))
    }

    pub(super) fn generate(
        &self,
        problems: &[AnyProblem],
        console: &Console,
    ) -> Result<Vec<Workload>> {
        let plan = GenerationPlan {
            shape: self.shaping.shape(),
            seed: self.shaping.seed.unwrap_or(USUAL_SEED),
            swept_sizes: &self.sweep_size,
            swept_targets: &self.sweep_targets,
        };
        if problems.is_empty() {
            ensure!(
                self.exec.is_empty(),
                "say which problem the program solves, by its name or with --problem, or give a PATH"
            );
            return plan.workloads_of_any_problem(&self.solver);
        }
        let mut workloads = Vec::new();
        for problem in problems {
            workloads.extend(plan.workloads(problem)?);
            for name in plan.beyond_contest(problem).iter().filter(|_| !self.exec.is_empty()) {
                console.warn(format_args!(
                    "{name} is beyond the contest's limits, which a program may rely on"
                ));
            }
        }
        Ok(workloads)
    }

    /// The workloads of the PATHs, and whether some input was bad.
    pub(super) fn load(
        &self,
        format: &InputFormat,
        budget: TimeBudget,
        console: &Console,
    ) -> Result<(Vec<Workload>, bool)> {
        let (mut workloads, mut has_trouble) = (Vec::new(), false);
        for (index, path) in self.paths.iter().enumerate() {
            let corpus = self.reading.corpus(std::slice::from_ref(path), format, console)?;
            self.claim_csv(OutputGuard::reading(&corpus, true))?;
            let name = lossless(path.as_os_str().as_encoded_bytes());
            let mut loader = Loader::new(&name, budget, self.paths.len() - index);
            let report =
                |input: &_, found: &_| has_trouble |= console.report_diagnostics(input, found);
            if let InputFormat::BuiltIn(forced) = *format {
                workloads.extend(loader.grids(&corpus.inputs, forced, report));
            } else {
                let problem = format.problem();
                let problem = problem.as_ref().map_or(RAW_PROBLEM, AnyProblem::name);
                workloads.extend(loader.files(&corpus.inputs, (problem, format), report));
            }
            if loader.is_cut_short {
                console.warn(format_args!(
                    "there was time to read only the first cases of {name}; a longer --time allows more"
                ));
            }
        }
        ensure!(!workloads.is_empty(), "no case could be read, so there is nothing to time");
        Ok((workloads, has_trouble))
    }
}
