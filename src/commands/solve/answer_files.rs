//! `--answers`: for each input, a file with the output that the contest's judge expects.
//!
//! No answer is ever deleted. One that `--check` would read may be a contest's official answer,
//! which nothing could bring back, so it is replaced only with `--force`.

use std::collections::HashMap;
use std::io::{self, Write};
use std::path::Path;

use super::chunk::Message;
use crate::input::AnswerWords;
use crate::input::corpus::{Input, answer_checked_instead_of};
use crate::results::{AtomicFile, Output};
use crate::support::files::FileId;

/// An input in which any case has no answer gets no file.
pub(super) struct AnswerFiles<'a> {
    inputs: &'a [Input],
    /// By input. One that cannot even be opened has none.
    outputs: Vec<Option<Output>>,
    force: bool,
    /// The inputs that have more cases to come, each with its file unless a case had no answer. A
    /// resumed run may have several.
    open: HashMap<usize, Option<NewAnswer>>,
    pub(super) written: u64,
    /// How many official answers differ from the new ones, and were left as they were.
    pub(super) differing: u64,
    /// What became of the answer files that were there before the run.
    pub(super) messages: Vec<Message>,
}

/// An answer file that is being written.
struct NewAnswer {
    file: AtomicFile,
    /// The official answer that it would replace, and its own words to compare with that.
    official: Option<(Input, AnswerWords)>,
}

impl<'a> AnswerFiles<'a> {
    pub(super) fn new(inputs: &'a [Input], outputs: Vec<Option<Output>>, force: bool) -> Self {
        Self {
            inputs,
            outputs,
            force,
            open: HashMap::new(),
            written: 0,
            differing: 0,
            messages: Vec::new(),
        }
    }

    /// Adds the answers of an input's next cases. They are `None` if one of the cases has none.
    pub(super) fn add(&mut self, input: usize, answers: Option<&[u8]>) -> io::Result<()> {
        if !self.open.contains_key(&input) {
            let output = self.outputs[input].as_ref().filter(|_| answers.is_some());
            let new = output.map(|output| self.create(input, output)).transpose()?;
            self.open.insert(input, new);
        }
        match (self.open.get_mut(&input), answers) {
            (Some(Some(new)), Some(answers)) => {
                if let Some((_, words)) = &mut new.official {
                    words.add(answers);
                }
                new.file.write_all(answers)?;
            }
            _ => _ = self.open.insert(input, None),
        }
        Ok(())
    }

    /// Says that `input` has no more cases.
    pub(super) fn end_input(&mut self, input: usize) -> io::Result<()> {
        match self.open.remove(&input) {
            Some(Some(new)) => self.finish(input, new),
            Some(None) => self.rename_stale(input),
            None => Ok(()),
        }
    }

    fn create(&self, input: usize, output: &Output) -> io::Result<NewAnswer> {
        output.create_folders()?;
        let official = match self.force {
            true => None,
            false => official_answer(&self.inputs[input], output.path()),
        };
        let official = official.map(|answer| (answer, AnswerWords::default()));
        Ok(NewAnswer { file: output.create()?, official })
    }

    fn finish(&mut self, input: usize, new: NewAnswer) -> io::Result<()> {
        match new.official {
            None => new.file.finish()?,
            // It may have a title or another encoding, so it stays as it is.
            Some((official, words)) if words.are_those_of(&official) => {}
            Some((official, _)) => {
                self.differing += 1;
                self.messages.push(Message::Error(format!(
                    "{} differs from gridmill's answer to {}, and is left as it was; --check \
                     shows the difference, and --force replaces the answer",
                    official.name(),
                    self.inputs[input].name()
                )));
                return Ok(());
            }
        }
        self.written += 1;
        Ok(())
    }

    /// An earlier run's file would pass for this run's. But an official answer keeps its name,
    /// because it is more likely the input that is broken.
    fn rename_stale(&mut self, index: usize) -> io::Result<()> {
        let Some(output) = self.outputs[index].as_ref().filter(|output| output.path().is_file())
        else {
            return Ok(());
        };
        let input = &self.inputs[index];
        let shown = output.path().display();
        let cause = format!("because a case of {} has no answer", input.name());
        self.messages.push(if official_answer(input, output.path()).is_some() {
            Message::Error(format!("{shown} is left as it was and may be out of date, {cause}"))
        } else {
            let renamed = output.rename_as_stale()?;
            Message::Warning(format!("renamed the old {shown} to {}, {cause}", renamed.display()))
        });
        Ok(())
    }
}

/// The answer that `--check` reads now, and would no longer read after the answer to `input` has
/// been written to `path`. That need not be the file at `path`: a new `1.ans` hides `1.out`.
fn official_answer(input: &Input, path: &Path) -> Option<Input> {
    let folder_of = |file: &Path| FileId::of(&file.with_file_name("."));
    let is_displaced = |answer: &Input| {
        let Some(answer) = answer.regular_file() else { return false };
        FileId::of(answer) == FileId::of(path)
            || [answer, input.file()].map(folder_of).contains(&folder_of(path))
    };
    let official = input.answer().filter(is_displaced).or_else(|| answer_checked_instead_of(path));
    official.filter(|answer| answer.size() != Some(0))
}
