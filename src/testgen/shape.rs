//! What is asked of generated cases.

use crate::grid::Size;
use crate::problem::Problem;
use crate::support::bounds::Bounds;

/// What generated cases look like. Whatever is left open varies, within the contest's limits.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Shape {
    pub(crate) families: Vec<String>,
    pub(crate) size: Option<Bounds<Size>>,
    pub(crate) targets: Option<Bounds<usize>>,
    pub(crate) density: Option<f64>,
}

impl Shape {
    /// Adds a family, such as `maze`. The families take turns; without any, all of them do.
    pub fn family(mut self, name: impl Into<String>) -> Self {
        self.families.push(name.into());
        self
    }

    /// Every grid has exactly this size, which may exceed the contest's limits.
    pub fn size(self, width: usize, height: usize) -> Self {
        Self { size: Some(Bounds::exactly(Size::new(width, height))), ..self }
    }

    /// Every grid has exactly this many crates or diamonds.
    pub fn targets(self, count: usize) -> Self {
        Self { targets: Some(Bounds::exactly(count)), ..self }
    }

    /// Whether the contest of `problem` could send such cases.
    pub(crate) fn is_within_contest(&self, problem: Problem) -> bool {
        let limits = problem.format().contest;
        self.size.is_none_or(|sizes| sizes.most.long_side() <= limits.side)
            && self.targets.is_none_or(|counts| counts.most <= limits.targets)
    }

    /// The share of walls, from 0 to 1, in the families with random walls.
    pub fn density(self, share: f64) -> Self {
        Self { density: Some(share), ..self }
    }
}
