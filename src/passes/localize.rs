//! Makes local what only entry points touch, so that it can be split and promoted.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::facts::Facts;
use crate::analysis::Region;
use crate::base::Id;
use crate::edit::descriptions::blank_debug_references;
use crate::ir::views::{AccessChain, Call, EntryPoint, Store, Variable};
use crate::ir::{Function, Module, Origin};
use crate::listing::Operands;
use crate::meaning::{Meaning, holds_of_contents};
use crate::spec::{Decoration, ExecutionModel, Op, Section, StorageClass};

/// Which globals become local.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Localize {
    Private,
    /// Also the outputs that are written in parts, read back or overwritten. Each is then stored once, on returning.
    PrivateAndOutputs,
}

#[derive(Default)]
struct Usage {
    /// The functions that use it, each with how many loads, stores and access chains it has.
    users: SmallVec<[(Id, usize); 1]>,
    is_refused: bool,
}

/// How the code uses the candidates.
struct Study {
    usages: FxHashMap<Id, Usage>,
    /// The functions that run once in an invocation, each with whether its outputs are that invocation's alone.
    entries: FxHashMap<Id, bool>,
}

pub fn run(module: &mut Module, localize: Localize, facts: &Facts) -> bool {
    let is_candidate = |&id: &Id| {
        module.op(id) == Op::Variable
            && facts.memory.region(module, id) == Region::Exposed(id)
            && match module.storage_class(id) {
                Some(StorageClass::Private) => facts.meaning.observables.is_internal(module, id),
                Some(StorageClass::Output) => {
                    localize == Localize::PrivateAndOutputs && is_plain_output(module, facts, id)
                }
                _ => false,
            }
    };
    let candidates: Vec<Id> = module.globals().iter().copied().filter(is_candidate).collect();
    if candidates.is_empty() {
        return false;
    }
    let Study { usages, entries } = study(module, &facts.meaning, &candidates);
    let mut by_function: FxHashMap<Id, Vec<(Id, usize)>> = FxHashMap::default();
    for &variable in &candidates {
        let Usage { users, is_refused } = &usages[&variable];
        // An invocation runs one entry point, so each can have a variable of its own.
        if !is_refused && users.iter().all(|(function, _)| entries.contains_key(function)) {
            users
                .iter()
                .for_each(|&(function, accesses)| by_function.entry(function).or_default().push((variable, accesses)));
        }
    }
    let mut moved = FxHashSet::default();
    let changed = module.edit_functions(|module, function| {
        let (Some(&owns_outputs), Some(variables)) = (entries.get(&function.id), by_function.get(&function.id)) else {
            return false;
        };
        let id = function.id;
        let returns = function.blocks.values().filter(|block| module.op(block.terminator).is_return()).count();
        let is_output = |variable| module.storage_class(variable) == Some(StorageClass::Output);
        let pays = |&&(variable, accesses): &&(Id, usize)| !is_output(variable) || owns_outputs && accesses > returns;
        let chosen: Vec<Id> = variables.iter().filter(pays).map(|entry| entry.0).collect();
        moved.extend(chosen.iter().filter(|&&variable| !is_output(variable)));
        // The last user takes the variable itself, with its name.
        let takes = |variable| usages[&variable].users.last().is_some_and(|user| user.0 == id);
        make_local(module, function, &chosen, takes);
        !chosen.is_empty()
    });
    forget_globals(module, &moved);
    changed
}

/// A number or a vector that the invocation alone writes, and that nothing reads before it ends.
fn is_plain_output(module: &Module, facts: &Facts, variable: Id) -> bool {
    module
        .pointee(variable)
        .is_some_and(|ty| module.lanes(ty).is_some() && facts.meaning.legality.allows_computing(module, ty))
        && !module.has_decoration(variable, Decoration::LinkageAttributes)
        && !module.has_decoration(variable, Decoration::BuiltIn)
}

