//! Each program's results, added up over the files, and the closing summary and table.

use super::groups::Standing;
use anstyle::Style;

use crate::cli::table::Table;
use crate::cli::{BAD, BOLD, Console, DIM, DOUBTFUL, GOOD, breakdown};
use crate::exec::{Clock, Tester, Verdict};
use crate::problem::Mistake;
use crate::results::{JudgeRow, NoVerdict, Usage};
use crate::support::units::{bytes, counted, duration, grouped, printable};

pub(super) fn describe(usage: &Usage) -> String {
    format!("{} wall, {} CPU, {}", duration(usage.wall), duration(usage.cpu), bytes(usage.memory))
}

pub(super) fn summarise(console: &Console, scores: &[Score], count: u64) {
    let files = counted(count, "file");
    let [score] = scores else {
        let passed = scores.iter().filter(|score| score.count(Verdict::Accepted) == count);
        let (programs, passed) = (counted(scores.len() as u64, "program"), passed.count());
        return console
            .say(format_args!("{BOLD}{programs} on {files}{BOLD:#}: {passed} passed every file"));
    };
    let counts = breakdown(counts(score, count));
    console.say(format_args!("{BOLD}{files}{BOLD:#}: {counts}"));
    for (label, record) in [("slowest", &score.slowest), ("largest", &score.largest)] {
        if let Some((usage, file)) = record {
            console.say(format_args!("{label}: {} ({})", printable(file), describe(usage)));
        }
    }
}

/// The summary of a package's own submissions.
pub(super) fn summarise_submissions(
    console: &Console,
    scores: &[Score],
    standings: &[Standing],
    files: u64,
) {
    let count = |wanted: Standing| standings.iter().filter(|&it| *it == wanted).count() as u64;
    let (all, expected, undecided) =
        (standings.len() as u64, count(Standing::AsExpected), count(Standing::Undecided));
    let counts = breakdown([
        (all - expected - undecided, "not as expected", BAD),
        (undecided, "not shown by these tests", DOUBTFUL),
        (expected, "as expected", GOOD),
    ]);
    console.say(format_args!(
        "{BOLD}{} on {}{BOLD:#}: {counts}",
        counted(all, "submission"),
        counted(files, "test")
    ));
    if let skipped @ 1.. = scores.iter().map(|score| files - score.files()).sum() {
        console.say(format_args!(
            "skipped {}, each after the submission had failed in that group",
            counted(skipped, "run")
        ));
    }
}

/// How many of the `files` had each outcome, with the outcome's name and style.
fn counts(score: &Score, files: u64) -> Vec<(u64, &'static str, Style)> {
    let style = |verdict| if verdict == Verdict::Accepted { GOOD } else { BAD };
    let verdicts =
        Verdict::ALL.map(|verdict| (score.count(verdict), verdict.name(), style(verdict)));
    let others = [(score.invalid, "invalid", BAD), (files - score.files(), "skipped", DOUBTFUL)];
    verdicts.into_iter().chain(others).collect()
}

/// A row for each program, with its counts of verdicts.
pub(super) fn table(testers: &[Tester], scores: &[Score], count: u64) -> String {
    let rows: Vec<_> = scores.iter().map(|score| counts(score, count)).collect();
    let is_shown =
        |&column: &usize| column < Verdict::ALL.len() || rows.iter().any(|row| row[column].0 > 0);
    let columns: Vec<usize> = (0..rows[0].len()).filter(is_shown).collect();

    let mut table = Table::default();
    let names = columns.iter().map(|&column| rows[0][column].1);
    let header =
        ["program"].into_iter().chain(names).chain(["slowest", "first failure", "known mistake"]);
    table.row(header.map(|name| (BOLD, name)));
    for ((tester, score), row) in testers.iter().zip(scores).zip(&rows) {
        let counts = columns.iter().map(|&column| match row[column] {
            (0, ..) => (DIM, grouped(0)),
            (count, _, style) => (style, grouped(count)),
        });
        let texts = [
            score.slowest.as_ref().map(|(usage, _)| duration(usage.time(score.clock))),
            score.first_failure.clone(),
            Some(score.mistake_names().join(" or ")),
        ];
        let texts = texts.map(|text| (Style::new(), text.unwrap_or_default()));
        table.row(
            [(Style::new(), tester.program().to_string())].into_iter().chain(counts).chain(texts),
        );
    }
    table.text("", |column| (1..=columns.len() + 1).contains(&column)) + &legend(scores)
}

/// Explains each known mistake of a table once.
pub(super) fn legend(scores: &[Score]) -> String {
    let mistakes = scores.iter().flat_map(|score| &score.mistakes);
    let mut lines: Vec<_> =
        mistakes.map(|it| format!("{BOLD}{}{BOLD:#}: it {}\n", it.name, it.about)).collect();
    lines.sort_unstable();
    lines.dedup();
    if lines.is_empty() { String::new() } else { format!("\n{}", lines.concat()) }
}

#[derive(Default)]
pub(crate) struct Score {
    verdicts: [u64; Verdict::ALL.len()],
    /// How many files could not be read, and so have no verdict.
    pub(super) invalid: u64,
    pub(super) first_failure: Option<String>,
    /// The run that took longest on the `clock`, with its file.
    pub(super) slowest: Option<(Usage, String)>,
    /// The run that took most memory, with its file.
    pub(super) largest: Option<(Usage, String)>,
    pub(super) clock: Clock,
    /// The known mistakes that match all its outputs.
    pub(super) mistakes: Vec<&'static Mistake>,
}

impl Score {
    pub(super) fn new(tester: &Tester) -> Self {
        Self { clock: tester.limits().clock, ..Self::default() }
    }

    pub(super) fn count(&self, verdict: Verdict) -> u64 {
        self.verdicts[verdict as usize]
    }

    pub(super) fn mistake_names(&self) -> Vec<&'static str> {
        self.mistakes.iter().map(|mistake| mistake.name).collect()
    }

    /// How many files it has not skipped.
    pub(super) fn files(&self) -> u64 {
        self.verdicts.iter().sum::<u64>() + self.invalid
    }

    pub(super) fn add(&mut self, row: &JudgeRow) {
        let (ruling, usage) = match &row.outcome {
            Ok(outcome) => outcome,
            Err(NoVerdict::Invalid(_)) => return self.invalid += 1,
            Err(NoVerdict::Skipped) => return,
        };
        let (file, clock) = (&row.file, self.clock);
        self.verdicts[ruling.verdict as usize] += 1;
        if !ruling.is_accepted() {
            self.first_failure.get_or_insert_with(|| file.clone());
        }
        if self.slowest.as_ref().is_none_or(|(max, _)| usage.time(clock) > max.time(clock)) {
            self.slowest = Some((*usage, file.clone()));
        }
        if self.largest.as_ref().is_none_or(|(max, _)| usage.memory > max.memory) {
            self.largest = Some((*usage, file.clone()));
        }
    }
}
