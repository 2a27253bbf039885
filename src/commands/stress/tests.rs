use std::time::Duration;

use super::fault::Fault;
use super::*;
use crate::exec::contestant::Contestant;
use crate::grid::{Bfs, Grid};
use crate::problem::Problem;
use crate::problem::{Answer, BeyondLimits, Solver, SolverInfo};
use crate::testgen::{Generator, Shape};

fn problem(index: usize) -> Problem {
    Problem::all().nth(index).unwrap()
}

const fn wrong(build_on: fn(fearless_simd::Level) -> Box<dyn Solver>) -> SolverInfo {
    SolverInfo { name: "wrong", about: "", effort: |_| 0, build_on }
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

fn stress(problem: Problem, solvers: &[&'static SolverInfo], shape: &Shape) -> Stress<'static> {
    let contestants = solvers.iter().copied().map(Contestant::Solver).collect();
    let source = CaseSource::Random(Generator::new(problem, shape, 3).unwrap());
    Stress { tester: DiffTester { problem, contestants }, source, cases: 20_000 }
}

fn shrunk(stress: &Stress) -> Failure {
    let (_, failure) = stress.search(2, None, |_| {}).unwrap().1.expect("nothing was found");
    let fault = failure.fault.clone();
    let mut analysis = FailureAnalysis::new(stress, failure);
    assert!(analysis.shrink(Duration::MAX).unwrap());
    assert_eq!(analysis.failure.fault, fault);
    analysis.failure
}

fn cells(failure: &Failure) -> usize {
    failure.grids.iter().map(Grid::area).sum()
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
            let failure = shrunk(&stress(problem, &[problem.auto(), solver], &shape));
            assert_eq!((&failure.fault, failure.grids.len()), (&Fault::Disagreement(0, 1), 1));
            assert!(cells(&failure) <= 30, "{name}:\n{}", problem.input(&failure.grids));
        }
    }
}

#[test]
fn a_fault_that_needs_a_large_grid_is_found_early() {
    let (problem, _, overflowing) = with_mistake::<0, 11>();
    let stress = stress(problem, &[problem.auto(), overflowing], &Shape::default());
    let (tally, found) = stress.search(1, None, |_| {}).unwrap();
    assert!(found.is_some() && tally.cases <= 80);
}

#[test]
fn a_panic_is_a_finding() {
    static PANICKING: SolverInfo = wrong(|_| {
        spoiling(0, |grid, right| {
            assert!(grid.target_count() < 3, "three crates");
            right
        })
    });
    let failure = shrunk(&stress(problem(0), &[problem(0).auto(), &PANICKING], &Shape::default()));
    assert_eq!((&failure.fault, cells(&failure)), (&Fault::Panic(1), 4));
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
    let failure = shrunk(&stress(problem(0), &[problem(0).auto(), &FORGETFUL], &Shape::default()));
    assert_eq!(failure.grids.iter().map(Grid::area).collect::<Vec<_>>(), [5, 1]);
}

#[test]
fn a_lone_solver_is_held_to_its_plan() {
    static LATE: SolverInfo = wrong(|_| spoiling(1, |_, right| one_more(right)));
    let failure = shrunk(&stress(problem(1), &[&LATE], &Shape::default()));
    assert_eq!((&failure.fault, cells(&failure)), (&Fault::Plan(0), 2));
}

#[test]
fn relations_need_no_oracle() {
    static LOPSIDED: SolverInfo = wrong(|_| {
        spoiling(1, |grid, right| if grid.width() == 7 { one_more(right) } else { right })
    });
    let failure = shrunk(&stress(problem(1), &[&LOPSIDED], &Shape::default().size(3, 7)));
    assert_eq!((&failure.fault, cells(&failure)), (&Fault::Turning(0), 7));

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
        shrunk(&stress(problem(1), &[&AGORAPHOBIC], &Shape::default().family("maze").size(9, 9)));
    assert_eq!(failure.fault, Fault::WallRemoval(0));
    assert!(cells(&failure) <= 30 && failure.message.contains("without the wall"));
}

#[test]
fn the_first_failure_does_not_depend_on_the_jobs() {
    static RARE: SolverInfo = wrong(|_| {
        spoiling(0, |grid, right| {
            if grid.area() == 35 && right.cost() == Some(31) { one_more(right) } else { right }
        })
    });
    let stress = stress(problem(0), &[problem(0).auto(), &RARE], &Shape::default());
    let first = |jobs| {
        let (tally, found) = stress.search(jobs, None, |_| {}).unwrap();
        found.map(|(batch, failure)| (tally.cases, batch, failure.grids)).unwrap()
    };
    assert!(first(1).1 > 2);
    assert!(first(1) == first(2) && first(1) == first(7));
}
