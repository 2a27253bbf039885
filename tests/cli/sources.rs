//! Source files in place of commands. Only C and Rust are tried here, since a machine that can
//! build gridmill has those. `.ci/contest-tools` tries further languages.

use crate::support::{Folder, Run, column, rows};

const PRINTS_ANSWER: &str =
    "#include <stdio.h>\n#include \"answer.h\"\nint main(void) { printf(\"%d\\n\", ANSWER); }\n";
const PRINTS_FIVE: &str = "fn main() { println!(\"5\"); }\n";

fn with_test(files: &[(&str, &str)]) -> Folder {
    let compiler = "case $* in *-o*) echo >> builds;; esac; exec cc \"$@\"\n";
    Folder::with(
        &[&[("compiler", compiler), ("t/1.in", "1\n"), ("t/1.ans", "5\n")], files].concat(),
    )
}

/// Judges with an empty cache of its own, and a C compiler that notes each build in `builds`.
fn judge(folder: &Folder, variables: &str, options: &str) -> Run {
    folder.shell(&format!("XDG_CACHE_HOME=$PWD/cache CC='sh compiler' {variables} gridmill judge t --raw --time-limit 1m {options}"))
}

#[test]
fn a_source_is_built_again_only_if_something_in_it_has_changed() {
    let folder = with_test(&[
        ("src/sol.c", PRINTS_ANSWER),
        ("src/answer.h", "#ifndef ANSWER\n#define ANSWER 5\n#endif\n"),
    ]);
    let builds = |variables, status| {
        judge(&folder, variables, "--exec src/sol.c").exits(status);
        folder.read("builds").len()
    };
    assert_eq!(
        [builds("", 0), builds("", 0), builds("CFLAGS=-DANSWER=6", 1), builds("", 0)],
        [1, 1, 2, 2]
    );
    folder.write("src/answer.h", "#define ANSWER 7\n");
    assert_eq!(builds("", 1), 3);
    assert_eq!(folder.files("src"), ["answer.h", "sol.c"]);
}

#[test]
fn a_resumed_run_survives_an_emptied_cache_and_notices_an_edit() {
    let folder = with_test(&[("sol.c", PRINTS_ANSWER), ("answer.h", "#define ANSWER 5\n")]);
    judge(&folder, "", "--exec sol.c --csv out.csv").exits(0);
    assert_eq!(column(&rows(&folder.read("out.csv")), "program"), ["sol.c"]);
    folder.shell("rm -r cache").exits(0);
    judge(&folder, "", "--exec sol.c --csv out.csv --resume").exits(0).says("resumed after 1 row");
    folder.write("answer.h", "#define ANSWER 6\n");
    judge(&folder, "", "--exec sol.c --csv out.csv --resume").exits(2).says("answer.h has changed");
}

#[test]
fn a_folder_stands_for_its_programs_and_one_that_does_not_compile_gets_no_verdict() {
    let folder = with_test(&[
        ("subs/a.rs", PRINTS_FIVE),
        ("subs/broken.c", "int main(void) { return no_such_name; }\n"),
        ("subs/several/main.c", PRINTS_ANSWER),
        ("subs/several/answer.h", "#define ANSWER 6\n"),
        ("subs/notes.txt", ""),
    ]);
    let run = folder.run("judge t --raw --time-limit 1m --exec subs --csv -").exits(2);
    let run = run
        .says("`subs/broken.c` does not compile")
        .says("no_such_name")
        .says("subs/notes.txt")
        .says("1 program could not be built");
    assert_eq!(column(&run.rows(), "program"), ["subs/a.rs", "subs/several"]);
    assert_eq!(column(&run.rows(), "verdict"), ["AC", "WA"]);
    folder
        .run("judge t --raw --exec subs/a.rs subs/broken.c")
        .exits(2)
        .says("subs/broken.c is a source file")
        .says("--exec subs");
    folder
        .run("judge t --raw --exec true --checker subs/broken.c")
        .exits(2)
        .says("the checker failed")
        .says("no_such_name");
}

#[test]
fn a_folder_of_independent_programs_is_not_taken_for_one() {
    let folder = with_test(&[("all/good/a.rs", PRINTS_FIVE), ("all/good/b.rs", PRINTS_FIVE)]);
    judge(&folder, "", "--exec all").exits(2).says("none of its files is called main");
}

#[test]
fn a_missing_compiler_is_named() {
    let folder = with_test(&[("sol.c", "")]);
    folder
        .shell("CC=no-such-cc gridmill judge t --raw --exec sol.c")
        .exits(2)
        .says("C needs no-such-cc, which is not installed");
}

#[test]
fn two_runs_share_one_build() {
    let folder = with_test(&[("sol.c", PRINTS_ANSWER), ("answer.h", "#define ANSWER 5\n")]);
    let run = || judge(&folder, "", "--exec sol.c").exits(0);
    std::thread::scope(|scope| {
        [scope.spawn(run), scope.spawn(run)].map(|thread| thread.join().unwrap())
    });
    assert_eq!(folder.read("builds").len(), 1);
}

#[test]
fn a_tolerance_is_absolute_or_relative() {
    let folder = with_test(&[]);
    let judge = |options| {
        folder.run(&format!("judge t --raw --time-limit 1m --exec 'echo 5.004' {options}"))
    };
    judge("").exits(1);
    judge("--float-tolerance 1e-3").exits(0);
    judge("--float-tolerance 1e-4").exits(1);
    judge("--float-tolerance=-1").exits(2).says("expected a tolerance");
}
