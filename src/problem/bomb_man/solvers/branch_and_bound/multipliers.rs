//! Looks for the multipliers that give the highest bound, by the volume algorithm.
//!
//! A crate that the cheapest relaxed walk leaves out should be worth more, and one that it credits
//! twice less. Following only the latest walk would zigzag, so each step starts from the best
//! multipliers so far and follows an average over the recent walks.
//!
//! Floating point only steers this search. The bound is computed exactly, from multipliers that
//! have been rounded to whole ticks, and it holds for any multipliers.

use super::distances::{BOMB, INFINITE, SECOND, SiteGraph, Walk};
use crate::grid::set_bits;
use crate::problem::bomb_man::solvers::work::MAX_CRATES;

/// The multipliers of all crates together then stay far from overflow, and far below [`INFINITE`].
const LIMITS: (f64, f64) = (-(1 << 20) as f64, (1 << 22) as f64);

pub(super) struct Multipliers {
    /// For each crate, in ticks.
    best: Vec<f64>,
    /// The bound that they gave.
    best_bound: Option<i32>,
    trial: Vec<f64>,
    /// For each crate, one less the average number of its credits.
    direction: Vec<f64>,
    /// The share of the gap to the best tour that a step aims to close.
    step_size: f64,
    failures: u32,
}

impl Multipliers {
    /// Prices each crate at its share of the cheapest bomb on it and of the walk to another crate.
    pub(super) fn estimate(graph: &SiteGraph) -> Self {
        let mut best = vec![LIMITS.1; graph.crate_count];
        for (site, &blast) in graph.blast.iter().enumerate() {
            let others = graph
                .open(site)
                .iter()
                .zip(&graph.blast)
                .filter(|(_, other)| **other & !blast != 0);
            let walk = others.map(|(&cost, _)| cost).min().filter(|&cost| cost < INFINITE);
            let share =
                f64::from(BOMB + SECOND + walk.unwrap_or(0)) / f64::from(blast.count_ones());
            set_bits(blast).for_each(|bit| best[bit] = best[bit].min(share));
        }
        let trial = best.clone();
        let direction = vec![0.0; graph.crate_count];
        Self { best, best_bound: None, trial, direction, step_size: 0.5, failures: 0 }
    }

    pub(super) fn best(&self) -> [i32; MAX_CRATES] {
        rounded(&self.best)
    }

    /// The multipliers to try next.
    pub(super) fn trial(&self) -> [i32; MAX_CRATES] {
        rounded(&self.trial)
    }

    /// Starts over from the best multipliers, for a bound that has changed.
    pub(super) fn restart(&mut self) {
        self.trial.clone_from(&self.best);
        self.best_bound = None;
        self.step_size = 0.15;
        self.failures = 0;
    }

    /// Takes in the `bound` and the `walk` of the trial, and chooses the next. `upper` is the cost
    /// of the best known tour.
    pub(super) fn step(&mut self, bound: i32, walk: &Walk, upper: i32) {
        let mut slope = vec![1.0; self.best.len()];
        walk.iter().flat_map(|&(_, credited)| set_bits(credited)).for_each(|bit| slope[bit] -= 1.0);
        let old = dot(&self.direction, &self.direction);
        let mixed = dot(&self.direction, &slope);
        let new = dot(&slope, &slope);
        // The weight that makes the new average shortest, within limits.
        let weight = if old < 1e-8 {
            1.0
        } else {
            ((old - mixed) / (old - 2.0 * mixed + new + 1e-9)).clamp(0.05, 0.4)
        };
        self.direction
            .iter_mut()
            .zip(slope)
            .for_each(|(average, slope)| *average += weight * (slope - *average));

        if Some(bound) > self.best_bound {
            if self.best_bound.is_some() && mixed >= 0.0 {
                self.step_size = (self.step_size * 1.3).min(2.0);
            }
            self.best.clone_from(&self.trial);
            self.best_bound = Some(bound);
            self.failures = 0;
        } else {
            self.failures += 1;
            if self.failures.is_multiple_of(2) {
                self.step_size *= 0.7;
            }
        }
        let gap = (upper - self.best_bound.unwrap_or(bound)).max(SECOND).min(upper / 10);
        let length =
            self.step_size * f64::from(gap) / dot(&self.direction, &self.direction).max(0.3);
        for ((trial, best), direction) in self.trial.iter_mut().zip(&self.best).zip(&self.direction)
        {
            *trial = (best + length * direction).clamp(LIMITS.0, LIMITS.1);
        }
    }
}

fn rounded(multipliers: &[f64]) -> [i32; MAX_CRATES] {
    std::array::from_fn(|bit| multipliers.get(bit).map_or(0, |it| it.round() as i32))
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
