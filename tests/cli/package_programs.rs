//! The languages, files and validators of a package's programs. A shell script in `bin/` stands in
//! for each interpreter.

use crate::support::{Folder, Run};

const NEW_FORMAT: &str = "problem_format_version: 2025-09\nlimits: {time_limit: 60, output: 1}\n";

/// An ICPC package `p` with one test, whose answer is `pypy3`.
fn icpc(files: &[(&str, &str)]) -> Folder {
    let common = [
        ("p/problem.yaml", NEW_FORMAT),
        ("p/data/secret/1.in", "5\n"),
        ("p/data/secret/1.ans", "pypy3\n"),
    ];
    Folder::with(&[&common, files].concat())
}

/// A Polygon package `p` with one test, in the group `small`.
fn polygon(judging: &str, assets: &str, files: &[(&str, &str)]) -> Folder {
    let xml = format!(
        r#"<problem><judging {judging}><testset name="tests"><time-limit>60000</time-limit>
        <input-path-pattern>tests/%02d</input-path-pattern><tests><test group="small"/></tests>
        </testset></judging><assets>{assets}</assets></problem>"#
    );
    let common = [("p/problem.xml", &*xml), ("p/tests/01", "5\n"), ("p/tests/01.a", "5\n")];
    Folder::with(&[&common, files].concat())
}

/// Runs gridmill with `bin/` first in `PATH`, after making each script executable.
fn run(folder: &Folder, arguments: &str) -> Run {
    folder.shell(&format!(
        "find . -type f '(' -name '*.sh' -o -path './bin/*' ')' -exec chmod +x {{}} +
        PATH=$PWD/bin:$PATH XDG_CACHE_HOME=$PWD/cache gridmill {arguments}"
    ))
}

/// Each interpreter prints its own name, and then the file that it is to run.
fn add_interpreters(folder: &Folder) {
    for name in ["python3", "pypy3", "python2", "pypy"] {
        let script = format!("#!/bin/sh\necho {name}; [ $1 != -B ] || cat $2\n");
        folder.write(format!("bin/{name}"), script);
    }
}

#[test]
fn python_runs_on_pypy_only_in_a_package() {
    let folder = icpc(&[("p/submissions/accepted/a.py", ""), ("mine.py", "")]);
    add_interpreters(&folder);
    run(&folder, "judge p").exits(0);
    run(&folder, "judge p --exec mine.py").exits(0);
    run(&folder, "judge p --raw --exec mine.py").exits(1).says("got 'python3'");
}

#[test]
fn a_stated_language_and_entry_point_decide() {
    let folder = icpc(&[
        ("p/submissions/accepted/s/main.py", "wrong"),
        ("p/submissions/accepted/s/start.py", ""),
    ]);
    add_interpreters(&folder);
    let judge = |keys: &str| {
        folder.write("p/submissions/submissions.yaml", format!("accepted/s: {{{keys}}}"));
        run(&folder, "judge p")
    };
    judge("entrypoint: start.py").exits(0);
    judge("").exits(1).says("got 'wrong'");
    judge("entrypoint: gone.py").exits(2).says("has no source file gone.py");
    judge("language: python2").exits(1).says("got 'pypy'");
    judge("language: python3numpy").exits(1).says("got 'python3'");
    judge("language: cobol").exits(2).says("cannot build the language 'cobol'");
    folder.write("p/problem.yaml", format!("{NEW_FORMAT}languages: [c, cpp]"));
    judge("entrypoint: start.py").exits(2).says("not among the problem's languages");
}

#[test]
fn a_polygon_type_chooses_the_interpreter_also_for_exec() {
    for (kind, name) in [("3", "python3"), ("2", "python2"), ("pypy3-64", "pypy3")] {
        let assets = format!(
            r#"<solutions><solution tag="main"><source path="solutions/a.py" type="python.{kind}"/>
            </solution></solutions>"#
        );
        let folder = polygon("", &assets, &[("p/solutions/a.py", ""), ("p/tests/01.a", name)]);
        add_interpreters(&folder);
        run(&folder, "judge p").exits(0);
        run(&folder, "judge p --exec p/solutions/a.py").exits(0);
    }
}

#[test]
fn a_script_that_cannot_start_stops_no_other_submission() {
    let folder = icpc(&[
        ("p/submissions/accepted/a.sh", "#!/bin/sh\necho pypy3"),
        ("p/submissions/wrong_answer/placeholder", ""),
        ("p/submissions/accepted/plain.sh", "echo pypy3"),
        ("p/submissions/accepted/rare.sh", "#!/usr/bin/env no-such-interpreter\n"),
    ]);
    run(&folder, "judge p").exits(2).says("2 not judged, 1 as expected");
}

