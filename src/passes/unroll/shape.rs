//! The loops that can be unrolled.

use crate::analysis::Flow;
use crate::ir::{BlockRef, Function, Module};
use crate::meaning::Meaning;
use crate::passes::cfg;

pub(super) struct Loop {
    pub header: BlockRef,
    /// The block with the back edge.
    pub latch: BlockRef,
    /// In dominator order, the header first.
    pub blocks: Vec<BlockRef>,
    /// How often the header runs, at most.
    pub trips: usize,
    /// How many edges lead to the merge block.
    pub exits: usize,
    /// Whether a `continue` skips part of the body, so that each copy needs a wrapper to break out of.
    pub has_continues: bool,
}

pub(super) fn describe(
    module: &Module,
    meaning: &Meaning,
    function: &Function,
    flow: &Flow,
    header: BlockRef,
) -> Option<Loop> {
    let merge = function.blocks[header].merge_targets(module)?;
    let &[first, second] = &flow.cfg.predecessors[header] else { return None };
    let latch = [first, second].into_iter().find(|&from| flow.constructs().dominators.dominates(header, from))?;
    if flow.cfg.predecessors[latch].is_empty() {
        return None;
    }
    let has_continues = cfg::has_continues(module, function, flow, header);
    // From inside a switch, a break would not reach the end of the copy.
    let continues = &flow.cfg.predecessors[flow.cfg.block(merge.continue_target?)];
    let can_break = |&from: &BlockRef| from == header || flow.constructs().around(from).breakable == Some(header);
    if function.blocks[header].forks_inside_loop(module) || has_continues && !continues.iter().all(can_break) {
        return None;
    }
    let blocks: Vec<BlockRef> = flow.constructs().blocks_between(header, flow.cfg.block(merge.block)).collect();
    let can_copy =
        meaning.can_duplicate(module, blocks.iter().flat_map(|&at| function.blocks[at].body.iter().copied()));
    let exits = flow.cfg.predecessors[flow.cfg.block(merge.block)].len();
    can_copy.then_some(Loop { header, latch, blocks, trips: 0, exits, has_continues })
}
