//! Rules for floating-point arithmetic and GLSL.std.450. Only those under `--fast-math` may change a value.

use super::{Rewrite, Simplifier};
use crate::base::Id;
use crate::ir::views::{ExtInst, View};
use crate::listing::Operand;
use crate::meaning::{Flags, FloatRules};
use crate::spec::{Decoration, Glsl, Op};

pub(super) fn simplify(cx: &mut Simplifier, id: Id) -> Option<Rewrite> {
    exact(cx, id).or_else(|| is_loose(cx, id).then(|| fast(cx, id)).flatten())
}

/// Whether `value` is a constant with exactly `number` in every lane; the two zeros differ.
fn is(cx: &Simplifier, value: Id, number: f64) -> bool {
    cx.module.constant_value(value).is_some_and(|value| {
        (0..value.lanes.len()).all(|at| value.lane(at).float().is_some_and(|lane| lane.to_bits() == number.to_bits()))
    })
}

fn exact(cx: &mut Simplifier, id: Id) -> Option<Rewrite> {
    let op = cx.module.op(id);
    if op == Op::FNegate {
        return negate(cx, id);
    }
    let &[Operand::Id(a), Operand::Id(b)] = cx.module.operands(id) else { return None };
    let [x, y] = if matches!(op, Op::FAdd | Op::FMul) { cx.constant_last([a, b]) } else { [a, b] };
    // Where denormals must be flushed, even `x * 1` does something.
    let is_neutral = |number| !flushes_denormals(cx, id) && is(cx, y, number);
    let negated = |value| cx.made_by(value, Op::FNegate).map(|[inner]| inner);
    match (op, negated(x), negated(y)) {
        (Op::FAdd, ..) if is_neutral(-0.0) => Some(Rewrite::Value(x)),
        (Op::FSub, ..) if is_neutral(0.0) => Some(Rewrite::Value(x)),
        (Op::FMul | Op::FDiv | Op::VectorTimesScalar | Op::MatrixTimesScalar, ..) if is_neutral(1.0) => {
            Some(Rewrite::Value(x))
        }
        (Op::FAdd, _, Some(y)) => Some(Rewrite::of(Op::FSub, [x, y])),
        (Op::FAdd, Some(x), _) => Some(Rewrite::of(Op::FSub, [y, x])),
        (Op::FSub, _, Some(y)) => Some(Rewrite::of(Op::FAdd, [x, y])),
        (Op::FMul | Op::FDiv | Op::VectorTimesScalar | Op::Dot, Some(x), Some(y)) => Some(Rewrite::of(op, [x, y])),
        (Op::FMul | Op::FDiv | Op::VectorTimesScalar, Some(x), None) if cx.module.is_plain_constant(y) => {
            Some(Rewrite::of(op, [x, cx.fold(Op::FNegate, cx.module.type_of(y), [y])?]))
        }
        (Op::FMul, ..) => [[x, y], [y, x]]
            .into_iter()
            .find_map(|[v, s]| Some(Rewrite::of(Op::VectorTimesScalar, [v, cx.splatted(s)?]))),
        _ => None,
    }
}

fn negate(cx: &mut Simplifier, id: Id) -> Option<Rewrite> {
    let x = cx.operand(id);
    if let Some([inner]) = cx.made_by(x, Op::FNegate) {
        return (!flushes_denormals(cx, id)).then_some(Rewrite::Value(inner));
    }
    // The product takes the place of the negation, so nothing may have been said about either.
    let [factor, constant] = cx.constant_last(cx.made_by(x, Op::FMul)?);
    if rules_of(cx, id).contains(FloatRules::DIRECTED_ROUNDING)
        || cx.module.is_decorated(x)
        || cx.module.is_decorated(id)
        || !cx.has_one_use(x)
    {
        return None;
    }
    Some(Rewrite::of(Op::FMul, [factor, cx.fold(Op::FNegate, cx.module.type_of(constant), [constant])?]))
}

/// Whether `id` may be computed as if floats were real numbers.
fn is_loose(cx: &Simplifier, id: Id) -> bool {
    cx.facts.settings.fast_math
        && !rules_of(cx, id).contains(FloatRules::STRICT)
        && !cx.module.has_decoration(id, Decoration::NoContraction)
        && !cx.module.flags(id).contains(Flags::FAST_MATH)
}

