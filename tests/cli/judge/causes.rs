//! What `judge` says about the cause of a crash, or of a failure to start.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use super::{RIGHT, judge, verdict, with_solution};
use crate::support::BOMBS;

#[test]
fn a_crash_is_named_with_its_last_words() {
    assert_eq!(
        verdict("echo oh no >&2; exit 3", "", "RE")["message"],
        "exit status 3; it said: oh no"
    );
    assert!(verdict(&format!("{RIGHT}; kill -SEGV $$"), "", "RE")["message"].contains("SIGSEGV"));
}

#[test]
fn a_program_that_cannot_start_is_one_error() {
    let folder = with_solution("");
    (2..30).for_each(|number| folder.write(format!("t/{number}.in"), BOMBS[0]));
    for program in ["./nope", "nope", "./solution.sh", "./t"] {
        let run = folder.run(&format!("judge t --exec {program}")).exits(2).says(program);
        assert_eq!(run.stderr.lines().count(), 1, "{}", run.stderr);
    }
}

#[test]
fn a_report_is_found_at_either_end_of_a_long_output() {
    let report = "echo '==7==ERROR: AddressSanitizer: heap-buffer-overflow on address 0x6'
        echo '    #0 0x55 in main a.cpp:12'";
    let noise = "yes 'Shadow byte legend' | head -n 100000";
    for script in [format!("{report}; {noise}"), format!("{noise}; {report}")] {
        let run = judge(&with_solution(&format!("exec >&2; {script}; exit 1")), "").exits(1);
        assert_eq!(
            run.rows()[0]["message"],
            "exit status 1; it said: AddressSanitizer: heap-buffer-overflow (at main a.cpp:12)"
        );
        assert!(!run.says("\n  |     #0 0x55 in main a.cpp:12\n").stderr.contains("legend"));
    }
}

#[test]
fn a_traceback_keeps_its_lines_and_is_shown_once() {
    let traceback = "Traceback (most recent call last):
  File \"a.py\", line 5, in main
    print(cells[9])
IndexError: list index out of range\n";
    let folder = with_solution("cat traceback >&2; exit 1");
    folder.write("traceback", traceback);
    folder.write("t/2.in", BOMBS[0]);
    let shown: String = traceback.lines().map(|line| format!("  | {line}\n")).collect();
    let run =
        judge(&folder, "").exits(1).says(&shown).says("t/2.in: exit status 1; it said: Index");
    assert_eq!(run.stderr.matches("Traceback").count(), 1);
}

#[test]
fn a_real_panic_and_endless_recursion_are_named() {
    let folder = with_solution("exec ./crashes");
    let source = "fn main() {
    assert!(std::env::args().count() > 1);
    main();
}";
    folder.write("crashes.rs", source);
    folder.shell("rustc crashes.rs").exits(0);
    judge(&folder, "").exits(1).says("panicked: assertion failed: std").says("(at crashes.rs:2:5)");
    folder.write("solution.sh", "exec ./crashes deep");
    let row = judge(&folder, "--memory-limit 16M").exits(1).rows().remove(0);
    assert!(row["message"].contains("stack"), "{row:?}");
}

#[test]
fn a_jvm_is_told_of_its_own_options() {
    let throwing = |error, status| {
        format!("echo 'Exception in thread \"main\" java.lang.{error}' >&2; exit {status}")
    };
    assert!(verdict(&throwing("StackOverflowError", 1), "", "RE")["message"].ends_with("-Xss64m"));
    assert!(verdict(&throwing("StackOverflowError", 0), "", "WA")["message"].ends_with("-Xss64m"));
    for status in [0, 1] {
        let row = verdict(&throwing("OutOfMemoryError: Java heap space", status), "", "MLE");
        assert!(row["message"].contains("Java heap space"));
    }

    let folder = with_solution("x=y; while :; do x=$x$x; done");
    folder.shell("ln -s /bin/sh java").exits(0);
    let run = folder.run("judge t --exec './java solution.sh' --memory-limit 32M --time-limit 60s");
    run.exits(1).says("MLE").says("-Xmx24m");
}

#[test]
fn a_failure_to_start_names_the_real_cause_and_the_way_out() {
    let folder = with_solution("");
    let files = [
        ("crlf", "#!/bin/sh\r\necho\r\n", 0o755, "Windows (CRLF) line ends"),
        ("crlf-env", "#!/usr/bin/env sh\r\necho\r\n", 0o755, "dos2unix ./crlf-env"),
        ("crlf-option", "#!/bin/sh -e\r\necho\r\n", 0o755, "CRLF"),
        ("absent", "#!/usr/bin/env no-such-shell\n", 0o755, "interpreter no-such-shell"),
        ("marked", "\u{feff}#!/bin/sh\n", 0o755, "byte-order mark"),
        ("bare", "echo\n", 0o755, "without a #! line"),
        ("foreign", "MZ\0\0", 0o755, "not built for this system"),
        ("plain", "#!/bin/sh\n", 0o644, "chmod +x ./plain"),
        ("sol.pas", "begin end.\n", 0o755, "compile it, then give the result"),
        ("sol.rb", "puts 1\n", 0o644, "give 'ruby ./sol.rb'"),
    ];
    for (name, text, mode, cause) in files {
        // A shell makes the copy. A file that this process wrote could still be open in a child
        // that another test is starting, and could then not be executed.
        folder.write("original", text);
        folder.shell(&format!("cp original {name}")).exits(0);
        fs::set_permissions(folder.path(name), Permissions::from_mode(mode)).unwrap();
        folder.run(&format!("judge t --exec ./{name}")).exits(2).says(cause);
    }
    folder.run("judge t --exec sol.rb").exits(2).says("it is a source file");
    folder.write("sol.cpp", "");
    folder.run("judge t --exec ./sol").exits(2).says("but there is ./sol.cpp");
    folder.run("judge t --exec bare").exits(2).says("write ./bare");
}
