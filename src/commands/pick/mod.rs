//! Turns chosen cases of a corpus into inputs of their own.
//!
//! [`selection`] says which cases of which files are wanted. Each file is then read once, up to
//! its last wanted case, and the cases go to a [`destination`] one at a time.

mod case_numbers;
mod destination;
mod selection;
mod slowest;

use std::collections::HashSet;
use std::path::Path;

use anyhow::Result;
use twox_hash::XxHash3_128;

use crate::exec::{Cases, InputFormat};
use crate::input::corpus::Input;
use crate::support::pipeline::Flow;
use crate::support::units::counted;
use case_numbers::CaseNumbers;
use destination::{CaseFolder, Destination, OneInput};
pub(crate) use selection::{RowFilter, Sources};

pub(crate) struct PickRequest<'a> {
    pub(crate) sources: &'a Sources,
    pub(crate) format: InputFormat,
    /// Whether only the first of identical cases is kept.
    pub(crate) unique: bool,
    /// The folder for a file of each case. Without one, all go to standard output as one input.
    pub(crate) out: Option<&'a Path>,
    pub(crate) with_answers: bool,
}

/// What the user should hear of while the run goes on.
pub(crate) enum PickEvent {
    Warning(String),
    /// A wanted case or its answer could not be had.
    Error(String),
    FinishedInput,
}

#[derive(Default)]
pub(crate) struct PickSummary {
    pub(crate) cases: u64,
    /// The inputs that those cases came from.
    pub(crate) files: u64,
    /// The cases that `unique` left out.
    pub(crate) repeats: u64,
    /// Those of `cases` that the folder already had, under the same name.
    pub(crate) already_there: u64,
}

impl PickRequest<'_> {
    pub(crate) fn run(&self, report: &mut dyn FnMut(PickEvent)) -> Result<PickSummary> {
        let destination: Box<dyn Destination> = match self.out {
            Some(folder) => {
                Box::new(CaseFolder::new(folder, &self.sources.corpus, self.with_answers))
            }
            None => Box::new(OneInput::new()),
        };
        let mut picker = Picker {
            request: self,
            destination,
            report,
            summary: PickSummary::default(),
            seen: HashSet::new(),
            text: Vec::new(),
            most_cases: 0,
        };
        for (input, wanted) in self.sources.iter() {
            picker.pick_from(input, wanted)?;
            (picker.report)(PickEvent::FinishedInput);
        }
        if let Some(case) =
            self.sources.numbers_for_all().and_then(|all| all.first_after(picker.most_cases))
        {
            (picker.report)(PickEvent::Error(format!("no input has a case {case}")));
        }
        picker.destination.finish(&mut picker.summary, picker.report)?;
        Ok(picker.summary)
    }
}

struct Picker<'a> {
    request: &'a PickRequest<'a>,
    destination: Box<dyn Destination + 'a>,
    report: &'a mut dyn FnMut(PickEvent),
    summary: PickSummary,
    /// A hash of each case that was picked, if repeats are to be left out.
    seen: HashSet<u128>,
    text: Vec<u8>,
    /// The most cases that were read from one input.
    most_cases: u64,
}

impl Picker<'_> {
    fn pick_from(&mut self, input: &Input, wanted: &CaseNumbers) -> Result<()> {
        let (mut number, mut outcome, cases_before) = (0, Ok(()), self.summary.cases);
        let diagnostics = self.request.format.for_each_case(input, |case| {
            number += 1;
            if wanted.contains(number) {
                outcome = self.take(input, number, &case);
            }
            let goes_on = outcome.is_ok() && wanted.has_more_after(number);
            if goes_on { Flow::Continue(()) } else { Flow::Break(()) }
        });
        outcome?;
        self.summary.files += u64::from(self.summary.cases > cases_before);
        self.most_cases = self.most_cases.max(number);

        let name = input.name();
        for warning in &diagnostics.warnings {
            (self.report)(PickEvent::Warning(warning.in_file(&name)));
        }
        if let Some(fault) = diagnostics.fault {
            (self.report)(PickEvent::Error(fault.in_file(&name)));
        } else if let Some(case) = wanted.first_after(number) {
            let text =
                format!("{name} has {}, so there is no case {case}", counted(number, "case"));
            // A row says that this very file has the case, while --case asks every file for it.
            let is_from_row = self.request.sources.numbers_for_all().is_none();
            (self.report)(if is_from_row {
                PickEvent::Error(text)
            } else {
                PickEvent::Warning(text)
            });
        }
        Ok(())
    }

    fn take(&mut self, input: &Input, number: u64, case: &Cases) -> Result<()> {
        self.text.clear();
        case.write_case(0, &mut self.text);
        if self.request.unique && !self.seen.insert(XxHash3_128::oneshot(&self.text)) {
            self.summary.repeats += 1;
            return Ok(());
        }
        self.summary.cases += 1;
        self.destination.add(&Picked { input, number, case, text: &self.text }, self.report)
    }
}

/// A case on its way to the destination.
struct Picked<'a> {
    input: &'a Input,
    /// Its place in `input`, counting from 1.
    number: u64,
    /// It holds this one case.
    case: &'a Cases,
    /// The case in the contest's exact form.
    text: &'a [u8],
}
