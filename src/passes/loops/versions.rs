//! Turns a loop into several versions, each with some of its branches decided.
//!
//! A round takes the outermost loops that gain, and the next round looks at their versions. Those share what is left of
//! the loop's allowance, so the rounds are few and the growth is not exponential.

use rustc_hash::FxHashMap;

use super::close::{close, take_unclosable};
use super::shape::{Loop, add_preheader};
use crate::analysis::Flow;
use crate::base::{Id, Table, limits};
use crate::edit::Bypassed;
use crate::ir::{Block, BlockRef, Function, Module};
use crate::passes::budget::Budget;
use crate::passes::cfg::{self, Rewrites};
use crate::passes::facts::Facts;
use crate::spec::Op;

pub(super) trait Versioner {
    type Plan;
    const PURPOSE: &'static str;

    /// By how many instructions one loop may grow.
    fn allowance(facts: &Facts) -> usize;

    fn plan(
        &mut self,
        module: &Module,
        function: &Function,
        flow: &Flow,
        facts: &Facts,
        found: &Loop,
    ) -> Option<Self::Plan>;

    fn copies(plan: &Self::Plan) -> usize;

    /// Puts the copies between the site's preheader and its exit. It may leave phis without entries for new edges.
    fn apply(module: &mut Module, function: &mut Function, site: &Site, plan: Self::Plan, bypassed: &mut Bypassed);
}

/// A loop in closed form, with its copies. No edge leads to those yet.
pub(super) struct Site<'a> {
    pub original: &'a Loop,
    pub preheader: BlockRef,
    /// Where the merge blocks of all versions lead.
    pub exit: BlockRef,
    pub copies: Vec<Version>,
}

pub(super) struct Version {
    pub header: BlockRef,
    pub latch: BlockRef,
    pub merge: BlockRef,
    /// Of each instruction and label of the original.
    pub ids: FxHashMap<Id, Id>,
}

struct Chosen<P> {
    found: Loop,
    plan: P,
    /// What each version may grow by.
    allowance: usize,
}

/// What is left to the loops that have been copied or tried, by the label of the header.
type Allowances = FxHashMap<Id, usize>;

pub(super) fn run<V: Versioner>(
    module: &mut Module,
    function: &mut Function,
    facts: &Facts,
    budget: &mut Budget,
    versioner: &mut V,
) -> bool {
    let mut changed = cfg::remove_if_unreachable(module, function, facts);
    let mut allowances = Allowances::default();
    loop {
        let flow = facts.flows.of(module, function);
        let mut chosen = choose(module, function, &flow, facts, budget, versioner, &allowances);
        if chosen.is_empty() {
            return changed;
        }
        for Chosen { found, .. } in take_unclosable(module, &facts.meaning, function, &mut chosen, |it| &it.found) {
            allowances.insert(function.blocks[found.header].label, 0);
        }
        if chosen.is_empty() {
            continue;
        }
        let exits = close(module, &facts.meaning, function, &flow, chosen.iter().map(|chosen| &chosen.found));
        let (flow, mut bypassed) = (facts.flows.of(module, function), Bypassed::default());
        for (Chosen { found, plan, allowance }, exit) in chosen.into_iter().zip(exits) {
            let site = Site::new(module, function, &flow, &found, exit, V::copies(&plan));
            for &at in found.blocks.iter().filter(|&&at| flow.constructs().is_loop(at)) {
                let label = function.blocks[at].label;
                let left = allowances.get(&label).map_or(allowance, |&own| own.min(allowance));
                let versions = site.copies.iter().map(|copy| copy.ids[&label]).chain([label]);
                allowances.extend(versions.map(|label| (label, left)));
            }
            V::apply(module, function, &site, plan, &mut bypassed);
        }
        clean_up(module, function, facts);
        bypassed.sweep(module, function);
        changed = true;
    }
}

