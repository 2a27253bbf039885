//! The text in which `compare` sets two runs of `solve` or `judge` side by side.

use std::fmt::Write;

use super::cases::{CaseComparison, Examples, FamilyComparison, TimeComparison, inputs_differ};
use super::families::family_label;
use super::pairs::PairComparison;
use crate::cli::table::{Cell, Table};
use crate::cli::{BAD, BOLD, Console, DIM, DOUBTFUL, GOOD, PLAIN, breakdown};
use crate::results::{CaseRow, CsvKind};
use crate::support::order::Order;
use crate::support::units::{
    counted, grouped, multiple, nanoseconds, percent_change, printable, whole_nanoseconds,
};

pub(super) fn title(old: &str, new: &str) -> String {
    format!("{} (old) against {} (new)", printable(old), printable(new))
}

/// `old` and `new` are the names of the CSVs.
pub(super) fn text(kind: CsvKind, old: &str, new: &str, pairs: &[PairComparison]) -> String {
    let name = |csv: &str, contestant: &Option<String>| match contestant.as_deref() {
        None | Some("") => csv.to_owned(),
        Some(contestant) => format!("`{contestant}` in {csv}"),
    };
    let sections = pairs.iter().map(|pair| {
        let title = title(&name(old, &pair.old_contestant), &name(new, &pair.new_contestant));
        format!("{BOLD}{title}{BOLD:#}\n{}", section(kind, &pair.cases))
    });
    sections.collect::<Vec<_>>().join("\n")
}

/// Names each pair whose new time is beyond `threshold`. True if there is one.
pub(super) fn report_regressions(
    pairs: &[PairComparison],
    threshold: f64,
    console: &Console,
) -> bool {
    let mut has_regression = false;
    for PairComparison { new_contestant: name, cases, .. } in pairs {
        if let Some(ratio) = cases.times.ratio().filter(|_| cases.times.is_regression(threshold)) {
            let name = name.as_deref().filter(|it| !it.is_empty()).unwrap_or("the new run");
            let growth = 100.0 * (ratio - 1.0);
            console.finding("regression", format_args!("{name} is {growth:.1}% slower"));
            has_regression = true;
        }
    }
    has_regression
}

fn section(kind: CsvKind, cases: &CaseComparison) -> String {
    let CaseComparison { shared, same, differing, unanswered, only_old, only_new, times, .. } =
        cases;
    let noun = if kind == CsvKind::Judge { "file" } else { "case" };
    let result = if kind == CsvKind::Judge { "verdict" } else { "answer" };
    let alike = format!("with the same {result}");
    let different = format!("whose {result} differs");
    let neither = format!("with no {result} in either run");
    let counts = [
        (differing.count, &*different, BAD),
        (*unanswered, &*neither, DOUBTFUL),
        (*same, &*alike, GOOD),
    ];
    let mut text = format!("  {} in both", counted(*shared, noun));
    if *shared > 0 {
        text += &format!(": {}", breakdown(counts));
    }
    text.push('\n');

    if differing.count > 0 {
        let heading = format!("{BAD}{} {different}{BAD:#}", counted(differing.count, noun));
        text += &listing(&heading, differing, &[noun, "old", "new", ""], |pair| {
            let remark = match (inputs_differ(&pair.old, &pair.new), &*pair.new.message) {
                (true, _) => "the two runs read different grids",
                (false, "") => &pair.old.message,
                (false, message) => message,
            };
            let [old, new] = [&pair.old, &pair.new].map(|row| match row.check {
                Some(check) if pair.old.check != pair.new.check => {
                    format!("{} (check: {})", row.result(), check.name())
                }
                _ => row.result(),
            });
            vec![place(kind, &pair.old), old, new, remark.to_owned()]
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
    text + &times_text(kind, noun, times) + &families_text(cases)
}

fn families_text(cases: &CaseComparison) -> String {
    let mut families: Vec<_> = cases.families.entries().iter().collect();
    if families.is_empty() || cases.shared == 0 {
        return String::new();
    }
    families.order_by(|a, b| {
        let by_time = b.figures.times.new_ns.total_cmp(&a.figures.times.new_ns);
        a.problem.cmp(&b.problem).then(by_time)
    });
    let has_one_problem = families.iter().all(|it| it.problem == families[0].problem);
    let headings = ["family", "cases", "differ", "old failed", "new failed", "old", "new", "ratio"];
    let mut table = Table::headed(DIM, headings.into_iter().chain([""]));
    for entry in families {
        let FamilyComparison { cases, differing, old_failed, new_failed, times } = entry.figures;
        let name = match has_one_problem {
            true => family_label(&entry.family).to_owned(),
            false => format!("{}, {}", entry.problem, family_label(&entry.family)),
        };
        let failures = |count: u64| (if count > 0 { BAD } else { DIM }, grouped(count));
        let if_timed = |text: String| (PLAIN, if times.cases > 0 { text } else { String::new() });
        table.row([
            (PLAIN, name),
            (PLAIN, grouped(cases)),
            failures(differing),
            failures(old_failed),
            failures(new_failed),
            if_timed(nanoseconds(times.old_ns)),
            if_timed(nanoseconds(times.new_ns)),
            if_timed(multiple(times.ratio().unwrap_or(1.0))),
            (PLAIN, String::new()),
        ]);
    }
    let table = table.fitted_text("    ", 1, |column| column > 0);
    format!(
        "\n  {BOLD}By family{BOLD:#}, with the total times of the cases that both got right\n{table}"
    )
}

fn listing<T>(
    heading: &str,
    examples: &Examples<T>,
    columns: &[&str],
    cells: impl Fn(&T) -> Vec<String>,
) -> String {
    let mut table = Table::headed(DIM, columns.iter().copied());
    for example in examples.first.items() {
        table.row(cells(example).into_iter().map(Cell::plain));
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
        "\n  {BOLD}The new run takes {} the time of the old{BOLD:#} ({}) on the {} that both \
         got right\n    {} against {} in all; the geometric mean of the {noun}s' ratios is {}\n",
        multiple(ratio),
        percent_change(ratio),
        counted(times.total.cases, noun),
        nanoseconds(times.total.new_ns),
        nanoseconds(times.total.old_ns),
        multiple(mean),
    );
    if times.most_changed().next().is_some() {
        let mut table = Table::headed(DIM, [noun, "old", "new", "ratio", ""]);
        for pair in times.most_changed() {
            let (old_ns, new_ns) = pair.times();
            let old = whole_nanoseconds(old_ns);
            let new = whole_nanoseconds(new_ns);
            let cells = [place(kind, &pair.old), old, new, multiple(pair.ratio()), String::new()];
            table.row(cells.map(Cell::plain));
        }
        let table = table.fitted_text("    ", 1, |column| column > 0);
        let _ = write!(text, "\n  {BOLD}The times that changed most{BOLD:#}\n{table}");
    }
    text
}

/// `a.in, case 3`. A row of `judge` is about its whole file.
fn place(kind: CsvKind, row: &CaseRow) -> String {
    match row.case.filter(|_| kind == CsvKind::Solve) {
        Some(case) => format!("{}, case {case}", row.file),
        None => row.file.clone(),
    }
}
