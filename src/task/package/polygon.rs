//! Reads a package of Polygon, which its `problem.xml` describes.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Error, Result, anyhow, ensure};
use roxmltree::{Document, Node};

use super::contents::Contents;
use crate::exec::Verdict::{self, MemoryLimit, RuntimeError, TimeLimit, WrongAnswer};
use crate::exec::{Convention, LanguageSettings, Program, ResourceLimits, Tool, ToolRole};
use crate::input::corpus::{PackageLayout, Role, is_archive};
use crate::results::grading::{
    Expectation, FAILURES, GradedTest, Group, Member, PointsRule, Requirement, Scope, TestName,
};
use crate::support::files::is_plain_name;
use crate::support::order::Order;
use crate::support::units::{counted, grouped};
use crate::task::description::{Concern, Submission, Task};
use crate::task::own_tests::TestSettings;

pub(super) const LAYOUT: PackageLayout = PackageLayout {
    rule_files: &[FILE],
    folders: &FOLDERS,
    leads_to_tests: |folder, depth| {
        let is_other = |name: &&str| *name != MAIN_TEST_SET && folder.ends_with(name);
        depth > 1 || !FOLDERS.iter().any(is_other)
    },
    test_depth: 1,
    is_test: |file, role| role == Role::Input || is_archive(file),
};

const FILE: &str = "problem.xml";

/// The usual folders of a package. Any further one is a test set.
const FOLDERS: [&str; 7] = [
    MAIN_TEST_SET,
    "files",
    "scripts",
    "solutions",
    "statement-sections",
    "statements",
    "stresses",
];

/// Polygon writes fewer than ten attributes in a tag.
const MAX_ATTRIBUTES: usize = 200;

/// The test set that contestants are judged on.
const MAIN_TEST_SET: &str = "tests";

struct Reader<'a> {
    contents: &'a mut Contents,
    task: &'a mut Task,
    /// Where the file's lines end. The parser would search for them anew for each message.
    line_ends: Vec<usize>,
    /// The points of each test, or `None` if no test set declares it.
    points: Vec<Option<f64>>,
    /// The names of the groups in each test set.
    groups_of_set: HashMap<String, Vec<String>>,
}

/// Fills in `task`, whose tests are at `places`.
pub(super) fn read(contents: &mut Contents, places: &[PathBuf], task: &mut Task) -> Result<()> {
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
    let of_place = |place: &PathBuf| {
        let test = place.to_string_lossy().into_owned();
        let group = place.parent().unwrap_or(place).to_string_lossy().into_owned();
        TestSettings { name: TestName { test, group }, ..TestSettings::default() }
    };
    task.foreign_format = Some("a package in Polygon's format".to_owned());
    task.tests.are_for_windows = true;
    task.tests.settings = places.iter().map(of_place).collect();
    let points = vec![None; places.len()];
    let line_ends = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
    let mut reader = Reader { contents, task, line_ends, points, groups_of_set: HashMap::new() };
    for assets in children(top, "assets") {
        reader.read_tools(assets);
    }
    for file in children(top, "files").flat_map(|files| files.descendants()) {
        if file.has_tag_name("asset") && file.attribute("name") == Some("solution") {
            reader.refuse(Concern::Runs, file, "gridmill does not add a grader to the programs");
        }
    }
    children(top, "judging").for_each(|judging| reader.read_kind(judging));
    let sets: Vec<_> = grandchildren(top, "judging", "testset").collect();
    reader.read_limits(&sets)?;
    sets.iter().try_for_each(|&set| reader.read_test_set(set))?;
    reader.check_undeclared_tests();
    reader.read_groups(&sets);
    for list in grandchildren(top, "assets", "solutions") {
        children(list, "solution").try_for_each(|solution| reader.read_solution(solution))?;
    }
    Ok(())
}

