//! A right solution of `ghost.toml`: a breadth-first search over the cell and the walls passed.

use std::collections::VecDeque;
use std::error::Error;
use std::io;

fn main() -> Result<(), Box<dyn Error>> {
    let input = io::read_to_string(io::stdin())?;
    let words: Vec<&str> = input.split_whitespace().collect();
    let (columns, most_walls): (usize, usize) = (words[1].parse()?, words[2].parse()?);
    let cells = words[3..].concat().into_bytes();
    let start = cells.iter().position(|&cell| cell == b'S').ok_or("there is no S")?;

    let mut seen = vec![vec![false; cells.len()]; most_walls + 1];
    let mut queue = VecDeque::from([(start, 0, 0)]);
    while let Some((at, walls, steps)) = queue.pop_front() {
        if cells[at] == b'G' {
            println!("{steps}");
            return Ok(());
        }
        for next in [at.wrapping_sub(columns), at.wrapping_sub(1), at + 1, at + columns] {
            let is_in_line = next / columns == at / columns || next % columns == at % columns;
            if next < cells.len() && is_in_line {
                let walls = walls + usize::from(cells[next] == b'#');
                if walls <= most_walls && !std::mem::replace(&mut seen[walls][next], true) {
                    queue.push_back((next, walls, steps + 1));
                }
            }
        }
    }
    println!("-1");
    Ok(())
}
