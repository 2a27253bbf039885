//! The languages that gridmill can build, and what a program's source consists of.

use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::program::{Program, head, is_executable};
use crate::support::files::is_litter;

pub(super) struct Language {
    pub(super) name: &'static str,
    extensions: &'static [&'static str],
    /// The compiler or the interpreter.
    compiler: &'static str,
    /// The environment variables that replace the compiler, and that give `{flags}`.
    variables: Option<[&'static str; 2]>,
    /// The argument that makes the compiler print its version. It is needed where the compiler's
    /// file may be a wrapper, which stays the same when the compiler changes.
    pub(super) version: Option<&'static str>,
    /// The compiler's arguments. `{out}` is an empty folder, and `{main}` the first of `{sources}`.
    pub(super) compile: &'static str,
    /// The command that runs the result. `{heap}` is a size that keeps a JVM within its memory
    /// limit.
    pub(super) run: &'static str,
}

/// The languages whose programs are usually quicker come first.
const LANGUAGES: [Language; 8] = [
    Language {
        name: "C++",
        extensions: &["cpp", "cc", "cxx", "c++", "C"],
        compiler: "c++",
        variables: Some(["CXX", "CXXFLAGS"]),
        version: Some("--version"),
        compile: "-O2 -std=gnu++20 -DONLINE_JUDGE -pthread -o {out}/program {sources} {flags}",
        run: "{out}/program",
    },
    Language {
        name: "C",
        extensions: &["c"],
        compiler: "cc",
        variables: Some(["CC", "CFLAGS"]),
        version: Some("--version"),
        compile: "-O2 -std=gnu17 -DONLINE_JUDGE -o {out}/program {sources} {flags} -lm",
        run: "{out}/program",
    },
    Language {
        name: "Rust",
        extensions: &["rs"],
        compiler: "rustc",
        variables: None,
        version: Some("--version"),
        compile: "-O --edition 2021 --crate-name program -o {out}/program {main}",
        run: "{out}/program",
    },
    Language {
        name: "Go",
        extensions: &["go"],
        compiler: "go",
        variables: None,
        version: Some("version"),
        compile: "build -o {out}/program {sources}",
        run: "{out}/program",
    },
    Language {
        name: "Java",
        extensions: &["java"],
        compiler: "javac",
        variables: None,
        version: None,
        compile: "-encoding UTF-8 -cp {out} -d {out} {sources}",
        run: "java -Dfile.encoding=UTF-8 -XX:+UseSerialGC -Xss64m -Xmx{heap} -cp {out} {class}",
    },
    Language {
        name: "Kotlin",
        extensions: &["kt"],
        compiler: "kotlinc",
        variables: None,
        version: None,
        compile: "{sources} -include-runtime -d {out}/program.jar",
        run: "java -Dfile.encoding=UTF-8 -XX:+UseSerialGC -Xss64m -Xmx{heap} -jar \
             {out}/program.jar",
    },
    Language {
        name: "JavaScript",
        extensions: &["js"],
        compiler: "node",
        variables: None,
        version: None,
        compile: "--check {main}",
        run: "node {main}",
    },
    Language {
        name: "Python",
        extensions: &["py", "py3"],
        compiler: "python3",
        variables: None,
        version: None,
        // `-m py_compile` would write beside the source, and so would a run without `-B`.
        compile: r#"-c 'import sys; compile(open(sys.argv[1], "rb").read(), sys.argv[1], "exec")' {main}"#,
        run: "python3 -B {main}",
    },
];

/// A folder with its own `build` or `run` script, as the ICPC package format allows.
const SCRIPTED: Language = Language {
    name: "a build script",
    extensions: &[],
    compiler: "sh",
    variables: None,
    version: None,
    compile: r#"-c 'cp -RL "$1"/. "$2" && chmod -R u+wx "$2" && cd "$2" && if [ -e build ]; then ./build; fi' sh {main} {out}"#,
    run: "{out}/run",
};

/// A line with one of these words may name another file of the program.
const IMPORT_WORDS: [&str; 5] = ["include", "import", "require", "mod ", "#[path"];

/// No more of a folder is taken for a program, so that a wrong path is not searched for ever.
const MAX_FOLDER_ENTRIES: usize = 1000;

impl Language {
    fn of(path: &Path) -> Option<&'static Self> {
        let extension = path.extension()?.to_str()?;
        LANGUAGES.iter().find(|language| language.extensions.contains(&extension))
    }

    /// The compiler's command, and the user's further flags.
    pub(super) fn compiler_and_flags(&self) -> [Vec<String>; 2] {
        let words = |index: usize| {
            let value = std::env::var(self.variables?[index]).ok()?;
            shlex::split(&value).filter(|words| !words.is_empty())
        };
        [words(0).unwrap_or_else(|| vec![self.compiler.to_owned()]), words(1).unwrap_or_default()]
    }
}

/// Whether the name of `path` is that of a source file in one of the languages.
pub(crate) fn is_source_name(path: &Path) -> bool {
    Language::of(path).is_some()
}

/// The source file or the folder of sources that a command begins with.
pub(super) struct Source {
    pub(super) language: &'static Language,
    /// What the compiler is given, with the entry point first.
    pub(super) sources: Vec<PathBuf>,
    /// Everything in the folder, or else the one file.
    own_files: Vec<PathBuf>,
}

