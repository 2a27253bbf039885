//! gzip, xz and zstd, which all work in the same places.

use crate::packing::{COMPRESSORS, DEFLATED, gzip, zip, zstd};
use crate::support::{BOMBS, Folder, MINE, column};

#[test]
fn every_format_works_for_inputs_answers_pipes_and_csvs() {
    for (extension, compress) in COMPRESSORS {
        let folder = Folder::new();
        // Concatenated files are one text, wherever they part.
        let parts: Vec<u8> = BOMBS[0].as_bytes().chunks(3).flat_map(compress).collect();
        folder.write(format!("t/a.in.{extension}"), [compress(b""), parts.clone()].concat());
        folder.write(format!("t/a.ans.{extension}"), compress(BOMBS[1].as_bytes()));
        let entry =
            |name: &str, text: &str| (format!("{name}.{extension}"), compress(text.as_ref()));
        folder.write("t/b.zip", zip(DEFLATED, &[entry("01", MINE[0]), entry("01.a", MINE[1])]));

        let run = folder.run("solve t --check --csv - --answers out").exits(0);
        assert_eq!(column(&run.rows(), "check"), ["pass"; 3], "{extension}");
        assert_eq!(folder.files("out"), ["a.ans", "b.zip/01.ans"]);
        assert_eq!(folder.feed("solve", parts).exits(0).stdout, BOMBS[1]);
        folder.run("validate t").exits(0).says("2 valid, with 3 cases");
        folder.feed("report - --html -", compress(run.stdout.as_bytes())).exits(0).says("3 rows");
    }
}

#[test]
fn a_stream_that_is_cut_or_changed_anywhere_never_passes_for_another_input() {
    for (extension, compress) in COMPRESSORS {
        let folder = Folder::new();
        let whole = compress(b"1 9\nY.......x\n");
        for at in 6..whole.len() {
            folder.write(format!("cut/{at}.in.{extension}"), &whole[..at]);
            let mut changed = whole.clone();
            // In plain text, this turns floor into a wall.
            changed[at] ^= b'.' ^ b'#';
            folder.write(format!("changed/{at}.in.{extension}"), changed);
        }
        let mut rows = folder.run("solve cut --csv -").exits(2).rows();
        rows.retain(|row| row["message"].contains("data is cut or corrupt"));
        assert_eq!(rows.len(), whole.len() - 6, "{extension}");

        let rows = folder.run("solve changed --csv -").exits(2).rows();
        for row in rows.chunk_by(|a, b| a["file"] == b["file"]).filter_map(<[_]>::last) {
            assert!(row["status"] == "invalid" || row["answer"] == "9", "{row:?}");
        }
    }
}

#[test]
fn zero_padding_after_gzip_is_accepted_and_other_bytes_are_not() {
    let folder = Folder::new();
    for zeros in [1, 511, 100_000] {
        let padded = [gzip(BOMBS[0]), vec![0; zeros]].concat();
        assert_eq!(folder.feed("solve", padded).exits(0).stdout, BOMBS[1]);
    }
    let garbage = [&gzip(BOMBS[0])[..], b"\0\0more than a header"].concat();
    folder.feed("solve", garbage).exits(2).says("the gzip data is cut or corrupt");
}

#[test]
fn the_skippable_frames_of_zstd_are_skipped() {
    let skippable = b"\x50\x2A\x4D\x18\x03\0\0\0abc";
    let stream = [&skippable[..], &zstd(BOMBS[0].as_bytes()), skippable].concat();
    assert_eq!(Folder::new().feed("solve", stream).exits(0).stdout, BOMBS[1]);
}

#[test]
fn a_stream_cannot_demand_any_amount_of_memory() {
    // A frame header that asks for a window of 2 GiB.
    let run = Folder::new().feed("solve", *b"\x28\xB5\x2F\xFD\0\xA8\x01\0\0").exits(2);
    run.says("needs more memory to decompress than the limit of 128 MiB");
}

#[test]
fn an_icpc_validator_rejects_compressed_input() {
    let folder = Folder::new();
    folder.feed("validate --icpc", BOMBS[0]).exits(42);
    for (_, compress) in COMPRESSORS {
        let stream = compress(BOMBS[0].as_bytes());
        folder.feed("validate --icpc", stream).exits(43).says("a solution could not read");
    }
}
