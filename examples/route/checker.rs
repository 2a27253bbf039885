//! The checker of `route.toml`. Its arguments are the input, the program's output and the answer.
//!
//! It accepts with exit status 0. It rejects with 1, and says why on standard error.

use std::process::ExitCode;
use std::{env, fs, io};

fn main() -> ExitCode {
    let files: io::Result<Vec<Vec<u8>>> = env::args_os().skip(1).map(fs::read).collect();
    let Ok([input, output, answer]) = files.as_deref() else {
        eprintln!("expected three files that can be read: the input, the output and the answer");
        // Any status but 0, 1 and 2 says that the checker failed, and not the program.
        return ExitCode::from(3);
    };
    let grid: Vec<&[u8]> = input.trim_ascii().split(|&byte| byte == b'\n').skip(1).collect();
    match check(&grid, output.trim_ascii(), answer.trim_ascii()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(complaint) => {
            eprintln!("{complaint}");
            ExitCode::FAILURE
        }
    }
}

fn check(grid: &[&[u8]], route: &[u8], shortest: &[u8]) -> Result<(), String> {
    if route == b"NO" {
        return if shortest == b"NO" { Ok(()) } else { Err("there is a route".to_owned()) };
    }
    let mut x = 0_usize;
    let mut y = 0_usize;
    for (number, step) in (1..).zip(route) {
        match step {
            b'U' => y = y.wrapping_sub(1),
            b'D' => y += 1,
            b'L' => x = x.wrapping_sub(1),
            b'R' => x += 1,
            _ => return Err(format!("step {number} is not U, D, L or R")),
        }
        if grid.get(y).and_then(|row| row.get(x)) != Some(&b'.') {
            return Err(format!("step {number} goes into a wall or off the grid"));
        }
    }
    if (x + 1, y + 1) != (grid[0].len(), grid.len()) {
        return Err("the route does not end in the bottom right corner".to_owned());
    }
    if route.len() > shortest.len() {
        return Err(format!("the route has {} steps, and {} will do", route.len(), shortest.len()));
    }
    Ok(())
}
