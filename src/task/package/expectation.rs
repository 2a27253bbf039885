//! The verdicts that a package expects of a submission.

use std::path::Path;

use crate::exec::Verdict::{
    self, Accepted, MemoryLimit, OutputLimit, RuntimeError, TimeLimit, WrongAnswer,
};
use crate::support::glob::Glob;

/// The ICPC format has one verdict for a crash and for taking too much memory or printing too much.
pub(super) const CRASHES: [Verdict; 3] = [RuntimeError, MemoryLimit, OutputLimit];
pub(super) const FAILURES: [Verdict; 5] =
    [WrongAnswer, TimeLimit, RuntimeError, MemoryLimit, OutputLimit];

/// A submission must keep all of these requirements.
#[derive(Clone, Default)]
pub(crate) struct Expectation(pub(super) Vec<Requirement>);

#[derive(Clone)]
pub(super) struct Requirement {
    /// The tests that it is about, if not all.
    pub(super) tests: Option<Pattern>,
    /// Every test must get one of these.
    pub(super) permitted: Vec<Verdict>,
    /// Some test must get one of these.
    pub(super) required: Vec<Verdict>,
}

/// A glob that matches a path if it matches that path or a folder above it.
#[derive(Clone)]
pub(super) struct Pattern(Glob);

impl Pattern {
    pub(super) fn new(glob: &str) -> Result<Self, fast_glob::Error> {
        glob.trim_end_matches('/').replace(' ', "").parse().map(Self)
    }

    pub(super) fn matches(&self, path: impl AsRef<Path>) -> bool {
        path.as_ref().ancestors().any(|above| self.0.matches(above))
    }
}

impl Requirement {
    /// Some test gets one of `required`, and the others `AC` or one of those that are `also`
    /// permitted.
    pub(super) fn failing(required: &[Verdict], also: &[Verdict]) -> Self {
        Self {
            tests: None,
            permitted: [&[Accepted], required, also].concat(),
            required: required.to_vec(),
        }
    }

    /// Every test gets `AC` or one of these.
    pub(super) fn permitting(failures: &[Verdict]) -> Self {
        Self { required: Verdict::ALL.to_vec(), ..Self::failing(failures, &[]) }
    }

    fn covers(&self, test: &str) -> bool {
        self.tests.as_ref().is_none_or(|pattern| pattern.matches(test))
    }
}

impl Expectation {
    /// Whether it allows nothing but `AC`.
    pub(super) fn is_accepted(&self) -> bool {
        self.0.iter().any(|it| it.tests.is_none() && it.permitted == [Accepted])
    }

    pub(crate) fn permits(&self, test: &str, verdict: Verdict) -> bool {
        self.covering(test).all(|it| it.permitted.contains(&verdict))
    }

    /// Which of its requirements are about `test`. Tests with the same scope can stand in for each
    /// other.
    pub(crate) fn scope(&self, test: &str) -> Vec<bool> {
        self.0.iter().map(|it| it.covers(test)).collect()
    }

    /// Whether `verdict` on `test` is a failure of a submission that may fail there, after which no
    /// other test of the same scope is needed to tell whether it is as expected.
    pub(crate) fn is_settled_by(&self, test: &str, verdict: Verdict) -> bool {
        let may_fail = FAILURES.iter().any(|&failure| self.permits(test, failure));
        let is_enough = self.covering(test).all(|it| it.required.contains(&verdict));
        verdict != Accepted && may_fail && (is_enough || !self.permits(test, verdict))
    }

    /// How the `verdicts`, each with its test, differ from what is expected. Unless they are `all`,
    /// a required verdict may yet come from another test.
    pub(crate) fn difference(&self, verdicts: &[(&str, Verdict)], all: bool) -> Option<String> {
        if let Some((test, verdict)) =
            verdicts.iter().find(|&&(test, verdict)| !self.permits(test, verdict))
        {
            return Some(format!("gets {} on {test}", verdict.name()));
        }
        let is_unmet = |it: &&Requirement| {
            let mut covered = verdicts.iter().filter(|(test, _)| it.covers(test));
            it.required != Verdict::ALL
                && !covered.any(|(_, verdict)| it.required.contains(verdict))
        };
        let unmet = self.0.iter().filter(|_| all).find(is_unmet)?;
        let place =
            unmet.tests.as_ref().map(|pattern| format!(" in {}", pattern.0)).unwrap_or_default();
        let names: Vec<_> = unmet.required.iter().map(|verdict| verdict.name()).collect();
        Some(match unmet.required == FAILURES {
            true => format!("never fails{place}"),
            false => format!("never gets {}{place}", names.join(" or ")),
        })
    }

    fn covering(&self, test: &str) -> impl Iterator<Item = &Requirement> {
        self.0.iter().filter(move |it| it.covers(test))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_matches_whole_names_and_the_folders_above() {
        let matches = |glob, path| Pattern::new(glob).unwrap().matches(path);
        assert!(matches("secret/g1", "secret/g1/07") && !matches("secret/g1", "secret/g10/07"));
        assert!(matches("*/a.{py,cpp}", "wrong/a.py") && !matches("*.py", "wrong/a.py"));
    }

    #[test]
    fn only_a_failure_that_decides_the_matter_ends_a_group() {
        let slow = Expectation(vec![Requirement::failing(&[TimeLimit], &[WrongAnswer])]);
        let settling: Vec<_> =
            Verdict::ALL.into_iter().filter(|&it| slow.is_settled_by("a", it)).collect();
        assert_eq!(settling, [TimeLimit, MemoryLimit, OutputLimit, RuntimeError]);
        assert!(!Expectation(vec![Requirement::permitting(&[])]).is_settled_by("a", WrongAnswer));
        assert_eq!(slow.difference(&[("a", WrongAnswer)], true).unwrap(), "never gets TLE");
        assert_eq!(slow.difference(&[("a", WrongAnswer)], false), None);
        assert_eq!(
            slow.difference(&[("a", TimeLimit), ("b", RuntimeError)], false).unwrap(),
            "gets RE on b"
        );
    }
}
