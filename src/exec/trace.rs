//! What the world outside sees of a simulation, apart from its buffers: effects and outputs, in order.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::ports::Port;
use super::provenance::Accuracy;
use crate::base::Id;
use crate::eval::{Lane, MaybeLane};
use crate::spec::Op;

/// What a value in an event is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Subject {
    /// Counts the scalars in the operands.
    Operand(u32),
    Port(Port),
}

#[derive(Clone, Copy, Debug)]
pub struct Observed {
    pub subject: Subject,
    pub value: MaybeLane,
    pub accuracy: Accuracy,
    /// The instruction that put it there.
    pub source: Option<Id>,
}

#[derive(Clone, Debug)]
pub struct Event {
    /// The invocation's index in the dispatch.
    pub invocation: u64,
    /// `OpReturn` stands for the outputs at the end.
    pub op: Op,
    pub inst: Id,
    /// In the order of their subjects. A port that the shader has left as it found it is not among them.
    pub values: Range<usize>,
}

impl Event {
    pub fn is_barrier(&self) -> bool {
        matches!(self.op, Op::ControlBarrier | Op::MemoryBarrier)
    }
}

/// A stage input that was drawn.
#[derive(Clone, Copy, Debug)]
pub struct Drawn {
    pub invocation: u64,
    pub port: Port,
    pub value: Lane,
}

#[derive(Clone, Debug, Default)]
pub struct Trace {
    pub events: Vec<Event>,
    pub values: Vec<Observed>,
    /// Only the first few.
    pub inputs: Vec<Drawn>,
    /// A hash of each value, with its place, that an invocation which runs [alone](super::alone) gave to the others.
    pub sent: FxHashSet<u64>,
}
