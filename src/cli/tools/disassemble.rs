//! `spirv-dis`.

use std::ffi::OsString;
use std::path::PathBuf;

use super::common::{ColorFlags, Exit, Outcome, parse, read_binary_source};
use crate::base::Diagnostic;
use crate::cli::input::is_standard_stream;
use crate::cli::output;
use crate::listing::Listing;
use crate::source::{ReadOptions, Source};
use crate::spec::Op;
use crate::text::spirv_dis::{self, SpirvDisStyle};

/// Disassemble a SPIR-V binary
#[derive(clap::Args)]
struct Args {
    /// The binary, or its words or bytes in hex; - is standard input
    #[arg(default_value = "-")]
    input: PathBuf,

    /// The text to write, or - for standard output
    #[arg(short, default_value = "-")]
    output: PathBuf,

    #[command(flatten)]
    color: ColorFlags,

    /// Start each instruction in the first column
    #[arg(long)]
    no_indent: bool,

    /// Leave out the comments that state the binary's header
    #[arg(long)]
    no_header: bool,

    /// Show each id as its number
    #[arg(long)]
    raw_id: bool,

    /// Indent blocks by how deep they are in structured control flow
    #[arg(long)]
    nested_indent: bool,

    /// Print blocks in the order of structured control flow
    #[arg(long)]
    reorder_blocks: bool,

    /// Give each instruction's offset in bytes
    #[arg(long)]
    offsets: bool,

    /// Add headings, and repeat an id's decorations where it is defined
    #[arg(long)]
    comment: bool,

    /// Print an instruction that the grammar lacks as OpUnknown, instead of failing
    #[arg(long)]
    handle_unknown_opcodes: bool,
}

pub fn run(name: &'static str, args: Vec<OsString>) -> Outcome {
    let args: Args = parse(name, args)?;
    let source = read_binary_source(&args.input)?;
    let (intact, errors) = match source.read(ReadOptions::ANY) {
        Err(errors) => (source.intact_start(), errors),
        Ok(mut listing) => match listing.insts.iter().position(|inst| inst.op == Op::Unknown) {
            Some(at) if !args.handle_unknown_opcodes => {
                let error = Diagnostic::error("the grammar lacks this instruction").at(listing.insts[at].place);
                listing.insts.truncate(at);
                (Some(listing), vec![error.with_help("--handle-unknown-opcodes prints its words")])
            }
            _ => return Ok(output::write(Some(&args.output), &args.text(&source, &listing))?),
        },
    };
    if let Some(intact) = intact.filter(|_| is_standard_stream(&args.output)) {
        output::print(args.text(&source, &intact))?;
    }
    Err(Exit::InvalidBinary.after(&source, &errors))
}

impl Args {
    fn text(&self, source: &Source, listing: &Listing) -> Vec<u8> {
        let style = SpirvDisStyle {
            no_header: self.no_header,
            no_indent: self.no_indent,
            raw_id: self.raw_id,
            nested_indent: self.nested_indent,
            reorder_blocks: self.reorder_blocks,
            offsets: self.offsets,
            comment: self.comment,
            color: self.color.is_on() && is_standard_stream(&self.output),
        };
        spirv_dis::print_styled(listing, source.header_words(listing), style)
    }
}
