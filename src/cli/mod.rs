//! The command line: one file for each command, and the plumbing that they share.

mod failure;
mod given;
mod input;
mod jobs;
mod output;
mod panics;
mod pass_flags;
mod progress;
mod response;
mod rule_flags;
mod status;
mod supervisor;
mod usage;
mod walk;

mod assemble;
mod cfg;
mod check;
mod completions;
mod diff;
mod disassemble;
mod equiv;
mod fmt;
mod git_setup;
mod info;
mod link;
mod optimize;
mod reduce;
mod run;
mod show;
mod test;

mod tools;

mod install_links;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::Args as _;

use crate::pipeline::contain_panic;
use failure::Failure;
pub use rule_flags::RuleFlags;
use status::Status;
use tools::Tool;
use usage::{parse, show_usage};

struct Subcommand {
    name: &'static str,
    define: fn(clap::Command) -> clap::Command,
    /// Takes the arguments after the command's name.
    run: fn(Vec<OsString>) -> Status,
    /// How a fault of ours ends it. For a command that compares, 1 would be an answer.
    on_fault: Status,
}

/// The row of a command whose module has `Args` for clap to parse, and `run` to take them.
macro_rules! parsed {
    ($name:literal, $module:ident, $on_fault:ident) => {
        parsed!($name, $module, $on_fault, $module::run)
    };
    ($name:literal, $module:ident, $on_fault:ident, $run:expr) => {
        Subcommand {
            name: $name,
            define: $module::Args::augment_args,
            run: |args| parse($name, args).map_or_else(|error| show_usage(&error), $run),
            on_fault: Status::$on_fault,
        }
    };
}

const SUBCOMMANDS: &[Subcommand] = &[
    parsed!("as", assemble, Failed),
    parsed!("dis", disassemble, Failed),
    parsed!("fmt", fmt, Trouble),
    parsed!("check", check, Failed),
    parsed!("show", show, Failed),
    parsed!("info", info, Failed),
    parsed!("diff", diff, Trouble),
    parsed!("git-setup", git_setup, Failed),
    parsed!("test", test, Trouble),
    Subcommand { name: "link", define: link::define, run: link::run, on_fault: Status::Failed },
    parsed!("run", run, Failed),
    parsed!("equiv", equiv, Trouble),
    parsed!("reduce", reduce, Failed),
    parsed!("cfg", cfg, Failed),
    parsed!("install-links", install_links, Failed),
    parsed!("completions", completions, Failed, |args| completions::run(args, optimize::definition(subcommands()))),
];

/// The definition of every command but the optimizer, for help and completions.
fn subcommands() -> Vec<clap::Command> {
    SUBCOMMANDS.iter().map(|command| (command.define)(clap::Command::new(command.name))).collect()
}

/// Runs the command that the process's arguments ask for.
pub fn main() -> ExitCode {
    ExitCode::from(run_command_line(std::env::args_os()))
}

/// Runs a command inside an interpreter, and gives its exit status. The first of `args` is the script that stands for
/// the program.
pub fn main_of_script(args: Vec<OsString>) -> u8 {
    install_links::SCRIPT.get_or_init(|| args.first().cloned().unwrap_or_default().into());
    run_command_line(args.into_iter())
}

fn run_command_line(mut args: impl DoubleEndedIterator<Item = OsString>) -> u8 {
    if let Some(tool) = args.next().and_then(|path| Tool::called(&path)) {
        return tool.main(args.collect()) as u8;
    }
    let status = match response::expand(args) {
        Ok(args) => dispatch(args),
        Err(failure) => failure.report(Status::Trouble),
    };
    status as u8
}

fn dispatch(mut args: Vec<OsString>) -> Status {
    let Some(command) = SUBCOMMANDS.iter().find(|command| args.first().is_some_and(|first| first == command.name))
    else {
        return guarded(Status::Failed, || optimize::run(args, subcommands));
    };
    args.remove(0);
    guarded(command.on_fault, || (command.run)(args))
}

fn guarded(on_fault: Status, run: impl FnOnce() -> Status) -> Status {
    panics::silence();
    contain_panic(run).unwrap_or_else(|message| Failure::new(message).report(on_fault))
}
