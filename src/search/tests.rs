use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::*;
use crate::grid::{Bfs, Grid};
use crate::problem::{Answer, BeyondLimits, Problem, Solver, SolverInfo};
use crate::task::{Contestant, Task};
use crate::testgen::Shape;

fn problem(index: usize) -> Problem {
    Problem::all().nth(index).unwrap()
}

const fn wrong(build_on: fn(fearless_simd::Level) -> Box<dyn Solver>) -> SolverInfo {
    SolverInfo { name: "wrong", about: "", estimated_ns: |_| 0, build_on }
}

/// A solver that gets the right answer, and then may `spoil` it.
fn spoiling(
    index: usize,
    mut spoil: impl FnMut(&Grid, Answer) -> Answer + 'static,
) -> Box<dyn Solver> {
    let mut solver = problem(index).auto().build();
    Box::new(move |grid: &Grid| -> Result<Answer, BeyondLimits> {
        Ok(spoil(grid, solver.solve(grid)?))
    })
}

fn one_more(answer: Answer) -> Answer {
    match answer {
        Answer::Solved { cost, target } => Answer::Solved { cost: cost + 1, target },
        Answer::Unreachable => answer,
    }
}

fn stress(problem: Problem, solvers: &[&'static SolverInfo], shape: &Shape) -> StressRun<'static> {
    stress_of(problem, solvers.iter().copied().map(Contestant::listed).collect(), shape)
}

fn stress_of<'a>(
    problem: Problem,
    contestants: Vec<Contestant<'a>>,
    shape: &Shape,
) -> StressRun<'a> {
    let plan = StressPlan {
        task: Task::built_in(problem),
        contestants,
        are_solvers_named: false,
        choice: CaseChoice::Random { shape: shape.clone(), seed: 3 },
        cases: Some(20_000),
        time: None,
    };
    plan.prepare().unwrap()
}

fn shrunk(mut stress: StressRun) -> Failure {
    let found = stress.search(2, &|_, _| {}, &drop).unwrap();
    let mut failure = found.expect("nothing was found").failure;
    let fault = failure.kind.clone();
    let analysis = FailureAnalysis::new(&stress.tester, None, &failure);
    let finished = Shrinking { repetition: Repetition::Reliable, ran_out_of_time: false };
    assert_eq!(analysis.shrink(&mut failure, Duration::MAX, 1).unwrap(), finished);
    assert_eq!(failure.kind, fault);
    failure
}

fn cells(failure: &Failure) -> usize {
    failure.cases.cell_count()
}

fn with_mistake<const PROBLEM: usize, const MISTAKE: usize>()
-> (Problem, &'static str, &'static SolverInfo) {
    let solver = &const {
        wrong(|_| {
            spoiling(PROBLEM, |grid, right| {
                (problem(PROBLEM).rules().mistakes()[MISTAKE].solve)(grid, right)[0]
            })
        })
    };
    (problem(PROBLEM), problem(PROBLEM).rules().mistakes()[MISTAKE].name, solver)
}

#[test]
fn each_wrong_solver_is_found_and_shrunk_to_30_cells() {
    macro_rules! mistakes {
        ($($problem:literal: $($mistake:literal)*;)*) => { [$($(with_mistake::<$problem, $mistake>()),*),*] };
    }
    // All but those that only print wrongly, and the overflows, which need a long way.
    for (problem, name, solver) in
        mistakes!(0: 0 1 2 3 4 5 6 7 8 9 10 12; 1: 0 2 3 4 5 6 7 8 9 10 11;)
    {
        // Starting large shows that it is the shrinking that makes the case small.
        for shape in [Shape::default(), Shape::default().size(12, 11)] {
            let failure = shrunk(stress(problem, &[problem.auto(), solver], &shape));
            assert_eq!((&failure.kind, failure.cases.len()), (&FailureKind::Disagreement(0, 1), 1));
            assert!(
                cells(&failure) <= 30,
                "{name}:\n{}",
                String::from_utf8_lossy(&failure.cases.input())
            );
        }
    }
}

#[test]
fn a_fault_that_needs_a_large_grid_is_found_early() {
    let (problem, _, overflowing) = with_mistake::<0, 11>();
    let mut stress = stress(problem, &[problem.auto(), overflowing], &Shape::default());
    let found = stress.search(1, &|_, _| {}, &drop).unwrap();
    assert!(found.is_some() && stress.counts.cases <= 80);
}

#[test]
fn a_panic_is_a_finding() {
    static PANICKING: SolverInfo = wrong(|_| {
        spoiling(0, |grid, right| {
            assert!(grid.target_count() < 3, "three crates");
            right
        })
    });
    let failure = shrunk(stress(problem(0), &[problem(0).auto(), &PANICKING], &Shape::default()));
    assert_eq!((&failure.kind, cells(&failure)), (&FailureKind::Panic(1), 4));
    assert!(
        failure.message.starts_with("wrong panicked at")
            && failure.message.ends_with("three crates")
    );
}

