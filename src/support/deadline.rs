//! A time limit for work on the current thread.
//!
//! The limit is kept in a thread-local variable, so that it reaches the inner loops of a solver
//! without being a parameter of the public `Solver` trait. Long loops call [`check`] about once a
//! millisecond or more often. Without a limit, that costs one load and no look at the clock.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

thread_local! {
    static DEADLINE: Cell<Option<Instant>> = const { Cell::new(None) };
}

static IS_CUT_SHORT: AtomicBool = AtomicBool::new(false);

/// Makes every deadline of every thread count as passed, from now on.
pub(crate) fn cut_short() {
    IS_CUT_SHORT.store(true, Ordering::Relaxed);
}

pub(crate) fn is_cut_short() -> bool {
    IS_CUT_SHORT.load(Ordering::Relaxed)
}

/// The deadline has passed, so the work was given up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("ran out of time")]
pub(crate) struct TimeUp;

/// Does `work`, in which [`check`] fails from `deadline` on. An earlier deadline stays in force.
pub(crate) fn until<T>(deadline: Option<Instant>, work: impl FnOnce() -> T) -> T {
    /// Puts the outer deadline back, even if `work` panics.
    struct Restore(Option<Instant>);

    impl Drop for Restore {
        fn drop(&mut self) {
            DEADLINE.set(self.0);
        }
    }

    let outer = Restore(DEADLINE.get());
    DEADLINE.set(outer.0.into_iter().chain(deadline).min());
    work()
}

/// This thread's deadline, if it has one.
pub(crate) fn current() -> Option<Instant> {
    DEADLINE.get()
}

/// Fails if this thread's deadline has passed.
#[inline]
pub(crate) fn check() -> Result<(), TimeUp> {
    match DEADLINE.get() {
        Some(deadline) if Instant::now() >= deadline || is_cut_short() => Err(TimeUp),
        _ => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn the_earlier_of_two_deadlines_holds_and_ends_with_its_work() {
        let past = Instant::now();
        let future = Instant::now() + Duration::from_secs(3600);
        assert_eq!(until(Some(future), check), Ok(()));
        assert_eq!(until(Some(future), || until(Some(past), check)), Err(TimeUp));
        assert_eq!(until(Some(past), || until(Some(future), check)), Err(TimeUp));
        assert_eq!(until(Some(past), || until(None, check)), Err(TimeUp));
        assert_eq!(check(), Ok(()));
    }
}
