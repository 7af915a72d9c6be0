//! Debug instructions that mention later ones, as a struct does its methods.

use crate::base::{Id, Scratch};
use crate::edit::{add_extension, remove_extension};
use crate::ir::Module;
use crate::listing::Operands;
use crate::spec::Op;

const EXTENSION: &str = "SPV_KHR_relaxed_extended_instruction";

/// A forward reference takes an opcode of its own, which compilers leave to legalization to choose.
pub fn fix_forward_references(module: &mut Module) -> bool {
    unmark_backward_references(module) | mark_forward_references(module)
}

/// With the last marked instruction goes the extension.
pub fn unmark_backward_references(module: &mut Module) -> bool {
    let (mut earlier, mut found, mut is_needed) = (Scratch::default(), Vec::new(), false);
    if module.may_have(Op::ExtInstWithForwardRefsKHR) {
        module.for_each_inst(|id| {
            match module.op(id) {
                Op::ExtInstWithForwardRefsKHR if module.operands(id).ids().all(|arg| earlier.contains(arg)) => {
                    found.push(id);
                }
                op => is_needed |= op == Op::ExtInstWithForwardRefsKHR,
            }
            earlier.mark(id);
        });
    }
    set_opcodes(module, &found, Op::ExtInst);
    if !found.is_empty() && !is_needed {
        remove_extension(module, EXTENSION);
    }
    !found.is_empty()
}

fn set_opcodes(module: &mut Module, insts: &[Id], op: Op) {
    for &id in insts {
        let operands = module.operands(id).to_vec();
        module.rewrite(id, op, &operands);
    }
}

fn mark_forward_references(module: &mut Module) -> bool {
    let mut later = Scratch::default();
    let refers_forward = |&id: &Id| {
        later.mark(id);
        module.op(id) == Op::ExtInst
            && module.is_non_semantic(id)
            && module.operands(id).ids().any(|arg| later.contains(arg))
    };
    let found: Vec<Id> = module.globals().iter().rev().copied().filter(refers_forward).collect();
    set_opcodes(module, &found, Op::ExtInstWithForwardRefsKHR);
    if !found.is_empty() {
        add_extension(module, EXTENSION);
    }
    !found.is_empty()
}
