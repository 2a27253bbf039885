//! What every command is given: the console, the output guard, and the handling of signals.
//!
//! A command gets its task, its programs and its corpus through here. That protects their files from
//! being written over, and makes an interruption tidy up, so no command can forget either.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Once, OnceLock};
use std::thread;

use anyhow::{Error, Result};
use parking_lot::Mutex;
#[cfg(unix)]
use signal_hook::consts::{SIGINT, SIGTERM};

use super::args::Patterns;
use super::console::Console;
use crate::exec::process::stop_all;
use crate::exec::{BuildError, ToolError};
use crate::input::corpus::{Corpus, Filter};
use crate::results::output::OutputGuard;
use crate::support::deadline;
use crate::support::files::allow_open_files;
use crate::support::pipeline::all_cores;
use crate::task::{InputFormat, PACKAGE_LAYOUTS, Task};

pub(crate) struct Context {
    pub(crate) console: Arc<Console>,
    /// `--jobs`, if it was given.
    pub(crate) given_jobs: Option<usize>,
    jobs: usize,
    outputs: Arc<OutputGuard>,
    signals: Once,
    interruption: Arc<Interruption>,
    /// Their warnings are shown at the end, since their programs give more as they are used.
    tasks: Mutex<Vec<Arc<Task>>>,
}

/// How a command ended. An error that it has shown makes any of these [`Self::Trouble`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Exit {
    Success = 0,
    Finding = 1,
    Trouble = 2,
    IcpcValid = 42,
    IcpcInvalid = 43,
}

impl Exit {
    pub(crate) fn of(has_finding: bool) -> Self {
        if has_finding { Self::Finding } else { Self::Success }
    }
}

#[derive(Default)]
struct Interruption {
    /// Whether the first signal only ends the search, so that the command can save what it has.
    ends_search: AtomicBool,
    /// The signal that has done so.
    signal: OnceLock<i32>,
}

/// A program has three streams, a socket, a supervisor that is being started, and its tools' files.
const FILES_PER_JOB: usize = 16;
/// Whichever thread ends the process takes this lock first, so that only one reports the end.
static ENDING: Mutex<()> = Mutex::new(());

