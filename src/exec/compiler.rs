//! Builds a source unless the cache has it, and asks the compiler which files it read.

use std::ffi::OsString;
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs, io};

use anyhow::{Context, Result};
use twox_hash::XxHash3_64;

use super::cache::{Build, Builds, Dependencies};
use super::java;
use super::language::{Language, SCRIPTED};
use super::process::{Clock, Execution, ExitReason, ResourceLimits, Runner, ScratchFolder};
use super::program::{Program, Streams, head};
use super::source::{MAX_FILES, Source};
use crate::support::order::distinct;
use crate::support::units::duration;

/// A compiler is stopped after this much CPU time, unless a package allows another.
pub(crate) const COMPILE_TIME: Duration = Duration::from_secs(60);
const COMPILE_MEMORY: u64 = 8 << 30;
const COMPILE_OUTPUT: usize = 16 << 20;

/// The newest comes first. Older compilers call C++23 `2b`.
const CPP_STANDARDS: [&str; 4] = ["23", "2b", "20", "17"];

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

/// A source that has been built.
pub(super) struct Compiled {
    /// The command that runs it from any folder, without the user's arguments.
    pub(super) command: Program,
    pub(super) build: Build,
    /// A hash of the compiler, its flags and the environment variables that it reads.
    pub(super) settings: u64,
}

/// Builds `source`, which `program` begins with, unless the cache has it.
pub(super) fn compile(program: &Program, source: &Source, memory_limit: u64) -> Result<Compiled> {
    let scratch = ScratchFolder::new().context("cannot make a temporary folder")?;
    Compiler { program, source, language: source.language, memory_limit, scratch }.compile()
}

struct Compiler<'a> {
    program: &'a Program,
    source: &'a Source,
    language: &'static Language,
    /// That of the program, and not of the compiler.
    memory_limit: u64,
    /// It holds the compiler's temporary files, which may be copies of a secret source.
    scratch: ScratchFolder,
}

