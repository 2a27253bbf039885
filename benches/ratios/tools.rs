//! `gen`, `stress` and `judge`.

use std::fs::{self, File};
use std::time::Instant;

use anyhow::{Result, ensure};
use gridmill::Problem;

use crate::harness::{Harness, gridmill, time_side_by_side};
use crate::solving::small_files;

const NO_PATH: [&str; 0] = [];

pub fn generate(harness: &Harness) -> Result<()> {
    let ours = gridmill(
        "gen crafting-mines -j 1 --family noise --size 1000x1000 --density 0.15 -q --seed 1",
        NO_PATH,
    );
    let [ours, theirs] = time_side_by_side([
        ours,
        harness.baseline("corpus", ["mines", "sparse", "1", "1000", "1000"]),
    ])?;
    println!(
        "gen of 1000x1000 noise: {:.1} ms of CPU, and corpus.cpp {:.1} ms",
        ours.cpu * 1e3,
        theirs.cpu * 1e3
    );
    Ok(())
}

pub fn stress(harness: &Harness) -> Result<()> {
    const CASES: f64 = 300_000.0;
    for (problem, size) in
        Problem::all().flat_map(|problem| ["4x4", "5x5"].map(|size| (problem, size)))
    {
        let textbook = problem.solvers().nth(2).unwrap_or_default();
        let words = format!(
            "stress {problem} -q -j 1 --size {size} --cases {CASES} --seed {}",
            harness.seed
        );
        let [timing] =
            time_side_by_side([gridmill(&format!("{words} --solver auto,{textbook}"), NO_PATH)])?;
        println!(
            "stress of {problem} at {size}, auto against {textbook}: {:.0} cases a second",
            CASES / timing.cpu
        );
    }
    Ok(())
}

pub fn judge(harness: &Harness) -> Result<()> {
    let files = small_files(harness, 1000)?;
    let bare_loop = || -> Result<(f64, Vec<Vec<u8>>)> {
        let began = Instant::now();
        let mut outputs = Vec::new();
        for file in &files {
            let output =
                harness.baseline("crafting_mines", NO_PATH).stdin(File::open(file)?).output()?;
            ensure!(output.status.success(), "the baseline failed");
            outputs.push(output.stdout);
        }
        Ok((began.elapsed().as_secs_f64(), outputs))
    };
    let (before, answers) = bare_loop()?;
    files
        .iter()
        .zip(answers)
        .try_for_each(|(file, answer)| fs::write(file.with_extension("ans"), answer))?;
    let judge = |options: &str| {
        let mut judge =
            gridmill(&format!("judge -q -j 1 {options}--exec ./crafting_mines"), files[0].parent());
        judge.current_dir(&harness.folder);
        judge
    };
    let [parsed, raw] = time_side_by_side([judge(""), judge("--raw ")])?;
    let bare = before.min(bare_loop()?.0).min(bare_loop()?.0);
    let [parsed, raw] = [parsed.wall / bare, raw.wall / bare];
    println!(
        "judge on 1,000 small files: {parsed:.2} times the wall time of a bare loop, and {raw:.2} with --raw"
    );
    Ok(())
}
