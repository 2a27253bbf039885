//! A package's points, what it expects of its submissions, its time limit, and the rules that keep
//! it from being judged.

use crate::packages::{LIMITED, add, grouped, package, row};
use crate::support::{Folder, column, rows};

const LATER: &str = "problem_format_version: 2025-09\n";

/// A submission that is right on the inputs below `bound`, and does `otherwise` on the rest.
fn right_below(bound: u32, otherwise: &str) -> String {
    format!("read n; if [ $n -lt {bound} ]; then echo YES; else {otherwise}; fi")
}

/// The groups `a` and `b` are worth 30 and 70 points, and the sample does not count.
fn scoring() -> Folder {
    let folder = package(&[
        ("problem.yaml", &format!("{LIMITED}type: scoring\n")),
        ("data/testdata.yaml", "on_reject: continue\ngrader_flags: ignore_sample\nrange: 0 100\n"),
        ("data/sample/testdata.yaml", "accept_score: 0\ngrader_flags: first_error\n"),
        ("data/secret/testdata.yaml", "grader_flags: first_error accept_if_any_accepted\n"),
        ("submissions/accepted/yes.sh", "echo YES"),
    ]);
    for (group, points, inputs) in [("a", 30, [2, 3]), ("b", 70, [4, 5])] {
        let rules = format!("on_reject: break\ngrader_flags: min\naccept_score: {points}\n");
        add(&folder, &format!("data/secret/{group}/testdata.yaml"), &rules);
        for input in inputs {
            add(&folder, &format!("data/secret/{group}/{input}.in"), &format!("{input}\n"));
            add(&folder, &format!("data/secret/{group}/{input}.ans"), "YES\n");
        }
    }
    folder
}

#[test]
fn the_default_grader_gives_each_group_its_points() {
    let folder = scoring();
    add(&folder, "submissions/partially_accepted/small.sh", &right_below(4, "exit 1"));
    add(&folder, "submissions/accepted/no_sample.sh", "read n; [ $n = 1 ] || echo YES");
    let run = folder.run("judge p").exits(0).says("3 as expected").says("skipped 1 run");
    assert_eq!(row(&run, "accepted/yes.sh")[..6], ["AC", "AC", "30", "AC", "70", "100"]);
    assert_eq!(row(&run, "accepted/no_sample.sh")[..6], ["WA", "AC", "30", "AC", "70", "100"]);
    assert_eq!(row(&run, "partially_accepted/small.sh")[..5], ["AC", "AC", "30", "RE", "30"]);

    add(
        &folder,
        "data/secret/b/testdata.yaml",
        "grader_flags: avg\naccept_score: 70\nreject_score: 5",
    );
    let json =
        folder.run("judge p --json --exec 'sh -c \"grep -q 5 || echo YES\"'").exits(1).json();
    let standing = &json["package"]["programs"][0];
    assert_eq!(standing["groups"][2]["verdict"], "WA");
    assert_eq!(standing["points"], 67.5);
    assert_eq!(json["programs"][0]["verdicts"]["AC"], 4);
    assert_eq!(json["programs"][0]["first_failure"]["file"], "p/data/secret/b/5.in");
}

#[test]
fn a_submission_is_held_to_its_overall_verdict_and_points() {
    let folder = scoring();
    add(&folder, "submissions/partially_accepted/all.sh", "echo YES");
    add(&folder, "submissions/partially_accepted/none.sh", "echo NO");
    add(&folder, "submissions/wrong_answer/half.sh", &right_below(4, "echo NO"));
    let json = folder.run("judge p --json").exits(1).json();
    let causes = [1, 2, 3].map(|index| json["package"]["programs"][index]["cause"].clone());
    assert_eq!(
        causes,
        [
            "earns 100 points, which is not a partial score",
            "gets WA overall, and not AC",
            "gets AC overall, and not WA"
        ]
    );
}

