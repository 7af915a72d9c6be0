//! `spvasm-opt info`.

use std::path::{Path, PathBuf};

use super::failure::Failure;
use super::input::{MODULE_SUFFIXES, Target, files_at, name_of};
use super::jobs::Jobs;
use super::output;
use super::show::read_view;
use super::status::Status;
use crate::view::{Costs, comma_separated, one_line};

/// List the interface of modules, and count their instructions
///
/// Shows entry points, workgroup sizes, inputs and outputs, bindings, the layouts of blocks, push and specialization
/// constants, capabilities, and how many instructions there are of each kind.
#[derive(clap::Args)]
pub struct Args {
    /// Modules as text or binary, or folders of them; - is standard input
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,

    /// Print one JSON array, with an object for each module
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    target: Target,

    #[command(flatten)]
    jobs: Jobs,
}

/// A module that cannot be read does not stop the others.
pub fn run(args: Args) -> Status {
    let (mut status, mut files, mut reports) = (Status::Success, Vec::new(), Vec::new());
    for input in &args.inputs {
        match files_at(input, MODULE_SUFFIXES) {
            Ok(found) => files.extend(found),
            Err(failure) => status = failure.report(Status::Failed),
        }
    }
    let collect = |outcome: Result<String, Failure>| match outcome {
        Ok(report) => reports.push(report),
        Err(failure) => status = failure.report(Status::Failed),
    };
    args.jobs.run(&files, |path| report(path, &args), collect);
    let text = if args.json { format!("[\n{}\n]\n", reports.join(",\n")) } else { reports.join("\n") };
    output::print(text).map_or_else(|failure| failure.report(Status::Failed), |()| status)
}

fn report(path: &Path, args: &Args) -> Result<String, Failure> {
    let (name, view) = (name_of(path), read_view(path, args.target)?);
    Ok(if args.json {
        view.json(&name)
    } else {
        format!("{}: {}{}", one_line(&name), view.interface(), costs(view.costs()))
    })
}

fn costs(costs: &Costs) -> String {
    let kinds = comma_separated(costs.by_kind.iter().map(|(kind, count)| format!("{kind} {count}")));
    let kinds = if kinds.is_empty() { kinds } else { format!(" ({kinds})") };
    format!("functions: {}\nloops: {}\ninstructions: {}{kinds}\n", costs.functions, costs.loops, costs.instructions())
}
