//! `gen`, `validate`, `audit` and `list`.

use crate::support::{BOMBS, Folder, MINE, column};

const PROBLEMS: [&str; 2] = ["bomb-man", "crafting-mines"];

#[test]
fn a_corpus_is_valid_and_has_the_right_answers() {
    let folder = Folder::new();
    for problem in PROBLEMS {
        let run = folder.run(&format!("gen {problem} --files 25 --seed 1 --out c --with-answers"));
        run.exits(0).says("in 25 files").says("unreachable").says("median");
    }
    folder.run("validate c").exits(0).says("50 files: 50 valid, with 275 cases");
    folder.run("solve c --check --verify").exits(0).says("275 pass");
    assert!(folder.files("c").contains(&"crafting-mines-025.ans".to_owned()));
}

#[test]
fn the_bytes_depend_on_the_seed_alone() {
    let folder = Folder::new();
    let text = |options: &str| {
        folder.run(&format!("gen bomb-man --cases-per-file 3000 {options}")).exits(0).stdout
    };
    assert!(text("--seed 4 -j 1") == text("--seed 4 -j 5 -q"));
    assert!(text("--seed 4") != text("--seed 5"));

    let first = folder.run("gen bomb-man -q").exits(0);
    let seed = first.stderr.trim().strip_prefix("seed ").unwrap();
    assert_eq!(folder.run(&format!("gen bomb-man --seed {seed}")).stdout, first.stdout);
}

/// The golden hashes cover the families that take turns. These two take none.
#[test]
fn a_seed_keeps_its_grid_in_the_families_for_wide_searches() {
    let grid = |options: &str| {
        let run = Folder::new().run(&format!("gen crafting-mines --seed 1 --family {options}"));
        run.exits(0).stdout
    };
    assert_eq!(
        grid("far-diamonds --size 7x5 --targets 3"),
        "7 5 3 2\n*------\n-------\n---S---\n-------\n*-----*\n"
    );
    assert!(grid("h-tree --size 15x15 --targets 2").starts_with(
        "15 15 7 7\nOOOOOOOOOOOOOOO\nO-OOO-OOO*OOO*O\nO-OOO-OOO-OOO-O\nO-----OOO-----O\n"
    ));
}

#[test]
fn the_recorded_command_makes_the_corpus_again() {
    let folder = Folder::new();
    let options = "--family maze --family noise --density 0.2 --size 9x7 --files 3 --with-answers";
    folder.run(&format!("gen crafting-mines {options} --answer-extension out --out a")).exits(0);
    folder.shell("mkdir b && cd b && sh ../a/crafting-mines-gen && diff -r ../a .").exits(0);
    assert!(folder.files("a").contains(&"crafting-mines-003.out".to_owned()));
}

#[test]
fn one_file_or_case_can_be_made_alone() {
    let folder = Folder::new();
    let corpus = "gen bomb-man --seed 9 --files 4 --cases-per-file 5";
    folder.run(&format!("{corpus} --out c")).exits(0);
    let third = folder.read("c/bomb-man-003.in");
    assert_eq!(folder.run(&format!("{corpus} --file 3")).exits(0).stdout, third);
    let case = folder.run(&format!("{corpus} --file 3 --case 5")).exits(0).stdout;
    assert!(third.ends_with(case.strip_prefix("1\n").unwrap()));
    assert_eq!(folder.run(&format!("{corpus} --case 15")).stdout, case);
    folder.run(&format!("{corpus} --file 3 --case 6")).exits(2).says("only 5 cases");
}

