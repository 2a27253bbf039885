//! Builds the baselines, makes corpora, and times commands side by side.

use std::ffi::OsStr;
use std::fmt;
use std::fs::{self, File};
use std::io::{self, Seek};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};

const ROUNDS: usize = 3;

pub struct Harness {
    pub folder: PathBuf,
    pub seed: u64,
    /// How often each measurement is made.
    pub runs: usize,
}

/// What some runs measured. It displays as a ratio: the median, and then the range.
pub struct Figure {
    pub median: f64,
    least: f64,
    most: f64,
}

impl Figure {
    pub fn of<T>(runs: &[T], value: impl Fn(&T) -> f64) -> Self {
        let mut values: Vec<f64> = runs.iter().map(value).collect();
        values.sort_by(f64::total_cmp);
        let last = values.len() - 1;
        Self { median: values[last / 2], least: values[0], most: values[last] }
    }
}

impl fmt::Display for Figure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { median, least, most } = self;
        write!(f, "{median:.2}x")?;
        if least < most { write!(f, " ({least:.2} to {most:.2})") } else { Ok(()) }
    }
}

/// The best times of a command's rounds, in seconds, and its output without file headings.
pub struct Timing {
    pub cpu: f64,
    pub wall: f64,
    pub lines: Vec<String>,
}

impl Harness {
    pub fn new(seed: u32, runs: usize) -> Result<Self> {
        let harness = Self {
            folder: Path::new(env!("CARGO_TARGET_TMPDIR")).join("ratios"),
            seed: seed.into(),
            runs,
        };
        fs::create_dir_all(&harness.folder)?;
        for name in ["bomb_man", "crafting_mines", "corpus"] {
            let source =
                Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("benches/baseline/{name}.cpp"));
            run(Command::new("g++")
                .args(["-std=c++17", "-O3", "-march=native", "-o"])
                .arg(harness.folder.join(name))
                .arg(source))?;
        }
        Ok(harness)
    }

    /// The results of all the runs of `measure`.
    pub fn repeat<T>(&self, mut measure: impl FnMut() -> Result<T>) -> Result<Vec<T>> {
        (0..self.runs.max(1)).map(|_| measure()).collect()
    }

    /// One of the C++ programs.
    pub fn baseline(
        &self,
        name: &str,
        arguments: impl IntoIterator<Item: AsRef<OsStr>>,
    ) -> Command {
        command(self.folder.join(name), arguments)
    }

    /// A folder with a file for each recipe, which is a list of arguments for `corpus.cpp`.
    pub fn corpus(
        &self,
        name: &str,
        recipes: impl Iterator<Item = Vec<String>>,
    ) -> Result<Vec<PathBuf>> {
        let folder = self.folder.join(format!("{name}-{}", self.seed));
        let done = folder.with_extension("done");
        fs::create_dir_all(&folder)?;
        let mut files = Vec::new();
        for (index, recipe) in recipes.enumerate() {
            files.push(folder.join(format!("{index:05}.in")));
            if !done.exists() {
                run(self.baseline("corpus", recipe).stdout(File::create(&files[index])?))?;
            }
        }
        File::create(done)?;
        Ok(files)
    }

    /// The inputs in a folder that `gridmill gen` fills, given `arguments`.
    pub fn generated(&self, name: &str, arguments: &str) -> Result<Vec<PathBuf>> {
        let folder = self.folder.join(format!("{name}-{}", self.seed));
        if !folder.exists() {
            let words = format!("gen -q {arguments} --seed {} --out", self.seed);
            run(&mut gridmill(&words, [&folder]))?;
        }
        let mut files = Vec::new();
        for entry in fs::read_dir(folder)? {
            files.push(entry?.path());
        }
        files.retain(|path| path.extension().is_some_and(|extension| extension == "in"));
        files.sort();
        Ok(files)
    }
}

pub fn command(
    program: impl AsRef<OsStr>,
    arguments: impl IntoIterator<Item: AsRef<OsStr>>,
) -> Command {
    let mut command = Command::new(program);
    command.args(arguments);
    command
}

/// gridmill with `words`, and then `paths`.
pub fn gridmill(words: &str, paths: impl IntoIterator<Item: AsRef<OsStr>>) -> Command {
    let mut command = command(env!("CARGO_BIN_EXE_gridmill"), words.split(' '));
    command.args(paths);
    command
}

pub fn run(command: &mut Command) -> Result<()> {
    let name = command.get_program().display().to_string();
    let status = command.status().with_context(|| format!("cannot start {name}"))?;
    ensure!(status.success(), "{name} failed with {status}");
    Ok(())
}

/// Runs the commands in turn, three times over. `cat` only reads: its output goes nowhere.
pub fn time_side_by_side<const N: usize>(mut commands: [Command; N]) -> Result<[Timing; N]> {
    let mut timings = [(); N].map(|()| Timing { cpu: f64::MAX, wall: f64::MAX, lines: Vec::new() });
    for _ in 0..ROUNDS {
        for (command, timing) in commands.iter_mut().zip(&mut timings) {
            let mut output = tempfile::tempfile()?;
            let stdout = if command.get_program() == "cat" {
                Stdio::null()
            } else {
                output.try_clone()?.into()
            };
            let cpu = children_cpu()?;
            let began = Instant::now();
            run(command.stdout(stdout))?;
            timing.wall = timing.wall.min(began.elapsed().as_secs_f64());
            timing.cpu = timing.cpu.min(children_cpu()? - cpu);
            output.rewind()?;
            let text = io::read_to_string(output)?;
            timing.lines =
                text.lines().filter(|line| !line.starts_with("==>")).map(str::to_owned).collect();
        }
    }
    Ok(timings)
}

#[cfg(unix)]
fn children_cpu() -> Result<f64> {
    use nix::sys::resource::{UsageWho, getrusage};
    use nix::sys::time::TimeValLike;

    let usage = getrusage(UsageWho::RUSAGE_CHILDREN)?;
    Ok((usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1e6)
}

#[cfg(not(unix))]
fn children_cpu() -> Result<f64> {
    anyhow::bail!("measuring CPU time needs a Unix")
}
