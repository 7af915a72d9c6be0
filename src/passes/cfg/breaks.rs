//! Makes a branch that leaves a wrapper and the loop around it leave them one after the other.
//!
//! SPIR-V allows a branch from a switch straight out of a loop, but no source language has one, and translators take it
//! for a `break` of the switch. So it goes to the wrapper's merge block, where a flag sends it on.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::structure::{arrange, can_carry, give_own_merge};
use crate::analysis::Flow;
use crate::base::Id;
use crate::ir::views::{Branch, BranchConditional, View};
use crate::ir::{BlockRef, Function, Module};
use crate::meaning::Content;
use crate::passes::facts::Facts;
use crate::passes::repair;
use crate::spec::Op;

/// The branches that leave one wrapper for `exit`.
struct Breaks {
    exit: BlockRef,
    sources: Vec<BlockRef>,
}

pub fn split_double_breaks(module: &mut Module, function: &mut Function, facts: &Facts) {
    let (flow, meaning) = (facts.flows.of(module, function), &facts.meaning);
    let wrappers = find(module, function, &flow);
    let is_in_wrapper = |at| flow.constructs().around(at).breakable.is_some();
    if wrappers.is_empty() || !can_carry(module, function, meaning, Content::Sealed, is_in_wrapper) {
        return;
    }
    // For the label of each source, the block that now branches to the wrapper's end in its place, and that end.
    let mut routes = FxHashMap::default();
    for (&wrapper, breaks) in &wrappers {
        let end = give_own_merge(module, function, flow.constructs(), wrapper);
        let (end_label, exit) = (function.blocks[end].label, function.blocks[breaks.exit].label);
        let mut flags = Vec::new();
        for &source in &breaks.sources {
            let parent = redirect(module, function, source, exit, end_label);
            routes.insert(function.blocks[source].label, (parent, end));
            flags.push((module.bool_constant(true), parent));
        }
        let Some(Branch { target: onward }) = module.view(function.blocks[end].terminator) else { continue };
        let (ty, no) = (module.bool_type(), module.bool_constant(false));
        flags.extend(
            flow.cfg.predecessors[flow.cfg.block(onward)].iter().map(|&from| (no, function.blocks[from].label)),
        );
        let has_left = module.new_phi(ty, flags);
        function.blocks[end].phis.push(has_left);
        let branch = BranchConditional { condition: has_left, yes: exit, no: onward };
        module.rewrite(function.blocks[end].terminator, Op::BranchConditional, &branch.operands());
    }
    let mut seen = FxHashSet::default();
    for exit in wrappers.values().map(|breaks| breaks.exit).filter(|&exit| seen.insert(exit)) {
        for phi in function.blocks[exit].phis.clone() {
            reroute(module, function, phi, &routes);
        }
    }
    arrange(module, function);
    function.match_phis(module);
    repair::restore_dominance(module, meaning, function);
}

/// By the wrapper's header.
fn find(module: &Module, function: &Function, flow: &Flow) -> BTreeMap<BlockRef, Breaks> {
    let (cfg, constructs) = (&flow.cfg, flow.constructs());
    let is_switch = |at: BlockRef| module.op(function.blocks[at].terminator) == Op::Switch;
    let mut wrappers = BTreeMap::new();
    for source in function.blocks.keys().filter(|&at| !is_switch(at)) {
        let nest = constructs.around(source);
        let Some(wrapper) = nest.breakable.filter(|&at| is_switch(at) && cfg.successors[at].len() == 1) else {
            continue;
        };
        let around = nest.in_loop.filter(|&header| constructs.around(wrapper).breakable == Some(header));
        let leaves = |&to: &BlockRef| around.is_some() && constructs.around(to).merge_of == around;
        if let Some(exit) = cfg.successors[source].iter().copied().find(leaves) {
            wrappers.entry(wrapper).or_insert(Breaks { exit, sources: Vec::new() }).sources.push(source);
        }
    }
    wrappers
}

/// Leads the edge from `source` to `exit` to `end`, and returns the label that it arrives from.
fn redirect(module: &mut Module, function: &mut Function, source: BlockRef, exit: Id, end: Id) -> Id {
    let block = &function.blocks[source];
    if block.targets(module).all(|target| target != end) {
        block.redirect(module, exit, end);
        return block.label;
    }
    // A phi could not tell two edges from one block apart.
    let between = module.new_block(Op::Branch, &[end.into()]);
    let label = between.label;
    block.redirect(module, exit, label);
    function.blocks.push(between);
    label
}

/// Has `phi` take from the end of each wrapper what it took from the sources inside.
fn reroute(module: &mut Module, function: &mut Function, phi: Id, routes: &FxHashMap<Id, (Id, BlockRef)>) {
    let (mut kept, mut by_end) = (Vec::new(), BTreeMap::<BlockRef, Vec<(Id, Id)>>::new());
    for (value, source) in module.incoming(phi) {
        match routes.get(&source) {
            Some(&(parent, end)) => by_end.entry(end).or_default().push((value, parent)),
            None => kept.push((value, source)),
        }
    }
    for (end, incoming) in by_end {
        let joined = module.new_phi(module.type_of(phi), incoming);
        module.pass_restrictions(phi, joined);
        function.blocks[end].phis.push(joined);
        kept.push((joined, function.blocks[end].label));
    }
    module.set_incoming(phi, &kept);
}
