//! One allowance for the large tables of all threads, so that more jobs do not multiply memory.

use std::sync::{Condvar, PoisonError};
use std::time::Duration;

use crate::support::deadline::{self, TimeUp};
use crate::support::sync::Locked;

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
    leased: Locked<usize>,
    returned: Condvar,
}

/// A share of the allowance, which is given back when this is dropped.
pub(crate) struct Lease<'a> {
    allowance: &'a Allowance,
    bytes: usize,
}

impl Allowance {
    const fn new(limit: usize) -> Self {
        Self { limit, leased: Locked::new(0), returned: Condvar::new() }
    }

    /// A request for more than the whole limit is granted once no other lease is held.
    fn lease(&self, bytes: usize) -> Result<Lease<'_>, TimeUp> {
        let mut leased = self.leased.lock();
        while *leased > 0 && *leased + bytes > self.limit {
            deadline::check()?;
            let woken = self.returned.wait_timeout(leased, POLL_INTERVAL);
            (leased, _) = woken.unwrap_or_else(PoisonError::into_inner);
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
