//! Takes out what a branch can do without: an empty block on its way, or a merge instruction.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::Flow;
use crate::base::{Id, Table};
use crate::ir::views::{Branch, DebugVariable, SelectionMerge};
use crate::ir::{Block, BlockRef, Function, Module};
use crate::passes::facts::Facts;
use crate::spec::{Op, SelectionControl};

/// Points a conditional branch or a switch past a block that only branches on.
pub(super) fn skip_empty_blocks(module: &mut Module, function: &mut Function, flow: &Flow, _: &Facts) -> bool {
    let mut is_skipped = Table::filled(function.blocks.len(), false);
    let mut renamed = FxHashMap::default();
    for at in function.blocks.keys().filter(|&at| flow.cfg.successors[at].len() > 1) {
        if flow.cfg.successors[at].iter().all(|&next| passes_on_to(module, function, flow, next).is_none()) {
            continue;
        }
        let block = &function.blocks[at];
        let is_switch = module.op(block.terminator) == Op::Switch;
        let merge = block.merge_targets(module).map(|merge| merge.block);
        let mut targets: FxHashSet<Id> = block.targets(module).collect();
        let mut skips = FxHashMap::default();
        for &empty in &flow.cfg.successors[at] {
            let Some(target) = passes_on_to(module, function, flow, empty) else { continue };
            // A phi could not tell two edges from one block apart, and a case must be inside its switch.
            let is_distinct =
                !targets.contains(&target) || is_switch && function.blocks[flow.cfg.block(target)].phis.is_empty();
            if is_distinct && (!is_switch || Some(target) == merge) {
                targets.insert(target);
                skips.insert(function.blocks[empty].label, target);
                renamed.insert(function.blocks[empty].label, block.label);
                is_skipped[empty] = true;
            }
        }
        module.map_args(block.terminator, |label| skips.get(&label).copied().unwrap_or(label));
    }
    if renamed.is_empty() {
        return false;
    }
    function.retain_blocks(|at| !is_skipped[at]);
    function.rename_parents(module, &renamed);
    true
}

/// The merge block, continue target or loop header that the block `at` does nothing but branch to.
fn passes_on_to(module: &Module, function: &Function, flow: &Flow, at: BlockRef) -> Option<Id> {
    let has_role = |at| flow.constructs().around(at).merge_of.or(flow.constructs().around(at).continue_of).is_some();
    let block = &function.blocks[at];
    let Branch { target } = module.view(block.terminator)?;
    if flow.cfg.predecessors[at].len() != 1 || !is_empty(module, block) || has_role(at) {
        return None;
    }
    let is_back_edge = flow.constructs().dominators.dominates(flow.cfg.block(target), at);
    ((has_role(flow.cfg.block(target)) || flow.constructs().is_loop(flow.cfg.block(target))) && !is_back_edge)
        .then_some(target)
}

fn is_empty(module: &Module, block: &Block) -> bool {
    let is_remark = |&id: &Id| module.view::<DebugVariable>(id).is_some();
    block.phis.is_empty() && block.merge.is_none() && block.body.iter().all(is_remark)
}

/// `if (c) break;` and `if (c) continue;` need no construct, since nothing is left to merge.
pub(super) fn drop_merges(module: &mut Module, function: &mut Function, flow: &Flow, _: &Facts) -> bool {
    let mut changed = false;
    for at in function.blocks.keys() {
        let block = &function.blocks[at];
        let Some(SelectionMerge { merge, control }) = block.merge.and_then(|merge| module.view(merge)) else {
            continue;
        };
        let &[exit, next] = &flow.cfg.successors[at] else { continue };
        let (nest, exit_nest) = (flow.constructs().around(at), flow.constructs().around(exit));
        let leaves = |header: Option<BlockRef>| header.is_some() && [nest.in_loop, nest.breakable].contains(&header);
        if module.op(block.terminator) == Op::BranchConditional
            && control == SelectionControl::NONE
            && function.blocks[next].label == merge
            && flow.cfg.predecessors[next].len() == 1
            && leaves(exit_nest.merge_of.or(exit_nest.continue_of))
        {
            function.blocks[at].merge = None;
            changed = true;
        }
    }
    changed
}