fn choose<V: Versioner>(
    module: &Module,
    function: &Function,
    flow: &Flow,
    facts: &Facts,
    budget: &mut Budget,
    versioner: &mut V,
    allowances: &Allowances,
) -> Vec<Chosen<V::Plan>> {
    let constructs = flow.constructs();
    let has_room = constructs.depth() < limits::CONSTRUCT_DEPTH;
    let (mut chosen, mut is_taken) = (Vec::new(), Table::filled(function.blocks.len(), false));
    for &header in constructs.dominators.preorder().iter().filter(|&&at| has_room && constructs.is_loop(at)) {
        let block = &function.blocks[header];
        let allowance = allowances.get(&block.label).copied().unwrap_or(V::allowance(facts));
        let below = |at| constructs.dominators.subtree(at).len();
        let after = block.merge_targets(module).map_or(0, |merge| below(flow.cfg.block(merge.block)));
        if !is_taken[header]
            && below(header) - after <= allowance
            && let Some(found) = Loop::at(module, &facts.meaning, function, flow, header)
            && let size = found.size(module, function)
            && size.instructions <= allowance
            && let Some(plan) = versioner.plan(module, function, flow, facts, &found)
            && let growth = size.times(V::copies(&plan))
            && let Some(left) = allowance.checked_sub(growth.instructions)
            && budget.spend(growth, V::PURPOSE)
        {
            found.blocks.iter().for_each(|&at| is_taken[at] = true);
            chosen.push(Chosen { allowance: left / (V::copies(&plan) + 1), found, plan });
        }
    }
    chosen
}

impl<'a> Site<'a> {
    fn new(
        module: &mut Module,
        function: &mut Function,
        flow: &Flow,
        original: &'a Loop,
        exit: BlockRef,
        count: usize,
    ) -> Self {
        let preheader = add_preheader(module, function, flow, original.header);
        let copies: Vec<Version> = (0..count).map(|_| Version::new(module, function, original, exit)).collect();
        let merge = function.funnel(module, &flow.cfg.predecessors[exit], exit);
        function.blocks[original.header].set_merge_block(module, function.blocks[merge].label);
        for (position, &phi) in function.blocks[exit].phis.iter().enumerate() {
            let ends = copies.iter().map(|copy| &function.blocks[copy.merge]);
            let incoming: Vec<_> =
                module.incoming(phi).chain(ends.map(|end| (end.phis[position], end.label))).collect();
            module.set_incoming(phi, &incoming);
        }
        Self { original, preheader, exit, copies }
    }
}

impl Version {
    /// Its merge block has a phi for each of those in `exit`, and leads there.
    fn new(module: &mut Module, function: &mut Function, original: &Loop, exit: BlockRef) -> Self {
        let mut merge = module.new_block(Op::Branch, &[function.blocks[exit].label.into()]);
        merge.phis = function.blocks[exit].phis.iter().map(|&phi| module.duplicate(phi)).collect();
        let mut ids = FxHashMap::from_iter([(function.blocks[exit].label, merge.label)]);
        for block in original.blocks.iter().map(|&at| &function.blocks[at]) {
            ids.insert(block.label, module.new_label());
            ids.extend(block.insts().map(|id| (id, module.duplicate(id))));
        }
        let map = |id: Id| ids.get(&id).copied().unwrap_or(id);
        merge.phis.iter().for_each(|&phi| module.map_args(phi, map));
        let merge = function.blocks.push(merge);
        let (mut header, mut latch) = (merge, merge);
        for &at in &original.blocks {
            let block = &function.blocks[at];
            let copy = Block {
                label: map(block.label),
                phis: block.phis.iter().copied().map(map).collect(),
                body: block.body.iter().copied().map(map).collect(),
                merge: block.merge.map(map),
                terminator: map(block.terminator),
            };
            copy.insts().for_each(|id| module.map_args(id, map));
            let copy = function.blocks.push(copy);
            if at == original.header {
                header = copy;
            }
            if at == original.latch {
                latch = copy;
            }
        }
        Self { header, latch, merge, ids }
    }
}

/// Removes what the decided branches skip. An exit that goes may decide the branch after its loop.
fn clean_up(module: &mut Module, function: &mut Function, facts: &Facts) {
    function.match_phis(module);
    cfg::arrange(module, function);
    for _ in 0..2 {
        cfg::simplify(module, function, Rewrites::DeadBranches, facts);
        function.drop_phis_of_one_entry(module);
    }
    cfg::simplify(module, function, Rewrites::MergeBlocks, facts);
}
