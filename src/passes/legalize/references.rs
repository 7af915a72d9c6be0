//! Debug instructions that mention later ones, as a struct does its methods.

use crate::base::{Id, Scratch};
use crate::edit::add_extension;
use crate::ir::Module;
use crate::listing::Operands;
use crate::spec::Op;

/// A forward reference takes an opcode of its own, which compilers leave to legalization to choose.
pub(super) fn mark_forward_references(module: &mut Module) -> bool {
    let mut later = Scratch::default();
    let refers_forward = |&id: &Id| {
        later.mark(id);
        module.op(id) == Op::ExtInst
            && module.ext_inst(id).is_some_and(|(set, _)| set.is_non_semantic)
            && module.operands(id).ids().any(|arg| later.contains(arg))
    };
    let found: Vec<Id> = module.globals().iter().rev().copied().filter(refers_forward).collect();
    for &id in &found {
        let operands = module.operands(id).to_vec();
        module.rewrite(id, Op::ExtInstWithForwardRefsKHR, &operands);
    }
    if !found.is_empty() {
        add_extension(module, "SPV_KHR_relaxed_extended_instruction");
    }
    !found.is_empty()
}
