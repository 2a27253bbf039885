//! Gives each numbered case its family, its size and its number of targets.

use std::ops::RangeInclusive;

use super::shape::Shape;
use crate::generators::{Family, GridBuilder, Probability, Size, Sizing, StableRng};
use crate::grid::Grid;
use crate::problem::Problem;
use crate::support::error::Error;
use crate::support::units::{counted, grouped};

/// Most cases have up to this many targets.
const USUAL_TARGETS: usize = 8;

/// How often a size is drawn before a family that fits none of them gets the largest.
const SIZE_DRAWS: usize = 32;

/// An endless, repeatable sequence of cases.
///
/// The same problem, shape and seed give the same cases on any machine and in every release, and
/// they are those that `gridmill gen` writes.
///
/// ```
/// use gridmill::{Generator, Problem, Shape};
///
/// let problem = Problem::named("bomb-man")?;
/// let shape = Shape::default().family("maze").size(9, 5).targets(3);
/// let grid = Generator::new(problem, &shape, 7)?.case(1);
/// assert_eq!(grid.targets().count(), 3);
/// assert!(problem.input(&[grid]).starts_with("1\n5 9\n"));
/// # Ok::<(), gridmill::Error>(())
/// ```
pub struct Generator {
    problem: Problem,
    seed: u64,
    families: Vec<&'static Family>,
    size: Option<Size>,
    targets: Option<usize>,
    density: Option<Probability>,
}

/// How large a case is if its shape leaves that open.
#[derive(Clone, Copy)]
pub(crate) enum Extent {
    /// Anything within the contest's limits.
    Varied,
    /// This long a side, or as much more as the family needs.
    About(usize),
    /// The contest's largest size, with as many targets as is usual at most.
    Full,
}

impl Generator {
    /// A generator of `problem`'s cases.
    ///
    /// # Errors
    ///
    /// If a family is unknown, or the shape is impossible or beyond gridmill's limits.
    pub fn new(problem: Problem, shape: &Shape, seed: u64) -> Result<Self, Error> {
        let Shape { size, targets, .. } = *shape;
        check_limits(problem, shape)?;
        let density = shape.density.map(|share| {
            Probability::of(share)
                .ok_or_else(|| Error::new(format!("the density {share} is not from 0 to 1")))
        });
        let density = density.transpose()?;
        let mut generator = Self { problem, seed, families: Vec::new(), size, targets, density };

        let mix = problem.rules().catalogue().mix.iter().filter(|_| shape.families.is_empty());
        for family in mix.map(|name| problem.family(name)) {
            generator
                .families
                .extend(Some(family?).filter(|family| generator.admits(family).is_ok()));
        }
        for name in &shape.families {
            let family = problem.family(name)?;
            generator.admits(family)?;
            generator.families.push(family);
        }
        if density.is_some() && !generator.families.iter().any(|family| family.is_noisy) {
            let noisy = problem.families().filter(|family| family.is_noisy);
            let names: Vec<_> = noisy.map(|family| family.name).collect();
            return Err(Error::new(format!(
                "only these families have a density: {}",
                names.join(", ")
            )));
        }
        Ok(generator)
    }

    /// The `number`th case, counting from 1. It costs nothing to skip those before it.
    pub fn case(&self, number: u64) -> Grid {
        self.case_of(number, Extent::Varied)
    }

    pub(crate) fn case_of(&self, number: u64, extent: Extent) -> Grid {
        let (family, mut rng) = (self.family_of(number), StableRng::new(self.seed, number));
        let size = self.size.unwrap_or_else(|| self.draw_size(&mut rng, family, extent));
        let (least, most) = self.target_range(family, size).into_inner();
        let usual = USUAL_TARGETS.min(size.area().div_ceil(2)).clamp(least, most);
        let targets = match extent {
            Extent::Full => usual,
            _ if family.sizing == Sizing::Largest => usual,
            _ if rng.one_in(8) => rng.magnitude(most).clamp(least, most),
            _ => rng.between(least.max(1).min(usual), usual),
        };
        let place_pieces = self.problem.rules().catalogue().place_pieces;
        (family.build)(&mut GridBuilder { rng, size, targets, density: self.density, place_pieces })
    }

