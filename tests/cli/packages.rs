//! Contest packages, judged by their own rules. Most programs here are shell scripts, which need no
//! compiler.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::support::{BOMBS, Folder, Run, column, rows};

pub const LIMITED: &str = "limits:\n  time_limit: 60\n";

/// A package `p` of `files`, beside a sample `1` whose answer is `YES`.
pub fn package(files: &[(&str, &str)]) -> Folder {
    let folder = Folder::new();
    let common =
        [("problem.yaml", LIMITED), ("data/sample/1.in", "1\n"), ("data/sample/1.ans", "YES\n")];
    common.iter().chain(files).for_each(|(name, text)| add(&folder, name, text));
    folder
}

/// Adds a file to the package. One that ends in `.sh` becomes a script.
pub fn add(folder: &Folder, name: &str, text: &str) {
    let name = format!("p/{name}");
    folder.write(
        &name,
        if name.ends_with(".sh") { format!("#!/bin/sh\n{text}\n") } else { text.to_owned() },
    );
    if name.ends_with(".sh") {
        fs::set_permissions(folder.path(name), PermissionsExt::from_mode(0o755)).unwrap();
    }
}

/// The words of the table's row that begins with `name`.
pub fn row<'a>(run: &'a Run, name: &str) -> Vec<&'a str> {
    let line = run.stdout.lines().find(|line| line.starts_with(name));
    line.unwrap_or_else(|| panic!("no {name} in {}", run.stdout))
        .split_whitespace()
        .skip(1)
        .collect()
}

/// Two groups, of which the second repeats a test of the first. The answer is always `YES`.
pub fn grouped() -> Folder {
    let folder = package(&[
        ("submissions/accepted/yes.sh", "echo yes"),
        ("submissions/wrong_answer/small.sh", "read n; [ $n -lt 4 ] && echo YES || echo NO"),
    ]);
    for (test, input) in
        [("a/1", "2\n"), ("a/2", "3\n"), ("b/1", "2\n"), ("b/2", "4\n"), ("b/3", "5\n")]
    {
        add(&folder, &format!("data/secret/{test}.in"), input);
        add(&folder, &format!("data/secret/{test}.ans"), "YES\n");
    }
    folder
}

#[test]
fn every_submission_is_held_to_its_folder_group_by_group() {
    let folder = grouped();
    let run = folder.run("judge p").exits(0).says("2 submissions on 6 tests: 2 as expected");
    assert_eq!(row(&run, "program")[..3], ["sample", "a", "b"]);
    assert_eq!(row(&run, "wrong_answer/small.sh")[..3], ["AC", "AC", "WA"]);
    add(&folder, "submissions/wrong_answer/right.sh", "touch litter; echo YES");
    add(&folder, "submissions/accepted/crash.sh", "exit 3");
    add(&folder, "submissions/accepted/exotic.unknown", "");
    let before = folder.files("");
    let run = folder
        .shell("cd p && gridmill judge .")
        .exits(2)
        .says("2 not as expected")
        .says("accepted/exotic.unknown was not judged");
    run.prints("no: it never gets WA").prints("no: it gets RE on sample/1");
    assert_eq!(folder.files(""), before);
}

#[test]
fn fail_fast_still_finds_a_submission_that_never_fails() {
    let folder = grouped();
    add(&folder, "submissions/wrong_answer/right.sh", "echo YES");
    folder.run("judge p --fail-fast").exits(1).prints("no: it never gets WA");
}

#[test]
fn a_submission_is_never_its_own_reference() {
    let folder = grouped();
    let stress = "stress p --generator 'echo 7' --cases 1 --exec p/submissions/accepted/no.sh";
    add(&folder, "submissions/accepted/no.sh", "echo no");
    folder.run(stress).exits(1).says("reference: accepted/yes.sh");
    let hunt = "hunt p --generator 'echo 7' --time 1m --exec p/submissions/accepted/no.sh";
    folder.run(hunt).exits(1).says("reference: accepted/yes.sh");
    fs::remove_file(folder.path("p/submissions/accepted/yes.sh")).unwrap();
    folder.run(stress).exits(2).says("is not itself tested");
}

