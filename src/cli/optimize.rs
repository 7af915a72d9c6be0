//! `spvasm-opt [PASS FLAGS] INPUT`.

mod batch;

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use super::failure::color_of;
use super::input::{is_standard_stream, read_listing};
use super::jobs::Jobs;
use super::output::{self, Output};
use super::{Failure, PROGRAM, Status, pass_flags, subcommands};
use crate::listing::Listing;
use crate::pipeline::{self, Options, Trace, contain_panic};
use crate::source::{Form, Source};

const EXAMPLES: &str = "\
Examples:
  spvasm-opt shader.spvasm                      Optimize, and print the result as text
  spvasm-opt -Os shader.spv -o small.spv        Optimize for size, from binary to binary
  spvasm-opt shaders/ --out-dir build/          Optimize a folder, on all cores
  spvasm-opt --ssa-rewrite --explain a.spvasm   Run one pass, and see what it did
  spvasm-opt diff old.spv new.spv               Compare two modules, whatever their ids";

const USAGE: &str = "spvasm-opt [FLAGS] <INPUT> [-o <OUTPUT>]
       spvasm-opt [FLAGS] <INPUT>... --out-dir <DIR>
       spvasm-opt <COMMAND> ...";

#[derive(clap::Args)]
struct Args {
    /// A module as text or binary, or - for standard input; with --out-dir, any number of files and folders
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,

    #[command(flatten)]
    output: Output,

    /// Write each input here, under its own name and in its own form
    #[arg(long, value_name = "DIR", conflicts_with = "path")]
    out_dir: Option<PathBuf>,

    #[command(flatten)]
    jobs: Jobs,
}

/// The whole command line, for completions and the man page.
pub fn definition() -> clap::Command {
    describe(pass_flags::with_flags(<Args as clap::Args>::augment_args(clap::Command::new(PROGRAM))))
}

fn describe(command: clap::Command) -> clap::Command {
    command
        .version(env!("CARGO_PKG_VERSION"))
        .about(env!("CARGO_PKG_DESCRIPTION"))
        .before_help(EXAMPLES)
        .help_template("{about}\n\n{before-help}{usage-heading} {usage}\n\n{all-args}{after-help}")
        .after_help("--help also lists the single passes, which run in the order given.")
        .after_long_help("@FILE stands for the arguments in FILE. Exit status: 0 done, 1 bad input, 2 wrong usage.")
        .override_usage(USAGE)
        .subcommands(subcommands())
        .disable_help_subcommand(true)
        .args_conflicts_with_subcommands(true)
        .arg_required_else_help(true)
}

/// `args` are all the arguments after the program's name, with response files expanded.
pub fn run(args: Vec<OsString>) -> Status {
    let (options, args) = match pass_flags::parse::<Args>(PROGRAM, describe, args) {
        Ok(parsed) => parsed,
        Err(status) => return status,
    };
    match (&args.out_dir, &args.inputs[..]) {
        (Some(folder), inputs) => batch::run(inputs, folder, args.output.emit, args.jobs, &options),
        (None, [input]) if !input.is_dir() => {
            let job = Job::run(input, args.output.path.as_deref(), |form| args.output.form(form), &options);
            Failure(job.messages).report(if job.sizes.is_some() { Status::Success } else { Status::Failed })
        }
        (None, inputs) => Failure::new(misplaced_inputs(inputs)).report(Status::Trouble),
    }
}

fn misplaced_inputs(inputs: &[PathBuf]) -> String {
    let Some(first) = inputs.first().filter(|first| !first.exists() && !is_standard_stream(first)) else {
        return "a folder or several inputs need --out-dir DIR".into();
    };
    if subcommands().any(|command| first.as_os_str() == command.get_name()) {
        format!("the command `{}` must be the first argument", first.display())
    } else {
        format!("`{}` is neither a file nor a command; see `{PROGRAM} --help`", first.display())
    }
}

/// What came of one file.
struct Job {
    /// Everything for standard error.
    messages: String,
    /// The bytes read and written, unless it failed.
    sizes: Option<(usize, usize)>,
}

impl Job {
    fn run(input: &Path, output: Option<&Path>, form: impl FnOnce(Form) -> Form, options: &Options) -> Self {
        let mut messages = String::new();
        let work = || {
            let (source, listing) = read_listing(input, options.target())?;
            let listing = optimize(&source, listing, options, &mut messages)?;
            let bytes = form(source.form()).write(&listing, options.settings.max_id_bound);
            let bytes = bytes.map_err(|error| Failure::in_source(&source, &[error]))?;
            output::write(output, &bytes).map(|()| (source.bytes().len(), bytes.len()))
        };
        let outcome = contain_panic(work).unwrap_or_else(|fault| Err(Failure::io("optimize", input, fault)));
        let sizes = outcome.map_err(|Failure(text)| messages += &text).ok();
        Self { messages, sizes }
    }
}

/// Optimizes what was read from `source`, and adds the reports and warnings to `messages`.
fn optimize(source: &Source, listing: Listing, options: &Options, messages: &mut String) -> Result<Listing, Failure> {
    let reread = || source.read(options.target()).expect("it has been read once");
    let mut trace = Trace::new(source.name(), options, || color_of(&io::stderr()));
    let outcome = pipeline::optimize_traced(listing, &reread, options, trace.as_mut());
    messages.extend(trace.map(Trace::finish));
    let optimized = outcome.map_err(|errors| Failure::in_source(source, &errors))?;
    if !optimized.warnings.is_empty() {
        *messages += &Failure::in_source(source, &optimized.warnings).0;
    }
    Ok(optimized.listing)
}
