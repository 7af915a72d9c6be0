//! Joins each block to its successor, where it is that one's only predecessor.

use rustc_hash::FxHashMap;

use super::structure::arrange;
use crate::analysis::Flow;
use crate::base::{Id, Table};
use crate::ir::views::Branch;
use crate::ir::{Block, BlockRef, Function, Module};
use crate::meaning::Motion;
use crate::passes::facts::Facts;
use crate::spec::Op;

pub(super) fn merge(module: &mut Module, function: &mut Function, flow: &Flow, facts: &Facts) -> bool {
    let mut is_absorbed = Table::filled(function.blocks.len(), false);
    let mut renamed = FxHashMap::default();
    let (mut has_new_roles, mut has_dropped_phis) = (false, false);
    for &at in flow.constructs().dominators.preorder() {
        if is_absorbed[at] {
            continue;
        }
        let nest = flow.constructs().around(at);
        let is_case =
            flow.cfg.predecessors[at].iter().any(|&from| module.op(function.blocks[from].terminator) == Op::Switch);
        // A block can be one construct's merge block or continue target, or a case, and no more.
        let mut has_role = nest.merge_of.is_some() || nest.continue_of.is_some() || is_case;
        while let Some(next) = only_successor(module, function, flow, at) {
            let next_nest = flow.constructs().around(next);
            let header = next_nest.merge_of.or(next_nest.continue_of);
            let may_move =
                |motion| function.blocks[at].body.iter().all(|&id| facts.meaning.may_move(module, id, motion));
            match joining(module, function, flow, at, next, has_role) {
                Joining::Free => {}
                Joining::Moves(motion) if may_move(motion) => {}
                Joining::Moves(_) | Joining::Invalid => break,
            }
            let (label, next_label) = (function.blocks[at].label, function.blocks[next].label);
            if let Some(merge) = header.and_then(|header| find_merge(function, flow, &renamed, header)) {
                module.map_args(merge, |target| if target == next_label { label } else { target });
                (has_role, has_new_roles) = (true, true);
            }
            let placeholder = Block::new(next_label, function.blocks[next].terminator);
            let absorbed = std::mem::replace(&mut function.blocks[next], placeholder);
            has_dropped_phis |= !absorbed.phis.is_empty();
            absorb(module, &mut function.blocks[at], absorbed);
            is_absorbed[next] = true;
            renamed.insert(next_label, label);
        }
    }
    if renamed.is_empty() {
        return false;
    }
    function.retain_blocks(|at| !is_absorbed[at]);
    function.rename_parents(module, &renamed);
    if has_dropped_phis {
        module.resolve_function(function);
    }
    // A block that has become a merge block or a continue target may stand before the rest of its construct.
    if has_new_roles {
        arrange(module, function);
    }
    true
}

/// The merge instruction that `header` had, wherever it is now.
fn find_merge(function: &Function, flow: &Flow, renamed: &FxHashMap<Id, Id>, header: BlockRef) -> Option<Id> {
    let holder = renamed.get(&function.blocks[header].label).map_or(header, |&label| flow.cfg.block(label));
    function.blocks[holder].merge
}

fn only_successor(module: &Module, function: &Function, flow: &Flow, at: BlockRef) -> Option<BlockRef> {
    let next = flow.cfg.block(module.view::<Branch>(function.blocks[at].terminator)?.target);
    (next != at && flow.cfg.predecessors[next].len() == 1).then_some(next)
}

/// What joining a block to its successor means for the block's code.
enum Joining {
    Free,
    /// It moves to where the invocations meet again.
    Moves(Motion),
    Invalid,
}

fn joining(module: &Module, function: &Function, flow: &Flow, at: BlockRef, next: BlockRef, has_role: bool) -> Joining {
    let (block, successor) = (&function.blocks[at], &function.blocks[next]);
    let (nest, next_nest) = (flow.constructs().around(at), flow.constructs().around(next));
    if block.merge.is_some() {
        // A loop header must still end in a branch, and can be its own continue target only as the whole loop.
        let is_latch = successor.targets(module).any(|target| target == block.label);
        let is_valid = successor.merge.is_none()
            && matches!(module.op(successor.terminator), Op::Branch | Op::BranchConditional)
            && next_nest.merge_of.is_none()
            && (next_nest.continue_of.is_none() || is_latch && !has_role);
        return if is_valid { Joining::Free } else { Joining::Invalid };
    }
    if next_nest.merge_of.is_none() && next_nest.continue_of.is_none() {
        return Joining::Free;
    }
    if has_role || flow.cfg.predecessors[at].is_empty() {
        return Joining::Invalid;
    }
    let has_cases = |header: BlockRef| {
        module.op(function.blocks[header].terminator) == Op::Switch && flow.cfg.successors[header].len() > 1
    };
    match next_nest.merge_of {
        // From the top level of a loop's body to its continue target, the same ones arrive either way.
        None if nest.header == next_nest.continue_of => Joining::Free,
        Some(header) if flow.constructs().is_loop(header) || has_cases(header) => Joining::Moves(Motion::LeaveLoop),
        _ => Joining::Moves(Motion::CrossMerge),
    }
}

pub(super) fn absorb(module: &mut Module, block: &mut Block, mut next: Block) {
    for phi in next.phis {
        let only = module.incoming(phi).next();
        if only.is_some_and(|(value, _)| !module.replace_or_copy(phi, value)) {
            block.body.push(phi);
        }
    }
    block.body.append(&mut next.body);
    block.merge = block.merge.or(next.merge);
    block.terminator = next.terminator;
}
