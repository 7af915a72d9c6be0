//! The names proposed so far, and the means to put the next one together.

use rustc_hash::FxHashMap;

use super::given::{self, Given};
use super::hash::Hash;
use super::resources;
use super::table::{Names, push_ordinal};
use crate::base::{Id, Table};
use crate::listing::{Inst, Listing, Operand, Shape};

/// What an id adds to the hashes of the values that use it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    /// Nothing: a block, a value that derives from no variable, or one that is defined further down.
    None,
    /// A type, constant, function or other global that is no variable.
    Global(Hash),
    /// A variable or a parameter, or a value that first derives from it.
    Variable(Hash),
}

impl From<Key> for u64 {
    fn from(key: Key) -> Self {
        match key {
            Key::None => 0,
            Key::Global(hash) | Key::Variable(hash) => hash.0,
        }
    }
}

pub struct Namer<'a> {
    pub listing: &'a Listing,
    pub shape: Shape,
    pub given: Names,
    demangled: FxHashMap<Id, Vec<u8>>,
    pub resources: FxHashMap<Id, String>,
    pub decorations: Table<Id, u64>,
    /// Not yet numbered, so several ids may have the same.
    pub proposals: Names,
    pub keys: Table<Id, Key>,
    /// How often each name has been counted by [`Namer::ordinal`].
    counts: FxHashMap<Hash, u32>,
    /// The name being put together.
    pub name: Vec<u8>,
}

impl<'a> Namer<'a> {
    pub fn new(listing: &'a Listing) -> Self {
        let ids = listing.labels.len();
        let Given { names: given, demangled } = given::names(listing);
        Self {
            listing,
            shape: Shape::of(listing),
            resources: resources::names(listing, &given),
            given,
            demangled,
            decorations: given::decorations(listing),
            proposals: Names::empty(ids),
            keys: Table::filled(ids, Key::None),
            counts: FxHashMap::default(),
            name: Vec::new(),
        }
    }

    pub fn is_given(&self, id: Id) -> bool {
        self.given.has(id)
    }

    pub fn proposal(&self, id: Id) -> &[u8] {
        [self.proposals.bytes(id), self.given.bytes(id)]
            .into_iter()
            .find(|name| !name.is_empty())
            .unwrap_or(b"undefined")
    }

    /// Proposes the name that has been put together, unless `id` has a given one. Returns the hash of the winner.
    pub fn propose(&mut self, id: Id) -> Hash {
        let name = if self.is_given(id) { self.given.bytes(id) } else { &self.name };
        self.proposals.set(id, name);
        let hash = Hash::of_bytes(name);
        self.name.clear();
        hash
    }

    pub fn push(&mut self, text: &str) {
        self.name.extend_from_slice(text.as_bytes());
    }

    pub fn push_lowercase(&mut self, text: &str) {
        self.name.extend(text.bytes().map(|byte| byte.to_ascii_lowercase()));
    }

    /// The how-manieth time, from 1, that `hash` is counted.
    pub fn ordinal(&mut self, hash: Hash) -> u32 {
        let count = self.counts.entry(hash).or_default();
        *count += 1;
        *count
    }

    /// Numbers the name that is being put together among its equals, for when other names are built on it.
    pub fn number_name(&mut self) {
        let ordinal = self.ordinal(Hash::of_bytes(&self.name));
        push_ordinal(&mut self.name, ordinal);
    }

    /// Adds an instruction's opcode, type and operands to `start`. An id counts only by its key.
    pub fn contents(&self, start: Hash, inst: &Inst) -> Hash {
        let head = start.with(inst.op.word()).with(inst.ty.map_or(Key::None, |ty| self.keys[ty]));
        self.listing.operands(inst).iter().fold(head, |hash, &operand| match operand {
            Operand::Id(id) => hash.with(self.keys[id]),
            Operand::Word(word) => hash.with(word),
        })
    }

    /// The name of an instruction's operation: that in its set for an extended one, else the opcode without `Op`.
    pub fn operation(&self, inst: &Inst) -> &'static str {
        let extended = || match self.listing.operands(inst) {
            [set, Operand::Word(number), ..] if inst.op.is_ext_inst() => {
                self.shape.import(set.id())?.set?.info().by_number(*number)
            }
            _ => None,
        };
        extended().map_or(&inst.op.name()["Op".len()..], |entry| entry.name())
    }

    /// A function's name as a part of another.
    pub fn function_stem(&self, function: Id) -> &[u8] {
        const LONGEST: usize = 40;
        let name = self.demangled.get(&function).map_or(self.proposal(function), Vec::as_slice);
        let name = &name[..name.len().min(LONGEST)];
        name.strip_suffix(b"_").unwrap_or(name)
    }
}
