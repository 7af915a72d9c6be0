//! What each id is called in the file that it came from.

use std::collections::hash_map::Entry;
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::base::{Id, Table};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Label<Name> {
    /// `%sum` in text, without the `%`. A binary gives it a free number.
    Named(Name),
    /// `%12` in text. It keeps this number in both forms.
    Numbered(u32),
    /// An id of a binary. It keeps this number in a binary, and gets a stable name in text.
    Encoded(u32),
    /// Made by a pass: it gets a free number or a stable name.
    Fresh,
}

/// The ids of a module, and their labels.
#[derive(Clone, Debug, Default)]
pub struct Labels {
    /// A name is its start and end in `text`.
    labels: Table<Id, Label<(u32, u32)>>,
    text: String,
}

impl Labels {
    /// Makes a new id.
    #[inline]
    pub fn add(&mut self, label: Label<&str>) -> Id {
        let label = self.store(label);
        self.labels.push(label)
    }

    pub fn set(&mut self, id: Id, label: Label<&str>) {
        self.labels[id] = self.store(label);
    }

    #[inline]
    fn store(&mut self, label: Label<&str>) -> Label<(u32, u32)> {
        label.map(|name| {
            let start = self.text.len() as u32;
            self.text.push_str(name);
            (start, self.text.len() as u32)
        })
    }

    pub fn reserve(&mut self, additional: usize) {
        self.labels.reserve(additional);
    }

    /// The ids that stay move up.
    pub fn retain(&mut self, keep: impl FnMut(Id) -> bool) {
        self.labels.retain_keys(keep);
    }

    pub fn get(&self, id: Id) -> Label<&str> {
        self.labels[id].map(|(start, end)| &self.text[start as usize..end as usize])
    }

    #[inline]
    fn is_named(&self, id: Id, name: &[u8]) -> bool {
        let spelling = |(start, end)| &self.text.as_bytes()[start as usize..end as usize];
        self.labels[id].map(spelling) == Label::Named(name)
    }

    /// The number that `id` keeps in a binary.
    #[inline]
    pub fn number(&self, id: Id) -> Option<u32> {
        self.labels[id].number()
    }

    /// How many ids there are: the size of a table that they index.
    pub fn len(&self) -> usize {
        self.labels.len()
    }

    pub fn ids(&self) -> impl Iterator<Item = Id> + use<> {
        self.labels.keys()
    }

    /// How a message refers to `id`.
    pub fn describe(&self, id: Id) -> String {
        match self.get(id) {
            Label::Named(name) => format!("%{name}"),
            Label::Numbered(number) | Label::Encoded(number) => format!("%{number}"),
            Label::Fresh => format!("%{id:?}"),
        }
    }
}

/// Finds the ids that have names. Its keys are hashes, since the names are in the [`Labels`] already, and a table that
/// held them again would be three times as large and fall out of the cache.
pub struct IdsByName(FxHashMap<u32, Id>);

impl IdsByName {
    pub fn with_capacity(names: usize) -> Self {
        Self(FxHashMap::with_capacity_and_hasher(names, FxBuildHasher))
    }

    #[inline]
    pub fn find_or_add(&mut self, name: &[u8], labels: &mut Labels) -> Id {
        let mut key = FxBuildHasher.hash_one(name) as u32;
        loop {
            match self.0.entry(key) {
                Entry::Vacant(free) => {
                    return *free.insert(labels.add(Label::Named(str::from_utf8(name).unwrap_or_default())));
                }
                Entry::Occupied(taken) if labels.is_named(*taken.get(), name) => return *taken.get(),
                Entry::Occupied(_) => key = key.wrapping_add(1),
            }
        }
    }
}

impl<Name> Label<Name> {
    /// The number that the id keeps in a binary.
    pub fn number(&self) -> Option<u32> {
        match *self {
            Self::Numbered(number) | Self::Encoded(number) => Some(number),
            Self::Named(_) | Self::Fresh => None,
        }
    }

    #[inline]
    fn map<Other>(self, convert: impl FnOnce(Name) -> Other) -> Label<Other> {
        match self {
            Self::Named(name) => Label::Named(convert(name)),
            Self::Numbered(number) => Label::Numbered(number),
            Self::Encoded(number) => Label::Encoded(number),
            Self::Fresh => Label::Fresh,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_with_one_hash_are_told_apart() {
        let mut seen = FxHashMap::default();
        let mut names = (0u64..).map(|n| format!("{:x}", n.wrapping_mul(0x9e37_79b9_7f4a_7c15)));
        let collide =
            |name: String| Some([seen.insert(FxBuildHasher.hash_one(name.as_bytes()) as u32, name.clone())?, name]);
        let twins = names.find_map(collide).unwrap();
        let (mut table, mut labels) = (IdsByName::with_capacity(0), Labels::default());
        for name in twins.iter().cycle().take(4) {
            let id = table.find_or_add(name.as_bytes(), &mut labels);
            assert_eq!(labels.get(id), Label::Named(name.as_str()));
        }
        assert_eq!(labels.len(), 2);
    }
}
