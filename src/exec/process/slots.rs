//! Keeps several pools of threads from running more programs at once than there are jobs.

use parking_lot::{Condvar, Mutex};

/// How many more programs may start now.
static FREE: Mutex<usize> = Mutex::new(usize::MAX);
static FREED: Condvar = Condvar::new();

/// From now on at most `count` programs run at once. Call it before any has started.
pub(crate) fn limit_running_programs(count: usize) {
    *FREE.lock() = count;
}

/// The right to run one program, until it is dropped.
pub(super) struct Slot(());

impl Slot {
    pub(super) fn wait() -> Self {
        let mut free = FREE.lock();
        FREED.wait_while(&mut free, |free| *free == 0);
        *free -= 1;
        Self(())
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        *FREE.lock() += 1;
        FREED.notify_one();
    }
}
