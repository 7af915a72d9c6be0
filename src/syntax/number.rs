//! Numeric literals, to and from the bits that encode them.

use std::fmt;

use super::digits::{NumberError, parse_digits, push_decimal, split_sign};
use super::float::FloatFormat;
use super::microscaling::Microscaling;

/// What decides how a number is spelt and encoded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NumberType {
    Int {
        width: u32,
        is_signed: bool,
    },
    Float(FloatFormat),
    Microscaling(Microscaling),
    /// A float of a width or an encoding that has no literals.
    Opaque {
        width: u32,
    },
}

impl NumberType {
    pub const U32: Self = Self::Int { width: 32, is_signed: false };
    pub const I32: Self = Self::Int { width: 32, is_signed: true };
    pub const F32: Self = Self::Float(FloatFormat::SINGLE);

    pub fn width(self) -> u32 {
        match self {
            Self::Int { width, .. } | Self::Opaque { width } => width,
            Self::Float(format) => format.width(),
            Self::Microscaling(format) => format.width(),
        }
    }

    /// How many words a value takes.
    pub fn words(self) -> usize {
        self.width().div_ceil(32).max(1) as usize
    }

    /// The least and the greatest value of an integer type that has literals.
    pub fn range(self) -> Option<(i128, i128)> {
        match self {
            Self::Int { width: width @ 1..=64, is_signed: true } => Some((-1 << (width - 1), (1 << (width - 1)) - 1)),
            Self::Int { width: width @ 1..=64, is_signed: false } => Some((0, (1 << width) - 1)),
            _ => None,
        }
    }

    /// The bits of a literal. Those of a signed integer are sign-extended.
    pub fn parse(self, text: &[u8]) -> Result<u64, NumberError> {
        match self {
            Self::Float(format) => return format.parse(text),
            Self::Microscaling(format) => return format.parse(text),
            Self::Int { .. } | Self::Opaque { .. } => {}
        }
        let (min, max) = self.range().ok_or(NumberError::Unsupported)?;
        let (is_negative, unsigned) = split_sign(text);
        let magnitude = i128::from(match unsigned {
            [b'0', b'x' | b'X', digits @ ..] => parse_digits(digits, 16),
            [b'0', _, ..] => parse_digits(unsigned, 8),
            _ => parse_digits(unsigned, 10),
        }?);
        let value = match text {
            _ if is_negative && min == 0 => return Err(NumberError::OutOfRange),
            _ if is_negative => -magnitude,
            // Bare hex spells bits, so it may set the sign.
            [b'0', b'x' | b'X', ..] if magnitude > max && magnitude <= max - min => magnitude + 2 * min,
            _ => magnitude,
        };
        if (min..=max).contains(&value) { Ok(value as u64) } else { Err(NumberError::OutOfRange) }
    }

    /// Appends the literal that gives exactly the words in `bits`, and says whether there is one.
    pub fn print(self, bits: u64, out: &mut Vec<u8>) -> bool {
        match self {
            Self::Float(format) => return format.print(bits, out),
            Self::Microscaling(format) => return format.print(bits, out),
            Self::Int { .. } | Self::Opaque { .. } => {}
        }
        let Some((min, max)) = self.range() else { return false };
        let value = match (min < 0, self.words()) {
            (false, _) => i128::from(bits),
            (true, 1) => i128::from(bits as i32),
            (true, _) => i128::from(bits as i64),
        };
        let fits = (min..=max).contains(&value);
        if fits {
            out.extend((value < 0).then_some(b'-'));
            push_decimal(out, value.unsigned_abs() as u64);
        }
        fits
    }
}

impl fmt::Display for NumberType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Int { width, is_signed: true } => write!(f, "a signed {width}-bit integer"),
            Self::Int { width, is_signed: false } => write!(f, "an unsigned {width}-bit integer"),
            Self::Float(format) => write!(f, "a float of {} bits", format.width()),
            Self::Microscaling(format) => write!(f, "a microscaling {format:?} number"),
            Self::Opaque { width } => write!(f, "a float of {width} bits in an unknown encoding"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::NumberError::{Malformed, OutOfRange, Unsupported};
    use super::*;

    const I8: NumberType = NumberType::Int { width: 8, is_signed: true };
    const U64: NumberType = NumberType::Int { width: 64, is_signed: false };

    #[test]
    fn integers_are_read_as_in_c() {
        let cases = [
            (NumberType::U32, "010", Ok(8)),
            (NumberType::U32, "+0X1f", Ok(31)),
            (NumberType::U32, "08", Err(Malformed)),
            (NumberType::U32, "1u", Err(Malformed)),
            (NumberType::U32, "0x", Err(Malformed)),
            (NumberType::U32, "-0", Err(OutOfRange)),
            (NumberType::U32, "4294967296", Err(OutOfRange)),
            (U64, "18446744073709551615", Ok(u64::MAX)),
            (U64, "18446744073709551616", Err(OutOfRange)),
            (I8, "-128", Ok(-128i64 as u64)),
            (I8, "0xff", Ok(u64::MAX)),
            (I8, "128", Err(OutOfRange)),
            (I8, "0377", Err(OutOfRange)),
            (I8, "+0xff", Err(OutOfRange)),
            (I8, "0x100", Err(OutOfRange)),
            (NumberType::Int { width: 128, is_signed: false }, "1", Err(Unsupported)),
        ];
        for (ty, text, expected) in cases {
            assert_eq!(ty.parse(text.as_bytes()), expected, "{text} as {ty}");
        }
    }

    #[test]
    fn a_word_with_wrong_high_bits_has_no_literal() {
        let mut out = Vec::new();
        assert!(!I8.print(0xff, &mut out));
        assert!(I8.print(0xffff_ffff, &mut out));
        assert_eq!(out, b"-1");
    }
}
