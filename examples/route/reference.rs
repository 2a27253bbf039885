//! A right solution of `route.toml`. It searches from the goal, so each cell learns its next step.

use std::collections::VecDeque;
use std::io;

fn main() -> io::Result<()> {
    let input = io::read_to_string(io::stdin())?;
    let mut grid: Vec<Vec<u8>> = input.lines().skip(1).map(Vec::from).collect();
    let goal = (grid[0].len() - 1, grid.len() - 1);
    grid[goal.1][goal.0] = b'G';

    let mut queue = VecDeque::from([goal]);
    while let Some((x, y)) = queue.pop_front() {
        let left = x.wrapping_sub(1);
        let up = y.wrapping_sub(1);
        for (x, y, step) in [(left, y, b'R'), (x, up, b'D'), (x + 1, y, b'L'), (x, y + 1, b'U')] {
            if let Some(cell @ b'.') = grid.get_mut(y).and_then(|row| row.get_mut(x)) {
                *cell = step;
                queue.push_back((x, y));
            }
        }
    }

    let mut route = String::new();
    let mut x = 0;
    let mut y = 0;
    while let step @ (b'U' | b'D' | b'L' | b'R') = grid[y][x] {
        route.push(char::from(step));
        x = x + usize::from(step == b'R') - usize::from(step == b'L');
        y = y + usize::from(step == b'D') - usize::from(step == b'U');
    }
    println!("{}", if route.is_empty() { "NO" } else { &route });
    Ok(())
}
