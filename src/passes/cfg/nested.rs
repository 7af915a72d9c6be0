//! Turns `if (a) { if (b) { … } }` into `if (a && b) { … }`, where `b` is cheap and harmless to compute.
//!
//! The inner selection stays, and takes the outer condition into its own. The same invocations run its arm, and nothing
//! stood between the two merge blocks.

use crate::analysis::Flow;
use crate::base::Id;
use crate::ir::views::{BranchConditional, Select, SelectionMerge, View};
use crate::ir::{BlockRef, Function, Module};
use crate::meaning::{Flags, Meaning, Motion};
use crate::passes::cost::cost;
use crate::passes::facts::Facts;
use crate::spec::{DebugOp, Op, SelectionControl};

/// What the inner condition may cost, in simple operations.
const BUDGET: u32 = 4;
/// How many values are followed through the inner merge block.
const MOST_PHIS: usize = 16;

/// A selection with one arm.
#[derive(Clone, Copy)]
struct Guard {
    header: BlockRef,
    condition: Id,
    /// For which outcome the arm runs.
    enters_on: bool,
    arm: BlockRef,
    merge: BlockRef,
}

pub(super) fn join(module: &mut Module, function: &mut Function, flow: &Flow, facts: &Facts) -> bool {
    let mut changed = false;
    for &at in flow.constructs().dominators.preorder() {
        if let Some(outer) = guard(module, function, flow, at)
            && let Some(inner) = guard(module, function, flow, outer.arm)
            && can_join(module, function, flow, &facts.meaning, outer, inner)
        {
            join_conditions(module, function, outer, inner);
            changed = true;
        }
    }
    if changed {
        function.match_phis(module);
    }
    changed
}

fn guard(module: &Module, function: &Function, flow: &Flow, header: BlockRef) -> Option<Guard> {
    let block = &function.blocks[header];
    let SelectionMerge { merge, control } = module.view(block.merge?)?;
    let BranchConditional { condition, yes, no } = module.view(block.terminator)?;
    let has_hints = control != SelectionControl::NONE || !module.rest::<BranchConditional>(block.terminator).is_empty();
    (!has_hints && (yes == merge) != (no == merge)).then(|| Guard {
        header,
        condition,
        enters_on: no == merge,
        arm: flow.cfg.block(if no == merge { yes } else { no }),
        merge: flow.cfg.block(merge),
    })
}

fn can_join(module: &Module, function: &Function, flow: &Flow, meaning: &Meaning, outer: Guard, inner: Guard) -> bool {
    let (test, between) = (&function.blocks[inner.header], &function.blocks[inner.merge]);
    let is_nested = flow.cfg.predecessors[inner.header] == [outer.header]
        && flow.constructs().around(inner.header).header == Some(outer.header)
        && flow.cfg.successors[inner.merge] == [outer.merge]
        && flow.cfg.predecessors[outer.merge].len() == 2
        && test.phis.is_empty()
        && between.merge.is_none()
        && between.body.iter().all(|&id| module.is_debug(id));
    // Whichever test fails, each value must come out the same.
    let is_the_same = |&phi: &Id| {
        let passed = module.incoming_from(phi, between.label);
        let skipped_inner = passed.and_then(|value| match between.phis.contains(&value) {
            true => module.incoming_from(value, test.label),
            false => Some(value),
        });
        skipped_inner == module.incoming_from(phi, function.blocks[outer.header].label)
    };
    is_nested
        && between.phis.len() <= MOST_PHIS
        && test.body.iter().map(|&id| cost(module, id)).sum::<u32>() <= BUDGET
        && test.body.iter().all(|&id| meaning.may_move(module, id, Motion::Speculate))
        && between.phis.iter().all(|&phi| !module.flags(phi).intersects(Flags::UNIFORM | Flags::SEMANTIC))
        && function.blocks[outer.merge].phis.iter().all(is_the_same)
}

fn join_conditions(module: &mut Module, function: &mut Function, outer: Guard, inner: Guard) {
    // A select hides the poison of an inner condition that was not looked at.
    let skip = module.bool_constant(!inner.enters_on);
    let [yes, no] = if outer.enters_on { [inner.condition, skip] } else { [skip, inner.condition] };
    let (branch, label) = (function.blocks[inner.header].terminator, function.blocks[inner.header].label);
    let select = Select { condition: outer.condition, yes, no }.operands();
    let both = module.add(Op::Select, Some(module.type_of(skip)), &select, module.origin(branch).helper());
    module.update(branch, |branch: &mut BranchConditional| branch.condition = both);
    // What a variable holds inside the outer arm is not true of the code that replaces it.
    for at in [inner.header, inner.merge] {
        function.blocks[at].body.retain(|&id| module.debug_op(id) != Some(DebugOp::DebugValue));
    }
    function.blocks[inner.header].body.push(both);
    function.blocks[outer.header].branch_to(module, label);
}
