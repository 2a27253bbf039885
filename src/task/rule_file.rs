//! Reads a file of rules: a problem file, or a package's YAML, XML or ini file.

use std::io::{self, Read};

use anyhow::{Context, Result, ensure};

use crate::input::decode::{Source, decode};
use crate::support::units::{bytes, lossless};

/// Real files of rules have a few kilobytes, or some hundred if they list thousands of tests.
pub(super) const MAX_RULE_BYTES: usize = 1 << 20;

/// The text of the file called `name`, which is open as `source`.
pub(super) fn read_rules(name: &str, source: io::Result<Source>) -> Result<String> {
    let mut text = Vec::new();
    source
        .and_then(decode)
        .and_then(|decoded| decoded.text.take(MAX_RULE_BYTES as u64 + 1).read_to_end(&mut text))
        .with_context(|| format!("cannot read {name}"))?;
    ensure!(
        text.len() <= MAX_RULE_BYTES,
        "{name} is larger than gridmill's limit of {} for a file of rules",
        bytes(MAX_RULE_BYTES as u64)
    );
    Ok(lossless(&text).into_owned())
}
