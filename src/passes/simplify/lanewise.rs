//! Chooses between one operation on vectors and like ones on their lanes, whichever takes fewer instructions.

use smallvec::SmallVec;

use super::trace::{LOOK_BACK, Path, extraction, trace};
use super::vector::lane_of;
use super::{Rewrite, Simplifier, Simplify};
use crate::base::Id;
use crate::ir::views::{ExtInst, View};
use crate::listing::{Operand, Operands};
use crate::meaning::Motion;
use crate::spec::{Glsl, Op};

/// A vector whose lanes are each made by the same scalar operation is made by that operation on vectors.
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

/// Lanes of one vector that are each extracted and converted alike are extracted from the converted vector.
pub(super) fn convert_together(cx: &mut Simplifier, id: Id) -> Option<Rewrite> {
    let (module, op, ty) = (&*cx.module, cx.module.op(id), cx.module.type_of(id));
    // The vector and the lane that `conversion` takes, if it is like `id` and the only use of the extract.
    let source = |conversion: Id| {
        let is_alike = module.op(conversion) == op && module.type_of(conversion) == ty;
        let extract = is_alike.then(|| module.resolve(cx.operand(conversion)))?;
        let is_spent = cx.has_one_use(extract) && !module.is_decorated(extract) && !module.is_decorated(conversion);
        lane_of(cx, extract).filter(|_| is_spent).map(|(vector, lane)| (module.resolve(vector), lane))
    };
    // Most casts only change the signedness, and go where their users ignore it.
    if cx.mode != Simplify::All || op == Op::Bitcast || !takes_vectors(op, None) {
        return None;
    }
    let (vector, lane) = source(id)?;
    let (from, to) = (module.value_lanes(vector)?, module.lanes(ty)?);
    let can_compute = |ty| module.shape(ty).is_some() && cx.facts.meaning.legality.allows_computing(module, ty);
    if to.count != 1 || from.count > 4 || !can_compute(ty) || !can_compute(from.component) {
        return None;
    }
    // The other lanes are converted before their turn, which may never come.
    if !cx.facts.meaning.may_move(module, id, Motion::Speculate) {
        return None;
    }
    let with_lane = |&other: &Id| source(other).filter(|&(of, _)| of == vector).map(|(_, lane)| (other, lane));
    let siblings: SmallVec<[(Id, u32); 4]> = cx.ahead.iter().take(LOOK_BACK).filter_map(with_lane).collect();
    // With every lane converted anyway, no new value is computed.
    if !(0..from.count).all(|wanted| wanted == lane || siblings.iter().any(|&(_, lane)| lane == wanted)) {
        return None;
    }
    let ty = cx.module.vector_type(ty, from.count);
    let converted = cx.emit(id, op, ty, &[vector.into()]);
    for (sibling, lane) in siblings {
        if cx.module.reformulate(sibling, Op::CompositeExtract, &[converted.into(), Operand::Word(lane)]) {
            cx.tables.add_uses(converted, 1);
        }
    }
    Some(extraction(converted, &[lane]))
}

/// A lane of an operation on vectors that were put together only for it is that operation on their scalars.
pub(super) fn scalarize(cx: &mut Simplifier, extract: Id, vector: Id, lane: u32) -> Option<Rewrite> {
    let (op, count) = (cx.module.op(vector), cx.module.value_lanes(vector)?.count);
    let is_put_together = |arg| {
        let is_spent = cx.module.op(arg) == Op::CompositeConstruct && cx.has_one_use(arg);
        (is_spent || cx.module.is_plain_constant(arg)) && cx.module.value_lanes(arg).is_some_and(|of| of.count == count)
    };
    let is_worthwhile = cx.mode == Simplify::All
        && takes_vectors(op, None)
        && cx.module.operands(vector).ids().all(is_put_together)
        && cx.tables.defined_in.get(vector) == Some(cx.block)
        && !cx.module.is_decorated(vector)
        && !cx.module.is_decorated(extract);
    if !is_worthwhile {
        return None;
    }
    let scalar = |arg| Some(trace(cx, arg, Path::from_slice(&[lane]))).filter(|(_, path)| path.is_empty());
    let scalars = cx.module.operands(vector).ids().map(|arg| scalar(arg).map(|(scalar, _)| scalar.into()));
    Some(Rewrite::Inst(op, scalars.collect::<Option<_>>()?))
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
