//! The languages that gridmill can build, as a table.

use std::env;
use std::path::Path;

pub(super) struct Language {
    pub(super) name: &'static str,
    /// What a package calls it.
    pub(super) code: &'static str,
    /// If several languages have an extension, it stands for the first of them.
    extensions: &'static [&'static str],
    /// The code of the same language on PyPy.
    on_pypy: Option<&'static str>,
    /// The compiler or the interpreter.
    compiler: &'static str,
    /// The environment variable that replaces the compiler.
    compiler_variable: Option<&'static str>,
    /// The environment variable that gives `{flags}`.
    flags_variable: Option<&'static str>,
    /// The other environment variables that change what is built.
    pub(super) variables: &'static [&'static str],
    /// The environment variable that lists further folders to import from at run time.
    pub(super) import_path: Option<&'static str>,
    /// The argument that makes the compiler print its version. It is needed where the compiler's
    /// file may be a wrapper, which stays the same when the compiler changes.
    pub(super) version: Option<&'static str>,
    /// The compiler's arguments. `{out}` is an empty folder, `{main}` the first of `{sources}`, and
    /// `{standard}` the option that chooses a standard of C++.
    /// Where the compiler reads further files, these arguments make it print their names.
    pub(super) compile: &'static str,
    /// The arguments that make the compiler print those names, if it cannot do so as it builds.
    pub(super) list_files: Option<&'static str>,
    /// The command that runs the result. `{jvm}` is `java` with its options, and `{class}` or
    /// `{jar}` says where it starts. `{compiler}` is the interpreter.
    pub(super) run: &'static str,
}

/// What an entry of the table has unless it says otherwise.
const DEFAULTS: Language = Language {
    name: "",
    code: "",
    extensions: &[],
    on_pypy: None,
    compiler: "",
    compiler_variable: None,
    flags_variable: None,
    variables: &[],
    import_path: None,
    version: Some("--version"),
    compile: "",
    list_files: None,
    run: "{out}/program",
};

/// What GCC and Clang read, according to their manuals.
const C_VARIABLES: &[&str] = &[
    "CPATH",
    "C_INCLUDE_PATH",
    "CPLUS_INCLUDE_PATH",
    "LIBRARY_PATH",
    "LD_RUN_PATH",
    "COMPILER_PATH",
    "GCC_EXEC_PREFIX",
    "SOURCE_DATE_EPOCH",
    "CCC_OVERRIDE_OPTIONS",
    "SDKROOT",
];

const JVM_VARIABLES: &[&str] =
    &["JAVA_HOME", "JAVA_TOOL_OPTIONS", "JDK_JAVAC_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"];

/// The languages whose programs are usually quicker come first.
const LANGUAGES: &[Language] = &[
    Language {
        name: "C++",
        code: "cpp",
        extensions: &["cpp", "cc", "cxx", "c++", "C"],
        compiler: "c++",
        compiler_variable: Some("CXX"),
        flags_variable: Some("CXXFLAGS"),
        variables: C_VARIABLES,
        // `-MD -MF -` prints the headers, and `-Wl,-t` the libraries.
        compile: "-O2 {standard} -DONLINE_JUDGE -pthread -o {out}/program {sources} {flags} \
                  -MD -MF - -Wl,-t",
        ..DEFAULTS
    },
    Language {
        name: "C",
        code: "c",
        extensions: &["c"],
        compiler: "cc",
        compiler_variable: Some("CC"),
        flags_variable: Some("CFLAGS"),
        variables: C_VARIABLES,
        compile: "-O2 -std=gnu17 -DONLINE_JUDGE -o {out}/program {sources} {flags} -lm \
                  -MD -MF - -Wl,-t",
        ..DEFAULTS
    },
    Language {
        name: "Rust",
        code: "rust",
        extensions: &["rs"],
        compiler: "rustc",
        variables: &["RUSTC_BOOTSTRAP", "LIBRARY_PATH"],
        compile: "-O --edition 2021 --crate-name program --out-dir {out} --emit link,dep-info=- \
                  {main}",
        ..DEFAULTS
    },
    Language {
        name: "Go",
        code: "go",
        extensions: &["go"],
        compiler: "go",
        variables: &["GOFLAGS", "GOPATH", "GOARCH", "GOAMD64", "GOEXPERIMENT", "CGO_ENABLED"],
        version: Some("version"),
        compile: "build -o {out}/program {sources}",
        list_files: Some(
            r#"list -deps -f '{{if not .Standard}}
                {{range .GoFiles}}{{printf "%s/%s\n" $.Dir .}}{{end}}
                {{range .EmbedFiles}}{{printf "%s/%s\n" $.Dir .}}{{end}}
                {{with .Module}}{{.GoMod}}{{end}}
            {{end}}' {sources}"#,
        ),
        ..DEFAULTS
    },
    Language {
        name: "Java",
        code: "java",
        extensions: &["java"],
        compiler: "javac",
        variables: JVM_VARIABLES,
        version: None,
        compile: "-J-XX:-UsePerfData -encoding UTF-8 -cp {out} -d {out} {sources}",
        run: "{jvm} -cp {out} {class}",
        ..DEFAULTS
    },
    Language {
        name: "Kotlin",
        code: "kotlin",
        extensions: &["kt"],
        compiler: "kotlinc",
        variables: JVM_VARIABLES,
        version: None,
        compile: "{sources} -include-runtime -d {out}/program.jar",
        run: "{jvm} {jar}",
        ..DEFAULTS
    },
    Language {
        name: "C#",
        code: "csharp",
        extensions: &["cs"],
        compiler: "mcs",
        compile: "-optimize+ -define:ONLINE_JUDGE -r:System.Numerics -out:{out}/program.exe \
                  {sources}",
        run: "mono {out}/program.exe",
        ..DEFAULTS
    },
    Language {
        name: "Haskell",
        code: "haskell",
        extensions: &["hs"],
        compiler: "ghc",
        variables: &["GHC_PACKAGE_PATH", "GHC_ENVIRONMENT"],
        // `-i` keeps it from looking for modules that are not among the sources.
        compile: "-O2 -v0 -i -outputdir {out}/objects -o {out}/program {sources}",
        ..DEFAULTS
    },
    Language {
        name: "JavaScript",
        code: "javascript",
        extensions: &["js"],
        compiler: "node",
        variables: &["NODE_OPTIONS"],
        import_path: Some("NODE_PATH"),
        compile: "--check {main}",
        run: "{compiler} {main}",
        ..DEFAULTS
    },
    PYTHON,
    Language { name: "PyPy 3", code: "pypy3", compiler: "pypy3", ..PYTHON },
    Language { name: "Python with NumPy", code: "python3numpy", on_pypy: None, ..PYTHON },
    PYTHON_2,
    Language { name: "PyPy 2", code: "pypy2", compiler: "pypy", ..PYTHON_2 },
];

