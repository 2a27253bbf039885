//! The sections that set the solvers or programs of one problem side by side.

use std::cmp::Reverse;

use anyhow::Result;

use super::chart::{self, Figure};
use super::families;
use super::series::{Matchup, ProblemGroup, ReportedCsv, Series, series_labels};
use super::text::{self, ABSENT};
use super::view::{Section, charted, columns, uncharted};
use crate::cli::table::Cell;
use crate::commands::compare::CasePair;
use crate::problem::{Mistake, Problem};
use crate::results::{CsvKind, RunNotes};
use crate::support::stats::Distribution;
use crate::support::units::{Scale, bytes, counted};

/// Only so many groups get charts and further tables, which keeps the page small.
const DETAILED_GROUPS: usize = 8;

/// A group with a name for each of its series.
pub(super) struct Labelled<'a> {
    pub(super) group: &'a ProblemGroup,
    pub(super) title: String,
    pub(super) labels: Vec<String>,
    /// The series that are in the charts. A series' place here is that of its colour.
    pub(super) charted: Vec<usize>,
    sources: &'a [ReportedCsv],
}

/// The sections of those `groups` that are of this `kind`.
pub(super) fn of(
    kind: CsvKind,
    groups: &[ProblemGroup],
    sources: &[ReportedCsv],
) -> Result<Vec<Section>> {
    let mut sections = Vec::new();
    for (index, group) in groups.iter().enumerate().filter(|(_, group)| group.kind == kind) {
        let namesakes = groups.iter().filter(|it| it.kind == kind && it.problem == group.problem);
        let labelled = Labelled::new(group, namesakes.count() > 1, sources);
        let mut overview = labelled.overview();
        if index >= DETAILED_GROUPS {
            overview.omissions = vec![format!("Only {DETAILED_GROUPS} tables have charts.")];
            sections.push(overview);
            continue;
        }
        // With families, their table answers more than the charts, and so comes before them.
        let figures = labelled.distributions()?.into_iter().flatten().collect();
        match families::section(&labelled) {
            Some(families) => sections.extend([overview, Section { figures, ..families }]),
            None => sections.push(Section { figures, ..overview }),
        }
        if let Some(matchup) = &group.matchup {
            sections.extend(labelled.case_by_case(matchup)?);
        }
    }
    Ok(sections)
}

impl<'a> Labelled<'a> {
    /// If the group `has_namesake`, which is the same problem on another corpus, its title names
    /// its first CSV.
    fn new(group: &'a ProblemGroup, has_namesake: bool, sources: &'a [ReportedCsv]) -> Self {
        let mut title = match group.kind {
            CsvKind::Judge => "Programs".to_owned(),
            _ => text::label(&group.problem),
        };
        if has_namesake {
            title += &format!(" in {}", text::label(&sources[group.series[0].sources[0]].csv.name));
        }
        let count = group.series.len();
        let winners = group.families().into_iter().filter_map(|it| group.fastest(Some(it)));
        let failing = (0..count).filter(|&index| group.series[index].failed > 0);
        let leaders = std::iter::once(group.baseline()).chain(group.fastest(None));
        let charted = charted(count, leaders.chain(failing).chain(winners));
        Self { group, title, labels: series_labels(group, sources), charted, sources }
    }

    /// The name of the series with this `index`, with its colour.
    pub(super) fn name(&self, index: usize) -> Cell {
        Cell::series(index, &self.labels[index], &self.charted)
    }

    fn is_judge(&self) -> bool {
        self.group.kind == CsvKind::Judge
    }

