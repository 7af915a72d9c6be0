//! Treats a call of a function that only computes like any other computation: it is not repeated, and goes if unused.
//!
//! Inlining would show the same, so this is for the calls that stay.

use rustc_hash::{FxHashMap, FxHashSet};

use super::plan::find_pinned;
use crate::analysis::CallGraph;
use crate::base::{Handle, Id};
use crate::edit::{Bypassed, descriptions};
use crate::ir::views::Call;
use crate::ir::{BlockRef, Function, Module};
use crate::listing::{Operand, Operands};
use crate::meaning::{Meaning, Motion, sample_input_read_by};
use crate::passes::facts::Facts;
use crate::spec::Op;

pub fn drop_repeated_calls(module: &mut Module, facts: &Facts) -> bool {
    if module.functions.len() < 2 {
        return false;
    }
    let pure = find_pure(module, &facts.meaning);
    !pure.is_empty()
        && module.edit_functions(|module, function| {
            let is_pure_call =
                |module: &Module, id| module.view(id).is_some_and(|Call { callee }| pure.contains(&callee));
            let calls: FxHashSet<Id> = function.body().filter(|&id| is_pure_call(module, id)).collect();
            !calls.is_empty() && merge_equal(module, function, facts, &calls) | drop_unused(module, function, calls)
        })
}

/// The functions that always return, with a result that depends only on their arguments and on constant memory.
fn find_pure(module: &Module, meaning: &Meaning) -> FxHashSet<Id> {
    let graph = CallGraph::new(module);
    let is_pinned = find_pinned(module, &graph);
    let mut pure = FxHashSet::default();
    for at in graph.callees_first(is_pinned.keys()).0.into_iter().filter(|&at| !is_pinned[at]) {
        let function = &module.functions[at.index()];
        let only_computes = |id| match module.view(id) {
            Some(Call { callee }) => pure.contains(&callee),
            None => meaning.may_move(module, id, Motion::Recompute) && sample_input_read_by(module, id).is_none(),
        };
        let goes_on = |op: Op| op.is_branch() || op.is_return() || op == Op::Unreachable;
        let is_pure = function.has_body()
            && meaning.legality.is_structured
            && function.params.iter().chain([&function.id]).all(|&id| module.is_transparent(id))
            && function
                .blocks
                .values()
                .all(|block| !block.is_loop_header(module) && goes_on(module.op(block.terminator)))
            && function.body().all(only_computes);
        let result = module.type_of(function.id);
        if is_pure && (module.op(result) == Op::TypeVoid || meaning.legality.allows_computing(module, result)) {
            pure.insert(function.id);
        }
    }
    pure
}

fn merge_equal(module: &mut Module, function: &mut Function, facts: &Facts, calls: &FxHashSet<Id>) -> bool {
    let flow = facts.flows.of(module, function);
    let dominators = flow.dominators();
    let (mut known, mut changed) = (FxHashMap::<Vec<Operand>, (Id, BlockRef)>::default(), false);
    for &at in dominators.preorder() {
        for &call in function.blocks[at].body.iter().filter(|id| calls.contains(id)) {
            module.resolve_args(call);
            let earlier = known.get(module.operands(call)).filter(|&&(_, block)| dominators.dominates(block, at));
            if earlier.is_some_and(|&(earlier, _)| module.unify(call, earlier)) {
                changed = true;
            } else {
                known.insert(module.operands(call).to_vec(), (call, at));
            }
        }
    }
    if changed {
        module.resolve_function(function);
    }
    changed
}

fn drop_unused(module: &mut Module, function: &mut Function, mut unused: FxHashSet<Id>) -> bool {
    for id in function.insts().filter(|&id| !module.is_debug(id)) {
        module.operands(id).ids().for_each(|arg| _ = unused.remove(&arg));
    }
    unused.retain(|&call| !module.is_replaced(call) && module.is_transparent(call));
    if unused.is_empty() {
        return false;
    }
    let mut bypassed = Bypassed::default();
    unused.iter().for_each(|&call| bypassed.add(call));
    descriptions::forget_locals(module, function, |id| unused.contains(&id));
    bypassed.sweep(module, function)
}