#[test]
fn answers_that_a_submission_gives_are_announced() {
    let folder = grouped();
    add(&folder, "data/secret/b/4.in", "1\n");
    folder.run("judge p").exits(0).says("from accepted/yes.sh, for 1 test without an answer file");
}

#[test]
fn a_generated_input_is_checked_with_the_flags_of_the_last_group() {
    let folder = grouped();
    add(&folder, "data/secret/b/testdata.yaml", "output_validator_flags: float_tolerance 0.1\n");
    folder
        .run("stress p --generator 'echo 7' --cases 1 --reference 'echo 50' --exec 'echo 49'")
        .exits(0);
}

#[test]
fn the_tests_of_any_package_can_be_picked() {
    grouped().run("pick p --unique --out picked").exits(0).says("picked 5");
}

#[test]
fn a_repeated_test_is_run_once_and_still_gets_its_row() {
    let folder = grouped();
    folder.write("note", format!("cat >> '{}'; echo YES", folder.path("seen").display()));
    assert_eq!(folder.run("judge p --exec 'sh note' -j1 --csv -").exits(0).rows().len(), 6);
    assert_eq!(folder.read("seen"), "1\n2\n3\n4\n5\n");
}

#[test]
fn a_run_of_a_package_is_resumed_sharded_reported_and_picked_from() {
    let folder = grouped();
    fs::rename(folder.path("p/submissions/wrong_answer"), folder.path("p/submissions/rejected"))
        .unwrap();
    folder.run("judge p --csv all.csv").exits(0);
    let verdicts = |name| column(&rows(&folder.read(name)), "verdict").join(" ");
    assert!(verdicts("all.csv").ends_with("AC AC AC WA AC skipped"));
    let whole = folder.read("all.csv");
    folder.write("cut.csv", whole.split_inclusive('\n').take(11).collect::<String>());
    folder.write(
        "cut.csv.json",
        folder.read("all.csv.json").replace("\"finished\": true", "\"finished\": false"),
    );
    folder
        .run("judge p --csv cut.csv --resume")
        .exits(0)
        .says("resumed after 10 rows")
        .says("2 as expected");
    assert_eq!(verdicts("cut.csv"), verdicts("all.csv"));

    folder.run("judge p --shard 1/2 --csv 1.csv").exits(0);
    folder.run("judge p --shard 2/2 --csv 2.csv").exits(0);
    folder.run("merge 1.csv 2.csv --csv merged.csv").exits(0);
    assert_eq!(rows(&folder.read("merged.csv")).len(), 12);
    folder.run("judge p/data/secret/a").exits(0).prints("not shown by these tests");
    folder.run("report all.csv --html all.html").exits(0);
    assert!(folder.read("all.html").contains("1 skipped"));
    assert_eq!(folder.run("pick --results all.csv --failed").exits(0).stdout, "4\n");
}

#[test]
fn an_archive_is_judged_like_its_folder() {
    let folder = grouped();
    folder.shell("tar czf outer.tar.gz p && tar cf inner.tar -C p .").exits(0);
    for archive in ["outer.tar.gz", "inner.tar"] {
        let run = folder.run(&format!("judge {archive}")).exits(0).says("2 as expected");
        assert_eq!(row(&run, "wrong_answer/small.sh")[..3], ["AC", "AC", "WA"]);
    }
}

