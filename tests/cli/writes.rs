//! Output that fails, is not wanted any more, or would destroy an input.

use std::fs::File;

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
fn a_closed_pipe_hides_neither_a_finding_nor_work_left_undone() {
    let folder = Folder::with(&[
        ("right.in", MINE[0]),
        ("right.ans", MINE[1]),
        ("wrong.in", MINE[0]),
        ("wrong.ans", "2 0\nBlocks: 5\n"),
        ("bad.in", "?"),
    ]);
    folder.run("solve right.in --csv r.csv").exits(0);
    for (arguments, status) in [
        ("solve right.in", 0),
        ("gen bomb-man", 0),
        ("pick right.in", 0),
        ("man", 0),
        ("solve bad.in right.in", 2),
        ("solve right.in --verify", 2),
        ("solve right.in --check --csv -", 2),
        ("solve right.in --answers out --csv -", 2),
        ("solve wrong.in --check --csv -", 1),
        ("judge right.in --exec 'echo 1' --time-limit 1m --csv -", 1),
        ("judge right.in --exec 'echo 2 0 Blocks: 4' --time-limit 1m --csv -", 2),
        ("bench right.in --exec 'echo 1' --time 1m --time-limit 1m --csv -", 1),
        ("compare r.csv r.csv --csv -", 2),
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let run = folder.command(arguments).stdout(writer).output().unwrap();
        let said = String::from_utf8_lossy(&run.stderr);
        assert_eq!(run.status.code(), Some(status), "{arguments}: {said}");
    }
}

