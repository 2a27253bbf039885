//! Any bytes as a zip archive and as a tar archive: no panic, and every record has an answer or
//! says why it has none. Compression is recognised by the first bytes, so `.tar` also stands for
//! `.tar.gz`, `.tar.xz` and `.tar.zst`.

#![no_main]

use gridmill::{Answer, Batch, Grid, Problem};
use libfuzzer_sys::fuzz_target;

fuzz_target!(|bytes: &[u8]| {
    read_as(".zip", bytes);
    read_as(".tar", bytes);
});

fn read_as(extension: &str, bytes: &[u8]) {
    let archive = tempfile::Builder::new().suffix(extension).tempfile().unwrap();
    std::fs::write(&archive, bytes).unwrap();
    let name = archive.path().to_str().unwrap();

    let mut batch = Batch::new([name]).jobs(1);
    for problem in Problem::all() {
        batch = batch.solver(problem, || |_: &Grid| Ok(Answer::Unreachable));
    }
    let outcome = batch.run(|record| {
        assert!(record.file().starts_with(name), "{record:?}");
        assert_ne!(record.answer().is_some(), record.message().is_some(), "{record:?}");
    });
    if let Err(error) = outcome {
        assert!(error.to_string().starts_with("found no input"), "{error}");
    }
}
