//! The numbers of ids: finding the id that a number stands for, and giving each id a number.

use rustc_hash::FxHashMap;

use super::{Label, Listing};
use crate::base::{Id, Table};

/// Ids by their numbers. Its memory follows the size of the file, whatever numbers that holds.
#[derive(Debug)]
pub struct IdsByNumber {
    dense: Vec<Option<Id>>,
    dense_limit: usize,
    sparse: FxHashMap<u32, Option<Id>>,
}

impl IdsByNumber {
    pub fn for_file_of(bytes: usize) -> Self {
        Self { dense: Vec::new(), dense_limit: bytes / 4, sparse: FxHashMap::default() }
    }

    #[inline]
    pub fn entry(&mut self, number: u32) -> &mut Option<Id> {
        let index = number as usize;
        if index >= self.dense_limit {
            return self.sparse.entry(number).or_default();
        }
        if index >= self.dense.len() {
            self.dense.resize(index + 256, None);
        }
        &mut self.dense[index]
    }
}

impl Listing {
    /// The ids that instructions mention, each once, in the order of the words.
    pub fn mentioned_ids(&self) -> Vec<Id> {
        let mut is_seen = Table::filled(self.labels.len(), false);
        let mut ids = Vec::with_capacity(self.labels.len());
        for inst in &self.insts {
            self.mentions(inst).for_each(|id| {
                if !std::mem::replace(&mut is_seen[id], true) {
                    ids.push(id);
                }
            });
        }
        ids
    }

    /// The number of each mentioned id in a binary. Those that have one keep it, and the others fill the gaps in the
    /// order of their first mention. Of two ids with one number, as linking may leave them, the first keeps it.
    pub fn id_numbers(&self) -> Table<Id, Option<u32>> {
        let ids = self.mentioned_ids();
        let mut numbers = Table::filled(self.labels.len(), None);
        let mut owners = IdsByNumber::for_file_of(4 * (self.pool.len() + self.labels.len()));
        for &id in &ids {
            numbers[id] = self.labels.number(id).filter(|&number| *owners.entry(number).get_or_insert(id) == id);
        }
        let mut free = (1..).filter(|&number| owners.entry(number).is_none());
        for id in ids {
            numbers[id] = numbers[id].or_else(|| free.next());
        }
        numbers
    }

    /// Renumbers the ids from 1 without gaps, in the order of their first mention. Names stay.
    ///
    /// A listing with unknown instructions is left alone, since any of their words may be an id.
    pub fn compact_ids(&mut self) {
        if self.first_unknown().is_some() {
            return;
        }
        for (id, number) in self.mentioned_ids().into_iter().zip(1..) {
            match self.labels.get(id) {
                Label::Numbered(_) => self.labels.set(id, Label::Numbered(number)),
                Label::Encoded(_) => self.labels.set(id, Label::Encoded(number)),
                Label::Named(_) | Label::Fresh => {}
            }
        }
    }

    /// Has text show each id as its number in a binary.
    pub fn show_numbers(&mut self) {
        for (id, number) in self.id_numbers().iter().filter_map(|(id, &number)| Some((id, number?))) {
            self.labels.set(id, Label::Numbered(number));
        }
    }

    /// Drops the name or number of every id that the listing defines, so that text gives it a stable name. The others
    /// keep theirs: they tie a fragment to its surroundings.
    ///
    /// A listing with unknown instructions is left alone, since any of their words may be an id.
    pub fn forget_labels(&mut self) {
        if self.first_unknown().is_none() {
            self.insts.iter().filter_map(|inst| inst.result).for_each(|id| self.labels.set(id, Label::Fresh));
        }
    }
}
