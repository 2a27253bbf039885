//! Saves a failing input, has it shrunk, and shows it with what each contestant makes of it.

use std::fmt::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Error, Result, anyhow};
use serde::Serialize;

use super::console::{BAD, BOLD, DOUBTFUL, PLAIN, name_mistakes};
use super::context::Context;
use super::table::{self, Table};
use crate::exec::{ExitReason, ToolError, quoted};
use crate::grid::Grid;
use crate::input::parse::answers_in;
use crate::results::output::SavedTest;
use crate::search::{
    CheckLevel, DiffTester, Doubt, Failure, FailureAnalysis, Origin, ProgramRun, Provenance,
    Repetition, Role, Shrinking, is_affordable,
};
use crate::support::deadline;
use crate::support::units::{counted, duration, lossless, printable};
use crate::task::{Cases, Contestant, NoAnswer, SolverFactory, is_time_up};

/// An input up to this long is printed whole.
const PRINTED_BYTES: usize = 2000;
const PRINTED_LINES: usize = 60;

/// A solver that takes longer than this over the failing input is not waited for.
const SOLVER_TIME: Duration = Duration::from_secs(2);

/// Where a test was saved.
pub(crate) struct Saved {
    path: PathBuf,
    has_answer: bool,
    /// Where the input that had this name before is now.
    earlier: Option<PathBuf>,
}

/// It displays as the line that says where the input is.
impl fmt::Display for Saved {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let answer = match self.has_answer {
            true => "with its answer beside it",
            false => "without an answer, since nothing could work one out in time",
        };
        write!(f, "saved as {}, {answer}", printable(&self.path.to_string_lossy()))
    }
}

/// If `error` is that of a reference, a checker or a validator, saves the input that it failed on.
pub(crate) fn save_trouble(error: Error, folder: &Path, context: &Context) -> Error {
    let Some(input) = error.downcast_ref().and_then(|error: &ToolError| error.input.clone()) else {
        return error;
    };
    match context.outputs().save_test(folder, "trouble", &input, None) {
        Ok(saved) => anyhow!("{error:#}; the input is saved as {}", saved.path.display()),
        Err(cause) => anyhow!("{error:#}; the input is lost: {cause}"),
    }
}

/// A finding, as the summary gives it.
#[derive(Default, Serialize)]
pub(crate) struct FailureReport {
    message: String,
    /// The program that fails, if one is to blame.
    program: Option<String>,
    verdict: Option<&'static str>,
    mistakes: Vec<&'static str>,
    /// Whether it showed every time that its input was run again.
    repeats: bool,
    input_file: Option<String>,
    answer_file: Option<String>,
    unshrunk_file: Option<String>,
    /// The command that finds it again.
    pub(crate) command: Option<String>,
    /// Where the input is as it was found.
    #[serde(skip)]
    pub(crate) found: Option<PathBuf>,
    /// The lines between its message and its files.
    #[serde(skip)]
    details: String,
}

impl fmt::Display for FailureReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{BAD}failure:{BAD:#} {}\n{}", printable(&self.message), self.details)?;
        if let Some(path) = &self.unshrunk_file {
            writeln!(f, "before it was shrunk, it was {}", printable(path))?;
        }
        self.command.iter().try_for_each(|it| writeln!(f, "to find it again: {}", printable(it)))
    }
}

/// Saves what a search has found into `folder`.
pub(crate) struct Reporter<'a> {
    pub(crate) tester: &'a DiffTester<'a>,
    pub(crate) folder: &'a Path,
    pub(crate) context: &'a Context,
}

