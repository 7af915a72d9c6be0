//! Where poison comes from, and what passes it on.
//!
//! Poison is not `OpUndef`, which is some value. Almost every instruction passes it from any operand to its result, and
//! branching on it is undefined behaviour. `OpSelect` and a phi pass on only that of the side that they take.

use smallvec::SmallVec;

use super::facts::Meaning;
use super::flags::Flags;
use crate::base::Id;
use crate::ir::views::SpecConstantOp;
use crate::ir::{Module, Type};
use crate::listing::Operands;
use crate::spec::{Effects, Op, OpClass};

/// How many instructions a question looks at. Past that, the answer is the cautious one.
const LOOK_BACK: usize = 16;

impl Meaning {
    /// Whether `value` is poison only where the scalar `witness` is too, so that what depends on the witness may come
    /// to depend on the value.
    pub fn is_poison_only_with(&self, module: &Module, value: Id, witness: Id) -> bool {
        let sources = sources_of(module, witness);
        self.has_poison_only_from(module, value, |source| sources.contains(&source))
    }

    /// Whether a branch on `value` is defined on any path. What the host has written is never poison.
    pub fn is_never_poison(&self, module: &Module, value: Id) -> bool {
        self.has_poison_only_from(module, value, |source| self.reads_constant_memory(module, source))
    }

    fn has_poison_only_from(&self, module: &Module, value: Id, is_source: impl Fn(Id) -> bool) -> bool {
        let mut pending = SmallVec::<[Id; 8]>::from_elem(value, 1);
        for _ in 0..LOOK_BACK {
            let Some(next) = pending.pop() else { return true };
            if is_source(next) {
                continue;
            }
            if self.may_make_poison(module, next) {
                return false;
            }
            pending.extend(module.operands(next).ids().filter(|&arg| module.result_type(arg).is_some()));
        }
        pending.is_empty()
    }

    /// Whether `id` may be poison although no operand is.
    fn may_make_poison(&self, module: &Module, id: Id) -> bool {
        let is_float = |value| {
            let component = module.value_lanes(value).map(|lanes| module.decode_type(lanes.component));
            !matches!(component, Some(Type::Bool | Type::Int { .. }))
        };
        match module.op(id) {
            Op::Undef => false,
            Op::SpecConstantOp => !module
                .view(id)
                .is_some_and(|SpecConstantOp { op }| op.effects() == Effects::PURE && op != Op::VectorShuffle),
            Op::Phi | Op::VectorShuffle => true,
            op if op.is_constant() => false,
            _ if module.flags(id).intersects(Flags::NO_OVERFLOW | Flags::FAST_MATH | Flags::SEMANTIC) => true,
            Op::ShiftLeftLogical | Op::ShiftRightLogical | Op::ShiftRightArithmetic => !shifts_within_width(module, id),
            _ if self.effects(module, id) != Effects::PURE => true,
            op if op.class() == OpClass::Composite || op == Op::Select => false,
            // Unless the module says otherwise, arithmetic may assume that it meets no NaN and no infinity.
            _ => module.operands(id).ids().chain([id]).filter(|&id| module.result_type(id).is_some()).any(is_float),
        }
    }
}

fn shifts_within_width(module: &Module, shift: Id) -> bool {
    let amounts = module.args(shift).and_then(|[_, amount]| module.constant_value(amount));
    let shape = module.result_type(shift).and_then(|ty| module.shape(ty));
    amounts.zip(shape).is_some_and(|(amounts, shape)| amounts.lanes.iter().all(|&n| n < shape.scalar.width().into()))
}

/// Some scalars whose poison is sure to reach `witness`.
fn sources_of(module: &Module, witness: Id) -> SmallVec<[Id; LOOK_BACK]> {
    let is_scalar = |&value: &Id| module.value_lanes(value).is_some_and(|lanes| lanes.count == 1);
    let mut sources: SmallVec<[Id; LOOK_BACK]> = [witness].into_iter().filter(is_scalar).collect();
    for at in 0..LOOK_BACK / 2 {
        let Some(&source) = sources.get(at) else { break };
        let op = module.op(source);
        if op != Op::Select && matches!(op.class(), OpClass::Arithmetic | OpClass::Bit | OpClass::RelationalAndLogical)
        {
            sources.extend(module.operands(source).ids().filter(is_scalar));
        }
    }
    sources
}