#[test]
fn nothing_is_overwritten_unasked_and_no_stale_answer_stays() {
    let folder = Folder::with(&[("c/bomb-man-002.in", "mine"), ("c/bomb-man-002.ans", "stale")]);
    folder
        .run("gen bomb-man --files 2 --out c")
        .exits(2)
        .says("bomb-man-002.in exists")
        .says("--force");
    assert_eq!((folder.files("c").len(), folder.read("c/bomb-man-002.in").as_str()), (2, "mine"));
    folder.run("gen bomb-man --files 2 --out c --force").exits(0);
    assert_eq!(folder.files("c"), ["bomb-man-001.in", "bomb-man-002.in", "bomb-man-gen"]);
    folder.run("gen bomb-man --size 3x3 --out c").exits(2).says("corpus with other options");
    folder.write("c/bomb-man-004.ans", "mine");
    folder.run("gen bomb-man --files 5 --out c").exits(2).says("bomb-man-004.ans exists");
}

#[test]
fn a_corpus_grows_past_its_padding_with_its_own_seed() {
    let folder = Folder::new();
    let command = "gen bomb-man --size 2x2 --cases-per-file 1 --out c --files";
    folder.run(&format!("{command} 999")).exits(0);
    folder.write("c/bomb-man-005.in", BOMBS[0]);
    folder.run(&format!("{command} 1002")).exits(0).says("in 3 files").says("kept 999 files");
    assert_eq!(folder.files("c").len(), 1003);
    assert_eq!(folder.read("c/bomb-man-005.in"), BOMBS[0]);
    let again = "mkdir b && cd b && sh ../c/bomb-man-gen && diff -r -x bomb-man-005.in ../c .";
    folder.shell(again).exits(0);
    folder.run(&format!("{command} 1002 --force")).exits(0);
    folder.run(&format!("{command} 1003")).exits(0).says("in 1 file,");
    assert_eq!(folder.files("c").len(), 1004);
}

#[test]
fn what_an_interruption_left_out_is_added() {
    let folder = Folder::new();
    let command = "gen bomb-man --seed 3 --files 5 --unique --with-answers --out";
    folder.run(&format!("{command} whole")).exits(0);
    folder.shell("cp -r whole c && rm c/*-003.ans c/*-004.* c/*-005.*").exits(0);
    let record = folder.read("c/bomb-man-gen");
    folder.write("c/bomb-man-gen", &record[..record.find("\n# bomb-man-004").unwrap() - 3]);
    folder.run(&format!("{command} c")).exits(0).says("in 2 files").says("kept 3 files");
    folder.shell("diff -r -x bomb-man-gen whole c").exits(0);
    assert!(record.lines().all(|line| folder.read("c/bomb-man-gen").lines().any(|it| it == line)));
}

#[test]
fn an_edited_input_is_not_given_the_answer_of_the_original() {
    let folder = Folder::new();
    folder.run("gen bomb-man --files 2 --out c").exits(0);
    folder.write("c/bomb-man-001.in", BOMBS[0]);
    folder.run("gen bomb-man --files 2 --out c --with-answers").exits(0).says("1 input in the");
    let files = ["bomb-man-001.in", "bomb-man-002.ans", "bomb-man-002.in", "bomb-man-gen"];
    assert_eq!(folder.files("c"), files);
}

#[test]
fn a_record_that_has_only_its_command_is_completed() {
    for record in ["c/bomb-man-gen", "c/.bomb-man.gen"] {
        let folder = Folder::new();
        folder.run("gen bomb-man --seed 1 --files 2 --out c").exits(0);
        folder.shell("cp -r c whole && rm c/bomb-man-gen").exits(0);
        let command = "gridmill gen bomb-man --seed 1 --files 2 --cases-per-file 10 --out .\n";
        folder.write(record, command);
        folder.run("gen bomb-man --files 3 --out c").exits(0).says("kept 2 files");
        folder.run("gen bomb-man --files 3 --out whole").exits(0);
        folder.shell("diff -r -x bomb-man-gen whole c").exits(0);
        let [grown, whole] = ["c", "whole"].map(|name| {
            let text = folder.read(&format!("{name}/bomb-man-gen"));
            text.lines().map(str::to_owned).collect::<std::collections::BTreeSet<_>>()
        });
        assert_eq!(grown, whole);
    }
}

