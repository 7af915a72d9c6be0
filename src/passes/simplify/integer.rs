//! Rules for integer arithmetic and bit operations, which wrap at their width.

use super::{Rewrite, Simplifier, Simplify};
use crate::base::Id;
use crate::eval::Scalar;
use crate::spec::Op;

pub(super) fn simplify(cx: &mut Simplifier, id: Id) -> Option<Rewrite> {
    match cx.module.op(id) {
        Op::SNegate => negate(cx, id),
        Op::Not => cx.made_by(cx.operand(id), Op::Not).map(|[x]| Rewrite::Value(x)),
        Op::IAdd => add(cx, id).or_else(|| gather_offsets(cx, id)).or_else(|| factor_out(cx, id)),
        Op::ISub => subtract(cx, id)
            .or_else(|| find_remainder(cx, id))
            .or_else(|| gather_offsets(cx, id))
            .or_else(|| factor_out(cx, id)),
        Op::IMul => multiply(cx, id).or_else(|| cx.gather_constants(id)),
        Op::UDiv | Op::SDiv => divided_by_one(cx, id).map(Rewrite::Value).or_else(|| divide_quotient(cx, id)),
        Op::UMod | Op::SMod | Op::SRem => divided_by_one(cx, id).map(|_| Rewrite::ZERO).or_else(|| find_field(cx, id)),
        Op::ShiftLeftLogical | Op::ShiftRightLogical | Op::ShiftRightArithmetic => shift(cx, id),
        Op::BitwiseAnd => {
            let [shifted, mask] = cx.constant_last(cx.args(id));
            bitwise(cx, id)
                .or_else(|| mask_of_shift(cx, mask, shifted))
                .or_else(|| find_field(cx, id))
                .or_else(|| cx.gather_constants(id))
        }
        Op::BitwiseOr | Op::BitwiseXor => bitwise(cx, id).or_else(|| cx.gather_constants(id)),
        _ => None,
    }
}

/// A negation goes into the constant of its operand, or turns a difference round.
fn negate(cx: &mut Simplifier, id: Id) -> Option<Rewrite> {
    let x = cx.operand(id);
    if let Some([inner]) = cx.made_by(x, Op::SNegate) {
        return Some(Rewrite::Value(inner));
    }
    let op = Some(cx.module.op(x)).filter(|op| matches!(op, Op::IAdd | Op::ISub | Op::IMul) && cx.has_one_use(x))?;
    let [a, b] = cx.made_by(x, op)?;
    if op == Op::ISub {
        return Some(Rewrite::of(op, [b, a]));
    }
    let [other, constant] = cx.constant_last([a, b]);
    let negated = cx.fold(Op::SNegate, cx.module.type_of(id), [constant])?;
    Some(if op == Op::IMul { Rewrite::of(op, [other, negated]) } else { Rewrite::of(Op::ISub, [negated, other]) })
}

fn divided_by_one(cx: &Simplifier, id: Id) -> Option<Id> {
    let [dividend, divisor] = cx.args(id);
    (cx.splat(divisor)? == 1).then_some(dividend)
}

/// `(x / a) / b` is `x / (a * b)`, for unsigned constants whose product fits.
fn divide_quotient(cx: &mut Simplifier, id: Id) -> Option<Rewrite> {
    let [quotient, b] = cx.made_by(id, Op::UDiv)?;
    let [x, a] = cx.made_by(quotient, Op::UDiv)?;
    let ones = scalar_of(cx, id)?.mask();
    let product = cx.splat(a)?.checked_mul(cx.splat(b)?).filter(|product| (1..=ones).contains(product))?;
    Some(Rewrite::of(Op::UDiv, [x, cx.splat_constant(cx.module.type_of(id), product)?]))
}

/// `x - x / c * c` is `x % c`. Only with a constant is that no second division.
fn find_remainder(cx: &Simplifier, id: Id) -> Option<Rewrite> {
    let [x, product] = cx.args(id);
    let [quotient, factor] = cx.constant_last(cx.made_by(product, Op::IMul)?);
    let [dividend, divisor] = cx.made_by(quotient, Op::UDiv)?;
    let is_remainder = dividend == x && cx.splat(factor)? == cx.splat(divisor)?;
    (is_remainder && cx.has_one_use(product) && cx.module.type_of(quotient) == cx.module.type_of(id))
        .then(|| Rewrite::of(Op::UMod, [x, divisor]))
}

