//! Dead code elimination: everything is dead until an effect needs it, down to the components of a vector and up to
//! whole constructs.

mod liveness;
mod parts;
mod unread;

use liveness::Liveness;

use super::{Facts, Prune, cfg, prune};
use crate::base::Id;
use crate::ir::{Function, Module};
use crate::listing::Operands;
use crate::spec::{DebugOp, Op};

/// What may go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dead {
    /// Instructions, stores to variables that nothing reads, and constructs.
    Code,
    /// Those, and then the functions and globals that are left unused.
    Everything,
    /// Only what makes the components of a composite that nothing reads.
    Components,
}

pub fn run(module: &mut Module, dead: Dead, facts: &Facts) -> bool {
    let mut liveness = Liveness::new(if dead == Dead::Components { Vec::new() } else { unread::find(module, facts) });
    let changed = module.edit_functions(|module, function| {
        liveness.compute(module, function, dead, facts);
        sweep(module, function, &liveness, facts)
    });
    changed | (dead == Dead::Everything && prune::run(module, Prune::All, facts.settings))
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
            let is_bypassed = liveness.is_live(id)
                && parts::is_bypassed(module, id, liveness)
                && module.replace(id, module.arg(id, 1));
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
            let may_lack =
                liveness.is_partly_live(id) || matches!(module.op(id), Op::CompositeInsert | Op::VectorShuffle);
            for at in (0..module.operands(id).len()).filter(|_| may_lack) {
                if let Some(arg) = module.operands(id)[at].id().filter(|&arg| liveness.is_dead(arg)) {
                    module.operands_mut(id)[at] = module.undef(module.type_of(arg)).into();
                }
            }
        }
    }
    changed | has_cut_edges
}

/// A `DebugValue` of something that is not computed any more says so, or a debugger would show the value before it.
fn keep_remark(module: &mut Module, id: Id, liveness: &Liveness, facts: &Facts) -> bool {
    if module.debug_op(id) == Some(DebugOp::DebugValue) {
        let value = module.arg(id, 3);
        let is_lost = liveness.is_dead(value) || liveness.is_partly_live(value);
        if is_lost && module.op(value) != Op::Undef && facts.legality.allows_computing(module, module.type_of(value)) {
            module.operands_mut(id)[3] = module.undef(module.type_of(value)).into();
        }
    }
    !module.operands(id).ids().any(|arg| liveness.is_dead(arg) && !module.is_debug(arg))
}
