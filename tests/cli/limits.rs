//! Refusals past the limits, and flat memory below them. Only Linux enforces the caps used here.

use crate::packing::{DEFLATED, gzip, tar, zip};
use crate::support::{Folder, MINE, Run};

/// Runs `script` with 1 GB of address space for each process.
fn capped(folder: &Folder, script: &str) -> Run {
    folder.shell(&format!("ulimit -v 1000000; {script}"))
}

#[test]
fn a_header_past_a_limit_names_it() {
    let crates = format!("1 65\nY{}\n", "x".repeat(64));
    for (input, message) in [
        ("2000000000 1 0 0\nS\n", "the width is 2000000000, past gridmill's limit of 16,384"),
        ("1 16385 0 0\nS\n", "the height is 16385, past gridmill's limit of 16,384"),
        ("1\n1 2000000000\nY\n", "past gridmill's limit of 256"),
        ("257 1\nY\n", "past gridmill's limit of 256"),
        (&crates, "this case has 64 crates, past gridmill's limit of 63"),
        ("16384 16384 0 0\nS\n", "row 1 is too short"),
        ("2000000000\n1 1\nY\n", "too few cases: expected 2,000,000,000 cases, found 1"),
    ] {
        capped(&Folder::with(&[("a.in", input)]), "gridmill solve -j2 a.in").exits(2).says(message);
    }
}

#[test]
fn an_endless_line_is_refused() {
    for (start, filler, message) in [
        ("3 1 0 0 S", "-", "found more than gridmill's limit of 16,384"),
        ("1 3 Y", ".", "found more than gridmill's limit of 256"),
        ("Title", "e", "the line is longer than gridmill's limit of 16 MiB"),
        ("1 3", " ", "more blank space in a row than gridmill's limit of 16 MiB"),
        ("1 ", "9", "overflows every limit"),
    ] {
        let endless = format!("(printf '{start}'; tr '\\0' '{filler}' < /dev/zero)");
        capped(&Folder::new(), &format!("{endless} | gridmill solve -j2")).exits(2).says(message);
    }
}

#[test]
fn an_archive_that_inflates_into_one_case_is_refused() {
    for (filler, message) in [
        ("-", "found more than gridmill's limit of 16,384"),
        ("\n---", "too many rows"),
        ("\n", "more blank space in a row than gridmill's limit of 16 MiB"),
    ] {
        let start = "3 2 0 0\nS-*";
        let filler = filler.repeat(1 << 20);
        let folder = Folder::new();
        folder.write("start.gz", gzip(start));
        folder.write("more.gz", gzip(&filler));
        let endless = "(cat start.gz; while cat more.gz; do :; done) | gridmill solve -j2";
        capped(&folder, endless).exits(2).says(message);

        let entry = [gzip(start), gzip(&filler).repeat(2000)].concat();
        folder.write("a.zip", zip(DEFLATED, &[("a.in.gz", entry)]));
        capped(&folder, "gridmill solve -j2 a.zip").exits(2).says(message);
    }
}

#[test]
fn two_million_cases_fit_into_64_mib() {
    let folder = Folder::with(&[("a.in", &"2 1 0 0\nS*\n".repeat(2_000_000))]);
    for command in ["gridmill solve a.in", "cat a.in | gridmill solve"] {
        let run = folder.shell(&format!("ulimit -d 65536; {command} -j2 --csv /dev/null"));
        run.exits(0).says("2,000,000 solved");
    }
}

#[test]
fn many_threads_do_not_use_up_the_cap() {
    let folder = Folder::with(&[("a.in", &"1 2\nYx\n".repeat(100_000))]);
    capped(&folder, "gridmill solve -j64 a.in --csv /dev/null").exits(0).says("100,000 solved");
}

#[test]
fn many_threads_do_not_use_up_the_open_files() {
    let folder = Folder::new();
    folder.run("gen crafting-mines --size 20x20 --files 2000 --with-answers --out t").exits(0);
    for script in ["ulimit -n 14; gridmill solve -j4", "ulimit -S -n 12; gridmill solve -j64"] {
        folder.shell(&format!("{script} t --check")).exits(0).says("2,000 pass");
    }
}

#[test]
fn many_tar_archives_fit_into_64_mib() {
    let files =
        [("1.in", MINE[0].into()), ("1.ans", MINE[1].into()), ("filler", " ".repeat(3 << 20))];
    let folder = Folder::new();
    let archive = gzip(tar(&files));
    (0..40).for_each(|number| folder.write(format!("{number}.tgz"), &archive));
    folder.shell("ulimit -d 65536; gridmill solve -j2 *.tgz --check").exits(0).says("40 pass");
}
