//! Pairs the ids of two versions of a function.
//!
//! The instructions are aligned as the lines of a text are. Each aligned pair then votes that its results are the
//! same id, and likewise its operands; the pairs with the most votes win, as they leave the most lines unchanged.

use std::cmp::Reverse;
use std::ops::Range;

use rustc_hash::FxHashMap;
use similar::DiffOp;

use super::arrange::following;
use super::fingerprint::signature;
use super::matcher::Matcher;
use super::myers;
use super::outline::Item;
use super::pairing::{Side, unique_pairs};
use crate::base::Id;
use crate::listing::Inst;
use crate::spec::Op;
use crate::text::Hash;

/// An unchanged definition outweighs one use, but not two.
const DEFINITION_VOTE: u32 = 3;
const USE_VOTE: u32 = 2;
const WEAK_VOTE: u32 = 1;

/// How alike two instructions must be to be aligned. Each is tried on the gaps that the one before it leaves.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Likeness {
    /// As `Same`, and for the same end. This tells apart the equal loads with which two statements begin.
    SamePurpose,
    /// The same operands, as far as they are paired, and the others from the same opcodes.
    Same,
    /// The same but for the function's own ids.
    SameGlobals,
    SameType,
    SameOpcode,
}

#[derive(Clone, Copy)]
struct Line<'a> {
    inst: &'a Inst,
    /// A hash of its first user's opcode, and of the store, branch or other end to which that leads.
    purpose: Hash,
}

/// Evidence that two ids are the same.
#[derive(Clone, Copy)]
struct Vote {
    old: Id,
    new: Id,
    weight: u32,
}

impl<'a> Matcher<'a> {
    pub fn pair_bodies(&mut self, items: [&Item; 2]) {
        let walks = Side::BOTH.map(|side| self.outline(side).walk(items[side]));
        self.pair_landmarks(items);
        // The second round sees each operand through the pairs of the first.
        for is_last in [false, true] {
            let bodies = self.in_step(items, &walks);
            let mut votes = Vec::new();
            let is_unchanged = self.align([&bodies[Side::A], &bodies[Side::B]], Likeness::SamePurpose, &mut votes);
            bodies[Side::A]
                .iter()
                .filter_map(|line| line.inst.result)
                .filter(|&id| self.outlines[Side::A].is_local(id))
                .for_each(|id| self.pairing.part(id));
            self.elect(votes, items, is_last || is_unchanged);
            if is_unchanged {
                break;
            }
        }
    }

    /// Pairs the ids that have a name of their own, and the blocks that are like no other.
    fn pair_landmarks(&mut self, items: [&Item; 2]) {
        const TELLING_LENGTH: usize = 3;
        let names = Side::BOTH.map(|side| {
            let insts = &self.outline(side).insts[items[side].insts.clone()];
            let named =
                insts.iter().filter_map(|inst| Some(((inst.op, self.print(side, inst.result?).name), inst.result?)));
            named.filter(|&((_, name), _)| name != 0).collect::<Vec<_>>()
        });
        let blocks = Side::BOTH.map(|side| {
            let outline = self.outline(side);
            let contents = |block: &Range<usize>| {
                outline.insts[block.clone()]
                    .iter()
                    .fold(Hash::START, |hash, inst| hash.with(self.key(side, inst, Likeness::SameGlobals)))
            };
            let long = items[side].blocks.iter().filter(|block| block.len() >= TELLING_LENGTH);
            long.filter_map(|block| Some((contents(block), outline.label(block)?))).collect::<Vec<_>>()
        });
        for (old, new) in unique_pairs(names).into_iter().chain(unique_pairs(blocks)) {
            self.pairing.join(old, new);
        }
    }

    /// The instructions of both functions, with the new one's blocks in the order of their partners.
    fn in_step(&self, items: [&Item; 2], walks: &[Vec<Range<usize>>; 2]) -> [Vec<Line<'a>>; 2] {
        let blocks = [walks[Side::A].clone(), following(self.outlines, &self.pairing, walks)];
        Side::BOTH.map(|side| self.lines(side, items[side].with_blocks(&blocks[side])))
    }