impl Reader<'_> {
    fn read_kind(&mut self, judging: Node) {
        if judging.attribute("run-count").is_some_and(|count| count != "1") {
            self.task.add_obstacle(Concern::Kind, "it is a multi-pass problem");
        }
        let file = |key| {
            let name = judging.attribute(key).filter(|it| !["", "stdin", "stdout"].contains(it));
            name.map(str::to_owned)
        };
        let streams = &mut self.task.streams;
        streams.input_file = file("input-file");
        streams.output_file = file("output-file");
        if !streams.input_file.iter().chain(&streams.output_file).all(|it| is_plain_name(it)) {
            self.refuse(Concern::Runs, judging, "an input or output file must be a plain name");
        }
    }

    fn read_tools(&mut self, assets: Node) {
        if children(assets, "interactor").next().is_some() {
            self.task.add_obstacle(Concern::Kind, "it is an interactive problem");
        }
        for node in children(assets, "checker") {
            match self.program(node) {
                Ok(program) => {
                    let checker = Tool::new(ToolRole::Checker, program);
                    self.task.set_checker(checker.following(Convention::Testlib));
                }
                Err(cause) => self.task.add_obstacle(Concern::Checker, cause),
            }
        }
        let listed = grandchildren(assets, "validators", "validator");
        for node in children(assets, "validator").chain(listed) {
            match self.program(node) {
                Ok(program) => {
                    let validator = Tool::new(ToolRole::Validator, program);
                    self.task.add_validator(validator.following(Convention::Testlib));
                }
                Err(cause) => self.task.add_obstacle(Concern::Validators, cause),
            }
        }
    }

    fn read_solution(&mut self, solution: Node) -> Result<()> {
        let tag = solution.attribute("tag").unwrap_or_default();
        if tag == "do-not-run" {
            return Ok(());
        }
        let mut program = self.program(solution)?;
        program.language.is_submission = true;
        let expectation = self.expectation(solution);
        let cause = expectation.as_ref().err().map(Error::to_string);
        self.task.submissions.push(Submission {
            obstacle: program.missing_language().or(cause),
            program,
            expectation: expectation.unwrap_or_default(),
            is_model: tag == "main",
        });
        Ok(())
    }

    /// In a group or test set that has a tag of its own, that tag says which verdicts are permitted.
    fn expectation(&self, solution: Node) -> Result<Expectation> {
        let mut requirements = Vec::new();
        let mut untagged: Vec<_> = self.groups_of_set.values().flatten().cloned().collect();
        untagged.sort();
        let lists = children(solution, "extra-tags");
        for extra in lists.flat_map(|list| list.children()).filter(Node::is_element) {
            let set = extra.attribute("testset").unwrap_or(MAIN_TEST_SET);
            let mut groups = self.groups_of_set.get(set).cloned().unwrap_or_default();
            match extra.attribute("group") {
                Some(group) => groups.retain(|name| *name == group_name(set, group)),
                None if extra.has_attribute("testset") => {}
                None => groups.clear(),
            }
            ensure!(!groups.is_empty(), self.error(extra, "this tag is about no test"));
            untagged.retain(|name| !groups.contains(name));
            requirements
                .push(Requirement { scope: Scope::Groups(groups), ..self.requirement(extra)? });
        }
        let mut whole = self.requirement(solution)?;
        let is_wider =
            |extra: &Requirement| extra.permitted.iter().any(|it| !whole.permitted.contains(it));
        if requirements.iter().any(is_wider) {
            let permitted = std::mem::replace(&mut whole.permitted, Verdict::ALL.to_vec());
            requirements.push(Requirement {
                permitted,
                ..Requirement::anything_in(Scope::Groups(untagged))
            });
        }
        requirements.push(whole);
        Ok(Expectation { requirements, ..Expectation::default() })
    }

    /// What the tag of `node` means.
    fn requirement(&self, node: Node) -> Result<Requirement> {
        Ok(match node.attribute("tag").unwrap_or_default() {
            "main" | "accepted" => Requirement::permitting(&[]),
            "wrong-answer" | "presentation-error" => Requirement::failing(&[WrongAnswer], &[]),
            "time-limit-exceeded" => Requirement::failing(&[TimeLimit], &[]),
            "memory-limit-exceeded" => Requirement::failing(&[MemoryLimit], &[]),
            "runtime-error" => Requirement::failing(&[RuntimeError], &[]),
            "time-limit-exceeded-or-memory-limit-exceeded" => {
                Requirement::failing(&[TimeLimit, MemoryLimit], &[])
            }
            "time-limit-exceeded-or-accepted" => Requirement::permitting(&[TimeLimit]),
            "rejected" | "failed" => Requirement::failing(&FAILURES, &[]),
            "do-not-run" => Requirement::permitting(&FAILURES),
            tag => return Err(self.error(node, &format!("the tag '{tag}' is unknown"))),
        })
    }

    /// The main test set gives the limits, and any other must have the same.
    fn read_limits(&mut self, sets: &[Node]) -> Result<()> {
        let mut sets = sets.to_vec();
        sets.order_by_key(|&set| set_name(set) != MAIN_TEST_SET);
        for (index, set) in sets.into_iter().enumerate() {
            let usual = self.task.stated_limits;
            let time = self.number(set, "time-limit")?.map_or(usual.time, Duration::from_millis);
            let memory = self.number(set, "memory-limit")?.unwrap_or(usual.memory);
            if index == 0 {
                self.task.stated_limits = ResourceLimits { time, memory, ..usual };
            } else if time != usual.time || memory != usual.memory {
                self.refuse(
                    Concern::Grading,
                    set,
                    "gridmill cannot give this set limits of its own",
                );
            }
        }
        Ok(())
    }

    fn read_test_set(&mut self, set: Node) -> Result<()> {
        let name = set_name(set);
        let pattern =
            children(set, "input-path-pattern").find_map(|node| node.text()).unwrap_or_default();
        if let Some(answers) = children(set, "answer-path-pattern").next()
            && answers.text().map(str::trim) != Some(&format!("{}.a", pattern.trim()))
        {
            return Err(
                self.error(answers, "gridmill expects each answer beside its input, as NAME.a")
            );
        }
        let tests: Vec<_> = grandchildren(set, "tests", "test").collect();
        let declared = self.number(set, "test-count")?.unwrap_or(tests.len() as u64);
        let has_flags = self.checker_takes_flags();
        let groups = self.groups_of_set.entry(name.to_owned()).or_default();
        let mut shipped = 0;
        for (test, points) in self.task.tests.settings.iter_mut().zip(&mut self.points) {
            let number = number_in(&test.name.test, pattern);
            let Some(number) = number.filter(|&it| (1..=declared).contains(&(it as u64))) else {
                continue;
            };
            shipped += 1;
            let node = tests.get(number - 1).copied();
            let mut flags = vec!["--testset".to_owned(), name.to_owned()];
            if let Some(group) = node.and_then(|node| node.attribute("group")) {
                flags.extend(["--group".to_owned(), group.to_owned()]);
                test.name.group = group_name(name, group);
            }
            if !groups.contains(&test.name.group) {
                groups.push(test.name.group.clone());
            }
            if has_flags {
                test.check_flags.arguments = flags.clone();
            }
            test.validator_flags = vec![flags; self.task.validators.len()];
            *points =
                Some(node.filter(|_| name == MAIN_TEST_SET).and_then(stated_points).unwrap_or(0.0));
        }
        if shipped < declared {
            let cause = format!(
                "the set '{name}' declares {}, and the package lacks {} of them; Polygon's full \
                 package has the generated tests",
                counted(declared, "test"),
                grouped(declared - shipped)
            );
            self.refuse(Concern::Tests, set, &cause);
        }
        Ok(())
    }

    fn check_undeclared_tests(&mut self) {
        if self.points.iter().any(Option::is_some)
            && let Some(stray) = self.points.iter().position(Option::is_none)
        {
            let name = self.contents.name(&self.task.tests.settings[stray].name.test);
            let cause = format!("{name} looks like a test, but no test set declares it");
            self.task.add_obstacle(Concern::Grading, cause);
        }
    }

    /// Whether there is a checker that can be given `--testset` and `--group`. One that is built with
    /// an old testlib fails if it gets them. In those versions, only a validator reads them.
    fn checker_takes_flags(&self) -> bool {
        let testlib = Path::new("files/testlib.h");
        self.task.comparison.checker().is_some()
            && (!self.contents.has(testlib)
                || self.contents.text_after("CHECKER.SETTESTSET", testlib).is_some())
    }

    /// Puts the tests into their groups, with the rules for points that the `sets` state.
    fn read_groups(&mut self, sets: &[Node]) {
        let main = sets.iter().filter(|&&set| set_name(set) == MAIN_TEST_SET);
        let nodes: Vec<_> = main.flat_map(|&set| grandchildren(set, "groups", "group")).collect();
        let of_groups = nodes.iter().filter_map(|&node| stated_points(node));
        let has_points = self.points.iter().flatten().copied().chain(of_groups).any(|it| it != 0.0);
        let mut groups: Vec<Group> = Vec::new();
        let mut numbers = HashMap::new();
        for (TestSettings { name, .. }, &points) in
            self.task.tests.settings.iter().zip(&self.points)
        {
            let number = *numbers.entry(name.group.clone()).or_insert(groups.len());
            if number == groups.len() {
                groups.push(Group { name: name.group.clone(), ..Group::default() });
            }
            let group = &mut groups[number];
            let points = points.unwrap_or(0.0);
            group.members.push(Member::Test(GradedTest { name: name.test.clone(), points }));
            group.rules.stops_at_failure = !has_points;
        }
        for node in nodes {
            let Some(&number) = node.attribute("name").and_then(|name| numbers.get(name)) else {
                continue;
            };
            let group = &mut groups[number];
            let mut all = group.tests().map(|test| test.points).sum();
            if node.attribute("points-policy") == Some("complete-group") {
                all = stated_points(node).filter(|&points| points != 0.0).unwrap_or(all);
                group.rules.points = PointsRule::AllOrNothing(all);
                group.rules.stops_at_failure = true;
            }
            group.rules.range.max = has_points.then_some(all);
            let dependencies = grandchildren(node, "dependencies", "dependency");
            for name in dependencies.filter_map(|it| it.attribute("group")).filter(|_| has_points) {
                if numbers.get(name).is_some_and(|&other| other >= number) {
                    self.refuse(Concern::Grading, node, "this group depends on a later one");
                }
                group.rules.prerequisites.push(name.to_owned());
            }
        }
        self.task.tests.has_points = has_points;
        self.task.tests.groups.members = groups.into_iter().map(Member::Group).collect();
    }

    fn refuse(&mut self, concern: Concern, node: Node, cause: &str) {
        self.task.add_obstacle(concern, self.error(node, cause));
    }

    /// The program whose source `owner` names.
    fn program(&mut self, owner: Node) -> Result<Program> {
        let source = children(owner, "source").find(|source| source.has_attribute("path"));
        let source = source.ok_or_else(|| self.error(owner, "expected a <source> with a path"))?;
        let path = source.attribute("path").unwrap_or_default();
        let place = Path::new(path);
        if path.is_empty() || !self.contents.has(place) {
            return Err(self.error(owner, &format!("the package has no file '{path}'")));
        }
        let mut program = self.contents.program(place, place)?;
        if let Some(kind) = source.attribute("type").filter(|kind| !kind.is_empty()) {
            follow_source_type(kind, &mut program.language);
        }
        Ok(program)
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
        let line = self.line_ends.partition_point(|&end| end < node.range().start) + 1;
        anyhow!("{}:{line}: {cause}", self.contents.name(FILE))
    }
}

