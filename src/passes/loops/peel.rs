//! Splits a counted loop at the trip where a branch on its counter changes its way: a copy runs the trips before that,
//! and the loop runs the rest.
//!
//! The copy counts its trips. Where it has finished them, the invocations that it has not lost go on together.

use super::shape::Loop;
use super::trace::{Outcomes, Trace, decide};
use super::trips::Counter;
use super::versions::{Site, Version, Versioner};
use crate::analysis::Flow;
use crate::base::{Id, Scratch};
use crate::edit::Bypassed;
use crate::ir::views::{BranchConditional, LoopMerge, View};
use crate::ir::{Block, BlockRef, Function, Module};
use crate::passes::budget::Budget;
use crate::passes::facts::Facts;
use crate::spec::{LoopControl, Op};

/// How often a branch may change its way and still be worth it: twice for `i == 5`.
const MOST_CHANGES: usize = 2;

pub(super) struct Peeler {
    pub bits: Scratch<u64>,
    /// For running loops to see what they do.
    pub search: Budget,
}

pub(super) struct Plan {
    /// How many trips the copy makes.
    trips: u32,
    before: Outcomes,
    after: Outcomes,
    /// The phis of the header that are known after those trips.
    counters: Vec<(Id, u64)>,
}

impl Versioner for Peeler {
    type Plan = Plan;
    const PURPOSE: &'static str = "peeling";

    fn allowance(facts: &Facts) -> usize {
        facts.settings.peeling_threshold as usize
    }

    fn plan(&mut self, module: &Module, function: &Function, flow: &Flow, facts: &Facts, found: &Loop) -> Option<Plan> {
        let mut forks = found.blocks.iter().filter(|&&at| flow.cfg.successors[at].len() > 1);
        if forks.nth(1).is_none() || function.blocks[found.header].forks_inside_loop(module) {
            return None;
        }
        let mut counter = Counter { facts, flow, bits: &mut self.bits };
        let mut trace = Trace::of(module, function, found, &mut counter, &mut self.search)?;
        let first_change = |(_, outcomes): &(BlockRef, Vec<bool>)| {
            let mut changes =
                (1..outcomes.len().min(trace.whole_trips)).filter(|&trip| outcomes[trip] != outcomes[trip - 1]);
            changes.next().filter(|_| changes.count() < MOST_CHANGES)
        };
        let split = trace.branches.iter().filter(|(at, _)| *at != trace.last_test).filter_map(first_change).min()?;
        Some(Plan {
            trips: split.try_into().ok()?,
            before: trace.outcomes(function, 0..split),
            after: trace.outcomes(function, split..trace.trips),
            counters: trace.counters.swap_remove(split),
        })
    }

    fn copies(_: &Plan) -> usize {
        1
    }

    fn apply(module: &mut Module, function: &mut Function, site: &Site, plan: Plan, bypassed: &mut Bypassed) {
        let (copy, header) = (&site.copies[0], site.original.header);
        for branch in site.original.blocks.iter().map(|&at| function.blocks[at].terminator) {
            for (branch, outcome) in [(copy.ids[&branch], plan.before.get(&branch)), (branch, plan.after.get(&branch))]
            {
                outcome.into_iter().for_each(|&outcome| decide(module, branch, outcome, bypassed));
            }
        }
        [header, copy.header].into_iter().for_each(|at| forget_trip_hints(module, &function.blocks[at]));
        let [preheader, between, rest, exit] =
            [site.preheader, copy.merge, header, site.exit].map(|at| function.blocks[at].label);
        for &phi in &function.blocks[header].phis {
            let known = plan.counters.iter().find(|counter| counter.0 == phi);
            let start = known.map_or(copy.ids[&phi], |&(_, bits)| module.scalar_constant(module.type_of(phi), bits));
            let enter_later = |entry: (Id, Id)| if entry.1 == preheader { (start, between) } else { entry };
            let incoming: Vec<_> = module.incoming(phi).map(enter_later).collect();
            module.set_incoming(phi, &incoming);
        }
        let [yes, no] = [true, false].map(|value| module.bool_constant(value));
        let blocks = site.original.blocks.iter().map(|&at| &function.blocks[at]);
        let leaves = |block: &&Block| {
            let branch = copy.ids[&block.terminator];
            module.operands(branch).contains(&between.into())
        };
        let breaks: Vec<_> = blocks.filter(leaves).map(|block| (no, copy.ids[&block.label])).collect();
        let counting = count_trips(module, function, copy, preheader, plan.trips);
        function.blocks[site.preheader].branch_to(module, counting);
        let goes_on = module.new_phi(module.type_of(yes), breaks.into_iter().chain([(yes, counting)]));
        let block = &mut function.blocks[copy.merge];
        block.phis.push(goes_on);
        let branch = BranchConditional { condition: goes_on, yes: rest, no: exit };
        module.rewrite(block.terminator, Op::BranchConditional, &branch.operands());
        block.open_selection(module, exit);
    }
}

/// Gives `copy` a new header, which leaves the loop after so many `trips`, and returns its label.
fn count_trips(module: &mut Module, function: &mut Function, copy: &Version, preheader: Id, trips: u32) -> Id {
    let [body, latch, merge] = [copy.header, copy.latch, copy.merge].map(|at| function.blocks[at].label);
    let origin = module.origin(function.blocks[copy.header].terminator).helper();
    let [zero, one, trips] = [0, 1, trips].map(|value| module.uint_constant(value));
    let (uint, boolean) = (module.uint_type(), module.bool_type());
    let trip = module.new_phi(uint, []);
    let next = module.add(Op::IAdd, Some(uint), &[trip.into(), one.into()], origin);
    module.set_incoming(trip, &[(zero, preheader), (next, latch)]);
    let condition = module.add(Op::ULessThan, Some(boolean), &[trip.into(), trips.into()], origin);
    let test = BranchConditional { condition, yes: body, no: merge };
    let mut header = module.new_block(Op::BranchConditional, &test.operands());
    header.body = vec![next, condition];
    header.merge = function.blocks[copy.header].merge.take();
    header.phis = std::mem::take(&mut function.blocks[copy.header].phis);
    header.phis.push(trip);
    function.blocks[copy.latch].redirect(module, body, header.label);
    let label = header.label;
    function.blocks.push(header);
    label
}

/// What a loop promised of the number of its trips is not true of a part of them.
fn forget_trip_hints(module: &mut Module, header: &Block) {
    let Some(merge) = header.merge else { return };
    let kept = LoopControl::UNROLL.0 | LoopControl::DONT_UNROLL.0;
    module.update(merge, |it: &mut LoopMerge| it.control = LoopControl(it.control.0 & kept));
    module.set_rest::<LoopMerge>(merge, &[]);
}
