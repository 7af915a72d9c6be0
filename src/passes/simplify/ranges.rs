//! Rules that follow from the bounds of scalar integers.

use super::{Rewrite, Simplifier};
use crate::base::Id;
use crate::ir::views::ExtInst;
use crate::listing::Operands;
use crate::spec::{Glsl, Op, OpClass};

pub(super) fn simplify(cx: &mut Simplifier, id: Id) -> Option<Rewrite> {
    let op = cx.module.op(id);
    let constant = |cx: &Simplifier| cx.bounds(id)?.single().map(Rewrite::Splat);
    // Two values that are both computed are seldom known well enough to repay the search.
    let has_constant =
        || cx.module.args::<2>(id).is_some_and(|args| args.into_iter().any(|arg| cx.module.op(arg) == Op::Constant));
    match op {
        Op::UDiv | Op::UMod | Op::ShiftRightLogical if !has_constant() => None,
        Op::UDiv => constant(cx).or_else(|| divide_product(cx, id)),
        Op::UMod => {
            let [x, divisor] = cx.args(id);
            let is_below = cx.bounds(x)?.max < cx.bounds(divisor)?.min;
            if is_below { Some(Rewrite::Value(x)) } else { constant(cx) }
        }
        Op::BitwiseAnd => {
            let [x, mask] = cx.constant_last(cx.args(id));
            let (mask, may_be_set) = (cx.module.scalar_bits(mask)?, cx.bounds(x)?.may_be_set);
            if may_be_set & mask == 0 {
                Some(Rewrite::ZERO)
            } else {
                (may_be_set & !mask == 0).then_some(Rewrite::Value(x))
            }
        }
        Op::ExtInst => {
            let picks_least = cx.module.glsl_op(id).filter(|op| matches!(op, Glsl::UMin | Glsl::UMax))? == Glsl::UMin;
            let mut operands = cx.module.rest::<ExtInst>(id).ids();
            let (a, b) = (operands.next()?, operands.next()?);
            let (of_a, of_b) = (cx.bounds(a)?, cx.bounds(b)?);
            let is_a_least = if of_a.max <= of_b.min { true } else { (of_b.max <= of_a.min).then_some(false)? };
            Some(Rewrite::Value(if is_a_least == picks_least { a } else { b }))
        }
        Op::ShiftRightLogical | Op::BitFieldUExtract | Op::CompositeExtract | Op::Load if cx.is_integer(id) => {
            let is_plain = op != Op::Load || cx.facts.meaning.accesses.plain_pointer(cx.module, id).is_some();
            if is_plain { constant(cx) } else { None }
        }
        _ if op.class() == OpClass::RelationalAndLogical
            && op != Op::Select
            && has_constant()
            && cx.is_integer(cx.operand(id)) =>
        {
            constant(cx)
        }
        _ => None,
    }
}

/// `(x * a) / b` is `x * (a / b)` where `b` divides `a` and the product does not wrap.
fn divide_product(cx: &mut Simplifier, id: Id) -> Option<Rewrite> {
    let [product, divisor] = cx.args(id);
    let [x, factor] = cx.constant_last(cx.made_by(product, Op::IMul)?);
    let (factor, divisor) = (cx.module.scalar_bits(factor)?, cx.module.scalar_bits(divisor)?);
    let ty = cx.module.type_of(id);
    let fits = cx.bounds(x)?.max.checked_mul(factor)? <= cx.module.shape(ty)?.scalar.mask();
    if !fits || factor.checked_rem(divisor) != Some(0) {
        return None;
    }
    Some(Rewrite::of(Op::IMul, [x, cx.splat_constant(ty, factor / divisor)?]))
}
