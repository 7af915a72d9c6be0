//! `spvasm-opt [PASS FLAGS] INPUT`.

mod batch;
mod job;
mod plan;

use std::ffi::OsString;
use std::path::PathBuf;

use clap::Command;

use super::failure::Failure;
use super::input::is_standard_stream;
use super::jobs::Jobs;
use super::output::Output;
use super::pass_flags;
use super::status::Status;
use super::usage::PROGRAM;
pub use job::Job;
use plan::Destination;

const EXAMPLES: &str = "\
Examples:
  spvasm-opt shader.spvasm                      Optimize, and print the result as text
  spvasm-opt -Os shader.spv -o small.spv        Optimize for size, from binary to binary
  spvasm-opt shaders/ --out-dir build/          Optimize a folder, on all cores
  spvasm-opt --ssa-rewrite --explain a.spvasm   Run one pass, and see what it did
  spvasm-opt diff old.spv new.spv               Compare two modules, whatever their ids";

const USAGE: &str = "spvasm-opt [FLAGS] <INPUT> [-o <OUTPUT>]
       spvasm-opt [FLAGS] <INPUT>... --out-dir <DIR>
       spvasm-opt [FLAGS] <INPUT>... --in-place
       spvasm-opt <COMMAND> ...";

#[derive(clap::Args)]
struct Args {
    /// A module as text or binary, or - for standard input; with --out-dir or --in-place, many files and folders
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,

    #[command(flatten)]
    output: Output,

    /// Write each input here, under its own name and in its own form; no input is overwritten
    #[arg(long, value_name = "DIR", conflicts_with = "path")]
    out_dir: Option<PathBuf>,

    /// Replace each input with its result
    #[arg(long, conflicts_with_all = ["path", "out_dir", "emit"])]
    in_place: bool,

    #[command(flatten)]
    jobs: Jobs,
}

/// The whole command line, for completions and the man page.
pub fn definition(subcommands: Vec<Command>) -> Command {
    describe(pass_flags::with_flags(<Args as clap::Args>::augment_args(Command::new(PROGRAM))), subcommands)
}

fn describe(command: Command, subcommands: Vec<Command>) -> Command {
    command
        .version(env!("CARGO_PKG_VERSION"))
        .about(env!("CARGO_PKG_DESCRIPTION"))
        .before_help(EXAMPLES)
        .help_template("{about}\n\n{before-help}{usage-heading} {usage}\n\n{all-args}{after-help}")
        .after_help("--help also lists the single passes, which run in the order given.")
        .after_long_help(
            "@FILE stands for the arguments in FILE.\nExit status: 0 done, 1 bad input, 2 wrong usage, 3 not verified.",
        )
        .override_usage(USAGE)
        .subcommands(subcommands)
        .disable_help_subcommand(true)
        .args_conflicts_with_subcommands(true)
        .arg_required_else_help(true)
}

/// `args` are all the arguments after the program's name, with response files expanded. `subcommands` is called only
/// for help and messages.
pub fn run(args: Vec<OsString>, subcommands: fn() -> Vec<Command>) -> Status {
    let (options, args) = match pass_flags::parse::<Args>(PROGRAM, |command| describe(command, subcommands()), args) {
        Ok(parsed) => parsed,
        Err(status) => return status,
    };
    match (args.destination(), &args.inputs[..]) {
        (Some(destination), inputs) => batch::run(inputs, destination, args.jobs, &options),
        (None, [input]) if !input.is_dir() => {
            let job = Job::run(input, args.output.path.as_deref(), |form| args.output.form(form), &options);
            let status = job.status();
            Failure(job.messages).report(status)
        }
        (None, inputs) => Failure::new(misplaced_inputs(inputs, &subcommands())).report(Status::Trouble),
    }
}

impl Args {
    /// Where the results go, if this is a batch.
    fn destination(&self) -> Option<Destination<'_>> {
        let folder = self.out_dir.as_deref().map(|path| Destination::Folder { path, emit: self.output.emit });
        folder.or(self.in_place.then_some(Destination::InPlace))
    }
}

fn misplaced_inputs(inputs: &[PathBuf], subcommands: &[Command]) -> String {
    let Some(first) = inputs.first().filter(|first| !first.exists() && !is_standard_stream(first)) else {
        return "a folder or several inputs need --out-dir DIR or --in-place".into();
    };
    if subcommands.iter().any(|command| first.as_os_str() == command.get_name()) {
        format!("the command `{}` must be the first argument", first.display())
    } else {
        format!("`{}` is neither a file nor a command; see `{PROGRAM} --help`", first.display())
    }
}
