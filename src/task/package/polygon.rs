//! Reads a package of Polygon, which its `problem.xml` describes.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Error, Result, anyhow, ensure};
use roxmltree::{Document, Node};

use super::contents::Contents;
use super::expectation::{Expectation, FAILURES, Requirement};
use super::{Rules, Submission, TestSettings, TimeLimit};
use crate::exec::Verdict::{MemoryLimit, RuntimeError, TimeLimit as TooSlow, WrongAnswer};
use crate::exec::{Convention, Program, Tool, ToolRole};
use crate::support::units::{counted, grouped};

const FILE: &str = "problem.xml";

/// Polygon writes fewer than ten attributes in a tag.
const MAX_ATTRIBUTES: usize = 200;

/// The test set that contestants are judged on.
const MAIN_TEST_SET: &str = "tests";

struct Reader<'a> {
    contents: &'a mut Contents,
    rules: Rules,
}

/// The package's rules, and the settings of each of the tests at `places`.
pub(super) fn read(
    contents: &mut Contents,
    places: &[PathBuf],
) -> Result<(Rules, Vec<TestSettings>)> {
    let text = contents.text(FILE)?.unwrap_or_default();
    // The parser compares each attribute of a tag, and each namespace, with all the others.
    let attributes = text.split('<').map(|tag| tag.matches('=').count());
    ensure!(
        attributes.chain([text.matches("xmlns").count()]).all(|count| count <= MAX_ATTRIBUTES),
        "{} passes gridmill's limit of {MAX_ATTRIBUTES} namespaces, or attributes in one tag",
        contents.name(FILE)
    );
    let document = Document::parse(&text)
        .map_err(|error| anyhow!("{}:{}: {error}", contents.name(FILE), error.pos().row))?;
    let top = document.root_element();
    let mut reader = Reader {
        contents,
        rules: Rules { format: "Polygon's format".to_owned(), ..Rules::default() },
    };
    let of_place = |place: &PathBuf| {
        let group = place.parent().unwrap_or(place).to_string_lossy().into_owned();
        TestSettings {
            name: place.to_string_lossy().into_owned(),
            group,
            ..TestSettings::default()
        }
    };
    let mut settings: Vec<_> = places.iter().map(of_place).collect();
    for assets in children(top, "assets") {
        reader.read_assets(assets)?;
    }
    for file in children(top, "files").flat_map(|files| files.descendants()) {
        if file.has_tag_name("asset") && file.attribute("name") == Some("solution") {
            reader.rules.leave_out("its grader was not added to the programs");
        }
    }
    for judging in children(top, "judging") {
        reader.read_kind(judging);
        for set in children(judging, "testset") {
            reader.read_test_set(set, &mut settings)?;
        }
    }
    Ok((reader.rules, settings))
}

