//! Loading only the parts of a composite that are extracted from it.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::{Id, Scratch};
use crate::edit::{Bypassed, descriptions, index_constants, load_through_chain, rewrite_bodies};
use crate::ir::views::{Extract, Load};
use crate::ir::{Module, Type};
use crate::listing::Operands;
use crate::meaning::{Meaning, Motion};
use crate::spec::Op;

/// The share of its parts below which a composite is loaded part by part, unless the user gives another.
pub const DEFAULT_THRESHOLD: f64 = 0.9;

pub fn reduce_load_size(module: &mut Module, meaning: &Meaning, threshold: f64) -> bool {
    narrow_loads(module, meaning, |module, load, used| {
        // An array whose length is specialized is taken to be long.
        let count = module.part_count(module.type_of(load)).unwrap_or(u32::MAX);
        used > 0 && (used as f64) < threshold * f64::from(count)
    })
}

/// How many scalars a value must have for a recipe to load it by parts.
const HUGE: u64 = 256;

pub fn narrow_huge_loads(module: &mut Module, meaning: &Meaning) -> bool {
    let mut sizes = Scratch::default();
    let mut has_huge_type = false;
    for &ty in module.globals() {
        let size_of = |part| sizes.get(part).unwrap_or(1_u64);
        let size = match module.decode_type(ty) {
            Type::Struct { members } => members.ids().map(size_of).fold(0, u64::saturating_add),
            Type::Vector { element: part, .. }
            | Type::Matrix { column: part, .. }
            | Type::Array { element: part, .. } => {
                size_of(part).saturating_mul(module.part_count(ty).unwrap_or(1).into())
            }
            _ => continue,
        };
        has_huge_type |= size >= HUGE;
        sizes.insert(ty, size);
    }
    has_huge_type && narrow_loads(module, meaning, |module, load, _| sizes.get(module.type_of(load)) >= Some(HUGE))
}

/// Turns the extracts from a loaded struct or array into loads, if the memory is read-only, nothing else uses the whole,
/// and `is_wanted` agrees, given the load and how many of its parts are used.
pub fn narrow_loads(module: &mut Module, meaning: &Meaning, is_wanted: impl Fn(&Module, Id, usize) -> bool) -> bool {
    let mut bypassed = Bypassed::default();
    module.edit_functions(|module, function| {
        let loads = function.body().filter(|&id| {
            module.op(id) == Op::Load
                && is_aggregate(module, id)
                && meaning.reads_constant_memory(module, id)
                && meaning.may_move(module, id, Motion::Reindex)
        });
        let mut used: FxHashMap<Id, FxHashSet<u32>> = loads.map(|load| (load, FxHashSet::default())).collect();
        if used.is_empty() {
            return false;
        }
        for id in function.insts().filter(|&id| !module.is_debug(id)) {
            if let Some((load, part)) = as_extract(module, id) {
                used.entry(load).and_modify(|parts| _ = parts.insert(part));
            } else {
                module.operands(id).ids().for_each(|arg| _ = used.remove(&arg));
            }
        }
        used.retain(|&load, parts| is_wanted(module, load, parts.len()));
        rewrite_bodies(module, function, |module, id, before| {
            if let Some((load, _)) = as_extract(module, id).filter(|(load, _)| used.contains_key(load))
                && let Some(Load { pointer }) = module.view(load)
            {
                let literals = module.rest::<Extract>(id).to_vec();
                let indexes = index_constants(module, &literals);
                module.pass_restrictions(load, id);
                before.extend(load_through_chain(module, id, pointer, &indexes));
            }
        });
        used.keys().for_each(|&load| bypassed.add(load));
        descriptions::forget_locals(module, function, |id| used.contains_key(&id));
        bypassed.sweep(module, function)
    })
}

fn is_aggregate(module: &Module, value: Id) -> bool {
    matches!(module.op(module.type_of(value)), Op::TypeStruct | Op::TypeArray)
}

/// The composite and the first index of an extract.
fn as_extract(module: &Module, id: Id) -> Option<(Id, u32)> {
    Some((module.view::<Extract>(id)?.composite, module.rest::<Extract>(id).words().next()?))
}
