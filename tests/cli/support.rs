//! A scratch folder to run the program in, and what a run leaves.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, SystemTime};

use tempfile::TempDir;

pub const GRIDMILL: &str = env!("CARGO_BIN_EXE_gridmill");

/// The tests share their builds, and leave the user's own cache alone.
const CACHE: &str = env!("CARGO_TARGET_TMPDIR");
/// A Bomb man file, and its answers.
pub const BOMBS: [&str; 2] = ["2\n1 3\nYxx\n1 3\nY#x\n", "Case #1: 5\nCase #2: -1\n"];

/// A Crafting Mines file, and its answer.
pub const MINE: [&str; 2] = ["3 2 0 0\nSO*\n---\n", "2 0\nBlocks: 4\n"];

/// A child process that takes this long has hung, and is killed.
pub const TIME_OUT: Duration = Duration::from_secs(300);

pub type Row = HashMap<String, String>;

pub struct Folder(TempDir);

pub struct Run {
    /// -1 for an end by a signal.
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

/// A path in the checkout.
pub fn checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn rows(csv: &str) -> Vec<Row> {
    csv::Reader::from_reader(csv.as_bytes()).deserialize().map(Result::unwrap).collect()
}

pub fn column<'a>(rows: &'a [Row], name: &str) -> Vec<&'a str> {
    rows.iter().map(|row| row[name].as_str()).collect()
}

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// A folder of `files`, by name and content.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self::new();
        files.iter().for_each(|(name, content)| folder.write(name, content));
        folder
    }

    /// A folder with a copy of `samples/`.
    pub fn with_samples() -> Self {
        let folder = Self::new();
        for name in files_below(&checkout("samples")) {
            let name = format!("samples/{name}");
            folder.write(&name, fs::read(checkout(&name)).unwrap());
        }
        folder
    }

    /// A folder with the contents of `path` in the checkout, permissions included.
    #[cfg(unix)]
    pub fn with_copy_of(path: &str) -> Self {
        let folder = Self::new();
        let stored = checkout(path).join(".");
        let stored = shlex::try_quote(stored.to_str().unwrap()).unwrap();
        folder.shell(&format!("cp -R {stored} . && chmod -R u+w .")).exits(0);
        folder
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    /// Writes a file that seems to be from long after any run, or from long before.
    pub fn write_dated(&self, name: &str, content: &str, is_newer: bool) {
        self.write(name, content);
        let time =
            if is_newer { SystemTime::now() + 100 * TIME_OUT } else { SystemTime::UNIX_EPOCH };
        fs::File::options().append(true).open(self.path(name)).unwrap().set_modified(time).unwrap();
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// The files below `name` in sorted order, hidden ones included.
    pub fn files(&self, name: &str) -> Vec<String> {
        files_below(&self.path(name))
    }

    /// The program in this folder, with `arguments` split as a shell would.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(GRIDMILL);
        command
            .current_dir(&self.0)
            .env("XDG_CACHE_HOME", CACHE)
            .args(shlex::split(arguments).unwrap());
        command
    }

    pub fn run(&self, arguments: &str) -> Run {
        self.feed(arguments, "")
    }

    /// Runs a command that would use all the `--time` that it is given.
    pub fn run_briefly(&self, arguments: &str) -> Run {
        with_enough_time(|time| self.run(&format!("{arguments} --time {time}")))
    }

    pub fn feed(&self, arguments: &str, stdin: impl Into<Vec<u8>>) -> Run {
        Run::of(self.command(arguments), stdin)
    }

    /// Runs `script` in `sh`, which finds the program as `gridmill`.
    pub fn shell(&self, script: &str) -> Run {
        let programs = Path::new(GRIDMILL).parent().unwrap().display();
        let path = format!("{programs}:{}", std::env::var("PATH").unwrap());
        let mut command = Command::new("sh");
        command
            .current_dir(&self.0)
            .env("XDG_CACHE_HOME", CACHE)
            .env("PATH", path)
            .args(["-c", script]);
        Run::of(command, "")
    }
}

/// Calls `run` with a short value for `--time`, and with longer ones for as long as the run says
/// that this was too little, as it may on a busy machine.
pub fn with_enough_time(run: impl Fn(&str) -> Run) -> Run {
    let complaints = [
        "allow more time",
        "out of time",
        "time ran out",
        "time to read only",
        "no time was left",
        "too few rounds",
    ];
    for time in ["500ms", "5s", "50s"] {
        let run = run(time);
        if !complaints.iter().any(|it| run.stdout.contains(it) || run.stderr.contains(it)) {
            return run;
        }
    }
    run("4m")
}

fn files_below(root: &Path) -> Vec<String> {
    let entries = walkdir::WalkDir::new(root).sort_by_file_name().into_iter().map(Result::unwrap);
    entries
        .filter(|entry| !entry.file_type().is_dir())
        .map(|entry| entry.path().strip_prefix(root).unwrap().to_string_lossy().replace('\\', "/"))
        .collect()
}

impl Run {
    fn of(command: Command, stdin: impl Into<Vec<u8>>) -> Self {
        let output = assert_cmd::Command::from_std(command)
            .write_stdin(stdin)
            .timeout(TIME_OUT)
            .output()
            .unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr]
            .map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Self { status: output.status.code().unwrap_or(-1), stdout, stderr }
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "{:.3000}\n{:.3000}", self.stdout, self.stderr);
        self
    }

    /// Asserts that standard error holds `words`.
    #[track_caller]
    pub fn says(self, words: &str) -> Self {
        assert!(self.stderr.contains(words), "`{words}` is not in:\n{:.3000}", self.stderr);
        self
    }

    /// Asserts that standard error does not hold `words`.
    #[track_caller]
    pub fn never_says(self, words: &str) -> Self {
        assert!(!self.stderr.contains(words), "`{words}` is in:\n{:.3000}", self.stderr);
        self
    }

    /// Asserts that standard output holds `words`.
    #[track_caller]
    pub fn prints(self, words: &str) -> Self {
        assert!(self.stdout.contains(words), "`{words}` is not in:\n{:.3000}", self.stdout);
        self
    }

    /// Standard output, which must be one JSON value and nothing else.
    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap()
    }

    /// Standard output, read as CSV.
    pub fn rows(&self) -> Vec<Row> {
        rows(&self.stdout)
    }
}
