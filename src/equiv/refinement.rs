//! Whether what B did in a trial refines what A did.
//!
//! Wherever A's result is a value, B's has the same bits and may stray from them no further on a device. Undefined and
//! poison results are alike here, since whatever reads a shader's results takes the one for the other.

use std::iter::Peekable;

use super::verdict::Side;
use crate::base::{Diagnostic, Id};
use crate::eval::{Indefinite, Lane, Scalar};
use crate::exec::{Accuracy, Address, Event, Hazard, Inputs, Leaf, Observed, Outcome, Subject, Word};
use crate::ir::Module;
use crate::spec::Op;

/// What each of two modules does in the first place where they differ.
pub struct Mismatch {
    pub what: String,
    pub sides: [Diagnostic; 2],
    /// The invocation, if it is about one.
    pub invocation: Option<u64>,
}

impl Mismatch {
    pub fn new(what: impl ToString, sides: [Diagnostic; 2]) -> Self {
        Self { what: what.to_string(), sides, invocation: None }
    }
}

/// Two dispatches on the same inputs, of which A ran to its end.
pub struct Refinement<'a> {
    pub modules: [&'a Module; 2],
    pub outcomes: [&'a Outcome; 2],
    pub inputs: &'a dyn Inputs,
}

impl Refinement<'_> {
    pub fn mismatch(&self) -> Option<Mismatch> {
        self.in_events().or_else(|| self.in_memory()).or_else(|| self.in_hazards()).or_else(|| self.in_paths())
    }

    /// For a B that was cut short: what it has done that nothing later can make good.
    pub fn mismatch_so_far(&self) -> Option<Mismatch> {
        self.in_events().or_else(|| self.in_hazards())
    }

    /// How many values B is held to.
    pub fn defined_values(&self) -> usize {
        let Outcome { trace, written, .. } = self.outcomes[Side::A];
        let values = trace.values.iter().filter(|observed| observed.value.is_ok()).count();
        values + written.values().filter(|word| word.indefinite != u32::MAX).count()
    }

    fn remark(&self, side: Side, message: impl Into<String>, inst: Option<Id>) -> Diagnostic {
        Diagnostic::error(message).at(inst.and_then(|inst| self.modules[side].place(inst)))
    }

    /// How B's value is less exact than A's. Where A chose its path inexactly, all its results are as inexact.
    fn loss(&self, a: Accuracy, b: Accuracy) -> Option<&'static str> {
        b.loss_from(a | self.outcomes[Side::A].profile.path_accuracy)
    }

    fn in_hazards(&self) -> Option<Mismatch> {
        let [a, b] = self.outcomes.map(|outcome| &outcome.profile);
        (a.hazard == Hazard::None && b.hazard == Hazard::Certain).then(|| {
            let undefined = self.remark(Side::B, "these operands make it undefined", b.hazardous);
            Mismatch::new("whether the behaviour is defined", [Diagnostic::error("it is"), undefined])
        })
    }

    /// B may branch on whatever A compared.
    fn in_paths(&self) -> Option<Mismatch> {
        let [a, b] = self.outcomes.map(|outcome| &outcome.profile);
        if a.hazard != Hazard::None {
            return None;
        }
        b.inexact_choices.iter().find_map(|&(inst, accuracy)| {
            let loss = self.loss(a.comparison_accuracy, accuracy)?;
            let sides = [Diagnostic::error("no path depends on that"), self.remark(Side::B, loss, Some(inst))];
            Some(Mismatch::new("the precision of a condition or an index", sides))
        })
    }

    fn in_events(&self) -> Option<Mismatch> {
        // The outputs are no event when there are none, so either side may lack one.
        let order = |event: &Event| (event.invocation, event.op == Op::Return);
        aligned(self.outcomes.map(|outcome| &outcome.trace.events[..]), order).find_map(
            |((invocation, is_end), events)| {
                let [a, b] = events.map(|event| event.map(|event| event.op));
                if b.is_none() && self.outcomes[Side::B].ending.is_err() {
                    return None;
                }
                let mismatch = if is_end || a == b {
                    self.in_values(a.or(b)?, events)?
                } else {
                    let tell = |side| match events[side] {
                        Some(event) => {
                            self.remark(side, format!("the next effect is this {}", event.op.name()), Some(event.inst))
                        }
                        None => Diagnostic::error("there is no further effect"),
                    };
                    Mismatch::new("the order of effects", Side::BOTH.map(tell))
                };
                Some(Mismatch { invocation: Some(invocation), ..mismatch })
            },
        )
    }

    fn in_values(&self, op: Op, events: [Option<&Event>; 2]) -> Option<Mismatch> {
        let values = Side::BOTH
            .map(|side| events[side].map_or(&[][..], |event| &self.outcomes[side].trace.values[event.values.clone()]));
        aligned(values, |value| value.subject).find_map(|(subject, values)| {
            let loss = match (values, subject) {
                ([Some(Observed { value: Err(_), .. }), _], _) => return None,
                ([None, _], Subject::Port(port)) if !port.is_incoming() => return None,
                ([Some(a), Some(b)], _) if a.value.map(|lane| lane.bits) == b.value.map(|lane| lane.bits) => {
                    Some(self.loss(a.accuracy, b.accuracy)?)
                }
                _ => None,
            };
            let tell = |side| {
                let Some(&Observed { value, source, .. }) = values[side] else {
                    return Diagnostic::error("it is given no value");
                };
                self.remark(side, describe(value.map(|lane| lane.to_string()), side, loss), source)
            };
            let what = match subject {
                Subject::Operand(index) => format!("scalar {index} in the operands of {}", op.name()),
                Subject::Port(port) if op == Op::Return => port.to_string(),
                Subject::Port(port) => format!("{port} at {}", op.name()),
            };
            Some(Mismatch::new(subject_of(what, loss), Side::BOTH.map(tell)))
        })
    }

    fn in_memory(&self) -> Option<Mismatch> {
        let [a, b] = self.outcomes;
        let read = |address: Address, leaf| {
            let drawn = || a.drawn.get(&address).or(b.drawn.get(&address)).copied();
            let initial = || drawn().unwrap_or_else(|| Word::drawn(self.inputs, address, leaf));
            [a, b].map(|outcome| outcome.written.get(&address).copied().unwrap_or_else(initial))
        };
        let words = |(&address, written): (&Address, &Word)| {
            let mut pair = read(address, written.leaf);
            // A store makes all NaNs one, but an input that is left alone may be another.
            if pair[Side::A].bits != pair[Side::B].bits {
                let bits = |side: Side, byte| read(Address { byte, ..address }, written.leaf)[side].bits;
                let [in_a, in_b] = Side::BOTH.map(|side| nan_bits(written.leaf, address.byte, |byte| bits(side, byte)));
                pair[Side::B].bits ^= (pair[Side::A].bits ^ pair[Side::B].bits) & in_a & in_b;
            }
            (address, pair)
        };
        let has_other_bits = |[a, b]: [Word; 2]| (a.bits ^ b.bits | b.indefinite) & !a.indefinite != 0;
        let loss =
            |[a, b]: [Word; 2]| self.loss(a.provenance.accuracy, b.provenance.accuracy).filter(|_| a.indefinite == 0);
        let only_in_b = b.written.iter().filter(|(address, _)| !a.written.contains_key(address));
        let all = a.written.iter().chain(only_in_b).map(words);
        let (address, pair) = all
            .filter(|&(_, pair)| has_other_bits(pair) || loss(pair).is_some())
            .min_by_key(|&(address, _)| address)?;

        let loss = loss(pair).filter(|_| !has_other_bits(pair));
        let tell = |side| {
            let (word, compared): (Word, u32) = (pair[side], !pair[Side::A].indefinite);
            let value = match (word.poison & compared, word.indefinite & compared) {
                (0, 0) => Ok(show_word(word)),
                (0, _) => Err(Indefinite::Undefined),
                _ => Err(Indefinite::Poison),
            };
            match word.store {
                Some(store) => self.remark(side, describe(value, side, loss), Some(store)),
                None => Diagnostic::error(format!("it is not written, and stays {}", show_word(word))),
            }
        };
        Some(Mismatch::new(subject_of(address.to_string(), loss), Side::BOTH.map(tell)))
    }
}

