//! Turns a selection whose arms are cheap and harmless into straight code and `OpSelect`.

use smallvec::SmallVec;

use crate::analysis::Flow;
use crate::base::{Id, Table};
use crate::ir::views::{BranchConditional, Select, SelectionMerge, View};
use crate::ir::{BlockRef, Function, Module, Origin};
use crate::meaning::{Flags, Motion};
use crate::passes::cost::cost;
use crate::passes::facts::Facts;
use crate::spec::{DebugOp, Op, SelectionControl, Version};

/// What both arms together may cost, in simple operations: about the price of a divergent branch.
const BUDGET: u32 = 16;

/// A selection with at most one block in each arm.
struct Diamond {
    merge: BlockRef,
    /// For a true and a false condition. An arm without a block is the header's own edge.
    arms: [Option<BlockRef>; 2],
}

pub(super) fn run(module: &mut Module, function: &mut Function, flow: &Flow, facts: &Facts) -> bool {
    let mut is_removed = Table::filled(function.blocks.len(), false);
    let mut changed = false;
    for header in function.blocks.keys() {
        if let Some(diamond) = find(module, function, flow, header).filter(|found| pays(module, function, facts, found))
        {
            flatten(module, function, header, &diamond);
            diamond.arms.into_iter().flatten().for_each(|arm| is_removed[arm] = true);
            changed = true;
        }
    }
    if changed {
        function.retain_blocks(|at| !is_removed[at]);
    }
    changed
}

/// The branch and the merge block of the `if` at `header`, if two edges lead there and the author lets it be flattened.
fn two_way_merge(
    module: &Module,
    function: &Function,
    flow: &Flow,
    header: BlockRef,
) -> Option<(BranchConditional, BlockRef)> {
    let block = &function.blocks[header];
    let SelectionMerge { merge, control } = module.view(block.merge?)?;
    let (branch, merge) = (module.view(block.terminator)?, flow.cfg.block(merge));
    (!control.intersects(SelectionControl::DONT_FLATTEN) && flow.cfg.predecessors[merge].len() == 2)
        .then_some((branch, merge))
}

fn find(module: &Module, function: &Function, flow: &Flow, header: BlockRef) -> Option<Diamond> {
    let (BranchConditional { yes, no, .. }, merge) = two_way_merge(module, function, flow, header)?;
    let arms = [yes, no].map(|label| Some(flow.cfg.block(label)).filter(|&arm| arm != merge));
    let is_simple = |arm: BlockRef| {
        let block = &function.blocks[arm];
        flow.cfg.successors[arm] == [merge]
            && flow.cfg.predecessors[arm] == [header]
            && block.phis.is_empty()
            && block.merge.is_none()
    };
    (arms[0] != arms[1] && arms.into_iter().flatten().all(is_simple)).then_some(Diamond { merge, arms })
}

fn pays(module: &Module, function: &Function, facts: &Facts, diamond: &Diamond) -> bool {
    let mut total = 0;
    let mut code = diamond.arms.into_iter().flatten().flat_map(|arm| &function.blocks[arm].body);
    let is_cheap = code.all(|&id| {
        total += cost(module, id);
        total <= BUDGET && facts.meaning.may_move(module, id, Motion::Speculate)
    });
    is_cheap && function.blocks[diamond.merge].phis.iter().all(|&phi| can_select(module, facts, phi))
}

fn can_select(module: &Module, facts: &Facts, phi: Id) -> bool {
    facts.meaning.legality.allows_select(module, module.type_of(phi)) && can_leave_merge(module, phi)
}

fn can_leave_merge(module: &Module, phi: Id) -> bool {
    !module.flags(phi).intersects(Flags::UNIFORM | Flags::SEMANTIC)
}

