//! Rounding in other directions than to the nearest.
//!
//! An operation is computed to the nearest even, and its result then moves by one place if the true result lies on the
//! side that the direction prefers.

use std::cmp::Ordering;

use super::format::FloatFormat;
use super::operation::Operation;
use super::value::Lane;
use crate::spec::{Glsl, Op};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Rounding {
    #[default]
    NearestEven,
    TowardZero,
    Up,
    Down,
}

/// A real number, as the nearest `f64` and what that lacks.
#[derive(Clone, Copy)]
pub(super) struct Unrounded {
    pub nearest: f64,
    pub rest: f64,
}

impl Unrounded {
    /// Knuth's two-sum.
    pub fn sum(x: f64, y: f64) -> Self {
        let nearest = x + y;
        let added = nearest - x;
        Self { nearest, rest: (x - (nearest - added)) + (y - added) }
    }

    fn product(x: f64, y: f64) -> Self {
        Self { nearest: x * y, rest: libm::fma(x, y, -(x * y)) }
    }

    /// After Boldo and Muller, "Exact and approximated error of the FMA".
    fn fused(x: f64, y: f64, z: f64) -> Self {
        let (nearest, product) = (libm::fma(x, y, z), Self::product(x, y));
        let low = Self::sum(z, product.rest);
        let high = Self::sum(product.nearest, low.nearest);
        Self { nearest, rest: (high.nearest - nearest) + high.rest + low.rest }
    }

    fn integer(n: i128) -> Self {
        Self { nearest: n as f64, rest: (n - n as f64 as i128) as f64 }
    }

    /// The true result of an operation that must be correctly rounded, on finite operands.
    fn of(operation: Operation, args: &[Lane]) -> Option<Self> {
        use Operation::{Core, Glsl as Ext};
        let finite = |index: usize| args.get(index)?.float().filter(|x| x.is_finite());
        Some(match operation {
            Core(Op::FAdd) => Self::sum(finite(0)?, finite(1)?),
            Core(Op::FSub) => Self::sum(finite(0)?, -finite(1)?),
            Core(Op::FMul | Op::VectorTimesScalar | Op::MatrixTimesScalar) => Self::product(finite(0)?, finite(1)?),
            Core(Op::FmaKHR) => Self::fused(finite(0)?, finite(1)?, finite(2)?),
            Core(Op::FConvert) => Self { nearest: finite(0)?, rest: 0.0 },
            Core(Op::ConvertSToF) => Self::integer(args.first()?.signed().into()),
            Core(Op::ConvertUToF) => Self::integer(args.first()?.bits.into()),
            Ext(Glsl::Fract) => Self::sum(finite(0)?, -libm::floor(finite(0)?)),
            Ext(Glsl::Ldexp) => {
                let exponent = args.get(1)?.signed().clamp(-4096, 4096) as i32;
                Self { nearest: libm::ldexp(finite(0)?, exponent), rest: 0.0 }
            }
            _ => return None,
        })
    }

    /// On which side of `rounded` it lies. It is finite, so it lies inside any infinity.
    fn compare(self, rounded: f64) -> Option<Ordering> {
        if rounded.is_infinite() {
            0.0.partial_cmp(&rounded)
        } else if self.nearest == rounded {
            self.rest.partial_cmp(&0.0)
        } else {
            self.nearest.partial_cmp(&rounded)
        }
    }
}

impl Rounding {
    /// The result of `operation` in this direction, given the bits of the nearest.
    pub(super) fn redirect(self, operation: Operation, args: &[Lane], format: FloatFormat, nearest: u64) -> u64 {
        if self == Self::NearestEven {
            return nearest;
        }
        let is_negative = nearest & format.sign_bit() != 0;
        let inward = if is_negative { Ordering::Greater } else { Ordering::Less };
        let preferred = match self {
            Self::Up => Ordering::Greater,
            Self::Down => Ordering::Less,
            Self::TowardZero | Self::NearestEven => inward,
        };
        let side = Unrounded::of(operation, args).and_then(|exact| exact.compare(format.decode(nearest)));
        // The bits of a float count its magnitude, and nothing lies inward of a zero.
        match side {
            Some(side) if side == preferred && side != inward => nearest + 1,
            Some(side) if side == preferred && nearest & !format.sign_bit() != 0 => nearest - 1,
            _ => nearest,
        }
    }
}
