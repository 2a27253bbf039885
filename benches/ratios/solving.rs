//! `solve` beside the baselines, and beside only reading the files.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::harness::{Figure, Harness, command, gridmill, run, time_side_by_side};

/// How many times as fast as the baseline gridmill is on each family.
pub struct Ratios {
    pub title: String,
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

pub fn bomb(harness: &Harness) -> Result<Ratios> {
    let families = ["open", "random", "maze", "cluster", "doors"];
    compare(harness, "Bomb man", "bomb_man", &families, |family| {
        let recipes = (0..60)
            .map(|file| recipe("bomb", family, &[harness.seed * 1000 + file, 50, 20, 20, 8]));
        Ok((harness.corpus(&format!("bomb-{family}"), recipes)?, 3000))
    })
}

pub fn crates(harness: &Harness) -> Result<Ratios> {
    compare(
        harness,
        "Bomb man with 16 crates",
        "bomb_man",
        &["open", "random", "doors"],
        |family| {
            let recipes = [recipe("bomb", family, &[harness.seed, 4, 20, 20, 16])];
            Ok((harness.corpus(&format!("crates-{family}"), recipes.into_iter())?, 4))
        },
    )
}

pub fn mines(harness: &Harness, maps: Option<&Path>) -> Result<Ratios> {
    let mut real = Vec::new();
    for entry in maps.map(fs::read_dir).transpose()?.into_iter().flatten() {
        real.extend(
            Some(entry?.path().display().to_string()).filter(|path| path.ends_with(".map")),
        );
    }
    real.sort();
    let mut families = MINES_FAMILIES.to_vec();
    families.extend((!real.is_empty()).then_some("real"));
    compare(harness, "Crafting Mines", "crafting_mines", &families, |family| {
        let on_map = |file| {
            recipe("mines", &real[file as usize % real.len()], &[harness.seed * 1000 + file])
        };
        let files = match family {
            "real" => harness.corpus("mines-real", (0..40).map(on_map))?,
            _ => full_size_maps(harness, family)?,
        };
        Ok((files, 40))
    })
}

fn full_size_maps(harness: &Harness, family: &str) -> Result<Vec<PathBuf>> {
    let recipes =
        (0..40).map(|file| recipe("mines", family, &[harness.seed * 1000 + file, 1000, 1000]));
    harness.corpus(&format!("mines-{family}"), recipes)
}

pub fn huge(harness: &Harness) -> Result<()> {
    const SIDE: u64 = 16_384;
    println!("{:24}{:>12}{:>12}  ns of CPU a cell", "Side", 1000, SIDE);
    for family in MINES_FAMILIES {
        let files = full_size_maps(harness, family)?;
        let map = tempfile::NamedTempFile::new_in(&harness.folder)?;
        run(harness
            .baseline("corpus", recipe("mines", family, &[harness.seed, SIDE, SIDE]))
            .stdout(map.reopen()?))?;
        let [usual, huge] = time_side_by_side([
            gridmill("solve -q -j 1", &files),
            gridmill("solve -q -j 1", [map.path()]),
        ])?;
        let usual = usual.cpu * 1e3 / files.len() as f64;
        let huge = huge.cpu * 1e9 / (SIDE * SIDE) as f64;
        println!("  {family:22}{usual:12.2}{huge:12.2}  {:.1} times", huge / usual);
    }
    Ok(())
}

/// Times gridmill beside `baseline` on each family. `corpus` gives a family's files, and the number
/// of cases in them. Each figure is the median of the runs.
pub fn compare(
    harness: &Harness,
    title: &str,
    baseline: &str,
    families: &[&'static str],
    corpus: impl Fn(&str) -> Result<(Vec<PathBuf>, usize)>,
) -> Result<Ratios> {
    let corpora = families.iter().map(|family| corpus(family)).collect::<Result<Vec<_>>>()?;
    // For each run and family: the microseconds a case of the baseline, gridmill and `cat`.
    let runs = harness.repeat(|| {
        let times = families.iter().zip(&corpora).map(|(family, (files, cases))| {
            let timings = time_side_by_side([
                harness.baseline(baseline, files),
                gridmill("solve -q -j 1", files),
                command("cat", files),
            ])?;
            ensure!(timings[0].lines == timings[1].lines, "the answers differ on {family}");
            Ok(timings.map(|timing| timing.cpu * 1e6 / *cases as f64))
        });
        times.collect::<Result<Vec<_>>>()
    })?;

    println!("{title:26}{:>12}{:>12}{:>12}  µs of CPU a case", "C++", "gridmill", "reading");
    let ratio = |[theirs, ours, _]: &[f64; 3]| theirs / ours;
    let mut ratios = Vec::new();
    for (index, &family) in families.iter().enumerate() {
        let [theirs, ours, reading] =
            [0, 1, 2].map(|column| Figure::of(&runs, |run| run[index][column]).median);
        let ratio = Figure::of(&runs, |run| ratio(&run[index]));
        println!("  {family:24}{theirs:12.1}{ours:12.1}{reading:12.1}  {ratio}");
        ratios.push((family, ratio.median));
    }
    let mean = Figure::of(&runs, |run| {
        (run.iter().map(|it| ratio(it).ln()).sum::<f64>() / run.len() as f64).exp()
    });
    let worst = Figure::of(&runs, |run| run.iter().map(ratio).fold(f64::MAX, f64::min));
    println!("  geometric mean {mean}, worst {worst}");
    Ok(Ratios { title: title.to_owned(), families: ratios })
}

/// `count` Crafting Mines files of 30x30.
pub fn small_files(harness: &Harness, count: u64) -> Result<Vec<PathBuf>> {
    let recipes =
        (0..count).map(|file| recipe("mines", "sparse", &[harness.seed * 100_000 + file, 30, 30]));
    harness.corpus(&format!("small-{count}"), recipes)
}

pub fn small(harness: &Harness) -> Result<()> {
    let files = small_files(harness, 20_000)?;
    let runs = harness.repeat(|| {
        time_side_by_side([
            gridmill("solve -q -j 1 --csv -", files[0].parent()),
            command("cat", &files),
        ])
    })?;
    ensure!(runs[0][0].lines.len() == files.len() + 1, "rows are missing");
    let rate = Figure::of(&runs, |[ours, _]| files.len() as f64 / ours.cpu).median;
    let cost = Figure::of(&runs, |[ours, reading]| ours.cpu / reading.cpu);
    println!("20,000 small files to CSV: {rate:.0} a second, {cost} the CPU time of cat");

    let recipes =
        (0..5000).map(|file| recipe("mines", "sparse", &[harness.seed * 100_000 + file, 16, 16]));
    let files = harness.corpus("tiny", recipes)?;
    let runs = harness.repeat(|| {
        time_side_by_side([
            harness.baseline("crafting_mines", &files),
            gridmill("solve -q -j 1", files[0].parent()),
            gridmill("solve -q -j 1", &files),
        ])
    })?;
    let [folder, named] =
        [1, 2].map(|ours| Figure::of(&runs, |times| times[0].cpu / times[ours].cpu));
    println!("5,000 files of one 16x16 map against C++: {folder} as a folder, {named} by name");
    Ok(())
}

/// One large file of each problem: two jobs against one, and a CSV file against standard output.
pub fn threads(harness: &Harness) -> Result<()> {
    let grids = harness.corpus(
        "threads",
        [recipe("bomb", "random", &[harness.seed, 100_000, 20, 20, 8])].into_iter(),
    )?;
    let maps = harness.folder.join(format!("threads-maps-{}.in", harness.seed));
    let mut text = Vec::new();
    if !maps.exists() {
        for family in ["open", "sparse", "ties"] {
            full_size_maps(harness, family)?[..10]
                .iter()
                .try_for_each(|file| fs::read(file).map(|map| text.extend(map)))?;
        }
        fs::write(&maps, text.repeat(10))?;
    }
    for (name, file) in [("100,000 Bomb man cases", &grids[0]), ("300 maps", &maps)] {
        let csv = harness.folder.join("threads.csv");
        let stdout = PathBuf::from("-");
        let solve = |jobs: u32, csv| gridmill(&format!("solve -q -j {jobs} --csv"), [csv, file]);
        let runs = harness
            .repeat(|| time_side_by_side([solve(1, &csv), solve(2, &csv), solve(1, &stdout)]))?;
        let gain = Figure::of(&runs, |[one, two, _]| one.wall / two.wall);
        let cost = Figure::of(&runs, |[one, _, piped]| one.wall / piped.wall);
        println!(
            "One file of {name}: {gain} as fast with two jobs; a CSV file takes {cost} the time"
        );
    }
    Ok(())
}
