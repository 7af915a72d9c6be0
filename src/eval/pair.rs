//! Lanewise operations with two results.

use super::operation::{NoValue, Operation, require};
use super::value::{Lane, Scalar, Shape, Value};
use crate::spec::{Glsl, Op};

impl Operation {
    /// Whether it is one of [`evaluate_pair`]'s.
    pub fn gives_pair(self) -> bool {
        matches!(
            self,
            Self::Core(Op::IAddCarry | Op::ISubBorrow | Op::UMulExtended | Op::SMulExtended)
                | Self::Glsl(Glsl::Modf | Glsl::ModfStruct | Glsl::Frexp | Glsl::FrexpStruct)
        )
    }
}

/// The two members of the struct that `operation` gives. For `Modf` and `Frexp`, the second is what they store, and
/// the pointer is not among `args`.
pub fn evaluate_pair(operation: Operation, results: [Shape; 2], args: &[Value]) -> Result<[Value; 2], NoValue> {
    let count = results[0].lane_count();
    require(results[1].lane_count() == count && args.iter().all(|arg| arg.lanes.len() == count))?;
    let mut values = results.map(|shape| Value::new(shape, []));
    for i in 0..count {
        let pair = match (operation, args) {
            (Operation::Core(op), [a, b]) => wide_arithmetic(op, a.lane(i), b.lane(i))?,
            (Operation::Glsl(function), [x]) => split_float(function, x.lane(i))?,
            _ => return Err(NoValue::NotModelled),
        };
        for (value, bits) in values.iter_mut().zip(pair) {
            value.lanes.push(bits & value.shape.scalar.mask());
        }
    }
    Ok(values)
}

fn wide_arithmetic(op: Op, a: Lane, b: Lane) -> Result<[u64; 2], NoValue> {
    let (x, y) = (u128::from(a.bits), u128::from(b.bits));
    let wide = match op {
        Op::IAddCarry => x + y,
        Op::ISubBorrow => return Ok([a.bits.wrapping_sub(b.bits), (x < y).into()]),
        Op::UMulExtended => x * y,
        Op::SMulExtended => (i128::from(a.signed()) * i128::from(b.signed())).cast_unsigned(),
        _ => return Err(NoValue::NotModelled),
    };
    Ok([wide as u64, (wide >> a.scalar.width().min(64)) as u64])
}

fn split_float(function: Glsl, lane: Lane) -> Result<[u64; 2], NoValue> {
    let Scalar::Float(format) = lane.scalar else { return Err(NoValue::NotModelled) };
    let x = format.decode(lane.bits);
    match function {
        Glsl::Modf | Glsl::ModfStruct => Ok(<[f64; 2]>::from(libm::modf(x)).map(|part| format.encode(part))),
        Glsl::Frexp | Glsl::FrexpStruct => {
            NoValue::Poison.when(!x.is_finite())?;
            let (significand, exponent) = libm::frexp(x);
            Ok([format.encode(significand), i64::from(exponent).cast_unsigned()])
        }
        _ => Err(NoValue::NotModelled),
    }
}
