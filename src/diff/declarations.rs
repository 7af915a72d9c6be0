//! Pairs the declarations and functions of two modules, from the strongest evidence to the weakest.
//!
//! Each new pair is evidence for more: what stands in the same place in its two definitions is probably the same too.

use rustc_hash::FxHashMap;

use super::fingerprint::{Fingerprint, Guide, item_signature, signature};
use super::matcher::Matcher;
use super::outline::{Item, Outline};
use super::pairing::{Pairing, Side, ordered_pairs, unique_pairs};
use crate::base::Id;
use crate::listing::{Inst, Operands};
use crate::spec::Op;
use crate::text::Hash;

pub fn pair(outlines: &[Outline; 2], guide: Guide) -> Pairing {
    let mut matcher = Matcher::new(outlines, guide);
    matcher.pair_by_print(|print| Some((print.exact, 0)));
    matcher.pair_by_print(|print| Some((print.exact, print.users)));
    matcher.pair_by_print(|print| (print.name != 0).then_some((print.name, print.structure)));
    matcher.pair_by_print(|print| (print.name != 0).then_some((print.name, 0)));
    matcher.pair_by_print(|print| Some((print.structure, print.decorations)));
    matcher.pair_unique(Matcher::interface);
    matcher.settle();
    matcher.pair_twins();
    matcher.pair_unique(|matcher, side, id| Some(matcher.print(side, id).structure));
    matcher.settle();
    matcher.pair_similar_functions();
    matcher.pair_in_order(Matcher::current_signature);
    matcher.pair_in_order(Matcher::outward_signature);
    matcher.pair_loose_code();
    matcher.pairing
}

/// Ids, each with its opcode and a key.
type Keyed<K> = Vec<((Option<Op>, K), Id)>;

