//! A row of `solve` or `judge` as it is read back: the result of one contestant on one case or
//! file.
//!
//! The CSV may have been through a spreadsheet or a database, so columns are found by name.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::csv_reader::{Column, CsvReader, Row};
use super::kind::{CsvKind, Status};
use crate::exec::verdict::Verdict;
use crate::grid::Point;
use crate::input::Check;
use crate::problem::Answer;

const CHECKS: [(&str, Option<Check>); 4] = [
    ("pass", Some(Check::Pass)),
    ("fail", Some(Check::Fail)),
    ("missing", Some(Check::Missing)),
    ("", None),
];

/// A value is empty or `None` if the CSV has no such column, or the cell is empty.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct CaseRow {
    pub(crate) file: String,
    /// From `solve`, the case that the row is about. From `judge`, the first case that differs.
    pub(crate) case: Option<u64>,
    pub(crate) problem: String,
    /// The solver's name, or the program's command.
    pub(crate) contestant: String,
    /// [`Status::Solved`] if no column says how the case ended.
    pub(crate) status: Status,
    /// `None` without `--check`.
    pub(crate) check: Option<Check>,
    cost: Option<u64>,
    target: Option<(u64, u64)>,
    is_answered: bool,
    /// The width and the height.
    pub(crate) size: Option<(u64, u64)>,
    pub(crate) targets: Option<u64>,
    pub(crate) parse_ns: Option<u64>,
    /// The solver's time for the case, or the program's wall time for the file.
    pub(crate) time_ns: Option<u64>,
    pub(crate) cpu_ns: Option<u64>,
    pub(crate) memory_bytes: Option<u64>,
    pub(crate) message: String,
    /// The family that `gen` made the case from.
    pub(crate) family: String,
}

impl CaseRow {
    /// The solver's answer, be it right or wrong.
    pub(crate) fn answer(&self) -> Option<Answer> {
        let Some(cost) = self.cost else { return self.is_answered.then_some(Answer::Unreachable) };
        let target = self.target.map(|(x, y)| Point::new(x as usize, y as usize));
        Some(Answer::Solved { cost: u32::try_from(cost).unwrap_or(u32::MAX), target })
    }

    /// The number in the `answer` column.
    pub(crate) fn cost(&self) -> Option<u64> {
        self.cost
    }

    /// The answer, the verdict or the status, whichever says most.
    pub(crate) fn result(&self) -> String {
        match (self.answer(), self.status.verdict()) {
            (Some(answer), _) => answer.to_string(),
            (None, verdict) => verdict.map_or(self.status.label(), Verdict::name).to_owned(),
        }
    }

    /// The cell that the row had in its `status` or `verdict` column.
    pub(crate) fn status_word(&self, kind: CsvKind) -> &'static str {
        let status = match self.answer() {
            Some(Answer::Solved { .. }) => Status::Solved,
            Some(Answer::Unreachable) => Status::Unreachable,
            None => self.status,
        };
        let words: &[_] =
            if kind == CsvKind::Judge { &Status::OF_JUDGE } else { &Status::OF_SOLVE };
        words.iter().find(|&&(_, known)| known == status).map_or("", |&(word, _)| word)
    }

    /// Whether it has neither an answer nor a verdict.
    pub(crate) fn is_unanswered(&self) -> bool {
        matches!(
            self.status,
            Status::SolverError | Status::InvalidInput | Status::Unjudged | Status::Skipped
        )
    }

    /// Whether two rows have the same answer or, where there is none, the same status.
    pub(crate) fn has_same_result(&self, other: &Self) -> bool {
        match (self.is_answered, other.is_answered) {
            (true, true) => (self.cost, self.target) == (other.cost, other.target),
            (false, false) => self.status == other.status,
            _ => false,
        }
    }
}

/// Where the values of a [`CaseRow`] are in one CSV.
pub(crate) struct CaseColumns {
    is_judge: bool,
    file: Column,
    case: Column,
    problem: Column,
    contestant: Column,
    status: Column,
    check: Column,
    answer: Column,
    x: Column,
    y: Column,
    width: Column,
    height: Column,
    targets: Column,
    parse_ns: Column,
    time_ns: Column,
    cpu_ns: Column,
    memory_bytes: Column,
    message: Column,
    family: Column,
}