fn study(module: &Module, meaning: &Meaning, candidates: &[Id]) -> Study {
    let mut usages: FxHashMap<_, _> = candidates.iter().map(|&id| (id, Usage::default())).collect();
    let mut entries = FxHashMap::default();
    for EntryPoint { model, function } in module.entry_points().filter_map(|id| module.view(id)) {
        use ExecutionModel::{Fragment, TessellationEvaluation, Vertex};
        *entries.entry(function).or_insert(true) &= matches!(model, Vertex | TessellationEvaluation | Fragment);
    }
    for function in &module.functions {
        for id in function.code().filter(|&id| !module.is_debug(id)) {
            let op = module.op(id);
            if let Some(Call { callee }) = module.view(id) {
                entries.remove(&callee);
            }
            for (position, arg) in module.operands(id).ids().enumerate() {
                let Some(class @ (StorageClass::Private | StorageClass::Output)) = module.storage_class(arg) else {
                    continue;
                };
                let Some(usage) = usages.get_mut(&module.base_of(arg)) else { continue };
                let is_access = match op {
                    _ if module.view(id).is_some_and(|Store { value, .. }| is_bound_to_store(module, value)) => false,
                    Op::Load | Op::Store => meaning.accesses.plain_pointer(module, id).is_some(),
                    Op::ImageTexelPointer => class == StorageClass::Private,
                    _ => op.is_access_chain() && (class == StorageClass::Private || module.has_constant_path(id)),
                };
                usage.is_refused |= position > 0 || !is_access;
                match usage.users.last_mut() {
                    Some((user, accesses)) if *user == function.id => *accesses += 1,
                    _ => usage.users.push((function.id, 1)),
                }
            }
        }
    }
    for id in module.globals().iter().filter(|&&id| !module.is_debug(id)).flat_map(|&id| module.operands(id).ids()) {
        usages.entry(id).and_modify(|usage| usage.is_refused = true);
    }
    Study { usages, entries }
}

/// A value with a rounding mode, for one, may go nowhere but into a store to memory that others see.
fn is_bound_to_store(module: &Module, value: Id) -> bool {
    !module.op(value).is_variable() && !module.is_transparent(value)
}

fn make_local(module: &mut Module, function: &mut Function, globals: &[Id], takes: impl Fn(Id) -> bool) {
    let mut locals = FxHashMap::default();
    let mut outputs = Vec::new();
    for &global in globals {
        let Some(ty) = module.pointee(global) else { continue };
        if module.storage_class(global) == Some(StorageClass::Output) {
            let local = module.new_local(ty, module.initializer(global));
            module.pass_decorations(global, local, holds_of_contents);
            outputs.push((global, local, ty));
            locals.insert(global, local);
        } else {
            let local = if takes(global) { global } else { module.duplicate(global) };
            module.update(local, |variable: &mut Variable| variable.class = StorageClass::Function);
            module.set_origin(local, Origin { location: None, ..module.origin(global) });
            retype(module, local);
            locals.insert(global, local);
        }
    }
    if locals.is_empty() {
        return;
    }
    for block in function.blocks.values_mut() {
        for &id in &block.body {
            if !module.is_debug(id) {
                module.map_args(id, |arg| locals.get(&arg).copied().unwrap_or(arg));
            }
            if module
                .view(id)
                .is_some_and(|AccessChain { base }| module.storage_class(base) != module.storage_class(id))
            {
                retype(module, id);
            }
        }
        if module.op(block.terminator).is_return() {
            let origin = module.origin(block.terminator).helper();
            for &(output, local, ty) in &outputs {
                let value = module.new_load(ty, local, origin);
                block.body.extend([value, module.new_store(output, value, origin)]);
            }
        }
    }
    function.declare_locals(module, globals.iter().filter_map(|global| locals.get(global).copied()));
}

fn retype(module: &mut Module, pointer: Id) {
    if let Some(pointee) = module.pointee(pointer) {
        let ty = module.pointer_type(StorageClass::Function, pointee);
        module.set_type(pointer, ty);
    }
}

/// Takes the variables that have moved into a function out of the globals, the interfaces and the debug information.
fn forget_globals(module: &mut Module, moved: &FxHashSet<Id>) {
    if moved.is_empty() {
        return;
    }
    module.retain(Section::Globals, |_, id| !moved.contains(&id));
    for entry in module.section(Section::EntryPoints).to_vec() {
        let kept = module.operands(entry).iter().filter(|operand| operand.id().is_none_or(|id| !moved.contains(&id)));
        module.set_operands(entry, &kept.copied().collect::<Vec<_>>());
    }
    blank_debug_references(module, |id| moved.contains(&id));
}
