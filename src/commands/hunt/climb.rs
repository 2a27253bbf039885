//! The search itself, which every thread runs on one shared population.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::{Duration, Instant};

use anyhow::Result;
use parking_lot::Mutex;

use super::inputs::Inputs;
use super::meter::{Cost, Measurement, Meter, Quarry};
use crate::generators::StableRng;
use crate::search::Failure;
use crate::support::deadline;
use crate::support::order::Order;
use crate::support::pipeline::on_threads;
use crate::task::{Cases, is_time_up};

/// How many cases are climbed from. More than one keeps the hunt from staying on the first hill.
const POPULATION: usize = 6;

/// At first, the slowest case is the next parent this often in 100 times. In the end it always is.
const FAVOURITE_PERCENT: f64 = 30.0;

/// Once every family has had a turn, inputs to start from get this share of the time, unless there
/// have been this many sooner.
const STARTING_SHARE: f64 = 0.25;
const MAX_STARTS: u64 = 400;

/// A case that seems slower than its rival is measured this many times more before it is believed.
const REMEASUREMENTS: usize = 2;

/// A time from this long on is not much changed by noise.
const STEADY_TIME: Duration = Duration::from_millis(20);

/// A time-out is confirmed by this many more in a row.
const CONFIRMING_TIME_OUTS: usize = 2;

/// A parent is measured again after about this many of its children, in case it was only lucky.
const CHILDREN_A_REMEASUREMENT: usize = 16;

/// The final measurement takes this many rounds, or as many as fit into this time.
const FINAL_ROUNDS: usize = 9;
const FINAL_TIME: Duration = Duration::from_millis(700);

/// How many of the slowest cases are in it, beside the slowest one to start from.
const FINALISTS: usize = 3;

/// What the threads of a hunt share.
pub(super) struct Climb<'a> {
    quarry: &'a Quarry<'a>,
    inputs: &'a Inputs,
    began: Instant,
    time: Duration,
    population: Mutex<Population>,
    pub(super) discovery: Mutex<Option<Discovery>>,
    /// How many inputs have been started from, and how many measured, changed ones included.
    pub(super) started: AtomicU64,
    pub(super) measured: AtomicU64,
}

/// What ends a hunt before its time.
pub(super) enum Discovery {
    TimeOut(Cases),
    Failure(Box<Failure>),
}

/// The result of a hunt that runs to its end.
pub(super) struct Slowest {
    pub(super) input: Arc<Cases>,
    pub(super) cost: Cost,
    /// The cost of the slowest input that the hunt started from.
    pub(super) at_first: Cost,
}

impl<'a> Climb<'a> {
    pub(super) fn new(quarry: &'a Quarry, inputs: &'a Inputs, time: Duration) -> Self {
        Self {
            quarry,
            inputs,
            began: Instant::now(),
            time,
            population: Mutex::default(),
            discovery: Mutex::default(),
            started: AtomicU64::new(0),
            measured: AtomicU64::new(0),
        }
    }

    /// The share of the hunt's time that has passed.
    pub(super) fn done(&self) -> f64 {
        self.began.elapsed().div_duration_f64(self.time)
    }

    /// How many of the families and the other extremes have not had a turn.
    pub(super) fn untried_extremes(&self) -> u64 {
        self.inputs.extreme_count().saturating_sub(self.started.load(Ordering::Relaxed))
    }

    pub(super) fn slowest_so_far(&self) -> Option<Slowest> {
        let population = self.population.lock();
        let Candidate { input, cost, .. } = population.members.first()?.clone();
        Some(Slowest { input, cost, at_first: population.slowest_start.as_ref()?.cost })
    }

