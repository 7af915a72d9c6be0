//! `spirv-val`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::common::{Outcome, conclude, parse, read_binary_source};
use crate::check;
use crate::cli::failure::{self, Failure};
use crate::cli::input::{Target, files_at};
use crate::cli::rule_flags::RuleFlags;
use crate::cli::status::Status;

/// Validate SPIR-V binaries
#[derive(clap::Args)]
struct Args {
    /// A binary, or a folder of .spv files; - is standard input
    #[arg(default_value = "-")]
    input: PathBuf,

    #[command(flatten)]
    target: Target,

    #[command(flatten)]
    rules: RuleFlags,
}

pub fn run(name: &'static str, args: Vec<OsString>) -> Outcome {
    let args: Args = parse(name, args)?;
    let statuses = files_at(&args.input, &["spv"])?.into_iter().map(|path| failure::conclude(validate(&path, &args)));
    conclude(statuses.fold(Status::Success, Status::max))
}

fn validate(path: &Path, args: &Args) -> Result<(), Failure> {
    let (source, options) = (read_binary_source(path)?, args.rules.options(args.target.env));
    let verdict = source.read(args.target).and_then(|listing| check::check(listing, &options));
    verdict.map_err(|errors| Failure::in_source(&source, &errors))
}
