//! Any bytes as an input: no panic, sound grids, and the same result however the reads are cut.

#![no_main]

use std::io::{self, Read};

use gridmill::{Cell, Grid, ParseError, Reader};
use libfuzzer_sys::fuzz_target;

/// How gzip, xz and zstd begin, the last with an ordinary or a skippable frame.
const COMPRESSED_STARTS: [&[u8]; 4] = [b"\x1F\x8B", b"\xFD7zXZ", b"\x28\xB5\x2F\xFD", b"P*M\x18"];

/// Gives at most `piece` bytes a read.
struct Trickle<'a> {
    rest: &'a [u8],
    piece: usize,
}

impl Read for Trickle<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let room = out.len().min(self.piece);
        self.rest.read(&mut out[..room])
    }
}

fn read(rest: &[u8], piece: usize) -> Vec<Result<Grid, ParseError>> {
    Reader::new(Trickle { rest, piece }).collect()
}

fuzz_target!(|bytes: &[u8]| {
    let whole = read(bytes, usize::MAX);
    assert!(!whole.is_empty(), "neither a case nor a fault");
    for grid in whole.iter().flatten() {
        assert_eq!(grid.cell(grid.start()), Cell::Floor);
        assert!(grid.targets().all(|target| grid.cell(target) == Cell::Target));
    }
    for piece in [1, 2 + bytes.len() % 67] {
        let cut = read(bytes, piece);
        // How much comes out of a corrupt compressed stream before it fails depends on the reads.
        let is_compressed = COMPRESSED_STARTS.iter().any(|start| bytes.starts_with(start));
        if is_compressed && whole.last().is_some_and(Result::is_err) {
            assert!(cut.last().is_some_and(Result::is_err));
        } else {
            assert_eq!(cut, whole);
        }
    }
});
