//! What a file's name says: whether it is an input, where its answer would be, and its place in
//! the natural order, which has `2` before `10` and a folder's files together.

use std::cmp::Ordering;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use crate::input::decode::Compression;

const ANSWER_EXTENSIONS: [&str; 3] = ["ans", "out", "a"];

/// Old contest data pairs `A.IN` with `A.OUT`.
const ANSWER_CAPITALS: [&str; 2] = ["ANS", "OUT"];

/// Each pair is a folder of inputs and the folder of their answers.
const FOLDER_PAIRS: [[&str; 2]; 2] = [["input", "output"], ["in", "out"]];

/// Each pair is a part of an input's name, and what its answer has there. `/` is the name's start.
const NAME_PAIRS: [[&str; 2]; 4] =
    [["/input", "/output"], ["/I.", "/O."], [".in.", ".out."], [".in.", ".ans."]];

/// Tells whether there is a file or a folder at a path, on the disk or in an archive.
pub(super) type Exists<'a> = &'a dyn Fn(&Path) -> bool;

/// What a file is, to judge by its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Input,
    Answer,
    /// The name does not tell.
    Unknown,
}

/// What the file at `path` on the disk is, to judge by its name and by the files around it.
pub(crate) fn role_by_name(path: &Path) -> Role {
    role(path, &Path::exists)
}

pub(super) fn role(path: &Path, exists: Exists) -> Role {
    // Nearly every file has one of these names, and needs none of the work below.
    match path.as_os_str().as_encoded_bytes() {
        [.., b'.', b'i', b'n'] => return Role::Input,
        [.., b'.', b'a', b'n', b's'] | [.., b'.', b'o', b'u', b't'] => return Role::Answer,
        _ => {}
    }
    let exists = |path: &Path| stored_names(path.to_owned()).any(|name| exists(&name));
    let plain = without_compression(path);
    let name = plain.file_name().unwrap_or_default().to_string_lossy();
    let numbered = |prefix: &str, suffix: &str| {
        let number = name.strip_prefix(prefix).and_then(|rest| rest.strip_suffix(suffix));
        number.is_some_and(|number| number.bytes().all(|byte| byte.is_ascii_digit()))
    };
    let answers_an_input = || {
        let mut inputs =
            FOLDER_PAIRS.iter().filter_map(|[input, output]| swap_folder(&plain, output, input));
        inputs.any(|input| exists(&input) || exists(&input.with_extension("in")))
    };
    let has_partner = |side: usize| renamed(&plain, side).any(|other| exists(&other));
    if has_extension(&plain, "in")
        || has_extension(&plain, "inp") && plain_answer_names(path).any(|it| exists(&it))
    {
        Role::Input
    } else if ANSWER_EXTENSIONS.iter().any(|answer| has_extension(&plain, answer))
        || numbered("output", ".txt")
        || has_partner(1)
        || answers_an_input()
    {
        Role::Answer
    } else if numbered("", "") || numbered("input", ".txt") {
        Role::Input
    } else if !exists(&stem(&plain).with_added_extension("in"))
        && plain_answer_names(path).any(|answer| exists(&answer))
    {
        // A file with an answer is an input, but beside `1.in`, `1.ans` is not the answer of
        // `1.txt`.
        Role::Input
    } else {
        Role::Unknown
    }
}

/// Where the answer of the input at `path` may be, best first.
pub(super) fn answer_names(path: &Path) -> impl Iterator<Item = PathBuf> {
    plain_answer_names(path).flat_map(stored_names)
}

/// The names of the inputs that may have `answer`, which ends in `.ans`, as their answer file.
pub(super) fn input_names(answer: &Path) -> impl Iterator<Item = PathBuf> {
    let beside = answer.with_extension("");
    let elsewhere = FOLDER_PAIRS.map(|[input, output]| swap_folder(&beside, output, input));
    let stems = [Some(beside)].into_iter().chain(elsewhere).flatten();
    let with_extension = |stem: PathBuf| {
        ["in", "inp", "txt", "IN", "INP", ""].map(|added| stem.with_added_extension(added))
    };
    stems.flat_map(with_extension).flat_map(stored_names)
}

/// The names that a file may have: its own, and that with the extension of a compression.
fn stored_names(plain: PathBuf) -> impl Iterator<Item = PathBuf> {
    let own = plain.clone();
    let compressed = Compression::EXTENSIONS.into_iter();
    std::iter::once(own).chain(compressed.map(move |added| plain.with_added_extension(added)))
}