#[test]
fn the_default_validator_follows_its_flags_unless_options_say_otherwise() {
    let folder = package(&[
        ("problem.yaml", &format!("{LIMITED}validator_flags: float_tolerance 1e-6\n")),
        ("data/sample/1.ans", "YES 0.5\n"),
    ]);
    folder.run("judge p --exec 'echo yes 0.500000'").exits(0).says("float_tolerance 1e-6");
    folder.run("judge p --exec 'echo yes 0.51'").exits(1);
    folder.run("judge p --exec 'echo yes 0.51' --float-tolerance 0.1").exits(0);
    folder
        .run("judge p --exec 'echo yes 0.500000' --raw")
        .exits(1)
        .says("are ignored")
        .says("float_tolerance 1e-6");
    add(&folder, "data/sample/testdata.yaml", "output_validator_flags: case_sensitive\n");
    folder.run("judge p --exec 'echo yes 0.5'").exits(1);
    folder.run("judge p --exec 'echo yes 0.5' --ignore-case").exits(0);
}

#[test]
fn a_run_that_began_without_the_rules_needs_a_flag_to_resume() {
    let folder = Folder::with_copy_of("tests/fixtures/judge-package");
    let resume = "judge p --exec ./shout --time-limit 1m --csv cut.csv --resume";
    folder.run(resume).exits(2).says("add --problem bomb-man to go on without them");
    let run = folder.run(&format!("{resume} --problem bomb-man")).exits(1);
    run.says("resumed after 1 row").says("are ignored");
    assert_eq!(column(&rows(&folder.read("cut.csv")), "verdict"), ["WA", "WA"]);
    folder.run("judge p --exec ./shout --time-limit 1m").exits(0);
}

#[test]
fn a_checker_gets_its_flags_and_must_answer_42_or_43() {
    let folder = package(&[
        (
            "problem.yaml",
            &format!("{LIMITED}problem_format_version: 2025-09\nconstants:\n  yes: 42\n"),
        ),
        ("data/sample/test_group.yaml", "output_validator_args: [JA]\n"),
        (
            "output_validator/run",
            "#!/bin/sh\nread a; case $a in $4) exit {{yes}};; zero) exit 0;; esac; exit 43\n",
        ),
    ]);
    folder.run("judge p --exec 'echo JA'").exits(0);
    folder.run("judge p --exec 'echo YES'").exits(1);
    folder.run("judge p --exec 'echo zero'").exits(2).says("not with 42 or 43");
}

#[test]
fn submissions_yaml_replaces_and_adds_requirements() {
    let folder = grouped();
    add(&folder, "problem.yaml", &format!("{LIMITED}problem_format_version: 2025-09\n"));
    let judge = |text: &str| {
        add(&folder, "submissions/submissions.yaml", text);
        folder.run("judge p")
    };
    judge("'*/{small,other}.sh':\n  secret/a:\n    permitted: [AC]\n  secret/b:\n    required: [WA]\n").exits(0);
    judge("wrong_answer/*:\n  secret/a:\n    required: [WA]\n")
        .exits(1)
        .prints("never gets WA in secret/a");
    judge("wrong_answer:\n  required: [AC]\n  permitted: [AC]\n")
        .exits(1)
        .prints("gets WA on secret/b/2");
    judge("accepted:\n  score: 5\n").exits(2).says("only for a group that has points");
    judge("accepted:\n  permitted: [AC]\nwrong_answer:\n  permitted: [OK]\n")
        .exits(2)
        .says("submissions.yaml:4: 'OK' is no verdict");
}

#[test]
fn submissions_yaml_may_choose_the_entry_point() {
    let folder = package(&[
        (
            "submissions/submissions.yaml",
            "accepted/*:\n  authors: A\naccepted/two:\n  entrypoint: right.rs\n",
        ),
        ("submissions/accepted/one.rs", "fn main() { print!(\"YES\") }"),
        ("submissions/accepted/two/main.rs", "fn main() {}"),
        ("submissions/accepted/two/right.rs", "fn main() { print!(\"YES\") }"),
    ]);
    folder.run("judge p").exits(0).says("2 as expected");
}

