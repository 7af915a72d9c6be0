//! Dissolves a wrapper: a switch with one target, or a loop that never repeats, which exists only to be broken out of.
//!
//! `wrap { if (c) { a; break; } b; }` becomes `if (c) { a; } else { b; }`. The code after a selection moves into the
//! one arm that reaches it, so the same invocations reach it; but it no longer follows a merge block, and must not
//! depend on that.

use rustc_hash::FxHashSet;

use super::structure::arrange;
use super::unreachable::remove_unreachable;
use crate::analysis::Flow;
use crate::base::{Table, limits};
use crate::ir::views::Switch;
use crate::ir::{BlockRef, Function, Module};
use crate::meaning::{Meaning, Motion};
use crate::passes::facts::Facts;
use crate::spec::Op;

/// Each join costs a block and its phis, so with more of them the wrapper is the smaller form.
const MAX_JOINS: usize = 3;

/// A new merge block for `header`, where the breaks inside its construct meet.
struct Join {
    header: BlockRef,
    /// The join that it passes them on to; without one, the wrapper's merge block.
    parent: Option<usize>,
    sources: Vec<BlockRef>,
}

struct Plan {
    wrapper: BlockRef,
    exit: BlockRef,
    /// Outer ones first.
    joins: Vec<Join>,
}

pub(super) fn run(module: &mut Module, function: &mut Function, flow: &Flow, facts: &Facts) -> bool {
    let wrappers = function.blocks.keys().filter(|&at| is_wrapper(module, function, flow, at));
    let mut plans: Vec<Plan> = wrappers.filter_map(|wrapper| plan(module, function, flow, wrapper)).collect();
    if !plans.is_empty() && flow.constructs().depth() * MAX_JOINS as u32 > limits::CONSTRUCT_DEPTH {
        plans.retain(|plan| plan.joins.len() <= 1);
    }
    let passed_merge = |join: &Join| Some(flow.cfg.block(function.blocks[join.header].merge_targets(module)?.block));
    if plans.iter().flat_map(|plan| &plan.joins).any(|join| passed_merge(join).is_some()) {
        let is_pinned = pinned_subtrees(module, &facts.meaning, function, flow);
        plans.retain(|plan| !plan.joins.iter().filter_map(passed_merge).any(|merge| is_pinned[merge]));
    }
    if plans.is_empty() {
        return false;
    }
    plans.into_iter().for_each(|plan| apply(module, function, plan));
    remove_unreachable(module, function);
    arrange(module, function);
    true
}

/// For each block, whether it or one that it dominates has code that may not cross a merge block.
fn pinned_subtrees(module: &Module, meaning: &Meaning, function: &Function, flow: &Flow) -> Table<BlockRef, bool> {
    let dominators = &flow.constructs().dominators;
    let mut is_pinned = Table::filled(function.blocks.len(), false);
    for &at in dominators.preorder().iter().rev() {
        is_pinned[at] |= !function.blocks[at].body.iter().all(|&id| meaning.may_move(module, id, Motion::CrossMerge));
        if let Some(parent) = dominators.parent(at) {
            is_pinned[parent] |= is_pinned[at];
        }
    }
    is_pinned
}

fn is_wrapper(module: &Module, function: &Function, flow: &Flow, at: BlockRef) -> bool {
    let block = &function.blocks[at];
    block.merge_targets(module).is_some_and(|merge| match merge.continue_target {
        Some(target) => flow.cfg.predecessors[flow.cfg.block(target)].is_empty(),
        None => module.op(block.terminator) == Op::Switch && flow.cfg.successors[at].len() == 1,
    })
}

fn plan(module: &Module, function: &Function, flow: &Flow, wrapper: BlockRef) -> Option<Plan> {
    let merge_of = |at: BlockRef| Some(flow.cfg.block(function.blocks[at].merge_targets(module)?.block));
    let exit = merge_of(wrapper)?;
    let breaks = &flow.cfg.predecessors[exit];
    let mut holds_break = FxHashSet::default();
    for &source in breaks {
        for at in std::iter::successors(Some(source), |&at| flow.constructs().around(at).header) {
            if at == wrapper || !holds_break.insert(at) {
                break;
            }
        }
    }
    let is_inside = |at| at != exit && flow.constructs().dominators.dominates(wrapper, at);
    let mut joins: Vec<Join> = Vec::new();
    // Each entry is a stretch of code, with the join that it ends in.
    let mut pending = vec![(wrapper, None)];
    while let Some((at, mut join)) = pending.pop() {
        let successors = &flow.cfg.successors[at];
        let merge = merge_of(at).filter(|_| at != wrapper);
        if let Some(merge) = merge.filter(|_| !holds_break.contains(&at)) {
            pending.push((merge, join));
            continue;
        }
        let breaks_here = successors.contains(&exit);
        if merge.is_some() || breaks_here && successors.len() > 1 {
            if joins.len() == MAX_JOINS || merge.is_some() && is_wrapper(module, function, flow, at) {
                return None;
            }
            joins.push(Join { header: at, parent: join, sources: Vec::new() });
            join = Some(joins.len() - 1);
        }
        if let Some(merge) = merge.filter(|_| module.op(function.blocks[at].terminator) == Op::Switch) {
            // If every case leaves the wrapper, leaving the switch will do.
            if !flow.cfg.predecessors[merge].is_empty() || !can_break_out(flow, at, breaks) {
                return None;
            }
            joins[join?]
                .sources
                .extend(breaks.iter().filter(|&&from| flow.constructs().dominators.dominates(at, from)));
            continue;
        }
        if let Some(join) = join.filter(|_| breaks_here) {
            joins[join].sources.push(at);
        }
        let mut inside = successors.iter().copied().filter(|&next| is_inside(next));
        // Two paths that meet need the merge block that they have.
        if inside.clone().any(|next| flow.constructs().dominators.only_way_into(&flow.cfg, next).is_none())
            || merge.is_none() && inside.clone().count() > 1
        {
            return None;
        }
        pending.extend(inside.by_ref().map(|next| (next, join)));
    }
    Some(Plan { wrapper, exit, joins })
}

/// Whether no switch stands between `switch` and any of the `breaks` inside it.
fn can_break_out(flow: &Flow, switch: BlockRef, breaks: &[BlockRef]) -> bool {
    let mut inside = breaks.iter().filter(|&&from| flow.constructs().dominators.dominates(switch, from));
    inside.all(|&from| flow.constructs().around(from).breakable == Some(switch))
}

fn apply(module: &mut Module, function: &mut Function, Plan { wrapper, exit, mut joins }: Plan) {
    let header = &mut function.blocks[wrapper];
    header.merge = None;
    if let Some(Switch { default, .. }) = module.view(header.terminator) {
        header.branch_to(module, default);
    }
    while let Some(join) = joins.pop() {
        let merge = function.funnel(module, &join.sources, exit);
        let label = function.blocks[merge].label;
        function.blocks[join.header].open_selection(module, label);
        if let Some(parent) = join.parent {
            joins[parent].sources.push(merge);
        }
    }
}
