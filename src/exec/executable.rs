//! Makes a program ready to run. A source is built first, and the build is kept in the user's
//! cache.
//!
//! A build's folder is named by a hash of all that went into it, so nothing there is ever out of
//! date, and the cache may be emptied between runs. A lock keeps two runs from making the same one.

use std::ffi::OsString;
use std::fs::{self, File};
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, io};

use anyhow::{Context, Result};
use twox_hash::XxHash3_64;
use walkdir::WalkDir;

use super::process::{Clock, Execution, ExitReason, ResourceLimits, Runner};
use super::program::Program;
use super::source::Source;
use crate::support::units::duration;

/// A compiler is stopped after this much CPU time, unless a package allows another.
pub(crate) const COMPILE_TIME: Duration = Duration::from_secs(60);
const COMPILE_MEMORY: u64 = 8 << 30;
const COMPILE_OUTPUT: usize = 16 << 20;

/// This many lines of a compiler's message are shown.
const SHOWN_LINES: usize = 20;

/// A source could not be built.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub(crate) struct BuildError {
    message: String,
    /// The first lines of what the compiler said.
    pub(crate) details: Vec<String>,
}

pub(super) struct Executable {
    /// It lacks the arguments that the user gave.
    command: Program,
    runner: Runner,
}

impl Executable {
    /// Fails if `program` does not compile or plainly cannot be started.
    pub(super) fn new(program: &Program, memory_limit: u64) -> Result<Self> {
        let command = match Source::of(program) {
            Some(source) => Build { program, source }.command(memory_limit)?,
            None => program.with_words(vec![program.name.clone().into()]),
        };
        Ok(Self { runner: Runner::new(&command)?, command })
    }

    /// See [`Runner::run`].
    pub(super) fn run(
        &self,
        arguments: &[OsString],
        input: &[u8],
        limits: ResourceLimits,
        output_limit: usize,
    ) -> Result<Execution> {
        let mut command = self.command.clone();
        command.arguments.extend_from_slice(arguments);
        self.runner.run(&command, input, limits, output_limit)
    }
}

struct Build<'a> {
    program: &'a Program,
    source: Source,
}

