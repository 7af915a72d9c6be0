//! What an operation computes, on bits.
//!
//! The constant folder and the interpreter share this module, so they cannot disagree. A result has the same bits on
//! every host: basic float operations are rounded to nearest even, the others are computed by `libm` in `f64` and
//! rounded once, denormals are kept, and arithmetic gives only one NaN.
//!
//! An operation is total but for its [precondition](Operation::precondition). An instruction's [`Modifiers`] change its
//! rounding and add promises, and [`propagate`] says what becomes of operands that are undefined or poison.
//!
//! Operands are never trusted to be well typed: shapes that do not fit the operation are [`NoValue::NotModelled`].

mod float;
mod format;
mod integer;
mod linear;
mod modifiers;
mod operation;
mod pack;
mod pair;
mod poison;
mod precision;
mod precondition;
mod rounding;
#[cfg(test)]
mod tests;
mod value;

use smallvec::SmallVec;

use crate::spec::{Glsl, Op};
pub use format::FloatFormat;
pub use modifiers::{Modifiers, Promises};
use operation::require;
pub use operation::{NoValue, Operation};
pub use pair::evaluate_pair;
pub use poison::{Indefinite, MaybeLane, propagate};
pub use precision::Precision;
pub use rounding::Rounding;
pub use value::{Lane, Scalar, Shape, Value};

/// The result of `operation` without modifiers, of the shape `result`. It has no value if any lane has none.
///
/// `args` are the id operands alone. A scalar operand of an integer dot product is a packed vector of four bytes.
pub fn evaluate(operation: Operation, result: Shape, args: &[Value]) -> Result<Value, NoValue> {
    Modifiers::default().evaluate(operation, result, args)
}

impl Modifiers {
    /// Like [`evaluate`], under these modifiers.
    pub fn evaluate(self, operation: Operation, result: Shape, args: &[Value]) -> Result<Value, NoValue> {
        let Some(function) = operation.whole_function() else { return self.lane_by_lane(operation, result, args) };
        let mut value = function(operation, result, args)?;
        require(value.shape == result && value.lanes.len() == result.lane_count())?;
        if self != Self::default() {
            NoValue::Poison.when(args.iter().flat_map(Value::each_lane).any(|lane| self.excludes(lane)))?;
            self.apply_to_whole(operation, args, &mut value)?;
        }
        Ok(value)
    }

    /// One lane of the result of an operation that [is lanewise](Operation::is_lanewise), from that lane of each operand.
    #[inline]
    pub fn evaluate_lane(self, operation: Operation, result: Scalar, args: &[Lane]) -> Result<u64, NoValue> {
        if let Some((precondition, otherwise)) = operation.precondition() {
            otherwise.when(!precondition.holds(result, args).ok_or(NoValue::NotModelled)?)?;
        }
        let bits = match (operation, args) {
            (Operation::Core(Op::Select), &[condition, yes, no]) => (if condition.bits != 0 { yes } else { no }).bits,
            (_, [Lane { scalar: Scalar::Float(format), .. }, ..]) => float::lane(operation, result, *format, args)?,
            _ => integer::lane(operation, result, args)?,
        };
        self.apply(operation, args, Lane { scalar: result, bits: bits & result.mask() })
    }

    fn lane_by_lane(self, operation: Operation, result: Shape, args: &[Value]) -> Result<Value, NoValue> {
        let count = result.lane_count();
        require(args.iter().any(|arg| arg.lanes.len() == count))?;
        require(args.iter().all(|arg| arg.lanes.len() == count || arg.lanes.len() == 1))?;
        let lane = |index| {
            let operands: SmallVec<[Lane; 4]> = args.iter().map(|arg| arg.lane(index)).collect();
            self.evaluate_lane(operation, result.scalar, &operands)
        };
        Ok(Value { shape: result, lanes: (0..count).map(lane).collect::<Result<_, _>>()? })
    }

    /// Of the operations that mix lanes, only the outer product is bound to a direction of rounding.
    fn apply_to_whole(self, operation: Operation, args: &[Value], value: &mut Value) -> Result<(), NoValue> {
        for index in 0..value.lanes.len() {
            value.lanes[index] = match (operation, args) {
                (Operation::Core(Op::OuterProduct), [column, row]) if column.shape.columns == 1 => {
                    let rows = column.lanes.len();
                    let factors = [column.lane(index % rows), row.lane(index / rows)];
                    self.apply(Operation::Core(Op::FMul), &factors, value.lane(index))?
                }
                _ => self.apply(operation, &[], value.lane(index))?,
            };
        }
        Ok(())
    }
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
