//! Reads a package in the ICPC or Kattis format, which is specified at
//! <https://www.kattis.com/problem-package-format/>.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, anyhow};

use super::contents::Contents;
use super::expectation::{CRASHES, Expectation, FAILURES, Pattern, Requirement};
use super::yaml::{Document, Node};
use super::{Rules, Submission, TestSettings, TimeLimit};
use crate::exec::Verdict::{self, TimeLimit as TooSlow, WrongAnswer};
use crate::exec::{CheckFlags, Convention, Program, Tool, ToolRole, WordRules};
use crate::support::units;

const LEGACY_VERSIONS: [&str; 2] = ["legacy", "legacy-icpc"];
const LATER_VERSIONS: [&str; 3] = ["2023-07", "2025-09", "draft"];

/// The format's defaults, in mebibytes.
const DEFAULT_MEMORY: f64 = 2048.0;
const DEFAULT_OUTPUT: f64 = 8.0;

/// The kinds of problem that are refused, each with the words for it.
const REFUSED_KINDS: [(&str, &str); 3] = [
    ("interactive", "an interactive"),
    ("multi-pass", "a multi-pass"),
    ("submit-answer", "a submit-answer"),
];

/// The folders that can change a verdict and are not followed.
const UNFOLLOWED_FOLDERS: [(&str, &str); 3] = [
    ("graders", "its grader was not run"),
    ("include", "its included code was not added to the programs"),
    ("static_validator", "its static validator was not run"),
];

/// The keys that the format has for the limits, and for a submission.
const LIMIT_KEYS: &str = "time_limit time_multiplier time_multipliers time_resolution \
    time_safety_margin memory output code compilation_time compilation_memory validation_time \
    validation_memory validation_output validation_passes";
const SUBMISSION_KEYS: &str = "language entrypoint authors model_solution permitted required \
    score message use_for_time_limit";

/// The names of a group's file of settings. The first is that of the older versions.
const GROUP_FILES: [&str; 2] = ["testdata.yaml", "test_group.yaml"];

struct Reader<'a> {
    contents: &'a mut Contents,
    rules: Rules,
    /// Such as `secret/large/07`.
    test_names: &'a [PathBuf],
    is_legacy: bool,
    /// Whether a submission can lose points without failing a test.
    has_own_scores: bool,
    /// The file name of each of the validators, or `None` if it takes no flags.
    validator_names: Vec<Option<PathBuf>>,
}

/// The package's rules, and the settings of each of the tests at `places`.
pub(super) fn read(
    contents: &mut Contents,
    places: &[PathBuf],
) -> Result<(Rules, Vec<TestSettings>)> {
    let metadata = Document::read(contents, "problem.yaml")?;
    let name = |place: &PathBuf| place.with_extension("").iter().skip(1).collect();
    let test_names: Vec<_> = places.iter().map(name).collect();
    let mut reader = Reader {
        contents,
        test_names: &test_names,
        rules: Rules::default(),
        is_legacy: true,
        has_own_scores: false,
        validator_names: Vec::new(),
    };
    reader.read_kind(metadata.top())?;
    reader.read_limits(metadata.top().get("limits")?)?;
    reader.read_checker(metadata.top().get("validation")?)?;
    reader.read_validators()?;
    reader.read_submissions()?;
    let settings = reader.read_settings(metadata.top().get("validator_flags")?, places)?;
    Ok((reader.rules, settings))
}

