//! What a value carries besides its bits: how exact it is, and one input that it was computed from.
//!
//! Everything is computed at full precision, which a device may always do. Where it may also do less, the value is
//! marked, and so is all that is computed from it.

use std::num::NonZeroU16;

use crate::eval::{FloatFormat, Lane, Scalar};

/// The integers that 16 bits hold, signed or unsigned.
const RELAXED_INTEGERS: std::ops::RangeInclusive<i64> = i16::MIN as i64..=u16::MAX as i64;

bitflags::bitflags! {
    /// What has happened on the way to a value that could give it other bits on a device.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Accuracy: u8 {
        /// A float operation that may be neither fused nor reordered.
        const PRECISE = 1;
        /// One that may.
        const CONTRACTIBLE = 1 << 1;
        /// Relaxed precision met a number that 16 bits do not hold exactly.
        const ROUNDED = 1 << 2;
        /// It met one that is outside their range.
        const OVERFLOWED = 1 << 3;
    }
}

impl Accuracy {
    /// What relaxed precision may do to `lane`.
    pub fn of_relaxing(lane: Lane) -> Self {
        let out_of_range = Self::ROUNDED | Self::OVERFLOWED;
        match lane.scalar {
            Scalar::INT if !RELAXED_INTEGERS.contains(&lane.signed()) => out_of_range,
            Scalar::FLOAT => {
                let full = FloatFormat::Single.decode(lane.bits);
                match FloatFormat::Half.decode(FloatFormat::Half.encode(full)) {
                    half if half == full || full.is_nan() => Self::empty(),
                    half if half.is_infinite() => out_of_range,
                    _ => Self::ROUNDED,
                }
            }
            _ => Self::empty(),
        }
    }

    /// What a device may do to a value of this accuracy, in words, that it may not do to one of `before`.
    pub fn loss_from(self, before: Self) -> Option<&'static str> {
        let added = self - before;
        if added.contains(Self::OVERFLOWED) {
            Some("relaxed precision may cut it off")
        } else if added.contains(Self::ROUNDED) {
            Some("relaxed precision may round it")
        } else if added.contains(Self::CONTRACTIBLE) && before == Self::PRECISE {
            Some("its operations may be contracted")
        } else {
            None
        }
    }
}

/// A short hash of an input's name. A few inputs may share one, so it serves only to steer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct InputTag(pub NonZeroU16);

/// Packed, so that a cell takes 16 bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(Rust, packed)]
pub struct Provenance {
    pub accuracy: Accuracy,
    pub input: Option<InputTag>,
}

impl Provenance {
    /// That of a constant.
    pub const NONE: Self = Self { accuracy: Accuracy::empty(), input: None };

    #[must_use]
    pub fn with(self, accuracy: Accuracy) -> Self {
        Self { accuracy: self.accuracy | accuracy, ..self }
    }

    /// That of a value computed from both, which keeps the input of `self` if there is one.
    #[must_use]
    pub fn or(self, other: Self) -> Self {
        Self { accuracy: self.accuracy | other.accuracy, input: self.input.or(other.input) }
    }
}
