//! Turns a selection whose arms are cheap and harmless into straight code and `OpSelect`.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Facts, Flow};
use crate::analysis::Region;
use crate::base::{Id, Table};
use crate::ir::{BlockRef, Function, Module, Origin};
use crate::listing::Operand;
use crate::spec::{DebugOp, Op, SelectionControl, StorageClass, Version};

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

/// The merge block of the `if` at `header`, if two edges lead there and the author lets it be flattened.
fn two_way_merge(module: &Module, function: &Function, flow: &Flow, header: BlockRef) -> Option<BlockRef> {
    let block = &function.blocks[header];
    let selection = block.merge.filter(|&merge| module.op(merge) == Op::SelectionMerge)?;
    let merge = flow.cfg.block(module.arg(selection, 0));
    let may_flatten = !SelectionControl(module.word(selection, 1)).intersects(SelectionControl::DONT_FLATTEN);
    (module.op(block.terminator) == Op::BranchConditional && may_flatten && flow.cfg.predecessors[merge].len() == 2)
        .then_some(merge)
}

fn find(module: &Module, function: &Function, flow: &Flow, header: BlockRef) -> Option<Diamond> {
    let (block, merge) = (&function.blocks[header], two_way_merge(module, function, flow, header)?);
    let arms = [1, 2].map(|at| Some(flow.cfg.block(module.arg(block.terminator, at))).filter(|&arm| arm != merge));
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
    let phis = &function.blocks[diamond.merge].phis;
    let mut code = diamond.arms.into_iter().flatten().flat_map(|arm| &function.blocks[arm].body);
    let cost = code
        .try_fold(0, |total, &id| Some(total + speculation_cost(module, facts, id)?).filter(|&total| total <= BUDGET));
    cost.is_some() && phis.iter().all(|&phi| facts.legality.allows_select(module, module.type_of(phi)))
}

/// What it costs to run `id` where its result is not needed, if that is safe.
fn speculation_cost(module: &Module, facts: &Facts, id: Id) -> Option<u32> {
    match module.op(id) {
        _ if module.has_wrap_promise(id) => None,
        _ if module.is_debug(id) => Some(0),
        op if op.is_access_chain() => is_always_there(module, facts, id).then_some(0),
        Op::Load => (!module.is_ordered_access(id) && is_always_there(module, facts, module.arg(id, 0))).then_some(1),
        Op::UDiv | Op::UMod | Op::SDiv | Op::SRem | Op::SMod => {
            let divisor = module.constant_value(module.arg(id, 1))?;
            (0..divisor.lanes.len()).all(|lane| divisor.lane(lane).signed() > 0).then_some(4)
        }
        _ if !module.effects(id).is_harmless() || !facts.legality.allows_computing(module, module.result_type(id)?) => {
            None
        }
        Op::CompositeExtract | Op::CompositeConstruct | Op::VectorShuffle => Some(1),
        Op::MatrixTimesMatrix | Op::MatrixTimesVector | Op::VectorTimesMatrix => Some(8),
        Op::ExtInst | Op::FDiv | Op::FMod | Op::FRem => Some(3),
        _ => Some(1),
    }
}

/// Whether `pointer` is valid on every path. One into a buffer is not: its descriptor may be bound only where needed.
fn is_always_there(module: &Module, facts: &Facts, pointer: Id) -> bool {
    let is_in_bounds = |chain| module.op(module.arg(chain, 0)) == Op::Variable && module.has_constant_path(chain);
    matches!(module.storage_class(pointer), Some(StorageClass::Input | StorageClass::PushConstant))
        && facts.memory.region(module, pointer) == Region::ReadOnly
        && (module.op(pointer) == Op::Variable || module.op(pointer).is_access_chain() && is_in_bounds(pointer))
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
    let (condition, origin) = (module.arg(branch, 0), module.origin(branch).helper());
    let mut splats: SmallVec<[(u32, Id); 3]> = SmallVec::from_elem((1, condition), 1);
    for phi in phis {
        let lanes = if module.version() < Version::V1_4 { module.lanes_of(module.type_of(phi)).1 } else { 1 };
        let condition = splats.iter().find(|splat| splat.0 == lanes).map(|splat| splat.1).unwrap_or_else(|| {
            let ty = module.vector_type(module.type_of(condition), lanes);
            let splat = module.add(Op::CompositeConstruct, Some(ty), &vec![condition.into(); lanes as usize], origin);
            body.push(splat);
            splats.push((lanes, splat));
            splat
        });
        let [yes, no] = parents.map(|parent| Operand::Id(module.incoming_from(phi, parent).unwrap_or(phi)));
        module.rewrite(phi, Op::Select, &[condition.into(), yes, no]);
        module.set_origin(phi, Origin { place: module.place(phi), ..origin });
        body.push(phi);
    }
}

/// Where a selection must stay, its phis of values that are there before it can still be selects.
pub(super) fn select_early_values(module: &mut Module, function: &mut Function, flow: &Flow, facts: &Facts) -> bool {
    let dominators = &flow.constructs.dominators;
    let homes: FxHashMap<Id, BlockRef> =
        function.blocks.iter().flat_map(|(at, block)| block.insts().map(move |id| (id, at))).collect();
    let mut changed = false;
    for header in function.blocks.keys() {
        let Some(merge) = two_way_merge(module, function, flow, header) else { continue };
        let branch = function.blocks[header].terminator;
        let end_of_side = |side| {
            let start = flow.cfg.block(module.arg(branch, side));
            let is_own =
                flow.cfg.predecessors[start].iter().all(|&from| from == header || dominators.dominates(start, from));
            let is_end = |&end: &BlockRef| is_own && dominators.dominates(start, end);
            if start == merge { Some(header) } else { flow.cfg.predecessors[merge].iter().copied().find(is_end) }
        };
        let Some((yes, no)) = end_of_side(1).zip(end_of_side(2)).filter(|(yes, no)| yes != no) else { continue };
        let is_early = |(value, _)| homes.get(&value).is_none_or(|&home| dominators.dominates(home, header));
        let can_select =
            |&phi: &Id| facts.legality.allows_select(module, module.type_of(phi)) && module.incoming(phi).all(is_early);
        let (selects, phis): (Vec<Id>, Vec<Id>) = function.blocks[merge].phis.iter().copied().partition(can_select);
        changed |= !selects.is_empty();
        function.blocks[merge].phis = phis;
        let parents = [yes, no].map(|end| function.blocks[end].label);
        make_selects(module, branch, parents, selects, &mut function.blocks[header].body);
    }
    changed
}
