//! Parsing a command's arguments, and saying what is wrong with them.

use std::ffi::OsString;

use super::status::Status;

pub const PROGRAM: &str = "spvasm-opt";

/// Defines only the command that runs, since start-up is most of the time that a small shader takes.
pub fn parse<A: clap::Args>(name: &'static str, args: Vec<OsString>) -> Result<A, clap::Error> {
    let command = clap::Command::new(name).bin_name(format!("{PROGRAM} {name}")).no_binary_name(true);
    A::from_arg_matches(&A::augment_args(command).try_get_matches_from(args)?)
}

/// Prints what clap has to say: help that was asked for, or a mistake in the arguments.
pub fn show_usage(error: &clap::Error) -> Status {
    // A closed stream leaves nobody to tell.
    let _ = error.print();
    if error.use_stderr() { Status::Trouble } else { Status::Success }
}