fn flatten(module: &mut Module, function: &mut Function, header: BlockRef, diamond: &Diamond) {
    let parents = diamond.arms.map(|arm| function.blocks[arm.unwrap_or(header)].label);
    let mut body = std::mem::take(&mut function.blocks[header].body);
    for arm in diamond.arms.into_iter().flatten() {
        // What a variable holds in one arm is not true of the straight code.
        body.extend(function.blocks[arm].body.iter().filter(|&&id| module.debug_op(id) != Some(DebugOp::DebugValue)));
    }
    let phis = std::mem::take(&mut function.blocks[diamond.merge].phis);
    make_selects(module, function.blocks[header].terminator, parents, phis, &mut body);
    let merge = function.blocks[diamond.merge].label;
    function.blocks[header].body = body;
    function.blocks[header].branch_to(module, merge);
}

/// Adds `phis` to `body` as selects on the condition of `branch`, whose true and false sides end in `parents`.
fn make_selects(module: &mut Module, branch: Id, parents: [Id; 2], phis: Vec<Id>, body: &mut Vec<Id>) {
    let Some(BranchConditional { condition, .. }) = module.view(branch) else { return };
    let origin = module.origin(branch).helper();
    let mut splats: SmallVec<[(u32, Id); 3]> = SmallVec::from_elem((1, condition), 1);
    for phi in phis {
        let lanes = module.value_lanes(phi).filter(|_| module.version() < Version::V1_4).map_or(1, |lanes| lanes.count);
        let condition = splats.iter().find(|splat| splat.0 == lanes).map(|splat| splat.1).unwrap_or_else(|| {
            let ty = module.vector_type(module.type_of(condition), lanes);
            let splat = module.add(Op::CompositeConstruct, Some(ty), &vec![condition.into(); lanes as usize], origin);
            body.push(splat);
            splats.push((lanes, splat));
            splat
        });
        let [yes, no] = parents.map(|parent| module.incoming_from(phi, parent).unwrap_or(phi));
        module.rewrite(phi, Op::Select, &Select { condition, yes, no }.operands());
        module.set_origin(phi, Origin { place: module.place(phi), ..origin });
        body.push(phi);
    }
}

/// Where a selection must stay, its phis of values that are there before it can still be selects.
pub(super) fn select_early_values(module: &mut Module, function: &mut Function, flow: &Flow, facts: &Facts) -> bool {
    let dominators = &flow.constructs().dominators;
    let defined_in = function.defining_blocks(|_, _| true);
    let mut changed = false;
    for header in function.blocks.keys() {
        let Some((sides, merge)) = two_way_merge(module, function, flow, header) else { continue };
        let branch = function.blocks[header].terminator;
        let end_of_side = |side| {
            let start = flow.cfg.block(side);
            let is_own =
                flow.cfg.predecessors[start].iter().all(|&from| from == header || dominators.dominates(start, from));
            let is_end = |&end: &BlockRef| is_own && dominators.dominates(start, end);
            if start == merge { Some(header) } else { flow.cfg.predecessors[merge].iter().copied().find(is_end) }
        };
        let Some((yes, no)) = end_of_side(sides.yes).zip(end_of_side(sides.no)).filter(|(yes, no)| yes != no) else {
            continue;
        };
        let is_early = |(value, _)| defined_in.get(&value).is_none_or(|&at| dominators.dominates(at, header));
        let is_pointer = |phi| {
            facts.meaning.legality.allows_choosing_pointers(module, module.type_of(phi)) && can_leave_merge(module, phi)
        };
        let is_selected =
            |&phi: &Id| (can_select(module, facts, phi) || is_pointer(phi)) && module.incoming(phi).all(is_early);
        let (selects, phis): (Vec<Id>, Vec<Id>) = function.blocks[merge].phis.iter().copied().partition(is_selected);
        changed |= !selects.is_empty();
        function.blocks[merge].phis = phis;
        let parents = [yes, no].map(|end| function.blocks[end].label);
        make_selects(module, branch, parents, selects, &mut function.blocks[header].body);
    }
    changed
}
