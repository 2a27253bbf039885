//! The families of a user's problem: the shared terrains, and three more.

use crate::generators::{
    Family, GridBuilder, Probability, SHARED_FAMILIES, StableRng, longest_corridor,
};
use crate::grid::{Bitmap, Grid, Point, Size, Symmetry};

/// The families that take turns when none is named. Seeds depend on this, so it never changes.
pub(super) const MIX: [&str; 17] = [
    "noise",
    "open",
    "maze",
    "dense",
    "percolation",
    "one-row",
    "braided",
    "caves",
    "crowded",
    "rooms",
    "one-column",
    "spiral",
    "longest",
    "serpentine",
    "one-cell",
    "largest",
    "no-targets",
];

const FURTHER_FAMILIES: &[Family] = &[
    Family::new("dense", "walls at random, from 35% to all of the cells", |builder| {
        let walls = Probability::per_mille(builder.rng.between(350, 1000));
        builder.on_terrain(|builder| builder.noise_at(walls))
    }),
    Family::new("crowded", "noise with the most pieces and the largest numbers", |builder| {
        builder.on_terrain(GridBuilder::noise)
    })
    .with_random_walls(),
    Family::new("longest", "one long corridor, with a piece at each end", |builder| {
        builder.on_terrain(|builder| {
            let symmetry = builder.rng.pick(&Symmetry::ALL);
            symmetry.of_bitmap(&longest_corridor(builder.size.swapped_if(symmetry.swaps_sides())).0)
        })
    }),
];

/// What a family does with the pieces and the numbers, beyond making its terrain.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Emphasis {
    None,
    Least,
    Most,
    FarApart,
}

/// Every family that a user's problem has.
pub(crate) fn own_families() -> impl Iterator<Item = &'static Family> + Clone {
    SHARED_FAMILIES.iter().chain(FURTHER_FAMILIES)
}

pub(super) fn emphasis(family: &Family) -> Emphasis {
    match family.name {
        "no-targets" => Emphasis::Least,
        "crowded" => Emphasis::Most,
        "longest" => Emphasis::FarApart,
        _ => Emphasis::None,
    }
}

/// The open cells of a grid of `family`, and the generator of random numbers to go on with.
pub(super) fn terrain(
    family: &Family,
    rng: StableRng,
    size: Size,
    density: Option<Probability>,
) -> (Bitmap, StableRng) {
    // A family builds a `Grid`, which opens the cell of its start. A user's grid has no start, so
    // it is put outside, where it opens nothing.
    let place_pieces = |_: &mut GridBuilder, open| Grid::new(open, Point::new(usize::MAX, 0));
    let mut builder = GridBuilder { rng, size, targets: 0, density, place_pieces };
    let open = (family.build)(&mut builder).open_bits().clone();
    (open, builder.rng)
}