const PYTHON: Language = Language {
    name: "Python",
    code: "python3",
    extensions: &["py", "py3"],
    on_pypy: Some("pypy3"),
    compiler: "python3",
    variables: &["PYTHONOPTIMIZE"],
    import_path: Some("PYTHONPATH"),
    // `-m py_compile` would write beside the source, and so would a run without `-B`.
    compile: r#"-c 'import sys; compile(open(sys.argv[1], "rb").read(), sys.argv[1], "exec")' {main}"#,
    run: "{compiler} -B {main}",
    ..DEFAULTS
};

pub(super) const PYTHON_2: Language = Language {
    name: "Python 2",
    code: "python2",
    extensions: &["py2", "py"],
    on_pypy: Some("pypy2"),
    compiler: "python2",
    ..PYTHON
};

/// A folder with its own `build` or `run` script, as the ICPC package format allows.
pub(super) const SCRIPTED: Language = Language {
    name: "a build script",
    compiler: "sh",
    variables: &[
        "CC",
        "CXX",
        "CFLAGS",
        "CXXFLAGS",
        "CPATH",
        "C_INCLUDE_PATH",
        "CPLUS_INCLUDE_PATH",
    ],
    version: None,
    compile: r#"-c 'cp -RL "$1"/. "$2" && chmod -R u+wx "$2" && cd "$2" && if [ -e build ]; then ./build >&2; fi' sh {main} {out}"#,
    run: "{out}/run",
    ..DEFAULTS
};

/// The extensions of languages that contests allow, and that gridmill does not build.
pub(super) const OTHER_EXTENSIONS: [&str; 13] =
    ["jl", "lua", "ml", "nim", "pas", "php", "pl", "rb", "scala", "sh", "swift", "ts", "zig"];

impl Language {
    pub(super) fn of(path: &Path) -> Option<&'static Self> {
        LANGUAGES.iter().find(|language| language.is_of(path))
    }

    pub(super) fn with_code(code: &str) -> Option<&'static Self> {
        LANGUAGES.iter().find(|language| language.code == code)
    }

    pub(super) fn is_of(&self, path: &Path) -> bool {
        path.extension().is_some_and(|found| self.extensions.iter().any(|own| found == *own))
    }

    pub(super) fn on_pypy(&self) -> Option<&'static Self> {
        Self::with_code(self.on_pypy?)
    }

    /// Whether a program starts at one of its files, and not at a function in any of them.
    pub(super) fn starts_at_a_file(&self) -> bool {
        self.compile.contains("{main}")
    }

    /// The commands that must be installed to build and run a program.
    pub(super) fn commands(&self) -> Vec<String> {
        let runtime = self.run.split(' ').next().filter(|word| !word.starts_with('{'));
        let runtime = runtime.or(self.runs_on_jvm().then_some("java"));
        self.compiler().into_iter().take(1).chain(runtime.map(str::to_owned)).collect()
    }

    /// Its place in the table, so lower for a language whose programs are usually quicker.
    pub(super) fn rank(&self) -> usize {
        LANGUAGES.iter().take_while(|language| language.name != self.name).count()
    }

    pub(super) fn runs_on_jvm(&self) -> bool {
        self.run.starts_with("{jvm}")
    }

    /// The words of the compiler's command.
    pub(super) fn compiler(&self) -> Vec<String> {
        words_in(self.compiler_variable).unwrap_or_else(|| vec![self.compiler.to_owned()])
    }

    /// The user's further flags for the compiler.
    pub(super) fn flags(&self) -> Vec<String> {
        words_in(self.flags_variable).unwrap_or_default()
    }
}

/// The words in an environment variable, if it has any.
fn words_in(variable: Option<&str>) -> Option<Vec<String>> {
    shlex::split(&env::var(variable?).ok()?).filter(|words| !words.is_empty())
}

/// Whether the name of `path` is that of a source file in one of the languages.
pub(crate) fn is_source_name(path: &Path) -> bool {
    Language::of(path).is_some()
}
