//! The search itself, which every thread runs on one shared population.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use anyhow::Result;
use parking_lot::Mutex;

use super::inputs::{Hunt, Start};
use super::meter::{Cost, Measurement, Meter};
use crate::generators::StableRng;
use crate::search::Failure;
use crate::support::deadline;
use crate::support::order::Order;
use crate::task::Cases;

/// Once every family has had a turn, generated cases get this share of the time, unless there have
/// been this many sooner.
const GENERATING_SHARE: f64 = 0.25;
const MAX_GENERATED: u64 = 400;

/// A case that seems slower than its rival is measured this many times more before it is believed.
const REMEASUREMENTS: usize = 2;

/// A time from this long on is not much changed by noise.
const STEADY_TIME: Duration = Duration::from_millis(20);
/// A time-out is confirmed by this many more in a row.
const CONFIRMING_TIME_OUTS: usize = 2;

/// A parent is measured again after about this many of its children, in case it was only lucky.
const CHILDREN_A_REMEASUREMENT: usize = 16;

/// An edited text may grow to this many bytes.
const MAX_TEXT_BYTES: usize = 4 << 20;

/// What ends a hunt before its time.
pub(super) enum Discovery {
    TimeOut(Cases),
    Failure(Box<Failure>),
}

/// What the threads of a hunt share.
pub(super) struct Climb<'a> {
    pub(super) hunt: &'a Hunt<'a>,
    began: Instant,
    population: Mutex<Population>,
    pub(super) discovery: Mutex<Option<Discovery>>,
    /// How many cases have been generated, and how many measured, changed ones included.
    pub(super) generated: AtomicU64,
    pub(super) measured: AtomicU64,
    pub(super) unchecked: AtomicU64,
}

impl<'a> Climb<'a> {
    pub(super) fn new(hunt: &'a Hunt<'a>) -> Self {
        Self {
            hunt,
            began: Instant::now(),
            population: Mutex::default(),
            discovery: Mutex::default(),
            generated: AtomicU64::new(0),
            measured: AtomicU64::new(0),
            unchecked: AtomicU64::new(0),
        }
    }

