//! Which id of the old module is which of the new: one to one, and partial.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::outline::Outline;
pub use crate::base::Side;
use crate::base::{Id, Table};
use crate::listing::Operand;

pub struct Pairing([Table<Id, Option<Id>>; 2]);

impl Pairing {
    pub fn new(outlines: &[Outline; 2]) -> Self {
        Self(outlines.each_ref().map(|outline| Table::filled(outline.listing.labels.len(), None)))
    }

    pub fn by_number(outlines: &[Outline; 2]) -> Self {
        let mut pairing = Self::new(outlines);
        let numbered = outlines.each_ref().map(|outline| {
            let labels = &outline.listing.labels;
            labels.ids().filter_map(|id| Some((labels.number(id)?, id)))
        });
        for (old, new) in unique_pairs(numbered) {
            pairing.join(old, new);
        }
        pairing
    }

    /// The pairing under which the two are the same, word for word and in order, if there is one.
    pub fn by_position(outlines: &[Outline; 2]) -> Option<Self> {
        let [old, new] = outlines;
        let mut pairing = Self::new(outlines);
        let mut agree = |pair| match pair {
            (Operand::Id(old), Operand::Id(new)) => {
                pairing.join(old, new) || pairing.partner(Side::A, old) == Some(new)
            }
            (old, new) => old == new,
        };
        let is_same = old.listing.header.version == new.listing.header.version
            && old.insts.len() == new.insts.len()
            && old.insts.iter().zip(&*new.insts).all(|(a, b)| {
                let heads = a.ty.zip(b.ty).into_iter().chain(a.result.zip(b.result)).map(|(a, b)| (a.into(), b.into()));
                let operands = old.operands(a).iter().copied().zip(new.operands(b).iter().copied());
                a.op == b.op && a.word_count() == b.word_count() && heads.chain(operands).all(&mut agree)
            });
        is_same.then_some(pairing)
    }

    #[inline]
    pub fn partner(&self, side: Side, id: Id) -> Option<Id> {
        self.0[side][id]
    }

    pub fn is_free(&self, side: Side, id: Id) -> bool {
        self.partner(side, id).is_none()
    }

    /// The old id of the pair that `id` is in: what both sides can agree on.
    #[inline]
    pub fn common(&self, side: Side, id: Id) -> Option<Id> {
        self.partner(side, id).map(|partner| if side == Side::A { id } else { partner })
    }

    /// Pairs two ids if both are free, and says whether they were.
    pub fn join(&mut self, old: Id, new: Id) -> bool {
        let are_free = self.is_free(Side::A, old) && self.is_free(Side::B, new);
        if are_free {
            self.0[Side::A][old] = Some(new);
            self.0[Side::B][new] = Some(old);
        }
        are_free
    }

    pub fn part(&mut self, old: Id) {
        if let Some(new) = self.0[Side::A][old].take() {
            self.0[Side::B][new] = None;
        }
    }
}

/// The pairs of things whose key occurs exactly once on each side, in the order of the old side.
pub fn unique_pairs<K: Hash + Eq + Copy, T: Copy>(sides: [impl IntoIterator<Item = (K, T)>; 2]) -> Vec<(T, T)> {
    struct Occurrences<T> {
        counts: [usize; 2],
        last_new: Option<T>,
    }
    let [old, new] = sides.map(Vec::from_iter);
    let mut found = FxHashMap::default();
    for &(key, _) in &old {
        found.entry(key).or_insert(Occurrences { counts: [0, 0], last_new: None }).counts[Side::A] += 1;
    }
    for (key, thing) in new {
        if let Some(occurrences) = found.get_mut(&key) {
            occurrences.counts[Side::B] += 1;
            occurrences.last_new = Some(thing);
        }
    }
    let partner = |key| found.get(&key).filter(|occurrences| occurrences.counts == [1, 1])?.last_new;
    old.into_iter().filter_map(|(key, thing)| Some((thing, partner(key)?))).collect()
}

/// The pairs of things with equal keys, of which the first on one side goes with the first on the other, and so on.
pub fn ordered_pairs<K: Hash + Eq, T>(sides: [impl IntoIterator<Item = (K, T)>; 2]) -> Vec<(T, T)> {
    let [old, new] = sides.map(Vec::from_iter);
    let mut waiting: FxHashMap<K, smallvec::SmallVec<[T; 1]>> = FxHashMap::default();
    for (key, thing) in new.into_iter().rev() {
        waiting.entry(key).or_default().push(thing);
    }
    old.into_iter().filter_map(|(key, thing)| Some((thing, waiting.get_mut(&key)?.pop()?))).collect()
}
