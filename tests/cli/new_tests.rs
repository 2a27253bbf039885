//! `stress` and `hunt` make new inputs from the given ones, and blame a program only for a true
//! failure.

#![cfg(any(target_os = "linux", target_os = "macos"))]

use crate::packages::add;
use crate::support::Folder;

/// Accepts one number from its first flag to its second, or from 1 to 99.
const VALIDATOR: &str = r#"read n; case $n in ''|0*|*[!0-9]*|?????*) exit 43; esac
    read more && exit 43; [ $n -ge ${1:-1} ] && [ $n -le ${2:-99} ] && exit 42; exit 43"#;

const ECHO: &str = "read n; echo $n";
const WRONG_BELOW_5: &str = "read n; echo $((n < 5 ? 5 : n))";

/// The package `p`, whose answer is its input, with these further files.
fn package(files: &[(&str, &str)]) -> Folder {
    let folder = Folder::new();
    let usual = [
        ("p/problem.yaml", "problem_format_version: 2023-07\nname: p\nlimits: {time_limit: 60}\n"),
        ("p/input_validators/v.sh", VALIDATOR),
        ("p/submissions/accepted/a.sh", ECHO),
        ("p/data/secret/big/1.in", "70\n"),
        ("p/data/secret/big/1.ans", "70\n"),
    ];
    for (name, text) in usual.iter().chain(files) {
        match name.strip_prefix("p/") {
            Some(name) => add(&folder, name, text),
            None => folder.write(name, text),
        }
    }
    folder
}

/// Two groups: from 1 to 9, and from 10 to 99.
const GROUPS: [(&str, &str); 4] = [
    ("p/data/secret/big/test_group.yaml", "input_validator_args: ['10', '99']"),
    (
        "p/data/secret/small/test_group.yaml",
        "input_validator_args: ['1', '9']\noutput_validator_args: [float_absolute_tolerance, '0.5']",
    ),
    ("p/data/secret/small/1.in", "7\n"),
    ("p/data/secret/small/1.ans", "7\n"),
];

#[test]
fn the_same_seed_finds_the_same_new_failure_and_the_printed_command_does() {
    let folder = package(&[("w.sh", WRONG_BELOW_5)]);
    let found = |command: &str| {
        let summary = folder.shell(&format!("{command} --json")).exits(1).json();
        let failure = &summary["failures"][0];
        assert_eq!(failure["verdict"], "WA");
        assert_eq!(folder.read(failure["input_file"].as_str().unwrap()), "1\n");
        assert_eq!(folder.read(failure["answer_file"].as_str().unwrap()), "1\n");

        (summary["cases"].clone(), summary["edits"].clone(), failure["command"].clone())
    };
    let command = "gridmill stress p --exec 'sh w.sh' --seed 3 --cases 99";
    let first = found(&format!("{command} -j1"));
    assert_eq!(first, found(&format!("{command} -j5")));
    assert_eq!(first, found(first.2.as_str().unwrap()));
}

#[test]
fn one_file_a_validator_and_a_reference_are_enough() {
    let folder = package(&[("w.sh", WRONG_BELOW_5)]);
    let stress = "stress --from p/data/secret/big/1.in --validator 'sh p/input_validators/v.sh' \
                  --reference cat --seed 1 --time-limit 1m";
    folder.run(&format!("{stress} --cases 99 --exec 'sh w.sh'")).exits(1).prints("gets WA");
    let run = folder.run(&format!("{stress} --cases 10 --exec cat")).exits(0);
    run.says("9 valid, with 9 different answers");
}

#[test]
fn a_search_whose_edits_are_all_rejected_says_so() {
    let folder = package(&[("p/input_validators/v.sh", "[ \"$(cat)\" = 70 ] && exit 42; exit 43")]);
    let run = folder.run("stress p --exec cat --seed 1 --cases 9").exits(2);
    run.says("could not search").says(" 0 valid");
}

#[test]
fn nobody_is_blamed_for_an_input_on_which_the_accepted_submissions_differ() {
    let differs_on_odd = "read n; echo $((n / 2 * 2))";
    let folder = package(&[
        ("p/submissions/accepted/b.sh", differs_on_odd),
        ("like_b.sh", differs_on_odd),
        ("w.sh", "read n; echo $((n < 5 ? n / 2 * 2 : 0))"),
    ]);
    let run = folder.run("stress p --exec 'sh like_b.sh' --seed 1 --cases 20").exits(1);
    let run =
        run.prints("accepted/b.sh gets WA").prints("v.sh accepts").prints("no program is blamed");
    assert!(!run.stdout.contains("like_b") && !folder.path("failure.in").exists());
    assert_eq!(folder.read("disputed.in").trim().parse::<u32>().unwrap() % 2, 1);

    folder.run("stress p --exec 'sh w.sh' --seed 1 --cases 20").exits(1).prints("sh w.sh gets WA");
    assert_eq!(folder.read("failure.in").trim().parse::<u32>().unwrap() % 2, 0);
}

