//! Which files are inputs, and which are their answers, in folders and in archives alike.

use crate::packing::{COMPRESSORS, DEFLATED, LINK_TO, STORED, gzip, tar, zip};
use crate::support::{BOMBS, Folder, MINE, column};

/// Asserts that `files`, loose or in any archive, give `inputs` in this order, and that each
/// passes.
#[track_caller]
fn assert_finds(files: &[(&str, &str)], options: &str, inputs: &[&str]) {
    let folder = Folder::new();
    for (name, content) in files {
        let name = format!("t/{name}");
        folder.write(&name, content);
        #[cfg(unix)]
        if let Some(target) = content.strip_prefix(LINK_TO) {
            std::fs::remove_file(folder.path(&name)).unwrap();
            std::os::unix::fs::symlink(target, folder.path(&name)).unwrap();
        }
    }
    folder.write("t.tar", tar(files));
    for (extension, compress) in COMPRESSORS {
        folder.write(format!("t.tar.{extension}"), compress(&tar(files)));
    }
    folder.write("deflated.zip", zip(DEFLATED, files));
    folder.write("stored.ZIP", zip(STORED, files));
    for root in ["t", "deflated.zip", "stored.ZIP", "t.tar", "t.tar.gz", "t.tar.xz", "t.tar.zst"] {
        let rows = folder.run(&format!("solve {root} --check --csv - {options}")).exits(0).rows();
        let expected: Vec<String> = inputs.iter().map(|name| format!("{root}/{name}")).collect();
        assert_eq!(column(&rows, "file"), expected);
        assert_eq!(column(&rows, "check"), vec!["pass"; inputs.len()]);

        // The printed names are PATHs, and have the same answers.
        let again = folder.run(&format!("solve {} --check --csv -", expected.join(" "))).exits(0);
        assert_eq!(column(&again.rows(), "file"), expected);
        assert_eq!(column(&again.rows(), "check"), vec!["pass"; inputs.len()]);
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
        ("data/invalid_input/1.in", "broken"),
        ("data/invalid_output/1.in", MINE[0]),
        ("data/sample/1.in.statement", MINE[0]),
        ("data/secret/2.files/extra.in", "broken"),
        ("attachments/example.in", MINE[0]),
        ("generators/1", "broken"),
    ];
    assert_finds(&files, "", &["data/sample/1.in", "data/secret/2.in", "data/secret/10.in"]);
    for pattern in ["secret", "secret/", "./data/secret/"] {
        assert_finds(&files, &format!("--exclude {pattern}"), &["data/sample/1.in"]);
    }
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
    let files = [
        ("p/problem.xml", "<problem/>"),
        ("p/tests/01", MINE[0]),
        ("p/tests/01.a", MINE[1]),
        ("p/pretests/01", MINE[0]),
        ("p/pretests/01.a", MINE[1]),
        ("p/statement-sections/english/input.tex", "The first line"),
        ("p/statement-sections/english/output.tex", "Print"),
        ("p/statements/english/example.01", MINE[0]),
        ("p/files/tests/validator-tests/01", "broken"),
        ("p/stresses/001", "broken"),
    ];
    assert_finds(&files, "", &["p/pretests/01", "p/tests/01"]);
}

#[test]
fn a_part_of_a_package_gives_its_tests_unless_it_is_another_part_that_is_named() {
    let files = [
        ("p/problem.yaml", ""),
        ("p/data/secret/1.in", MINE[0]),
        ("p/data/invalid_input/1.in", "broken"),
    ];
    let folder = Folder::with(&files);
    folder.write("a.zip", zip(DEFLATED, &files));
    for package in ["p", "a.zip/p"] {
        folder.run(&format!("validate {package}/data")).exits(0).says(": 1 valid, with 1 case");
        folder
            .run(&format!("solve {package}/data"))
            .exits(0)
            .says("passed over 1 file of a package besides its tests");
        folder.run(&format!("validate {package}/data/invalid_input")).exits(1);
    }
}