#[test]
fn standard_error_counts_towards_the_output_limit_of_the_new_format() {
    let folder = icpc(&[("noisy", "printf %1100000s >&2; echo pypy3")]);
    run(&folder, "judge p --exec 'sh noisy'").exits(1).says("OLE");
    folder.write("p/problem.yaml", "limits: {time_limit: 60, output: 1}");
    run(&folder, "judge p --exec 'sh noisy'").exits(0);
}

#[test]
fn polygon_files_take_the_place_of_the_standard_streams() {
    let judging = r#"input-file="in.txt" output-file="out.txt""#;
    let folder = polygon(judging, "", &[("in.txt", "mine"), ("out.txt", "mine")]);
    run(&folder, "judge p --exec 'cp in.txt out.txt'").exits(0).says("reads in.txt");
    run(&folder, "judge p --exec 'cat in.txt'").exits(1).says("got no output");
    run(&folder, "judge p --exec 'tee out.txt'").exits(1).says("got no output");
    assert_eq!(folder.read("in.txt") + &folder.read("out.txt"), "minemine");

    let folder = polygon(r#"output-file="../out.txt""#, "", &[]);
    run(&folder, "judge p --exec cat").exits(2).says("must be a plain name");
}

#[test]
fn a_polygon_test_from_windows_is_read_as_on_windows() {
    let assets = r#"<validator><source path="files/v.sh"/></validator>"#;
    let validator = ("p/files/v.sh", "#!/bin/sh\n[ $(wc -c) = 4 ]");
    let folder =
        polygon("", assets, &[validator, ("p/tests/01", "a\r\nb\r\n"), ("p/tests/01.a", "4\r\n")]);
    run(&folder, "validate p").exits(0);
    run(&folder, "judge p --exec 'wc -c'").exits(0);
    folder.write("p/tests/01", "a\r\nb\n");
    run(&folder, "validate p").exits(1);
}

#[test]
fn a_polygon_checker_gets_its_group_unless_its_testlib_is_too_old() {
    let assets = r#"<checker><source path="files/c.sh"/></checker>"#;
    let checker = "#!/bin/sh\nshift 3; echo \"flags: <$*>\"; exit 1";
    let folder = polygon("", assets, &[("p/files/c.sh", checker)]);
    for (testlib, flags) in [("checker.setTestset(", "--testset tests --group small"), ("", "")] {
        folder.write("p/files/testlib.h", testlib);
        run(&folder, "judge p --exec cat").exits(1).says(&format!("flags: <{flags}>"));
    }
}

#[test]
fn each_invalid_input_must_be_rejected_with_its_own_flags() {
    let folder = icpc(&[
        ("p/input_validators/v.sh", "#!/bin/sh\nread n; [ $n -le ${1:-9} ] && exit 42"),
        ("p/data/invalid_input/large.in", "10\n"),
        ("p/data/invalid_input/small/6.in", "6\n"),
    ]);
    run(&folder, "validate p").exits(1).says("not rejected: p/data/invalid_input/small/6.in");
    folder.write("p/data/invalid_input/small/test_group.yaml", "input_validator_args: ['5']");
    run(&folder, "validate p").exits(0).says("1 valid, 2 rejected as intended");
}

#[test]
fn a_broken_checktestdata_script_makes_no_input_invalid() {
    let checktestdata = ("bin/checktestdata", "#!/bin/sh\n[ $# = 1 ] || exit 2; exit $(cat $1)");
    for status in 0..=2 {
        let folder = icpc(&[checktestdata, ("p/input_validators/v.ctd", &status.to_string())]);
        run(&folder, "validate p").exits(status);
    }
}

#[test]
fn the_legacy_format_checks_the_output_limit_last() {
    let folder = icpc(&[("long", "printf %1100000s"), ("crash", "printf %1100000s; exit 3")]);
    folder.write("p/problem.yaml", "limits: {time_limit: 60, output: 1}");
    run(&folder, "judge p --exec 'sh long'").exits(1).says("OLE");
    run(&folder, "judge p --exec 'sh crash'").exits(1).says("exit status 3");
    run(&folder, "judge p --exec yes --time-limit 300ms").exits(1).says("TLE");
}
