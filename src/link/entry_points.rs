//! What changes for an entry point when it meets those of other modules.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Files, LinkOptions};
use crate::base::{Diagnostic, Id};
use crate::edit;
use crate::ir::Module;
use crate::ir::views::EntryPoint;
use crate::listing::Operands;
use crate::spec::{BuiltIn, Decoration, ExecutionMode, ExecutionModel, Op, Section};

/// A program needs an entry point, and no two of one stage may have the same name.
pub fn check(module: &Module, files: &Files, options: LinkOptions) -> Result<(), Diagnostic> {
    if module.section(Section::EntryPoints).is_empty() && !options.create_library {
        let error = Diagnostic::error("none of the modules has an entry point");
        return Err(error.with_help("--create-library links them into a library"));
    }
    let mut seen = FxHashMap::default();
    for entry in module.entry_points() {
        let name = module.operands(entry)[2..].split_string().0;
        if let Some(first) = seen.insert((module.word(entry, 0), name.clone()), entry) {
            let (name, [one, another]) =
                (String::from_utf8_lossy(&name), [first, entry].map(|id| files.name_of(module, id)));
            let message = format!("the entry point {name:?} is defined twice, by {one} and by {another}");
            return Err(Diagnostic::error(message).at(module.place(entry)));
        }
    }
    Ok(())
}

/// A `WorkgroupSize` constant overrides the size of every entry point in its module. Where it would reach those of
/// another file, it becomes a plain constant, provided that its own file's entry points state the same size.
pub fn confine_workgroup_sizes(module: &mut Module, files: &Files) -> Result<(), Diagnostic> {
    let sizes = local_sizes(module, files);
    let is_size = |&id: &Id| module.decoration_word(id, Decoration::BuiltIn) == Some(BuiltIn::WorkgroupSize.word());
    let mut confined = FxHashSet::default();
    for constant in module.globals().iter().copied().filter(is_size).filter(|&id| module.op(id).is_constant()) {
        let own = sizes.get(&files.file_of(module, constant));
        if own.is_some() && sizes.len() == 1 {
            continue;
        }
        let value: Option<Vec<u32>> = module.operands(constant).ids().map(|id| module.index_value(id)).collect();
        if own.into_iter().flatten().any(|size| size.is_none() || *size != value) {
            let file = files.name_of(module, constant);
            let message = format!("the WorkgroupSize of {file} would apply to the entry points of the other modules");
            let help = "state the size with LocalSize or LocalSizeId";
            return Err(Diagnostic::error(message).at(module.place(constant)).with_help(help));
        }
        confined.insert(constant);
    }
    edit::remove_decorations(module, |_, id, kind| kind == Decoration::BuiltIn && confined.contains(&id));
    Ok(())
}

/// By file, the `LocalSize` of each entry point that runs in workgroups.
fn local_sizes(module: &Module, files: &Files) -> FxHashMap<usize, Vec<Option<Vec<u32>>>> {
    use ExecutionModel::{GLCompute, Kernel, MeshEXT, MeshNV, TaskEXT, TaskNV};
    let modes = module.section(Section::ExecutionModes).iter().copied();
    let sizes =
        modes.filter(|&id| module.op(id) == Op::ExecutionMode && module.word(id, 1) == ExecutionMode::LocalSize.word());
    let sizes: FxHashMap<Id, Id> = sizes.map(|mode| (module.arg(mode, 0), mode)).collect();
    let mut by_file: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for entry in module.entry_points() {
        if let Some(EntryPoint { model: GLCompute | Kernel | MeshEXT | MeshNV | TaskEXT | TaskNV, function }) =
            module.view(entry)
        {
            let size = sizes.get(&function).map(|&mode| module.operands(mode)[2..].words().collect());
            by_file.entry(files.file_of(module, entry)).or_default().push(size);
        }
    }
    by_file
}
