//! Which part of a grid is drawn, and how many cells go into one block.

use std::ops::Range;

use super::Picture;
use crate::grid::{Bitmap, Point};

/// The room for a picture, in blocks.
#[derive(Clone, Copy)]
pub(crate) struct Viewport {
    pub(crate) columns: usize,
    pub(crate) rows: usize,
}

impl Viewport {
    pub(crate) const BOUNDLESS: Self = Self { columns: usize::MAX, rows: usize::MAX };
}

pub(super) struct View {
    pub(super) columns: Range<usize>,
    pub(super) rows: Range<usize>,
    /// The side of a block, in cells.
    pub(super) scale: usize,
}

impl View {
    /// The whole grid, with at most `max_blocks` along a side.
    pub(super) fn whole(Picture { grid, .. }: &Picture, max_blocks: usize) -> Self {
        let scale = grid.width().max(grid.height()).div_ceil(max_blocks);
        Self { columns: 0..grid.width(), rows: 0..grid.height(), scale }
    }

    /// The part of the grid with the route and the marks, at the finest scale that has room for it.
    pub(super) fn of_plan(picture: &Picture, viewport: Viewport) -> Self {
        let marks = picture.annotations.marks.iter().map(|mark| mark.at);
        let region = picture.region.iter().flat_map(Bitmap::ones);
        let start = picture.grid.start();
        let mut columns = start.x..start.x + 1;
        let mut rows = start.y..start.y + 1;
        for Point { x, y } in picture.route().chain(marks).chain(region) {
            columns = columns.start.min(x)..columns.end.max(x + 1);
            rows = rows.start.min(y)..rows.end.max(y + 1);
        }
        let across = viewport.columns.max(1);
        let down = viewport.rows.max(1);
        let scale = columns.len().div_ceil(across).max(rows.len().div_ceil(down));
        let widen = |span: Range<usize>, blocks: usize, limit: usize| {
            let length = blocks.saturating_mul(scale).min(limit);
            let first = span.start.saturating_sub((length - span.len()) / 2).min(limit - length);
            first..first + length
        };
        let width = picture.grid.width();
        let height = picture.grid.height();
        Self { columns: widen(columns, across, width), rows: widen(rows, down, height), scale }
    }

    /// In blocks.
    pub(super) fn width(&self) -> usize {
        self.columns.len().div_ceil(self.scale)
    }

    pub(super) fn height(&self) -> usize {
        self.rows.len().div_ceil(self.scale)
    }

    /// The block of a cell in view.
    pub(super) fn block(&self, cell: Point) -> Point {
        let x = (cell.x - self.columns.start) / self.scale;
        let y = (cell.y - self.rows.start) / self.scale;
        Point::new(x, y)
    }

    /// The share of a block's cells that are set in `cells`.
    pub(super) fn share(&self, cells: &Bitmap, block: Point) -> f64 {
        let span = |all: &Range<usize>, index: usize| {
            all.start + index * self.scale..all.end.min(all.start + (index + 1) * self.scale)
        };
        let columns = span(&self.columns, block.x);
        let rows = span(&self.rows, block.y);
        let area = columns.len() * rows.len();
        cells.count_within(columns, rows) as f64 / area as f64
    }
}
