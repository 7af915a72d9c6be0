//! How the constructs of structured control flow nest.

use std::rc::Rc;

use super::cfg::Edges;
use super::{Cfg, Dominators};
use crate::base::Table;
use crate::ir::{BlockRef, Function, Module};

/// The constructs around a block. A header and its merge block are both outside the construct that they delimit.
#[derive(Clone, Copy, Debug, Default)]
pub struct Nest {
    /// The header of the innermost construct.
    pub header: Option<BlockRef>,
    /// The header of the innermost loop.
    pub in_loop: Option<BlockRef>,
    /// The header of the innermost loop or switch: what a `break` leaves.
    pub breakable: Option<BlockRef>,
    /// Whether the block is in a continue construct, however deep.
    pub in_continue: bool,
    pub depth: u32,
    /// The header that names the block as its merge block.
    pub merge_of: Option<BlockRef>,
    /// The header that names the block as its continue target.
    pub continue_of: Option<BlockRef>,
}

#[derive(Clone, Debug)]
pub struct Constructs {
    /// With the edges to merge blocks and continue targets.
    pub cfg: Cfg,
    /// Structural dominance. Its preorder has each construct in one run, the continue construct last.
    pub dominators: Dominators,
    nests: Table<BlockRef, Nest>,
}

impl Constructs {
    pub fn new(module: &Module, function: &Function) -> Self {
        Self::on(Cfg::structural(module, function))
    }

    /// Saves some work where the `plain` graph is at hand.
    pub fn beside(plain: &Cfg) -> Self {
        Self::on(Cfg::of(Rc::clone(&plain.outline), Edges::Structural))
    }

    fn on(cfg: Cfg) -> Self {
        let blocks = &cfg.outline.blocks;
        let dominators = Dominators::new(&cfg);
        let mut nests = Table::filled(cfg.len(), Nest::default());
        for &at in dominators.preorder() {
            let mut nest = Nest::default();
            // A header's edges to its merge block and continue target make it their immediate dominator.
            if let Some(parent) = dominators.parent(at) {
                nest = Nest { merge_of: None, continue_of: None, ..nests[parent] };
                let (header, label) = (&blocks[parent], blocks[at].label);
                match header.merge {
                    Some(merge) if merge.block == label => nest.merge_of = Some(parent),
                    Some(merge) => {
                        (nest.header, nest.depth) = (Some(parent), nest.depth + 1);
                        if let Some(target) = merge.continue_target {
                            (nest.in_loop, nest.breakable) = (Some(parent), Some(parent));
                            nest.continue_of = (target == label).then_some(parent);
                            nest.in_continue |= target == label || target == header.label;
                        } else if header.is_switch {
                            nest.breakable = Some(parent);
                        }
                    }
                    None => {}
                }
            }
            nests[at] = nest;
        }
        Self { cfg, dominators, nests }
    }

    #[inline]
    pub fn around(&self, block: BlockRef) -> &Nest {
        &self.nests[block]
    }

    /// Whether `header` headed a loop when the function was analysed.
    pub fn is_loop(&self, header: BlockRef) -> bool {
        self.cfg.outline.blocks.get(header).and_then(|block| block.merge?.continue_target).is_some()
    }

    /// How deep the deepest construct is.
    pub fn depth(&self) -> u32 {
        self.nests.values().map(|nest| nest.depth).max().unwrap_or(0)
    }

    /// The blocks of the construct from `header` up to `merge`, the header first.
    pub fn blocks_between(&self, header: BlockRef, merge: BlockRef) -> impl Iterator<Item = BlockRef> {
        let (all, after) = (self.dominators.subtree(header), self.dominators.subtree(merge).len());
        let before = all.iter().position(|&block| block == merge).unwrap_or(all.len());
        all[..before].iter().chain(all.get(before + after..).unwrap_or_default()).copied()
    }
}
