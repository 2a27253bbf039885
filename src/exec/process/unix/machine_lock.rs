//! A lock that lets programs run side by side, or lets one run while no other does.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{PoisonError, RwLock};

pub(super) struct MachineLock {
    machine: RwLock<()>,
    started: AtomicU64,
    finished: AtomicU64,
}

impl MachineLock {
    pub(super) const fn new() -> Self {
        Self { machine: RwLock::new(()), started: AtomicU64::new(0), finished: AtomicU64::new(0) }
    }

    /// Does `work` in parallel with any other. Also returns whether other work overlapped it.
    pub(super) fn shared<T>(&self, work: impl FnOnce() -> T) -> (T, bool) {
        let _guard = self.machine.read().unwrap_or_else(PoisonError::into_inner);
        let finished_before = self.finished.load(SeqCst);
        self.started.fetch_add(1, SeqCst);
        let result = work();
        let overlapped = self.started.load(SeqCst) > finished_before + 1;
        self.finished.fetch_add(1, SeqCst);
        (result, overlapped)
    }

    /// Waits for all other work to end, and holds new work back while `work` is done.
    pub(super) fn alone<T>(&self, work: impl FnOnce() -> T) -> T {
        let _guard = self.machine.write().unwrap_or_else(PoisonError::into_inner);
        work()
    }
}

#[cfg(test)]
mod tests {
    use std::thread;

    use super::*;

    #[test]
    fn both_sides_of_an_overlap_learn_of_it() {
        let lock = MachineLock::new();
        assert_eq!(lock.shared(|| ()), ((), false));
        let inner = || thread::scope(|scope| scope.spawn(|| lock.shared(|| ())).join().unwrap());
        assert_eq!(lock.shared(inner), (((), true), true));
        assert_eq!(lock.shared(|| ()), ((), false));
    }

    #[test]
    fn work_done_alone_keeps_the_rest_out() {
        let lock = MachineLock::new();
        assert!(lock.alone(|| lock.machine.try_read().is_err()));
        assert!(lock.shared(|| lock.machine.try_write().is_err()).0);
    }
}
