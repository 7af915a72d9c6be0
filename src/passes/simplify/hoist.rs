//! Code motion. What two blocks both compute, where neither comes before the other, is computed once above them, and
//! what every trip of a loop computes alike is computed before the loop.

use smallvec::SmallVec;

use super::Simplifier;
use crate::base::Id;
use crate::ir::{BlockRef, Function};
use crate::listing::Operands;
use crate::meaning::Motion;
use crate::passes::cost::cost;
use crate::spec::Op;

/// How many dominators up a value may go. The farther it goes, the longer it takes a register.
const REACH: usize = 32;
/// How many blocks are searched for a path on which a value is not needed.
const NEARBY: usize = 16;
/// The most that an instruction may cost where it may run in vain.
const CHEAP: u32 = 4;

impl Simplifier<'_> {
    /// The block that `earlier`, of the finished block `at`, can move to the end of to stand for `id` too.
    pub(super) fn block_above_both(&self, earlier: Id, at: BlockRef, id: Id) -> Option<BlockRef> {
        let above = std::iter::successors(self.dominators.parent(self.block), |&at| self.dominators.parent(at));
        let target = above.take(REACH).find(|&above| self.dominators.dominates(above, at))?;
        // A copy of an array is free only while it stands beside its store.
        if matches!(self.module.op(self.module.type_of(id)), Op::TypeArray | Op::TypeStruct)
            && self.module.op(id) == Op::Load
        {
            return None;
        }
        let motion = if self.always_leads_to(target, [at, self.block]) {
            Motion::Anticipate
        } else {
            (cost(self.module, id) <= CHEAP).then_some(Motion::Speculate)?
        };
        [earlier, id].into_iter().all(|id| self.facts.meaning.may_move(self.module, id, motion)).then_some(target)
    }

    /// Whether every path from `start` soon comes to one of `goals`, through quiet blocks and round no loop.
    fn always_leads_to(&self, start: BlockRef, goals: [BlockRef; 2]) -> bool {
        let mut passed = SmallVec::<[BlockRef; NEARBY]>::from_elem(start, 1);
        for turn in 0..NEARBY {
            let Some(&from) = passed.get(turn) else { return true };
            let successors = &self.cfg.successors[from];
            // Every cycle has an edge to an earlier block, even one with two entries.
            let goes_on = |&next: &BlockRef| self.tables.is_quiet[next] && next > from;
            if !(1..=NEARBY).contains(&successors.len()) || !successors.iter().all(goes_on) {
                return false;
            }
            for &next in successors {
                if !goals.contains(&next) && !passed.contains(&next) {
                    passed.push(next);
                }
            }
        }
        false
    }

    /// Notes the loop that the block in hand runs on every trip of, as far as the merge instructions tell. What follows
    /// `if (…) return;` is left out: many invocations of a kernel never pass such a guard, and would pay for it.
    pub(super) fn enter_loops(&mut self, function: &Function) {
        let block = &function.blocks[self.block];
        let inherited = self.dominators.parent(self.block).and_then(|parent| {
            let merge_of = |header: BlockRef| function.blocks[header].merge_targets(self.module);
            let is_guard = || {
                self.cfg.successors[parent].iter().any(|&arm| arm != self.block && self.cfg.successors[arm].is_empty())
            };
            let selection = merge_of(parent).filter(|merge| merge.continue_target.is_none());
            if selection.is_some_and(|merge| merge.block != block.label || is_guard()) {
                return None;
            }
            let header = self.tables.repeated_in[parent]?;
            if merge_of(header)?.block == block.label {
                self.tables.repeated_in[self.dominators.parent(header)?]
            } else {
                Some(header)
            }
        });
        self.tables.repeated_in[self.block] =
            if block.is_loop_header(self.module) { Some(self.block) } else { inherited };
    }

    /// The block before the outermost loop that `id` need not run in.
    #[inline]
    pub(super) fn block_before_loops(&self, id: Id) -> Option<BlockRef> {
        let before_loop = |&at: &BlockRef| self.dominators.parent(self.tables.repeated_in[at]?);
        let has_operands = |&target: &BlockRef| {
            let mut blocks = self.module.operands(id).ids().filter_map(|arg| self.tables.defined_in.get(arg));
            blocks.all(|at| self.dominators.dominates(at, target))
        };
        let target =
            std::iter::successors(before_loop(&self.block), before_loop).take(REACH).take_while(has_operands).last()?;
        self.facts.meaning.may_move(self.module, id, Motion::Speculate).then_some(target)
    }

    pub(super) fn hoist(&mut self, id: Id, target: BlockRef) {
        self.changed = true;
        let from = self.tables.defined_in.insert(id, target);
        self.tables.hoisted.extend(from.map(|from| Hoisted { id, from, to: target }));
    }

    /// Moves the hoisted instructions, each after those that it uses.
    pub(super) fn finish_hoisting(&mut self, function: &mut Function) {
        let defined_in = &self.tables.defined_in;
        let mut left: Vec<BlockRef> = self.tables.hoisted.iter().map(|hoisted| hoisted.from).collect();
        left.sort_unstable();
        left.dedup();
        for at in left {
            function.blocks[at].body.retain(|&id| defined_in.get(id).is_none_or(|block| block == at));
        }
        for Hoisted { id, to, .. } in self.tables.hoisted.drain(..) {
            if defined_in.get(id) == Some(to) {
                function.blocks[to].body.push(id);
            }
        }
    }
}

pub(super) struct Hoisted {
    id: Id,
    from: BlockRef,
    to: BlockRef,
}
