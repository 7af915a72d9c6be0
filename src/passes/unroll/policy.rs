//! Which loops are worth unrolling, and up to how many trips.
//!
//! A driver unrolls a marked loop by itself. So copies are made here only where they are no larger than the loop, or
//! where they make indexes constant that keep a variable in memory.

use rustc_hash::FxHashMap;

use crate::base::{Id, Scratch};
use crate::ir::views::{AccessChain, BranchConditional, LoopMerge, Variable};
use crate::ir::{Block, BlockRef, Function, Module};
use crate::listing::Operands;
use crate::meaning::{Content, Meaning};
use crate::passes::fold;
use crate::passes::loops::{Loop, MAX_TRIPS};
use crate::spec::{LoopControl, Op, StorageClass};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unroll {
    /// All that are marked `Unroll`.
    Marked,
    /// The same, by so many trips at a time.
    Partly(u32),
    /// Those that get little larger, or that free a variable.
    Profitable,
    /// Those that get no larger.
    Smaller,
}

/// By how many instructions a marked loop may grow for nothing else, if it no more than doubles.
const SMALL_GROWTH: usize = 32;
/// A marked loop that frees a variable may add this share of its function instead, up to a limit.
const SHARE_TO_FREE: usize = 10;
const MOST_TO_FREE: usize = 128;
/// By how many instructions any other loop may grow to free one.
const UNMARKED_GROWTH: usize = 8;

fn control(module: &Module, header: &Block) -> Option<LoopControl> {
    module.view(header.merge?).map(|LoopMerge { control, .. }| control)
}

fn is_marked(module: &Module, header: &Block) -> bool {
    control(module, header).is_some_and(|control| control.intersects(LoopControl::UNROLL))
}

impl Unroll {
    /// A quick test: whether `block` heads a loop that is marked, or that compares a phi with a constant.
    pub(super) fn considers(self, module: &Module, block: &Block) -> bool {
        let Some(control) = control(module, block) else { return false };
        let test = module.view(block.terminator).and_then(|BranchConditional { condition, .. }| module.args(condition));
        let bound = test.filter(|&[counter, _]| module.op(counter) == Op::Phi).map(|[_, bound]| module.op(bound));
        match (self, control.intersects(LoopControl::UNROLL)) {
            (Self::Marked | Self::Partly(_), is_marked) => is_marked,
            // What the pipeline decides is left to the driver.
            (_, true) => !bound.is_some_and(Op::is_spec_constant),
            (_, false) => bound == Some(Op::Constant) && !control.intersects(LoopControl::DONT_UNROLL),
        }
    }
}

pub(super) struct Policy {
    unroll: Unroll,
    function_size: usize,
    /// The values that would be constants if all the loops in question were unrolled.
    counted: Scratch<()>,
    /// For each variable with an index that is not constant, whether all such indexes are counted.
    is_freed: FxHashMap<Id, bool>,
}

impl Policy {
    pub fn new(module: &Module, function: &Function, order: &[BlockRef], unroll: Unroll) -> Self {
        let function_size = function.body().filter(|&id| !module.is_debug(id)).count();
        let mut policy = Self { unroll, function_size, counted: Scratch::default(), is_freed: FxHashMap::default() };
        if matches!(unroll, Unroll::Marked | Unroll::Partly(_)) {
            return policy;
        }
        for block in order.iter().map(|&at| &function.blocks[at]) {
            if unroll.considers(module, block) {
                for &phi in &block.phis {
                    if is_counter(module, phi, |value| policy.is_known(module, value)) {
                        policy.counted.mark(phi);
                    }
                }
            }
            for &id in &block.body {
                if fold::operation(module, id).is_some_and(|(_, mut args)| args.all(|arg| policy.is_known(module, arg)))
                {
                    policy.counted.mark(id);
                } else if let Some(variable) = indexed_variable(module, id) {
                    let is_known = module.rest::<AccessChain>(id).ids().all(|index| policy.is_known(module, index));
                    *policy.is_freed.entry(variable).or_insert(true) &= is_known;
                }
            }
        }
        policy
    }

