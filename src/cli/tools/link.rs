//! `spirv-link`.

use std::ffi::OsString;
use std::path::PathBuf;

use super::common::{Outcome, conclude, parse};
use crate::cli::failure::Failure;
use crate::cli::link::{Allowances, link_files};
use crate::cli::output::Output;
use crate::pipeline::Options;
use crate::source::Form;
use crate::spec::TargetEnv;

/// Link SPIR-V binaries into one
#[derive(clap::Args)]
struct Args {
    /// The binaries
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,

    /// The binary to write, or - for standard output
    #[arg(short, default_value = "out.spv")]
    output: PathBuf,

    #[command(flatten)]
    allowances: Allowances,

    /// Where the result is to run
    #[arg(long, value_name = "ENV")]
    target_env: Option<TargetEnv>,

    /// Check that no id is defined twice, which is always done
    #[arg(long)]
    verify_ids: bool,
}

pub fn run(name: &'static str, args: Vec<OsString>) -> Outcome {
    if args.iter().any(|arg| arg.as_encoded_bytes().starts_with(b"--fnvar-")) {
        return Err(Failure::new("the --fnvar options are refused: function variants cannot be linked").into());
    }
    let args: Args = parse(name, args)?;
    let mut options = Options::parse(["-O0"]).map_err(Failure::new)?;
    options.target_env = args.target_env;
    let output = Output { path: Some(args.output), emit: Some(Form::Binary) };
    conclude(link_files(&args.inputs, args.allowances, &output, &options)?)
}
