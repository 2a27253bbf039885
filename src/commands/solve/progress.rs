//! Watches a run: it shows how far the run has got, and measures how much of its work only one
//! thread can do at a time.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::time::{Duration, Instant};

use indicatif::ProgressBar;
use parking_lot::Mutex;

use crate::input::corpus::Input;
use crate::support::units::{counted, duration, printable};

const REDRAW_INTERVAL: Duration = Duration::from_millis(100);

/// The progress bar names a case that has been running for this long.
const SLOW_CASE: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(super) struct Progress {
    /// The cases whose rows are written.
    cases: AtomicU64,
    bytes: AtomicU64,
    workers: Mutex<Vec<Observation>>,
}

/// The case that one worker is solving. It has a cache line of its own, so setting it is nearly
/// free. The worker does not read a clock for it: whoever looks notes how long it stays the same.
#[derive(Default)]
#[repr(align(128))]
pub(super) struct CurrentCase {
    input: AtomicUsize,
    /// From 1, and 0 while the worker solves nothing.
    case: AtomicU64,
}

struct Observation {
    current: Arc<CurrentCase>,
    /// The input and case at the last look, and when they were first seen.
    seen: Option<((usize, u64), Instant)>,
}

#[derive(Debug, PartialEq, Eq)]
struct RunningCase {
    /// The number of its input in the corpus.
    input: usize,
    case: u64,
    time: Duration,
}

impl Progress {
    /// Does `work` while another thread redraws the `bar`, so that it moves even when no case
    /// finishes.
    pub(super) fn show_during<T>(
        &self,
        bar: Option<&ProgressBar>,
        inputs: &[Input],
        work: impl FnOnce() -> T,
    ) -> T {
        let Some(bar) = bar else { return work() };
        let working = Mutex::new(());
        std::thread::scope(|scope| {
            let _until_the_end = working.lock();
            // Without a thread there is no bar, which is no reason to stop.
            let _ = std::thread::Builder::new().spawn_scoped(scope, || {
                while working.try_lock_for(REDRAW_INTERVAL).is_none() {
                    bar.set_prefix(self.slow_case(inputs).unwrap_or_default());
                    bar.set_message(format!("{}, ", counted(self.cases.load(Relaxed), "case")));
                    bar.set_position(self.bytes());
                }
            });
            work()
        })
    }

    fn slow_case(&self, inputs: &[Input]) -> Option<String> {
        let RunningCase { input, case, time } = self.longest_running(Instant::now())?;
        let file = inputs[input].name();
        let seconds = time.as_secs();
        (time >= SLOW_CASE)
            .then(|| format!("still solving {}, case {case}, after {seconds} s", printable(&file)))
    }

    /// The bytes of input behind the rows that this run has written.
    pub(super) fn bytes(&self) -> u64 {
        self.bytes.load(Relaxed)
    }

    /// The case that has been running longest, counted from the first call that saw it.
    fn longest_running(&self, now: Instant) -> Option<RunningCase> {
        let observe = |Observation { current, seen }: &mut Observation| {
            let place @ (input, case) = (current.input.load(Relaxed), current.case.load(Relaxed));
            seen.take_if(|(earlier, _)| *earlier != place);
            let (_, since) = seen.get_or_insert((place, now));
            (case > 0).then(|| RunningCase { input, case, time: now - *since })
        };
        self.workers.lock().iter_mut().filter_map(observe).max_by_key(|running| running.time)
    }

    pub(super) fn advance(&self, all_cases: u64, more_bytes: u64) {
        self.cases.store(all_cases, Relaxed);
        self.bytes.fetch_add(more_bytes, Relaxed);
    }

    pub(super) fn add_worker(&self) -> Arc<CurrentCase> {
        let current = Arc::<CurrentCase>::default();
        self.workers.lock().push(Observation { current: current.clone(), seen: None });
        current
    }
}

impl CurrentCase {
    #[inline]
    pub(super) fn set(&self, input: usize, case: Option<u64>) {
        self.input.store(input, Relaxed);
        self.case.store(case.unwrap_or(0), Relaxed);
    }
}

#[derive(Clone, Copy)]
pub(super) enum Phase {
    /// Taking the next chunk from an input.
    Reading,
    /// All that a worker does with a chunk by itself.
    Parallel,
    /// Writing the results in order.
    Writing,
}

/// The nanoseconds that all threads together have spent in each [`Phase`]. By Amdahl's law, the
/// share that is not parallel limits what more cores can gain.
#[derive(Default)]
pub(super) struct Profile([AtomicU64; 3]);

impl Profile {
    /// The line that `--serial-share` prints.
    pub(super) fn serial_share(&self) -> String {
        let times @ [reading, _, writing] =
            self.0.each_ref().map(|nanoseconds| Duration::from_nanos(nanoseconds.load(Relaxed)));
        let all: Duration = times.iter().sum();
        let [serial, reading, writing] =
            [reading + writing, reading, writing].map(|time| 100.0 * time.div_duration_f64(all));
        let all = duration(all);
        format!(
            "serial share: {serial:.1}% of {all} (reading {reading:.1}%, writing {writing:.1}%)"
        )
    }
}

/// Does `work`, and counts its time if there is a `profile`.
pub(super) fn measure<T>(profile: Option<&Profile>, phase: Phase, work: impl FnOnce() -> T) -> T {
    let began = profile.map(|profile| (profile, Instant::now()));
    let result = work();
    if let Some((profile, began)) = began {
        profile.0[phase as usize].fetch_add(began.elapsed().as_nanos() as u64, Relaxed);
    }
    result
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_case_is_timed_for_as_long_as_its_worker_stays_on_it() {
        let progress = Progress::default();
        let began = Instant::now();
        let stuck = progress.add_worker();
        let quick = progress.add_worker();
        let after = |seconds| progress.longest_running(began + Duration::from_secs(seconds));
        assert_eq!(after(0), None);
        stuck.set(4, Some(17));
        for second in 1..=3 {
            quick.set(5, Some(second));
            after(second);
        }
        assert_eq!(
            after(3),
            Some(RunningCase { input: 4, case: 17, time: Duration::from_secs(2) })
        );
        stuck.set(4, None);
        assert_eq!(after(4), Some(RunningCase { input: 5, case: 3, time: Duration::from_secs(1) }));
    }
}
