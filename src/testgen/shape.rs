//! What is asked of generated cases.

use crate::generators::{Family, Probability, SuiteFile};
use crate::grid::Size;
use crate::problem::Problem;
use crate::support::bounds::Bounds;
use crate::support::error::Error;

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

    /// The share of walls, from 0 to 1, in the families with random walls.
    pub fn density(self, share: f64) -> Self {
        Self { density: Some(share), ..self }
    }

    /// The shape of one of a suite's extremes.
    pub(super) fn of(&SuiteFile { family, size, targets }: &SuiteFile) -> Self {
        Self::default().family(family).size(size.width, size.height).targets(targets)
    }

    /// Whether it leaves everything open.
    pub(crate) fn is_open(&self) -> bool {
        self.families.is_empty()
            && self.size.is_none()
            && self.targets.is_none()
            && self.density.is_none()
    }

    /// Fails unless it leaves everything open, as it must where nothing is generated.
    pub(crate) fn ensure_open_for_own_tests(&self) -> anyhow::Result<()> {
        anyhow::ensure!(
            self.is_open(),
            "a package's own tests have no shape to set; give --generator"
        );
        Ok(())
    }

    /// Whether the contest of `problem` could send such cases.
    pub(crate) fn is_within_contest(&self, problem: Problem) -> bool {
        let limits = problem.format().contest;
        self.size.is_none_or(|sizes| sizes.max.long_side() <= limits.side)
            && self.targets.is_none_or(|counts| counts.max <= limits.targets)
    }

    /// The density, if there is one. Some of the `chosen` families must take it; the error names
    /// those among `all` that do.
    pub(super) fn wall_probability(
        &self,
        chosen: &[&Family],
        all: impl Iterator<Item = &'static Family>,
    ) -> Result<Option<Probability>, Error> {
        let Some(share) = self.density else { return Ok(None) };
        let probability = Probability::of(share)
            .ok_or_else(|| Error::new(format!("the density {share} is not from 0 to 1")))?;
        if chosen.iter().any(|family| family.is_noisy) {
            return Ok(Some(probability));
        }
        let names: Vec<_> =
            all.filter(|family| family.is_noisy).map(|family| family.name).collect();
        Err(Error::new(format!("only these families have a density: {}", names.join(", "))))
    }
}