    pub(super) fn meter(&self) -> Meter<'_> {
        Meter::new(&self.hunt.tester, self.hunt.time_limit, self.hunt.is_ratio, &self.unchecked)
    }

    /// The share of the hunt's time that has passed.
    pub(super) fn done(&self) -> f64 {
        self.began.elapsed().div_duration_f64(self.hunt.time)
    }

    /// How many of the families and the other extremes have not had a turn.
    pub(super) fn untried_extremes(&self) -> u64 {
        let Start::Families(_, extremes) = &self.hunt.start else { return 0 };
        extremes.count().saturating_sub(self.generated.load(Ordering::Relaxed))
    }

    /// The cost of the slowest input so far, and that of the slowest generated one.
    pub(super) fn best_costs(&self) -> Option<(Cost, Cost)> {
        let population = self.population.lock();
        Some((population.members().first()?.cost, population.slowest_generated.as_ref()?.cost))
    }

    /// When the search ends. The rest of the time is for measuring the slowest cases again.
    pub(super) fn end(&self) -> Instant {
        let slowest =
            self.population.lock().members().first().map_or(Duration::ZERO, |best| best.cost.time);
        self.began + self.hunt.time - (4 * slowest).min(self.hunt.time / 4)
    }

    /// Searches until the time is up, something is discovered or `after_step` returns false.
    pub(super) fn run(&self, thread: u64, after_step: impl Fn() -> bool) -> Result<()> {
        let mut rng = StableRng::new(!self.hunt.seed, thread);
        let mut meter = self.meter();
        while self.discovery.lock().is_none()
            && !deadline::is_cut_short()
            && Instant::now() < self.end()
            && after_step()
        {
            let generated = self.generated.load(Ordering::Relaxed);
            let has_more =
                !matches!(&self.hunt.start, Start::Tests(tests) if generated >= tests.len() as u64);
            let is_generating = self.untried_extremes() > 0
                || has_more && self.done() < GENERATING_SHARE && generated < MAX_GENERATED;
            let parents = self.population.lock().parents(&mut rng, self.done());
            let parents = parents.filter(|_| !is_generating && self.hunt.mutator.is_some());
            deadline::until(Some(self.began + self.hunt.time), || match parents {
                Some((parent, other)) => self.try_child(&mut meter, &mut rng, &parent, &other),
                None if has_more => self.try_generated(&mut meter),
                // Other threads are still measuring the last tests.
                None => {
                    std::thread::sleep(STEADY_TIME);
                    Ok(())
                }
            })?;
        }
        Ok(())
    }

    /// What [`Self::measure_finalists`] returns, but from the measurements so far.
    pub(super) fn slowest_so_far(&self) -> Option<(Cases, Cost, Cost)> {
        let population = self.population.lock();
        let slowest = population.members().first()?;
        let generated = population.slowest_generated.as_ref()?;
        Some((slowest.input.as_ref().clone(), slowest.cost, generated.cost))
    }

    /// Measures the slowest few cases afresh, in turns and with nothing else running, so that a
    /// figure that was only lucky is not the one that is reported. Returns the slowest, its cost,
    /// and the cost of the slowest generated case.
    pub(super) fn measure_finalists(&self) -> Result<Option<(Cases, Cost, Cost)>> {
        let population = self.population.lock();
        let Some(generated) = &population.slowest_generated else { return Ok(None) };
        let mut finalists = Vec::new();
        for candidate in
            std::iter::once(generated).chain(population.members().iter().take(FINALISTS))
        {
            finalists.push((candidate.input.as_ref().clone(), None::<Cost>));
        }
        let began = Instant::now();
        let mut meter = self.meter();
        let count = finalists.len();
        for turn in 0..FINAL_ROUNDS * count {
            if turn >= 2 && began.elapsed() > FINAL_TIME {
                break;
            }
            let (input, cost) = &mut finalists[turn % count];
            let measured = self.measure(&mut meter, input, false)?;
            *cost = measured.into_iter().chain(*cost).reduce(Cost::min);
        }
        let generated = finalists.first().and_then(|(_, cost)| *cost);
        let measured = finalists.into_iter().filter_map(|(input, cost)| Some((input, cost?)));
        let slowest = measured.max_by(|(_, a), (_, b)| a.score().total_cmp(&b.score()));
        Ok(slowest.zip(generated).map(|((input, cost), generated)| (input, cost, generated)))
    }

    fn try_generated(&self, meter: &mut Meter) -> Result<()> {
        let number = self.generated.fetch_add(1, Ordering::Relaxed);
        let input = self.hunt.starting_input(number)?;
        let rival = self.population.lock().score_to_beat();
        if let Some((input, cost)) = self.cost_above(meter, input, rival)? {
            self.population.lock().add_generated(Candidate { input, cost, lineage: number });
        }
        Ok(())
    }

    fn try_child(
        &self,
        meter: &mut Meter,
        rng: &mut StableRng,
        parent: &Candidate,
        other: &Candidate,
    ) -> Result<()> {
        let Some(mutator) = &self.hunt.mutator else { return Ok(()) };
        let size = parent.input.largest_size().amount();
        let max_size = match self.hunt.start {
            Start::Families(..) => usize::MAX,
            // The user has chosen the size.
            Start::Generator(_) => size,
            Start::Tests(_) => size.max(MAX_TEXT_BYTES),
        };
        // An input may have to hold many cases, and one of each is enough to go on from.
        let [first, second] = [parent, other].map(|it| it.input.resized(1));
        let Some(child) = mutator.read().mutated(&first, &second, max_size, rng) else {
            return Ok(());
        };
        let input = self.hunt.input_of(&child.cases)?;
        mutator.write().learn(&child.choices, input.is_some());
        let agreement = &self.hunt.tester.agreement;
        match self.cost_above(meter, input, parent.cost.score()) {
            Ok(Some((input, cost))) => {
                self.population.lock().add(Candidate { input, cost, lineage: parent.lineage })
            }
            Ok(None) if rng.one_in(CHILDREN_A_REMEASUREMENT) => {
                if let Some(cost) = self.measure(meter, &parent.input, false)? {
                    self.population.lock().correct(&parent.input, cost);
                }
            }
            Ok(None) => {}
            Err(error) if first.format().has_cases() => return Err(error),
            Err(error) => agreement.note(agreement.doubt_of(error, &child.cases, 0)?),
        }
        Ok(())
    }

    /// `input` with its cost, if there is one and its score is above `rival` every time that it is
    /// measured.
    fn cost_above(
        &self,
        meter: &mut Meter,
        input: Option<Cases>,
        rival: f64,
    ) -> Result<Option<(Arc<Cases>, Cost)>> {
        let Some(input) = input else { return Ok(None) };
        self.measured.fetch_add(1, Ordering::Relaxed);
        let mut cost = self.measure(meter, &input, true)?;
        for _ in 0..REMEASUREMENTS {
            // Near the end a second look would overrun the time, and the final rounds give it one.
            // A slow case must not get one while families wait for their turn.
            let has_time = |cost: &Cost| {
                Instant::now() < self.end()
                    && (cost.time < STEADY_TIME || self.untried_extremes() == 0)
            };
            let Some(so_far) = cost.filter(|cost| cost.score() > rival && has_time(cost)) else {
                break;
            };
            cost = self.measure(meter, &input, false)?.map(|again| so_far.min(again));
        }
        Ok(cost.filter(|cost| cost.score() > rival).map(|cost| (Arc::new(input), cost)))
    }

    /// Measures `input` once. A failure, or a time-out that repeats, becomes the hunt's discovery.
    pub(super) fn measure(
        &self,
        meter: &mut Meter,
        input: &Cases,
        is_checked: bool,
    ) -> Result<Option<Cost>> {
        for _ in 0..=CONFIRMING_TIME_OUTS {
            if self.discovery.lock().is_some() {
                return Ok(None);
            }
            match meter.measure(input, is_checked)? {
                Measurement::Cost(cost) => return Ok(Some(cost)),
                Measurement::Refused => return Ok(None),
                Measurement::Failure(failure) => {
                    return Ok(self.discover(Discovery::Failure(failure)));
                }
                Measurement::TimeOut => {}
            }
        }
        let tester = &self.hunt.tester;
        if let Some(hunted) = tester.contestants[0].program()
            && let Some(doubt) = tester.agreement.check(input, 0, hunted.program(), None)?
        {
            tester.agreement.note(doubt);
            return Ok(None);
        }
        Ok(self.discover(Discovery::TimeOut(input.clone())))
    }

    fn discover(&self, discovery: Discovery) -> Option<Cost> {
        self.discovery.lock().get_or_insert(discovery);
        None
    }
}

