//! The series that ran on one problem and corpus form a group, and are compared case by case.

use std::collections::HashMap;
use std::rc::Rc;

use anyhow::Result;

use super::case_list::CaseList;
use super::chart::{Color, Trace};
use super::series::{Series, has_contestant};
use super::text::{self, shortened};
use super::view::colors;
use crate::commands::compare::{CaseComparison, Entry, join};
use crate::results::{CsvKind, ReadEvent, ResultCsv};
use crate::support::files::allow_open_files;

pub(super) struct Group {
    pub(super) kind: CsvKind,
    pub(super) title: String,
    pub(super) members: Vec<Member>,
    /// The member that the others are compared with: the first that got any case right.
    baseline: usize,
    /// How many cases some member has and another lacks.
    pub(super) uneven_cases: u64,
}

pub(super) struct Member {
    pub(super) series: Series,
    /// Its contestant's name, and its CSV's too where that is needed to tell it from the others.
    pub(super) label: String,
    /// `None` if the charts have no room for it.
    pub(super) color: Option<Color>,
    /// How it compares with the baseline. The baseline's own is empty.
    pub(super) comparison: CaseComparison,
}

/// Sorts `all` into groups, and adds the cases on which two answers differ to `cases`.
pub(super) fn groups(all: Vec<Series>, cases: &mut CaseList) -> Result<Vec<Group>> {
    let mut lists: Vec<Vec<Series>> = Vec::new();
    for series in all {
        let is_its_list = |list: &&mut Vec<Series>| {
            list.iter().any(|other| other.has_problem_of(&series) && other.has_corpus_of(&series))
        };
        match lists.iter_mut().find(is_its_list) {
            Some(list) => list.push(series),
            None => lists.push(vec![series]),
        }
    }
    // The join needs the memory more.
    lists.iter_mut().flatten().for_each(|series| series.cases = HashMap::new());

    let titles: Vec<String> = lists.iter().map(|list| title(&list[0], &lists)).collect();
    lists.into_iter().zip(titles).map(|(list, title)| Group::new(list, title, cases)).collect()
}

/// If another of the `lists` has the same problem, the title also names the CSV of `first`.
fn title(first: &Series, lists: &[Vec<Series>]) -> String {
    let problem = match first.csv().kind {
        CsvKind::Judge => "Programs".to_owned(),
        _ => text::label(&first.problem),
    };
    match lists.iter().filter(|list| list[0].has_problem_of(first)).count() {
        1 => problem,
        _ => format!("{problem} in {}", text::label(&first.csv().name)),
    }
}

fn labels(list: &[Series]) -> Vec<String> {
    let contestants = shortened(list.iter().map(|series| &*series.contestant));
    let csvs = shortened(list.iter().map(|series| &*series.csv().name));
    let label = |(contestant, csv): (&String, String)| {
        let is_unique = contestants.iter().filter(|&other| other == contestant).count() == 1;
        match contestant.is_empty() {
            true => csv,
            false if is_unique => contestant.clone(),
            false => format!("{contestant} · {csv}"),
        }
    };
    contestants.iter().zip(csvs).map(label).collect()
}

impl Group {
    fn new(list: Vec<Series>, title: String, cases: &mut CaseList) -> Result<Self> {
        let kind = list[0].csv().kind;
        let baseline = list.iter().position(|it| it.overall.failed < it.overall.rows).unwrap_or(0);
        let members = labels(&list).into_iter().zip(list).map(|(label, series)| Member {
            series,
            label,
            color: None,
            comparison: CaseComparison::default(),
        });
        let mut group = Self { kind, title, members: members.collect(), baseline, uneven_cases: 0 };
        if group.members.len() > 1 {
            group.compare(cases)?;
        }
        group.choose_colors();
        Ok(group)
    }

    pub(super) fn baseline(&self) -> &Member {
        &self.members[self.baseline]
    }

    /// The families of the fullest series. There are none if no case has one.
    pub(super) fn families(&self) -> Vec<&str> {
        let lists = self.members.iter().map(|member| member.series.families.entries());
        let fullest = lists.max_by_key(|entries| entries.len()).unwrap_or_default();
        fullest.iter().map(|entry| entry.family.as_str()).collect()
    }

