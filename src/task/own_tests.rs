//! The tests that come with a problem, with their groups and their settings.

use std::collections::HashMap;
use std::path::PathBuf;

use crate::exec::CheckFlags;
use crate::input::corpus::{Input, PackageRoot};
use crate::results::grading::{Group, TestName};

/// By default there are none, in one group, and any input has the default settings.
#[derive(Default)]
pub(crate) struct OwnTests {
    pub(crate) inputs: Vec<Input>,
    /// For each of the inputs.
    pub(super) settings: Vec<TestSettings>,
    /// For any other input.
    pub(super) default_settings: TestSettings,
    /// The group of all tests.
    pub(crate) groups: Group,
    pub(crate) has_points: bool,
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

impl OwnTests {
    /// `None` unless `input` is one of these tests.
    pub(crate) fn own_settings(&self, input: &Input) -> Option<&TestSettings> {
        let (root, numbers) = self.places.as_ref()?;
        self.settings.get(*numbers.get(&root.place_of(input)?)?)
    }

    /// The settings of `input`, or those for any input that is not one of these tests.
    pub(crate) fn settings(&self, input: Option<&Input>) -> &TestSettings {
        input.and_then(|input| self.own_settings(input)).unwrap_or(&self.default_settings)
    }

    /// The settings of each test in order, or only the default ones if there is no test.
    pub(crate) fn all_settings(&self) -> &[TestSettings] {
        match &self.settings[..] {
            [] => std::slice::from_ref(&self.default_settings),
            settings => settings,
        }
    }
}
