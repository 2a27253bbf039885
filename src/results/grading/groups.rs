//! The tree of test groups, and how a group's verdict and points follow from those of its members.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::exec::{Ruling, Verdict};

/// Points that differ by less than this are equal. A third of 100, taken three times, is then 100.
const POINTS_TOLERANCE: f64 = 1e-6;

/// The order in which the ICPC default grader ranks the failures, with the worst first.
const WORST_FIRST: [Verdict; 5] = [
    Verdict::RuntimeError,
    Verdict::MemoryLimit,
    Verdict::TimeLimit,
    Verdict::OutputLimit,
    Verdict::WrongAnswer,
];

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Group {
    /// Such as `secret/large`. The group of all tests has an empty name.
    pub(crate) name: String,
    pub(crate) rules: GroupRules,
    /// In the order in which the contest runs them.
    pub(crate) members: Vec<Member>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Member {
    Test(GradedTest),
    Group(Group),
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct GradedTest {
    pub(crate) name: String,
    /// What it earns if it is accepted, unless the checker gives a score.
    pub(crate) points: f64,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct GroupRules {
    /// Whether the members after the first one that fails do not count.
    pub(crate) stops_at_failure: bool,
    /// Whether only the last member counts. This is how the samples are ignored.
    pub(crate) counts_only_last: bool,
    pub(crate) verdict: VerdictRule,
    /// Whether one accepted member is enough for `AC`, whatever the rule for the verdict says.
    pub(crate) accepts_if_any: bool,
    pub(crate) points: PointsRule,
    /// What one of its tests earns if it fails.
    pub(crate) points_on_failure: f64,
    pub(crate) checker_scores: CheckerScores,
    /// It is a fault of the package if the group's points lie outside this.
    pub(crate) range: PointRange,
    /// The earlier groups that must be passed for this one to earn anything.
    pub(crate) prerequisites: Vec<String>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum VerdictRule {
    #[default]
    FirstFailure,
    WorstFailure,
    AlwaysAccepted,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum PointsRule {
    #[default]
    Sum,
    Average,
    Min,
    Max,
    /// These points if every member is passed, and none otherwise.
    AllOrNothing(f64),
}

/// What it means if the checker gives an accepted test a score.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum CheckerScores {
    /// It is a fault of the package.
    #[default]
    Forbidden,
    Ignored,
    /// The checker may give a score up to the test's points, or a share of them.
    UpToPoints,
    /// The checker must give a score.
    Required,
}

/// Both ends belong to it. `None` means that there is no bound.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct PointRange {
    pub(crate) min: Option<f64>,
    pub(crate) max: Option<f64>,
}

/// How a program did on a test or in a group.
#[derive(Clone, Copy)]
pub(super) struct Grade {
    pub(super) verdict: Verdict,
    /// `None` if a test that counts has no verdict, or if the group does not count.
    pub(super) points: Option<f64>,
    /// Whether it is accepted, and its prerequisites are passed too.
    pub(super) is_passed: bool,
}

/// Grades the groups for one program.
pub(super) struct Grader<'a> {
    /// By test. A test may have none.
    rulings: &'a HashMap<&'a str, &'a Ruling>,
    /// By group. A group has none if none of its tests has a verdict.
    pub(super) grades: HashMap<&'a str, Grade>,
    /// The first fault of the package that has come to light.
    pub(super) fault: Option<String>,
}

/// `12.5` or `100`, with at most four decimals.
pub(crate) fn points_text(points: f64) -> String {
    // Adding zero turns a negative zero, which the sum of nothing is, into a plain one.
    format!("{:.4}", points + 0.0).trim_end_matches('0').trim_end_matches('.').to_owned()
}

impl PointRange {
    pub(crate) fn exactly(points: f64) -> Self {
        Self { min: Some(points), max: Some(points) }
    }

    pub(super) fn contains(self, points: f64) -> bool {
        self.min.is_none_or(|min| points >= min - POINTS_TOLERANCE)
            && self.max.is_none_or(|max| points <= max + POINTS_TOLERANCE)
    }

    pub(super) fn text(self) -> String {
        match (self.min.map(points_text), self.max.map(points_text)) {
            (Some(min), Some(max)) if min == max => min,
            (Some(min), Some(max)) => format!("{min} to {max}"),
            (Some(min), None) => format!("at least {min}"),
            (None, Some(max)) => format!("at most {max}"),
            (None, None) => "any".to_owned(),
        }
    }
}

impl Group {
    /// This group and every group below it, each before its members.
    pub(crate) fn all(&self) -> Vec<&Self> {
        let mut groups = vec![self];
        for member in &self.members {
            if let Member::Group(group) = member {
                groups.extend(group.all());
            }
        }
        groups
    }

    /// The tests that are directly in it, in order.
    pub(crate) fn tests(&self) -> impl Iterator<Item = &GradedTest> {
        self.members.iter().filter_map(|member| match member {
            Member::Test(test) => Some(test),
            Member::Group(_) => None,
        })
    }
}

impl<'a> Grader<'a> {
    pub(super) fn new(rulings: &'a HashMap<&'a str, &'a Ruling>) -> Self {
        Self { rulings, grades: HashMap::new(), fault: None }
    }

    /// A group that the contest would not reach, so that it does not `count`, gets only a verdict.
    pub(super) fn grade(&mut self, group: &'a Group, counts: bool) -> Option<Grade> {
        let rules = &group.rules;
        let mut members = Vec::new();
        let mut has_stopped = false;
        for member in &group.members {
            let grade = match member {
                Member::Group(inner) => self.grade(inner, counts && !has_stopped),
                Member::Test(_) if has_stopped => None,
                Member::Test(test) => self.grade_test(test, rules),
            };
            if !has_stopped {
                members.push(grade);
                has_stopped = rules.stops_at_failure
                    && grade.is_some_and(|grade| grade.verdict != Verdict::Accepted);
            }
        }
        if rules.counts_only_last {
            members.drain(..members.len().saturating_sub(1));
        }

        let verdicts: Vec<_> = members.iter().flatten().map(|grade| grade.verdict).collect();
        let verdict = rules.verdict_of(&verdicts)?;
        let prerequisites: Option<Vec<_>> =
            rules.prerequisites.iter().map(|name| self.grades.get(name.as_str())).collect();
        let may_earn = prerequisites.map(|grades| grades.iter().all(|grade| grade.is_passed));
        let points = match may_earn.filter(|_| counts) {
            Some(true) => rules.points_of(&members),
            Some(false) => Some(0.0),
            None => None,
        };
        if let Some(points) = points.filter(|&points| !rules.range.contains(points)) {
            let name = if group.name.is_empty() { "all tests" } else { &group.name };
            self.fault.get_or_insert(format!(
                "it earns {} points in {name}, where the package allows {}",
                points_text(points),
                rules.range.text()
            ));
        }
        let is_passed = verdict == Verdict::Accepted && may_earn == Some(true);
        let grade = Grade { verdict, points, is_passed };
        self.grades.insert(&group.name, grade);
        Some(grade)
    }

    fn grade_test(&mut self, test: &GradedTest, rules: &GroupRules) -> Option<Grade> {
        let ruling = self.rulings.get(test.name.as_str())?;
        let points = match ruling.is_accepted() {
            true => earned(test, ruling, rules.checker_scores),
            false => Ok(rules.points_on_failure),
        };
        if let Err(fault) = points {
            self.fault.get_or_insert(format!("on {}, the checker {fault}", test.name));
        }
        Some(Grade {
            verdict: ruling.verdict,
            points: points.ok(),
            is_passed: ruling.is_accepted(),
        })
    }
}

/// The points for an accepted `test`, or what the checker did wrong.
fn earned(test: &GradedTest, ruling: &Ruling, scores: CheckerScores) -> Result<f64, &'static str> {
    let allowed = PointRange { min: Some(0.0), max: Some(test.points) };
    match (scores, ruling.score, ruling.score_multiplier) {
        (CheckerScores::Required, Some(score), None) => Ok(score),
        (CheckerScores::Required, ..) => Err("must write score.txt, and no other score"),
        (CheckerScores::Ignored, ..) | (_, None, None) => Ok(test.points),
        (CheckerScores::Forbidden, ..) => Err("gives a score, which the package has no use for"),
        (_, Some(_), Some(_)) => Err("writes both score.txt and score_multiplier.txt"),
        (_, Some(score), None) if allowed.contains(score) => Ok(score),
        (_, None, Some(share)) if (0.0..=1.0).contains(&share) => Ok(share * test.points),
        _ => Err("gives a score outside the points of that test"),
    }
}

impl GroupRules {
    /// `None` if there are no `verdicts`.
    fn verdict_of(&self, verdicts: &[Verdict]) -> Option<Verdict> {
        let failure = match self.verdict {
            _ if verdicts.is_empty() => return None,
            _ if self.accepts_if_any && verdicts.contains(&Verdict::Accepted) => None,
            VerdictRule::AlwaysAccepted => None,
            VerdictRule::FirstFailure => verdicts.iter().find(|&&it| it != Verdict::Accepted),
            VerdictRule::WorstFailure => WORST_FIRST.iter().find(|it| verdicts.contains(it)),
        };
        Some(failure.copied().unwrap_or(Verdict::Accepted))
    }

    /// `None` unless the points of all `members` are known.
    fn points_of(&self, members: &[Option<Grade>]) -> Option<f64> {
        let points: Vec<f64> =
            members.iter().map(|grade| (*grade)?.points).collect::<Option<_>>()?;
        match self.points {
            PointsRule::Sum => Some(points.iter().sum()),
            PointsRule::Average => Some(points.iter().sum::<f64>() / points.len() as f64),
            PointsRule::Min => points.into_iter().reduce(f64::min),
            PointsRule::Max => points.into_iter().reduce(f64::max),
            PointsRule::AllOrNothing(all) => {
                Some(if members.iter().flatten().all(|grade| grade.is_passed) { all } else { 0.0 })
            }
        }
    }
}
