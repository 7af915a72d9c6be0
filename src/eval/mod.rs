//! What an operation computes, on bits.
//!
//! The constant folder and the interpreter share this module, so they cannot disagree. A result has the same bits on
//! every host: basic float operations are rounded to nearest even, the others are computed by `libm` in `f64` and
//! rounded once, denormals are kept, and arithmetic gives only one NaN.
//!
//! Operands are never trusted to be well typed: shapes that do not fit the operation are [`NoValue::NotModelled`].

mod float;
mod format;
mod integer;
mod linear;
mod pack;
mod pair;
mod precision;
#[cfg(test)]
mod tests;
mod value;

use smallvec::SmallVec;

use crate::spec::{Glsl, Op};
pub use format::FloatFormat;
pub use pair::evaluate_pair;
pub use precision::Precision;
pub use value::{Lane, Scalar, Shape, Value};

/// An opcode, or an instruction of GLSL.std.450.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    Core(Op),
    Glsl(Glsl),
}

/// Why an operation gave no result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoValue {
    /// The specification leaves the result open for these operands.
    Undefined,
    /// The operation is not one of this module's, or not for these shapes.
    NotModelled,
}

/// The result of `operation`, of the shape `result`. It is [`NoValue::Undefined`] if any lane is.
///
/// `args` are the id operands alone. A scalar operand of an integer dot product is a packed vector of four bytes.
pub fn evaluate(operation: Operation, result: Shape, args: &[Value]) -> Result<Value, NoValue> {
    let value = match operation.whole_function() {
        Some(function) => function(operation, result, args)?,
        None => lane_by_lane(operation, result, args)?,
    };
    require(value.shape == result && value.lanes.len() == result.lane_count())?;
    Ok(value)
}

/// One lane of the result of an operation that [is lanewise](Operation::is_lanewise), from that lane of each operand.
pub fn evaluate_lane(operation: Operation, result: Scalar, args: &[Lane]) -> Result<u64, NoValue> {
    let bits = match (operation, args) {
        (Operation::Core(Op::Select), &[condition, a, b]) => Ok(if condition.bits != 0 { a.bits } else { b.bits }),
        (_, [Lane { scalar: Scalar::Float(format), .. }, ..]) => float::lane(operation, result, *format, args),
        _ => integer::lane(operation, result, args),
    };
    Ok(bits? & result.mask())
}

type WholeFunction = fn(Operation, Shape, &[Value]) -> Result<Value, NoValue>;

impl Operation {
    /// Whether each lane of the result depends only on that lane of the operands, a scalar standing for all lanes.
    /// Operations that are not modelled count as lanewise.
    pub fn is_lanewise(self) -> bool {
        self.whole_function().is_none()
    }

    fn whole_function(self) -> Option<WholeFunction> {
        use {Glsl::*, Op::*};
        match self {
            Self::Core(Dot | VectorTimesMatrix | MatrixTimesVector | MatrixTimesMatrix | OuterProduct)
            | Self::Glsl(Determinant | MatrixInverse | Length | Distance | Cross | Normalize)
            | Self::Glsl(FaceForward | Reflect | Refract) => Some(linear::evaluate),
            Self::Core(Transpose) => Some(linear::transpose),
            Self::Core(Any | All) => Some(integer::reduce),
            Self::Core(SDot | UDot | SUDot | SDotAccSat | UDotAccSat | SUDotAccSat) => Some(integer::dot),
            Self::Core(Bitcast) | Self::Glsl(PackDouble2x32 | UnpackDouble2x32) => Some(pack::bitcast),
            Self::Glsl(PackSnorm4x8 | PackUnorm4x8 | PackSnorm2x16 | PackUnorm2x16 | PackHalf2x16) => Some(pack::pack),
            Self::Glsl(UnpackSnorm4x8 | UnpackUnorm4x8 | UnpackSnorm2x16 | UnpackUnorm2x16 | UnpackHalf2x16) => {
                Some(pack::unpack)
            }
            _ => None,
        }
    }
}

fn lane_by_lane(operation: Operation, result: Shape, args: &[Value]) -> Result<Value, NoValue> {
    let count = result.lane_count();
    require(args.iter().any(|arg| arg.lanes.len() == count))?;
    require(args.iter().all(|arg| arg.lanes.len() == count || arg.lanes.len() == 1))?;
    let lane = |index| {
        let operands: SmallVec<[Lane; 4]> = args.iter().map(|arg| arg.lane(index)).collect();
        evaluate_lane(operation, result.scalar, &operands)
    };
    Ok(Value { shape: result, lanes: (0..count).map(lane).collect::<Result<_, _>>()? })
}

fn require(well_shaped: bool) -> Result<(), NoValue> {
    if well_shaped { Ok(()) } else { Err(NoValue::NotModelled) }
}

fn undefined_if(condition: bool) -> Result<(), NoValue> {
    if condition { Err(NoValue::Undefined) } else { Ok(()) }
}
