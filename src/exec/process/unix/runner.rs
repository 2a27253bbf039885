//! Runs programs from any number of threads, decides how a run ended, and repeats one whose result
//! was not the program's own doing.

use std::fs::{self, File};
use std::io::{Read, Seek, Write};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Weak};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use parking_lot::{Mutex, RwLock};
use signal_hook::consts::{SIGHUP, SIGINT, SIGKILL, SIGSEGV, SIGTERM};

use super::connection::{Output, SupervisorHandle, ensure_not_stopped};
use super::protocol::{ResourceUsage, StartRequest, TimeOut};
use super::{os, start_failure};
use crate::exec::process::slots::Slot;
use crate::exec::process::{
    Clock, Crash, Execution, ExitReason, MemoryCause, ResourceLimits, WorkFolders,
};
use crate::exec::program::{FileWriting, Program, Streams};

static MACHINE: MachineLock = MachineLock::new();

/// All runners share their supervisors, so a hundred programs need no more of them than one does.
/// The reference is weak so that the supervisors end with the last runner.
static SHARED_POOL: Mutex<Weak<IdleSupervisors>> = Mutex::new(Weak::new());

type IdleSupervisors = Mutex<Vec<Arc<SupervisorHandle>>>;

pub(crate) struct Runner {
    idle: Arc<IdleSupervisors>,
    /// Without these, a program runs in the folder of its command.
    work_folders: Option<WorkFolders>,
}

impl Runner {
    /// Fails if `program` plainly cannot be started, so that this is known before any work is done.
    pub(crate) fn new(program: &Program, work_folders: Option<WorkFolders>) -> Result<Self> {
        start_failure::check(program)?;
        let mut shared = SHARED_POOL.lock();
        let idle = shared.upgrade().unwrap_or_default();
        *shared = Arc::downgrade(&idle);
        Ok(Self { idle, work_folders })
    }

    /// Runs `program` with `input` on its standard input.
    ///
    /// Whatever the program does is an `Execution`. An error means that it cannot be started,
    /// that our own input or output failed, or that gridmill was interrupted.
    pub(crate) fn run(
        &self,
        program: &Program,
        input: &[u8],
        limits: ResourceLimits,
        output_limit: usize,
    ) -> Result<Execution> {
        let _slot = Slot::wait();
        let request = StartRequest { program: program.clone(), limits };
        let attempt = trusted_attempt(&MACHINE, || match &self.work_folders {
            None => self.attempt(&request, input, output_limit),
            Some(folders) => self.attempt_in(folders, &request, input, output_limit),
        })?;
        let exit_reason = attempt.exit_reason();
        let memory_cause = attempt.memory_cause(program);
        let ResourceUsage { wall, cpu, memory, waited, .. } = attempt.measured;
        let Output { stdout, stderr, .. } = attempt.output;
        Ok(Execution { exit_reason, stdout, stderr, wall, cpu, memory, waited, memory_cause })
    }

    /// An attempt in a private folder, whose files may take the place of the standard streams.
    fn attempt_in(
        &self,
        folders: &WorkFolders,
        request: &StartRequest,
        mut input: &[u8],
        output_limit: usize,
    ) -> Result<Attempt> {
        let StartRequest { program, limits } = request;
        let Streams { input_file, output_file, file_writing, .. } = &program.streams;
        let work = folders.lend();
        let work =
            work.with_context(|| format!("cannot make a temporary folder for `{program}`"))?;
        let folder = work.path();
        for name in input_file.iter().chain(output_file) {
            // The folder may hold a link of that name to a file of the user's.
            let _ = fs::remove_file(folder.join(name));
        }
        if let Some(name) = input_file {
            fs::write(folder.join(name), input).context("cannot store the program's input")?;
            input = &[];
        }
        let mut request =
            StartRequest { program: program.clone().in_folder(folder), limits: *limits };
        request.program.set_variable("PWD", folder);
        let mut run = self.attempt(&request, input, output_limit)?;
        // A traceback names the copy of a script. The same crash must read the same in every run.
        if program.language.is_submission
            && let Ok(text) = str::from_utf8(&run.output.stderr)
        {
            run.output.stderr = text.replace(&format!("{}/", folder.display()), "").into_bytes();
        }
        if let Some(path) = output_file.as_ref().map(|name| folder.join(name)) {
            let output = &mut run.output;
            output.stdout.clear();
            if path.is_file() {
                let most = (output_limit as u64).saturating_add(1);
                File::open(path)
                    .and_then(|file| file.take(most).read_to_end(&mut output.stdout))
                    .context("cannot read the program's output")?;
            }
            output.overflowed |= output.stdout.len() > output_limit;
        }
        match (file_writing, folders.take_back(work)) {
            (FileWriting::Free, _) | (_, None) => {}
            (FileWriting::Limited, Some(bytes)) => {
                run.output.overflowed |=
                    bytes.saturating_add(run.output.bytes) > output_limit as u64;
            }
            (FileWriting::Forbidden, Some(_)) => bail!(
                "`{program}` gets no verdict: it wrote to its working folder, and the problem lacks \
                 allow_file_writing: true"
            ),
        }
        Ok(run)
    }

