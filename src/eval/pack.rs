//! Operations that cut bits into lanes of another width. The first lane takes the lowest bits.

use super::format::FloatFormat;
use super::operation::{NoValue, Operation, require};
use super::value::{Lane, Scalar, Shape, Value};
use crate::spec::Glsl;

pub(super) fn bitcast(_: Operation, result: Shape, args: &[Value]) -> Result<Value, NoValue> {
    let [value] = args else { return Err(NoValue::NotModelled) };
    let (from, to) = (value.shape.scalar.width() as usize, result.scalar.width() as usize);
    require(from > 0 && to > 0 && (from.is_multiple_of(to) || to.is_multiple_of(from)))?;
    require(value.lanes.len() * from == result.lane_count().saturating_mul(to))?;
    Ok(if to >= from {
        let join = |parts: &[u64]| parts.iter().enumerate().fold(0, |bits, (i, part)| bits | part << (i * from));
        Value::new(result, value.lanes.chunks(to / from).map(join))
    } else {
        Value::new(result, value.lanes.iter().flat_map(|bits| (0..from / to).map(move |i| bits >> (i * to))))
    })
}

/// How a float is stored in a field of a word.
#[derive(Clone, Copy)]
enum Field {
    Signed,
    Unsigned,
    Half,
}

/// The kind of the fields of a packed word, and their shape.
fn fields(operation: Operation) -> (Field, Shape) {
    let (field, count) = match operation {
        Operation::Glsl(Glsl::PackSnorm4x8 | Glsl::UnpackSnorm4x8) => (Field::Signed, 4),
        Operation::Glsl(Glsl::PackUnorm4x8 | Glsl::UnpackUnorm4x8) => (Field::Unsigned, 4),
        Operation::Glsl(Glsl::PackSnorm2x16 | Glsl::UnpackSnorm2x16) => (Field::Signed, 2),
        Operation::Glsl(Glsl::PackUnorm2x16 | Glsl::UnpackUnorm2x16) => (Field::Unsigned, 2),
        _ => (Field::Half, 2),
    };
    (field, Shape::vector(Scalar::Int { width: 32 / count }, count))
}

pub(super) fn pack(operation: Operation, result: Shape, args: &[Value]) -> Result<Value, NoValue> {
    let [vector] = args else { return Err(NoValue::NotModelled) };
    let (field, shape) = fields(operation);
    let max = shape.scalar.mask();
    let encode = |lane: Lane| {
        let x = lane.float().ok_or(NoValue::NotModelled)?;
        let (low, scale) = match field {
            Field::Half => return Ok(FloatFormat::Half.encode(x)),
            Field::Signed => (-1.0, max >> 1),
            Field::Unsigned => (0.0, max),
        };
        NoValue::Undefined.when(x.is_nan())?;
        Ok(libm::roundeven(x.clamp(low, 1.0) * scale as f64) as i64 as u64 & max)
    };
    let lanes = (0..vector.lanes.len()).map(|i| encode(vector.lane(i))).collect::<Result<_, _>>()?;
    bitcast(operation, result, &[Value { shape, lanes }])
}

pub(super) fn unpack(operation: Operation, result: Shape, args: &[Value]) -> Result<Value, NoValue> {
    let Scalar::Float(format) = result.scalar else { return Err(NoValue::NotModelled) };
    let (field, shape) = fields(operation);
    let (parts, max) = (bitcast(operation, shape, args)?, shape.scalar.mask());
    let decode = |lane: Lane| match field {
        Field::Half => FloatFormat::Half.decode(lane.bits),
        Field::Signed => (lane.signed() as f64 / (max >> 1) as f64).max(-1.0),
        Field::Unsigned => lane.bits as f64 / max as f64,
    };
    Ok(Value::new(result, (0..parts.lanes.len()).map(|i| format.encode(decode(parts.lane(i))))))
}
