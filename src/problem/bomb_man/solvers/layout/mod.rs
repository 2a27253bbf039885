//! What the fast solvers keep of a grid: its crates, and the cells from which they can be bombed.
//!
//! Between two bombs a best tour walks a shortest route, so only the *sites* matter: the open cells
//! beside a crate. The distances between them depend on which crates still stand, but for most
//! crates that can be ignored.
//!
//! Call a crate *lone* if no site touches both it and another crate. It needs a bomb of its own,
//! and a walk that crosses it while it stands could as well have spent that bomb on the step
//! before. So lone crates count as floor, at no loss. The other crates are *gates*, and block the
//! walk until they are destroyed.
//!
//! ```text
//!     . s . . s . s .       x  a lone crate
//!     s x s s G s G s       G  two gates, because the site between them touches both
//!     . s . . s . s .       s  the sites
//! ```

mod cells;
mod distances;
mod floor;

pub(super) use cells::{Cells, SMALL_SIDE, is_small};
pub(super) use distances::{Distances, NO_ROUTE};
pub(super) use floor::{Floor, neighbours};

use crate::grid::{Bitmap, Grid, Point, low_bits};

#[derive(Default)]
pub(super) struct CrateLayout {
    pub(super) floor: Floor,
    /// In the order of their bits in a set of crates: first the lone crates, then the gates.
    pub(super) crates: Vec<Crate>,
    pub(super) lone_count: usize,
    /// The cells of the gates come first, in the gates' order, even those that touch no crate.
    pub(super) sites: Vec<Site>,
    /// For each cell, one more than its index in `sites`, or 0 if it is no site.
    site_numbers: Vec<u16>,
}

#[derive(Clone, Copy)]
pub(super) struct Crate {
    pub(super) cell: usize,
    /// The sites beside it. The last is repeated if there are fewer than four.
    pub(super) sites: [u16; 4],
}

#[derive(Clone, Copy)]
pub(super) struct Site {
    pub(super) cell: usize,
    /// The set of the crates beside it.
    pub(super) blast: u64,
}

/// Where to bomb, in order. The routes between the sites may cross lone crates.
pub(crate) struct Tour {
    pub(crate) sites: Vec<Point>,
    /// Floor and lone crates: what can be crossed before any gate is open.
    pub(crate) passable: Bitmap,
}

impl CrateLayout {
    /// Sorts the crates of the loaded floor and finds their sites. Returns false if some crate has
    /// walls on all sides.
    pub(super) fn choose_sites(&mut self) -> bool {
        // Clearing only the previous case's entries keeps the cost independent of the grid's size.
        self.sites.drain(..).for_each(|site| self.site_numbers[site.cell] = 0);
        if self.site_numbers.len() < self.floor.open.len() {
            self.site_numbers.resize(self.floor.open.len(), 0);
        }
        self.crates.clear();
        self.crates.extend(self.floor.crates.iter().map(|&cell| Crate { cell, sites: [0; 4] }));
        self.put_gates_last();
        self.number_sites()
    }

    #[inline]
    pub(super) fn gate_count(&self) -> usize {
        self.crates.len() - self.lone_count
    }

    /// The set of all crates.
    pub(super) fn all_crates(&self) -> u64 {
        low_bits(self.crates.len())
    }

    /// The index of the site on `cell`, if there is one.
    pub(super) fn site_at(&self, cell: usize) -> Option<usize> {
        usize::from(self.site_numbers[cell]).checked_sub(1)
    }

    /// The tour of `grid` that bombs from the sites with these indices.
    pub(super) fn tour(&self, grid: &Grid, sites: impl Iterator<Item = usize>) -> Tour {
        let mut passable = grid.open_bits().clone();
        for gate in &self.crates[self.lone_count..] {
            passable.set(self.floor.point(gate.cell), false);
        }
        Tour {
            sites: sites.map(|site| self.floor.point(self.sites[site].cell)).collect(),
            passable,
        }
    }

    fn put_gates_last(&mut self) {
        let Self { floor, crates, site_numbers: crates_beside, .. } = self;
        let around_crates = || floor.crates.iter().flat_map(|&cell| floor.neighbours(cell));
        around_crates().for_each(|cell| crates_beside[cell] += u16::from(floor.open[cell]));
        self.lone_count = 0;
        for index in 0..crates.len() {
            let counts = floor.neighbours(crates[index].cell).map(|cell| crates_beside[cell]);
            if counts.into_iter().max() <= Some(1) {
                crates.swap(index, self.lone_count);
                self.lone_count += 1;
            }
        }
        around_crates().for_each(|cell| crates_beside[cell] = 0);
    }

    fn number_sites(&mut self) -> bool {
        let Self { floor, crates, sites, site_numbers, .. } = self;
        for gate in &crates[self.lone_count..] {
            sites.push(Site { cell: gate.cell, blast: 0 });
            site_numbers[gate.cell] = sites.len() as u16;
        }
        crates.iter_mut().enumerate().all(|(bit, target)| {
            let mut found = 0;
            for cell in floor.neighbours(target.cell) {
                if floor.open[cell] == 1 {
                    if site_numbers[cell] == 0 {
                        sites.push(Site { cell, blast: 0 });
                        site_numbers[cell] = sites.len() as u16;
                    }
                    let site = site_numbers[cell] - 1;
                    sites[usize::from(site)].blast |= 1 << bit;
                    target.sites[found..].fill(site);
                    found += 1;
                }
            }
            found > 0
        })
    }
}

/// The subsets of `set`, from the whole set down to the empty one.
#[inline]
pub(super) fn subsets(set: u64) -> impl Iterator<Item = u64> {
    std::iter::successors(Some(set), move |subset| Some(subset.checked_sub(1)? & set))
}