impl Reader<'_> {
    fn read_kind(&mut self, judging: Node) {
        if judging.attribute("run-count").is_some_and(|count| count != "1") {
            self.rules.refused_kind = Some("a multi-pass");
        }
        let files =
            ["input-file", "output-file"].into_iter().filter_map(|key| judging.attribute(key));
        for file in files.filter(|file| !["", "stdin", "stdout"].contains(file)) {
            self.rules.leave_out(format!(
                "the programs got a standard stream in \
                 place of its file {file}"
            ));
        }
    }

    fn read_assets(&mut self, assets: Node) -> Result<()> {
        if children(assets, "interactor").next().is_some() {
            self.rules.refused_kind = Some("an interactive");
        }
        for checker in children(assets, "checker") {
            self.rules.checker = Some(
                Tool::new(ToolRole::Checker, self.program(checker)?).following(Convention::Testlib),
            );
        }
        let lists = [assets].into_iter().chain(children(assets, "validators"));
        for validator in lists.flat_map(|list| children(list, "validator")) {
            let program = self.program(validator)?;
            self.rules.add_validator(
                Tool::new(ToolRole::Validator, program).following(Convention::Testlib),
            );
        }
        for solution in children(assets, "solutions").flat_map(|list| children(list, "solution")) {
            let tag = solution.attribute("tag").unwrap_or_default();
            let requirement = match tag {
                "do-not-run" => continue,
                "main" | "accepted" => Requirement::permitting(&[]),
                "wrong-answer" | "presentation-error" => Requirement::failing(&[WrongAnswer], &[]),
                "time-limit-exceeded" => Requirement::failing(&[TooSlow], &[]),
                "memory-limit-exceeded" => Requirement::failing(&[MemoryLimit], &[]),
                "runtime-error" => Requirement::failing(&[RuntimeError], &[]),
                "time-limit-exceeded-or-memory-limit-exceeded" => {
                    Requirement::failing(&[TooSlow, MemoryLimit], &[])
                }
                "time-limit-exceeded-or-accepted" => Requirement::permitting(&[TooSlow]),
                "rejected" | "failed" => Requirement::failing(&FAILURES, &[]),
                _ => return Err(self.error(solution, &format!("the tag '{tag}' is unknown"))),
            };
            if children(solution, "extra-tags").any(|tags| tags.first_element_child().is_some()) {
                self.rules.leave_out("the solutions' tags for single groups were not checked");
            }
            let (program, expectation) = (self.program(solution)?, Expectation(vec![requirement]));
            self.rules.submissions.push(Submission {
                program,
                expectation,
                is_model: tag == "main",
                is_timed: true,
            });
        }
        self.rules.submissions.sort_by_key(|submission| !submission.expectation.is_accepted());
        Ok(())
    }

    fn read_test_set(&mut self, set: Node, settings: &mut [TestSettings]) -> Result<()> {
        let name = set.attribute("name").unwrap_or(MAIN_TEST_SET);
        if name == MAIN_TEST_SET || self.rules.time_limit.is_none() {
            self.rules.time_limit = self
                .number(set, "time-limit")?
                .map(|time| TimeLimit::Stated(Duration::from_millis(time)));
            self.rules.memory_limit = self.number(set, "memory-limit")?;
        }
        let pattern =
            children(set, "input-path-pattern").find_map(|node| node.text()).unwrap_or_default();
        if let Some(answers) = children(set, "answer-path-pattern").next()
            && answers.text().map(str::trim) != Some(&format!("{}.a", pattern.trim()))
        {
            return Err(
                self.error(answers, "gridmill expects each answer beside its input, as NAME.a")
            );
        }
        let tests: Vec<_> =
            children(set, "tests").flat_map(|list| children(list, "test")).collect();
        let declared = self.number(set, "test-count")?.unwrap_or(tests.len() as u64);
        let mut shipped = 0;
        for test in settings {
            let Some(number) = number_in(&test.name, pattern)
                .filter(|&number| (1..=declared).contains(&(number as u64)))
            else {
                continue;
            };
            shipped += 1;
            let mut flags = vec!["--testset".to_owned(), name.to_owned()];
            if let Some(group) = tests.get(number - 1).and_then(|test| test.attribute("group")) {
                flags.extend(["--group".to_owned(), group.to_owned()]);
                test.group = if name == MAIN_TEST_SET {
                    group.to_owned()
                } else {
                    format!("{name}/{group}")
                };
            }
            test.validator_flags = vec![flags; self.rules.validators.len()];
        }
        if shipped < declared && self.rules.missing_tests.is_none() {
            let (all, lacking) = (counted(declared, "test"), grouped(declared - shipped));
            let cause = format!(
                "the set '{name}' declares {all}, and the package lacks {lacking} of them; \
                 Polygon's full package has the generated tests"
            );
            self.rules.missing_tests = Some(self.error(set, &cause).to_string());
        }
        Ok(())
    }

    /// The program whose source `owner` names.
    fn program(&mut self, owner: Node) -> Result<Program> {
        let path = children(owner, "source").find_map(|source| source.attribute("path"));
        let path = path.ok_or_else(|| self.error(owner, "expected a <source> with a path"))?;
        let place = Path::new(path);
        if path.is_empty() || !self.contents.has(place) {
            return Err(self.error(owner, &format!("the package has no file '{path}'")));
        }
        self.contents.program(path.to_owned(), place, &place.iter().take(1).collect::<PathBuf>())
    }

    fn number(&self, owner: Node, name: &'static str) -> Result<Option<u64>> {
        let number = |node: Node| {
            let number = node
                .text()
                .and_then(|text| text.trim().parse().ok())
                .filter(|&number| number < 1 << 40);
            number.ok_or_else(|| {
                self.error(node, &format!("expected <{name}> to hold a whole number"))
            })
        };
        children(owner, name).next().map(number).transpose()
    }

    fn error(&self, node: Node, cause: &str) -> Error {
        anyhow!(
            "{}:{}: {cause}",
            self.contents.name(FILE),
            node.document().text_pos_at(node.range().start).row
        )
    }
}

fn children<'a, 'i>(
    parent: Node<'a, 'i>,
    name: &'static str,
) -> impl Iterator<Item = Node<'a, 'i>> {
    parent.children().filter(move |node| node.has_tag_name(name))
}

/// The number of the test at `place`, if it fits a `pattern` such as `tests/%02d`.
fn number_in(place: &str, pattern: &str) -> Option<usize> {
    let (before, rest) = pattern.trim().split_once('%')?;
    place.strip_prefix(before)?.strip_suffix(rest.split_once('d')?.1)?.parse().ok()
}
