//! Reads the folder `data`: the settings of each test, and whether any test is missing.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{Reader, VALIDATOR_FOLDERS, is_icpc_name, keys};
use crate::exec::{CheckFlags, WordRules};
use crate::input::corpus::test_stem;
use crate::results::grading::TestName;
use crate::support::units::counted;
use crate::task::description::Concern;
use crate::task::own_tests::{InvalidInput, TestSettings};
use crate::task::package::yaml::{Document, Node};

/// The names of a group's file of settings. The first is that of the older versions.
const GROUP_FILES: [&str; 2] = ["testdata.yaml", "test_group.yaml"];

/// The files and folders that hold rules or tests: for each folder, the names that it may hold.
const MEANINGFUL_NAMES: [(&str, &str); 3] = [
    ("", "output_validator output_validators"),
    ("data", "sample secret"),
    ("submissions", "submissions.yaml"),
];

/// The keys for the flags of the input validators. The first is that of the older versions.
const VALIDATOR_KEYS: [&str; 2] = ["input_validator_flags", "input_validator_args"];

/// The keys that give points to a group, in any version.
const POINTS_KEYS: [&str; 5] =
    ["accept_score", "reject_score", "max_score", "score_aggregation", "require_pass"];

/// The folder of inputs that a validator must reject, and its name in a draft of the format.
const INVALID_FOLDERS: [&str; 2] = ["invalid_input", "invalid_inputs"];

/// BAPCtools makes a package's tests from this file, so a repository often lacks them.
const GENERATORS: &str = "generators/generators.yaml";

/// The files of settings, each by the folder or test that it is about, such as `secret/large`.
pub(super) struct SettingsFiles(BTreeMap<PathBuf, Document>);

impl SettingsFiles {
    /// The file of `owner` itself.
    pub(super) fn of(&self, owner: &Path) -> Option<Node<'_>> {
        self.0.get(owner).map(Document::top)
    }

    /// The value of one of `keys` in the file of `owner`, or else of the nearest folder above it.
    pub(super) fn inherited(
        &self,
        owner: &Path,
        keys: &[&'static str],
    ) -> Result<Option<Node<'_>>> {
        for top in owner.ancestors().filter_map(|above| self.of(above)) {
            for key in keys {
                let node = top.get(key)?;
                if node.is_present() {
                    return Ok(Some(node));
                }
            }
        }
        Ok(None)
    }
}

