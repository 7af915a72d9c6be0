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

/// A `WorkgroupSize` constant overrides the size of every entry point in its module. If all files that have workgroups
/// have the same, one stays. Otherwise each becomes a plain constant, provided that its own file's entry points state
/// the same size.
pub fn confine_workgroup_sizes(module: &mut Module, files: &Files) -> Result<(), Diagnostic> {
    let sizes = local_sizes(module, files);
    let is_size = |&id: &Id| module.decoration_word(id, Decoration::BuiltIn) == Some(BuiltIn::WorkgroupSize.word());
    let constants: Vec<Id> =
        module.globals().iter().copied().filter(is_size).filter(|&id| module.op(id).is_constant()).collect();
    let own_sizes = |constant| sizes.get(&files.file_of(module, constant));
    let is_stated = |&constant: &Id| {
        let value: Option<Vec<u32>> = module.operands(constant).ids().map(|id| module.index_value(id)).collect();
        own_sizes(constant).into_iter().flatten().all(|size| size.is_some() && *size == value)
    };
    let in_force: Vec<Id> = constants.iter().copied().filter(|&constant| own_sizes(constant).is_some()).collect();
    let kept = match in_force.iter().find(|constant| !is_stated(constant)) {
        _ if sizes.len() == 1 => in_force,
        None => Vec::new(),
        Some(&needed) => {
            let equals = in_force.iter().filter(|&&other| other == needed || is_same_size(module, needed, other));
            if equals.map(|&constant| files.file_of(module, constant)).collect::<FxHashSet<_>>().len() < sizes.len() {
                let file = files.name_of(module, needed);
                let message =
                    format!("the WorkgroupSize of {file} would apply to the entry points of the other modules");
                let help = "state the size with LocalSize or LocalSizeId";
                return Err(Diagnostic::error(message).at(module.place(needed)).with_help(help));
            }
            vec![needed]
        }
    };
    let confined: FxHashSet<Id> = constants.into_iter().filter(|constant| !kept.contains(constant)).collect();
    edit::remove_decorations(module, |_, id, kind| kind == Decoration::BuiltIn && confined.contains(&id));
    Ok(())
}

/// Whether two composites are the same under every specialization.
fn is_same_size(module: &Module, one: Id, another: Id) -> bool {
    let extent = |id: Id| match module.op(id) {
        Op::Constant => Some((None, module.operands(id))),
        Op::SpecConstant => Some((Some(module.decoration_word(id, Decoration::SpecId)?), module.operands(id))),
        _ => None,
    };
    let [one, another] = [one, another].map(|size| module.operands(size).ids().map(extent).collect::<Option<Vec<_>>>());
    one.as_ref().is_some_and(|extents| !extents.is_empty()) && one == another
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
