//! What the tools have in common: their exit statuses, and how they read arguments and binaries.

use std::ffi::OsString;
use std::path::Path;

use clap::{Arg, ArgAction, Command};

use crate::base::Diagnostic;
use crate::cli::failure::Failure;
use crate::cli::input::read_source;
use crate::cli::status::Status;
use crate::cli::usage::show_usage;
use crate::listing::Listing;
use crate::source::{Color, Form, ReadOptions, Source};

/// The exit statuses of SPIRV-Tools. The last two are error codes of its library, as a byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Success = 0,
    /// Wrong usage too.
    Failed = 1,
    InvalidText = 251,
    InvalidBinary = 252,
}

/// The error ends the run early. All that there is to say has been printed by then.
pub type Outcome<T = ()> = Result<T, Exit>;

impl From<Status> for Exit {
    fn from(status: Status) -> Self {
        if status == Status::Success { Self::Success } else { Self::Failed }
    }
}

impl From<Failure> for Exit {
    fn from(failure: Failure) -> Self {
        failure.report(Status::Failed).into()
    }
}

impl Exit {
    /// Prints `errors`, and is the status to end with.
    pub fn after(self, source: &Source, errors: &[Diagnostic]) -> Self {
        Failure::in_source(source, errors).report(Status::Failed);
        self
    }
}

/// The outcome of work that one of our own commands has done.
pub fn conclude(status: Status) -> Outcome {
    if status == Status::Success { Ok(()) } else { Err(status.into()) }
}

/// Adds what holds for each tool: a flag may be repeated, and `--version` is answered before the rest is read.
pub fn describe(command: Command) -> Command {
    let version = Arg::new("version").long("version").action(ArgAction::SetTrue).help("Print the version");
    command.arg(version).args_override_self(true).after_help("This is spvasm-opt, in place of SPIRV-Tools.")
}

pub fn parse<A: clap::Args>(name: &'static str, args: Vec<OsString>) -> Outcome<A> {
    let command = describe(A::augment_args(Command::new(name).bin_name(name).no_binary_name(true)));
    let parsed = command.try_get_matches_from(args).and_then(|matches| A::from_arg_matches(&matches));
    parsed.map_err(|error| show_usage(&error).into())
}

/// Text is refused: a build that passes it here would go on to hand it to a driver.
pub fn read_binary_source(path: &Path) -> Result<Source, Failure> {
    let source = read_source(path)?;
    match source.form() {
        Form::Binary => Ok(source),
        Form::Text => Err(Failure::new(format_args!("{} does not start with SPIR-V's magic number", source.name()))),
    }
}

/// For the tools that only print a binary.
pub fn read_binary(path: &Path) -> Outcome<(Source, Listing)> {
    let source = read_binary_source(path)?;
    let listing = source.read(ReadOptions::ANY).map_err(|errors| Exit::InvalidBinary.after(&source, &errors))?;
    Ok((source, listing))
}

#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct ColorFlags {
    /// Use colour on standard output, even if that is no terminal
    #[arg(long)]
    color: bool,

    /// Use no colour, even with --color
    #[arg(long)]
    no_color: bool,
}

impl ColorFlags {
    pub fn is_on(&self) -> bool {
        !self.no_color && (self.color || crate::cli::failure::color_of(&std::io::stdout()) == Color::Ansi)
    }
}
