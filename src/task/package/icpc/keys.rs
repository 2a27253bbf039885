//! Tells the keys that look like rules and are not followed from those that cannot change a verdict.

use anyhow::Result;

use crate::task::description::{Concern, Obstacle};
use crate::task::package::yaml::Node;

/// A name of up to this many letters is misspelt by one edit at most, and a longer one by two.
const SHORT_NAME: usize = 6;

/// The keys of one kind of map, each list with spaces between its names.
pub(super) struct Keys {
    followed: &'static str,
    /// Rules that gridmill does not follow, or that belong in another place or version.
    unfollowed: &'static str,
    /// Keys that cannot change a verdict, though they are close to the name of a rule.
    harmless: &'static str,
}

pub(super) const PROBLEM: Keys = Keys {
    followed: "problem_format_version type limits validation validator_flags grading scoring \
        constants languages allow_file_writing",
    unfollowed: "time_limit time_multiplier memory memory_limit output_validator_flags \
        output_validator_args input_validator_flags input_validator_args output_limit \
        output_validator interactive grader_flags max_score float_tolerance case_sensitive",
    harmless: "contests contestants contacts constraints language rating",
};

pub(super) const LIMITS: Keys = Keys {
    followed: "time_limit time_multiplier time_multipliers time_resolution \
        memory output code compilation_time",
    unfollowed: "time memory_limit output_limit ac_to_time_limit",
    harmless: "note",
};

pub(super) const MULTIPLIERS: Keys =
    Keys { followed: "ac_to_time_limit", unfollowed: "", harmless: "" };

/// The older tools let `problem.yaml` override the grading of every group.
pub(super) const GRADING: Keys = Keys {
    followed: "objective",
    unfollowed: "on_reject accept_score reject_score range grader_flags",
    harmless: "",
};

pub(super) const SUBMISSION: Keys = Keys {
    followed: "permitted required score use_for_time_limit language entrypoint",
    unfollowed: "message",
    harmless: "",
};

/// The keys of a file of settings below `data`.
pub(super) const LEGACY_DATA: Keys = Keys {
    followed: "input_validator_flags input_validator_args output_validator_flags \
        output_validator_args args on_reject grading grader_flags accept_score reject_score range",
    unfollowed: "validator_flags max_score score_aggregation require_pass scoring time_limit limits",
    harmless: "tags",
};

pub(super) const LATER_DATA: Keys = Keys {
    followed: "input_validator_flags input_validator_args output_validator_flags \
        output_validator_args args max_score score_aggregation require_pass",
    unfollowed: "validator_flags grading grader_flags accept_score reject_score range scoring \
        static_validation_score time_limit limits",
    harmless: "tags",
};

impl Keys {
    pub(super) fn is_nearly_a_rule(&self, key: &str) -> bool {
        self.nearest_rule(key).is_some()
    }

    /// One for each key of `node` that is a rule or nearly one, and is not followed.
    pub(super) fn obstacles(&self, node: Node) -> Result<Vec<Obstacle>> {
        let mut obstacles = Vec::new();
        for (key, value) in node.entries()? {
            if !value.is_present() || is_among(key, self.followed) {
                continue;
            }
            let Some(rule) = self.nearest_rule(key) else { continue };
            let cause = match is_among(rule, self.followed) {
                true => misspelling(key, rule),
                false => format!("gridmill does not follow the key '{key}' here"),
            };
            let concern =
                if rule.starts_with("input_") { Concern::Validators } else { Concern::Runs };
            obstacles.push(Obstacle { concern, cause: value.error(cause).to_string() });
        }
        Ok(obstacles)
    }

    fn nearest_rule(&self, key: &str) -> Option<&'static str> {
        let exact = self.unfollowed.split(' ').find(|&name| name == key);
        let rule = exact.or(nearest(key, self.followed)).or(nearest(key, self.unfollowed));
        rule.filter(|_| !is_among(key, self.harmless))
    }
}

/// The one of `names` that `word` is, or is most likely a misspelling of.
pub(super) fn nearest(word: &str, names: &'static str) -> Option<&'static str> {
    let word = word.to_ascii_lowercase().replace(['-', ' '], "_");
    let distance = |name: &'static str| {
        let most = if name.len() <= SHORT_NAME { 1 } else { 2 };
        let edits =
            (word.len().abs_diff(name.len()) <= most).then(|| strsim::osa_distance(&word, name))?;
        (edits <= most).then_some((edits, name))
    };
    names.split_whitespace().filter_map(distance).min().map(|(_, name)| name)
}

pub(super) fn misspelling(key: &str, rule: &str) -> String {
    format!("the key '{key}' is unknown, and may be meant as '{rule}'")
}

pub(super) fn is_among(key: &str, names: &str) -> bool {
    names.split_whitespace().any(|name| name == key)
}