#[test]
fn the_first_failure_of_a_group_is_the_first_by_name() {
    let folder = package(&[("submissions/rejected/a.sh", "read n; [ $n = 10 ]")]);
    for test in ["2", "10"] {
        add(&folder, &format!("data/secret/{test}.in"), test);
        add(&folder, &format!("data/secret/{test}.ans"), "YES");
    }
    assert_eq!(row(&folder.run("judge p").exits(0), "rejected/a.sh")[..2], ["RE", "WA"]);
}
#[test]
fn a_time_limit_is_derived_by_the_rule_of_the_format() {
    let folder = package(&[
        ("problem.yaml", "limits:\n  time_resolution: 100\n"),
        ("submissions/accepted/yes.sh", "echo YES"),
    ]);
    folder
        .run("judge p --exec 'echo YES'")
        .exits(0)
        .says("time limit: 100 s, which is 5 times the");
    assert!(!folder.run("judge p --time-limit 1m").exits(0).stderr.contains("derived"));
}

#[test]
fn validators_get_the_flags_of_each_group() {
    let folder = grouped();
    folder.run("validate p").exits(2).says("has no validator");
    add(
        &folder,
        "input_validators/limit.sh",
        "read n; [ $n -le ${1:-9} ] && exit 42; echo too large >&2",
    );
    add(&folder, "input_validators/other.viva", "");
    folder
        .run("validate p")
        .exits(2)
        .says("6 accepted by the validators that could be run")
        .says("other.viva was not run");
    fs::remove_file(folder.path("p/input_validators/other.viva")).unwrap();
    add(&folder, "data/secret/testdata.yaml", "input_validator_flags: 4\n");
    add(
        &folder,
        "data/secret/a/testdata.yaml",
        "input_validator_flags: {name: limit, flags: '2'}\n",
    );
    folder
        .run("validate p")
        .exits(1)
        .says("a/2.in")
        .says("b/3.in")
        .says("too large")
        .says("2 invalid");
    folder.run("validate p --validator true").exits(0);
}

#[test]
fn a_problem_that_is_no_plain_exchange_is_refused_by_name() {
    for (text, kind) in [
        ("validation: custom interactive", "interactive"),
        ("problem_format_version: 2025-09\ntype: [scoring, multi-pass]", "multi-pass"),
    ] {
        let folder = package(&[("problem.yaml", text), ("output_validators/check.sh", "")]);
        for command in ["judge p", "judge p --raw", "judge . --raw", "stress p", "bench p --raw"] {
            folder.run(&format!("{command} --exec true")).exits(2).says(kind);
        }
    }
}

#[test]
fn a_malformed_package_gets_its_file_line_and_cause() {
    for (file, text, error) in [
        ("problem.yaml", "name: a\nlimits: [\n", "p/problem.yaml:"),
        (
            "problem.yaml",
            "name: a\nlimits:\n  memory: much\n",
            "p/problem.yaml:3: expected memory to have a number",
        ),
        (
            "problem.yaml",
            "problem_format_version: 2099-01\n",
            "p/problem.yaml:1: the format '2099-01' is unknown",
        ),
        (
            "data/testdata.yaml",
            "\noutput_validator_flags: float_tolerance x\n",
            "testdata.yaml:2: after float_tolerance",
        ),
    ] {
        let folder = package(&[(file, text)]);
        folder.run("judge p --exec true").exits(2).says(error);
        folder
            .run("judge p --exec 'echo YES' --raw --time-limit 1m")
            .exits(0)
            .says("cannot be read");
    }
}

#[test]
fn a_compiler_that_hangs_is_stopped() {
    let folder = package(&[
        ("problem.yaml", &format!("{LIMITED}  compilation_time: 0.2\n")),
        ("submissions/accepted/a.c", ""),
    ]);
    folder.write("hang", "[ $1 = --version ] || while :; do :; done");
    folder
        .shell("CC=\"sh $PWD/hang\" gridmill judge p")
        .exits(2)
        .says("did not finish within 200 ms");
}

