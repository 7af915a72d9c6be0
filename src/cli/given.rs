//! The inputs of a shader, as `run` and `equiv` take them.

use std::path::PathBuf;

use super::failure::Failure;
use super::input::read_bytes;
use crate::equiv::Given;
use crate::eval::Scalar;
use crate::exec::{Buffer, Literal, Resource};

/// The most words that a list may spell out or repeat.
const LIST_WORDS: usize = 1 << 24;

#[derive(clap::Args)]
pub struct GivenArgs {
    /// The contents of a buffer; SET:BINDING[N] is one of an array
    #[arg(long = "buffer", value_name = "SET:BINDING=WORDS", value_parser = parse_buffer)]
    buffers: Vec<(Binding, Contents)>,

    /// The push constants; from a file, as --push=@FILE in one word
    #[arg(long, value_name = "WORDS", value_parser = parse_contents, allow_hyphen_values = true)]
    push: Option<Contents>,

    /// The value of a specialization constant
    #[arg(long = "spec", value_name = "ID=VALUE", value_parser = parse_spec)]
    specialization: Vec<(u32, Literal)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Binding {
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

impl GivenArgs {
    pub fn bindings(&self) -> impl Iterator<Item = Binding> {
        self.buffers.iter().map(|(at, _)| *at)
    }

    pub fn refuse_repeats(&self) -> Result<(), Failure> {
        let mut bindings: Vec<_> =
            self.bindings().map(|at| Binding { element: at.element.filter(|&n| n > 0), ..at }).collect();
        bindings.sort();
        match bindings.windows(2).find(|pair| pair[0] == pair[1]) {
            Some(pair) => Err(Failure::new(format_args!("buffer {} is given twice", pair[0]))),
            None => Ok(()),
        }
    }

    /// The buffers are in the order of their [bindings](Self::bindings), and then come the push constants.
    pub fn read(self) -> Result<Given, Failure> {
        let mut buffers = Vec::new();
        for (Binding { set, binding, element }, contents) in self.buffers {
            let resource = Resource::Descriptor { set, binding };
            buffers.push(Buffer { resource, element: element.unwrap_or(0), words: contents.into_words()? });
        }
        if let Some(contents) = self.push {
            buffers.push(Buffer { resource: Resource::PushConstants, element: 0, words: contents.into_words()? });
        }
        Ok(Given { specialization: self.specialization, buffers })
    }
}

pub fn parse_number(text: &str) -> Result<u32, String> {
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
