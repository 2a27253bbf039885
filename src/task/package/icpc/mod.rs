//! Reads a package in the ICPC or Kattis format, which is specified at
//! <https://www.kattis.com/problem-package-format/>.

mod data;
mod groups;
mod keys;
mod submissions;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;

use anyhow::{Result, anyhow};

use super::contents::Contents;
use super::yaml::{Document, Node};
use crate::exec::{Convention, FileWriting, OutputRule, Program, Tool, ToolRole};
use crate::input::corpus::{PackageLayout, has_extension, is_archive, without_compression};
use crate::results::grading::TimeMargins;
use crate::support::units;
use crate::task::description::{Concern, DerivedTime, Task};

pub(super) const LAYOUT: PackageLayout = PackageLayout {
    // DOMjudge also takes packages that have only its own file.
    rule_files: &["problem.yaml", DOMJUDGE_FILE],
    folders: &["data/secret", "data/sample"],
    leads_to_tests: |folder, depth| match depth {
        1 => folder.ends_with("data"),
        2 => folder.ends_with("sample") || folder.ends_with("secret"),
        // `1.files/` holds further files for the test `1.in`.
        _ => !has_extension(folder, "files") && folder.file_name().is_none_or(is_icpc_name),
    },
    test_depth: 2,
    is_test: |file, _| {
        file.file_name().is_none_or(is_icpc_name)
            && (has_extension(&without_compression(file), "in") || is_archive(file))
    },
};

const LEGACY_VERSIONS: [&str; 2] = ["legacy", "legacy-icpc"];
const LATER_VERSIONS: [&str; 3] = ["2023-07", "2025-09", "draft"];

/// The format's defaults, in mebibytes.
const DEFAULT_MEMORY: f64 = 2048.0;
const DEFAULT_OUTPUT: f64 = 8.0;

const LEGACY_MARGINS: TimeMargins = TimeMargins { below: 5.0, above: 2.0 };
const LATER_MARGINS: TimeMargins = TimeMargins { below: 2.0, above: 1.5 };

/// The kinds of problem that are refused, each with the words for it.
const REFUSED_KINDS: [(&str, &str); 3] = [
    ("interactive", "an interactive"),
    ("multi-pass", "a multi-pass"),
    ("submit-answer", "a submit-answer"),
];

/// The words that `type` and `validation` may have besides those kinds.
const KNOWN_WORDS: [(&str, &[&str]); 2] =
    [("type", &["pass-fail", "scoring"]), ("validation", &["default", "custom", "score"])];

const VALIDATOR_FOLDERS: [&str; 2] = ["input_validators", "input_format_validators"];

const DOMJUDGE_FILE: &str = "domjudge-problem.ini";
const DOMJUDGE_RULES: &str = "timelimit special_run special_compare special_compare_args";

struct Reader<'a> {
    contents: &'a mut Contents,
    task: &'a mut Task,
    is_legacy: bool,
    /// Whether the checker may give a test a score.
    has_checker_scores: bool,
    /// The file name of each of the validators, or `None` if it takes no flags.
    validator_names: Vec<Option<PathBuf>>,
}

