//! The control-flow graph of a function.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Adjacency;
use crate::base::{Id, Table};
use crate::ir::{BlockRef, Function, Module};

type Positions = Rc<FxHashMap<Id, BlockRef>>;

fn positions(function: &Function) -> Positions {
    Rc::new(function.blocks.iter().map(|(at, block)| (block.label, at)).collect())
}

/// An edge is listed once, however often a terminator mentions its target.
#[derive(Clone, Debug)]
pub struct Cfg {
    by_label: Positions,
    pub successors: Adjacency<BlockRef>,
    pub predecessors: Adjacency<BlockRef>,
}

impl Cfg {
    pub fn new(module: &Module, function: &Function) -> Self {
        Self::with_edges(module, function, positions(function), false)
    }

    /// The graph in which a header also has an edge to its merge block and to its continue target.
    pub fn structural(module: &Module, function: &Function) -> Self {
        Self::with_edges(module, function, positions(function), true)
    }

    /// The structural graph of the same function.
    pub fn to_structural(&self, module: &Module, function: &Function) -> Self {
        Self::with_edges(module, function, Rc::clone(&self.by_label), true)
    }

    fn with_edges(module: &Module, function: &Function, by_label: Positions, structural: bool) -> Self {
        let len = function.blocks.len();

        let mut last_source = Table::filled(len, None);
        let mut edges = Vec::with_capacity(2 * len);
        for (from, block) in function.blocks.iter() {
            let mut add = |label| {
                let to: BlockRef = by_label[&label];
                if last_source[to].replace(from) != Some(from) {
                    edges.push((from, to));
                }
            };
            // The merge block comes last, and the continue target before it, so that they are ordered last too.
            let merge = block.merge_targets(module);
            let exits = merge.map_or([None; 2], |merge| [merge.continue_target, Some(merge.block)]);
            block.targets(module).filter(|&label| !exits.contains(&Some(label))).for_each(&mut add);
            let is_edge = |&exit: &Id| structural || block.targets(module).any(|label| label == exit);
            exits.into_iter().flatten().filter(is_edge).for_each(add);
        }
        let successors = Adjacency::new(len, edges.iter().copied());
        let predecessors = Adjacency::new(len, edges.iter().map(|&(from, to)| (to, from)));
        Self { by_label, successors, predecessors }
    }

    /// The block that `label` starts, which must be of this function.
    #[inline]
    pub fn block(&self, label: Id) -> BlockRef {
        self.by_label[&label]
    }

    pub fn len(&self) -> usize {
        self.successors.len()
    }
}
