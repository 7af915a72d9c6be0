//! Unrolls loops: whole where their trips have a known bound, or several trips at a time.
//!
//! The copies go into a loop that never repeats, so that a `break` keeps its meaning, and are folded as they are made.
//! [`cfg`] then removes the exits that are not taken, and the wrapper with them. A loop that is unrolled in part is
//! its own wrapper, and repeats.

mod copy;
mod plan;
mod policy;

use plan::Plan;
use policy::Policy;
pub use policy::Unroll;

use super::budget::Budget;
use super::facts::Facts;
use super::{cfg, loops};
use crate::base::{Id, Scratch, Table, limits};
use crate::edit::Bypassed;
use crate::ir::{Function, Module};

/// Each round takes the outermost loops that can go, whose counters then give the inner ones their trip counts.
const ROUNDS: usize = 16;

/// What is kept from one function to the next.
struct Tables {
    bits: Scratch<u64>,
    copies: Scratch<Id>,
    /// For tracing the loops that are unrolled in part, which can do without.
    search: Budget,
}

pub fn run(module: &mut Module, unroll: Unroll, facts: &Facts, budget: &mut Budget) -> bool {
    let mut tables = Tables { bits: Scratch::default(), copies: Scratch::default(), search: budget.clone() };
    facts.meaning.legality.is_structured
        && module.edit_functions(|module, function| {
            (0..ROUNDS).take_while(|_| unroll_outermost(module, function, unroll, facts, budget, &mut tables)).count()
                > 0
        })
}

fn unroll_outermost(
    module: &mut Module,
    function: &mut Function,
    unroll: Unroll,
    facts: &Facts,
    budget: &mut Budget,
    tables: &mut Tables,
) -> bool {
    if !function.blocks.values().any(|block| unroll.considers(module, block)) {
        return false;
    }
    let changed = cfg::remove_if_unreachable(module, function, facts);
    let flow = facts.flows.of(module, function);
    let policy = Policy::new(module, function, flow.dominators().preorder(), unroll);
    let mut counter = loops::Counter { facts, flow: &flow, bits: &mut tables.bits };
    let (mut plans, mut is_taken) = (Vec::new(), Table::filled(function.blocks.len(), false));
    let has_room = flow.constructs().depth() < limits::CONSTRUCT_DEPTH;
    for &header in flow.constructs().dominators.preorder() {
        if has_room
            && !is_taken[header]
            && unroll.considers(module, &function.blocks[header])
            && let Some(plan) = match unroll {
                Unroll::Partly(factor) => {
                    Plan::partial(module, function, header, factor, &mut counter, &mut tables.search)
                }
                _ => Plan::whole(module, function, header, &policy, &mut counter, budget),
            }
            && plan.fits(module, function, &flow, budget)
        {
            plan.found.blocks.iter().for_each(|&at| is_taken[at] = true);
            plans.push(plan);
        }
    }
    loops::take_unclosable(module, &facts.meaning, function, &mut plans, |plan| &plan.found);
    if plans.is_empty() {
        return changed;
    }
    let exits = loops::close(module, &facts.meaning, function, &flow, plans.iter().map(|plan| &plan.found));
    let (mut is_replaced, mut bypassed) = (Table::filled(function.blocks.len(), false), Bypassed::default());
    for (plan, exit) in plans.iter().zip(exits) {
        copy::unroll(module, function, plan, exit, facts, &mut tables.copies, &mut bypassed);
        plan.found.blocks[1..].iter().for_each(|&at| is_replaced[at] = true);
    }
    function.retain_blocks(|at| is_replaced.get(at) != Some(&true));
    cfg::arrange(module, function);
    cfg::simplify(module, function, cfg::Rewrites::DeadBranches, facts);
    if plans.iter().any(|plan| plan.has_continues) {
        cfg::split_double_breaks(module, function, facts);
        cfg::simplify(module, function, cfg::Rewrites::DeadBranches, facts);
    }
    cfg::simplify(module, function, cfg::Rewrites::MergeBlocks, facts);
    if plans.iter().any(|plan| plan.repeats) {
        function.drop_phis_of_one_entry(module);
    }
    bypassed.sweep(module, function);
    true
}
