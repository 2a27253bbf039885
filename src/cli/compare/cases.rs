//! Two runs of `solve` or `judge` side by side.

use std::fmt::Write;

use anstyle::Style;

use crate::cli::console::{BAD, BOLD, Console, DIM, DOUBTFUL, GOOD};
use crate::cli::page::TextTable;
use crate::cli::summary::breakdown;
use crate::commands::compare::{
    CaseComparison, CasePair, Examples, ProgramPair, ResultCsv, TimeComparison,
};
use crate::results::read::{CaseRow, CsvKind};
use crate::support::units::{counted, factor, grouped, nanoseconds, percent_change, printable};

const PLAIN: Style = Style::new();

pub(super) fn title(old: &str, new: &str) -> String {
    format!("{} (old) against {} (new)", printable(old), printable(new))
}

pub(super) fn text(
    old: &ResultCsv,
    new: &ResultCsv,
    pairs: &[(ProgramPair, CaseComparison)],
) -> String {
    let name = |csv: &ResultCsv, program: &Option<String>| match program.as_deref() {
        None | Some("") => csv.name.clone(),
        Some(program) => format!("`{program}` in {}", csv.name),
    };
    let sections = pairs.iter().map(|(programs, cases)| {
        let title = title(&name(old, &programs.old), &name(new, &programs.new));
        format!("{BOLD}{title}{BOLD:#}\n{}", section(old.kind, cases))
    });
    sections.collect::<Vec<_>>().join("\n")
}

/// Names each pair whose new time is beyond `threshold`. True if there is one.
pub(super) fn report_regressions(
    pairs: &[(ProgramPair, CaseComparison)],
    threshold: f64,
    console: &Console,
) -> bool {
    let mut has_regression = false;
    for (programs, CaseComparison { times, .. }) in pairs {
        let name = programs.new.as_deref().filter(|it| !it.is_empty()).unwrap_or("the new run");
        match times.ratio() {
            None => console.warn(format_args!("{name} has no time to hold to --threshold")),
            Some(ratio) if times.is_regression(threshold) => {
                let growth = 100.0 * (ratio - 1.0);
                console.finding("regression", format_args!("{name} is {growth:.1}% slower"));
                has_regression = true;
            }
            Some(_) => {}
        }
    }
    has_regression
}

fn section(kind: CsvKind, cases: &CaseComparison) -> String {
    let CaseComparison { shared, differing, only_old, only_new, times } = cases;
    let (noun, result) =
        if kind == CsvKind::Judge { ("file", "verdict") } else { ("case", "answer") };
    let (same, different) = (format!("with the same {result}"), format!("whose {result} differs"));
    let counts = [(differing.count, &*different, BAD), (shared - differing.count, &*same, GOOD)];
    let mut text = format!("  {} in both", counted(*shared, noun));
    if *shared > 0 {
        text += &format!(": {}", breakdown(counts));
    }
    text.push('\n');

    if differing.count > 0 {
        let heading = format!("{BAD}{} {different}{BAD:#}", counted(differing.count, noun));
        text += &listing(&heading, differing, &[noun, "old", "new", ""], |pair| {
            let remark = match (pair.inputs_differ(), &*pair.new.message) {
                (true, _) => "the two runs read different grids",
                (false, "") => &pair.old.message,
                (false, message) => message,
            };
            vec![place(kind, &pair.old), pair.old.result(), pair.new.result(), remark.to_owned()]
        });
    }
    for (only, run, style) in [(only_old, "old", BAD), (only_new, "new", DOUBTFUL)] {
        if only.count > 0 {
            let heading =
                format!("{style}{} only in the {run} run{style:#}", counted(only.count, noun));
            text += &listing(&heading, only, &[noun, result], |row| {
                vec![place(kind, row), row.result()]
            });
        }
    }
    text + &times_text(kind, noun, times)
}

fn listing<T>(
    heading: &str,
    examples: &Examples<T>,
    columns: &[&str],
    cells: impl Fn(&T) -> Vec<String>,
) -> String {
    let mut table = TextTable::default();
    table.row(columns.iter().map(|&column| (DIM, column)));
    for example in examples.first.items() {
        table.row(cells(example).into_iter().map(|cell| (PLAIN, cell)));
    }
    let mut text = format!("\n  {heading}\n{}", table.fitted_text("    ", 1, |_| false));
    let unlisted = examples.count - examples.first.items().count() as u64;
    if unlisted > 0 {
        let _ = writeln!(text, "    ... and {} more; --csv lists them all", grouped(unlisted));
    }
    text
}

fn times_text(kind: CsvKind, noun: &str, times: &TimeComparison) -> String {
    let Some((ratio, mean)) = times.ratio().zip(times.geometric_mean()) else {
        return format!("\n  There is no {noun} that both got right, so no time is compared.\n");
    };
    let mut text = format!(
        "\n  {BOLD}The new run takes {}x the time of the old{BOLD:#} ({}) on the {} that both got right\n    \
         {} against {} in all; the geometric mean of the {noun}s' ratios is {}x\n",
        factor(ratio),
        percent_change(ratio),
        counted(times.cases, noun),
        nanoseconds(times.new_ns),
        nanoseconds(times.old_ns),
        factor(mean),
    );
    if times.most_changed().next().is_some() {
        let mut table = TextTable::default();
        table.row([noun, "old", "new", "ratio", ""].map(|heading| (DIM, heading)));
        for pair in times.most_changed() {
            table.row(changed_time(kind, pair).map(|cell| (PLAIN, cell)));
        }
        let table = table.fitted_text("    ", 1, |column| column > 0);
        let _ = write!(text, "\n  {BOLD}The times that changed most{BOLD:#}\n{table}");
    }
    text
}

fn changed_time(kind: CsvKind, pair: &CasePair) -> [String; 5] {
    let (old, new) = pair.times();
    let (old, new) = (nanoseconds(old as f64), nanoseconds(new as f64));
    [place(kind, &pair.old), old, new, factor(pair.ratio()) + "x", String::new()]
}

/// `a.in, case 3`. A row of `judge` is about its whole file.
fn place(kind: CsvKind, row: &CaseRow) -> String {
    match row.case.filter(|_| kind == CsvKind::Solve) {
        Some(case) => format!("{}, case {case}", row.file),
        None => row.file.clone(),
    }
}
