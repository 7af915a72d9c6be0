//! Whether one outcome of a trial refines another: wherever the first is defined, the second must agree.

use rustc_hash::FxHashMap;

use super::buffers::{Address, Word, Words};
use super::machine::Machine;
use super::seed::Seed;
use super::trace::{Event, Observed, Subject, Trace};
use crate::base::{Diagnostic, Id, Place};
use crate::eval::{Lane, Scalar};
use crate::spec::Op;

/// All that a trial left behind. It refers to no module, so that it outlives the passes that change one.
pub struct Outcome {
    pub trace: Trace,
    pub drawn: Words,
    written: Words,
    stores: FxHashMap<Id, Option<Place>>,
    pub steps: u64,
}

/// What each of two modules does in the first place where they differ.
pub struct Mismatch {
    pub what: String,
    pub sides: [Diagnostic; 2],
    /// The invocation, if it is about one.
    pub invocation: Option<u64>,
}

impl Mismatch {
    pub fn new(what: impl ToString, sides: [(String, Option<Place>); 2]) -> Self {
        let sides = sides.map(|(message, place)| Diagnostic::error(message).at(place));
        Self { what: what.to_string(), sides, invocation: None }
    }
}

impl Outcome {
    pub fn of(machine: Machine) -> Self {
        let Machine { module, mut trace, buffers, steps, .. } = machine;
        // Each invocation's own order counts. Which of two goes first shows, if it matters, in what they read.
        trace.events.sort_by_key(|event| event.invocation);
        let stores = buffers.written.values().filter_map(|word| word.store).map(|id| (id, module.place(id))).collect();
        Self { trace, drawn: buffers.drawn, written: buffers.written, stores, steps }
    }

    /// How many defined values another outcome is held to.
    pub fn defined_values(&self) -> usize {
        let values = self.trace.values.iter().filter(|value| value.bits.is_some()).count();
        values + self.written.values().filter(|word| word.undefined != u32::MAX).count()
    }

    pub fn mismatch(&self, other: &Self, seed: Seed) -> Option<Mismatch> {
        self.event_mismatch(other).or_else(|| self.memory_mismatch(other, seed))
    }

    fn event_mismatch(&self, other: &Self) -> Option<Mismatch> {
        let (mut ours, mut theirs) = (self.trace.events.iter().peekable(), other.trace.events.iter().peekable());
        loop {
            // The outputs are no event when there are none, so either side may lack one.
            let order = |event: &&Event| (event.invocation, event.op == Op::Return);
            let next = ours.peek().into_iter().chain(theirs.peek()).map(order).min()?;
            let (a, b) = (ours.next_if(|event| order(event) == next), theirs.next_if(|event| order(event) == next));
            let (invocation, is_end) = next;
            let mismatch = if is_end || a.map(|event| event.op) == b.map(|event| event.op) {
                value_mismatch(a.or(b)?.op, self.values(a), other.values(b))
            } else {
                let tell = |event: Option<&Event>| match event {
                    Some(event) => (format!("the next effect is this {}", event.op.name()), event.place),
                    None => ("there is no further effect".to_owned(), None),
                };
                Some(Mismatch::new("the order of effects", [a, b].map(tell)))
            };
            if let Some(mismatch) = mismatch {
                return Some(Mismatch { invocation: Some(invocation), ..mismatch });
            }
        }
    }

    fn values(&self, event: Option<&Event>) -> &[Observed] {
        event.map_or(&[], |event| &self.trace.values[event.values.clone()])
    }

    fn memory_mismatch(&self, other: &Self, seed: Seed) -> Option<Mismatch> {
        let words = |(&address, written): (&Address, &Word)| {
            let drawn = || self.drawn.get(&address).or(other.drawn.get(&address)).copied();
            let initial = || drawn().unwrap_or_else(|| Word::drawn(seed, address, written.leaf));
            (address, [self, other].map(|outcome| outcome.written.get(&address).copied().unwrap_or_else(initial)))
        };
        let only_theirs = other.written.iter().filter(|(address, _)| !self.written.contains_key(address));
        let differs = |&(_, [a, b]): &(Address, [Word; 2])| (a.bits ^ b.bits | b.undefined) & !a.undefined != 0;
        let (address, [a, b]) =
            self.written.iter().chain(only_theirs).map(words).filter(differs).min_by_key(|found| found.0)?;
        let tell = |outcome: &Self, word: Word| match word.store {
            None => (format!("it is not written, and stays {}", show_word(word)), None),
            Some(store) if word.undefined & !a.undefined != 0 => ("it is undefined".to_owned(), outcome.stores[&store]),
            Some(store) => (format!("it is {}", show_word(word)), outcome.stores[&store]),
        };
        Some(Mismatch::new(address, [tell(self, a), tell(other, b)]))
    }
}

pub fn show_word(word: Word) -> String {
    match word.leaf.scalar() {
        scalar @ (Scalar::INT | Scalar::FLOAT) => Lane { scalar, bits: word.bits.into() }.to_string(),
        _ => format!("{:#010x}", word.bits),
    }
}

fn value_mismatch(op: Op, ours: &[Observed], theirs: &[Observed]) -> Option<Mismatch> {
    let (mut ours, mut theirs) = (ours.iter().peekable(), theirs.iter().peekable());
    loop {
        let subject = ours.peek().into_iter().chain(theirs.peek()).map(|value| value.subject).min()?;
        let (a, b) = (ours.next_if(|value| value.subject == subject), theirs.next_if(|value| value.subject == subject));
        let agrees = match (a, subject) {
            (Some(a), _) => a.bits.is_none() || a.bits == b.and_then(|b| b.bits),
            (None, Subject::Port(port)) => !port.is_incoming(),
            (None, Subject::Operand(_)) => false,
        };
        if !agrees {
            let tell = |value: Option<&Observed>| match value {
                Some(&Observed { scalar, bits: Some(bits), place, .. }) => {
                    (format!("it is {}", Lane { scalar, bits }), place)
                }
                Some(value) => ("it is undefined".to_owned(), value.place),
                None => ("it is given no value".to_owned(), None),
            };
            let what = match subject {
                Subject::Operand(index) => format!("scalar {index} in the operands of {}", op.name()),
                Subject::Port(port) if op == Op::Return => port.to_string(),
                Subject::Port(port) => format!("{port} at {}", op.name()),
            };
            return Some(Mismatch::new(what, [a, b].map(tell)));
        }
    }
}
