//! The tests that come with a problem, with their groups and their settings.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use crate::exec::CheckFlags;
use crate::input::corpus::{Input, PackageRoot};
use crate::results::grading::{Group, TestName};
use crate::support::order::Order;

/// By default there are none, in one group, and any input has the default settings.
#[derive(Default)]
pub(crate) struct OwnTests {
    pub(crate) inputs: Vec<Input>,
    /// For each of the inputs.
    pub(super) settings: Vec<TestSettings>,
    /// See [`Self::group_settings`].
    group_settings: Vec<TestSettings>,
    /// For any other input.
    pub(super) default_settings: TestSettings,
    /// The group of all tests.
    pub(crate) groups: Group,
    pub(crate) has_points: bool,
    /// Inputs that are no tests, and are there to be rejected by a validator.
    pub(crate) invalid_inputs: Vec<InvalidInput>,
    /// Whether they were made for Windows, where a program reads CRLF as LF.
    pub(super) are_for_windows: bool,
    /// The folder that they lie in, and the number of each test by its path from there.
    pub(super) places: Option<(PackageRoot, HashMap<PathBuf, usize>)>,
}

/// What a problem says about one test.
#[derive(Clone, Default)]
pub(crate) struct TestSettings {
    pub(crate) name: TestName,
    pub(crate) check_flags: CheckFlags,
    /// For each validator. Those past its end get none.
    pub(crate) validator_flags: Vec<Vec<String>>,
}

pub(crate) struct InvalidInput {
    pub(crate) input: Input,
    /// See [`TestSettings`].
    pub(crate) validator_flags: Vec<Vec<String>>,
}

impl TestSettings {
    /// Whether the two tests are of one group, and have the same flags.
    pub(super) fn is_like(&self, other: &Self) -> bool {
        self.key() == other.key()
    }

    fn key(&self) -> (&str, &[Vec<String>], &[String]) {
        (&self.name.group, &self.validator_flags, &self.check_flags.arguments)
    }

    fn is_sample(&self) -> bool {
        self.name.test.starts_with("sample/")
    }
}

impl OwnTests {
    /// The folder or archive in which a search finds them.
    pub(crate) fn folder(&self) -> Option<&PathBuf> {
        self.places.as_ref().map(|(root, _)| &root.path)
    }

    /// The settings of one test from each group, and of each that has flags of its own. The last
    /// group comes first, since it usually allows the most, and the samples come last.
    pub(crate) fn group_settings(&self) -> &[TestSettings] {
        match &self.group_settings[..] {
            [] => std::slice::from_ref(&self.default_settings),
            settings => settings,
        }
    }

    pub(super) fn find_group_settings(&mut self) {
        let mut seen = HashSet::new();
        let distinct = self.settings.iter().rev().filter(|test| seen.insert(test.key()));
        self.group_settings = distinct.cloned().collect();
        self.group_settings.order_by_key(TestSettings::is_sample);
    }

    /// How many of [`Self::group_settings`] a new input may belong to. The samples are left out if
    /// there are other tests, since their flags often set no limits.
    pub(crate) fn secret_groups(&self) -> usize {
        self.group_settings().partition_point(|group| !group.is_sample()).max(1)
    }

    /// What a program reads if `text` is that of a test. It differs only for a test from Windows in
    /// which every line ends in CRLF.
    pub(crate) fn as_read(&self, text: Arc<Vec<u8>>) -> Arc<Vec<u8>> {
        let is_crlf = |end: usize| text[..end].ends_with(b"\r");
        if !self.are_for_windows || !memchr::memchr_iter(b'\n', &text).all(is_crlf) {
            return text;
        }
        let mut converted = Vec::with_capacity(text.len());
        for line in text.split_inclusive(|&byte| byte == b'\n') {
            match line.strip_suffix(b"\r\n") {
                Some(content) => converted.extend(content.iter().chain(b"\n")),
                None => converted.extend(line),
            }
        }
        Arc::new(converted)
    }

    /// `None` unless `input` is one of these tests.
    pub(crate) fn own_settings(&self, input: &Input) -> Option<&TestSettings> {
        let (root, numbers) = self.places.as_ref()?;
        self.settings.get(*numbers.get(&root.place_of(input)?)?)
    }

    /// The settings of `input`, or those for any input that is not one of these tests.
    pub(crate) fn settings(&self, input: Option<&Input>) -> &TestSettings {
        input.and_then(|input| self.own_settings(input)).unwrap_or(&self.default_settings)
    }
}
