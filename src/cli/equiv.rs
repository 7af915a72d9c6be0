//! `spvasm-opt equiv`.

use std::fmt::Write;
use std::path::PathBuf;

use super::given::GivenArgs;
use super::input::{Target, is_standard_stream};
use super::output::print;
use super::run::read_runnable;
use super::{Failure, Status};
use crate::base::Diagnostic;
use crate::equiv::{self, Difference, Doubt, Effort, Evidence, Request, Side, Verdict};
use crate::source::{Color, Source};

/// The most remarks on each module that are shown with their lines.
const REMARKS_SHOWN: usize = 10;

/// Prove or test that B computes what A does
///
/// Tries to prove, for every input and specialization, that B does nothing that A may not do. Failing that, runs each
/// entry point of both modules on seeded inputs, and compares outputs, memory and the order of effects. The first word
/// of the answer is proved, tested, different or undecided.
///
/// An input that is given is fixed, and the others stay free. WORDS are as for `run`.
///
/// Exits with 0 if it is proved, or if the trials reached every store and effect and found no difference, 1 if they
/// found one, 2 if a module cannot be read, and 3 if undecided.
#[derive(clap::Args)]
pub struct Args {
    /// The original, as text or binary; - is standard input
    a: PathBuf,

    /// The module that should behave like it
    b: PathBuf,

    /// Let only a proof count: without one, the answer is different or undecided
    #[arg(long)]
    prove: bool,

    /// Try no proof, for an opinion that does not rest on the prover
    #[arg(long, conflicts_with = "prove")]
    trials_only: bool,

    #[command(flatten)]
    given: GivenArgs,

    /// How many workgroups a compute, task or mesh shader is run with
    #[arg(long, value_name = "N", default_value_t = Effort::DEFAULT.groups, value_parser = clap::value_parser!(u32).range(1..))]
    groups: u32,

    /// Another seed gives other inputs
    #[arg(long, value_name = "N", default_value_t = Effort::DEFAULT.seed)]
    seed: u64,

    /// The budget of all trials together; more steps find rarer differences
    #[arg(long, value_name = "N", default_value_t = Effort::DEFAULT.steps, value_parser = clap::value_parser!(u64).range(1..))]
    max_steps: u64,

    #[command(flatten)]
    target: Target,
}

pub fn run(args: Args) -> Status {
    compare(args).unwrap_or_else(|failure| failure.report(Status::Trouble))
}

fn compare(args: Args) -> Result<Status, Failure> {
    if is_standard_stream(&args.a) && is_standard_stream(&args.b) {
        return Err(Failure::new("only one of A and B can be standard input"));
    }
    let ((source_a, a), (source_b, b)) = (read_runnable(&args.a, args.target)?, read_runnable(&args.b, args.target)?);
    let sources = [&source_a, &source_b];
    args.given.refuse_repeats()?;
    let given = args.given.read()?;
    given.check([&a, &b]).map_err(Failure::new)?;
    let evidence = match (args.prove, args.trials_only) {
        (true, _) => Evidence::Proof,
        (_, true) => Evidence::Trials,
        _ => Evidence::ProofOrTrials,
    };
    let request =
        Request { effort: Effort { seed: args.seed, groups: args.groups, steps: args.max_steps }, given, evidence };
    let (status, text) = match equiv::compare(&a, &b, &request) {
        Verdict::Proved => (Status::Success, "proved: for every input, B does nothing that A may not do\n".to_owned()),
        Verdict::Tested { trials, values } => (
            Status::Success,
            format!("tested: no difference found (trials: {trials}, values compared: {values}); this is not a proof\n"),
        ),
        Verdict::Different(difference) => (Status::Failed, describe_difference(&difference, sources)),
        Verdict::Undecided(doubt) => (Status::Undecided, describe_doubt(&doubt, sources)),
    };
    print(text).map(|()| status)
}

fn describe_difference(difference: &Difference, sources: [&Source; 2]) -> String {
    let mut text = format!("different: {}\n", difference.summary);
    text.extend(Side::BOTH.map(|side| cite(side, sources[side], &difference.sides[side])));
    if !difference.inputs.is_empty() {
        text.push_str("inputs:\n");
        difference.inputs.iter().for_each(|line| _ = writeln!(text, "  {line}"));
    }
    text
}

fn describe_doubt(doubt: &Doubt, sources: [&Source; 2]) -> String {
    let mut text = format!("undecided: {}\n", doubt.summary(["A", "B"]));
    for side in Side::BOTH {
        let remarks = doubt.remarks(side);
        text.extend(remarks.iter().take(REMARKS_SHOWN).map(|remark| cite(side, sources[side], remark)));
        if remarks.len() > REMARKS_SHOWN {
            _ = writeln!(text, "{side:?}: and {} more", remarks.len() - REMARKS_SHOWN);
        }
    }
    text
}

/// A remark about one module, with the line that it is about. It is part of the answer, and no error.
fn cite(side: Side, source: &Source, remark: &Diagnostic) -> String {
    let text = source.render(std::slice::from_ref(remark), Color::Plain);
    format!("{side:?}: {}\n", text.trim_start_matches("error: ").trim_end())
}
