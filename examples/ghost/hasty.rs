//! A plausible but wrong solution of `ghost.toml`, for `gridmill stress` to catch.
//!
//! It visits each cell only once. But a slower route that has passed fewer walls may be needed.

use std::collections::VecDeque;
use std::error::Error;
use std::io;

fn main() -> Result<(), Box<dyn Error>> {
    let mut lines = io::stdin().lines();
    let header = lines.next().ok_or("the input is empty")??;
    let spare_walls: u32 = header.split(' ').nth(2).ok_or("there is no K")?.parse()?;
    let mut grid: Vec<Vec<u8>> = lines.map(|line| line.map(Vec::from)).collect::<Result<_, _>>()?;
    let y = grid.iter().position(|row| row.contains(&b'S')).ok_or("there is no S")?;
    let x = grid[y].iter().position(|&cell| cell == b'S').ok_or("there is no S")?;

    let mut queue = VecDeque::from([(x, y, spare_walls, 1)]);
    while let Some((x, y, spare, steps)) = queue.pop_front() {
        for (x, y) in [(x, y.wrapping_sub(1)), (x.wrapping_sub(1), y), (x + 1, y), (x, y + 1)] {
            let Some(cell) = grid.get_mut(y).and_then(|row| row.get_mut(x)) else { continue };
            match *cell {
                b'G' => {
                    println!("{steps}");
                    return Ok(());
                }
                b'.' => queue.push_back((x, y, spare, steps + 1)),
                b'#' if spare > 0 => queue.push_back((x, y, spare - 1, steps + 1)),
                _ => continue,
            }
            *cell = b'S';
        }
    }
    println!("-1");
    Ok(())
}
