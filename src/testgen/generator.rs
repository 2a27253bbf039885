//! Gives each numbered case its family, its size and its number of targets.

use super::shape::Shape;
use crate::generators::{Family, GridBuilder, Probability, Sizing, StableRng};
use crate::grid::{Grid, Size};
use crate::problem::{Problem, SizeLimits};
use crate::support::bounds::Bounds;
use crate::support::error::Error;
use crate::support::units::{counted, grouped};

/// Most cases have up to this many targets.
const DEFAULT_TARGETS: usize = 8;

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
    pub(super) families: Vec<&'static Family>,
    size: Option<Bounds<Size>>,
    targets: Option<Bounds<usize>>,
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
        let mut generator =
            Self { problem, seed, families: Vec::new(), size, targets, density: None };

        let mix = problem.rules().catalogue().mix.iter().filter(|_| shape.families.is_empty());
        for family in mix.map(|name| problem.family(name)) {
            let family = family?;
            generator.families.extend(generator.admits(family).is_ok().then_some(family));
        }
        for name in &shape.families {
            let family = problem.family(name)?;
            generator.admits(family)?;
            generator.families.push(family);
        }
        generator.density = shape.wall_probability(&generator.families, problem.families())?;
        Ok(generator)
    }

    /// The `number`th case, counting from 1. It costs nothing to skip those before it.
    pub fn case(&self, number: u64) -> Grid {
        self.case_of(number, Extent::Varied)
    }

    pub(crate) fn case_of(&self, number: u64, extent: Extent) -> Grid {
        let family = family_in_turn(&self.families, self.seed, number);
        let mut rng = StableRng::new(self.seed, number);
        let size = match self.size.and_then(Bounds::only) {
            Some(size) => size,
            None => self.draw_size(&mut rng, family, extent),
        };
        let Bounds { min, max } = self.target_range(family, size);
        let usual = DEFAULT_TARGETS.min(size.area().div_ceil(2)).clamp(min, max);
        let targets = match extent {
            Extent::Full if self.targets.is_some() => max,
            _ if min < max && self.targets.is_some() => rng.between(min, max),
            Extent::Full => usual,
            _ if family.sizing == Sizing::Largest => usual,
            _ if rng.one_in(8) => rng.magnitude(max).clamp(min, max),
            _ => rng.between(min.max(1).min(usual), usual),
        };
        let place_pieces = self.problem.rules().catalogue().place_pieces;
        (family.build)(&mut GridBuilder { rng, size, targets, density: self.density, place_pieces })
    }

    /// The smallest and the largest that a case can be.
    pub(super) fn sizes(&self) -> Bounds<Size> {
        let side = self.problem.format().contest.side;
        self.size.unwrap_or(Bounds::new(Size::new(1, 1), Size::new(side, side)))
    }

    fn draw_size(&self, rng: &mut StableRng, family: &Family, extent: Extent) -> Size {
        let limit = self.sizes().max.long_side();
        for draw in 0..SIZE_DRAWS {
            let size = match (extent, self.size) {
                (Extent::Full, _) => break,
                (Extent::Varied, Some(Bounds { min, max })) => Size::new(
                    rng.between(min.width, max.width),
                    rng.between(min.height, max.height),
                ),
                (Extent::Varied, None) => {
                    let side = rng.magnitude(limit).max(rng.magnitude(limit));
                    family.sizing.apply(rng.size_with_long_side(side), limit)
                }
                (Extent::About(side), _) => {
                    let side = (side + draw).min(limit);
                    family.sizing.apply(rng.size_with_long_side(side), side)
                }
            };
            let size = self.size.map_or(size, |sizes| family.sizing.within(size, sizes));
            let is_crowded = self.targets.is_some_and(|counts| 2 * counts.min > size.area());
            if !is_crowded && !self.target_range(family, size).is_empty() {
                return size;
            }
        }
        self.largest_size_of(family)
    }

    fn largest_size_of(&self, family: &Family) -> Size {
        match self.size {
            Some(sizes) => family.sizing.within(sizes.max, sizes),
            None => family.sizing.apply(self.sizes().max, self.sizes().max.width),
        }
    }

    fn target_range(&self, family: &Family, size: Size) -> Bounds<usize> {
        let (min, max) = (family.targets)(size).into_inner();
        let contest = Bounds::new(0, self.problem.format().contest.targets);
        Bounds::new(min, max).intersection(self.targets.unwrap_or(contest))
    }

    /// Fails, with the reason, unless `family` can have the size and the targets that were asked
    /// for.
    fn admits(&self, family: &Family) -> Result<(), Error> {
        let name = family.name;
        let noun = self.problem.format().target_noun;
        let size = self.largest_size_of(family);
        let true_size = family.sizing.apply(size, self.problem.format().contest.side);
        let possible = (family.targets)(size);
        let complaint = match self.size {
            Some(asked) if size != true_size => format!("it would be {true_size}, not {asked}"),
            _ if possible.is_empty() => format!("{size} is too small for it"),
            _ if !self.target_range(family, size).is_empty() => return Ok(()),
            _ => {
                let min = *possible.start();
                let max = counted(*possible.end() as u64, noun);
                format!("at {size} it has from {min} to {max}")
            }
        };
        Err(Error::new(format!("the family '{name}' does not fit: {complaint}")))
    }
}

/// The family of the `number`th case. They take turns, so that a few cases have one of each.
pub(super) fn family_in_turn(
    families: &[&'static Family],
    seed: u64,
    number: u64,
) -> &'static Family {
    let count = families.len() as u64;
    families[((seed % count + number % count + count - 1) % count) as usize]
}

fn check_limits(problem: Problem, shape: &Shape) -> Result<(), Error> {
    let format = problem.format();
    let SizeLimits { side, targets: most, owner, .. } = format.product;
    let contest = Size::new(format.contest.side, format.contest.side);
    let sizes = shape.size.unwrap_or(Bounds::exactly(contest));
    let targets = shape.targets.unwrap_or(Bounds::exactly(0));
    let named = |count: usize| counted(count as u64, format.target_noun);
    Err(Error::new(if sizes.min.short_side() == 0 || sizes.max.long_side() > side {
        let side = grouped(side as u64);
        format!("the size {sizes} is impossible: {problem} has sides from 1 to {side}")
    } else if targets.min >= sizes.max.area() {
        let cells = counted(sizes.max.area() as u64 - 1, "cell");
        format!(
            "{} has no room for {}: it has {cells} beside the start",
            sizes.max,
            named(targets.min)
        )
    } else if targets.max > most {
        format!("{} are past {owner} limit of {most}", named(targets.max))
    } else {
        return Ok(());
    }))
}
