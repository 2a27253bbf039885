//! The verdicts and points that a package expects of a submission.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::groups::{Grader, PointRange, points_text};
use crate::exec::Verdict::{
    self, Accepted, MemoryLimit, OutputLimit, RuntimeError, TimeLimit, WrongAnswer,
};
use crate::support::glob::Glob;

/// The ICPC format has one verdict for a crash and for taking too much memory or printing too much.
pub(crate) const CRASHES: [Verdict; 3] = [RuntimeError, MemoryLimit, OutputLimit];
pub(crate) const FAILURES: [Verdict; 5] =
    [WrongAnswer, TimeLimit, RuntimeError, MemoryLimit, OutputLimit];

/// A submission must keep all of this. The default expects nothing.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Expectation {
    pub(crate) requirements: Vec<Requirement>,
    /// The verdict of all tests together must be one of these, unless there are none.
    pub(crate) overall: Vec<Verdict>,
    pub(crate) points: Vec<PointsRequirement>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Requirement {
    pub(crate) scope: Scope,
    /// Every test in the scope must get one of these.
    pub(crate) permitted: Vec<Verdict>,
    /// Some test in the scope must get one of these, unless there are none.
    pub(crate) required: Vec<Verdict>,
    /// The tests on which this requirement says nothing about the time limit.
    #[serde(default)]
    pub(crate) untimed: Vec<Scope>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum PointsRequirement {
    /// The points of the group of this name are in the range.
    Within(String, PointRange),
    /// The total is anything but this.
    Not(f64),
}

/// How an [`Expectation`] knows a test.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct TestName {
    /// Such as `secret/large/07`.
    pub(crate) test: String,
    /// The group under which the test is shown, such as `secret/large`.
    pub(crate) group: String,
}

/// The tests that a rule is about.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Scope {
    All,
    /// All tests, in a package whose samples do not count.
    AllButSamples,
    Matching(Pattern),
    Groups(Vec<String>),
}

/// A glob that matches a path if it matches that path or a folder above it.
#[derive(Clone, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(crate) struct Pattern(Glob);

impl TryFrom<String> for Pattern {
    type Error = fast_glob::Error;

    fn try_from(glob: String) -> Result<Self, Self::Error> {
        glob.trim_end_matches('/').replace(' ', "").parse().map(Self)
    }
}

impl From<Pattern> for String {
    fn from(pattern: Pattern) -> Self {
        pattern.0.to_string()
    }
}

impl Pattern {
    pub(crate) fn matches(&self, path: impl AsRef<Path>) -> bool {
        path.as_ref().ancestors().any(|above| self.0.matches(above))
    }

    pub(crate) fn matches_exactly(&self, path: &str) -> bool {
        self.0.matches(path.as_ref())
    }
}

impl Scope {
    pub(crate) fn covers(&self, name: &TestName) -> bool {
        match self {
            Self::All => true,
            Self::AllButSamples => !name.test.starts_with("sample/"),
            Self::Matching(pattern) => pattern.matches(&name.test),
            Self::Groups(groups) => groups.contains(&name.group),
        }
    }

    /// ` in secret/large`, or nothing if it is the whole.
    fn place(&self) -> String {
        match self {
            Self::All | Self::AllButSamples => String::new(),
            Self::Matching(pattern) => format!(" in {}", pattern.0),
            Self::Groups(groups) => format!(" in the group {}", groups.join(" or ")),
        }
    }
}

impl Requirement {
    /// Some test gets one of `required`. The others get that too, or `AC`, or what is `also`
    /// permitted.
    pub(crate) fn failing(required: &[Verdict], also: &[Verdict]) -> Self {
        Self {
            scope: Scope::All,
            permitted: [&[Accepted], required, also].concat(),
            required: required.to_vec(),
            untimed: Vec::new(),
        }
    }

    /// Every test gets `AC` or one of these.
    pub(crate) fn permitting(failures: &[Verdict]) -> Self {
        Self::failing(&[], failures)
    }

    /// Any verdict will do on the tests in `scope`.
    pub(crate) fn anything_in(scope: Scope) -> Self {
        Self { scope, ..Self::permitting(&FAILURES) }
    }

    pub(crate) fn is_met_by(&self, test: &TestName, verdict: Verdict) -> bool {
        self.required.contains(&verdict) && self.scope.covers(test)
    }
}

impl Expectation {
    /// That every test is accepted.
    pub(crate) fn accepted() -> Self {
        Self { requirements: vec![Requirement::permitting(&[])], ..Self::default() }
    }

    /// Requires the points of `group` to be in `range`. A total that is stated replaces the rule
    /// that a score must be partial.
    pub(crate) fn expect_points(&mut self, group: &str, range: PointRange) {
        if group.is_empty() {
            self.points.retain(|it| matches!(it, PointsRequirement::Within(..)));
        }
        self.points.push(PointsRequirement::Within(group.to_owned(), range));
    }