fn flushes_denormals(cx: &Simplifier, id: Id) -> bool {
    rules_of(cx, id).contains(FloatRules::FLUSHES_DENORMALS)
}

fn rules_of(cx: &Simplifier, value: Id) -> FloatRules {
    let shape = cx.module.result_type(value).and_then(|ty| cx.module.shape(ty));
    cx.folder.floats.at(shape.map_or(0, |shape| shape.scalar.width()))
}

fn fast(cx: &mut Simplifier, id: Id) -> Option<Rewrite> {
    let (op, ty) = (cx.module.op(id), cx.module.type_of(id));
    let &[Operand::Id(a), Operand::Id(b)] = cx.module.operands(id) else { return None };
    let [x, y] = if matches!(op, Op::FAdd | Op::FMul) { cx.constant_last([a, b]) } else { [a, b] };
    let is_zero = |value| is(cx, value, 0.0) || is(cx, value, -0.0);
    match op {
        Op::FAdd | Op::FSub if is_zero(y) => Some(Rewrite::Value(x)),
        Op::FSub if x == y => Some(Rewrite::ZERO),
        Op::FSub if is_zero(x) => Some(Rewrite::of(Op::FNegate, [y])),
        Op::FMul | Op::VectorTimesScalar | Op::Dot if is_zero(x) || is_zero(y) => Some(Rewrite::ZERO),
        Op::FDiv if is_zero(x) => Some(Rewrite::ZERO),
        Op::FAdd | Op::FMul if is_loose(cx, x) => cx.gather_constants(id),
        Op::FDiv if cx.module.is_plain_constant(y) => {
            let one = cx.fold(Op::FDiv, ty, [y, y])?;
            Some(Rewrite::of(Op::FMul, [x, cx.fold(Op::FDiv, ty, [one, y])?]))
        }
        _ => None,
    }
}

pub(super) fn simplify_glsl(cx: &mut Simplifier, id: Id) -> Option<Rewrite> {
    use Glsl::*;
    let op = cx.module.glsl_op(id)?;
    let arg = |at: usize| cx.module.arg(id, ExtInst::LEN + at);
    let (x, is_loose) = (arg(0), is_loose(cx, id));
    let with_operand = |x: Id| {
        Rewrite::Inst(Op::ExtInst, cx.module.operands(id)[..ExtInst::LEN].iter().copied().chain([x.into()]).collect())
    };
    let is_whole = |value| matches!(cx.module.glsl_op(value), Some(Floor | Ceil | Trunc | Round | RoundEven));
    match op {
        SMin | SMax | UMin | UMax if x == arg(1) => Some(Rewrite::Value(x)),
        FMin | FMax | NMin | NMax if x == arg(1) && !flushes_denormals(cx, id) => Some(Rewrite::Value(x)),
        FAbs | SAbs | FSign | SSign if cx.module.glsl_op(x) == Some(op) => Some(Rewrite::Value(x)),
        Floor | Ceil | Trunc | Round | RoundEven if is_whole(x) => Some(Rewrite::Value(x)),
        FAbs | Length => cx.made_by(x, Op::FNegate).map(|[inner]| with_operand(inner)),
        FClamp | NClamp | SClamp | UClamp => {
            let is_repeated = cx.module.glsl_op(x) == Some(op)
                && cx.module.rest::<ExtInst>(x)[1..] == cx.module.rest::<ExtInst>(id)[1..];
            is_repeated.then_some(Rewrite::Value(x))
        }
        FMix if is_loose && is(cx, arg(2), 0.0) => Some(Rewrite::Value(x)),
        FMix if is_loose && is(cx, arg(2), 1.0) => Some(Rewrite::Value(arg(1))),
        Pow if is_loose && is(cx, arg(1), 1.0) => Some(Rewrite::Value(x)),
        Pow if is_loose && is(cx, arg(1), 2.0) => Some(Rewrite::of(Op::FMul, [x, x])),
        Normalize if is_loose && cx.module.glsl_op(x) == Some(Normalize) => Some(Rewrite::Value(x)),
        _ => None,
    }
}
