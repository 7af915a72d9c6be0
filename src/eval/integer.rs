//! Operations on integers and booleans. The caller has tested the precondition, and cuts a lane to its width.

use super::operation::{NoValue, Operation, require};
use super::value::{Lane, Scalar, Shape, Value, low_bits};
use crate::spec::{Glsl, Op};

pub(super) fn lane(operation: Operation, result: Scalar, args: &[Lane]) -> Result<u64, NoValue> {
    match (operation, args) {
        (Operation::Core(op), &[a]) => unary(op, result, a),
        (Operation::Core(op), &[a, b]) => binary(op, a, b),
        (Operation::Core(op), _) => bit_field(op, args),
        (Operation::Glsl(function), _) => glsl(function, args),
    }
}

fn unary(op: Op, result: Scalar, a: Lane) -> Result<u64, NoValue> {
    Ok(match (op, result) {
        (Op::SNegate, _) => a.bits.wrapping_neg(),
        (Op::Not | Op::LogicalNot, _) => !a.bits,
        (Op::BitReverse, _) => a.bits.reverse_bits() >> (64 - a.scalar.width().clamp(1, 64)),
        (Op::BitCount, _) => a.bits.count_ones().into(),
        (Op::UConvert, _) => a.bits,
        (Op::SConvert, _) => a.signed().cast_unsigned(),
        (Op::SatConvertSToU, _) => a.signed().max(0).cast_unsigned().min(result.mask()),
        (Op::SatConvertUToS, _) => a.bits.min(result.mask() >> 1),
        (Op::ConvertSToF, Scalar::Float(format)) => format.encode_integer(a.signed().into()),
        (Op::ConvertUToF, Scalar::Float(format)) => format.encode_integer(a.bits.into()),
        _ => return Err(NoValue::NotModelled),
    })
}

fn binary(op: Op, a: Lane, b: Lane) -> Result<u64, NoValue> {
    let (x, y) = (a.bits, b.bits);
    Ok(match op {
        Op::IAdd => x.wrapping_add(y),
        Op::ISub => x.wrapping_sub(y),
        Op::IMul => x.wrapping_mul(y),
        Op::UDiv => x / y,
        Op::UMod => x % y,
        Op::SDiv | Op::SRem | Op::SMod => signed_division(op, a.signed(), b.signed()).cast_unsigned(),
        Op::ShiftLeftLogical => x << y,
        Op::ShiftRightLogical => x >> y,
        Op::ShiftRightArithmetic => (a.signed() >> y).cast_unsigned(),
        Op::BitwiseAnd | Op::LogicalAnd => x & y,
        Op::BitwiseOr | Op::LogicalOr => x | y,
        Op::BitwiseXor => x ^ y,
        Op::IEqual | Op::LogicalEqual => (x == y).into(),
        Op::INotEqual | Op::LogicalNotEqual => (x != y).into(),
        Op::ULessThan => (x < y).into(),
        Op::ULessThanEqual => (x <= y).into(),
        Op::UGreaterThan => (x > y).into(),
        Op::UGreaterThanEqual => (x >= y).into(),
        Op::SLessThan => (a.signed() < b.signed()).into(),
        Op::SLessThanEqual => (a.signed() <= b.signed()).into(),
        Op::SGreaterThan => (a.signed() > b.signed()).into(),
        Op::SGreaterThanEqual => (a.signed() >= b.signed()).into(),
        _ => return Err(NoValue::NotModelled),
    })
}

fn signed_division(op: Op, x: i64, y: i64) -> i64 {
    let remainder = x % y;
    match op {
        Op::SDiv => x / y,
        Op::SMod if remainder != 0 && (remainder < 0) != (y < 0) => remainder + y,
        _ => remainder,
    }
}

fn bit_field(op: Op, args: &[Lane]) -> Result<u64, NoValue> {
    let (base, offset, count) = match (op, args) {
        (Op::BitFieldInsert, &[base, _, offset, count])
        | (Op::BitFieldSExtract | Op::BitFieldUExtract, &[base, offset, count]) => (base, offset.bits, count.bits),
        _ => return Err(NoValue::NotModelled),
    };
    let width = count as u32;
    let mask = low_bits(width);
    Ok(match op {
        Op::BitFieldInsert if count == 0 => base.bits,
        Op::BitFieldInsert => base.bits & !(mask << offset) | (args[1].bits & mask) << offset,
        _ if count == 0 => 0,
        Op::BitFieldUExtract => base.bits >> offset & mask,
        _ => Lane { scalar: Scalar::Int { width }, bits: base.bits >> offset & mask }.signed().cast_unsigned(),
    })
}

