//! What each id is called in the file that it came from.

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
