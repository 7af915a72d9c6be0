//! The command line: one file for each command, and the plumbing that they share.

mod failure;
mod input;
mod output;
mod response;

mod assemble;
mod cfg;
mod check;
mod completions;
mod diff;
mod disassemble;
mod equiv;
mod fmt;
mod link;
mod optimize;
mod run;
mod test;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{Args as _, FromArgMatches as _};

use failure::Failure;

const PROGRAM: &str = "spvasm-opt";

/// How a run ends. Of several, the greatest counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    /// Done, the same, or passed.
    Success,
    /// Bad input; for the commands that compare, different or failed.
    Failed,
    /// Wrong usage; for the commands that compare, also input that cannot be read.
    Trouble,
    /// `equiv` could not tell.
    Undecided,
}

struct Subcommand {
    name: &'static str,
    define: fn(clap::Command) -> clap::Command,
    run: fn(&clap::ArgMatches) -> Result<Status, clap::Error>,
}

impl Subcommand {
    fn definition(&self) -> clap::Command {
        (self.define)(clap::Command::new(self.name))
    }
}

macro_rules! subcommands {
    ($($name:literal => $module:ident,)*) => {
        &[$(Subcommand {
            name: $name,
            define: $module::Args::augment_args,
            run: |matches| $module::Args::from_arg_matches(matches).map($module::run),
        },)*]
    };
}

const SUBCOMMANDS: &[Subcommand] = subcommands! {
    "as" => assemble,
    "dis" => disassemble,
    "fmt" => fmt,
    "check" => check,
    "diff" => diff,
    "test" => test,
    "link" => link,
    "run" => run,
    "equiv" => equiv,
    "cfg" => cfg,
    "completions" => completions,
};

/// The definition of every command but the optimizer, for help and completions.
fn subcommands() -> impl Iterator<Item = clap::Command> {
    SUBCOMMANDS.iter().map(Subcommand::definition)
}

/// Runs the command that the process's arguments ask for.
pub fn main() -> ExitCode {
    let status = match response::expand(std::env::args_os().skip(1)) {
        Ok(args) => dispatch(args),
        Err(failure) => failure.report(Status::Trouble),
    };
    ExitCode::from(status as u8)
}

/// Defines only the command that runs, since start-up is most of the time that a small shader takes.
fn dispatch(args: Vec<OsString>) -> Status {
    let Some(command) = SUBCOMMANDS.iter().find(|command| args.first().is_some_and(|first| first == command.name))
    else {
        return optimize::run(args);
    };
    let definition = command.definition().bin_name(format!("{PROGRAM} {}", command.name));
    let outcome = definition.try_get_matches_from(args).and_then(|matches| (command.run)(&matches));
    outcome.unwrap_or_else(|error| show_usage(&error))
}

/// Prints what clap has to say: help that was asked for, or a mistake in the arguments.
fn show_usage(error: &clap::Error) -> Status {
    // A closed stream leaves nobody to tell.
    let _ = error.print();
    if error.use_stderr() { Status::Trouble } else { Status::Success }
}
