//! The unit of work of a search.

use anyhow::Result;

use crate::exec::CheckFlags;
use crate::task::Cases;
use crate::testgen::ProgramGenerator;

/// Cases that are tested together. A program gets them as one input.
pub(crate) struct CaseBatch {
    pub(super) cases: Cases,
    /// By case. Those past its end get every check.
    pub(super) check_levels: Vec<CheckLevel>,
    /// The right output, if an answer file gives it.
    pub(super) expected: Option<Vec<u8>>,
    /// About the file that it was read from.
    pub(super) warnings: Vec<String>,
    /// How its output is checked, if it is a package's test or was shrunk from one.
    pub(super) flags: Option<CheckFlags>,
    /// How the user's generator made it, if that did.
    pub(super) generated: Option<Generated>,
}

#[derive(Clone)]
pub(crate) struct Generated {
    pub(crate) command: String,
    pub(super) size: usize,
    pub(super) is_smallest: bool,
}

/// How much checking a case gets. The dearer checks take a sample, so that the cheap ones see more.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum CheckLevel {
    /// The answers are compared.
    Answers,
    /// The plan is replayed too, and the metamorphic checks are made.
    Metamorphic,
    /// The `reference` solver gets a large budget too.
    Full,
}

impl CaseBatch {
    /// A batch in which every case gets every check.
    pub(super) fn thorough(cases: Cases) -> Self {
        Self {
            cases,
            check_levels: Vec::new(),
            expected: None,
            warnings: Vec::new(),
            flags: None,
            generated: None,
        }
    }

    /// The `number`th input of `generator`, from 1, with this `size`.
    pub(super) fn generated(
        generator: &ProgramGenerator,
        number: u64,
        size: usize,
    ) -> Result<Self> {
        let command = generator.command(number, size).program().to_string();
        let generated =
            Generated { command, size, is_smallest: size == generator.size_range().min };
        Ok(Self { generated: Some(generated), ..Self::thorough(generator.input(number, size)?) })
    }
}
