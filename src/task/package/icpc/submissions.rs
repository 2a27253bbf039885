//! Reads the folder `submissions`, and what is expected of each program in it.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{Reader, keys};
use crate::exec::Verdict::{self, Accepted, OutputLimit, TimeLimit, WrongAnswer};
use crate::exec::{LanguageSettings, is_source_name};
use crate::results::grading::{
    CRASHES, Expectation, FAILURES, Pattern, PointRange, PointsRequirement, Requirement, Scope,
};
use crate::support::units::bytes;
use crate::task::description::{Concern, Submission};
use crate::task::package::yaml::{Document, Node};

/// The folders that have a meaning of their own.
const FOLDERS: &str = "accepted partially_accepted wrong_answer time_limit_exceeded \
    run_time_error brute_force rejected";

/// DOMjudge reads the verdicts that a submission may get from a comment that begins with this.
const RESULTS_MARK: &str = "@EXPECTED_RESULTS@:";

/// The same for the points that it must earn.
const SCORE_MARK: &str = "@EXPECTED_SCORE@:";

/// A real pattern lists a few dozen submissions or groups at most.
const MAX_ALTERNATIVES: usize = 500;

/// An entry of `submissions.yaml`.
struct Entry<'n> {
    glob: &'n str,
    pattern: Pattern,
    node: Node<'n>,
}

