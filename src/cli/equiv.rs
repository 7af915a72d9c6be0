//! `spvasm-opt equiv`.

use std::fmt::Write;
use std::path::PathBuf;

use super::input::{Target, is_standard_stream};
use super::output::print;
use super::run::read_runnable;
use super::{Failure, Status};
use crate::base::Diagnostic;
use crate::exec::{Baseline, Difference, Effort, Verdict};
use crate::source::{Color, Source};

/// Test whether B computes what A does, on seeded inputs
///
/// Runs each entry point of both modules, of any stage, and compares outputs, memory and the order of effects. Where
/// A's result is undefined, B may give anything. It is a test, not a proof.
///
/// Exits with 0 if no difference was found, 1 if one was, 2 if a module cannot be read, and 3 if undecided.
#[derive(clap::Args)]
pub struct Args {
    /// The original, as text or binary; - is standard input
    a: PathBuf,

    /// The module that should behave like it
    b: PathBuf,

    /// How many workgroups a compute, task or mesh shader is run with
    #[arg(long, value_name = "N", default_value_t = Effort::THOROUGH.groups, value_parser = clap::value_parser!(u32).range(1..))]
    groups: u32,

    /// Another seed gives other inputs
    #[arg(long, value_name = "N", default_value_t = Effort::THOROUGH.seed)]
    seed: u64,

    #[command(flatten)]
    target: Target,
}

pub fn run(args: Args) -> Status {
    compare(&args).unwrap_or_else(|failure| failure.report(Status::Trouble))
}

fn compare(args: &Args) -> Result<Status, Failure> {
    if is_standard_stream(&args.a) && is_standard_stream(&args.b) {
        return Err(Failure::new("only one of A and B can be standard input"));
    }
    let ((source_a, a), (source_b, b)) = (read_runnable(&args.a, args.target)?, read_runnable(&args.b, args.target)?);
    let mut effort = Effort::THOROUGH;
    (effort.seed, effort.groups) = (args.seed, args.groups);
    let undecided =
        |why: &str, side, source, stop| (Status::Undecided, format!("undecided: {why}\n{}", cite(side, source, &stop)));
    let (status, text) = match Baseline::new(&a, effort).compare(&b) {
        Verdict::Same { trials, values } => (
            Status::Success,
            format!("no difference found (trials: {trials}, values compared: {values}); this is a test, not a proof\n"),
        ),
        Verdict::Different(difference) => (Status::Failed, describe(&difference, [&source_a, &source_b])),
        Verdict::NoBaseline(stop) => undecided("no input brought A to a defined end", "A", &source_a, stop),
        Verdict::Unfinished(stop) => undecided("B runs far longer than A, and may never end", "B", &source_b, stop),
        Verdict::Unable(stop) => undecided("B cannot be run", "B", &source_b, stop),
    };
    print(text).map(|()| status)
}

fn describe(difference: &Difference, sources: [&Source; 2]) -> String {
    let mut text = format!("different: {}\n", difference.summary);
    text += &cite("A", sources[0], &difference.sides[0]);
    text += &cite("B", sources[1], &difference.sides[1]);
    if !difference.inputs.is_empty() {
        text.push_str("inputs:\n");
        difference.inputs.iter().for_each(|line| _ = writeln!(text, "  {line}"));
    }
    text
}

/// A remark about the module `side`, with the line that it is about. It is part of the answer, and no error.
fn cite(side: &str, source: &Source, remark: &Diagnostic) -> String {
    let text = source.render(std::slice::from_ref(remark), Color::Plain);
    format!("{side}: {}\n", text.trim_start_matches("error: ").trim_end())
}
