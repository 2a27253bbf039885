//! The open cells of a grid: whether they lead to every crate, and in which order to visit them.

use crate::grid::{Grid, Point};

/// A grid up to this side is roomy if at most a third of it is wall.
pub(super) const ROOMY_SIDE: usize = 32;

/// Cells are numbered in a frame of walls, so each has four neighbours.
#[derive(Default)]
pub(super) struct Floor {
    pub(super) stride: usize,
    pub(super) start: usize,
    pub(super) crates: Vec<usize>,
    /// 1 for floor or a crate, 0 for a wall.
    pub(super) open: Vec<u8>,
    /// Ways are nearly straight in a roomy grid, so it needs no order.
    pub(super) is_roomy: bool,
    /// Otherwise, the cells that can be reached, nearest to the start first.
    pub(super) order: Vec<u32>,
    /// How far the last of them is from the start.
    pub(super) radius: usize,
    unvisited: Vec<u8>,
}

impl Floor {
    /// Takes in a grid. False if walls keep some crate out of reach.
    pub(super) fn survey(&mut self, grid: &Grid) -> bool {
        self.stride = grid.width() + 1;
        self.start = self.cell(grid.start());
        self.mark_open_cells(grid);
        self.crates.clear();
        grid.targets().for_each(|point| self.crates.push(self.cell(point)));
        self.is_roomy = grid.width().max(grid.height()) <= ROOMY_SIDE
            && 3 * grid.open_bits().count() >= 2 * grid.area();
        if self.is_roomy {
            self.order.clear();
            self.radius = 0;
            return reaches_all_targets(grid);
        }
        self.order_cells();
        self.crates.iter().all(|&cell| self.unvisited[cell] == 0)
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
}

/// Floods a roomy grid, whose rows are a word each, down and up until it has them or runs dry.
fn reaches_all_targets(grid: &Grid) -> bool {
    let (open, targets) = (grid.open_bits().words(), grid.target_bits().words());
    let mut reached = [0; ROOMY_SIDE];
    reached[grid.start().y] = 1 << grid.start().x;
    loop {
        let (before, mut carried) = (reached, 0);
        for y in (0..open.len()).chain((0..open.len()).rev()) {
            // A carry fills each run to the right. To the left it spreads three cells a visit.
            let seeds = (reached[y] | carried) & open[y];
            carried = ((open[y] + seeds) ^ open[y]) & open[y] | seeds;
            reached[y] = (0..3).fold(carried, |cells, _| cells | cells >> 1 & open[y]);
        }
        let has_all = targets.iter().zip(reached).all(|(targets, reached)| targets & !reached == 0);
        if has_all || reached == before {
            return has_all;
        }
    }
}

/// A byte of 0 or 1 for each bit, lowest first.
fn bits_to_bytes(bits: u8) -> [u8; 8] {
    const EACH_BYTE: u64 = 0x0101_0101_0101_0101;
    let own_bit = (u64::from(bits) * EACH_BYTE) & 0x8040_2010_0804_0201;
    // Adding 127 carries any one bit of a byte into its top bit.
    ((own_bit + 127 * EACH_BYTE) >> 7 & EACH_BYTE).to_le_bytes()
}
