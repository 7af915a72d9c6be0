//! Permitting low precision.

use crate::base::{Diagnostic, Id};
use crate::ir::{Function, Module, Type};
use crate::listing::Operands;
use crate::spec::{Capability, Decoration, Op, OpClass};

/// Decorates each operation on 32-bit floats with `RelaxedPrecision`, which only shaders have.
pub fn relax_float_ops(module: &mut Module) -> Result<bool, Diagnostic> {
    let is_exact = |&id: &Id| can_relax(module, id) && !module.has_decoration(id, Decoration::RelaxedPrecision);
    let exact: Vec<Id> = module.functions.iter().flat_map(Function::insts).filter(is_exact).collect();
    if let Some(&first) = exact.first().filter(|_| !module.has_capability(Capability::Shader)) {
        let message = format!("this {} cannot be relaxed: that needs the capability Shader", module.op(first).name());
        return Err(Diagnostic::error(message).at(module.place(first)));
    }
    exact.iter().for_each(|&id| module.decorate(id, Decoration::RelaxedPrecision, &[]));
    Ok(!exact.is_empty())
}

fn can_relax(module: &Module, id: Id) -> bool {
    let is_float = |value| is_single(module, value);
    // The decoration lets an instruction cut its integer operands too.
    let takes_integer = || module.operands(id).ids().any(|arg| matches!(scalar_type(module, arg), Type::Int { .. }));
    match module.op(id) {
        Op::Bitcast => false,
        Op::Load | Op::Phi | Op::Select => is_float(id),
        Op::ExtInst => module.glsl_op(id).is_some() && is_float(id) && !takes_integer(),
        op => match op.class() {
            OpClass::RelationalAndLogical => module.operands(id).ids().any(is_float),
            OpClass::Arithmetic | OpClass::Conversion => is_float(id) && !takes_integer(),
            OpClass::Composite | OpClass::Derivative | OpClass::Image => is_float(id),
            _ => false,
        },
    }
}

/// Whether `value` is a scalar, vector or matrix of 32-bit floats.
pub(super) fn is_single(module: &Module, value: Id) -> bool {
    scalar_type(module, value) == Type::Float { width: 32, encoding: None }
}

/// The component type of a vector or a matrix; the type of any other value.
pub(super) fn scalar_type(module: &Module, value: Id) -> Type<'_> {
    let mut ty = module.value_type(value);
    while let Type::Matrix { column: part, .. } | Type::Vector { element: part, .. } = ty {
        ty = module.decode_type(part);
    }
    ty
}