    fn lines(&self, side: Side, order: impl Iterator<Item = usize>) -> Vec<Line<'a>> {
        let outline = self.outline(side);
        let mut lines: Vec<Line> = order.map(|at| Line { inst: &outline.insts[at], purpose: Hash::START }).collect();
        let mut purposes = FxHashMap::default();
        for Line { inst, purpose } in lines.iter_mut().rev() {
            let is_value = inst.ty.is_some() && !inst.op.is_variable();
            let passed_on = inst.result.and_then(|id| purposes.remove(&id));
            let target = outline.uses(inst).next().filter(|&id| self.op(side, id).is_some_and(Op::is_variable));
            let own = Hash::START.with(inst.op.word()).with(target.map_or(0, |id| self.class(side, id)));
            let (end, user) = match passed_on {
                Some(purpose) if is_value => purpose,
                _ => (own, Op::Nop),
            };
            *purpose = end.with(user.word());
            purposes.extend(outline.uses(inst).filter(|&id| outline.is_local(id)).map(|id| (id, (end, inst.op))));
        }
        lines
    }

    fn key(&self, side: Side, inst: &Inst, likeness: Likeness) -> Hash {
        let outline = self.outline(side);
        let opcode = Hash::START.with(inst.op.word());
        match likeness {
            Likeness::SamePurpose | Likeness::Same => {
                let class = |id| match self.op(side, id) {
                    Some(op) if self.pairing.is_free(side, id) && outline.is_local(id) => !u64::from(op.word()),
                    _ => self.class(side, id),
                };
                signature(outline, inst, class).with(inst.result.map_or(0, class))
            }
            Likeness::SameGlobals => {
                signature(outline, inst, |id| if outline.is_local(id) { 0 } else { self.class(side, id) })
            }
            Likeness::SameType => opcode.with(inst.ty.map_or(0, |ty| self.class(side, ty))),
            Likeness::SameOpcode => opcode,
        }
    }

    /// Collects the votes of two runs of instructions, and says whether they have this likeness throughout.
    fn align(&self, runs: [&[Line]; 2], likeness: Likeness, votes: &mut Vec<Vote>) -> bool {
        let key = |side, line: &Line| match likeness {
            Likeness::SamePurpose => self.key(side, line.inst, likeness).with(line.purpose).0,
            _ => self.key(side, line.inst, likeness).0,
        };
        let [old, new] = Side::BOTH.map(|side| runs[side].iter().map(|line| key(side, line)).collect::<Vec<_>>());
        let looser = match likeness {
            Likeness::SamePurpose => Some(Likeness::Same),
            Likeness::Same => Some(Likeness::SameGlobals),
            Likeness::SameGlobals => Some(Likeness::SameType),
            Likeness::SameType => Some(Likeness::SameOpcode),
            Likeness::SameOpcode => None,
        };
        for op in myers::edits(&old, &new) {
            let (a, b) = (&runs[Side::A][op.old_range()], &runs[Side::B][op.new_range()]);
            match (op, looser) {
                (DiffOp::Equal { .. }, _) => {
                    a.iter().zip(b).for_each(|(a, b)| self.vote(a.inst, b.inst, likeness, votes))
                }
                (DiffOp::Replace { .. }, Some(looser)) => _ = self.align([a, b], looser, votes),
                _ => {}
            }
        }
        old == new
    }

    fn vote(&self, a: &Inst, b: &Inst, likeness: Likeness, votes: &mut Vec<Vote>) {
        let (definition_weight, use_weight) = match likeness {
            Likeness::SameType | Likeness::SameOpcode => (WEAK_VOTE, WEAK_VOTE),
            _ => (DEFINITION_VOTE, USE_VOTE),
        };
        votes.extend(a.result.zip(b.result).map(|(old, new)| Vote { old, new, weight: definition_weight }));
        let uses = self.outline(Side::A).uses(a).zip(self.outline(Side::B).uses(b));
        let open = uses.filter(|&(old, _)| self.pairing.is_free(Side::A, old) || self.outline(Side::A).is_local(old));
        votes.extend(open.map(|(old, new)| Vote { old, new, weight: use_weight }));
    }

    /// Pairs the functions' own ids, and those outside them too if the result `is_final`.
    fn elect(&mut self, mut votes: Vec<Vote>, items: [&Item; 2], is_final: bool) {
        let pair = |vote: &Vote| (vote.old, vote.new);
        votes.sort_by_key(pair);
        let total = |same: &[Vote]| Vote { weight: same.iter().map(|vote| vote.weight).sum(), ..same[0] };
        let mut totals: Vec<Vote> = votes.chunk_by(|a, b| pair(a) == pair(b)).map(total).collect();
        // To give an id's name to another operation may save lines, but misleads while the id's own is still there.
        totals.sort_by_key(|vote| (self.op(Side::A, vote.old) != self.op(Side::B, vote.new), Reverse(vote.weight)));
        let is_own = |side: Side, id: Id| {
            self.outlines[side].definitions[id].is_some_and(|at| items[side].insts.contains(&(at.inst as usize)))
        };
        let (own, others): (Vec<Vote>, Vec<Vote>) =
            totals.into_iter().partition(|vote| is_own(Side::A, vote.old) && is_own(Side::B, vote.new));
        for vote in own {
            self.pairing.join(vote.old, vote.new);
        }
        if is_final {
            for vote in others {
                self.propose(vote.old, vote.new);
            }
        }
    }
}
