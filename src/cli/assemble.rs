//! `spvasm-opt as`.

use std::path::PathBuf;

use super::failure::Failure;
use super::input::{self, Target};
use super::status::Status;
use super::{failure, output};
use crate::binary;

/// Assemble text into a binary
///
/// Numeric ids keep their numbers, and the others fill the gaps. Only the syntax is checked. --target-env overrides the
/// version in the text's header.
#[derive(clap::Args)]
pub struct Args {
    /// Assembly text, or - for standard input
    input: PathBuf,

    /// The binary to write, or - for standard output
    #[arg(short, long)]
    output: PathBuf,

    /// Accepted as spirv-as spells it; numeric ids always keep their numbers
    #[arg(long, hide_short_help = true)]
    preserve_numeric_ids: bool,

    #[command(flatten)]
    target: Target,
}

pub fn run(args: Args) -> Status {
    failure::conclude(assemble(&args))
}

fn assemble(args: &Args) -> Result<(), Failure> {
    let source = input::read_source(&args.input)?;
    let words = source.assemble(args.target).map_err(|errors| Failure::in_source(&source, &errors))?;
    output::write(Some(&args.output), &binary::bytes_of(&words))
}