impl Context {
    pub(crate) fn new(quiet: bool, given_jobs: Option<usize>) -> Self {
        // A write past `ulimit -f` should fail like any other, and not end the process. The signal
        // is caught rather than ignored, because child processes would ignore it too.
        #[cfg(unix)]
        let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Arc::default());
        let jobs = given_jobs.unwrap_or_else(all_cores);
        allow_open_files(FILES_PER_JOB * jobs);
        Self {
            console: Arc::new(Console::new(quiet)),
            given_jobs,
            jobs,
            outputs: Arc::default(),
            signals: Once::new(),
            interruption: Arc::default(),
            tasks: Mutex::default(),
        }
    }

    /// A context for one problem of a contest. Its console holds its messages back.
    pub(super) fn for_one_problem(&self) -> Self {
        // One handler of signals tidies up after all the problems.
        self.outputs();
        let signals = Once::new();
        signals.call_once(|| ());
        Self {
            console: Arc::new(Console::holding_back(self.console.is_quiet())),
            given_jobs: self.given_jobs,
            jobs: self.jobs,
            outputs: self.outputs.clone(),
            signals,
            interruption: self.interruption.clone(),
            tasks: Mutex::default(),
        }
    }

    pub(crate) fn jobs(&self) -> usize {
        self.jobs
    }

    /// The only way to a file that is to be written.
    pub(crate) fn outputs(&self) -> &OutputGuard {
        // A run that neither writes a file nor starts a program is spared the thread.
        #[cfg(unix)]
        self.signals.call_once(|| self.tidy_up_on_interrupt());
        &self.outputs
    }

    /// Protects the files of `task`, and shows its warnings at the end.
    pub(super) fn adopt(&self, task: Task) -> Arc<Task> {
        self.outputs().protect_programs(task.files());
        let task = Arc::new(task);
        self.tasks.lock().push(task.clone());
        task
    }

    /// Shows `error` with what a compiler said, and lets the run go on.
    pub(crate) fn show_error(&self, error: &Error) {
        self.console.error(format_args!("{error:#}"));
        self.console.quote(compiler_output(error));
    }

    /// From now on, the first interruption only stops the programs and ends every deadline. The
    /// command then saves what it has found, and the process ends by the signal after that.
    pub(crate) fn save_before_ending(&self) {
        self.interruption.ends_search.store(true, Ordering::Relaxed);
    }

    /// The inputs in `paths`, of which there is at least one. No path means standard input.
    pub(crate) fn corpus(
        &self,
        paths: &[PathBuf],
        patterns: &Patterns,
        format: &InputFormat,
    ) -> Result<Arc<Corpus>> {
        let corpus = self.find(paths, patterns, format)?;
        corpus.ensure_inputs()?;
        self.outputs.protect_corpus(corpus.clone(), true);
        Ok(corpus)
    }

    /// Like [`Self::corpus`], but it may be empty, and its answer files may be replaced.
    pub(crate) fn find(
        &self,
        paths: &[PathBuf],
        patterns: &Patterns,
        format: &InputFormat,
    ) -> Result<Arc<Corpus>> {
        let stdin = [PathBuf::from("-")];
        if paths.is_empty() && io::stdin().is_terminal() {
            self.console.say("reading standard input; end it with Ctrl-D, or give a PATH");
        }
        let paths = if paths.is_empty() { &stdin } else { paths };
        let filter =
            Filter::new(&patterns.include, &patterns.exclude)?.with_layouts(PACKAGE_LAYOUTS);
        let corpus = Arc::new(Corpus::find_with(paths, &filter, format.recognition()));
        corpus.warnings.iter().for_each(|warning| self.console.warn(warning));
        self.outputs.protect_corpus(corpus.clone(), false);
        Ok(corpus)
    }

    /// Reports the `outcome` of the command, and gives the status to exit with. If the command
    /// `only_prints`, it checks nothing, and a reader that closes the pipe has simply seen enough.
    pub(crate) fn finish(&self, outcome: Result<Exit>, only_prints: bool) -> ExitCode {
        // An interruption that comes later must not speak after this.
        std::mem::forget(ENDING.lock());
        ExitCode::from(self.conclude(outcome, only_prints) as u8)
    }

    /// Like [`Self::finish`], but the process goes on.
    pub(super) fn conclude(&self, outcome: Result<Exit>, only_prints: bool) -> Exit {
        self.console.finish();
        self.tasks
            .lock()
            .iter()
            .flat_map(|task| task.warnings())
            .for_each(|it| self.console.warn(it));
        #[cfg(unix)]
        if let Some(&signal) = self.interruption.signal.get() {
            self.console.fatal("interrupted");
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
        let exit = match outcome {
            Ok(exit) => exit,
            Err(error) if is_closed_pipe(&error) && only_prints => Exit::Success,
            Err(error) if is_closed_pipe(&error) => {
                self.console.fatal(format_args!("the run was cut short: {error:#}"));
                if self.console.has_findings() { Exit::Finding } else { Exit::Trouble }
            }
            Err(error) => {
                self.console.fatal(format_args!("{error:#}"));
                self.console.quote(compiler_output(&error));
                Exit::Trouble
            }
        };
        if self.console.has_errors() { Exit::Trouble } else { exit }
    }

    /// From now on, Ctrl-C or a scheduler's `SIGTERM` leaves whole rows, no half-written file and
    /// no running program, and says how to go on. The process then ends by the signal, as a shell
    /// expects.
    #[cfg(unix)]
    fn tidy_up_on_interrupt(&self) {
        // Without the handler the signal just ends the process, which `--resume` recovers from too.
        let Ok(mut signals) = signal_hook::iterator::Signals::new([SIGINT, SIGTERM]) else {
            return;
        };
        let console = self.console.clone();
        let outputs = self.outputs.clone();
        let interruption = self.interruption.clone();
        let _ = thread::Builder::new().spawn(move || {
            let ends_process = |&signal: &i32| {
                let is_first = interruption.ends_search.load(Ordering::Relaxed)
                    && interruption.signal.set(signal).is_ok();
                if is_first {
                    deadline::cut_short();
                    stop_all();
                }
                !is_first
            };
            let Some(signal) = signals.forever().find(ends_process) else { return };
            outputs.close(|is_resumable| {
                let _no_other_ending = ENDING.lock();
                console.finish();
                console.fatal(match is_resumable {
                    Some(true) => {
                        "interrupted; the CSV holds whole rows, and the same command with \
                         --resume goes on from there"
                    }
                    Some(false) => {
                        "interrupted; the CSV holds whole rows, but a run through a pipe or a \
                         standard stream cannot be resumed"
                    }
                    None => "interrupted",
                });
                stop_all();
                let _ = signal_hook::low_level::emulate_default_handler(signal);
            });
        });
    }
}

fn is_closed_pipe(error: &Error) -> bool {
    let mut causes = error.chain().filter_map(|cause| cause.downcast_ref::<io::Error>());
    causes.any(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}

/// What a compiler said, if `error` is that it failed.
fn compiler_output(error: &Error) -> &[String] {
    let of_tool = error.downcast_ref().map(|error: &ToolError| &error.details);
    of_tool
        .or(error.downcast_ref().map(|error: &BuildError| &error.details))
        .map_or(&[], Vec::as_slice)
}
