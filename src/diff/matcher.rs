//! The state of a matching: the pairs so far, and those that are still to be followed up.

use std::collections::VecDeque;

use super::fingerprint::{Fingerprint, Fingerprints, Guide, fingerprints};
use super::outline::Outline;
use super::pairing::{Pairing, Side};
use crate::base::{Handle, Id};
use crate::spec::Op;

pub struct Matcher<'a> {
    pub outlines: &'a [Outline<'a>; 2],
    prints: [Fingerprints; 2],
    pub pairing: Pairing,
    /// The ids that are no part of a function, in order. Those that have been paired are dropped now and then.
    pub free: [Vec<Id>; 2],
    /// The pairs whose definitions have not been looked into.
    pub declarations: VecDeque<(Id, Id)>,
    pub functions: VecDeque<(Id, Id)>,
}

impl<'a> Matcher<'a> {
    pub fn new(outlines: &'a [Outline<'a>; 2], guide: Guide) -> Self {
        let free = outlines.each_ref().map(|outline| {
            let undefined = outline.listing.mentioned_ids().into_iter().filter(|&id| outline.definitions[id].is_none());
            undefined.chain(outline.items.iter().filter_map(|item| outline.subject(item).result)).collect()
        });
        let (prints, pairing) =
            (outlines.each_ref().map(|outline| fingerprints(outline, guide)), Pairing::new(outlines));
        Self { outlines, prints, pairing, free, declarations: VecDeque::new(), functions: VecDeque::new() }
    }

    pub fn outline(&self, side: Side) -> &'a Outline<'a> {
        &self.outlines[side]
    }

    pub fn print(&self, side: Side, id: Id) -> &Fingerprint {
        &self.prints[side][id]
    }

    pub fn op(&self, side: Side, id: Id) -> Option<Op> {
        self.outline(side).definition(id).map(|inst| inst.op)
    }

    /// Stands for an id in a hash that both sides can compute: its pair if it has one, else what it is like.
    #[inline]
    pub fn class(&self, side: Side, id: Id) -> u64 {
        self.pairing.common(side, id).map_or(self.print(side, id).structure, |common| common.index() as u64 + 1)
    }

    /// Pairs two ids that are no part of a function, unless they cannot be versions of one thing.
    pub fn propose(&mut self, old: Id, new: Id) {
        let (a, b, op) = (self.print(Side::A, old), self.print(Side::B, new), self.op(Side::A, old));
        let fits = op == self.op(Side::B, new)
            && !self.outline(Side::A).is_local(old)
            && !self.outline(Side::B).is_local(new)
            && (a.structure == b.structure || !a.is_value && !b.is_value);
        if fits && self.pairing.join(old, new) {
            (if op == Some(Op::Function) { &mut self.functions } else { &mut self.declarations }).push_back((old, new));
        }
    }
}