impl Compiler<'_> {
    fn compile(&self) -> Result<Compiled> {
        if let Some(cause) = self.obstacle() {
            return Err(self.error(&cause, &[]));
        }
        let mut settings = self.settings();
        let searched = self.named_paths().into_iter().filter(|path| path.is_dir()).collect();
        let builds = Builds { key: self.key(settings.clone())?, base: self.base(), searched };
        let build = builds.find_or_make(|out| self.build(out))?;
        build.read.variables.iter().for_each(|name| env::var_os(name).hash(&mut settings));
        let sources = absolute(&self.source.sources)?;
        let command = self.command(self.fill(self.language.run, &sources, &build.out)?);
        Ok(Compiled { command, build, settings: settings.finish() })
    }

    /// Why it cannot be built, if that is clear without trying.
    fn obstacle(&self) -> Option<String> {
        if self.source.own_files.len() > MAX_FILES {
            Some(format!("is taken for one program, but has over {MAX_FILES} files"))
        } else if let Some(cause) = self.program.missing_language() {
            Some(format!("cannot be run: {cause}"))
        } else {
            self.source.entry_point_fault(self.program)
        }
    }

    /// A hash of the compiler, its flags and the environment variables that it always reads.
    fn settings(&self) -> XxHash3_64 {
        let language = self.language;
        let mut hasher = XxHash3_64::new();
        (language.compile, language.run, language.compiler(), language.flags()).hash(&mut hasher);
        language.variables.iter().for_each(|name| env::var_os(name).hash(&mut hasher));
        (self.program.language.standard, &self.program.language.entry_point).hash(&mut hasher);
        let file = self.program.locate(&language.compiler()[0]).unwrap_or_default();
        let file = self.program.resolve(file);
        if head(&file).starts_with(b"#!") {
            // A script may add flags of its own.
            fs::read(&file).ok().hash(&mut hasher);
        }
        match language.version.and_then(|argument| self.ask(vec![argument.into()]).ok()) {
            // The later lines are in the user's language, which is no part of the compiler.
            Some(version) => version.split(|&byte| byte == b'\n').next().hash(&mut hasher),
            None => {
                let found = fs::metadata(file).ok();
                found.map(|found| (found.len(), found.modified().ok())).hash(&mut hasher);
            }
        }
        hasher
    }

    /// A hash of all that is known before the build, given the hash of its settings.
    fn key(&self, mut hasher: XxHash3_64) -> Result<u64> {
        let base = self.base();
        for path in &self.source.own_files {
            let contents =
                fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
            (path.strip_prefix(&base).unwrap_or(path), contents).hash(&mut hasher);
        }
        Ok(hasher.finish())
    }

    /// The folder that the paths of a cached build are relative to. A package's builds do not depend
    /// on its place, because an archive is unpacked to another one in each run.
    fn base(&self) -> PathBuf {
        let path = self.program.resolve(&self.program.name);
        let folder = path.parent().filter(|_| self.program.is_of_package());
        folder.map(Path::to_owned).unwrap_or_default()
    }

    /// The existing files and folders that the user's flags and environment variables name.
    fn named_paths(&self) -> Vec<PathBuf> {
        let mut paths = Vec::new();
        for word in self.language.compiler().iter().skip(1).chain(&self.language.flags()) {
            let prefixes = ["-I", "-L", "-isystem", "-iquote", "@"];
            let path = prefixes.iter().find_map(|prefix| word.strip_prefix(prefix));
            paths.push(PathBuf::from(path.unwrap_or(word)));
        }
        for list in self.language.variables.iter().filter_map(env::var_os) {
            paths.extend(env::split_paths(&list));
        }
        paths.iter().map(|path| self.program.resolve(path)).filter(|path| path.exists()).collect()
    }

    /// Builds into the folder `out`.
    fn build(&self, out: &Path) -> Result<Dependencies> {
        let mut sources = self.source.sources.clone();
        if self.language.code == "java" {
            java::drop_byte_order_marks(&mut sources, self.scratch.path())?;
        }
        let mut execution = self.run(self.fill(self.language.compile, &sources, out)?)?;
        if java::rename_after_class(&mut sources, &execution.stderr, self.scratch.path())? {
            execution = self.run(self.fill(self.language.compile, &sources, out)?)?;
        }
        let mut printed = self.output(execution)?;
        if let Some(arguments) = self.language.list_files {
            printed = self.ask(self.fill(arguments, &sources, out)?)?;
        }
        self.dependencies(&String::from_utf8_lossy(&printed), out)
    }

    /// The option for the stated standard of C++, or else for the newest that the compiler knows.
    fn standard(&self) -> String {
        let option = |name: &str| format!("-std=gnu++{name}");
        let is_known = |option: &String| {
            self.ask([option, "-E", "-x", "c++", "-"].map(OsString::from).into()).is_ok()
        };
        let stated = self.program.language.standard.map(|year| option(&format!("{year:02}")));
        let mut options = stated.into_iter().chain(CPP_STANDARDS.map(option));
        options.find(is_known).unwrap_or_else(|| option(CPP_STANDARDS[0]))
    }

    /// What the compiler has read, given what it has `printed` while it built into `out`.
    fn dependencies(&self, printed: &str, out: &Path) -> Result<Dependencies> {
        let mut read = Dependencies::default();
        for line in printed.lines() {
            match line.strip_prefix("# env-dep:") {
                Some(setting) => read.variables.extend(setting.split('=').next().map(Into::into)),
                None => read.files.extend(paths_in(line).iter().map(|it| self.program.resolve(it))),
            }
        }
        // A path that is not UTF-8 cannot be recorded.
        read.is_partial =
            printed.contains(char::REPLACEMENT_CHARACTER) || self.may_have_read_more(&read.files);
        read.files.splice(..0, self.source.own_files.clone());
        read.files.extend(self.named_paths());
        let is_temporary =
            |path: &Path| path.starts_with(out) || path.starts_with(self.scratch.path());
        read.files = distinct(read.files);
        read.files.retain(|path| !is_temporary(path) && path.is_file());
        if self.program.is_of_package() {
            // A relative path would be taken to start in the package.
            read.files = absolute(&read.files)?;
        }
        Ok(read)
    }

    /// Whether the build may depend on files besides its own and those that were `reported`.
    fn may_have_read_more(&self, reported: &[PathBuf]) -> bool {
        let Source { language, sources, .. } = self.source;
        if language.name == SCRIPTED.name {
            // A script reports nothing, and these variables may lead its compiler anywhere.
            return language.variables.iter().any(|name| env::var_os(name).is_some());
        }
        // A flag such as `-Wp,-MD,FILE` sends the list of headers elsewhere.
        language.compile.contains("-MD")
            && !reported.iter().any(|path| path.file_name() == sources[0].file_name())
    }

    fn command(&self, words: Vec<OsString>) -> Program {
        let mut command = self.program.with_words(words);
        if self.language.runs_on_jvm() {
            command.set_variable("LC_ALL", java::LOCALE);
        }
        command
    }

    /// What the compiler prints for these `arguments`. It must succeed.
    fn ask(&self, arguments: Vec<OsString>) -> Result<Vec<u8>> {
        self.output(self.run(arguments)?)
    }

    fn run(&self, arguments: Vec<OsString>) -> Result<Execution> {
        let compiler = self.language.compiler().into_iter().map(OsString::from);
        let mut command = self.command(compiler.chain(arguments).collect());
        command.streams = Streams::default();
        command.set_variable("TMPDIR", self.scratch.path());
        let limits =
            ResourceLimits { time: self.time(), memory: COMPILE_MEMORY, clock: Clock::Cpu };
        Runner::new(&command, None)?.run(&command, &[], limits, COMPILE_OUTPUT)
    }

    fn time(&self) -> Duration {
        self.program.language.compile_time.unwrap_or(COMPILE_TIME)
    }

    /// What the compiler has printed, if it has succeeded.
    fn output(&self, execution: Execution) -> Result<Vec<u8>> {
        let Execution { exit_reason, stdout, stderr, .. } = execution;
        let cause = match exit_reason {
            ExitReason::Finished => return Ok(stdout),
            ExitReason::Crashed(crash) => format!("ended with {crash}"),
            ExitReason::TimeLimit => {
                format!("did not finish within {}, and was stopped", duration(self.time()))
            }
            ExitReason::MemoryLimit => "took too much memory".to_owned(),
            ExitReason::OutputLimit => "printed too much".to_owned(),
        };
        let compiler = &self.language.compiler()[0];
        let said = if stderr.is_empty() { stdout } else { stderr };
        Err(self.error(&format!("does not compile: {compiler} {cause}"), &said))
    }

    /// The words of a language's `template`, with its placeholders filled in.
    fn fill(&self, template: &str, sources: &[PathBuf], out: &Path) -> Result<Vec<OsString>> {
        let as_argument = |path: &PathBuf| match path.as_os_str().as_encoded_bytes() {
            // A compiler would take the name for an option.
            [b'-' | b'@', ..] => Path::new(".").join(path).into_os_string(),
            _ => path.into(),
        };
        let entry_point = self.program.language.entry_point.as_deref();
        let mut words = Vec::new();
        for word in shlex::split(template).unwrap_or_default() {
            match word.as_str() {
                "{sources}" => words.extend(sources.iter().map(as_argument)),
                "{main}" => words.push(as_argument(&sources[0])),
                "{compiler}" => words.extend(self.language.compiler().iter().map(Into::into)),
                "{flags}" => words.extend(self.language.flags().iter().map(Into::into)),
                "{standard}" => words.push(self.standard().into()),
                "{jvm}" => words.extend(java::command(self.memory_limit)),
                "{jar}" => words.extend(java::start_of_jar(out, entry_point)),
                "{class}" => {
                    let class = java::main_class(out, &sources[0], entry_point);
                    words.push(class.map_err(|cause| self.error(&cause, &[]))?.into());
                }
                _ => {
                    let parts: Vec<_> = word.split("{out}").map(OsString::from).collect();
                    words.push(parts.join(out.as_os_str()));
                }
            }
        }
        Ok(words)
    }

    fn error(&self, what: &str, said: &[u8]) -> anyhow::Error {
        let said = String::from_utf8_lossy(said);
        let details = said.lines().take(SHOWN_LINES).map(str::to_owned).collect();
        BuildError { message: format!("`{}` {what}", self.program), details }.into()
    }
}

fn absolute(paths: &[PathBuf]) -> io::Result<Vec<PathBuf>> {
    paths.iter().map(std::path::absolute).collect()
}

/// What may be paths in a `line` that a compiler or a linker has printed. The line is a rule for
/// `make`, such as `out: a.c my\ lib.h`, or else one path, such as `libm.a` or `libm.a(sin.o)`.
fn paths_in(line: &str) -> Vec<String> {
    // No path holds a null character, so that can stand in for a space within one.
    let rule = line.replace("\\ ", "\0").replace("\\#", "#").replace("$$", "$");
    let words = rule.split(' ').map(|word| word.replace('\0', " "));
    let line = line.trim();
    words.chain(line.split(['(', ')']).chain([line]).map(str::to_owned)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_the_paths_that_compilers_and_linkers_print() {
        let has = |line, path: &str| paths_in(line).contains(&path.to_owned());
        assert!(has(r"out: a.c my\ it's\#$$.h \", "my it's#$.h"));
        assert!(has("/my (old) libs/libm.a", "/my (old) libs/libm.a"));
        assert!(has("my libs/libm.a(sin.o)", "my libs/libm.a"));
        assert!(has("(libm.a)sin.o", "libm.a"));
    }
}
