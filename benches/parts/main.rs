//! Criterion benchmarks of each part: parsing, solving, generating, and the whole pipeline.
//!
//! ```text
//! cargo bench --bench parts --features microbenchmarks -- solve/crafting-mines/maze
//! ```

mod peers;

use std::hint::black_box;
use std::time::Duration;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use gridmill::{Batch, Generator, Grid, Problem, Reader, Shape, Solver};

const TERRAINS: [&str; 10] = [
    "open",
    "noise",
    "percolation",
    "maze",
    "braided",
    "caves",
    "rooms",
    "spiral",
    "serpentine",
    "longest",
];

/// A problem at the contest's largest size.
struct Subject {
    problem: &'static str,
    side: usize,
    targets: usize,
    cases: u64,
    own_families: &'static [&'static str],
}

const SUBJECTS: [Subject; 2] = [
    Subject {
        problem: "bomb-man",
        side: 20,
        targets: 8,
        cases: 50,
        own_families: &["doors", "chains", "clusters", "greedy-trap", "unreachable"],
    },
    Subject {
        problem: "crafting-mines",
        side: 1000,
        targets: 3,
        cases: 4,
        own_families: &["ties", "decoy", "walled-start", "walled-diamonds", "edge-start"],
    },
];

impl Subject {
    fn problem(&self) -> Problem {
        Problem::named(self.problem).expect("a known problem")
    }

    fn families(&self) -> impl Iterator<Item = &'static str> {
        TERRAINS.iter().chain(self.own_families).copied()
    }

    fn grids(&self, family: &str, side: usize, cases: u64) -> Vec<Grid> {
        let shape = Shape::default().family(family).size(side, side).targets(self.targets);
        let generator = Generator::new(self.problem(), &shape, 1).expect("a possible shape");
        (1..=cases).map(|number| generator.case(number)).collect()
    }
}

fn parse(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("parse");
    for subject in &SUBJECTS {
        let clean = subject.problem().input(&subject.grids("noise", subject.side, subject.cases));
        let forms = [
            ("crlf", clean.replace('\n', "\r\n")),
            ("one-line", clean.replace('\n', " ")),
            ("clean", clean),
        ];
        for (form, text) in forms {
            group.throughput(Throughput::Bytes(text.len() as u64));
            group.bench_function(format!("{}/{form}", subject.problem), |bencher| {
                bencher.iter(|| {
                    Reader::new(text.as_bytes())
                        .for_each(|grid| _ = black_box(grid.expect("a sound case")))
                });
            });
        }
    }
}

fn solve(criterion: &mut Criterion) {
    for subject in &SUBJECTS {
        let problem = subject.problem();
        let mut group = criterion.benchmark_group(format!("solve/{problem}"));
        for family in subject.families() {
            let listed = problem
                .solvers()
                .map(|name| (name, problem.solver(name).expect("a listed solver")));
            for (name, mut solver) in listed.chain(peers::of(problem)) {
                // The literal rules take seconds for one Bomb man case at full size.
                let side = if name == "reference" && subject.side == 20 { 8 } else { subject.side };
                let mut grids = None;
                let mut auto = problem.solver("auto").expect("a listed solver");
                group.throughput(Throughput::Elements(subject.cases));
                group.bench_function(format!("{family}/{name}/{side}x{side}"), |bencher| {
                    let grids = grids.get_or_insert_with(|| {
                        let grids = subject.grids(family, side, subject.cases);
                        assert_eq!(costs(solver.as_mut(), &grids), costs(auto.as_mut(), &grids));
                        grids
                    });
                    bencher.iter(|| costs(solver.as_mut(), grids));
                });
            }
        }
    }
}

fn costs(solver: &mut dyn Solver, grids: &[Grid]) -> Vec<Option<u32>> {
    grids.iter().map(|grid| solver.solve(grid).expect("a case within limits").cost()).collect()
}

fn generate(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("generate");
    for subject in &SUBJECTS {
        for family in subject.families() {
            group.throughput(Throughput::Elements(subject.cases));
            group.bench_function(format!("{}/{family}", subject.problem), |bencher| {
                bencher.iter(|| {
                    subject.problem().input(&subject.grids(family, subject.side, subject.cases))
                });
            });
        }
    }
}

fn pipeline(criterion: &mut Criterion) {
    const FILES: u64 = 40;
    let mut group = criterion.benchmark_group("pipeline");
    for subject in &SUBJECTS {
        let folder = tempfile::tempdir().expect("a scratch folder");
        let text = subject.problem().input(&subject.grids("noise", subject.side, subject.cases));
        for file in 0..FILES {
            std::fs::write(folder.path().join(format!("{file}.in")), &text)
                .expect("a scratch file");
        }
        group.throughput(Throughput::Elements(FILES * subject.cases));
        for jobs in [1, 2] {
            group.bench_function(format!("{}/jobs-{jobs}", subject.problem), |bencher| {
                let batch = Batch::new([folder.path()]).jobs(jobs);
                bencher.iter(|| batch.run(|record| assert!(record.answer().is_some())));
            });
        }
    }
}

criterion_group! {
    name = parts;
    config = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(1));
    targets = parse, solve, generate, pipeline
}
criterion_main!(parts);
