//! Where each block of a function is written, and where the assignments that stand for its phis are.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::{Cfg, Dominators};
use crate::base::{Id, Table};
use crate::ir::{BlockRef, Function, Module};
use crate::spec::Op;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Position {
    /// Where the construct of this header has its merge block, its continue target or one of its cases.
    Owned(BlockRef),
    /// In place of the one branch to it.
    Inline,
    /// Outside all constructs, after a label.
    Apart,
}

/// What a phi gets on one edge.
#[derive(Clone, Copy, Debug)]
pub struct Copy {
    pub phi: Id,
    pub value: Id,
}

pub struct Structure {
    pub cfg: Cfg,
    /// With the edges to merge blocks and continue targets.
    pub dominators: Dominators,
    pub positions: Table<BlockRef, Position>,
    /// The blocks that the entry leads to, and then the others.
    pub order: Vec<BlockRef>,
    /// For each block, the successors whose phis are assigned before its terminator, and not on the way there.
    early_targets: Table<BlockRef, Vec<BlockRef>>,
    early_edges: FxHashSet<(BlockRef, BlockRef)>,
    copies: FxHashMap<(BlockRef, BlockRef), Vec<Copy>>,
}

impl Structure {
    pub fn new(module: &Module, function: &Function) -> Self {
        let cfg = Cfg::new(module, function);
        let dominators = Dominators::new(&Cfg::structural(module, function));
        let unreached = function.blocks.keys().filter(|&at| !dominators.is_reachable(at));
        let mut structure = Self {
            order: dominators.preorder().iter().copied().chain(unreached).collect(),
            positions: Table::filled(cfg.len(), Position::Apart),
            early_targets: Table::default(),
            early_edges: FxHashSet::default(),
            copies: FxHashMap::default(),
            cfg,
            dominators,
        };
        structure.place_blocks(module, function);
        structure.place_copies(module, function);
        structure
    }

    pub fn copies(&self, from: BlockRef, to: BlockRef) -> &[Copy] {
        self.copies.get(&(from, to)).map_or(&[], Vec::as_slice)
    }

    /// The copies that stand before the terminator of `from`.
    pub fn early_copies(&self, from: BlockRef) -> impl Iterator<Item = Copy> {
        self.early_targets[from].iter().flat_map(move |&to| self.copies(from, to)).copied()
    }

    pub fn early_targets(&self, from: BlockRef) -> &[BlockRef] {
        &self.early_targets[from]
    }

    pub fn is_early(&self, from: BlockRef, to: BlockRef) -> bool {
        self.early_edges.contains(&(from, to))
    }

    fn place_blocks(&mut self, module: &Module, function: &Function) {
        for &header in &self.order {
            let block = &function.blocks[header];
            let Some(merge) = block.merge_targets(module) else { continue };
            let exits = [merge.block].into_iter().chain(merge.continue_target).map(|label| self.cfg.block(label));
            let is_switch = module.op(block.terminator) == Op::Switch;
            let cases = if is_switch { &self.cfg.successors[header] } else { &[][..] };
            let cases = cases.iter().copied().filter(|&case| self.dominators.parent(case) == Some(header));
            for part in exits.chain(cases) {
                let is_own = self.dominators.parent(part) == Some(header) || !self.dominators.is_reachable(part);
                if is_own && part != header && self.positions[part] == Position::Apart {
                    self.positions[part] = Position::Owned(header);
                }
            }
        }
        for (at, block) in function.blocks.iter().skip(1) {
            let is_back_edge = |from| block.is_loop_header(module) && self.dominators.dominates(at, from);
            let is_stray = |from| self.dominators.is_reachable(at) && !self.dominators.is_reachable(from);
            let entries = self.cfg.predecessors[at].iter().filter(|&&from| !is_back_edge(from) && !is_stray(from));
            if self.positions[at] == Position::Apart && entries.count() == 1 {
                self.positions[at] = Position::Inline;
            }
        }
    }

    /// The phis of a selection's merge block and cases are not live at its header, so they may be assigned there.
    fn place_copies(&mut self, module: &Module, function: &Function) {
        for (to, block) in function.blocks.iter() {
            // A loop's counter comes last, which is where a `for` has it.
            let mut phis = block.phis.clone();
            phis.sort_by_cached_key(|&phi| is_counter(module, phi));
            for phi in phis {
                for (value, parent) in module.incoming(phi).filter(|&(value, _)| value != phi) {
                    self.copies.entry((self.cfg.block(parent), to)).or_default().push(Copy { phi, value });
                }
            }
        }
        for (from, block) in function.blocks.iter() {
            let is_early = |&to: &BlockRef| {
                module.op(block.terminator) == Op::Branch
                    || self.positions[to] == Position::Owned(from) && !block.is_loop_header(module)
            };
            let targets: Vec<BlockRef> = self.cfg.successors[from].iter().copied().filter(is_early).collect();
            self.early_edges.extend(targets.iter().map(|&to| (from, to)));
            self.early_targets.push(targets);
        }
    }
}

fn is_counter(module: &Module, phi: Id) -> bool {
    module.incoming(phi).any(|(next, _)| {
        matches!(module.op(next), Op::IAdd | Op::ISub)
            && module.args(next).is_some_and(|[base, step]| base == phi && module.op(step).is_constant())
    })
}
