//! The main job: `solve DIR --check --csv FILE` on thousands of small tests with their answers.

use anyhow::{Result, ensure};

use crate::harness::{Figure, Harness, gridmill, time_side_by_side};

/// A folder of tests that `gen` writes.
struct Tests {
    problem: &'static str,
    baseline: &'static str,
    options: &'static str,
}

const TESTS: [Tests; 2] = [
    Tests {
        problem: "crafting-mines",
        baseline: "crafting_mines",
        options: "--size 11x11..150x150 --files 20000",
    },
    Tests { problem: "bomb-man", baseline: "bomb_man", options: "--files 400 --cases-per-file 50" },
];

/// The cases in each of [`TESTS`].
const CASES: usize = 20_000;

/// Times the whole job beside the C++, which only solves, and with two jobs beside one.
pub fn measure(harness: &Harness) -> Result<()> {
    for Tests { problem, baseline, options } in TESTS {
        let files = harness
            .generated(&format!("job-{problem}"), &format!("{problem} {options} --with-answers"))?;
        let folder = files[0].parent().unwrap_or(&harness.folder);
        let scratch = tempfile::tempdir()?;
        let csv = scratch.path().join("results.csv");
        let solve = |jobs: u32| {
            gridmill(&format!("solve -q -j {jobs} --check --csv"), [csv.as_path(), folder])
        };
        let runs = harness.repeat(|| {
            time_side_by_side([harness.baseline(baseline, &files), solve(1), solve(2)])
        })?;
        let rows = std::fs::read_to_string(&csv)?;
        ensure!(rows.matches(",pass,").count() == CASES, "not every case of {problem} passed");

        let microseconds = |index: usize| {
            Figure::of(&runs, |timings| timings[index].cpu * 1e6 / CASES as f64).median
        };
        let against_baseline = Figure::of(&runs, |[theirs, one, _]| theirs.cpu / one.cpu);
        let on_two = Figure::of(&runs, |[_, one, two]| one.wall / two.wall);
        println!("The main job, {problem}: {against_baseline} as fast as the C++");
        println!("  C++ {:.1} µs of CPU a case, gridmill {:.1}", microseconds(0), microseconds(1));
        println!("  {on_two} as fast with two jobs as with one");
    }
    Ok(())
}
