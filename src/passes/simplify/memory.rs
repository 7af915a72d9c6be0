//! Reusing loads and dropping stores.
//!
//! Memory is put in SSA form on the side: each [`Slot`] has a version, which every write to it renews, and so does
//! every join that one reaches. A load's value number is its address and that version, so a store scans nothing.

use rustc_hash::FxHashMap;

use super::{Simplifier, Simplify};
use crate::analysis::{Adjacency, Cfg, Dominators, Frontiers, Region, Scoped};
use crate::base::{Handle, Id, Scratch, Table, handle};
use crate::ir::views::Store;
use crate::ir::{BlockRef, Function, Module};
use crate::passes::facts::Facts;
use crate::spec::{Effects, Op};

/// A moment of the walk. Later ones are greater.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Version(u32);

impl Version {
    /// Of what depends on no memory that can change.
    pub const ALWAYS: Self = Self(0);
}

handle! {
    /// A variable that the function stores to, or one of two sums: [`world`] and [`anything`].
    Slot
}

/// Changes when something may have written to any exposed variable.
fn world() -> Slot {
    Slot::new(0)
}

/// Changes when anything but a local variable is written.
fn anything() -> Slot {
    Slot::new(1)
}

#[derive(Default)]
pub(super) struct Versions {
    slots: Scratch<Slot>,
    written: Scoped<Slot, Version>,
    /// When each slot was last read, and with [`world`] when any exposed one may have been.
    read: Table<Slot, Version>,
    joins: Option<Adjacency<BlockRef, Slot>>,
    now: Version,
    /// Since when the same invocations have been running together.
    convergence: Version,
    /// The block's latest store to each pointer, with its position in the body and its moment.
    stores: FxHashMap<Id, (usize, Version)>,
    overwritten: Vec<usize>,
}

impl Versions {
    pub fn reset(&mut self, module: &Module, function: &Function, facts: &Facts, cfg: &Cfg, dominators: &Dominators) {
        self.slots.clear();
        let (mut writes, mut count) = (Vec::new(), 2);
        for (at, block) in function.blocks.iter() {
            for &id in block.body.iter().filter(|&&id| facts.meaning.effects(module, id).intersects(Effects::WRITES)) {
                let region = written_region(module, facts, id);
                if let Region::Local(variable) | Region::Exposed(variable) = region
                    && !self.slots.contains(variable)
                {
                    self.slots.insert(variable, Slot::new(count));
                    count += 1;
                }
                writes.extend(self.slots_of(region).map(|slot| (slot, at)));
            }
        }
        self.joins = (cfg.len() > 1 && !writes.is_empty()).then(|| {
            let (writers, mut frontiers) = (Adjacency::new(count, writes.into_iter()), Frontiers::new(cfg, dominators));
            let mut joins = Vec::new();
            for slot in (0..count).map(Slot::new) {
                frontiers.for_each_join(&writers[slot], |join| joins.push((join, slot)));
            }
            Adjacency::new(cfg.len(), joins.into_iter())
        });
        self.written = Scoped::new(Table::filled(count, Version::ALWAYS));
        self.read = Table::filled(count, Version::ALWAYS);
    }

    pub fn enter(&mut self, dominators: &Dominators, block: BlockRef) {
        self.written.enter(dominators, block);
        self.convergence = self.tick();
        for &slot in self.joins.iter().flat_map(|joins| &joins[block]) {
            self.written.set(slot, self.now);
        }
        if !self.stores.is_empty() {
            self.stores = FxHashMap::default();
        }
    }

    pub fn convergence(&self) -> Version {
        self.convergence
    }

    fn tick(&mut self) -> Version {
        self.now.0 += 1;
        self.now
    }

    /// The slots that a write to `region` renews.
    fn slots_of(&self, region: Region) -> impl Iterator<Item = Slot> + use<> {
        let own = self.own_slot(region);
        let is_local = own.is_some() && matches!(region, Region::Local(_));
        [own.unwrap_or(world())].into_iter().chain((!is_local).then(anything))
    }

