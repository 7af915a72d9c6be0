//! Finds the webs whose choice may differ between invocations.
//!
//! Vulkan has a shader promise that a resource without `NonUniform` is the same in all of them. HLSL can say so of an
//! index only, so the conditions that choose are looked at, and the promise is not taken where one is seen to vary.

use rustc_hash::{FxHashMap, FxHashSet};

use super::webs::{Member, Webs};
use crate::analysis::Constructs;
use crate::base::Id;
use crate::ir::views::Select;
use crate::ir::{BlockRef, Function, Module};
use crate::listing::Operands;
use crate::meaning::Meaning;
use crate::spec::Op;

pub(super) fn mark_varying(module: &Module, meaning: &Meaning, function: &Function, webs: &mut Webs) {
    let constructs = Constructs::new(module, function);
    let blocks = function.defining_blocks(|_, id| webs.find(id).is_some());
    let varying = varying_values(module, meaning, function, &constructs);
    let decides =
        |at: BlockRef| module.selector(function.blocks[at].terminator).is_some_and(|by| varying.contains(&by));
    // A loop or a switch is also decided by the branches that leave it from within.
    let mut divergent = FxHashSet::default();
    for at in function.blocks.keys().filter(|&at| decides(at)) {
        divergent.insert(if function.blocks[at].merge.is_some() { Some(at) } else { constructs.around(at).breakable });
    }
    for at in webs.all.keys() {
        let members = &webs.all[at].members;
        let is_read = |&&id: &&Id| webs.find(id).is_some_and(|(_, kind)| kind == Member::Value);
        let reads: FxHashSet<BlockRef> = members.iter().filter(is_read).map(|id| blocks[id]).collect();
        let mut writes = Vec::new();
        for &id in members {
            match module.op(id) {
                Op::Store => writes.push(blocks[&id]),
                Op::Phi => writes.extend(module.incoming(id).map(|(_, parent)| constructs.cfg.block(parent))),
                _ => {}
            }
        }
        let mut seen = FxHashSet::default();
        let around = |at| std::iter::successors(constructs.around(at).header, |&at| constructs.around(at).header);
        let mut headers = Vec::new();
        for write in writes {
            headers.extend(around(write).take_while(|&header| seen.insert(header)));
        }
        let is_read_outside = |header| reads.iter().any(|&read| around(read).all(|outer| outer != header));
        let selects = |&id: &Id| module.view(id).is_some_and(|Select { condition, .. }| varying.contains(&condition));
        webs.all[at].varies = members.iter().any(selects)
            || headers.into_iter().any(|header| divergent.contains(&Some(header)) && is_read_outside(header));
    }
}

/// The values that are computed from something that differs between invocations, or chosen by it.
fn varying_values(module: &Module, meaning: &Meaning, function: &Function, constructs: &Constructs) -> FxHashSet<Id> {
    let mut users: FxHashMap<Id, Vec<Id>> = FxHashMap::default();
    let mut pending = function.params.clone();
    for (at, block) in function.blocks.iter() {
        let header = constructs.around(at).merge_of;
        let chooser = header.and_then(|header| module.selector(function.blocks[header].terminator));
        for id in block.insts().filter(|&id| module.result_type(id).is_some()) {
            let is_phi = module.op(id) == Op::Phi;
            let inputs = module.operands(id).ids().chain(chooser.filter(|_| is_phi));
            inputs.for_each(|input| users.entry(input).or_default().push(id));
            if !is_phi && meaning.may_differ(module, id) {
                pending.push(id);
            }
        }
    }
    let mut varying = FxHashSet::default();
    while let Some(id) = pending.pop() {
        if varying.insert(id) {
            pending.extend(users.get(&id).into_iter().flatten());
        }
    }
    varying
}
