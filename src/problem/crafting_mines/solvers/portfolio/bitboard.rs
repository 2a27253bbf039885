//! Breadth-first search of a map of up to 64x64 cells, with a word for each row.
//!
//! # The idea
//!
//! As in [`super::small`], all reached cells take a step at once, and a step costs the same however
//! many cells it reaches. The rows no longer fit into one vector, so they are spread over the
//! lanes in such a way that a row's neighbours are in the same lane of the vectors around it:
//!
//! ```text
//!                lane 0   lane 1   lane 2   lane 3
//!    vector 0    row 0    row 3    row 6    row 9
//!    vector 1    row 1    row 4    row 7    row 10
//!    vector 2    row 2    row 5    row 8    row 11      only the two ends need a shift of lanes
//! ```
//!
//! # Why it is right
//!
//! After `r` steps the reached cells are those within `r` blocks of the start. The first time that
//! they include any diamonds, all of those are `r` blocks away.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u64x4};

use super::super::search::{Search, Shortcut, Work};
use crate::grid::{Grid, Point};
use crate::problem::Answer;

const SIDE: usize = 64;
const LANES: usize = 4;

/// The steps between two checks whether the search has run dry.
const STEPS_BETWEEN_COUNTS: usize = 16;

type Rows = [[u64; LANES]; SIDE / LANES];

pub(super) struct Bitboard {
    simd_level: Level,
    /// The vectors in use. Each costs about two nanoseconds a step.
    len: usize,
    open: Rows,
    diamonds: Rows,
    reached: Rows,
    reached_count: usize,
    steps: usize,
}

impl Search for Bitboard {
    const BITS_A_CELL: usize = 0;

    fn new(simd_level: Level) -> Self {
        let (len, open, diamonds, reached, reached_count, steps) = Default::default();
        Self { simd_level, len, open, diamonds, reached, reached_count, steps }
    }

    fn begin(&mut self, grid: &Grid) {
        let (len, start) = (grid.height().div_ceil(LANES), grid.start());
        for (rows, bitmap) in
            [(&mut self.open, grid.open_bits()), (&mut self.diamonds, grid.target_bits())]
        {
            for (index, vector) in rows[..len].iter_mut().enumerate() {
                *vector = std::array::from_fn(|lane| {
                    *bitmap.words().get(lane * len + index).unwrap_or(&0)
                });
            }
        }
        self.reached = Rows::default();
        self.reached[start.y % len][start.y / len] = 1 << start.x;
        (self.len, self.reached_count, self.steps) = (len, 1, 0);
    }

    fn run(&mut self, _: &Grid, budget: Work) -> Option<Answer> {
        let stop = self.work() + budget;
        dispatch!(self.simd_level, simd => {
            while self.work() <= stop {
                for _ in 0..STEPS_BETWEEN_COUNTS {
                    if self.step(simd) {
                        return self.first_diamond().map(|at| Answer::at(at, self.steps));
                    }
                }
                let words = self.reached[..self.len].as_flattened();
                let count = words.iter().map(|word| word.count_ones() as usize).sum();
                if std::mem::replace(&mut self.reached_count, count) == count {
                    return Some(Answer::Unreachable);
                }
            }
            None
        })
    }
}

impl Shortcut for Bitboard {
    fn trial_work(grid: &Grid) -> Work {
        24 * grid.height()
    }

    fn applies_to(grid: &Grid) -> bool {
        grid.width().max(grid.height()) <= SIDE
    }

    fn work(&self) -> Work {
        self.steps * 2 * self.len
    }

    fn proven_cells(&mut self) -> usize {
        self.reached_count
    }
}

impl Bitboard {
    /// Takes one step, and returns whether any diamond is reached.
    #[inline(always)]
    fn step<S: Simd>(&mut self, simd: S) -> bool {
        let (reached, none) = (&mut self.reached[..self.len], u64x4::splat(simd, 0));
        let (first, last) =
            (u64x4::load_array(simd, reached[0]), u64x4::load_array(simd, reached[self.len - 1]));
        let (mut above, mut own, mut found) = (none.slide::<3>(last), first, none);
        for index in 0..reached.len() {
            let below = match reached.get(index + 1) {
                Some(rows) => u64x4::load_array_ref(simd, rows),
                None => first.slide::<1>(none),
            };
            let next = (own | own << 1 | own >> 1 | above | below)
                & u64x4::load_array_ref(simd, &self.open[index]);
            next.store_array(&mut reached[index]);
            found |= next & u64x4::load_array_ref(simd, &self.diamonds[index]);
            (above, own) = (own, below);
        }
        self.steps += 1;
        found.simd_ne(none).any_true()
    }

    fn first_diamond(&self) -> Option<Point> {
        let places = (0..self.len).flat_map(|index| (0..LANES).map(move |lane| (index, lane)));
        let in_row = |(index, lane): (usize, usize)| {
            let found = self.reached[index][lane] & self.diamonds[index][lane];
            (found != 0)
                .then(|| Point::new(found.trailing_zeros() as usize, lane * self.len + index))
        };
        places.filter_map(in_row).min()
    }
}