    /// The place of the fastest member that never fails, on one `family` or on all cases.
    pub(super) fn fastest(&self, family: Option<&str>) -> Option<usize> {
        let ratio = |index: usize| {
            let member @ Member { series, comparison, .. } = &self.members[index];
            let (tally, ratio) = match family {
                Some(family) => (series.families.get(family)?, member.ratio_on(family)),
                None => (&series.overall, comparison.times.ratio()),
            };
            let ratio = if index == self.baseline { 1.0 } else { ratio? };
            (tally.failed == 0).then_some((index, ratio))
        };
        let ratios = (0..self.members.len()).filter_map(ratio);
        ratios.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(index, _)| index)
    }

    /// The `data` of each member that is in the charts.
    pub(super) fn traces<'a, T>(&'a self, data: fn(&'a Member) -> T) -> Vec<Trace<'a, T>> {
        let trace = |it: &'a Member| Some(Trace::new(&it.label, it.color?, data(it)));
        self.members.iter().filter_map(trace).collect()
    }

    fn choose_colors(&mut self) {
        let count = self.members.len();
        let mut preferred = vec![self.baseline];
        preferred.extend(self.fastest(None));
        preferred.extend((0..count).filter(|&at| self.members[at].series.overall.failed > 0));
        preferred.extend(self.families().into_iter().filter_map(|it| self.fastest(Some(it))));
        for (member, color) in self.members.iter_mut().zip(colors(count, preferred)) {
            member.color = color;
        }
    }

    /// Reads the members' rows again, and joins them.
    fn compare(&mut self, cases: &mut CaseList) -> Result<()> {
        // The members that are in the same CSVs share one reading of them.
        let mut readings: Vec<&[Rc<ResultCsv>]> = Vec::new();
        let mut reading_of = Vec::new();
        for Member { series, .. } in &self.members {
            let known = readings.iter().position(|csvs| are_same(csvs, &series.csvs));
            reading_of.push(known.unwrap_or(readings.len()));
            readings.extend(known.is_none().then_some(&series.csvs[..]));
        }
        let mut streams: Vec<_> =
            readings.iter().map(|csvs| entries(&self.members, csvs)).collect();
        allow_open_files(streams.len());

        let mut comparisons: Vec<_> =
            reading_of.iter().map(|_| CaseComparison::default()).collect();
        join(&mut streams, &reading_of, &mut |entries| {
            self.uneven_cases += u64::from(entries.iter().any(Option::is_none));
            for index in (0..entries.len()).filter(|&index| index != self.baseline) {
                comparisons[index]
                    .add(entries[self.baseline].as_deref(), entries[index].as_deref());
            }
            list_disagreement(&self.members, entries, cases);
            Ok(())
        })?;
        drop(streams);
        for (member, comparison) in self.members.iter_mut().zip(comparisons) {
            member.comparison = comparison;
        }
        Ok(())
    }
}

impl Member {
    /// Its time on `family` as a multiple of the baseline's.
    pub(super) fn ratio_on(&self, family: &str) -> Option<f64> {
        self.comparison.families.get(family)?.times.ratio()
    }
}

fn are_same(ours: &[Rc<ResultCsv>], theirs: &[Rc<ResultCsv>]) -> bool {
    ours.iter().map(Rc::as_ptr).eq(theirs.iter().map(Rc::as_ptr))
}

/// The rows of those `members` that are in exactly these `csvs`. The first pass has reported
/// whatever cannot be read.
fn entries<'a>(members: &'a [Member], csvs: &'a [Rc<ResultCsv>]) -> impl Iterator<Item = Entry> {
    let kind = csvs[0].kind;
    let ignore: &dyn Fn(ReadEvent) = &|_| ();
    let rows = csvs.iter().flat_map(move |csv| csv.cases(ignore)).flatten();
    rows.filter(move |row| has_contestant(kind, row)).zip(0..).filter_map(move |(row, position)| {
        let is_its = |it: &Member| it.series.has_row(&row) && are_same(&it.series.csvs, csvs);
        Some(Entry::new(kind, members.iter().position(is_its)?, 0, position, row))
    })
}

/// Adds a case to `cases` if its `entries`, one for each of `members`, have different answers.
fn list_disagreement(members: &[Member], entries: &[Option<Box<Entry>>], cases: &mut CaseList) {
    // An answer that its own run has found wrong is listed as that already.
    let answered = (members.iter().zip(entries))
        .filter_map(|(member, entry)| Some((member, &entry.as_ref()?.row)))
        .filter(|(_, row)| row.answer().is_some() && !row.status.is_failure());
    if let Some((member, first)) = answered.clone().next()
        && answered.clone().any(|(_, row)| !row.has_same_result(first))
    {
        cases.add_disagreement(member.series.csv(), first, || {
            let says = answered.map(|(by, row)| format!("{} says {}", by.label, row.result()));
            says.collect::<Vec<_>>().join("; ")
        });
    }
}
