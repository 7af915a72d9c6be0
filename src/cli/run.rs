//! `spvasm-opt run`.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use super::failure::{conclude, warn};
use super::given::{GivenArgs, parse_number};
use super::input::{Target, read_listing};
use super::output::print;
use super::{Failure, Status};
use crate::equiv::{self, Given};
use crate::exec::{self, Launch};
use crate::ir::Module;
use crate::source::Source;

/// Run a compute shader on the CPU, and print its buffers
///
/// WORDS is a list of 32-bit words such as 7,-1,0xff,2.5 in which 0*64 repeats a word, or @FILE for the bytes of a
/// file. Each buffer is printed as `SET:BINDING = 1 2 3`, in decimal words.
#[derive(clap::Args)]
pub struct Args {
    /// A module as text or binary; - is standard input
    input: PathBuf,

    #[command(flatten)]
    given: GivenArgs,

    /// How many workgroups to dispatch
    #[arg(long, value_name = "X[,Y[,Z]]", default_value = "1", value_parser = parse_groups)]
    groups: [u32; 3],

    /// The entry point [default: the first compute one]
    #[arg(long, value_name = "NAME")]
    entry: Option<String>,

    /// Invocations in a subgroup
    #[arg(long, value_name = "N", default_value_t = Launch::SUBGROUP_SIZE, value_parser = parse_subgroup_size)]
    subgroup_size: u32,

    /// Give up after this many steps
    #[arg(long, value_name = "N", default_value_t = Launch::STEPS)]
    max_steps: u64,

    #[command(flatten)]
    target: Target,
}

pub fn run(args: Args) -> Status {
    match args.given.refuse_repeats() {
        Ok(()) => conclude(dispatch(args)),
        Err(failure) => failure.report(Status::Trouble),
    }
}

fn dispatch(args: Args) -> Result<(), Failure> {
    let (source, module) = read_runnable(&args.input, args.target)?;
    let bindings: Vec<_> = args.given.bindings().collect();
    let Given { specialization, mut buffers } = args.given.read()?;
    let Args { entry, groups, subgroup_size, max_steps: steps, .. } = args;
    let launch = Launch { entry, groups, subgroup_size, specialization, steps };
    warn(&source, &exec::run(&module, &launch, &mut buffers).map_err(|error| Failure::in_source(&source, &[error]))?);

    let mut text = String::new();
    for (at, buffer) in bindings.iter().zip(&buffers) {
        _ = write!(text, "{at} =");
        buffer.words.iter().for_each(|word| _ = write!(text, " {word}"));
        text.push('\n');
    }
    print(text)
}

pub(super) fn read_runnable(path: &Path, target: Target) -> Result<(Source, Module), Failure> {
    let (source, listing) = read_listing(path, target)?;
    match equiv::runnable(listing) {
        Ok(module) => Ok((source, module)),
        Err(errors) => Err(Failure::in_source(&source, &errors)),
    }
}

fn parse_groups(text: &str) -> Result<[u32; 3], String> {
    let (mut groups, mut counts) = ([1; 3], text.split(','));
    for (group, count) in groups.iter_mut().zip(&mut counts) {
        *group = parse_number(count)?;
    }
    if counts.next().is_none() && !groups.contains(&0) {
        Ok(groups)
    } else {
        Err("expected one to three counts, none of them 0".to_owned())
    }
}

fn parse_subgroup_size(text: &str) -> Result<u32, String> {
    let size = parse_number(text)?;
    if size.is_power_of_two() && size <= 128 {
        Ok(size)
    } else {
        Err("expected a power of two from 1 to 128".to_owned())
    }
}