impl Matcher<'_> {
    /// The free ids of each side that have a key, with that and their opcode.
    fn keyed<K>(&mut self, key: impl Fn(&Self, Side, Id) -> Option<K>) -> [Keyed<K>; 2] {
        Side::BOTH.map(|side| {
            self.free[side].retain(|&id| self.pairing.is_free(side, id));
            self.free[side].iter().filter_map(|&id| Some(((self.op(side, id), key(self, side, id)?), id))).collect()
        })
    }

    fn pair_unique<K: std::hash::Hash + Eq + Copy>(&mut self, key: impl Fn(&Self, Side, Id) -> Option<K>) {
        unique_pairs(self.keyed(key)).into_iter().for_each(|(old, new)| self.propose(old, new));
    }

    fn pair_by_print(&mut self, key: impl Fn(&Fingerprint) -> Option<(u64, u64)>) {
        self.pair_unique(|matcher, side, id| key(matcher.print(side, id)));
    }

    fn pair_in_order(&mut self, key: impl Fn(&Self, Side, Id) -> Option<Hash>) {
        ordered_pairs(self.keyed(key)).into_iter().for_each(|(old, new)| self.propose(old, new));
        self.settle();
    }

    /// What the outside knows a variable, a specialization constant or an entry point by.
    fn interface(&self, side: Side, id: Id) -> Option<(u64, Option<u32>)> {
        let (inst, decorations) = (self.outline(side).definition(id)?, self.print(side, id).decorations);
        let storage = self.outline(side).operands(inst).words().next().filter(|_| inst.op.is_variable());
        (decorations != 0 && !inst.op.is_type()).then_some((decorations, storage))
    }

    /// The whole definition, under the pairs so far.
    fn current_signature(&self, side: Side, id: Id) -> Option<Hash> {
        let outline = self.outline(side);
        Some(
            outline
                .item_of(id)
                .map_or(Hash::START, |item| item_signature(outline, item, |part| self.class(side, part))),
        )
    }

    /// What is most likely to outlast an edit: the type of a function or a variable, and what a debug instruction
    /// is about.
    fn outward_signature(&self, side: Side, id: Id) -> Option<Hash> {
        let (outline, inst) = (self.outline(side), self.outline(side).definition(id)?);
        let telling = match inst.op {
            Op::Function | Op::String | Op::TypeStruct => 0,
            op if op.is_ext_inst() => 3,
            op if op.is_variable() || op.is_spec_constant() => 1,
            _ => return None,
        };
        let start = inst.operands.indices().start;
        let head = Inst { operands: (start..inst.operands.indices().end.min(start + telling)).into(), ..*inst };
        Some(signature(outline, &head, |part| self.class(side, part)))
    }

    /// Follows up the pairs so far.
    fn settle(&mut self) {
        self.follow_declarations();
        self.pair_unique(Self::current_signature);
        self.follow();
        self.pair_unique(Self::current_signature);
        self.follow();
    }

    fn follow(&mut self) {
        self.follow_declarations();
        while let Some((old, new)) = self.functions.pop_front() {
            if let Some((old, new)) = self.outlines[Side::A].item_of(old).zip(self.outlines[Side::B].item_of(new)) {
                self.pair_bodies([old, new]);
            }
            self.follow_declarations();
        }
    }

    fn follow_declarations(&mut self) {
        let [old, new] = self.outlines;
        while let Some(pair) = self.declarations.pop_front() {
            let Some((a, b)) = old.item_of(pair.0).zip(new.item_of(pair.1)) else { continue };
            if a.insts.len().max(b.insts.len()) > 1 {
                self.pair_bodies([a, b]);
            }
            old.uses(old.subject(a)).zip(new.uses(new.subject(b))).for_each(|(old, new)| self.propose(old, new));
        }
    }

    /// Pairs ids that nothing tells apart. Each choice narrows the later ones, so users go before what they use, and
    /// a choice is followed up before the next is made.
    fn pair_twins(&mut self) {
        const CANDIDATES: usize = 16;
        let [mut old, new] =
            self.keyed(|matcher, side, id| Some((matcher.print(side, id).exact, matcher.print(side, id).users)));
        let mut twins: FxHashMap<_, Vec<Id>> = FxHashMap::default();
        new.into_iter().for_each(|(key, id)| twins.entry(key).or_default().push(id));
        old.sort_by_key(|&((_, (_, users)), _)| users == 0);
        for (key, old) in old.into_iter().rev() {
            if !self.pairing.is_free(Side::A, old) {
                continue;
            }
            let Some(twins) = twins.get_mut(&key) else { continue };
            while twins.pop_if(|twin| !self.pairing.is_free(Side::B, *twin)).is_some() {}
            let wanted = self.current_signature(Side::A, old);
            let fits =
                |&twin: &Id| self.pairing.is_free(Side::B, twin) && self.current_signature(Side::B, twin) == wanted;
            if let Some(new) = twins.iter().rev().take(CANDIDATES).copied().find(fits) {
                self.propose(old, new);
                self.follow();
            }
        }
    }

    /// Two functions that share most of their instructions probably share the one with the least hash.
    fn pair_similar_functions(&mut self) {
        for seed in 0..8u32 {
            self.pair_unique(|matcher, side, id| {
                let outline = matcher.outline(side);
                let insts = &outline.insts[outline.item_of(id).filter(|item| !item.blocks.is_empty())?.insts.clone()];
                let hash = |inst| signature(outline, inst, |part| matcher.class(side, part));
                insts.windows(2).map(|pair| hash(&pair[0]).with(seed).with(hash(&pair[1])).0).min()
            });
        }
        self.follow();
    }

    /// In a fragment, code may stand in no function.
    fn pair_loose_code(&mut self) {
        let runs = Side::BOTH.map(|side| {
            let outline = self.outline(side);
            let is_loose = |item: &&Item| {
                let subject = outline.subject(item);
                item.insts.len() > 1
                    && subject.op != Op::Function
                    && subject.result.is_none_or(|id| self.pairing.is_free(side, id))
            };
            outline.items.iter().filter(is_loose).collect::<Vec<_>>()
        });
        runs[Side::A].iter().zip(&runs[Side::B]).for_each(|(old, new)| self.pair_bodies([old, new]));
        self.follow();
    }
}
