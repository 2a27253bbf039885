use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

/// Sources of so many parts each. `work` sees every part, which is then its own output.
struct Parts<F> {
    lengths: Vec<u64>,
    work: F,
}

impl<F: Fn(Part) + Sync> Stage for Parts<F> {
    type Worker = Part;
    type Source = Part;
    type Output = Part;

    fn worker(&self) -> Part {
        (0, 0)
    }

    fn open(&self, _: &mut Part, index: usize) -> Part {
        (index, 0)
    }

    fn read(&self, worker: &mut Part, (index, part): Part) -> Option<Part> {
        *worker = (index, part);
        (part + 1 < self.lengths[index]).then_some((index, part + 1))
    }

    fn process(&self, worker: &mut Part) -> Part {
        (self.work)(*worker);
        *worker
    }
}

impl<F: Fn(Part) + Sync> Parts<F> {
    fn run(
        &self,
        jobs: usize,
        window: usize,
        sink: impl FnMut(Part) -> Result<Flow> + Send,
    ) -> Result<()> {
        Pipeline { jobs, sources: self.lengths.len(), window }.run(self, sink)
    }

    fn assert_delivered_in_order(&self, jobs: usize, window: usize) {
        let mut delivered = Vec::new();
        let collect = |part| {
            delivered.push(part);
            Ok(Flow::Continue(()))
        };
        self.run(jobs, window, collect).unwrap();
        let sources = self.lengths.iter().enumerate();
        let all = sources.flat_map(|(index, &length)| (0..length).map(move |part| (index, part)));
        assert_eq!(delivered, all.collect::<Vec<_>>());
    }
}

/// A count that a thread can wait for.
#[derive(Default)]
struct Count(Mutex<usize>, Condvar);

impl Count {
    fn add(&self) {
        *self.0.lock().unwrap() += 1;
        self.1.notify_all();
    }

    fn wait_for(&self, wanted: usize) {
        let (count, patience) = (self.0.lock().unwrap(), Duration::from_secs(60));
        let (count, _) = self.1.wait_timeout_while(count, patience, |n| *n < wanted).unwrap();
        assert!(*count >= wanted, "the other threads stopped at {count} of {wanted}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_part_is_delivered_once_and_in_order(
        lengths in prop::collection::vec(1..100_u64, 0..12),
        jobs in 1..6_usize,
        window in 0..20_usize,
    ) {
        let work = |(_, part): Part| if part % 16 == 0 { std::thread::yield_now() };
        Parts { lengths, work }.assert_delivered_in_order(jobs, window);
    }
}

#[test]
fn a_slow_part_does_not_idle_the_other_threads() {
    for lengths in [vec![1000], vec![1; 1000], vec![250; 4]] {
        let done = Count::default();
        let work = |part| if part == (0, 0) { done.wait_for(999) } else { done.add() };
        Parts { lengths, work }.assert_delivered_in_order(2, 1000);
    }
}

#[test]
fn the_window_bounds_what_waits_for_a_slow_part() {
    let (jobs, window) = (4, 100);
    for lengths in [vec![5000], vec![1; 5000]] {
        let (done, begun, delivered) = (Count::default(), AtomicUsize::new(0), AtomicUsize::new(0));
        let work = |part| {
            let waiting = (begun.fetch_add(1, SeqCst) + 1).saturating_sub(delivered.load(SeqCst));
            assert!(waiting <= window + HEAD_START as usize + jobs, "{waiting} parts wait");
            if part == (0, 0) { done.wait_for(window) } else { done.add() }
        };
        let count = |_| {
            delivered.fetch_add(1, SeqCst);
            Ok(Flow::Continue(()))
        };
        Parts { lengths, work }.run(jobs, window, count).unwrap();
        assert_eq!(delivered.into_inner(), 5000);
    }
}

#[test]
fn a_sink_that_breaks_or_fails_ends_an_endless_source() {
    let endless = Parts { lengths: vec![u64::MAX], work: |_| {} };
    for jobs in [1, 4] {
        let mut last = (0, 0);
        let stop = |part| {
            last = part;
            Ok(if part == (0, 9) { Flow::Break(()) } else { Flow::Continue(()) })
        };
        endless.run(jobs, 8, stop).unwrap();
        assert_eq!(last, (0, 9));

        let failure = endless.run(jobs, 8, |(_, part)| anyhow::bail!("failed at {part}"));
        assert_eq!(failure.unwrap_err().to_string(), "failed at 0");
    }
}

#[test]
fn a_panic_reaches_the_caller_and_leaves_no_thread_waiting() {
    for (bad_work, bad_delivery) in [(5, u64::MAX), (u64::MAX, 5)] {
        let work = |(_, part): Part| assert_ne!(part, bad_work);
        let sink = |(_, part): Part| {
            assert_ne!(part, bad_delivery);
            Ok(Flow::Continue(()))
        };
        let endless = Parts { lengths: vec![u64::MAX], work };
        assert!(catch_unwind(AssertUnwindSafe(|| endless.run(4, 8, sink))).is_err());
    }
}
