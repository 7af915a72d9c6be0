//! Giving the resources that an entry point uses a binding each.

use rustc_hash::FxHashMap;

use crate::base::{Diagnostic, Id};
use crate::edit::{flatten_decorations, set_literal};
use crate::ir::Module;
use crate::meaning::Reach;
use crate::spec::{Decoration, Op};

/// Where a resource is bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Slot {
    pub set: u32,
    pub binding: u32,
}

impl Slot {
    pub(super) fn of(module: &Module, variable: Id) -> Option<Self> {
        let word = |kind| module.decoration_word(variable, kind).filter(|_| module.op(variable).is_variable());
        Some(Self { set: word(Decoration::DescriptorSet)?, binding: word(Decoration::Binding)? })
    }
}

/// The type of the one descriptor that a pointer leads to, or of each in its array.
pub(super) fn descriptor_type(module: &Module, pointer: Id) -> Option<Id> {
    module.pointee(pointer).map(|ty| module.innermost_element(ty))
}

pub(super) fn is_sampler(module: &Module, pointer: Id) -> bool {
    descriptor_type(module, pointer).is_some_and(|ty| module.op(ty) == Op::TypeSampler)
}

/// Resources keep their order, and each moves up only as far as those before it in one of its entry points push it.
pub fn resolve_binding_conflicts(module: &mut Module) -> Result<bool, Diagnostic> {
    let (mut reach, mut users) = (Reach::new(module), FxHashMap::<Id, Vec<Id>>::default());
    for entry in module.entry_functions() {
        reach.from(entry).into_iter().for_each(|used| users.entry(used).or_default().push(entry));
    }
    let bound = module.globals().iter().filter_map(|&id| Some((Slot::of(module, id)?, id, users.get(&id)?)));
    let mut resources: Vec<_> = bound.collect();
    resources.sort_by_key(|&(slot, variable, _)| (slot, is_sampler(module, variable)));
    // By entry point and set.
    let mut first_free = FxHashMap::<(Id, u32), u64>::default();
    let mut moves = Vec::new();
    for (Slot { set, binding }, variable, entries) in resources {
        let bounds = entries.iter().filter_map(|&entry| first_free.get(&(entry, set)).copied());
        let free = bounds.fold(binding.into(), u64::max);
        first_free.extend(entries.iter().map(|&entry| ((entry, set), free + 1)));
        let free = u32::try_from(free).map_err(|_| {
            let message = format!("no binding is left for {} in set {set}", module.describe(variable));
            Diagnostic::error(message).at(module.place(variable))
        })?;
        if free != binding {
            moves.push((variable, free));
        }
    }
    if !moves.is_empty() {
        flatten_decorations(module);
    }
    for &(variable, binding) in &moves {
        set_literal(module, variable, Decoration::Binding, binding);
    }
    Ok(!moves.is_empty())
}
