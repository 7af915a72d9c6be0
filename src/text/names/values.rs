//! Names for the values in a function.
//!
//! The hash of a value takes from each local operand only the variable that it first derives from. The operand's own
//! name or opcode would carry a change to everything downstream.

use super::hash::Hash;
use super::namer::{Key, Namer};
use crate::listing::{Inst, Operands};
use crate::spec::Op;

impl Namer<'_> {
    pub fn name_values(&mut self, function: &[Inst], function_key: Hash) {
        for inst in function.iter().filter(|inst| !matches!(inst.op, Op::Function | Op::Label)) {
            let Some(id) = inst.result else { continue };
            let contents = self.contents(function_key, inst);
            self.push_lowercase(stem(inst.op).unwrap_or_else(|| self.operation(inst)));
            contents.push_tag(&mut self.name);
            let name = function_key.with(self.propose(id));
            self.keys[id] = if inst.op.is_variable() || inst.op == Op::FunctionParameter {
                Key::Variable(name.with(self.ordinal(name)))
            } else {
                let mut keys = self.listing.operands(inst).ids().map(|operand| self.keys[operand]);
                keys.find(|key| matches!(key, Key::Variable(_))).unwrap_or(Key::None)
            };
        }
    }
}

/// Short words for the common operations whose names are long.
fn stem(op: Op) -> Option<&'static str> {
    Some(match op {
        Op::Variable => "var",
        Op::FunctionParameter => "arg",
        Op::FunctionCall => "call",
        Op::AccessChain | Op::InBoundsAccessChain | Op::PtrAccessChain | Op::InBoundsPtrAccessChain => "ptr",
        Op::CompositeConstruct => "make",
        Op::CompositeExtract | Op::VectorExtractDynamic => "extract",
        Op::CompositeInsert | Op::VectorInsertDynamic => "insert",
        Op::VectorShuffle => "shuffle",
        Op::CopyObject | Op::CopyLogical => "copy",
        Op::VectorTimesScalar | Op::MatrixTimesScalar => "scale",
        Op::VectorTimesMatrix | Op::MatrixTimesVector | Op::MatrixTimesMatrix => "matmul",
        Op::ConvertFToU | Op::ConvertFToS | Op::ConvertSToF | Op::ConvertUToF => "convert",
        Op::ShiftLeftLogical => "shl",
        Op::ShiftRightLogical | Op::ShiftRightArithmetic => "shr",
        Op::BitwiseAnd | Op::LogicalAnd => "and",
        Op::BitwiseOr | Op::LogicalOr => "or",
        Op::BitwiseXor => "xor",
        Op::LogicalNot => "not",
        Op::IEqual | Op::FOrdEqual | Op::FUnordEqual | Op::LogicalEqual => "eq",
        Op::INotEqual | Op::FOrdNotEqual | Op::FUnordNotEqual | Op::LogicalNotEqual => "ne",
        Op::ULessThan | Op::SLessThan | Op::FOrdLessThan | Op::FUnordLessThan => "lt",
        Op::UGreaterThan | Op::SGreaterThan | Op::FOrdGreaterThan | Op::FUnordGreaterThan => "gt",
        Op::ULessThanEqual | Op::SLessThanEqual | Op::FOrdLessThanEqual | Op::FUnordLessThanEqual => "le",
        Op::UGreaterThanEqual | Op::SGreaterThanEqual | Op::FOrdGreaterThanEqual | Op::FUnordGreaterThanEqual => "ge",
        Op::SampledImage => "sampled",
        Op::ImageSampleImplicitLod | Op::ImageSampleExplicitLod => "sample",
        Op::ImageSampleDrefImplicitLod | Op::ImageSampleDrefExplicitLod => "sample",
        Op::ImageFetch | Op::ImageRead => "texel",
        Op::ImageQuerySize | Op::ImageQuerySizeLod => "size",
        _ => return None,
    })
}
