//! Pieces of the closing summaries, so that they read alike.

use std::time::Duration;

use anstyle::Style;

use super::console::{BOLD, Console, Unit};
use crate::input::corpus::Corpus;
use crate::problem::Mistake;
use crate::results::Selection;
use crate::support::units::{counted, duration, grouped};

/// `8 solved, 3 unreachable`, leaving out what did not occur.
pub(super) fn breakdown<'a>(counts: impl IntoIterator<Item = (u64, &'a str, Style)>) -> String {
    let parts = counts.into_iter().filter(|&(count, ..)| count > 0);
    let parts: Vec<String> = parts
        .map(|(count, name, style)| format!("{style}{} {name}{style:#}", grouped(count)))
        .collect();
    if parts.is_empty() { "none".to_owned() } else { parts.join(", ") }
}

/// `1.20 s with 2 jobs, 8,000 cases/s`.
pub(super) fn pace(elapsed: Duration, jobs: usize, count: u64, plural: &str) -> String {
    let rate = count as f64 / elapsed.as_secs_f64().max(1e-9);
    let rate = if rate < 10.0 { format!("{rate:.2}") } else { grouped(rate as u64) };
    format!("{} with {}, {rate} {plural}/s", duration(elapsed), counted(jobs as u64, "job"))
}

pub(super) fn mention_passed_over(console: &Console, corpus: &Corpus) {
    corpus.omissions().for_each(|omission| console.say(omission));
}

pub(super) fn mention_resumed(console: &Console, rows: u64) {
    if rows > 0 {
        console.say(format_args!("resumed after {} of an earlier run", counted(rows, "row")));
    }
}

/// What to say of the known mistakes that a program's outputs match.
pub(super) fn diagnosis(mistakes: &[&Mistake]) -> Vec<String> {
    let entry =
        |Mistake { name, about, .. }: &&Mistake| format!("{BOLD}{name}{BOLD:#}: it {about}");
    match mistakes {
        [] => Vec::new(),
        [only] => vec![format!("its outputs match the known mistake {}", entry(only))],
        several => {
            let opening =
                "its outputs match each of these known mistakes; more tests may tell them apart";
            let entries = several.iter().map(|mistake| format!("  {}", entry(mistake)));
            std::iter::once(opening.to_owned()).chain(entries).collect()
        }
    }
}

/// A bar over the bytes of the selected inputs. Their sizes are looked up only if it is seen.
pub(super) fn byte_progress<'a>(
    console: &'a Console,
    corpus: &Corpus,
    selection: &Selection,
) -> &'a indicatif::ProgressBar {
    let selected =
        corpus.inputs.iter().enumerate().filter(|&(index, _)| selection.has_input(index));
    let total = || {
        selected
            .map(|(_, input)| input.size())
            .try_fold(0, |total: u64, size| total.checked_add(size?))
    };
    console.progress(console.shows_progress().then(total).flatten(), Unit::Bytes)
}
