//! `spvasm-opt cfg`.

mod dot;

use std::path::PathBuf;

use super::failure::{Failure, conclude};
use super::input::{Target, read_listing};
use super::output;
use super::status::Status;
use crate::ir::Module;
use crate::text::Names;

/// Draw the control flow, as Graphviz dot
#[derive(clap::Args)]
#[command(after_help = "Example:\n  spvasm-opt cfg shader.spv | dot -Tsvg -o shader.svg")]
pub struct Args {
    /// A module as text or binary, or - for standard input
    input: PathBuf,

    /// Write here [default: standard output]
    #[arg(short, long)]
    output: Option<PathBuf>,

    #[command(flatten)]
    target: Target,
}

pub fn run(args: Args) -> Status {
    conclude(draw(&args))
}

fn draw(args: &Args) -> Result<(), Failure> {
    let (source, listing) = read_listing(&args.input, args.target)?;
    let names = Names::of(&listing);
    let module = Module::lower(listing).map_err(|errors| Failure::in_source(&source, &errors))?;
    let drawing = dot::draw(&module, &names).map_err(|error| Failure::in_source(&source, &[error]))?;
    output::write(args.output.as_deref(), drawing.as_bytes())
}