/// Follows the `type` of a source, such as `cpp.g++17`, `java11` or `python.pypy3-64`.
fn follow_source_type(kind: &str, settings: &mut LanguageSettings) {
    let (family, variant) = kind.split_once('.').unwrap_or((kind, ""));
    let code = match family.trim_end_matches(|c: char| c.is_ascii_digit()) {
        "python" if variant.starts_with("pypy3") => "pypy3",
        "python" if variant.starts_with("pypy") => "pypy2",
        "python" if variant.starts_with('2') => "python2",
        "python" => "python3",
        "js" => "javascript",
        // The other names are those of the ICPC format, as far as gridmill can build them.
        other => other,
    };
    settings.code = Some(code.to_owned());
    settings.prefers_pypy = false;
    settings.standard = variant.rsplit_once("++").and_then(|(_, year)| year.parse().ok());
}

fn children<'a, 'i>(
    parent: Node<'a, 'i>,
    name: &'static str,
) -> impl Iterator<Item = Node<'a, 'i>> {
    parent.children().filter(move |node| node.has_tag_name(name))
}

/// The elements called `name` in each child of `parent` that is called `list`.
fn grandchildren<'a, 'i>(
    parent: Node<'a, 'i>,
    list: &'static str,
    name: &'static str,
) -> impl Iterator<Item = Node<'a, 'i>> {
    children(parent, list).flat_map(move |list| children(list, name))
}

