//! Works through numbered sources on many threads, and delivers the results in order.
//!
//! A thread takes a source, reads its next part, and puts the source back before it works on that
//! part, so that the next thread can read on. Finished results wait in a bounded buffer, the
//! window, until all before them are delivered. The other threads can thus run far ahead of a slow
//! part without using ever more memory.
//!
//! rayon's parallel iterators offer neither the order nor the bound, which streaming output needs.

use std::collections::VecDeque;
use std::panic::resume_unwind;
use std::thread::{self, Builder};

use anyhow::{Result, anyhow};
use parking_lot::{Condvar, Mutex, MutexGuard};

/// How many parts of the earliest source may be under way, even when the window is full.
const HEAD_START: u64 = 64;

/// The work that a pipeline does.
pub(crate) trait Stage: Sync {
    /// One thread's own memory, which holds a part between `read` and `process`.
    type Worker;
    type Source: Send;
    type Output: Send;

    fn worker(&self) -> Self::Worker;

    fn open(&self, worker: &mut Self::Worker, index: usize) -> Self::Source;

    /// Takes in the next part, and gives the source back if it has more.
    fn read(&self, worker: &mut Self::Worker, source: Self::Source) -> Option<Self::Source>;

    /// Comes after each `read`, once other threads can read on. If it returns true, the worker may
    /// read another part, of any source, before it processes those that it holds.
    fn wants_more(&self, _worker: &mut Self::Worker) -> bool {
        false
    }

    /// Gives the output of the earliest part that the worker holds.
    fn process(&self, worker: &mut Self::Worker) -> Self::Output;

