//! Gets the programs of a run ready, all at once and before anything is timed.

use anyhow::{Context as _, Result, bail, ensure};

use super::context::Context;
use crate::exec::process::stack_warning;
use crate::exec::{BuildError, Program, Tester, Tool};
use crate::support::pipeline::in_parallel;
use crate::task::Task;

/// A program that gets no verdicts, while the others do.
pub(crate) struct LeftOut {
    pub(crate) program: String,
    pub(crate) cause: String,
    /// Whether the cause is that its compiler failed.
    pub(crate) is_unbuilt: bool,
}

impl Context {
    /// A tester for each of `programs`. The task's own programs are built beside them.
    pub(crate) fn testers(&self, task: &Task, programs: &[Program]) -> Result<Vec<Tester>> {
        self.build(task, programs, &task.tools().collect::<Vec<_>>())?.into_iter().collect()
    }

    /// Testers for the `given` programs, or else for the task's submissions, and the programs that
    /// have none. At least one must have one.
    pub(crate) fn entrants(
        &self,
        task: &Task,
        given: &[Program],
    ) -> Result<(Vec<Tester>, Vec<LeftOut>)> {
        let mut programs = given.to_vec();
        let mut left_out = Vec::new();
        if given.is_empty() {
            ensure!(
                !task.submissions.is_empty(),
                "give a program with --exec, since {task} has no submissions of its own"
            );
            for submission in &task.submissions {
                match submission.obstacle.clone() {
                    Some(cause) => {
                        let program = submission.program.to_string();
                        left_out.push(LeftOut { program, cause, is_unbuilt: false });
                    }
                    None => programs.push(submission.program.clone()),
                }
            }
        }
        let tools: Vec<_> = task.judging_tools(&task.tests.inputs).collect();
        let mut testers = Vec::new();
        for (program, tester) in programs.iter().zip(self.build(task, &programs, &tools)?) {
            let stops_no_other =
                given.is_empty() || given.len() > 1 && program.is_in_other_language();
            match tester {
                Err(error) if error.is::<BuildError>() || stops_no_other => {
                    self.show_error(&error);
                    let cause = "it could not be built".to_owned();
                    left_out.push(LeftOut {
                        program: program.to_string(),
                        cause,
                        is_unbuilt: true,
                    });
                }
                tester => testers.push(tester?),
            }
        }
        if programs.is_empty() {
            for LeftOut { program, cause, .. } in &left_out {
                self.console.error(format_args!("{program} was not judged: {cause}"));
            }
            bail!("{task} has no submission that can be run here; give a program with --exec");
        }
        ensure!(!testers.is_empty(), "no program could be built, so nothing was judged");
        Ok((testers, left_out))
    }

    /// `given`, with the programs in each folder in place of that folder.
    pub(super) fn expand(&self, given: &[Program]) -> Result<Vec<Program>> {
        let mut programs = Vec::new();
        for program in given {
            let Some(entries) = program.entries() else {
                programs.push(program.clone());
                continue;
            };
            let entries = entries.with_context(|| format!("cannot list the folder {program}"))?;
            // A solution that cannot be run must end in an error, and not be passed over.
            let is_program = |entry: &Program| entry.is_runnable() || entry.is_in_other_language();
            let (found, others): (Vec<_>, Vec<_>) = entries.into_iter().partition(is_program);
            ensure!(
                !found.is_empty(),
                "`{program}` is a folder, and holds no executable or source file"
            );
            let others: Vec<_> = others.iter().map(Program::typed).collect();
            if !others.is_empty() {
                self.console.warn(format_args!(
                    "left out, as neither executable nor a source that gridmill can build: {}",
                    others.join(", ")
                ));
            }
            programs.extend(found);
        }
        Ok(programs)
    }

    /// For each of `programs` a tester, or why it cannot be run. The `tools` are built meanwhile,
    /// but only the checker must work now: any other fails when it is first used.
    pub(super) fn build(
        &self,
        task: &Task,
        programs: &[Program],
        tools: &[&Tool],
    ) -> Result<Vec<Result<Tester>>> {
        if programs.is_empty() {
            return Ok(Vec::new());
        }
        self.outputs().protect_programs(programs.iter().flat_map(Program::files));
        let build = |index: usize| {
            if let Some(tool) = tools.get(index) {
                // A tool keeps its error for whoever uses it.
                let _ = tool.prepare();
                return None;
            }
            let program = task.solution(&programs[index - tools.len()]);
            Some(Tester::new(program, task.limits(), task.output_limit, task.comparison.clone()))
        };
        let built = in_parallel(self.jobs(), tools.len() + programs.len(), build)?;
        let testers: Vec<Result<Tester>> = built.into_iter().flatten().collect();
        task.comparison.checker().map_or(Ok(()), Tool::prepare)?;
        // Only now is it known which headers the compilers read.
        for tester in testers.iter().flatten() {
            self.outputs().protect_programs(tester.identity().files.clone());
        }
        self.outputs().protect_programs(task.files());
        stack_warning(task.limits().memory).inspect(|warning| self.console.warn(warning));
        Ok(testers)
    }
}
