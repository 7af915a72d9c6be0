//! The loops that can be copied, and the block before a loop.

use crate::analysis::Flow;
use crate::ir::{BlockRef, Function, Module};
use crate::meaning::Meaning;
use crate::passes::budget::Growth;

/// A loop with one way in, whose code may be copied.
pub struct Loop {
    pub header: BlockRef,
    /// The block with the back edge.
    pub latch: BlockRef,
    pub merge: BlockRef,
    /// In dominator order, the header first.
    pub blocks: Vec<BlockRef>,
}

impl Loop {
    pub fn at(module: &Module, meaning: &Meaning, function: &Function, flow: &Flow, header: BlockRef) -> Option<Self> {
        let merge = flow.cfg.block(function.blocks[header].merge_targets(module)?.block);
        let &[first, second] = &flow.cfg.predecessors[header] else { return None };
        let latch = [first, second].into_iter().find(|&from| flow.constructs().dominators.dominates(header, from))?;
        if flow.cfg.predecessors[latch].is_empty() {
            return None;
        }
        let blocks: Vec<BlockRef> = flow.constructs().blocks_between(header, merge).collect();
        let code = blocks.iter().flat_map(|&at| function.blocks[at].body.iter().copied());
        meaning.can_duplicate(module, code).then_some(Self { header, latch, merge, blocks })
    }

    /// What one copy adds.
    pub fn size(&self, module: &Module, function: &Function) -> Growth {
        let blocks = self.blocks.iter().map(|&at| &function.blocks[at]);
        Growth::of(module, blocks.flat_map(|block| block.insts().chain([block.label])))
    }
}

/// Leads all ways into the loop of `header` through a new block.
pub(super) fn add_preheader(module: &mut Module, function: &mut Function, flow: &Flow, header: BlockRef) -> BlockRef {
    let constructs = flow.constructs();
    let enters = |&from: &BlockRef| !constructs.dominators.dominates(header, from);
    let entries: Vec<BlockRef> = flow.cfg.predecessors[header].iter().copied().filter(enters).collect();
    let preheader = function.funnel(module, &entries, header);
    let [old, new] = [header, preheader].map(|at| function.blocks[at].label);
    let nest = constructs.around(header);
    if let Some(merge) = nest.merge_of.or(nest.continue_of).and_then(|outer| function.blocks[outer].merge) {
        module.map_args(merge, |label| if label == old { new } else { label });
    }
    preheader
}
