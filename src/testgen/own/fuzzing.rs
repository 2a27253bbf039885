//! What the fuzz target of problem files checks. It is no part of an ordinary build.

use std::path::Path;
use std::sync::Arc;

use super::OwnGenerator;
use crate::input::parse::check_own_exact_form;
use crate::problem::ProblemFile;
use crate::task::{InputFormat, Task};
use crate::testgen::{Extent, Shape};

/// More cells than this would only slow the fuzzer down.
const MAX_CELLS: usize = 10_000;

/// Reads `text` as a problem file and `input` as one of its inputs, and generates another. None
/// of the file's commands is run. Returns whether it got as far as generating.
///
/// # Panics
///
/// If a generated input breaks the file's own rules.
pub fn try_problem_file(text: &str, input: &[u8]) -> bool {
    let Ok(ProblemFile { grid: Some(file), .. }) =
        ProblemFile::parse(text, Path::new("fuzzed.toml"))
    else {
        return false;
    };
    let _any_outcome = check_own_exact_form(input, &file);

    let count = file.rules.cases.min.max(1);
    let format = Arc::new(file);
    let task = Arc::new(Task::of(InputFormat::Grid(format.clone())));
    let Ok(generator) = OwnGenerator::new(task, format.clone(), &Shape::default(), 1) else {
        return false;
    };
    if generator.sizes.smallest().area().saturating_mul(count) > MAX_CELLS {
        return false;
    }
    generator.limit_cells(MAX_CELLS / count);
    let request = |case| ((input.len() + case) as u64, Extent::Varied);
    let Ok(grids) = generator.cases(&(1..=count).map(request).collect::<Vec<_>>()) else {
        return false;
    };
    assert_eq!(check_own_exact_form(&format.input(&grids), &format), Ok(count as u64));
    true
}
