//! What the branches on the way to a block have decided.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Simplifier;
use crate::analysis::{Bounds, Ranges};
use crate::base::Id;
use crate::ir::views::{BranchConditional, Select};
use crate::ir::{Block, BlockRef, Function, Module};
use crate::spec::Op;

/// Comparisons whose results are each other's negation, NaNs included.
const OPPOSITES: [[Op; 2]; 12] = [
    [Op::IEqual, Op::INotEqual],
    [Op::ULessThan, Op::UGreaterThanEqual],
    [Op::UGreaterThan, Op::ULessThanEqual],
    [Op::SLessThan, Op::SGreaterThanEqual],
    [Op::SGreaterThan, Op::SLessThanEqual],
    [Op::LogicalEqual, Op::LogicalNotEqual],
    [Op::FOrdEqual, Op::FUnordNotEqual],
    [Op::FOrdNotEqual, Op::FUnordEqual],
    [Op::FOrdLessThan, Op::FUnordGreaterThanEqual],
    [Op::FOrdGreaterThan, Op::FUnordLessThanEqual],
    [Op::FOrdLessThanEqual, Op::FUnordGreaterThan],
    [Op::FOrdGreaterThanEqual, Op::FUnordLessThan],
];

pub(super) fn opposite(op: Op) -> Option<Op> {
    OPPOSITES.iter().find_map(|&[a, b]| if op == a { Some(b) } else { (op == b).then_some(a) })
}

/// A comparison in the form that it shares with its mirror image and its negation.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Comparison(Op, Id, Id);

impl Comparison {
    /// Also says whether `id` is its negation.
    fn of(module: &Module, id: Id) -> Option<(Self, bool)> {
        let op = module.op(id);
        let &[first, _] = OPPOSITES.iter().find(|pair| pair.contains(&op))?;
        let [a, b] = module.args(id).filter(|_| !module.is_decorated(id))?;
        let comparison = match first {
            Op::UGreaterThan => Self(Op::ULessThan, b, a),
            Op::SGreaterThan => Self(Op::SLessThan, b, a),
            Op::IEqual => Self(first, a.min(b), a.max(b)),
            _ => Self(first, a, b),
        };
        Some((comparison, op != first))
    }
}

/// Whether `a` and `b` are comparisons that are each other's negation.
pub(super) fn are_opposite(module: &Module, a: Id, b: Id) -> bool {
    Comparison::of(module, a).is_some_and(|(of_a, is_negated)| Comparison::of(module, b) == Some((of_a, !is_negated)))
}

/// What holds in the block in hand.
#[derive(Default)]
pub(super) struct Conditions {
    bounds: FxHashMap<Id, Bounds>,
    comparisons: FxHashMap<Comparison, bool>,
    /// For each fact, the block that learned it, and how to forget it.
    undo: Vec<(BlockRef, Undo)>,
}

enum Undo {
    /// What was known of the value before.
    Bounds(Id, Option<Bounds>),
    Comparison(Comparison),
}

impl Conditions {
    /// Forgets what the latest blocks have learned, for as long as they are `is_left`.
    pub fn leave(&mut self, is_left: impl Fn(BlockRef) -> bool) {
        while let Some((_, undo)) = self.undo.pop_if(|(block, _)| is_left(*block)) {
            match undo {
                Undo::Bounds(value, Some(before)) => _ = self.bounds.insert(value, before),
                Undo::Bounds(value, None) => _ = self.bounds.remove(&value),
                Undo::Comparison(comparison) => _ = self.comparisons.remove(&comparison),
            }
        }
    }
}

/// How many conditions a branch is taken apart into.
const PARTS: usize = 8;