#[test]
fn a_folder_of_the_first_release_is_still_recognised() {
    let folder = Folder::with(&[("c/.bomb-man.gen", "gridmill gen bomb-man --seed 1 --out .\n")]);
    folder.run("gen bomb-man --out c").exits(2).says(".bomb-man.gen records an earlier corpus");
    folder.run("gen bomb-man --out c --force").exits(0);
    assert_eq!(folder.files("c"), ["bomb-man-001.in", "bomb-man-gen"]);
}

#[test]
#[cfg(unix)]
fn a_failed_first_write_does_not_block_the_retry() {
    let folder = Folder::new();
    let command = "gridmill gen crafting-mines --size 99x99 --with-answers --out c";
    folder.shell(&format!("ulimit -f 2; {command}")).exits(2).says("cannot write");
    folder.shell(command).exits(0);
}

#[test]
fn several_calls_fill_one_folder_under_their_prefixes() {
    let folder = Folder::new();
    folder.run("gen bomb-man --size 2x2..4x3 --targets 1..2 --prefix small --out c").exits(0);
    folder.run("gen bomb-man --size 20x20 --prefix v1.large --out c").exits(0);
    assert_eq!(folder.files("c"), ["small-001.in", "small-gen", "v1.large-001.in", "v1_large-gen"]);
    assert!(folder.read("c/small-gen").contains("--size 2x2..4x3 --targets 1..2"));
    folder.run("gen bomb-man --prefix ../a --out c").exits(2).says("without a folder");
    folder.run("gen bomb-man --size 5x5..9x4").exits(2).says("the range is empty");
}

#[test]
fn unique_cases_are_the_usual_ones_without_their_repeats() {
    let folder = Folder::new();
    let cases = |options: &str| {
        let text = folder
            .run(&format!("gen crafting-mines --size 1x1..3x2 --seed 1 {options}"))
            .exits(0)
            .stdout;
        let lines: Vec<&str> = text.lines().collect();
        let cases = lines.chunk_by(|_, line| !line.contains(' '));
        cases.map(|case| case.join("\n")).collect::<Vec<_>>()
    };
    let mut usual = cases("--cases-per-file 1000");
    let mut seen = std::collections::HashSet::new();
    usual.retain(|case| seen.insert(case.clone()));
    assert_eq!(cases("--cases-per-file 100 --unique -j 3"), usual[..100]);
    assert_eq!(cases("--cases-per-file 10 --unique --file 7 --case 2"), usual[61..62]);
    folder.run("gen bomb-man --size 1x1 --unique").exits(2).says("only 1 different case");
}

#[test]
fn impossible_requests_say_why() {
    let folder = Folder::new();
    for (options, cause) in [
        ("bomb-man --size 2x2 --targets 4", "2x2 has no room for 4 crates"),
        ("bomb-man --targets 64", "limit of 63"),
        ("bomb-man --size 257x1", "sides from 1 to 256"),
        ("crafting-mines --size 0x5", "sides from 1 to 16,384"),
        ("bomb-man --density 1.5", "not from 0 to 1"),
        ("bomb-man --family maze --density 0.5", "only these families have a density: noise"),
        ("bomb-man --family one-row --size 4x4", "it would be 4x1, not 4x4"),
        ("bomb-man --family greedy-trap --size 3x3", "3x3 is too small"),
        ("bomb-man --family no-targets --targets 1", "from 0 to 0 crates"),
        ("bomb-man --family ties", "bomb-man has no family 'ties'; choose from open, noise"),
        ("bomb-man --family mase", "maze"),
        ("bomb-man --files 2", "--out"),
        ("bomb-man --files 9999999999 --cases-per-file 9999999999 --out c", "too many cases"),
        ("bomberman", "bomb-man, crafting-mines"),
    ] {
        assert_eq!(folder.run(&format!("gen {options}")).exits(2).says(cause).stdout, "");
    }
}

