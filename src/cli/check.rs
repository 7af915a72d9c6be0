//! `spvasm-opt check`.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::failure::warn;
use super::input::{Target, files_below, read_listing};
use super::{Failure, Status};
use crate::base::Diagnostic;
use crate::verify::{self, CheckOptions};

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
    rules: CheckOptions,
}

pub fn run(args: Args) -> Status {
    let mut failures = Vec::new();
    let mut files = Vec::new();
    for input in &args.inputs {
        match modules_at(input) {
            Ok(found) => files.extend(found),
            Err(failure) => failures.push(failure),
        }
    }
    let failure_of = |path: &PathBuf| check_file(path, &args).err();
    // One file is not worth starting threads for.
    match files.as_slice() {
        [file] => failures.extend(failure_of(file)),
        _ => failures.par_extend(files.par_iter().filter_map(failure_of)),
    }
    failures.into_iter().fold(Status::Success, |_, failure| failure.report(Status::Failed))
}

fn modules_at(input: &Path) -> Result<Vec<PathBuf>, Failure> {
    if !input.is_dir() {
        return Ok(vec![input.to_owned()]);
    }
    let files = files_below(input, &["spv", "spvasm"])?;
    if files.is_empty() {
        Err(Failure::new(format_args!("no .spv or .spvasm file in {}", input.display())))
    } else {
        Ok(files)
    }
}

fn check_file(path: &Path, args: &Args) -> Result<(), Failure> {
    let (source, listing) = read_listing(path, args.target)?;
    // Such a module may be valid by a newer grammar than ours.
    if let Some(unknown) = listing.first_unknown().filter(|_| !args.deny_warnings) {
        let warning =
            Diagnostic::warning("the module was not checked, as the grammar does not describe this instruction");
        warn(&source, &[warning.at(unknown.place)]);
        return Ok(());
    }
    let options = CheckOptions { target_env: args.target.env, ..args.rules };
    verify::check(listing, &options).map_err(|errors| Failure::in_source(&source, &errors))
}
