//! Two benchmark runs side by side, for `compare` and for `bench --baseline`.

use anstyle::Style;

use crate::cli::console::{BAD, BOLD, Console, DIM, DOUBTFUL, GOOD};
use crate::cli::page::TextTable;
use crate::cli::summary::breakdown;
use crate::commands::compare::{Change, ChangeKind, Estimate, Trend};
use crate::support::units::{factor, nanoseconds, percent_change};

const PLAIN: Style = Style::new();

/// A table of `changes` under `title`, and their counts. Where there is a `threshold`, a change is
/// called slower only if it counts as a regression.
pub(crate) fn changes_text(title: &str, changes: &[Change], threshold: Option<f64>) -> String {
    let mut table = TextTable::default();
    table.row(["workload", "contestant", "old", "new", "ratio", "change", ""].map(|it| (DIM, it)));
    let mut counts: Vec<(u64, &str, Style)> = Vec::new();
    let mut previous = String::new();
    for change in changes {
        let workload = format!("{}, {}", change.problem, change.workload);
        let [old, new] = [&change.old, &change.new].map(|side| match side {
            Some(Ok(time)) => nanoseconds(time.median),
            Some(Err(not_timed)) => not_timed.reason.name().to_owned(),
            None => "none".to_owned(),
        });
        let (style, verdict) = verdict(change, threshold);
        table.row([
            (BOLD, if workload == previous { "" } else { &workload }),
            (PLAIN, &change.contestant),
            (PLAIN, &old),
            (PLAIN, &new),
            (PLAIN, &change.ratio().map(|ratio| factor(ratio) + "x").unwrap_or_default()),
            (PLAIN, &change.ratio().map(percent_change).unwrap_or_default()),
            (style, verdict),
        ]);
        match counts.iter_mut().find(|(_, known, _)| *known == verdict) {
            Some((count, ..)) => *count += 1,
            None => counts.push((1, verdict, style)),
        }
        previous = workload;
    }
    format!(
        "{BOLD}{title}{BOLD:#}: median time to parse and solve a case\n{}  In all: {}\n",
        table.fitted_text("  ", 2, |column| (2..6).contains(&column)),
        breakdown(counts)
    )
}

/// Names each regression, and says how many changes could not be judged. True if there is one.
pub(crate) fn report_regressions(changes: &[Change], threshold: f64, console: &Console) -> bool {
    let too_few = ChangeKind::Timed(Trend::TooFewRounds);
    let unjudged = changes.iter().filter(|change| change.kind() == too_few).count();
    if unjudged > 0 {
        console.warn(format_args!(
            "{unjudged} of {} times could not be judged, which takes {} rounds in both runs; \
             a longer --time gives more",
            changes.len(),
            Estimate::FEWEST_SAMPLES
        ));
    }
    let regressions: Vec<_> = changes.iter().filter(|it| it.is_regression(threshold)).collect();
    for change in &regressions {
        let growth = 100.0 * (change.ratio().unwrap_or(1.0) - 1.0);
        console.finding("regression", format_args!("{}: {growth:.0}% slower", place(change)));
    }
    !regressions.is_empty()
}

/// `auto on bomb-man, maze`.
pub(crate) fn place(Change { contestant, problem, workload, .. }: &Change) -> String {
    format!("{contestant} on {problem}, {workload}")
}

pub(crate) fn trend_style(trend: Trend) -> Style {
    match trend {
        Trend::Faster => GOOD,
        Trend::Slower => PLAIN,
        Trend::NoClearDifference => DIM,
        Trend::TooFewRounds => DOUBTFUL,
    }
}

fn verdict(change: &Change, threshold: Option<f64>) -> (Style, &'static str) {
    match (change.kind(), threshold) {
        (_, Some(threshold)) if change.is_regression(threshold) => (BAD, "slower"),
        (ChangeKind::Timed(Trend::Slower), Some(_)) => (DIM, "within the threshold"),
        (ChangeKind::Timed(trend), _) => (trend_style(trend), trend.label()),
        (kind @ ChangeKind::Differs, _) => (BAD, kind.label()),
        (kind, _) => (DOUBTFUL, kind.label()),
    }
}