impl Build<'_> {
    /// Builds the source unless the cache has it, and returns the command that runs the result.
    fn command(&self, memory_limit: u64) -> Result<Program> {
        if let Some(cause) = self.program.missing_language() {
            return Err(self.error(format!("cannot be run: {cause}"), &[]));
        }
        // The older package formats start such a program at its first file.
        if self.source.lacks_entry_point() && !self.program.is_of_package() {
            let cause = "is taken for one program, but none of its files is called main";
            return Err(self.error(cause.to_owned(), &[]));
        }
        let (cache, key) = (cache_folder()?, self.key()?);
        let [out, lock, done] =
            ["", ".lock", ".done"].map(|end| cache.join(format!("{key:016x}{end}")));
        let unusable = || {
            format!(
                "cannot keep builds in {}; set XDG_CACHE_HOME to another folder",
                cache.display()
            )
        };
        let _lock = locked(&cache, &lock).with_context(unusable)?;
        if !done.exists() || !out.exists() {
            // A run that was killed may have left half a build.
            let _ = (fs::remove_file(&done), fs::remove_dir_all(&out));
            fs::create_dir(&out).with_context(unusable)?;
            let [compiler, _] = self.source.language.compiler_and_flags();
            let compiler = compiler.into_iter().map(OsString::from);
            self.compile(
                compiler.chain(self.words(self.source.language.compile, &out, 0)).collect(),
            )?;
            // A source that was saved during the build may not be the one that the name stands for.
            if self.key()? == key {
                File::create(&done).with_context(unusable)?;
            }
        }
        Ok(self.program.with_words(self.words(self.source.language.run, &out, memory_limit)))
    }

    /// A hash of the compiler, its flags and the source's files. Where the files lie is no part of
    /// it.
    fn key(&self) -> Result<u64> {
        let (language, mut hasher) = (self.source.language, XxHash3_64::new());
        let [compiler, flags] = language.compiler_and_flags();
        let file = self
            .program
            .locate(&compiler[0])
            .and_then(|path| fs::metadata(self.program.resolve(path)).ok());
        let file = file.map(|found| (found.len(), found.modified().ok()));
        let ask = |argument| {
            self.compile(
                compiler.iter().map(OsString::from).chain([OsString::from(argument)]).collect(),
            )
        };
        let version = language.version.and_then(|argument| ask(argument).ok());
        (language.compile, &compiler, flags, file, version).hash(&mut hasher);
        for path in self.source.files() {
            let contents =
                fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
            (path.file_name(), contents).hash(&mut hasher);
        }
        Ok(hasher.finish())
    }

    /// Runs the compiler, and returns what it prints.
    fn compile(&self, words: Vec<OsString>) -> Result<Vec<u8>> {
        let (command, time) =
            (self.program.with_words(words), self.program.compile_time.unwrap_or(COMPILE_TIME));
        let limits = ResourceLimits { time, memory: COMPILE_MEMORY, clock: Clock::Cpu };
        let Execution { exit_reason, stdout, stderr, .. } =
            Runner::new(&command)?.run(&command, &[], limits, COMPILE_OUTPUT)?;
        let cause = match exit_reason {
            ExitReason::Finished => return Ok(stdout),
            ExitReason::Crashed(crash) => format!("ended with {crash}"),
            ExitReason::TimeLimit => {
                format!("did not finish within {}, and was stopped", duration(time))
            }
            ExitReason::MemoryLimit => "took too much memory".to_owned(),
            ExitReason::OutputLimit => "printed too much".to_owned(),
        };
        Err(self.error(
            format!("does not compile: {} {cause}", command.name),
            &[stderr, stdout].concat(),
        ))
    }

    /// The words of a language's `template`, with its placeholders filled in.
    fn words(&self, template: &str, out: &Path, memory_limit: u64) -> Vec<OsString> {
        let sources =
            self.source.sources.iter().map(|path| match path.as_os_str().as_encoded_bytes() {
                // A compiler would take the name for an option.
                [b'-' | b'@', ..] => Path::new(".").join(path).into_os_string(),
                _ => path.into(),
            });
        // The rest of the memory is for the JVM's own code and stacks.
        let heap = format!("{}m", ((memory_limit >> 20) * 3 / 4).max(2));
        let fill = |word: String| -> Vec<OsString> {
            match (word.as_str(), word.strip_prefix("{out}")) {
                ("{sources}", _) => sources.clone().collect(),
                ("{main}", _) => sources.clone().take(1).collect(),
                ("{flags}", _) => self.source.language.compiler_and_flags()[1]
                    .iter()
                    .map(OsString::from)
                    .collect(),
                ("{class}", _) => vec![main_class(out, &self.source.sources[0]).into()],
                (_, Some(rest)) => vec![[out.as_os_str(), rest.as_ref()].into_iter().collect()],
                _ => vec![word.replace("{heap}", &heap).into()],
            }
        };
        shlex::split(template).unwrap_or_default().into_iter().flat_map(fill).collect()
    }

    fn error(&self, what: String, said: &[u8]) -> anyhow::Error {
        let said = String::from_utf8_lossy(said);
        let details = said.lines().take(SHOWN_LINES).map(str::to_owned).collect();
        BuildError { message: format!("`{}` {what}", self.program), details }.into()
    }
}

fn cache_folder() -> Result<PathBuf> {
    let given = env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    let cache = given.or_else(|| Some(env::home_dir()?.join(".cache")));
    Ok(cache.context("there is no folder to keep builds in; set XDG_CACHE_HOME")?.join("gridmill"))
}

/// Waits until no other run holds the lock at `path` in `folder`.
fn locked(folder: &Path, path: &Path) -> io::Result<File> {
    fs::create_dir_all(folder)?;
    let file = File::create(path)?;
    file.lock().map(|()| file)
}

/// The class in `out` that has a `main` method. Of several, it is the one named after `source`.
fn main_class(out: &Path, source: &Path) -> String {
    let has_main = |path: &PathBuf| {
        let code = fs::read(path).unwrap_or_default();
        // A class file holds the names and types of its methods, each after its length.
        ["\0\x04main", "([Ljava/lang/String;)V"]
            .iter()
            .all(|text| memchr::memmem::find(&code, text.as_bytes()).is_some())
    };
    let classes = WalkDir::new(out)
        .sort_by_file_name()
        .into_iter()
        .flatten()
        .map(walkdir::DirEntry::into_path);
    let best = classes.filter(has_main).min_by_key(|class| class.file_stem() != source.file_stem());
    let name = best
        .as_deref()
        .and_then(|class| class.strip_prefix(out).ok())
        .or(source.file_name().map(Path::new));
    name.unwrap_or(source).with_extension("").to_string_lossy().replace('/', ".")
}
