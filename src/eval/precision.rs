//! How closely Vulkan binds a device to the results computed here.

use super::operation::Operation;
use crate::spec::{Glsl, Op};

/// An operation's row in Vulkan's precision tables. Whatever the row, a device may flush denormals.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precision {
    /// Nothing is rounded.
    Exact,
    /// The true result, rounded once. Our rounding is to nearest even; an entry point may ask for another.
    CorrectlyRounded,
    /// A device may give any result within a bound. Ours is one of them.
    Approximate,
}

impl Operation {
    pub fn precision(self) -> Precision {
        use {Glsl::*, Op::*};
        match self {
            Self::Core(FAdd | FSub | FMul | VectorTimesScalar | MatrixTimesScalar | OuterProduct | FmaKHR)
            | Self::Core(FConvert | ConvertSToF | ConvertUToF | QuantizeToF16)
            | Self::Glsl(Fract | Ldexp | PackHalf2x16) => Precision::CorrectlyRounded,
            Self::Core(FDiv | FRem | FMod | Dot | VectorTimesMatrix | MatrixTimesVector | MatrixTimesMatrix) => {
                Precision::Approximate
            }
            Self::Core(_)
            | Self::Glsl(RoundEven | Trunc | Floor | Ceil | FAbs | SAbs | FSign | SSign | Step)
            | Self::Glsl(FMin | UMin | SMin | NMin | FMax | UMax | SMax | NMax | FClamp | UClamp | SClamp | NClamp)
            | Self::Glsl(Modf | ModfStruct | Frexp | FrexpStruct | FindILsb | FindSMsb | FindUMsb)
            | Self::Glsl(PackDouble2x32 | UnpackDouble2x32 | UnpackHalf2x16) => Precision::Exact,
            // `Round` is here because the device chooses which way a half goes, and `Fma` because it need not fuse.
            Self::Glsl(_) => Precision::Approximate,
        }
    }
}
