//! Test inputs, as functions of a seed and of what is asked for. Nothing depends on the order of asking.

use std::hash::{Hash, Hasher};

use super::types::Leaf;
use crate::eval::{FloatFormat, Scalar};

/// The kind of values in one trial. Most shaders index with their inputs and take roots of them, and only tame values
/// bring those to a defined end; wilder ones reach the corners.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// Integers below 4, and floats between 0 and 1.
    Tame,
    /// Integers 0 and 1, and floats between 0 and 2.
    Binary,
    /// Integers to 20, and floats of either sign, many of them round.
    Small,
    /// Any integer, and floats of moderate size.
    Random,
    /// A blend of small, random and boundary values.
    Mixed,
}

#[derive(Clone, Copy, Debug)]
pub struct Seed {
    state: u64,
    style: Style,
}

impl Seed {
    pub fn new(state: u64, style: Style) -> Self {
        Self { state, style }
    }

    /// The seed of what `key` names.
    #[must_use]
    pub fn of(mut self, key: impl Hash) -> Self {
        key.hash(&mut self);
        self
    }

    pub fn below(self, bound: u64) -> u64 {
        self.state % bound
    }

    pub fn draw(self, leaf: Leaf) -> u64 {
        match leaf {
            Leaf::Number(Scalar::Bool) => self.below(2),
            Leaf::Number(scalar @ Scalar::Int { width }) => self.integer(width) & scalar.mask(),
            Leaf::Number(Scalar::Float(format)) => self.float(format),
            // Far enough apart that what they point to does not overlap.
            Leaf::Pointer => (self.below(1 << 20) + 1) << 40,
            Leaf::Opaque => self.below(1 << 32),
        }
    }

    fn integer(self, width: u32) -> u64 {
        match (self.style, self.of(0u8).below(8)) {
            (Style::Tame, _) => self.below(4),
            (Style::Binary, _) => self.below(2),
            (Style::Small, _) => self.below(21),
            (Style::Mixed, 0..=3) => self.below(25).wrapping_sub(4),
            (Style::Mixed, 4 | 5) => {
                let power = 1u64 << self.pick(&[0, 7, 8, 15, 16, 31, 63]).min(width - 1);
                self.of(1u8).pick(&[power, power - 1, power.wrapping_neg(), !power])
            }
            (Style::Mixed | Style::Random, _) => self.state,
        }
    }

    fn float(self, format: FloatFormat) -> u64 {
        let fraction = (self.state >> 11) as f64 / (1u64 << 53) as f64;
        format.encode(match (self.style, self.of(0u8).below(16)) {
            (Style::Tame, _) => fraction,
            (Style::Binary, _) => 2.0 * fraction,
            (Style::Small | Style::Mixed, 0..=5) => self.pick(&[0.0, 1.0, 1.0, -1.0, 0.5, 2.0, 3.0]),
            (Style::Mixed, 6) => return self.boundary_float(format),
            (Style::Mixed | Style::Random, 7..=10) => 2000.0 * fraction - 1000.0,
            _ => 6.0 * fraction - 2.0,
        })
    }

    fn boundary_float(self, format: FloatFormat) -> u64 {
        let (sign, infinity) = (format.sign_bit(), format.encode(f64::INFINITY));
        self.pick(&[sign, sign, 1, infinity - 1, infinity, sign | infinity, format.nan()])
    }

    fn pick<T: Copy>(self, choices: &[T]) -> T {
        choices[self.below(choices.len() as u64) as usize]
    }
}

/// Every integer is taken as 64 bits, so that the host's byte order and word size play no part.
impl Hasher for Seed {
    fn finish(&self) -> u64 {
        self.state
    }

    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u64(byte.into()));
    }

    /// A step of SplitMix64.
    fn write_u64(&mut self, n: u64) {
        let mut z = (self.state ^ n).wrapping_add(0x9e37_79b9_7f4a_7c15);
        z = (z ^ z >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        self.state = z ^ z >> 31;
    }

    fn write_u32(&mut self, n: u32) {
        self.write_u64(n.into());
    }

    fn write_usize(&mut self, n: usize) {
        self.write_u64(n as u64);
    }
}