/// `a * c ± b * c` is `(a ± b) * c`, where nothing else needs the products.
fn factor_out(cx: &mut Simplifier, id: Id) -> Option<Rewrite> {
    let factors = |product| cx.made_by::<2>(product, Op::IMul).filter(|_| cx.has_one_use(product));
    let [left, right] = cx.args(id).map(factors);
    let ([p, q], [r, s]) = (left?, right?);
    let pairings = [[p, q, r, s], [p, q, s, r], [q, p, r, s], [q, p, s, r]];
    let [a, shared, b, _] = pairings.into_iter().find(|[_, first, _, second]| first == second)?;
    if cx.module.is_decorated(id) {
        return None;
    }
    Some(Rewrite::of(Op::IMul, [cx.emit(id, cx.module.op(id), cx.module.type_of(id), &[a.into(), b.into()]), shared]))
}

/// `(x >> offset) & (2^count - 1)` is a bit field, and so is `x / 2^offset % 2^count`.
fn find_field(cx: &mut Simplifier, id: Id) -> Option<Rewrite> {
    let exponent = |power: u64| power.is_power_of_two().then(|| u64::from(power.trailing_zeros()));
    let (shifted, count) = match (cx.module.op(id), cx.constant_last(cx.args(id)), cx.args(id)) {
        (Op::BitwiseAnd, [x, mask], _) => (x, exponent(cx.splat(mask)?.checked_add(1)?)?),
        (Op::UMod, _, [x, divisor]) => (x, exponent(cx.splat(divisor)?)?),
        _ => return None,
    };
    let (x, offset) = match (cx.made_by(shifted, Op::ShiftRightLogical), cx.made_by(shifted, Op::UDiv)) {
        (Some([x, amount]), _) => (x, cx.splat(amount)?),
        (_, Some([x, divisor])) => (x, exponent(cx.splat(divisor)?)?),
        _ => return None,
    };
    // Vulkan has the instruction for 32 bits alone, and a kernel not at all.
    let is_allowed = cx.facts.meaning.legality.is_structured && scalar_of(cx, id)?.width() == 32;
    let fits = offset.saturating_add(count) < 32 && cx.module.type_of(x) == cx.module.type_of(id);
    if !(is_allowed && fits && cx.has_one_use(shifted) && cx.mode == Simplify::All) {
        return None;
    }
    let [offset, count] = [offset, count].map(|bits| cx.module.uint_constant(bits as u32));
    Some(Rewrite::of(Op::BitFieldUExtract, [x, offset, count]))
}

fn scalar_of(cx: &Simplifier, value: Id) -> Option<Scalar> {
    Some(cx.module.shape(cx.module.type_of(value))?.scalar)
}

fn add(cx: &Simplifier, id: Id) -> Option<Rewrite> {
    let [a, b] = cx.args(id);
    [[a, b], [b, a]].into_iter().find_map(|[x, y]| match (cx.made_by(y, Op::ISub), cx.made_by(y, Op::SNegate)) {
        _ if cx.splat(y) == Some(0) => Some(Rewrite::Value(x)),
        (Some([minuend, subtrahend]), _) if subtrahend == x => Some(Rewrite::Value(minuend)),
        (_, Some([negated])) => Some(Rewrite::of(Op::ISub, [x, negated])),
        _ => None,
    })
}

fn subtract(cx: &Simplifier, id: Id) -> Option<Rewrite> {
    let [x, y] = cx.args(id);
    match (cx.made_by(x, Op::IAdd), cx.made_by(y, Op::SNegate)) {
        _ if x == y => Some(Rewrite::ZERO),
        _ if cx.splat(y) == Some(0) => Some(Rewrite::Value(x)),
        (Some([a, b]), _) if a == y || b == y => Some(Rewrite::Value(if a == y { b } else { a })),
        (_, Some([negated])) => Some(Rewrite::of(Op::IAdd, [x, negated])),
        _ => None,
    }
}

/// `value` as something plus or minus a constant.
fn as_offset(cx: &Simplifier, value: Id) -> Option<(Id, Op, Id)> {
    let op = cx.module.op(value);
    let [base, offset] =
        cx.made_by(value, Op::ISub).or_else(|| Some(cx.constant_last(cx.made_by(value, Op::IAdd)?)))?;
    cx.module.is_plain_constant(offset).then_some((base, op, offset))
}

