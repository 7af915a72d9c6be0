//! `spvasm-opt dis`.

use std::path::PathBuf;

use super::failure::Failure;
use super::input::{self, Target};
use super::status::Status;
use super::{failure, output};
use crate::text;

/// Disassemble a binary into canonical text, with stable names
#[derive(clap::Args)]
pub struct Args {
    /// A module, or - for standard input
    input: PathBuf,

    /// The text to write [default: standard output]
    #[arg(short, long)]
    output: Option<PathBuf>,

    /// Show each id as its number in the binary
    #[arg(long)]
    raw_id: bool,

    #[command(flatten)]
    target: Target,
}

pub fn run(args: Args) -> Status {
    failure::conclude(disassemble(&args))
}

fn disassemble(args: &Args) -> Result<(), Failure> {
    let (_, mut listing) = input::read_listing(&args.input, args.target)?;
    if args.raw_id {
        listing.show_numbers();
    }
    output::write(args.output.as_deref(), &text::print(&listing))
}
