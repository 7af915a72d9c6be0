//! `spvasm-opt show`.

use std::path::{Path, PathBuf};

use super::failure::{Failure, conclude};
use super::input::{Target, read_listing};
use super::output;
use super::status::Status;
use crate::view::View;

/// Print a module as pseudo-code that reads like GLSL
///
/// The text does not depend on the numbers of ids, and hides no change of meaning. It is not meant to be compiled.
#[derive(clap::Args)]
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
    let code = read_view(&args.input, args.target).map(|view| view.code().to_string());
    conclude(code.and_then(|code| output::write(args.output.as_deref(), code.as_bytes())))
}

pub fn read_view(path: &Path, target: Target) -> Result<View, Failure> {
    let (source, listing) = read_listing(path, target)?;
    View::new(listing).map_err(|errors| Failure::in_source(&source, &errors))
}
