//! Differential testing of the two ways to read a large file: in order, which one job does, and in
//! ranges that several workers parse at once.

use crate::long_runs::untimed;
use crate::support::Folder;

const CASES: usize = 1500;

/// The cases of a file that is large enough to be read in ranges.
fn maps() -> Vec<String> {
    let map = |case: usize| {
        let width = 20 + case % 47;
        let height = 1 + case % 5;
        let rows = format!("{}\n", "-".repeat(width)).repeat(height - 1);
        format!("{width} {height} 0 0\nS{}*\n{rows}", "-".repeat(width - 2))
    };
    (0..CASES).map(map).collect()
}

/// Asserts that one job and three give the same status, rows, messages and fingerprint.
#[track_caller]
fn assert_same_on_any_jobs(folder: &Folder, options: &str) -> i32 {
    let [alone, together] = [1, 3].map(|jobs| {
        let run = folder.run(&format!("solve a.in {options} -j {jobs} --csv {jobs}.csv"));
        let labels = ["error:", "warning:", "wrong:", "..."];
        let is_message = |line: &&str| labels.iter().any(|label| line.starts_with(label));
        let messages: Vec<String> = run.stderr.lines().filter(is_message).map(From::from).collect();
        let said = (run.status, messages, folder.read(&format!("{jobs}.csv.json")));
        (said, untimed(folder, &format!("{jobs}.csv")))
    });
    assert_eq!(alone.0, together.0);
    assert!(alone.1 == together.1, "the rows differ");
    alone.0.0
}

#[test]
fn a_clean_file_gives_the_same_results() {
    let text = maps().concat();
    for (text, status) in [
        (text.clone(), 0),
        (text.replace('\n', "\r\n"), 0),
        (maps().join("\n\n"), 0),
        // Headers that repeat are recognised by a pattern, which the change of size must break.
        (["3 2 0 0\nS-*\n---\n", "3 1 2 0\n*-S\n"].map(|map| map.repeat(6000)).concat(), 0),
        (text.trim_end().to_owned(), 0),
        (format!("{CASES}\n{text}"), 0),
        (format!("{}\n{text}", CASES + 1), 2),
        (format!("{}\n{text}", CASES / 2), 2),
        (text[..text.len() - 30].to_owned(), 2),
    ] {
        assert_eq!(assert_same_on_any_jobs(&Folder::with(&[("a.in", &text)]), ""), status);
    }
}

#[test]
fn so_does_a_file_with_one_odd_case() {
    let odd_cases = [
        ("3 2 0 0\nS?*\n---\n", 2),
        ("3 2 1 1\nS-*\n---\n", 0),
        ("3 2 0 0\nS-* \n---\n", 0),
        ("3  2\n0 0\nS - *\n- - -\n", 0),
        ("3 2 0 0\nS-*\n---\n---\n", 2),
        // These have the length that their header predicts, so only parsing them tells.
        ("3 2 0 0\nS-* ---\n", 0),
        ("3 2 0 0\nS-*\n--- ", 0),
        ("3 2 0 0\r\nS-*\r\n---\x1A\n", 2),
        ("3 9 0 0\nS-*\n3 1 0 0\nS-*\n3 3 0 0\nS-*\n---\n---\n", 2),
    ];
    for (odd, status) in odd_cases {
        for place in [0, CASES / 2] {
            let mut cases = maps();
            cases.insert(place, odd.to_owned());
            // A later warning shows that lines are still counted rightly.
            cases.insert(CASES - 9, "3 2 1 1\nS-*\n---\n".to_owned());
            let folder = Folder::with(&[("a.in", &cases.concat())]);
            assert_eq!(assert_same_on_any_jobs(&folder, ""), status, "{odd:?} at {place}");
        }
    }
}

#[test]
fn so_do_checks_and_shards() {
    let mut cases = maps();
    cases[CASES / 2] = "3 2 0 0\nS-* ---\n".to_owned();
    let folder = Folder::with(&[("a.in", &cases.concat())]);
    let answers = folder.run("solve a.in -j 1").exits(0).stdout;
    for (answers, status) in [
        (format!("Answers\n{answers}"), 0),
        (answers.replace("Blocks: 30\n", "Blocks: 31\n"), 1),
        (answers[..answers.len() / 3].to_owned(), 1),
        (answers.repeat(2), 1),
    ] {
        folder.write("a.ans", answers);
        assert_eq!(assert_same_on_any_jobs(&folder, "--check"), status);
    }
    assert_same_on_any_jobs(&folder, "--check --shard 2/3");
}

#[test]
fn a_run_in_ranges_is_resumed_from_any_row() {
    let folder = Folder::with(&[("a.in", &maps().concat())]);
    let solve = "solve a.in -j 3 --csv r.csv --resume";
    folder.run(solve).exits(0);
    let csv = folder.read("r.csv");
    let run_file = folder.read("r.csv.json");
    let expected = untimed(&folder, "r.csv");
    for cut in [200, csv.len() / 2, csv.len() - 1] {
        folder.write("r.csv", &csv[..cut]);
        folder.run(solve).exits(0).says("resumed after");
        assert!(untimed(&folder, "r.csv") == expected);
        assert_eq!(folder.read("r.csv.json"), run_file);
    }
}

#[test]
fn the_serial_share_can_be_measured() {
    let folder = Folder::with(&[("a.in", &maps().concat())]);
    folder.run("solve a.in -q -j 2 --csv r.csv --serial-share").exits(0).says("serial share: ");
}
