//! Gives `templates/report.html` all that it shows.

use anyhow::Result;
use askama::Template;

use super::benchmarks::Stop;
use super::case_list::{ListedCase, Listing};
use super::pictures::{CasePicture, pictures, show_command};
use super::summary::Report;
use super::view::Part;
use super::{sections, text};
use crate::results::grading::{Conclusion, Standing};
use crate::results::{CsvKind, StopReason};
use crate::support::order::Order;
use crate::support::units::{counted, grouped, whole_nanoseconds};

const LISTED_SOURCES: usize = 100;
const LISTED_OBJECTIONS: usize = 100;
const LISTED_BENCH_FAILURES: usize = 5;

/// In bytes. Commands and pictures are added only as far as the page stays below this size.
const MAX_PAGE_BYTES: usize = 4_800_000;
/// The markup around a command, or around a picture with its caption, takes less than this.
const COMMAND_MARKUP: usize = 80;
const PICTURES_MARKUP: usize = 100_000;

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'a> {
    report: &'a Report,
    parts: Vec<Part>,
    objections: Vec<Objection>,
    bench_failures: Vec<Stop<'a>>,
    listed: Vec<&'a ListedCase>,
    /// For each of `listed`, the command that shows it. It is empty if there is no room for it.
    commands: Vec<String>,
    pictures: Vec<CasePicture<'a>>,
}

/// What is wrong with one program of a package.
struct Objection {
    label: &'static str,
    name: String,
    cause: String,
}

/// A cell of the table of cases.
struct CaseCell {
    title: &'static str,
    /// Its classes in the style sheet.
    class: &'static str,
    text: String,
    /// The number that it is sorted by.
    key: Option<u64>,
}

/// Renders the page once to see how much room is left, and again with commands and pictures.
pub(super) fn html(report: &Report) -> Result<String> {
    let listed = report.cases.listed();
    let mut page = Page {
        report,
        parts: parts(report)?,
        objections: objections(report),
        bench_failures: report.benchmarks.stops(StopReason::Failed),
        commands: vec![String::new(); listed.len()],
        listed,
        pictures: Vec::new(),
    };
    let mut room = MAX_PAGE_BYTES.saturating_sub(page.render()?.len());
    for (case, shown) in page.listed.iter().zip(&mut page.commands) {
        if let Some(command) = show_command(case)
            && let Some(left) = room.checked_sub(text::size_in_html(&command) + COMMAND_MARKUP)
        {
            *shown = command;
            room = left;
        }
    }
    page.pictures = pictures(&page.listed, room.saturating_sub(PICTURES_MARKUP));
    Ok(page.render()?)
}

fn parts(report: &Report) -> Result<Vec<Part>> {
    let Report { solve, judge, groups, packages, benchmarks, .. } = report;
    let mut parts = Vec::new();
    if solve.rows > 0 {
        let totals = solve.of_solve(report.has_one_series(CsvKind::Solve));
        let sections = sections::of(CsvKind::Solve, groups)?;
        parts.push(Part { command: "solve", totals, sections, omission: None });
    }
    if judge.rows > 0 || !packages.is_empty() {
        let mut sections: Vec<_> = packages.iter().map(|it| it.section(packages.len())).collect();
        sections.extend(sections::of(CsvKind::Judge, groups)?);
        parts.push(Part { command: "judge", totals: judge.of_judge(), sections, omission: None });
    }
    parts.extend(benchmarks.part()?);
    Ok(parts)
}

/// The first submissions that are not as their packages expect, or that were not judged.
fn objections(report: &Report) -> Vec<Objection> {
    let mut objections = Vec::new();
    for standings in report.packages.iter().map(|package| &package.standings) {
        for Standing { program, conclusion, .. } in &standings.programs {
            let (label, cause) = match conclusion {
                Conclusion::NotJudged(cause) => ("not judged", cause),
                Conclusion::Unexpected(cause) if standings.has_submissions => {
                    ("not as expected", cause)
                }
                _ => continue,
            };
            let name = match report.packages.len() {
                1 => text::name(program),
                _ => text::name(&format!("{}: {program}", standings.problem)),
            };
            objections.push(Objection { label, name, cause: text::message(cause) });
        }
    }
    objections.truncate(LISTED_OBJECTIONS);
    objections
}

impl Page<'_> {
    /// What the table of cases can be filtered by.
    fn listings(&self) -> Vec<Listing> {
        let mut listings: Vec<_> = self.listed.iter().map(|case| case.listing).collect();
        listings.order_by(Listing::cmp);
        listings.dedup();
        listings
    }

    /// Who ran `case`. A disagreement is nobody's, and its message names those involved.
    fn contestant(&self, ListedCase { listing, csv, row, .. }: &ListedCase) -> String {
        let mut members = self.report.groups.iter().flat_map(|group| &group.members);
        match members.find(|it| it.series.has_row(row) && it.series.is_in(csv)) {
            _ if *listing == Listing::Disagreement => String::new(),
            Some(member) => member.label.clone(),
            None => text::label(&row.contestant),
        }
    }

    /// The cells of each listed case, in the columns that some case fills.
    fn case_rows(&self) -> Vec<Vec<CaseCell>> {
        let cases = self.listed.iter().zip(&self.commands);
        let mut rows: Vec<_> = cases.map(|(case, command)| self.cells(case, command)).collect();
        for column in (0..rows.first().map_or(0, Vec::len)).rev() {
            if rows.iter().all(|row| row[column].text.is_empty()) {
                rows.iter_mut().for_each(|row| drop(row.remove(column)));
            }
        }
        rows
    }

    fn cells(&self, case: &ListedCase, command: &str) -> Vec<CaseCell> {
        let row = &case.row;
        let words = |title, class, text| CaseCell { title, class, text, key: None };
        let number = |title, class, key: Option<u64>, text: &dyn Fn(u64) -> String| CaseCell {
            key,
            ..words(title, class, key.map(text).unwrap_or_default())
        };
        let (width, height) = row.size.unwrap_or_default();
        let area = row.size.map(|_| width.saturating_mul(height));
        let picture = self.pictures.iter().position(|picture| picture.shows(case));
        vec![
            words("Outcome", "outcome", case.listing.label()),
            words("File", "file", text::name(&row.file)),
            number("Case", "number case", row.case, &|number| number.to_string()),
            number("Time", "number", case.time(), &whole_nanoseconds),
            words("Problem", "detail", text::label(&row.problem)),
            words("Family", "detail", text::label(&row.family)),
            words("Solver", "detail solver", self.contestant(case)),
            number("Size", "number detail", area, &|_| format!("{width}×{height}")),
            number("Answer", "number detail answer", case.cost(), &|cost| cost.to_string()),
            words("Picture", "link", picture.map(|at| format!("picture{at}")).unwrap_or_default()),
            words("Message", "message", row.message.clone()),
            words("Command", "shell", command.to_owned()),
        ]
    }
}
