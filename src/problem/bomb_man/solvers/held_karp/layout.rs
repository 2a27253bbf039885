//! Finds what matters in a grid: the sites, the gates, and the bombs that take several crates.

use super::floor::Floor;

/// Twenty crates have at most 80 sites beside them. A gate needs a lane too, but shares a site,
/// which saves half a lane. That makes 90, rounded up to whole vectors.
pub(super) const MAX_SITES: usize = 96;

#[derive(Default)]
pub(super) struct Layout {
    /// Once the sites are chosen, it has the gates closed.
    pub(super) floor: Floor,
    /// By their bit in a set: first the lone crates, then the gates.
    pub(super) crates: Vec<Crate>,
    pub(super) lone_count: usize,
    /// By lane. The gates come first, in their order.
    pub(super) sites: Vec<Site>,
    pub(super) shared_bombs: Vec<SharedBomb>,
    /// Has a use for each step: how many crates a cell touches, then its lane plus one.
    notes: Vec<u8>,
}

#[derive(Clone, Copy)]
pub(super) struct Crate {
    pub(super) cell: usize,
    /// The lanes of the sites beside it, repeated if there are fewer than four.
    pub(super) lanes: [u8; 4],
}

#[derive(Clone, Copy)]
pub(super) struct Site {
    pub(super) cell: usize,
    /// The crates beside it.
    pub(super) blast: u32,
}

/// A bomb that is credited with two crates or more, which are therefore gates.
#[derive(Clone, Copy)]
pub(super) struct SharedBomb {
    pub(super) crates: u32,
    pub(super) lane: u8,
}

impl Layout {
    /// Takes in the crates of the grid that the floor has surveyed.
    pub(super) fn choose_sites(&mut self) {
        self.crates.clear();
        self.crates.extend(self.floor.crates.iter().map(|&cell| Crate { cell, lanes: [0; 4] }));
        self.put_gates_last();
        self.assign_lanes();
        self.list_shared_bombs();
        if self.gate_count() > 0 {
            let Floor { open, order, .. } = &mut self.floor;
            self.crates[self.lone_count..].iter().for_each(|gate| open[gate.cell] = 0);
            order.retain(|&cell| open[cell as usize] == 1);
        }
    }

    pub(super) fn gate_count(&self) -> usize {
        self.crates.len() - self.lone_count
    }

    fn put_gates_last(&mut self) {
        self.clear_notes();
        for target in &self.crates {
            for cell in self.floor.neighbours(target.cell) {
                self.notes[cell] += self.floor.open[cell];
            }
        }
        self.lone_count = 0;
        for index in 0..self.crates.len() {
            let touched =
                self.floor.neighbours(self.crates[index].cell).map(|cell| self.notes[cell]);
            if touched.into_iter().max() <= Some(1) {
                self.crates.swap(index, self.lone_count);
                self.lone_count += 1;
            }
        }
    }

    fn assign_lanes(&mut self) {
        self.clear_notes();
        self.sites.clear();
        for gate in &self.crates[self.lone_count..] {
            self.sites.push(Site { cell: gate.cell, blast: 0 });
            self.notes[gate.cell] = self.sites.len() as u8;
        }
        for bit in 0..self.crates.len() {
            let mut found = 0;
            for cell in self.floor.neighbours(self.crates[bit].cell) {
                if self.floor.open[cell] == 1 {
                    if self.notes[cell] == 0 {
                        self.sites.push(Site { cell, blast: 0 });
                        self.notes[cell] = self.sites.len() as u8;
                    }
                    let lane = self.notes[cell] - 1;
                    self.sites[usize::from(lane)].blast |= 1 << bit;
                    self.crates[bit].lanes[found..].fill(lane);
                    found += 1;
                }
            }
        }
    }

    fn list_shared_bombs(&mut self) {
        self.shared_bombs.clear();
        for (lane, site) in (0..).zip(&self.sites).filter(|(_, site)| site.blast.count_ones() > 1) {
            let shared = subsets(site.blast).filter(|crates| crates.count_ones() > 1);
            self.shared_bombs.extend(shared.map(|crates| SharedBomb { crates, lane }));
        }
    }

    fn clear_notes(&mut self) {
        self.notes.clear();
        self.notes.resize(self.floor.open.len(), 0);
    }
}

/// The subsets of `set` that are not empty.
pub(super) fn subsets(set: u32) -> impl Iterator<Item = u32> {
    let smaller = move |subset: &u32| Some(subset.wrapping_sub(1) & set);
    std::iter::successors(Some(set), smaller).take_while(|&subset| subset != 0)
}