/// Which bits of the word at `byte` belong to a NaN, if the memory that `word_at` reads holds numbers like `leaf`.
fn nan_bits(leaf: Leaf, byte: u64, word_at: impl Fn(u64) -> u32) -> u32 {
    let scalar @ Scalar::Float(format) = leaf.scalar() else { return 0 };
    if scalar.width() == 64 {
        let bits = u64::from(word_at(byte & !7)) | u64::from(word_at(byte | 4)) << 32;
        return if format.decode(bits).is_nan() { u32::MAX } else { 0 };
    }
    let is_nan = |shift: &u32| format.decode(u64::from(word_at(byte) >> shift) & scalar.mask()).is_nan();
    (0..32).step_by(scalar.width() as usize).filter(is_nan).fold(0, |all, shift| all | (scalar.mask() as u32) << shift)
}

fn subject_of(what: String, loss: Option<&str>) -> String {
    if loss.is_some() { format!("the precision of {what}") } else { what }
}

fn describe(value: Result<String, Indefinite>, side: Side, loss: Option<&str>) -> String {
    match (value, side, loss) {
        (Ok(value), Side::B, Some(loss)) => format!("it is {value}, but {loss}"),
        (Ok(value), ..) => format!("it is {value}"),
        (Err(Indefinite::Undefined), ..) => "it is undefined".to_owned(),
        (Err(Indefinite::Poison), ..) => "it is poison".to_owned(),
    }
}

pub fn show_word(word: Word) -> String {
    match word.leaf.scalar() {
        scalar @ (Scalar::INT | Scalar::FLOAT) => Lane { scalar, bits: word.bits.into() }.to_string(),
        _ => format!("{:#010x}", word.bits),
    }
}

/// Walks two lists that are sorted by `key` together, and pairs the items of equal keys in order.
fn aligned<T, K: Ord + Copy>(lists: [&[T]; 2], key: impl Fn(&T) -> K) -> impl Iterator<Item = (K, [Option<&T>; 2])> {
    let mut lists: [Peekable<_>; 2] = lists.map(|list| list.iter().peekable());
    std::iter::from_fn(move || {
        let next = lists.iter_mut().filter_map(|list| list.peek().map(|item| key(item))).min()?;
        Some((next, lists.each_mut().map(|list| list.next_if(|item| key(item) == next))))
    })
}
