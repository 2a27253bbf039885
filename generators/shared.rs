//! The families that every problem has.

use super::builder::Workshop;
use super::family::{Family, Sizing};
use super::maze::{braided, maze};
use super::rng::Chance;
use super::terrain::{caves, rooms, serpentine, spiral, turned};
use crate::grid::{Cell, Grid};

/// On a square lattice, the open cells stop reaching across below a share of 0.593.
const PERCOLATION_WALLS: Chance = Chance::per_mille(407);

pub(crate) const SHARED_FAMILIES: &[Family] = &[
    Family::new("open", "no walls", |shop| shop.furnished(|shop| shop.size.full())),
    Family::new("noise", "walls at random, 5% to 35% of the cells", on_noise).noisy(),
    Family::new("percolation", "noise at the density where ways wind most", |shop| {
        shop.furnished(|shop| shop.noise_at(PERCOLATION_WALLS))
    }),
    Family::new("maze", "exactly one way between any two cells", |shop| {
        shop.furnished(|shop| maze(&mut shop.dice, shop.size))
    }),
    Family::new("braided", "a maze with loops and no dead ends", |shop| {
        shop.furnished(|shop| braided(&mut shop.dice, shop.size))
    }),
    Family::new("caves", "smooth caverns between thick walls", |shop| shop.furnished(caves)),
    Family::new("rooms", "a lattice of rooms with narrow doorways", |shop| {
        shop.furnished(|shop| rooms(&mut shop.dice, shop.size))
    }),
    Family::new("spiral", "one corridor that winds to the middle", |shop| {
        shop.furnished(|shop| turned(&mut shop.dice, shop.size, spiral))
    }),
    Family::new("serpentine", "one corridor that goes to and fro", |shop| {
        shop.furnished(|shop| turned(&mut shop.dice, shop.size, serpentine))
    }),
    Family::new("one-row", "a single row", line).sized(Sizing::OneRow),
    Family::new("one-column", "a single column", line).sized(Sizing::OneColumn),
    Family::new("one-cell", "the start and nothing else", line).sized(Sizing::OneCell),
    Family::new("largest", "noise at the contest's largest size", on_noise)
        .sized(Sizing::Largest)
        .noisy(),
    Family::new("no-targets", "noise with nothing to go for", on_noise).holding(|_| 0..=0).noisy(),
];

fn on_noise(shop: &mut Workshop) -> Grid {
    shop.furnished(Workshop::noise)
}

/// Noise would cut a line into crumbs, so it gets one wall, and only now and then.
fn line(shop: &mut Workshop) -> Grid {
    let mut grid = shop.furnished(|shop| shop.size.full());
    if shop.dice.one_in(4) {
        grid.set(shop.dice.cell(&grid.floor_bits()), Cell::Wall);
    }
    grid
}
