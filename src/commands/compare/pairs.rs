//! Decides which solver or program of the old run is compared with which of the new one.

use anyhow::{Result, ensure};
use serde::Serialize;

use crate::results::{CaseRow, CsvKind, ResultCsv, Status};

/// More contestants than this in one CSV mean that their column holds something else.
const MAX_CONTESTANTS: usize = 1000;

/// The names of two solvers or programs that are compared. `None` where a run has no counterpart.
/// Both are `None` if two runs of `solve` are compared as wholes.
#[derive(Clone, Default, PartialEq, Serialize)]
pub(super) struct ContestantPair {
    #[serde(rename = "old_contestant")]
    pub(super) old: Option<String>,
    #[serde(rename = "new_contestant")]
    pub(super) new: Option<String>,
}

pub(super) struct Pairing {
    pub(super) pairs: Vec<ContestantPair>,
    /// The contestants of the old run, and of the new one.
    contestants: [Vec<Contestant>; 2],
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

impl Pairing {
    /// On each problem, contestants of the same name are paired, and then the others in order.
    pub(super) fn of(old: &ResultCsv, new: &ResultCsv) -> Result<Self> {
        let is_solve = old.kind == CsvKind::Solve;
        let [mut old, mut new] = [contestants(old)?, contestants(new)?];
        let is_alone = |run: &[Contestant], who: &Contestant| {
            run.iter().filter(|other| other.problem == who.problem).count() == 1
        };
        if is_solve && [&old, &new].iter().all(|run| run.iter().all(|who| is_alone(run, who))) {
            return Ok(Self { pairs: vec![ContestantPair::default()], contestants: [old, new] });
        }

        let mut pairs = Vec::new();
        let mut add_pair = |old: Option<&mut Contestant>, new: Option<&mut Contestant>| {
            let pair = ContestantPair {
                old: old.as_ref().map(|it| it.name.clone()),
                new: new.as_ref().map(|it| it.name.clone()),
            };
            let place = pairs.iter().position(|known| *known == pair).unwrap_or(pairs.len());
            pairs.extend((place == pairs.len()).then_some(pair));
            old.into_iter().chain(new).for_each(|contestant| contestant.pair = place);
        };
        let is_same = |a: &Contestant, b: &Contestant| a.name == b.name && a.problem == b.problem;
        let mut unpaired: Vec<usize> =
            (0..new.len()).filter(|&at| !old.iter().any(|it| is_same(it, &new[at]))).collect();
        for ours in &mut old {
            let partner = new.iter().position(|theirs| is_same(ours, theirs)).or_else(|| {
                let next = unpaired.iter().position(|&at| new[at].problem == ours.problem)?;
                Some(unpaired.remove(next))
            });
            add_pair(Some(ours), partner.map(|at| &mut new[at]));
        }
        unpaired.into_iter().for_each(|at| add_pair(None, Some(&mut new[at])));
        if pairs.is_empty() {
            pairs.push(ContestantPair::default());
        }
        Ok(Self { pairs, contestants: [old, new] })
    }

    /// The pair that `row` belongs to. `run` is 0 for the old run, and 1 for the new.
    pub(super) fn pair_of(&self, run: usize, row: &CaseRow) -> usize {
        self.contestants[run].iter().find(|it| it.has_row(row)).map_or(0, |it| it.pair)
    }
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
