//! Saves the block that a loop spends on going from its last inner construct to its continue target.
//!
//! No block can be both a merge block and a continue target, so the two cannot be joined as they stand. But where the
//! end of the body has no `break`, `continue` or `return`, the continue construct may as well start before the inner
//! one. No instruction moves, and the same edges are taken.
//!
//! Two shorter forms are valid too and are not made, since translators take the inner loop's back edge for a `break` or
//! a `continue`: a loop header as a merge block, and one as the continue target of another loop.

use rustc_hash::FxHashMap;

use super::chains::absorb;
use crate::analysis::Flow;
use crate::base::{Id, Table};
use crate::ir::views::LoopMerge;
use crate::ir::{Block, BlockRef, Function, Module};
use crate::meaning::{Meaning, Motion};
use crate::passes::facts::Facts;
use crate::spec::{LoopControl, Op};

pub(super) fn join(module: &mut Module, function: &mut Function, facts: &Facts) -> bool {
    let has_construct_and_loop = function.blocks.values().filter(|block| block.merge.is_some()).nth(1).is_some()
        && function.blocks.values().any(|block| latch_label(module, block).is_some());
    if !(has_construct_and_loop && facts.meaning.legality.is_structured) {
        return false;
    }
    let flow = facts.flows.of(module, function);
    let contents = summarize(module, function, &flow, &facts.meaning);
    let tails: Vec<Tail> =
        function.blocks.keys().filter_map(|at| find(module, function, &flow, &contents, at)).collect();
    if tails.is_empty() {
        return false;
    }
    let (mut is_absorbed, mut renamed) = (Table::filled(function.blocks.len(), false), FxHashMap::default());
    for Tail { header, start, end, latch } in tails {
        let (target, merge) = (function.blocks[start].label, function.blocks[header].merge);
        merge.into_iter().for_each(|merge| module.update(merge, |it: &mut LoopMerge| it.continue_target = target));
        let placeholder = Block::new(function.blocks[latch].label, function.blocks[latch].terminator);
        let absorbed = std::mem::replace(&mut function.blocks[latch], placeholder);
        renamed.insert(absorbed.label, function.blocks[end].label);
        absorb(module, &mut function.blocks[end], absorbed);
        is_absorbed[latch] = true;
    }
    function.retain_blocks(|at| !is_absorbed[at]);
    function.rename_parents(module, &renamed);
    module.resolve_function(function);
    true
}

/// The part of a loop's body that can become the start of its continue construct.
struct Tail {
    header: BlockRef,
    start: BlockRef,
    /// The merge block that leads to the latch.
    end: BlockRef,
    latch: BlockRef,
}

/// The continue target of a loop without a hint. One with a hint stays a `for` statement in a translator's output, so
/// that the next compiler can follow the hint.
fn latch_label(module: &Module, header: &Block) -> Option<Id> {
    let LoopMerge { continue_target, control, .. } = module.view(header.merge?)?;
    (control == LoopControl::NONE).then_some(continue_target)
}

fn find(
    module: &Module,
    function: &Function,
    flow: &Flow,
    contents: &Table<BlockRef, Contents>,
    header: BlockRef,
) -> Option<Tail> {
    let (cfg, constructs) = (&flow.cfg, flow.constructs());
    let latch = cfg.block(latch_label(module, &function.blocks[header])?);
    let &[end] = &cfg.predecessors[latch] else { return None };
    let is_in_body = |at| constructs.around(at).header == Some(header);
    let ends_body = is_in_body(end)
        && constructs.around(end).merge_of.is_some()
        && module.op(function.blocks[end].terminator) == Op::Branch
        && function.blocks[end].merge.is_none()
        && cfg.successors[latch].contains(&header);
    if latch == header || !ends_body || contents[header].is_convergent {
        return None;
    }
    let mut start = end;
    loop {
        start = match constructs.around(start).merge_of {
            _ if start != end && constructs.is_loop(start) && constructs.around(start).merge_of.is_some() => {
                return None;
            }
            Some(inner) => {
                let stays_inside = contents[inner].least_depth >= constructs.around(inner).depth;
                (stays_inside && !cfg.predecessors[start].is_empty()).then_some(inner)?
            }
            None if constructs.is_loop(start) => {
                let before = constructs.dominators.only_way_into(cfg, start)?;
                (is_in_body(before) && cfg.successors[before].len() == 1).then_some(before)?
            }
            None => return (cfg.predecessors[start].len() == 1).then_some(Tail { header, start, end, latch }),
        };
    }
}

/// What a block holds, or for a header its whole construct.
#[derive(Clone, Copy)]
struct Contents {
    /// The least depth that a branch leads to. Leaving the function leads to 0.
    least_depth: u32,
    /// A loop with a derivative in it must often be unrolled by the compiler that a translator writes for.
    is_convergent: bool,
}

fn summarize(module: &Module, function: &Function, flow: &Flow, meaning: &Meaning) -> Table<BlockRef, Contents> {
    let mut contents = Table::filled(function.blocks.len(), Contents { least_depth: u32::MAX, is_convergent: false });
    for &at in flow.constructs().dominators.preorder().iter().rev() {
        let nest = flow.constructs().around(at);
        if nest.in_loop.is_none() && !flow.constructs().is_loop(at) {
            continue;
        }
        let depths = flow.cfg.successors[at].iter().map(|&next| flow.constructs().around(next).depth);
        let is_convergent = |&id: &Id| !meaning.may_move(module, id, Motion::CrossMerge);
        let own = Contents {
            least_depth: contents[at].least_depth.min(depths.min().unwrap_or(0)),
            is_convergent: contents[at].is_convergent || function.blocks[at].body.iter().any(is_convergent),
        };
        contents[at] = own;
        if let Some(header) = nest.header {
            contents[header].least_depth = contents[header].least_depth.min(own.least_depth);
            contents[header].is_convergent |= own.is_convergent;
        }
    }
    contents
}
