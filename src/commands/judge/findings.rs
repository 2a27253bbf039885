//! Shows failures as they are found.

use super::stage::{Job, JudgedFile};
use super::summary::describe;
use crate::cli::{CommandLine, Console};
use crate::exec::verdict::RunOutcome;
use crate::results::grading::GradingRecord;
use crate::results::{JudgeRow, NoVerdict};
use crate::support::units::printable;

/// For each program, this many different kinds of failure are shown in full.
const KINDS_IN_FULL: usize = 3;

pub(super) struct Findings<'a> {
    job: &'a Job<'a>,
    record: &'a GradingRecord,
    console: &'a Console,
    /// Adds the options of the run to a command that shrinks a failure.
    push_options: &'a dyn Fn(&mut CommandLine),
    /// For each program, the kinds of failure that have been shown in full.
    shown: Vec<Vec<RunOutcome>>,
}

impl<'a> Findings<'a> {
    pub(super) fn new(
        job: &'a Job,
        record: &'a GradingRecord,
        console: &'a Console,
        push_options: &'a dyn Fn(&mut CommandLine),
    ) -> Self {
        Self { job, record, console, push_options, shown: vec![Vec::new(); job.testers.len()] }
    }

    /// Shows the failures among these `rows` of `file`.
    pub(super) fn show(&mut self, file: &JudgedFile, rows: &[&JudgeRow]) {
        file.warnings.iter().for_each(|warning| self.console.warn(warning));
        match rows.first() {
            // An input that cannot be read is the same fault for every program.
            Some(JudgeRow { file, outcome: Err(NoVerdict::Invalid(fault)), .. }) => {
                self.console.error(fault.in_file(file))
            }
            _ => rows.iter().for_each(|row| self.show_failure(file, row)),
        }
    }

    /// The first failure of each kind is shown with its details. Later ones get a line if there is
    /// one program. With several, they would bury the rest, and the closing table counts them.
    fn show_failure(&mut self, file: &JudgedFile, row: &JudgeRow) {
        let Ok((ruling, usage)) = &row.outcome else { return };
        let expectation = &self.record.entrants[row.program].expectation;
        if !row.is_failure() || expectation.permits(self.record.test(&row.file), ruling.verdict) {
            return;
        }
        let console = self.console;
        let programs = self.job.testers;
        let verdict = ruling.verdict.name();
        let shown = &mut self.shown[row.program];
        let mut line = format!("{}: {} ({})", row.file, ruling.message, describe(usage));
        if programs.len() > 1 {
            line = format!("{} on {line}", programs[row.program].program());
        }
        if shown.len() == KINDS_IN_FULL || shown.contains(&ruling.kind()) {
            if programs.len() == 1 {
                console.finding(verdict, line);
            }
            return;
        }
        shown.push(ruling.kind());
        console.finding_in_full(verdict, line, &ruling.details);
        if shown.len() == 1
            && let Some(command) = self.shrink_command(file, row)
        {
            console.say(format_args!("  to shrink it: {}", printable(&command.to_string())));
        }
    }

    fn shrink_command(&self, file: &JudgedFile, row: &JudgeRow) -> Option<CommandLine> {
        if self.job.corpus.inputs[file.input].is_stream() || !row.is_programs_fault() {
            return None;
        }
        let problem = self.job.task.given().or(file.problem.map(|problem| problem.to_string()))?;
        let mut command = CommandLine::new("stress", Some(problem));
        command.path("from", &row.file);
        command.values(
            "exec",
            [self.job.testers[row.program].program().as_exec(self.job.task.path.as_deref())?],
        );
        (self.push_options)(&mut command);
        Some(command)
    }
}