    fn attempt(
        &self,
        request: &StartRequest,
        input: &[u8],
        output_limit: usize,
    ) -> Result<Attempt> {
        let stdin = as_file(input).context("cannot store the program's input")?;
        let idle = self.idle.lock().pop();
        let supervisor = idle.map_or_else(SupervisorHandle::start, Ok)?;
        let ran = supervisor.run(request, &stdin, output_limit);
        // An interruption kills the program, and that must not be taken for a crash.
        ensure_not_stopped()?;
        let (measured, output) = ran?;
        if !output.overflowed {
            self.idle.lock().push(supervisor);
        }
        Ok(Attempt { measured, output, limits: request.limits })
    }
}

/// Unlike a pipe, a file needs no writer, so it does not matter when or whether the program reads.
fn as_file(bytes: &[u8]) -> Result<File> {
    let mut file = os::nameless_file()?;
    file.write_all(bytes)?;
    file.rewind()?;
    Ok(file)
}

/// How often one run is repeated because it was disturbed. Without a bound, a program that suspends
/// or kills itself would be repeated for ever.
const MAX_REPEATS: usize = 3;

/// A run that was suspended for this long is repeated even if it passed, to get its true time.
const NOTICEABLE_SUSPENSION: Duration = Duration::from_millis(750);

/// Calls `attempt` until it gives a result that neither a suspension, a signal from outside nor
/// gridmill's other programs can have caused.
fn trusted_attempt(
    machine: &MachineLock,
    attempt: impl Fn() -> Result<Attempt>,
) -> Result<Attempt> {
    let undisturbed = || -> Result<Attempt> {
        let mut latest = attempt()?;
        for _ in 0..MAX_REPEATS {
            if !latest.was_suspended() && !latest.was_told_to_end() {
                break;
            }
            latest = attempt()?;
        }
        Ok(latest)
    };
    let (first, overlapped) = machine.shared(undisturbed);
    let first = first?;
    if overlapped && first.is_borderline() { machine.alone(undisturbed) } else { Ok(first) }
}

/// One run of a program, which may yet be repeated.
struct Attempt {
    measured: ResourceUsage,
    output: Output,
    limits: ResourceLimits,
}

impl Attempt {
    /// Limits come before crashes, because a program that broke one was usually killed for it.
    fn exit_reason(&self) -> ExitReason {
        if self.measured.memory > self.limits.memory {
            ExitReason::MemoryLimit
        } else if self.output.overflowed {
            ExitReason::OutputLimit
        } else if self.measured.time_out.is_some() || self.time() > self.limits.time {
            ExitReason::TimeLimit
        } else if let Some(crash) = self.measured.crash {
            ExitReason::Crashed(crash)
        } else if self.output.is_cut {
            ExitReason::OutputLimit
        } else {
            ExitReason::Finished
        }
    }

    fn memory_cause(&self, program: &Program) -> Option<MemoryCause> {
        let guess = match self.measured.crash {
            _ if program.is_jvm() => Some(MemoryCause::Jvm),
            // The stack may grow to the memory limit, so overflowing it breaks that limit too.
            Some(Crash::Signal(SIGSEGV)) => Some(MemoryCause::Stack),
            _ => None,
        };
        let cause = self.measured.memory_cause.or(guess);
        cause.filter(|_| self.exit_reason() == ExitReason::MemoryLimit)
    }

