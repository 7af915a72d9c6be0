//! Dominance frontiers: where the values that a variable has on different paths meet.

use super::{Adjacency, Cfg, Dominators};
use crate::base::{Handle, Table};
use crate::ir::BlockRef;

#[derive(Debug)]
pub struct Frontiers {
    frontiers: Adjacency<BlockRef>,
    /// For each block, the last query that found it.
    found_by: Table<BlockRef, u32>,
    queries: u32,
    pending: Vec<BlockRef>,
}

impl Frontiers {
    pub fn new(cfg: &Cfg, dominators: &Dominators) -> Self {
        let mut pairs = Vec::with_capacity(2 * cfg.len());
        let mut last_join = Table::filled(cfg.len(), None);
        for &join in dominators.preorder().iter().filter(|&&block| cfg.predecessors[block].len() > 1) {
            for &source in cfg.predecessors[join].iter().filter(|&&source| dominators.is_reachable(source)) {
                let above = std::iter::successors(Some(source), |&block| dominators.parent(block));
                for block in above.take_while(|&block| Some(block) != dominators.parent(join)) {
                    if last_join[block].replace(join) == Some(join) {
                        break;
                    }
                    pairs.push((block, join));
                }
            }
        }
        let frontiers = Adjacency::new(cfg.len(), pairs.into_iter());
        Self { frontiers, found_by: Table::filled(cfg.len(), 0), queries: 0, pending: Vec::new() }
    }

    /// Visits the iterated frontier of `blocks`, each block once. It costs what it finds, not the function's size.
    pub fn for_each_join(&mut self, blocks: &[BlockRef], mut visit: impl FnMut(BlockRef)) {
        self.queries += 1;
        self.pending.extend(blocks);
        while let Some(block) = self.pending.pop() {
            for &join in &self.frontiers[block] {
                if std::mem::replace(&mut self.found_by[join], self.queries) != self.queries {
                    visit(join);
                    self.pending.push(join);
                }
            }
        }
    }
}

/// A table whose changes last while a walk in dominator preorder stays below the block that made them.
#[derive(Debug)]
pub struct Scoped<K, V> {
    values: Table<K, V>,
    undo: Vec<(K, V)>,
    /// The blocks from the root down to the current one, each with the length of `undo` on entering it.
    open: Vec<(BlockRef, usize)>,
}

impl<K, V> Default for Scoped<K, V> {
    fn default() -> Self {
        Self { values: Table::default(), undo: Vec::new(), open: Vec::new() }
    }
}

impl<K: Handle, V: Copy> Scoped<K, V> {
    pub fn new(values: Table<K, V>) -> Self {
        Self { values, ..Self::default() }
    }

    pub fn enter(&mut self, dominators: &Dominators, block: BlockRef) {
        self.enter_with(dominators, block, |_, _| {});
    }

    /// Tells `restored` of each value that leaving a block brings back.
    pub fn enter_with(&mut self, dominators: &Dominators, block: BlockRef, mut restored: impl FnMut(K, V)) {
        while let Some((_, start)) = self.open.pop_if(|(above, _)| !dominators.dominates(*above, block)) {
            for (key, old) in self.undo.drain(start..).rev() {
                self.values[key] = old;
                restored(key, old);
            }
        }
        self.open.push((block, self.undo.len()));
    }

    #[inline]
    pub fn get(&self, key: K) -> V {
        self.values[key]
    }

    #[inline]
    pub fn set(&mut self, key: K, value: V) {
        self.undo.push((key, std::mem::replace(&mut self.values[key], value)));
    }
}
