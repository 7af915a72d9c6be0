//! Shows that a loop ends. No specification lets a tool assume so.
//!
//! A counter that steps by an odd number takes every value of its type, wrapping as it must; with `2^k` times that it
//! takes every `2^k`th. So a loop ends if each trip tests its counter, and leaves for that many values in a row.

use super::cfg::Cfg;
use super::dominators::Dominators;
use crate::base::Id;
use crate::ir::views::{Branch, BranchConditional, CopyObject};
use crate::ir::{BlockRef, Function, Module, Type};
use crate::listing::Operands;
use crate::meaning::{Flags, Meaning, Motion};
use crate::spec::Op;

/// How many instructions a bound may be computed by inside its loop.
const BOUND_SIZE: usize = 16;

pub struct Termination<'a, F> {
    module: &'a Module,
    meaning: &'a Meaning,
    function: &'a Function,
    cfg: Cfg,
    dominators: Dominators,
    /// The block that defines a value, if the function does.
    block_of: F,
}

#[derive(Clone, Copy)]
struct Loop {
    header: BlockRef,
    latch: BlockRef,
    merge: Id,
}

/// For which values of a counter a test leaves the loop, beside its bound.
#[derive(Clone, Copy)]
enum Leaves {
    Equal,
    Unequal,
    Beyond { is_signed: bool, is_above: bool, or_equal: bool },
}

impl<'a, F: Fn(Id) -> Option<BlockRef>> Termination<'a, F> {
    pub fn new(module: &'a Module, meaning: &'a Meaning, function: &'a Function, block_of: F) -> Self {
        let cfg = Cfg::new(module, function);
        Self { module, meaning, function, dominators: Dominators::new(&cfg), cfg, block_of }
    }

    /// Whether the loop of `header` takes its back edge only so often. The loops inside it need their own answer.
    pub fn ends(&self, header: BlockRef) -> bool {
        let Some(merge) = self.function.blocks[header].merge_targets(self.module) else { return false };
        let repeats =
            |&&from: &&BlockRef| self.dominators.is_reachable(from) && self.dominators.dominates(header, from);
        self.cfg.predecessors[header].iter().filter(repeats).all(|&latch| {
            let up = |&at: &BlockRef| self.dominators.parent(at).filter(|_| at != header);
            let mut on_every_trip = std::iter::successors(Some(latch), up);
            on_every_trip.any(|at| self.leaves_in_time(Loop { header, latch, merge: merge.block }, at).is_some())
        })
    }

    fn leaves_in_time(&self, found: Loop, at: BlockRef) -> Option<()> {
        let module = self.module;
        let BranchConditional { condition, yes, no } = module.view(self.function.blocks[at].terminator)?;
        let is_exit = |label| {
            let next = module.view(self.function.blocks[self.cfg.block(label)].terminator);
            label == found.merge || next == Some(Branch { target: found.merge })
        };
        let leaves_if = if is_exit(yes) { true } else { is_exit(no).then_some(false)? };
        if module.bool_value(condition) == Some(leaves_if) {
            return Some(());
        }
        let [left, right] = module.args(condition).filter(|_| self.is_exact(condition))?;
        let leaves = Leaves::of(module.op(condition), leaves_if)?;
        let ends = |counter, bound, leaves: Leaves| {
            let Type::Int { width: width @ 1..=64, .. } = module.value_type(counter) else { return None };
            let spacing = 1 << self.step(found, counter).filter(|&step| step != 0)?.trailing_zeros();
            let run = leaves.run_length(width, module.scalar_bits(bound));
            (run >= spacing && self.is_invariant(found, bound)).then_some(())
        };
        ends(left, right, leaves).or_else(|| ends(right, left, leaves.mirrored()))
    }

    /// At a lower precision, a counter does not take every value.
    fn is_exact(&self, id: Id) -> bool {
        !self.module.flags(id).intersects(Flags::LOW_PRECISION | Flags::SEMANTIC)
    }

    /// The constant that `value` goes up or down by from one trip to the next.
    fn step(&self, found: Loop, value: Id) -> Option<u64> {
        let phi = self.offset_from(value).map_or(value, |(base, _)| base);
        if self.module.op(phi) != Op::Phi || (self.block_of)(phi) != Some(found.header) || !self.is_exact(phi) {
            return None;
        }
        let next = self.module.incoming_from(phi, self.function.blocks[found.latch].label)?;
        self.offset_from(next).filter(|&(base, _)| base == phi).map(|(_, step)| step)
    }