/// Fills in `task`, whose tests are at `places`.
pub(super) fn read(contents: &mut Contents, places: &[PathBuf], task: &mut Task) -> Result<()> {
    let metadata = Document::read(contents, "problem.yaml")?;
    let top = metadata.top();
    let mut reader = Reader {
        contents,
        task,
        is_legacy: true,
        has_checker_scores: false,
        validator_names: Vec::new(),
    };
    reader.read_kind(top)?;
    reader.check_keys(top, &keys::PROBLEM)?;
    reader.check_keys(top.get("grading")?, &keys::GRADING)?;
    reader.check_keys(top.get("scoring")?, &keys::GRADING)?;
    reader.read_checker(top.get("validation")?)?;
    let domjudge_time = reader.read_domjudge_files()?;
    reader.read_limits(top.get("limits")?, domjudge_time)?;
    reader.read_validators()?;
    reader.read_data(top.get("validator_flags")?, places)?;
    reader.read_submissions(top)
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
        self.task.foreign_format = Some(format!("a package in the ICPC format {version}"));

        let kinds = [top.get("type")?.words()?, top.get("validation")?.words()?].concat();
        let is = |kind: &str| kinds.iter().any(|word| word == kind);
        let refused = REFUSED_KINDS.iter().find(|(kind, _)| is(kind));
        if let Some((_, words)) = refused {
            self.task.add_obstacle(Concern::Kind, format_args!("it is {words} problem"));
        } else {
            for (key, known) in KNOWN_WORDS {
                let node = top.get(key)?;
                for word in node.words()?.iter().filter(|word| !known.contains(&word.as_str())) {
                    let error = node.error(format_args!("the {key} '{word}' is unknown"));
                    self.task.add_obstacle(Concern::Runs, error);
                }
            }
        }
        self.task.tests.has_points = is("scoring");
        self.has_checker_scores = if self.is_legacy { is("score") } else { is("scoring") };
        self.task.streams.file_writing = match top.get("allow_file_writing")?.truth()? {
            None | Some(true) if self.is_legacy => FileWriting::Free,
            Some(true) => FileWriting::Limited,
            None | Some(false) => FileWriting::Forbidden,
        };
        if self.contents.has("include") {
            let cause = "gridmill does not add the code in include/ to the programs";
            self.task.add_obstacle(Concern::Runs, cause);
        }
        if self.contents.has("static_validator") {
            self.task.add_obstacle(Concern::Grading, "gridmill does not run a static validator");
        }
        for (name, constant) in top.get("constants")?.entries()? {
            let variants =
                if constant.is_map() { constant.entries()? } else { vec![("value", constant)] };
            for (variant, value) in variants {
                self.contents.constants.insert(format!("{name}.{variant}"), value.text()?);
                if variant == "value" {
                    self.contents.constants.insert(name.to_owned(), value.text()?);
                }
            }
        }
        Ok(())
    }

    fn read_limits(&mut self, limits: Node, domjudge_time: Option<Duration>) -> Result<()> {
        let multipliers = limits.get("time_multipliers")?;
        self.check_keys(limits, &keys::LIMITS)?;
        self.check_keys(multipliers, &keys::MULTIPLIERS)?;
        let seconds = |key| anyhow::Ok(limits.get(key)?.number()?.map(Duration::from_secs_f64));
        let mebibytes = |key, default| {
            anyhow::Ok((limits.get(key)?.number()?.unwrap_or(default) * f64::from(1 << 20)) as u64)
        };
        let margin = |key, legacy_key| {
            anyhow::Ok(multipliers.get(key)?.number()?.or(limits.get(legacy_key)?.number()?))
        };
        let usual = if self.is_legacy { LEGACY_MARGINS } else { LATER_MARGINS };
        let margins = TimeMargins {
            below: margin("ac_to_time_limit", "time_multiplier")?.unwrap_or(usual.below),
            // This one only decides about a warning, so a bad value is no error.
            above: margin("time_limit_to_tle", "time_safety_margin")
                .ok()
                .flatten()
                .map_or(usual.above, |margin| margin.max(1.0)),
        };
        let step = seconds("time_resolution")?.unwrap_or(Duration::from_secs(1));
        let stated = seconds("time_limit")?.or(domjudge_time);
        self.task.time_margins = margins;
        self.task.derived_time =
            stated.is_none().then(|| DerivedTime { step, limit: OnceLock::new() });
        self.task.stated_limits.time = stated.unwrap_or(step);
        self.task.stated_limits.memory = mebibytes("memory", DEFAULT_MEMORY)?;
        self.task.output_limit = mebibytes("output", DEFAULT_OUTPUT)?.try_into().ok();
        self.task.streams.output_rule = match self.is_legacy {
            true => OutputRule::CheckAtTheEnd,
            false => OutputRule::StopCountingErrors,
        };
        self.contents.compile_time =
            seconds("compilation_time")?.unwrap_or(self.contents.compile_time);
        Ok(())
    }

    /// Returns the time limit. The legacy format has no key for one, so DOMjudge keeps it in one of
    /// two files of its own.
    fn read_domjudge_files(&mut self) -> Result<Option<Duration>> {
        let alone = self.contents.text(".timelimit")?.unwrap_or_default();
        let mut time =
            alone.lines().next().map(|value| (self.contents.name(".timelimit:1"), value.trim()));
        let text = self.contents.text(DOMJUDGE_FILE)?.unwrap_or_default();
        for (line, number) in text.lines().zip(1..) {
            let Some((key, value)) = line.split_once('=') else { continue };
            let key = key.trim();
            let value = value.trim().trim_matches(['"', '\'']);
            let Some(rule) = keys::nearest(key, DOMJUDGE_RULES) else { continue };
            if value.is_empty() || key.starts_with([';', '#']) {
                continue;
            }
            let place = format!("{}:{number}", self.contents.name(DOMJUDGE_FILE));
            if key != rule {
                let cause = keys::misspelling(key, rule);
                self.task.add_obstacle(Concern::Runs, format_args!("{place}: {cause}"));
            } else if key == "timelimit" {
                time.get_or_insert((place, value));
            } else {
                let concern = if key == "special_run" { Concern::Runs } else { Concern::Checker };
                let cause = format!("{place}: {key} is for a program of the DOMjudge server");
                self.task.add_obstacle(concern, cause);
            }
        }
        let Some((place, value)) = time else { return Ok(None) };
        units::time(value).map(Some).map_err(|cause| anyhow!("{place}: {cause}"))
    }

    fn read_checker(&mut self, validation: Node) -> Result<()> {
        let is_custom = match validation.words()?.first().map(String::as_str) {
            Some("custom") => true,
            None | Some("default") => false,
            Some(_) => return Err(validation.expected("the value 'default' or 'custom'")),
        };
        let mut places = self.programs_in("output_validators");
        places.extend(self.contents.has("output_validator").then(|| "output_validator".into()));
        let cause = match &places[..] {
            [] if is_custom => {
                Some("the validation is custom, but output_validators holds no program")
            }
            [] => None,
            [_] if self.is_legacy && !is_custom => {
                Some("there is an output validator, but no 'validation: custom'")
            }
            [place] => {
                let checker = Tool::new(ToolRole::Checker, self.contents.program(place, place)?);
                self.task.set_checker(checker.following(Convention::Icpc));
                None
            }
            _ => Some("there are several output validators, and gridmill runs only one checker"),
        };
        if let Some(cause) = cause {
            self.task.add_obstacle(Concern::Checker, validation.error(cause));
        }
        self.task.word_comparison = "as by the default validator";
        Ok(())
    }

    fn read_validators(&mut self) -> Result<()> {
        for place in VALIDATOR_FOLDERS.map(|folder| self.programs_in(folder)).concat() {
            let program = self.contents.program(&place, &place)?;
            if place.extension().is_some_and(|extension| extension == "ctd") {
                self.add_checktestdata(&program);
            } else {
                let validator = Tool::new(ToolRole::Validator, program);
                if self.task.add_validator(validator.following(Convention::Icpc)) {
                    self.validator_names.push(place.file_name().map(PathBuf::from));
                }
            }
        }
        Ok(())
    }

    /// A Checktestdata file is a script for either of two programs.
    fn add_checktestdata(&mut self, script: &Program) {
        let path = script.first_file().unwrap_or_default();
        let command = |name: &str| script.with_words(vec![name.into(), path.clone().into()]);
        match ["checktestdata", "pyctd"].map(command).into_iter().find(Program::is_installed) {
            Some(command) => {
                let validator = Tool::new(ToolRole::Validator, command);
                self.task.validators.push(validator.following(Convention::Checktestdata));
                self.validator_names.push(None);
            }
            None => self.task.add_obstacle(
                Concern::Validators,
                format_args!(
                    "the validator {script} was not run: it needs checktestdata or pyctd, and \
                     neither is installed"
                ),
            ),
        }
    }

    /// The places of the programs in `folder`.
    fn programs_in(&mut self, folder: impl AsRef<Path>) -> Vec<PathBuf> {
        // Such a file only keeps an empty folder in git. A link that leads nowhere has no size either.
        let is_placeholder = |place: &Path| {
            place.extension().is_none()
                && self.contents.size(place) == 0
                && self.contents.below(place).all(|path| self.contents.file(path).open().is_ok())
        };
        let entries = self.contents.entries(folder).into_iter();
        let entries = entries.filter(|it| !is_support_file(it) && !is_placeholder(it));
        let (programs, forbidden): (Vec<_>, _) =
            entries.partition(|place| place.iter().all(is_icpc_name));
        for place in &forbidden {
            let name = self.contents.name(place);
            let warning = format!("{name} is left out, since the format forbids its name");
            self.task.file_warnings.push(warning);
        }
        programs
    }

    /// Adds an obstacle for each key of `node` that looks like a rule and is not followed.
    fn check_keys(&mut self, node: Node, known: &keys::Keys) -> Result<()> {
        self.task.obstacles.extend(known.obstacles(node)?);
        Ok(())
    }
}

/// Whether the format allows a file or folder to have this name. Any other counts as absent.
fn is_icpc_name(name: &OsStr) -> bool {
    let name = name.as_encoded_bytes();
    let is_allowed = |byte: &u8| byte.is_ascii_alphanumeric() || b"_.-".contains(byte);
    name.iter().all(is_allowed) && !matches!(name.first(), Some(b'.' | b'-'))
}

/// Whether the file lies among programs without being one.
fn is_support_file(place: &Path) -> bool {
    place.ends_with("README")
        || place.extension().is_some_and(|extension| {
            ["h", "hpp", "md", "txt", "yaml", "yml"].iter().any(|it| extension == *it)
        })
}
