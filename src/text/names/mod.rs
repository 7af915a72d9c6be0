//! What each id is called in text: its author's name or number, or else a stable name.
//!
//! A stable name never depends on id numbers, and depends on as little else as it can, so that an edit renames little
//! besides itself. `docs/text.md` has the scheme. Users commit these names, so a change of it needs an upgrade step.

mod blocks;
mod demangle;
mod given;
mod globals;
mod hash;
mod namer;
mod propose;
mod resources;
mod table;
mod values;

use rustc_hash::FxHashMap;

use crate::base::Id;
use crate::listing::{Label, Listing};
use crate::spec::Op;
use crate::syntax::push_decimal;
pub use demangle::demangle;
pub(super) use given::{built_in_name, make_legal};
pub(super) use globals::{enumerant, scalar_name};
pub use hash::Hash;
pub use table::Names;
use table::push_ordinal;

impl Names {
    /// A different name for each id that `listing` mentions.
    pub fn of(listing: &Listing) -> Self {
        Self::complete(listing, Register::new(listing.labels.len()))
    }

    /// Names for a second listing: those of `self` where an id has a `partner` there, and else none of those.
    pub fn shared_with(&self, listing: &Listing, partner: impl Fn(Id) -> Option<Id>) -> Self {
        let mut register = Register::new(listing.labels.len());
        register.uses.extend(self.ids().map(|id| (Hash::of_bytes(self.bytes(id)), 1)));
        for (id, partner) in listing.labels.ids().filter_map(|id| Some((id, partner(id)?))) {
            register.names.set(id, self.bytes(partner));
        }
        Self::complete(listing, register)
    }

    /// Names the ids that `register` has no name for.
    fn complete(listing: &Listing, mut register: Register) -> Self {
        // Any word of an unknown instruction may be an id, so then the numbers have to stay.
        let keeps_numbers = listing.first_unknown().is_some();
        let mut nameless = Vec::new();
        for id in listing.mentioned_ids() {
            match listing.labels.get(id) {
                _ if register.names.has(id) => {}
                Label::Named(name) => register.claim(id, name.as_bytes()),
                Label::Numbered(number) => register.claim_number(id, number),
                Label::Encoded(number) if keeps_numbers => register.claim_number(id, number),
                Label::Encoded(_) | Label::Fresh => nameless.push(id),
            }
        }
        if !nameless.is_empty() {
            let namer = propose::all(listing);
            // Names that the module gives go before those that are made up. Otherwise the order is that of the
            // definitions, which the order of names and decorations cannot disturb.
            let defined = || listing.insts.iter().filter_map(|inst| Some((inst.result?, inst.op)));
            let undefined = nameless.into_iter().map(|id| (id, Op::Nop));
            for (id, op) in defined().filter(|&(id, _)| namer.is_given(id)).chain(defined()).chain(undefined) {
                if !register.names.has(id) {
                    // A second `%int` must not look like the constant `%int_2`.
                    let is_spelt = !namer.is_given(id) && (op.is_type() || op.is_constant());
                    register.claim_with(id, namer.proposal(id), if is_spelt { b"_" } else { b"" });
                }
            }
        }
        register.names
    }
}

/// Hands out names, and numbers those that are equal: `x`, `x_2`, `x_3`.
struct Register {
    names: Names,
    /// How often each name was asked for, by its hash. A collision costs only a needless number.
    uses: FxHashMap<Hash, u32>,
    buffer: Vec<u8>,
}

impl Register {
    fn new(ids: usize) -> Self {
        let uses = FxHashMap::with_capacity_and_hasher(ids, Default::default());
        Self { names: Names::empty(ids), uses, buffer: Vec::new() }
    }

    fn claim(&mut self, id: Id, wanted: &[u8]) {
        self.claim_with(id, wanted, b"");
    }

    /// `gap` stands between the name and its number, if it gets one.
    fn claim_with(&mut self, id: Id, wanted: &[u8], gap: &[u8]) {
        let hash = Hash::of_bytes(wanted);
        let mut count = self.count(hash);
        if count == 1 {
            return self.names.set(id, wanted);
        }
        loop {
            self.buffer.clear();
            self.buffer.extend_from_slice(wanted);
            self.buffer.extend_from_slice(gap);
            push_ordinal(&mut self.buffer, count);
            if self.count(Hash::of_bytes(&self.buffer)) == 1 {
                return self.names.set(id, &self.buffer);
            }
            count = self.count(hash);
        }
    }

    fn claim_number(&mut self, id: Id, number: u32) {
        let mut digits = std::mem::take(&mut self.buffer);
        digits.clear();
        push_decimal(&mut digits, number.into());
        self.claim(id, &digits);
        self.buffer = digits;
    }

    fn count(&mut self, name: Hash) -> u32 {
        let count = self.uses.entry(name).or_default();
        *count += 1;
        *count
    }
}
