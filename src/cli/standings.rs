//! Shows how the programs did on a package, as `judge` and `merge` both do.

use super::console::{BAD, BOLD, Console, DIM, DOUBTFUL, GOOD, PLAIN, breakdown};
use super::context::Exit;
use super::table::{Cell, Table};
use crate::exec::Verdict;
use crate::results::grading::{Conclusion, GroupStanding, Standing, Standings, points_text};
use crate::support::units::{counted, whole_nanoseconds};

pub(crate) fn exit(standings: &Standings) -> Exit {
    match standings.count(Conclusion::is_not_judged) {
        0 => Exit::of(standings.count(Conclusion::is_unexpected) > 0),
        _ => Exit::Trouble,
    }
}

/// Names each program that was not judged, or that comes too close to the time limit.
pub(crate) fn mention_doubts(standings: &Standings, console: &Console) {
    for Standing { program, conclusion, margin_warning, .. } in &standings.programs {
        if let Conclusion::NotJudged(cause) = conclusion {
            console.error(format_args!("{program} was not judged: {cause}"));
        }
        if let Some(warning) = margin_warning {
            console.warn(format_args!("{program} {warning}"));
        }
    }
}

/// Says how many submissions are as expected, in a run on so many `tests`.
pub(crate) fn summarise(standings: &Standings, tests: u64, console: &Console) {
    let counts = breakdown([
        (standings.count(Conclusion::is_unexpected), "not as expected", BAD),
        (standings.count(Conclusion::is_not_judged), "not judged", BAD),
        (standings.count(|it| *it == Conclusion::Undecided), "not shown by these tests", DOUBTFUL),
        (standings.count(|it| *it == Conclusion::AsExpected), "as expected", GOOD),
    ]);
    console.say(format_args!(
        "{BOLD}{} on {}{BOLD:#}: {counts}",
        counted(standings.programs.len() as u64, "submission"),
        counted(tests, "test")
    ));
}

/// A row for each program, with its verdict and points in each group. `mistakes` has the names of
/// the known mistakes of the first programs.
pub(crate) fn table(standings: &Standings, mistakes: &[String]) -> String {
    let has_mistakes = mistakes.iter().any(|names| !names.is_empty());
    let mut header = vec!["program"];
    header.extend(standings.groups.iter().map(|it| group_label(&it.name)));
    let first_number = header.len();
    header.extend(standings.has_points.then_some("points"));
    header.push("slowest");
    let numbers = first_number..header.len();
    header.extend(standings.has_submissions.then_some("as expected"));
    header.extend(has_mistakes.then_some("known mistake"));

    let mut table = Table::headed(BOLD, header);
    for (index, standing) in standings.programs.iter().enumerate() {
        let mut row = vec![Cell::plain(&standing.program)];
        row.extend(standing.groups.iter().map(group_cell));
        if standings.has_points {
            row.push(Cell::plain(standing.points.map_or("-".to_owned(), points_text)));
        }
        row.push(Cell::optional(standing.slowest_ns.map(whole_nanoseconds)));
        row.extend(standings.has_submissions.then(|| conclusion_cell(&standing.conclusion)));
        row.extend(mistakes.get(index).filter(|_| has_mistakes).map(Cell::plain));
        table.row(row);
    }
    table.fitted_text("", 1, |column| numbers.contains(&column))
}

/// What a group's column is called.
pub(crate) fn group_label(name: &str) -> &str {
    name.strip_prefix("secret/").unwrap_or(name)
}

/// `AC 20`, or only the verdict if the group earns nothing.
pub(crate) fn group_cell(group: &GroupStanding) -> Cell {
    let Some(verdict) = group.verdict else { return (DIM, "-").into() };
    let style = match verdict {
        _ if group.is_unexpected => BAD,
        Verdict::Accepted => GOOD,
        _ => DOUBTFUL,
    };
    match group.points.filter(|&points| points != 0.0) {
        Some(points) => (style, format!("{} {}", verdict.name(), points_text(points))).into(),
        None => (style, verdict.name()).into(),
    }
}

pub(crate) fn conclusion_cell(conclusion: &Conclusion) -> Cell {
    match conclusion {
        Conclusion::AsExpected => (GOOD, "yes").into(),
        Conclusion::Undecided => (PLAIN, "not shown by these tests").into(),
        Conclusion::Unexpected(cause) => (BAD, format!("no: it {cause}")).into(),
        Conclusion::NotJudged(cause) => (BAD, format!("not judged: {cause}")).into(),
    }
}
