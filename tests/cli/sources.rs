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
    judge(&folder, "", "--exec sol.c --csv out.csv --resume").exits(1).says("1 changed");
}

#[test]
fn whatever_the_compiler_read_is_watched() {
    const PRINTS: &str = "#include <stdio.h>\nint main(void) { printf(\"%d\", ANSWER); }\n";
    let header = "#define ANSWER @\n";
    let function = "int answer(void) { return @; }\n";
    let cases = [
        ("C_INCLUDE_PATH='my lib'", "#define NAME <a.h>\n#include NAME", "my lib/a.h", header),
        ("CFLAGS='-include lib/a.h'", "", "lib/a.h", header),
        ("CFLAGS=-Wp,-MD,elsewhere.d", "#include \"a.h\"", "a.h", header),
        ("CFLAGS=lib/a.c", "int answer(void);\n#define ANSWER answer()", "lib/a.c", function),
    ];
    for (variables, start, name, text) in cases {
        let folder = with_test(&[("sol.c", &format!("{start}\n{PRINTS}"))]);
        folder.write(name, text.replace('@', "5"));
        judge(&folder, variables, "--exec sol.c").exits(0);
        folder.write(name, text.replace('@', "6"));
        judge(&folder, variables, "--exec sol.c").exits(1);
    }
}

#[test]
fn a_new_header_that_hides_another_builds_again() {
    let folder = with_test(&[("sol.c", PRINTS_ANSWER), ("lib/answer.h", "#define ANSWER 5\n")]);
    judge(&folder, "CFLAGS=-Ilib", "--exec sol.c").exits(0);
    folder.write("answer.h", "#define ANSWER 6\n");
    judge(&folder, "CFLAGS=-Ilib", "--exec sol.c").exits(1);
}

#[test]
fn a_new_header_in_a_subfolder_or_one_that_was_probed_for_builds_again() {
    let probe =
        "#if __has_include(\"my/own.h\")\n#define ANSWER 6\n#else\n#define ANSWER 5\n#endif\n";
    for (text, new) in [("#include <sub/a.h>\n", "first/sub/a.h"), (probe, "my/own.h")] {
        let folder = with_test(&[("sol.c", PRINTS_ANSWER), ("answer.h", text)]);
        folder.write("first/sub/other.h", "");
        folder.write("second/sub/a.h", "#define ANSWER 5\n");
        let judge = || judge(&folder, "CFLAGS='-Ifirst -Isecond'", "--exec sol.c");
        judge().exits(0);
        judge().exits(0);
        assert_eq!(folder.read("builds").len(), 1);
        folder.write(new, "#define ANSWER 6\n");
        judge().exits(1);
    }
}

#[test]
fn a_precompiled_header_is_watched() {
    let source = "#include \"answer.h\"\nint main(void) { printf(\"%d\", ANSWER); }\n";
    let folder = with_test(&[("sol.c", source)]);
    for (answer, status) in [(5, 0), (6, 1)] {
        folder.write("answer.h", format!("#include <stdio.h>\n#define ANSWER {answer}\n"));
        folder.shell("cc -O2 -std=gnu17 -DONLINE_JUDGE -x c-header answer.h").exits(0);
        judge(&folder, "", "--exec sol.c").exits(status);
    }
}

#[test]
fn a_build_script_runs_again_if_a_variable_lets_it_read_other_files() {
    let folder =
        with_test(&[("all/p/build", "#!/bin/sh\ncc -o run a.c\n"), ("all/p/a.c", PRINTS_ANSWER)]);
    for (answer, status) in [(5, 0), (6, 1)] {
        folder.write("lib/answer.h", format!("#define ANSWER {answer}\n"));
        judge(&folder, "CPATH=$PWD/lib", "--exec all").exits(status);
    }
}

#[test]
fn a_solution_in_another_language_is_not_passed_over() {
    let folder = with_test(&[("all/a.c", PRINTS_ANSWER), ("all/answer.h", "#define ANSWER 5\n")]);
    judge(&folder, "", "--exec all").exits(0);
    folder.write("all/b.rb", "puts 6\n");
    judge(&folder, "", "--exec all").exits(2).says("ruby all/b.rb").says("1 AC");
}

