//! What legalizing cannot leave where it is, and the error if it stays.

use super::interlocks::is_interlock;
use super::interpolation::has_untraced_interpolant;
use super::offsets::VariableOffset;
use super::resources::{Obstacle, find_obstacle};
use crate::base::{Diagnostic, Id};
use crate::ir::views::Name;
use crate::ir::{Function, Module};
use crate::listing::Operands;
use crate::meaning::Meaning;
use crate::spec::{Section, StorageClass};

/// Whether `function` has code that may be legal only once it is part of its caller.
pub fn needs_caller(module: &Module, meaning: &Meaning, function: &Function) -> bool {
    function.body().any(|id| {
        is_interlock(module.op(id))
            || has_untraced_interpolant(module, id)
            || VariableOffset::of(module, id).is_some()
            || module.operands(id).ids().any(|arg| is_opaque_private(module, meaning, arg))
    })
}

fn is_opaque_private(module: &Module, meaning: &Meaning, pointer: Id) -> bool {
    module.storage_class(pointer) == Some(StorageClass::Private)
        && module.pointee(pointer).is_some_and(|ty| meaning.legality.is_opaque(module, ty))
}

/// Fails if a resource is still held in a variable, or chosen as a value.
pub fn check(module: &Module) -> Result<(), Diagnostic> {
    let meaning = Meaning::new(module);
    let mut bodies = module.functions.iter().filter(|function| function.has_body());
    let local = bodies.find_map(|function| find_obstacle(module, &meaning, function));
    let private =
        || module.globals().iter().find(|&&id| module.op(id).is_variable() && is_opaque_private(module, &meaning, id));
    let Some((holder, obstacle)) = local.or_else(|| Some((*private()?, Obstacle::SharedBetweenFunctions))) else {
        return Ok(());
    };
    let kind = match module.storage_class(holder).filter(|_| module.op(holder).is_variable()) {
        Some(StorageClass::Private) => "private variable",
        Some(_) => "local variable",
        None => "value",
    };
    let message = format!("the {kind} {} still holds an opaque type: {obstacle}", describe(module, holder));
    Err(Diagnostic::error(message).at(module.place(holder)).with_help(obstacle.help()))
}

/// With the name that the source gave it, since the id of a binary says little.
pub(super) fn describe(module: &Module, variable: Id) -> String {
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
