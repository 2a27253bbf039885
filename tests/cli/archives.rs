//! Zip archives and gzip: sound, damaged and misleading.

use crate::packing::{DEFLATED, STORED, gzip, tar, zip};
use crate::support::{BOMBS, Folder, MINE, column, rows};

#[cfg(unix)]
#[test]
fn an_archive_is_read_where_no_byte_can_be_written() {
    let folder = Folder::new();
    folder.write("t/a.zip", zip(DEFLATED, &[("in/1.in.gz", gzip(MINE[0]))]));
    let run = folder.shell("ulimit -f 0; gridmill solve t").exits(0);
    assert_eq!(run.stdout, format!("==> t/a.zip/in/1.in.gz <==\n{}", MINE[1]));
}

#[test]
fn an_archive_cut_anywhere_is_reported_and_the_run_goes_on() {
    for (end, whole) in [("in.gz", gzip(BOMBS[0])), ("zip", zip(DEFLATED, &[("a.in", BOMBS[0])]))] {
        let folder = Folder::with(&[("t/z.in", MINE[0])]);
        let lengths = 2..whole.len();
        lengths.clone().for_each(|cut| folder.write(format!("t/{cut}.{end}"), &whole[..cut]));
        let mut rows = folder.run("solve t --csv -").exits(2).rows();
        assert_eq!(rows.pop().unwrap()["answer"], "4");
        rows.retain(|row| row["message"].contains("cut or corrupt"));
        let expected: Vec<String> = lengths.map(|cut| format!("t/{cut}.{end}")).collect();
        assert_eq!(column(&rows, "file"), expected);
    }
}

#[test]
fn no_changed_byte_gives_another_answer_unnoticed() {
    let input = "1 9\nY.......x\n";
    let packed = |method| ("zip", zip(method, &[("a.in", input)]));
    for (end, whole) in [("in.gz", gzip(input)), packed(DEFLATED), packed(STORED)] {
        let folder = Folder::new();
        for at in 0..whole.len() {
            let mut bytes = whole.clone();
            // In plain text, this turns floor into a wall.
            bytes[at] ^= b'.' ^ b'#';
            folder.write(format!("t/{at}.{end}"), bytes);
        }
        let rows = folder.run("solve t --csv -").exits(2).rows();
        let last_rows = rows.chunk_by(|a, b| a["file"] == b["file"]).filter_map(<[_]>::last);
        for row in last_rows {
            assert!(row["status"] == "invalid" || row["answer"] == "9", "{row:?}");
        }
    }
}

#[test]
fn a_bad_entry_is_reported_by_path_and_the_others_are_solved() {
    let files = [("1.in", MINE[0]), ("2.in", "1 3\nY.x\n"), ("1.in", BOMBS[0]), ("3.in", MINE[0])];
    let mut archive = zip(STORED, &files);
    let floor = archive.windows(3).position(|bytes| bytes == b"Y.x").unwrap() + 1;
    archive[floor] = b'#';
    let folder = Folder::new();
    folder.write("a.zip", archive);
    folder.write("bzip2.zip", zip(12, &[("1.in", "BZh")]));
    let run = folder
        .run("solve a.zip bzip2.zip --csv -")
        .exits(2)
        .says("a.zip/1.in: cannot be read: the archive has two entries with this name")
        .says("a.zip/2.in: cannot be read: the entry is corrupt: its checksum is wrong")
        .says("bzip2.zip/1.in: cannot be read: the entry is compressed with");
    assert_eq!(column(&run.rows(), "answer"), ["", "", "4", ""]);
}

#[test]
fn include_cannot_hide_a_corrupt_archive_but_exclude_can() {
    let folder = Folder::with(&[("t/a.in", MINE[0]), ("t/b.zip", "PK")]);
    folder.run("solve t --include '*.in'").exits(2).says("t/b.zip: cannot be read");
    folder.run("solve t --exclude b.zip").exits(0).prints(MINE[1]);
}

#[test]
fn a_zip_under_another_name_is_called_one() {
    let archive = zip(DEFLATED, &[("a.in", MINE[0])]);
    Folder::new().feed("solve", archive).exits(2).says("this is a zip archive");
}

#[test]
fn a_tar_archive_is_called_one_and_not_read_as_a_title() {
    let archive = format!("{:\0<257}{:\0<255}{}", "a.in", "ustar", BOMBS[0]);
    let run = Folder::new().feed("solve", gzip(archive)).exits(2);
    assert_eq!(run.says("this is a tar archive").stdout, "");
}

#[test]
fn no_entry_name_leads_an_answer_out_of_its_folder() {
    let folder = Folder::new();
    let names = ["../a.in", "x/../../../b.in", "/dev/null/c.in", r"..\..\d.in"];
    folder.write("a.zip", zip(DEFLATED, &names.map(|name| (name, MINE[0]))));
    folder.run("solve a.zip --answers deep/down/out --csv r.csv").exits(0);
    assert_eq!(rows(&folder.read("r.csv")).len(), 4);
    let (inside, outside): (Vec<_>, Vec<_>) =
        folder.files("").into_iter().partition(|name| name.starts_with("deep/down/out/"));
    assert_eq!(outside, ["a.zip", "r.csv", "r.csv.json"]);
    assert_eq!(inside.iter().map(|name| folder.read(name)).collect::<Vec<_>>(), [MINE[1]; 4]);
}

#[test]
fn two_inputs_cannot_share_an_answer_file() {
    let folder = Folder::new();
    folder.write("a.zip", zip(DEFLATED, &[("a.in", MINE[0]), ("../a.in", BOMBS[0])]));
    folder.run("solve a.zip --answers out").exits(2).says("would share the answer file");
    assert_eq!(folder.files(""), ["a.zip"]);
}

#[test]
fn a_link_never_leaves_its_archive_or_goes_on_for_ever() {
    let folder = Folder::with(&[("outside.in", MINE[0])]);
    let absolute = format!("-> {}", folder.path("outside.in").display());
    let files = [
        ("1.in", "-> ../outside.in"),
        ("2.in", absolute.as_str()),
        ("3.in", "-> 3.in"),
        ("4.in", "-> gone.in"),
        ("d/up", "-> .."),
        ("z.in", MINE[0]),
    ];
    folder.write("a.zip", zip(DEFLATED, &files));
    folder.write("a.tar", tar(&files));
    for archive in ["a.zip", "a.tar"] {
        let rows = folder.run(&format!("solve {archive} --csv -")).exits(2).rows();
        let causes = ["leads out", "leads out", "link loops", "leads nowhere", "loops back", ""];
        assert_eq!(rows.len(), causes.len());
        for (message, cause) in column(&rows, "message").into_iter().zip(causes) {
            assert!(message.contains(cause), "{message}");
        }
        assert_eq!(rows[5]["answer"], "4");
    }
}
