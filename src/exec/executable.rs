//! A program that is ready to run: built if it is a source, and with a place to run in.

use std::env;
use std::ffi::OsString;
use std::path::{self, Path, PathBuf};

use anyhow::{Result, ensure};

use super::compiler::{Compiled, compile};
use super::java;
use super::language::{Language, SCRIPTED};
use super::process::{Execution, ExitReason, ResourceLimits, Runner, WorkFolders};
use super::program::Program;
use super::source::Source;

/// What decides a program's behaviour. `--resume` keeps a verdict only while
/// these stay the same.
#[derive(Clone)]
pub(crate) struct Identity {
    /// The command as it was typed.
    pub(crate) name: String,
    /// The files that it names and, apart from the system's, those that its compiler read.
    pub(crate) files: Vec<PathBuf>,
    /// For a source, a hash of the compiler, its flags and the environment variables that it reads.
    pub(crate) build: Option<String>,
}

impl Identity {
    pub(super) fn before_build(program: &Program) -> Self {
        Self { name: program.to_string(), files: program.files(), build: None }
    }
}

/// Why a program is run. A source gets a private folder only if it is tested or part of a package.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Use {
    Tested,
    Trusted,
}

pub(super) struct Executable {
    /// It lacks the arguments that the user gave.
    command: Program,
    /// The arguments that the user gave, in a form that works from where it runs.
    pub(super) arguments: Vec<OsString>,
    pub(super) identity: Identity,
    /// The folder of its build in the cache.
    out: Option<PathBuf>,
    /// Whether gridmill starts a JVM for it, whose heap is the memory limit.
    has_own_jvm: bool,
    runner: Runner,
}

impl Executable {
    /// Fails if `program` does not compile or plainly cannot be started.
    pub(super) fn new(program: &Program, memory_limit: u64, used_as: Use) -> Result<Self> {
        let source = Source::of(program);
        let mut command = program.with_words(vec![program.name.clone().into()]);
        let mut identity = Identity::before_build(program);
        let mut out = None;
        if let Some(source) = &source {
            let Compiled { command: run, build, settings } =
                compile(program, source, memory_limit)?;
            command = run;
            identity.files.retain(|file| !build.read.files.contains(file));
            identity.files.splice(..0, build.read.files);
            identity.build = Some(format!("{settings:016x}"));
            out = Some(build.out);
        }

        // An executable script is not built, but is a source all the same.
        let language = (source.as_ref().map(|source| source.language))
            .or_else(|| Language::of(&program.first_file()?));
        let mut arguments = program.arguments.clone();
        let mut work_folders = None;
        let is_tested_source = used_as == Use::Tested && language.is_some();
        if program.is_of_package() || is_tested_source || program.streams.uses_files() {
            make_absolute(&mut command, language)?;
            let own_files = match source {
                // A `run` script expects what its `build` script has made.
                Some(source) if source.language.name == SCRIPTED.name => out.clone(),
                // An interpreter looks for modules beside its script, so it is given the copy.
                // Otherwise a submission called `bisect.py` would break the others in its folder.
                Some(Source { language, sources, folder: None, .. })
                    if program.language.is_submission && language.import_path.is_some() =>
                {
                    let script = &sources[0];
                    command.arguments.pop();
                    command.arguments.extend(script.file_name().map(OsString::from));
                    Some(script.clone())
                }
                source => source.and_then(|source| source.folder),
            };
            let (folders, usable) = WorkFolders::new(program, own_files)?;
            work_folders = Some(folders);
            arguments = usable;
        }
        let has_own_jvm = language.is_some_and(Language::runs_on_jvm);
        let runner = Runner::new(&command, work_folders)?;
        Ok(Self { command, arguments, identity, out, has_own_jvm, runner })
    }

    /// See [`Runner::run`].
    pub(super) fn run(
        &self,
        arguments: &[OsString],
        input: &[u8],
        mut limits: ResourceLimits,
        output_limit: usize,
    ) -> Result<Execution> {
        let mut command = self.command.clone();
        command.arguments.extend_from_slice(arguments);
        if self.has_own_jvm {
            limits.memory = limits.memory.saturating_add(java::MEMORY_BESIDE_HEAP);
        }
        let mut execution = self.runner.run(&command, input, limits, output_limit)?;
        if self.has_own_jvm {
            // The advice for that cause is an option that this JVM has already.
            execution.memory_cause = None;
        }
        ensure!(
            execution.exit_reason == ExitReason::Finished
                || self.out.as_deref().is_none_or(Path::exists),
            "the build of `{}` was removed from the cache while it was in use",
            self.command
        );
        Ok(execution)
    }
}

/// Makes `command` find its executable and its imports from any folder.
fn make_absolute(command: &mut Program, language: Option<&Language>) -> Result<()> {
    if let Some(located) = command.locate(&command.name) {
        command.name = path::absolute(command.resolve(located))?.to_string_lossy().into_owned();
    }
    if let Some(variable) = language.and_then(|language| language.import_path)
        && let Some(list) = env::var_os(variable).filter(|list| !list.is_empty())
    {
        let here = env::current_dir()?;
        let folders = env::split_paths(&list).map(|folder| here.join(folder));
        command.set_variable(variable, env::join_paths(folders)?);
    }
    Ok(())
}
