//! Takes a branch out of a loop that does not change its condition: `loop { if (c) a; }` becomes
//! `if (c) loop { a; } else loop {}`.
//!
//! The invocations should agree on the condition, or they would run the versions one after the other. With a derivative
//! or a barrier in the loop they must, or it would lose some of them.

use rustc_hash::FxHashSet;

use super::first_trip::certain_code;
use super::shape::Loop;
use super::versions::{Site, Versioner};
use crate::analysis::Flow;
use crate::base::Id;
use crate::edit::Bypassed;
use crate::ir::views::Switch;
use crate::ir::{BlockRef, Function, Module};
use crate::listing::Operands;
use crate::meaning::{Flags, Meaning, Motion};
use crate::passes::facts::Facts;
use crate::spec::Op;

/// In instructions, for each loop.
const ALLOWANCE: usize = 1000;
/// How many instructions a condition may be computed by.
const LOOK_BACK: usize = 32;

pub(super) struct Unswitcher;

pub(super) struct Plan {
    /// The block with the branch or the switch.
    fork: BlockRef,
    /// For each of its targets, a value of the selector that leads there. The original loop gets the first.
    choices: Vec<u64>,
}

impl Versioner for Unswitcher {
    type Plan = Plan;
    const PURPOSE: &'static str = "unswitching";

    fn allowance(_: &Facts) -> usize {
        ALLOWANCE
    }

    fn plan(&mut self, module: &Module, function: &Function, flow: &Flow, facts: &Facts, found: &Loop) -> Option<Plan> {
        let inside: FxHashSet<Id> = found.blocks.iter().flat_map(|&at| function.blocks[at].insts()).collect();
        let certain: FxHashSet<Id> = certain_code(module, function, flow, facts, found.header).into_iter().collect();
        let mut code = found.blocks.iter().flat_map(|&at| &function.blocks[at].body);
        let is_convergent = code.any(|&id| !facts.meaning.may_move(module, id, Motion::CrossMerge));
        let needed = if is_convergent { Agreement::Certain } else { Agreement::Likely };
        found.blocks.iter().filter(|&&at| flow.cfg.successors[at].len() > 1).find_map(|&fork| {
            let branch = function.blocks[fork].terminator;
            let selector = module.selector(branch)?;
            // A branch on poison is undefined, so it must be one that was made before.
            let can_leave = !inside.contains(&selector)
                && !module.is_plain_constant(selector)
                && agreement(module, &facts.meaning, selector) >= needed
                && (certain.contains(&branch) || facts.meaning.is_never_poison(module, selector));
            can_leave.then(|| Some(Plan { fork, choices: choices(module, branch)? }))?
        })
    }

    fn copies(plan: &Plan) -> usize {
        plan.choices.len() - 1
    }

    fn apply(module: &mut Module, function: &mut Function, site: &Site, plan: Plan, _: &mut Bypassed) {
        let branch = function.blocks[plan.fork].terminator;
        let Some(selector) = module.selector(branch) else { return };
        let headers = [site.original.header].into_iter().chain(site.copies.iter().map(|copy| copy.header));
        let targets = plan.choices.iter().map(|&bits| module.target_for(branch, bits));
        let entries: Vec<(Id, Id)> = targets.zip(headers.map(|at| function.blocks[at].label)).collect();
        let (guard, exit) = (module.duplicate(branch), function.blocks[site.exit].label);
        module.map_args(guard, |arg| entries.iter().find(|entry| entry.0 == arg).map_or(arg, |entry| entry.1));
        function.blocks[site.preheader].terminator = guard;
        function.blocks[site.preheader].open_selection(module, exit);

        // A boolean decides all the branches on it, and a switch only itself.
        let is_decided = |&other: &Id| {
            other == branch || module.op(other) == Op::BranchConditional && module.selector(other) == Some(selector)
        };
        let decided: Vec<Id> =
            site.original.blocks.iter().map(|&at| function.blocks[at].terminator).filter(is_decided).collect();
        let versions = [None].into_iter().chain(site.copies.iter().map(Some));
        for (copy, bits) in versions.zip(plan.choices) {
            let constant = module.scalar_constant(module.type_of(selector), bits);
            for branch in decided.iter().map(|branch| copy.map_or(*branch, |copy| copy.ids[branch])) {
                module.map_args(branch, |arg| if arg == selector { constant } else { arg });
            }
        }
    }
}

/// How far the invocations agree on a value.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Agreement {
    None,
    /// Enough for a branch to be cheap: it is promised of a subgroup, or the value is undefined.
    Likely,
    /// It is computed only from what is the same in all invocations, and stays so.
    Certain,
}

fn agreement(module: &Module, meaning: &Meaning, value: Id) -> Agreement {
    let is_computed =
        |&id: &Id| module.result_type(id).is_some() && !module.op(id).is_variable() && !module.op(id).is_constant();
    let mut pending: Vec<Id> = [value].into_iter().filter(is_computed).collect();
    let mut least = Agreement::Certain;
    for _ in 0..LOOK_BACK {
        let Some(next) = pending.pop() else { break };
        if module.op(next) == Op::Undef || module.flags(next).contains(Flags::UNIFORM) {
            least = Agreement::Likely;
        } else if !meaning.may_differ(module, next) && meaning.may_move(module, next, Motion::Recompute) {
            pending.extend(module.operands(next).ids().filter(is_computed));
        } else {
            return Agreement::None;
        }
    }
    if pending.is_empty() { least } else { Agreement::None }
}

fn choices(module: &Module, branch: Id) -> Option<Vec<u64>> {
    let Some(width) = module.int_width(module.selector(branch)?) else { return Some(vec![1, 0]) };
    let mask = u64::MAX >> (64 - width);
    let listed: FxHashSet<u64> = module.cases(branch).map(|(literal, _)| literal & mask).collect();
    let unlisted = (0..=mask).find(|bits| !listed.contains(bits))?;
    let default = (unlisted, module.view::<Switch>(branch)?.default);
    let mut seen = FxHashSet::default();
    let cases = [default].into_iter().chain(module.cases(branch));
    Some(cases.filter(|&(_, target)| seen.insert(target)).map(|(literal, _)| literal & mask).collect())
}
