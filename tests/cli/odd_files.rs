//! Links, pipes, closed doors and strange names in a corpus.

use std::fs;
use std::os::unix::fs::symlink;
use std::os::unix::process::CommandExt;
use std::process::Command;

use crate::packing::{STORED, zip};
use crate::support::{Folder, GRIDMILL, MINE, column, rows};

#[test]
fn an_unreadable_file_or_folder_is_reported_and_the_run_goes_on() {
    let folder = Folder::with(&[("t/1.in", MINE[0]), ("t/2/a.in", MINE[0]), ("t/3.in", MINE[0])]);
    // Root can read anything, so it runs a copy of the program as nobody.
    let copy = format!("cp {} gridmill", shlex::try_quote(GRIDMILL).unwrap());
    folder.shell(&format!("{copy} && chmod -R a+rX . && chmod 0 t/1.in t/2")).exits(0);
    let mut command = Command::new(folder.path("gridmill"));
    if rustix::process::geteuid().is_root() {
        command.uid(65534).gid(65534);
    }
    let output = command.current_dir(folder.path("")).args(["solve", "t", "--csv=-"]).output();
    folder.shell("chmod 700 t/2").exits(0);

    let output = output.unwrap();
    assert_eq!(output.status.code(), Some(2));
    let rows = rows(str::from_utf8(&output.stdout).unwrap());
    assert_eq!(column(&rows, "file"), ["t/1.in", "t/2", "t/3.in"]);
    assert!(rows[..2].iter().all(|row| row["message"].contains("Permission denied")), "{rows:?}");
    assert_eq!(rows[2]["answer"], "4");
}

#[test]
fn links_are_followed_and_bad_ones_reported() {
    let folder = Folder::with(&[("t/4.in", MINE[0]), ("other/a.in", MINE[0])]);
    for (link, target) in [("1.in", "gone"), ("2.in", "2.in"), ("3", "."), ("5", "../other")] {
        symlink(target, folder.path(format!("t/{link}"))).unwrap();
    }
    let run = folder
        .run("solve t --csv -")
        .exits(2)
        .says("t/1.in: cannot be read: the link leads nowhere")
        .says("t/2.in: cannot be read: the link leads nowhere")
        .says("t/3: cannot be read: the link loops back");
    assert_eq!(column(&run.rows(), "file"), ["t/1.in", "t/2.in", "t/3", "t/4.in", "t/5/a.in"]);
    assert_eq!(column(&run.rows(), "answer"), ["", "", "", "4", "4"]);
}

#[test]
fn a_pipe_or_device_in_a_folder_is_never_opened() {
    let folder = Folder::with(&[("t/3.in", MINE[0])]);
    folder.shell("cd t && mkfifo 1.in 3.ans log a.zip && ln -s /dev/zero 2.in").exits(0);
    let run = folder.run("solve t --check --csv r.csv").exits(2).says("passed over 2 files");
    assert_eq!(run.stderr.matches("it is a pipe, socket or device").count(), 3, "{}", run.stderr);
    assert_eq!(column(&rows(&folder.read("r.csv")), "answer"), ["", "", "4"]);
    folder.run("solve t --answers t").exits(2).says("t/3.ans is in the way of an answer file");
}

#[test]
fn a_pipe_that_is_named_is_read() {
    let folder = Folder::with(&[("a.in", MINE[0])]);
    let run = folder.shell("mkfifo pipe; cat a.in > pipe & gridmill solve pipe");
    assert_eq!(run.exits(0).stdout, MINE[1]);
}

#[test]
fn any_name_survives_into_the_csv_as_text() {
    let names = ["a,b", "\"quoted\"", "two\nlines", "cr\r", "=1+1", "-x", "'tick", "\x1B[2J", "é"];
    let cells =
        ["a,b", "\"quoted\"", "two\nlines", "cr\r", "'=1+1", "'-x", "''tick", "\x1B[2J", "é"];
    let folder = Folder::with(&names.map(|name| (name, "broken")));
    let paths = shlex::try_join(names).unwrap();
    let run = folder.run(&format!("solve --csv r.csv -- {paths}")).exits(2);
    assert!(!run.says(r"two\nlines:1:1").stderr.contains(['\x1B', '\r']));
    assert_eq!(column(&rows(&folder.read("r.csv")), "file"), cells);
    folder.run(&format!("solve --csv r.csv --resume -- {paths}")).says("resumed after 9 rows");
}

#[test]
fn bytes_that_are_not_utf8_are_spelled_out() {
    let name = b"caf\xE9.in";
    let folder = Folder::new();
    folder.write("t/a.zip", zip(STORED, &[(name, MINE[0])]));
    let mut expected = vec![r"t/a.zip/caf\xE9.in"];
    // Some file systems take no such name.
    let name: &std::ffi::OsStr = std::os::unix::ffi::OsStrExt::from_bytes(name);
    if fs::write(folder.path("t").join(name), MINE[0]).is_ok() {
        expected.push(r"t/caf\xE9.in");
    }
    assert_eq!(column(&folder.run("solve t --csv -").exits(0).rows(), "file"), expected);
}