impl Reader<'_> {
    /// `top` is that of `problem.yaml`.
    pub(super) fn read_submissions(&mut self, top: Node) -> Result<()> {
        let mut names: Vec<PathBuf> = Vec::new();
        for folder in self.contents.entries("submissions") {
            if is_source_name(&folder) && self.contents.entries(&folder).is_empty() {
                let name = self.contents.name(&folder);
                let warning =
                    format!("{name} is left out, since it is in no folder such as accepted");
                self.task.file_warnings.push(warning);
            }
            names.extend(self.programs_in(folder).iter().map(|it| it.iter().skip(1).collect()));
        }
        let rule_files = self.contents.files_read.len();
        let document = Document::read(self.contents, "submissions/submissions.yaml")?;
        self.task.expectation_files = self.contents.files_read.split_off(rule_files);
        let mut entries = Vec::new();
        for (glob, node) in document.top().entries()? {
            let pattern = pattern(glob, node)?;
            if names.iter().any(|name| pattern.matches(name)) {
                entries.push(Entry { glob, pattern, node });
            } else if has_rule(node)? && !keys::is_among(glob, FOLDERS) {
                // It is probably misspelt, so some submission lacks its rules.
                let cause = node.error(format_args!("'{glob}' matches no submission"));
                self.task.add_obstacle(Concern::Grading, cause);
            }
        }
        for name in &names {
            let own: Vec<_> = entries.iter().filter(|entry| entry.pattern.matches(name)).collect();
            let submission = self.submission(name, &own, top)?;
            self.task.submissions.push(submission);
        }
        Ok(())
    }

    /// The submission called `name`, with the `entries` that are about it.
    fn submission(&mut self, name: &Path, entries: &[&Entry], top: Node) -> Result<Submission> {
        let folder = name.parent().unwrap_or(name).to_string_lossy();
        let place = Path::new("submissions").join(name);
        let mut program = self.contents.program(name, &place)?;
        program.language.is_submission = true;
        let expectation = self.expectation_of(&folder, top)?;
        let mut submission = Submission { program, expectation, obstacle: None, is_model: false };
        if let Some(meant) = keys::nearest(&folder, FOLDERS).filter(|&meant| meant != folder) {
            submission.refuse(format_args!("its folder '{folder}' looks like '{meant}'"));
        }
        // DOMjudge also takes the name of a result for a folder, as in `timelimit`.
        let as_result = Some(folder.to_ascii_uppercase())
            .filter(|name| !keys::is_among(&folder, FOLDERS) && verdicts_of_result(name).is_some());
        if let Some(results) = self.contents.text_after(RESULTS_MARK, &place).or(as_result) {
            follow_expected_results(&results, &mut submission);
        }
        if let Some(score) = self.contents.text_after(SCORE_MARK, &place) {
            self.follow_expected_score(&score, &mut submission);
        }
        let code_limit =
            top.get("limits")?.get("code")?.number()?.map(|kibibytes| kibibytes * 1024.0);
        if let Some(limit) = code_limit.filter(|&limit| self.contents.size(&place) as f64 > limit) {
            submission
                .refuse(format_args!("its code is past the limit of {}", bytes(limit as u64)));
        }
        for &&Entry { glob, node, .. } in entries {
            self.follow_entry(node, glob == folder, &mut submission)?;
            follow_language(node, &mut submission)?;
            submission.is_model |= matches!(node.get("model_solution")?.truth(), Ok(Some(true)));
        }
        let allowed = top.get("languages")?.words()?;
        if let Some(code) = submission.program.language_code().filter(|code| !code.is_empty())
            && !allowed.is_empty()
            && !allowed.iter().any(|word| word == code || word == "all")
        {
            let cause = format!("its language '{code}' is not among the problem's languages");
            submission.refuse(top.get("languages")?.error(cause));
        }
        submission.obstacle = submission.program.missing_language().or(submission.obstacle);
        Ok(submission)
    }

    /// What a `folder` expects of its submissions. It has one requirement, which stays the first.
    fn expectation_of(&self, folder: &str, top: Node) -> Result<Expectation> {
        let mut expectation = Expectation::default();
        let only_legacy =
            |verdicts: &'static [Verdict]| if self.is_legacy { verdicts } else { &[] };
        let mut requirement = match folder {
            "accepted" => Requirement::permitting(&[]),
            "wrong_answer" => Requirement::failing(&[WrongAnswer], &[]),
            "time_limit_exceeded" => {
                Requirement::failing(&[TimeLimit], only_legacy(&[WrongAnswer]))
            }
            "run_time_error" => {
                Requirement::failing(&CRASHES, only_legacy(&[WrongAnswer, TimeLimit]))
            }
            "brute_force" => Requirement::failing(&[&[TimeLimit], &CRASHES[..]].concat(), &[]),
            "rejected" => Requirement::failing(&FAILURES, &[]),
            "partially_accepted" => self.partial_requirement(top, &mut expectation)?,
            _ => Requirement::permitting(&FAILURES),
        };
        let rules = &self.task.tests.groups.rules;
        if rules.counts_only_last && !rules.stops_at_failure {
            requirement.scope = Scope::AllButSamples;
        }
        if self.is_legacy && self.task.tests.has_points && folder != "partially_accepted" {
            expectation.overall = requirement.required.clone();
        }
        // In the legacy format, only these two folders bound the time limit.
        if self.is_legacy && !["accepted", "time_limit_exceeded"].contains(&folder) {
            requirement.untimed.push(Scope::All);
        }
        expectation.requirements.push(requirement);
        Ok(expectation)
    }

    /// Adds to `expectation` what makes a submission partially accepted.
    fn partial_requirement(&self, top: Node, expectation: &mut Expectation) -> Result<Requirement> {
        let must_fail = Requirement::failing(&FAILURES, &[]);
        if !self.task.tests.has_points {
            return Ok(must_fail);
        }
        let is_min = |key| anyhow::Ok(top.get(key)?.get("objective")?.text()? == "min");
        let is_less_better = is_min("grading")? || is_min("scoring")?;
        let range = self.task.tests.groups.rules.range;
        let best = if is_less_better { range.min } else { range.max };
        expectation.points.extend(best.map(PointsRequirement::Not));
        if !is_less_better && range.min.is_none_or(|min| min >= 0.0) {
            expectation.points.push(PointsRequirement::Not(0.0));
        }
        if self.is_legacy {
            expectation.overall = vec![Accepted];
        }
        let may_pass_all = best.is_some() || self.has_checker_scores;
        Ok(if may_pass_all { Requirement::permitting(&FAILURES) } else { must_fail })
    }

    /// Holds the submission to the `score` that a comment in it states, to as many decimals as that has.
    fn follow_expected_score(&self, score: &str, submission: &mut Submission) {
        let word = score.split_whitespace().next().unwrap_or_default();
        match word.parse::<f64>() {
            Ok(points) if points.is_finite() && self.task.tests.has_points => {
                let decimals = word.split_once('.').map(|(_, digits)| digits.len() as i32);
                let rounding = decimals.map_or(0.0, |count| 0.5 / 10f64.powi(count));
                let range =
                    PointRange { min: Some(points - rounding), max: Some(points + rounding) };
                submission.expectation.expect_points("", range);
            }
            _ => submission
                .refuse(format_args!("{SCORE_MARK} needs a number, and a problem with points")),
        }
    }

    /// Follows the entry `node` of `submissions.yaml`. Only one that `is_of_folder`, because its key
    /// is the folder's own name, replaces what the folder means.
    fn follow_entry(
        &self,
        node: Node,
        is_of_folder: bool,
        submission: &mut Submission,
    ) -> Result<()> {
        if is_of_folder
            && (node.get("permitted")?.is_present() || node.get("required")?.is_present())
        {
            submission.expectation.overall.clear();
        }
        self.follow_rules(node, (!is_of_folder).then_some(Scope::All), submission)?;
        for (glob, rules) in node.entries()? {
            let names_tests = ["sample", "secret"].iter().any(|it| Path::new(glob).starts_with(it));
            if names_tests && rules.is_present() && !rules.is_map() {
                submission.refuse(rules.expected("keys such as 'permitted'"));
            }
            if !rules.is_map() || glob == "authors" || !has_rule(rules)? {
                continue;
            }
            if let Some((key, inner)) = rules.entries()?.iter().find(|(_, it)| it.is_map()) {
                submission.refuse(inner.error(format_args!("write '{glob}/{key}' as one key")));
            }
            let scope = Scope::Matching(pattern(glob, rules)?);
            let mut tests = self.task.tests.settings.iter();
            if glob != "sample" && !tests.any(|test| scope.covers(&test.name)) {
                submission.refuse(rules.error(format_args!("'{glob}' matches no test")));
            }
            self.follow_rules(rules, Some(scope), submission)?;
        }
        Ok(())
    }

    /// Adds what `node` requires of the tests in `scope`. Without one, it changes what the folder
    /// requires instead.
    fn follow_rules(
        &self,
        node: Node,
        scope: Option<Scope>,
        submission: &mut Submission,
    ) -> Result<()> {
        if let Some(obstacle) = keys::SUBMISSION.obstacles(node)?.first() {
            submission.refuse(&obstacle.cause);
        }
        let requirements = &mut submission.expectation.requirements;
        let index = if scope.is_some() { requirements.len() } else { 0 };
        requirements.extend(scope.map(Requirement::anything_in));
        let scope = requirements[index].scope.clone();
        if let Some(permitted) = verdicts(node.get("permitted")?)? {
            requirements[index].permitted = permitted;
        }
        if let Some(required) = verdicts(node.get("required")?)? {
            requirements[index].required = required;
        }

        let timing = node.get("use_for_time_limit")?;
        let mut bound = Requirement::anything_in(scope.clone());
        match timing.text()?.as_str() {
            "lower" => bound.permitted.retain(|&verdict| verdict != TimeLimit),
            "upper" => bound.required = vec![TimeLimit],
            // This outweighs the folder, but not another entry.
            _ if timing.truth()? == Some(false) => {
                requirements[0].untimed.push(scope.clone());
                requirements[index].untimed.push(scope.clone());
            }
            _ => {}
        }
        requirements.extend(timing.is_present().then_some(bound));

        let score = node.get("score")?;
        if score.is_present() {
            let is_meant = |name: &str| match &scope {
                Scope::Matching(pattern) => pattern.matches_exactly(name),
                _ => name.is_empty(),
            };
            let mut groups = self.task.tests.groups.all();
            groups.retain(|group| self.task.tests.has_points && is_meant(&group.name));
            if groups.is_empty() {
                submission.refuse(score.error("'score' is only for a group that has points"));
            }
            for group in groups {
                submission.expectation.expect_points(&group.name, score.range()?);
            }
        }
        Ok(())
    }
}