impl Reporter<'_> {
    /// Saves `cases` as `NAME.in`, with their answer if that is `known` or can be had.
    pub(crate) fn save(&self, name: &str, cases: &Cases, known: Option<Vec<u8>>) -> Result<Saved> {
        let answer =
            if known.is_some() { Ok(known) } else { self.tester.oracle.saved_answer(cases) };
        let text = answer.as_ref().ok().and_then(Option::as_deref);
        let SavedTest { path, earlier } =
            self.context.outputs().save_test(self.folder, name, &cases.input(), text)?;
        let answer = if deadline::is_cut_short() { answer.unwrap_or_default() } else { answer? };
        Ok(Saved { path, has_answer: answer.is_some(), earlier })
    }

    /// Shows the error of a step that failed, so that what has been found is not lost with it.
    pub(crate) fn survive<T>(&self, step: Result<T>) -> Option<T> {
        match step {
            Ok(value) => return Some(value),
            Err(error) if is_time_up(&error) => {}
            Err(error) => self.context.show_error(&save_trouble(error, self.folder, self.context)),
        }
        None
    }

    /// Saves the first input on which the right answer was in doubt. It is a finding if it shows a
    /// fault of the package, and otherwise a warning.
    pub(crate) fn report_doubt(&self) -> Option<FailureReport> {
        let console = &self.context.console;
        self.tester.agreement.warnings().for_each(|warning| console.warn(warning));
        let Doubt { input, message, is_finding } = self.tester.agreement.take_doubt()?;
        let name = if is_finding { "disputed" } else { "trouble" };
        let saved = self.context.outputs().save_test(self.folder, name, &input, None);
        let input_file =
            saved.map_err(|cause| console.error(cause)).ok().map(|it| text_of(&it.path));
        let place = match &input_file {
            Some(path) => format!("the input is saved as {}", printable(path)),
            None => "the input is lost".to_owned(),
        };
        if !is_finding {
            console.warn(format_args!("{message}; {place}"));
            return None;
        }
        let details = format!(
            "\n{}no program is blamed: the validator may be too loose, or an accepted submission \
             wrong\n{place}\n",
            describe_input(&Cases::Text(input), 0)
        );
        Some(FailureReport { message, input_file, details, repeats: true, ..Default::default() })
    }

    /// Saves `failure` as `failure.in`, and shrinks it.
    pub(crate) fn report(
        &self,
        mut failure: Failure,
        origin: Option<Origin>,
        shrink_time: Option<Duration>,
    ) -> FailureReport {
        let Self { tester, context, .. } = *self;
        let save =
            |it: &Failure| self.survive(self.save("failure", &it.cases, it.reference_output()));
        let is_text = !failure.cases.format().has_cases();
        context.console.say(format_args!("shrinking {}", extent(&failure.cases)));
        context.save_before_ending();
        // If the process is killed while it shrinks, this much is safe.
        let mut saved = save(&failure);
        let found = failure.cases.input();

        let analysis = FailureAnalysis::new(tester, origin, &failure);
        let time = shrink_time.unwrap_or_else(|| analysis.default_shrink_time(&failure));
        let Shrinking { repetition, ran_out_of_time } =
            self.survive(analysis.shrink(&mut failure, time, context.jobs())).unwrap_or_default();
        if ran_out_of_time && !deadline::is_cut_short() && !is_text {
            context.console.warn(format_args!(
                "shrinking stopped after {}; `stress --shrink-time` allows more",
                duration(time)
            ));
        }
        let has_shrunk = failure.cases.input() != found;
        let mut unshrunk = None;
        if let Some(whole) = saved.take_if(|_| has_shrunk)
            && let Some(shrunk) = save(&failure)
        {
            unshrunk =
                if shrunk.path == whole.path { shrunk.earlier.clone() } else { Some(whole.path) };
            saved = Some(shrunk);
        }
        let repeats = repetition == Repetition::Reliable;
        let mistakes =
            repeats.then(|| self.survive(analysis.mistakes())).flatten().unwrap_or_default();
        let statements = self.survive(statements(tester, &failure)).unwrap_or_default();

        let crash = failure.run.iter().flat_map(|run| &run.result.ruling.details);
        let mut lines: Vec<_> = crash.map(|line| format!("    {}", printable(line))).collect();
        lines.extend(describe_repetition(repetition));
        let input = describe_input(&failure.cases, failure.failing_case);
        lines.push(format!("\n{input}{}", statements.text("  ", |_| false)));
        lines.extend(name_mistakes(&mistakes));
        if is_text && !matches!(repetition, Repetition::Never(_)) {
            let before = counted(found.len() as u64, "byte");
            let end = self.why_shrinking_ended(ran_out_of_time);
            lines.push(match has_shrunk {
                true => format!("shrunk from {before} to {}; {end}", extent(&failure.cases)),
                false => format!("not shrunk from its {before}; {end}"),
            });
        }
        if let Provenance::Generated { command, .. } = &failure.provenance {
            lines.push(format!("made by: {}", printable(command)));
        }
        lines.extend(saved.as_ref().map(Saved::to_string));

        let is_given = failure.provenance == Provenance::Given;
        let blamed =
            failure.kind.program().filter(|&it| is_given || tester.roles[it] != Role::Accepted);
        let with_answer = saved.as_ref().filter(|saved| saved.has_answer);
        FailureReport {
            message: failure.message,
            program: blamed.map(|index| tester.contestants[index].name().to_owned()),
            verdict: failure.kind.verdict().map(|verdict| verdict.name()),
            mistakes: mistakes.iter().map(|mistake| mistake.name).collect(),
            repeats,
            input_file: saved.as_ref().map(|saved| text_of(&saved.path)),
            answer_file: with_answer.map(|saved| text_of(&saved.path.with_extension("ans"))),
            unshrunk_file: unshrunk.as_deref().map(text_of),
            command: None,
            found: unshrunk.or(saved.map(|saved| saved.path)),
            details: lines.join("\n") + "\n",
        }
    }

    fn why_shrinking_ended(&self, ran_out_of_time: bool) -> &'static str {
        if ran_out_of_time {
            "no time was left to go on, and --shrink-time allows more"
        } else if self.tester.task().validators.is_empty() {
            "there is no validator, so the text was not edited; give --validator to shrink it further"
        } else {
            "no edit helps any more"
        }
    }
}

