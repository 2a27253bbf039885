//! Which files are inputs, and which are their answers, in folders and in archives alike.

use crate::packing::{DEFLATED, STORED, zip};
use crate::support::{BOMBS, Folder, MINE, column};

/// Asserts that `files`, loose or zipped, give `inputs` in this order, and that each passes.
#[track_caller]
fn assert_finds(files: &[(&str, &str)], options: &str, inputs: &[&str]) {
    let folder = Folder::new();
    files.iter().for_each(|(name, content)| folder.write(format!("t/{name}"), content));
    folder.write("deflated.zip", zip(DEFLATED, files));
    folder.write("stored.ZIP", zip(STORED, files));
    for root in ["t", "deflated.zip", "stored.ZIP"] {
        let rows = folder.run(&format!("solve {root} --check --csv - {options}")).exits(0).rows();
        let expected: Vec<String> = inputs.iter().map(|name| format!("{root}/{name}")).collect();
        assert_eq!(column(&rows, "file"), expected);
        assert_eq!(column(&rows, "check"), vec!["pass"; inputs.len()]);
    }
}

#[test]
fn an_icpc_package() {
    let files = [
        ("problem.yaml", "name: Crafting Mines\n"),
        ("data/secret/10.in", MINE[0]),
        ("data/secret/10.ans", MINE[1]),
        ("data/secret/10.desc", "1 diamond behind a wall\n"),
        ("data/secret/2.in", MINE[0]),
        ("data/secret/2.ans", MINE[1]),
        ("data/sample/1.in", MINE[0]),
        ("data/sample/1.ans", MINE[1]),
        ("submissions/accepted/a.cpp", "int main() {}\n"),
    ];
    assert_finds(&files, "", &["data/sample/1.in", "data/secret/2.in", "data/secret/10.in"]);
    assert_finds(&files, "--exclude secret", &["data/sample/1.in"]);
    assert_finds(&files, "--include '1*.in' --exclude sample", &["data/secret/10.in"]);
}

#[test]
fn online_judge_tools() {
    let files = [
        ("test/sample-1.in", MINE[0]),
        ("test/sample-1.out", MINE[1]),
        ("main.cpp", "int main() {}\n"),
        ("a.out", "\x7FELF"),
    ];
    assert_finds(&files, "", &["test/sample-1.in"]);
}

#[test]
fn a_polygon_package() {
    let files = [("tests/01", MINE[0]), ("tests/01.a", MINE[1]), ("problem.xml", "<problem/>")];
    assert_finds(&files, "", &["tests/01"]);
}

#[test]
fn inputs_and_outputs_by_folder_or_by_name() {
    for [input, answer] in [
        ["input/input00.txt", "output/output00.txt"],
        ["input/a.txt", "output/a.txt"],
        ["in/big/1", "out/big/1"],
        ["input01.txt", "output01.txt"],
        ["A.IN", "A.OUT"],
    ] {
        assert_finds(&[(input, MINE[0]), (answer, MINE[1])], "", &[input]);
    }
}

#[test]
fn what_a_mac_adds_is_never_an_input() {
    let files = [
        ("tests/1.in", MINE[0]),
        ("tests/1.ans", MINE[1]),
        ("tests/.DS_Store", "\0\0\0\x01Bud1"),
        ("tests/._1.in", "\0\x05\x16\x07"),
        ("__MACOSX/tests/1.in", "\0\x05\x16\x07"),
        (".git/2.in", BOMBS[0]),
    ];
    assert_finds(&files, "", &["tests/1.in"]);
}

#[test]
fn the_name_decides_first_and_then_the_start() {
    let folder = Folder::with(&[
        ("t/01", "broken"),
        ("t/a.in", "broken"),
        ("t/b.txt", "broken"),
        ("t/b.ans", MINE[1]),
        ("t/c.dat", MINE[0]),
        ("t/d.out", MINE[0]),
        ("t/input01.txt", "broken"),
        ("t/notes.md", "broken"),
        ("t/sizes.txt", "1 2\n3 4\n"),
    ]);
    let rows = folder.run("solve t --csv -").exits(2).says("passed over 2 files").rows();
    assert_eq!(column(&rows, "file"), ["t/01", "t/a.in", "t/b.txt", "t/c.dat", "t/input01.txt"]);
    folder.run("solve t/notes.md").exits(2).says("t/notes.md:1:1: expected a number");
}

#[test]
fn paths_keep_their_order_and_a_bad_one_stops_nothing() {
    let folder = Folder::with(&[("a.in", MINE[0]), ("b.in", MINE[0])]);
    let run = folder.feed("solve b.in gone.in - a.in - --csv -", MINE[0]).exits(2);
    let rows = run.says("gone.in: cannot be read").says("standard input is given twice").rows();
    assert_eq!(column(&rows, "file"), ["b.in", "gone.in", "<stdin>", "a.in", "'-"]);
    assert_eq!(column(&rows, "answer"), ["4", "", "4", "4", ""]);
}