    fn noun(&self) -> &'static str {
        if self.is_judge() { "file" } else { "case" }
    }

    fn overview(&self) -> Section {
        let group = self.group;
        let [who, extra, rows] = match self.is_judge() {
            true => ["Program", "Memory", "Runs"],
            false => ["Solver", "Unreachable", "Cases"],
        };
        let mut explanation = match self.is_judge() {
            true => "Wall time and peak memory of the accepted runs.",
            false => "Time to solve a case, without parsing it. Failed cases are left out.",
        }
        .to_owned();
        if !self.is_judge() && group.series.iter().any(|series| series.is_program) {
            explanation += " A program's time is all of its CPU time, so its ratio counts the \
                            solver's parsing too.";
        }
        if group.matchup.is_some() {
            explanation += &format!(
                " The ratio compares the total time with that of {}, on the {}s that both got \
                 right.",
                self.labels[group.baseline()],
                self.noun()
            );
        }
        let titles = [who, "Failed", "Ratio", "Median", "99%", "Slowest", "Total", extra, rows];
        Section {
            title: self.title.clone(),
            conclusions: self.conclusions(),
            explanation,
            columns: columns(&titles),
            name_columns: 1,
            rows: (0..self.labels.len()).map(|index| self.overview_row(index)).collect(),
            omissions: uncharted(self.labels.len()).into_iter().collect(),
            ..Section::default()
        }
    }

    /// Who is faster, and which known mistakes the programs make.
    fn conclusions(&self) -> Vec<String> {
        let group = self.group;
        let mut sentences = Vec::new();
        for (index, (series, label)) in group.series.iter().zip(&self.labels).enumerate() {
            if let Some(matchup) = group.matchup.as_ref().filter(|_| self.charted.contains(&index))
                && let Some(ratio) = matchup.comparisons[index].times.ratio()
            {
                let cases = counted(matchup.comparisons[index].times.total.cases, self.noun());
                sentences.push(format!(
                    "{}, on the {cases} that both got right.",
                    text::who_is_faster(label, &self.labels[group.baseline()], ratio)
                ));
            }
            let runs = series.sources.iter().filter_map(|&it| self.sources[it].csv.summary());
            let mistakes = RunNotes::common_mistakes(runs.map(|run| &run.notes));
            let names = mistakes.get(&series.contestant).into_iter().flatten();
            sentences.extend(names.filter_map(|name| mistake_sentence(label, name)));
        }
        sentences
    }

    fn overview_row(&self, index: usize) -> Vec<Cell> {
        let series = &self.group.series[index];
        let label = &self.labels[index];
        let mut name = self.name(index);
        // The label may be shortened, so a program's whole command and its CSV stand below it.
        let csv = &self.sources[series.sources[0]].csv.name;
        if self.is_judge() && label != csv {
            let origin = [&series.contestant, csv].map(|it| text::name(it));
            let parts: Vec<_> =
                origin.into_iter().filter(|it| !it.is_empty() && it != label).collect();
            name = name.with_remark(parts.join(" in "));
        }
        let mut row = vec![name, Cell::failures(series.failed)];
        row.push(
            self.group.matchup.as_ref().map_or(Cell::plain(ABSENT), |it| self.ratio(it, index)),
        );
        let times = &series.times;
        row.extend(
            [times.median(), times.percentile(99), times.max(), times.sum()].map(Cell::time),
        );
        row.push(match self.is_judge() {
            true => Cell::measure(series.memory.max(), bytes),
            false => Cell::count(series.unreachable),
        });
        row.push(Cell::count(series.rows));
        row
    }

    fn ratio(&self, matchup: &Matchup, index: usize) -> Cell {
        let times = &matchup.comparisons[index].times;
        let noun = self.noun();
        match times.ratio() {
            Some(ratio) => Cell::plain(text::ratio(ratio))
                .with_remark(format!("on {}", counted(times.total.cases, noun))),
            None if index == self.group.baseline() => Cell::plain(ABSENT),
            None => Cell::plain(ABSENT).with_remark(format!("no {noun} that both got right")),
        }
    }

    fn distributions(&self) -> Result<[Option<Figure>; 3]> {
        let named = || self.charted.iter().map(|&it| (&*self.labels[it], &self.group.series[it]));
        let histogram = |title, scale, values: fn(&Series) -> &Distribution| {
            let series: Vec<_> = named().map(|(name, series)| (name, values(series))).collect();
            chart::histograms(title, scale, &series)
        };
        if self.is_judge() {
            return Ok([
                histogram("Wall time", Scale::NANOSECONDS, |series| &series.times)?,
                histogram("CPU time", Scale::NANOSECONDS, |series| &series.cpu_times)?,
                histogram("Memory", Scale::BYTES, |series| &series.memory)?,
            ]);
        }
        let by_size: Vec<_> = named().map(|(name, series)| (name, &series.by_size)).collect();
        // Solvers that ran on one corpus share its answers, which must not count twice.
        let answers = named().map(|(name, series)| (name, &series.answers)).enumerate();
        let fullest = answers.min_by_key(|(_, (_, answers))| Reverse(answers.count()));
        Ok([
            histogram("Time per case", Scale::NANOSECONDS, |series| &series.times)?,
            chart::growth(&by_size)?,
            fullest.map_or(Ok(None), |(index, series)| chart::answers(index, series))?,
        ])
    }

    /// For each series against the baseline: a scatter plot, and the cases that differ most.
    fn case_by_case(&self, matchup: &Matchup) -> Result<Option<Section>> {
        let baseline = &self.labels[self.group.baseline()];
        let noun = self.noun();
        let times = |index: usize| &matchup.comparisons[index].times;
        let compared =
            self.charted.iter().enumerate().filter(|(_, it)| times(**it).total.cases > 0);
        let plots = compared.clone().count();
        let mut rows = Vec::new();
        let mut figures = Vec::new();
        for (color, &index) in compared {
            rows.extend(times(index).most_changed().map(|pair| self.difference_row(index, pair)));
            let label = &self.labels[index];
            figures.extend(chart::scatter(baseline, (color, label), times(index), plots)?);
        }
        Ok((!figures.is_empty()).then(|| Section {
            title: format!("{}, {noun} by {noun}", self.title),
            explanation: format!(
                "Of the {noun}s that both got right, those where the time differs most from that \
                 of {baseline}."
            ),
            columns: columns(match self.is_judge() {
                true => &["File", "Program", "Time", "Compared with", "Ratio"],
                false => &["Case", "Solver", "Time", "Compared with", "Ratio"],
            }),
            name_columns: 2,
            rows,
            figures,
            ..Section::default()
        }))
    }

    fn difference_row(&self, index: usize, pair: &CasePair) -> Vec<Cell> {
        let mut place = Cell::plain(text::name(&pair.new.file));
        if let Some(case) = pair.new.case.filter(|_| !self.is_judge()) {
            place.text += &format!(", case {case}");
        }
        let (old_ns, new_ns) = pair.times();
        vec![
            place,
            self.name(index),
            Cell::time(Some(new_ns)),
            Cell::time(Some(old_ns)),
            Cell::plain(text::ratio(pair.ratio())),
        ]
    }
}

/// `None` if no problem has a known mistake of this `name`. If two have, it means the same.
pub(super) fn mistake_sentence(program: &str, name: &str) -> Option<String> {
    let mut all = Problem::all().flat_map(|problem| problem.rules().mistakes());
    let Mistake { about, .. } = all.find(|mistake| mistake.name == name)?;
    Some(format!("The outputs of {program} match the known mistake {name}: it {about}."))
}
