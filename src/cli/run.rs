//! `spvasm-opt run`.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use super::failure::{conclude, warn};
use super::input::{Target, read_bytes, read_listing};
use super::output::print;
use super::{Failure, Status};
use crate::check::{self, CheckOptions};
use crate::eval::Scalar;
use crate::exec::{self, Buffer, Launch, Literal, Resource};
use crate::ir::Module;
use crate::source::Source;

/// The most words that a list may spell out or repeat.
const LIST_WORDS: usize = 1 << 24;

/// Run a compute shader on the CPU, and print its buffers
///
/// WORDS is a list of 32-bit words such as 7,-1,0xff,2.5 in which 0*64 repeats a word, or @FILE for the bytes of a
/// file. Each buffer is printed as `SET:BINDING = 1 2 3`, in decimal words.
#[derive(clap::Args)]
pub struct Args {
    /// A module as text or binary; - is standard input
    input: PathBuf,

    /// The contents of a buffer; SET:BINDING[N] is one of an array
    #[arg(long = "buffer", value_name = "SET:BINDING=WORDS", value_parser = parse_buffer)]
    buffers: Vec<(Binding, Contents)>,

    /// The push constants; from a file, as --push=@FILE in one word
    #[arg(long, value_name = "WORDS", value_parser = parse_contents, allow_hyphen_values = true)]
    push: Option<Contents>,

    /// The value of a specialization constant
    #[arg(long = "spec", value_name = "ID=VALUE", value_parser = parse_spec)]
    specialization: Vec<(u32, Literal)>,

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

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Binding {
    set: u32,
    binding: u32,
    element: Option<u32>,
}

impl std::fmt::Display for Binding {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}:{}", self.set, self.binding)?;
        self.element.map_or(Ok(()), |element| write!(f, "[{element}]"))
    }
}

#[derive(Clone, Debug)]
enum Contents {
    Words(Vec<u32>),
    File(PathBuf),
}

impl Contents {
    fn into_words(self) -> Result<Vec<u32>, Failure> {
        let path = match self {
            Self::Words(words) => return Ok(words),
            Self::File(path) => path,
        };
        match read_bytes(&path)?.as_chunks() {
            (words, []) => Ok(words.iter().copied().map(u32::from_le_bytes).collect()),
            _ => Err(Failure::io("use", &path, "its size is not a multiple of 4 bytes")),
        }
    }
}

pub fn run(args: Args) -> Status {
    let mut bindings: Vec<_> =
        args.buffers.iter().map(|(at, _)| Binding { element: at.element.filter(|&n| n > 0), ..*at }).collect();
    bindings.sort();
    match bindings.windows(2).find(|pair| pair[0] == pair[1]) {
        Some(pair) => Failure::new(format_args!("buffer {} is given twice", pair[0])).report(Status::Trouble),
        None => conclude(dispatch(args)),
    }
}

fn dispatch(args: Args) -> Result<(), Failure> {
    let (source, module) = read_runnable(&args.input, args.target)?;
    let (mut bindings, mut buffers) = (Vec::new(), Vec::new());
    for (at @ Binding { set, binding, element }, contents) in args.buffers {
        let resource = Resource::Descriptor { set, binding };
        buffers.push(Buffer { resource, element: element.unwrap_or(0), words: contents.into_words()? });
        bindings.push(at);
    }
    if let Some(contents) = args.push {
        buffers.push(Buffer { resource: Resource::PushConstants, element: 0, words: contents.into_words()? });
    }

    let Args { entry, groups, subgroup_size, specialization, max_steps: steps, .. } = args;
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

/// Reads a module, and refuses it if it is too broken to mean anything. HLSL that needs legalizing does mean something.
pub(super) fn read_runnable(path: &Path, target: Target) -> Result<(Source, Module), Failure> {
    let (source, listing) = read_listing(path, target)?;
    let options = CheckOptions { before_hlsl_legalization: true, ..CheckOptions::default() };
    match Module::lower(listing).and_then(|module| check::safety_net(&module, &options).map(|()| module)) {
        Ok(module) => Ok((source, module)),
        Err(errors) => Err(Failure::in_source(&source, &errors)),
    }
}

fn parse_number(text: &str) -> Result<u32, String> {
    text.trim().parse().map_err(|_| format!("`{text}` is not a number from 0 to {}", u32::MAX))
}

fn parse_buffer(text: &str) -> Result<(Binding, Contents), String> {
    const FORM: &str = "expected SET:BINDING=WORDS, such as 0:0=1,2,3";
    let (place, contents) = text.split_once('=').ok_or(FORM)?;
    let (set, binding) = place.split_once(':').ok_or(FORM)?;
    let (binding, element) = match binding.strip_suffix(']').and_then(|rest| rest.split_once('[')) {
        Some((binding, element)) => (binding, Some(parse_number(element)?)),
        None => (binding, None),
    };
    Ok((Binding { set: parse_number(set)?, binding: parse_number(binding)?, element }, parse_contents(contents)?))
}

fn parse_contents(text: &str) -> Result<Contents, String> {
    if let Some(path) = text.strip_prefix('@') {
        return Ok(Contents::File(path.into()));
    }
    let mut words = Vec::new();
    for item in text.split(',').flat_map(str::split_whitespace) {
        let (value, count) = item.split_once('*').unwrap_or((item, "1"));
        let (literal, count) = (value.parse::<Literal>()?, parse_number(count)? as usize);
        let scalar = if matches!(literal, Literal::Float(_)) { Scalar::FLOAT } else { Scalar::INT };
        let word = literal.encode(scalar).ok_or_else(|| format!("`{value}` does not fit in 32 bits"))?;
        if count > LIST_WORDS - words.len() {
            return Err(format!("a list has at most {LIST_WORDS} words; @FILE takes more"));
        }
        words.resize(words.len() + count, word as u32);
    }
    Ok(Contents::Words(words))
}

fn parse_spec(text: &str) -> Result<(u32, Literal), String> {
    let (id, value) = text.split_once('=').ok_or("expected ID=VALUE, such as 0=16")?;
    Ok((parse_number(id)?, value.trim().parse()?))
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
