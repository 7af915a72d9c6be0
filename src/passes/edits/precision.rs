//! Permitting low precision, and taking that permission up with 16-bit floats.

use super::capabilities::add_capability;
use super::decorations::remove_decorations;
use super::pointers::{Bypassed, rewrite_bodies};
use crate::base::{Id, Scratch};
use crate::ir::{Module, Type};
use crate::listing::Operand::Word;
use crate::listing::Operands;
use crate::spec::{Capability, Decoration, Effects, Glsl, Op, OpClass};

/// Decorates each operation on 32-bit floats with `RelaxedPrecision`.
pub fn relax_float_ops(module: &mut Module) -> bool {
    module.edit_functions(|module, function| {
        let mut changed = false;
        for id in function.insts() {
            if can_relax(module, id) && !module.has_decoration(id, Decoration::RelaxedPrecision) {
                module.decorate(id, Decoration::RelaxedPrecision, &[]);
                changed = true;
            }
        }
        changed
    })
}

fn can_relax(module: &Module, id: Id) -> bool {
    let is_float = |value| {
        module.result_type(value).is_some_and(|ty| match module.decode_type(ty) {
            Type::Matrix { column, .. } => is_single(module, column),
            _ => is_single(module, ty),
        })
    };
    match module.op(id) {
        Op::Bitcast => false,
        Op::Load | Op::Phi | Op::Select => is_float(id),
        Op::ExtInst => module.glsl_op(id).is_some() && is_float(id),
        op => match op.class() {
            OpClass::RelationalAndLogical => module.operands(id).ids().any(is_float),
            OpClass::Arithmetic | OpClass::Composite | OpClass::Conversion => is_float(id),
            OpClass::Derivative | OpClass::Image => is_float(id),
            _ => false,
        },
    }
}

/// Whether `ty` is a scalar or a vector of 32-bit floats.
fn is_single(module: &Module, ty: Id) -> bool {
    module.decode_type(module.lanes_of(ty).0) == Type::Float { width: 32, encoding: None }
}

/// Computes the relaxed operations on scalars and vectors in 16 bits, and removes every `RelaxedPrecision`. Memory,
/// phis and calls keep their types, so values are converted where they meet those.
pub fn convert_relaxed_to_half(module: &mut Module) -> bool {
    let (mut narrowing, mut bypassed) = (Narrowing::default(), Bypassed::default());
    let converted = module.edit_functions(|module, function| {
        let mut changed = false;
        rewrite_bodies(module, function, |module, id, before| {
            if can_narrow(module, id) {
                narrowing.narrow(module, id, before);
                changed = true;
            }
        });
        function.body().filter(|&id| narrowing.halves.contains(id)).for_each(|id| bypassed.add(id));
        bypassed.sweep(module, function);
        changed
    });
    if converted {
        add_capability(module, Capability::Float16);
    }
    converted | remove_decorations(module, |_, _, kind| kind == Decoration::RelaxedPrecision)
}

fn can_narrow(module: &Module, id: Id) -> bool {
    let op = module.op(id);
    let has_half_form = match module.glsl_op(id) {
        Some(glsl) => Effects::of_glsl(glsl) == Effects::NONE && !is_packing(glsl),
        None if matches!(op, Op::ConvertSToF | Op::ConvertUToF) => true,
        None => matches!(op.class(), OpClass::Arithmetic | OpClass::Composite | OpClass::RelationalAndLogical),
    };
    let types = || module.operands(id).ids().chain([id]).filter_map(|value| module.result_type(value));
    let is_simple = |ty| {
        is_single(module, ty) || matches!(module.decode_type(module.lanes_of(ty).0), Type::Bool | Type::Int { .. })
    };
    module.has_decoration(id, Decoration::RelaxedPrecision)
        && has_half_form
        && !module.has_meaningful_decoration(id)
        && types().all(is_simple)
        && types().any(|ty| is_single(module, ty))
}

/// These are defined on 32-bit floats alone.
fn is_packing(glsl: Glsl) -> bool {
    (Glsl::PackSnorm4x8.word()..=Glsl::UnpackDouble2x32.word()).contains(&glsl.word())
}

#[derive(Default)]
struct Narrowing {
    /// For each 32-bit value that is now a widening, the 16-bit value that it widens.
    halves: Scratch<Id>,
}

impl Narrowing {
    fn narrow(&mut self, module: &mut Module, id: Id, before: &mut Vec<Id>) {
        let mut operands = module.operands(id).to_vec();
        for operand in &mut operands {
            if let Some(arg) = operand.id()
                && let Some(ty) = half_type(module, arg)
            {
                let convert = || *before.push_mut(module.add(Op::FConvert, Some(ty), &[arg.into()], module.origin(id)));
                *operand = self.halves.get(arg).unwrap_or_else(convert).into();
            }
        }
        let Some(ty) = half_type(module, id) else { return module.set_operands(id, &operands) };
        let half = module.add(module.op(id), Some(ty), &operands, module.origin(id));
        module.pass_restrictions(id, half);
        module.rewrite(id, Op::FConvert, &[half.into()]);
        before.push(half);
        self.halves.insert(id, half);
    }
}

/// The 16-bit counterpart of the type of `value`, if that is made of 32-bit floats.
fn half_type(module: &mut Module, value: Id) -> Option<Id> {
    let (_, len) = module.lanes_of(module.result_type(value).filter(|&ty| is_single(module, ty))?);
    let half = module.intern(Op::TypeFloat, None, &[Word(16)]);
    Some(module.vector_type(half, len))
}
