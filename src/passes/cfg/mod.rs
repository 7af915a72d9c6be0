//! Simplifies control flow. Each step plans on one [`Flow`] and then rewrites the whole function.

mod branches;
mod chains;
mod flatten;
mod shortcuts;
mod unreachable;
mod unwrap;

pub use unreachable::remove_unreachable;

use super::Facts;
use crate::analysis::{Cfg, Constructs, Dominators};
use crate::ir::{BlockRef, Function, Merge, Module};

/// Which rewrites to make.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rewrites {
    /// Remove the blocks that nothing reaches.
    Unreachable,
    /// Fold branches on constants too, and dissolve the constructs that are left with one way in.
    DeadBranches,
    /// Join a block and its only successor.
    MergeBlocks,
    /// Turn small selections into `OpSelect`.
    IfConversion,
    All,
}

/// The analyses of a function's control flow, which hold until a step changes something.
pub struct Flow {
    pub cfg: Cfg,
    pub constructs: Constructs,
}

impl Flow {
    pub fn new(module: &Module, function: &Function) -> Self {
        let cfg = Cfg::new(module, function);
        Self { constructs: Constructs::beside(module, function, &cfg), cfg }
    }
}

type Step = fn(&mut Module, &mut Function, &Flow, &Facts) -> bool;

/// Enough for the selections that are worth flattening, which go one level a round.
const ROUNDS: usize = 8;

pub fn run(module: &mut Module, rewrites: Rewrites, facts: &Facts) -> bool {
    module.edit_functions(|module, function| simplify(module, function, rewrites, facts))
}

pub fn simplify(module: &mut Module, function: &mut Function, rewrites: Rewrites, facts: &Facts) -> bool {
    if function.blocks.len() == 1 {
        return false;
    }
    let steps: &[Step] = match rewrites {
        Rewrites::Unreachable => &[],
        // A kernel's merge instructions are unchecked, so nothing may be concluded from them.
        _ if !facts.legality.is_structured && function.blocks.values().any(|block| block.merge.is_some()) => &[],
        Rewrites::DeadBranches => &[branches::fold, unwrap::run],
        Rewrites::MergeBlocks => &[chains::merge],
        Rewrites::IfConversion => &[flatten::run, flatten::select_early_values],
        Rewrites::All => &[
            branches::fold,
            unwrap::run,
            chains::merge,
            flatten::run,
            shortcuts::skip_empty_blocks,
            shortcuts::drop_merges,
        ],
    };
    let flow = Flow::new(module, function);
    let dominators = &flow.constructs.dominators;
    let is_entered = |at| flow.cfg.predecessors[at].iter().any(|&from| !dominators.dominates(at, from));
    let is_reached = |at| at == BlockRef::entry() || dominators.is_reachable(at) && is_entered(at);
    let mut changed = !function.blocks.keys().all(is_reached) && remove_unreachable(module, function);
    let (mut flow, mut idle) = ((!changed).then_some(flow), 0);
    for step in steps.iter().cycle().take(ROUNDS * steps.len()) {
        if idle == steps.len() || function.blocks.len() == 1 {
            break;
        }
        let current = flow.take().unwrap_or_else(|| Flow::new(module, function));
        if step(module, function, &current, facts) {
            (changed, idle) = (true, 0);
        } else {
            (flow, idle) = (Some(current), idle + 1);
        }
    }
    changed
}

/// Gives the construct of `header` a new, empty merge block before the one that it has.
pub fn give_own_merge(
    module: &mut Module,
    function: &mut Function,
    constructs: &Constructs,
    header: BlockRef,
) -> BlockRef {
    let merge = function.blocks[header].merge.expect("a header has a merge instruction");
    let old = constructs.cfg.block(module.arg(merge, 0));
    let leaves = |&from: &BlockRef| {
        let is_edge = function.blocks[from].targets(module).any(|target| target == module.arg(merge, 0));
        is_edge && !constructs.dominators.dominates(old, from)
    };
    let sources: Vec<BlockRef> = constructs.cfg.predecessors[old].iter().copied().filter(leaves).collect();
    let new = function.funnel(module, &sources, old);
    module.operands_mut(merge)[0] = function.blocks[new].label.into();
    new
}

/// Whether the loop of `header` gets to its continue target other than by running off the end of its body.
pub fn has_continues(module: &Module, function: &Function, Flow { cfg, constructs }: &Flow, header: BlockRef) -> bool {
    let Some(Merge { block: merge, continue_target: Some(target) }) = function.blocks[header].merge_targets(module)
    else {
        return false;
    };
    let is_end = |from: BlockRef| {
        let block = &function.blocks[from];
        (from == header || constructs.around(from).header == Some(header) && block.merge.is_none())
            && block.targets(module).all(|next| next == target || next == merge)
    };
    cfg.block(target) != header && !matches!(cfg.predecessors[cfg.block(target)], [only] if is_end(only))
}

/// Puts each block after its dominators, and each construct in one run.
pub fn arrange(module: &Module, function: &mut Function) {
    let cfg = Cfg::structural(module, function);
    function.reorder_blocks(Dominators::new(&cfg).preorder());
}
