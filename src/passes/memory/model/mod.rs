//! From the GLSL450 memory model to Vulkan's.
//!
//! The old model says of memory that it is coherent or volatile, and the new one of each access. Workgroup memory was
//! coherent without saying so, and what was the scope `Device` is `QueueFamily`.

mod accesses;
mod qualifiers;
mod semantics;

use rustc_hash::FxHashSet;

use crate::base::{Diagnostic, Id};
use crate::edit::{
    Cursor, add_capability, add_extension, remove_decorations, require_version, try_edit_functions, try_replace_bodies,
};
use crate::ir::Module;
use crate::ir::views::{self, EntryPoint};
use crate::listing::Operand::Word;
use crate::meaning::{Meaning, Reach};
use crate::spec::{Capability, Decoration, ExecutionModel, MemoryModel, Op, OperandKind, Section, Version};
use accesses::Upgrade;
use qualifiers::Qualified;

pub fn upgrade_memory_model(module: &mut Module, meaning: &Meaning) -> Result<bool, Diagnostic> {
    let declaration = module.section(Section::MemoryModel).iter().copied().find(|&id| module.op(id) == Op::MemoryModel);
    let model =
        declaration.and_then(|id| MemoryModel::from_word(module.rest::<views::MemoryModel>(id).first()?.word()?));
    let declaration = match (declaration, model) {
        (_, Some(MemoryModel::Vulkan)) => return Ok(false),
        (Some(id), Some(MemoryModel::GLSL450 | MemoryModel::Simple)) if module.has_logical_pointers() => id,
        _ => {
            return Err(Diagnostic::error("only a shader with logical addressing can have the Vulkan memory model")
                .at(declaration.and_then(|id| module.place(id))));
        }
    };
    let (qualified, of_patches) = (Qualified::new(module, &meaning.legality), tessellation_control_functions(module));
    try_edit_functions(module, |module, function| {
        let mut upgrade = Upgrade { qualified: &qualified, meaning, locals: Vec::new() };
        let shares_outputs = of_patches.contains(&function.id);
        try_replace_bodies(module, function, |module, id, code| {
            let at = &mut Cursor::before(module, id, code);
            let outcome = if at.module.op(id).operand_kinds().any(|kind| kind == OperandKind::IdMemorySemantics) {
                semantics::upgrade(at, id, &qualified, shares_outputs)
            } else {
                upgrade.access(at, id)
            };
            outcome.map_err(|reason| {
                let message = format!("this {} has no form in the Vulkan memory model: {reason}", module.op(id).name());
                Diagnostic::error(message).at(module.place(id))
            })
        })?;
        function.declare_locals(module, upgrade.locals);
        Ok::<_, Diagnostic>(true)
    })?;
    remove_decorations(module, |_, _, kind| matches!(kind, Decoration::Coherent | Decoration::Volatile));
    module.set_rest::<views::MemoryModel>(declaration, &[Word(MemoryModel::Vulkan.word())]);
    add_capability(module, Capability::VulkanMemoryModel);
    require_version(module, Version::V1_3);
    if module.version() < Version::V1_5 {
        add_extension(module, "SPV_KHR_vulkan_memory_model");
    }
    Ok(true)
}

fn tessellation_control_functions(module: &Module) -> FxHashSet<Id> {
    let mut reach = Reach::new(module);
    let entries = module.entry_points().filter_map(|id| module.view::<EntryPoint>(id));
    let of_patches = entries.filter(|entry| entry.model == ExecutionModel::TessellationControl);
    of_patches.flat_map(|entry| reach.from(entry.function)).collect()
}
