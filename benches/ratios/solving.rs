//! `solve` beside the baselines, and beside only reading the files.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::lab::{Lab, command, gridmill, race, run};

/// How many times as fast as the baseline gridmill is on each family.
pub struct Ratios {
    pub title: &'static str,
    pub families: Vec<(&'static str, f64)>,
}

const MINES_FAMILIES: [&str; 8] =
    ["open", "sparse", "dense", "rooms", "ties", "sealed", "maze", "spiral"];

fn recipe(problem: &str, family: &str, numbers: &[u64]) -> Vec<String> {
    [problem, family]
        .map(str::to_owned)
        .into_iter()
        .chain(numbers.iter().map(u64::to_string))
        .collect()
}

pub fn bomb(lab: &Lab) -> Result<Ratios> {
    let families = ["open", "random", "maze", "cluster", "doors"];
    compare(lab, "Bomb man", "bomb_man", &families, 3000, |family| {
        let recipes =
            (0..60).map(|file| recipe("bomb", family, &[lab.seed * 1000 + file, 50, 20, 20, 8]));
        lab.corpus(&format!("bomb-{family}"), recipes)
    })
}

pub fn crates(lab: &Lab) -> Result<Ratios> {
    compare(lab, "Bomb man with 16 crates", "bomb_man", &["open", "random", "doors"], 4, |family| {
        lab.corpus(
            &format!("crates-{family}"),
            [recipe("bomb", family, &[lab.seed, 4, 20, 20, 16])].into_iter(),
        )
    })
}

pub fn mines(lab: &Lab, maps: Option<&Path>) -> Result<Ratios> {
    let mut real = Vec::new();
    for entry in maps.map(fs::read_dir).transpose()?.into_iter().flatten() {
        real.extend(
            Some(entry?.path().display().to_string()).filter(|path| path.ends_with(".map")),
        );
    }
    real.sort();
    let mut families = MINES_FAMILIES.to_vec();
    families.extend((!real.is_empty()).then_some("real"));
    compare(lab, "Crafting Mines", "crafting_mines", &families, 40, |family| {
        let on_map =
            |file| recipe("mines", &real[file as usize % real.len()], &[lab.seed * 1000 + file]);
        if family == "real" {
            lab.corpus("mines-real", (0..40).map(on_map))
        } else {
            full_size_maps(lab, family)
        }
    })
}

fn full_size_maps(lab: &Lab, family: &str) -> Result<Vec<PathBuf>> {
    let recipes =
        (0..40).map(|file| recipe("mines", family, &[lab.seed * 1000 + file, 1000, 1000]));
    lab.corpus(&format!("mines-{family}"), recipes)
}

pub fn huge(lab: &Lab) -> Result<()> {
    const SIDE: u64 = 16_384;
    println!("{:24}{:>12}{:>12}  ns of CPU a cell", "Side", 1000, SIDE);
    for family in MINES_FAMILIES {
        let (files, map) =
            (full_size_maps(lab, family)?, tempfile::NamedTempFile::new_in(&lab.folder)?);
        run(lab
            .baseline("corpus", recipe("mines", family, &[lab.seed, SIDE, SIDE]))
            .stdout(map.reopen()?))?;
        let [usual, huge] =
            race([gridmill("solve -q -j 1", &files), gridmill("solve -q -j 1", [map.path()])])?;
        let (usual, huge) =
            (usual.cpu * 1e3 / files.len() as f64, huge.cpu * 1e9 / (SIDE * SIDE) as f64);
        println!("  {family:22}{usual:12.2}{huge:12.2}  {:.1} times", huge / usual);
    }
    Ok(())
}

fn compare(
    lab: &Lab,
    title: &'static str,
    baseline: &str,
    families: &[&'static str],
    cases: u32,
    corpus: impl Fn(&str) -> Result<Vec<PathBuf>>,
) -> Result<Ratios> {
    println!("{title:24}{:>12}{:>12}{:>12}  µs of CPU a case", "C++", "gridmill", "reading");
    let mut ratios = Vec::new();
    for &family in families {
        let files = corpus(family)?;
        let timings = race([
            lab.baseline(baseline, &files),
            gridmill("solve -q -j 1", &files),
            command("cat", &files),
        ])?;
        ensure!(timings[0].lines == timings[1].lines, "the answers differ on {family}");
        let [theirs, ours, reading] = timings.map(|timing| timing.cpu * 1e6 / f64::from(cases));
        println!("  {family:22}{theirs:12.1}{ours:12.1}{reading:12.1}  {:.1}x", theirs / ours);
        ratios.push((family, theirs / ours));
    }
    let mean =
        (ratios.iter().map(|(_, ratio)| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
    let worst = ratios.iter().map(|&(_, ratio)| ratio).fold(f64::MAX, f64::min);
    println!("  geometric mean {mean:.1}x, worst {worst:.1}x");
    Ok(Ratios { title, families: ratios })
}

/// `count` Crafting Mines files of 30x30.
pub fn small_files(lab: &Lab, count: u64) -> Result<Vec<PathBuf>> {
    let recipes =
        (0..count).map(|file| recipe("mines", "sparse", &[lab.seed * 100_000 + file, 30, 30]));
    lab.corpus(&format!("small-{count}"), recipes)
}

pub fn small(lab: &Lab) -> Result<()> {
    let files = small_files(lab, 20_000)?;
    let [ours, reading] =
        race([gridmill("solve -q -j 1 --csv -", files[0].parent()), command("cat", &files)])?;
    ensure!(ours.lines.len() == files.len() + 1, "rows are missing");
    let rate = files.len() as f64 / ours.cpu;
    println!(
        "20,000 small files to CSV: {rate:.0} a second, {:.2} times the CPU of cat",
        ours.cpu / reading.cpu
    );
    Ok(())
}

pub fn threads(lab: &Lab) -> Result<()> {
    let files = lab.corpus(
        "threads",
        [recipe("bomb", "random", &[lab.seed, 100_000, 20, 20, 8])].into_iter(),
    )?;
    let [one, two] = race([gridmill("solve -q -j 1", &files), gridmill("solve -q -j 2", &files)])?;
    ensure!(one.lines == two.lines, "the answers depend on the jobs");
    println!("One file of 100,000 cases: {:.2}x as fast with two jobs", one.wall / two.wall);
    Ok(())
}
