//! Problem files, through every command that takes one. `manual.rs` runs the two in `examples/`.

use crate::support::{Folder, column};

/// The right output is the number of rows that hold a wall.
const KEYS: &str = "header = '{rows} {columns} {K}'\nrows = [1, 1000]\ncolumns = [1, 1000]\n\
                    floor = '.'\nwall = '#'\ntime-limit = '1m'\nnumbers.K = [1, 999]\npieces = { S = 1, G = 1 }\n";
const REFERENCE: &str = "grep -c '#' || true";
const RIGHT: &str = "--exec 'sh p/reference.sh'";

/// A folder with `p/walls.toml`, which has `more` keys, and the `scripts` beside it.
fn with_problem(more: &str, scripts: &[(&str, &str)]) -> Folder {
    let file = format!("reference = 'sh reference.sh'\n{KEYS}{more}");
    let folder = Folder::with(&[("p/walls.toml", &file), ("p/reference.sh", REFERENCE)]);
    scripts.iter().for_each(|(name, script)| folder.write(name, script));
    folder
}

#[test]
fn a_corpus_is_generated_validated_judged_picked_and_shown() {
    let folder = with_problem("", &[]);
    folder
        .run("gen p/walls.toml --size 1x1..30x30 --files 20 --seed 1 --with-answers --out c")
        .exits(0);
    folder.run("validate c --problem p/walls.toml").exits(0).says("20 valid");
    folder.shell("mkdir d && cd d && sh ../c/walls-gen && diff -r ../c .").exits(0);

    // The reference stands in for an answer file.
    std::fs::remove_file(folder.path("c/walls-003.ans")).unwrap();
    let run = folder.run(&format!("judge c --problem p/walls.toml {RIGHT} --csv -")).exits(0);
    assert_eq!(column(&run.rows(), "verdict"), ["AC"; 20]);
    let run = folder.run("judge c --problem p/walls.toml --exec 'echo 0' --csv v.csv").exits(1);
    run.says("gridmill stress p/walls.toml --from c/walls-");

    folder
        .run("pick --results v.csv --failed --problem p/walls.toml --out e --with-answers")
        .exits(0);
    folder.run("validate e --problem p/walls.toml").exits(0);
    folder.run(&format!("judge e --raw {RIGHT}")).exits(0);

    folder.write("a.in", "2 3 7\nS#G\n...\n");
    folder
        .run("show a.in --problem p/walls.toml")
        .exits(0)
        .prints("walls, 3x2 with K = 7")
        .prints("0 S#G\n1 ...\n");
    folder.run("solve a.in --problem p/walls.toml").exits(2).says("gridmill judge");
    folder.run("audit a.in --problem p/walls.toml").exits(2).says("gridmill judge");
}

#[test]
fn bench_times_programs_on_generated_and_given_inputs() {
    let folder = with_problem("", &[("a.in", "2 3 7\nS#G\n...\n")]);
    for workload in ["p/walls.toml --family maze --size 9x9", "a.in --problem p/walls.toml"] {
        let run = folder.run_briefly(&format!("bench {workload} {RIGHT} --csv -")).exits(0);
        assert_eq!(run.rows()[0]["problem"], "walls");
    }
    folder
        .run("bench p/walls.toml --family maze --exec 'echo x' --time 1m --size 9x9")
        .exits(1)
        .says("WA");
    folder.run("bench p/walls.toml").exits(2).says("--exec");
}

#[test]
fn a_suite_has_small_and_large_tests() {
    let folder = with_problem("cells = [1, 2500]", &[]);
    folder.run("gen p/walls.toml --suite --with-answers --out s").exits(0);
    folder.run("validate s --problem p/walls.toml").exits(0);
    let files = folder.files("s");
    assert!(
        ["-maze.in", "-maze-50x50.in", "-one-row-1000x1.in"]
            .iter()
            .all(|end| files.iter().any(|name| name.ends_with(end))),
        "{files:?}"
    );
}

