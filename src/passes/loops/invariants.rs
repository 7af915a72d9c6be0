//! Moves what every trip computes alike to before the outermost loop that it can leave.
//!
//! What is harmless may come from anywhere in the loop. What is not, such as a division or a load from a buffer, must be
//! sure to run on the first trip.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::first_trip::certain_code;
use super::shape::add_preheader;
use crate::analysis::Flow;
use crate::base::Id;
use crate::ir::{BlockRef, Function, Module};
use crate::listing::Operands;
use crate::meaning::{Meaning, Motion, is_handle};
use crate::passes::cfg;
use crate::passes::facts::Facts;

/// One of the loops around a block.
struct Level {
    header: BlockRef,
    certain: FxHashSet<Id>,
    /// The outermost level from which the header is sure to be reached.
    reached_from: usize,
}

pub(super) fn hoist(module: &mut Module, function: &mut Function, facts: &Facts) -> bool {
    let flow = facts.flows.of(module, function);
    let hoisted = find(module, function, &flow, facts);
    let moved: FxHashSet<Id> = hoisted.values().flatten().copied().collect();
    function.blocks.values_mut().for_each(|block| block.body.retain(|id| !moved.contains(id)));
    let mut has_new_blocks = false;
    for (header, code) in hoisted {
        let leads_only_here = |&at: &BlockRef| {
            let nest = flow.constructs().around(header);
            flow.cfg.successors[at].len() == 1
                && function.blocks[at].merge.is_none()
                && nest.merge_of.or(nest.continue_of).is_none()
        };
        let existing = flow.dominators().only_way_into(&flow.cfg, header).filter(leads_only_here);
        has_new_blocks |= existing.is_none();
        let preheader = existing.unwrap_or_else(|| add_preheader(module, function, &flow, header));
        function.blocks[preheader].body.extend(code);
    }
    if has_new_blocks {
        cfg::arrange(module, function);
    }
    !moved.is_empty()
}

/// What goes before each loop, by its header.
fn find(module: &Module, function: &Function, flow: &Flow, facts: &Facts) -> BTreeMap<BlockRef, Vec<Id>> {
    let (constructs, dominators) = (flow.constructs(), flow.dominators());
    let mut defined_in = function.defining_blocks(|_, _| true);
    let (mut levels, mut hoisted) = (Vec::<Level>::new(), BTreeMap::<_, Vec<_>>::new());
    for &at in constructs.dominators.preorder().iter().filter(|&&at| dominators.is_reachable(at)) {
        while levels.pop_if(|level| Some(level.header) != constructs.around(at).in_loop).is_some() {}
        if constructs.is_loop(at) {
            let outer = levels.last().filter(|outer| outer.certain.contains(&function.blocks[at].label));
            let reached_from = outer.map_or(levels.len(), |outer| outer.reached_from);
            let certain = certain_code(module, function, flow, facts, at).into_iter().collect();
            levels.push(Level { header: at, certain, reached_from });
        }
        let Some(innermost) = levels.last() else { continue };
        for &id in &function.blocks[at].body {
            let Some(outermost) = reach(module, &facts.meaning, id, innermost) else { continue };
            let lacks_operand = |level: &Level| {
                let mut blocks = module.operands(id).ids().filter_map(|arg| defined_in.get(&arg));
                blocks.any(|&from| dominators.dominates(level.header, from))
            };
            if let Some(level) = levels.get(levels.partition_point(lacks_operand).max(outermost)) {
                hoisted.entry(level.header).or_default().push(id);
                // For the loops around it, the block that dominates the header is as good as the preheader.
                defined_in.extend(dominators.parent(level.header).map(|before| (id, before)));
            }
        }
    }
    hoisted
}

/// The outermost level that `id` may leave, if its operands allow it.
fn reach(module: &Module, meaning: &Meaning, id: Id, innermost: &Level) -> Option<usize> {
    let may = |motion| meaning.may_move(module, id, motion);
    // An image or a sampler stays in the block that uses it.
    if module.is_debug(id) || is_handle(module, id) || !may(Motion::Recompute) {
        None
    } else if may(Motion::Speculate) {
        Some(0)
    } else {
        (innermost.certain.contains(&id) && may(Motion::Anticipate)).then_some(innermost.reached_from)
    }
}
