//! One hash of the names and contents of a run's inputs. It is part of the run file's format.
//!
//! Contents, and not times of change, so that a copy on another machine has the same one.

use std::io::Read;

use anyhow::Result;
use xxhash_rust::xxh3::{Xxh3Default, xxh3_128};

use crate::input::corpus::Input;
use crate::support::pipeline::{Flow, Pipeline};

/// Inputs that one thread hashes at a time.
const GROUP: usize = 16;

/// `None` if an input can be read only once.
pub(super) fn fingerprint(
    inputs: &[Input],
    with_answers: bool,
    jobs: usize,
) -> Result<Option<String>> {
    if inputs.iter().any(Input::is_stream) {
        return Ok(None);
    }
    let hash_group = |buffer: &mut Vec<u8>, group: usize| {
        let mut hashes = Vec::new();
        for input in inputs[group * GROUP..].iter().take(GROUP) {
            let answer = if with_answers { input.answer() } else { None };
            hashes.push(xxh3_128(input.name().as_bytes()));
            hashes.push(contents(input, buffer));
            hashes.push(answer.map_or(0, |answer| contents(&answer, buffer)));
        }
        hashes
    };
    let mut whole = Xxh3Default::new();
    let pipeline = Pipeline { jobs, sources: inputs.len().div_ceil(GROUP), window: 1024 };
    pipeline.map(
        || vec![0; 64 << 10],
        hash_group,
        |hashes| {
            hashes.iter().for_each(|hash| whole.update(&hash.to_le_bytes()));
            Ok(Flow::Continue(()))
        },
    )?;
    Ok(Some(format!("{:032x}", whole.digest128())))
}

/// Whatever cannot be read is reported when its turn comes, and hashes as far as it goes.
fn contents(input: &Input, buffer: &mut [u8]) -> u128 {
    if let Some((checksum, size)) =
        input.checksum().and_then(|checksum| Some((checksum, input.size()?)))
    {
        return u128::from(size) << 32 | u128::from(checksum);
    }
    let Ok(mut source) = input.open() else { return 1 };
    let mut hash = Xxh3Default::new();
    while let Ok(count @ 1..) = source.read(buffer) {
        hash.update(&buffer[..count]);
    }
    hash.digest128()
}
