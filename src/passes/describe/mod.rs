//! Brings debug information into proportion with the code that is left. Nothing goes that a debugger could show.
//!
//! The engines describe each variable wherever the source gave it a value, and then most of that code dissolves.

mod globals;
mod scopes;
mod values;

use scopes::Scopes;

use crate::base::Id;
use crate::ir::views::DebugVariable;
use crate::ir::{Function, Module, Origin};
use crate::spec::DebugOp;

pub fn run(module: &mut Module) -> bool {
    if !module.has_debug_info() {
        return false;
    }
    let changed = module.edit_functions(|module, function| {
        let scopes = Scopes::of(module, function);
        values::drop_needless(module, function, &scopes) | share_markers(module, function, &scopes)
    });
    changed | globals::drop_unmentioned(module)
}

fn is_debug_value(module: &Module, id: Id) -> bool {
    module.view(id).is_some_and(|DebugVariable { op, .. }| op == DebugOp::DebugValue)
}

/// A `DebugValue` does not run, so it needs no line of its own, and any scope that sees its variable will do. It takes
/// those of the code before or after it, which saves the markers that would lead there and back.
fn share_markers(module: &mut Module, function: &Function, scopes: &Scopes) -> bool {
    let mut changed = false;
    for block in function.blocks.values() {
        let (mut before, mut run) = (None, Vec::new());
        for id in block.body.iter().copied().chain(block.merge.or(Some(block.terminator))) {
            if is_debug_value(module, id) {
                run.push(id);
            } else if module.origin(id).location.is_some() && !module.op(id).is_variable() {
                run.drain(..).for_each(|remark| changed |= place_between(module, scopes, remark, &mut before, id));
                before = Some(id);
            }
        }
    }
    changed
}

fn place_between(module: &mut Module, scopes: &Scopes, remark: Id, before: &mut Option<Id>, after: Id) -> bool {
    let origin = module.origin(remark);
    let Some(own) = origin.location else { return false };
    let neighbour = before.iter().chain([&after]).copied().find(|&neighbour| scopes.suits(neighbour, remark));
    let Some(beside) = module.origin(neighbour.or(*before).unwrap_or(after)).location else { return false };
    let scope = module.scope_at(if neighbour.is_some() { beside } else { own });
    let location = Some(module.with_scope(beside, scope));
    module.set_origin(remark, Origin { location, ..origin });
    // What follows must not lead back to the scope that this has left.
    *before = neighbour.or(Some(remark));
    let said = |marker: Option<Id>| marker.map(|marker| module.operands(marker));
    said(scope) != said(module.scope_at(own)) || said(module.line_at(beside)) != said(module.line_at(own))
}
