//! Keeping debug information true when what it describes goes away or changes its form.

use crate::base::Id;
use crate::ir::{Function, Module, Origin};
use crate::listing::Operand::Word;
use crate::listing::Operands;
use crate::spec::{DebugOp, Op, Section};

/// Makes debug information say that it does not know where the variables and values are that `is_lost` picks.
pub fn forget(module: &mut Module, is_lost: impl Fn(&Module, Id) -> bool) {
    if !module.has_debug_info() {
        return;
    }
    module.edit_functions(|module, function| {
        forget_locals(module, function, &is_lost);
        true
    });
    module.edit_section(Section::Globals, |module, ids| {
        let mut unknown = None;
        for id in std::mem::take(ids) {
            if describes(module, id, &is_lost) {
                let unknown = *unknown.get_or_insert_with(|| {
                    let operands = [module.operands(id)[0], Word(DebugOp::DebugInfoNone.word())];
                    *ids.push_mut(module.add(Op::ExtInst, module.result_type(id), &operands, Origin::default()))
                });
                let lost: Vec<Id> = module.operands(id).ids().filter(|&arg| is_lost(module, arg)).collect();
                module.map_args(id, |arg| if lost.contains(&arg) { unknown } else { arg });
            }
            ids.push(id);
        }
    });
}

/// Like [`forget`], for what only one function can mention.
pub fn forget_locals(module: &Module, function: &mut Function, is_lost: impl Fn(&Module, Id) -> bool) {
    for block in function.blocks.values_mut() {
        block.body.retain(|&id| !describes(module, id, &is_lost));
    }
}

fn describes(module: &Module, id: Id, is_lost: impl Fn(&Module, Id) -> bool) -> bool {
    module.is_debug(id) && module.operands(id).ids().any(|arg| is_lost(module, arg))
}
