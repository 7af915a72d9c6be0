//! Keeping debug information true when what it describes goes away or changes its form.

use crate::base::Id;
use crate::ir::views::{DebugVariable, ExtInst};
use crate::ir::{Function, Module, Origin};
use crate::listing::{Operand, Operands};
use crate::spec::{DebugOp, Op, Section};

/// Makes debug information say that it does not know where the variables and values are that `is_lost` picks.
pub fn forget(module: &mut Module, is_lost: impl Fn(Id) -> bool) {
    if module.has_debug_info() {
        module.edit_functions(|module, function| {
            forget_locals(module, function, &is_lost);
            true
        });
        blank_debug_references(module, is_lost);
    }
}

/// Like [`forget`], for what only one function can mention.
pub fn forget_locals(module: &Module, function: &mut Function, is_lost: impl Fn(Id) -> bool) {
    for block in function.blocks.values_mut() {
        block.body.retain(|&id| !(module.is_debug(id) && module.operands(id).ids().any(&is_lost)));
    }
}

/// Puts `DebugInfoNone`, which says "optimized away", where the description of the source mentions what `is_gone`.
pub fn blank_debug_references(module: &mut Module, is_gone: impl Fn(Id) -> bool) {
    if !module.has_debug_info() {
        return;
    }
    module.edit_section(Section::Globals, |module, globals| {
        let mut blanks: Vec<Id> = Vec::new();
        for id in std::mem::take(globals) {
            if module.debug_op(id) == Some(DebugOp::DebugInfoNone) {
                blanks.push(id);
            } else if module.is_debug(id) && module.operands(id).ids().any(&is_gone) {
                let Some(ExtInst { set, .. }) = module.view(id) else { continue };
                let blank =
                    blanks.iter().copied().find(|&blank| module.mentions(blank).any(|arg| arg == set)).unwrap_or_else(
                        || {
                            let operands = [set.into(), Operand::Word(DebugOp::DebugInfoNone.word())];
                            let blank = module.add(Op::ExtInst, module.result_type(id), &operands, Origin::default());
                            globals.push(blank);
                            blanks.push(blank);
                            blank
                        },
                    );
                module.map_args(id, |arg| if is_gone(arg) { blank } else { arg });
            }
            globals.push(id);
        }
    });
}

/// Mends `id` if it is a `DebugDeclare` of what was a parameter and is now its argument. Says whether it can stay.
pub fn redeclare(module: &mut Module, id: Id) -> bool {
    let Some(DebugVariable { op: DebugOp::DebugDeclare, value, .. }) = module.view(id) else { return true };
    if module.op(value).is_variable() || module.op(value) == Op::FunctionParameter {
        return true;
    }
    module.update(id, |said: &mut DebugVariable| said.op = DebugOp::DebugValue);
    // Nothing can describe the memory behind an access chain.
    module.storage_class(value).is_none()
}

/// Says that the part at `path` of what a `DebugDeclare` declares now has `value`. The two take the same operands.
pub fn debug_value(module: &mut Module, declaration: Id, path: &[u32], value: Id) -> Id {
    let remark = module.duplicate(declaration);
    if !path.is_empty() {
        let mut rest = module.rest::<DebugVariable>(remark).to_vec();
        rest.extend(path.iter().map(|&index| Operand::Id(module.uint_constant(index))));
        module.set_rest::<DebugVariable>(remark, &rest);
    }
    module.set_origin(remark, module.origin(declaration).helper());
    module.update(remark, |said: &mut DebugVariable| *said = DebugVariable { op: DebugOp::DebugValue, value, ..*said });
    remark
}
