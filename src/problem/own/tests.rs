use std::path::Path;

use super::*;
use crate::grid::{Size, SymbolGrid};
use crate::problem::LegalSizes;

const BASE: &str = "header = '{rows} {columns}'\nrows = [1, 9]\ncolumns = [1, 9]\nfloor = '.'\n";

fn parse(text: &str) -> Result<GridFormat, String> {
    ProblemFile::parse(text, Path::new("maze.toml"))
        .map(|file| file.grid.unwrap())
        .map_err(|error| error.to_string())
}

#[test]
fn writes_every_kind_of_placeholder() {
    let header = r"'{columns},{rows}\nK={K} {S.row} {S.column} {}.count}'";
    let text = BASE.replace("'{rows} {columns}'", header)
        + "origin = 1\ncases = [1, 5]\nnumbers.K = [-9, 9]\n[pieces]\nS = 1\n'}' = 'any'";
    let mut grid = SymbolGrid::sketch("}.} ..S");
    grid.numbers.push(-4);
    let problem = parse(&text).unwrap();
    assert_eq!(problem.name, "maze");
    assert_eq!(problem.input(&[grid]), b"1\n3,2\nK=-4 2 3 2\n}.}\n..S\n");
}

#[test]
fn a_header_with_one_side_means_a_square() {
    let problem = parse(&BASE.replace(" {columns}", "")).unwrap();
    let sizes = LegalSizes::of(&problem.rules).unwrap();
    assert_eq!(sizes.nearest(Size::new(7, 3), usize::MAX), Size::new(3, 3));
}

#[test]
fn sizes_leave_room_for_the_border_and_the_pieces() {
    let problem = parse(&format!("{BASE}border = '#'\ncells = [1, 40]\npieces.S = 2")).unwrap();
    let sizes = LegalSizes::of(&problem.rules).unwrap();
    assert_eq!((sizes.smallest(), sizes.largest().area()), (Size::new(4, 3), 40));
    assert_eq!(sizes.narrowest(99, usize::MAX), Size::new(3, 9));
    assert_eq!(sizes.flattest(1, usize::MAX), Size::new(4, 3));
    assert_eq!(sizes.nearest(Size::new(9, 9), usize::MAX), Size::new(6, 6));
}

#[test]
fn a_wrong_file_gets_its_line_and_cause() {
    for (more, expected) in [
        ("colour = 1", "5:1: unknown key `colour`"),
        ("wall = '##'", "5:8: \"##\" is not a symbol"),
        ("wall = '.'", "5:8: the wall and the floor"),
        ("cells = [9, 3]", "5:9: the range of cells is empty: 9 is above 3"),
        ("cells = [1, 2, 3]", "5:9: expected cells as [least, most]"),
        ("cases = 0", "5:9: cases starts at 0, expected 1 or more"),
        ("cells = 11", "5:9: no grid can meet these rules"),
        ("cells = 1\ncorners = { top-left = 'a', top-right = 'b' }", "6:41: no grid can meet"),
        (
            "[pieces]\nA = 80\nB = 2",
            "7:1: no grid can meet these rules: at no allowed size can 'B'",
        ),
        ("[pieces]\nA = 'many'", "6:5: expected the count of 'A'"),
        ("[pieces]\nreference = './a'", "move it above the first [table]"),
        ("[numbers]\nK = 3", "6:1: the header has no {K}"),
        ("origin = 2", "5:10: expected the origin as 0 or 1"),
        ("name = '../a'", "5:8: the name goes into file names"),
        ("reference = \"a 'b\"", "5:13: the reference has an unclosed quote"),
        ("time-limit = 'soon'", "5:14: expected a time"),
        ("wall = ", "maze.toml:5:"),
    ] {
        let error = parse(&format!("{BASE}{more}")).err().unwrap_or_default();
        assert!(error.starts_with("maze.toml:") && error.contains(expected), "{more}: {error}");
    }
    for (old, new, expected) in [
        ("{columns}", "{width}", "1:10: the header has {width}"),
        ("{columns}", "{columns", "never closed"),
        (" {columns}", "\u{A0}{columns}", "1:10: the header has the special space U+00A0"),
        (" {columns}", "{columns}", "would run into"),
        ("{columns}", "{columns} {S.row}", "'S' is not among the [pieces]"),
        ("{columns}", "{columns} {..row}", "must occur exactly once"),
        ("{rows} {columns}", "", "the number of rows varies"),
        (
            "rows = [1, 9]",
            "rows = [1, 4194305]",
            "2:8: rows goes up to 4,194,305, past gridmill's limit",
        ),
        ("floor = '.'", "", "missing key `floor`"),
    ] {
        let error = parse(&BASE.replace(old, new)).err().unwrap_or_default();
        assert!(error.contains(expected), "{new}: {error}");
    }
}
