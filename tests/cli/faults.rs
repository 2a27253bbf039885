//! Bad input: a message that points at the cell and names the cause, and never a guess.

use crate::support::{Folder, MINE, column};

/// An input, the faulty case's number, and the message.
const FAULTS: &[(&str, &str, &str)] = &[
    ("", "", "1:1: the file is empty"),
    ("\u{FEFF} \r\n", "", "2:1: the file is empty"),
    ("2 3\nY.x\n..\n", "1", "3:3: row 2 is too short: expected 3 cells, found 2"),
    ("2 3\r\nY.x\r\n....\r\n", "1", "3:4: row 2 is too long: expected 3 cells, found 4"),
    ("2 3\nY . x\n. .\n", "1", "3:4: row 2 is too short: expected 3 cells, found 2"),
    ("2 3 Y.x ..", "1", "1:11: row 2 is too short"),
    ("2 3\nY.x\n", "1", "3:1: too few rows: expected 2 rows, found the end of the file after 1"),
    ("2 3\nY.x\n1 2\nYx\n", "1", "3:1: too few rows: expected 2 rows, found '1' after 1"),
    ("1 3\nY.x\n...\n", "1", "3:1: too many rows: expected 1 row"),
    ("2\n1 2\nYx\n", "", "4:1: too few cases: expected 2 cases, found 1"),
    ("1\n1 2\nYx\n1 2\nYx\n", "", "4:1: too many cases: expected 1 case"),
    ("1\n1 2\nYx\nSample Output\n", "", "4:1: expected the end of the file, found 'Sample'"),
    ("3 1 0 0\nS0*\n", "1", "2:2: expected 'O', '-', '*' or 'S', found '0', the digit zero"),
    ("3 2 0 1\n000\nS-*\n", "1", "2:1: expected 'O', '-', '*' or 'S', found '0', the digit zero"),
    ("2 2 0 1\n00\nS*\n", "1", "2:1: expected 'O', '-', '*' or 'S', found '0', the digit zero"),
    ("1\n3 1 2 0\n0 * S\n", "1", "3:1: expected 'O', '-', '*' or 'S', found '0', the digit zero"),
    ("3 1 0 0\nS–*\n", "1", "2:2: expected 'O', '-', '*' or 'S', found '–', an en dash"),
    ("1 4\nY…\n", "1", "2:2: expected '#', '.', 'x' or 'Y', found '…', an ellipsis"),
    ("1 2\n.x\n", "1", "1:1: this case has no start, expected one 'Y'"),
    ("2 2\nYx\n.Y\n", "1", "3:2: found a second start 'Y', expected only the one in row 1, cell 1"),
    ("3 1 2 0\nS-*\n", "1", "1:5: the header puts the start at (2, 0), but 'S' is at (0, 0)"),
    (
        "2 3 0 0\nS-*\n---\n",
        "1",
        "2:3: row 1 is too long: expected 2 cells, found 3; the width and height look swapped",
    ),
    ("-1 3\nY.x\n", "1", "1:1: the height is -1, expected 1 or more"),
    ("0 1 0 0\nS\n", "1", "1:1: the width is 0, expected 1 or more"),
    ("0\n1 2\nYx\n", "", "1:1: the number of cases is 0, expected 1 or more"),
    ("1 99999999999999999999\nY\n", "", "1:3: the number '99999999999999999999' overflows"),
    ("1\0 \x002\0", "", r"1:1: expected a number, found '1\0', with a NUL (is this UTF-16"),
    (
        "1 2\nYx\n\u{FEFF}1 2\nYx\n",
        "",
        r"3:1: expected the next case, found '\u{feff}1', with a byte-order mark",
    ),
];

#[test]
fn each_fault_is_placed_and_named_on_the_terminal_and_in_the_csv() {
    for (input, case, message) in FAULTS {
        let run = Folder::with(&[("a.in", input)]).run("solve a.in --csv -");
        let row = run.exits(2).says(&format!("error: a.in:{message}")).rows().pop().unwrap();
        assert_eq!([&row["status"], &row["case"], &row["answer"]], ["invalid", case, ""]);
        let (place, cause) = message.split_once(": ").unwrap();
        let in_words = format!("line {}: {cause}", place.replace(':', ", column "));
        assert!(row["message"].starts_with(&in_words), "{row:?}");
    }
}

#[test]
fn the_terminal_shows_a_few_bad_files_and_the_csv_all() {
    let folder = Folder::with(&[("t/good.in", MINE[0])]);
    (0..2000).for_each(|number| folder.write(format!("t/{number}.in"), "1 2\nY?\n"));
    let run = folder.run("solve t --csv -").exits(2).says("... and 1,990 more errors");
    assert_eq!(run.stderr.matches("found '?'").count(), 10);
    assert_eq!(run.stdout.matches("found '?'").count(), 2000);
    assert_eq!(column(&run.rows(), "answer").last(), Some(&"4"));
}