    /// The families take turns, so that a few cases already have one of each.
    pub(crate) fn family_of(&self, number: u64) -> &'static Family {
        let count = self.families.len() as u64;
        self.families[((self.seed % count + number % count + count - 1) % count) as usize]
    }

    pub(crate) fn families(&self) -> &[&'static Family] {
        &self.families
    }

    pub(crate) fn problem(&self) -> Problem {
        self.problem
    }

    pub(crate) fn seed(&self) -> u64 {
        self.seed
    }

    /// The largest that a case can be.
    pub(crate) fn largest_size(&self) -> Size {
        let side = self.problem.format().contest.side;
        self.size.unwrap_or(Size::new(side, side))
    }

    fn draw_size(&self, rng: &mut StableRng, family: &Family, extent: Extent) -> Size {
        let limit = self.problem.format().contest.side;
        for draw in 0..SIZE_DRAWS {
            let (side, most) = match extent {
                Extent::Varied => (rng.magnitude(limit).max(rng.magnitude(limit)), limit),
                Extent::About(side) => ((side + draw).min(limit), (side + draw).min(limit)),
                Extent::Full => break,
            };
            let shortest = if rng.one_in(4) { 1 } else { side.div_ceil(2) };
            let size = Size::new(side, rng.between(shortest, side)).swapped_if(rng.one_in(2));
            let size = family.sizing.apply(size, most);
            let is_crowded = self.targets.is_some_and(|targets| 2 * targets > size.area());
            if !is_crowded && !self.target_range(family, size).is_empty() {
                return size;
            }
        }
        family.sizing.apply(self.largest_size(), limit)
    }

    fn target_range(&self, family: &Family, size: Size) -> RangeInclusive<usize> {
        let (least, most) = (family.targets)(size).into_inner();
        match self.targets {
            Some(targets) => least.max(targets)..=most.min(targets),
            None => least..=most.min(self.problem.format().contest.targets),
        }
    }

    fn admits(&self, family: &Family) -> Result<(), Error> {
        let (name, noun) = (family.name, self.problem.format().target_noun);
        let size = family.sizing.apply(self.largest_size(), self.problem.format().contest.side);
        let possible = (family.targets)(size);
        let complaint = match self.size {
            Some(asked) if asked != size => format!("it would be {size}, not {asked}"),
            _ if possible.is_empty() => format!("{size} is too small for it"),
            _ if !self.target_range(family, size).is_empty() => return Ok(()),
            _ => {
                let (least, most) = (*possible.start(), counted(*possible.end() as u64, noun));
                format!("at {size} it has from {least} to {most}")
            }
        };
        Err(Error::new(format!("the family '{name}' does not fit: {complaint}")))
    }
}

fn check_limits(problem: Problem, shape: &Shape) -> Result<(), Error> {
    let format = problem.format();
    let (side, most) = (format.product.side, format.product.targets);
    let size = shape.size.unwrap_or(Size::new(format.contest.side, format.contest.side));
    let targets = shape.targets.unwrap_or_default();
    let asked = counted(targets as u64, format.target_noun);
    Err(Error::new(if size.short_side() == 0 || size.long_side() > side {
        format!(
            "the size {size} is impossible: {problem} has sides from 1 to {}",
            grouped(side as u64)
        )
    } else if targets >= size.area() {
        format!(
            "{size} has no room for {asked}: it has {} beside the start",
            counted(size.area() as u64 - 1, "cell")
        )
    } else if targets > most {
        format!("{asked} are past {} limit of {most}", format.product.owner)
    } else {
        return Ok(());
    }))
}