impl CaseColumns {
    /// The columns of a whole CSV of `solve` or `judge`. Those that results are judged and
    /// compared by must all be there.
    pub(crate) fn complete(csv: &CsvReader, kind: CsvKind) -> Result<Self> {
        if kind == CsvKind::Solve {
            let needed =
                ["case", "problem", "answer", "width", "height", "parse_ns", "solve_ns", "check"];
            needed.into_iter().try_for_each(|name| csv.column(name).map(drop))?;
        }
        Self::find(csv)
    }

    /// The columns of any CSV with a `file` column, such as one that a query has narrowed down.
    pub(crate) fn find(csv: &CsvReader) -> Result<Self> {
        let is_judge = CsvKind::likely(&|name| csv.has(name)) == Some(CsvKind::Judge);
        let [contestant, status, time] = match is_judge {
            true => ["program", "verdict", "wall_ns"],
            false => ["solver", "status", "solve_ns"],
        };
        // A column that only the other command writes was added by the user, and may mean anything.
        let only_if = |is_ours: bool, name| match is_ours {
            true => csv.optional_column(name),
            false => Ok(Column::absent(name)),
        };
        Ok(Self {
            is_judge,
            file: csv.column("file")?,
            case: csv.optional_column("case")?,
            problem: only_if(!is_judge, "problem")?,
            contestant: csv.optional_column(contestant)?,
            status: csv.optional_column(status)?,
            check: only_if(!is_judge, "check")?,
            answer: only_if(!is_judge, "answer")?,
            x: only_if(!is_judge, "x")?,
            y: only_if(!is_judge, "y")?,
            width: only_if(!is_judge, "width")?,
            height: only_if(!is_judge, "height")?,
            targets: only_if(!is_judge, "targets")?,
            parse_ns: only_if(!is_judge, "parse_ns")?,
            time_ns: csv.optional_column(time)?,
            cpu_ns: only_if(is_judge, "cpu_ns")?,
            memory_bytes: only_if(is_judge, "memory_bytes")?,
            message: csv.optional_column("message")?,
            family: only_if(!is_judge, "family")?,
        })
    }

    /// Whether there is a column that tells failures from other rows.
    pub(crate) fn tell_failures(&self) -> bool {
        self.status.is_present() || self.check.is_present()
    }

    pub(crate) fn have_times(&self) -> bool {
        self.time_ns.is_present()
    }

    pub(crate) fn read(&self, row: &Row) -> Result<CaseRow> {
        let message = row.text(self.message).into_owned();
        let status = match (self.status.is_present(), self.is_judge) {
            (false, _) => Status::Solved,
            (true, false) => row.choice(self.status, &Status::OF_SOLVE)?,
            (true, true) => match row.choice(self.status, &Status::OF_JUDGE)? {
                Status::InvalidInput if message.starts_with(Status::UNJUDGED) => Status::Unjudged,
                status => status,
            },
        };
        let check = row.choice(self.check, &CHECKS)?;
        let is_answered = matches!(status, Status::Solved | Status::Unreachable);
        let is_wrong = is_answered && check == Some(Check::Fail);
        Ok(CaseRow {
            file: row.text(self.file).into_owned(),
            case: row.number(self.case)?,
            problem: row.word(self.problem).into_owned(),
            contestant: row.word(self.contestant).into_owned(),
            status: if is_wrong { Status::WrongAnswer } else { status },
            check,
            cost: row.number(self.answer)?.filter(|_| status == Status::Solved),
            target: row.number(self.x)?.zip(row.number(self.y)?),
            is_answered,
            size: row.number(self.width)?.zip(row.number(self.height)?),
            targets: row.number(self.targets)?,
            parse_ns: row.number(self.parse_ns)?,
            time_ns: row.number(self.time_ns)?,
            cpu_ns: row.number(self.cpu_ns)?,
            memory_bytes: row.number(self.memory_bytes)?,
            message,
            family: row.word(self.family).into_owned(),
        })
    }
}
