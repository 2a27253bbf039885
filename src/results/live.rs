//! Buffered output that is still never more than a moment behind.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Mutex, MutexGuard};

use crate::support::files::write_failure;

/// Once so much text is waiting, it is written at once.
const WRITE_SIZE: usize = 64 << 10;

/// The longest that a result waits in memory, which is the most work that a kill can lose.
const MAX_DELAY: Duration = Duration::from_millis(50);

/// A writer whose `flush` only marks the text so far as complete, or published. Published text is
/// written within [`MAX_DELAY`], and no other text ever is, so an interrupted run leaves whole rows.
pub(crate) struct LiveOutput {
    unpublished: Vec<u8>,
    published: Published,
}

/// A handle on the published text, for other threads.
#[derive(Clone)]
pub(crate) struct Published {
    backlog: Arc<Mutex<Backlog>>,
    /// Whether another run could read the same input again, and so resume from this text.
    pub(crate) is_repeatable: bool,
}

/// The text that is published and not yet written.
struct Backlog {
    path: PathBuf,
    destination: Box<dyn Write + Send>,
    text: Vec<u8>,
    /// After a failure nothing more is written, so what is there has no gap.
    failure: Option<io::Error>,
}

impl LiveOutput {
    /// `path` names `destination` in messages.
    pub(crate) fn new(path: &Path, destination: impl Write + Send + 'static) -> Self {
        let destination = Box::new(destination);
        let backlog =
            Backlog { path: path.to_owned(), destination, text: Vec::new(), failure: None };
        let published = Published { backlog: Arc::new(Mutex::new(backlog)), is_repeatable: false };
        let watched = Arc::downgrade(&published.backlog);
        // If no thread can be started, the text waits until there is more of it or the run ends.
        let _ = std::thread::Builder::new().spawn(move || {
            while let Some(backlog) = {
                std::thread::sleep(MAX_DELAY);
                watched.upgrade()
            } {
                backlog.lock().send();
            }
        });
        Self { unpublished: Vec::new(), published }
    }

    pub(crate) fn stdout() -> Self {
        Self::new(Path::new("-"), io::stdout())
    }

    pub(crate) fn published(&self) -> Published {
        self.published.clone()
    }

    /// Writes everything out.
    pub(crate) fn finish(mut self) -> io::Result<()> {
        self.flush()?;
        let mut backlog = self.published.lock();
        backlog.send();
        backlog.outcome()
    }
}

impl Write for LiveOutput {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.unpublished.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        let mut backlog = self.published.lock();
        backlog.text.append(&mut self.unpublished);
        if backlog.text.len() >= WRITE_SIZE {
            backlog.send();
        }
        backlog.outcome()
    }
}

impl Drop for LiveOutput {
    /// A run that ends with an error still writes out the results that it has.
    fn drop(&mut self) {
        self.published.lock().send();
    }
}

impl Published {
    pub(crate) fn repeatable(self, is_repeatable: bool) -> Self {
        Self { is_repeatable, ..self }
    }

    /// Writes out what is published. Nothing more is written while the guard lives.
    pub(crate) fn send_and_hold(&self) -> impl Sized {
        let mut backlog = self.lock();
        backlog.send();
        backlog
    }

    fn lock(&self) -> MutexGuard<'_, Backlog> {
        self.backlog.lock()
    }
}

impl Backlog {
    fn send(&mut self) {
        if self.failure.is_none() && !self.text.is_empty() {
            self.failure = self
                .destination
                .write_all(&self.text)
                .and_then(|()| self.destination.flush())
                .err();
        }
        self.text.clear();
    }

    fn outcome(&self) -> io::Result<()> {
        self.failure.as_ref().map_or(Ok(()), |failure| Err(write_failure(&self.path, failure)))
    }
}
