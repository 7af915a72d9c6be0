//! The shape of a function's control flow, and the changes to it that several steps make.

use crate::analysis::{Cfg, Constructs, Dominators, Flow};
use crate::base::Id;
use crate::ir::{Block, BlockRef, Function, Merge, Module};
use crate::listing::Operands;
use crate::meaning::{Content, Meaning};
use crate::passes::repair;
use crate::spec::Op;

/// Gives the construct of `header` a new, empty merge block before the one that it has.
pub fn give_own_merge(
    module: &mut Module,
    function: &mut Function,
    constructs: &Constructs,
    header: BlockRef,
) -> BlockRef {
    let label = function.blocks[header].merge_targets(module).expect("a header has a merge instruction").block;
    let old = constructs.cfg.block(label);
    let leaves = |&from: &BlockRef| {
        let is_edge = function.blocks[from].targets(module).any(|target| target == label);
        is_edge && !constructs.dominators.dominates(old, from)
    };
    let sources: Vec<BlockRef> = constructs.cfg.predecessors[old].iter().copied().filter(leaves).collect();
    let new = function.funnel(module, &sources, old);
    function.blocks[header].set_merge_block(module, function.blocks[new].label);
    new
}

/// Whether the loop of `header` gets to its continue target other than by running off the end of its body.
pub fn has_continues(module: &Module, function: &Function, flow: &Flow, header: BlockRef) -> bool {
    let (cfg, constructs) = (&flow.cfg, flow.constructs());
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

/// Whether a variable that holds `content` at most can carry a value of type `ty`.
pub fn fits_variable(module: &Module, meaning: &Meaning, content: Content, ty: Id) -> bool {
    module.op(ty) == Op::TypeVoid || meaning.legality.content(module, ty) <= content
}

/// Whether all that the blocks that `is_picked` compute for others could reach those over new edges too.
pub fn can_carry(
    module: &Module,
    function: &Function,
    meaning: &Meaning,
    content: Content,
    is_picked: impl Fn(BlockRef) -> bool,
) -> bool {
    let fits = |id| module.result_type(id).is_none_or(|ty| fits_variable(module, meaning, content, ty));
    let stuck =
        function.defining_blocks(|at, id| is_picked(at) && !fits(id) && !repair::is_recomputed(module, meaning, id));
    let stays_in_its_block = |(at, block): (BlockRef, &Block)| {
        block.insts().flat_map(|id| module.operands(id).ids()).all(|arg| stuck.get(&arg).is_none_or(|&own| own == at))
    };
    stuck.is_empty() || function.blocks.iter().all(stays_in_its_block)
}

/// Puts each block after its dominators, and each construct in one run.
pub fn arrange(module: &Module, function: &mut Function) {
    let cfg = Cfg::structural(module, function);
    function.reorder_blocks(Dominators::new(&cfg).preorder());
}
