//! Other problems than the built-in ones: `--raw` and `--checker`.

use super::{RIGHT, judge, verdict, with_solution};
use crate::support::{BOMBS, Folder, MINE, Run, column};

/// A test of the problem "name two numbers with this sum", and a program that answers it otherwise.
fn with_sum() -> Folder {
    Folder::with(&[
        ("t/1.in", "10\n"),
        ("t/1.ans", "5 5\n"),
        ("solution.sh", "read n; echo 1 $((n - 1))"),
    ])
}

fn check(folder: &Folder, script: &str, arguments: &str) -> Run {
    folder.write("check.sh", script);
    judge(folder, &format!("--raw --checker 'sh check.sh {arguments}'"))
}

#[test]
fn a_raw_input_arrives_byte_for_byte() {
    let folder = with_solution("cat > seen");
    let inputs: [&[u8]; 4] =
        [b"\xEF\xBB\xBFa\r\n\0\xFF", b"\x1F\x8B not gzip", b"", BOMBS[0].as_bytes()];
    folder.write("t/1.ans", "");
    for input in inputs {
        folder.write("t/1.in", input);
        judge(&folder, "--raw").exits(0);
        assert_eq!(std::fs::read(folder.path("seen")).unwrap(), input);
    }
}

#[test]
fn raw_outputs_are_compared_by_words_and_need_an_answer_file() {
    let folder = Folder::with(&[
        ("t/1.in", "a b\nc"),
        ("t/1.ans", "\u{feff}a\r\nb c\r\n"),
        ("t/2.in", "a\nb C"),
        ("t/2.ans", "a b c"),
        ("t/3.in", MINE[0]),
        ("t/notes.txt", MINE[0]),
        ("solution.sh", "cat"),
    ]);
    let run = judge(&folder, "--raw").exits(2).says("t/3.in: it has no answer file");
    let rows = run.says("t/2.in: line 2, word 2: expected 'c', got 'C'").rows();
    assert_eq!(column(&rows, "verdict"), ["AC", "WA", ""]);
    judge(&folder, "--raw --ignore-case --exclude 3.in").exits(0).says("2 AC");
}

#[test]
fn a_testlib_checker_gets_three_paths_and_speaks_on_standard_error() {
    let folder = with_sum();
    judge(&folder, "--raw").exits(1);
    let script = r#"read n < "$1"; read a b < "$2"; grep -q '5 5' "$3" || exit 3
        [ $((a + b)) = $n ] || { echo "the sum is $((a + b))" >&2; exit 1; }"#;
    check(&folder, script, "").exits(0);
    folder.write("solution.sh", "echo 1 2");
    assert_eq!(
        check(&folder, script, "").exits(1).rows()[0]["message"],
        "the checker says: the sum is 3"
    );
    check(&folder, "exit 2", "").exits(1).says("rejects the output with exit status 2");
}

#[test]
fn an_icpc_validator_reads_the_output_and_gets_an_empty_folder() {
    let folder = with_sum();
    folder.write("t/2.in", "3\n");
    folder.write("t/2.ans", "0 3\n");
    let script = r#"read n < "$1"; read a b; [ $# = 3 ] && [ -z "$(ls "$3")" ] || exit 3
        echo "$3" >> folders; echo "$b is too large" > "$3"judgemessage.txt; echo noise >&2
        [ $b -lt 5 ] && exit 42 || exit 43"#;
    let rows = check(&folder, script, "{input} {answer} {feedback}").exits(1).rows();
    assert_eq!(column(&rows, "message"), ["the checker says: 9 is too large", ""]);
    assert!(folder.read("folders").lines().all(|path| !std::path::Path::new(path).exists()));
}

#[test]
fn a_checker_that_fails_is_trouble_and_never_a_verdict() {
    let folder = with_sum();
    let crash = "echo 'NameError: no such name' >&2; exit 1";
    for (script, cause) in
        [("exit 3", "exit status 3"), ("kill -SEGV $$", "SIGSEGV"), (crash, "NameError")]
    {
        let run = check(&folder, script, "").exits(2).says("the checker `sh check.sh").says(cause);
        assert!(run.rows().is_empty());
    }
    judge(&folder, "--raw --checker ./nope").exits(2).says("the checker failed: cannot start");
    judge(&folder, "--raw --checker 'sh nope.sh'").exits(2).says("the checker `sh nope.sh`");
    // This one works, and only a wrong output makes it throw.
    check(&folder, &format!("cmp -s $2 $3 || {{ {crash}; }}"), "").exits(1).says("WA");
}

