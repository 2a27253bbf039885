//! Rows of saturating lanes, and the memory that holds them.

use bytemuck::Pod;
use fearless_simd::prelude::*;
use fearless_simd::{SimdIntElement, u8x32, u16x16, u32x8};

use crate::support::memory;

pub(super) const VECTOR_BYTES: usize = 32;

/// A time or a distance.
pub(super) trait Lane:
    SimdIntElement + Pod + Ord + From<u8> + Into<u32> + TryFrom<u32>
{
    /// Too far to count, or out of reach.
    const FAR: Self;
    type Vector<S: Simd>: SimdInt<S, Element = Self>;
}

impl Lane for u8 {
    const FAR: Self = Self::MAX;
    type Vector<S: Simd> = u8x32<S>;
}

impl Lane for u16 {
    const FAR: Self = Self::MAX;
    type Vector<S: Simd> = u16x16<S>;
}

impl Lane for u32 {
    const FAR: Self = Self::MAX;
    type Vector<S: Simd> = u32x8<S>;
}

/// `lengths` as a row, in which those that do not fit are infinite.
pub(super) fn narrowed<L: Lane, const N: usize>(lengths: &[u32]) -> [L; N] {
    let mut row = [L::FAR; N];
    for (lane, &length) in row.iter_mut().zip(lengths) {
        *lane = L::try_from(length).unwrap_or(L::FAR);
    }
    row
}

/// `min(best, offset + row)` in each lane.
#[inline(always)]
pub(super) fn relaxed<S: Simd, L: Lane, const N: usize>(
    simd: S,
    best: &[L; N],
    offset: L,
    row: &[L; N],
) -> [L; N] {
    let offset = L::Vector::<S>::splat(simd, offset);
    lanewise(
        simd,
        best,
        row,
        #[inline(always)]
        |best, row| best.min(row.saturating_add(offset)),
    )
}

#[inline(always)]
pub(super) fn min<S: Simd, L: Lane, const N: usize>(simd: S, a: &[L; N], b: &[L; N]) -> [L; N] {
    lanewise(
        simd,
        a,
        b,
        #[inline(always)]
        |a, b| a.min(b),
    )
}

#[inline(always)]
pub(super) fn sum<S: Simd, L: Lane, const N: usize>(simd: S, a: &[L; N], b: &[L; N]) -> [L; N] {
    lanewise(
        simd,
        a,
        b,
        #[inline(always)]
        |a, b| a.saturating_add(b),
    )
}

/// A bit for each lane in which `a` is less than `b`. Rows may have up to 64 lanes.
#[inline(always)]
pub(super) fn lanes_below<S: Simd, L: Lane, const N: usize>(
    simd: S,
    a: &[L; N],
    b: &[L; N],
) -> u64 {
    let width = L::Vector::<S>::LEN;
    let mut lanes = 0;
    for first in (0..N).step_by(width) {
        let a = L::Vector::<S>::from_slice(simd, &a[first..first + width]);
        let b = L::Vector::<S>::from_slice(simd, &b[first..first + width]);
        lanes |= a.simd_lt(b).to_bitmask() << first;
    }
    lanes
}

/// `seen`, with the bits added in which `a` and `b` differ.
#[inline(always)]
pub(super) fn with_changes<S: Simd, L: Lane, const N: usize>(
    simd: S,
    seen: &[L; N],
    a: &[L; N],
    b: &[L; N],
) -> [L; N] {
    let changes = lanewise(
        simd,
        a,
        b,
        #[inline(always)]
        |a, b| a ^ b,
    );
    lanewise(
        simd,
        seen,
        &changes,
        #[inline(always)]
        |a, b| a | b,
    )
}

#[inline(always)]
fn lanewise<S: Simd, L: Lane, const N: usize>(
    simd: S,
    a: &[L; N],
    b: &[L; N],
    combine: impl Fn(L::Vector<S>, L::Vector<S>) -> L::Vector<S>,
) -> [L; N] {
    let width = L::Vector::<S>::LEN;
    let mut result = [L::FAR; N];
    for vector in 0..N / width {
        let lanes = vector * width..(vector + 1) * width;
        let a = L::Vector::<S>::from_slice(simd, &a[lanes.clone()]);
        let b = L::Vector::<S>::from_slice(simd, &b[lanes.clone()]);
        combine(a, b).store_slice(&mut result[lanes]);
    }
    result
}

/// Memory for rows of any shape, starting on a cache line.
#[derive(Default)]
pub(super) struct Arena(Vec<u32>);

const CACHE_LINE: usize = 64;

impl Arena {
    /// Room for `count` rows, whose contents are left over from earlier use.
    pub(super) fn rows<L: Lane, const N: usize>(&mut self, count: usize) -> &mut [[L; N]] {
        let words = count * size_of::<[L; N]>() / 4;
        memory::zeroed_at_least(&mut self.0, words + CACHE_LINE);
        let first = self.first_word();
        bytemuck::cast_slice_mut(&mut self.0[first..][..words])
    }

    /// The `index`th lane of the rows that were written last, whose lanes have `lane_bytes`.
    pub(super) fn lane(&self, lane_bytes: usize, index: usize) -> u32 {
        let words = &self.0[self.first_word()..];
        match lane_bytes {
            1 => bytemuck::cast_slice::<_, u8>(words)[index].into(),
            2 => bytemuck::cast_slice::<_, u16>(words)[index].into(),
            _ => words[index],
        }
    }

    fn first_word(&self) -> usize {
        self.0.as_ptr().addr().wrapping_neg() % CACHE_LINE / 4
    }
}