/// Follows the language and the entry point that the entry `node` states.
fn follow_language(node: Node, submission: &mut Submission) -> Result<()> {
    let LanguageSettings { code, entry_point, .. } = &mut submission.program.language;
    let mut conflict = None;
    for (key, setting) in [("language", code), ("entrypoint", entry_point)] {
        let value = node.get(key)?;
        let text = value.text()?;
        if value.is_present() && setting.replace(text.clone()).is_some_and(|old| old != text) {
            conflict = Some(value.error(format_args!("another entry states another {key}")));
        }
    }
    conflict.into_iter().for_each(|cause| submission.refuse(cause));
    Ok(())
}

/// Holds the submission to the `results` that a comment in it lists: its overall verdict is one of
/// them, and no test fails in another way. If they include the verdict of its folder, they replace
/// what that folder means, as in DOMjudge.
fn follow_expected_results(results: &str, submission: &mut Submission) {
    let mut overall: Vec<Verdict> = Vec::new();
    for result in results.split(',').filter_map(|result| result.split_whitespace().next()) {
        match verdicts_of_result(result) {
            Some(verdicts) => overall.extend(verdicts),
            None => submission
                .refuse(format_args!("gridmill cannot check its expected result {result}")),
        }
    }
    let of_folder = &mut submission.expectation.requirements[0];
    let filed_as =
        if of_folder.permitted == [Accepted] { &[Accepted][..] } else { &of_folder.required };
    let is_wider = overall.iter().any(|verdict| !filed_as.contains(verdict));
    if is_wider && filed_as.iter().any(|verdict| overall.contains(verdict)) {
        of_folder.permitted = Verdict::ALL.to_vec();
        of_folder.required.clear();
    }
    if !overall.is_empty() {
        of_folder.permitted.retain(|verdict| *verdict == Accepted || overall.contains(verdict));
        overall.dedup();
        submission.expectation.overall = overall;
    }
}

