//! The sections that set the solvers or programs of one problem side by side.

use std::cmp::Reverse;

use anyhow::Result;

use super::chart::{self, Figure};
use super::series::{Matchup, ProblemGroup, ReportedCsv, Series, series_labels};
use super::text::{self, ABSENT};
use super::view::Section;
use crate::cli::table::Cell;
use crate::commands::compare::CasePair;
use crate::problem::{Mistake, Problem};
use crate::results::CsvKind;
use crate::support::stats::Distribution;
use crate::support::units::{Scale, bytes, counted};

/// A group with a name for each of its series.
struct Labelled<'a> {
    group: &'a ProblemGroup,
    labels: Vec<String>,
    sources: &'a [ReportedCsv],
}

pub(super) fn of(group: &ProblemGroup, sources: &[ReportedCsv]) -> Result<Vec<Section>> {
    let labelled = Labelled { group, labels: series_labels(group, sources), sources };
    let mut sections = vec![labelled.overview()?];
    if let Some(matchup) = &group.matchup {
        sections.extend(labelled.case_by_case(matchup)?);
    }
    Ok(sections)
}

impl Labelled<'_> {
    fn is_judge(&self) -> bool {
        self.group.kind == CsvKind::Judge
    }

    fn noun(&self) -> &'static str {
        if self.is_judge() { "file" } else { "case" }
    }

    fn title(&self) -> String {
        if self.is_judge() { "Programs".to_owned() } else { text::label(&self.group.problem) }
    }

    fn overview(&self) -> Result<Section> {
        let mut columns = match self.is_judge() {
            true => {
                vec!["Program", "Failed", "Median", "99%", "Slowest", "Total", "Memory", "Runs"]
            }
            false => vec![
                "Solver",
                "Failed",
                "Median",
                "99%",
                "Slowest",
                "Total",
                "Unreachable",
                "Cases",
            ],
        };
        let mut explanation = match self.is_judge() {
            true => "Wall time and peak memory of the accepted runs.",
            false => "Time to solve a case, without parsing it. Failed cases are left out.",
        }
        .to_owned();
        if let Some(Matchup { baseline, .. }) = self.group.matchup {
            columns.insert(2, "Ratio");
            explanation += &format!(
                " The ratio divides the total time by that of {}, over the {}s that both got \
                 right. The other figures cover each one's own, so they may not be comparable.",
                self.labels[baseline],
                self.noun()
            );
        }
        Ok(Section {
            title: self.title(),
            conclusions: self.conclusions(),
            explanation,
            columns,
            name_columns: 1,
            rows: (0..self.labels.len()).map(|index| self.overview_row(index)).collect(),
            figures: self.distributions()?.into_iter().flatten().collect(),
            omissions: Vec::new(),
        })
    }

    /// Who is faster, and which known mistakes the programs make.
    fn conclusions(&self) -> Vec<String> {
        let mut sentences = Vec::new();
        for (index, (series, label)) in self.group.series.iter().zip(&self.labels).enumerate() {
            if let Some(Matchup { baseline, comparisons, .. }) = &self.group.matchup
                && let Some(ratio) = comparisons[index].times.ratio()
            {
                let cases = counted(comparisons[index].times.cases, self.noun());
                sentences.push(format!(
                    "{}, on the {cases} that both got right.",
                    text::who_is_faster(label, &self.labels[*baseline], ratio)
                ));
            }
            let run = self.sources[series.sources[0]].csv.summary();
            let names = run.and_then(|run| run.notes.mistakes.get(&series.contestant));
            // Two problems may have a mistake of the same name, and then it means the same.
            let known = |name: &String| {
                let mut all = Problem::all().flat_map(|problem| problem.rules().mistakes());
                all.find(|mistake| mistake.name == name)
            };
            for Mistake { name, about, .. } in names.into_iter().flatten().filter_map(known) {
                sentences.push(format!(
                    "The outputs of {label} match the known mistake {name}: it {about}."
                ));
            }
        }
        sentences
    }

    fn overview_row(&self, index: usize) -> Vec<Cell> {
        let series = &self.group.series[index];
        let label = &self.labels[index];
        let mut name = Cell::series(index, label);
        // The label may be shortened, so a program's whole command and its CSV stand below it.
        let csv = &self.sources[series.sources[0]].csv.name;
        if self.is_judge() && label != csv {
            let origin = [&series.contestant, csv].map(|it| text::name(it));
            let parts: Vec<_> =
                origin.into_iter().filter(|it| !it.is_empty() && it != label).collect();
            name = name.with_remark(parts.join(" in "));
        }
        let mut row = vec![name, Cell::failures(series.failed)];
        row.extend(self.group.matchup.as_ref().map(|matchup| self.ratio(matchup, index)));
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
                .with_remark(format!("on {}", counted(times.cases, noun))),
            None if index == matchup.baseline => Cell::plain(ABSENT),
            None => Cell::plain(ABSENT).with_remark(format!("no {noun} that both got right")),
        }
    }

    fn distributions(&self) -> Result<[Option<Figure>; 3]> {
        let named = || self.labels.iter().map(String::as_str).zip(&self.group.series);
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
        let baseline = &self.labels[matchup.baseline];
        let noun = self.noun();
        let compared = matchup.comparisons.iter().enumerate().filter(|(_, it)| it.times.cases > 0);
        let mut rows = Vec::new();
        let mut figures = Vec::new();
        for (index, comparison) in compared.clone() {
            let times = &comparison.times;
            let label = &self.labels[index];
            rows.extend(times.most_changed().map(|pair| self.difference_row(index, pair)));
            figures.extend(chart::scatter(
                baseline,
                (index, label),
                times,
                compared.clone().count(),
            )?);
        }
        Ok((!figures.is_empty()).then(|| Section {
            title: format!("{}, {noun} by {noun}", self.title()),
            conclusions: Vec::new(),
            explanation: format!(
                "Of the {noun}s that both got right, those where the time differs most from that \
                 of {baseline}."
            ),
            columns: match self.is_judge() {
                true => vec!["File", "Program", "Time", "Compared with", "Ratio"],
                false => vec!["Case", "Solver", "Time", "Compared with", "Ratio"],
            },
            name_columns: 2,
            rows,
            figures,
            omissions: Vec::new(),
        }))
    }

    fn difference_row(&self, index: usize, pair: &CasePair) -> Vec<Cell> {
        let mut place = Cell::plain(text::name(&pair.new.file));
        if let Some(case) = pair.new.case.filter(|_| !self.is_judge()) {
            place.text += &format!(", case {case}");
        }
        vec![
            place,
            Cell::series(index, &self.labels[index]),
            Cell::time(pair.new.time_ns),
            Cell::time(pair.old.time_ns),
            Cell::plain(text::ratio(pair.ratio())),
        ]
    }
}
