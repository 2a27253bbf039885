//! The CSV of `compare`: a row for each case, with the old and the new run's values side by side.

use std::io;

use super::cases::{Agreement, comparable_times, ratio};
use super::changes::Change;
use crate::results::{AtomicFile, CaseRow, CsvKind, RowWriter};

pub(super) type JoinedCsv = RowWriter<AtomicFile>;

/// The columns that identify a row, and those that come twice, as `old_NAME` and `new_NAME`.
fn columns(kind: CsvKind) -> (&'static [&'static str], &'static [&'static str]) {
    match kind {
        CsvKind::Solve => {
            (&["file", "case", "problem"], &["solver", "status", "answer", "x", "y", "solve_ns"])
        }
        CsvKind::Judge => (&["file"], &["program", "verdict", "wall_ns"]),
        CsvKind::Bench => (&["problem", "workload", "contestant"], &["status", "median_ns"]),
    }
}

pub(super) fn write_header(kind: CsvKind, out: &mut JoinedCsv) -> io::Result<()> {
    let (identity, doubled) = columns(kind);
    identity.iter().for_each(|name| out.text(name));
    for side in ["old", "new"] {
        doubled.iter().for_each(|name| out.text(&format!("{side}_{name}")));
    }
    ["ratio", "result"].into_iter().for_each(|name| out.text(name));
    if kind == CsvKind::Solve {
        out.text("family");
    }
    out.end()
}

pub(super) fn write_case(
    kind: CsvKind,
    old: Option<&CaseRow>,
    new: Option<&CaseRow>,
    out: &mut JoinedCsv,
) -> io::Result<()> {
    let Some(either) = old.or(new) else { return Ok(()) };
    out.text(&either.file);
    if kind == CsvKind::Solve {
        out.number(either.case);
        out.text(&either.problem);
    }
    for row in [old, new] {
        out.text(row.map_or("", |row| &row.contestant));
        out.text(row.map_or("", |row| row.status_word(kind)));
        if kind == CsvKind::Solve {
            let target = row.and_then(CaseRow::answer).and_then(|answer| answer.target());
            out.number(row.and_then(CaseRow::cost));
            out.number(target.map(|target| target.x));
            out.number(target.map(|target| target.y));
        }
        out.number(row.and_then(|row| row.time_ns));
    }
    let times = old.zip(new).and_then(|(old, new)| comparable_times(old, new));
    write_decimal(times.map(|(old_ns, new_ns)| ratio(old_ns, new_ns)), out);
    out.text(match (old, new) {
        (Some(old), Some(new)) => match Agreement::of(old, new) {
            Agreement::Same => "same",
            Agreement::Differs => "differs",
            Agreement::Unanswered => "no result in either run",
        },
        (Some(_), None) => "only in the old run",
        (None, _) => "only in the new run",
    });
    if kind == CsvKind::Solve {
        let mut families = [old, new].into_iter().flatten().map(|row| row.family.as_str());
        out.text(families.find(|family| !family.is_empty()).unwrap_or(""));
    }
    out.end()
}

pub(super) fn write_change(change: &Change, out: &mut JoinedCsv) -> io::Result<()> {
    let Change { problem, workload, contestant, old, new } = change;
    [problem, workload, contestant].into_iter().for_each(|name| out.text(name));
    for (side, median) in [old, new].into_iter().zip(change.medians()) {
        out.text(match side {
            Some(Ok(_)) => "timed",
            Some(Err(not_timed)) => not_timed.reason.name(),
            None => "",
        });
        write_decimal(median, out);
    }
    write_decimal(change.ratio(), out);
    out.text(change.kind().label());
    out.end()
}

fn write_decimal(value: Option<f64>, out: &mut JoinedCsv) {
    out.text(&value.map_or_else(String::new, |value| (value as f32).to_string()));
}