    fn is_known(&self, module: &Module, value: Id) -> bool {
        self.counted.contains(value) || module.is_plain_constant(value)
    }

    /// How often the header of `found` may run, at most, for its copies to pay.
    pub fn most_trips(&self, module: &Module, meaning: &Meaning, function: &Function, found: &Loop) -> usize {
        let header = &function.blocks[found.header];
        let is_marked = is_marked(module, header);
        let blocks = || found.blocks.iter().map(|&at| &function.blocks[at]);
        let freed = || {
            let variables = blocks().flat_map(|block| &block.body).filter_map(|&id| indexed_variable(module, id));
            variables.filter(|variable| self.is_freed.get(variable) == Some(&true))
        };
        let holds_handles = |variable| {
            module.storage_class(variable) == Some(StorageClass::Function)
                && module.pointee(variable).is_some_and(|ty| meaning.legality.content(module, ty) == Content::Handle)
        };
        let Sizes { before, each_trip } = self.sizes(module, function, found);
        let growth = match self.unroll {
            Unroll::Marked | Unroll::Partly(_) => return MAX_TRIPS,
            // Such a variable is not legal.
            _ if is_marked && freed().any(holds_handles) => return MAX_TRIPS,
            Unroll::Smaller => 0,
            Unroll::Profitable => match (is_marked, freed().next().is_some()) {
                (true, true) => SMALL_GROWTH.min(before).max((self.function_size / SHARE_TO_FREE).min(MOST_TO_FREE)),
                (true, false) => SMALL_GROWTH.min(before),
                (false, true) => UNMARKED_GROWTH,
                (false, false) => 0,
            },
        };
        // The header runs once more than a body that follows its test.
        let tests_first = found.latch != found.header && module.op(header.terminator) == Op::BranchConditional;
        ((before + growth) / each_trip.max(1) + usize::from(tests_first)).min(MAX_TRIPS)
    }

    fn sizes(&self, module: &Module, function: &Function, found: &Loop) -> Sizes {
        let mut sizes = Sizes { before: 0, each_trip: 0 };
        let mut merges = found.blocks.iter().filter_map(|&at| function.blocks[at].merge_targets(module));
        let is_latch_a_merge = merges.any(|merge| merge.block == function.blocks[found.latch].label);
        for &at in &found.blocks {
            let block = &function.blocks[at];
            let code = || block.body.iter().copied().filter(|&id| !module.is_debug(id));
            let frame = 2 + block.phis.len() + usize::from(block.merge.is_some());
            let is_decided = module.selector(block.terminator).is_none_or(|selector| self.counted.contains(selector));
            let is_inner_loop = at != found.header && block.is_loop_header(module);
            let can_join = at == found.header || at == found.latch && !is_latch_a_merge;
            let keeps_frame = !(is_decided && can_join) || is_inner_loop;
            sizes.before += frame + code().count();
            sizes.each_trip +=
                code().filter(|&id| !self.counted.contains(id)).count() + if keeps_frame { frame } else { 0 };
        }
        sizes
    }
}

/// In instructions.
struct Sizes {
    before: usize,
    /// Once what is counted has been folded.
    each_trip: usize,
}

/// Whether `phi` starts at a value that `is_known`, and goes on from itself by such a step.
fn is_counter(module: &Module, phi: Id, is_known: impl Fn(Id) -> bool) -> bool {
    let is_step = |value| {
        let operands = fold::operation(module, value).map(|(_, operands)| operands);
        operands.is_some_and(|mut operands| operands.all(|operand| operand == phi || is_known(operand)))
    };
    module.incoming(phi).all(|(value, _)| is_known(value) || is_step(value))
}

/// The local variable or array of resources that `id` is an access chain into, with an index that is not constant.
fn indexed_variable(module: &Module, id: Id) -> Option<Id> {
    let variable = module.base_of(module.view::<AccessChain>(id)?.base);
    let Variable { class: StorageClass::Function | StorageClass::UniformConstant } = module.view(variable)? else {
        return None;
    };
    // An array whose length is specialized stays in memory.
    module.part_count(module.first_unknown_step(id)?.composite?).map(|_| variable)
}