#[test]
fn validate_points_at_the_broken_rule() {
    let folder = with_problem("validator = 'sh v.sh'", &[("p/v.sh", "! grep SG >&2")]);
    for (text, fault) in [
        ("1 3 0\nS.G\n", "a.in:1:1: K is 0, expected 1 to 999"),
        ("1 3 1\nSSG\n", "a.in:2:2: this case has 2 of 'S', expected 1"),
        ("1 3 1\nS.g\n", "a.in:2:3: expected one of '#.GS', found 'g'"),
        ("1 3 1\nS.G.\n", "a.in:2:4: row 1 is too long"),
        ("2 3 1\nS.G\n", "a.in:3:1: too few rows"),
        ("1 3 1\nS.G\nx\n", "a.in:3:1: expected the end of the file"),
        ("1 3 1\r\nS.G\r\n", "a.in:1:6: expected a line end"),
        (
            "1 999999999 1\nS.G\n",
            "a.in:1:3: {columns} is 999999999, past gridmill's limit of 268,435,456",
        ),
        ("1 3 1\nSG.\n", "a.in: the validator rejects it: SG."),
    ] {
        folder.write("a.in", text);
        folder.run("validate a.in --problem p/walls.toml").exits(1).says(fault);
    }
    folder.feed("validate --icpc --problem p/walls.toml", "1 3 1\nS.G\n").exits(42);
}

#[test]
fn a_large_failure_ends_as_a_few_cells_and_every_input_is_valid() {
    // It is wrong if there is a wall and K is 37 or more, and it notes any input that is not valid.
    let wrong = "cat > in; gridmill validate -q in --problem p/walls.toml || touch invalid
        read -r _ _ k < in; [ $k -ge 37 ] && echo 0 || sh p/reference.sh < in";
    let folder =
        with_problem("validator = 'sh v.sh'", &[("p/v.sh", "! grep -q SG"), ("w.sh", wrong)]);
    let options = "--family crowded --size 1000x1000 --seed 1 --cases 1 --shrink-time 5m";
    let run = folder.shell(&format!("gridmill stress p/walls.toml --exec 'sh w.sh' {options}"));
    run.exits(1).prints("gets WA").prints("expected  '1'");
    let failure = folder.read("failure.in");
    assert!(failure.starts_with("1 3 37\n") || failure.starts_with("3 1 37\n"), "{failure}");
    assert!(!folder.path("invalid").exists() && folder.read("failure-1.in").len() > 1_000_000);
}

#[test]
fn a_tool_that_fails_is_trouble_and_no_verdict() {
    let scripts = [("p/crash.sh", "kill -SEGV $$"), ("p/hang.sh", "exec sleep 400")];
    for (keys, options, cause) in [
        ("", "--reference 'sh p/crash.sh'", "the reference `sh p/crash.sh` failed with signal 11"),
        (
            "",
            "--reference 'sh p/hang.sh' --time-limit 100ms",
            "the reference `sh p/hang.sh` did not finish",
        ),
        ("", "--reference ./absent", "the reference failed: cannot start `./absent`"),
        ("validator = 'sh crash.sh'", "", "the validator `sh crash.sh` failed with signal 11"),
        ("checker = 'sh crash.sh'", "", "the checker `sh crash.sh` failed with signal 11"),
    ] {
        let folder = with_problem(keys, &scripts);
        let run = folder.run(&format!("stress p/walls.toml {RIGHT} --cases 1 {options}"));
        assert_eq!(run.exits(2).says(cause).stdout, "");
    }
}

#[test]
fn a_slow_reference_keeps_the_run_to_smaller_cases() {
    let slow =
        "cat > in.$$; [ $(wc -c < in.$$) -gt 500000 ] && exec sleep 600; sh p/reference.sh < in.$$";
    let folder = with_problem("", &[("slow.sh", slow)]);
    let options = "--reference 'sh slow.sh' --time-limit 3s --cases 12 --seed 1 -j 1";
    let run = folder.run(&format!("stress p/walls.toml {RIGHT} {options}"));
    let run = run.exits(0).says("no disagreement, but the reference was too slow for");
    run.says("the reference was too slow at 1000x1000").says("of a possible 1000x1000");
}

