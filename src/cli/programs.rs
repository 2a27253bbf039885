//! Gets the programs of a run ready, all at once and before anything is timed.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context as _, Error, Result, bail, ensure};
use parking_lot::Mutex;

use super::context::Context;
use crate::exec::process::stack_warning;
use crate::exec::{BuildError, Program, Tester, Tool, ToolError, Verdict, is_source_name};
use crate::input::Hashing;
use crate::input::corpus::Corpus;
use crate::support::pipeline::{Flow, Pipeline};
use crate::support::units::{duration, printable};
use crate::task::{Package, Task, TimeLimit};

/// While a time limit is derived, an accepted submission that takes this long on a test has hung.
const MAX_ACCEPTED_TIME: Duration = Duration::from_secs(60);

impl Context {
    /// A tester for each program that `given` stands for. The task's own programs are built beside
    /// them.
    pub(crate) fn testers(&self, task: &Task, given: &[Program]) -> Result<Vec<Tester>> {
        self.build(task, &self.expand(given)?, &task.tools().collect::<Vec<_>>())?
            .into_iter()
            .collect()
    }

    /// `given`, with the programs in each folder in place of that folder.
    pub(crate) fn expand(&self, given: &[Program]) -> Result<Vec<Program>> {
        let mut programs = Vec::new();
        for program in given {
            let Some(entries) = program.entries() else {
                programs.push(program.clone());
                continue;
            };
            let entries = entries.with_context(|| format!("cannot list the folder {program}"))?;
            let (runnable, others): (Vec<_>, Vec<_>) =
                entries.into_iter().partition(Program::is_runnable);
            ensure!(
                !runnable.is_empty(),
                "`{program}` is a folder, and holds no executable or source file"
            );
            let others: Vec<_> = others.iter().map(Program::typed).collect();
            if !others.is_empty() {
                self.console.warn(format_args!(
                    "left out, as neither executable nor a source that gridmill can build: {}",
                    others.join(", ")
                ));
            }
            programs.extend(runnable);
        }
        Ok(programs)
    }

    /// For each of `programs` a tester, or why it cannot be run. The `tools` are built meanwhile,
    /// but only the checker must work now: any other fails when it is first used.
    pub(crate) fn build(
        &self,
        task: &Task,
        programs: &[Program],
        tools: &[&Tool],
    ) -> Result<Vec<Result<Tester>>> {
        if programs.is_empty() {
            return Ok(Vec::new());
        }
        task.package.as_ref().map_or(Ok(()), Package::ensure_judgeable)?;
        self.outputs().protect_programs(programs.iter().flat_map(Program::files));
        let output_limit = task.package.as_ref().and_then(|package| package.rules.output_limit);
        let build = |(): &mut (), index: usize| match index.checked_sub(tools.len()) {
            Some(program) => Some(Tester::new(
                programs[program].clone(),
                task.limits(),
                output_limit,
                task.comparison.clone(),
            )),
            None => tools[index].prepare().ok().and(None),
        };
        let mut testers: Vec<Result<Tester>> = Vec::new();
        let pipeline = Pipeline {
            jobs: self.jobs(),
            sources: tools.len() + programs.len(),
            window: usize::MAX,
        };
        pipeline.map(
            || (),
            build,
            |tester| {
                testers.extend(tester);
                Ok(Flow::Continue(()))
            },
        )?;
        task.comparison.checker().map_or(Ok(()), Tool::prepare)?;
        // Only now is it known which headers the compilers read.
        for tester in testers.iter().flatten() {
            self.outputs().protect_programs(tester.identity().files.clone());
        }
        self.outputs().protect_programs(task.files());
        stack_warning(task.limits().memory).inspect(|warning| self.console.warn(warning));
        Ok(testers)
    }