impl Reader<'_> {
    /// `places` are those of the tests, and `common_flags` go to the checker for each of them.
    pub(super) fn read_data(&mut self, common_flags: Node, places: &[PathBuf]) -> Result<()> {
        self.check_file_names();
        let files = self.read_settings_files()?;
        let names: Vec<_> = places.iter().map(|place| within_data(&test_stem(place))).collect();
        let settings = names.iter().map(|name| self.settings_of(name, &files, common_flags));
        let settings: Vec<_> = settings.collect::<Result<_>>()?;
        let mut default = self.settings_of(Path::new("secret"), &files, common_flags)?;
        // Each group may state the flags by itself, and the last is usually the most general.
        if let Some(last) = settings.last() {
            default.check_flags = last.check_flags.clone();
        }
        self.task.tests.settings = settings;
        self.task.tests.default_settings = default;
        self.task.tests.groups = self.read_groups(&files)?;
        self.task.tests.invalid_inputs = self.read_invalid_inputs(&files)?;
        self.check_other_files(&names);
        let tested: HashSet<_> = names.iter().flat_map(|name| name.ancestors()).collect();
        for owner in
            files.0.keys().filter(|it| it.starts_with("secret") && !tested.contains(it.as_path()))
        {
            let path = self.contents.name(Path::new("data").join(owner));
            self.task
                .add_obstacle(Concern::Tests, format_args!("{path} has settings, but no test"));
        }
        if let Err(cause) = self.check_generated_tests(&names) {
            self.task.add_obstacle(Concern::Tests, cause);
        }
        Ok(())
    }

    /// Looks for names that are nearly those of rules or tests, such as `testdata.yml`.
    fn check_file_names(&mut self) {
        let group_files = "testdata.yaml test_group.yaml";
        let mut suspects: Vec<_> =
            self.contents.below("data").map(|it| (it.clone(), group_files)).collect();
        for (folder, names) in MEANINGFUL_NAMES {
            suspects.extend(self.contents.entries(folder).into_iter().map(|path| (path, names)));
        }
        for (path, names) in suspects {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let Some(meant) = keys::nearest(&name, names) else { continue };
            let is_of_test = self.contents.has(path.with_extension("in"));
            let is_spare = self.contents.has(path.with_file_name(meant));
            if path.iter().all(is_icpc_name) && !is_of_test && !is_spare {
                let cause = format!("{} may be meant as {meant}", self.contents.name(&path));
                if path.starts_with("data") {
                    self.task.add_obstacle(Concern::Validators, &cause);
                }
                self.task.add_obstacle(Concern::Runs, cause);
            }
        }
    }

    fn read_settings_files(&mut self) -> Result<SettingsFiles> {
        let is_yaml = |path: &&PathBuf| path.extension().is_some_and(|it| it == "yaml");
        let mut documents = BTreeMap::new();
        for path in self.contents.below("data").filter(is_yaml).cloned().collect::<Vec<_>>() {
            let is_of_group = GROUP_FILES.iter().any(|name| path.ends_with(name));
            let of_version = path.with_file_name(GROUP_FILES[usize::from(!self.is_legacy)]);
            if is_of_group && path != of_version && self.contents.has(of_version) {
                continue;
            }
            let owner = match is_of_group {
                true => within_data(path.parent().unwrap_or(&path)),
                false => within_data(&path.with_extension("")),
            };
            if owner == Path::new("") || is_among_tests(&owner) && owner.iter().all(is_icpc_name) {
                let document = Document::read(self.contents, &path)?;
                self.check_settings(document.top(), &owner, is_of_group)?;
                documents.insert(owner, document);
            } else if is_among_invalid_inputs(&owner) {
                documents.insert(owner, Document::read(self.contents, &path)?);
            }
        }
        Ok(SettingsFiles(documents))
    }

    /// Adds an obstacle for each rule that is not followed in `top`, the settings of `owner`.
    fn check_settings(&mut self, top: Node, owner: &Path, is_of_group: bool) -> Result<()> {
        self.check_keys(top, if self.is_legacy { &keys::LEGACY_DATA } else { &keys::LATER_DATA })?;
        let arguments = top.get("args")?;
        if !arguments.words()?.is_empty() {
            for (concern, whom) in
                [(Concern::Runs, "programs"), (Concern::Validators, "validators")]
            {
                let cause = arguments.error(format_args!("gridmill gives the {whom} no 'args'"));
                self.task.add_obstacle(concern, cause);
            }
        }

        // In the later formats, only `secret` and the folders directly in it can have points.
        let takes_points = is_of_group && (self.is_legacy || matches!(owner.iter().count(), 1 | 2));
        for key in POINTS_KEYS {
            let node = top.get(key)?;
            if node.is_present() && self.task.tests.has_points && !takes_points {
                let cause = format!("gridmill does not follow the key '{key}' here");
                self.task.add_obstacle(Concern::Grading, node.error(cause));
            }
        }

        for key in VALIDATOR_KEYS {
            for (name, flags) in flags_by_name(top.get(key)?)? {
                let mut validators =
                    VALIDATOR_FOLDERS.iter().flat_map(|it| self.contents.entries(it));
                if !validators.any(|place| is_called(&place, &name)) {
                    let cause = flags.error(format_args!("there is no validator '{name}'"));
                    self.task.add_obstacle(Concern::Validators, cause);
                }
            }
        }
        Ok(())
    }

    fn settings_of(
        &self,
        test: &Path,
        files: &SettingsFiles,
        common_flags: Node,
    ) -> Result<TestSettings> {
        let subfolder: PathBuf = test.parent().unwrap_or(test).iter().take(2).collect();
        let is_group = self.is_legacy || files.of(&subfolder).is_some();
        let group = if is_group { subfolder } else { test.iter().take(1).collect() };
        let checker_flags =
            files.inherited(test, &["output_validator_flags", "output_validator_args"])?;
        Ok(TestSettings {
            name: TestName {
                test: test.to_string_lossy().into_owned(),
                group: group.to_string_lossy().into_owned(),
            },
            check_flags: self.check_flags([common_flags].into_iter().chain(checker_flags))?,
            validator_flags: self.validator_flags(test, files)?,
        })
    }

    /// The flags that each validator gets for the input called `name`.
    fn validator_flags(&self, name: &Path, files: &SettingsFiles) -> Result<Vec<Vec<String>>> {
        let node = files.inherited(name, &VALIDATOR_KEYS)?;
        let flags_of = |validator: &Option<PathBuf>| match (node, validator) {
            (Some(node), Some(validator)) => flags_for(node, validator),
            _ => Ok(Vec::new()),
        };
        self.validator_names.iter().map(flags_of).collect()
    }

    fn read_invalid_inputs(&self, files: &SettingsFiles) -> Result<Vec<InvalidInput>> {
        let mut inputs = Vec::new();
        for place in self.contents.below("data") {
            let name = within_data(place);
            if is_among_invalid_inputs(&name) && name.extension().is_some_and(|it| it == "in") {
                let validator_flags = self.validator_flags(&test_stem(&name), files)?;
                let input = self.contents.file(place).clone();
                inputs.push(InvalidInput { input, validator_flags });
            }
        }
        Ok(inputs)
    }

    fn check_flags<'n>(&self, nodes: impl Iterator<Item = Node<'n>>) -> Result<CheckFlags> {
        let is_by_default_validator = self.task.comparison.checker().is_none()
            && self.task.causes(&[Concern::Checker, Concern::Kind]).is_empty();
        let mut flags =
            CheckFlags { forbids_score_on_rejection: !self.is_legacy, ..CheckFlags::default() };
        for node in nodes {
            // The legacy format also has a map with the keys `name` and `flags`.
            let is_named = node.is_map()
                && node.entries()?.iter().all(|(key, _)| ["name", "flags"].contains(key));
            flags.arguments.extend(if is_named { node.get("flags")? } else { node }.words()?);
            if is_by_default_validator {
                flags.words = WordRules::of_icpc_flags(&flags.arguments)
                    .map_err(|cause| node.error(cause))?;
            }
        }
        Ok(flags)
    }

    /// Looks among the `tests` for files that change a verdict, or that were meant to be tests.
    fn check_other_files(&mut self, tests: &[PathBuf]) {
        let tests: HashSet<_> = tests.iter().collect();
        for path in self.contents.below("data") {
            let name = within_data(path);
            if !is_among_tests(&name) {
                continue;
            }
            let has_extension =
                |path: &Path, wanted| path.extension().is_some_and(|it| it == wanted);
            let is_broken_link =
                name.extension().is_none() && self.contents.file(path).open().is_err();
            let path = self.contents.name(path);
            if !name.iter().all(is_icpc_name) {
                if has_extension(&name, "in") {
                    let warning = format!("{path} is no test, since the format forbids its name");
                    self.task.file_warnings.push(warning);
                }
            } else if name.ancestors().skip(1).any(|folder| has_extension(folder, "files")) {
                let cause = format!("gridmill does not give the programs a file such as {path}");
                self.task.add_obstacle(Concern::Validators, &cause);
                self.task.add_obstacle(Concern::Runs, cause);
            } else if has_extension(&name, "ans") && !tests.contains(&name.with_extension("")) {
                self.task.add_obstacle(Concern::Tests, format_args!("{path} has no input"));
            } else if is_broken_link {
                self.task.add_obstacle(Concern::Tests, format_args!("{path} cannot be read"));
            }
        }
    }

    /// Fails if BAPCtools would generate more than these `tests`.
    fn check_generated_tests(&mut self, tests: &[PathBuf]) -> Result<()> {
        let document = Document::read(self.contents, GENERATORS)?;
        for folder in ["sample", "secret"] {
            let node = document.top().get("data")?.get(folder)?;
            let declared = if node.is_map() { declared_tests(node)? } else { 0 };
            let found = tests.iter().filter(|test| test.starts_with(folder)).count() as u64;
            if found < declared {
                return Err(node.error(format_args!(
                    "it declares {} in data/{folder}, where there are {found}; gridmill does not \
                     generate them, but `bt generate` does",
                    counted(declared, "test")
                )));
            }
        }
        Ok(())
    }
}

