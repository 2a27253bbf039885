//! One allowance for the large tables of all threads, so that more jobs do not multiply memory.

use std::sync::{Condvar, PoisonError};

use crate::support::sync::Locked;

/// Tables up to this size are not worth counting, and a solver may keep them between cases.
const SMALL: usize = 16 << 20;

static SHARED: Allowance = Allowance::new(512 << 20);

/// Waits until `bytes` fit into the process's allowance. Free them before dropping the lease, and
/// hold one lease at a time.
pub(crate) fn lease(bytes: usize) -> Option<Lease<'static>> {
    (bytes > SMALL).then(|| SHARED.lease(bytes))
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
