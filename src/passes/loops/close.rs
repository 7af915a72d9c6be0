//! Loop-closed form: what a loop computes is used after it only through the phis of a merge block of its own.

use rustc_hash::{FxHashMap, FxHashSet};

use super::shape::Loop;
use crate::analysis::Flow;
use crate::base::{Id, Table};
use crate::edit::descriptions;
use crate::ir::{BlockRef, Function, Module};
use crate::listing::Operands;
use crate::meaning::Meaning;
use crate::passes::{cfg, repair};
use crate::spec::Op;

/// Takes out the `plans` whose loops cannot be closed, since something that is used after one can get there neither
/// through a phi nor by being computed again. The loops do not overlap.
pub fn take_unclosable<Plan>(
    module: &Module,
    meaning: &Meaning,
    function: &Function,
    plans: &mut Vec<Plan>,
    loop_of: fn(&Plan) -> &Loop,
) -> Vec<Plan> {
    let mut owners = Table::filled(function.blocks.len(), None);
    let (mut without_phi, mut stuck) = (FxHashMap::default(), FxHashSet::default());
    for found in plans.iter().map(loop_of) {
        let owner = found.header;
        for &at in &found.blocks {
            owners[at] = Some(owner);
            for id in function.blocks[at].insts().filter(|&id| has_no_phi(module, meaning, id)) {
                without_phi.insert(id, owner);
                if !repair::is_recomputed(module, meaning, id)
                    || module.operands(id).ids().any(|arg| stuck.contains(&arg))
                {
                    stuck.insert(id);
                }
            }
        }
    }
    let mut unclosable = FxHashSet::default();
    for (at, block) in function.blocks.iter().filter(|_| !without_phi.is_empty()) {
        for user in block.insts().filter(|&user| !module.is_debug(user)) {
            for value in module.operands(user).ids() {
                if let Some(&owner) = without_phi.get(&value).filter(|&&owner| owners[at] != Some(owner))
                    && (stuck.contains(&value) || module.op(user) == Op::Phi)
                {
                    unclosable.insert(owner);
                }
            }
        }
    }
    plans.extract_if(.., |plan| unclosable.contains(&loop_of(plan).header)).collect()
}

fn has_no_phi(module: &Module, meaning: &Meaning, id: Id) -> bool {
    let allows_phi = |ty| meaning.legality.allows_phi(module, ty) && module.is_transparent(id);
    !module.is_debug(id) && module.result_type(id).is_some_and(|ty| !allows_phi(ty))
}

/// Gives the new merge block of each of `loops`, which [can be closed](take_unclosable).
pub fn close<'l>(
    module: &mut Module,
    meaning: &Meaning,
    function: &mut Function,
    flow: &Flow,
    loops: impl Iterator<Item = &'l Loop>,
) -> Vec<BlockRef> {
    let (mut exits, mut owners) = (Vec::new(), Table::filled(function.blocks.len(), None));
    for found in loops {
        found.blocks.iter().for_each(|&at| owners[at] = Some(exits.len()));
        exits.push(cfg::give_own_merge(module, function, flow.constructs(), found.header));
    }
    owners.resize(function.blocks.len(), None);
    let mut escapes = find_escapes(module, function, &exits, &owners);
    let values = escapes.iter().map(|escape| escape.value);
    let lost: FxHashSet<Id> = values.filter(|&value| has_no_phi(module, meaning, value)).collect();
    if !lost.is_empty() {
        descriptions::forget_locals(module, function, |id| lost.contains(&id));
        repair::localize(module, meaning, function, |at| owners[at].is_some());
        escapes = find_escapes(module, function, &exits, &owners);
    }
    let mut phis = FxHashMap::default();
    for Escape { user, value, owner } in escapes {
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
    exits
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