    /// Climbs on `jobs` threads, until the time is up or something is discovered.
    pub(super) fn run(
        &self,
        seed: u64,
        jobs: usize,
        show_progress: impl Fn() + Sync,
    ) -> Result<()> {
        let has_trouble = AtomicBool::new(false);
        let is_over = || {
            has_trouble.load(Ordering::Relaxed)
                || self.discovery.lock().is_some()
                || deadline::is_cut_short()
                || Instant::now() >= self.end()
        };
        let climb = |thread| {
            let mut rng = StableRng::new(!seed, thread as u64);
            let mut meter = Meter::new(self.quarry);
            while !is_over() {
                show_progress();
                deadline::until(Some(self.began + self.time), || self.step(&mut meter, &mut rng))?;
            }
            Ok(())
        };
        let outcomes = on_threads(jobs, |thread| match climb(thread) {
            Err(error) if is_time_up(&error) => Ok(()),
            other => other.inspect_err(|_| has_trouble.store(true, Ordering::Relaxed)),
        })?;
        outcomes.into_iter().collect()
    }

    /// Measures the slowest few cases afresh, in turns and with nothing else running, so that a
    /// figure that was only lucky is not the one that is reported.
    pub(super) fn measure_finalists(&self) -> Result<Option<Slowest>> {
        let Population { members, slowest_start } = &*self.population.lock();
        let finalists: Vec<_> =
            slowest_start.iter().chain(members.iter().take(FINALISTS)).collect();
        let mut costs: Vec<Option<Cost>> = vec![None; finalists.len()];
        let began = Instant::now();
        let mut meter = Meter::new(self.quarry);
        for turn in 0..FINAL_ROUNDS * finalists.len() {
            if turn >= 2 && began.elapsed() > FINAL_TIME {
                break;
            }
            let index = turn % finalists.len();
            let measured = self.measure(&mut meter, &finalists[index].input, false)?;
            costs[index] = measured.into_iter().chain(costs[index]).reduce(Cost::min);
        }
        let Some(&Some(at_first)) = costs.first() else { return Ok(None) };
        let results = finalists.iter().zip(costs).filter_map(|(finalist, cost)| {
            Some(Slowest { input: finalist.input.clone(), cost: cost?, at_first })
        });
        Ok(results.max_by(|a, b| a.cost.score().total_cmp(&b.cost.score())))
    }

    /// When the search ends. The rest of the time is for measuring the slowest cases again.
    fn end(&self) -> Instant {
        let slowest = self.slowest_so_far().map_or(Duration::ZERO, |it| it.cost.time);
        self.began + self.time - (4 * slowest).min(self.time / 4)
    }

    /// Tries one input: a new one to start from, or an edit of a slow one.
    fn step(&self, meter: &mut Meter, rng: &mut StableRng) -> Result<()> {
        let started = self.started.load(Ordering::Relaxed);
        let has_more = started < self.inputs.start_count();
        let is_starting = self.untried_extremes() > 0
            || has_more && self.done() < STARTING_SHARE && started < MAX_STARTS;
        let parents = self.population.lock().parents(rng, self.done());
        match parents.filter(|_| !is_starting && self.inputs.edited_origin().is_some()) {
            Some([parent, other]) => self.try_child(meter, rng, &parent, &other)?,
            None if has_more => self.try_start(meter)?,
            // Other threads are still measuring the last tests.
            None => std::thread::sleep(STEADY_TIME),
        }
        Ok(())
    }

