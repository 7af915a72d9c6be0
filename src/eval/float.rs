//! Lanewise operations whose first operand is a float. The caller has tested the precondition.
//!
//! An `f64` has more than twice the precision of each narrower format, so a sum, product, quotient or square root
//! computed in it and then narrowed is correctly rounded.

use std::cmp::Ordering;
use std::f64::consts::PI;
use std::num::FpCategory;

use super::format::FloatFormat;
use super::operation::{NoValue, Operation};
use super::rounding::Unrounded;
use super::value::{Lane, Scalar};
use crate::spec::{Glsl, Op};

pub(super) fn lane(operation: Operation, result: Scalar, format: FloatFormat, args: &[Lane]) -> Result<u64, NoValue> {
    use Operation::{Core, Glsl as Ext};
    let number = |lane: Lane| format.decode(lane.bits);
    match (operation, args) {
        (Core(Op::FNegate), &[a]) => Ok(a.bits ^ format.sign_bit()),
        (Ext(Glsl::FAbs), &[a]) => Ok(a.bits & !format.sign_bit()),
        (Core(Op::FmaKHR) | Ext(Glsl::Fma), &[a, b, c]) => Ok(fused(format, number(a), number(b), number(c))),
        (Ext(Glsl::Ldexp), &[a, exponent]) => {
            Ok(format.encode(libm::ldexp(number(a), exponent.signed().clamp(-4096, 4096) as i32)))
        }
        (Core(op), &[a]) => core_unary(op, result, format, a.bits),
        (Core(op), &[a, b]) if result == Scalar::Bool => compare(op, number(a), number(b)).map(u64::from),
        (Core(op), &[a, b]) => arithmetic(op, number(a), number(b)).map(|x| format.encode(x)),
        (Ext(function), &[a]) => glsl_unary(function, number(a)).map(|x| format.encode(x)),
        (Ext(function), &[a, b]) => glsl_binary(function, number(a), number(b)).map(|x| format.encode(x)),
        (Ext(function), &[a, b, c]) => {
            glsl_ternary(function, number(a), number(b), number(c)).map(|x| format.encode(x))
        }
        _ => Err(NoValue::NotModelled),
    }
}

fn core_unary(op: Op, result: Scalar, format: FloatFormat, bits: u64) -> Result<u64, NoValue> {
    let x = format.decode(bits);
    Ok(match (op, result) {
        (Op::IsNan, _) => x.is_nan().into(),
        (Op::IsInf, _) => x.is_infinite().into(),
        (Op::IsFinite, _) => x.is_finite().into(),
        (Op::IsNormal, _) => (format.classify(bits) == FpCategory::Normal).into(),
        (Op::SignBitSet, _) => (bits & format.sign_bit() != 0).into(),
        (Op::ConvertFToU | Op::ConvertFToS, _) => x as i128 as u64,
        (Op::FConvert, Scalar::Float(target)) => target.encode(x),
        (Op::QuantizeToF16, _) => {
            let half = FloatFormat::Half.encode(x);
            let is_tiny = FloatFormat::Half.classify(half) == FpCategory::Subnormal;
            format.encode(if is_tiny { 0f64.copysign(x) } else { FloatFormat::Half.decode(half) })
        }
        _ => return Err(NoValue::NotModelled),
    })
}

fn compare(op: Op, x: f64, y: f64) -> Result<bool, NoValue> {
    let unordered = x.is_nan() || y.is_nan();
    Ok(match op {
        Op::Ordered => !unordered,
        Op::Unordered => unordered,
        Op::FOrdEqual => x == y,
        Op::FOrdNotEqual | Op::LessOrGreater => !unordered && x != y,
        Op::FOrdLessThan => x < y,
        Op::FOrdLessThanEqual => x <= y,
        Op::FOrdGreaterThan => x > y,
        Op::FOrdGreaterThanEqual => x >= y,
        Op::FUnordEqual => unordered || x == y,
        Op::FUnordNotEqual => x != y,
        Op::FUnordLessThan => unordered || x < y,
        Op::FUnordLessThanEqual => unordered || x <= y,
        Op::FUnordGreaterThan => unordered || x > y,
        Op::FUnordGreaterThanEqual => unordered || x >= y,
        _ => return Err(NoValue::NotModelled),
    })
}

