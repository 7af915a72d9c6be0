//! Dissolves a wrapper: a switch with one target, or a loop that never repeats, which exists only to be broken out of.
//!
//! `wrap { if (c) { a; break; } b; }` becomes `if (c) { a; } else { b; }`. The code after a selection moves into the
//! one arm that reaches it, so the same invocations run it together as before.

use rustc_hash::FxHashSet;

use super::{Facts, Flow, arrange, remove_unreachable};
use crate::base::limits;
use crate::ir::{BlockRef, Function, Module};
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

pub(super) fn run(module: &mut Module, function: &mut Function, flow: &Flow, _: &Facts) -> bool {
    let wrappers = function.blocks.keys().filter(|&at| is_wrapper(module, function, flow, at));
    let mut plans: Vec<Plan> = wrappers.filter_map(|wrapper| plan(module, function, flow, wrapper)).collect();
    if !plans.is_empty() && flow.constructs.depth() * MAX_JOINS as u32 > limits::CONSTRUCT_DEPTH {
        plans.retain(|plan| plan.joins.len() <= 1);
    }
    if plans.is_empty() {
        return false;
    }
    plans.into_iter().for_each(|plan| apply(module, function, plan));
    remove_unreachable(module, function);
    arrange(module, function);
    true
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
        let around = std::iter::successors(Some(source), |&at| flow.constructs.around(at).header);
        around.take_while(|&at| at != wrapper && holds_break.insert(at)).for_each(drop);
    }
    let is_inside = |at| at != exit && flow.constructs.dominators.dominates(wrapper, at);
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
            joins[join?].sources.extend(breaks.iter().filter(|&&from| flow.constructs.dominators.dominates(at, from)));
            continue;
        }
        if let Some(join) = join.filter(|_| breaks_here) {
            joins[join].sources.push(at);
        }
        let mut inside = successors.iter().copied().filter(|&next| is_inside(next));
        // Two paths that meet need the merge block that they have.
        if inside.clone().any(|next| flow.cfg.predecessors[next].len() > 1)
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
    let mut inside = breaks.iter().filter(|&&from| flow.constructs.dominators.dominates(switch, from));
    inside.all(|&from| flow.constructs.around(from).breakable == Some(switch))
}

fn apply(module: &mut Module, function: &mut Function, Plan { wrapper, exit, mut joins }: Plan) {
    let header = &mut function.blocks[wrapper];
    header.merge = None;
    if module.op(header.terminator) == Op::Switch {
        header.branch_to(module, module.arg(header.terminator, 1));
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
