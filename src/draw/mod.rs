//! Draws a case with its best plan, as text or as SVG. The problem supplies only its
//! [`Annotations`].

mod svg;
mod text;
mod view;

use crate::grid::{Bitmap, Grid, Point};
use crate::problem::{Annotations, Answer, Problem, Role};
use crate::support::units::{counted, grouped};
pub(crate) use svg::EmbeddedPicture;
pub(crate) use text::SymbolPicture;
pub(crate) use view::Viewport;

pub(crate) struct Picture<'a> {
    problem: Problem,
    grid: &'a Grid,
    answer: Answer,
    annotations: Annotations,
    /// What can be reached, if the goal cannot.
    region: Option<Bitmap>,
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

    /// The entries of the legend whose marks occur in this picture.
    fn legend(&self) -> impl Iterator<Item = (Role, &'static str, &'static str)> {
        let occurs = |role| self.annotations.marks.iter().any(|mark| mark.role == role);
        self.annotations.legend.iter().copied().filter(move |&(role, ..)| occurs(role))
    }

    /// Whether some target has no mark.
    fn has_plain_targets(&self) -> bool {
        let marked = self.annotations.marks.iter().filter(|mark| mark.role != Role::Action).count();
        marked < self.grid.target_count()
    }
}
