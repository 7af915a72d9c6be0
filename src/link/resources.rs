//! Merging the resources that several modules declare.
//!
//! With two variables for one uniform block, some OpenGL drivers feed only one stage.

use rustc_hash::FxHashMap;

use super::Files;
use crate::base::Id;
use crate::edit::remove_replaced_globals;
use crate::ir::Module;
use crate::spec::{Decoration, Op, StorageClass};

/// Merges the variables of different files that have one address, one type and the same decorations. Equal types must
/// have been merged. What one file declares twice stays two variables.
pub fn merge(module: &mut Module, files: &Files) {
    let (mut firsts, mut repeats) = (FxHashMap::default(), FxHashMap::<_, usize>::default());
    let mut pairs = Vec::new();
    for &variable in module.globals().iter().filter(|&&id| is_bound_from_outside(module, id)) {
        let mut decorations: Vec<_> = module.decorations(variable).map(|found| found.content()).collect();
        decorations.sort_unstable();
        decorations.dedup();
        let declaration = (module.result_type(variable), decorations);
        let ordinal = repeats.entry((files.file_of(module, variable), declaration.clone())).or_default();
        *ordinal += 1;
        let first = *firsts.entry((declaration, *ordinal)).or_insert(variable);
        pairs.extend((first != variable).then_some((variable, first)));
    }
    for (variable, first) in pairs {
        module.replace_global(variable, first);
    }
    remove_replaced_globals(module);
}

fn is_bound_from_outside(module: &Module, id: Id) -> bool {
    use StorageClass::{AtomicCounter, PushConstant, StorageBuffer, Uniform, UniformConstant};
    let has = |decoration| module.has_decoration(id, decoration);
    let has_initializer = module.operands(id).len() > 1;
    if module.op(id) != Op::Variable || has_initializer || has(Decoration::LinkageAttributes) {
        return false;
    }
    match module.storage_class(id) {
        Some(PushConstant) => true,
        Some(Uniform | StorageBuffer | AtomicCounter) => has(Decoration::Binding),
        // OpenGL's loose uniforms have a location.
        Some(UniformConstant) => has(Decoration::Binding) || has(Decoration::Location),
        _ => false,
    }
}
