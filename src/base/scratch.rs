//! A map from ids that is emptied in constant time.

use super::{Handle, Id};

/// By how many entries the map grows beyond the one that is needed.
const STEP: usize = 128;

/// A dense map from ids. Each entry is stamped with the epoch that wrote it, so [`Scratch::clear`] touches none, and
/// work on one function costs that function's size and not the module's.
#[derive(Clone, Debug)]
pub struct Scratch<V> {
    entries: Vec<(u32, V)>,
    epoch: u32,
}

impl<V> Default for Scratch<V> {
    fn default() -> Self {
        Self { entries: Vec::new(), epoch: 1 }
    }
}

impl<V: Copy> Scratch<V> {
    /// With room for so many ids and a few more, so that it is not moved as it fills.
    pub fn with_capacity(ids: usize) -> Self {
        Self { entries: Vec::with_capacity(ids + 2 * STEP), epoch: 1 }
    }

    pub fn clear(&mut self) {
        self.epoch += 1;
    }

    #[inline]
    pub fn get(&self, id: Id) -> Option<V> {
        self.entries.get(id.index()).filter(|entry| entry.0 == self.epoch).map(|entry| entry.1)
    }

    #[inline]
    pub fn contains(&self, id: Id) -> bool {
        self.get(id).is_some()
    }

    /// Takes as long as the map has ever been.
    pub fn ids(&self) -> impl Iterator<Item = Id> {
        (0..self.entries.len()).map(Id::new).filter(|&id| self.contains(id))
    }

    /// Returns the value that `id` had.
    #[inline]
    pub fn insert(&mut self, id: Id, value: V) -> Option<V> {
        if id.index() >= self.entries.len() {
            self.grow(id, value);
        }
        let (epoch, old) = std::mem::replace(&mut self.entries[id.index()], (self.epoch, value));
        (epoch == self.epoch).then_some(old)
    }

    #[inline]
    pub fn get_mut(&mut self, id: Id) -> Option<&mut V> {
        self.entries.get_mut(id.index()).filter(|entry| entry.0 == self.epoch).map(|entry| &mut entry.1)
    }

    #[inline]
    pub fn remove(&mut self, id: Id) {
        if let Some(entry) = self.entries.get_mut(id.index()) {
            entry.0 = 0;
        }
    }

    #[cold]
    fn grow(&mut self, id: Id, filler: V) {
        self.entries.resize(id.index() + STEP, (0, filler));
    }
}

impl Scratch<()> {
    /// Adds `id` to the set, and says whether it is new there.
    #[inline]
    pub fn mark(&mut self, id: Id) -> bool {
        self.insert(id, ()).is_none()
    }
}
