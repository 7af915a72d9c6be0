//! Passes by value what a function only reads.
//!
//! Compilers pass every argument as a pointer to a temporary. For a call that stays, that costs a variable and a store
//! at each site and a load at each use, and hides the value from the engines.

use rustc_hash::{FxHashMap, FxHashSet};

use super::plan::find_pinned;
use crate::analysis::CallGraph;
use crate::base::{Handle, Id};
use crate::edit::rewrite_bodies;
use crate::ir::views::{AccessChain, Call, FunctionHeader, Variable, View};
use crate::ir::{Function, Module, Origin};
use crate::listing::{Operand, Operands};
use crate::meaning::{Meaning, holds_of_contents};
use crate::spec::{Op, StorageClass};

/// Parameters, each as its function and its position.
type Parameters = FxHashSet<(Id, usize)>;

pub fn pass_by_value(module: &mut Module, meaning: &Meaning) -> bool {
    let mut params = module.functions.iter().flat_map(|function| &function.params);
    let takes_local = params.any(|&param| module.storage_class(param) == Some(StorageClass::Function));
    if !takes_local || !meaning.legality.has_logical_pointers {
        return false;
    }
    let graph = CallGraph::new(module);
    let is_pinned = find_pinned(module, &graph);
    let (order, recursion) = graph.callees_first(is_pinned.keys());
    let (shared, mut by_value) = (find_shared(module), Parameters::default());
    for at in order.into_iter().filter(|&at| recursion.is_none() && !is_pinned[at]) {
        let function = &module.functions[at.index()];
        let read = only_read(module, meaning, function, &by_value).into_iter().map(|position| (function.id, position));
        by_value.extend(read.filter(|parameter| !shared.contains(parameter)));
    }
    !by_value.is_empty()
        && module.edit_functions(|module, function| {
            load_arguments(module, function, &by_value);
            take_values(module, function, &by_value);
            true
        })
}

/// The parameters whose memory some call may also pass as another, through which it could change.
fn find_shared(module: &Module) -> Parameters {
    let mut shared = Parameters::default();
    for id in module.functions.iter().flat_map(Function::body) {
        let Some(Call { callee }) = module.view(id) else { continue };
        let arguments = module.rest::<Call>(id).ids().enumerate();
        let locals = arguments.filter(|&(_, argument)| module.storage_class(argument) == Some(StorageClass::Function));
        // The caller's own parameters may be one and the same.
        let identity = |pointer| Some(module.base_of(pointer)).filter(|&base| module.op(base) == Op::Variable);
        let mut counts: FxHashMap<Option<Id>, usize> = FxHashMap::default();
        let mut is_traced = true;
        for (_, argument) in locals.clone() {
            *counts.entry(identity(argument)).or_default() += 1;
            is_traced &= matches!(module.op(module.base_of(argument)), Op::Variable | Op::FunctionParameter);
        }
        let overlapping = locals.filter(|&(_, argument)| !is_traced || counts[&identity(argument)] > 1);
        shared.extend(overlapping.map(|(position, _)| (callee, position)));
    }
    shared
}

/// The positions of the pointers that `function` only loads from, where a value will do without a copy in memory.
fn only_read(module: &Module, meaning: &Meaning, function: &Function, by_value: &Parameters) -> Vec<usize> {
    let is_candidate = |&param: &Id| {
        module.storage_class(param) == Some(StorageClass::Function)
            && module.pointee(param).is_some_and(|ty| meaning.legality.allows_computing(module, ty))
            && module.decorations(param).all(|found| holds_of_contents(found.kind))
            && !meaning.accesses.is_ordered_memory(module, param)
    };
    let mut candidates: FxHashSet<Id> = function.params.iter().copied().filter(is_candidate).collect();
    for id in function.code().filter(|&id| !module.is_debug(id)) {
        for (position, arg) in module.operands(id).ids().enumerate() {
            let reads = || match module.view(id) {
                Some(Call { callee }) => position > 0 && by_value.contains(&(callee, position - 1)),
                None if module.view::<AccessChain>(id).is_some() => module.has_constant_path(id),
                None => module.op(id) == Op::Load && meaning.accesses.plain_pointer(module, id).is_some(),
            };
            if module.storage_class(arg) == Some(StorageClass::Function) && !reads() {
                candidates.remove(&module.base_of(arg));
            }
        }
    }
    let positions =
        function.params.iter().enumerate().filter(|(_, param)| function.has_body() && candidates.contains(param));
    positions.map(|(position, _)| position).collect()
}

fn load_arguments(module: &mut Module, function: &mut Function, by_value: &Parameters) {
    rewrite_bodies(module, function, |module, id, before| {
        let Some(Call { callee }) = module.view(id) else { return };
        let mut arguments = module.rest::<Call>(id).to_vec();
        for (_, argument) in
            arguments.iter_mut().enumerate().filter(|&(position, _)| by_value.contains(&(callee, position)))
        {
            if let Some((pointer, ty)) = argument.id().and_then(|pointer| Some((pointer, module.pointee(pointer)?))) {
                *argument = (*before.push_mut(module.new_load(ty, pointer, module.origin(id).helper()))).into();
            }
        }
        module.set_rest::<Call>(id, &arguments);
    });
}

/// Each pointer becomes a variable that holds the value, for `promote` to dissolve.
fn take_values(module: &mut Module, function: &mut Function, by_value: &Parameters) {
    let (mut variables, mut stores) = (Vec::new(), Vec::new());
    for (position, param) in function.params.iter_mut().enumerate() {
        let Some(ty) = module.pointee(*param).filter(|_| by_value.contains(&(function.id, position))) else { continue };
        let value = module.add(Op::FunctionParameter, Some(ty), &[], Origin::default());
        module.pass_decorations(*param, value, holds_of_contents);
        module.rewrite(*param, Op::Variable, &Variable { class: StorageClass::Function }.operands());
        module.set_origin(*param, Origin { location: None, ..module.origin(*param) });
        stores.push(module.new_store(*param, value, Origin::default()));
        variables.push(std::mem::replace(param, value));
    }
    if variables.is_empty() {
        return;
    }
    let types =
        [function.id].iter().chain(&function.params).map(|&id| module.type_of(id).into()).collect::<Vec<Operand>>();
    let signature = module.intern(Op::TypeFunction, None, &types);
    module.update(function.id, |header: &mut FunctionHeader| header.signature = signature);
    function.declare_locals(module, variables);
    function.start_with(module, stores);
}
