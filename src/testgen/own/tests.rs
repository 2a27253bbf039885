use std::collections::HashSet;
use std::sync::Arc;

use twox_hash::XxHash3_64;

use super::*;
use crate::grid::{Size, SymbolGrid};
use crate::input::parse::{OwnReader, check_own_exact_form};
use crate::problem::GridFormat;
use crate::task::{InputFormat, Task};
use crate::testgen::{Extent, Shape};

/// Problem files that between them use every key that shapes a grid.
const PROBLEMS: [(&str, &str); 6] = [
    (
        "golf",
        "header = '{rows} {columns} {K}'\nrows = [1, 60]\ncolumns = [1, 60]\nfloor = '.'\nwall = '#'\n\
         numbers.K = [1, 1000000]\npieces = { S = 1, G = 1 }",
    ),
    (
        "lock",
        "header = '{rows} {columns}'\nrows = [1, 12]\ncolumns = [1, 12]\nfloor = '.'\nwall = '#'",
    ),
    (
        "corners",
        "header = '{columns} {rows}'\nrows = [1, 500]\ncolumns = [1, 500]\ncells = [2, 2000]\nfloor = '.'\n\
         wall = '#'\ncorners = { top-left = 'A', bottom-right = 'B' }",
    ),
    (
        "fenced",
        "header = '{rows}\\n{@.row} {@.column} {o.count}'\norigin = 1\nrows = [3, 30]\ncolumns = [3, 30]\n\
         cases = [2, 20]\nfloor = ' '\nwall = 'X'\nborder = 'X'\npieces = { '@' = 1, o = [0, 9] }",
    ),
    (
        "heights",
        "header = '{rows} {columns} {D}'\nrows = [2, 40]\ncolumns = [2, 40]\nfloor = '0'\n\
         numbers.D = [-9223372036854775808, 9223372036854775807]\npieces = { 1 = 'any', 2 = 'any', 3 = [1, 3] }",
    ),
    ("full", "rows = 2\ncolumns = 3\nfloor = '.'\nwall = '#'\npieces = { a = 4, b = [1, 2] }"),
];

fn problem(name: &str) -> Arc<GridFormat> {
    let text = PROBLEMS.iter().find(|(known, _)| *known == name).unwrap().1;
    Arc::new(GridFormat::of(text))
}

fn cases(problem: &Arc<GridFormat>, shape: &Shape, count: u64, extent: Extent) -> Vec<SymbolGrid> {
    let requests: Vec<_> = (1..=count).map(|number| (number, extent)).collect();
    let task = Arc::new(Task::of(InputFormat::Grid(problem.clone())));
    OwnGenerator::new(task, problem.clone(), shape, 5).unwrap().cases(&requests).unwrap()
}

#[test]
fn the_fuzz_target_reaches_the_generator_only_with_a_sound_file() {
    for (_, text) in PROBLEMS {
        assert!(fuzzing::try_problem_file(text, b"1 2\n..\n"));
        assert!(!fuzzing::try_problem_file(&text[1..], b""));
    }
}

#[test]
fn every_case_is_valid_and_reads_back() {
    for (name, _) in PROBLEMS {
        let problem = problem(name);
        for extent in [Extent::Varied, Extent::About(1), Extent::About(4), Extent::Full] {
            let grids = cases(&problem, &Shape::default(), 170, extent);
            for grids in grids.chunks(problem.rules.cases.min) {
                let input = problem.input(grids);
                let checked = check_own_exact_form(&input, &problem);
                assert_eq!(checked, Ok(grids.len() as u64), "{}", String::from_utf8_lossy(&input));
                let crlf = String::from_utf8(input).unwrap().replace('\n', "\r\n");
                let read: Result<Vec<_>, _> =
                    OwnReader::new(Box::new(crlf.as_bytes()), &problem).collect();
                assert_eq!(read.as_deref(), Ok(grids));
            }
        }
    }
}

#[test]
fn pieces_mostly_reach_each_other_and_numbers_favour_the_telling_values() {
    let grids = cases(&problem("golf"), &Shape::default(), 1000, Extent::Varied);
    let count =
        |holds: &dyn Fn(&SymbolGrid) -> bool| grids.iter().filter(|grid| holds(grid)).count();
    let is_connected = |grid: &SymbolGrid| {
        let [start, goal] = [b'S', b'G'].map(|symbol| grid.find(symbol).next().unwrap());
        grid.bitmap_of(b'#').inverted().region(start).get(goal)
    };
    assert!((750..970).contains(&count(&is_connected)), "{}", count(&is_connected));
    let near_the_size = |grid: &SymbolGrid| grid.numbers[0].abs_diff(grid.size().width as i64) <= 1;
    assert!(count(&|grid| (2..=5).contains(&grid.numbers[0])) > 200 && count(&near_the_size) > 100);
    assert!([1, 1_000_000].iter().all(|&end| count(&|grid| grid.numbers[0] == end) > 100));
    let sizes: HashSet<Size> = grids.iter().map(SymbolGrid::size).collect();
    assert!(
        sizes.contains(&Size::new(60, 60)) && sizes.contains(&Size::new(2, 1)) && sizes.len() > 200
    );
}

#[test]
fn corners_mostly_reach_each_other() {
    let grids = cases(&problem("corners"), &Shape::default().size(30, 30), 200, Extent::Varied);
    let is_connected = |grid: &&SymbolGrid| {
        let [first, .., last] = grid.size().corners();
        grid.bitmap_of(b'#').inverted().region(first).get(last)
    };
    assert!((160..200).contains(&grids.iter().filter(is_connected).count()));
}

#[test]
fn counts_reach_both_ends_unless_they_are_given() {
    let counts = |shape: Shape| {
        let grids = cases(&problem("fenced"), &shape, 200, Extent::Varied);
        grids.iter().map(|grid| grid.count(b'o')).collect::<HashSet<_>>()
    };
    assert_eq!(counts(Shape::default()), (0..=9).collect());
    assert_eq!(counts(Shape::default().targets(4)), [4].into());
}

/// If this fails, a stored seed no longer gives its corpus. Mend the generator, never the hash.
#[test]
fn seeds_give_the_bytes_that_they_always_gave() {
    let line = |(name, _): (&str, &str)| {
        let problem = problem(name);
        let input = problem.input(&cases(&problem, &Shape::default(), 100, Extent::Varied));
        format!("{name} {:016x}", XxHash3_64::oneshot(&input))
    };
    assert_eq!(PROBLEMS.map(line).join("\n"), include_str!("golden.txt").trim_end());
}
