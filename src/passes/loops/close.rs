//! Loop-closed form: what a loop computes is used after it only through the phis of a merge block of its own.

use rustc_hash::FxHashMap;

use super::shape::Loop;
use crate::analysis::Flow;
use crate::base::{Id, Table};
use crate::ir::{BlockRef, Function, Module};
use crate::listing::Operands;
use crate::meaning::Meaning;
use crate::passes::{cfg, repair};

/// Gives the new merge block of each of `loops`, which do not overlap, or `None` where some value can have no phi.
pub fn close<'l>(
    module: &mut Module,
    meaning: &Meaning,
    function: &mut Function,
    flow: &Flow,
    loops: impl Iterator<Item = &'l Loop>,
) -> Vec<Option<BlockRef>> {
    let (mut exits, mut owners) = (Vec::new(), Table::filled(function.blocks.len(), None));
    for found in loops {
        found.blocks.iter().for_each(|&at| owners[at] = Some(exits.len()));
        exits.push(cfg::give_own_merge(module, function, flow.constructs(), found.header));
    }
    owners.resize(function.blocks.len(), None);
    let mut escapes = find_escapes(module, function, &exits, &owners);
    let has_no_phi = |module: &Module, value| !meaning.legality.allows_phi(module, module.type_of(value));
    if escapes.iter().any(|escape| has_no_phi(module, escape.value)) {
        repair::localize(module, meaning, function, |at| owners[at].is_some());
        escapes = find_escapes(module, function, &exits, &owners);
    }
    let mut closed: Vec<_> = exits.iter().copied().map(Some).collect();
    let mut phis = FxHashMap::default();
    for Escape { user, value, owner } in escapes {
        if has_no_phi(module, value) {
            closed[owner] = None;
            continue;
        }
        let phi = *phis.entry(value).or_insert_with(|| {
            let exit = &function.blocks[exits[owner]];
            let leaves = |at: &&BlockRef| function.blocks[**at].targets(module).any(|target| target == exit.label);
            let parents: Vec<Id> = exit
                .targets(module)
                .flat_map(|old_merge| &flow.cfg.predecessors[flow.cfg.block(old_merge)])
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
    closed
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
