//! `spvasm-opt completions`.

use std::fs;
use std::path::{Path, PathBuf};

use clap::Command;
use clap_complete::Shell;

use super::failure::{Failure, conclude};
use super::input::Target;
use super::output;
use super::status::Status;
use super::usage::PROGRAM;

/// Print completions for a shell, or write the man pages
#[derive(clap::Args)]
#[command(after_help = "Examples:
  spvasm-opt completions bash > ~/.local/share/bash-completion/completions/spvasm-opt
  spvasm-opt completions --man ~/.local/share/man/man1")]
#[command(mut_args = |arg| if arg.get_id() == "shell" || arg.get_id() == "man" { arg } else { arg.hide(true) })]
pub struct Args {
    /// The shell to complete for
    #[arg(required_unless_present = "man")]
    shell: Option<Shell>,

    /// Write a man page for each command into this folder
    #[arg(long, value_name = "DIR")]
    man: Option<PathBuf>,

    // Every command accepts these, so that a script can pass them to all.
    #[command(flatten)]
    _target: Target,
}

/// `definition` is that of the whole command line.
pub fn run(args: Args, definition: Command) -> Status {
    let pages = args.man.map_or(Ok(()), |folder| write_man_pages(&folder, definition.clone()));
    conclude(pages.and_then(|()| args.shell.map_or(Ok(()), |shell| print_script(shell, definition))))
}

fn print_script(shell: Shell, mut definition: Command) -> Result<(), Failure> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut definition, PROGRAM, &mut script);
    // For bash, the generator spells the hyphen in our name in two ways, and then never finds a command's options.
    output::print(String::from_utf8_lossy(&script).replace("spvasm__subcmd__opt", "spvasm__opt"))
}

fn write_man_pages(folder: &Path, definition: Command) -> Result<(), Failure> {
    // A man page has no place for what leads the help.
    let examples = definition.get_before_help().cloned().unwrap_or_default();
    let description = format!("{}.\n\n{examples}", env!("CARGO_PKG_DESCRIPTION"));
    fs::create_dir_all(folder)
        .and_then(|()| clap_mangen::generate_to(definition.long_about(description), folder))
        .map_err(|error| Failure::io("write to", folder, error))
}
