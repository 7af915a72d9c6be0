//! Drops the descriptions that serve only others, once none of those is left.

use crate::base::{Id, Scratch};
use crate::edit::descriptions::forget_locals;
use crate::ir::{Function, Module};
use crate::listing::Operands;
use crate::spec::{DebugOp, Section};

/// A parameter that was inlined is said to be its argument. That alone must not keep a global.
pub(super) fn release_unused_variables(module: &mut Module) -> bool {
    let mut unused = Scratch::default();
    module.globals().iter().filter(|&&id| module.op(id).is_variable()).for_each(|&id| _ = unused.mark(id));
    for id in module.functions.iter().flat_map(Function::insts).filter(|&id| !module.is_debug(id)) {
        module.operands(id).ids().for_each(|arg| unused.remove(arg));
    }
    module.edit_functions(|module, function| {
        let count = function.body().count();
        forget_locals(module, function, |id| unused.contains(id));
        function.body().count() < count
    })
}

pub(super) fn drop_unmentioned(module: &mut Module) -> bool {
    let mut pending = Vec::new();
    module.for_each_inst(|id| {
        if !is_auxiliary(module, id) && module.op(id).section() != Section::Names {
            let mut note = |id| pending.extend(module.op(id).is_ext_inst().then_some(id));
            module.for_each_marker_of(id, &mut note);
            note(id);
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
