//! What `--legalize-hlsl` needs beyond optimizing.
//!
//! HLSL passes resources around like values, and its compilers leave it to the optimizer to trace each use back to its
//! global. The other engines do the tracing. This mends what they uncover, and says what they could not.

use crate::base::{Diagnostic, Id};
use crate::ir::views::{Interpolate, Load, Name};
use crate::ir::{Function, Module};
use crate::listing::Operands;
use crate::meaning::{Content, Legality};
use crate::spec::{Capability, Op, Section};

pub fn run(module: &mut Module) -> bool {
    module.edit_functions(|module, function| {
        function
            .body()
            .fold(false, |changed, id| changed | follow_storage_class(module, id) | interpolate_at_variable(module, id))
    })
}

/// A chain through a pointer parameter has the parameter's storage class, and must get the argument's.
fn follow_storage_class(module: &mut Module, id: Id) -> bool {
    if !module.op(id).is_access_chain() && module.op(id) != Op::CopyObject {
        return false;
    }
    let class = module.args(id).and_then(|[base]| module.storage_class(base));
    let class = class.filter(|&class| module.storage_class(id) != Some(class));
    let Some((class, pointee)) = class.zip(module.pointee(id)) else { return false };
    let ty = module.pointer_type(class, pointee);
    module.set_type(id, ty);
    true
}

/// HLSL interpolates a value, and SPIR-V the input that it was loaded from.
fn interpolate_at_variable(module: &mut Module, id: Id) -> bool {
    let load = module.view(id).and_then(|Interpolate { interpolant, .. }| module.view(interpolant));
    let Some(Load { pointer }) = load else { return false };
    module.update(id, |interpolate: &mut Interpolate| interpolate.interpolant = pointer);
    true
}

/// Fails if a local variable still holds an opaque type.
pub fn check(module: &Module) -> Result<(), Diagnostic> {
    let legality = Legality::new(module);
    let may_hold_pointers = module.has_capability(Capability::VariablePointersStorageBuffer);
    let is_opaque = |ty| {
        legality.content(module, ty) == Content::Handle && !(may_hold_pointers && module.op(ty) == Op::TypePointer)
    };
    for function in &module.functions {
        if let Some(variable) =
            function.variables(module).find(|&variable| module.pointee(variable).is_some_and(is_opaque))
        {
            let message = format!(
                "the local variable {} still holds an opaque type: {}",
                describe(module, variable),
                reason(module, function, variable)
            );
            let help = "each use of a texture, a sampler or a buffer must lead back to one global, whatever path the shader takes";
            return Err(Diagnostic::error(message).at(module.place(variable)).with_help(help));
        }
    }
    Ok(())
}

/// With the name that the source gave it, since the id of a binary says little.
fn describe(module: &Module, variable: Id) -> String {
    let names = module.section(Section::Names).iter();
    match names.copied().find(|&name| module.view(name) == Some(Name { target: variable })) {
        Some(name) => format!(
            "{} ({:?})",
            module.describe(variable),
            String::from_utf8_lossy(&module.rest::<Name>(name).split_string().0)
        ),
        None => module.describe(variable),
    }
}

fn reason(module: &Module, function: &Function, variable: Id) -> &'static str {
    let uses = || {
        function
            .body()
            .filter(|&id| !module.is_debug(id) && module.operands(id).ids().any(|arg| module.base_of(arg) == variable))
    };
    if uses().any(|id| module.op(id).is_access_chain() && !module.has_constant_path(id)) {
        "it is indexed by a value that is not constant"
    } else if uses().any(|id| module.op(id) == Op::FunctionCall) {
        "it is passed to a function that cannot be inlined"
    } else if uses().any(|id| module.op(id) == Op::Store) {
        "what it holds depends on a branch or a loop that is decided at run time"
    } else {
        "it is read but never set"
    }
}