#[test]
fn a_size_may_exceed_the_contests() {
    let run = Folder::new()
        .shell("gridmill gen bomb-man --size 256x30 --targets 11 | gridmill solve --csv -");
    let rows = run.exits(0).rows();
    assert_eq!(
        (column(&rows, "width"), column(&rows, "targets")),
        (vec!["256"; 10], vec!["11"; 10])
    );
}

#[test]
fn validate_points_at_each_liberty() {
    let folder = Folder::new();
    let wide = format!("1\n1 21\nY{}\n", ".".repeat(20));
    let many = format!("51\n{}", "1 1\nY\n".repeat(51));
    for (text, place) in [
        ("1\n01 2\nYx\n", "2:1"),
        ("+1\n1 2\nYx\n", "1:1"),
        ("1\n1  2\nYx\n", "2:3"),
        ("1\n1 2\nYx \n", "3:3"),
        ("1\r\n1 2\r\nYx\r\n", "1:2"),
        ("1\n1 2\nYx", "3:3"),
        ("1\n1 2\nYx\n\n", "4:1"),
        ("1\n1 2\nYX\n", "3:2"),
        ("\u{feff}1\n1 2\nYx\n", "1:1"),
        ("1 2\nYx\n", "1:1"),
        ("1\n1 10\nYxxxxxxxxx\n", "2:1"),
        (&wide, "2:3"),
        (&many, "1:1"),
        ("2 1 1 1\nS*\n", "1:5"),
        ("2 1 0 0\nS*\n2 1 0 0\nS*\n", "3:1"),
    ] {
        folder.write("a.in", text);
        folder.run("validate a.in").exits(1).says(&format!("invalid: a.in:{place}: "));
        folder.feed("validate --icpc", text).exits(43);
    }
    folder.feed("validate --icpc", BOMBS[0]).exits(42);
    folder.feed("validate --icpc --problem bomb-man", MINE[0]).exits(43);
    folder.run("validate a.in missing.in").exits(2).says("1 invalid, 1 unreadable");
    Folder::with_samples().run("validate samples").exits(0);
}

#[test]
fn audit_names_what_the_samples_let_through() {
    let run = Folder::with_samples().run("audit samples").exits(1).says("--suite");
    let line =
        |name: &str| run.stdout.lines().find(|line| line.contains(name)).unwrap().trim_start();
    assert!(line("8-bit-clock").starts_with("survives"));
    assert!(
        line("row-first").starts_with("caught") && line("row-first").contains("crafting-mines/")
    );
    assert!(line("the largest size, 1000x1000").starts_with("lacks"));
}

#[test]
fn audit_goes_on_past_bad_input() {
    let folder = Folder::with(&[("a.in", "1\n1 2\nY?\n"), ("b.in", BOMBS[0])]);
    folder.run("audit .").exits(2).says("a.in:3:2").prints("2 cases in 1 file");
}

#[test]
fn a_suite_is_valid_and_passes_the_audit() {
    for problem in PROBLEMS {
        let folder = Folder::new();
        folder.run(&format!("gen {problem} --suite --out s")).exits(0);
        let files = folder.files("s");
        assert!(files.iter().filter(|name| name.ends_with(".in")).count() <= 40);
        assert!(files.contains(&format!("{problem}-04-maze.in")));
        folder.run("validate s").exits(0);
        let report = folder.run("audit s").exits(0).stdout;
        assert!(!report.contains("survives") && !report.contains("lacks"), "{report}");
    }
}

#[test]
fn list_describes_everything_that_can_be_named() {
    let all = Folder::new().run("list").exits(0);
    all.prints("held-karp").prints("tile-astar").prints("greedy-trap").prints("capital-luck");
    assert!(!Folder::new().run("list bomb-man").stdout.contains("crafting-mines"));
}
