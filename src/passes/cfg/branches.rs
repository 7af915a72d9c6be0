//! Folds the branches whose outcome is known.

use smallvec::SmallVec;

use super::structure::{arrange, has_continues};
use super::unreachable::remove_unreachable;
use crate::analysis::Flow;
use crate::base::Id;
use crate::ir::views::{BranchConditional, LoopMerge, Switch};
use crate::ir::{BlockRef, Function, Module};
use crate::listing::Operand;
use crate::passes::facts::Facts;
use crate::spec::Op;

pub(super) fn fold(module: &mut Module, function: &mut Function, flow: &Flow, _: &Facts) -> bool {
    let leads_on = |from, &to: &BlockRef| to > from || flow.constructs().dominators.dominates(to, from);
    let was_in_order = function.blocks.keys().all(|from| flow.cfg.successors[from].iter().all(|to| leads_on(from, to)));
    let (mut changed, mut has_new_blocks) = (false, false);
    for &at in flow.constructs().dominators.preorder() {
        let terminator = function.blocks[at].terminator;
        changed |= match (module.op(terminator), taken_target(module, terminator)) {
            (Op::BranchConditional, Some(taken)) => match back_edge(module, function, flow, at) {
                Some(header) if function.blocks[header].label != taken => {
                    let is_cut = cut_back_edge(module, function, flow, header, at, taken);
                    has_new_blocks |= is_cut;
                    is_cut
                }
                _ => fold_conditional(module, function, flow, at, taken),
            },
            (Op::Switch, Some(taken)) => fold_switch(module, function, flow, at, taken),
            (Op::Switch, None) => drop_default_cases(module, terminator),
            _ => false,
        };
    }
    if changed && !remove_unreachable(module, function) {
        function.match_phis(module);
    }
    // With fewer edges a block has more dominators, and the author may have put one of those after it.
    if has_new_blocks || changed && !was_in_order {
        arrange(module, function);
    }
    changed
}

/// The one label that a conditional branch or a switch can go to.
fn taken_target(module: &Module, branch: Id) -> Option<Id> {
    match module.view(branch) {
        Some(BranchConditional { yes, no, .. }) if yes == no => Some(yes),
        _ => Some(module.target_for(branch, module.scalar_bits(module.selector(branch)?)?)),
    }
}

/// The header that `at` branches back to.
fn back_edge(module: &Module, function: &Function, flow: &Flow, at: BlockRef) -> Option<BlockRef> {
    let closes_loop =
        |&to: &BlockRef| function.blocks[to].is_loop_header(module) && flow.constructs().dominators.dominates(to, at);
    flow.cfg.successors[at].iter().copied().find(closes_loop)
}

fn fold_conditional(module: &mut Module, function: &mut Function, flow: &Flow, at: BlockRef, taken: Id) -> bool {
    let block = &function.blocks[at];
    if let Some(merge) =
        block.merge_targets(module).filter(|merge| merge.continue_target.is_none() && merge.block != taken)
    {
        // A conditional branch without a merge of its own relies on the construct around it.
        let mut exits = flow.cfg.predecessors[flow.cfg.block(merge.block)].iter().filter(|&&from| from != at);
        if exits.any(|&from| module.op(function.blocks[from].terminator) != Op::Branch) {
            return false;
        }
    }
    function.blocks[at].branch_to(module, taken);
    true
}

/// Leaves the switch with a default alone, since code inside may break out of it.
fn fold_switch(module: &mut Module, function: &mut Function, flow: &Flow, at: BlockRef, taken: Id) -> bool {
    let block = &function.blocks[at];
    let Some(merge) = block.merge_targets(module) else {
        function.blocks[at].branch_to(module, taken);
        return true;
    };
    // A conditional fallthrough relies on its target being a case.
    let cases = flow.cfg.successors[at].iter().filter(|&&case| function.blocks[case].label != merge.block);
    let mut fallthroughs = cases.flat_map(|&case| &flow.cfg.predecessors[case]).filter(|&&from| from != at);
    let is_plain = |from: BlockRef| module.op(function.blocks[from].terminator) == Op::Branch;
    if module.rest::<Switch>(block.terminator).is_empty() || !fallthroughs.all(|&from| is_plain(from)) {
        return false;
    }
    module.update(block.terminator, |switch: &mut Switch| switch.default = taken);
    module.set_rest::<Switch>(block.terminator, &[]);
    true
}

fn drop_default_cases(module: &mut Module, switch: Id) -> bool {
    let Some(Switch { default, .. }) = module.view(switch) else { return false };
    let cases = module.rest::<Switch>(switch).split_inclusive(|operand| operand.id().is_some());
    let kept: SmallVec<[Operand; 8]> =
        cases.filter(|case| case.last() != Some(&default.into())).flatten().copied().collect();
    let changed = kept.len() < module.rest::<Switch>(switch).len();
    module.set_rest::<Switch>(switch, &kept);
    changed
}

/// `do { … } while (false)`: the continue construct becomes the end of the body, and an unreachable stub takes its
/// place. That is only valid if no `continue` jumps ahead to it.
fn cut_back_edge(
    module: &mut Module,
    function: &mut Function,
    flow: &Flow,
    header: BlockRef,
    latch: BlockRef,
    exit: Id,
) -> bool {
    let (label, Some(merge)) = (function.blocks[header].label, function.blocks[header].merge) else { return false };
    if has_continues(module, function, flow, header) {
        return false;
    }
    let stub = module.new_block(Op::Branch, &[label.into()]);
    module.update(merge, |repeat: &mut LoopMerge| repeat.continue_target = stub.label);
    function.blocks[latch].branch_to(module, exit);
    function.blocks.push(stub);
    true
}
