//! The fingerprint in run files of format 1, which was taken in a separate pass over the corpus.
//!
//! It is needed only to resume such a run, and its definition must never change.

use std::io::Read;

use anyhow::Result;
use rayon::prelude::*;
use twox_hash::XxHash3_128;

use super::{Hashing, hex};
use crate::input::corpus::Input;
use crate::support::pipeline::thread_pool;

/// One hash of the names and contents of all `inputs`.
pub(crate) fn fingerprint(inputs: &[Input], hashing: Hashing, jobs: usize) -> Result<String> {
    let hash_input = |buffer: &mut Vec<u8>, input: &Input| {
        let answer = if hashing.answers { input.answer() } else { None };
        [
            XxHash3_128::oneshot(input.name().as_bytes()),
            contents(input, buffer),
            answer.map_or(0, |answer| contents(&answer, buffer)),
        ]
    };
    let hashes: Vec<[u128; 3]> = thread_pool(jobs)?
        .install(|| inputs.par_iter().map_init(|| vec![0; 64 << 10], hash_input).collect());
    let mut whole = XxHash3_128::new();
    hashes.iter().flatten().for_each(|hash| whole.write(&hash.to_le_bytes()));
    Ok(hex(whole.finish_128()))
}

/// A file that cannot be read to its end is hashed as far as it goes.
fn contents(input: &Input, buffer: &mut [u8]) -> u128 {
    if let Some((checksum, size)) =
        input.checksum().and_then(|checksum| Some((checksum, input.size()?)))
    {
        return u128::from(size) << 32 | u128::from(checksum);
    }
    let Ok(mut source) = input.open() else { return 1 };
    let mut hash = XxHash3_128::new();
    while let Ok(count @ 1..) = source.read(buffer) {
        hash.write(&buffer[..count]);
    }
    hash.finish_128()
}
