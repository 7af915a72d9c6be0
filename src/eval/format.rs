//! Float formats, and rounding to them exactly once.

use std::cmp::Ordering;
use std::num::FpCategory;

use half::{bf16, f16};

use crate::spec::FPEncoding;

/// The encoding of a float. An `f64` holds every value of each exactly.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatFormat {
    Half,
    BFloat,
    Single,
    Double,
}

impl FloatFormat {
    pub const ALL: [Self; 4] = [Self::Half, Self::BFloat, Self::Single, Self::Double];

    /// The format of an `OpTypeFloat` with these operands. The 8-bit formats are not modelled.
    pub fn new(width: u32, encoding: Option<u32>) -> Option<Self> {
        match (width, encoding.map(FPEncoding::from_word)) {
            (16, None) => Some(Self::Half),
            (16, Some(Some(FPEncoding::BFloat16KHR))) => Some(Self::BFloat),
            (32, None) => Some(Self::Single),
            (64, None) => Some(Self::Double),
            _ => None,
        }
    }

    pub fn width(self) -> u32 {
        match self {
            Self::Half | Self::BFloat => 16,
            Self::Single => 32,
            Self::Double => 64,
        }
    }

    pub fn sign_bit(self) -> u64 {
        1 << (self.width() - 1)
    }

    /// The one NaN that arithmetic gives. Hosts differ in the sign and payload of theirs.
    pub fn nan(self) -> u64 {
        match self {
            Self::Half => 0x7e00,
            Self::BFloat => 0x7fc0,
            Self::Single => 0x7fc0_0000,
            Self::Double => 0x7ff8 << 48,
        }
    }

    pub fn classify(self, bits: u64) -> FpCategory {
        match self {
            Self::Half => f16::from_bits(bits as u16).classify(),
            Self::BFloat => bf16::from_bits(bits as u16).classify(),
            Self::Single => f32::from_bits(bits as u32).classify(),
            Self::Double => f64::from_bits(bits).classify(),
        }
    }

    pub fn decode(self, bits: u64) -> f64 {
        match self {
            Self::Half => f16::from_bits(bits as u16).to_f32().into(),
            Self::BFloat => bf16::from_bits(bits as u16).to_f32().into(),
            Self::Single => f32::from_bits(bits as u32).into(),
            Self::Double => f64::from_bits(bits),
        }
    }

    /// The nearest value of this format, ties to even.
    pub fn encode(self, x: f64) -> u64 {
        match self {
            _ if x.is_nan() => self.nan(),
            // `half` narrows an `f64` by way of an `f32` on some hosts, which rounds twice.
            Self::Half => f16::from_f32(narrow_to_odd(x)).to_bits().into(),
            Self::BFloat => bf16::from_f32(narrow_to_odd(x)).to_bits().into(),
            Self::Single => (x as f32).to_bits().into(),
            Self::Double => x.to_bits(),
        }
    }

    /// Encodes a number that no `f64` holds, given the nearest `f64` and the side of it on which the number lies.
    pub(super) fn encode_inexact(self, nearest: f64, side: Ordering) -> u64 {
        // Rounding to odd keeps the knowledge that bits were lost, so that the second rounding sees no false tie.
        let keep = self == Self::Double || !nearest.is_finite() || nearest.to_bits() & 1 == 1;
        self.encode(match side {
            Ordering::Greater if !keep => nearest.next_up(),
            Ordering::Less if !keep => nearest.next_down(),
            _ => nearest,
        })
    }

    pub(super) fn encode_integer(self, n: i128) -> u64 {
        let nearest = n as f64;
        self.encode_inexact(nearest, n.cmp(&(nearest as i128)))
    }
}

fn narrow_to_odd(x: f64) -> f32 {
    let nearest = x as f32;
    match x.partial_cmp(&nearest.into()) {
        _ if !nearest.is_finite() || nearest.to_bits() & 1 == 1 => nearest,
        Some(Ordering::Greater) => nearest.next_up(),
        Some(Ordering::Less) => nearest.next_down(),
        _ => nearest,
    }
}
