//! Checks that inputs have their problem's exact format and keep to its limits.

use std::io::{self, Read};

use anyhow::Result;

use crate::exec::AnyProblem;
use crate::input::corpus::Input;
use crate::input::decode::decompress;
use crate::input::parse::{Diagnostic, check_exact_form, check_own_exact_form};
use crate::support::pipeline::{Flow, Pipeline};

/// No more of an input is read, because no valid one comes near this size.
const MAX_BYTES: u64 = 8 << 20;
const MAX_OWN_BYTES: u64 = 1 << 30;

/// How many verdicts may wait for that of an earlier, slower file.
const MAX_WAITING: usize = 1 << 14;

/// What to validate, and by which rules.
pub(crate) struct Validation<'a> {
    pub(crate) inputs: &'a [Input],
    /// The problem that every input must be of, or `None` to recognise each one's.
    pub(crate) problem: Option<AnyProblem>,
    /// An ICPC input validator vouches for the very bytes that solutions get, so it says no.
    pub(crate) allows_compression: bool,
}

pub(crate) enum Validity {
    Valid {
        cases: u64,
    },
    Invalid(Diagnostic),
    /// It could not be read, or the problem's validator failed on it.
    Unreadable(Diagnostic),
}

/// How many files had each outcome.
#[derive(Default)]
pub(crate) struct ValidityCounts {
    pub(crate) valid: u64,
    pub(crate) invalid: u64,
    pub(crate) unreadable: u64,
    /// The cases in the valid files.
    pub(crate) cases: u64,
}

impl Validation<'_> {
    /// Checks the inputs on `jobs` threads, and calls `report` for each one in their order.
    pub(crate) fn run(
        &self,
        jobs: usize,
        mut report: impl FnMut(&Input, &Validity) + Send,
    ) -> Result<ValidityCounts> {
        let mut counts = ValidityCounts::default();
        let check = |(): &mut (), index: usize| {
            let input = &self.inputs[index];
            let unreadable = |error| Validity::Unreadable(Diagnostic::unreadable(&error));
            (input, self.check(input).unwrap_or_else(unreadable))
        };
        Pipeline { jobs, sources: self.inputs.len(), window: MAX_WAITING }.map(
            || (),
            check,
            |(input, validity)| {
                counts.add(&validity);
                report(input, &validity);
                Ok(Flow::Continue(()))
            },
        )?;
        Ok(counts)
    }

    fn check(&self, input: &Input) -> io::Result<Validity> {
        let (compression, bytes) = decompress(input.open()?)?;
        if let Some(format) = compression.filter(|_| !self.allows_compression) {
            return Ok(Validity::Invalid(Diagnostic::general(format!(
                "it is compressed with {format}, which a solution could not read"
            ))));
        }
        let mut text = Vec::new();
        let Some(AnyProblem::Own(problem)) = &self.problem else {
            bytes.take(MAX_BYTES).read_to_end(&mut text)?;
            let checked =
                check_exact_form(&text, self.problem.as_ref().and_then(AnyProblem::built_in));
            return Ok(checked.map_or_else(Validity::Invalid, |cases| Validity::Valid { cases }));
        };
        bytes.take(MAX_OWN_BYTES).read_to_end(&mut text)?;
        Ok(
            match check_own_exact_form(&text, &problem.file)
                .map(|cases| (cases, problem.rejection(&text)))
            {
                Err(fault) => Validity::Invalid(fault),
                Ok((cases, Ok(None))) => Validity::Valid { cases },
                Ok((_, Ok(Some(reason)))) => Validity::Invalid(Diagnostic::general(format!(
                    "the validator rejects it: {reason}"
                ))),
                Ok((_, Err(trouble))) => {
                    Validity::Unreadable(Diagnostic::general(format!("{trouble:#}")))
                }
            },
        )
    }
}

impl ValidityCounts {
    fn add(&mut self, validity: &Validity) {
        match validity {
            Validity::Valid { cases } => {
                self.valid += 1;
                self.cases += cases;
            }
            Validity::Invalid(_) => self.invalid += 1,
            Validity::Unreadable(_) => self.unreadable += 1,
        }
    }
}
