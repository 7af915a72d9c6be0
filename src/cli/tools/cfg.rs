//! `spirv-cfg`: a graph with a node for each block, which is known by its number.

use std::ffi::OsString;
use std::fmt::Write;
use std::path::PathBuf;

use super::common::{Outcome, parse, read_binary};
use crate::base::Id;
use crate::cli::output;
use crate::listing::{Listing, Operands};
use crate::spec::Op;
use crate::text::spirv_dis::friendly_names;

/// The styles of the edges to a merge instruction's operands.
const DECLARED_EDGES: [(&str, &str); 2] = [("merge", "dashed"), ("continue", "dotted")];

/// Draw the control flow of a SPIR-V binary, as Graphviz dot
#[derive(clap::Args)]
struct Args {
    /// The binary, or - for standard input
    #[arg(default_value = "-")]
    input: PathBuf,

    /// The graph to write, or - for standard output
    #[arg(short, default_value = "-")]
    output: PathBuf,
}

pub fn run(name: &'static str, args: Vec<OsString>) -> Outcome {
    let args: Args = parse(name, args)?;
    let (_, listing) = read_binary(&args.input)?;
    let mut dot = String::new();
    draw(&listing, &mut dot).expect("a string takes any text");
    Ok(output::write(Some(&args.output), dot.as_bytes())?)
}

fn draw(listing: &Listing, dot: &mut String) -> std::fmt::Result {
    writeln!(dot, "digraph {{")?;
    for (kind, style) in DECLARED_EDGES {
        writeln!(dot, "legend_{kind}_src [shape=plaintext, label=\"\"];")?;
        writeln!(dot, "legend_{kind}_dest [shape=plaintext, label=\"\"];")?;
        writeln!(dot, "legend_{kind}_src -> legend_{kind}_dest [label=\" {kind}\",style={style}];")?;
    }
    let names = friendly_names(listing);
    let number = |id: Id| listing.labels.number(id).unwrap_or_default();
    let (mut entered, mut block, mut declared) = (None, 0, &[][..]);
    for inst in &listing.insts {
        match (inst.op, inst.result) {
            (Op::Function, function) => entered = function,
            (Op::Label, Some(label)) => {
                (block, declared) = (number(label), &[]);
                write!(dot, "{block} [label=\"{}", names.get(label))?;
                match entered.take() {
                    Some(function) => writeln!(dot, "\nFn {} entry\", shape=box];", names.get(function))?,
                    None => writeln!(dot, "\"];")?,
                }
            }
            (op, _) if op.is_merge() => declared = listing.operands(inst),
            (op, _) if op.is_branch() => {
                for target in listing.targets(inst) {
                    writeln!(dot, "{block} -> {};", number(target))?;
                }
                for (target, (_, style)) in declared.ids().zip(DECLARED_EDGES) {
                    writeln!(dot, "{block} -> {} [style={style}];", number(target))?;
                }
            }
            _ => {}
        }
    }
    writeln!(dot, "}}")
}
