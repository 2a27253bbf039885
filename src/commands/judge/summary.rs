//! The closing summary and table of `judge`.

use std::io;

use anstyle::Style;
use serde::Serialize;

use super::tally::{MeasuredRun, Tally};
use crate::cli::table::{self, Cell, Table};
use crate::cli::{
    BAD, BOLD, Console, DIM, DOUBTFUL, Exit, GOOD, ProblemSummary, Summary, breakdown,
    name_mistakes, standings,
};
use crate::exec::Verdict;
use crate::results::Changes;
use crate::results::Usage;
use crate::results::grading::{Conclusion, Standings};
use crate::support::order::Order;
use crate::support::units::{bytes, counted, duration, grouped, printable};

#[derive(Serialize)]
pub(super) struct JudgeSummary {
    pub(super) files: u64,
    pub(super) programs: Vec<Tally>,
    /// The programs that could not be built.
    pub(super) unbuilt: Vec<String>,
    pub(super) package: Option<Standings>,
    /// How many rows were kept from an earlier run, and how many are new.
    pub(super) kept_rows: u64,
    pub(super) new_rows: u64,
    /// How the files and programs differ from those of the run that was resumed.
    pub(super) changes: Option<Changes>,
    pub(super) jobs: usize,
    pub(super) elapsed_ns: u64,
    /// Further lines for the text, which are printable.
    #[serde(skip)]
    pub(super) remarks: Vec<String>,
    #[serde(skip)]
    pub(super) exit: Exit,
}

/// How many files had one outcome.
struct Count {
    files: u64,
    name: &'static str,
    style: Style,
}

pub(super) fn describe(usage: &Usage) -> String {
    format!("{} wall, {} CPU, {}", duration(usage.wall), duration(usage.cpu), bytes(usage.memory))
}

impl Summary for JudgeSummary {
    fn show(&self, console: &Console) -> io::Result<()> {
        match self.package.as_ref().filter(|package| package.has_submissions) {
            Some(package) => self.show_submissions(package, console),
            None => self.show_programs(console),
        }
        if !self.unbuilt.is_empty() {
            console.say(format_args!(
                "{} could not be built, and got no verdicts: {}",
                counted(self.unbuilt.len() as u64, "program"),
                printable(&self.unbuilt.join(", "))
            ));
        }
        console.mention_resumed(self.kept_rows, self.changes);
        self.remarks.iter().for_each(|remark| console.say(remark));
        let unit = if self.programs.len() == 1 { "files" } else { "runs" };
        console.say(console.pace(self.jobs, self.new_rows, unit));

        let mistakes: Vec<_> =
            self.programs.iter().map(|it| it.mistake_names().join(" or ")).collect();
        let text = match (&self.package, &self.programs[..]) {
            (Some(package), _) => standings::table(package, &mistakes),
            (None, [only]) => {
                name_mistakes(&only.mistakes).iter().for_each(|line| console.print_always(line));
                return Ok(());
            }
            (None, _) => self.table(&mistakes),
        };
        table::print_or_say(&(text + &self.legend()), console)
    }
}

impl ProblemSummary for JudgeSummary {
    const HEADINGS: &[&str] =
        &["tests", "programs", "as expected", "not as expected", "not judged"];

    fn figures(&self) -> Vec<u64> {
        let count = |is_wanted: fn(&Conclusion) -> bool| {
            self.package.as_ref().map_or(0, |it| it.count(is_wanted))
        };
        vec![
            self.files,
            count(|_| true),
            count(|it| *it == Conclusion::AsExpected),
            count(Conclusion::is_unexpected),
            count(Conclusion::is_not_judged),
        ]
    }

    fn exit(&self) -> Exit {
        self.exit
    }
}

impl JudgeSummary {
    fn show_submissions(&self, package: &Standings, console: &Console) {
        standings::summarise(package, self.files, console);
        if let skipped @ 1.. = self.programs.iter().map(|tally| self.files - tally.files()).sum() {
            console.say(format_args!(
                "skipped {}, each after the submission had failed in that group",
                counted(skipped, "run")
            ));
        }
    }

    fn show_programs(&self, console: &Console) {
        let files = counted(self.files, "file");
        let [tally] = &self.programs[..] else {
            let passed =
                self.programs.iter().filter(|it| it.count(Verdict::Accepted) == self.files);
            return console.say(format_args!(
                "{BOLD}{} on {files}{BOLD:#}: {} passed every file",
                counted(self.programs.len() as u64, "program"),
                passed.count()
            ));
        };
        let counts = breakdown(self.counts(tally).iter().map(|it| (it.files, it.name, it.style)));
        console.say(format_args!("{BOLD}{files}{BOLD:#}: {counts}"));
        for (label, run) in [("slowest", &tally.slowest), ("largest", &tally.largest)] {
            if let Some(MeasuredRun { file, usage }) = run {
                console.say(format_args!("{label}: {} ({})", printable(file), describe(usage)));
            }
        }
    }

    /// The verdicts come first, in their usual order.
    fn counts(&self, tally: &Tally) -> Vec<Count> {
        let of_verdict = |verdict| Count {
            files: tally.count(verdict),
            name: verdict.name(),
            style: if verdict == Verdict::Accepted { GOOD } else { BAD },
        };
        let mut counts = Vec::from(Verdict::ALL.map(of_verdict));
        counts.push(Count { files: tally.invalid, name: "invalid", style: BAD });
        counts.push(Count { files: self.files - tally.files(), name: "skipped", style: DOUBTFUL });
        counts
    }

    /// A row for each program, with its counts of verdicts and the names of its `mistakes`.
    fn table(&self, mistakes: &[String]) -> String {
        let rows: Vec<_> = self.programs.iter().map(|tally| self.counts(tally)).collect();
        let is_shown = |&column: &usize| {
            column < Verdict::ALL.len() || rows.iter().any(|row| row[column].files > 0)
        };
        let columns: Vec<usize> = (0..rows[0].len()).filter(is_shown).collect();

        let mut header = vec!["program"];
        header.extend(columns.iter().map(|&column| rows[0][column].name));
        header.extend(["slowest", "first failure", "known mistake"]);
        let mut table = Table::headed(BOLD, header);
        for ((tally, counts), mistakes) in self.programs.iter().zip(&rows).zip(mistakes) {
            let mut row = vec![Cell::plain(&tally.program)];
            for count in columns.iter().map(|&column| &counts[column]) {
                row.push(
                    (if count.files == 0 { DIM } else { count.style }, grouped(count.files)).into(),
                );
            }
            let slowest = tally.slowest.as_ref().map(|run| duration(run.usage.time(tally.clock)));
            row.push(Cell::optional(slowest));
            row.push(Cell::plain(tally.first_failure.as_ref().map_or("", |run| &run.file)));
            row.push(Cell::plain(mistakes));
            table.row(row);
        }
        table.text("", |column| (1..=columns.len() + 1).contains(&column))
    }

    /// Explains each known mistake of a table once.
    fn legend(&self) -> String {
        let mistakes = self.programs.iter().flat_map(|tally| &tally.mistakes);
        let mut lines: Vec<_> =
            mistakes.map(|it| format!("{BOLD}{}{BOLD:#}: it {}\n", it.name, it.about)).collect();
        lines.order_by(Ord::cmp);
        lines.dedup();
        if lines.is_empty() { String::new() } else { format!("\n{}", lines.concat()) }
    }
}
