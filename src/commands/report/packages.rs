//! The section about a package, which has the same table as `judge` prints.

use std::rc::Rc;

use super::sections::mistakes;
use super::text;
use super::view::{Section, fitting};
use crate::cli::standings;
use crate::cli::table::Cell;
use crate::results::grading::{Standing, Standings, points_text};
use crate::results::{ResultCsv, RunFile};
use crate::support::units::whole_nanoseconds;

/// All packages together get so many cells of tables, which keeps the page small.
const MAX_CELLS: usize = 20_000;

/// One run on a package.
pub(super) struct PackageRun {
    /// The CSVs that its rows are in. There are several if it was run in shards.
    csvs: Vec<Rc<ResultCsv>>,
    pub(super) standings: Standings,
}

impl PackageRun {
    /// The runs on packages among `csvs`. The shards of one run are graded together.
    pub(super) fn all_in<'a>(
        csvs: impl Iterator<Item = &'a Rc<ResultCsv>>,
    ) -> anyhow::Result<Vec<Self>> {
        let mut packages: Vec<Self> = Vec::new();
        for csv in csvs {
            let Some(run) = csv.summary() else { continue };
            let Some(standings) = &run.notes.standings else { continue };
            match packages.iter_mut().find(|it| it.runs().all(|own| own.is_other_shard_than(run))) {
                Some(package) => package.csvs.push(csv.clone()),
                None => {
                    packages.push(Self { csvs: vec![csv.clone()], standings: standings.clone() })
                }
            }
        }
        for package in packages.iter_mut().filter(|package| package.csvs.len() > 1) {
            let record = package.runs().find_map(|run| run.notes.grading.as_ref());
            if let Some(record) = record {
                package.standings =
                    record.grade(package.csvs.iter().map(|it| it.cases(&|_| ())))?;
            }
        }
        Ok(packages)
    }

    fn runs(&self) -> impl Iterator<Item = &RunFile> {
        self.csvs.iter().filter_map(|csv| csv.summary())
    }

    /// It is one of so many `packages` on the page.
    pub(super) fn section(&self, packages: usize) -> Section {
        let standings = &self.standings;
        let who = if standings.has_submissions { "Submission" } else { "Program" };
        let mut section = Section::new(text::name(&standings.problem), 1, &[who]);
        for group in &standings.groups {
            let mut name = text::label(standings::group_label(&group.name));
            if let Some(points) = group.max_points.filter(|&it| standings.has_points && it > 0.0) {
                name += &format!(" ({})", points_text(points));
            }
            section.columns.push(name);
        }
        section.columns.extend(["Points", "Slowest", "As expected"].map(str::to_owned));
        section.explanation = format!(
            "The verdict{} in each group. A failure is red only if the package does not expect it. \
             The slowest run is measured in {} time, against the limit of {}.",
            if standings.has_points { " and points" } else { "" },
            standings.clock.name().replace("cpu", "CPU"),
            whole_nanoseconds(standings.time_limit_ns)
        );

        // If the table has no room for all, it keeps those that need attention.
        let room = MAX_CELLS / packages / section.columns.len();
        let is_fine =
            |it: &&Standing| !it.conclusion.is_unexpected() && !it.conclusion.is_not_judged();
        for standing in fitting(standings.programs.iter(), room, is_fine) {
            let name = text::name(&standing.program);
            if let Some(warning) = &standing.margin_warning {
                section.conclusions.push(text::message(&format!("{name} {warning}.")));
            }
            section.conclusions.extend(mistakes(&self.csvs, &standing.program, &name));
            section.rows.push(row(standings, standing));
        }
        section.mention_missing_rows(standings.programs.len());
        section
    }
}

fn row(standings: &Standings, standing: &Standing) -> Vec<Cell> {
    let mut row = vec![Cell::plain(text::name(&standing.program))];
    row.extend(standing.groups.iter().map(standings::group_cell));
    row.resize_with(1 + standings.groups.len(), Cell::default);
    row.push(Cell::optional(standing.points.map(points_text)).on_page());

    let share = standing.slowest_ns.map(|time| time as f64 / standings.time_limit_ns.max(1) as f64);
    row.push(Cell {
        remark: share.map(|share| format!("{:.1}% of the limit", 100.0 * share)),
        bar: share,
        ..Cell::time(standing.slowest_ns)
    });

    let mut conclusion = Cell::default();
    if standings.has_submissions || standing.conclusion.is_not_judged() {
        conclusion = standings::conclusion_cell(&standing.conclusion);
    }
    // The cause goes below the word, where it can wrap.
    if let Some((word, cause)) = conclusion.text.clone().split_once(": ") {
        conclusion = Cell::from((conclusion.style, word)).with_remark(cause.to_owned());
    }
    row.push(conclusion.on_page());
    row
}
