//! The values of the variables during the renaming walk, and afterwards.
//!
//! Most phis on a frontier are never read. Filling each as the walk passes its predecessors would cost variables times
//! edges where many breaks meet, so the walk keeps a history, and only the phis that are read look theirs up.

use crate::analysis::{Adjacency, Dominators, Scoped};
use crate::base::{Id, Table, handle};
use crate::ir::BlockRef;

handle! {
    /// A variable that may be promoted.
    pub Slot
}

/// How many blocks the walk has entered.
type Moment = u32;

pub(super) struct Values<V = Id> {
    current: Scoped<Slot, Option<V>>,
    changes: Vec<(Slot, (Moment, Option<V>))>,
    entered_at: Table<BlockRef, Moment>,
    now: Moment,
    count: usize,
}

impl<V: Copy> Values<V> {
    pub fn new(initial: Table<Slot, Option<V>>, blocks: usize) -> Self {
        let (changes, count) = (initial.iter().map(|(slot, &value)| (slot, (0, value))).collect(), initial.len());
        Self { current: Scoped::new(initial), changes, entered_at: Table::filled(blocks, 0), now: 0, count }
    }

    pub fn enter(&mut self, dominators: &Dominators, block: BlockRef) {
        self.now += 1;
        self.entered_at[block] = self.now;
        self.current.enter_with(dominators, block, |slot, value| self.changes.push((slot, (self.now, value))));
    }

    /// `None` is undefined.
    pub fn get(&self, slot: Slot) -> Option<V> {
        self.current.get(slot)
    }

    pub fn set(&mut self, slot: Slot, value: V) {
        self.current.set(slot, Some(value));
        self.changes.push((slot, (self.now, Some(value))));
    }

    pub fn into_history(self) -> History<V> {
        History { changes: Adjacency::new(self.count, self.changes.into_iter()), entered_at: self.entered_at }
    }
}

pub(super) struct History<V = Id> {
    changes: Adjacency<Slot, (Moment, Option<V>)>,
    entered_at: Table<BlockRef, Moment>,
}

impl<V: Copy> History<V> {
    pub fn at_end_of(&self, block: BlockRef, slot: Slot) -> Option<V> {
        let changes = &self.changes[slot];
        changes[changes.partition_point(|change| change.0 <= self.entered_at[block]) - 1].1
    }
}
