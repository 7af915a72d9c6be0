//! Dead code elimination: everything is dead until an effect needs it, down to the components of a vector and up to
//! whole constructs.

mod liveness;
mod parts;
mod unread;

pub use liveness::Dead;
use liveness::Liveness;

use super::cfg;
use super::facts::Facts;
use super::prune::{self, Prune};
use crate::base::Id;
use crate::ir::views::{DebugVariable, Insert};
use crate::ir::{Function, Module};
use crate::listing::Operands;
use crate::spec::{DebugOp, Op};

pub fn run(module: &mut Module, dead: Dead, facts: &Facts) -> bool {
    let unread = if dead == Dead::Components { Vec::new() } else { unread::find(module, facts) };
    let mut liveness = Liveness::new(module, unread);
    let changed = module.edit_functions(|module, function| {
        liveness.compute(module, function, dead, facts);
        sweep(module, function, &liveness, facts)
    });
    changed | (dead == Dead::Everything && prune::run(module, Prune::All, facts))
}

fn sweep(module: &mut Module, function: &mut Function, liveness: &Liveness, facts: &Facts) -> bool {
    let (mut changed, mut has_cut_edges, mut has_replaced) = (false, false, false);
    for block in function.blocks.values_mut() {
        let count = block.phis.len() + block.body.len();
        block.phis.retain(|&phi| liveness.is_live(phi));
        block.body.retain(|&id| {
            if module.is_debug(id) {
                return keep_remark(module, id, liveness, facts);
            }
            let is_bypassed = bypass(module, id, liveness).is_some_and(|composite| module.replace(id, composite));
            has_replaced |= is_bypassed;
            liveness.is_live(id) && !is_bypassed
        });
        changed |= block.phis.len() + block.body.len() < count;
        if let Some(merge) = block.merge_targets(module).filter(|_| !liveness.is_live(block.terminator)) {
            block.merge = None;
            block.branch_to(module, merge.block);
            has_cut_edges = true;
        }
    }
    if has_replaced {
        module.resolve_function(function);
    }
    if has_cut_edges {
        cfg::remove_unreachable(module, function);
    }
    if changed {
        // A live composite may have been made from a dead value, for a component that nothing reads.
        for id in function.blocks.values().flat_map(|block| block.phis.iter().chain(&block.body)).copied() {
            if liveness.is_partly_live(id) || matches!(module.op(id), Op::CompositeInsert | Op::VectorShuffle) {
                forget_dead_operands(module, id, liveness);
            }
        }
    }
    changed | has_cut_edges
}

/// The composite that `id` inserts into, if nothing reads the part that it inserts.
fn bypass(module: &Module, id: Id, liveness: &Liveness) -> Option<Id> {
    let Insert { composite, .. } = module.view(id)?;
    let index = module.rest::<Insert>(id).words().next()?;
    (liveness.is_live(id) && liveness.is_partly_live(id) && !liveness.needed(id).has(index)).then_some(composite)
}

fn forget_dead_operands(module: &mut Module, id: Id, liveness: &Liveness) {
    for at in 0..module.operands(id).len() {
        if let Some(arg) = module.operands(id)[at].id().filter(|&arg| liveness.is_dead(arg)) {
            let undef = module.undef(module.type_of(arg));
            module.set_arg(id, at, undef);
        }
    }
}

/// A `DebugValue` of something that is not computed any more says so, or a debugger would show the value before it.
fn keep_remark(module: &mut Module, id: Id, liveness: &Liveness, facts: &Facts) -> bool {
    if let Some(DebugVariable { op: DebugOp::DebugValue, value, .. }) = module.view(id) {
        let is_lost = liveness.is_dead(value) || liveness.is_partly_live(value);
        if is_lost
            && module.op(value) != Op::Undef
            && facts.meaning.legality.allows_computing(module, module.type_of(value))
        {
            let undef = module.undef(module.type_of(value));
            module.update(id, |remark: &mut DebugVariable| remark.value = undef);
        }
    }
    // Only an image instruction may mention an `OpSampledImage`.
    let is_out_of_reach = |arg| liveness.is_dead(arg) && !module.is_debug(arg) || module.op(arg) == Op::SampledImage;
    !module.operands(id).ids().any(is_out_of_reach)
}
