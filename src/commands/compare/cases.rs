//! Compares two runs of `solve` or `judge` case by case, in bounded memory, and sets them side by
//! side.

use std::cmp::Reverse;
use std::fmt::Write;

use super::join::Entry;
use crate::cli::table::Table;
use crate::cli::{BAD, BOLD, Console, DIM, DOUBTFUL, GOOD, PLAIN, breakdown};
use crate::input::Check;
use crate::results::{CaseRow, CsvKind, ResultCsv};
use crate::support::stats::Smallest;
use crate::support::units::{counted, factor, grouped, nanoseconds, percent_change, printable};

const EXAMPLES: usize = 20;
const MOST_CHANGED: usize = 5;
const SAMPLED: usize = 600;

/// The rows that two runs have for one case.
pub(crate) struct CasePair {
    pub(crate) old: CaseRow,
    pub(crate) new: CaseRow,
}

/// How many cases there are of some kind, and the first of them.
pub(crate) struct Examples<T> {
    pub(crate) count: u64,
    pub(crate) first: Smallest<u64, T, EXAMPLES>,
}

#[derive(Default)]
pub(crate) struct CaseComparison {
    /// How many cases both runs have.
    pub(crate) shared: u64,
    /// The shared cases whose answer or verdict differs.
    pub(crate) differing: Examples<CasePair>,
    /// The shared cases that have no answer or verdict in either run, for the same reason.
    unanswered: u64,
    /// Those of `unanswered` that failed, and were not just skipped.
    pub(super) failed_in_both: u64,
    /// The shared cases whose rows show different grids.
    pub(super) other_inputs: u64,
    pub(crate) only_old: Examples<CaseRow>,
    pub(crate) only_new: Examples<CaseRow>,
    pub(crate) times: TimeComparison,
}

/// The times of the cases that both runs got right. Failing fast is not being fast, so no other
/// case counts.
#[derive(Default)]
pub(crate) struct TimeComparison {
    pub(crate) cases: u64,
    pub(crate) old_ns: f64,
    pub(crate) new_ns: f64,
    /// The sum of the logarithms of the cases' ratios.
    log_ratios: f64,
    /// The bits of a positive float sort as its value does, so they serve as the key.
    most_slowed: Smallest<(Reverse<u64>, u64), CasePair, MOST_CHANGED>,
    most_sped_up: Smallest<(u64, u64), CasePair, MOST_CHANGED>,
    /// The old and the new time of an even sample of the cases, chosen by their hashes.
    pub(crate) sample: Smallest<u128, (u64, u64), SAMPLED>,
}

impl CaseComparison {
    pub(crate) fn add(&mut self, old: Option<&Entry>, new: Option<&Entry>) {
        match (old, new) {
            (Some(old), Some(new)) => {
                self.shared += 1;
                match Agreement::of(&old.row, &new.row) {
                    Agreement::Differs => {
                        self.differing.add(old.position, || CasePair::of(old, new))
                    }
                    Agreement::Unanswered => {
                        self.unanswered += 1;
                        self.failed_in_both += u64::from(old.row.status.is_failure());
                    }
                    Agreement::Same => {}
                }
                self.other_inputs += u64::from(inputs_differ(&old.row, &new.row));
                self.times.add(old, new);
            }
            (Some(old), None) => self.only_old.add(old.position, || old.row.clone()),
            (None, Some(new)) => self.only_new.add(new.position, || new.row.clone()),
            (None, None) => {}
        }
    }
}

impl TimeComparison {
    /// The new total time as a multiple of the old.
    pub(crate) fn ratio(&self) -> Option<f64> {
        (self.cases > 0).then(|| self.new_ns.max(1.0) / self.old_ns.max(1.0))
    }

    /// The geometric mean of the cases' ratios, in which a small case counts as much as a large.
    fn geometric_mean(&self) -> Option<f64> {
        (self.cases > 0).then(|| (self.log_ratios / self.cases as f64).exp())
    }

    /// Whether the new total time exceeds the old by more than the share `threshold`.
    pub(crate) fn is_regression(&self, threshold: f64) -> bool {
        self.ratio().is_some() && self.new_ns - self.old_ns > threshold * self.old_ns
    }

    fn add(&mut self, old: &Entry, new: &Entry) {
        let Some((old_ns, new_ns)) = comparable_times(&old.row, &new.row) else { return };
        let ratio = ratio(old_ns, new_ns);
        self.cases += 1;
        self.old_ns += old_ns as f64;
        self.new_ns += new_ns as f64;
        self.log_ratios += ratio.ln();
        self.sample.offer(old.key, || (old_ns, new_ns));
        let pair = || CasePair::of(old, new);
        if ratio > 1.0 {
            self.most_slowed.offer((Reverse(ratio.to_bits()), old.position), pair);
        } else if ratio < 1.0 {
            self.most_sped_up.offer((ratio.to_bits(), old.position), pair);
        }
    }

    /// The cases whose time grew by the largest factors, and then those whose time shrank so.
    pub(crate) fn most_changed(&self) -> impl Iterator<Item = &CasePair> + Clone {
        self.most_slowed.items().chain(self.most_sped_up.items())
    }
}

