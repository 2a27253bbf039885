//! Hints that make a large table cheaper to touch.

/// Tables from this size on are worth huge pages.
const HUGE: usize = 4 << 20;

/// Replaces `table` by zeros if it has fewer than `length` items. Zeroed memory costs nothing until
/// it is touched.
pub(crate) fn zeroed_at_least<T: Clone + Default>(table: &mut Vec<T>, length: usize) {
    if table.len() < length {
        // The old memory goes first, so that the two are never held at once.
        *table = Vec::new();
        *table = vec![T::default(); length];
        prefer_huge_pages(table);
    }
}

/// Asks Linux for huge pages. With small ones, the page faults of a table of many megabytes take
/// longer than filling it.
pub(crate) fn prefer_huge_pages<T>(table: &mut Vec<T>) {
    #[cfg(target_os = "linux")]
    if let bytes @ HUGE.. = table.capacity() * size_of::<T>() {
        let page = rustix::param::page_size();
        let start = table.as_mut_ptr().cast::<std::ffi::c_void>();
        let first_page = start.map_addr(|address| address / page * page);
        let length = bytes + start.addr() % page;
        #[expect(unsafe_code, reason = "madvise has no safe form")]
        // SAFETY: these are the pages that hold `table`, and this advice changes no content.
        let _ =
            unsafe { rustix::mm::madvise(first_page, length, rustix::mm::Advice::LinuxHugepage) };
    }
    #[cfg(not(target_os = "linux"))]
    let _ = (table, HUGE);
}

/// Starts to bring `item` into the cache.
#[inline(always)]
pub(crate) fn prefetch<T>(item: &T) {
    #[cfg(target_arch = "x86_64")]
    #[expect(unsafe_code, reason = "stable Rust has no safe prefetch")]
    // SAFETY: every x86-64 processor has this instruction, and it is only a hint.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(item).cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = item;
}
