//! `spirv-as`.

use std::ffi::OsString;
use std::path::PathBuf;

use super::common::{Exit, Outcome, parse};
use crate::base::Diagnostic;
use crate::binary;
use crate::cli::input::read_source;
use crate::cli::output;
use crate::source::{Form, Numbering, ReadOptions};
use crate::spec::TargetEnv;

/// Assemble SPIR-V text into a binary
#[derive(clap::Args)]
struct Args {
    /// The text, or - for standard input
    #[arg(default_value = "-")]
    input: PathBuf,

    /// The binary to write, or - for standard output
    #[arg(short, default_value = "out.spv")]
    output: PathBuf,

    /// Let numeric ids keep their numbers; the others fill the gaps
    #[arg(long)]
    preserve_numeric_ids: bool,

    /// Write the version of SPIR-V that this environment has
    #[arg(long, value_name = "ENV")]
    target_env: Option<TargetEnv>,
}

pub fn run(name: &'static str, args: Vec<OsString>) -> Outcome {
    let args: Args = parse(name, args)?;
    let source = read_source(&args.input)?;
    let numbering = if args.preserve_numeric_ids { Numbering::Kept } else { Numbering::ByFirstMention };
    let words = match source.form() {
        Form::Text => source.assemble_with(ReadOptions { env: args.target_env, ..ReadOptions::ANY }, numbering),
        Form::Binary => Err(vec![Diagnostic::error("this is a binary, and no assembly text")]),
    };
    let words = words.map_err(|errors| Exit::InvalidText.after(&source, &errors))?;
    Ok(output::write(Some(&args.output), &binary::bytes_of(&words))?)
}