    /// The time that counts. Waiting for a core is the machine's doing, and not the program's.
    fn time(&self) -> Duration {
        let ResourceUsage { wall, waited, cpu, .. } = self.measured;
        self.limits.clock.choose(wall.saturating_sub(waited), cpu)
    }

    /// Whether it was too slow, but perhaps only because other programs ran beside it.
    fn is_borderline(&self) -> bool {
        self.exit_reason() == ExitReason::TimeLimit
            && self.measured.time_out != Some(TimeOut::TooSlow)
    }

    /// Whether a suspension of the job may have changed its verdict, or has spoilt its time.
    fn was_suspended(&self) -> bool {
        let suspended = self.measured.suspended + self.output.unattended;
        match (self.exit_reason(), self.limits.clock) {
            (ExitReason::TimeLimit, Clock::Wall) => {
                self.measured.wall.saturating_sub(suspended) <= self.limits.time
            }
            (ExitReason::TimeLimit, Clock::Cpu) => {
                self.measured.cpu <= self.limits.time && suspended > NOTICEABLE_SUSPENSION
            }
            _ => suspended > NOTICEABLE_SUSPENSION,
        }
    }

    /// Whether it ended by a signal that usually comes from outside. A scheduler that cancels a job
    /// may signal the program before gridmill. A repeat then either gives the true verdict, or is
    /// cut short when the signal reaches gridmill.
    fn was_told_to_end(&self) -> bool {
        let ExitReason::Crashed(crash) = self.exit_reason() else { return false };
        matches!(crash.signal(), Some(SIGHUP | SIGINT | SIGKILL | SIGTERM))
    }
}

/// Lets runs share the machine, or one have it alone.
struct MachineLock {
    machine: RwLock<()>,
    started: AtomicU64,
    finished: AtomicU64,
}

impl MachineLock {
    const fn new() -> Self {
        Self { machine: RwLock::new(()), started: AtomicU64::new(0), finished: AtomicU64::new(0) }
    }

    /// Does `work` in parallel with any other. Also returns whether other work overlapped it.
    fn shared<T>(&self, work: impl FnOnce() -> T) -> (T, bool) {
        let _guard = self.machine.read();
        let finished_before = self.finished.load(SeqCst);
        self.started.fetch_add(1, SeqCst);
        let result = work();
        let overlapped = self.started.load(SeqCst) > finished_before + 1;
        self.finished.fetch_add(1, SeqCst);
        (result, overlapped)
    }

    /// Waits for all other work to end, and holds new work back while `work` is done.
    fn alone<T>(&self, work: impl FnOnce() -> T) -> T {
        let _guard = self.machine.write();
        work()
    }
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;
    use std::thread;

    use super::*;

    #[test]
    fn input_arrives_as_a_regular_file() {
        let file = as_file(b"1 2\n").unwrap();
        assert!(file.metadata().unwrap().is_file());
        assert_eq!(std::io::read_to_string(file).unwrap(), "1 2\n");
    }

    #[test]
    fn both_sides_of_an_overlap_learn_of_it() {
        let lock = MachineLock::new();
        assert_eq!(lock.shared(|| ()), ((), false));
        let inner = || thread::scope(|scope| scope.spawn(|| lock.shared(|| ())).join().unwrap());
        assert_eq!(lock.shared(inner), (((), true), true));
        assert_eq!(lock.shared(|| ()), ((), false));
    }

    #[test]
    fn work_done_alone_keeps_the_rest_out() {
        let lock = MachineLock::new();
        assert!(lock.alone(|| lock.machine.try_read().is_none()));
        assert!(lock.shared(|| lock.machine.try_write().is_none()).0);
    }

    const LIMITS: ResourceLimits =
        ResourceLimits { time: Duration::from_secs(2), memory: 1000, clock: Clock::Wall };

    /// An attempt that took `seconds` of wall time and did nothing else.
    fn attempt(seconds: u64) -> Attempt {
        let measured =
            ResourceUsage { wall: Duration::from_secs(seconds), ..ResourceUsage::default() };
        Attempt { measured, output: Output::default(), limits: LIMITS }
    }

    #[test]
    fn a_limit_may_be_reached_but_not_passed() {
        let mut attempt = attempt(2);
        attempt.measured.memory = LIMITS.memory;
        assert_eq!(attempt.exit_reason(), ExitReason::Finished);
        attempt.measured.wall += Duration::from_nanos(1);
        assert_eq!(attempt.exit_reason(), ExitReason::TimeLimit);
        attempt.measured.memory += 1;
        assert_eq!(attempt.exit_reason(), ExitReason::MemoryLimit);
    }

