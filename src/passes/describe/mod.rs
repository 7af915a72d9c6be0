//! Brings debug information into proportion with the code that is left. Nothing goes that a debugger could show.
//!
//! The engines describe each variable wherever the source gave it a value, and then most of that code dissolves.

mod globals;
mod scopes;
mod values;

use rustc_hash::FxHashMap;
use scopes::Scopes;

use crate::base::Id;
use crate::ir::views::{Branch, DebugVariable};
use crate::ir::{Block, Function, Module, Origin};
use crate::listing::Operand;
use crate::spec::DebugOp;

pub fn run(module: &mut Module) -> bool {
    if !module.has_debug_info() {
        return false;
    }
    let mut changed = globals::release_unused_variables(module);
    changed |= module.edit_functions(|module, function| {
        let mut changed = unmark_branches(module, function);
        let scopes = Scopes::of(module, function);
        changed |= values::drop_needless(module, function, &scopes) | share_markers(module, function, &scopes);
        if changed {
            drop_idle_markers(module, function);
        }
        changed
    });
    changed | globals::drop_unmentioned(module)
}

fn is_debug_value(module: &Module, id: Id) -> bool {
    module.view(id).is_some_and(|DebugVariable { op, .. }| op == DebugOp::DebugValue)
}

/// A branch needs no line of its own where it leads to more of that line, as the start of a `for` does.
fn unmark_branches(module: &mut Module, function: &Function) -> bool {
    let is_code = |module: &Module, id| {
        !module.is_debug(id) && !module.op(id).is_variable() && module.origin(id).location.is_some()
    };
    let line = |module: &Module, id| Some(module.operands(module.line_at(module.origin(id).location?)?).to_vec());
    let first_line = |block: &Block| {
        let first = block.body.iter().copied().chain(block.merge).find(|&id| is_code(module, id))?;
        Some((block.label, line(module, first)?))
    };
    let first_lines: FxHashMap<Id, Vec<Operand>> = function.blocks.values().filter_map(first_line).collect();
    let mut changed = false;
    for block in function.blocks.values().filter(|block| block.merge.is_none()) {
        let Some(Branch { target }) = module.view(block.terminator) else { continue };
        let (own, last) = (line(module, block.terminator), block.body.iter().copied().rfind(|&id| is_code(module, id)));
        if own.is_some() && own.as_ref() == first_lines.get(&target) && own != last.and_then(|last| line(module, last))
        {
            let location = last.and_then(|last| module.origin(last).location);
            module.set_origin(block.terminator, Origin { location, ..module.origin(block.terminator) });
            changed = true;
        }
    }
    changed
}

/// The markers that the compiler wrote stay where they were, even if they now repeat what is in force, unless their
/// instruction is given its location anew.
fn drop_idle_markers(module: &mut Module, function: &Function) {
    for id in function
        .blocks
        .values()
        .flat_map(|block| block.body.iter().copied().chain(block.merge).chain([block.terminator]))
    {
        let origin = module.origin(id);
        let location = origin.location.map(|location| module.with_scope(location, module.scope_at(location)));
        module.set_origin(id, Origin { location, ..origin });
    }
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
    // What follows must not lead back to the scope that this has left.
    *before = neighbour.or(Some(remark));
    let said = |marker: Option<Id>| marker.map(|marker| module.operands(marker));
    let moves = said(scope) != said(module.scope_at(own)) || said(module.line_at(beside)) != said(module.line_at(own));
    if moves {
        let location = Some(module.with_scope(beside, scope));
        module.set_origin(remark, Origin { location, ..origin });
    }
    moves
}
