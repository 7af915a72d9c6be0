//! A list that can be searched by a term, and cut back.

use std::ops::{Index, IndexMut};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::equiv::proof::terms::Term;

pub struct Ledger<V> {
    entries: Vec<(Term, V)>,
    positions: FxHashMap<Term, SmallVec<[usize; 2]>>,
}

impl<V> Default for Ledger<V> {
    fn default() -> Self {
        Self { entries: Vec::new(), positions: FxHashMap::default() }
    }
}

impl<V> Ledger<V> {
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn push(&mut self, key: Term, value: V) {
        self.positions.entry(key).or_default().push(self.entries.len());
        self.entries.push((key, value));
    }

    pub fn truncate(&mut self, len: usize) {
        for (key, _) in self.entries.drain(len..) {
            self.positions.entry(key).or_default().pop();
        }
    }

    pub fn positions(&self, key: Term) -> &[usize] {
        self.positions.get(&key).map_or(&[], SmallVec::as_slice)
    }

    pub fn key(&self, at: usize) -> Term {
        self.entries[at].0
    }

    pub fn entries(&self) -> &[(Term, V)] {
        &self.entries
    }
}

impl<V> Index<usize> for Ledger<V> {
    type Output = V;

    fn index(&self, at: usize) -> &V {
        &self.entries[at].1
    }
}

impl<V> IndexMut<usize> for Ledger<V> {
    fn index_mut(&mut self, at: usize) -> &mut V {
        &mut self.entries[at].1
    }
}