#[test]
#[cfg(any(target_os = "linux", target_os = "macos"))]
fn no_table_is_mixed_into_a_csv_on_standard_output() {
    let folder = Folder::with(&[("a.in", MINE[0])]);
    folder.run("solve a.in --csv r.csv").exits(0);
    for (command, heading) in [
        ("solve a.in --solver auto,bfs", "fastest on"),
        ("judge a.in --exec true --exec false --time-limit 1m", "first failure"),
        ("bench a.in --solver auto --time 1m", "median time"),
        ("compare r.csv r.csv", "r.csv (old)"),
    ] {
        for name in ["-", "/dev/stdout", "/dev/fd/1"] {
            let run = folder.run(&format!("{command} --csv {name}")).says(heading);
            assert!(!run.stdout.contains(heading), "{command} --csv {name}: {}", run.stdout);
        }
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

/// A folder with the samples, a program, and one output of each kind.
fn folder_with_outputs() -> Folder {
    let folder = Folder::with_samples();
    let script = "set -e; mv samples s; echo notes > notes.txt; echo '{}' > package.json
        printf '#!/bin/sh\\ncat\\n' > sol; chmod +x sol; echo data > table.csv
        ln -s s/bomb-man/1.ans link.csv; cp s/bomb-man/1.in grid.csv
        gridmill solve s --csv solve.csv
        tr , ';' < solve.csv > resaved.csv
        sed 's/$/,verdict/' solve.csv > marked.csv
        gridmill judge s/bomb-man --exec 'gridmill solve -q' --time-limit 60s --csv judge.csv
        gridmill report solve.csv --html page.html
        gridmill show s/bomb-man/1.in --svg picture.svg";
    folder.shell(script).exits(0);
    folder
}

#[test]
fn no_output_destroys_a_file_of_another_kind() {
    let folder = folder_with_outputs();
    let before = tree(&folder, ".");
    for (command, cause) in [
        ("solve --csv s/crafting-mines/*.in", "1.in is a test input"),
        ("solve s --csv s/bomb-man/1.ans", "is an answer file"),
        ("solve s --csv link.csv", "is an answer file"),
        ("solve s --csv grid.csv", "is a test input"),
        ("solve s --csv judge.csv", "is a CSV of judge"),
        ("solve s --csv sol", "is a program"),
        ("solve s --csv notes.txt", "is a file that gridmill did not write"),
        ("solve s --csv package", "package.json is a file that gridmill did not write"),
        ("solve s --csv solve.csv.json", "is a run file"),
        ("solve s --answers new --csv ./new/x/../bomb-man/1.ans", "cannot be both"),
        ("judge s --exec ./sol --csv sol", "is part of a program that is being run"),
        ("judge s --exec 'cat table.csv' --csv table.csv", "is part of a program"),
        ("judge s --exec ./sol --csv resaved.csv", "is a CSV of solve"),
        ("judge s --exec ./sol --csv marked.csv", "is a CSV of solve"),
        ("bench s --exec ./sol --checker 'cat table.csv' --csv table.csv", "is part of a program"),
        ("report --html judge.csv solve.csv", "is a CSV of judge"),
        ("report solve.csv --html picture.svg", "is an SVG picture"),
        ("show s/bomb-man/1.in --svg s/crafting-mines/1.in", "is a test input"),
        ("show s/bomb-man/1.in --svg page.html", "is an HTML page"),
        ("merge solve.csv --csv s/bomb-man/1.in", "is a test input"),
        ("merge solve.csv --csv judge.csv", "is a CSV of judge"),
        ("bench s --csv solve.csv", "is a CSV of solve"),
        ("compare solve.csv resaved.csv --csv judge.csv", "is a CSV of judge"),
    ] {
        folder.shell(&format!("gridmill {command}")).exits(2).says(cause);
        assert_eq!(tree(&folder, "."), before, "{command}");
    }
}

#[test]
fn an_output_replaces_an_earlier_one_of_its_kind() {
    let folder = folder_with_outputs();
    folder.write("empty", "");
    for command in [
        "solve s --csv solve.csv --answers out",
        "solve s --csv resaved.csv",
        "solve s --csv table.csv",
        "solve s --csv empty",
        "solve s --csv results.out",
        "merge solve.csv --csv resaved.csv",
        "judge s/bomb-man --exec 'gridmill solve -q' --time-limit 60s --csv judge.csv",
        "report judge.csv --html page.html",
        "report judge.csv --html page",
        "show s/crafting-mines/1.in --svg picture.svg",
        "show s/crafting-mines/1.in --svg picture",
        "compare solve.csv resaved.csv --csv joined",
        "man --out pages",
    ] {
        folder.shell(&format!("gridmill {command} && gridmill {command}")).exits(0);
    }
    assert_eq!(untimed(&folder, "table.csv"), untimed(&folder, "solve.csv"));
}

#[test]
fn every_writer_respects_the_lock_of_a_live_run() {
    let folder = folder_with_outputs();
    folder.write("live.csv", "");
    let live_run = File::open(folder.path("live.csv")).unwrap();
    live_run.lock().unwrap();
    for command in
        ["solve s --csv", "merge solve.csv --csv", "report solve.csv --html", "show grid.csv --svg"]
    {
        folder.run(&format!("{command} live.csv")).exits(2).says("another run is writing live.csv");
    }
    assert_eq!(folder.read("live.csv"), "");
}

#[test]
fn two_runs_never_share_a_draft_and_that_of_a_killed_run_is_cleared() {
    let folder = Folder::with(&[("whole.in", &cases(3000))]);
    let answers = folder.run("solve whole.in").exits(0).stdout;
    // A run has a draft for as long as its standard input stays open.
    let script = "mkfifo pipe; mkdir o
        gridmill solve - --answers o < pipe & first=$!
        exec 3> pipe; cat whole.in >&3
        until ls -A o | grep -q gridmill; do sleep 0.01; done
        gridmill solve - --answers o < whole.in; cp o/stdin.ans second; ls -A o | wc -l";

    folder
        .shell(&format!("{script}; cat whole.in >&3; exec 3>&-; wait $first"))
        .exits(0)
        .prints("2");
    assert_eq!(folder.read("second"), answers);
    assert_eq!(folder.read("o/stdin.ans").lines().count(), 2 * answers.lines().count());
    assert_eq!(folder.files("o"), ["stdin.ans"]);

    folder.shell(&format!("rm -r pipe o; {script}; kill -KILL $first; wait")).prints("2");
    assert_eq!(folder.files("o").len(), 2);
    folder.shell("gridmill solve - --answers o < whole.in").exits(0);
    assert_eq!(folder.files("o"), ["stdin.ans"]);
}

#[test]
fn a_replaced_file_keeps_its_permissions() {
    let folder = Folder::with(&[("a.in", MINE[0])]);
    let write =
        "gridmill solve a.in --csv r.csv --answers . && gridmill report r.csv --html r.html";
    let files = "a.ans r.csv r.csv.json r.html";
    let run = folder
        .shell(&format!("umask 022; {write} && chmod 600 {files} && {write} && ls -l {files}"));
    assert_eq!(run.exits(0).stdout.matches("-rw-------").count(), 4);
}

#[test]
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn an_error_from_closing_a_draft_is_trouble_and_the_old_file_stays() {
    // This is how NFS reports a full quota.
    let library = r#"
        extern "C" { fn __close(file: i32) -> i32; fn __errno_location() -> *mut i32; }
        #[no_mangle] unsafe extern "C" fn close(file: i32) -> i32 {
            let path = std::fs::read_link(format!("/proc/self/fd/{}", file)).unwrap_or_default();
            let status = __close(file);
            if !path.to_string_lossy().contains(".gridmill-") { return status; }
            *__errno_location() = 28;
            -1
        }"#;
    let folder = Folder::with(&[("full.rs", library), ("a.in", MINE[0]), ("o/a.ans", "earlier")]);
    folder.shell("rustc --crate-type cdylib full.rs").exits(0);
    let run = folder.shell("LD_PRELOAD=./libfull.so gridmill solve a.in --answers o");
    run.exits(2).says("cannot write o/a.ans: No space left on device");
    assert_eq!(tree(&folder, "o"), [("a.ans".into(), "earlier".into())]);
}

/// The CSV's own contents would allow it to be replaced, so only its being an input protects it.
#[test]
fn an_input_or_its_answer_is_protected_under_any_name() {
    for (link, paths) in [
        ("ln r.csv t/x.in", "t"),
        ("ln -s ../r.csv t/x.in", "t"),
        ("ln -s ../r.csv t/x.in", "t/*.in"),
        ("ln -f r.csv t/1.ans", "t/*.in"),
        ("ln -sf ../r.csv t/1.ans", "t"),
        ("mv r.csv t/1.ans && ln -s t/1.ans r.csv", "t"),
        ("mv r.csv t/1.in && ln -s t/1.in r.csv && ln -s t u", "u/*.in"),
    ] {
        let folder = Folder::new();
        for number in 1..=40 {
            folder.write(format!("t/{number}.in"), MINE[0]);
            folder.write(format!("t/{number}.ans"), MINE[1]);
        }
        let solve = format!("gridmill solve {paths} --check --csv r.csv");
        let run = folder.shell(&format!("gridmill solve t --csv r.csv && {link} && {solve}"));
        run.exits(2).says("r.csv is an input of this run");
    }
}