/// How many cases are climbed from. More than one keeps the hunt from staying on the first hill.
const SIZE: usize = 6;

#[derive(Clone)]
pub(super) struct Candidate {
    input: Arc<Cases>,
    pub(super) cost: Cost,
    /// The number of the generated case that it descends from.
    lineage: u64,
}

/// At most one case of each lineage, the slowest first.
#[derive(Default)]
pub(super) struct Population {
    members: Vec<Candidate>,
    /// The slowest of the generated cases, as it was before any change.
    slowest_generated: Option<Candidate>,
}

impl Population {
    pub(super) fn members(&self) -> &[Candidate] {
        &self.members
    }

    /// The score that a newly generated case must beat to be kept.
    fn score_to_beat(&self) -> f64 {
        self.members.get(SIZE - 1).map_or(0.0, |last| last.cost.score())
    }

    fn add_generated(&mut self, candidate: Candidate) {
        if self
            .slowest_generated
            .as_ref()
            .is_none_or(|slowest| slowest.cost.score() < candidate.cost.score())
        {
            self.slowest_generated = Some(candidate.clone());
        }
        self.add(candidate);
    }

    /// Keeps `candidate` unless its lineage has a slower case.
    pub(super) fn add(&mut self, candidate: Candidate) {
        match self.members.iter_mut().find(|member| member.lineage == candidate.lineage) {
            Some(member) if member.cost.score() > candidate.cost.score() => return,
            Some(member) => *member = candidate,
            None => self.members.push(candidate),
        }
        self.sort();
    }

    /// Takes in a further measurement of `input`, if it is still a member.
    pub(super) fn correct(&mut self, input: &Arc<Cases>, cost: Cost) {
        let all = self.members.iter_mut().chain(&mut self.slowest_generated);
        all.filter(|member| Arc::ptr_eq(&member.input, input))
            .for_each(|member| member.cost = member.cost.min(cost));
        self.sort();
    }

    /// A case to change, and another to borrow from. The more of the hunt is `done`, from 0 to 1,
    /// the likelier the first is the slowest.
    pub(super) fn parents(&self, rng: &mut StableRng, done: f64) -> Option<(Candidate, Candidate)> {
        let is_slowest = (rng.below(100) as f64) < 30.0 + 70.0 * done;
        let first = if is_slowest { 0 } else { rng.below(self.members.len()) };
        Some((
            self.members.get(first)?.clone(),
            self.members[rng.below(self.members.len())].clone(),
        ))
    }

    fn sort(&mut self) {
        self.members.order_by(|a, b| b.cost.score().total_cmp(&a.cost.score()));
        self.members.truncate(SIZE);
    }
}

/// The final measurement takes this many rounds, or as many as fit into this time.
const FINAL_ROUNDS: usize = 9;

const FINAL_TIME: Duration = Duration::from_millis(700);

/// How many of the slowest cases are in it, beside the slowest generated one.
const FINALISTS: usize = 3;