    #[test]
    fn waiting_for_a_core_does_not_count() {
        let mut attempt = attempt(3);
        attempt.measured.waited = Duration::from_secs(1);
        assert_eq!(attempt.exit_reason(), ExitReason::Finished);
    }

    #[test]
    fn only_the_chosen_clock_counts() {
        let mut attempt = attempt(3);
        attempt.limits.clock = Clock::Cpu;
        assert_eq!(attempt.exit_reason(), ExitReason::Finished);
        attempt.measured.wall = Duration::ZERO;
        attempt.measured.cpu = Duration::from_secs(3);
        assert_eq!(attempt.exit_reason(), ExitReason::TimeLimit);
    }

    #[test]
    fn a_broken_limit_comes_before_the_kill_that_followed() {
        let mut attempt = attempt(0);
        attempt.measured.crash = Some(Crash::Signal(SIGKILL));
        assert_eq!(attempt.exit_reason(), ExitReason::Crashed(Crash::Signal(SIGKILL)));
        attempt.measured.time_out = Some(TimeOut::TooSlow);
        assert_eq!(attempt.exit_reason(), ExitReason::TimeLimit);
        assert!(!attempt.was_told_to_end());
        attempt.output.overflowed = true;
        assert_eq!(attempt.exit_reason(), ExitReason::OutputLimit);
    }

    #[test]
    fn only_a_time_that_load_could_explain_is_borderline() {
        assert!(!attempt(2).is_borderline());
        let mut late = attempt(3);
        assert!(late.is_borderline());
        late.measured.time_out = Some(TimeOut::Starved);
        assert!(late.is_borderline());
        late.measured.time_out = Some(TimeOut::TooSlow);
        assert!(!late.is_borderline());
    }

    #[test]
    fn a_time_out_is_repeated_only_if_a_suspension_could_explain_it() {
        let mut late = attempt(5);
        late.output.unattended = Duration::from_secs(2);
        assert!(!late.was_suspended());
        late.measured.suspended = Duration::from_secs(1);
        assert!(late.was_suspended());
    }

    #[test]
    fn a_signal_from_outside_is_told_apart_from_a_crash() {
        let was_told_to_end = |crash| {
            let mut attempt = attempt(0);
            attempt.measured.crash = Some(crash);
            attempt.was_told_to_end()
        };
        assert!(was_told_to_end(Crash::Signal(SIGTERM)) && was_told_to_end(Crash::Status(143)));
        assert!(!was_told_to_end(Crash::Signal(11)) && !was_told_to_end(Crash::Status(15)));
    }

    /// The wall time of the attempt that counts, and how many were not needed. If `is_busy`,
    /// another run overlaps the first of the `attempts`.
    fn choose(attempts: Vec<Attempt>, is_busy: bool) -> (u64, usize) {
        let machine = MachineLock::new();
        let count = attempts.len();
        let attempts = RefCell::new(attempts.into_iter());
        let chosen = trusted_attempt(&machine, || {
            if is_busy && attempts.borrow().len() == count {
                thread::scope(|scope| scope.spawn(|| machine.shared(|| ())).join().unwrap());
            }
            Ok(attempts.borrow_mut().next().unwrap())
        });
        (chosen.unwrap().measured.wall.as_secs(), attempts.into_inner().len())
    }

    #[test]
    fn a_borderline_time_is_measured_again_only_if_other_programs_ran() {
        assert_eq!(choose(vec![attempt(3), attempt(1), attempt(0)], true), (1, 1));
        assert_eq!(choose(vec![attempt(3), attempt(1), attempt(0)], false), (3, 2));
        assert_eq!(choose(vec![attempt(2), attempt(1), attempt(0)], true), (2, 2));
    }

    #[test]
    fn a_program_that_always_suspends_itself_is_not_repeated_for_ever() {
        let suspended = |seconds| {
            let mut attempt = attempt(seconds);
            attempt.measured.suspended = attempt.measured.wall;
            attempt
        };
        assert_eq!(choose((11..=20).map(suspended).collect(), false), (14, 6));
    }
}
