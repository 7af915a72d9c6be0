//! A vector whose lanes are each made by the same scalar operation is made by that operation on vectors.

use smallvec::SmallVec;

use super::{Rewrite, Simplifier};
use crate::base::Id;
use crate::ir::views::{ExtInst, View};
use crate::listing::{Operand, Operands};
use crate::spec::{Glsl, Op};

pub(super) fn vectorize(cx: &mut Simplifier, id: Id) -> Option<Rewrite> {
    let module = &*cx.module;
    let count = module.value_lanes(id)?.count;
    if module.op(id) != Op::CompositeConstruct
        || module.operands(id).len() != count as usize
        || count > 4
        || module.is_decorated(id)
    {
        return None;
    }
    let lanes: SmallVec<[Id; 4]> = module.operands(id).ids().collect();
    let (op, model) = (module.op(lanes[0]), module.operands(lanes[0]));
    let head = if op == Op::ExtInst { ExtInst::LEN } else { 0 };
    let is_alike = |&lane: &Id| {
        let operands = module.operands(lane);
        module.op(lane) == op
            && operands.len() == model.len()
            && operands[..head] == model[..head]
            && operands[head..]
                .ids()
                .map(|arg| module.result_type(arg))
                .eq(model[head..].ids().map(|arg| module.result_type(arg)))
            && !module.is_decorated(lane)
            && cx.has_one_use(lane)
            && cx.tables.defined_in.get(lane) == Some(cx.block)
    };
    let is_scalar = |arg| {
        module
            .value_lanes(arg)
            .is_some_and(|of| of.count == 1 && cx.facts.meaning.legality.allows_computing(module, of.component))
    };
    if !takes_vectors(op, module.glsl_op(lanes[0]))
        || !lanes.iter().all(is_alike)
        || !model[head..].ids().all(is_scalar)
    {
        return None;
    }
    let column = |at: usize| lanes.iter().map(|&lane| module.operands(lane)[at]).collect::<SmallVec<[Operand; 4]>>();
    let columns: SmallVec<[_; 3]> = (head..model.len()).map(column).collect();
    // Each operand that is not constant takes a construct, and together they must be fewer than the lanes.
    let constructs = columns.iter().filter(|column| !column.ids().all(|arg| module.is_plain_constant(arg))).count();
    if constructs >= lanes.len() {
        return None;
    }
    let mut operands = SmallVec::from_slice(&model[..head]);
    for column in columns {
        let ty = cx.module.vector_type(cx.module.type_of(column[0].id()?), count);
        operands.push(cx.emit(id, Op::CompositeConstruct, ty, &column).into());
    }
    Some(Rewrite::Inst(op, operands))
}

/// Whether the operation takes a vector for each of its scalars, and computes each lane as it would the scalar.
fn takes_vectors(op: Op, glsl: Option<Glsl>) -> bool {
    use {Glsl::*, Op::*};
    matches!(op, FAdd | FSub | FMul | FDiv | FNegate | IAdd | ISub | IMul | SNegate | Not | Select | Bitcast)
        || matches!(
            op,
            BitwiseAnd | BitwiseOr | BitwiseXor | ShiftLeftLogical | ShiftRightLogical | ShiftRightArithmetic
        )
        || matches!(op, ConvertSToF | ConvertUToF | ConvertFToS | ConvertFToU | SConvert | UConvert | FConvert)
        || matches!(glsl, Some(FAbs | Floor | Ceil | Fract | Sqrt | Exp | Exp2 | Log2 | Pow | Sin | Cos | Fma | FMix))
        || matches!(glsl, Some(FMin | FMax | FClamp | SMin | SMax | UMin | UMax))
}