fn plain_answer_names(path: &Path) -> impl Iterator<Item = PathBuf> {
    let plain = without_compression(path);
    let swapped: Vec<PathBuf> = FOLDER_PAIRS
        .iter()
        .filter_map(|[input, output]| swap_folder(&plain, input, output))
        .collect();
    let beside = |input: &Path| {
        let stem = stem(input);
        let is_capitals =
            input.extension().is_some_and(|extension| extension == "IN" || extension == "INP");
        // Stored corpora have `maze.inp.ans` too.
        let unreplaced = has_extension(input, "inp").then(|| input.to_owned());
        ANSWER_EXTENSIONS
            .into_iter()
            .chain(ANSWER_CAPITALS.into_iter().filter(move |_| is_capitals))
            .map(move |answer| stem.with_added_extension(answer))
            .chain(renamed(input, 0).collect::<Vec<_>>())
            .chain(unreplaced.into_iter().flat_map(|whole| {
                ANSWER_EXTENSIONS.map(|answer| whole.with_added_extension(answer))
            }))
    };
    let elsewhere = swapped.into_iter().flat_map(move |input| {
        // `in/1.txt` has `out/1.txt`, but a `.in` file is never an answer.
        let same_name = (!has_extension(&input, "in")).then(|| input.clone());
        beside(&input).chain(same_name)
    });
    beside(&plain).chain(elsewhere)
}

/// The names of the partner of `path`, which is an input if `side` is 0 and an answer if it is 1.
fn renamed(path: &Path, side: usize) -> impl Iterator<Item = PathBuf> {
    let name = format!("/{}", path.file_name().and_then(OsStr::to_str).unwrap_or_default());
    NAME_PAIRS.into_iter().filter_map(move |pair| {
        let (before, after) = name.rsplit_once(pair[side])?;
        Some(path.with_file_name(&format!("{before}{}{after}", pair[1 - side])[1..]))
    })
}

/// The name under which gridmill writes the answer of the input at `path`.
pub(super) fn written_answer(path: &Path) -> PathBuf {
    test_stem(path).with_added_extension("ans")
}

/// The path of an input without the extensions that only say what it is: `a` for `a.in.gz`.
pub(crate) fn test_stem(path: &Path) -> PathBuf {
    stem(&without_compression(path))
}

pub(super) fn is_hidden(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".") || name == "__MACOSX"
}

pub(crate) fn is_archive(path: &Path) -> bool {
    is_zip(path) || is_tar(path)
}

pub(super) fn is_zip(path: &Path) -> bool {
    // A Kattis problem package is a zip under another name.
    has_extension(path, "zip") || has_extension(path, "kpp")
}

/// It includes `.tar.bz2`, so that the message about one can say why it is not read.
pub(super) fn is_tar(path: &Path) -> bool {
    let extensions = ["tar", "tar.gz", "tgz", "tar.xz", "txz", "tar.zst", "tzst", "tar.bz2"];
    extensions.iter().any(|extension| has_extension(path, extension))
}

/// Whether `path` is named like the file in which `gen` records its command.
pub(crate) fn is_gen_record(path: &Path) -> bool {
    path.as_os_str().as_encoded_bytes().ends_with(b"-gen") && path.extension().is_none()
}

/// Only on Unix can a path hold any bytes. Elsewhere, those that are not UTF-8 are spelled out.
pub(super) fn path_from_bytes(bytes: &[u8]) -> PathBuf {
    #[cfg(unix)]
    return <OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into();
    #[cfg(not(unix))]
    return match str::from_utf8(bytes) {
        Ok(text) => text.into(),
        Err(_) => crate::support::units::lossless(bytes).replace('\\', "%").into(),
    };
}

pub(crate) fn has_extension(path: &Path, wanted: &str) -> bool {
    let name = path.as_os_str().as_encoded_bytes();
    let Some((rest, extension)) = name.split_at_checked(name.len().wrapping_sub(wanted.len()))
    else {
        return false;
    };
    rest.ends_with(b".") && extension.eq_ignore_ascii_case(wanted.as_bytes())
}

pub(crate) fn without_compression(path: &Path) -> PathBuf {
    let is_compressed = Compression::EXTENSIONS.iter().any(|added| has_extension(path, added));
    if is_compressed { path.with_extension("") } else { path.to_owned() }
}

/// An answer's extension replaces only `.in`, `.inp` and `.txt`, so `main.cpp` does not pair with
/// `main.out`.
fn stem(path: &Path) -> PathBuf {
    match ["in", "inp", "txt"].iter().any(|extension| has_extension(path, extension)) {
        true => path.with_extension(""),
        false => path.to_owned(),
    }
}

