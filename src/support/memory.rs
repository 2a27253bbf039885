//! The memory of large tables: one allowance for all threads, so that more jobs do not multiply
//! it, and hints that make a table cheaper to touch.

use std::time::Duration;

use parking_lot::{Condvar, Mutex};

use super::deadline::{self, TimeUp};

/// Tables up to this size are not worth counting, and a solver may keep them between cases.
const SMALL: usize = 16 << 20;

/// How often a waiting thread looks at its deadline.
const POLL_INTERVAL: Duration = Duration::from_millis(5);

static SHARED: Allowance = Allowance::new(512 << 20);

/// Waits until `bytes` fit into the process's allowance, or until this thread's deadline. A small
/// table needs no lease and gets `None`.
///
/// Free the memory before dropping the lease. Hold only one lease at a time, since two threads that
/// each wait for a second one could wait for ever.
pub(crate) fn lease(bytes: usize) -> Result<Option<Lease<'static>>, TimeUp> {
    (bytes > SMALL).then(|| SHARED.lease(bytes)).transpose()
}

struct Allowance {
    limit: usize,
    leased: Mutex<usize>,
    returned: Condvar,
}

/// A share of the allowance, which is given back when this is dropped.
pub(crate) struct Lease<'a> {
    allowance: &'a Allowance,
    bytes: usize,
}

impl Allowance {
    const fn new(limit: usize) -> Self {
        Self { limit, leased: Mutex::new(0), returned: Condvar::new() }
    }

    /// A request for more than the whole limit is granted once no other lease is held.
    fn lease(&self, bytes: usize) -> Result<Lease<'_>, TimeUp> {
        let mut leased = self.leased.lock();
        while *leased > 0 && *leased + bytes > self.limit {
            deadline::check()?;
            self.returned.wait_for(&mut leased, POLL_INTERVAL);
        }
        *leased += bytes;
        Ok(Lease { allowance: self, bytes })
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        *self.allowance.leased.lock() -= self.bytes;
        self.allowance.returned.notify_all();
    }
}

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
        #[expect(unsafe_code, reason = "rustix's way to the page size crashes under Valgrind")]
        // SAFETY: it takes an integer, and only reads a constant of the system.
        let page = unsafe { libc::sysconf(libc::_SC_PAGESIZE) }.max(1) as usize;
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn waiting_ends_at_the_deadline() {
        let allowance = Allowance::new(100);
        let _held = allowance.lease(80).unwrap();
        let soon = std::time::Instant::now() + POLL_INTERVAL;
        assert!(deadline::until(Some(soon), || allowance.lease(80)).is_err());
        assert_eq!(*allowance.leased.lock(), 80);
    }

    #[test]
    fn leases_never_exceed_the_limit_unless_alone() {
        let allowance = Allowance::new(100);
        std::thread::scope(|scope| {
            for bytes in [30, 40, 50, 60, 150] {
                let allowance = &allowance;
                scope.spawn(move || {
                    for _ in 0..200 {
                        let _lease = allowance.lease(bytes).unwrap();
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
