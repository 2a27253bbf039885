//! Any problem, through the user's generator, and the shrinking of its failures as text.

use crate::support::{Folder, Run};

const GENERATED: &str = "--generator 'generators/random.rs {seed} {size}' --seed 1 --time-limit 1m";
const PROGRAMS: &str =
    "--reference submissions/accepted/one_pass.rs --exec submissions/wrong_answer/greedy.rs";

fn stalls() -> Folder {
    Folder::with_copy_of("examples/stalls")
}

/// Stresses `cat` against itself with the script `generator`.
fn stress_with(generator: &str, options: &str) -> (Folder, Run) {
    let folder = Folder::with(&[("gen", generator)]);
    let run = folder.run(&format!("stress --generator 'sh gen' --reference cat --exec cat --seed 1 --cases 5 --time-limit 1m {options}"));
    (folder, run)
}

#[test]
fn a_generated_failure_is_shrunk_by_size_and_then_as_text() {
    let folder = stalls();
    let stress = |options| {
        folder
            .run(&format!("stress {GENERATED} {PROGRAMS} --cases 100 --shrink-time 4m {options}"))
            .exits(1)
    };
    stress("").prints("there is no validator").prints("made by: generators/random.rs ");
    assert!(folder.read("failure.in").starts_with("3\n"));
    stress("--validator input_validators/validate.rs").prints("no edit helps any more");
    assert_eq!(folder.read("failure.in").len(), "3\n1 1 1\n".len());
}

#[test]
fn a_failing_test_of_a_package_is_shrunk_and_its_original_kept() {
    let folder = stalls();
    let options =
        "--exec submissions/wrong_answer/greedy.rs --time-limit 1m --shrink-time 4m --out found";
    folder
        .run(&format!("stress . {options}"))
        .exits(1)
        .says("reference: accepted/one_pass.rs")
        .prints("before it was shrunk");
    assert!(folder.read("found/failure.in").len() <= 14, "{}", folder.read("found/failure.in"));
    assert_eq!(folder.read("found/failure-1.in"), folder.read("data/secret/large/2.in"));
    folder.run("validate found --validator input_validators/validate.rs").exits(0);
}

#[test]
fn no_program_sees_an_input_that_the_validator_rejects() {
    let folder = Folder::with(&[
        ("big.in", "6\n5 9 7 3 8 6\n"),
        ("valid", "read n; read list; set -- $list; [ $# -eq $n ] && [ $n -ge 2 ]"),
        ("wrong", "tee input.$$ | sh valid || touch seen-invalid; grep -c 7 input.$$; true"),
    ]);
    folder.run("stress --from big.in --validator 'sh valid' --reference 'echo 0' --exec 'sh wrong' --time-limit 1m --shrink-time 4m").exits(1);
    assert!(folder.read("failure.in").starts_with("2\n") && !folder.path("seen-invalid").exists());
}

#[test]
fn a_faulty_generator_is_trouble_with_its_command_line() {
    for (script, options, cause) in [
        ("exit 3", "", "failed with exit status 3"),
        ("", "", "printed nothing"),
        ("echo $1", "--validator false", "printed an invalid input"),
    ] {
        let (folder, run) = stress_with(script, options);
        let run = run.exits(2).says("the generator `sh gen ").says(cause);
        assert!(run.stdout.is_empty() && !folder.path("failure.in").exists());
    }
}

#[test]
fn a_validator_that_does_not_compile_is_shown_with_the_message_of_its_compiler() {
    let folder = Folder::new();
    folder.write("bad.rs", "fn main() { misspelt }");
    let stress = "stress --generator echo --reference cat --exec cat --validator bad.rs";
    folder.run(stress).exits(2).says("cannot find value");
    assert!(!folder.path("trouble.in").exists());
}

#[test]
fn a_generator_that_ignores_its_seed_gets_a_warning() {
    stress_with("echo 1", "").1.exits(0).says("ignores its seed: 6 seeds all gave the same input");
    stress_with("echo $$", "").1.exits(0).says("the same seed gave two different inputs");
    assert!(!stress_with("echo $1", "").1.exits(0).stderr.contains("warning"));
}

#[test]
fn the_seeds_and_sizes_never_change() {
    let folder = Folder::new();
    folder.run("gen --generator 'echo {size}' --seed 7 --size 10..30 --files 3 --out t").exits(0);
    let files: Vec<_> =
        (1..=3).map(|file| folder.read(&format!("t/generated-00{file}.in"))).collect();
    assert_eq!(files, ["10 238387459\n", "20 2094747417\n", "30 1491480448\n"]);
    folder.run("gen --generator 'echo {seed}' --size 5").exits(2).says("has no {size}");
}

#[test]
fn a_problem_file_may_hold_commands_alone() {
    let folder = Folder::with(&[
        (
            "p/half.toml",
            "generator = 'sh gen {size}'\nreference = 'echo 0.5'\nfloat-tolerance = 1e-3\ntime-limit = '1m'\n",
        ),
        ("p/gen", "echo $*"),
    ]);
    folder.run("stress p/half.toml --exec 'echo 0.5001' --cases 3").exits(0).says("3 cases");
    let run = folder.run("gen p/half.toml --files 6 --with-answers --out t").exits(0);
    run.says("answers: 1 different among 6").says("6 of the 6 answers are the same, '0.5'");
    folder.run("judge t --problem p/half.toml --exec 'echo 0.6'").exits(1);
    folder.run("hunt p/half.toml --exec 'echo 0.6' --time 4m").exits(1).prints("gets WA");
    folder.run("bench p/half.toml --exec 'echo 0.6' --time 4m").exits(1).says("generator");
}

#[test]
fn a_generator_of_grids_has_its_failures_shrunk_as_grids() {
    let folder = Folder::with(&[("gen", "printf '1\\n2 4\\nY..x\\n....\\n'")]);
    folder.run("stress bomb-man --generator 'sh gen' --exec 'echo 0' --cases 1 --time-limit 1m --shrink-time 4m").exits(1);
    assert!(folder.read("failure.in").len() < "1\n2 4\nY..x\n....\n".len());
    folder.run("validate failure.in --problem bomb-man").exits(0);
}

#[test]
fn a_grid_is_limited_by_its_cells() {
    let keys = "header = '{rows} {columns}'\nfloor = '.'\nwall = '#'\ncolumns = [1, 1000000]\n";
    let folder = Folder::with(&[
        ("row.toml", &format!("{keys}rows = 1\n")),
        ("huge.toml", &format!("{keys}rows = [1, 1000]\n")),
    ]);
    folder.run("gen row.toml --size 1000000x1 --files 2 --out t").exits(0);
    assert_eq!(folder.read("t/row-001.in").len(), "1 1000000\n\n".len() + 1_000_000);
    folder.run("validate t --problem row.toml").exits(0);
    folder.run("gen huge.toml").exits(2).says("limit them with the key `cells`");
}
