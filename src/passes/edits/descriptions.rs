//! Keeping debug information true when what it describes goes away or changes its form.

use crate::base::Id;
use crate::ir::{Function, Module};
use crate::listing::Operands;
use crate::passes::prune::blank_debug_references;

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