/// `path` with its innermost folder named `from` renamed `to`.
fn swap_folder(path: &Path, from: &str, to: &str) -> Option<PathBuf> {
    let folder = path
        .ancestors()
        .skip(1)
        .find(|folder| folder.file_name().is_some_and(|name| name == from))?;
    Some(folder.with_file_name(to).join(path.strip_prefix(folder).ok()?))
}

/// Compares two paths at their first difference, or by value if that lies within a number.
pub(super) fn natural_order(a: &[u8], b: &[u8]) -> Ordering {
    let same = shared_bytes(a, b);
    let digits = |text: &[u8]| text.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let a_digits = digits(&a[same..]);
    let b_digits = digits(&b[same..]);
    // Numbers of the same length are in the order of their bytes.
    if a_digits != b_digits {
        let start = same - a[..same].iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
        let a_number = &a[start..same + a_digits];
        let b_number = &b[start..same + b_digits];
        if !a_number.is_empty() && !b_number.is_empty() {
            return value(a_number).cmp(&value(b_number));
        }
    }
    let rank =
        |text: &[u8]| text.get(same).map(|&byte| (!std::path::is_separator(byte.into()), byte));
    rank(a).cmp(&rank(b))
}

/// Orders digits by their value at any length, and then `01` before `1`.
fn value(digits: &[u8]) -> impl Ord {
    let zeros = digits.iter().take_while(|&&digit| digit == b'0').count();
    (digits.len() - zeros, &digits[zeros..], std::cmp::Reverse(zeros))
}

/// Paths in one corpus share long beginnings, so it pays to compare eight bytes at a time.
fn shared_bytes(a: &[u8], b: &[u8]) -> usize {
    let words = a.as_chunks::<8>().0.iter().zip(b.as_chunks::<8>().0);
    let same = 8 * words.take_while(|(a, b)| a == b).count();
    same + a[same..].iter().zip(&b[same..]).take_while(|(a, b)| a == b).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn among<'a>(files: &'a [&str]) -> impl Fn(&Path) -> bool + 'a {
        |path| files.iter().any(|file| Path::new(file) == path)
    }

    #[test]
    fn pairs_every_layout() {
        for pair @ [input, answer] in [
            ["a.in", "a.ans"],
            ["t/a.b.in", "t/a.b.out"],
            ["a.in.gz", "a.ans"],
            ["a.in", "a.ans.gz"],
            ["A.IN", "A.OUT"],
            ["01", "01.a"],
            ["maze.inp", "maze.out"],
            ["t/I.1", "t/O.1"],
            ["maze.in.1", "maze.out.1"],
            ["big.txt", "big.ans"],
            ["input01.txt", "output01.txt"],
            ["input_a.txt", "output_a.txt"],
            ["input/input01.txt", "output/output01.txt"],
            ["p/in/x/7", "p/out/x/7"],
            ["in/a.in", "out/a.out"],
        ] {
            let found = answer_names(Path::new(input)).find(|name| among(&pair)(name));
            assert_eq!(found.as_deref(), Some(Path::new(answer)));
            assert_eq!(role(Path::new(input), &among(&pair)), Role::Input, "{input}");
            assert_eq!(role(Path::new(answer), &among(&pair)), Role::Answer, "{answer}");
        }
    }

    #[test]
    fn companions_of_a_test_are_not_inputs_by_name() {
        let files = ["1.in", "1.ans", "1.desc", "1.txt", "main.cpp", "main.out"];
        for name in ["1.desc", "1.txt", "main.cpp"] {
            assert_eq!(role(Path::new(name), &among(&files)), Role::Unknown, "{name}");
        }
        assert_eq!(role(Path::new("out/1.in"), &among(&files)), Role::Input);
    }

    #[test]
    fn every_pair_is_in_natural_order() {
        let sorted = [
            "",
            "00",
            "0",
            "01",
            "1",
            "1/9",
            "1/10",
            "1.in",
            "1a",
            "2.in",
            "010",
            "10",
            "99999999999999999999998",
            "99999999999999999999999",
            "a/z",
            "a-b",
            "a2",
            "a10",
            "ab",
        ];
        for (i, a) in sorted.iter().enumerate() {
            for (j, b) in sorted.iter().enumerate() {
                let [a, b] = [a, b].map(|name| format!("some/long/folder/{name}"));
                assert_eq!(natural_order(a.as_bytes(), b.as_bytes()), i.cmp(&j), "{a} and {b}");
            }
        }
    }
}
