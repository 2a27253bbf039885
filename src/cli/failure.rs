//! Saves a failing input, has it shrunk, and shows it with what each contestant makes of it.

use std::fmt::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anstyle::Style;
use anyhow::{Error, Result, anyhow};
use serde::Serialize;

use super::console::{BAD, BOLD, DOUBTFUL, name_mistakes};
use super::context::Context;
use super::table::{self, Table};
use crate::exec::{ExitReason, ToolError, quoted};
use crate::grid::Grid;
use crate::input::parse::answers_in;
use crate::results::output::SavedTest;
use crate::search::{
    CheckLevel, DiffTester, Doubt, Failure, FailureAnalysis, ProgramRun, Repetition, Role,
    is_affordable, run_program,
};
use crate::support::deadline;
use crate::support::units::{counted, duration, lossless, printable};
use crate::task::{Cases, Contestant, NoAnswer, Oracle, SolverFactory, is_time_up};

/// An input up to this long is printed whole.
const PRINTED_BYTES: usize = 2000;
const PRINTED_LINES: usize = 60;

/// Where a test was saved.
pub(crate) struct Saved {
    pub(crate) path: PathBuf,
    has_answer: bool,
    /// Where the input that had this name before is now.
    earlier: Option<PathBuf>,
}

/// Saves `cases` as `NAME.in` in `folder`, with their answer if that is `known` or can be had.
pub(crate) fn save(
    oracle: &Oracle,
    cases: &Cases,
    known: Option<Vec<u8>>,
    folder: &Path,
    name: &str,
    context: &Context,
) -> Result<Saved> {
    let answer = known.map_or_else(|| oracle.saved_answer(cases), |known| Ok(Some(known)));
    let text = answer.as_ref().ok().and_then(Option::as_deref);
    let SavedTest { path, earlier } =
        context.outputs().save_test(folder, name, &cases.input(), text)?;
    let answer = if deadline::is_cut_short() { answer.unwrap_or_default() } else { answer? };
    Ok(Saved { path, has_answer: answer.is_some(), earlier })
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

/// Saves the first input on which the right answer was in doubt. It is a finding if it shows a fault
/// of the package, and otherwise a warning.
pub(crate) fn report_doubt(
    tester: &DiffTester,
    folder: &Path,
    context: &Context,
) -> Option<FailureReport> {
    tester.agreement.warnings().for_each(|warning| context.console.warn(warning));
    let Doubt { input, message, is_finding } = tester.agreement.take_doubt()?;
    let name = if is_finding { "disputed" } else { "trouble" };
    let saved = context.outputs().save_test(folder, name, &input, None);
    let path = saved.map_err(|cause| context.console.error(cause)).ok();
    let path = path.map(|saved| saved.path.to_string_lossy().into_owned());
    let place = path.as_ref().map_or("the input is lost".to_owned(), |path| {
        format!("the input is saved as {}", printable(path))
    });
    if !is_finding {
        context.console.warn(format_args!("{message}; {place}"));
        return None;
    }
    let details = format!(
        "\n{}no program is blamed: the validator may be too loose, or an accepted submission wrong\n{place}\n",
        describe_input(&Cases::Text(input), 0)
    );
    Some(FailureReport {
        message,
        input_file: path,
        details,
        repeats: true,
        ..FailureReport::default()
    })
}

/// Saves the failure as `failure.in` in `folder`, and shrinks it. What goes wrong on the way is
/// shown as an error, and does not lose the failure.
pub(crate) fn report(
    analysis: &mut FailureAnalysis,
    shrink_time: Option<Duration>,
    folder: &Path,
    context: &Context,
) -> FailureReport {
    let console = &context.console;
    let tester = analysis.tester;
    let save = |failure: &Failure| {
        save(&tester.oracle, &failure.cases, failure.reference_output(), folder, "failure", context)
    };
    let note = |error: Error| {
        if !is_time_up(&error) {
            context.show_error(&save_trouble(error, folder, context));
        }
    };

    console.say(format_args!("shrinking {}", extent(&analysis.failure.cases)));
    context.save_before_ending();
    // If the process is killed while it shrinks, this much is safe.
    let mut saved = save(&analysis.failure).map_err(note).ok();
    let found = analysis.failure.cases.input();
    let budget = shrink_time.unwrap_or_else(|| analysis.default_shrink_time());
    let (repetition, is_finished) = analysis
        .shrink(budget, context.jobs())
        .map_err(note)
        .unwrap_or((Repetition::Reliable, true));
    if !is_finished && !deadline::is_cut_short() && analysis.failure.cases.format().has_cases() {
        console.warn(format_args!(
            "shrinking stopped after {}; `stress --shrink-time` allows more",
            duration(budget)
        ));
    }
    let failure = &analysis.failure;
    let mut unshrunk = None;
    if let Some(whole) = saved.take_if(|_| failure.cases.input() != found)
        && let Ok(shrunk) = save(failure).map_err(note)
    {
        unshrunk =
            if shrunk.path == whole.path { shrunk.earlier.clone() } else { Some(whole.path) };
        saved = Some(shrunk);
    }
    let mistakes = (repetition == Repetition::Reliable).then(|| analysis.mistakes());
    let mistakes = mistakes.transpose().map_err(note).ok().flatten().unwrap_or_default();
    let statements = statements(tester, failure).map_err(note).unwrap_or_default();

    let mut text = describe(failure, repetition, &statements);
    name_mistakes(&mistakes).iter().for_each(|line| _ = writeln!(text, "{line}"));
    if !failure.cases.format().has_cases() && !matches!(repetition, Repetition::Never(_)) {
        let end = match (is_finished, tester.oracle.task.validators.is_empty()) {
            (false, _) => "no time was left to go on, and --shrink-time allows more",
            (true, true) => {
                "there is no validator, so the text was not edited; give --validator to shrink \
                 it further"
            }
            (true, false) => "no edit helps any more",
        };
        let before = counted(found.len() as u64, "byte");
        let after = extent(&failure.cases);
        let _ = match failure.cases.input() == found {
            true => writeln!(text, "not shrunk from its {before}; {end}"),
            false => writeln!(text, "shrunk from {before} to {after}; {end}"),
        };
    }
    failure
        .generated
        .iter()
        .for_each(|it| _ = writeln!(text, "made by: {}", printable(&it.command)));
    saved.iter().for_each(|saved| _ = writeln!(text, "{saved}"));
    let text_of = |path: &Path| path.to_string_lossy().into_owned();
    let blamed = failure
        .kind
        .program()
        .filter(|&index| failure.is_given || *tester.role(index) != Role::Accepted);
    let with_answer = saved.as_ref().filter(|saved| saved.has_answer);
    FailureReport {
        message: failure.message.clone(),
        program: blamed.map(|index| tester.contestants[index].name().to_owned()),
        verdict: failure.kind.verdict().map(|verdict| verdict.name()),
        mistakes: mistakes.iter().map(|mistake| mistake.name).collect(),
        repeats: repetition == Repetition::Reliable,
        input_file: saved.as_ref().map(|saved| text_of(&saved.path)),
        answer_file: with_answer.map(|saved| text_of(&saved.path.with_extension("ans"))),
        unshrunk_file: unshrunk.as_deref().map(text_of),
        command: None,
        found: unshrunk.or(saved.map(|saved| saved.path)),
        details: text,
    }
}

fn describe(failure: &Failure, repetition: Repetition, statements: &[(String, String)]) -> String {
    let mut text = String::new();
    failure.details().iter().for_each(|line| _ = writeln!(text, "    {}", printable(line)));
    match repetition {
        Repetition::Reliable => {}
        Repetition::Unreliable => {
            _ = writeln!(
                text,
                "{DOUBTFUL}The failure did not repeat every time{DOUBTFUL:#} that its input was \
                 run again."
            )
        }
        Repetition::Never(runs) => {
            let _ = writeln!(
                text,
                "{DOUBTFUL}The failure did not repeat{DOUBTFUL:#} in {} of the same input, so it \
                 was not shrunk.\nIt may come from chance, uninitialised memory, leftover files \
                 or a busy machine.",
                counted(runs.into(), "more run")
            );
        }
    }
    let _ = write!(text, "\n{}", describe_input(&failure.cases, failure.failing_case));

    let mut table = Table::default();
    statements
        .iter()
        .for_each(|(name, statement)| table.row([(BOLD, name), (Style::new(), statement)]));
    text + &table.text("  ", |_| false) + "\n"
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
    let has_plan = cases.format().is_solvable();
    if let Some(picture) =
        (has_plan || !is_printed).then(|| cases.picture(shown, table::viewport())).flatten()
    {
        if cases.len() > 1 {
            let _ = writeln!(text, "The input has {}. This is case {}:", extent(cases), shown + 1);
        }
        let _ = writeln!(text, "{picture}");
    }
    text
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

/// `3 cases of 120 cells`, or `500 bytes`.
fn extent(cases: &Cases) -> String {
    if !cases.format().has_cases() {
        return cases.largest_size().to_string();
    }
    format!(
        "{} of {}",
        counted(cases.len() as u64, "case"),
        counted(cases.cell_count() as u64, "cell")
    )
}

/// A solver that takes longer than this over the failing input is not waited for.
const SOLVER_TIME: Duration = Duration::from_secs(2);

/// Each contestant's name with its statement, after that of a user's reference.
fn statements(tester: &DiffTester, failure: &Failure) -> Result<Vec<(String, String)>> {
    let cases = &failure.cases;
    let mut statements = Vec::new();
    statements.extend(
        failure.reference_output().map(|output| ("expected".to_owned(), quoted(Some(&output)))),
    );
    for (index, &contestant) in tester.contestants.iter().enumerate() {
        if *tester.role(index) == Role::Done {
            continue;
        }
        let statement = match (contestant, &failure.run, cases.built_in()) {
            // The run that failed is the one to show, even if another would pass.
            (Contestant::Program(_), Some(run), _) if failure.kind.involves(index) => {
                of_run(run, failure)
            }
            (Contestant::Program(program), ..) => match run_program(index, program, cases, None)? {
                Ok(run) => of_run(&run, failure),
                Err(other) => other.run.map(|run| of_run(&run, failure)).unwrap_or_default(),
            },
            (Contestant::Solver(factory), _, Some((_, grids))) => {
                of_solver(factory, &grids[..=failure.failing_case])
            }
            (_, _, None) => continue,
        };
        statements.push((contestant.name().to_owned(), statement));
    }
    Ok(statements)
}

fn of_run(ProgramRun { result, .. }: &ProgramRun, failure: &Failure) -> String {
    let output = &result.execution.stdout[..];
    match failure.cases.built_in() {
        _ if result.execution.exit_reason != ExitReason::Finished => {
            format!("gets {}", result.ruling.verdict.name())
        }
        Some((problem, _)) => {
            format!("prints {}", quoted(answers_in(problem, output).nth(failure.failing_case)))
        }
        None => format!(
            "prints {}",
            quoted(Some(output).filter(|output| !output.trim_ascii().is_empty()))
        ),
    }
}

/// The answer to the last of `grids`, from a solver that has seen the others.
fn of_solver(factory: SolverFactory, grids: &[Grid]) -> String {
    let mut solver = factory.build();
    let statement =
        |grid| match is_affordable(factory, grid, CheckLevel::Full).then(|| solver.solve(grid)) {
            Some(Ok(answer)) => format!("says {answer}"),
            Some(Err(NoAnswer::Refused(refusal))) => refusal.to_string(),
            Some(Err(NoAnswer::Panicked(panic))) => panic,
            Some(Err(NoAnswer::TimeUp)) | None => "would take too long".to_owned(),
        };
    deadline::until(Some(Instant::now() + SOLVER_TIME), || {
        grids.iter().map(statement).reduce(|_, last| last)
    })
    .unwrap_or_default()
}
