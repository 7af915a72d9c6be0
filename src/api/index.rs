//! What the views of a module look up. It is built when the first of them asks.

use crate::base::{Id, Table};
use crate::listing::{self, Choice, Inst, Listing, Operands, Shape, Slot};
use crate::spec::Op;
use crate::syntax::NumberType;
use crate::text::{Names, Printer};

/// An operand, as the grammar and the types of the module read it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Operand {
    /// A reference, which [`Module::definition`](crate::Module::definition) follows.
    Id(Id),
    /// An integer of any width, with the sign that its type gives it.
    Int(i128),
    /// A float of any width. A NaN has lost its payload.
    Float(f64),
    /// A string. Bytes that are not UTF-8 have become U+FFFD.
    String(String),
    /// A value of an enumeration. Its parameters follow as operands of their own.
    Enumerant {
        /// The enumeration, such as `StorageClass`.
        kind: &'static str,
        /// The value, such as `Uniform`.
        name: &'static str,
        /// What `from_word` of that type in [`spirv`](crate::spirv) takes.
        word: u32,
    },
    /// A set of bits. Their parameters follow as operands of their own.
    Mask {
        /// The type in [`spirv`](crate::spirv) that names the bits, such as `MemoryAccess`.
        kind: &'static str,
        /// The bits.
        word: u32,
    },
    /// The instruction of an extended set, such as `Sqrt`.
    Extended(&'static str),
    /// The operation of an `OpSpecConstantOp`.
    Op(Op),
    /// A word that the grammar does not explain.
    Word(u32),
}

#[derive(Clone)]
pub(super) struct Index {
    names: Names,
    definitions: Table<Id, Option<usize>>,
    users: Table<Id, Vec<usize>>,
    operands: Vec<Vec<Operand>>,
    lines: Vec<String>,
}

impl Index {
    pub fn of(listing: &Listing) -> Self {
        let mut definitions = Table::filled(listing.labels.len(), None);
        let mut users = Table::filled(listing.labels.len(), Vec::new());
        for (position, inst) in listing.insts.iter().enumerate() {
            if let Some(id) = inst.result {
                definitions[id].get_or_insert(position);
            }
            inst.ty.into_iter().chain(listing.operands(inst).ids()).for_each(|id| users[id].push(position));
        }
        users.values_mut().for_each(Vec::dedup);
        let (names, mut shape) = (Names::of(listing), Shape::of(listing));
        let mut printer = Printer::new(listing, &names);
        let lines = listing.insts.iter().map(|inst| printer.line(inst)).collect();
        let operands = listing.insts.iter().map(|inst| typed(&mut shape, inst, listing.operands(inst))).collect();
        Self { names, definitions, users, operands, lines }
    }

    pub fn name(&self, id: Id) -> &str {
        self.names.get(id)
    }

    pub fn definition(&self, id: Id) -> Option<usize> {
        *self.definitions.get(id)?
    }

    pub fn users(&self, id: Id) -> &[usize] {
        self.users.get(id).map_or(&[], Vec::as_slice)
    }

    pub fn operands(&self, position: usize) -> &[Operand] {
        &self.operands[position]
    }

    pub fn line(&self, position: usize) -> &str {
        &self.lines[position]
    }
}

fn typed(shape: &mut Shape, inst: &Inst, words: &[listing::Operand]) -> Vec<Operand> {
    shape.begin(inst.op, inst.ty);
    let (mut operands, mut at) = (Vec::new(), 0);
    while let Some(&first) = words.get(at) {
        let slot = shape.next(&words[..at]).map(|expected| expected.slot);
        let (operand, len) = match first {
            listing::Operand::Id(id) => (Operand::Id(id), 1),
            listing::Operand::Word(word) => {
                slot.and_then(|slot| literal(shape, slot, word, &words[at..])).unwrap_or((Operand::Word(word), 1))
            }
        };
        operands.push(operand);
        at += len;
    }
    operands
}

/// The literal at the start of `words`, whose first is `word`, and how many of them it takes.
fn literal(shape: &mut Shape, slot: Slot, word: u32, words: &[listing::Operand]) -> Option<(Operand, usize)> {
    match slot {
        Slot::Number(ty) => Some((number(ty, words.get(..ty.words())?.number())?, ty.words())),
        Slot::String => {
            let (bytes, rest) = words.split_string();
            Some((Operand::String(String::from_utf8_lossy(&bytes).into_owned()), words.len() - rest.len()))
        }
        Slot::Choice(choice) if shape.choose(choice, word) => Some((chosen(choice, word)?, 1)),
        Slot::Choice(_) | Slot::Id | Slot::Unclear(_) => None,
    }
}

fn number(ty: NumberType, bits: u64) -> Option<Operand> {
    match ty {
        NumberType::Int { width: width @ 1..=64, is_signed: true } => {
            Some(Operand::Int(((bits << (64 - width)).cast_signed() >> (64 - width)).into()))
        }
        NumberType::Int { width: 1..=64, is_signed: false } => Some(Operand::Int(bits.into())),
        NumberType::Float(format) => Some(Operand::Float(format.value(bits))),
        NumberType::Microscaling(format) => format.value(bits).map(Operand::Float),
        NumberType::Int { .. } | NumberType::Opaque { .. } => None,
    }
}

fn chosen(choice: Choice, word: u32) -> Option<Operand> {
    Some(match choice {
        Choice::Enumerant(kind) if kind.is_mask => Operand::Mask { kind: kind.name, word },
        Choice::Enumerant(kind) => {
            Operand::Enumerant { kind: kind.name, name: kind.enumerants.by_number(word)?.name(), word }
        }
        Choice::ExtInst(import) => Operand::Extended(import.set?.info().by_number(word)?.name()),
        Choice::Opcode => Operand::Op(Op::from_word(word)?),
    })
}
