//! Shows failures as they are found.

use super::Args;
use super::scores::describe;
use crate::cli::command_line::CommandLine;
use crate::cli::console::{BAD, Console, DIM};
use crate::cli::problem_choice::ProblemChoice;
use crate::commands::judge::{JudgedFile, Judgement};
use crate::exec::{FailureKind, RunDefaults};
use crate::input::corpus::Corpus;
use crate::support::units::printable;

/// For each program, this many different kinds of failure are shown in full.
const KINDS_IN_FULL: usize = 3;

pub(super) struct Findings<'a> {
    args: &'a Args,
    defaults: &'a RunDefaults,
    corpus: &'a Corpus,
    console: &'a Console,
    /// For each program, the kinds of failure that have been shown in full.
    shown: Vec<Vec<FailureKind>>,
}

impl<'a> Findings<'a> {
    pub(super) fn new(
        args: &'a Args,
        defaults: &'a RunDefaults,
        corpus: &'a Corpus,
        console: &'a Console,
    ) -> Self {
        Self { args, defaults, corpus, console, shown: vec![Vec::new(); args.exec.len()] }
    }

    pub(super) fn show(&mut self, file: &JudgedFile) {
        file.warnings.iter().for_each(|warning| self.console.warn(warning));
        match file.judgements.first() {
            // An input that cannot be read is the same fault for every program.
            Some(Judgement { file, outcome: Err(fault), .. }) => {
                self.console.error(fault.in_file(file))
            }
            _ => file.judgements.iter().for_each(|judgement| self.show_failure(file, judgement)),
        }
    }

    /// The first failure of each kind is shown with its details. Later ones get a line if there is
    /// one program. With several, they would bury the rest, and the closing table counts them.
    fn show_failure(&mut self, file: &JudgedFile, judgement: &Judgement) {
        let (Ok((ruling, usage)), true) = (&judgement.outcome, judgement.is_failure()) else {
            return;
        };
        let (console, programs) = (self.console, &self.args.exec);
        let (verdict, shown) = (ruling.verdict.name(), &mut self.shown[judgement.program]);
        let mut line = format!("{}: {} ({})", judgement.file, ruling.message, describe(usage));
        if programs.len() > 1 {
            line = format!("{} on {line}", programs[judgement.program]);
        }
        if shown.len() == KINDS_IN_FULL || shown.contains(&ruling.kind()) {
            if programs.len() == 1 {
                console.finding(verdict, line);
            }
            return;
        }
        shown.push(ruling.kind());
        console.insist(format_args!("{BAD}{verdict}:{BAD:#} {}", printable(&line)));
        for detail in &ruling.details {
            console.insist(format_args!("  {DIM}|{DIM:#} {}", printable(detail)));
        }
        if shown.len() == 1
            && let Some(command) = self.shrink_command(file, judgement)
        {
            console.say(format_args!("  to shrink it: {}", printable(&command.to_string())));
        }
    }

    fn shrink_command(&self, file: &JudgedFile, judgement: &Judgement) -> Option<CommandLine> {
        if self.corpus.inputs[file.input].is_stream() || !judgement.is_programs_fault() {
            return None;
        }
        let problem = match &self.args.reading.problem {
            Some(ProblemChoice::File(path)) => path.display().to_string(),
            _ => file.problem?.to_string(),
        };
        let mut command = CommandLine::new(&["stress", &problem]);
        // A path that starts with a dash would be taken for an option.
        let prefix = if judgement.file.starts_with('-') { "./" } else { "" };
        command.values("from", [format!("{prefix}{}", judgement.file)]);
        command.values("exec", [&self.args.exec[judgement.program]]);
        self.args.reference.spell(&mut command);
        self.args.running.spell(self.defaults, &mut command);
        Some(command)
    }
}
