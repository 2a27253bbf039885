//! Draws a case with its best plan, as text or as SVG. The problem supplies only its
//! [`Annotations`].

mod svg;
mod symbols;
mod text;
mod view;

use std::fmt::Display;

use anstyle::Style;

use crate::grid::{Bitmap, Grid, Point};
use crate::problem::{Annotations, Answer, Problem, Role};
use crate::support::units::{counted, grouped};
pub(crate) use svg::EmbeddedPicture;
pub(crate) use symbols::symbol_picture;
pub(crate) use view::Viewport;

const BOLD: Style = Style::new().bold();
const FAINT: Style = Style::new().dimmed();

pub(crate) struct Picture<'a> {
    problem: Problem,
    grid: &'a Grid,
    answer: Answer,
    annotations: Annotations,
    /// What can be reached, if the goal cannot.
    region: Option<Bitmap>,
}

/// What can be seen in a picture.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Start,
    Route,
    Marked(Role),
    /// A target without a mark.
    Target,
    Region,
}

struct LegendEntry {
    kind: Kind,
    /// How it looks in characters.
    sample: String,
    meaning: &'static str,
}

impl<'a> Picture<'a> {
    pub(crate) fn of(problem: Problem, grid: &'a Grid) -> anyhow::Result<Self> {
        let (answer, annotations) =
            problem.rules().annotated_plan(grid).map_err(anyhow::Error::msg)?;
        let region = (answer == Answer::Unreachable).then(|| grid.region());
        Ok(Self { problem, grid, answer, annotations, region })
    }

    /// `bomb-man, 5x3 with 2 crates: 9 seconds`.
    fn headline(&self) -> String {
        let format = self.problem.format();
        let grid = self.grid;
        let outcome = match self.answer {
            Answer::Solved { cost, target } => {
                let goal = target.map(|at| format!(" to the {} at {at}", format.target_noun));
                counted(cost.into(), format.cost_noun) + &goal.unwrap_or_default()
            }
            Answer::Unreachable if grid.target_count() == 0 => {
                "unreachable, as there is none".to_owned()
            }
            Answer::Unreachable => {
                let cells = self.region.as_ref().map_or(0, Bitmap::count) as u64;
                format!("unreachable; walls leave {} of the cells in reach", grouped(cells))
            }
        };
        let targets = counted(grid.target_count() as u64, format.target_noun);
        format!("{}, {}x{} with {targets}: {outcome}", self.problem, grid.width(), grid.height())
    }

    /// The cells that the plan walks through, from the start.
    fn route(&self) -> impl Iterator<Item = Point> + Clone {
        let mut steps = self.annotations.moves.iter().flatten();
        std::iter::successors(Some(self.grid.start()), move |at| Some(at.step(*steps.next()?)))
    }

    /// An entry for each kind of thing that occurs in this picture.
    fn legend(&self) -> Vec<LegendEntry> {
        let format = self.problem.format();
        let marks = &self.annotations.marks;
        let mut entries = Vec::new();
        let mut add = |kind, sample: &dyn Display, meaning| {
            entries.push(LegendEntry { kind, sample: sample.to_string(), meaning });
        };
        add(Kind::Start, &char::from(format.symbols.start), "start");
        if self.route().nth(1).is_some() {
            add(Kind::Route, &"──", "route");
        }
        for &(role, sample, meaning) in self.annotations.legend {
            if marks.iter().any(|mark| mark.role == role) {
                add(Kind::Marked(role), &sample, meaning);
            }
        }
        if marks.iter().filter(|it| it.role != Role::Action).count() < self.grid.target_count() {
            add(Kind::Target, &char::from(format.symbols.target), format.target_noun);
        }
        if self.region.is_some() {
            add(Kind::Region, &"::", "in reach");
        }
        entries
    }

    /// A line for each move. A plan of more than `max` moves is cut down to its first and last
    /// steps and its events, such as placing a bomb. If `max` is 0, only the events are listed.
    pub(crate) fn steps(&self, max: usize) -> Vec<String> {
        let Annotations { moves, events, step_verb, .. } = &self.annotations;
        let count = moves.len();
        let width = grouped(count as u64).len();
        let is_shown = |index| count <= max || index < max / 4 || index >= count - max / 4;
        let mut lines = Vec::new();
        let mut next_unlisted = 0;
        let mut at = self.grid.start();
        let mut events = events.iter().peekable();
        for (index, &action) in moves.iter().enumerate() {
            at = action.map_or(at, |direction| at.step(direction));
            let text = match (events.next_if(|(when, _)| *when == index), action) {
                (Some((_, event)), _) => event.clone(),
                (None, Some(to)) if is_shown(index) => format!("{step_verb} {} to {at}", to.name()),
                _ => continue,
            };
            if index > next_unlisted && max > 0 {
                let skipped = counted((index - next_unlisted) as u64, "step");
                lines.push(format!("{:width$}  ... {skipped}", ""));
            }
            lines.push(format!("{:>width$}  {text}", grouped(index as u64 + 1)));
            next_unlisted = index + 1;
        }
        lines
    }
}
