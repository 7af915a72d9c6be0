//! Moves a value into the arm of a selection or a switch that alone uses it, so that the other arms do not pay for it.
//!
//! Nothing moves into a loop, where it would run more often, or out of one.

use rustc_hash::FxHashMap;

use super::facts::Facts;
use super::repair;
use crate::analysis::{Constructs, Flow};
use crate::base::{Id, Table};
use crate::edit::Bypassed;
use crate::ir::{BlockRef, Function, Module};
use crate::listing::Operands;
use crate::meaning::{Meaning, Motion, is_handle};

pub fn run(module: &mut Module, facts: &Facts) -> bool {
    facts.meaning.legality.is_structured
        && module.edit_functions(|module, function| {
            let flow = facts.flows.of(module, function);
            let sunk = find(module, &facts.meaning, function, &flow);
            if sunk.is_empty() {
                return false;
            }
            apply(module, function, flow.constructs(), &sunk);
            let mut bypassed = Bypassed::default();
            sunk.iter().flat_map(|&(id, _)| handles_of(module, id)).for_each(|handle| bypassed.add(handle));
            repair::localize_handles(module, &facts.meaning, function);
            bypassed.sweep(module, function);
            true
        })
}

/// The arms of a function, each known by its first block, and which of them use a value.
struct Arms<'a> {
    constructs: &'a Constructs,
    /// The innermost arm that each block is in.
    around: Table<BlockRef, Option<BlockRef>>,
    /// The innermost arm that has all uses so far.
    users: FxHashMap<Id, Option<BlockRef>>,
}

impl<'a> Arms<'a> {
    fn new(flow: &'a Flow) -> Self {
        let constructs = flow.constructs();
        let mut around = Table::filled(flow.cfg.len(), None);
        for &at in constructs.dominators.preorder() {
            let Some(parent) = constructs.dominators.parent(at) else { continue };
            let starts_arm = constructs.around(at).header == Some(parent)
                && !constructs.is_loop(parent)
                && flow.cfg.successors[parent].len() > 1;
            around[at] = if starts_arm { Some(at) } else { around[parent] };
        }
        Self { constructs, around, users: FxHashMap::default() }
    }

    /// `arm` and those around it.
    fn outward(&self, arm: Option<BlockRef>) -> impl Iterator<Item = BlockRef> {
        std::iter::successors(arm, |&arm| self.around[self.constructs.dominators.parent(arm)?])
    }

    fn note_use(&mut self, value: Id, at: BlockRef) {
        let so_far = self.users.get(&value).copied().unwrap_or(self.around[at]);
        let common = self.outward(so_far).find(|&arm| self.constructs.dominators.dominates(arm, at));
        self.users.insert(value, common);
    }

    /// The innermost arm that `value` can go to from the block `at`.
    fn target(&self, value: Id, at: BlockRef) -> Option<BlockRef> {
        let loop_of = |at| if self.constructs.is_loop(at) { Some(at) } else { self.constructs.around(at).in_loop };
        let is_below = |&arm: &BlockRef| arm != at && self.constructs.dominators.dominates(at, arm);
        self.outward(*self.users.get(&value)?).take_while(is_below).find(|&arm| loop_of(arm) == loop_of(at))
    }
}

/// Each value that moves and its arm, the users first.
fn find(module: &Module, meaning: &Meaning, function: &Function, flow: &Flow) -> Vec<(Id, BlockRef)> {
    let (mut arms, mut sunk) = (Arms::new(flow), Vec::new());
    for (at, block) in function.blocks.iter() {
        for (value, parent) in block.phis.iter().flat_map(|&phi| module.incoming(phi)) {
            arms.note_use(value, flow.cfg.block(parent));
        }
        let is_reached = flow.constructs().dominators.is_reachable(at);
        for id in block.body.iter().copied().filter(|_| !is_reached).chain([block.terminator]) {
            module.operands(id).ids().for_each(|arg| arms.note_use(arg, at));
        }
    }
    for &at in flow.constructs().dominators.preorder().iter().rev() {
        for &id in function.blocks[at].body.iter().rev().filter(|&&id| !module.is_debug(id)) {
            let can_sink = meaning.may_move(module, id, Motion::Sink)
                && !is_handle(module, id)
                && handles_of(module, id).all(|handle| meaning.may_move(module, handle, Motion::Sink));
            let target = arms.target(id, at).filter(|_| can_sink);
            sunk.extend(target.map(|target| (id, target)));
            // A derivative in an arm reads its operands from invocations that may not be there.
            let is_convergent = !meaning.may_move(module, id, Motion::CrossMerge);
            let place = if is_convergent { BlockRef::entry() } else { target.unwrap_or(at) };
            module.operands(id).ids().for_each(|arg| arms.note_use(arg, place));
        }
    }
    sunk
}

/// The images and samplers that `id` takes, combined or not. They are made again in the block that it goes to.
fn handles_of(module: &Module, id: Id) -> impl Iterator<Item = Id> {
    let direct = move |id| module.operands(id).ids().filter(move |&arg| is_handle(module, arg));
    direct(id).flat_map(move |handle| direct(handle).chain([handle]))
}

fn apply(module: &Module, function: &mut Function, constructs: &Constructs, sunk: &[(Id, BlockRef)]) {
    let targets: FxHashMap<Id, BlockRef> = sunk.iter().copied().collect();
    let mut bodies = Table::filled(function.blocks.len(), Vec::new());
    sunk.iter().rev().for_each(|&(id, target)| bodies[target].push(id));
    for at in function.blocks.keys() {
        let is_out_of_reach = |arg| targets.get(&arg).is_some_and(|&arm| !constructs.dominators.dominates(arm, at));
        let is_stale = |id| module.is_debug(id) && module.operands(id).ids().any(is_out_of_reach);
        let kept = function.blocks[at].body.iter().filter(|&&id| !targets.contains_key(&id) && !is_stale(id));
        bodies[at].extend(kept);
        function.blocks[at].body = std::mem::take(&mut bodies[at]);
    }
}