    /// `value` as something plus or minus a constant.
    fn offset_from(&self, value: Id) -> Option<(Id, u64)> {
        let module = self.module;
        let value = module.view(value).map_or(value, |CopyObject { value }| value);
        let [a, b] = module.args(value).filter(|_| self.is_exact(value))?;
        match (module.op(value), module.scalar_bits(a), module.scalar_bits(b)) {
            (Op::IAdd | Op::ISub, _, Some(offset)) => Some((a, offset)),
            (Op::IAdd, Some(offset), _) => Some((b, offset)),
            _ => None,
        }
    }

    fn is_invariant(&self, found: Loop, value: Id) -> bool {
        let mut pending = vec![value];
        for _ in 0..BOUND_SIZE {
            let Some(next) = pending.pop() else { break };
            if (self.block_of)(next).is_some_and(|at| self.dominators.dominates(found.header, at)) {
                if !self.meaning.may_move(self.module, next, Motion::Recompute) {
                    return false;
                }
                pending.extend(self.module.operands(next).ids());
            }
        }
        pending.is_empty()
    }
}

impl Leaves {
    /// Of the left operand of the comparison `op`, where the loop is left if that gives `outcome`.
    fn of(op: Op, outcome: bool) -> Option<Self> {
        let (is_signed, is_above, or_equal) = match op {
            Op::IEqual | Op::INotEqual => {
                return Some(if outcome == (op == Op::IEqual) { Self::Equal } else { Self::Unequal });
            }
            Op::ULessThan | Op::SLessThan => (op == Op::SLessThan, false, false),
            Op::ULessThanEqual | Op::SLessThanEqual => (op == Op::SLessThanEqual, false, true),
            Op::UGreaterThan | Op::SGreaterThan => (op == Op::SGreaterThan, true, false),
            Op::UGreaterThanEqual | Op::SGreaterThanEqual => (op == Op::SGreaterThanEqual, true, true),
            _ => return None,
        };
        Some(Self::Beyond { is_signed, is_above: is_above == outcome, or_equal: or_equal == outcome })
    }

    fn mirrored(self) -> Self {
        match self {
            Self::Beyond { is_signed, is_above, or_equal } => Self::Beyond { is_signed, is_above: !is_above, or_equal },
            _ => self,
        }
    }

    /// How many values in a row leave the loop, at least.
    fn run_length(self, width: u32, bound: Option<u64>) -> u64 {
        let greatest = u64::MAX >> (64 - width);
        match self {
            Self::Equal => 1,
            Self::Unequal => greatest,
            Self::Beyond { is_signed, is_above, or_equal } => {
                let rank = bound.map(|bits| bits ^ u64::from(is_signed) << (width - 1));
                let beyond = rank.map_or(0, |rank| if is_above { greatest - rank } else { rank });
                beyond.saturating_add(or_equal.into())
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_run_is_the_number_of_values_that_leave() {
        use Op::*;
        let ops = [
            IEqual,
            INotEqual,
            ULessThan,
            SLessThan,
            ULessThanEqual,
            SLessThanEqual,
            UGreaterThan,
            SGreaterThan,
            UGreaterThanEqual,
            SGreaterThanEqual,
        ];
        let signed = |bits: u64| (bits as i64) << 60 >> 60;
        let holds = |op, a: u64, b: u64| match op {
            IEqual => a == b,
            INotEqual => a != b,
            ULessThan => a < b,
            ULessThanEqual => a <= b,
            UGreaterThan => a > b,
            UGreaterThanEqual => a >= b,
            SLessThan => signed(a) < signed(b),
            SLessThanEqual => signed(a) <= signed(b),
            SGreaterThan => signed(a) > signed(b),
            _ => signed(a) >= signed(b),
        };
        for (op, outcome) in ops.into_iter().flat_map(|op| [(op, false), (op, true)]) {
            let leaves = Leaves::of(op, outcome).unwrap();
            for bound in 0..16 {
                let count =
                    |test: &dyn Fn(u64) -> bool| (0..16).filter(|&counter| test(counter) == outcome).count() as u64;
                assert_eq!(leaves.run_length(4, Some(bound)), count(&|counter| holds(op, counter, bound)));
                assert_eq!(leaves.mirrored().run_length(4, Some(bound)), count(&|counter| holds(op, bound, counter)));
                assert!(leaves.run_length(4, None) <= leaves.run_length(4, Some(bound)));
            }
        }
    }
}
