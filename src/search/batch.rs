//! The unit of work of a search.

use anyhow::Result;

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
    /// The group of the problem's tests that it belongs to, if it has been validated for one.
    pub(super) group: Option<usize>,
    /// Whether it is a test that the user or the problem gave, which nobody needs to confirm.
    pub(super) is_given: bool,
    /// Whether it is a random edit of such a test.
    pub(super) is_mutant: bool,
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
            group: None,
            is_given: false,
            is_mutant: false,
            generated: None,
        }
    }

    /// A batch that the validators have accepted for `group`.
    pub(super) fn edited(cases: Cases, group: usize) -> Self {
        Self { group: Some(group), ..Self::thorough(cases) }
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
