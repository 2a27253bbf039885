//! The section about a package, which has the same table as `judge` prints.

use super::sections::mistake_sentence;
use super::series::ReportedCsv;
use super::text;
use super::view::Section;
use crate::cli::standings;
use crate::cli::table::Cell;
use crate::results::grading::{Standing, Standings, points_text};
use crate::results::{RunFile, RunNotes};
use crate::support::order::Order;
use crate::support::units::counted;

/// All packages together get so many cells of tables, which keeps the page small.
const MAX_CELLS: usize = 20_000;

/// One run on a package.
pub(super) struct PackageRun {
    /// The CSVs that its rows are in. There are several if it was run in shards.
    sources: Vec<usize>,
    pub(super) standings: Standings,
}

impl PackageRun {
    /// The runs on packages among `sources`. The shards of one run are graded together.
    pub(super) fn all_in(sources: &[ReportedCsv]) -> anyhow::Result<Vec<Self>> {
        let mut packages: Vec<Self> = Vec::new();
        for (index, source) in sources.iter().enumerate() {
            let Some(run) = source.csv.summary() else { continue };
            let Some(standings) = &run.notes.standings else { continue };
            let is_its_run = |package: &&mut Self| {
                package.runs(sources).all(|other| other.is_other_shard_than(run))
            };
            match packages.iter_mut().find(is_its_run) {
                Some(package) => package.sources.push(index),
                None => packages.push(Self { sources: vec![index], standings: standings.clone() }),
            }
        }
        for package in packages.iter_mut().filter(|package| package.sources.len() > 1) {
            let record = package.runs(sources).find_map(|run| run.notes.grading.as_ref());
            if let Some(record) = record {
                let shards = package.sources.iter().map(|&index| sources[index].csv.cases(&|_| ()));
                package.standings = record.grade(shards)?;
            }
        }
        Ok(packages)
    }

    fn runs<'a>(&self, sources: &'a [ReportedCsv]) -> impl Iterator<Item = &'a RunFile> {
        self.sources.iter().filter_map(|&index| sources[index].csv.summary())
    }
}

pub(super) fn sections(packages: &[PackageRun], sources: &[ReportedCsv]) -> Vec<Section> {
    let room = MAX_CELLS / packages.len().max(1);
    packages.iter().map(|package| section(package, sources, room)).collect()
}

fn section(package: &PackageRun, sources: &[ReportedCsv], room: usize) -> Section {
    let standings = &package.standings;
    let mut columns = vec![if standings.has_submissions { "Submission" } else { "Program" }.into()];
    columns.extend(standings.groups.iter().map(|group| {
        let name = text::label(standings::group_label(&group.name));
        match group.max_points.filter(|&points| standings.has_points && points > 0.0) {
            Some(points) => format!("{name} ({})", points_text(points)),
            None => name,
        }
    }));
    columns.extend(["Points", "Slowest", "As expected"].map(str::to_owned));

    // If the table has no room for all, it keeps those that need attention.
    let mut shown: Vec<_> = standings.programs.iter().enumerate().collect();
    shown.order_by_key(|(_, it)| !it.conclusion.is_unexpected() && !it.conclusion.is_not_judged());
    shown.truncate(room / columns.len());
    shown.order_by_key(|&(place, _)| place);
    let left_out = (standings.programs.len() - shown.len()) as u64;

    let mistakes = RunNotes::common_mistakes(package.runs(sources).map(|run| &run.notes));
    let mut conclusions = Vec::new();
    for (_, Standing { program, margin_warning, .. }) in &shown {
        let name = text::name(program);
        conclusions.extend(margin_warning.iter().map(|it| text::message(&format!("{name} {it}."))));
        let known = mistakes.get(program).into_iter().flatten();
        conclusions.extend(known.filter_map(|mistake| mistake_sentence(&name, mistake)));
    }
    let points = if standings.has_points { " and points" } else { "" };
    Section {
        title: text::name(&standings.problem),
        conclusions,
        explanation: format!(
            "The verdict{points} in each group. A failure is red only if the package does not \
             expect it. The slowest run is measured in {} time, against the limit of {}.",
            standings.clock.name().replace("cpu", "CPU"),
            text::time(standings.time_limit_ns)
        ),
        columns,
        name_columns: 1,
        rows: shown.iter().map(|(_, standing)| row(standings, standing)).collect(),
        omissions: Vec::from_iter(
            (left_out > 0).then(|| format!("Left out: {} of the table.", counted(left_out, "row"))),
        ),
        ..Section::default()
    }
}

fn row(standings: &Standings, standing: &Standing) -> Vec<Cell> {
    let mut row = vec![Cell::plain(text::name(&standing.program))];
    row.extend(standing.groups.iter().map(standings::group_cell));
    row.resize_with(1 + standings.groups.len(), Cell::default);
    row.push(Cell::plain(standing.points.map(points_text).unwrap_or_default()).on_page());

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
