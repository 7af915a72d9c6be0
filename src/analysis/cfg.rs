//! The control-flow graph of a function.

use std::rc::Rc;

use super::Adjacency;
use super::outline::Outline;
use crate::base::{Handle, Id, Table};
use crate::ir::{BlockRef, Function, Module};

/// An edge is listed once, however often a terminator mentions its target.
#[derive(Clone, Debug)]
pub struct Cfg {
    pub(super) outline: Rc<Outline>,
    pub successors: Adjacency<BlockRef>,
    pub predecessors: Adjacency<BlockRef>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Edges {
    Branches,
    /// A header also has an edge to its merge block and to its continue target.
    Structural,
}

impl Cfg {
    pub fn new(module: &Module, function: &Function) -> Self {
        Self::of(Rc::new(Outline::new(module, function)), Edges::Branches)
    }

    /// The graph in which a header also has an edge to its merge block and to its continue target.
    pub fn structural(module: &Module, function: &Function) -> Self {
        Self::of(Rc::new(Outline::new(module, function)), Edges::Structural)
    }

    pub(super) fn of(outline: Rc<Outline>, edges: Edges) -> Self {
        let len = outline.blocks.len();
        let mut successors = Adjacency::with_capacity(len, 2 * len);
        let mut last_source = Table::filled(len, None);
        for (from, (block, targets)) in outline.iter().enumerate() {
            let from = BlockRef::new(from);
            let mut add = |label| {
                let to = outline.block_after(from, label);
                if last_source[to].replace(from) != Some(from) {
                    successors.push(to);
                }
            };
            match block.merge {
                None => targets.iter().copied().for_each(add),
                // The merge block comes last, and the continue target before it, so that they are ordered last too.
                Some(merge) => {
                    let is_inside = |&label: &Id| label != merge.block && Some(label) != merge.continue_target;
                    targets.iter().copied().filter(is_inside).for_each(&mut add);
                    let is_edge = |exit: &Id| edges == Edges::Structural || targets.contains(exit);
                    merge.continue_target.into_iter().filter(is_edge).for_each(&mut add);
                    if is_edge(&merge.block) {
                        add(merge.block);
                    }
                }
            }
            successors.close_list();
        }
        Self { outline, predecessors: successors.reversed(), successors }
    }

    /// The block that `label` starts, which must be of this function.
    #[inline]
    pub fn block(&self, label: Id) -> BlockRef {
        self.outline.block(label)
    }

    pub fn len(&self) -> usize {
        self.successors.len()
    }
}
