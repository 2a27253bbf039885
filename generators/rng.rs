//! Random choices that are the same on every machine and in every release.

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use twox_hash::XxHash3_64;

use crate::grid::{Bitmap, Point, Size, set_bits};
use crate::support::bounds::Bounds;

/// A probability in 65,536ths.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Probability(u32);

impl Probability {
    const BITS: u32 = 16;

    pub(crate) const fn per_mille(share: usize) -> Self {
        Self(((share << Self::BITS) / 1000) as u32)
    }

    /// `None` unless `share` is from 0 to 1. Scaling by a power of two is exact everywhere.
    pub(crate) fn of(share: f64) -> Option<Self> {
        (0.0..=1.0).contains(&share).then(|| Self((share * f64::from(1 << Self::BITS)) as u32))
    }
}

/// A generator of random numbers whose every method is ours, so that no update can change it.
pub(crate) struct StableRng(Xoshiro256PlusPlus);

impl StableRng {
    /// Each `stream` of a seed is independent, so any case can be made without those before it.
    pub(crate) fn new(seed: u64, stream: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(XxHash3_64::oneshot_with_seed(
            seed,
            &stream.to_le_bytes(),
        )))
    }

    /// A number from 0 up to, but without, `bound`; 0 if that is 0.
    pub(crate) fn below(&mut self, bound: usize) -> usize {
        ((u128::from(self.0.next_u64()) * bound as u128) >> 64) as usize
    }

    /// A number from `min` to `max`; `min` if that is larger.
    pub(crate) fn between(&mut self, min: usize, max: usize) -> usize {
        min + self.below(max.saturating_sub(min) + 1)
    }

    /// Any of `range`, which may be wider than a `usize`.
    pub(crate) fn within(&mut self, range: Bounds<i64>) -> i64 {
        let count = u128::from(range.max.abs_diff(range.min)) + 1;
        range.min.wrapping_add_unsigned(((u128::from(self.0.next_u64()) * count) >> 64) as u64)
    }

    /// A number from 1 to `max`, where each count of binary digits is equally likely.
    pub(crate) fn magnitude(&mut self, max: usize) -> usize {
        let min = 1 << self.between(0, max.max(1).ilog2() as usize);
        self.between(min, max.min(2 * min - 1))
    }

    /// A size that is usually nearly square, and now and then thin.
    pub(crate) fn size_with_long_side(&mut self, side: usize) -> Size {
        let shortest = if self.one_in(4) { 1 } else { side.div_ceil(2) };
        Size::new(side, self.between(shortest, side)).swapped_if(self.one_in(2))
    }

    pub(crate) fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    /// One of `choices`, which is not empty.
    pub(crate) fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    /// 64 bits, each set with the given probability. An AND with a random word halves the chance
    /// of a 1, and an OR halves that of a 0. One of them for each binary digit of the probability
    /// gives it exactly, so a word takes at most 16 draws and not 64.
    pub(crate) fn bits(&mut self, Probability(chance): Probability) -> u64 {
        if chance >> Probability::BITS != 0 {
            return u64::MAX;
        }
        (chance.trailing_zeros()..Probability::BITS).fold(0, |bits, digit| {
            match chance >> digit & 1 {
                1 => bits | self.0.next_u64(),
                _ => bits & self.0.next_u64(),
            }
        })
    }

    /// `count` different numbers below `bound` in rising order, or all if there are no more.
    pub(crate) fn sample(
        &mut self,
        bound: usize,
        count: usize,
    ) -> impl Iterator<Item = usize> + use<> {
        // Floyd's algorithm: if the drawn number is taken already, the highest one is taken
        // instead.
        let mut taken = vec![0_u64; bound.div_ceil(64)];
        for highest in bound.saturating_sub(count)..bound {
            let drawn = self.between(0, highest);
            let number = if taken[drawn / 64] >> (drawn % 64) & 1 == 1 { highest } else { drawn };
            taken[number / 64] |= 1 << (number % 64);
        }
        let words = taken.into_iter().enumerate();
        words.flat_map(|(index, word)| set_bits(word).map(move |bit| index * 64 + bit))
    }

    /// `count` of the set `cells` in reading order, or all if there are no more.
    pub(crate) fn cells<'a>(
        &mut self,
        cells: &'a Bitmap,
        count: usize,
    ) -> impl Iterator<Item = Point> + use<'a> {
        let words = cells.words();
        let stride = cells.stride();
        let mut index = 0;
        let mut passed = 0;
        self.sample(cells.count(), count).filter_map(move |rank| {
            while passed + words[index].count_ones() as usize <= rank {
                passed += words[index].count_ones() as usize;
                index += 1;
            }
            let bit = set_bits(words[index]).nth(rank - passed)?;
            Some(Point::new(index % stride * 64 + bit, index / stride))
        })
    }

    /// One of the set `cells`, or any cell if none is set.
    pub(crate) fn cell(&mut self, cells: &Bitmap) -> Point {
        let found = self.cells(cells, 1).next();
        found.unwrap_or_else(|| Point::new(self.below(cells.width()), self.below(cells.height())))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bits_follow_their_chance() {
        let mut rng = StableRng::new(1, 2);
        for (share, expected) in [(0.0, 0), (0.1, 6400), (0.407, 26_048), (1.0, 64_000)] {
            let chance = Probability::of(share).unwrap();
            let ones: u32 = (0..1000).map(|_| rng.bits(chance).count_ones()).sum();
            assert!(ones.abs_diff(expected) <= expected / 25, "{share}: {ones}");
        }
        assert!(Probability::of(f64::NAN).is_none());
    }

    #[test]
    fn every_cell_is_as_likely_to_be_chosen() {
        let cells = Bitmap::from_fn(70, 3, |at| at.x % 7 == at.y);
        let mut rng = StableRng::new(1, 2);
        let mut hits = std::collections::BTreeMap::new();
        for _ in 0..3000 {
            rng.cells(&cells, 10).for_each(|at| *hits.entry(at).or_insert(0) += 1);
        }
        assert!(hits.iter().all(|(&at, hits)| cells.get(at) && (900..1100).contains(hits)));
        assert_eq!((hits.len(), rng.cells(&cells, 99).count()), (30, 30));
    }
}
