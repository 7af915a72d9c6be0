//! `spvasm-opt check`.

use std::path::{Path, PathBuf};

use super::input::{MODULE_SUFFIXES, Target, files_at, read_listing};
use super::jobs::Jobs;
use super::{Failure, Status};
use crate::base::Diagnostic;
use crate::check::{self, CheckOptions};

/// Validate modules, as `spirv-val --scalar-block-layout` does
///
/// Prints nothing and exits with 0 when all are valid.
#[derive(clap::Args)]
pub struct Args {
    /// Modules as text or binary, or folders of them; - is standard input
    #[arg(value_name = "INPUT", required = true)]
    inputs: Vec<PathBuf>,

    #[command(flatten)]
    target: Target,

    /// Fail on a module that cannot be checked, because it has an unknown instruction
    #[arg(long)]
    deny_warnings: bool,

    #[command(flatten)]
    jobs: Jobs,

    #[command(flatten)]
    rules: CheckOptions,
}

pub fn run(args: Args) -> Status {
    let (mut status, mut files) = (Status::Success, Vec::new());
    for input in &args.inputs {
        match files_at(input, MODULE_SUFFIXES) {
            Ok(found) => files.extend(found),
            Err(failure) => status = failure.report(Status::Failed),
        }
    }
    let report = |outcome: Result<Option<Failure>, Failure>| match outcome {
        Ok(None) => {}
        Ok(Some(warning)) => _ = warning.report(Status::Success),
        Err(failure) => status = failure.report(Status::Failed),
    };
    args.jobs.run(&files, |path| check_file(path, &args), report);
    status
}

/// Gives a warning if the module could not be checked.
fn check_file(path: &Path, args: &Args) -> Result<Option<Failure>, Failure> {
    let (source, listing) = read_listing(path, args.target)?;
    // Such a module may be valid by a newer grammar than ours.
    if let Some(unknown) = listing.first_unknown().filter(|_| !args.deny_warnings) {
        let warning =
            Diagnostic::warning("the module was not checked, as the grammar does not describe this instruction");
        return Ok(Some(Failure::in_source(&source, &[warning.at(unknown.place)])));
    }
    let options = CheckOptions { target_env: args.target.env, ..args.rules };
    check::check(listing, &options).map(|()| None).map_err(|errors| Failure::in_source(&source, &errors))
}