#[test]
fn state_left_by_an_earlier_case_shrinks_to_two_cases() {
    static FORGETFUL: SolverInfo = wrong(|_| {
        let mut widest = 0;
        spoiling(0, move |grid, right| {
            widest = widest.max(grid.width());
            if widest > grid.width() + 3 { one_more(right) } else { right }
        })
    });
    let failure = shrunk(stress(problem(0), &[problem(0).auto(), &FORGETFUL], &Shape::default()));
    assert_eq!(failure.cases.sizes().map(|size| size.amount()).collect::<Vec<_>>(), [5, 1]);
}

#[test]
fn a_lone_solver_is_held_to_its_plan() {
    static LATE: SolverInfo = wrong(|_| spoiling(1, |_, right| one_more(right)));
    let failure = shrunk(stress(problem(1), &[&LATE], &Shape::default()));
    assert_eq!((&failure.kind, cells(&failure)), (&FailureKind::Plan(0), 2));
}

#[test]
fn metamorphic_checks_need_no_second_solver() {
    static LOPSIDED: SolverInfo = wrong(|_| {
        spoiling(1, |grid, right| if grid.width() == 7 { one_more(right) } else { right })
    });
    let failure = shrunk(stress(problem(1), &[&LOPSIDED], &Shape::default().size(3, 7)));
    assert_eq!((&failure.kind, cells(&failure)), (&FailureKind::Turning(0), 7));

    static AGORAPHOBIC: SolverInfo = wrong(|_| {
        spoiling(1, |grid, right| {
            let is_tree = |ways: usize| ways / 2 < grid.open_bits().count();
            let mut ways = 0;
            Bfs::visit_all(grid.open_bits(), grid.start(), |at, _| {
                ways += at.neighbours().iter().filter(|&&next| grid.is_open(next)).count();
            });
            if is_tree(ways) { right } else { one_more(right) }
        })
    });
    let failure =
        shrunk(stress(problem(1), &[&AGORAPHOBIC], &Shape::default().family("maze").size(9, 9)));
    assert_eq!(failure.kind, FailureKind::WallRemoval(0));
    assert!(cells(&failure) <= 30 && failure.message.contains("without the wall"));
}

#[test]
fn the_first_failure_does_not_depend_on_the_jobs() {
    static RARE: SolverInfo = wrong(|_| {
        spoiling(0, |grid, right| {
            if grid.area() == 35 && right.cost() == Some(31) { one_more(right) } else { right }
        })
    });
    let first = |jobs| {
        let mut stress = stress(problem(0), &[problem(0).auto(), &RARE], &Shape::default());
        let found = stress.search(jobs, &|_, _| {}, &drop).unwrap();
        found.map(|found| (stress.counts.cases, found.batch, found.failure.cases.input())).unwrap()
    };
    assert!(first(1).1 > 2);
    assert!(first(1) == first(2) && first(1) == first(7));
}

#[test]
fn a_solver_that_waits_for_the_deadline_is_named_and_is_no_failure() {
    static ENDLESS: SolverInfo = wrong(|_| {
        Box::new(|_: &Grid| -> Result<Answer, BeyondLimits> {
            loop {
                crate::support::deadline::check()?;
                std::thread::yield_now();
            }
        })
    });
    let mut run = stress(problem(0), &[&ENDLESS], &Shape::default());
    run.time = Some(Duration::from_secs(1));
    let found = run.search(1, &|_, _| {}, &drop).unwrap();
    assert!(
        found.is_none() && run.counts.checked == 0 && run.counts.contestants[0].ran_out_of_time
    );
}

#[test]
fn a_failure_counts_even_if_the_time_ends_during_an_earlier_batch() {
    static HAS_FAILED: AtomicBool = AtomicBool::new(false);
    // The first batch waits until a later one has failed, and then gives up as at a deadline.
    let run = stress(problem(0), &[], &Shape::default());
    let first = run.source.batch(0).unwrap().unwrap().cases.built_in().unwrap().1[0].clone();
    let build = || {
        let first = first.clone();
        let mut is_new = true;
        Box::new(move |grid: &Grid| -> Result<Answer, BeyondLimits> {
            if std::mem::take(&mut is_new) && *grid == first {
                while !HAS_FAILED.load(Ordering::Relaxed) {
                    std::thread::yield_now();
                }
                return Err(crate::support::deadline::TimeUp.into());
            }
            HAS_FAILED.store(true, Ordering::Relaxed);
            panic!("a later batch");
        }) as Box<dyn Solver>
    };
    let mut run =
        stress_of(problem(0), vec![Contestant::custom("stuck", &build)], &Shape::default());
    let found = run.search(2, &|_, _| {}, &drop).unwrap();
    assert_eq!(found.unwrap().batch, 1);
}

#[test]
fn a_solver_is_spared_cases_that_would_take_the_whole_time() {
    static SLOW: SolverInfo = SolverInfo {
        estimated_ns: |_| u64::MAX,
        ..wrong(|_| spoiling(1, |_, right| one_more(right)))
    };
    let mut run = stress(problem(1), &[problem(1).auto(), &SLOW], &Shape::default().size(4, 4));
    run.cases = 10;
    run.tester.max_case_time = Some(Duration::from_secs(1));
    assert!(run.search(1, &|_, _| {}, &drop).unwrap().is_none());
    assert_eq!(run.counts.contestants[1].spared, 10);
}
