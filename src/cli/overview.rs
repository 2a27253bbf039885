//! The main `--help`, which lists the commands by job. clap can only put them in one list.

use std::fmt::Write;

use clap::Command;

/// Every command, under the job that it is for.
const JOBS: [(&str, &[&str]); 5] = [
    ("Solve", &["solve", "merge", "show"]),
    ("Make and check tests", &["gen", "pick", "validate", "audit"]),
    ("Test programs", &["judge", "stress", "hunt"]),
    ("Compare speed and results", &["bench", "compare", "report"]),
    ("Look things up", &["list", "completions", "man"]),
];

/// `program`, with its commands grouped in its help.
pub(super) fn with_grouped_commands(program: Command) -> Command {
    let (heading, literal) =
        (program.get_styles().get_header(), program.get_styles().get_literal());
    let mut template = "{about-with-newline}\n{usage-heading} {usage}\n".to_owned();
    for (job, names) in JOBS {
        let _ = writeln!(template, "\n{heading}{job}:{heading:#}");
        for &name in names {
            let about = program.find_subcommand(name).and_then(Command::get_about);
            let about = about.map(ToString::to_string).unwrap_or_default();
            let _ = writeln!(template, "  {literal}{name:12}{literal:#} {about}");
        }
    }
    let _ = write!(template, "\n{heading}Options:{heading:#}\n{{options}}{{after-help}}");
    program.help_template(template)
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    #[test]
    fn every_command_has_one_job() {
        let program = crate::cli::Cli::command();
        let mut commands: Vec<_> = program.get_subcommands().map(Command::get_name).collect();
        let mut listed: Vec<_> = JOBS.iter().flat_map(|(_, names)| names.iter().copied()).collect();
        commands.sort_unstable();
        listed.sort_unstable();
        assert_eq!(listed, commands);
    }
}