fn set_name<'a>(set: Node<'a, '_>) -> &'a str {
    set.attribute("name").unwrap_or(MAIN_TEST_SET)
}

fn stated_points(node: Node) -> Option<f64> {
    node.attribute("points")?.parse().ok().filter(|points: &f64| points.is_finite())
}

/// The name under which a `group` of the test set `set` is shown.
fn group_name(set: &str, group: &str) -> String {
    if set == MAIN_TEST_SET { group.to_owned() } else { format!("{set}/{group}") }
}

/// The number of the test at `place`, if it fits a `pattern` such as `tests/%02d`.
fn number_in(place: &str, pattern: &str) -> Option<usize> {
    let (before, rest) = pattern.trim().split_once('%')?;
    place.strip_prefix(before)?.strip_suffix(rest.split_once('d')?.1)?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_source_type_gives_the_language_and_the_standard() {
        for (kind, code, standard) in [
            ("cpp.g++17", "cpp", Some(17)),
            ("cpp.gcc14-64-msys2-g++23", "cpp", Some(23)),
            ("cpp.ms", "cpp", None),
            ("java11", "java", None),
            ("python.2", "python2", None),
            ("python.3", "python3", None),
            ("python.pypy3-64", "pypy3", None),
            ("csharp.mono", "csharp", None),
        ] {
            let mut settings = LanguageSettings::default();
            follow_source_type(kind, &mut settings);
            assert_eq!((settings.code.as_deref(), settings.standard), (Some(code), standard));
        }
    }
}