    fn own_slot(&self, region: Region) -> Option<Slot> {
        match region {
            Region::Local(variable) | Region::Exposed(variable) => self.slots.get(variable),
            _ => None,
        }
    }

    fn of(&self, region: Region) -> Version {
        let own = self.own_slot(region).map_or(Version::ALWAYS, |slot| self.written.get(slot));
        match region {
            Region::ReadOnly | Region::Local(_) => own,
            Region::Exposed(_) => own.max(self.written.get(world())),
            Region::Unknown => self.written.get(anything()),
        }
    }

    fn write(&mut self, region: Region) {
        let now = self.tick();
        self.slots_of(region).for_each(|slot| self.written.set(slot, now));
    }

    fn note_read(&mut self, region: Region) {
        let slot = if region == Region::Unknown { Some(world()) } else { self.own_slot(region) };
        if let Some(slot) = slot {
            self.read[slot] = self.tick();
        }
    }

    /// Notes a store at `position`, and with it whether the block's previous store to `pointer` was in vain.
    fn note_store(&mut self, pointer: Id, region: Region, position: usize) {
        let Some(slot) = self.own_slot(region) else { return };
        let is_local = matches!(region, Region::Local(_));
        let last_read = if is_local { self.read[slot] } else { self.read[slot].max(self.read[world()]) };
        let previous = self.stores.insert(pointer, (position, self.now));
        self.overwritten.extend(previous.filter(|&(_, moment)| last_read < moment).map(|(position, _)| position));
    }
}

/// What `id`, which writes, may write to.
fn written_region(module: &Module, facts: &Facts, id: Id) -> Region {
    let pointer = facts.meaning.accesses.plain_pointer(module, id).filter(|_| module.op(id) == Op::Store);
    pointer.map_or(Region::Unknown, |pointer| facts.memory.region(module, pointer))
}

impl Simplifier<'_> {
    /// Says whether `id`, which reads or writes, is not needed.
    pub(super) fn access_memory(&mut self, id: Id, effects: Effects) -> bool {
        if !effects.contains(Effects::WRITES_WORLD)
            && let Some(pointer) = self.facts.meaning.accesses.plain_pointer(self.module, id)
        {
            let region = self.facts.memory.region(self.module, pointer);
            return match self.module.view(id) {
                Some(operands) => self.store(id, operands, region),
                None => self.load(id, region),
            };
        }
        let versions = &mut self.tables.versions;
        versions.note_read(Region::Unknown);
        if effects.intersects(Effects::WRITES) {
            versions.write(Region::Unknown);
            versions.convergence = versions.now;
            self.tables.is_quiet[self.block] = false;
        }
        false
    }

    fn load(&mut self, load: Id, region: Region) -> bool {
        let is_known = self.number(load, self.tables.versions.of(region));
        if !is_known {
            self.tables.versions.note_read(region);
        }
        is_known
    }

    fn store(&mut self, store: Id, Store { pointer, value }: Store, region: Region) -> bool {
        let before = self.tables.versions.of(region);
        let is_idle = || self.module.op(value) == Op::Undef || self.known_contents(pointer, before) == Some(value);
        if self.mode == Simplify::All && is_idle() {
            self.changed = true;
            return true;
        }
        self.tables.versions.write(region);
        // A value with a rounding mode, for one, may go nowhere but into a store.
        if self.module.is_transparent(value) {
            self.remember_store(store, self.tables.versions.of(region));
        }
        if self.mode == Simplify::All {
            self.tables.versions.note_store(pointer, region, self.body.len());
        }
        false
    }

    pub(super) fn drop_overwritten_stores(&mut self) {
        let overwritten = &mut self.tables.versions.overwritten;
        if !overwritten.is_empty() {
            overwritten.sort_unstable();
            let (mut dropped, mut positions) = (overwritten.drain(..).peekable(), 0..);
            self.body.retain(|_| positions.next().is_some_and(|position| dropped.next_if_eq(&position).is_none()));
            self.changed = true;
        }
    }
}
