//! `gridmill completions` and `gridmill man`, both made from the definitions of the options.

use std::path::PathBuf;

use anyhow::Result;
use clap::Command;
use clap_complete::Shell;
use clap_mangen::Man;

use crate::cli::{Context, Exit};
use crate::results::{Output, OutputKind};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gridmill completions bash > ~/.local/share/bash-completion/completions/gridmill
  gridmill completions fish > ~/.config/fish/completions/gridmill.fish")]
pub(super) struct CompletionsArgs {
    /// The shell to write the script for
    shell: Shell,
}

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gridmill man --out ~/.local/share/man/man1
  gridmill man | man -l -")]
pub(super) struct ManArgs {
    /// Write a page for each command into this folder, instead of printing the main one
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub(super) fn completions(args: &CompletionsArgs, mut program: Command) -> Result<Exit> {
    // clap_complete panics if a write fails, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut program, env!("CARGO_PKG_NAME"), &mut script);
    if args.shell == Shell::Zsh {
        // With two colons, zsh takes everything after the first PATH for a PATH, and so completes
        // no option there. Only the choice of a command, `"*::: :->`, needs more than one.
        script = String::from_utf8(script)?.replace("'*::", "'*:").into_bytes();
    }
    Output::stdout().save(&script)?;
    Ok(Exit::Success)
}

pub(super) fn man(args: &ManArgs, program: Command, context: &Context) -> Result<Exit> {
    let mut program = program.disable_help_subcommand(true);
    program.build();
    let Some(folder) = &args.out else {
        return save(&Man::new(program), &Output::stdout());
    };
    let guard = context.outputs();
    for page in program.get_subcommands().chain([&program]).cloned().map(Man::new) {
        let output = guard.claim(&folder.join(page.get_filename()), OutputKind::ManPage)?;
        output.create_folders()?;
        save(&page, &output)?;
    }
    Ok(Exit::Success)
}

fn save(page: &Man, output: &Output) -> Result<Exit> {
    let mut text = Vec::new();
    page.render(&mut text)?;
    output.save(&text)?;
    Ok(Exit::Success)
}
