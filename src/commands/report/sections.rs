//! The sections that set the solvers or programs of one group side by side.

use std::cmp::Reverse;
use std::rc::Rc;

use anyhow::Result;

use super::chart::{self, Figure};
use super::group::{Group, Member};
use super::text::{self, ABSENT};
use super::view::Section;
use crate::cli::table::Cell;
use crate::cli::{BAD, GOOD};
use crate::commands::compare::family_label;
use crate::problem::{Mistake, Problem};
use crate::results::{CsvKind, ResultCsv, RunNotes};
use crate::support::order::Order;
use crate::support::stats::Distribution;
use crate::support::units::{Scale, bytes, counted, grouped, multiple};

/// Only so many groups get charts and further tables, which keeps the page small.
const DETAILED_GROUPS: usize = 8;

/// So many contestants are named in a family's cell of failures.
const NAMED_FAILING: usize = 8;

/// The sections of those `groups` that are of this `kind`.
pub(super) fn of(kind: CsvKind, groups: &[Group]) -> Result<Vec<Section>> {
    let mut sections = Vec::new();
    for (index, group) in groups.iter().enumerate().filter(|(_, group)| group.kind == kind) {
        let mut overview = group.overview();
        if index >= DETAILED_GROUPS {
            overview.omissions = vec![format!("Only {DETAILED_GROUPS} tables have charts.")];
            sections.push(overview);
            continue;
        }
        // With families, their table answers more than the charts, and so comes before them.
        let figures = group.distributions()?.into_iter().flatten().collect();
        match group.by_family() {
            Some(families) => sections.extend([overview, Section { figures, ..families }]),
            None => sections.push(Section { figures, ..overview }),
        }
        sections.extend(group.case_by_case()?);
    }
    Ok(sections)
}

/// A sentence for each known mistake that the run files of all `csvs` find in `program`.
pub(super) fn mistakes(csvs: &[Rc<ResultCsv>], program: &str, label: &str) -> Vec<String> {
    let notes = csvs.iter().filter_map(|csv| csv.summary()).map(|run| &run.notes);
    let sentence = |name: &String| {
        // If two problems have a mistake of one name, it means the same.
        let mut all = Problem::all().flat_map(|problem| problem.rules().mistakes());
        let Mistake { about, .. } = all.find(|mistake| mistake.name == name)?;
        Some(format!("The outputs of {label} match the known mistake {name}: it {about}."))
    };
    let found = RunNotes::common_mistakes(notes);
    found.get(program).into_iter().flatten().filter_map(sentence).collect()
}

fn time_cells(times: &Distribution) -> [Cell; 4] {
    [times.median(), times.percentile(99), times.max(), times.sum()].map(Cell::time)
}

impl Group {
    fn is_judge(&self) -> bool {
        self.kind == CsvKind::Judge
    }