    /// Gives the task and `testers` their time limit, if the package leaves that to be derived from
    /// its accepted submissions. Those among `testers` remember their runs, so that none is made
    /// twice.
    pub(crate) fn derive_time_limit(&self, task: &Task, testers: &mut [Tester]) -> Result<()> {
        let Some((package, derived)) = task.package.as_ref().zip(task.derived_time.as_ref()) else {
            return Ok(());
        };
        let (None, Some(TimeLimit::Derived { factor, step })) =
            (derived.get(), package.rules.time_limit)
        else {
            return Ok(());
        };
        let is_tested =
            |program: &&Program| testers.iter().any(|it| it.program().typed() == program.typed());
        let further: Vec<_> =
            package.timed_submissions().filter(|it| !is_tested(it)).cloned().collect();
        let mut built = Vec::new();
        for tester in self.build(task, &further, &[])? {
            match tester {
                Ok(tester) => built.push(tester),
                Err(error) => self
                    .console
                    .warn(format_args!("{error:#}, so it does not count towards the time limit")),
            }
        }
        let is_timed = |tester: &&mut Tester| {
            package.timed_submissions().any(|it| it.typed() == tester.program().typed())
        };
        let mut timed: Vec<_> = testers.iter_mut().filter(is_timed).chain(&mut built).collect();
        timed.iter_mut().for_each(|tester| tester.set_time_limit(MAX_ACCEPTED_TIME));
        let slowest = self.slowest_run(task, package, &timed)?;
        let (time, place) = slowest.context(
            "no accepted submission could be timed, so no time limit can be derived; give \
             --time-limit",
        )?;

        let steps = (time.as_secs_f64() * factor / step.as_secs_f64()).ceil().max(1.0);
        let limit = *derived.get_or_init(|| step.mul_f64(steps));
        testers.iter_mut().for_each(|tester| tester.set_time_limit(limit));
        let (limit, time, step, place) =
            (duration(limit), duration(time), duration(step), printable(&place));
        self.console.say(format_args!(
            "time limit: {limit}, which is {factor} times the {time} of {place}, rounded up to a \
             multiple of {step}"
        ));
        Ok(())
    }

    /// The longest time of any of `testers` on a test of the package, and which run that was.
    fn slowest_run(
        &self,
        task: &Task,
        package: &Package,
        testers: &[&mut Tester],
    ) -> Result<Option<(Duration, String)>> {
        let (has_hung, mut slowest) = (Mutex::new(vec![false; testers.len()]), None);
        let run = |(): &mut (), index: usize| {
            let (input, program) = (&package.tests[index / testers.len()], index % testers.len());
            // A test that cannot be read is reported when it is judged.
            let file = task.read_test(input, &mut Hashing::default().start(input), &mut drop);
            let Some(file) = file.ok().filter(|_| !has_hung.lock()[program]) else {
                return Ok(None);
            };
            let (tester, result) = (&testers[program], testers[program].test_once(&file.test)?);
            let is_hung = result.ruling.verdict == Verdict::TimeLimit;
            has_hung.lock()[program] |= is_hung;
            let place = format!("{} on {}", tester.program(), package.settings(Some(input)).name);
            anyhow::Ok((!is_hung).then_some((result.execution.time(tester.limits().clock), place)))
        };
        let pipeline = Pipeline {
            jobs: self.jobs(),
            sources: package.tests.len() * testers.len(),
            window: usize::MAX,
        };
        pipeline.map(
            || (),
            run,
            |run| {
                slowest = slowest.take().max(run?);
                Ok(Flow::Continue(()))
            },
        )?;
        Ok(slowest)
    }

    /// Refuses a source file that was given as a PATH, as a shell does with `--exec subs/*`.
    pub(crate) fn ensure_no_sources(&self, paths: &[PathBuf], corpus: &Corpus) -> Result<()> {
        for (path, inputs) in paths.iter().zip(corpus.inputs_by_path()) {
            if let [input] = inputs
                && is_source_name(path)
                && path.is_file()
                && input.answer().is_none()
            {
                let folder = path
                    .parent()
                    .filter(|folder| !folder.as_os_str().is_empty())
                    .unwrap_or(".".as_ref());
                bail!(
                    "{} is a source file, and not a test; repeat --exec for each program, or \
                     give their folder as --exec {}",
                    path.display(),
                    folder.display()
                );
            }
        }
        Ok(())
    }

    /// Shows `error` with what a compiler said, and lets the run go on.
    pub(crate) fn show_error(&self, error: &Error) {
        self.console.error(format_args!("{error:#}"));
        self.console.quote(compiler_output(error));
    }
}

/// What a compiler said, if `error` is that it failed.
pub(super) fn compiler_output(error: &Error) -> &[String] {
    let of_tool = error.downcast_ref().map(|error: &ToolError| &error.details);
    of_tool
        .or(error.downcast_ref().map(|error: &BuildError| &error.details))
        .map_or(&[], Vec::as_slice)
}
