//! Finds the cases of a generator that repeat no earlier one.

use std::collections::HashSet;

use anyhow::{Result, ensure};
use twox_hash::XxHash3_128;

use super::any_generator::AnyGenerator;
use super::generator::Extent;
use crate::support::pipeline::{Flow, Pipeline};
use crate::support::units::{counted, grouped};

/// After this many repeats in a row, the shape is taken to have no further case. The second number
/// is for a problem whose every case costs a run of its validator.
const MOST_REPEATS: u64 = 50_000;
const MOST_VALIDATED_REPEATS: u64 = 1000;

/// The numbers of the first `count` cases that differ from all before them.
///
/// Only the numbers are kept, so that a corpus of any size fits in memory. Each case is therefore
/// generated once here, and once more when it is written.
pub(crate) fn unique_numbers(
    generator: &AnyGenerator,
    count: u64,
    jobs: usize,
) -> Result<Vec<u64>> {
    let most_repeats =
        if generator.problem().has_validator() { MOST_VALIDATED_REPEATS } else { MOST_REPEATS };
    let hash = |text: &mut Vec<u8>, index: usize| {
        text.clear();
        generator.cases(&[(index as u64 + 1, Extent::Varied)])?.write_case(0, text);
        anyhow::Ok((index as u64 + 1, XxHash3_128::oneshot(text)))
    };
    let (mut seen, mut numbers) = (HashSet::new(), Vec::new());
    Pipeline { jobs, sources: usize::MAX, window: 64 * jobs }.map(Vec::new, hash, |hashed| {
        let (number, hash) = hashed?;
        numbers.extend(seen.insert(hash).then_some(number));
        ensure!(
            number - numbers.last().copied().unwrap_or(0) < most_repeats,
            "found only {} of this shape, and {} are needed; ask for fewer, or widen the shape",
            counted(numbers.len() as u64, "different case"),
            grouped(count)
        );
        Ok(if numbers.len() as u64 == count { Flow::Break(()) } else { Flow::Continue(()) })
    })?;
    Ok(numbers)
}
