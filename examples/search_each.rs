//! A contest solution of Crafting Mines that is right but slow, for `gridmill hunt` to expose.
//!
//! It searches once for each diamond, which is quick enough on the samples and on most random maps.

use std::error::Error;
use std::io;

fn main() -> Result<(), Box<dyn Error>> {
    let input = io::read_to_string(io::stdin())?;
    let words: Vec<&str> = input.split_whitespace().collect();
    let width: usize = words[0].parse()?;
    // A wall after each row keeps a step from wrapping into the next one.
    let map = (words[4..].join("O") + "O").into_bytes();
    let diamonds = (0..map.len()).filter(|&cell| map[cell] == b'*');
    let reached = diamonds.filter_map(|cell| {
        Some((
            blocks_to_start(map.clone(), width + 1, cell)?,
            cell % (width + 1),
            cell / (width + 1),
        ))
    });
    match reached.min() {
        Some((blocks, x, y)) => println!("{x} {y}\nBlocks: {blocks}"),
        None => println!("No luck!"),
    }
    Ok(())
}

fn blocks_to_start(mut map: Vec<u8>, stride: usize, diamond: usize) -> Option<usize> {
    let mut ring = vec![diamond];
    let mut blocks = 0;
    while !ring.is_empty() {
        blocks += 1;
        for cell in std::mem::take(&mut ring) {
            for next in [cell.wrapping_sub(stride), cell.wrapping_sub(1), cell + 1, cell + stride] {
                match map.get_mut(next).map(|symbol| std::mem::replace(symbol, b'O')) {
                    Some(b'S') => return Some(blocks),
                    Some(b'-' | b'*') => ring.push(next),
                    _ => {}
                }
            }
        }
    }
    None
}
