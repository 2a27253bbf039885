//! A plausible but wrong solution of `route.toml`, for `gridmill stress` to catch.
//!
//! It only ever steps down or to the right, which is enough unless the walls force a detour.

use std::io;

fn main() -> io::Result<()> {
    let input = io::read_to_string(io::stdin())?;
    // The route to each cell of the row above, if there is one.
    let mut routes: Vec<Option<String>> = Vec::new();
    for (y, row) in input.lines().skip(1).enumerate() {
        routes.resize(row.len(), None);
        for (x, cell) in row.bytes().enumerate() {
            let from_above = routes[x].take().map(|route| route + "D");
            let from_left = || Some(routes[x.checked_sub(1)?].clone()? + "R");
            let route =
                if x + y == 0 { Some(String::new()) } else { from_above.or_else(from_left) };
            routes[x] = route.filter(|_| cell == b'.');
        }
    }
    println!("{}", routes.pop().flatten().unwrap_or("NO".to_owned()));
    Ok(())
}