impl Reader<'_> {
    fn read_kind(&mut self, top: Node) -> Result<()> {
        let node = top.get("problem_format_version")?;
        let version = if node.is_present() { node.text()? } else { LEGACY_VERSIONS[0].to_owned() };
        self.is_legacy = LEGACY_VERSIONS.contains(&&*version);
        if !self.is_legacy && !LATER_VERSIONS.contains(&version.trim_end_matches("-draft")) {
            return Err(node.error(format_args!(
                "the format '{version}' is unknown; gridmill reads legacy, legacy-icpc, 2023-07 \
                 and 2025-09"
            )));
        }
        self.rules.format = format!("the ICPC format {version}");

        let kinds = [top.get("type")?.words()?, top.get("validation")?.words()?].concat();
        let is = |kind: &str| kinds.iter().any(|word| word == kind);
        self.rules.refused_kind =
            REFUSED_KINDS.iter().find(|(kind, _)| is(kind)).map(|&(_, words)| words);
        self.has_own_scores = is("score")
            || self.contents.has("graders")
            || is("scoring") && self.contents.has("output_validator");
        if is("scoring") {
            self.rules.leave_out("points were not computed");
        }
        for (folder, clause) in UNFOLLOWED_FOLDERS {
            if self.contents.has(folder) {
                self.rules.leave_out(clause);
            }
        }
        for (name, constant) in top.get("constants")?.entries()? {
            let variants =
                if constant.is_map() { constant.entries()? } else { vec![("value", constant)] };
            for (variant, value) in variants {
                let names = [format!("{name}.{variant}")]
                    .into_iter()
                    .chain((variant == "value").then(|| name.to_owned()));
                for name in names {
                    self.contents.constants.insert(name, value.text()?);
                }
            }
        }
        Ok(())
    }

    fn read_limits(&mut self, limits: Node) -> Result<()> {
        self.mention_unknown_keys(limits, LIMIT_KEYS)?;
        let seconds = |key| anyhow::Ok(limits.get(key)?.number()?.map(Duration::from_secs_f64));
        let mebibytes = |key, default| {
            anyhow::Ok((limits.get(key)?.number()?.unwrap_or(default) * f64::from(1 << 20)) as u64)
        };
        let factor = match self.is_legacy {
            true => limits.get("time_multiplier")?.number()?.unwrap_or(5.0),
            false => {
                limits.get("time_multipliers")?.get("ac_to_time_limit")?.number()?.unwrap_or(2.0)
            }
        };
        let derived = TimeLimit::Derived {
            factor,
            step: seconds("time_resolution")?.unwrap_or(Duration::from_secs(1)),
        };
        let stated = seconds("time_limit")?.or(self.domjudge_time_limit()?);
        self.rules.time_limit = Some(stated.map_or(derived, TimeLimit::Stated));
        self.rules.memory_limit = Some(mebibytes("memory", DEFAULT_MEMORY)?);
        self.rules.output_limit = mebibytes("output", DEFAULT_OUTPUT)?.try_into().ok();
        self.contents.compile_time =
            seconds("compilation_time")?.unwrap_or(self.contents.compile_time);
        Ok(())
    }

    /// The legacy format has no key for a time limit, so DOMjudge keeps it in one of two files.
    fn domjudge_time_limit(&mut self) -> Result<Option<Duration>> {
        for (file, key) in [(".timelimit", ""), ("domjudge-problem.ini", "timelimit")] {
            let text = self.contents.text(file)?.unwrap_or_default();
            let mut values = text
                .lines()
                .zip(1..)
                .filter_map(|(text, line)| Some((text.trim().strip_prefix(key)?, line)));
            if let Some((value, line)) = values.next() {
                let time = units::time(value.trim_matches([' ', '=', '"', '\'']));
                return time
                    .map(Some)
                    .map_err(|cause| anyhow!("{}:{line}: {cause}", self.contents.name(file)));
            }
        }
        Ok(None)
    }

    fn read_checker(&mut self, validation: Node) -> Result<()> {
        let is_custom = match validation.words()?.first().map(String::as_str) {
            Some("custom") => true,
            None | Some("default") => false,
            Some(_) => return Err(validation.expected("the value 'default' or 'custom'")),
        };
        let mut places = self.contents.entries("output_validators");
        places.extend(self.contents.has("output_validator").then(|| "output_validator".into()));
        let is_used = is_custom || !self.is_legacy;
        let mut places = places.into_iter().filter(|_| is_used);
        match places.next() {
            Some(place) => {
                self.rules.checker = Some(
                    Tool::new(ToolRole::Checker, self.program(&place)?).following(Convention::Icpc),
                )
            }
            None if is_custom => {
                return Err(validation
                    .error("the validation is custom, but output_validators holds no program"));
            }
            None => {}
        }
        places.for_each(|place| {
            self.rules.leave_out(format!("its further checker {} was not run", place.display()))
        });
        Ok(())
    }

    fn read_validators(&mut self) -> Result<()> {
        let folders = ["input_validators", "input_format_validators"];
        for place in folders.map(|folder| self.contents.entries(folder)).into_iter().flatten() {
            let program = self.program(&place)?;
            if place.extension().is_some_and(|extension| extension == "ctd") {
                self.add_checktestdata(&program);
            } else if !is_support_file(&place)
                && self.rules.add_validator(
                    Tool::new(ToolRole::Validator, program).following(Convention::Icpc),
                )
            {
                self.validator_names.push(place.file_name().map(PathBuf::from));
            }
        }
        Ok(())
    }

    /// A Checktestdata file is a script for either of two programs.
    fn add_checktestdata(&mut self, script: &Program) {
        let path = script.first_file().unwrap_or_default();
        let command =
            |name: &str| script.with_words(vec![name.into(), path.clone().into(), "-".into()]);
        match ["checktestdata", "pyctd"].map(command).into_iter().find(Program::is_installed) {
            Some(command) => {
                self.rules.validators.push(Tool::new(ToolRole::Validator, command));
                self.validator_names.push(None);
            }
            None => self.rules.unused_validators.push(format!(
                "the validator {script} was not run: it needs checktestdata or pyctd, and neither \
                 is installed"
            )),
        }
    }

    fn read_submissions(&mut self) -> Result<()> {
        let document = Document::read(self.contents, "submissions/submissions.yaml")?;
        let folders = self.contents.entries("submissions");
        let places = folders.iter().flat_map(|folder| self.contents.entries(folder));
        let names: Vec<PathBuf> = places
            .filter(|place| !is_support_file(place))
            .map(|place| place.iter().skip(1).collect())
            .collect();
        let mut entries = Vec::new();
        for (glob, node) in document.top().entries()? {
            entries.push((glob, self.pattern(glob, node, &names)?, node));
        }
        for name in &names {
            let own = entries.iter().filter(|(_, pattern, _)| pattern.matches(name));
            let submission = self.submission(name, own.map(|&(glob, _, node)| (glob, node)))?;
            self.rules.submissions.push(submission);
        }
        self.rules.submissions.sort_by_key(|submission| !submission.expectation.is_accepted());
        Ok(())
    }

    /// The submission called `name`, with the `entries` of `submissions.yaml` that are about it.
    fn submission<'n>(
        &mut self,
        name: &Path,
        entries: impl Iterator<Item = (&'n str, Node<'n>)>,
    ) -> Result<Submission> {
        let folder = name.parent().unwrap_or(name).to_string_lossy();
        let mut requirements = vec![self.requirement_of_folder(&folder)];
        let mut place = Path::new("submissions").join(name);
        let (mut is_model, mut is_timed) = (false, true);
        for (glob, node) in entries {
            // Only a folder's own name replaces what that folder means.
            if glob == folder {
                requirements[0] = self.requirement(node, requirements[0].clone())?;
            } else {
                requirements.push(self.requirement(node, Requirement::permitting(&FAILURES))?);
            }
            for (key, group) in node.entries()? {
                if group.is_map() && key != "authors" {
                    let tests = Some(self.pattern(key, group, self.test_names)?);
                    let base = Requirement { tests, ..Requirement::permitting(&FAILURES) };
                    requirements.push(self.requirement(group, base)?);
                }
            }
            is_model |= node.get("model_solution")?.truth()?.unwrap_or(false);
            is_timed &= !node.get("use_for_time_limit")?.text()?.eq_ignore_ascii_case("false");
            let entry_point = PathBuf::from(node.get("entrypoint")?.text()?);
            if is_script(&entry_point) && self.contents.has(place.join(&entry_point)) {
                place.push(entry_point);
            }
        }
        let label = name.to_string_lossy().into_owned();
        let program = self.contents.program(label, &place, Path::new("submissions"))?;
        Ok(Submission { program, expectation: Expectation(requirements), is_model, is_timed })
    }

    /// The `glob` that is the key of `node`. If it matches none of `names`, it is probably
    /// misspelt.
    fn pattern(&mut self, glob: &str, node: Node, names: &[PathBuf]) -> Result<Pattern> {
        let pattern = Pattern::new(glob).map_err(|error| node.error(error))?;
        if !names.iter().any(|name| pattern.matches(name)) {
            self.rules.leave_out(node.error(format_args!("'{glob}' matches nothing")).to_string());
        }
        Ok(pattern)
    }

    fn requirement_of_folder(&self, folder: &str) -> Requirement {
        let only_legacy =
            |verdicts: &'static [Verdict]| if self.is_legacy { verdicts } else { &[] };
        match folder {
            "accepted" => Requirement::permitting(&[]),
            "wrong_answer" => Requirement::failing(&[WrongAnswer], &[]),
            "time_limit_exceeded" => Requirement::failing(&[TooSlow], only_legacy(&[WrongAnswer])),
            "run_time_error" => {
                Requirement::failing(&CRASHES, only_legacy(&[WrongAnswer, TooSlow]))
            }
            "brute_force" => Requirement::failing(&FAILURES[1..], &[]),
            "rejected" => Requirement::failing(&FAILURES, &[]),
            "partially_accepted" if !self.has_own_scores => Requirement::failing(&FAILURES, &[]),
            _ => Requirement::permitting(&FAILURES),
        }
    }

    /// `base`, with what `node` says in place of its own verdicts.
    fn requirement(&mut self, node: Node, base: Requirement) -> Result<Requirement> {
        self.mention_unknown_keys(node, SUBMISSION_KEYS)?;
        for key in ["score", "message"] {
            if node.get(key)?.is_present() {
                self.rules.leave_out(format!(
                    "the key '{key}' of \
                     submissions.yaml was not checked"
                ));
            }
        }
        Ok(Requirement {
            permitted: verdicts(node.get("permitted")?)?.unwrap_or(base.permitted),
            required: verdicts(node.get("required")?)?.unwrap_or(base.required),
            tests: base.tests,
        })
    }

    /// The files of settings below `data`, each by the folder or the test that it is about.
    fn read_settings_files(&mut self) -> Result<BTreeMap<PathBuf, Document>> {
        let is_yaml =
            |path: &&PathBuf| path.extension().is_some_and(|extension| extension == "yaml");
        let mut documents = BTreeMap::new();
        for path in self.contents.below("data").filter(is_yaml).cloned().collect::<Vec<_>>() {
            let is_of_group = GROUP_FILES.iter().any(|name| path.ends_with(name));
            let owner = if is_of_group {
                path.parent().unwrap_or(&path).to_owned()
            } else {
                path.with_extension("")
            };
            if owner.ends_with("data")
                || owner.starts_with("data/secret")
                || owner.starts_with("data/sample")
            {
                documents.insert(owner, Document::read(self.contents, &path)?);
            }
        }
        Ok(documents)
    }

    /// Each key of a test comes from its own file, or else from that of the nearest folder above
    /// it.
    fn read_settings(
        &mut self,
        common_flags: Node,
        places: &[PathBuf],
    ) -> Result<Vec<TestSettings>> {
        let documents = self.read_settings_files()?;
        let is_further = |path: &PathBuf| {
            path.parent().and_then(Path::extension).is_some_and(|it| it == "files")
        };
        if self.contents.below("data").any(is_further) {
            self.rules.leave_out("the further files of its tests were not given to the programs");
        }
        let mut settings_of = |test: &Path| {
            let find = |keys: &[&'static str]| -> Result<Option<Node>> {
                let tops =
                    test.ancestors().filter_map(|owner| documents.get(owner)).map(Document::top);
                let mut nodes = tops.flat_map(|top| keys.iter().map(move |key| top.get(key)));
                nodes.find(|node| !node.as_ref().is_ok_and(|node| !node.is_present())).transpose()
            };
            if find(&["args"])?.map(Node::words).transpose()?.is_some_and(|words| !words.is_empty())
            {
                self.rules.leave_out("the 'args' of its tests were not given to the programs");
            }
            let name = test.iter().skip(1).collect::<PathBuf>();
            let subfolder = name.parent().unwrap_or(&name).iter().take(2).collect::<PathBuf>();
            let is_group =
                self.is_legacy || documents.contains_key(&Path::new("data").join(&subfolder));
            let group = if is_group { subfolder } else { name.iter().take(1).collect() };
            let checker_flags = find(&["output_validator_flags", "output_validator_args"])?;
            let validator_flags = find(&["input_validator_flags", "input_validator_args"])?;
            let flags_of = |name: &Option<PathBuf>| {
                validator_flags
                    .zip(name.as_deref())
                    .map_or(Ok(Vec::new()), |(node, name)| flags_for(node, name))
            };
            anyhow::Ok(TestSettings {
                name: name.to_string_lossy().into_owned(),
                group: group.to_string_lossy().into_owned(),
                check_flags: self.check_flags([common_flags].into_iter().chain(checker_flags))?,
                validator_flags: self
                    .validator_names
                    .iter()
                    .map(flags_of)
                    .collect::<Result<_>>()?,
            })
        };
        let settings = places.iter().map(|place| settings_of(&place.with_extension("")));
        let settings: Vec<_> = settings.collect::<Result<_>>()?;
        self.rules.default_settings = settings_of(Path::new("data/secret"))?;
        // Each group may state the flags by itself, and the last is usually the most general.
        if let Some(last) = settings.last() {
            self.rules.default_settings.check_flags = last.check_flags.clone();
        }
        Ok(settings)
    }

    fn check_flags<'n>(&self, nodes: impl Iterator<Item = Node<'n>>) -> Result<CheckFlags> {
        let mut flags = CheckFlags::default();
        for node in nodes {
            flags.arguments.extend(if node.is_map() { node.get("flags")? } else { node }.words()?);
            if self.rules.checker.is_none() {
                flags.words = WordRules::of_icpc_flags(&flags.arguments)
                    .map_err(|cause| node.error(cause))?;
            }
        }
        Ok(flags)
    }

    /// The validator or the checker at `place`.
    fn program(&mut self, place: &Path) -> Result<Program> {
        self.contents.program(
            place.to_string_lossy().into_owned(),
            place,
            &place.iter().take(1).collect::<PathBuf>(),
        )
    }

    /// Names each key of `node` that is not `known`, since a misspelt rule would change verdicts.
    fn mention_unknown_keys(&mut self, node: Node, known: &str) -> Result<()> {
        for (key, value) in node.entries()? {
            if !value.is_map() && !known.split(' ').any(|name| name == key) {
                self.rules
                    .leave_out(value.error(format_args!("the key '{key}' is unknown")).to_string());
            }
        }
        Ok(())
    }
}

