//! What is particular to tar archives. `layouts` shows that they give the rows of their folders.

use tar::EntryType;

use crate::packing::{COMPRESSORS, DEFLATED, gzip, tar, tar_header, zip};
use crate::support::{BOMBS, Folder, MINE, column};

#[test]
fn it_is_read_as_it_would_be_unpacked() {
    let inner = zip(DEFLATED, &[("1.in", MINE[0]), ("1.ans", MINE[1])]);
    let files = [
        ("./a.in", b"replaced by the later one".to_vec()),
        ("./a.in", MINE[0].into()),
        ("./a.ans.gz", gzip(MINE[1])),
        ("./z.zip", inner),
    ];
    let mut archive = tar(&files);
    archive.truncate(archive.len() - 1024);
    archive.extend(tar_header("./b.in", EntryType::Link, 0, b"./a.in"));
    archive.extend(tar_header("./pipe", EntryType::Fifo, 0, b""));
    archive.extend([0; 1024]);
    let folder = Folder::new();
    folder.write("c.tgz", gzip(archive));
    let rows = folder.run("solve c.tgz --check --csv -").exits(2).rows();
    assert_eq!(column(&rows, "file"), ["c.tgz/a.in", "c.tgz/b.in", "c.tgz/z.zip/1.in"]);
    assert_eq!(column(&rows, "check"), ["pass", "missing", "pass"]);
    assert_eq!(folder.files(""), ["c.tgz"]);
}

#[test]
fn one_too_large_for_memory_goes_through_a_scratch_file() {
    let folder = Folder::new();
    folder.write("c.tar", tar(&[("filler", " ".repeat(5 << 20)), ("a.in", BOMBS[0].into())]));
    folder.run("solve c.tar").exits(0).prints(BOMBS[1]);
    #[cfg(unix)]
    folder.shell("TMPDIR=gone gridmill solve c.tar").exits(2).says("which TMPDIR can change");
}

#[test]
fn in_a_folder_it_is_read_unless_it_is_excluded() {
    let folder = Folder::with(&[("t/a.in", MINE[0])]);
    let archive = tar(&[("b.in", MINE[0])]);
    folder.write("t/c.tar", &archive);
    folder.write("t/c.tar.gz", gzip(&archive));
    let rows = folder.run("solve t --csv -").exits(0).rows();
    assert_eq!(column(&rows, "file"), ["t/a.in", "t/c.tar/b.in", "t/c.tar.gz/b.in"]);
    let run = folder.run("solve t --exclude 'c.*' --csv -").exits(0).never_says("warning");
    assert_eq!(column(&run.rows(), "file"), ["t/a.in"]);
}

#[test]
fn a_cut_one_gives_an_error_and_no_case() {
    let whole = tar(&[("a.in", MINE[0]), ("b.in", MINE[0])]);
    let mut cuts: Vec<Vec<u8>> = [0, 100, 520, 1024, 2048].map(|at| whole[..at].to_vec()).into();
    for (_, compress) in COMPRESSORS {
        let compressed = compress(&whole);
        cuts.push(compressed[..compressed.len() - 1].to_vec());
    }
    for cut in cuts {
        let folder = Folder::new();
        folder.write("c.tar", cut);
        let run = folder.run("solve c.tar --csv -").exits(2).says("the tar archive is cut");
        assert_eq!(column(&run.rows(), "status"), ["invalid"]);
    }
}

#[test]
fn what_it_may_unpack_to_is_limited() {
    let folder = Folder::new();
    folder.write("large.tar", tar_header("a.in", EntryType::Regular, 5 << 30, b""));
    folder.run("solve large.tar").exits(2).says("unpacks to more than the limit of 4 GiB");

    let endless_name = gzip(tar_header("name", EntryType::GNULongName, 1 << 30, b""));
    folder.write("name.tar.gz", [endless_name, gzip(vec![b'a'; 1 << 20]).repeat(20)].concat());
    folder.run("solve name.tar.gz").exits(2).says("over 16 MiB of headers");
}
