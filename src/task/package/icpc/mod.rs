//! Reads a package in the ICPC or Kattis format, which is specified at
//! <https://www.kattis.com/problem-package-format/>.

mod data;
mod groups;
mod keys;
mod submissions;

use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;

use anyhow::{Result, anyhow};

use super::contents::Contents;
use super::yaml::{Document, Node};
use crate::exec::{Convention, Program, Tool, ToolRole};
use crate::results::grading::TimeMargins;
use crate::support::units;
use crate::task::description::{Concern, DerivedTime, Task};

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

const DOMJUDGE_FILE: &str = "domjudge-problem.ini";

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
    reader.read_limits(top.get("limits")?)?;
    reader.read_checker(top.get("validation")?)?;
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

        let types = top.get("type")?.words()?;
        let kinds = [types.clone(), top.get("validation")?.words()?].concat();
        let is = |kind: &str| kinds.iter().any(|word| word == kind);
        let refused = REFUSED_KINDS.iter().find(|(kind, _)| is(kind));
        if let Some((_, words)) = refused {
            self.task.add_obstacle(Concern::Kind, format_args!("it is {words} problem"));
        } else if let Some(word) = types.iter().find(|it| *it != "pass-fail" && *it != "scoring") {
            let error = top.get("type")?.error(format_args!("the type '{word}' is unknown"));
            self.task.add_obstacle(Concern::Runs, error);
        }
        self.task.tests.has_points = is("scoring");
        self.has_checker_scores = if self.is_legacy { is("score") } else { is("scoring") };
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
                .unwrap_or(usual.above),
        };
        let step = seconds("time_resolution")?.unwrap_or(Duration::from_secs(1));
        let stated = seconds("time_limit")?.or(self.domjudge_time_limit()?);
        self.task.time_margins = Some(margins);
        self.task.derived_time = stated.is_none().then(|| DerivedTime {
            factor: margins.below,
            step,
            limit: OnceLock::new(),
            doubt: OnceLock::new(),
        });
        self.task.stated_limits.time = stated.unwrap_or(step);
        self.task.stated_limits.memory = mebibytes("memory", DEFAULT_MEMORY)?;
        self.task.output_limit = mebibytes("output", DEFAULT_OUTPUT)?.try_into().ok();
        self.task.streams.is_error_limited = !self.is_legacy;
        self.contents.compile_time =
            seconds("compilation_time")?.unwrap_or(self.contents.compile_time);
        Ok(())
    }

    /// The legacy format has no key for a time limit, so DOMjudge keeps it in one of two files.
    fn domjudge_time_limit(&mut self) -> Result<Option<Duration>> {
        let alone = self.contents.text(".timelimit")?.unwrap_or_default();
        let found = match alone.lines().next() {
            Some(value) => Some((self.contents.name(".timelimit") + ":1", value.trim().to_owned())),
            None => self.domjudge_value("timelimit")?,
        };
        let Some((place, value)) = found else { return Ok(None) };
        units::time(&value).map(Some).map_err(|cause| anyhow!("{place}: {cause}"))
    }

    /// The file and line at which DOMjudge's own file sets `key`, and the value.
    fn domjudge_value(&mut self, key: &str) -> Result<Option<(String, String)>> {
        let text = self.contents.text(DOMJUDGE_FILE)?.unwrap_or_default();
        Ok(text.lines().zip(1..).find_map(|(line, number)| {
            let (_, value) = line.split_once('=').filter(|(name, _)| name.trim() == key)?;
            let value = value.trim().trim_matches(['"', '\'']);
            let place = format!("{}:{number}", self.contents.name(DOMJUDGE_FILE));
            (!value.is_empty()).then(|| (place, value.to_owned()))
        }))
    }

    fn read_checker(&mut self, validation: Node) -> Result<()> {
        let is_custom = match validation.words()?.first().map(String::as_str) {
            Some("custom") => true,
            None | Some("default") => false,
            Some(_) => return Err(validation.expected("the value 'default' or 'custom'")),
        };
        let mut places = Vec::from_iter(self.contents.entries("output_validators"));
        places.retain(|place| !is_support_file(place));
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
                let checker = Tool::new(ToolRole::Checker, self.program(place)?);
                self.task.set_checker(checker.following(Convention::Icpc));
                None
            }
            _ => Some("there are several output validators, and gridmill runs only one checker"),
        };
        if let Some(cause) = cause {
            self.task.add_obstacle(Concern::Checker, validation.error(cause));
        }
        self.task.word_comparison = "as by the default validator";
        for (key, concern) in [
            ("special_compare", Concern::Checker),
            ("special_compare_args", Concern::Checker),
            ("special_run", Concern::Runs),
        ] {
            if let Some((place, _)) = self.domjudge_value(key)? {
                let cause = format!("{place}: {key} is for a program of the DOMjudge server");
                self.task.add_obstacle(concern, cause);
            }
        }
        Ok(())
    }

    fn read_validators(&mut self) -> Result<()> {
        let folders = ["input_validators", "input_format_validators"];
        for place in folders.map(|folder| self.contents.entries(folder)).into_iter().flatten() {
            let program = self.program(&place)?;
            if place.extension().is_some_and(|extension| extension == "ctd") {
                self.add_checktestdata(&program);
            } else if !is_support_file(&place) {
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

    /// The validator or the checker at `place`.
    fn program(&mut self, place: &Path) -> Result<Program> {
        self.contents.program(
            place.to_string_lossy().into_owned(),
            place,
            &place.iter().take(1).collect::<PathBuf>(),
        )
    }

    /// Adds an obstacle for each key of `node` that looks like a rule and is not followed.
    fn check_keys(&mut self, node: Node, known: &keys::Keys) -> Result<()> {
        self.task.obstacles.extend(known.obstacles(node)?);
        Ok(())
    }
}

/// Whether the file lies among programs without being one.
fn is_support_file(place: &Path) -> bool {
    place.extension().is_some_and(|extension| {
        ["h", "hpp", "md", "txt", "yaml"].iter().any(|it| extension == *it)
    })
}
