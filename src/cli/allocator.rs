//! Tunes glibc's allocator for this program. The library leaves the allocator of its host alone.

use std::hint::black_box;

use crate::support::memory;

const HUGE_PAGE: usize = 2 << 20;

/// How much of the heap gets huge pages. It holds all the tables for a map of the contest's size.
const HUGE_HEAP: usize = 6 * HUGE_PAGE;

/// Call it before any other thread is started.
pub(crate) fn tune() {
    share_address_space();
    start_heap_on_huge_pages();
}

/// Some schedulers cap a job's memory with `ulimit -v`. glibc reserves 64 MiB of addresses for each
/// thread's heap, so idle threads could use up the cap. This lets the heaps reserve a quarter of
/// it.
fn share_address_space() {
    if let Some(cap) = rustix::process::getrlimit(rustix::process::Resource::As).current {
        let heaps = (cap / (4 * (64 << 20))).clamp(1, 1024) as libc::c_int;
        #[expect(unsafe_code, reason = "only libc can tune its allocator")]
        // SAFETY: it takes two integers, and no other thread has been started.
        let _ = unsafe { libc::mallopt(libc::M_ARENA_MAX, heaps) };
    }
}

/// A short run spends a tenth of its time on the first touch of small pages, and one huge page
/// costs as much as fifty of those. If glibc places these blocks otherwise, only the gain is lost.
fn start_heap_on_huge_pages() {
    let reserve = |bytes| {
        let mut block = Vec::<u8>::new();
        block.try_reserve_exact(bytes).ok().map(|()| black_box(block))
    };
    // Once glibc has freed a block of this size, it takes all smaller ones from the heap.
    drop(reserve(HUGE_HEAP + HUGE_PAGE));
    let Some(mut block) = reserve(HUGE_HEAP) else { return };
    memory::prefer_huge_pages(&mut block);
    // The part before the first huge page stays reserved, so that later blocks come after it.
    block.shrink_to(block.as_ptr().align_offset(HUGE_PAGE).max(1));
    black_box(block.leak());
}
