//! Crafting Mines by the `pathfinding` crate. These find the cost but break no ties, so they do
//! a little less than our solvers.

use gridmill::{Answer, BeyondLimits, Cell, Grid, Point, Problem, Solver};
use pathfinding::prelude::{astar, bfs};

pub fn of(problem: Problem) -> Vec<(&'static str, Box<dyn Solver>)> {
    match problem.name() {
        "crafting-mines" => {
            vec![("pathfinding-bfs", Box::new(by_bfs)), ("pathfinding-astar", Box::new(by_astar))]
        }
        _ => Vec::new(),
    }
}

fn by_bfs(grid: &Grid) -> Result<Answer, BeyondLimits> {
    Ok(answer(bfs(&grid.start(), |&at| steps(grid, at), |&at| grid.cell(at) == Cell::Target)))
}

fn by_astar(grid: &Grid) -> Result<Answer, BeyondLimits> {
    let diamonds: Vec<Point> = grid.targets().collect();
    let estimate = |at: &Point| {
        diamonds.iter().map(|to| at.x.abs_diff(to.x) + at.y.abs_diff(to.y)).min().unwrap_or(0)
    };
    let successors = |&at: &Point| steps(grid, at).map(|next| (next, 1));
    let found = astar(&grid.start(), successors, estimate, |&at| grid.cell(at) == Cell::Target);
    Ok(answer(found.map(|(path, _)| path)))
}

fn steps(grid: &Grid, Point { x, y }: Point) -> impl Iterator<Item = Point> {
    let around = [(x.wrapping_sub(1), y), (x + 1, y), (x, y.wrapping_sub(1)), (x, y + 1)];
    around.into_iter().map(|(x, y)| Point { x, y }).filter(|&at| grid.cell(at) != Cell::Wall)
}

fn answer(path: Option<Vec<Point>>) -> Answer {
    path.map_or(Answer::Unreachable, |path| Answer::Solved {
        cost: path.len() as u32 - 1,
        target: path.last().copied(),
    })
}
