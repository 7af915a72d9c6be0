//! Removing what only advises a compiler.

use crate::base::Id;
use crate::ir::Module;
use crate::ir::views::FunctionHeader;
use crate::spec::FunctionControl;

pub fn remove_dont_inline(module: &mut Module) -> bool {
    let is_marked = |&id: &Id| {
        module.view(id).is_some_and(|FunctionHeader { control, .. }| control.intersects(FunctionControl::DONT_INLINE))
    };
    let marked: Vec<Id> = module.functions.iter().map(|function| function.id).filter(is_marked).collect();
    for &id in &marked {
        module.update(id, |header: &mut FunctionHeader| header.control.0 &= !FunctionControl::DONT_INLINE.0);
    }
    !marked.is_empty()
}
