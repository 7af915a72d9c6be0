//! `spvasm-opt dis`.

use std::path::PathBuf;

use clap::builder::PossibleValue;

use super::failure::Failure;
use super::input::{self, Target};
use super::status::Status;
use super::{failure, output};
use crate::listing::Listing;
use crate::source::Source;
use crate::text::{self, Naming, spirv_dis};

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

    /// What ids are called; spirv-dis gives the very text of that tool
    #[arg(long, value_name = "SCHEME", default_value = "stable", conflicts_with = "raw_id")]
    names: Naming,

    #[command(flatten)]
    target: Target,
}

impl clap::ValueEnum for Naming {
    fn value_variants<'a>() -> &'a [Self] {
        &[Self::Stable, Self::SpirvDis]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(match self {
            Self::Stable => PossibleValue::new("stable"),
            Self::SpirvDis => PossibleValue::new("spirv-dis"),
        })
    }
}

pub fn run(args: Args) -> Status {
    failure::conclude(disassemble(&args))
}

fn disassemble(args: &Args) -> Result<(), Failure> {
    let source = input::read_source(&args.input)?;
    let errors = match source.read(args.target) {
        Ok(listing) => return output::write(args.output.as_deref(), &args.text(&source, listing)),
        Err(errors) => errors,
    };
    // A file would look like a result, and might replace a whole one.
    if args.output.as_deref().is_none_or(input::is_standard_stream)
        && let Some(start) = source.intact_start()
    {
        output::print([args.text(&source, start), b"; The binary is damaged here.\n".into()].concat())?;
    }
    Err(Failure::in_source(&source, &errors))
}

impl Args {
    fn text(&self, source: &Source, mut listing: Listing) -> Vec<u8> {
        if self.raw_id {
            listing.show_numbers();
        }
        match self.names {
            Naming::Stable => text::print(&listing),
            Naming::SpirvDis => spirv_dis::print(&listing, source.header_words(&listing)),
        }
    }
}
