//! Computing an instruction at compile time, where every implementation may give that result.

use smallvec::SmallVec;

use super::Facts;
use crate::base::Id;
use crate::eval::{self, Operation, Precision, Scalar, Value};
use crate::ir::Module;
use crate::listing::Operands;
use crate::spec::{Decoration, ExecutionMode, Op, OpClass, Section};

/// What the entry points ask of floating-point arithmetic. A function may be reached from any of them.
#[derive(Clone, Copy, Debug, Default)]
pub struct FloatModes {
    pub rounds_to_zero: bool,
    pub flushes_denormals: bool,
    /// Whether the module says anywhere how exact its results must be, which overrules `--fast-math`.
    pub is_strict: bool,
}

impl FloatModes {
    pub fn new(module: &Module) -> Self {
        use ExecutionMode::*;
        let mut modes = Self::default();
        for mode in module
            .section(Section::ExecutionModes)
            .iter()
            .filter_map(|&id| ExecutionMode::from_word(module.word(id, 1)))
        {
            modes.rounds_to_zero |= matches!(mode, RoundingModeRTZ | RoundingModeRTPINTEL | RoundingModeRTNINTEL);
            modes.flushes_denormals |= mode == DenormFlushToZero;
            modes.is_strict |= matches!(mode, SignedZeroInfNanPreserve | FPFastMathDefault | ContractionOff);
        }
        let is_invariant = |id| module.decorations(id).any(|found| found.kind == Decoration::Invariant);
        modes.is_strict |= module.globals().iter().any(|&id| is_invariant(id));
        modes
    }
}

/// The operation that `id` applies and its operands, if it is one that can be computed.
#[inline]
pub fn operation(module: &Module, id: Id) -> Option<(Operation, impl Iterator<Item = Id> + Clone)> {
    let op = module.op(id);
    let (operation, skipped) = match op.class() {
        OpClass::Arithmetic | OpClass::Bit | OpClass::RelationalAndLogical | OpClass::Conversion => {
            (Operation::Core(op), 0)
        }
        _ if op == Op::Transpose => (Operation::Core(op), 0),
        _ => (Operation::Glsl(module.glsl_op(id)?), 2),
    };
    Some((operation, module.operands(id)[skipped..].ids()))
}

/// The result of `id`, given the operands that `value_of` knows.
pub fn evaluate(module: &Module, facts: &Facts, id: Id, value_of: impl Fn(Id) -> Option<Value>) -> Option<Value> {
    let (operation, args) = operation(module, id)?;
    let args: SmallVec<[Value; 3]> = args.map(value_of).collect::<Option<_>>()?;
    if module.has_meaningful_decoration(id) {
        return None;
    }
    compute(module, facts, operation, module.result_type(id)?, &args)
}

pub fn compute(module: &Module, facts: &Facts, operation: Operation, ty: Id, args: &[Value]) -> Option<Value> {
    let shape = module.shape(ty).filter(|_| facts.legality.allows_computing(module, ty))?;
    let result = eval::evaluate(operation, shape, args).ok()?;
    let may_round = matches!(shape.scalar, Scalar::Float(_)) && operation.precision() != Precision::Exact;
    // A device may flush a denormal, and assume that there is no NaN or infinity.
    let is_portable = |value: &Value| !(value.has_nan() || value.has_denormal() || value.has_infinity());
    (args.iter().all(is_portable) && is_portable(&result) && !(may_round && facts.floats.rounds_to_zero))
        .then_some(result)
}

/// The constant that `id` computes from constant operands.
#[inline]
pub fn constant(module: &mut Module, facts: &Facts, id: Id) -> Option<Id> {
    if !operation(module, id)?.1.all(|arg| module.is_plain_constant(arg)) {
        return None;
    }
    let value = evaluate(module, facts, id, |arg| module.constant_value(arg))?;
    Some(module.constant(module.type_of(id), &value))
}

/// The bits of the scalar `id`, given those of the scalars that `bits_of` knows.
pub fn scalar(module: &Module, facts: &Facts, id: Id, bits_of: impl Fn(Id) -> Option<u64>) -> Option<u64> {
    let value_of = |arg| match bits_of(arg) {
        Some(bits) => Some(Value::new(module.shape(module.result_type(arg)?)?, [bits])),
        None => module.constant_value(arg),
    };
    evaluate(module, facts, id, value_of).filter(|value| value.lanes.len() == 1).map(|value| value.lanes[0])
}
