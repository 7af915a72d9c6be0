//! What decorations and execution modes add to an operation.

use std::num::FpCategory;

use super::format::FloatFormat;
use super::operation::{NoValue, Operation};
use super::rounding::Rounding;
use super::value::{Lane, Scalar};
use crate::spec::{Glsl, Op};

bitflags::bitflags! {
    /// What an instruction promises of its operands and its result.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Promises: u8 {
        const NO_SIGNED_WRAP = 1;
        const NO_UNSIGNED_WRAP = 1 << 1;
        const NOT_NAN = 1 << 2;
        const NOT_INFINITE = 1 << 3;
    }
}

/// The default promises nothing, rounds to the nearest and keeps denormals.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Modifiers {
    pub promises: Promises,
    /// Of the result.
    pub rounding: Rounding,
    /// Whether a denormal result becomes zero. For `UnpackHalf2x16`, the halves do.
    pub flushes_denormals: bool,
}

impl Modifiers {
    /// What becomes of one lane that was computed from `args` without them.
    #[inline]
    pub(super) fn apply(self, operation: Operation, args: &[Lane], plain: Lane) -> Result<u64, NoValue> {
        if self == Self::default() {
            return Ok(plain.bits);
        }
        NoValue::UndefinedBehaviour.when(self.wraps(operation, args))?;
        let mut result = plain;
        if let Scalar::Float(format) = result.scalar {
            result.bits = self.rounding.redirect(operation, args, format, result.bits);
            if self.flushes_denormals && is_flushed(operation, format, result.bits) {
                result.bits &= format.sign_bit();
            }
        }
        NoValue::Poison.when(args.iter().chain([&result]).any(|&lane| self.excludes(lane)))?;
        Ok(result.bits)
    }

    /// Whether `lane` is a float that was promised not to occur.
    pub fn excludes(self, lane: Lane) -> bool {
        lane.float().is_some_and(|x| {
            x.is_nan() && self.promises.contains(Promises::NOT_NAN)
                || x.is_infinite() && self.promises.contains(Promises::NOT_INFINITE)
        })
    }

    fn wraps(self, operation: Operation, args: &[Lane]) -> bool {
        let (Operation::Core(op), Some(first)) = (operation, args.first()) else { return false };
        let all = i128::from(first.scalar.mask());
        let leaves = |range: std::ops::RangeInclusive<i128>, read: fn(Lane) -> i128| {
            unwrapped(op, args, read).is_some_and(|exact| !range.contains(&exact))
        };
        self.promises.contains(Promises::NO_SIGNED_WRAP) && leaves(!(all >> 1)..=all >> 1, |lane| lane.signed().into())
            || self.promises.contains(Promises::NO_UNSIGNED_WRAP) && leaves(0..=all, |lane| lane.bits.into())
    }
}

/// The result over the integers of an operation that can wrap. It saturates far outside every type.
fn unwrapped(op: Op, args: &[Lane], read: fn(Lane) -> i128) -> Option<i128> {
    Some(match (op, args) {
        (Op::IAdd, &[a, b]) => read(a) + read(b),
        (Op::ISub, &[a, b]) => read(a) - read(b),
        (Op::IMul, &[a, b]) => read(a).saturating_mul(read(b)),
        (Op::ShiftLeftLogical, &[a, amount]) => read(a).saturating_mul(1 << amount.bits.min(64)),
        (Op::SNegate, &[a]) => -read(a),
        _ => return None,
    })
}

fn is_flushed(operation: Operation, format: FloatFormat, bits: u64) -> bool {
    match operation {
        Operation::Core(Op::Bitcast | Op::Select | Op::Transpose) | Operation::Glsl(Glsl::PackDouble2x32) => false,
        Operation::Glsl(Glsl::UnpackHalf2x16) => {
            FloatFormat::Half.classify(FloatFormat::Half.encode(format.decode(bits))) == FpCategory::Subnormal
        }
        _ => format.classify(bits) == FpCategory::Subnormal,
    }
}