#[test]
fn scores_of_the_checker_count_also_after_a_merge() {
    let folder = scoring();
    add(&folder, "problem.yaml", &format!("{LIMITED}type: scoring\nvalidation: custom score\n"));
    let checker = "grep -q YES || exit 43; cat $1 > $3/score.txt; exit 42";
    add(&folder, "output_validators/check.sh", checker);
    let points = ["AC", "1", "AC", "2", "AC", "4", "6"];
    assert_eq!(row(&folder.run("judge p").exits(0), "accepted/yes.sh")[..7], points);
    folder.run("judge p --shard 1/2 --csv 1.csv").exits(0);
    folder.run("judge p --shard 2/2 --csv 2.csv").exits(0);
    let merged = folder.run("merge 1.csv 2.csv --csv all.csv").exits(0);
    assert_eq!(row(&merged, "accepted/yes.sh")[..7], points);

    add(&folder, "output_validators/check.sh", "grep -q YES || exit 43; exit 42");
    folder.run("judge p").exits(2).says("the checker must write score.txt");
}

#[test]
fn the_later_formats_sum_scale_and_require_groups() {
    let folder = grouped();
    add(&folder, "problem.yaml", &format!("{LIMITED}{LATER}type: scoring\n"));
    add(&folder, "data/secret/a/test_group.yaml", "max_score: 40\n");
    let sum = "max_score: 60\nscore_aggregation: sum\nrequire_pass: secret/a\n";
    add(&folder, "data/secret/b/test_group.yaml", sum);
    add(&folder, "submissions/rejected/not_3.sh", "grep -q 3 || echo YES");
    let run = folder.run("judge p").exits(0);
    assert_eq!(row(&run, "wrong_answer/small.sh")[..6], ["AC", "AC", "40", "WA", "20", "60"]);
    assert_eq!(row(&run, "rejected/not_3.sh")[..4], ["AC", "WA", "AC", "0"]);

    let expect = |rules: &str| {
        add(&folder, "submissions/submissions.yaml", &format!("wrong_answer/small.sh: {rules}"));
        folder.run("judge p")
    };
    expect("{score: [50, 70], secret/b: {score: 20}}").exits(0);
    expect("{secret/b: {score: 60}}").exits(1).says("1 not as expected");
    expect("{message: never}").exits(2).says("1 not judged").says("2 as expected");

    let checker = "#!/bin/sh\ngrep -qi YES || exit 43\n\
                   grep -q 5 $1 && echo 0.25 > $3/score_multiplier.txt\nexit 42\n";
    add(&folder, "output_validator/run", checker);
    let run = folder.run("judge p --exec 'echo YES' --json").exits(0);
    assert_eq!(run.json()["package"]["programs"][0]["points"], 85.0);
}

#[test]
fn a_test_is_skipped_only_if_no_verdict_there_could_matter() {
    let folder = grouped();
    let wrong_then_crash = right_below(4, "[ $n = 4 ] && echo NO");
    add(&folder, "submissions/wrong_answer/small.sh", &wrong_then_crash);
    folder.run("judge p").exits(1).prints("no: it gets RE on secret/b/3");
    folder.run("judge p --fail-fast").exits(1).prints("no: it gets RE on secret/b/3");

    let folder = grouped();
    add(&folder, "submissions/run_time_error/late.sh", &wrong_then_crash);
    add(&folder, "submissions/run_time_error/early.sh", &right_below(4, "exit 1"));
    let rows = folder.run("judge p --csv -").exits(0).rows();
    assert_eq!(column(&rows[20..], "verdict"), ["AC", "skipped", "RE", "WA"]);
}

#[test]
fn a_comment_may_list_the_expected_results() {
    let folder = grouped();
    let judge = |name: &str, results: &str| {
        add(&folder, name, &format!("# @EXPECTED_RESULTS@: {results}\necho NO"));
        folder.run("judge p")
    };
    judge("submissions/mixed/a.sh", "TIMELIMIT, CORRECT").exits(1);
    judge("submissions/mixed/a.sh", "COMPILER-ERROR").exits(2).says("1 not judged");
    judge("submissions/mixed/a.sh", "timelimit, Wrong-Answer").exits(0);
    judge("submissions/time_limit_exceeded/b.sh", "TIME_LIMIT_EXCEEDED, WRONG_ANSWER").exits(0);
    let wrong_then_crash = right_below(4, "[ $n = 4 ] && echo NO");
    add(
        &folder,
        "submissions/mixed/a.sh",
        &format!("{wrong_then_crash} # @EXPECTED_RESULTS@: WRONG-ANSWER"),
    );
    folder.run("judge p").exits(1).prints("no: it gets RE on secret/b/3");
    judge("submissions/mixed/a.sh", "NO-OUTPUT").exits(0);
    judge("submissions/accepted/c.sh", "WRONG_ANSWER").exits(1);
}

