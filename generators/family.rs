//! What a family of grids is, and what a problem brings to generating.

use std::ops::RangeInclusive;

use super::builder::GridBuilder;
use crate::grid::{Bitmap, Grid, Size};
use crate::support::bounds::Bounds;

/// A named kind of grid.
pub(crate) struct Family {
    pub(crate) name: &'static str,
    /// What its grids have in common, in a line.
    pub(crate) about: &'static str,
    pub(crate) sizing: Sizing,
    /// Whether its walls are random, so that `--density` applies to it.
    pub(crate) is_noisy: bool,
    /// The numbers of targets with which a grid of this size can be what the name says.
    pub(crate) targets: fn(Size) -> RangeInclusive<usize>,
    /// Makes a grid of exactly the builder's size and number of targets.
    pub(crate) build: fn(&mut GridBuilder) -> Grid,
}

/// An empty range of targets, which says that a size is too small for a family.
pub(crate) const NEVER: RangeInclusive<usize> = RangeInclusive::new(1, 0);

fn any_targets(size: Size) -> RangeInclusive<usize> {
    0..=size.area() - 1
}

impl Family {
    /// A family that takes any size and any number of targets.
    pub(crate) const fn new(
        name: &'static str,
        about: &'static str,
        build: fn(&mut GridBuilder) -> Grid,
    ) -> Self {
        Self { name, about, sizing: Sizing::Any, is_noisy: false, targets: any_targets, build }
    }

    /// Whether its grids have anything to solve.
    pub(crate) fn has_targets(&self) -> bool {
        *(self.targets)(Size::new(1000, 1000)).end() > 0
    }

    pub(crate) const fn sized(self, sizing: Sizing) -> Self {
        Self { sizing, ..self }
    }

    pub(crate) const fn with_random_walls(self) -> Self {
        Self { is_noisy: true, ..self }
    }

    pub(crate) const fn with_targets(self, targets: fn(Size) -> RangeInclusive<usize>) -> Self {
        Self { targets, ..self }
    }
}

/// Whether a family takes any size, or has one of its own.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sizing {
    Any,
    OneRow,
    OneColumn,
    OneCell,
    Largest,
}

impl Sizing {
    /// The size that such a family has in place of `size`, if no side may exceed `side`.
    pub(crate) fn apply(self, size: Size, side: usize) -> Size {
        match self {
            Self::Any => size,
            Self::OneRow => Size::new(size.long_side(), 1),
            Self::OneColumn => Size::new(1, size.long_side()),
            Self::OneCell => Size::new(1, 1),
            Self::Largest => Size::new(side, side),
        }
    }

    /// The size among `allowed` that comes nearest to what this makes of `size`.
    pub(crate) fn within(self, size: Size, allowed: Bounds<Size>) -> Size {
        let wanted = match self {
            Self::Any => size,
            Self::OneRow => Size::new(size.width, 1),
            Self::OneColumn => Size::new(1, size.height),
            Self::OneCell => allowed.min,
            Self::Largest => allowed.max,
        };
        Size::new(
            allowed.map(|size| size.width).clamp(wanted.width),
            allowed.map(|size| size.height).clamp(wanted.height),
        )
    }
}

/// All that a problem contributes to generating cases.
pub(crate) struct Catalogue {
    /// Puts the start and the builder's number of targets on a terrain of open cells.
    pub(crate) place_pieces: fn(&mut GridBuilder, Bitmap) -> Grid,
    /// The families that it has beyond the shared ones.
    pub(crate) families: &'static [Family],
    /// The families that are used when none is named. Seeds depend on it, so it never changes.
    pub(crate) mix: &'static [&'static str],
    /// What a suite holds beyond a file of each family.
    pub(crate) extremes: &'static [SuiteFile],
}

/// A file of one family, all at one size and number of targets.
pub(crate) struct SuiteFile {
    pub(crate) family: &'static str,
    pub(crate) size: Size,
    pub(crate) targets: usize,
}

impl SuiteFile {
    pub(crate) const fn new(
        family: &'static str,
        width: usize,
        height: usize,
        targets: usize,
    ) -> Self {
        Self { family, size: Size::new(width, height), targets }
    }
}
