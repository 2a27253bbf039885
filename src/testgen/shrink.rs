//! Makes a failing batch of cases smaller, one step at a time, for as long as it keeps failing.
//!
//! Each step lowers the first of these that it changes: the cases, the cells, the targets, the
//! walls, and the pieces' distance from the top left corner. So shrinking ends.

use std::ops::Range;
use std::time::Instant;

use anyhow::Result;

use crate::grid::{Bitmap, Cell, Direction, Grid, Point};

/// Only grids up to this size get the steps whose number grows with the cells.
const SMALL_AREA: usize = 400;

/// Calls `fails` with ever smaller batches; the last that it confirms is the smallest. The fault
/// showed on the `culprit`th of `grids`. False if the deadline came before the end.
pub(crate) fn shrink(
    grids: Vec<Grid>,
    culprit: usize,
    deadline: Option<Instant>,
    mut fails: impl FnMut(&[Grid]) -> Result<bool>,
) -> Result<bool> {
    let mut shrinker = Shrinker { grids, deadline, fails: &mut fails };
    match shrinker.run(culprit) {
        Ok(()) => Ok(true),
        Err(Stop::Deadline) => Ok(false),
        Err(Stop::Trouble(error)) => Err(error),
    }
}

struct Shrinker<'a> {
    grids: Vec<Grid>,
    deadline: Option<Instant>,
    fails: &'a mut dyn FnMut(&[Grid]) -> Result<bool>,
}

enum Stop {
    Deadline,
    Trouble(anyhow::Error),
}

type Step = Result<bool, Stop>;

