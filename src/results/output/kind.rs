//! The kinds of file that gridmill writes, and how to recognise each on the disk.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use crate::input::corpus::{Role, role_by_name, starts_like_input};
use crate::input::decode::decode;
use crate::results::kind::CsvKind;

/// How much of a file is read to tell what it is.
const HEAD_BYTES: u64 = 2048;

/// How scripts and Linux executables begin, in lower case.
const PROGRAM_STARTS: [&str; 3] = ["#!/", "#! /", "\x7Felf"];

/// What an output is. It may replace only an earlier output of the same kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum OutputKind {
    TestInput,
    Answer,
    Csv(CsvKind),
    CompareCsv,
    RunFile,
    Html,
    Svg,
    ManPage,
    /// Any text under a name of gridmill's own choosing, such as what a program printed.
    Text,
}

impl OutputKind {
    pub(super) fn description(self) -> &'static str {
        match self {
            Self::TestInput => "a test input",
            Self::Answer => "an answer file",
            Self::Csv(CsvKind::Solve) => "a CSV of solve",
            Self::Csv(CsvKind::Judge) => "a CSV of judge",
            Self::Csv(CsvKind::Bench) => "a CSV of bench",
            Self::CompareCsv => "a CSV of compare",
            Self::RunFile => "a run file",
            Self::Html => "an HTML page",
            Self::Svg => "an SVG picture",
            Self::ManPage => "a man page",
            Self::Text => "a text file",
        }
    }

    /// What `file` at `path` is, if an output of this kind must not replace it.
    pub(super) fn objection_to_replacing(self, path: &Path, file: &File) -> Option<&'static str> {
        let text = read_head(file);
        let head = String::from_utf8_lossy(text.trim_ascii_start()).to_ascii_lowercase();
        // Writing through a link replaces the file that it leads to, so that name counts too.
        let target = path.is_symlink().then(|| fs::canonicalize(path).ok()).flatten();
        let names = || target.as_deref().into_iter().chain([path]);
        let by_name = || {
            names().find_map(|name| match role_by_name(name) {
                Role::Input => Some(Self::TestInput),
                Role::Answer => Some(Self::Answer),
                Role::Unknown => None,
            })
        };
        let found = match self {
            // It may hold anything, and so only its name tells what it is.
            Self::Text => by_name(),
            _ if PROGRAM_STARTS.iter().any(|start| head.starts_with(start)) => {
                return Some("a program");
            }
            _ => Self::of_contents(&head)
                .or_else(by_name)
                .or_else(|| starts_like_input(&text).then_some(Self::TestInput)),
        };
        match found {
            Some(kind) => (kind != self).then(|| kind.description()),
            None if head.is_empty() || names().all(|name| self.suits_name(name)) => None,
            None => Some("a file that gridmill did not write"),
        }
    }

    /// Recognises the kinds that always begin alike. `head` is in lower case.
    fn of_contents(head: &str) -> Option<Self> {
        let has_all = |words: [&str; 2]| words.iter().all(|word| head.contains(word));
        match head.as_bytes().first()? {
            b'<' if head.starts_with("<!doctype html") => Some(Self::Html),
            b'<' if head.starts_with("<svg") => Some(Self::Svg),
            b'{' if has_all(["\"format\":", "\"command\":"]) => Some(Self::RunFile),
            b'.' if head.contains(".th gridmill") => Some(Self::ManPage),
            _ => Self::of_csv_header(head.lines().find(|line| !line.starts_with("sep="))?),
        }
    }

    /// A spreadsheet may have changed the separator and the order, so only the names count.
    fn of_csv_header(header: &str) -> Option<Self> {
        let columns = || header.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        let has = |wanted: &str| columns().any(|column| column == wanted);
        if has("ratio") && columns().any(|column| column.starts_with("old_")) {
            Some(Self::CompareCsv)
        } else {
            CsvKind::likely(&has).map(Self::Csv)
        }
    }

    /// Whether a file of unknown contents is named as one of this kind would be. Whoever gives
    /// `--html old.html` means to replace it, but `--html notes.txt` is more likely a slip.
    fn suits_name(self, path: &Path) -> bool {
        let endings: &[&str] = match self {
            Self::Csv(_) | Self::CompareCsv => &[".csv"],
            Self::Html => &[".html", ".htm"],
            Self::Svg => &[".svg"],
            Self::ManPage => &[".1"],
            // Nobody typed a run file's name, so `data.csv.json` may be the user's own.
            Self::TestInput | Self::Answer | Self::RunFile => &[],
            Self::Text => return true,
        };
        let name = path.to_string_lossy().to_ascii_lowercase();
        endings.iter().any(|ending| name.ends_with(ending))
    }
}

fn read_head(file: &File) -> Vec<u8> {
    let mut head = Vec::new();
    let read =
        decode(Box::new(file)).and_then(|file| file.text.take(HEAD_BYTES).read_to_end(&mut head));
    if read.is_err() {
        // A damaged file must not pass for an empty one.
        head.push(0);
    }
    head
}