#[test]
fn a_checker_sees_only_finished_runs_and_the_answer_file_as_it_is() {
    verdict("exit 5", "--checker 'sh -c \"exit 3\"'", "RE");
    verdict(RIGHT, "--checker 'cmp {output} {answer}'", "AC");
    let folder = with_solution("echo 2 0; echo Blocks: 4");
    folder.write("t/1.in", MINE[0]);
    folder.write("t/1.ans", MINE[1]);
    judge(&folder, "--checker 'cmp {output} {answer}'").exits(0);
}

#[test]
fn stress_and_bench_use_the_checker_too() {
    let folder = with_solution("echo anything");
    for (checker, status) in [("true", 0), ("false", 1)] {
        let options = format!("--exec 'sh solution.sh' --time-limit 60s --checker {checker}");
        folder.run(&format!("stress bomb-man --cases 3 --size 3x3 {options}")).exits(status);
        folder.run_briefly(&format!("bench t {options}")).exits(status);
    }
}

/// Judges a program that prints `output`, where the answer is 5.
fn check_output(output: &str, script: &str, arguments: &str) -> Run {
    let solution = format!("echo {output}");
    let folder = Folder::with(&[("t/1.in", "1\n"), ("t/1.ans", "5\n"), ("solution.sh", &solution)]);
    check(&folder, script, arguments)
}

const ICPC: &str = "{input} {answer} {feedback}";

#[test]
fn a_checker_that_is_called_by_another_convention_is_trouble() {
    let icpc = r#"cmp -s - "$2" && exit 42; exit 43"#;
    let run = check_output("777", icpc, "").exits(2);
    assert!(run.says(&format!("{ICPC}'")).rows().is_empty());
    check_output("777", icpc, ICPC).exits(1).says("1 WA");
    check_output("5", icpc, ICPC).exits(0).never_says("warning");

    // It reads only the output, which CMS gives last.
    let cms = r#"grep -qx 5 "$3" && echo 1 || echo 0"#;
    check_output("777", cms, "").exits(2).says("{input} {answer} {output}'");
    check_output("777", cms, "{input} {answer} {output}").exits(1).says("1 WA");
}

#[test]
fn exit_status_0_of_an_icpc_validator_is_a_malfunction() {
    let script = r#"cmp -s - "$2" && exit 42; exit 0"#;
    let run = check_output("777", script, ICPC).exits(2).says("accepts the right output by 42");
    assert!(run.rows().is_empty());
    check_output("5", script, ICPC).exits(0).says("1 AC");
}

#[test]
fn a_score_below_1_or_a_partial_result_is_never_accepted() {
    let cms = r#"cmp -s "$2" "$3" && echo 1.0 || echo 0.0"#;
    check_output("777", cms, "").exits(1).says("1 WA");
    check_output("5", cms, "").exits(0).never_says("warning");
    // The answer file is only a hint to this one, and no right output.
    let hinted = r#"grep -qx 'yes 5' "$2" && echo 1 || echo 0.5"#;
    check_output("777", hinted, "").exits(1).says("the checker says: 0.5");
    check_output("yes 5", hinted, "").exits(0).never_says("warning");

    // Only the first line is the score, and it counts even if the checker never gives 1.
    for score in ["0", "0.99\\nwell tried", "\\n 0\\r", "nan"] {
        check_output("5", &format!(r#"cmp -s "$2" "$3" && printf '{score}'"#), "").exits(1);
    }

    check_output("777", "echo 'partially correct (0)' >&2", "").exits(1).says("1 WA");
    check_output("777", "echo 'partially correct (30)' >&2; exit 30", "").exits(1).says("1 WA");
    let run = check_output("777", "echo points 0.5 >&2; exit 7", "").exits(2);
    assert!(run.says("points are not supported").rows().is_empty());
}

#[test]
fn a_checker_may_print_text_or_accept_everything() {
    check_output("5", r#"cmp -s "$2" "$3" && echo 0 errors"#, "").exits(0).never_says("warning");
    check_output("5", r#"cmp -s "$2" "$3" && exit 42; exit 43"#, "").exits(0).never_says("warning");
    let run = check_output("777", "true", "").exits(0).says("1 AC");
    run.says("warning: the checker `sh check.sh ` accepts an output of nonsense");
}

#[test]
fn a_raw_answer_file_may_end_in_ctrl_z_and_have_no_break_spaces() {
    let folder = with_solution("echo 1 2");
    for answer in ["1 2\r\n\x1A", "1 2\x1A\n", "1\u{A0}2\u{A0}\n"] {
        folder.write("t/1.ans", answer);
        judge(&folder, "--raw").exits(0);
    }
    folder.write("solution.sh", "cat t/1.ans");
    judge(&folder, "--raw").exits(0);
    folder.write("solution.sh", "echo 12");
    judge(&folder, "--raw").exits(1);
}
