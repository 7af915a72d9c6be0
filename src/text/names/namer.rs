//! Proposes a stable name for every id, in one pass over the globals and one over each function.

use rustc_hash::FxHashMap;

use super::hash::Hash;
use super::{Names, given, push_ordinal};
use crate::base::{Id, Table};
use crate::listing::{Inst, Listing, Operand, Shape};
use crate::spec::Op;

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
    pub fn run(listing: &'a Listing) -> Self {
        let ids = listing.labels.len();
        let mut namer = Self {
            listing,
            shape: Shape::of(listing),
            given: given::names(listing),
            decorations: given::decorations(listing),
            proposals: Names::empty(ids),
            keys: Table::filled(ids, Key::None),
            counts: FxHashMap::default(),
            name: Vec::new(),
        };
        let (globals, functions) = split(&listing.insts);
        globals.into_iter().flatten().for_each(|inst| namer.name_global(inst));
        namer.name_functions(&functions);
        for function in &functions {
            let key = function[0].result.filter(|_| function[0].op == Op::Function);
            let key = Hash::START.with(key.map_or(Key::None, |id| namer.keys[id]));
            namer.name_values(function, key);
            namer.name_blocks(function, key);
        }
        namer.qualify_clashes(&functions);
        namer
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

    /// A function without a given name is known by its signature and the order of its first call.
    fn name_functions(&mut self, functions: &[&[Inst]]) {
        let heads = || functions.iter().map(|function| &function[0]).filter(|head| head.op == Op::Function);
        let mut unnamed: FxHashMap<Id, &Inst> = heads().filter_map(|head| Some((head.result?, head))).collect();
        let calls = functions.iter().copied().flatten().filter(|inst| inst.op == Op::FunctionCall);
        let callees = calls.filter_map(|call| self.listing.operands(call).first()?.id());
        for id in callees.chain(heads().filter_map(|head| head.result)).collect::<Vec<_>>() {
            let Some(head) = unnamed.remove(&id) else { continue };
            if !self.is_given(id) {
                let signature = self.listing.operands(head).last().and_then(|operand| operand.id());
                self.push("fn");
                Hash::START.with(signature.map_or(Key::None, |id| self.keys[id])).push_tag(&mut self.name);
                self.number_name();
            }
            self.keys[id] = Key::Global(self.propose(id));
        }
    }

    /// A name that is given in several functions, or to a global too, takes its function's name in each.
    fn qualify_clashes(&mut self, functions: &[&[Inst]]) {
        let mut owners: Table<Id, Option<Id>> = Table::filled(self.keys.len(), None);
        for (head, body) in functions.iter().filter_map(|function| function.split_first()) {
            body.iter().filter_map(|inst| inst.result).for_each(|id| owners[id] = head.result);
        }
        let named: Vec<Id> =
            self.listing.insts.iter().filter_map(|inst| inst.result).filter(|&id| self.is_given(id)).collect();
        let mut users: FxHashMap<&[u8], (Option<Id>, bool)> = FxHashMap::default();
        for &id in &named {
            let (first, is_shared) = users.entry(self.given.bytes(id)).or_insert((owners[id], false));
            *is_shared |= *first != owners[id];
        }
        for id in named {
            if let Some(function) = owners[id].filter(|_| users[self.given.bytes(id)].1) {
                let name = [self.given.bytes(id), b"_", self.function_stem(function)].concat();
                self.proposals.set(id, &name);
            }
        }
    }

    /// A function's name as a part of another.
    pub fn function_stem(&self, function: Id) -> &[u8] {
        const LONGEST: usize = 40;
        let name = self.proposal(function);
        let name = &name[..name.len().min(LONGEST)];
        name.strip_suffix(b"_").unwrap_or(name)
    }
}

/// The runs of instructions outside and inside functions. In a fragment, a function may lack its start or its end.
fn split(insts: &[Inst]) -> (Vec<&[Inst]>, Vec<&[Inst]>) {
    let (mut globals, mut functions) = (Vec::new(), Vec::new());
    for run in insts.chunk_by(|before, inst| before.op != Op::FunctionEnd && inst.op != Op::Function) {
        let code = run.iter().position(|inst| matches!(inst.op, Op::Function | Op::Label)).unwrap_or(run.len());
        globals.push(&run[..code]);
        functions.extend(run.get(code..).filter(|code| !code.is_empty()));
    }
    (globals, functions)
}