fn text_of(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

fn describe_repetition(repetition: Repetition) -> Option<String> {
    match repetition {
        Repetition::Reliable => None,
        Repetition::Unreliable => Some(format!(
            "{DOUBTFUL}The failure did not repeat every time{DOUBTFUL:#} that its input was run \
             again."
        )),
        Repetition::Never(runs) => Some(format!(
            "{DOUBTFUL}The failure did not repeat{DOUBTFUL:#} in {} of the same input, so it was \
             not shrunk.\nIt may come from chance, uninitialised memory, leftover files or a busy \
             machine.",
            counted(runs.into(), "more run")
        )),
    }
}

/// The text of `cases` if it is short, and a picture of the `shown` one. It ends in an empty line.
pub(crate) fn describe_input(cases: &Cases, shown: usize) -> String {
    let input = cases.input();
    let mut text = String::new();
    let is_printed = input.len() <= PRINTED_BYTES
        && input.split_inclusive(|&byte| byte == b'\n').count() <= PRINTED_LINES;
    if is_printed {
        // A generator may print anything, and a terminal would obey its control characters.
        lossless(&input).lines().for_each(|line| _ = writeln!(text, "{}", printable(line)));
        text.push('\n');
    }
    // Without a plan to draw, a picture would show no more than the text above.
    let is_drawn = cases.format().is_solvable() || !is_printed;
    if is_drawn && let Some(picture) = cases.picture(shown, table::viewport()) {
        if cases.len() > 1 {
            let _ = writeln!(text, "The input has {}. This is case {}:", extent(cases), shown + 1);
        }
        let _ = writeln!(text, "{picture}");
    }
    text
}

/// `3 cases of 120 cells`, or `500 bytes`.
fn extent(cases: &Cases) -> String {
    if !cases.format().has_cases() {
        return cases.largest_size().to_string();
    }
    let cells = counted(cases.cell_count() as u64, "cell");
    format!("{} of {cells}", counted(cases.len() as u64, "case"))
}

/// Each contestant's name with its statement, after that of a user's reference.
fn statements(tester: &DiffTester, failure: &Failure) -> Result<Table> {
    let cases = &failure.cases;
    let mut table = Table::default();
    if let Some(output) = failure.reference_output() {
        table.row([(BOLD, "expected"), (PLAIN, &quoted(Some(&output)))]);
    }
    for (index, &contestant) in tester.contestants.iter().enumerate() {
        let failed = failure.run.as_ref().filter(|_| failure.kind.involves(index));
        let statement = match (contestant, failed, cases.built_in()) {
            _ if tester.roles[index] == Role::Done => continue,
            // The run that failed is the one to show, even if another would pass.
            (_, Some(run), _) => of_run(run, failure),
            (Contestant::Program(it), ..) => of_run(&ProgramRun::of(it, cases, None)?, failure),
            (Contestant::Solver(factory), _, Some((_, grids))) => {
                of_solver(factory, &grids[..=failure.failing_case])
            }
            (_, _, None) => continue,
        };
        table.row([(BOLD, contestant.name()), (PLAIN, &statement)]);
    }
    Ok(table)
}

fn of_run(ProgramRun { result, .. }: &ProgramRun, failure: &Failure) -> String {
    if result.execution.exit_reason != ExitReason::Finished {
        return format!("gets {}", result.ruling.verdict.name());
    }
    let output = &result.execution.stdout[..];
    let answer = match failure.cases.built_in() {
        Some((problem, _)) => answers_in(problem, output).nth(failure.failing_case),
        None => Some(output).filter(|output| !output.trim_ascii().is_empty()),
    };
    format!("prints {}", quoted(answer))
}

/// The answer to the last of `grids`, from a solver that has seen the others.
fn of_solver(factory: SolverFactory, grids: &[Grid]) -> String {
    let mut solver = factory.build();
    let end = Some(Instant::now() + SOLVER_TIME);
    let mut outcome = Err(NoAnswer::TimeUp);
    for grid in grids {
        outcome = match is_affordable(factory, grid, CheckLevel::Full) {
            true => deadline::until(end, || solver.solve(grid)),
            false => Err(NoAnswer::TimeUp),
        };
    }
    match outcome {
        Ok(answer) => format!("says {answer}"),
        Err(NoAnswer::Refused(refusal)) => refusal.to_string(),
        Err(NoAnswer::Panicked(panic)) => panic,
        Err(NoAnswer::TimeUp) => "would take too long".to_owned(),
    }
}
