//! Merging the resources that several modules declare, and the inputs and outputs that a library shares with a program.
//!
//! With two variables for one uniform block, some OpenGL drivers feed only one stage. Two for one output would meet in
//! the interface of an entry point.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Files;
use crate::base::Id;
use crate::edit::remove_replaced_globals;
use crate::ir::Module;
use crate::ir::views::Variable;
use crate::spec::{Decoration, Op, Presence, StorageClass};

/// Merges the variables of different files that have one address, one type and the same decorations. Equal types must
/// have been merged. What one file declares twice stays two variables.
pub fn merge(module: &mut Module, files: &Files) {
    let (mut firsts, mut repeats) = (FxHashMap::default(), FxHashMap::<_, usize>::default());
    let programs: FxHashSet<_> = module.entry_points().map(|entry| files.file_of(module, entry)).collect();
    let (mut pairs, mut shared) = (Vec::new(), FxHashSet::default());
    for &variable in module.globals() {
        let Some(peer) = peer_of(module, variable) else { continue };
        let mut decorations: Vec<_> = module.decorations(variable).map(|found| found.content()).collect();
        decorations.sort_unstable();
        decorations.dedup();
        let (file, declaration) = (files.file_of(module, variable), (module.result_type(variable), decorations));
        let ordinal = repeats.entry((file, declaration.clone())).or_default();
        *ordinal += 1;
        let first = *firsts.entry((declaration, *ordinal)).or_insert(variable);
        pairs.extend((first != variable).then_some((variable, first)));
        // Programs keep their own inputs and outputs, and so the names of those, unless a library has them too.
        if peer == Peer::Application || !programs.contains(&file) {
            shared.insert(first);
        }
    }
    for (variable, first) in pairs.into_iter().filter(|(_, first)| shared.contains(first)) {
        module.replace_global(variable, first);
    }
    remove_replaced_globals(module);
}

/// What outside the module a variable is connected to.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Peer {
    Application,
    OtherStage,
}

fn peer_of(module: &Module, id: Id) -> Option<Peer> {
    use StorageClass::{AtomicCounter, Input, Output, PushConstant, StorageBuffer, Uniform, UniformConstant};
    let has = |decoration| module.has_decoration(id, decoration);
    let Variable { class } = module.view(id).filter(|_| module.op(id) == Op::Variable)?;
    if module.initializer(id).is_some() || has(Decoration::LinkageAttributes) {
        return None;
    }
    match class {
        PushConstant | StorageClass::ShaderRecordBufferKHR => Some(Peer::Application),
        Uniform | StorageBuffer | AtomicCounter if has(Decoration::Binding) => Some(Peer::Application),
        // OpenGL's loose uniforms have a location.
        UniformConstant if has(Decoration::Binding) || has(Decoration::Location) => Some(Peer::Application),
        Input | Output => {
            let is_block = module.has_decoration(module.innermost_element(module.pointee(id)?), Decoration::Block);
            (has(Decoration::Location) || has(Decoration::BuiltIn) || is_block).then_some(Peer::OtherStage)
        }
        _ => (class.row().presence == Presence::Matched).then_some(Peer::OtherStage),
    }
}
