//! The samples of one benchmark run, whether they were just taken or are read from its CSV.

use std::collections::HashMap;

use super::stats::Estimate;
use crate::results::read::{NotTimed, Sample, SampleRow};

#[derive(Default)]
pub(crate) struct Timings {
    pub(crate) workloads: Vec<WorkloadTimings>,
}

pub(crate) struct WorkloadTimings {
    pub(crate) problem: String,
    pub(crate) name: String,
    pub(crate) contestants: Vec<ContestantTimings>,
}

#[derive(Clone)]
pub(crate) struct ContestantTimings {
    /// Differs from the name of every other contestant on the workload.
    pub(crate) name: String,
    pub(crate) samples: Result<Vec<Sample>, NotTimed>,
}

impl Timings {
    /// Each contestant on each workload.
    pub(crate) fn entries(&self) -> impl Iterator<Item = (&WorkloadTimings, &ContestantTimings)> {
        self.workloads.iter().flat_map(|it| it.contestants.iter().map(move |who| (it, who)))
    }

    /// The problems, in the order of their first workloads.
    pub(crate) fn problems(&self) -> Vec<&str> {
        let mut seen = std::collections::HashSet::new();
        self.workloads.iter().map(|it| it.problem.as_str()).filter(|&it| seen.insert(it)).collect()
    }

    /// The rows of the run's CSV.
    pub(crate) fn rows(&self) -> impl Iterator<Item = SampleRow> {
        self.entries().flat_map(|(workload, contestant)| {
            let samples = contestant.samples.iter().flatten().copied().map(Ok);
            samples.chain(contestant.samples.as_ref().err().cloned().map(Err)).map(|result| {
                let (problem, workload) = (workload.problem.clone(), workload.name.clone());
                SampleRow { problem, workload, contestant: contestant.name.clone(), result }
            })
        })
    }
}

impl FromIterator<SampleRow> for Timings {
    fn from_iter<I: IntoIterator<Item = SampleRow>>(rows: I) -> Self {
        let mut workloads = Vec::new();
        let (mut workload_places, mut contestant_places) = (HashMap::new(), HashMap::new());
        for SampleRow { problem, workload: name, contestant, result } in rows {
            let key = (problem.clone(), name.clone());
            let workload = *workload_places.entry(key).or_insert_with(|| {
                workloads.push(WorkloadTimings { problem, name, contestants: Vec::new() });
                workloads.len() - 1
            });
            let contestants = &mut workloads[workload].contestants;
            let place =
                contestant_places.entry((workload, contestant.clone())).or_insert_with(|| {
                    contestants
                        .push(ContestantTimings { name: contestant, samples: Ok(Vec::new()) });
                    contestants.len() - 1
                });
            match (&mut contestants[*place].samples, result) {
                (Ok(samples), Ok(sample)) => samples.push(sample),
                (samples, Err(not_timed)) => *samples = Err(not_timed),
                (Err(_), Ok(_)) => {}
            }
        }
        Self { workloads }
    }
}

impl WorkloadTimings {
    /// The contestant that the others are compared with: the first one that was timed.
    pub(crate) fn yardstick(&self) -> Option<&ContestantTimings> {
        self.contestants.iter().find(|contestant| contestant.samples.is_ok())
    }

    /// The time of `contestant` as a multiple of the yardstick's, taken round by round. An
    /// outside program's time includes its parsing, so beside one, a solver's does too.
    pub(crate) fn ratio(&self, contestant: &ContestantTimings) -> Option<Estimate> {
        let yardstick = self.yardstick().filter(|it| it.name != contestant.name)?;
        let with_parsing = yardstick.is_program() || contestant.is_program();
        let time = if with_parsing { Sample::total } else { Sample::solving };
        let theirs: HashMap<u64, f64> =
            yardstick.samples.iter().flatten().map(|it| (it.round, time(it))).collect();
        let ours = contestant.samples.iter().flatten();
        Estimate::of(ours.filter_map(|sample| Some(time(sample) / theirs.get(&sample.round)?)))
    }
}

impl ContestantTimings {
    /// In nanoseconds per case, like [`Self::solving`] and [`Self::total`].
    pub(crate) fn parsing(&self) -> Option<Estimate> {
        Estimate::of(self.samples.iter().flatten().filter_map(Sample::parsing))
    }

    pub(crate) fn solving(&self) -> Option<Estimate> {
        Estimate::of(self.samples.iter().flatten().map(Sample::solving))
    }

    pub(crate) fn total(&self) -> Option<Estimate> {
        Estimate::of(self.samples.iter().flatten().map(Sample::total))
    }

    /// Whether its samples are those of an outside program.
    pub(crate) fn is_program(&self) -> bool {
        self.samples.iter().flatten().next().is_some_and(|sample| sample.parse.is_none())
    }
}