#[test]
fn a_shrunk_input_fails_by_the_rules_of_its_own_group() {
    let folder = package(&[&GROUPS[..], &[("w.sh", "read n; echo $n.25")]].concat());
    folder.run("stress p --exec 'sh w.sh'").exits(1);
    assert_eq!(folder.read("failure.in"), "10\n");
}

#[test]
fn a_submission_is_held_only_to_the_groups_that_it_must_pass() {
    let expected = "wrong_answer/w.sh:\n  secret/small: {permitted: [AC]}\n";
    let submission = "p/submissions/wrong_answer/w.sh";
    let files =
        [("p/submissions/submissions.yaml", expected), (submission, "read n; echo $((n % 10))")];
    let folder = package(&[&GROUPS[..], &files].concat());
    let commands = ["stress p".to_owned(), format!("stress p --exec {submission}")];
    for command in &commands {
        let run = folder.run(&format!("{command} --seed 1 --cases 30"));
        run.exits(0).says("only has to pass secret/small");
    }
    add(&folder, "submissions/wrong_answer/w.sh", "read n; echo $((n == 7 ? 7 : 0))");
    for command in &commands {
        folder.run(&format!("{command} --seed 1 --cases 99")).exits(1).prints("w.sh gets WA");
    }
}

#[test]
fn a_generated_input_goes_to_a_group_that_the_submission_must_pass() {
    let expected = "wrong_answer/w.sh:\n  secret/small: {permitted: [AC]}\n";
    let files = [
        ("p/data/secret/wide/1.in", "50\n"),
        ("p/data/secret/wide/1.ans", "50\n"),
        ("p/submissions/submissions.yaml", expected),
        ("p/submissions/wrong_answer/w.sh", "read n; echo $((n == 7 ? 7 : 0))"),
        ("g.sh", "echo 3"),
    ];
    let folder = package(&[&GROUPS[..], &files].concat());
    let stress = "stress p --generator 'sh g.sh' --exec p/submissions/wrong_answer/w.sh --cases 3";
    folder.run(stress).exits(1).prints("w.sh gets WA");
}

#[test]
fn a_package_alone_has_each_submission_broken_that_should_fail_and_does_not() {
    let folder = package(&[
        ("p/submissions/accepted/b.sh", "read n; echo $((n > 80 ? 0 : n))"),
        ("p/submissions/wrong_answer/caught.sh", "echo 0"),
        ("p/submissions/wrong_answer/low.sh", WRONG_BELOW_5),
        ("p/submissions/wrong_answer/right.sh", ECHO),
    ]);
    let summary = folder.run("stress p --seed 1 --cases 60 --json").exits(1).json();
    let failures = summary["failures"].as_array().unwrap();
    let message = |program: Option<&str>| {
        let failure = failures.iter().find(|it| it["program"].as_str() == program);
        failure.unwrap()["message"].as_str().unwrap()
    };
    assert_eq!(failures.len(), 2);
    assert!(message(Some("wrong_answer/low.sh")).contains("gets WA"));
    assert!(message(None).contains("compared with accepted/a.sh, accepted/b.sh gets WA"));
    let contestants = summary["contestants"].as_array().unwrap().iter();
    let unbroken: Vec<_> =
        contestants.filter(|it| it["unbroken"] == true).map(|it| &it["name"]).collect();
    assert_eq!(unbroken, ["wrong_answer/right.sh"]);
}

#[test]
fn given_grids_are_edited_too() {
    let script = "map=$(cat); case $map in *O*) exit 3; esac; echo \"$map\" | gridmill solve -q";
    let folder = Folder::with(&[("open.in", "3 2 0 0\nS--\n--*\n"), ("s.sh", script)]);
    let options = "--seed 1 --cases 99 --time-limit 1m";
    let command =
        format!("gridmill stress crafting-mines --from open.in --exec 'sh s.sh' {options}");
    folder.shell(&command).exits(1).prints("gets RE").says("new inputs: ");
}

#[test]
fn a_hunt_needs_no_generator_in_a_package() {
    let folder = package(&[("w.sh", "read n; while [ $n -lt 10 ]; do :; done; echo $n")]);
    let run = folder.run("hunt p --exec 'sh w.sh' --time-limit 200ms --time 4m --seed 1");
    run.exits(1).prints("TLE: sh w.sh").says("1 from the tests");
    assert_eq!(folder.read("slowest.in").len(), 2);
}

#[test]
fn an_interrupted_search_prints_its_summary() {
    let script = "[ -f seen ] && kill -INT $(cat job) && exec sleep 400; touch seen; cat";
    let folder = Folder::with(&[("s.sh", script)]);
    let stress = "stress --generator 'echo 1' --reference cat --exec 'sh s.sh' -j1 --cases 9";
    let run = folder.shell(&format!("echo $$ > job; exec gridmill {stress} --time-limit 9m"));
    run.exits(-1).says("1 case: no disagreement").says("interrupted");
}
