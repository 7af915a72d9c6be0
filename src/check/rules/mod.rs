//! The types of the operands and the result of each instruction.
//!
//! Most rules are [`signatures`]; the other files have those that relate types in ways of their own.

mod arithmetic;
pub mod calls;
mod composites;
mod constants;
pub mod images;
mod matching;
pub mod memory;
pub mod preamble;
mod signatures;
pub mod types;
pub mod want;

use super::subject::Subject;
use super::{Verdict, require};
use crate::spec::{ExtSet, Glsl, Op, OpClass};

pub fn has_signature(op: Op) -> bool {
    signatures::of_core(op).is_some()
}

/// Checks an instruction whose operands are known to be defined.
#[inline]
pub fn check(inst: &Subject) -> Verdict {
    match inst.op {
        Op::Load => return memory::load(inst),
        Op::Store => return memory::store(inst),
        Op::AccessChain | Op::InBoundsAccessChain => return memory::access_chain(inst),
        Op::CompositeExtract => return composites::extract(inst),
        Op::FunctionCall => return calls::call(inst),
        Op::ExtInst | Op::ExtInstWithForwardRefsKHR => return extended(inst),
        _ => {}
    }
    if let Some(signature) = signatures::of_core(inst.op) {
        inst.fit(signature)?;
    }
    match inst.op.class() {
        OpClass::Arithmetic | OpClass::Conversion | OpClass::RelationalAndLogical => arithmetic::check(inst),
        OpClass::Composite => composites::check(inst),
        OpClass::ConstantCreation => constants::check(inst),
        OpClass::Memory => memory::check(inst),
        OpClass::Atomic => memory::atomic(inst),
        OpClass::Image => images::check(inst),
        _ => Ok(()),
    }
}

fn extended(inst: &Subject) -> Verdict {
    let (set, number) = (inst.id(0)?, inst.word(1)?);
    let import = inst.module.import(set).ok_or_else(|| format!("{} is not an OpExtInstImport", inst.name(set)))?;
    if import.set != Some(ExtSet::GlslStd450) {
        return Ok(());
    }
    let (Some(op), Some(entry)) = (Glsl::from_word(number), ExtSet::GlslStd450.info().by_number(number)) else {
        return Err(format!("GLSL.std.450 has no instruction {number}"));
    };
    let inst = inst.skip(2);
    require!(inst.operands.len() == entry.operands().len(), "it takes {} operands", entry.operands().len());
    inst.fit(signatures::of_glsl(op))?;
    arithmetic::glsl(&inst, op)
}
