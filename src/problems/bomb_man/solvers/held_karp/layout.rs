//! Finds what matters in a grid: the sites, the gates, and an order in which to visit the cells.

use crate::grid::{Grid, Point};

/// Twenty crates have at most 80 sites beside them. A gate needs a lane too, but shares a site,
/// which saves half a lane. That makes 90, rounded up to whole vectors.
pub(super) const MAX_SITES: usize = 96;

/// Cells are numbered in a frame of walls, so each has four neighbours.
#[derive(Default)]
pub(super) struct Layout {
    pub(super) stride: usize,
    pub(super) start: usize,
    /// By their bit in a set: first the lone crates, then the gates.
    pub(super) crates: Vec<Crate>,
    pub(super) lone_count: usize,
    /// By lane. The gates come first, in their order.
    pub(super) sites: Vec<Site>,
    pub(super) shared_bombs: Vec<SharedBomb>,
    /// The cells that can be reached, other than gates, nearest to the start first.
    pub(super) order: Vec<u32>,
    /// 1 for an open cell, 0 for a wall.
    open: Vec<u8>,
    unvisited: Vec<u8>,
    /// Has a use for each step: how many crates a cell touches, then its lane plus one.
    notes: Vec<u8>,
    radius: usize,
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
#[derive(Clone, Copy, Default)]
pub(super) struct SharedBomb {
    pub(super) crates: u32,
    pub(super) lane: u8,
}

impl Layout {
    /// Takes in a grid. False if walls keep some crate out of reach.
    pub(super) fn survey(&mut self, grid: &Grid) -> bool {
        self.stride = grid.width() + 1;
        self.start = self.cell(grid.start());
        self.mark_open_cells(grid);
        self.crates.clear();
        for point in grid.targets() {
            self.crates.push(Crate { cell: self.cell(point), lanes: [0; 4] });
        }
        self.put_gates_last();
        self.order_cells();
        if self.crates.iter().any(|target| self.unvisited[target.cell] == 1) {
            return false;
        }
        self.assign_lanes();
        self.list_shared_bombs();
        true
    }

    pub(super) fn cell_count(&self) -> usize {
        self.open.len()
    }

    pub(super) fn gate_count(&self) -> usize {
        self.crates.len() - self.lone_count
    }

    /// How far the farthest cell is from the start, if no crate blocks.
    pub(super) fn radius(&self) -> usize {
        self.radius
    }

    pub(super) fn point(&self, cell: usize) -> Point {
        Point::new(cell % self.stride, cell / self.stride - 1)
    }

    pub(super) fn cell(&self, point: Point) -> usize {
        (point.y + 1) * self.stride + point.x
    }

    #[inline(always)]
    pub(super) fn neighbours(&self, cell: usize) -> [usize; 4] {
        [cell - self.stride, cell - 1, cell + 1, cell + self.stride]
    }

    fn mark_open_cells(&mut self, grid: &Grid) {
        let cells = self.stride * (grid.height() + 2);
        self.open.clear();
        self.open.resize(cells + 8, 0);
        for y in 0..grid.height() {
            let words = grid.open_bits().row(y);
            let row = &mut self.open[(y + 1) * self.stride..];
            // What spills past the row is zero, and the next row overwrites it.
            for (index, eight) in
                row.as_chunks_mut().0[..grid.width().div_ceil(8)].iter_mut().enumerate()
            {
                *eight = bits_to_bytes((words[index / 8] >> (index % 8 * 8)) as u8);
            }
        }
        self.open.truncate(cells);
    }

    fn put_gates_last(&mut self) {
        self.clear_notes();
        for target in &self.crates {
            for cell in self.neighbours(target.cell) {
                self.notes[cell] += self.open[cell];
            }
        }
        self.lone_count = 0;
        for index in 0..self.crates.len() {
            let touched = self.neighbours(self.crates[index].cell).map(|cell| self.notes[cell]);
            if touched.into_iter().max() <= Some(1) {
                self.crates.swap(index, self.lone_count);
                self.lone_count += 1;
            }
        }
    }

    /// A breadth-first search through floor and crates alike, without a branch on the walls.
    fn order_cells(&mut self) {
        self.unvisited.clone_from(&self.open);
        self.order.resize(self.open.len(), 0);
        let (unvisited, order) = (&mut self.unvisited[..], &mut self.order[..]);
        let stride = self.stride;
        (unvisited[self.start], order[0]) = (0, self.start as u32);
        let (mut head, mut tail, mut ring_end, mut radius) = (0, 1, 1, 0);
        while head < tail {
            let cell = order[head] as usize;
            for next in [cell - stride, cell - 1, cell + 1, cell + stride] {
                order[tail] = next as u32;
                tail += usize::from(std::mem::take(&mut unvisited[next]));
            }
            head += 1;
            radius += usize::from(head == ring_end);
            ring_end = std::hint::select_unpredictable(head == ring_end, tail, ring_end);
        }
        self.order.truncate(tail);
        self.radius = radius;
    }

    fn assign_lanes(&mut self) {
        self.clear_notes();
        self.sites.clear();
        for gate in &self.crates[self.lone_count..] {
            self.sites.push(Site { cell: gate.cell, blast: 0 });
            self.notes[gate.cell] = self.sites.len() as u8;
        }
        if !self.sites.is_empty() {
            self.order.retain(|&cell| self.notes[cell as usize] == 0);
        }
        for bit in 0..self.crates.len() {
            let mut found = 0;
            for cell in self.neighbours(self.crates[bit].cell) {
                if self.open[cell] == 1 {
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
        self.notes.resize(self.open.len(), 0);
    }
}

/// The subsets of `set` that are not empty.
pub(super) fn subsets(set: u32) -> impl Iterator<Item = u32> {
    let smaller = move |subset: &u32| Some(subset.wrapping_sub(1) & set);
    std::iter::successors(Some(set), smaller).take_while(|&subset| subset != 0)
}

/// A byte of 0 or 1 for each bit, lowest first.
fn bits_to_bytes(bits: u8) -> [u8; 8] {
    const EACH_BYTE: u64 = 0x0101_0101_0101_0101;
    let own_bit = (u64::from(bits) * EACH_BYTE) & 0x8040_2010_0804_0201;
    // Adding 127 carries any one bit of a byte into its top bit.
    ((own_bit + 127 * EACH_BYTE) >> 7 & EACH_BYTE).to_le_bytes()
}
