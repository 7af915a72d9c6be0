//! Marking the built-ins that change while a shader runs.

use rustc_hash::FxHashSet;

use crate::base::Id;
use crate::ir::Module;
use crate::ir::views::{EntryPoint, Load};
use crate::listing::Operand::Word;
use crate::meaning::{Reach, built_ins, may_repack};
use crate::spec::{Capability, Changes, Decoration, ExecutionModel, MemoryAccess, Version};

/// Makes the built-ins volatile that an entry point may see change: by a decoration, or under the Vulkan memory model,
/// which forbids that, on each load. Being volatile is never wrong for another entry point that shares them.
pub fn spread_volatile_semantics(module: &mut Module) -> bool {
    let (mut reach, mut changing) = (Reach::new(module), Vec::new());
    for EntryPoint { model, function } in module.entry_points().filter_map(|entry| module.view(entry)) {
        changing.extend(reach.from(function).into_iter().filter(|&id| must_be_volatile(module, model, id)));
    }
    if !module.has_capability(Capability::VulkanMemoryModel) {
        changing.retain(|&id| !module.has_decoration(id, Decoration::Volatile));
        changing.iter().for_each(|&id| module.decorate(id, Decoration::Volatile, &[]));
        return !changing.is_empty();
    }
    let changing: FxHashSet<Id> = changing.into_iter().collect();
    module.edit_functions(|module, function| {
        function.body().fold(false, |changed, id| {
            let is_affected =
                module.view(id).is_some_and(|Load { pointer }| changing.contains(&module.root_of(pointer)));
            changed | (is_affected && make_volatile(module, id))
        })
    })
}

fn must_be_volatile(module: &Module, model: ExecutionModel, variable: Id) -> bool {
    built_ins(module, variable).any(|built_in| match built_in.row().changes {
        Changes::Never => false,
        Changes::OnRepack => may_repack(model),
        Changes::OnReport => model == ExecutionModel::IntersectionKHR,
        Changes::OnDemote => model == ExecutionModel::Fragment && module.version() >= Version::V1_6,
    })
}

fn make_volatile(module: &mut Module, load: Id) -> bool {
    let (mask, parameters) = match module.rest::<Load>(load) {
        [Word(mask), parameters @ ..] => (MemoryAccess(*mask), parameters),
        none => (MemoryAccess::NONE, none),
    };
    module.set_rest::<Load>(load, &[&[Word((mask | MemoryAccess::VOLATILE).0)], parameters].concat());
    !mask.intersects(MemoryAccess::VOLATILE)
}
