//! Removing what no driver needs: debug information, reflection and non-semantic instructions.

use crate::base::{Id, Scratch};
use crate::edit::{remove_decorations, remove_extension};
use crate::ir::Module;
use crate::spec::{Decoration, Import, Op, Section};

/// Removes names, source text, lines and the sets that describe the source. A string stays if `DebugPrintf` or the
/// like mentions it.
pub fn strip_debug(module: &mut Module) -> bool {
    let mut changed = module.strip_markers(|_, _| true);
    changed |= remove_code(module, |module, id| matches!(module.op(id), Op::Line | Op::NoLine));
    changed |= remove_sets(module, Import::is_debug_info);
    changed |= module.retain(Section::Names, |_, _| false);
    changed |= module.retain(Section::Processes, |_, _| false);
    changed |= module.retain(Section::Sources, |module, id| module.op(id) == Op::String);
    let used = mentioned(module);
    changed | module.retain(Section::Sources, |_, id| used.contains(id))
}

/// Removes the list of the extensions that the source has enabled, unless the module names a file of that source.
pub fn strip_source_extensions(module: &mut Module) -> bool {
    let is_debug_build = module.section(Section::Sources).iter().any(|&id| module.op(id) == Op::String);
    !is_debug_build && module.retain(Section::Sources, |module, id| module.op(id) != Op::SourceExtension)
}

/// Removes the non-semantic sets, and the decorations that only serve reflection.
pub fn strip_nonsemantic(module: &mut Module) -> bool {
    let mut changed = remove_sets(module, |import| import.is_non_semantic);
    changed |= remove_extension(module, "SPV_KHR_non_semantic_info");
    changed |= remove_decorations(module, |_, _, kind| {
        matches!(kind, Decoration::UserSemantic | Decoration::UserTypeGOOGLE | Decoration::CounterBuffer)
    });
    changed |= remove_extension(module, "SPV_GOOGLE_hlsl_functionality1");
    changed |= remove_extension(module, "SPV_GOOGLE_user_type");
    let is_string = |&id: &Id| matches!(module.op(id), Op::DecorateString | Op::MemberDecorateString);
    if !module.section(Section::Annotations).iter().any(is_string) {
        changed |= remove_extension(module, "SPV_GOOGLE_decorate_string");
    }
    changed
}

/// Removes the sets that `goes` picks, their instructions, and the strings and extensions that only those needed.
fn remove_sets(module: &mut Module, goes: impl Fn(Import) -> bool) -> bool {
    let is_picked_set = |module: &Module, id| module.import(id).is_some_and(&goes);
    if !module.section(Section::Imports).iter().any(|&id| is_picked_set(module, id)) {
        return false;
    }
    let was_used = mentioned(module);
    let is_picked = |module: &Module, id| module.ext_inst(id).is_some_and(|(import, _)| goes(import));
    module.strip_markers(is_picked);
    let mut gone = Scratch::default();
    remove_code(module, |module, id| {
        // An instruction of another non-semantic set may mention one that goes.
        let is_orphan = || module.op(id).is_ext_inst() && module.mentions(id).any(|arg| gone.contains(arg));
        (is_picked(module, id) || is_orphan()) && gone.mark(id)
    });
    module.retain(Section::Imports, |module, id| !is_picked_set(module, id));
    let used = mentioned(module);
    module.retain(Section::Sources, |_, id| used.contains(id) || !was_used.contains(id));
    let is_non_semantic = |&id: &Id| module.import(id).is_some_and(|import| import.is_non_semantic);
    if !module.section(Section::Imports).iter().any(is_non_semantic) {
        remove_extension(module, "SPV_KHR_non_semantic_info");
        remove_extension(module, "SPV_KHR_relaxed_extended_instruction");
    }
    true
}

/// Removes what `goes` picks from the globals, the blocks and the gaps between functions, in the order of the file.
fn remove_code(module: &mut Module, mut goes: impl FnMut(&Module, Id) -> bool) -> bool {
    let mut changed = module.retain(Section::Globals, |module, id| !goes(module, id));
    let mut functions = std::mem::take(&mut module.functions);
    for function in &mut functions {
        for list in function.blocks.values_mut().map(|block| &mut block.body).chain([&mut function.trailing]) {
            changed |= list.extract_if(.., |&mut id| goes(module, id)).count() > 0;
        }
    }
    let mut graphs = std::mem::take(&mut module.graphs);
    changed |= graphs.extract_if(.., |&mut id| goes(module, id)).count() > 0;
    (module.functions, module.graphs) = (functions, graphs);
    changed
}

fn mentioned(module: &Module) -> Scratch<()> {
    let mut used = Scratch::default();
    module.for_each_inst(|id| {
        let mut note = |id| module.mentions(id).for_each(|arg| _ = used.mark(arg));
        module.for_each_marker_of(id, &mut note);
        note(id);
    });
    used
}
