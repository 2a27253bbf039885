//! `--answers`: for each input, a file with the output that the contest's judge expects.

use std::io::{self, Write};
use std::path::Path;

use super::chunk::Message;
use crate::input::corpus::Input;
use crate::results::{AtomicFile, Output};
use crate::support::files::FileId;

/// Takes answers in input order. An input in which any case has no answer gets no file.
pub(super) struct AnswerFiles<'a> {
    inputs: &'a [Input],
    /// By input. One that cannot even be opened has none.
    outputs: Vec<Option<Output>>,
    /// The input whose answers came last, and its file unless a case had no answer.
    current: Option<(usize, Option<AtomicFile>)>,
    pub(super) written: u64,
    /// What became of the files that earlier runs wrote for inputs that now have no answers.
    pub(super) messages: Vec<Message>,
}

impl<'a> AnswerFiles<'a> {
    pub(super) fn new(inputs: &'a [Input], outputs: Vec<Option<Output>>) -> Self {
        Self { inputs, outputs, current: None, written: 0, messages: Vec::new() }
    }

    /// Adds the answers of an input's next cases. They are `None` if one of the cases has none.
    pub(super) fn add(&mut self, input: usize, answers: Option<&[u8]>) -> io::Result<()> {
        if self.current.as_ref().is_none_or(|(current, _)| *current != input) {
            self.end_input()?;
            let output = self.outputs[input].as_ref().filter(|_| answers.is_some());
            self.current = Some((input, output.map(create).transpose()?));
        }
        match (&mut self.current, answers) {
            (Some((_, Some(file))), Some(answers)) => file.write_all(answers)?,
            _ => self.current = Some((input, None)),
        }
        Ok(())
    }

    /// Says that the input whose answers came last has no more cases.
    pub(super) fn end_input(&mut self) -> io::Result<()> {
        match self.current.take() {
            Some((_, Some(file))) => file.finish().map(|()| self.written += 1),
            Some((input, None)) => self.remove_stale(input),
            None => Ok(()),
        }
    }

    /// An earlier run's file would pass for this run's. But a file beside its input may be the
    /// official answer, which nothing could bring back, so that one stays.
    fn remove_stale(&mut self, index: usize) -> io::Result<()> {
        let Some(output) = self.outputs[index].as_ref().filter(|output| output.path().is_file())
        else {
            return Ok(());
        };
        let (input, shown) = (&self.inputs[index], output.path().display());
        let name = input.name();
        let folder = |file: &Path| FileId::of(&file.with_file_name("."));
        self.messages.push(if folder(input.file()) == folder(output.path()) {
            Message::Error(format!(
                "{shown} is left as it was and may be out of date, because a case of {name} has \
                 no answer"
            ))
        } else {
            output.remove()?;
            Message::Warning(format!(
                "removed the old {shown}, because a case of {name} has no answer now"
            ))
        });
        Ok(())
    }
}

fn create(output: &Output) -> io::Result<AtomicFile> {
    output.create_folders()?;
    output.create()
}
