//! Scalars, vectors and matrices as bits.

use std::fmt;
use std::num::FpCategory;

use smallvec::SmallVec;

use super::format::FloatFormat;

/// The type of one lane. Signedness belongs to operations, not to values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    Bool,
    /// From 1 to 64 bits.
    Int {
        width: u32,
    },
    Float(FloatFormat),
}

impl Scalar {
    pub const INT: Self = Self::Int { width: 32 };
    pub const FLOAT: Self = Self::Float(FloatFormat::Single);

    /// The integer type of `width` bits, if a lane can hold it.
    pub fn int(width: u32) -> Option<Self> {
        (1..=64).contains(&width).then_some(Self::Int { width })
    }

    pub fn width(self) -> u32 {
        match self {
            Self::Bool => 1,
            Self::Int { width } => width,
            Self::Float(format) => format.width(),
        }
    }

    /// The value with every bit set.
    pub fn mask(self) -> u64 {
        low_bits(self.width())
    }
}

/// A mask of the lowest `count` bits.
pub(super) fn low_bits(count: u32) -> u64 {
    1u64.checked_shl(count).map_or(u64::MAX, |bit| bit - 1)
}

/// A scalar is 1 by 1, and a vector has one column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    pub scalar: Scalar,
    pub rows: u32,
    pub columns: u32,
}

impl Shape {
    pub const fn scalar(scalar: Scalar) -> Self {
        Self::vector(scalar, 1)
    }

    pub const fn vector(scalar: Scalar, rows: u32) -> Self {
        Self { scalar, rows, columns: 1 }
    }

    pub fn lane_count(self) -> usize {
        (self.rows as usize).saturating_mul(self.columns as usize)
    }
}

/// One scalar, zero-extended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lane {
    pub scalar: Scalar,
    pub bits: u64,
}

impl Lane {
    /// The bits read as a two's complement number.
    pub fn signed(self) -> i64 {
        let unused = 64 - self.scalar.width().clamp(1, 64);
        (self.bits << unused).cast_signed() >> unused
    }

    /// The number, if the lane is a float.
    pub fn float(self) -> Option<f64> {
        match self.scalar {
            Scalar::Float(format) => Some(format.decode(self.bits)),
            _ => None,
        }
    }
}

impl fmt::Display for Lane {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.scalar {
            Scalar::Bool => write!(f, "{}", self.bits != 0),
            Scalar::Int { .. } => write!(f, "{}", self.bits),
            Scalar::Float(FloatFormat::Double) => write!(f, "{:?}", f64::from_bits(self.bits)),
            Scalar::Float(format) => write!(f, "{:?}", format.decode(self.bits) as f32),
        }
    }
}

/// A scalar, vector or matrix.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Value {
    pub shape: Shape,
    /// Zero-extended, column by column.
    pub lanes: SmallVec<[u64; 4]>,
}

impl Value {
    /// Drops the bits of each lane that lie past the scalar's width, such as a literal's sign extension.
    pub fn new(shape: Shape, lanes: impl IntoIterator<Item = u64>) -> Self {
        let mask = shape.scalar.mask();
        Self { shape, lanes: lanes.into_iter().map(|bits| bits & mask).collect() }
    }

    /// The lane at `index`. A scalar stands for every lane.
    pub fn lane(&self, index: usize) -> Lane {
        Lane { scalar: self.shape.scalar, bits: self.lanes[if self.lanes.len() == 1 { 0 } else { index }] }
    }

    pub fn each_lane(&self) -> impl Iterator<Item = Lane> {
        self.lanes.iter().map(|&bits| Lane { scalar: self.shape.scalar, bits })
    }

    pub fn has_nan(&self) -> bool {
        self.has(FpCategory::Nan)
    }

    pub fn has_infinity(&self) -> bool {
        self.has(FpCategory::Infinite)
    }

    pub fn has_denormal(&self) -> bool {
        self.has(FpCategory::Subnormal)
    }

    fn has(&self, category: FpCategory) -> bool {
        let Scalar::Float(format) = self.shape.scalar else { return false };
        self.lanes.iter().any(|&bits| format.classify(bits) == category)
    }
}
