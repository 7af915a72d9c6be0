//! Switching maximal reconvergence on and off.

use rustc_hash::FxHashSet;

use crate::analysis::{CallGraph, undeclared_joins};
use crate::base::{Diagnostic, Handle, Id};
use crate::edit::{add_extension, remove_extension};
use crate::ir::views::{BranchConditional, Mode, View};
use crate::ir::{Function, Module};
use crate::spec::{Capability, Effects, ExecutionMode, Op, Section};

const RECONVERGENCE_EXTENSION: &str = "SPV_KHR_maximal_reconvergence";

/// The entry point that `id` makes reconverge maximally.
fn reconverging(module: &Module, id: Id) -> Option<Id> {
    let Mode { function, mode } = module.view(id)?;
    (mode == ExecutionMode::MaximallyReconvergesKHR).then_some(function)
}

pub fn add_maximal_reconvergence(module: &mut Module) -> Result<bool, Diagnostic> {
    if !module.has_capability(Capability::Shader) {
        return Err(Diagnostic::error("maximal reconvergence needs the capability Shader"));
    }
    let modes = module.section(Section::ExecutionModes).iter();
    let mut done: FxHashSet<Id> = modes.filter_map(|&mode| reconverging(module, mode)).collect();
    let lacking: Vec<Id> = module.entry_functions().filter(|&function| done.insert(function)).collect();
    refuse_obstacles(module, &lacking)?;
    for &function in &lacking {
        module.declare(
            Op::ExecutionMode,
            None,
            &Mode { function, mode: ExecutionMode::MaximallyReconvergesKHR }.operands(),
        );
        add_extension(module, RECONVERGENCE_EXTENSION);
    }
    Ok(!lacking.is_empty())
}

/// A ray-tracing call may go on with other neighbours than it had, so nothing can reconverge around it. The mode
/// also forbids a conditional branch with one target, and a join that no construct declares.
fn refuse_obstacles(module: &Module, roots: &[Id]) -> Result<(), Diagnostic> {
    let graph = CallGraph::new(module);
    let (reached, _) = graph.callees_first(roots.iter().filter_map(|&root| graph.function(root)));
    let functions = || reached.iter().map(|at| &module.functions[at.index()]);
    let join = functions().flat_map(|function| undeclared_joins(module, function)).next();
    for id in functions().flat_map(Function::insts) {
        let obstacle = match module.op(id) {
            _ if join == Some(id) => "a join outside a merge block",
            _ if module.view(id).is_some_and(|BranchConditional { yes, no, .. }| yes == no) => {
                "a branch with the same target twice"
            }
            op if op.effects().contains(Effects::REPACKS) => op.name(),
            _ => continue,
        };
        let message = format!("an entry point that uses {obstacle} cannot reconverge maximally");
        return Err(Diagnostic::error(message).at(module.place(id)));
    }
    Ok(())
}

pub fn remove_maximal_reconvergence(module: &mut Module) -> bool {
    module.retain(Section::ExecutionModes, |module, mode| reconverging(module, mode).is_none())
        | remove_extension(module, RECONVERGENCE_EXTENSION)
}