    fn noun(&self) -> &'static str {
        if self.is_judge() { "file" } else { "case" }
    }

    fn overview(&self) -> Section {
        let [who, extra, rows] = match self.is_judge() {
            true => ["Program", "Memory", "Runs"],
            false => ["Solver", "Unreachable", "Cases"],
        };
        let columns = [who, "Failed", "Ratio", "Median", "99%", "Slowest", "Total", extra, rows];
        let mut section = Section::new(self.title.clone(), 1, &columns);
        section.explanation += match self.is_judge() {
            true => "Wall time and peak memory of the accepted runs.",
            false => "Time to solve a case, without parsing it. Failed cases are left out.",
        };
        if !self.is_judge() && self.members.iter().any(|member| member.series.is_program) {
            section.explanation += " A program's time is all of its CPU time, so its ratio counts \
                                    the solver's parsing too.";
        }
        let baseline = &self.baseline().label;
        if self.members.len() > 1 {
            section.explanation += &format!(
                " The ratio compares the total time with that of {baseline}, on the {}s that both \
                 got right.",
                self.noun()
            );
        }
        for member @ Member { series, label, comparison, color } in &self.members {
            if let Some(ratio) = comparison.times.ratio().filter(|_| color.is_some()) {
                let speed = text::who_is_faster(label, baseline, ratio);
                let cases = counted(comparison.times.total.cases, self.noun());
                section.conclusions.push(format!("{speed}, on the {cases} that both got right."));
            }
            section.conclusions.extend(mistakes(&series.csvs, &series.contestant, label));
            section.rows.push(self.overview_row(member));
        }
        section.mention_uncharted(self.members.len());
        section
    }

    fn overview_row(&self, member: &Member) -> Vec<Cell> {
        let Member { series, label, comparison, color } = member;
        let mut name = Cell::contestant(label, *color);
        // The label may be shortened, so a program's whole command and its CSV stand below it.
        if self.is_judge() && *label != series.csv().name {
            let mut origin = vec![text::name(&series.contestant), text::name(&series.csv().name)];
            origin.retain(|part| !part.is_empty() && part != label);
            name.remark = Some(origin.join(" in "));
        }
        let noun = self.noun();
        let ratio = match comparison.times.ratio() {
            Some(ratio) => Cell::plain(multiple(ratio))
                .with_remark(format!("on {}", counted(comparison.times.total.cases, noun))),
            None if std::ptr::eq(member, self.baseline()) => Cell::plain(ABSENT),
            None => Cell::plain(ABSENT).with_remark(format!("no {noun} that both got right")),
        };
        let mut row = vec![name, Cell::failures(series.overall.failed), ratio];
        row.extend(time_cells(&series.overall.times));
        row.push(match self.is_judge() {
            true => Cell::optional(series.memory.max().map(bytes)).on_page(),
            false => Cell::count(series.unreachable),
        });
        row.push(Cell::count(series.overall.rows));
        row
    }

    fn distributions(&self) -> Result<[Option<Figure>; 3]> {
        let times = self.traces(|it| &it.series.overall.times);
        if self.is_judge() {
            let cpu_times = self.traces(|it| &it.series.cpu_times);
            return Ok([
                chart::histograms("Wall time", Scale::NANOSECONDS, times)?,
                chart::histograms("CPU time", Scale::NANOSECONDS, cpu_times)?,
                chart::histograms("Memory", Scale::BYTES, self.traces(|it| &it.series.memory))?,
            ]);
        }
        // Solvers that ran on one corpus share its answers, which must not count twice.
        let answers = self.traces(|it| &it.series.answers);
        let fullest = answers.into_iter().min_by_key(|answers| Reverse(answers.data.count()));
        Ok([
            chart::histograms("Time per case", Scale::NANOSECONDS, times)?,
            chart::growth(self.traces(|it| &it.series.by_size))?,
            fullest.map_or(Ok(None), chart::answers)?,
        ])
    }

    /// The times and failures of each family. `None` if no case has one.
    fn by_family(&self) -> Option<Section> {
        let baseline = self.baseline();
        let mut columns = vec!["Family", "Cases", "Failed"];
        let explanation = if self.members.len() == 1 {
            columns.extend(["Mean", "Median", "99%", "Slowest", "Total"]);
            "Time to solve a case, with the slowest family first.".to_owned()
        } else {
            columns.push("Fastest");
            columns
                .extend(self.members.iter().filter(|it| it.color.is_some()).map(|it| &*it.label));
            format!(
                "Mean time for a case, with the slowest family first. Below it is the ratio to {}, \
                 on the cases that both got right.",
                baseline.label
            )
        };
        let mut families = self.families();
        let mean = |family| baseline.series.families.get(family)?.times.mean();
        families.order_by_key(|&family| Reverse(mean(family)));
        (!families.is_empty()).then(|| Section {
            explanation,
            rows: families.iter().map(|family| self.family_row(family)).collect(),
            ..Section::new(format!("{}, by family", self.title), 1, &columns)
        })
    }

    fn family_row(&self, family: &str) -> Vec<Cell> {
        let tallies: Vec<_> =
            self.members.iter().map(|it| it.series.families.get(family)).collect();
        let name = Cell::plain(text::label(family_label(family)));
        let cases = Cell::count(tallies.iter().flatten().map(|it| it.rows).max().unwrap_or(0));
        let mut failed = Cell::failures(tallies.iter().flatten().map(|it| it.failed).sum());
        if let [Some(only)] = tallies[..] {
            let start = [name, cases, failed, Cell::time(only.times.mean())];
            return [start, time_cells(&only.times)].concat();
        }

        let fastest = self.fastest(Some(family));
        let mut winner = Cell::plain(ABSENT);
        let mut failing = Vec::new();
        let mut means = Vec::new();
        for (index, (member, tally)) in self.members.iter().zip(tallies).enumerate() {
            let mut mean = Cell::time(tally.and_then(|it| it.times.mean()));
            mean.remark = member.ratio_on(family).map(multiple);
            if let Some(tally) = tally.filter(|it| it.failed > 0) {
                mean.style = BAD;
                failing.push(format!("{} of {}", grouped(tally.failed), member.label));
            } else if fastest == Some(index) {
                mean.style = GOOD;
                winner = Cell::contestant(&member.label, member.color);
            }
            means.extend(member.color.is_some().then_some(mean));
        }
        failing.truncate(NAMED_FAILING);
        failed.remark = (!failing.is_empty()).then(|| failing.join(", "));
        [vec![name, cases, failed, winner], means].concat()
    }

    /// For each member against the baseline: a scatter plot, and the cases that differ most.
    fn case_by_case(&self) -> Result<Option<Section>> {
        let baseline = &self.baseline().label;
        let noun = self.noun();
        let [what, who] = if self.is_judge() { ["File", "Program"] } else { ["Case", "Solver"] };
        let title = format!("{}, {noun} by {noun}", self.title);
        let mut section = Section::new(title, 2, &[what, who, "Time", "Compared with", "Ratio"]);
        section.explanation = format!(
            "Of the {noun}s that both got right, those where the time differs most from that of \
             {baseline}."
        );
        let mut compared = self.traces(|it| &it.comparison.times);
        compared.retain(|times| times.data.total.cases > 0);
        for times in &compared {
            for pair in times.data.most_changed() {
                let mut place = Cell::plain(text::name(&pair.new.file));
                if let Some(case) = pair.new.case.filter(|_| !self.is_judge()) {
                    place.text += &format!(", case {case}");
                }
                let (old_ns, new_ns) = pair.times();
                section.rows.push(vec![
                    place,
                    Cell::contestant(times.label, Some(times.color)),
                    Cell::time(Some(new_ns)),
                    Cell::time(Some(old_ns)),
                    Cell::plain(multiple(pair.ratio())),
                ]);
            }
            section.figures.extend(chart::scatter(baseline, times, compared.len())?);
        }
        Ok((!section.figures.is_empty()).then_some(section))
    }
}
