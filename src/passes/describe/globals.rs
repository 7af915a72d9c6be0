//! Drops the descriptions that serve only others, once none of those is left.

use crate::base::{Id, Scratch};
use crate::ir::Module;
use crate::spec::{DebugOp, Section};

pub(super) fn drop_unmentioned(module: &mut Module) -> bool {
    let mut pending = Vec::new();
    module.for_each_inst(|id| {
        if !is_auxiliary(module, id) && module.op(id).section() != Section::Names {
            pending.extend(module.markers(id).chain([id]).filter(|&id| module.op(id).is_ext_inst()));
        }
    });
    let mut mentioned = Scratch::default();
    while let Some(id) = pending.pop() {
        pending.extend(module.mentions(id).filter(|&arg| is_auxiliary(module, arg) && mentioned.mark(arg)));
    }
    module.retain(Section::Globals, |module, id| !is_auxiliary(module, id) || mentioned.contains(id))
}

/// A named type is worth knowing by itself, and so is a variable that was optimized away.
fn is_auxiliary(module: &Module, id: Id) -> bool {
    use DebugOp::*;
    module.debug_op(id).is_some_and(|op| {
        matches!(
            op,
            DebugInlinedAt
                | DebugLexicalBlock
                | DebugExpression
                | DebugOperation
                | DebugTypeBasic
                | DebugTypePointer
                | DebugTypeQualifier
                | DebugTypeArray
                | DebugTypeVector
                | DebugTypeMatrix
                | DebugTypeFunction
        )
    })
}