#[cfg(unix)]
#[test]
fn links_to_files_and_to_folders() {
    let files = [
        ("a/1.in", MINE[0]),
        ("a/1.ans", "-> ../.hidden/answer"),
        (".hidden/answer", MINE[1]),
        ("b/2.in", "-> ../c/1.in"),
        ("b/2.ans", "-> ./../a/1.ans"),
        ("c", "-> a"),
    ];
    assert_finds(&files, "", &["a/1.in", "b/2.in", "c/1.in"]);
}

#[test]
fn a_pattern_that_matches_nothing_gets_a_warning() {
    let folder = Folder::with(&[("t/a/1.in", MINE[0]), ("t/b/1.in", MINE[0])]);
    let run =
        folder.run("solve t --exclude t/b/ --exclude secrte --include '*.in' --csv -").exits(0);
    assert_eq!(column(&run.rows(), "file"), ["t/a/1.in"]);
    assert_eq!(run.says("--exclude 'secrte' matches nothing").stderr.matches("warning").count(), 1);
    folder.run("solve t --include '*.txt'").exits(2).says("--include '*.txt' matches nothing");
}

#[test]
fn a_name_that_was_escaped_for_printing_is_a_path() {
    let folder = Folder::with(&[("=a.in", MINE[0])]);
    folder.write("a.zip", zip(STORED, &[(b"caf\xE9.in", MINE[0])]));
    let rows = folder.run("solve =a.in a.zip --csv -").exits(0).rows();
    for name in column(&rows, "file") {
        let path = shlex::try_quote(name).unwrap();
        folder.run(&format!("show {path}")).exits(0).prints("4 blocks");
    }
    folder.run("show a.zip/b.in").exits(2).says("the archive has no file of this name");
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
fn the_names_of_olympiad_tests() {
    for [input, answer] in [
        ["maze.inp", "maze.out"],
        ["MAZE.INP", "MAZE.OUT"],
        ["maze.inp", "maze.inp.ans"],
        ["I.1", "O.1"],
        ["maze.in.1", "maze.out.1"],
    ] {
        assert_finds(&[(input, MINE[0]), (answer, MINE[1])], "", &[input]);
    }
}

#[test]
fn a_kpp_file_is_a_zip() {
    let folder = Folder::new();
    folder.write("p.kpp", zip(DEFLATED, &[("1.in", MINE[0]), ("1.ans", MINE[1])]));
    let rows = folder.run("solve p.kpp --check --csv -").exits(0).rows();
    assert_eq!([&rows[0]["file"], &rows[0]["check"]], ["p.kpp/1.in", "pass"]);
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

#[test]
fn audit_points_out_identical_inputs() {
    let swapped = "2\n1 3\nY#x\n1 3\nYxx\n";
    let crlf = BOMBS[0].replace('\n', "\r\n");
    let files =
        [("t/1.in", BOMBS[0]), ("t/2.in", swapped), ("t/3.in", BOMBS[0]), ("t/4.in", &crlf)];
    let run = Folder::with(&files).run("audit t").prints("t/3.in has the same cases as t/1.in");
    assert_eq!(
        run.prints("t/4.in has the same cases as t/1.in").stdout.matches("identical").count(),
        2
    );
}

#[test]
fn the_best_answer_is_chosen_whether_the_folder_is_listed_or_not() {
    let folder = Folder::with(&[("right", MINE[1])]);
    for number in 1..=40 {
        folder.write(format!("t/{number}.in"), MINE[0]);
        folder.write(format!("t/{number}.out"), if number <= 3 { "No luck!\n" } else { MINE[1] });
    }
    folder.write("t/1.ans", MINE[1]);
    folder.write("t/2.ans.gz", gzip(MINE[1]));
    folder.shell("ln -s ../right t/3.ans && mkdir t/4.ans").exits(0);
    for paths in ["t", "t/*.in", "t/?.in"] {
        folder.shell(&format!("gridmill solve {paths} --check")).exits(0);
    }
}
