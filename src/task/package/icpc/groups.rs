//! Reads the tree of test groups, with the rules for each group's verdict and points.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::Reader;
use super::data::SettingsFiles;
use crate::results::grading::{
    CheckerScores, GradedTest, Group, GroupRules, Member, PointRange, PointsRule, VerdictRule,
};
use crate::support::order::Order;
use crate::task::description::Concern;
use crate::task::package::yaml::Node;

/// Real packages nest their groups two or three deep.
const MAX_DEPTH: usize = 20;

/// In the later formats, the points of `secret` unless it states them.
const DEFAULT_POINTS: f64 = 100.0;

/// A test, with the folder of the group that it is directly in.
struct Placed {
    test: PathBuf,
    group: PathBuf,
}

impl Reader<'_> {
    /// The group of all tests. The settings of the tests must have been read.
    pub(super) fn read_groups(&mut self, files: &SettingsFiles) -> Result<Group> {
        let mut tests = Vec::new();
        for settings in &self.task.tests.settings {
            let test = PathBuf::from(&settings.name.test);
            ensure!(
                test.iter().count() <= MAX_DEPTH,
                "the test {} is past gridmill's limit of {MAX_DEPTH} folders",
                test.display()
            );
            // In the legacy format every folder is a group.
            let folder = test.parent().filter(|_| self.is_legacy);
            let group = folder.unwrap_or(settings.name.group.as_ref()).to_owned();
            tests.push(Placed { test, group });
        }
        let mut whole = self.group(Path::new(""), &Vec::from_iter(&tests), files)?;
        if !self.is_legacy {
            let secret = whole.all().into_iter().find(|group| group.name == "secret");
            whole.rules.range = secret.map(|group| group.rules.range).unwrap_or_default();
        }
        Ok(whole)
    }

    /// The group of `folder`, which has these `tests` in it or below it.
    fn group(&mut self, folder: &Path, tests: &[&Placed], files: &SettingsFiles) -> Result<Group> {
        let own_tests = tests.iter().filter(|it| it.group == folder);
        let (rules, points) = match self.is_legacy {
            true => self.legacy_rules(folder, files)?,
            false => self.later_rules(folder, own_tests.clone().count(), files)?,
        };
        // The format runs a group's members in the order of their names, letter by letter.
        let mut members = Vec::new();
        for Placed { test, .. } in own_tests {
            let name = test.to_string_lossy().into_owned();
            members.push((name.clone(), Member::Test(GradedTest { name, points })));
        }
        let mut below: BTreeMap<&OsStr, Vec<&Placed>> = BTreeMap::new();
        for &test in tests {
            if let Some(subfolder) = test.group.iter().nth(folder.iter().count()) {
                below.entry(subfolder).or_default().push(test);
            }
        }
        for (subfolder, tests) in below {
            let mut group = self.group(&folder.join(subfolder), &tests, files)?;
            group.rules.prerequisites.extend_from_slice(&rules.prerequisites);
            members.push((group.name.clone(), Member::Group(group)));
        }
        members.order_by(|(a, _), (b, _)| a.cmp(b));
        let members = members.into_iter().map(|(_, member)| member).collect();
        Ok(Group { name: folder.to_string_lossy().into_owned(), rules, members })
    }

    /// The rules of the default grader in `folder`, and the points of each test there.
    fn legacy_rules(&mut self, folder: &Path, files: &SettingsFiles) -> Result<(GroupRules, f64)> {
        let setting = |key| files.inherited(folder, &[key]);
        let mut rules = GroupRules {
            stops_at_failure: true,
            verdict: VerdictRule::WorstFailure,
            ..GroupRules::default()
        };
        if let Some(node) = setting("on_reject")? {
            match node.text()?.as_str() {
                "break" => {}
                "continue" => rules.stops_at_failure = false,
                _ => return Err(node.expected("the value 'break' or 'continue'")),
            }
        }
        if let Some(node) = setting("grading")?
            && node.text()? != "default"
        {
            self.refuse_grading(node, "gridmill does not run a custom grader");
            return Ok((rules, 0.0));
        }
        if let Some(node) = setting("grader_flags")? {
            for flag in node.words()? {
                match flag.as_str() {
                    "worst_error" | "no_errors" => rules.verdict = VerdictRule::WorstFailure,
                    "first_error" => rules.verdict = VerdictRule::FirstFailure,
                    "always_accept" => rules.verdict = VerdictRule::AlwaysAccepted,
                    "sum" => rules.points = PointsRule::Sum,
                    "avg" => rules.points = PointsRule::Average,
                    "min" => rules.points = PointsRule::Min,
                    "max" => rules.points = PointsRule::Max,
                    "accept_if_any_accepted" => rules.accepts_if_any = true,
                    // The groups below inherit this flag, and have no samples to ignore.
                    "ignore_sample" => rules.counts_only_last = folder == Path::new(""),
                    _ => self.refuse_grading(node, &format!("the flag '{flag}' is unknown")),
                }
            }
        }
        if !self.task.tests.has_points {
            return Ok((rules, 0.0));
        }
        if self.has_checker_scores {
            rules.checker_scores = CheckerScores::Required;
        }
        let points = |key| anyhow::Ok(setting(key)?.map(Node::points).transpose()?.flatten());
        rules.points_on_failure = points("reject_score")?.unwrap_or(0.0);
        rules.range = setting("range")?.map(Node::range).transpose()?.unwrap_or_default();
        Ok((rules, points("accept_score")?.unwrap_or(1.0)))
    }

    /// The rules of the later formats in `folder`, and the points of each of its own `tests`.
    fn later_rules(
        &mut self,
        folder: &Path,
        tests: usize,
        files: &SettingsFiles,
    ) -> Result<(GroupRules, f64)> {
        let mut rules = GroupRules { stops_at_failure: tests > 0, ..GroupRules::default() };
        if !self.task.tests.has_points {
            return Ok((rules, 0.0));
        }
        if !folder.starts_with("secret") {
            rules.checker_scores = CheckerScores::Ignored;
            return Ok((rules, 0.0));
        }
        let is_secret = folder == Path::new("secret");
        let setting = |key| {
            let node = files.of(folder).map(|top| top.get(key)).transpose()?;
            anyhow::Ok(node.filter(|node| node.is_present()))
        };
        let max = match setting("max_score")? {
            Some(node) if node.text()? == "unbounded" => None,
            Some(node) => node.points()?,
            None => is_secret.then_some(DEFAULT_POINTS),
        };
        rules.range = PointRange { min: Some(0.0), max };
        if let Some(node) = setting("require_pass")? {
            rules.prerequisites = node.words()?;
            let is_earlier_group = |name: &String| {
                let mut tests = self.task.tests.settings.iter();
                name.as_str() < &*folder.to_string_lossy() && tests.any(|it| it.name.group == *name)
            };
            if let Some(name) = rules.prerequisites.iter().find(|name| !is_earlier_group(name)) {
                self.refuse_grading(node, &format!("'{name}' is no earlier group"));
            }
        }
        let aggregation = setting("score_aggregation")?;
        let usual = if is_secret { "sum" } else { "pass-fail" };
        let mut points = max.unwrap_or(0.0);
        match aggregation.map(Node::text).transpose()?.as_deref().unwrap_or(usual) {
            "sum" => {
                rules.stops_at_failure = false;
                points /= tests.max(1) as f64;
            }
            "min" => rules.points = PointsRule::Min,
            "pass-fail" if max.is_some() => {
                rules.points = PointsRule::AllOrNothing(points);
                return Ok((rules, points));
            }
            _ => {
                let cause = format!(
                    "the group {} needs the score_aggregation sum or min, or pass-fail with a \
                     max_score",
                    folder.display()
                );
                self.task.add_obstacle(Concern::Grading, cause);
            }
        }
        rules.checker_scores =
            if max.is_some() { CheckerScores::UpToPoints } else { CheckerScores::Required };
        Ok((rules, points))
    }

    /// Several groups may inherit the setting `node`, and it is named once.
    fn refuse_grading(&mut self, node: Node, cause: &str) {
        let cause = node.error(cause).to_string();
        if self.task.obstacles.last().is_none_or(|last| last.cause != cause) {
            self.task.add_obstacle(Concern::Grading, cause);
        }
    }
}