fn glsl(function: Glsl, args: &[Lane]) -> Result<u64, NoValue> {
    let highest_bit = |bits: u64| bits.checked_ilog2().map_or(u64::MAX, u64::from);
    Ok(match (function, args) {
        (Glsl::SAbs, &[a]) => a.signed().unsigned_abs(),
        (Glsl::SSign, &[a]) => a.signed().signum().cast_unsigned(),
        (Glsl::FindILsb, &[a]) => highest_bit(a.bits & a.bits.wrapping_neg()),
        (Glsl::FindUMsb, &[a]) => highest_bit(a.bits),
        (Glsl::FindSMsb, &[a]) => highest_bit(a.signed().max(!a.signed()).cast_unsigned()),
        (Glsl::UMin, &[a, b]) => a.bits.min(b.bits),
        (Glsl::UMax, &[a, b]) => a.bits.max(b.bits),
        (Glsl::SMin, &[a, b]) => a.signed().min(b.signed()).cast_unsigned(),
        (Glsl::SMax, &[a, b]) => a.signed().max(b.signed()).cast_unsigned(),
        (Glsl::UClamp, &[x, low, high]) => x.bits.max(low.bits).min(high.bits),
        (Glsl::SClamp, &[x, low, high]) => x.signed().max(low.signed()).min(high.signed()).cast_unsigned(),
        _ => return Err(NoValue::NotModelled),
    })
}

/// `OpAny` and `OpAll`.
pub(super) fn reduce(operation: Operation, result: Shape, args: &[Value]) -> Result<Value, NoValue> {
    let [vector] = args else { return Err(NoValue::NotModelled) };
    let holds =
        if operation == Operation::Core(Op::Any) { vector.lanes.contains(&1) } else { !vector.lanes.contains(&0) };
    Ok(Value::new(result, [holds.into()]))
}

/// The integer dot products.
pub(super) fn dot(operation: Operation, result: Shape, args: &[Value]) -> Result<Value, NoValue> {
    let (signed, accumulates) = match operation {
        Operation::Core(op @ (Op::SDot | Op::SDotAccSat)) => ([true, true], op == Op::SDotAccSat),
        Operation::Core(op @ (Op::SUDot | Op::SUDotAccSat)) => ([true, false], op == Op::SUDotAccSat),
        _ => ([false, false], operation == Operation::Core(Op::UDotAccSat)),
    };
    require(args.len() == 2 + usize::from(accumulates) && args.iter().all(|arg| !arg.lanes.is_empty()))?;
    let (a, b) = (unpacked(&args[0]), unpacked(&args[1]));
    require(a.lanes.len() == b.lanes.len())?;
    let number = |lane: Lane, signed| if signed { i128::from(lane.signed()) } else { i128::from(lane.bits) };
    let factors = (0..a.lanes.len()).map(|i| (number(a.lane(i), signed[0]), number(b.lane(i), signed[1])));
    if !accumulates {
        return Ok(Value::new(result, [factors.fold(0u64, |sum, (x, y)| sum.wrapping_add(x.wrapping_mul(y) as u64))]));
    }

    // Only the last addition saturates. An overflow before it, in any order of summing, gives poison.
    let mask = i128::from(result.scalar.mask());
    let (min, max) = if signed[0] { (!(mask >> 1), mask >> 1) } else { (0, mask) };
    let (mut below, mut above) = (0i128, 0i128);
    for product in factors.map(|(x, y)| x.saturating_mul(y)) {
        (below, above) = (below.saturating_add(product.min(0)), above.saturating_add(product.max(0)));
    }
    NoValue::Poison.when(below < min || above > max)?;
    Ok(Value::new(result, [(below + above + number(args[2].lane(0), signed[0])).clamp(min, max) as u64]))
}

fn unpacked(value: &Value) -> Value {
    match value.lanes[..] {
        [word] => Value::new(Shape::vector(Scalar::Int { width: 8 }, 4), (0..4).map(|byte| word >> (8 * byte))),
        _ => value.clone(),
    }
}
