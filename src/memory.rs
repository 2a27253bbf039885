//! Large tables: one allowance for all threads, so that more jobs do not multiply memory, and huge
//! pages where the system offers them.

use std::sync::{Condvar, PoisonError};

use crate::sync::Locked;

/// Tables up to this size are not worth counting, and a solver may keep them between cases.
pub(crate) const SMALL: usize = 16 << 20;

/// Tables from this size on are worth huge pages.
const HUGE: usize = 4 << 20;

static SHARED: Allowance = Allowance::new(512 << 20);

/// Waits until `bytes` fit into the process's allowance. Free them before dropping the lease, and
/// hold one lease at a time.
pub(crate) fn lease(bytes: usize) -> Option<Lease<'static>> {
    (bytes > SMALL).then(|| SHARED.lease(bytes))
}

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

/// With small pages, a table of many megabytes costs more in page faults than in being filled.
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

struct Allowance {
    limit: usize,
    leased: Locked<usize>,
    returned: Condvar,
}

pub(crate) struct Lease<'a> {
    allowance: &'a Allowance,
    bytes: usize,
}

impl Allowance {
    const fn new(limit: usize) -> Self {
        Self { limit, leased: Locked::new(0), returned: Condvar::new() }
    }

    /// A request above the whole limit is served alone.
    fn lease(&self, bytes: usize) -> Lease<'_> {
        let leased = self.leased.lock();
        let full = |leased: &mut usize| *leased > 0 && *leased + bytes > self.limit;
        *self.returned.wait_while(leased, full).unwrap_or_else(PoisonError::into_inner) += bytes;
        Lease { allowance: self, bytes }
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        *self.allowance.leased.lock() -= self.bytes;
        self.allowance.returned.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn leases_never_exceed_the_limit_unless_alone() {
        let allowance = Allowance::new(100);
        std::thread::scope(|scope| {
            for bytes in [30, 40, 50, 60, 150] {
                let allowance = &allowance;
                scope.spawn(move || {
                    for _ in 0..200 {
                        let _lease = allowance.lease(bytes);
                        std::thread::yield_now();
                        let leased = *allowance.leased.lock();
                        assert!(leased <= 100 || leased == bytes, "{leased}");
                    }
                });
            }
        });
        assert_eq!(*allowance.leased.lock(), 0);
    }
}