#[test]
fn a_nested_module_of_rust_and_its_variables_are_watched() {
    let source = "mod x { pub mod y; }\nfn main() { println!(\"{}\", x::y::ANSWER); }";
    let module = "pub const ANSWER: &str = env!(\"ANSWER\");";
    let folder = with_test(&[("sol.rs", source), ("x/y.rs", module)]);
    judge(&folder, "ANSWER=5", "--exec sol.rs").exits(0);
    judge(&folder, "ANSWER=6", "--exec sol.rs").exits(1);
    folder.write("x/y.rs", "pub const ANSWER: u8 = 7;");
    judge(&folder, "ANSWER=5", "--exec sol.rs").exits(1);
}

#[test]
fn other_flags_make_another_program_for_resuming() {
    let folder = with_test(&[("sol.c", PRINTS_ANSWER), ("answer.h", "")]);
    let options = "--exec sol.c --csv out.csv --resume";
    judge(&folder, "CFLAGS=-DANSWER=5", options).exits(0);
    judge(&folder, "CFLAGS=-DANSWER=6", options).exits(1).says("1 changed");
}

#[test]
fn a_damaged_build_is_made_again_and_an_old_one_is_removed() {
    let folder = with_test(&[("sol.c", PRINTS_ANSWER), ("answer.h", "#define ANSWER 5\n")]);
    let damages =
        ["true", "for f in $program; do echo > $f; done", "chmod -x $program", "rm $program"];
    for (before, damage) in damages.into_iter().enumerate() {
        folder.shell(&format!("program='cache/gridmill/*/out/program'; {damage}")).exits(0);
        judge(&folder, "", "--exec sol.c").exits(0);
        assert_eq!(folder.read("builds").len(), before + 1, "{damage}");
    }
    folder.shell("touch -t 202001010000 cache/gridmill/* cache/gridmill/notes").exits(0);
    folder.write("other.c", PRINTS_ANSWER);
    judge(&folder, "", "--exec other.c").exits(0);
    // These are the lock, the program and the record of the new build, and the notes.
    assert_eq!(folder.files("cache").len(), 4);
}

#[test]
fn each_run_of_a_source_has_an_empty_private_folder() {
    // It answers only if it is alone in its folder with the files that its arguments name.
    let script = "#!/bin/sh
        [ \"$(ls -A)\" = 5 ] && [ -f \"${2#*=}\" ] && [ -f \"${3#-t}\" ] &&
        ls -ld . | grep -q '^drwx------' && echo $1
        echo spoilt > output.txt";
    let folder = with_test(&[("sol.txt", script), ("5", ""), ("output.txt", "kept")]);
    for name in ["2", "3"] {
        folder.write(format!("t/{name}.in"), name);
        folder.write(format!("t/{name}.ans"), "5");
    }
    folder.shell("mkdir tmp; cp sol.txt sol.py; chmod +x sol.py").exits(0);
    judge(&folder, "TMPDIR=tmp", "-j 2 --exec './sol.py 5 --table=t/1.in -tt/1.in'")
        .exits(0)
        .says("3 AC");
    assert_eq!(folder.read("output.txt"), "kept");
    folder.shell("rmdir tmp").exits(0);
    judge(&folder, "", "--exec 'sh sol.txt'").exits(1);
    assert_eq!(folder.read("output.txt"), "spoilt\n");
}

#[test]
fn a_program_of_several_files_finds_a_fresh_copy_of_them() {
    let run = "#!/bin/sh\ncat answer made; echo 6 > answer";
    let build = "#!/bin/sh\ntouch made; ls -ld \"$TMPDIR\" | grep -q '^drwx------'";
    let files = [("all/a/run", run), ("all/a/build", build), ("all/a/answer", "5")];
    let folder = with_test(&[&files[..], &[("t/2.in", "2"), ("t/2.ans", "5")]].concat());
    judge(&folder, "", "-j 1 --exec all").exits(0).says("2 AC");
    assert_eq!(folder.read("all/a/answer"), "5");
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
    for slip in ["-1", "1e6", "1.5"] {
        folder
            .run(&format!("judge t --raw --exec cat --float-tolerance={slip}"))
            .exits(2)
            .says("expected a tolerance");
    }
}
