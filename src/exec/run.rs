//! One dispatch of a compute shader on buffers that the user gives.

use std::fmt;
use std::str::FromStr;

use super::buffers::{Backing, Buffer, Words};
use super::code::{Code, EntryPoint};
use super::inputs::SpecConstant;
use super::machine::{Dispatch, Machine};
use super::program::{Program, Unknowns};
use super::stop::{Result, Stop};
use crate::base::Diagnostic;
use crate::eval::Scalar;
use crate::ir::Module;
use crate::spec::ExecutionModel;

/// A number as the user wrote it. What bits it stands for depends on where it goes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Literal {
    Integer(i128),
    /// Written in hexadecimal. These are the bits, even of a float.
    Bits(u64),
    Float(f64),
}

impl Literal {
    /// Its bits as a value of the type `scalar`, if it is one.
    pub fn encode(self, scalar: Scalar) -> Option<u64> {
        let mask = scalar.mask();
        match (self, scalar) {
            (Self::Bits(bits), _) => (bits <= mask).then_some(bits),
            (Self::Integer(n), Scalar::Float(format)) => Some(format.encode(n as f64)),
            (Self::Integer(n), Scalar::Bool) => (0..=1).contains(&n).then_some(n as u64),
            (Self::Integer(n), _) => (!i128::from(mask >> 1)..=mask.into()).contains(&n).then_some(n as u64 & mask),
            (Self::Float(x), Scalar::Float(format)) => {
                Some(format.encode(x)).filter(|&bits| format.decode(bits).is_finite() == x.is_finite())
            }
            (Self::Float(_), _) => None,
        }
    }
}

impl FromStr for Literal {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let literal = match (text, text.strip_prefix("0x").or(text.strip_prefix("0X"))) {
            ("true" | "false", _) => Some(Self::Integer((text == "true").into())),
            (_, Some(digits)) => u64::from_str_radix(digits, 16).ok().map(Self::Bits),
            _ => text.parse().ok().map(Self::Integer).or_else(|| text.parse().ok().map(Self::Float)),
        };
        literal.ok_or_else(|| format!("`{text}` is not a number"))
    }
}

impl fmt::Display for Literal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Integer(n) => write!(f, "{n}"),
            Self::Bits(bits) => write!(f, "{bits:#x}"),
            Self::Float(x) => write!(f, "{x:?}"),
        }
    }
}

/// What to dispatch.
#[derive(Clone, Debug)]
pub struct Launch {
    /// Without a name, the first compute entry point.
    pub entry: Option<String>,
    pub groups: [u32; 3],
    /// A power of two, at most 128.
    pub subgroup_size: u32,
    /// Values by `SpecId`. Of two for one id, the later counts.
    pub specialization: Vec<(u32, Literal)>,
    pub steps: u64,
}

impl Launch {
    pub const SUBGROUP_SIZE: u32 = 32;
    pub const STEPS: u64 = 25_000_000;
}

impl Default for Launch {
    fn default() -> Self {
        Self {
            entry: None,
            groups: [1; 3],
            subgroup_size: Self::SUBGROUP_SIZE,
            specialization: Vec::new(),
            steps: Self::STEPS,
        }
    }
}

/// Runs a compute shader on `buffers`, and gives its warnings. A word that it leaves undefined is 0, with a warning.
pub fn run(module: &Module, launch: &Launch, buffers: &mut [Buffer]) -> Result<Vec<Diagnostic>, Diagnostic> {
    dispatch(module, launch, buffers).map_err(|stop| stop.diagnostic(module))
}

fn dispatch(module: &Module, launch: &Launch, buffers: &mut [Buffer]) -> Result<Vec<Diagnostic>> {
    let (code, entry) = (Code::new(module)?, find_entry(module, launch.entry.as_deref())?);
    let mut unused = launch.specialization.clone();
    let program = Program::new(
        &code,
        &entry,
        launch.subgroup_size,
        Unknowns::Refuse,
        &mut |SpecConstant { spec_id, scalar, default }| {
            unused.retain(|&(id, _)| id != spec_id);
            let Some(&(_, value)) = launch.specialization.iter().rfind(|&&(id, _)| id == spec_id) else {
                return Ok(default);
            };
            value.encode(scalar).ok_or_else(|| Stop::fault(format!("{value} is not a value of this constant's type")))
        },
    )?;
    let &Launch { groups, steps, .. } = launch;
    let dispatch = Dispatch {
        groups: groups.map(|count| 0..count),
        invocations: 0..program.invocations(),
        steps,
        overlapping: Vec::new(),
        is_alone: false,
    };
    let mut machine = Machine::new(&program, &dispatch, Backing::Given(buffers))?;
    machine.run_dispatch()?;
    let unused = unused.iter().map(|(id, _)| Diagnostic::warning(format!("no constant has the SpecId {id}")));
    Ok(unused.chain(undefined_words(module, &machine.buffers.written)).collect())
}

fn find_entry(module: &Module, name: Option<&str>) -> Result<EntryPoint> {
    let is_compute = |entry: &EntryPoint| matches!(entry.model, ExecutionModel::GLCompute | ExecutionModel::Kernel);
    let all = EntryPoint::all(module);
    let found = all.iter().find(|entry| is_compute(entry) && name.is_none_or(|name| name == entry.name));
    found.cloned().ok_or_else(|| {
        let others: Vec<_> = all.iter().take(8).map(|entry| format!("{:?} {:?}", entry.model, entry.name)).collect();
        let wanted = name.map_or(String::new(), |name| format!(" named {name:?}"));
        let others = if others.is_empty() { String::new() } else { format!(", only {}", others.join(", ")) };
        Stop::unable(format!("the module has no compute entry point{wanted}{others}"))
    })
}

fn undefined_words(module: &Module, words: &Words) -> Option<Diagnostic> {
    let (address, word) = words.iter().min_by_key(|&(address, _)| address)?;
    let others = match words.len() - 1 {
        0 => String::new(),
        count => format!(", like {count} more"),
    };
    let warning = Diagnostic::warning(format!("{address} is undefined{others}"));
    Some(warning.at(word.store.and_then(|store| module.place(store))).with_help("undefined bits are shown as 0"))
}
