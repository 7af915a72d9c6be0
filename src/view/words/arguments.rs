//! The operands of any instruction, spelt by the grammar as the arguments of a call.

use super::Vocabulary;
use super::expr::{Expr, comma_separated};
use super::identifiers::quoted;
use crate::base::Id;
use crate::listing::{Operand, Operands, bits_of};
use crate::spec::{EnumKind, Op, OperandKind, OperandSpec, Quantity};

impl Vocabulary {
    /// An enumerant or a bit of a mask is one argument with its parameters, as in `Aligned(4)`. `value` spells an id.
    pub fn arguments(&self, specs: &[OperandSpec], operands: &[Operand], value: &dyn Fn(Id) -> Expr) -> Vec<String> {
        let mut reader = Reader { words: self, rest: operands, value };
        let mut arguments = reader.read(specs);
        while !reader.rest.is_empty() {
            arguments.push(reader.read_one(OperandKind::LiteralInteger));
        }
        arguments
    }

    /// The arguments of `id`, whose ids are all global.
    pub fn global_arguments(&self, id: Id) -> Vec<String> {
        self.arguments(self.module.op(id).argument_specs(), self.module.operands(id), &|id| self.global(id))
    }

    /// The enumerant or mask of `kind` that `operands` start with, and its parameters.
    pub fn choice(&self, kind: EnumKind, operands: &[Operand]) -> String {
        let spec = OperandSpec { kind: OperandKind::Enum(kind), quantity: Quantity::One };
        comma_separated(self.arguments(&[spec], operands, &|id| self.global(id)))
    }
}

impl Op {
    /// What follows the type and the result.
    pub(in crate::view) fn argument_specs(self) -> &'static [OperandSpec] {
        &self.info().operands()[usize::from(self.has_type()) + usize::from(self.has_result())..]
    }
}

struct Reader<'a> {
    words: &'a Vocabulary,
    rest: &'a [Operand],
    value: &'a dyn Fn(Id) -> Expr,
}

impl Reader<'_> {
    fn read(&mut self, specs: &[OperandSpec]) -> Vec<String> {
        let mut arguments = Vec::new();
        for spec in specs {
            while !self.rest.is_empty() {
                arguments.push(self.read_one(spec.kind));
                if spec.quantity != Quantity::Any {
                    break;
                }
            }
        }
        arguments
    }

    fn read_one(&mut self, kind: OperandKind) -> String {
        let (all, first) = (self.rest, self.rest[0]);
        self.rest = &all[1..];
        match (kind, first) {
            (OperandKind::IdScope, Operand::Id(id)) => self.constant_choice(EnumKind::Scope, id),
            (OperandKind::IdMemorySemantics, Operand::Id(id)) => self.constant_choice(EnumKind::MemorySemantics, id),
            (_, Operand::Id(id)) => (self.value)(id).to_string(),
            (OperandKind::Enum(kind), Operand::Word(word)) => self.choice(kind, word),
            (OperandKind::LiteralFloat, Operand::Word(word)) => format!("{:?}", f32::from_bits(word)),
            (OperandKind::LiteralString, _) => {
                let (bytes, rest) = all.split_string();
                self.rest = rest;
                quoted(&bytes)
            }
            (_, Operand::Word(word)) => word.to_string(),
        }
    }

    fn constant_choice(&mut self, kind: EnumKind, id: Id) -> String {
        let word = self.words.module.index_value(id).filter(|_| self.words.name(id).is_none());
        word.map_or_else(|| (self.value)(id).to_string(), |word| self.choice(kind, word))
    }

    fn choice(&mut self, kind: EnumKind, word: u32) -> String {
        if !kind.info().is_mask || word == 0 {
            return self.with_parameters(kind, word);
        }
        bits_of(word).map(|bit| self.with_parameters(kind, bit)).collect::<Vec<_>>().join(" | ")
    }

    fn with_parameters(&mut self, kind: EnumKind, word: u32) -> String {
        let parameters = kind.info().enumerants.by_number(word).map(|entry| self.read(entry.operands()));
        match parameters.filter(|parameters| !parameters.is_empty()) {
            Some(parameters) => Expr::call(enumerant(kind, word), parameters).to_string(),
            None => enumerant(kind, word),
        }
    }
}

pub fn enumerant(kind: EnumKind, word: u32) -> String {
    kind.info().enumerants.by_number(word).map_or_else(|| word.to_string(), |entry| entry.name().to_owned())
}

/// `name` with a small first letter.
pub fn lower_camel(name: &str) -> String {
    let mut name = name.to_owned();
    if let Some(first) = name.get_mut(..1) {
        first.make_ascii_lowercase();
    }
    name
}