    /// Whether it allows nothing but `AC` on the tests that count.
    pub(crate) fn is_accepted(&self) -> bool {
        self.requirements.iter().any(|it| {
            matches!(it.scope, Scope::All | Scope::AllButSamples) && it.permitted == [Accepted]
        })
    }

    pub(crate) fn permits(&self, test: &TestName, verdict: Verdict) -> bool {
        self.covering(test).all(|it| it.permitted.contains(&verdict))
    }

    /// Whether nothing but `AC` is permitted on `test`.
    pub(crate) fn must_pass(&self, test: &TestName) -> bool {
        !FAILURES.iter().any(|&failure| self.permits(test, failure))
    }

    /// Whether a submission that passes every test would not be as expected.
    pub(crate) fn demands_failure(&self) -> bool {
        let verdicts = self.requirements.iter().map(|it| &it.required).chain([&self.overall]);
        let is_partial = self.points.iter().any(|it| matches!(it, PointsRequirement::Not(_)));
        is_partial || verdicts.into_iter().any(|it| !it.is_empty() && !it.contains(&Accepted))
    }

    /// Whether the time limit must be well above the submission's time on `test`.
    pub(crate) fn must_be_quick_on(&self, test: &TestName) -> bool {
        self.timing(test).any(|it| !it.permitted.contains(&TimeLimit))
    }

    /// Whether `test` is among those on one of which the submission must be well above the limit.
    pub(crate) fn must_be_slow_on(&self, test: &TestName) -> bool {
        self.timing(test).any(|it| it.required == [TimeLimit])
    }

    /// The requirements that are about `test`.
    pub(crate) fn covering(&self, test: &TestName) -> impl Iterator<Item = &Requirement> {
        self.requirements.iter().filter(move |it| it.scope.covers(test))
    }

    /// What is expected and did not happen, in a run that had every test.
    pub(super) fn unmet(
        &self,
        verdicts: &[(&TestName, Verdict)],
        grader: &Grader,
    ) -> Option<String> {
        let is_unmet = |it: &&Requirement| {
            !it.required.is_empty()
                && !verdicts.iter().any(|&(test, verdict)| it.is_met_by(test, verdict))
        };
        if let Some(Requirement { scope, required, .. }) = self.requirements.iter().find(is_unmet) {
            return Some(match *required == FAILURES {
                true => format!("never fails{}", scope.place()),
                false => format!("never gets {}{}", either(required), scope.place()),
            });
        }
        // The ICPC format counts the tests of a group as failed if one of its prerequisites is.
        let is_out_of_reach = |test: &&TestName| {
            let grade = grader.grades.get(test.group.as_str());
            let demands_pass = |it: &Requirement| {
                matches!(it.scope, Scope::Matching(_)) && it.permitted == [Accepted]
            };
            grade.is_some_and(|grade| grade.verdict == Accepted && !grade.is_passed)
                && self.covering(test).any(demands_pass)
        };
        if let Some(test) = verdicts.iter().map(|&(test, _)| test).find(is_out_of_reach) {
            return Some(format!("must pass {}, but fails a group that it requires", test.group));
        }
        let whole = grader.grades.get("")?;
        if !self.overall.is_empty() && !self.overall.contains(&whole.verdict) {
            let wanted = either(&self.overall);
            return Some(format!("gets {} overall, and not {wanted}", whole.verdict.name()));
        }
        self.points.iter().find_map(|requirement| match requirement {
            PointsRequirement::Within(group, range) => {
                let grade = grader.grades.get(group.as_str());
                let points = grade.and_then(|grade| grade.points).unwrap_or(0.0);
                let place = if group.is_empty() { String::new() } else { format!(" in {group}") };
                (!range.contains(points)).then(|| {
                    format!("earns {} points{place}, and not {}", points_text(points), range.text())
                })
            }
            &PointsRequirement::Not(points) => {
                PointRange::exactly(points).contains(whole.points?).then(|| {
                    format!("earns {} points, which is not a partial score", points_text(points))
                })
            }
        })
    }

    /// The requirements by which the run on `test` bounds the time limit.
    fn timing(&self, test: &TestName) -> impl Iterator<Item = &Requirement> {
        self.covering(test).filter(move |it| !it.untimed.iter().any(|scope| scope.covers(test)))
    }
}

/// `WA or TLE`.
fn either(verdicts: &[Verdict]) -> String {
    verdicts.iter().map(|verdict| verdict.name()).collect::<Vec<_>>().join(" or ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_matches_whole_names_and_the_folders_above() {
        let matches = |glob: &str, path| Pattern::try_from(glob.to_owned()).unwrap().matches(path);
        assert!(matches("secret/g1", "secret/g1/07") && !matches("secret/g1", "secret/g10/07"));
        assert!(matches("*/a.{py,cpp}", "wrong/a.py") && !matches("*.py", "wrong/a.py"));
    }
}
