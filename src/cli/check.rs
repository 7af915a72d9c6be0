//! `spvasm-opt check`.

mod formats;

use std::path::{Path, PathBuf};

use super::failure::conclude;
use super::input::{MODULE_SUFFIXES, Target, files_at, read_source};
use super::jobs::Jobs;
use super::rule_flags::RuleFlags;
use super::{Failure, Status, output};
use crate::base::limits;
use crate::check;
use formats::Format;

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

    /// How to report: as text on standard error, or for a program on standard output
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,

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
    let mut records = Vec::new();
    let report = |outcome: Result<Vec<String>, Failure>| match outcome {
        Ok(found) if found.is_empty() => {}
        Ok(found) => {
            records.extend(found);
            status = Status::Failed;
        }
        Err(failure) => status = failure.report(Status::Failed),
    };
    args.jobs.run(&files, |path| check_file(path, &args), report);
    let Some(format) = args.format.for_programs() else { return status };
    output::write(None, format.join(&records).as_bytes())
        .map_or_else(|failure| failure.report(Status::Failed), |()| status)
}

fn list_rules() -> String {
    let line = |rule: &check::Rule| {
        let level = format!("{:?}", rule.level).to_lowercase();
        let line = format!("{:40} {level:8} {:6} {}", rule.id, rule.environments, rule.vuid.unwrap_or_default());
        format!("{}\n", line.trim_end())
    };
    check::rules().map(line).collect()
}

/// The violations as records for standard output, or as a failure for standard error.
fn check_file(path: &Path, args: &Args) -> Result<Vec<String>, Failure> {
    let (source, options) = (read_source(path)?, args.rules.options(args.target.env));
    let Err(errors) = source.read(args.target).and_then(|listing| check::check(listing, &options)) else {
        return Ok(Vec::new());
    };
    let format = args.format.for_programs().ok_or_else(|| Failure::in_source(&source, &errors))?;
    let shown = source.explain(&errors[..errors.len().min(limits::ERRORS)]);
    Ok(shown.iter().map(|explained| format.record(&source, explained)).collect())
}
