//! What is asked of generated cases.

use crate::generators::Size;
use crate::problem::Problem;

/// What generated cases look like. Whatever is left open varies, within the contest's limits.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Shape {
    pub(crate) families: Vec<String>,
    pub(crate) size: Option<Size>,
    pub(crate) targets: Option<usize>,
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
        Self { size: Some(Size::new(width, height)), ..self }
    }

    /// Every grid has exactly this many crates or diamonds.
    pub fn targets(self, count: usize) -> Self {
        Self { targets: Some(count), ..self }
    }

    /// Whether the contest of `problem` could send such cases.
    pub(crate) fn is_within_contest(&self, problem: Problem) -> bool {
        let limits = problem.format().contest;
        self.size.is_none_or(|size| size.long_side() <= limits.side)
            && self.targets <= Some(limits.targets)
    }

    /// The share of walls, from 0 to 1, in the families that stand on noise.
    pub fn density(self, share: f64) -> Self {
        Self { density: Some(share), ..self }
    }
}