#[test]
fn a_polygon_package_is_judged_by_its_tags_and_must_have_its_tests() {
    let description = |count| {
        format!(
            r#"<problem><judging><testset name="tests"><time-limit>60000</time-limit><test-count>{count}</test-count>
<input-path-pattern>tests/%02d</input-path-pattern><tests><test group="0"/><test group="1"/></tests></testset></judging>
<assets><checker><source path="files/check.sh"/></checker><validators><validator><source path="files/valid.sh"/></validator></validators>
<solutions><solution tag="main"><source path="solutions/main.sh"/></solution>
<solution tag="wrong-answer"><source path="solutions/one.sh"/></solution></solutions></assets></problem>"#
        )
    };
    let folder = Folder::new();
    for (name, text) in [
        ("problem.xml", &*description(2)),
        ("tests/01", "1\n"),
        ("tests/01.a", "1\n"),
        ("tests/02", "2\n"),
        ("files/check.sh", "cmp -s $2 $3"),
        ("files/valid.sh", "read n; [ \"$*\" = \"--testset tests --group $((n - 1))\" ]"),
        ("solutions/main.sh", "cat"),
        ("solutions/one.sh", "echo 1"),
    ] {
        add(&folder, name, text);
    }
    assert_eq!(row(&folder.run("judge p").exits(0), "solutions/one.sh")[..2], ["AC", "WA"]);
    folder.run("validate p").exits(0);
    let grader = r#"<files><file><assets><asset name="solution"/></assets></file></files><assets>"#;
    add(&folder, "problem.xml", &description(2).replace("<assets>", grader));
    folder.run("judge p").exits(2).says("does not add a grader");
    let apart = "<answer-path-pattern>ans/%02d</answer-path-pattern><tests>";
    add(&folder, "problem.xml", &description(2).replace("<tests>", apart));
    folder.run("judge p").exits(2).says("problem.xml:2: gridmill expects each answer beside");
    add(&folder, "problem.xml", &description(48));
    folder.run("judge p").exits(2).says("declares 48 tests, and the package lacks 46");
}

#[test]
fn a_package_of_a_built_in_problem_needs_no_answer_files() {
    let folder = package(&[("data/sample/1.in", BOMBS[0])]);
    fs::remove_file(folder.path("p/data/sample/1.ans")).unwrap();
    folder.run("judge p --exec 'echo case \"#1:\" 5 Case \"#2:\" 7'").exits(1).says("case 2");
}

#[test]
fn a_file_of_rules_is_refused_past_its_limit_and_read_whole_below_it() {
    let padding = |lines| "# a comment\n".repeat(lines);
    let aliases: String =
        (0..40).map(|level| format!("k{}: &a{0} [*a{level}, *a{level}]\n", level + 1)).collect();
    for (text, error) in [
        (padding(100_000), "limit of 1.00 MiB for a file of rules"),
        (format!("k0: &a0 x\n{aliases}"), "with its aliases written out"),
        ("name: ".to_owned() + &"[".repeat(200_000), "problem.yaml:1:"),
        ("name: [!a, b]".to_owned(), "problem.yaml:1:"),
        (padding(80_000) + "limits: {memory: much}", "problem.yaml:80001: expected memory"),
        ("a: &a {memory: much}\nlimits: {<<: *a}".to_owned(), "problem.yaml:1: expected memory"),
    ] {
        package(&[("problem.yaml", &text)]).run("judge p --exec true").exits(2).says(error);
    }
    let grid = "rows = 1\ncolumns = 1\nfloor = '.'\n";
    let folder = Folder::with(&[("P.TOML", &(padding(80_000) + grid))]);
    assert_eq!(folder.run("gen P.TOML").exits(0).stdout, ".\n");
    folder.write("P.TOML", grid.to_owned() + &padding(100_000));
    folder.run("gen P.TOML").exits(2).says("limit of 1.00 MiB");
}