impl Source {
    /// `None` if the command is to be run as it is.
    pub(super) fn of(program: &Program) -> Option<Self> {
        let path = program.resolve(&program.name);
        let located = program.locate(&program.name).map(|found| program.resolve(found));
        let runs_as_it_is = |found: &Path| {
            let head = head(found);
            let is_script = head.starts_with(b"#!") && !program.is_of_package();
            is_executable(found) && (found != path || is_script || head.contains(&0))
        };
        if located.as_deref().is_some_and(runs_as_it_is) {
            return None;
        }
        if path.is_dir() {
            return Self::of_folder(&path);
        }
        let language = Language::of(&path).filter(|_| path.is_file())?;
        Some(Self { language, sources: vec![path.clone()], own_files: vec![path] })
    }

    fn of_folder(folder: &Path) -> Option<Self> {
        let walk = WalkDir::new(folder).follow_links(true).min_depth(1).sort_by_file_name();
        let entries = walk.into_iter().filter_entry(|it| !is_litter(it.file_name()));
        let files =
            entries.take(MAX_FOLDER_ENTRIES).flatten().filter(|it| it.file_type().is_file());
        let own_files: Vec<_> = files.map(walkdir::DirEntry::into_path).collect();
        if ["build", "run"].iter().any(|script| folder.join(script).is_file()) {
            return Some(Self { language: &SCRIPTED, sources: vec![folder.to_owned()], own_files });
        }
        let mut sources: Vec<_> =
            own_files.iter().filter(|it| is_source_name(it)).cloned().collect();
        sources.sort_by_key(|path| (!is_main(path), rank(path)));
        let language = Language::of(sources.first()?)?;
        sources.retain(|path| Language::of(path).is_some_and(|it| it.name == language.name));
        Some(Self { language, sources, own_files })
    }

    /// Whether it has several files that could each be where it starts.
    pub(super) fn lacks_entry_point(&self) -> bool {
        let starts_at_a_file = self.language.compile.contains("{main}");
        starts_at_a_file && self.sources.len() > 1 && !is_main(&self.sources[0])
    }

    /// Its own files, and the local ones that they include or import.
    ///
    /// Asking each compiler would take longer than many a whole run. So every word of a line that
    /// may be an import is tried as a file's name. A file too many only costs a needless build.
    pub(super) fn files(&self) -> Vec<PathBuf> {
        let [_, flags] = self.language.compiler_and_flags();
        let searched: Vec<&Path> =
            flags.iter().map(|flag| Path::new(flag.strip_prefix("-I").unwrap_or(flag))).collect();
        let (mut files, mut next) = (self.own_files.clone(), 0);
        let mut seen: Vec<_> = files.iter().flat_map(fs::canonicalize).collect();
        while let Some(file) = files.get(next).cloned() {
            next += 1;
            let own = [file.parent().unwrap_or(&file), &file.with_extension("")];
            for name in imported_names(&file) {
                for path in own.iter().chain(&searched).map(|folder| folder.join(&name)) {
                    if let Ok(whole) = fs::canonicalize(&path)
                        && whole.is_file()
                        && !seen.contains(&whole)
                    {
                        seen.push(whole);
                        files.push(path);
                    }
                }
            }
        }
        files
    }
}

fn is_main(path: &Path) -> bool {
    let stem = path.file_stem().unwrap_or_default();
    stem.eq_ignore_ascii_case("main") || stem == "__main__"
}

/// The place of a file's language among the [`LANGUAGES`].
fn rank(path: &Path) -> Option<usize> {
    let name = Language::of(path)?.name;
    LANGUAGES.iter().position(|language| language.name == name)
}

/// The names of the files that `file` may include or import.
fn imported_names(file: &Path) -> Vec<String> {
    let text = fs::read(file).unwrap_or_default();
    let (text, mut names) = (String::from_utf8_lossy(&text), Vec::new());
    let extension = file.extension().unwrap_or_default().to_string_lossy();
    for line in text.lines().filter(|line| IMPORT_WORDS.iter().any(|word| line.contains(word))) {
        names.extend(line.split(['"', '\'', '<', '>']).skip(1).step_by(2).map(str::to_owned));
        for module in line.split([' ', ',', ';']).filter(|word| !word.is_empty()) {
            let module = module.trim_start_matches('.').replace('.', "/");
            names.extend([format!("{module}.{extension}"), format!("{module}/mod.{extension}")]);
        }
    }
    names
}

impl Program {
    /// Whether it is an executable, or a source that gridmill knows how to build.
    pub(crate) fn is_runnable(&self) -> bool {
        Source::of(self).is_some() || is_executable(&self.resolve(&self.name))
    }

    /// Lower for a source in a language whose programs are usually quicker.
    pub(crate) fn language_rank(&self) -> usize {
        Source::of(self).and_then(|source| rank(&source.sources[0])).unwrap_or(usize::MAX)
    }

    /// Why this machine cannot run it, if that is because of its language.
    pub(crate) fn missing_language(&self) -> Option<String> {
        let Some(Source { language, sources, .. }) = Source::of(self) else {
            return (!self.is_runnable()).then(|| "gridmill cannot build its language".to_owned());
        };
        let head = head(&sources[0]);
        let first_line = String::from_utf8_lossy(head.split(|&byte| byte == b'\n').next()?);
        if first_line.starts_with("#!") && first_line.contains("python2") {
            return Some("gridmill cannot run Python 2".to_owned());
        }
        let [compiler, _] = language.compiler_and_flags();
        let found = self.locate(&compiler[0]).filter(|path| is_executable(&self.resolve(path)));
        found
            .is_none()
            .then(|| format!("{} needs {}, which is not installed", language.name, compiler[0]))
    }
}
