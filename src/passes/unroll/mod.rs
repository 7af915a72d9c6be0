//! Unrolls loops whose trips have a known bound.
//!
//! The copies go into a loop that never repeats, so that a `break` keeps its meaning, and are folded as they are made.
//! [`cfg`] then removes the exits that are not taken, and the wrapper with them.

mod copy;
mod policy;
mod shape;
mod trips;

use policy::Policy;
pub use policy::Unroll;
use rustc_hash::FxHashMap;
use shape::{Loop, describe};

use super::budget::{Budget, Growth};
use super::cfg;
use super::facts::Facts;
use super::repair;
use crate::analysis::Cfg;
use crate::base::{Id, Scratch, Table, limits};
use crate::ir::{BlockRef, Function, Module};
use crate::listing::Operands;

/// Each round takes the outermost loops that can go, whose counters then give the inner ones their trip counts.
const ROUNDS: usize = 16;

pub fn run(module: &mut Module, unroll: Unroll, facts: &Facts, budget: &mut Budget) -> bool {
    let mut scratch = (Scratch::default(), Scratch::default());
    facts.meaning.legality.is_structured
        && module.edit_functions(|module, function| {
            (0..ROUNDS).take_while(|_| unroll_outermost(module, function, unroll, facts, budget, &mut scratch)).count()
                > 0
        })
}

fn unroll_outermost(
    module: &mut Module,
    function: &mut Function,
    unroll: Unroll,
    facts: &Facts,
    budget: &mut Budget,
    (bits, copies): &mut (Scratch<u64>, Scratch<Id>),
) -> bool {
    if !function.blocks.values().any(|block| unroll.considers(module, block)) {
        return false;
    }
    let changed = cfg::remove_if_unreachable(module, function, facts);
    let flow = facts.flows.of(module, function);
    let dominators = flow.dominators();
    let policy = Policy::new(module, function, dominators.preorder(), unroll);
    let mut counter = trips::Counter { facts, cfg: &flow.cfg, dominators, bits };
    let mut owners = Table::filled(function.blocks.len(), None);
    let mut loops = Vec::new();
    let has_room = flow.constructs().depth() < limits::CONSTRUCT_DEPTH;
    for &header in flow.constructs().dominators.preorder() {
        if has_room
            && owners[header].is_none()
            && unroll.considers(module, &function.blocks[header])
            && let Some(mut found) = describe(module, &facts.meaning, function, &flow, header)
            && let limit = policy.most_trips(module, &facts.meaning, function, &found)
            && let Some(trips) = counter.count(module, function, &found, limit, budget)
            && fits(module, function, &found, trips, budget)
        {
            found.blocks.iter().for_each(|&at| owners[at] = Some(loops.len()));
            found.trips = trips;
            loops.push(found);
        }
    }
    if loops.is_empty() {
        return changed;
    }
    let exits: Vec<BlockRef> =
        loops.iter().map(|found| cfg::give_own_merge(module, function, flow.constructs(), found.header)).collect();
    owners.resize(function.blocks.len(), None);
    let is_closed = close_loops(module, function, &flow.cfg, &loops, &exits, &owners, facts);
    let mut is_replaced = Table::filled(function.blocks.len(), false);
    for ((found, &exit), _) in loops.iter().zip(&exits).zip(&is_closed).filter(|(_, is_closed)| **is_closed) {
        copy::unroll(module, function, found, exit, facts, copies);
        found.blocks[1..].iter().for_each(|&at| is_replaced[at] = true);
    }
    function.retain_blocks(|at| is_replaced.get(at) != Some(&true));
    cfg::arrange(module, function);
    cfg::simplify(module, function, cfg::Rewrites::DeadBranches, facts);
    if loops.iter().any(|found| found.has_continues) {
        cfg::split_double_breaks(module, function, &facts.meaning);
        cfg::simplify(module, function, cfg::Rewrites::DeadBranches, facts);
    }
    cfg::simplify(module, function, cfg::Rewrites::MergeBlocks, facts);
    is_closed.contains(&true)
}

fn fits(module: &Module, function: &Function, found: &Loop, trips: usize, budget: &mut Budget) -> bool {
    let blocks = found.blocks.iter().map(|&at| &function.blocks[at]);
    let trip = Growth::of(module, blocks.flat_map(|block| block.insts().chain([block.label])));
    let phi_words = trips * 2 * found.exits + 3;
    phi_words <= limits::INSTRUCTION_WORDS && budget.spend(trip.times(trips), "unrolling")
}

/// Leads each value that is used after its loop through a phi in the loop's exit. Says for each loop whether that
/// was possible.
fn close_loops(
    module: &mut Module,
    function: &mut Function,
    cfg: &Cfg,
    loops: &[Loop],
    exits: &[BlockRef],
    owners: &Table<BlockRef, Option<usize>>,
    facts: &Facts,
) -> Vec<bool> {
    let mut escapes = find_escapes(module, function, exits, owners);
    let needs_no_phi = |module: &Module, value| !facts.meaning.legality.allows_phi(module, module.type_of(value));
    if escapes.iter().any(|escape| needs_no_phi(module, escape.value)) {
        repair::localize(module, &facts.meaning, function, |at| owners[at].is_some());
        escapes = find_escapes(module, function, exits, owners);
    }
    let mut is_closed = vec![true; loops.len()];
    let mut phis = FxHashMap::default();
    for Escape { user, value, owner } in escapes {
        if needs_no_phi(module, value) {
            is_closed[owner] = false;
            continue;
        }
        let phi = *phis.entry(value).or_insert_with(|| {
            let exit = &function.blocks[exits[owner]];
            let leaves = |at: &&BlockRef| function.blocks[**at].targets(module).any(|target| target == exit.label);
            let parents: Vec<Id> = exit
                .targets(module)
                .flat_map(|old_merge| &cfg.predecessors[cfg.block(old_merge)])
                .filter(leaves)
                .map(|&at| function.blocks[at].label)
                .collect();
            let phi = module.new_phi(module.type_of(value), parents.into_iter().map(|parent| (value, parent)));
            module.pass_restrictions(value, phi);
            function.blocks[exits[owner]].phis.push(phi);
            phi
        });
        module.map_args(user, |arg| if arg == value { phi } else { arg });
    }
    is_closed
}

/// A use of a value outside the loop that computes it.
struct Escape {
    user: Id,
    value: Id,
    owner: usize,
}

fn find_escapes(
    module: &Module,
    function: &Function,
    exits: &[BlockRef],
    owners: &Table<BlockRef, Option<usize>>,
) -> Vec<Escape> {
    let mut owner_of = FxHashMap::default();
    for (at, owner) in owners.iter().filter_map(|(at, &owner)| Some((at, owner?))) {
        owner_of.extend(function.blocks[at].insts().map(|id| (id, owner)));
    }
    let mut escapes = Vec::new();
    for (at, block) in function.blocks.iter() {
        for user in block.insts() {
            let uses = module
                .operands(user)
                .ids()
                .filter_map(|value| Some(Escape { user, value, owner: *owner_of.get(&value)? }));
            escapes.extend(uses.filter(|escape| owners[at] != Some(escape.owner) && at != exits[escape.owner]));
        }
    }
    escapes
}