/// The flags that `node` gives to the validator whose file or folder is called `name`.
fn flags_for(node: Node, name: &Path) -> Result<Vec<String>> {
    if !node.is_map() {
        return node.words();
    }
    let is_named =
        |key: &str| Path::new(key) == name || name.file_stem().is_some_and(|stem| stem == key);
    // The legacy form has the keys `name` and `flags`, and the later one has a key for each
    // validator.
    let is_legacy_form = is_named(&node.get("name")?.text()?);
    let own = node
        .entries()?
        .into_iter()
        .find(|&(key, _)| if is_legacy_form { key == "flags" } else { is_named(key) });
    own.map_or(Ok(Vec::new()), |(_, flags)| flags.words())
}

fn verdicts(node: Node) -> Result<Option<Vec<Verdict>>> {
    let of_word = |word: &String| match word.as_str() {
        "AC" => Ok(&[Verdict::Accepted][..]),
        "WA" => Ok(&[WrongAnswer][..]),
        "TLE" => Ok(&[TooSlow][..]),
        "RTE" => Ok(&CRASHES[..]),
        _ => Err(node.error(format_args!("'{word}' is no verdict; expected AC, WA, TLE or RTE"))),
    };
    let verdicts = node.words()?.iter().map(of_word).collect::<Result<Vec<_>>>()?.concat();
    Ok(node.is_present().then_some(verdicts))
}

/// Whether the file lies among programs without being one.
fn is_support_file(place: &Path) -> bool {
    place.extension().is_some_and(|extension| {
        ["h", "hpp", "md", "txt", "yaml"].iter().any(|it| extension == *it)
    })
}

/// Whether it is a source that is run by its own name, and finds the rest of its folder by itself.
fn is_script(place: &Path) -> bool {
    place.extension().is_some_and(|extension| ["py", "js", "rs"].iter().any(|it| extension == *it))
}
