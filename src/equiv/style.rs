//! The kinds of value that inputs are drawn from.
//!
//! Most shaders index with their inputs and take roots of them, and only tame values bring those to a defined end;
//! wilder ones reach the corners.

use crate::eval::{FloatFormat, Scalar};
use crate::exec::Key;
use crate::ir::Module;
use crate::spec::Op;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// Integers below 4, and floats between 0 and 1.
    Tame,
    /// Integers 0 and 1, and floats between 0 and 2.
    Binary,
    /// Integers from 1 to 8, which may be divisors and sizes, and floats between 0 and 1.
    Positive,
    /// Integers to 20, and floats of either sign, many of them round.
    Small,
    /// Any integer, and floats of moderate size.
    Random,
    /// A blend of small, random and boundary values.
    Mixed,
    /// A blend of tame values with many boundary values.
    Boundary,
    /// A blend of tame values with the modules' own constants and their neighbours.
    Constants,
    /// Positive integers of up to so many bits, each length as likely as the next, and floats between 0 and 1.
    Sizes(u32),
    /// One integer throughout, so that any size divides any other, and floats between 0 and 1.
    Equal(u32),
    /// Integers from 1 to 8, and floats between 0 and 2 to this power.
    Scaled(i32),
    /// Random bits that are below 2 if read as floats of any width, and floats between -1 and 1.
    Packed,
    /// Integers with each byte near the bias of an exponent, and floats between 0 and 1.
    Exponents,
}

/// The constants of the modules.
pub struct Dictionary {
    integers: Vec<i64>,
    floats: Vec<f64>,
}

impl Dictionary {
    pub fn of(modules: [&Module; 2]) -> Self {
        // The neighbours of 0.0 are denormal.
        let (mut integers, mut floats) = (vec![0], vec![0.0]);
        for module in modules {
            let constants = module.globals().iter().filter(|&&id| module.op(id) == Op::Constant);
            for lane in constants.filter_map(|&id| Some(module.constant_value(id)?.lane(0))) {
                match lane.float() {
                    Some(x) => floats.push(x),
                    None => integers.push(lane.signed()),
                }
            }
        }
        integers.sort_unstable();
        integers.dedup();
        floats.sort_unstable_by(f64::total_cmp);
        floats.dedup();
        Self { integers, floats }
    }
}

impl Style {
    pub fn draw(self, seed: Key, scalar: Scalar, dictionary: &Dictionary) -> u64 {
        let bits = match scalar {
            Scalar::Bool => seed.below(2),
            Scalar::Int { width } => self.integer(seed, width, &dictionary.integers),
            Scalar::Float(format) => self.float(seed, format, &dictionary.floats),
        };
        bits & scalar.mask()
    }

    fn integer(self, seed: Key, width: u32, constants: &[i64]) -> u64 {
        let in_each_byte = |byte| u64::from_le_bytes([byte; 8]);
        match (self, seed.and(0).below(8)) {
            (Self::Tame, _) | (Self::Constants | Self::Boundary, 0..=2) => seed.below(4),
            (Self::Constants, _) => pick(seed, constants).cast_unsigned().wrapping_add_signed(nudge(seed)),
            (Self::Binary, _) => seed.below(2),
            (Self::Positive | Self::Scaled(_), _) => 1 + seed.below(8),
            (Self::Small, _) => seed.below(21),
            (Self::Mixed, 0..=3) => seed.below(25).wrapping_sub(4),
            (Self::Mixed, 4 | 5) | (Self::Boundary, _) => {
                let power = 1u64 << pick(seed, &[0, 7, 8, 15, 16, 31, 63]).min(width - 1);
                pick(seed.and(1), &[power, power - 1, power.wrapping_neg(), !power])
            }
            (Self::Mixed | Self::Random, _) => seed.bits(),
            (Self::Sizes(bits), roundness) => {
                let power = 1 << seed.and(1).below(bits.into());
                if roundness < 2 { power } else { power + seed.below(power) }
            }
            (Self::Equal(n), _) => n.into(),
            (Self::Packed, _) => seed.bits() & in_each_byte(0xbf),
            (Self::Exponents, _) => seed.bits() & in_each_byte(0x03) | in_each_byte(0x78),
        }
    }

    fn float(self, seed: Key, format: FloatFormat, constants: &[f64]) -> u64 {
        let fraction = (seed.bits() >> 11) as f64 / (1u64 << 53) as f64;
        format.encode(match (self, seed.and(0).below(16)) {
            (Self::Tame | Self::Positive | Self::Sizes(_) | Self::Equal(_) | Self::Exponents, _)
            | (Self::Constants | Self::Boundary, 0..=5) => fraction,
            (Self::Constants, _) => return format.encode(pick(seed, constants)).saturating_add_signed(nudge(seed)),
            (Self::Binary, _) => 2.0 * fraction,
            (Self::Scaled(power), _) => libm::ldexp(fraction, power),
            (Self::Packed, _) => 2.0 * fraction - 1.0,
            (Self::Small | Self::Mixed, 0..=5) => pick(seed, &[0.0, 1.0, 1.0, -1.0, 0.5, 2.0, 3.0]),
            (Self::Mixed, 6) | (Self::Boundary, _) => {
                let (sign, infinity) = (format.sign_bit(), format.encode(f64::INFINITY));
                return pick(
                    seed,
                    &[sign, sign, 1, infinity - 1, infinity, sign | infinity, format.nan(), format.nan()],
                );
            }
            (Self::Mixed | Self::Random, 7..=10) => 2000.0 * fraction - 1000.0,
            _ => 6.0 * fraction - 2.0,
        })
    }
}

pub fn pick<T: Copy>(seed: Key, choices: &[T]) -> T {
    choices[seed.below(choices.len() as u64) as usize]
}

fn nudge(seed: Key) -> i64 {
    pick(seed.and(1), &[0, 0, 1, -1])
}