impl Simplifier<'_> {
    /// A block that only one side of a branch leads to knows the condition. A loop's own back edge keeps it true.
    pub(super) fn learn_condition(&mut self, function: &Function) {
        self.tables.conditions.leave(|above| !self.dominators.dominates(above, self.block));
        let Some(from) = self.dominators.only_way_into(self.cfg, self.block) else { return };
        let Some(BranchConditional { condition, yes, no }) = self.module.view(function.blocks[from].terminator) else {
            return;
        };
        if yes == no {
            return;
        }
        let mut pending = SmallVec::<[_; 4]>::from_elem((condition, yes == function.blocks[self.block].label), 1);
        for _ in 0..PARTS {
            let Some((condition, outcome)) = pending.pop() else { break };
            if self.module.op(condition) == Op::Undef || self.known_condition(condition).is_some() {
                continue;
            }
            self.assume(condition, Bounds::exactly(outcome.into()));
            self.learn_comparison(condition, outcome);
            let both =
                self.made_by::<2>(condition, if outcome { Op::LogicalAnd } else { Op::LogicalOr }).or_else(|| {
                    // `a && b` as a select.
                    let Select { condition: first, yes, no } = self.made_as(condition)?;
                    let (second, settled) = if outcome { (yes, no) } else { (no, yes) };
                    (settled == first || self.module.bool_value(settled) == Some(!outcome)).then_some([first, second])
                });
            pending.extend(both.into_iter().flatten().map(|part| (part, outcome)));
        }
    }

    fn learn_comparison(&mut self, condition: Id, outcome: bool) {
        let Some((comparison, is_negated)) = Comparison::of(self.module, condition) else { return };
        let holds = outcome != is_negated;
        let conditions = &mut self.tables.conditions;
        if let Entry::Vacant(unknown) = conditions.comparisons.entry(comparison) {
            unknown.insert(holds);
            conditions.undo.push((self.block, Undo::Comparison(comparison)));
        }
        let Comparison(op, a, b) = comparison;
        match (op, holds, self.module.scalar_bits(a), self.module.scalar_bits(b)) {
            (Op::ULessThan, true, _, Some(limit @ 1..)) => self.assume(a, Bounds::between(0, limit - 1)),
            (Op::ULessThan, false, _, Some(limit)) => self.assume(a, Bounds::between(limit, u64::MAX)),
            (Op::ULessThan, true, Some(limit), _) => self.assume(b, Bounds::between(limit.saturating_add(1), u64::MAX)),
            (Op::ULessThan, false, Some(limit), _) => self.assume(b, Bounds::between(0, limit)),
            (Op::IEqual, true, _, Some(bits)) => self.assume(a, Bounds::exactly(bits)),
            (Op::IEqual, true, Some(bits), _) => self.assume(b, Bounds::exactly(bits)),
            _ => {}
        }
    }

    fn assume(&mut self, value: Id, bounds: Bounds) {
        let before = self.assumed(value);
        self.tables.conditions.bounds.insert(value, before.map_or(bounds, |known| known.both(bounds)));
        self.tables.conditions.undo.push((self.block, Undo::Bounds(value, before)));
    }

    #[inline]
    fn assumed(&self, value: Id) -> Option<Bounds> {
        self.tables.conditions.bounds.get(&value).copied()
    }

    /// The bounds that `value` has in the block in hand.
    pub(super) fn bounds(&self, value: Id) -> Option<Bounds> {
        Ranges::new(self.module, &self.facts.meaning, |value| self.assumed(value)).of(value)
    }

    pub(super) fn known_condition(&self, condition: Id) -> Option<bool> {
        self.assumed(condition)?.single().map(|bit| bit == 1)
    }

    /// The outcome of a comparison that a branch has made before, in whatever form.
    pub(super) fn known_comparison(&self, id: Id) -> Option<bool> {
        let (comparison, is_negated) = Comparison::of(self.module, id)?;
        Some(*self.tables.conditions.comparisons.get(&comparison)? != is_negated)
    }

    pub(super) fn simplify_branch(&mut self, block: &Block) -> bool {
        let Some(BranchConditional { condition, .. }) = self.module.view(block.terminator) else { return false };
        if let Some([negation]) = self.made_by(condition, Op::LogicalNot) {
            block.negate_branch(self.module, negation);
            return true;
        }
        let known = self.known_condition(condition).filter(|_| !self.module.is_plain_constant(condition));
        let Some(outcome) = known.map(|outcome| self.module.bool_constant(outcome)) else { return false };
        self.module.update(block.terminator, |branch: &mut BranchConditional| branch.condition = outcome);
        true
    }
}
