//! Literals of the OCP Microscaling formats, which have no infinities and so few values that they are searched.

use super::digits::NumberError;
use super::float::FloatFormat;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Microscaling {
    E2M1,
    E2M3,
    E3M2,
    /// An unsigned power of two. The exponent past the greatest spells NaN.
    E8M0,
    /// A two's complement number of 64ths.
    Int8,
}

impl Microscaling {
    pub fn width(self) -> u32 {
        match self {
            Self::E2M1 => 4,
            Self::E2M3 | Self::E3M2 => 6,
            Self::E8M0 | Self::Int8 => 8,
        }
    }

    /// The number that `bits` encode, if they encode one.
    pub fn value(self, bits: u64) -> Option<f64> {
        let bits = u8::try_from(bits).ok().filter(|&bits| u32::from(bits) >> self.width() == 0)?;
        match self {
            Self::E2M1 => Some(small_float(bits, 2, 1)),
            Self::E2M3 => Some(small_float(bits, 2, 3)),
            Self::E3M2 => Some(small_float(bits, 3, 2)),
            Self::E8M0 => Some(libm::ldexp(1.0, i32::from(bits) - 127)),
            Self::Int8 => Some(f64::from(bits.cast_signed()) / 64.0),
        }
    }

    /// Floats truncate, like the other narrow ones. A scale or a fixed-point number must be exact.
    pub(super) fn parse(self, text: &[u8]) -> Result<u64, NumberError> {
        let wanted = f64::from_bits(FloatFormat::DOUBLE.parse(text)?);
        let found = match self {
            Self::E8M0 | Self::Int8 => (0..1 << self.width()).find(|&bits| self.value(bits) == Some(wanted)),
            Self::E2M1 | Self::E2M3 | Self::E3M2 => self.truncate(wanted),
        };
        found.ok_or(NumberError::OutOfRange)
    }

    fn truncate(self, wanted: f64) -> Option<u64> {
        let (sign_bit, magnitude) = (1 << (self.width() - 1), Some(wanted.abs()));
        let is_in_range = magnitude <= self.value(sign_bit - 1);
        let unsigned = (0..sign_bit).rfind(|&bits| self.value(bits) <= magnitude).filter(|_| is_in_range)?;
        Some(if wanted.is_sign_negative() { unsigned | sign_bit } else { unsigned })
    }

    /// `spirv-as` misreads decimals from 4 up and hex below the least normal number, so each is used where it is safe.
    pub(super) fn print(self, bits: u64, out: &mut Vec<u8>) -> bool {
        let Some(value) = self.value(bits) else { return false };
        let text = match self {
            // It refuses these two in every spelling.
            Self::E8M0 if bits == 0xff => return false,
            Self::Int8 if value == -2.0 => return false,
            _ if self == Self::E8M0 || value.abs() >= 4.0 => FloatFormat::DOUBLE.in_hex(value.to_bits()),
            _ => value.to_string(),
        };
        out.extend_from_slice(text.as_bytes());
        true
    }
}

fn small_float(bits: u8, exponent_bits: u8, fraction_bits: u8) -> f64 {
    let (sign_bit, least_normal) = (1 << (exponent_bits + fraction_bits), 1 << fraction_bits);
    let (field, fraction) = ((bits & !sign_bit) >> fraction_bits, bits & (least_normal - 1));
    let digits = if field == 0 { fraction } else { fraction | least_normal };
    let bias = (1 << (exponent_bits - 1)) - 1;
    let magnitude = libm::ldexp(digits.into(), i32::from(field.max(1)) - bias - i32::from(fraction_bits));
    if bits & sign_bit == 0 { magnitude } else { -magnitude }
}

#[cfg(test)]
mod tests {
    use super::Microscaling::{E2M1, E2M3, E3M2, E8M0, Int8};
    use super::NumberError::OutOfRange;

    #[test]
    fn literals_have_the_expected_bits() {
        let cases = [
            (E2M1, "0.5", Ok(1)),
            (E2M1, "-0", Ok(8)),
            (E2M1, "5", Ok(6)),
            (E2M1, "6", Ok(7)),
            (E2M1, "6.5", Err(OutOfRange)),
            (E2M3, "-1.7", Ok(0x2d)),
            (E2M3, "7.5", Ok(0x1f)),
            (E3M2, "0x1p-4", Ok(1)),
            (E3M2, "28", Ok(0x1f)),
            (E8M0, "1", Ok(0x7f)),
            (E8M0, "0x1p-127", Ok(0)),
            (E8M0, "0x1p+128", Ok(0xff)),
            (E8M0, "0", Err(OutOfRange)),
            (E8M0, "3", Err(OutOfRange)),
            (Int8, "-1", Ok(0xc0)),
            (Int8, "-2", Ok(0x80)),
            (Int8, "1.7", Err(OutOfRange)),
        ];
        for (format, text, expected) in cases {
            assert_eq!(format.parse(text.as_bytes()), expected, "{text} as {format:?}");
        }
    }

    #[test]
    fn every_printed_pattern_reads_back() {
        for (format, literals) in [(E2M1, 16), (E2M3, 64), (E3M2, 64), (E8M0, 255), (Int8, 255)] {
            let mut printed = 0;
            for bits in 0..512 {
                let mut text = Vec::new();
                if format.print(bits, &mut text) {
                    assert_eq!(format.parse(&text), Ok(bits));
                    printed += 1;
                }
            }
            assert_eq!(printed, literals, "{format:?}");
        }
    }
}