/// What DOMjudge means by `result`, which is in capitals and may end a comment.
fn verdicts_of_result(result: &str) -> Option<&'static [Verdict]> {
    let name = result.trim_end_matches(|c: char| !c.is_ascii_alphabetic()).replace('_', "-");
    match name.as_str() {
        "CORRECT" | "ACCEPTED" => Some(&[Accepted]),
        "WRONG-ANSWER" | "NO-OUTPUT" => Some(&[WrongAnswer]),
        "TIMELIMIT" | "TIME-LIMIT-EXCEEDED" => Some(&[TimeLimit]),
        "RUN-ERROR" | "RUN-TIME-ERROR" => Some(&CRASHES),
        "OUTPUT-LIMIT" => Some(&[OutputLimit]),
        _ => None,
    }
}

/// The `glob` that is the key of `node`.
fn pattern(glob: &str, node: Node) -> Result<Pattern> {
    // Matching tries every combination of the alternatives in braces.
    let choices = glob.split('{').map(|part| part.matches(',').count() + 1);
    if choices.fold(1, usize::saturating_mul) > MAX_ALTERNATIVES {
        let cause =
            format!("this pattern is past gridmill's limit of {MAX_ALTERNATIVES} alternatives");
        return Err(node.error(cause));
    }
    Pattern::try_from(glob.to_owned()).map_err(|error| node.error(error))
}

/// Whether the entry `node` says anything that can change a verdict or a standing.
fn has_rule(node: Node) -> Result<bool> {
    let is_rule = |(key, value): &(&str, Node)| {
        keys::SUBMISSION.is_nearly_a_rule(key) || value.is_map() && *key != "authors"
    };
    Ok(node.entries()?.iter().any(is_rule))
}

fn verdicts(node: Node) -> Result<Option<Vec<Verdict>>> {
    let of_word = |word: &String| match word.as_str() {
        "AC" => Ok(&[Accepted][..]),
        "WA" => Ok(&[WrongAnswer][..]),
        "TLE" => Ok(&[TimeLimit][..]),
        "RTE" => Ok(&CRASHES[..]),
        _ => Err(node.error(format_args!("'{word}' is no verdict; expected AC, WA, TLE or RTE"))),
    };
    let verdicts = node.words()?.iter().map(of_word).collect::<Result<Vec<_>>>()?.concat();
    Ok(node.is_present().then_some(verdicts))
}