/// How many tests an entry of `generators.yaml` stands for, at least.
fn declared_tests(entry: Node) -> Result<u64> {
    if !entry.is_map() {
        return Ok(1);
    }
    let mut count = 0;
    for item in entry.get("data")?.items() {
        for (_, inner) in item.entries()? {
            count = declared_tests(inner)?.saturating_add(count);
        }
    }
    for key in ["generate", "copy", "in", "input"] {
        if entry.get(key)?.is_present() {
            return Ok(entry.get("count")?.text().unwrap_or_default().parse().unwrap_or(1));
        }
    }
    Ok(count)
}

/// `secret/1` for `data/secret/1`.
fn within_data(place: &Path) -> PathBuf {
    place.iter().skip(1).collect()
}

fn is_among_tests(name: &Path) -> bool {
    name.starts_with("sample") || name.starts_with("secret")
}

fn is_among_invalid_inputs(name: &Path) -> bool {
    INVALID_FOLDERS.iter().any(|folder| name.starts_with(folder)) && name.iter().all(is_icpc_name)
}

/// The flags that `node` gives to the validator whose file or folder is called `name`.
fn flags_for(node: Node, name: &Path) -> Result<Vec<String>> {
    if !node.is_map() {
        return node.words();
    }
    let own = flags_by_name(node)?.into_iter().find(|(key, _)| is_called(name, key));
    own.map_or(Ok(Vec::new()), |(_, flags)| flags.words())
}

/// The flags that `node` gives to single validators, by their names. The legacy form has the keys
/// `name` and `flags`, and the later one has a key for each validator.
fn flags_by_name(node: Node<'_>) -> Result<Vec<(String, Node<'_>)>> {
    if !node.is_map() {
        return Ok(Vec::new());
    }
    if node.get("name")?.is_present() {
        return Ok(vec![(node.get("name")?.text()?, node.get("flags")?)]);
    }
    Ok(node.entries()?.into_iter().map(|(name, flags)| (name.to_owned(), flags)).collect())
}

/// Whether the program at `place` has this `name`, with or without its extension.
fn is_called(place: &Path, name: &str) -> bool {
    place.ends_with(name) || place.file_stem().is_some_and(|stem| stem == name)
}