    /// How much of the window an output takes while it waits.
    fn weight(_output: &Self::Output) -> usize {
        1
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Pipeline {
    pub(crate) jobs: usize,
    pub(crate) sources: usize,
    /// The most weight that may wait for an earlier output.
    pub(crate) window: usize,
}

/// Whether a sink wants more.
pub(crate) type Flow = std::ops::ControlFlow<()>;

/// The default number of jobs.
pub(crate) fn all_cores() -> usize {
    thread::available_parallelism().map_or(1, usize::from)
}

/// Runs `work(0)`, `work(1)` and so on, each on a thread of its own. If the system does not give
/// that many threads, none of the work is done.
pub(crate) fn on_threads<T: Send>(jobs: usize, work: impl Fn(usize) -> T + Sync) -> Result<Vec<T>> {
    let have_all_started = Mutex::new(false);
    let work_once_all_have_started = &|index| {
        let may_work = *have_all_started.lock();
        may_work.then(|| work(index))
    };
    thread::scope(|scope| {
        let mut starting = have_all_started.lock();
        let threads = (0..jobs)
            .map(|index| {
                Builder::new().spawn_scoped(scope, move || work_once_all_have_started(index))
            })
            .collect::<Result<Vec<_>, _>>()
            .map_err(|cause| anyhow!("cannot start {jobs} threads: {cause}"))?;
        *starting = true;
        drop(starting);
        let outcomes = threads.into_iter().map(|thread| thread.join());
        Ok(outcomes
            .filter_map(|outcome| outcome.unwrap_or_else(|panic| resume_unwind(panic)))
            .collect())
    })
}

impl Pipeline {
    /// Gives `sink` every output in order, until it breaks or fails.
    pub(crate) fn run<S: Stage>(
        self,
        stage: &S,
        sink: impl FnMut(S::Output) -> Result<Flow> + Send,
    ) -> Result<()> {
        let shared = Shared {
            pipeline: self,
            state: Mutex::new(State::new()),
            changed: Condvar::new(),
            sink: Mutex::new((sink, Ok(()))),
        };
        if self.jobs <= 1 {
            shared.work(stage);
        } else {
            on_threads(self.jobs, |_| shared.work(stage))?;
        }
        shared.sink.into_inner().1
    }

    /// Like [`Self::run`], for sources of one part each: `sink` gets `work(0)`, `work(1)` and so
    /// on.
    pub(crate) fn map<O: Send>(
        self,
        work: impl Fn(usize) -> O + Sync,
        sink: impl FnMut(O) -> Result<Flow> + Send,
    ) -> Result<()> {
        self.map_with(|| (), |(), index| work(index), sink)
    }

    /// Like [`Self::map`], where each thread keeps a `memory` from one source to the next.
    pub(crate) fn map_with<M, O: Send>(
        self,
        memory: impl Fn() -> M + Sync,
        work: impl Fn(&mut M, usize) -> O + Sync,
        sink: impl FnMut(O) -> Result<Flow> + Send,
    ) -> Result<()> {
        let work = &work;
        let sink = &Mutex::new(sink);
        self.run_map(&Map(&|| {
            let mut memory = memory();
            Box::new(move |index| {
                let output = work(&mut memory, index);
                Box::new(move || (*sink.lock())(output))
            })
        }))
    }

    fn run_map(self, map: &Map) -> Result<()> {
        Self { jobs: self.jobs.min(self.sources), ..self }.run(map, |delivery| delivery())
    }
}

/// `work(0)` to `work(count - 1)`, worked out on up to `jobs` threads.
pub(crate) fn in_parallel<O: Send>(
    jobs: usize,
    count: usize,
    work: impl Fn(usize) -> O + Sync,
) -> Result<Vec<O>> {
    let mut outputs = Vec::with_capacity(count);
    Pipeline { jobs, sources: count, window: usize::MAX }.map(work, |output| {
        outputs.push(output);
        Ok(Flow::Continue(()))
    })?;
    Ok(outputs)
}

/// The stage of [`Pipeline::map_with`], as what makes each thread's [`Work`]. The boxes hide the
/// callers' types, so that all of them share one compiled copy of the pipeline.
struct Map<'a>(&'a (dyn Fn() -> Work<'a> + Sync));

/// Works on the source with this number.
type Work<'a> = Box<dyn FnMut(usize) -> Delivery<'a> + 'a>;

/// Hands one output to the sink.
type Delivery<'a> = Box<dyn FnOnce() -> Result<Flow> + Send + 'a>;

impl<'a> Stage for Map<'a> {
    type Worker = (Work<'a>, usize);
    type Source = usize;
    type Output = Delivery<'a>;

    fn worker(&self) -> Self::Worker {
        (self.0(), 0)
    }

    fn open(&self, _: &mut Self::Worker, index: usize) -> usize {
        index
    }

    fn read(&self, (_, held): &mut Self::Worker, index: usize) -> Option<usize> {
        *held = index;
        None
    }

    fn process(&self, (work, held): &mut Self::Worker) -> Delivery<'a> {
        work(*held)
    }
}

/// A source's number, and a part's number in it.
type Part = (usize, u64);

/// Values in the order of their parts. They arrive nearly in order, and leave from the front.
struct ByPart<T>(VecDeque<(Part, T)>);

impl<T> ByPart<T> {
    fn insert(&mut self, part: Part, value: T) {
        let index = self.0.partition_point(|(other, _)| *other < part);
        self.0.insert(index, (part, value));
    }

    fn first(&self) -> Option<Part> {
        self.0.front().map(|&(part, _)| part)
    }

    /// Removes the first value, if it is that of `part`.
    fn take_first(&mut self, part: Part) -> Option<T> {
        self.0.pop_front_if(|(first, _)| *first == part).map(|(_, value)| value)
    }
}

struct Shared<S: Stage, F> {
    pipeline: Pipeline,
    state: Mutex<State<S>>,
    changed: Condvar,
    sink: Mutex<(F, Result<()>)>,
}

struct State<S: Stage> {
    unopened: usize,
    /// Open sources that nobody is reading, by their next part.
    parked: ByPart<S::Source>,
    being_read: usize,
    /// Outputs that await their turn, each with the part that follows it.
    finished: ByPart<(S::Output, Part)>,
    held_weight: usize,
    next_to_deliver: Part,
    delivering: bool,
    stopped: bool,
}

impl<S: Stage> State<S> {
    fn new() -> Self {
        Self {
            unopened: 0,
            parked: ByPart(VecDeque::new()),
            being_read: 0,
            finished: ByPart(VecDeque::new()),
            held_weight: 0,
            next_to_deliver: (0, 0),
            delivering: false,
            stopped: false,
        }
    }
}

impl<S: Stage, F: FnMut(S::Output) -> Result<Flow>> Shared<S, F> {
    fn work(&self, stage: &S) {
        let _guard = OnPanic(|| self.update(|state| state.stopped = true));
        let mut worker = stage.worker();
        // The parts that the worker has read, each with the part that follows it.
        let mut held = Vec::new();
        loop {
            // Other threads may be waiting for the parts that are held, so then it must not wait.
            while let Some(((index, part), source)) = self.take(held.is_empty()) {
                let source = source.unwrap_or_else(|| stage.open(&mut worker, index));
                let rest = stage.read(&mut worker, source);
                let following = if rest.is_some() { (index, part + 1) } else { (index + 1, 0) };
                self.update(|state| {
                    state.being_read -= 1;
                    if let Some(source) = rest {
                        state.parked.insert(following, source);
                    }
                });
                held.push(((index, part), following));
                if !stage.wants_more(&mut worker) {
                    break;
                }
            }
            if held.is_empty() {
                return;
            }
            for (part, following) in held.drain(..) {
                self.deliver(part, stage.process(&mut worker), following);
            }
        }
    }

    /// The earliest part that can be read, with its source if that is open. It is `None` at the end,
    /// and also in place of a wait unless the thread `may_wait`.
    fn take(&self, may_wait: bool) -> Option<(Part, Option<S::Source>)> {
        let mut state = self.lock();
        loop {
            let unopened = (state.unopened < self.pipeline.sources).then_some((state.unopened, 0));
            let earliest = state.parked.first().or(unopened);
            if state.stopped || earliest.is_none() && state.being_read == 0 {
                return None;
            }
            let (head, head_part) = state.next_to_deliver;
            let has_room = state.held_weight < self.pipeline.window;
            if let Some(part) =
                earliest.filter(|&part| has_room || part < (head, head_part + HEAD_START))
            {
                let source = state.parked.take_first(part);
                state.unopened += usize::from(source.is_none());
                state.being_read += 1;
                return Some((part, source));
            }
            if !may_wait {
                return None;
            }
            self.changed.wait(&mut state);
        }
    }

    /// Hands in an output, and delivers all that are due unless another thread is doing so.
    fn deliver(&self, part: Part, output: S::Output, following: Part) {
        let mut state = self.lock();
        state.held_weight += S::weight(&output);
        state.finished.insert(part, (output, following));
        if std::mem::replace(&mut state.delivering, true) {
            return;
        }
        while !state.stopped
            && let due = state.next_to_deliver
            && let Some((output, following)) = state.finished.take_first(due)
        {
            state.held_weight -= S::weight(&output);
            state.next_to_deliver = following;
            self.release(state);
            let (sink, outcome) = &mut *self.sink.lock();
            let flow = sink(output).unwrap_or_else(|error| {
                *outcome = Err(error);
                Flow::Break(())
            });
            state = self.lock();
            state.stopped |= flow.is_break();
        }
        state.delivering = false;
        self.release(state);
    }

    fn lock(&self) -> MutexGuard<'_, State<S>> {
        self.state.lock()
    }

    fn update(&self, change: impl FnOnce(&mut State<S>)) {
        let mut state = self.lock();
        change(&mut state);
        self.release(state);
    }

    /// Unlocks the state, and wakes any threads that wait for a change.
    fn release(&self, state: MutexGuard<'_, State<S>>) {
        drop(state);
        self.changed.notify_all();
    }
}

/// Keeps the other threads from waiting for one that is unwinding.
struct OnPanic<F: Fn()>(F);

impl<F: Fn()> Drop for OnPanic<F> {
    fn drop(&mut self) {
        if thread::panicking() {
            self.0();
        }
    }
}

#[cfg(test)]
mod tests {
    use std::panic::{AssertUnwindSafe, catch_unwind};
    use std::sync::atomic::AtomicUsize;
    use std::sync::atomic::Ordering::SeqCst;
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
            let all =
                sources.flat_map(|(index, &length)| (0..length).map(move |part| (index, part)));
            assert_eq!(delivered, all.collect::<Vec<_>>());
        }
    }

    /// A count that a thread can wait for.
    #[derive(Default)]
    struct Count(Mutex<usize>, Condvar);

    impl Count {
        fn add(&self) {
            *self.0.lock() += 1;
            self.1.notify_all();
        }

        fn wait_for(&self, wanted: usize) {
            let mut count = self.0.lock();
            let timeout = Duration::from_secs(60);
            self.1.wait_while_for(&mut count, |n| *n < wanted, timeout);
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
        let jobs = 4;
        let window = 100;
        for lengths in [vec![5000], vec![1; 5000]] {
            let done = Count::default();
            let begun = AtomicUsize::new(0);
            let delivered = AtomicUsize::new(0);
            let work = |part| {
                let waiting =
                    (begun.fetch_add(1, SeqCst) + 1).saturating_sub(delivered.load(SeqCst));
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
}
