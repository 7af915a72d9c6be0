//! `spirv-opt`.

use std::ffi::OsString;
use std::path::PathBuf;

use super::common::{Outcome, conclude, describe};
use crate::cli::failure::Failure;
use crate::cli::optimize::Job;
use crate::cli::pass_flags;
use crate::source::Form;

/// Optimize a SPIR-V binary. Passes run in the order of their flags, and without a flag none does
#[derive(clap::Args)]
struct Args {
    /// The binary, or - for standard input
    #[arg(default_value = "-")]
    input: PathBuf,

    /// The binary to write, or - for standard output
    #[arg(short, overrides_with = "output")]
    output: PathBuf,
}

pub fn run(name: &'static str, mut args: Vec<OsString>) -> Outcome {
    args.insert(0, "-O0".into());
    let (options, args) = pass_flags::parse::<Args>(name, describe, args)?;
    let job = Job::run(&args.input, Some(&args.output), |_| Form::Binary, &options);
    let status = job.status();
    conclude(Failure(job.messages).report(status))
}
