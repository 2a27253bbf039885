//! All that `templates/report.html` is given.

use std::collections::BTreeSet;

use anyhow::Error;
use askama::Template;

use super::cases::{Case, Cases};
use super::outcome::Outcome;
use super::text;
use super::view::Part;
use crate::support::units::{counted, grouped};

const SHOWN_FAULTS: usize = 10;
const SHOWN_SOURCES: usize = 100;

/// A CSV that was read.
pub(super) struct Source {
    pub(super) name: String,
    pub(super) kind: &'static str,
    pub(super) rows: u64,
}

/// What was read, and what could not be.
#[derive(Default)]
pub(super) struct Sources {
    pub(super) files: Vec<Source>,
    pub(super) fault_count: u64,
    first_faults: Vec<String>,
}

impl Sources {
    pub(super) fn add_fault(&mut self, fault: &Error) {
        self.fault_count += 1;
        if self.first_faults.len() < SHOWN_FAULTS {
            self.first_faults.push(text::message(&format!("{fault:#}")));
        }
    }

    pub(super) fn rows(&self) -> u64 {
        self.files.iter().map(|source| source.rows).sum()
    }
}

#[derive(Template)]
#[template(path = "report.html")]
pub(super) struct Page<'a> {
    sources: &'a Sources,
    cases: &'a Cases,
    listed: Vec<&'a Case>,
    parts: Vec<Part>,
}

impl<'a> Page<'a> {
    pub(super) fn new(
        sources: &'a Sources,
        cases: &'a Cases,
        parts: impl Iterator<Item = Part>,
    ) -> Self {
        Self { sources, cases, listed: cases.listed(), parts: parts.collect() }
    }

    fn headline(&self) -> String {
        match (self.cases.failed(), self.cases.count()) {
            _ if self.parts.is_empty() => "No results".to_owned(),
            (_, 0) => counted(self.sources.rows(), "benchmark sample"),
            (0, all) => format!("No failure in {}", counted(all, "case")),
            (failed, all) => format!("{} of {} failed", grouped(failed), counted(all, "case")),
        }
    }

    fn shown_sources(&self) -> &[Source] {
        self.sources.files.get(..SHOWN_SOURCES).unwrap_or(&self.sources.files)
    }

    /// The outcomes that the table can be filtered by.
    fn outcomes(&self) -> BTreeSet<Outcome> {
        self.listed.iter().map(|case| case.outcome).collect()
    }
}
