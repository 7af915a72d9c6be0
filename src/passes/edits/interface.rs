//! The variables that entry points use and list.

use rustc_hash::{FxHashMap, FxHashSet};

use super::descriptions;
use super::order::order_globals;
use crate::base::{Id, Scratch};
use crate::ir::{Module, Type};
use crate::listing::Operands;
use crate::passes::Settings;
use crate::spec::{Decoration, ExecutionModel, Op, Section, StorageClass, Version};

/// What each function and global mentions of the other functions and globals.
pub struct Reach {
    edges: FxHashMap<Id, Vec<Id>>,
    seen: Scratch<()>,
}

impl Reach {
    pub fn new(module: &Module) -> Self {
        let mut is_outer = Scratch::default();
        let values = || module.globals().iter().copied().filter(|&id| module.result_type(id).is_some());
        values().chain(module.functions.iter().map(|function| function.id)).for_each(|id| _ = is_outer.mark(id));
        let mut seen = Scratch::default();
        let mut mentioned = |insts: &mut dyn Iterator<Item = Id>| {
            seen.clear();
            let args = insts.flat_map(|id| module.operands(id).ids());
            args.filter(|&arg| is_outer.contains(arg) && seen.mark(arg)).collect()
        };
        let mut edges: FxHashMap<Id, Vec<Id>> = values().map(|id| (id, mentioned(&mut [id].into_iter()))).collect();
        edges.extend(module.functions.iter().map(|function| (function.id, mentioned(&mut function.insts()))));
        Self { edges, seen }
    }

    /// The functions and globals that the function `root` leads to, itself first.
    pub fn from(&mut self, root: Id) -> Vec<Id> {
        self.seen.clear();
        self.seen.mark(root);
        let (mut reached, mut next) = (vec![root], 0);
        while let Some(id) = reached.get(next) {
            reached.extend(self.edges.get(id).into_iter().flatten().filter(|&&id| self.seen.mark(id)));
            next += 1;
        }
        reached
    }
}

/// The `OpEntryPoint`s.
pub fn entry_points(module: &Module) -> Vec<Id> {
    module.entry_points().collect()
}

pub fn execution_model(module: &Module, entry: Id) -> Option<ExecutionModel> {
    ExecutionModel::from_word(module.word(entry, 0))
}

fn is_input_or_output(module: &Module, variable: Id) -> bool {
    matches!(module.storage_class(variable), Some(StorageClass::Input | StorageClass::Output))
}

/// Makes `variables`, each once, the interface of `entry`, and says whether that is a change.
fn set_interface(module: &mut Module, entry: Id, mut variables: Vec<Id>) -> bool {
    let mut listed = FxHashSet::default();
    variables.retain(|&id| listed.insert(id));
    let head = &module.operands(entry)[..module.operands(entry).len() - module.interface(entry).count()];
    let operands: Vec<_> = head.iter().copied().chain(variables.into_iter().map(Into::into)).collect();
    let changed = operands != module.operands(entry);
    module.set_operands(entry, &operands);
    changed
}

/// Takes from each entry point's list the variables that it does not use. Their declarations stay.
pub fn remove_unused_interface_variables(module: &mut Module, settings: Settings) -> bool {
    let mut reach = Reach::new(module);
    entry_points(module).into_iter().fold(false, |changed, entry| {
        let used: FxHashSet<Id> = reach.from(module.arg(entry, 1)).into_iter().collect();
        let is_preserved = |id| {
            settings.preserve_interface && is_input_or_output(module, id)
                || settings.preserve_bindings && module.has_decoration(id, Decoration::Binding)
        };
        let kept = module.interface(entry).filter(|&id| used.contains(&id) || is_preserved(id)).collect();
        changed | set_interface(module, entry, kept)
    })
}

/// Adds to each entry point's list the variables that it uses and must list.
pub fn complete_interfaces(module: &mut Module) {
    let mut reach = Reach::new(module);
    for entry in entry_points(module) {
        let must_list = |&id: &Id| {
            module.op(id).is_variable() && (module.version() >= Version::V1_4 || is_input_or_output(module, id))
        };
        let used = reach.from(module.arg(entry, 1)).into_iter().filter(must_list);
        set_interface(module, entry, module.interface(entry).chain(used).collect());
    }
}

/// Shortens each input array of a vertex shader to the last element that is read. The inputs of any other stage must
/// match the outputs of the one before it.
pub fn eliminate_dead_input_components(module: &mut Module, settings: Settings) -> bool {
    let is_vertex = |&entry: &Id| execution_model(module, entry) == Some(ExecutionModel::Vertex);
    if settings.preserve_interface || !entry_points(module).iter().all(is_vertex) {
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
        let first = module.operands(id).ids().nth(1).filter(|_| module.op(id).is_access_chain());
        if let Some(index) = first.and_then(|index| module.index_value(index)) {
            lengths.entry(module.arg(id, 0)).and_modify(|len| *len = index.saturating_add(1).max(*len));
        } else if module.op(id).section() == Section::Globals && !module.is_debug(id) {
            module.operands(id).ids().for_each(|arg| _ = lengths.remove(&arg));
        }
    });
    lengths
}