#[test]
fn polygon_has_tags_and_points_for_single_groups() {
    let folder = Folder::new();
    for test in 1..=3 {
        add(&folder, &format!("tests/0{test}"), &format!("{test}\n"));
        add(&folder, &format!("tests/0{test}.a"), "YES\n");
    }
    add(&folder, "solutions/a.sh", &right_below(3, "echo NO"));
    let judge = |group: u32| {
        let description = format!(
            r#"<problem><judging><testset name="tests"><time-limit>60000</time-limit>
<input-path-pattern>tests/%02d</input-path-pattern><tests><test group="1" points="20"/>
<test group="2" points="30"/><test group="2" points="50"/></tests>
<groups><group name="2" points-policy="complete-group"/></groups></testset></judging>
<assets><solutions><solution tag="rejected"><source path="solutions/a.sh"/>
<extra-tags><extra-tag group="{group}" tag="accepted"/></extra-tags></solution></solutions></assets></problem>"#
        );
        add(&folder, "problem.xml", &description);
        folder.run("judge p")
    };
    assert_eq!(row(&judge(1).exits(0), "solutions/a.sh")[..4], ["AC", "20", "WA", "20"]);
    judge(2).exits(1).prints("no: it gets WA on tests/03");
    judge(3).exits(2).says("this tag is about no test");

    let stated =
        folder.read("p/problem.xml").replace("points-policy", r#"points="7" points-policy"#);
    add(&folder, "problem.xml", &stated);
    assert_eq!(row(&folder.run("judge p --exec 'echo YES'").exits(0), "echo")[5], "27");
}

#[test]
fn a_polygon_package_is_judged_only_on_what_it_declares() {
    let set = |name: &str, time: u32| {
        format!(
            r#"<testset name="{name}"><time-limit>{time}</time-limit>
<input-path-pattern>{name}/%02d</input-path-pattern><tests><test/></tests></testset>"#
        )
    };
    let folder = Folder::new();
    let judge = |sets: &str, checker: &str| {
        let assets = r#"<assets><checker><source path="files/check.sh"/></checker></assets>"#;
        add(
            &folder,
            "problem.xml",
            &format!("<problem><judging>{sets}</judging>{assets}</problem>"),
        );
        add(&folder, "files/check.sh", checker);
        folder.run("judge p --exec cat")
    };
    let main = set("tests", 60_000);
    add(&folder, "tests/01", "1\n");
    add(&folder, "tests/01.a", "1\n");
    judge(&main, "echo 0; cmp $2 $3").exits(0);
    judge(&main, "echo 'partially correct (30)' >&2; exit 30").exits(2).says("partial points");

    add(&folder, "pretests/01", "1\n");
    add(&folder, "pretests/01.a", "1\n");
    judge(&main, "cmp $2 $3").exits(2).says("pretests/01 looks like a test");
    judge(&(set("pretests", 60_000) + &main), "cmp $2 $3").exits(0);
    judge(&(set("pretests", 1000) + &main), "cmp $2 $3").exits(2).says("limits of its own");
}

#[test]
fn points_in_a_place_that_has_none_are_refused() {
    for file in ["data/secret/a/1.yaml", "data/secret/a/deep/test_group.yaml"] {
        let folder = grouped();
        add(&folder, "problem.yaml", &format!("{LIMITED}{LATER}type: scoring\n"));
        add(&folder, file, "max_score: 40\n");
        folder.run("judge p").exits(2).says("does not follow the key 'max_score' here");
    }
}

#[test]
fn a_link_that_leads_nowhere_is_not_passed_over() {
    for (link, cause) in [
        ("p/data/secret/c", "secret/c cannot be read"),
        ("p/submissions/accepted/b.py", "b.py was not judged: it is a link that leads nowhere"),
    ] {
        let folder = grouped();
        std::os::unix::fs::symlink("nowhere", folder.path(link)).unwrap();
        folder.run("judge p").exits(2).says(cause);
    }
}

#[test]
fn a_submission_does_not_import_those_beside_it() {
    let folder = package(&[
        ("submissions/accepted/bisect.py", "print('YES')"),
        ("submissions/accepted/other.py", "from bisect import insort\nprint('YES')"),
    ]);
    folder.run("judge p").exits(0).says("2 as expected");
    folder.run("judge p --exec p/submissions/accepted/other.py").exits(0);
    add(&folder, "submissions/accepted/other.py", "print(1 // 0)");
    folder.run("judge p").exits(1).says("other.py, line 1").never_says("/gridmill-");
}

#[test]
fn flags_for_a_validator_that_does_not_exist_leave_the_inputs_not_judged() {
    let folder = package(&[("input_validators/range.sh", "[ $# = 0 ] && exit 42")]);
    let validate = |flags: &str| {
        add(&folder, "data/testdata.yaml", &format!("input_validator_flags: {flags}"));
        folder.run("validate p")
    };
    validate("{range: [x]}").exits(1);
    validate("{name: range.sh, flags: x}").exits(1);
    validate("{rnage: [x]}").exits(2).says("there is no validator 'rnage'");
}

#[test]
fn a_merge_tells_what_no_shard_can() {
    let folder = grouped();
    add(&folder, "submissions/wrong_answer/right.sh", "echo YES");
    folder.run("judge p --shard 1/2 --csv 1.csv").exits(0);
    folder.run("judge p --shard 2/2 --csv 2.csv").exits(0);
    folder.run("merge 1.csv 2.csv --csv all.csv").exits(1).prints("no: it never gets WA");
    assert_eq!(rows(&folder.read("all.csv")).len(), 18);
}

#[test]
fn a_rule_that_is_not_followed_leaves_the_package_not_judged() {
    let generated = "data:\n  secret:\n    data:\n      - big: {generate: gen, count: 2}\n";
    for (file, text, cause) in [
        ("problem.yaml", "validator_flag: case_sensitive", "may be meant as 'validator_flags'"),
        ("problem.yaml", "limits: {memroy: 5}", "problem.yaml:1: the key 'memroy'"),
        ("problem.yaml", "time_limit: 5", "does not follow the key 'time_limit' here"),
        ("problem.yaml", "type: scorring", "the type 'scorring' is unknown"),
        ("problem.yaml", "validation: custom intractive", "the validation 'intractive' is unknown"),
        ("problem.yaml", "float_tolerance: 0.1", "does not follow the key 'float_tolerance' here"),
        ("domjudge-problem.ini", "time_limit = 1", "may be meant as 'timelimit'"),
        ("data/testdata.yml", "", "may be meant as testdata.yaml"),
        ("data/secrets/1.in", "", "may be meant as secret"),
        ("output_validater/run", "", "may be meant as output_validator"),
        ("submissions/submission.yaml", "", "may be meant as submissions.yaml"),
        ("data/testdata.yaml", "output_validator_args: {a: [b]}", "output_validator_args"),
        ("data/testdata.yaml", "Output-Validator-Flags: x", "may be meant as"),
        ("data/testdata.yaml", "grading: custom", "a custom grader"),
        ("data/testdata.yaml", "grader_flags: mim", "the flag 'mim' is unknown"),
        ("data/sample/1.yaml", "args: [x]", "no 'args'"),
        ("data/sample/1.files/x", "", "1.files/x"),
        ("data/sample/2.ans", "", "2.ans has no input"),
        ("data/secret/big/testdata.yaml", "", "secret/big has settings, but no test"),
        (
            "submissions/submissions.yaml",
            &format!("'{}': {{}}", "{a,b,c}".repeat(9)),
            "limit of 500",
        ),
        ("include/cpp/a.h", "", "include/"),
        ("output_validators/a.sh", "", "no 'validation: custom'"),
        ("domjudge-problem.ini", "special_compare = 'exact'", "special_compare"),
        ("generators/generators.yaml", generated, "declares 2 tests in data/secret"),
        ("submissions/submissions.yaml", "acepted: {permitted: [WA]}", "matches no submission"),
    ] {
        package(&[(file, text)]).run("judge p --exec 'echo YES'").exits(2).says(cause);
    }
    let folder = package(&[
        ("problem.yaml", &format!("{LIMITED}validation: custom")),
        ("output_validators/a.sh", ""),
        ("output_validators/b.sh", ""),
    ]);
    folder.run("judge p --exec 'echo YES'").exits(2).says("several output validators");
    folder.run("judge p --exec 'echo YES' --checker 'cmp {output} {answer}'").exits(0);
}

#[test]
fn a_submission_with_such_a_rule_is_not_judged_while_the_others_are() {
    for (file, text, cause) in [
        ("submissions/wrong-answer/a.sh", "", "looks like 'wrong_answer'"),
        ("submissions/submissions.yaml", "accepted: {permited: [WA]}", "'permited' is unknown"),
        (
            "submissions/submissions.yaml",
            "accepted: {secret/c: {required: [WA]}}",
            "matches no test",
        ),
        ("submissions/submissions.yaml", "accepted: {secret/a: [WA]}", "such as 'permitted'"),
        (
            "submissions/submissions.yaml",
            "accepted: {secret: {a: {required: [WA]}}}",
            "write 'secret/a' as one key",
        ),
    ] {
        let folder = grouped();
        add(&folder, file, text);
        let run = folder.run("judge p").exits(2).says(cause).says("1 not judged");
        assert_eq!(row(&run, "wrong_answer/small.sh").last(), Some(&"yes"));
    }
}

#[test]
fn what_cannot_change_a_verdict_is_no_error() {
    let folder = grouped();
    let keys = "  validation_memory: lots\n  time_safety_margin: wide\n  colour: 5\nsource: [a, {b: c}]\nautor: A\nuuid: 1\nrating: 1800\n";
    add(&folder, "problem.yaml", &format!("{LIMITED}{keys}"));
    add(&folder, "data/secret/a/1.yaml", "hint: none\ndescripton: a test\n");
    add(&folder, "submissions/submissions.yaml", "gone.py: {authors: {name: A}}\n");
    add(&folder, "graders/unused.py", "");
    add(&folder, "domjudge-problem.ini", ";timelimit = 1\ncolor = red\n");
    add(&folder, "submissions/accepted/README", "");
    add(&folder, "output_validators/-old.sh", "");
    add(&folder, "data/testdata.yaml", "");
    add(&folder, "data/test_group.yaml", "max_score: 5\n");
    add(&folder, "data/secret/a/1 (copy).in", "9\n");
    add(&folder, "data/secret/-old/1.in", "9\n");
    folder.run("judge p").exits(0).says("on 6 tests: 2 as expected").says("forbids its name");
}

#[test]
fn a_test_that_looks_like_a_built_in_problem_reaches_the_program_unchanged() {
    let folder = package(&[("data/sample/1.in", "1 2\nYx\n"), ("data/sample/1.ans", "1 2 Yx")]);
    folder.run("judge p --exec cat").exits(0);
    // This one is Bomb man, without the line that gridmill would write for the number of cases.
    add(&folder, "data/sample/1.ans", "Case #1: 2\n");
    folder.write("keep", format!("cat > '{}'", folder.path("seen").display()));
    folder.run("judge p --exec 'sh keep'").exits(1);
    assert_eq!(folder.read("seen"), "1 2\nYx\n");
}

#[test]
fn the_later_formats_derive_the_time_limit_from_wrong_answers_too() {
    let folder = grouped();
    let limits = "limits: {time_resolution: 100}\n";
    add(&folder, "problem.yaml", &format!("{LATER}{limits}"));
    add(&folder, "submissions/submissions.yaml", "accepted: {use_for_time_limit: false}");
    folder.run("judge p").exits(0).says("of wrong_answer/small.sh on");
    add(&folder, "problem.yaml", limits);
    folder.run("judge p").exits(0).never_says("of wrong_answer/small.sh on");
}

#[test]
fn a_time_out_proves_nothing_if_a_submission_could_not_be_timed() {
    let folder = package(&[
        ("problem.yaml", "limits: {time_resolution: 0.2, time_multiplier: 1}"),
        ("submissions/accepted/yes.sh", "echo YES"),
        ("submissions/accepted/exotic.unknown", ""),
    ]);
    folder.write("spin", "while :; do :; done");
    for command in ["judge", "stress"] {
        let run = folder.run(&format!("{command} p --exec 'sh spin'"));
        run.exits(2).says("accepted/exotic.unknown could not be timed");
    }
    folder.run("judge p --exec 'sh spin' --time-limit 0.2s").exits(1);
}

#[test]
fn a_submission_inside_the_safety_margin_is_named() {
    let margins = "  time_multipliers: {ac_to_time_limit: 1000000, time_limit_to_tle: 1000}\n";
    // The shell uses CPU time until the limit of one second ends the loop.
    let slow = "(ulimit -t 1; while :; do :; done) 2> /dev/null; echo YES";
    let folder = package(&[
        ("problem.yaml", &format!("{LATER}limits:\n  time_limit: 0.5\n{margins}")),
        ("submissions/accepted/yes.sh", "echo YES"),
        ("submissions/time_limit_exceeded/slow.sh", slow),
    ]);
    let run = folder.run("judge p").exits(0).says("it should take at least 1000 times the limit");
    let run = run.says("it should take at most 1/1000000 of the limit");
    assert_eq!(row(&run, "time_limit_exceeded/slow.sh")[0], "TLE");
}

#[test]
fn resuming_keeps_the_timed_runs_and_runs_only_an_edited_submission() {
    let folder = grouped();
    add(&folder, "problem.yaml", "limits: {time_resolution: 100}");
    let log = folder.path("log");
    let submit = |name: &str, answer: &str| {
        let script = format!("echo {name} >> '{}'; echo {answer}", log.display());
        add(&folder, &format!("submissions/{name}.sh"), &script);
    };
    submit("accepted/yes", "YES");
    submit("accepted/zed", "YES");
    submit("rejected/no", "NO");
    folder.run("judge p --csv r.csv").exits(0).never_says("resumed");
    let verdicts = |csv: &str| column(&rows(csv), "verdict").join(" ");
    let fresh = verdicts(&folder.read("r.csv"));
    assert_eq!(verdicts(&folder.run("judge p --csv -").exits(0).stdout), fresh);

    for (name, answer, runs) in [("accepted/yes", "yes", 5), ("rejected/no", "no", 2)] {
        folder.write("log", "");
        submit(name, answer);
        folder.run("judge p --csv r.csv --resume -j1").exits(0).says("time limit: 100 s");
        assert_eq!(folder.read("log"), format!("{name}\n").repeat(runs));
        assert_eq!(verdicts(&folder.read("r.csv")), fresh);
    }
}

#[test]
fn resuming_repeats_a_run_that_a_new_time_limit_changes() {
    let busy = "(ulimit -t 1; while :; do :; done) 2> /dev/null; echo YES";
    let folder = package(&[
        (
            "problem.yaml",
            "limits: {time_resolution: 0.3, time_multiplier: 2, time_safety_margin: 1}",
        ),
        ("submissions/accepted/a.sh", "echo YES"),
        ("submissions/other/busy.sh", busy),
    ]);
    let judge = || {
        folder.run("judge p --csv r.csv --resume").exits(0);
        column(&rows(&folder.read("r.csv")), "verdict").join(" ")
    };
    assert_eq!(judge(), "AC TLE");
    add(&folder, "submissions/accepted/a.sh", busy);
    assert_eq!(judge(), "AC AC");
    add(&folder, "submissions/accepted/a.sh", "echo YES");
    assert_eq!(judge(), "AC TLE");
}

#[test]
fn a_checker_that_crashes_on_one_submission_stops_no_other() {
    let folder = grouped();
    add(&folder, "problem.yaml", "validation: custom\nlimits: {time_resolution: 100}");
    let checker = "read a; case $a in yes|YES) exit 42;; odd) exit 9;; esac; exit 43";
    add(&folder, "output_validators/check.sh", checker);
    add(&folder, "submissions/accepted/odd.sh", &right_below(3, "echo odd"));
    let cause = "accepted/odd.sh was not judged: on secret/a/2, the checker";
    for command in ["judge p --csv r.csv", "judge p --csv r.csv --resume"] {
        folder.run(command).exits(2).says(cause).says("1 not judged").says("2 as expected");
        let rows = rows(&folder.read("r.csv"));
        let own: Vec<_> = column(&rows, "verdict").into_iter().step_by(3).collect();
        assert_eq!(own, ["AC", "AC", "", "skipped", "skipped", "skipped"]);
    }
    folder.run("report r.csv --html r.html");
    let page = folder.read("r.html");
    assert!(page.contains(r#"data-outcome="not judged""#) && !page.contains("invalid input"));
    folder.run("judge p --shard 1/2 --csv 1.csv");
    folder.run("judge p --shard 2/2 --csv 2.csv");
    folder.run("merge 1.csv 2.csv --csv all.csv").exits(2).says("odd.sh was not judged: on");
    folder.run("judge p --exec 'echo YES'").exits(0);

    let generous = "grep -qi YES && exit 42; echo 5 > $3/score.txt; exit 43";
    add(&folder, "output_validators/check.sh", generous);
    folder.run("judge p").exits(1).prints("it gets WA").never_says("not judged");
    add(&folder, "problem.yaml", &format!("{LATER}{LIMITED}"));
    folder.run("judge p").exits(2).says("but also gives it a score").says("1 as expected");
}

#[test]
fn the_later_formats_let_a_submission_write_files_only_if_they_say_so() {
    let folder = grouped();
    add(&folder, "submissions/accepted/notes.sh", "head -c 2000000 /dev/zero > notes; echo YES");
    let judge = |rules: &str| {
        add(&folder, "problem.yaml", &format!("{LIMITED}{rules}"));
        folder.run("judge p")
    };
    judge("").exits(0);
    judge(LATER).exits(2).says("notes.sh was not judged").says("2 as expected");
    judge(&format!("{LATER}allow_file_writing: true")).exits(0);
    judge(&format!("  output: 1\n{LATER}allow_file_writing: true")).exits(1).prints("it gets OLE");
    judge("allow_file_writting: true").exits(2).says("may be meant as 'allow_file_writing'");
}

#[test]
fn a_runtimes_report_of_a_crash_is_no_file_of_the_submission() {
    let folder = grouped();
    add(&folder, "problem.yaml", &format!("{LIMITED}{LATER}"));
    let crash = "echo > hs_err_pid7.log; echo > mono_crash.1f.0.json; exit 134";
    add(&folder, "submissions/run_time_error/native.sh", crash);
    folder.run("judge p").exits(0).says("3 as expected");
}

#[test]
fn a_source_beside_the_folders_of_submissions_is_named() {
    let folder = grouped();
    add(&folder, "submissions/loose.py", "print('NO')");
    add(&folder, "submissions/notes.md", "");
    folder.run("judge p").exits(0).says("submissions/loose.py is left out").never_says("notes.md");
}

#[test]
fn a_run_file_without_margins_opens() {
    let folder = grouped();
    folder.run("judge p --csv r.csv").exits(0);
    let stored = folder.read("r.csv.json");
    let (before, rest) = stored.split_once(r#""margins":"#).unwrap();
    let (_, after) = rest.split_once('}').unwrap();
    folder.write("r.csv.json", format!(r#"{before}"margins": null{after}"#));
    folder.run("judge p --csv r.csv --resume").exits(0).says("resumed after 12 rows");
}

#[test]
fn a_partial_score_is_more_than_nothing_unless_a_comment_states_it() {
    let folder = scoring();
    add(&folder, "data/secret/testdata.yaml", "grader_flags: always_accept\n");
    let judge = |comment: &str| {
        add(&folder, "submissions/partially_accepted/a.sh", &format!("echo NO # {comment}"));
        folder.run("judge p")
    };
    judge("").exits(1).prints("earns 0 points");
    judge("@EXPECTED_SCORE@: 0").exits(0);
    judge("@EXPECTED_SCORE@: 30").exits(1).prints("and not 30");
    judge("@EXPECTED_SCORE@: most").exits(2).says("needs a number").says("1 as expected");
    add(&folder, "data/secret/b/testdata.yaml", "grader_flags: min\nreject_score: 3.3333");
    judge("@EXPECTED_SCORE@: 3.33").exits(0);
}

#[test]
fn one_entry_may_time_a_submission_that_another_leaves_out() {
    let folder = grouped();
    add(&folder, "problem.yaml", &format!("{LATER}limits: {{time_resolution: 100}}"));
    let judge = |entries: &str| {
        let untimed = "'*': {use_for_time_limit: false}";
        add(&folder, "submissions/submissions.yaml", &format!("{untimed}\n{entries}"));
        folder.run("judge p")
    };
    judge("accepted/*: {secret/b/3: {use_for_time_limit: lower}}")
        .exits(0)
        .says("of accepted/yes.sh on secret/b/3");
    judge("'*/small.sh': {permitted: [AC, WA]}").exits(0).says("of wrong_answer/small.sh on");
    judge("wrong_answer: {use_for_time_limit: upper}").exits(1).prints("never gets TLE");
}

#[test]
fn resuming_keeps_the_rows_when_only_the_expectations_change() {
    let folder = grouped();
    add(&folder, "submissions/rejected/no.sh", "echo NO");
    let expect = |rules: &str| {
        add(&folder, "submissions/submissions.yaml", &format!("rejected/no.sh: {rules}"));
        folder.run("judge p --csv r.csv --resume")
    };
    expect("{}").exits(0).says("skipped 3 runs");
    folder.run("judge p --shard 1/2 --csv 1.csv").exits(0);
    expect("{sample: {permitted: [AC]}}").exits(1).says("resumed after 18 rows");
    expect("{permitted: [WA]}").exits(0).says("resumed after 15 rows").never_says("skipped");
    expect("{message: unchecked}").exits(2).says("resumed after 12 rows");

    expect("{permitted: [WA]}").exits(0);
    folder.run("judge p --shard 2/2 --csv 2.csv").exits(0);
    folder.run("merge 1.csv 2.csv --csv all.csv").exits(2).says("expects something else");
}

#[test]
fn inputs_are_not_valid_while_their_validator_may_lack_flags_or_files() {
    for (file, cause) in
        [("data/testdata.yml", "may be meant as"), ("data/sample/1.files/x", "1.files/x")]
    {
        let folder = package(&[("input_validators/any.sh", "exit 42"), (file, "")]);
        folder.run("validate p").exits(2).says(cause);
    }
}

#[test]
fn a_folder_may_have_the_name_of_a_result_in_domjudge() {
    let folder = grouped();
    add(&folder, "submissions/run-error/a.sh", "exit 1");
    folder.run("judge p").exits(0);
    add(&folder, "submissions/timelimit/a.sh", "echo YES");
    folder.run("judge p").exits(1).prints("gets AC overall, and not TLE");
}

#[test]
fn a_group_is_not_passed_without_those_that_it_requires() {
    let folder = grouped();
    add(&folder, "problem.yaml", &format!("{LIMITED}{LATER}type: scoring\n"));
    add(&folder, "data/secret/test_group.yaml", "require_pass: sample\n");
    add(&folder, "data/secret/a/test_group.yaml", "max_score: 40\n");
    add(&folder, "data/secret/b/test_group.yaml", "max_score: 60\n");
    add(&folder, "submissions/rejected/not_1.sh", "grep -q 1 || echo YES");
    let run = folder.run("judge p").exits(0);
    assert_eq!(row(&run, "rejected/not_1.sh")[..4], ["WA", "AC", "AC", "0"]);
    add(&folder, "submissions/submissions.yaml", "rejected/*: {secret/b: {permitted: [AC]}}");
    folder.run("judge p").exits(1).prints("must pass secret/b");
}