#[test]
fn a_validator_that_rejects_most_candidates_is_reported() {
    let picky = "read -r _ _ k; [ $k = 999 ] || { echo K is $k >&2; exit 43; }";
    let folder = with_problem("validator = 'sh v.sh'", &[("p/v.sh", picky)]);
    let command = "gen p/walls.toml --size 3x3 --seed 1";
    folder
        .run(&format!("{command} --files 8 --out c"))
        .exits(0)
        .says("the validator rejected")
        .says("with: K is ");
    folder.write("p/v.sh", "exit 1");
    folder.run(command).exits(2).says("found no valid case").says("(100%)");
}

#[test]
fn a_changed_problem_file_or_reference_is_not_resumed() {
    for changed in ["p/walls.toml", "p/reference.sh"] {
        let folder = with_problem("", &[("a.in", "1 2 1\nSG\n")]);
        let command = "judge a.in --problem p/walls.toml --exec 'echo 0' --csv v.csv --resume";
        folder.run(command).exits(0);
        folder.run(command).exits(0);
        folder.write(changed, folder.read(changed) + "\n");
        folder.run(command).exits(2).says("cannot resume");
    }
}

#[test]
fn a_request_that_cannot_be_met_says_why() {
    let folder = with_problem("", &[("bad.toml", "rows = 1\ncolums = 2\n"), ("bare.toml", KEYS)]);
    for (command, cause) in [
        ("gen bad.toml", "bad.toml:2:1: unknown key `colums`"),
        ("gen absent.toml", "cannot read the problem file absent.toml"),
        ("gen walls", "ends in .toml"),
        ("gen p/walls.toml --size 1x1", "allow no grid of 1x1"),
        ("gen p/walls.toml --size 0x1", "a side is at least 1"),
        ("gen p/walls.toml --cases-per-file 2", "2 cases, expected 1"),
        ("gen p/walls.toml --targets 2", "has none"),
        ("gen bomb-man --reference true", "--reference is for other problems"),
        ("stress p/walls.toml", "--exec"),
        ("stress bare.toml --exec true", "add a `reference` to bare.toml"),
        ("hunt p/walls.toml --solver auto", "has no solvers"),
    ] {
        folder.run(command).exits(2).says(cause);
    }
}

#[test]
fn a_validator_may_reject_by_an_assertion() {
    let rust = r#"fn main() {
        let text = std::io::read_to_string(std::io::stdin()).unwrap();
        assert!(!text.contains("SG"), "S touches G");
        assert_ne!(text.as_bytes()[9], 0);
    }"#;
    let c = "grep -q SG || exit 0; echo \"v: v.c:9: main: Assertion \\`apart' failed.\" >&2; kill -ABRT $$";
    for (validator, reason) in [("./v", "S touches G"), ("sh v.sh", "Assertion `apart' failed")] {
        let scripts =
            [("p/v.rs", rust), ("p/v.sh", c), ("a.in", "1 3 1\nSG.\n"), ("b.in", "1 3 1\nS.G\n")];
        let folder = with_problem(&format!("validator = '{validator}'"), &scripts);
        let validate = |files| folder.run(&format!("validate {files} --problem p/walls.toml"));
        if validator == "./v" {
            folder.shell("rustc p/v.rs -o p/v").exits(0);
            folder.write("short.in", "1 2 1\nGS\n");
            validate("short.in").exits(2).says("index out of bounds");
        }
        validate("a.in b.in").exits(1).says(reason).says("1 invalid, 1 valid");
    }
}

