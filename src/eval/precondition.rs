//! The operands for which a lanewise operation has a value, as data.
//!
//! The interpreter tests a [`Precondition`] on bits. A proof or an analysis of ranges can state the same one in its own
//! terms, and then take the operation as total.

use std::num::FpCategory;

use super::format::FloatFormat;
use super::operation::{NoValue, Operation};
use super::value::{Lane, Scalar};
use crate::spec::{Glsl, Op};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precondition {
    /// The second operand, unsigned, is less than the width of the first.
    ShiftInRange,
    /// The last two operands, an offset and a count, add up to at most the width of the first.
    FieldInRange,
    /// The second operand is not zero.
    NonZeroDivisor,
    /// The second operand is not zero, nor -1 while the first is the least of its type.
    SignedQuotientFits,
    /// The operand, rounded towards zero, is a value of the result's type.
    FitsInteger { is_signed: bool },
    /// The second operand is at most the third.
    BoundsInOrder { is_signed: bool },
    /// The operands lie where this function is defined over the reals.
    InDomain(Glsl),
}

impl Operation {
    /// What its operands must meet, and what comes of it if they do not.
    #[inline]
    pub fn precondition(self) -> Option<(Precondition, NoValue)> {
        use NoValue::{Poison, UndefinedBehaviour};
        use Precondition::*;
        use {Glsl::*, Op::*};
        Some(match self {
            Self::Core(UDiv | UMod) => (NonZeroDivisor, UndefinedBehaviour),
            Self::Core(SDiv | SRem | SMod) => (SignedQuotientFits, UndefinedBehaviour),
            Self::Core(ConvertFToU) => (FitsInteger { is_signed: false }, UndefinedBehaviour),
            Self::Core(ConvertFToS) => (FitsInteger { is_signed: true }, UndefinedBehaviour),
            Self::Core(ShiftLeftLogical | ShiftRightLogical | ShiftRightArithmetic) => (ShiftInRange, Poison),
            Self::Core(BitFieldInsert | BitFieldSExtract | BitFieldUExtract) => (FieldInRange, Poison),
            Self::Core(FRem | FMod) => (NonZeroDivisor, Poison),
            Self::Glsl(UClamp) => (BoundsInOrder { is_signed: false }, Poison),
            Self::Glsl(SClamp | FClamp | NClamp) => (BoundsInOrder { is_signed: true }, Poison),
            Self::Glsl(
                function @ (Asin | Acos | Acosh | Atanh | Atan2 | Log | Log2 | Sqrt | InverseSqrt | Pow | SmoothStep
                | Ldexp),
            ) => (InDomain(function), Poison),
            _ => return None,
        })
    }
}

impl Precondition {
    /// Whether it holds of one lane of each operand. `None` if the operands do not fit it.
    pub fn holds(self, result: Scalar, args: &[Lane]) -> Option<bool> {
        Some(match (self, args) {
            (Self::ShiftInRange, [value, amount]) => amount.bits < value.scalar.width().into(),
            (Self::FieldInRange, [base, .., offset, count]) => {
                offset.bits.saturating_add(count.bits) <= base.scalar.width().into()
            }
            (Self::NonZeroDivisor, [_, divisor]) => divisor.bits != 0 && divisor.float() != Some(0.0),
            (Self::SignedQuotientFits, [dividend, divisor]) => {
                let is_least = dividend.bits == (dividend.scalar.mask() >> 1) + 1;
                divisor.signed() != 0 && !(divisor.signed() == -1 && is_least)
            }
            (Self::FitsInteger { is_signed }, [value]) => {
                let (x, all) = (value.float()?, i128::from(result.mask()));
                let range = if is_signed { !(all >> 1)..=all >> 1 } else { 0..=all };
                !x.is_nan() && range.contains(&(x as i128))
            }
            (Self::BoundsInOrder { is_signed }, [_, low, high]) => match low.float().zip(high.float()) {
                Some((low, high)) => low <= high || low.is_nan() || high.is_nan(),
                None if is_signed => low.signed() <= high.signed(),
                None => low.bits <= high.bits,
            },
            (Self::InDomain(function), _) => !is_outside_domain(function, args)?,
            _ => return None,
        })
    }
}

/// A NaN lies outside no domain: it gives a NaN.
fn is_outside_domain(function: Glsl, args: &[Lane]) -> Option<bool> {
    let operand = |index: usize| args.get(index)?.float();
    let x = operand(0)?;
    Some(match function {
        Glsl::Asin | Glsl::Acos => x.abs() > 1.0,
        Glsl::Acosh => x < 1.0,
        Glsl::Atanh => x.abs() >= 1.0,
        Glsl::Log | Glsl::Log2 | Glsl::InverseSqrt => x <= 0.0,
        Glsl::Sqrt => x < 0.0,
        Glsl::Atan2 => x == 0.0 && operand(1)? == 0.0,
        Glsl::Pow => x < 0.0 || x == 0.0 && operand(1)? <= 0.0,
        Glsl::SmoothStep => x >= operand(1)?,
        Glsl::Ldexp => {
            let Scalar::Float(format) = args[0].scalar else { return None };
            scaling_overflows(format, x, args.get(1)?.signed())
        }
        _ => return None,
    })
}

fn scaling_overflows(format: FloatFormat, x: f64, exponent: i64) -> bool {
    let largest = match format {
        FloatFormat::Half => 16,
        FloatFormat::BFloat | FloatFormat::Single => 128,
        FloatFormat::Double => 1024,
    };
    let scaled = format.encode(libm::ldexp(x, exponent.clamp(-4096, 4096) as i32));
    exponent > largest || x.is_finite() && format.classify(scaled) == FpCategory::Infinite
}
