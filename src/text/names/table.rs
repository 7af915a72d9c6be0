//! The names of all ids.

use crate::base::{Id, Table};
use crate::syntax::push_decimal;

/// A word of ASCII for each id, all in one buffer.
#[derive(Clone, Debug)]
pub struct Names {
    bytes: Vec<u8>,
    ranges: Table<Id, (u32, u32)>,
}

impl Names {
    pub(in crate::text) fn empty(ids: usize) -> Self {
        Self { bytes: Vec::with_capacity(12 * ids), ranges: Table::filled(ids, (0, 0)) }
    }

    pub(super) fn ids(&self) -> impl Iterator<Item = Id> {
        self.ranges.keys()
    }

    /// The name, without its `%`.
    pub fn get(&self, id: Id) -> &str {
        str::from_utf8(self.bytes(id)).unwrap_or_default()
    }

    #[inline]
    pub fn bytes(&self, id: Id) -> &[u8] {
        let (start, end) = self.ranges[id];
        &self.bytes[start as usize..end as usize]
    }

    pub(in crate::text) fn has(&self, id: Id) -> bool {
        !self.bytes(id).is_empty()
    }

    pub(in crate::text) fn set(&mut self, id: Id, name: &[u8]) {
        let start = self.bytes.len() as u32;
        self.bytes.extend_from_slice(name);
        self.ranges[id] = (start, self.bytes.len() as u32);
    }
}

/// Tells the second and later of equal names from the first.
pub fn push_ordinal(name: &mut Vec<u8>, ordinal: u32) {
    if ordinal > 1 {
        name.push(b'_');
        push_decimal(name, ordinal.into());
    }
}