impl Shrinker<'_> {
    fn run(&mut self, culprit: usize) -> Result<(), Stop> {
        self.isolate(culprit)?;
        loop {
            let before = self.grids.clone();
            self.drop_runs(<[Grid]>::len, |grids, run| {
                Some([&grids[..run.start], &grids[run.end..]].concat())
                    .filter(|rest| !rest.is_empty())
            })?;
            for case in (0..self.grids.len()).rev() {
                self.drop_lines(case)?;
                self.clear_cells(case)?;
            }
            if self.grids == before && !self.rearrange()? {
                return Ok(());
            }
        }
    }

    /// Most faults need only one case, and a try that passes is cheap.
    fn isolate(&mut self, culprit: usize) -> Result<(), Stop> {
        let count = self.grids.len();
        for case in (culprit..count).chain(0..culprit).filter(|_| count > 1) {
            if self.try_batch(vec![self.grids[case].clone()])? {
                break;
            }
        }
        Ok(())
    }

    fn drop_lines(&mut self, case: usize) -> Result<(), Stop> {
        self.drop_runs(
            |grids| grids[case].height(),
            |grids, rows| Some(replaced(grids, case, without(&grids[case], 0..0, rows)?)),
        )?;
        self.drop_runs(
            |grids| grids[case].width(),
            |grids, columns| Some(replaced(grids, case, without(&grids[case], columns, 0..0)?)),
        )
    }

    /// Turns targets and then walls into floor.
    fn clear_cells(&mut self, case: usize) -> Result<(), Stop> {
        let kinds: [fn(&Grid) -> Bitmap; 2] =
            [|grid| grid.target_bits().clone(), |grid| grid.open_bits().inverted()];
        for cells in kinds {
            self.drop_runs(
                |grids| cells(&grids[case]).count(),
                |grids, run| {
                    let (mut grid, cells) = (grids[case].clone(), cells(&grids[case]));
                    cells
                        .ones()
                        .take(run.end)
                        .skip(run.start)
                        .for_each(|at| grid.set(at, Cell::Floor));
                    Some(replaced(grids, case, grid))
                },
            )?;
        }
        Ok(())
    }

    /// Tries the steps that help when no row, column or cell can go alone.
    fn rearrange(&mut self) -> Step {
        for case in 0..self.grids.len() {
            let grid = self.grids[case].clone();
            if grid.area() > SMALL_AREA {
                continue;
            }
            let crossed =
                grid.points().filter_map(|Point { x, y }| without(&grid, x..x + 1, y..y + 1));
            let pieces = grid.targets().chain([grid.start()]);
            let slid = pieces
                .flat_map(|at| [Direction::Up, Direction::Left].map(|way| slid(&grid, at, way)));
            for candidate in crossed.chain(slid.flatten()) {
                if self.try_batch(replaced(&self.grids, case, candidate))? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// Tries to do `without` runs of the things that `count` counts: all, halves, quarters and on.
    fn drop_runs(
        &mut self,
        count: impl Fn(&[Grid]) -> usize,
        without: impl Fn(&[Grid], Range<usize>) -> Option<Vec<Grid>>,
    ) -> Result<(), Stop> {
        let mut length = count(&self.grids);
        while length > 0 {
            // From the end, so that what is dropped does not move what is still to be tried.
            let mut end = count(&self.grids);
            while end > 0 {
                let run = end.saturating_sub(length)..end;
                end = run.start;
                if let Some(candidate) = without(&self.grids, run) {
                    self.try_batch(candidate)?;
                }
            }
            length = if length == 1 { 0 } else { length.div_ceil(2) };
        }
        Ok(())
    }

    fn try_batch(&mut self, candidate: Vec<Grid>) -> Step {
        if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            return Err(Stop::Deadline);
        }
        let fails = (self.fails)(&candidate).map_err(Stop::Trouble)?;
        if fails {
            self.grids = candidate;
        }
        Ok(fails)
    }
}

fn replaced(grids: &[Grid], case: usize, grid: Grid) -> Vec<Grid> {
    [&grids[..case], &[grid], &grids[case + 1..]].concat()
}

/// `grid` less some columns and rows, unless nothing is left. A start among them moves aside.
fn without(grid: &Grid, columns: Range<usize>, rows: Range<usize>) -> Option<Grid> {
    let (width, height) = (grid.width() - columns.len(), grid.height() - rows.len());
    let (right, bottom) = (width.checked_sub(1)?, height.checked_sub(1)?);
    let old = |new: usize, gap: &Range<usize>| if new < gap.start { new } else { new + gap.len() };
    let new =
        |old: usize, gap: &Range<usize>| old.min(gap.start.max(old.saturating_sub(gap.len())));
    let Point { x, y } = grid.start();
    let start = Point::new(new(x, &columns).min(right), new(y, &rows).min(bottom));
    let cell = |at: Point| grid.cell(Point::new(old(at.x, &columns), old(at.y, &rows)));
    Some(Grid::from_fn(width, height, start, cell))
}

/// `grid` with the start or target `at` moved onto the floor next to it.
fn slid(grid: &Grid, at: Point, way: Direction) -> Option<Grid> {
    let to = Some(at.step(way)).filter(|&to| grid.cell(to) == Cell::Floor && to != grid.start())?;
    let start = if at == grid.start() { to } else { grid.start() };
    let source = |cell| {
        if cell == to {
            at
        } else if cell == at {
            to
        } else {
            cell
        }
    };
    Some(Grid::from_fn(grid.width(), grid.height(), start, |cell| grid.cell(source(cell))))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn smallest(sketches: &[&str], fails: impl Fn(&[Grid]) -> bool) -> Vec<Grid> {
        let mut last: Vec<Grid> = sketches.iter().map(|sketch| Grid::sketch(sketch)).collect();
        let keep =
            |grids: &[Grid], last: &mut Vec<Grid>| fails(grids).then(|| *last = grids.to_vec());
        assert!(
            shrink(last.clone(), 0, None, |grids| Ok(keep(grids, &mut last).is_some())).unwrap()
        );
        last
    }

    #[test]
    fn keeps_only_what_the_fault_needs() {
        let has_two_targets = |grids: &[Grid]| grids.iter().any(|grid| grid.target_count() >= 2);
        let batch = smallest(&["@.#", "#x..x ..#.. x.@#."], has_two_targets);
        assert_eq!((batch.len(), batch[0].area(), batch[0].floor_bits().count()), (1, 3, 1));

        let grows = |grids: &[Grid]| grids.windows(2).any(|pair| pair[0].area() < pair[1].area());
        let batch = smallest(&["@.x #..", "@#x", "@... x..#", "@"], grows);
        assert_eq!(batch.iter().map(Grid::area).collect::<Vec<_>>(), [1, 2]);
    }

    #[test]
    fn stops_at_the_deadline() {
        let never = |_: &[Grid]| -> Result<bool> { panic!("tried after the deadline") };
        assert!(!shrink(vec![Grid::sketch("@.x")], 0, Some(Instant::now()), never).unwrap());
    }
}