    fn try_start(&self, meter: &mut Meter) -> Result<()> {
        let lineage = self.started.fetch_add(1, Ordering::Relaxed);
        let Some(input) = self.inputs.starting(lineage)? else { return Ok(()) };
        let rival = self.population.lock().score_to_beat();
        if let Some(cost) = self.cost_above(meter, &input, rival)? {
            self.population.lock().add_start(Candidate { input: input.into(), cost, lineage });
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
        let Some(input) = self.inputs.edited(&parent.input, &other.input, rng)? else {
            return Ok(());
        };
        let agreement = &self.quarry.tester.agreement;
        match self.cost_above(meter, &input, parent.cost.score()) {
            Ok(Some(cost)) => {
                self.population.lock().add(Candidate { input: input.into(), cost, ..*parent })
            }
            Ok(None) if rng.one_in(CHILDREN_A_REMEASUREMENT) => {
                let cost = self.measure(meter, &parent.input, false)?;
                cost.inspect(|&cost| self.population.lock().correct(&parent.input, cost));
            }
            Ok(None) => {}
            Err(error) if input.format().has_cases() => return Err(error),
            Err(error) => agreement.note(Some(agreement.doubt_of(error, &input, 0)?)),
        }
        Ok(())
    }

    /// The cost of `input`, if its score is above `rival` every time that it is measured.
    fn cost_above(&self, meter: &mut Meter, input: &Cases, rival: f64) -> Result<Option<Cost>> {
        self.measured.fetch_add(1, Ordering::Relaxed);
        let is_above = |cost: &Cost| cost.score() > rival;
        // Near the end a second look would overrun the time, and the final rounds give it one.
        // A slow case must not get one while families wait for their turn.
        let has_time = |cost: &Cost| {
            Instant::now() < self.end() && (cost.time < STEADY_TIME || self.untried_extremes() == 0)
        };
        let mut cost = self.measure(meter, input, true)?;
        for _ in 0..REMEASUREMENTS {
            let Some(so_far) = cost.filter(is_above).filter(has_time) else { break };
            cost = self.measure(meter, input, false)?.map(|again| so_far.min(again));
        }
        Ok(cost.filter(is_above))
    }

    /// Measures `input` once. A failure, or a time-out that repeats, becomes the hunt's discovery.
    fn measure(&self, meter: &mut Meter, input: &Cases, is_checked: bool) -> Result<Option<Cost>> {
        let mut time_outs = 0;
        while self.discovery.lock().is_none() {
            let discovery = match meter.measure(input, is_checked)? {
                Measurement::Cost(cost) => return Ok(Some(cost)),
                Measurement::Refused => break,
                Measurement::Failure(failure) => Discovery::Failure(failure),
                Measurement::TimeOut if time_outs < CONFIRMING_TIME_OUTS => {
                    time_outs += 1;
                    continue;
                }
                Measurement::TimeOut if self.quarry.is_disputed(input)? => break,
                Measurement::TimeOut => Discovery::TimeOut(input.clone()),
            };
            self.discovery.lock().get_or_insert(discovery);
        }
        Ok(None)
    }
}

#[derive(Clone)]
struct Candidate {
    input: Arc<Cases>,
    cost: Cost,
    /// The number of the input that it descends from.
    lineage: u64,
}

#[derive(Default)]
struct Population {
    /// At most one case of each lineage, the slowest first.
    members: Vec<Candidate>,
    /// The slowest of the inputs to start from, as it was before any change.
    slowest_start: Option<Candidate>,
}

impl Population {
    /// The score that a new input to start from must beat to be kept.
    fn score_to_beat(&self) -> f64 {
        self.members.get(POPULATION - 1).map_or(0.0, |last| last.cost.score())
    }

    fn add_start(&mut self, candidate: Candidate) {
        if self.slowest_start.as_ref().is_none_or(|it| it.cost.score() < candidate.cost.score()) {
            self.slowest_start = Some(candidate.clone());
        }
        self.add(candidate);
    }

    /// Keeps `candidate` unless its lineage has a slower case.
    fn add(&mut self, candidate: Candidate) {
        match self.members.iter_mut().find(|member| member.lineage == candidate.lineage) {
            Some(member) if member.cost.score() > candidate.cost.score() => return,
            Some(member) => *member = candidate,
            None => self.members.push(candidate),
        }
        self.sort();
    }

    /// Takes in a further measurement of `input`, if it is still a member.
    fn correct(&mut self, input: &Arc<Cases>, cost: Cost) {
        let all = self.members.iter_mut().chain(&mut self.slowest_start);
        all.filter(|it| Arc::ptr_eq(&it.input, input)).for_each(|it| it.cost = it.cost.min(cost));
        self.sort();
    }

    /// A case to change, and another to borrow from, when this share of the hunt is `done`.
    fn parents(&self, rng: &mut StableRng, done: f64) -> Option<[Candidate; 2]> {
        let percent = FAVOURITE_PERCENT + (100.0 - FAVOURITE_PERCENT) * done;
        let count = self.members.len();
        let first = if (rng.below(100) as f64) < percent { 0 } else { rng.below(count) };
        Some([self.members.get(first)?.clone(), self.members[rng.below(count)].clone()])
    }

    fn sort(&mut self) {
        self.members.order_by(|a, b| b.cost.score().total_cmp(&a.cost.score()));
        self.members.truncate(POPULATION);
    }
}
