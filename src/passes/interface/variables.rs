//! The variables that entry points use and list.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::Id;
use crate::edit::{descriptions, order_globals, set_interface};
use crate::ir::views::{AccessChain, EntryPoint};
use crate::ir::{Module, Type};
use crate::listing::Operands;
use crate::meaning::{Reach, is_input_or_output};
use crate::passes::facts::{Facts, Settings};
use crate::spec::{Decoration, ExecutionModel, Op, Presence, Section, StorageClass};

/// Takes from each entry point's list the variables that it does not use. Their declarations stay.
pub fn remove_unused_interface_variables(module: &mut Module, facts: &Facts) -> bool {
    let (settings, mut reach, mut changed) = (facts.settings, Reach::new(module), false);
    for entry in module.entry_points().collect::<Vec<_>>() {
        let Some(EntryPoint { function, .. }) = module.view(entry) else { continue };
        let used: FxHashSet<Id> = reach.from(function).into_iter().collect();
        let stays = |&id: &Id| {
            used.contains(&id)
                || facts.meaning.observables.presence(module, id) == Presence::Active
                || settings.preserve_interface && module.storage_class(id).is_some_and(is_input_or_output)
                || settings.preserve_bindings && module.has_decoration(id, Decoration::Binding)
        };
        changed |= set_interface(module, entry, module.interface(entry).filter(stays).collect());
    }
    changed
}

/// Shortens each input array of a vertex shader to the last element that is read. The inputs of any other stage must
/// match the outputs of the one before it.
pub fn eliminate_dead_input_components(module: &mut Module, settings: Settings) -> bool {
    let is_vertex = |entry| module.view(entry).is_some_and(|EntryPoint { model, .. }| model == ExecutionModel::Vertex);
    if settings.preserve_interface || !module.entry_points().all(is_vertex) {
        return false;
    }
    let mut lengths = used_lengths(module);
    lengths.retain(|&variable, &mut len| Some(len) < module.pointee(variable).and_then(|ty| module.part_count(ty)));
    if lengths.is_empty() {
        return false;
    }
    descriptions::forget(module, |id| lengths.contains_key(&id));
    for variable in module.globals().to_vec() {
        if let Some(&len) = lengths.get(&variable)
            && let Some(Type::Array { element, .. }) = module.pointee(variable).map(|ty| module.decode_type(ty))
        {
            let len = module.uint_constant(len);
            let array = module.intern(Op::TypeArray, None, &[element.into(), len.into()]);
            let pointer = module.pointer_type(StorageClass::Input, array);
            module.set_type(variable, pointer);
        }
    }
    order_globals(module);
    true
}

/// For each input array that is only read at constant indexes, the length that it needs.
fn used_lengths(module: &Module) -> FxHashMap<Id, u32> {
    let is_input_array = |&id: &Id| {
        module.storage_class(id) == Some(StorageClass::Input)
            && module.has_decoration(id, Decoration::Location)
            && !module.has_decoration(id, Decoration::LinkageAttributes)
            && module.pointee(id).is_some_and(|ty| module.op(ty) == Op::TypeArray)
    };
    let mut lengths: FxHashMap<Id, u32> =
        module.globals().iter().copied().filter(is_input_array).map(|id| (id, 1)).collect();
    module.for_each_inst(|id| {
        if let Some((AccessChain { base }, index)) = module.view(id).zip(module.first_index(id)) {
            lengths.entry(base).and_modify(|len| *len = index.saturating_add(1).max(*len));
        } else if module.op(id).section() == Section::Globals && !module.is_debug(id) {
            module.operands(id).ids().for_each(|arg| _ = lengths.remove(&arg));
        }
    });
    lengths
}
