//! `spirv-reduce`.

use std::ffi::OsString;
use std::path::PathBuf;

use super::common::{Outcome, conclude, parse};
use crate::base::limits;
use crate::cli::input::Target;
use crate::cli::jobs::Jobs;
use crate::cli::output::Output;
use crate::cli::reduce;
use crate::cli::rule_flags::RuleFlags;
use crate::source::Form;

/// Shrink a SPIR-V binary while a test still exits with 0 on it
#[derive(clap::Args)]
struct Args {
    /// The binary
    input: PathBuf,

    /// The test and its arguments; the file of a candidate is added to them
    #[arg(required = true, value_name = "TEST")]
    test: Vec<String>,

    /// The binary to write
    #[arg(short)]
    output: PathBuf,

    /// Stop after N tries
    #[arg(long, value_name = "N", default_value_t = 2500)]
    step_limit: usize,

    /// Change only the function with this id; 0 stands for all
    #[arg(long, value_name = "ID", default_value_t = 0)]
    target_function: u32,

    /// Keep the candidates, as PREFIX0001.spv and so on
    #[arg(long, value_name = "PREFIX")]
    temp_file_prefix: Option<OsString>,

    /// Fail rather than test an invalid candidate; none is ever tested
    #[arg(long)]
    fail_on_validation_error: bool,

    #[command(flatten)]
    rules: RuleFlags,
}

pub fn run(name: &'static str, args: Vec<OsString>) -> Outcome {
    let args: Args = parse(name, args)?;
    conclude(reduce::run(reduce::Args {
        input: args.input,
        output: Output { path: Some(args.output), emit: Some(Form::Binary) },
        fails_with: None,
        timeout: u32::MAX,
        skip_validation: false,
        max_tries: Some(args.step_limit),
        function: (args.target_function != 0).then(|| args.target_function.to_string()),
        keep_candidates: args.temp_file_prefix,
        command: args.test.into_iter().chain(["{}".into()]).collect(),
        // Tests that were written for that tool may share their temporary files.
        jobs: Jobs::ONE,
        target: Target { env: None, max_id_bound: limits::ID_BOUND },
        rules: args.rules,
    }))
}
