//! The closing summary of `judge`, and its table of programs.

use anstyle::Style;

use crate::cli::console::{BAD, BOLD, Console, DIM, DOUBTFUL, GOOD};
use crate::cli::page::TextTable;
use crate::cli::summary;
use crate::commands::judge::{JudgeSummary, Score, Usage};
use crate::exec::{Program, Verdict};
use crate::support::units::{bytes, counted, duration, grouped, printable};

pub(super) fn describe(usage: &Usage) -> String {
    format!("{} wall, {} CPU, {}", duration(usage.wall), duration(usage.cpu), bytes(usage.memory))
}

pub(super) fn summarise(console: &Console, outcome: &JudgeSummary) {
    let files = counted(outcome.files, "file");
    let [score] = &outcome.scores[..] else {
        let all = &outcome.scores;
        let passed = all.iter().filter(|score| score.count(Verdict::Accepted) == outcome.files);
        let (programs, passed) = (counted(all.len() as u64, "program"), passed.count());
        return console
            .say(format_args!("{BOLD}{programs} on {files}{BOLD:#}: {passed} passed every file"));
    };
    let counts = summary::breakdown(counts(score, outcome.files));
    console.say(format_args!("{BOLD}{files}{BOLD:#}: {counts}"));
    for (label, record) in [("slowest", &score.slowest), ("largest", &score.largest)] {
        if let Some((usage, file)) = record {
            console.say(format_args!("{label}: {} ({})", printable(file), describe(usage)));
        }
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

/// A row for each program. Below it, each known mistake in the table is explained once.
pub(super) fn table(programs: &[Program], outcome: &JudgeSummary) -> String {
    let rows: Vec<_> = outcome.scores.iter().map(|score| counts(score, outcome.files)).collect();
    let is_shown =
        |&column: &usize| column < Verdict::ALL.len() || rows.iter().any(|row| row[column].0 > 0);
    let columns: Vec<usize> = (0..rows[0].len()).filter(is_shown).collect();

    let mut table = TextTable::default();
    let names = columns.iter().map(|&column| rows[0][column].1);
    let header =
        ["program"].into_iter().chain(names).chain(["slowest", "first failure", "known mistake"]);
    table.row(header.map(|name| (BOLD, name)));
    let mut legend = Vec::new();
    for ((program, score), row) in programs.iter().zip(&outcome.scores).zip(&rows) {
        let counts = columns.iter().map(|&column| match row[column] {
            (0, ..) => (DIM, grouped(0)),
            (count, _, style) => (style, grouped(count)),
        });
        let mistakes: Vec<_> = score.mistakes.iter().map(|mistake| mistake.name).collect();
        let texts = [
            score.slowest.as_ref().map(|(usage, _)| duration(usage.time(score.clock))),
            score.first_failure.clone(),
            Some(mistakes.join(" or ")),
        ];
        let texts = texts.map(|text| (Style::new(), text.unwrap_or_default()));
        table.row([(Style::new(), program.to_string())].into_iter().chain(counts).chain(texts));
        legend.extend(score.mistakes.iter().map(|mistake| (mistake.name, mistake.about)));
    }
    legend.sort_unstable();
    legend.dedup();

    let mut text = table.text("", |column| (1..=columns.len() + 1).contains(&column));
    text.extend((!legend.is_empty()).then_some('\n'));
    text.extend(legend.iter().map(|(name, about)| format!("{BOLD}{name}{BOLD:#}: it {about}\n")));
    text
}
