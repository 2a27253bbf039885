//! Takes the rows as they come: writes them to the CSV, and shows the failures among them.

use std::{io, thread};

use indicatif::ProgressBar;

use super::stage::{Job, JudgedFile};
use super::summary::describe;
use crate::cli::{CommandLine, Console};
use crate::exec::verdict::RunOutcome;
use crate::results::grading::GradingRecord;
use crate::results::{JudgeRow, NoVerdict, RowBuffer, RunLog};
use crate::support::units::printable;

/// For each program, this many different kinds of failure are shown in full.
const KINDS_IN_FULL: usize = 3;

pub(super) struct Recorder<'a> {
    pub(super) job: &'a Job<'a>,
    pub(super) record: &'a GradingRecord,
    pub(super) csv: Option<&'a RunLog<'a>>,
    pub(super) is_csv_a_stream: bool,
    pub(super) console: &'a Console,
    pub(super) bar: &'a ProgressBar,
    /// Adds the options of the run to a command that shrinks a failure.
    pub(super) push_options: &'a dyn Fn(&mut CommandLine),
    /// For each program, the kinds of failure that have been shown in full.
    pub(super) shown: Vec<Vec<RunOutcome>>,
    /// How many rows are not from an earlier run.
    pub(super) new_rows: u64,
}

impl Recorder<'_> {
    pub(super) fn take(&mut self, file: &JudgedFile) -> io::Result<()> {
        let new: Vec<_> = file.rows.iter().filter(|row| !row.is_kept).collect();
        self.new_rows += new.len() as u64;
        self.show(file, &new);
        self.bar.inc(1);
        // A file gets each row as soon as it is known. A stream gets them all in order, in the last pass.
        match self.csv {
            Some(csv) if !self.is_csv_a_stream => self.write(csv, file, &new),
            Some(csv) if !self.job.task.is_time_open() => {
                self.write(csv, file, &Vec::from_iter(&file.rows))
            }
            _ => Ok(()),
        }
    }

    /// Adds these `rows` of `file` to the CSV.
    fn write(&self, csv: &RunLog, file: &JudgedFile, rows: &[&JudgeRow]) -> io::Result<()> {
        if rows.iter().any(|row| row.is_failure()) && csv.is_kept() {
            thread::sleep(RunLog::FAILURE_DELAY.saturating_sub(file.finished_at.elapsed()));
        }
        let mut text = RowBuffer::default();
        for row in rows {
            row.write(&mut text, self.job.testers[row.program].program())?;
            csv.add_run(file.input, row.program, file.hash, &text.take()?)?;
        }
        Ok(())
    }

    /// Shows the failures among these `rows` of `file`.
    fn show(&mut self, file: &JudgedFile, rows: &[&JudgeRow]) {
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
