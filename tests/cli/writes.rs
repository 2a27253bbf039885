//! Output that fails, is not wanted any more, or would destroy an input.

use crate::long_runs::{cases, tree, untimed};
use crate::packing::{STORED, zip};
use crate::support::{BOMBS, Folder, MINE, rows};

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_trouble_with_its_cause() {
    let folder = Folder::with(&[("a.in", MINE[0]), ("big.in", &cases(20_000))]);
    folder.run("solve a.in --csv r.csv").exits(0);
    for command in ["solve a.in", "solve big.in", "solve big.in --csv -", "merge r.csv --csv -"] {
        let run = folder.shell(&format!("gridmill {command} > /dev/full"));
        run.exits(2).says("cannot write standard output: No space left on device");
    }
    for command in ["solve a.in", "merge r.csv"] {
        let run = folder.run(&format!("{command} --csv /dev/full"));
        run.exits(2).says("cannot write /dev/full: No space left on device");
    }
}

#[test]
fn a_write_that_fails_midway_can_be_resumed() {
    let folder = Folder::with(&[("a.in", &cases(3000))]);
    folder.run("solve a.in --csv whole.csv").exits(0);
    for (blocks, output, name) in [
        (0, "--csv r.csv", "r.csv.json"),
        (20, "> out", "standard output"),
        (20, "--csv r.csv", "r.csv"),
    ] {
        let run = folder.shell(&format!("ulimit -f {blocks}; gridmill solve a.in {output}"));
        run.exits(2).says(&format!("cannot write {name}: File too large"));
    }
    folder.run("merge r.csv --csv m.csv").exits(2).says("unfinished");
    folder.run("solve a.in --csv r.csv --resume").exits(0).says("resumed after");
    assert_eq!(untimed(&folder, "r.csv"), untimed(&folder, "whole.csv"));
}

#[test]
fn a_place_that_cannot_be_written_is_named() {
    let folder = Folder::with(&[("t/a.in", MINE[0]), ("file", "")]);
    folder.run("solve t --csv gone/r.csv").exits(2).says("cannot write gone/r.csv: No such file");
    folder.run("solve t --csv t").exits(2).says("cannot write t: Is a directory");
    folder.run("solve t --answers file").exits(2).says("cannot write file/a.ans");
}

#[test]
fn a_closed_pipe_ends_even_an_endless_run_quietly() {
    for (options, first_line) in [("", "Case #1: 2\n"), ("--csv -", "file,case,")] {
        let solve = format!("gridmill solve {options} 2> said; echo $? > status");
        let folder = Folder::new();
        folder.shell(&format!("yes '1 2 Yx' | ({solve}) | head -n 1")).prints(first_line);
        assert_eq!([folder.read("status"), folder.read("said")], ["0\n", ""]);
    }
}

#[test]
fn an_answer_file_is_whole_or_not_there() {
    let folder = Folder::with(&[
        ("t/1.in", BOMBS[0]),
        ("t/2.in", "2\n1 2\nYx\n1 2\nY?\n"),
        ("t/3.in", &cases(3000)),
        ("out/3.ans", "earlier"),
    ]);
    let run = folder.shell("ulimit -f 20; gridmill solve t --answers out");
    run.exits(2).says("cannot write out/3.ans: File too large");
    let expected = [("1.ans", BOMBS[1]), ("3.ans", "earlier")];
    assert_eq!(tree(&folder, "out"), expected.map(|(name, text)| (name.into(), text.into())));
}

#[test]
fn no_output_replaces_an_input() {
    let folder = Folder::with(&[("t/a.in", MINE[0]), ("t/a.ans", "mine"), ("t/r.json", MINE[0])]);
    folder.write("a.zip", zip(STORED, &[("a.in", MINE[0])]));
    folder
        .shell("ln t/a.in hard; ln -s t/a.in soft; mkdir out; ln -s ../t/a.in out/a.ans")
        .exits(0);
    let before = tree(&folder, "t");
    for arguments in [
        "t --csv t/a.in",
        "t --csv hard",
        "t --csv soft",
        "t --csv t/r",
        "t --check --csv t/a.ans",
        "t --check --answers t",
        "t --answers out",
        "t/a.in t/a.ans --answers t",
        "a.zip --csv a.zip",
        "--csv t/a.in < t/a.in",
    ] {
        folder.shell(&format!("gridmill solve {arguments}")).exits(2).says("is an input");
        assert_eq!(tree(&folder, "t"), before, "{arguments}");
    }
}

#[test]
fn a_redirected_descriptor_is_written_on_and_gets_no_run_file() {
    let folder = Folder::with(&[("a.in", MINE[0])]);
    folder.shell("gridmill solve a.in --csv /dev/stdout > r.csv").exits(0);
    assert_eq!(rows(&folder.read("r.csv"))[0]["answer"], "4");
    assert_eq!(folder.files(""), ["a.in", "r.csv"]);
}
