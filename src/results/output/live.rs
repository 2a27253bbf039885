//! Buffered output that is still never more than a moment behind.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};
use std::thread;
use std::time::Duration;

use parking_lot::Mutex;

use crate::support::files::write_failure;

/// Once so much text is waiting, it is written at once. Each write also brings a run file up to
/// date.
const WRITE_SIZE: usize = 256 << 10;

/// The longest that a result waits in memory, which is the most work that a kill can lose.
const MAX_DELAY: Duration = Duration::from_millis(50);

/// Takes whole rows and writes them within [`MAX_DELAY`], so an interrupted run leaves whole rows.
pub(crate) struct LiveOutput<W: Write>(Arc<Mutex<PendingRows<W>>>);

/// The rows that are not yet written.
pub(crate) struct PendingRows<W: ?Sized> {
    path: PathBuf,
    text: Vec<u8>,
    /// After a failure nothing more is written, so what is there has no gap.
    failure: Option<io::Error>,
    destination: W,
}

impl<W: Write + Send + 'static> LiveOutput<W> {
    /// `path` names `destination` in messages.
    pub(crate) fn new(path: &Path, destination: W) -> Self {
        let rows =
            PendingRows { path: path.to_owned(), text: Vec::new(), failure: None, destination };
        let rows = Arc::new(Mutex::new(rows));
        let watched = Arc::downgrade(&rows);
        // If no thread can be started, the text waits until there is more of it or the run ends.
        let _ = thread::Builder::new().spawn(move || {
            while let Some(rows) = {
                thread::sleep(MAX_DELAY);
                watched.upgrade()
            } {
                rows.lock().send();
            }
        });
        Self(rows)
    }

    /// Lets `append` add whole rows to the text. It may also tell the destination about them.
    pub(crate) fn add<T>(&self, append: impl FnOnce(&mut W, &mut Vec<u8>) -> T) -> io::Result<T> {
        let rows = &mut *self.0.lock();
        let result = append(&mut rows.destination, &mut rows.text);
        if rows.text.len() >= WRITE_SIZE {
            rows.send();
        }
        rows.outcome().map(|()| result)
    }

    /// Writes everything out.
    pub(crate) fn send(&self) -> io::Result<()> {
        let mut rows = self.0.lock();
        rows.send();
        rows.outcome()
    }

    /// A handle by which another thread can write the rows out.
    pub(crate) fn pending(&self) -> Weak<Mutex<PendingRows<dyn Write + Send>>> {
        Arc::downgrade(&self.0) as _
    }
}

impl<W: Write> Drop for LiveOutput<W> {
    /// A run that ends with an error still writes out the results that it has.
    fn drop(&mut self) {
        self.0.lock().send();
    }
}

impl<W: Write + ?Sized> PendingRows<W> {
    pub(super) fn send(&mut self) {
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