impl CasePair {
    fn of(old: &Entry, new: &Entry) -> Self {
        Self { old: old.row.clone(), new: new.row.clone() }
    }

    /// The old and the new time, which are 0 where a row has none.
    pub(crate) fn times(&self) -> (u64, u64) {
        (self.old.time_ns.unwrap_or(0), self.new.time_ns.unwrap_or(0))
    }

    /// The new time as a multiple of the old.
    pub(crate) fn ratio(&self) -> f64 {
        let (old_ns, new_ns) = self.times();
        ratio(old_ns, new_ns)
    }
}

/// How the two rows of one case compare.
pub(super) enum Agreement {
    Same,
    Differs,
    Unanswered,
}

impl Agreement {
    pub(super) fn of(old: &CaseRow, new: &CaseRow) -> Self {
        let checks = [old.check, new.check];
        let has_other_check =
            checks.contains(&Some(Check::Pass)) && checks.contains(&Some(Check::Fail));
        match old.has_same_result(new) && !has_other_check {
            false => Self::Differs,
            true if old.is_unanswered() => Self::Unanswered,
            true => Self::Same,
        }
    }
}

/// Whether the rows show that the two runs were given different grids under one name.
fn inputs_differ(old: &CaseRow, new: &CaseRow) -> bool {
    let sizes = old.size.zip(new.size);
    let targets = old.targets.zip(new.targets);
    sizes.is_some_and(|(old, new)| old != new) || targets.is_some_and(|(old, new)| old != new)
}

/// The times of two rows of one case, if both got it right.
pub(super) fn comparable_times(old: &CaseRow, new: &CaseRow) -> Option<(u64, u64)> {
    let are_right = !old.status.is_failure() && !new.status.is_failure();
    old.time_ns.zip(new.time_ns).filter(|_| are_right && old.has_same_result(new))
}

/// A time of 0 is less than the clock can tell, and counts as 1 ns.
pub(super) fn ratio(old_ns: u64, new_ns: u64) -> f64 {
    new_ns.max(1) as f64 / old_ns.max(1) as f64
}

impl<T> Default for Examples<T> {
    fn default() -> Self {
        Self { count: 0, first: Smallest::default() }
    }
}

impl<T> Examples<T> {
    fn add(&mut self, position: u64, make: impl FnOnce() -> T) {
        self.count += 1;
        self.first.offer(position, make);
    }
}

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
            None => {}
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
    let CaseComparison { shared, differing, unanswered, only_old, only_new, times, .. } = cases;
    let (noun, result) =
        if kind == CsvKind::Judge { ("file", "verdict") } else { ("case", "answer") };
    let same = format!("with the same {result}");
    let different = format!("whose {result} differs");
    let neither = format!("with no {result} in either run");
    let counts = [
        (differing.count, &*different, BAD),
        (*unanswered, &*neither, DOUBTFUL),
        (shared - differing.count - unanswered, &*same, GOOD),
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
    text + &times_text(kind, noun, times)
}

fn listing<T>(
    heading: &str,
    examples: &Examples<T>,
    columns: &[&str],
    cells: impl Fn(&T) -> Vec<String>,
) -> String {
    let mut table = Table::default();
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
        "\n  {BOLD}The new run takes {}x the time of the old{BOLD:#} ({}) on the {} that both \
         got right\n    {} against {} in all; the geometric mean of the {noun}s' ratios is {}x\n",
        factor(ratio),
        percent_change(ratio),
        counted(times.cases, noun),
        nanoseconds(times.new_ns),
        nanoseconds(times.old_ns),
        factor(mean),
    );
    if times.most_changed().next().is_some() {
        let mut table = Table::default();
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
    let old = nanoseconds(old as f64);
    let new = nanoseconds(new as f64);
    [place(kind, &pair.old), old, new, factor(pair.ratio()) + "x", String::new()]
}

/// `a.in, case 3`. A row of `judge` is about its whole file.
fn place(kind: CsvKind, row: &CaseRow) -> String {
    match row.case.filter(|_| kind == CsvKind::Solve) {
        Some(case) => format!("{}, case {case}", row.file),
        None => row.file.clone(),
    }
}

/// The commands of two programs that are compared. `None` where a run has no counterpart.
#[derive(Clone, Default)]
pub(crate) struct ProgramPair {
    pub(crate) old: Option<String>,
    pub(crate) new: Option<String>,
}

/// Pairs the programs that have the same command, and then the others in their order.
pub(super) fn pair_programs(old: Vec<String>, new: Vec<String>) -> Vec<ProgramPair> {
    let mut others = new.iter().filter(|program| !old.contains(program));
    let mut pairs: Vec<_> = (old.iter())
        .map(|program| {
            let partner = if new.contains(program) { Some(program) } else { others.next() };
            ProgramPair { old: Some(program.clone()), new: partner.cloned() }
        })
        .collect();
    pairs.extend(others.map(|program| ProgramPair { old: None, new: Some(program.clone()) }));
    pairs
}
