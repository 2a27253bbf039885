//! Says whether an input is valid, and in which group of the problem's tests.
//!
//! An input belongs to a group if the validators accept it with that group's flags. Groups go by
//! their place in [`OwnTests::group_settings`](super::own_tests::OwnTests::group_settings).

use std::sync::Arc;

use anyhow::Result;

use super::description::Task;
use super::format::Cases;
use crate::input::corpus::Input;
use crate::support::deadline;

/// The group of an input, or why the validators reject it.
type Validity = Result<usize, String>;

impl Task {
    /// The first group that `input` belongs to.
    pub(crate) fn group_of(&self, input: &[u8]) -> Result<Validity> {
        self.group_among(input, 0..self.tests.group_settings().len())
    }

    /// The same for the `text` of `file`. One of the problem's own tests must suit its own group.
    pub(crate) fn group_of_file(&self, file: &Input, text: &[u8]) -> Result<Validity> {
        let groups = self.tests.group_settings();
        let own = self.tests.own_settings(file);
        match own.and_then(|own| groups.iter().position(|group| group.is_like(own))) {
            Some(group) => self.group_among(text, [group]),
            None => self.group_of(text),
        }
    }

    /// The first of `groups` that an edited `text` belongs to. Few validators are written to cope
    /// with a text that is far from any input, so a crash counts as a rejection.
    pub(crate) fn group_of_edited(
        &self,
        text: &[u8],
        groups: impl IntoIterator<Item = usize>,
    ) -> Result<Option<usize>> {
        let validity = self.group_among(text, groups);
        deadline::check()?;
        Ok(validity.ok().and_then(Result::ok))
    }

    /// Why `input` belongs to no group. `None` if it belongs to one, or if there is no validator.
    pub(crate) fn rejection(&self, input: &[u8]) -> Result<Option<String>> {
        Ok(self.group_of(input)?.err())
    }

    /// The first of `groups` that `input` belongs to.
    pub(crate) fn group_among(
        &self,
        input: &[u8],
        groups: impl IntoIterator<Item = usize>,
    ) -> Result<Validity> {
        let mut tried = Vec::new();
        let mut reason = None;
        for group in groups {
            let flags = &self.tests.group_settings()[group].validator_flags;
            if !tried.contains(&flags) {
                let Some(rejection) = self.rejection_with(input, flags)? else {
                    return Ok(Ok(group));
                };
                reason.get_or_insert(rejection);
                tried.push(flags);
            }
        }
        Ok(Err(reason.unwrap_or_default()))
    }

    /// Why a validator rejects `input`, given the `flags` of each.
    pub(crate) fn rejection_with(
        &self,
        input: &[u8],
        flags: &[Vec<String>],
    ) -> Result<Option<String>> {
        for (index, validator) in self.validators.iter().enumerate() {
            let verdict = validator.validate(input, flags.get(index).map_or(&[], Vec::as_slice));
            if let Err(reason) =
                verdict.map_err(|error| error.on_input(&Arc::new(input.to_vec())))?
            {
                return Ok(Some(if self.validators.len() > 1 {
                    format!("{reason} ({})", validator.program())
                } else {
                    reason
                }));
            }
        }
        Ok(None)
    }

    /// Whether the validators accept `cases`.
    pub(crate) fn accepts(&self, cases: &Cases) -> Result<bool> {
        Ok(self.validators.is_empty() || self.rejection(&cases.input())?.is_none())
    }
}
