//! A contest solution of Crafting Mines with a mistake in it, for `docs/stress.md` to find.
//!
//! It passes all five samples. It does not use gridmill, and trusts its input as a contestant
//! would.

use std::collections::VecDeque;
use std::error::Error;
use std::io;

fn main() -> Result<(), Box<dyn Error>> {
    let input = io::read_to_string(io::stdin())?;
    let mut words = input.split_whitespace();
    let header: Vec<usize> = words.by_ref().take(4).map(str::parse).collect::<Result<_, _>>()?;
    let mut map: Vec<Vec<u8>> = words.map(Vec::from).collect();

    let mut queue = VecDeque::from([(header[2], header[3], 0)]);
    while let Some((x, y, blocks)) = queue.pop_front() {
        for (x, y) in [(x.wrapping_sub(1), y), (x, y.wrapping_sub(1)), (x, y + 1), (x + 1, y)] {
            match map.get_mut(y).and_then(|row| row.get_mut(x)) {
                Some(b'*') => {
                    println!("{x} {y}\nBlocks: {}", blocks + 1);
                    return Ok(());
                }
                Some(cell @ b'-') => {
                    *cell = b'O';
                    queue.push_back((x, y, blocks + 1));
                }
                _ => {}
            }
        }
    }
    println!("No luck!");
    Ok(())
}
