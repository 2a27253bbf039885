//! Decides which solver or program of the old run goes with which of the new one, and compares them.

use anyhow::{Result, ensure};
use serde::Serialize;

use super::cases::CaseComparison;
use super::join::{Entry, join};
use super::joined_csv::{self, JoinedCsv};
use crate::results::{CaseRow, CsvKind, ReadEvent, ResultCsv, Status};

/// More contestants than this in one CSV mean that their column holds something else.
const MAX_CONTESTANTS: usize = 1000;

/// How one solver or program of the new run compares with its counterpart in the old one.
#[derive(Default, Serialize)]
pub(super) struct PairComparison {
    /// `None` where a run has no counterpart. Both are `None` if two runs of `solve` are compared
    /// as wholes.
    pub(super) old_contestant: Option<String>,
    pub(super) new_contestant: Option<String>,
    #[serde(flatten)]
    pub(super) cases: CaseComparison,
}

/// Compares two runs of `solve` or `judge`, and writes each case to `joined`.
pub(super) fn compare_pairs(
    old: &ResultCsv,
    new: &ResultCsv,
    joined: &mut Option<JoinedCsv>,
    observe: &dyn Fn(ReadEvent),
) -> Result<Vec<PairComparison>> {
    let kind = old.kind;
    let mut contestants = [contestants(old)?, contestants(new)?];
    let mut pairs = pair_up(kind, &mut contestants);
    let entries = |csv: &ResultCsv, run: usize| -> Result<_> {
        let contestants = &contestants[run];
        Ok(csv.cases(observe)?.zip(0..).map(move |(row, position)| {
            let pair = contestants.iter().find(|it| it.has_row(&row)).map_or(0, |it| it.pair);
            Entry::new(kind, run, pair, position, row)
        }))
    };
    join(&mut [entries(old, 0)?, entries(new, 1)?], &[0, 1], &mut |group| {
        let old = group[0].as_deref();
        let new = group[1].as_deref();
        pairs[old.or(new).map_or(0, |entry| entry.pair)].cases.add(old, new);
        if let Some(out) = joined {
            joined_csv::write_case(kind, old.map(|it| &it.row), new.map(|it| &it.row), out)?;
        }
        Ok(())
    })?;
    Ok(pairs)
}

/// A solver or program on one problem. The rows of `judge` name no problem.
struct Contestant {
    problem: String,
    name: String,
    /// Its place among the pairs.
    pair: usize,
}

impl Contestant {
    fn has_row(&self, row: &CaseRow) -> bool {
        self.name == row.contestant && self.problem == row.problem
    }
}

/// On each problem, contestants of the same name are paired, and then the others in order.
fn pair_up(kind: CsvKind, [old, new]: &mut [Vec<Contestant>; 2]) -> Vec<PairComparison> {
    let has_one_per_problem = |run: &[Contestant]| {
        run.iter().all(|who| run.iter().filter(|it| it.problem == who.problem).count() == 1)
    };
    let are_wholes = kind == CsvKind::Solve && has_one_per_problem(old) && has_one_per_problem(new);
    if are_wholes || old.is_empty() && new.is_empty() {
        return vec![PairComparison::default()];
    }

    let mut pairs: Vec<PairComparison> = Vec::new();
    let mut add_pair = |old: Option<&mut Contestant>, new: Option<&mut Contestant>| {
        let old_contestant = old.as_ref().map(|it| it.name.clone());
        let new_contestant = new.as_ref().map(|it| it.name.clone());
        let known = pairs.iter().position(|pair| {
            pair.old_contestant == old_contestant && pair.new_contestant == new_contestant
        });
        let place = known.unwrap_or_else(|| {
            pairs.push(PairComparison { old_contestant, new_contestant, ..Default::default() });
            pairs.len() - 1
        });
        old.into_iter().chain(new).for_each(|contestant| contestant.pair = place);
    };
    let is_same = |a: &Contestant, b: &Contestant| a.name == b.name && a.problem == b.problem;
    let (mut namesakes, mut others): (Vec<_>, Vec<_>) =
        new.iter_mut().partition(|theirs| old.iter().any(|ours| is_same(ours, theirs)));
    for ours in old {
        let namesake = namesakes.extract_if(.., |theirs| is_same(ours, theirs)).next();
        let partner =
            namesake.or_else(|| others.extract_if(.., |it| it.problem == ours.problem).next());
        add_pair(Some(ours), partner);
    }
    others.into_iter().for_each(|theirs| add_pair(None, Some(theirs)));
    pairs
}

/// In the order of their first rows.
fn contestants(csv: &ResultCsv) -> Result<Vec<Contestant>> {
    let mut all: Vec<Contestant> = Vec::new();
    for row in csv.cases(&|_| ())? {
        // In `solve`, bad input has one row for all contestants.
        let is_nobodys = csv.kind == CsvKind::Solve && row.status == Status::InvalidInput;
        if !is_nobodys && !all.iter().any(|it| it.has_row(&row)) {
            all.push(Contestant { problem: row.problem, name: row.contestant, pair: 0 });
            let name = &csv.name;
            ensure!(all.len() <= MAX_CONTESTANTS, "{name} has over {MAX_CONTESTANTS} contestants");
        }
    }
    Ok(all)
}
