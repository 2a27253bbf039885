//! Corpora for the tests of runs in parts, and how such runs are compared.

use crate::packing::{DEFLATED, gzip, zip};
use crate::support::{BOMBS, Folder, MINE, Row, rows};

/// So many Bomb man cases, whose neighbours have other answers.
pub fn cases(count: usize) -> String {
    let case = |gap: usize| format!("1 {}\nY{}x\n", gap + 2, ".".repeat(gap));
    (0..count).map(|number| case(number % 13)).collect()
}

/// A folder whose `t` gives every kind of row. Some inputs are large enough for shards to split.
pub fn mixed_corpus() -> Folder {
    let wide = format!("4000 1 0 0\nS{}\n", "*".repeat(3999));
    let folder = Folder::with(&[
        ("t/1.in", BOMBS[0]),
        ("t/1.ans", "Case #1: 5\nCase #2: 7\n"),
        ("t/2.in", ""),
        ("t/3.in", &format!("9\n{}", cases(5))),
        ("t/4.in", &format!("{}1 2\nY?\n", cases(4))),
        ("t/5, 'five'.in", MINE[0]),
        ("t/5, 'five'.ans", MINE[1]),
        ("t/6.in", &wide),
        ("t/9.in", "1 1\nY\n"),
    ]);
    folder.write("t/7.in.gz", gzip(cases(3)));
    folder.write("t/8.zip", zip(DEFLATED, &[("a.in", MINE[0]), ("b\n\"é\".in", BOMBS[0])]));
    folder
}

/// The rows of the CSV `name`, without what differs from run to run.
#[track_caller]
pub fn untimed(folder: &Folder, name: &str) -> Vec<Row> {
    let mut rows = rows(&folder.read(name));
    rows.iter_mut().for_each(|row| row.retain(|column, _| !column.ends_with("_ns")));
    rows
}

/// The files below `name`, with their contents.
pub fn tree(folder: &Folder, name: &str) -> Vec<(String, String)> {
    let read = |file: String| (file.clone(), folder.read(&format!("{name}/{file}")));
    folder.files(name).into_iter().map(read).collect()
}