fn arithmetic(op: Op, x: f64, y: f64) -> Result<f64, NoValue> {
    Ok(match op {
        Op::FAdd => x + y,
        Op::FSub => x - y,
        Op::FMul | Op::VectorTimesScalar | Op::MatrixTimesScalar => x * y,
        Op::FDiv => x / y,
        Op::FRem | Op::FMod => match libm::fmod(x, y) {
            remainder if op == Op::FRem => remainder,
            0.0 => 0f64.copysign(y),
            remainder if (remainder < 0.0) != (y < 0.0) => remainder + y,
            remainder => remainder,
        },
        _ => return Err(NoValue::NotModelled),
    })
}

fn fused(format: FloatFormat, x: f64, y: f64, z: f64) -> u64 {
    if format == FloatFormat::Double {
        return format.encode(libm::fma(x, y, z));
    }
    // The product is exact.
    let sum = Unrounded::sum(x * y, z);
    format.encode_inexact(sum.nearest, sum.rest.partial_cmp(&0.0).unwrap_or(Ordering::Equal))
}

fn glsl_unary(function: Glsl, x: f64) -> Result<f64, NoValue> {
    Ok(match function {
        Glsl::Round | Glsl::RoundEven => libm::roundeven(x),
        Glsl::Trunc => libm::trunc(x),
        Glsl::Floor => libm::floor(x),
        Glsl::Ceil => libm::ceil(x),
        Glsl::Fract => x - libm::floor(x),
        Glsl::FSign if x.is_nan() => return Err(NoValue::Undefined),
        Glsl::FSign if x == 0.0 => 0.0,
        Glsl::FSign => x.signum(),
        Glsl::Radians => x * (PI / 180.0),
        Glsl::Degrees => x * (180.0 / PI),
        Glsl::Sin => libm::sin(x),
        Glsl::Cos => libm::cos(x),
        Glsl::Tan => libm::tan(x),
        Glsl::Asin => libm::asin(x),
        Glsl::Acos => libm::acos(x),
        Glsl::Atan => libm::atan(x),
        Glsl::Sinh => libm::sinh(x),
        Glsl::Cosh => libm::cosh(x),
        Glsl::Tanh => libm::tanh(x),
        Glsl::Asinh => libm::asinh(x),
        Glsl::Acosh => libm::acosh(x),
        Glsl::Atanh => libm::atanh(x),
        Glsl::Exp => libm::exp(x),
        Glsl::Exp2 => libm::exp2(x),
        Glsl::Log => libm::log(x),
        Glsl::Log2 => libm::log2(x),
        Glsl::Sqrt => libm::sqrt(x),
        Glsl::InverseSqrt => 1.0 / libm::sqrt(x),
        _ => return Err(NoValue::NotModelled),
    })
}

fn glsl_binary(function: Glsl, x: f64, y: f64) -> Result<f64, NoValue> {
    Ok(match function {
        Glsl::Atan2 => libm::atan2(x, y),
        Glsl::Pow => libm::pow(x, y),
        Glsl::FMin | Glsl::FMax if x.is_nan() || y.is_nan() => return Err(NoValue::Undefined),
        Glsl::FMin | Glsl::NMin => min(x, y),
        Glsl::FMax | Glsl::NMax => max(x, y),
        Glsl::Step if y < x => 0.0,
        Glsl::Step => 1.0,
        _ => return Err(NoValue::NotModelled),
    })
}

fn glsl_ternary(function: Glsl, x: f64, y: f64, z: f64) -> Result<f64, NoValue> {
    let has_nan = x.is_nan() || y.is_nan() || z.is_nan();
    Ok(match function {
        Glsl::FClamp if has_nan => return Err(NoValue::Undefined),
        Glsl::FClamp | Glsl::NClamp => min(max(x, y), z),
        Glsl::FMix => x * (1.0 - z) + y * z,
        Glsl::SmoothStep => {
            let t = (z - x) / (y - x);
            NoValue::Undefined.when(t.is_nan())?;
            let t = min(max(t, 0.0), 1.0);
            t * t * (3.0 - 2.0 * t)
        }
        _ => return Err(NoValue::NotModelled),
    })
}

/// Ignores a NaN, and puts -0 below +0, which `f64::min` leaves to the host.
fn min(x: f64, y: f64) -> f64 {
    if x.is_nan() || !y.is_nan() && y.total_cmp(&x).is_lt() { y } else { x }
}

fn max(x: f64, y: f64) -> f64 {
    -min(-x, -y)
}
