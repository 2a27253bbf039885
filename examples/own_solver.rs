//! Tests and times a solver of one's own: on a grid made by hand, on random grids, and on a corpus.
//!
//! ```text
//! cargo run --release --example own_solver -- samples
//! ```

use std::collections::HashSet;
use std::error::Error;
use std::path::PathBuf;
use std::time::Duration;

use gridmill::{
    Answer, Batch, Bench, BeyondLimits, Cell, Grid, Point, Problem, Record, Shape, Solver, Stress,
};

/// A plain search for Crafting Mines. Each thread has one, so its memory serves many cases.
#[derive(Default)]
struct Rings {
    seen: HashSet<Point>,
}

impl Solver for Rings {
    fn solve(&mut self, grid: &Grid) -> Result<Answer, BeyondLimits> {
        self.seen.clear();
        self.seen.insert(grid.start());
        let mut ring = vec![grid.start()];
        let mut cost = 0;
        while !ring.is_empty() {
            // Points sort leftmost first and then topmost, which is the rule for ties.
            let target = ring.iter().copied().filter(|&at| grid.cell(at) == Cell::Target).min();
            if target.is_some() {
                return Ok(Answer::Solved { cost, target });
            }
            let around = ring.into_iter().flat_map(neighbours);
            ring =
                around.filter(|&at| grid.cell(at) != Cell::Wall && self.seen.insert(at)).collect();
            cost += 1;
        }
        Ok(Answer::Unreachable)
    }
}

/// Whatever lies outside the grid is wall, so wrapping below zero does no harm.
fn neighbours(Point { x, y }: Point) -> [Point; 4] {
    [(x.wrapping_sub(1), y), (x + 1, y), (x, y.wrapping_sub(1)), (x, y + 1)]
        .map(|(x, y)| Point { x, y })
}

fn records(batch: &Batch) -> Result<Vec<Record>, gridmill::Error> {
    let mut records = Vec::new();
    batch.run(|record| records.push(record.clone()))?;
    Ok(records)
}

fn main() -> Result<(), Box<dyn Error>> {
    let problem = Problem::named("crafting-mines")?;

    // A grid made by hand: a diamond at each end of a corridor, and the start in the middle.
    let cell = |at: Point| if at.x.is_multiple_of(4) { Cell::Target } else { Cell::Floor };
    let corridor = Grid::build(5, 1, Point { x: 2, y: 0 }, cell)?;
    println!("the corridor: {}", Rings::default().solve(&corridor)?);

    // In a `#[test]`, assert that this is `None`. A failure prints as a small input.
    let small = Shape::default().size(30, 30);
    match Stress::new(problem, Rings::default).shape(small.clone()).run()? {
        Some(failure) => return Err(failure.to_string().into()),
        None => println!("no failure on random grids"),
    }

    let bench = Bench::new(problem, Rings::default).against("bfs").time(Duration::from_secs(1));
    for result in bench.shape(small.family("maze").family("open")).run()? {
        println!("{result}");
    }

    let paths: Vec<_> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    compare_on_corpus(problem, &paths)
}

fn compare_on_corpus(problem: Problem, paths: &[PathBuf]) -> Result<(), Box<dyn Error>> {
    let own = records(&Batch::new(paths).solver(problem, Rings::default))?;
    let stock = records(&Batch::new(paths))?;
    for (own, stock) in own.iter().zip(&stock).filter(|(own, _)| own.problem() == Some(problem)) {
        match own.answer() {
            None => println!("{}: {}", own.file(), own.message().unwrap_or_default()),
            Some(answer) if Some(answer) == stock.answer() => {
                println!(
                    "{}: {answer}, in {:?} against {:?}",
                    own.file(),
                    own.solve_time(),
                    stock.solve_time()
                );
            }
            Some(answer) => return Err(format!("{}: {answer} is wrong", own.file()).into()),
        }
    }
    Ok(())
}
