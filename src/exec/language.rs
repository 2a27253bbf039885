//! The languages that gridmill can build, as a table.

use std::env;
use std::path::Path;

pub(super) struct Language {
    pub(super) name: &'static str,
    extensions: &'static [&'static str],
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
    /// `{standard}` is the first of these options that the compiler knows.
    pub(super) standards: &'static [&'static str],
    /// The compiler's arguments. `{out}` is an empty folder, and `{main}` the first of `{sources}`.
    /// Where the compiler reads further files, these arguments make it print their names.
    pub(super) compile: &'static str,
    /// The arguments that make the compiler print those names, if it cannot do so as it builds.
    pub(super) list_files: Option<&'static str>,
    /// The command that runs the result. `{jvm}` is `java` with its options.
    pub(super) run: &'static str,
}

/// What an entry of the table has unless it says otherwise.
const DEFAULTS: Language = Language {
    name: "",
    extensions: &[],
    compiler: "",
    compiler_variable: None,
    flags_variable: None,
    variables: &[],
    import_path: None,
    version: Some("--version"),
    standards: &[],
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
        extensions: &["cpp", "cc", "cxx", "c++", "C"],
        compiler: "c++",
        compiler_variable: Some("CXX"),
        flags_variable: Some("CXXFLAGS"),
        variables: C_VARIABLES,
        standards: &["-std=gnu++23", "-std=gnu++2b", "-std=gnu++20", "-std=gnu++17"],
        // `-MD -MF -` prints the headers, and `-Wl,-t` the libraries.
        compile: "-O2 {standard} -DONLINE_JUDGE -pthread -o {out}/program {sources} {flags} \
                  -MD -MF - -Wl,-t",
        ..DEFAULTS
    },
    Language {
        name: "C",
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
        extensions: &["rs"],
        compiler: "rustc",
        variables: &["RUSTC_BOOTSTRAP", "LIBRARY_PATH"],
        compile: "-O --edition 2021 --crate-name program --out-dir {out} --emit link,dep-info=- \
                  {main}",
        ..DEFAULTS
    },
    Language {
        name: "Go",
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
        extensions: &["kt"],
        compiler: "kotlinc",
        variables: JVM_VARIABLES,
        version: None,
        compile: "{sources} -include-runtime -d {out}/program.jar",
        run: "{jvm} -jar {out}/program.jar",
        ..DEFAULTS
    },
    Language {
        name: "JavaScript",
        extensions: &["js"],
        compiler: "node",
        variables: &["NODE_OPTIONS"],
        import_path: Some("NODE_PATH"),
        compile: "--check {main}",
        run: "node {main}",
        ..DEFAULTS
    },
    Language {
        name: "Python",
        extensions: &["py", "py3"],
        compiler: "python3",
        variables: &["PYTHONOPTIMIZE"],
        import_path: Some("PYTHONPATH"),
        // `-m py_compile` would write beside the source, and so would a run without `-B`.
        compile: r#"-c 'import sys; compile(open(sys.argv[1], "rb").read(), sys.argv[1], "exec")' {main}"#,
        run: "python3 -B {main}",
        ..DEFAULTS
    },
];

/// A folder with its own `build` or `run` script, as the ICPC package format allows.
pub(super) const SCRIPTED: Language = Language {
    name: "a build script",
    compiler: "sh",
    variables: &["CC", "CXX", "CFLAGS", "CXXFLAGS", "CPATH", "CPLUS_INCLUDE_PATH"],
    version: None,
    compile: r#"-c 'cp -RL "$1"/. "$2" && chmod -R u+wx "$2" && cd "$2" && if [ -e build ]; then ./build >&2; fi' sh {main} {out}"#,
    run: "{out}/run",
    ..DEFAULTS
};

impl Language {
    pub(super) fn of(path: &Path) -> Option<&'static Self> {
        let extension = path.extension()?.to_str()?;
        LANGUAGES.iter().find(|language| language.extensions.contains(&extension))
    }

    pub(super) fn is_of(&self, path: &Path) -> bool {
        Self::of(path).is_some_and(|language| language.name == self.name)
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
