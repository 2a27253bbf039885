//! A gzip file of any number of members.

use std::io::{self, BufRead, Read};

use flate2::bufread::GzDecoder;

type Stored<'a> = Box<dyn BufRead + Send + 'a>;

/// Like flate2's `MultiGzDecoder`, but it accepts the zero bytes with which tapes, `dd` and
/// `tar` pad a file to a whole block, as `gzip` itself does.
pub(super) struct GzipMembers<'a>(GzDecoder<Stored<'a>>);

impl<'a> GzipMembers<'a> {
    pub(super) fn new(stored: Stored<'a>) -> Self {
        Self(GzDecoder::new(stored))
    }

    /// Skips the padding after a member, and tells whether another member follows.
    fn skip_padding(&mut self) -> io::Result<bool> {
        let stored = self.0.get_mut();
        loop {
            let ahead = stored.fill_buf()?;
            match ahead.iter().take_while(|&&byte| byte == 0).count() {
                0 => return Ok(!ahead.is_empty()),
                zeros => stored.consume(zeros),
            }
        }
    }
}

impl Read for GzipMembers<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        loop {
            let count = self.0.read(out)?;
            if count > 0 || out.is_empty() || !self.skip_padding()? {
                return Ok(count);
            }
            let rest = std::mem::replace(self.0.get_mut(), Box::new(io::empty()));
            self.0.reset(rest);
        }
    }
}