#[test]
fn a_reference_that_its_checker_rejects_is_trouble() {
    let checker =
        [("p/c.sh", "grep -qx yes $2 || { echo say yes >&2; exit 1; }"), ("a.in", "1 2 1\nSG\n")];
    let folder = with_problem("checker = 'sh c.sh'", &checker);
    for command in [
        "gen p/walls.toml --size 3x3 --with-answers --out c",
        "pick a.in --problem p/walls.toml --with-answers --out c",
        "judge a.in --problem p/walls.toml --exec 'echo yes'",
        "bench a.in --problem p/walls.toml --exec 'echo yes'",
        "stress p/walls.toml --exec 'echo yes' --cases 1",
        "hunt p/walls.toml --exec 'echo yes' --size 3x3 --time 4m",
    ] {
        let run = folder.run(command).exits(2).says("the checker says: say yes");
        run.says("the reference `sh reference.sh` gives an output that is rejected");
    }
    assert!(folder.files("c").iter().all(|name| !name.ends_with(".ans")));
}

#[test]
fn a_reference_that_prints_nothing_gets_a_warning() {
    let generate = |reference| {
        let options = format!("--size 3x3 --with-answers --out c --reference {reference}");
        with_problem("", &[]).run(&format!("gen p/walls.toml {options}")).exits(0)
    };
    generate("true").says("warning: the reference `true` printed nothing");
    generate("cat").never_says("warning");
}

#[test]
fn the_input_that_a_tool_fails_on_is_saved() {
    let checker = "cp $1 seen; echo out of ideas > $3/judgemessage.txt; exit 3";
    for command in ["stress --cases 1", "hunt --time 4m"] {
        for (keys, options, cause) in [
            ("checker = 'sh c.sh {input} {answer} {feedback}'", "", "says: out of ideas"),
            ("", "--reference 'sh -c \"cat > p/seen; exit 3\"'", "the reference `sh -c"),
        ] {
            let folder = with_problem(keys, &[("p/c.sh", checker)]);
            let run = folder
                .run(&format!("{command} p/walls.toml {RIGHT} --size 3x3 -j 1 --out o {options}"));
            run.exits(2).says(cause).says("the input is saved as o/trouble.in");
            assert_eq!(folder.read("o/trouble.in"), folder.read("p/seen"));
        }
    }
}

#[test]
fn a_reference_that_is_not_built_stops_only_what_runs_it() {
    let problem = format!("reference = './absent'\nchecker = './absent'\n{KEYS}");
    let folder = Folder::with(&[("p.toml", &problem), ("a.in", "1 2 1\nSG\n")]);
    for command in ["validate", "show", "pick"] {
        folder.run(&format!("{command} a.in --problem p.toml")).exits(0);
    }
    folder.run("gen p.toml --size 3x3").exits(0);
    folder.run("gen p.toml --with-answers --out c").exits(2).says("cannot start `./absent`");
}

#[test]
fn a_symbol_that_needs_quotes_gets_a_hint() {
    let generate = |line: &str| {
        let keys = "header = '{rows} {columns}'\nrows = 3\ncolumns = 3\nfloor = '.'\n[pieces]\n";
        Folder::with(&[("p.toml", &format!("{keys}{line}\n"))]).run("gen p.toml")
    };
    generate("# = [3, 5]").exits(0).says("p.toml:6:1: this line is a comment").says("'#' = ...");
    generate("* = 1").exits(2).says("p.toml:6:1").says("put it in quotes: '*' = ...");
    generate("# S = 1\n'#' = [3, 5]").exits(0).never_says("warning");
}

#[test]
fn an_input_that_must_hold_many_cases_gets_smaller_ones() {
    // The reference sees the first input of the hunt, and ends it.
    let folder = with_problem("cases = 10000", &[]);
    let hunt = format!("gridmill hunt p/walls.toml {RIGHT} --reference false --time 4m -j 1");
    folder.shell(&format!("ulimit -d 1000000; {hunt}")).exits(2).says("saved as trouble.in");
    let input = folder.read("trouble.in");
    assert!(input.starts_with("10000\n") && input.len() < 40 << 20);
}
