//! `auto`: shortcuts for as long as they prove to be faster, and the textbook search otherwise.
//!
//! # The idea
//!
//! Each fast search is very slow on some maps, and any guess from a look at the map can be wrong.
//! So a guess gets only a short head start, which is enough to finish most maps of middling size.
//!
//! After that, nothing depends on it. A search from the start can *prove* that certain cells are
//! no farther than the answer, and the textbook search would have to visit all of those. A shortcut
//! earns what they would have cost, and may go on only while it has spent less than it has earned.
//!
//! The rule, in [`Portfolio::take_turn`], is to run the first of these that has credit:
//!
//! ```text
//!    leap       breaks even in straight and diagonal corridors
//!    sweep      on open ground, in rooms and in caves
//!    walkers    in mazes on a lattice
//!    crawl      in other winding passages
//!    lean-bfs   is the textbook search, and needs no credit
//! ```
//!
//! A flood fill on the side notices diamonds that are all walled in. A map of up to 32x32 cells
//! goes straight to a search in the registers.
//!
//! # Why no map is slow
//!
//! Let the textbook search visit `V` cells of a map of `A` cells. It needs time in proportion to
//! `V + A`, since it has to lay the map out. All work here is paid for in one of these ways:
//!
//! - `lean-bfs` visits at most the same `V` cells.
//! - A shortcut earns a fixed price for each proven cell, and there are only `V` cells to prove. It
//!   can save little, so an easy beginning does not pay for a hopeless end.
//! - Each shortcut gets a trial, and 1/64 of the work of the breadth-first searches, so that a bad
//!   beginning does not rule it out. All trials together cost at most `A / 2` nanoseconds and a
//!   few microseconds, and a fifth of that on a large map. A costly set-up waits until the textbook
//!   is known to need as much work.
//! - The head start is at most `2 A` nanoseconds and a few microseconds, and a large map has none.
//! - The flood fill gets at most an eighth of what the others spend.
//!
//! So the total is at most a fixed multiple of `V + A` on every map. A shortcut that does not suit
//! a map stops after its trial, and one that does finishes alone. The worst maps are those on which
//! a shortcut barely breaks even and then fails near the end, so that the work is done twice.
//!
//! A [`Sample`] of the map makes both guesses: who gets the head start, and which prices apply. A
//! map that fools it loses the head start, and gets prices that are a few times too high or is left
//! to `lean-bfs`.

mod account;
mod enclosure;
mod sample;
mod small;
#[cfg(test)]
mod tests;

use fearless_simd::{Level, dispatch};

use super::crawl::Crawl;
use super::lean_bfs::LeanBfs;
use super::leap::Leap;
use super::search::{Search, Work};
use super::sweep::Sweep;
use super::walkers::Walkers;
use crate::grid::Grid;
use crate::problem::Answer;
use account::{Account, Textbook};
use enclosure::Enclosure;
use sample::{Favourite, Sample};

/// The shortest turn. Later turns are half as long as all the work before them.
const FIRST_TURN: Work = 3000;

pub(super) struct Portfolio {
    simd_level: Level,
    leap: Account<Leap>,
    sweep: Account<Sweep>,
    walkers: Account<Walkers>,
    crawl: Account<Crawl>,
    lean_bfs: LeanBfs,
    /// The work that `lean_bfs` has been given on this map. It is set up at its first turn.
    lean_bfs_work: Work,
    sample: Sample,
    textbook: Textbook,
    enclosure: Enclosure,
}

impl Search for Portfolio {
    const BITS_A_CELL: usize = LeanBfs::BITS_A_CELL + Sweep::BITS_A_CELL + Crawl::BITS_A_CELL;

    fn new(simd_level: Level) -> Self {
        Self {
            simd_level,
            // What a proven cell earns on regular, roomy and narrow terrain: about what the next
            // best search would spend on it. In regular lanes the sweep can keep up for long and
            // then fail, so there it earns only what may be wasted, and more in advance.
            leap: Account::new(simd_level, [3, 2, 2], [0; 3]),
            sweep: Account::new(simd_level, [1, 8, 2], [12, 8, 2]),
            walkers: Account::new(simd_level, [0, 5, 5], [0; 3]),
            crawl: Account::new(simd_level, [0, 5, 6], [0; 3]),
            lean_bfs: LeanBfs::new(simd_level),
            lean_bfs_work: 0,
            sample: Sample::default(),
            textbook: Textbook::default(),
            enclosure: Enclosure::default(),
        }
    }

    fn begin(&mut self, grid: &Grid) {
        if small::fits(grid) {
            return;
        }
        self.sample = dispatch!(self.simd_level, _simd => Sample::of(grid));
        self.textbook = Textbook::on(self.sample.terrain());
        self.leap.reset();
        self.sweep.reset();
        self.walkers.reset();
        self.crawl.reset();
        self.enclosure.reset();
        self.lean_bfs_work = 0;
    }

    fn run(&mut self, grid: &Grid, budget: Work) -> Option<Answer> {
        if small::fits(grid) {
            return Some(dispatch!(self.simd_level, simd => small::solve(simd, grid)));
        }
        let stop = self.work() + budget;
        while self.work() <= stop {
            let turn = (self.work() / 2).max(grid.area() / 64 + FIRST_TURN).min(budget + 1);
            if let Some(answer) = self.take_turn(grid, turn) {
                return Some(answer);
            }
            // Walled-in diamonds cost the sweep most, compared with what else it could do.
            let share = self.sweep.work() / 10 + self.work() / 64;
            if self.enclosure.is_proven(self.simd_level, grid, share) {
                return Some(Answer::Unreachable);
            }
        }
        None
    }
}

impl Portfolio {
    fn take_turn(&mut self, grid: &Grid, turn: Work) -> Option<Answer> {
        let head_start_left = self.sample.head_start(grid).saturating_sub(self.work());
        let textbook = &self.textbook;
        if head_start_left > 0 {
            let turn = turn.min(head_start_left);
            match self.sample.favourite() {
                Favourite::Leap => self.leap.run_first(grid, turn),
                Favourite::Sweep => self.sweep.run_first(grid, turn),
                Favourite::Crawl => self.crawl.run_first(grid, turn),
            }
        } else if self.leap.has_credit(grid, textbook) {
            self.leap.run(grid, turn)
        } else if self.sweep.has_credit(grid, textbook) {
            self.sweep.run(grid, turn)
        } else if self.walkers.has_credit(grid, textbook) {
            self.walkers.run(grid, turn)
        } else if self.crawl.has_credit(grid, textbook) {
            let answer = self.crawl.run(grid, turn);
            let earnings = self.crawl.earnings(textbook);
            self.textbook.note_work(earnings);
            answer
        } else {
            self.run_lean_bfs(grid, turn)
        }
    }

    fn run_lean_bfs(&mut self, grid: &Grid, turn: Work) -> Option<Answer> {
        if self.lean_bfs_work == 0 {
            self.lean_bfs.begin(grid);
        }
        self.lean_bfs_work += turn;
        self.textbook.note_work(self.lean_bfs_work);
        self.lean_bfs.run(grid, turn)
    }

    fn work(&self) -> Work {
        let shortcuts =
            self.leap.work() + self.sweep.work() + self.walkers.work() + self.crawl.work();
        shortcuts + self.lean_bfs_work
    }
}
