//! Ends the process cleanly on Ctrl-C, or when a scheduler sends `SIGTERM`.

use parking_lot::Mutex;

use super::console::Console;
use crate::results::Published;
use crate::results::output::abandon_unfinished;

/// From now on, an interruption leaves whole rows in `csv`, no half-written file and no running
/// program, and says how to go on. The process then ends by the signal, as a shell expects.
#[cfg(unix)]
pub(super) fn tidy_up_on_interrupt(console: &Console, csv: Option<Published>) {
    use signal_hook::consts::{SIGINT, SIGTERM};
    use signal_hook::iterator::Signals;

    // Without the handler the signal just ends the process, which `--resume` recovers from too.
    let Ok(mut signals) = Signals::new([SIGINT, SIGTERM]) else { return };
    let console = console.clone();
    let _ = std::thread::Builder::new().spawn(move || {
        let Some(signal) = signals.forever().next() else { return };
        let _no_more_rows = csv.as_ref().map(Published::send_and_hold);
        let _no_more_outputs = abandon_unfinished();
        let _no_other_ending = ENDING.lock();
        console.finish();
        console.fatal(match &csv {
            Some(rows) if rows.is_repeatable => {
                "interrupted; the CSV holds whole rows, and the same command with --resume goes on \
                 from there"
            }
            Some(_) => {
                "interrupted; the CSV holds whole rows, but a run through a pipe or a standard \
                 stream cannot be resumed"
            }
            None => "interrupted",
        });
        crate::exec::process::stop_all();
        let _ = signal_hook::low_level::emulate_default_handler(signal);
    });
}

#[cfg(not(unix))]
pub(super) fn tidy_up_on_interrupt(_: &Console, _: Option<Published>) {}

/// Whichever thread ends the process takes this lock first, so that only one reports the end.
pub(super) static ENDING: Mutex<()> = Mutex::new(());

/// Makes a write past `ulimit -f` fail like any other, where it would end the process.
pub(super) fn survive_file_size_limit() {
    // The signal is caught rather than ignored, because child processes would ignore it too.
    #[cfg(unix)]
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, std::sync::Arc::default());
}