/// `(x ± a) ± b` and `(a - x) ± b` are one step from `x`.
fn gather_offsets(cx: &mut Simplifier, id: Id) -> Option<Rewrite> {
    let (inner, outer_op, b) = as_offset(cx, id)?;
    if let Some([a, x]) = cx.made_by(inner, Op::ISub).filter(|&[a, _]| cx.module.is_plain_constant(a)) {
        return Some(Rewrite::of(Op::ISub, [cx.fold(outer_op, cx.module.type_of(id), [a, b])?, x]));
    }
    let (x, inner_op, a) = as_offset(cx, inner)?;
    let offset = cx.fold(if inner_op == outer_op { Op::IAdd } else { Op::ISub }, cx.module.type_of(id), [a, b])?;
    Some(Rewrite::of(inner_op, [x, offset]))
}

fn multiply(cx: &Simplifier, id: Id) -> Option<Rewrite> {
    let [x, factor] = cx.constant_last(cx.args(id));
    match cx.splat(factor)? {
        0 => Some(Rewrite::ZERO),
        1 => Some(Rewrite::Value(x)),
        bits => (bits == scalar_of(cx, id)?.mask()).then(|| Rewrite::of(Op::SNegate, [x])),
    }
}

fn shift(cx: &mut Simplifier, id: Id) -> Option<Rewrite> {
    let (op, [x, amount]) = (cx.module.op(id), cx.args(id));
    if cx.splat(amount) == Some(0) || cx.splat(x) == Some(0) {
        return Some(Rewrite::Value(x));
    }
    // Two shifts are one, as long as that one is defined.
    let [inner, first] = cx.made_by(x, op)?;
    let total = cx
        .splat(first)?
        .checked_add(cx.splat(amount)?)
        .filter(|&total| scalar_of(cx, id).is_some_and(|of| total < of.width().into()))?;
    Some(Rewrite::of(op, [inner, cx.splat_constant(cx.module.type_of(amount), total)?]))
}

fn bitwise(cx: &Simplifier, id: Id) -> Option<Rewrite> {
    let (op, [x, y]) = (cx.module.op(id), cx.constant_last(cx.args(id)));
    if x == y {
        return Some(if op == Op::BitwiseXor { Rewrite::ZERO } else { Rewrite::Value(x) });
    }
    let (bits, ones) = (cx.splat(y)?, scalar_of(cx, id)?.mask());
    match op {
        Op::BitwiseAnd if bits == 0 => Some(Rewrite::ZERO),
        Op::BitwiseAnd if bits == ones => Some(Rewrite::Value(x)),
        Op::BitwiseAnd if has_all_set(cx, x, bits) => Some(Rewrite::Splat(bits)),
        Op::BitwiseOr if bits == ones => Some(Rewrite::Splat(ones)),
        Op::BitwiseXor if bits == ones => Some(Rewrite::of(Op::Not, [x])),
        _ => (bits == 0).then_some(Rewrite::Value(x)),
    }
}

/// Whether `value` is something with at least these `bits` put in.
fn has_all_set(cx: &Simplifier, value: Id, bits: u64) -> bool {
    let set = cx.made_by(value, Op::BitwiseOr).and_then(|operands| cx.splat(cx.constant_last(operands)[1]));
    set.is_some_and(|set| set & bits == bits)
}

/// `mask & (x << n)` is 0 when the shift clears every bit of the mask, and `x << n` when the mask keeps every bit that
/// the shift can leave; likewise for a logical `>>`.
fn mask_of_shift(cx: &Simplifier, mask: Id, shifted: Id) -> Option<Rewrite> {
    let op = cx.module.op(shifted);
    let [_, amount] =
        cx.made_by(shifted, Op::ShiftLeftLogical).or_else(|| cx.made_by(shifted, Op::ShiftRightLogical))?;
    // The amount may be narrower or wider than the value, so each is read at its own width.
    let (masks, amounts) = (cx.module.constant_value(mask)?, cx.module.constant_value(amount)?);
    let (ones, width) = (masks.shape.scalar.mask(), masks.shape.scalar.width());
    if !matches!(width, 8 | 16 | 32 | 64) || amounts.lanes.iter().any(|&n| n >= width.into()) {
        return None;
    }
    let may_be_set =
        amounts.lanes.iter().map(|n| if op == Op::ShiftLeftLogical { ones << n & ones } else { ones >> n });
    let mut lanes = masks.lanes.iter().zip(may_be_set);
    if lanes.clone().all(|(mask, bits)| mask & bits == 0) {
        Some(Rewrite::ZERO)
    } else {
        lanes.all(|(mask, bits)| mask & bits == bits).then_some(Rewrite::Value(shifted))
    }
}
