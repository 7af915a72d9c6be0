//! `spvasm-opt check`.

use std::path::{Path, PathBuf};

use super::failure::conclude;
use super::input::{MODULE_SUFFIXES, Target, files_at, read_listing};
use super::jobs::Jobs;
use super::rule_flags::RuleFlags;
use super::{Failure, Status, output};
use crate::check;

/// Validate modules, as `spirv-val` does
///
/// Prints nothing and exits with 0 when all are valid.
#[derive(clap::Args)]
pub struct Args {
    /// Modules as text or binary, or folders of them; - is standard input
    #[arg(value_name = "INPUT", default_value = "-")]
    inputs: Vec<PathBuf>,

    #[command(flatten)]
    target: Target,

    /// Print the id, level, environments and VUID of each rule, and check nothing
    #[arg(long, exclusive = true)]
    list_rules: bool,

    #[command(flatten)]
    jobs: Jobs,

    #[command(flatten)]
    rules: RuleFlags,
}

pub fn run(args: Args) -> Status {
    if args.list_rules {
        return conclude(output::write(None, list_rules().as_bytes()));
    }
    let (mut status, mut files) = (Status::Success, Vec::new());
    for input in &args.inputs {
        match files_at(input, MODULE_SUFFIXES) {
            Ok(found) => files.extend(found),
            Err(failure) => status = failure.report(Status::Failed),
        }
    }
    let report = |outcome: Result<(), Failure>| {
        if let Err(failure) = outcome {
            status = failure.report(Status::Failed);
        }
    };
    args.jobs.run(&files, |path| check_file(path, &args), report);
    status
}

fn list_rules() -> String {
    let line = |rule: &check::Rule| {
        let level = format!("{:?}", rule.level).to_lowercase();
        let line = format!("{:40} {level:8} {:6} {}", rule.id, rule.environments, rule.vuid.unwrap_or_default());
        format!("{}\n", line.trim_end())
    };
    check::rules().map(line).collect()
}

fn check_file(path: &Path, args: &Args) -> Result<(), Failure> {
    let (source, listing) = read_listing(path, args.target)?;
    let options = args.rules.options(args.target.env);
    check::check(listing, &options).map_err(|errors| Failure::in_source(&source, &errors))
}
