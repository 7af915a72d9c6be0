//! Float literals, in every format that SPIR-V has.
//!
//! A decimal rounds to the nearest single or double. Narrower formats take the single and truncate it, and hex floats
//! truncate always: other assemblers do so, and the same text must give the same bits.

use super::digits::{NumberError, parse_digits, split_sign};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FloatFormat {
    exponent_bits: u8,
    fraction_bits: u8,
}

/// `digits` times two to the `scale`.
#[derive(Clone, Copy)]
struct Magnitude {
    digits: u64,
    scale: i64,
}

impl FloatFormat {
    pub const DOUBLE: Self = Self { exponent_bits: 11, fraction_bits: 52 };
    pub const SINGLE: Self = Self { exponent_bits: 8, fraction_bits: 23 };
    pub const HALF: Self = Self { exponent_bits: 5, fraction_bits: 10 };
    pub const BFLOAT16: Self = Self { exponent_bits: 8, fraction_bits: 7 };
    pub const E4M3: Self = Self { exponent_bits: 4, fraction_bits: 3 };
    pub const E5M2: Self = Self { exponent_bits: 5, fraction_bits: 2 };

    pub fn width(self) -> u32 {
        u32::from(1 + self.exponent_bits + self.fraction_bits)
    }

    fn sign_bit(self) -> u64 {
        1 << (self.width() - 1)
    }

    fn bias(self) -> i64 {
        (1 << (self.exponent_bits - 1)) - 1
    }

    fn least_normal(self) -> u64 {
        1 << self.fraction_bits
    }

    /// The first pattern with the highest exponent. E4M3 alone has numbers from there on.
    fn infinity(self) -> u64 {
        self.sign_bit() - self.least_normal()
    }

    pub(super) fn parse(self, text: &[u8]) -> Result<u64, NumberError> {
        let (is_negative, unsigned) = split_sign(text);
        let bits = match unsigned {
            [b'0', b'x' | b'X', rest @ ..] => self.truncate(parse_hex(rest).ok_or(NumberError::Malformed)?),
            [b'0'..=b'9' | b'.', ..] => self.parse_decimal(str::from_utf8(unsigned).unwrap_or_default())?,
            _ => return Err(NumberError::Malformed),
        };
        Ok(if is_negative { bits | self.sign_bit() } else { bits })
    }

    fn parse_decimal(self, text: &str) -> Result<u64, NumberError> {
        let (bits, fits) = if self == Self::DOUBLE {
            let value: f64 = text.parse().map_err(|_| NumberError::Malformed)?;
            (value.to_bits(), value.is_finite())
        } else {
            let value: f32 = text.parse().map_err(|_| NumberError::Malformed)?;
            let bits = self.truncate(Self::SINGLE.magnitude(value.to_bits().into()));
            (bits, if self == Self::E4M3 { value <= 448.0 } else { bits < self.infinity() })
        };
        if fits { Ok(bits) } else { Err(NumberError::OutOfRange) }
    }

    /// The exponent just past the greatest encodes infinity and the NaNs; any higher one gives infinity.
    fn truncate(self, Magnitude { digits, scale }: Magnitude) -> u64 {
        let Some(top) = digits.checked_ilog2() else { return 0 };
        let field = scale + i64::from(top) + self.bias();
        let significand = digits << (63 - top) >> (63 - self.fraction_bits);
        match field {
            _ if field >= 1 << self.exponent_bits => self.infinity(),
            1.. => (field as u64) << self.fraction_bits | significand & (self.least_normal() - 1),
            _ => significand >> (1 - field).min(63),
        }
    }

    fn magnitude(self, unsigned: u64) -> Magnitude {
        let (field, fraction) = ((unsigned >> self.fraction_bits) as i64, unsigned & (self.least_normal() - 1));
        let digits = if field == 0 { fraction } else { fraction | self.least_normal() };
        Magnitude { digits, scale: field.max(1) - self.bias() - i64::from(self.fraction_bits) }
    }

    /// Normal numbers and zeros are printed in decimal. The rest is in hex, which every C++ library reads alike.
    pub(super) fn print(self, bits: u64, out: &mut Vec<u8>) -> bool {
        if bits >> (self.width() - 1) > 1 {
            return false;
        }
        let unsigned = bits & !self.sign_bit();
        let text = match self {
            _ if unsigned == 0 => "0".to_owned(),
            _ if !(self.least_normal()..self.infinity()).contains(&unsigned) => hex(self.magnitude(unsigned)),
            Self::DOUBLE => decimal(f64::from_bits(unsigned)),
            Self::SINGLE => decimal(f32::from_bits(unsigned as u32)),
            _ => self.narrow_decimal(unsigned),
        };
        out.extend((bits != unsigned).then_some(b'-'));
        out.extend_from_slice(text.as_bytes());
        true
    }

    /// The number in the low bits, exactly.
    pub fn in_hex(self, bits: u64) -> String {
        let sign = if bits & self.sign_bit() == 0 { "" } else { "-" };
        match bits & (self.sign_bit() - 1) {
            0 => format!("{sign}0x0p+0"),
            unsigned => format!("{sign}{}", hex(self.magnitude(unsigned))),
        }
    }

    /// The number in the low bits. A NaN loses its payload.
    pub fn value(self, bits: u64) -> f64 {
        let unsigned = bits & (self.sign_bit() - 1);
        let first_special = if self == Self::E4M3 { self.sign_bit() - 1 } else { self.infinity() };
        let magnitude = match unsigned {
            _ if unsigned < first_special => f64::from_bits(Self::DOUBLE.truncate(self.magnitude(unsigned))),
            _ if unsigned == self.infinity() => f64::INFINITY,
            _ => f64::NAN,
        };
        if bits & self.sign_bit() == 0 { magnitude } else { -magnitude }
    }

    /// Reading truncates, so the candidates are the exact value and what it rounds up to.
    fn narrow_decimal(self, unsigned: u64) -> String {
        let exact = f32::from_bits(Self::SINGLE.truncate(self.magnitude(unsigned)) as u32);
        let rounded_up = |digits: usize| {
            let nearest = format!("{exact:.*e}", digits - 1);
            let (mantissa, exponent) = nearest.split_once('e')?;
            let mantissa: u32 = mantissa.replace('.', "").parse().ok()?;
            let scale = exponent.parse::<i32>().ok()? + 1 - digits as i32;
            let texts = [mantissa, mantissa + 1].map(|mantissa| format!("{mantissa}e{scale}"));
            texts.into_iter().find(|text| self.parse_decimal(text) == Ok(unsigned))?.parse::<f32>().ok()
        };
        let (shortest, exact) = ((1..=5).find_map(rounded_up).map(decimal), decimal(exact));
        shortest.filter(|shortest| shortest.len() < exact.len()).unwrap_or(exact)
    }
}

/// Reads what follows `0x`: hex digits with an optional point, `p`, and a decimal exponent.
fn parse_hex(text: &[u8]) -> Option<Magnitude> {
    let (mantissa, exponent) = text.split_at(text.iter().position(|&byte| byte == b'p')?);
    let (is_negative, exponent) = split_sign(&exponent[1..]);
    let exponent = match parse_digits(exponent, 10) {
        Err(NumberError::Malformed) => return None,
        // This is beyond every format, however many digits the mantissa has.
        other => other.unwrap_or(u64::MAX).min(1 << 40) as i64,
    };
    let (mut digits, mut scale, mut is_fraction) = (0u64, if is_negative { -exponent } else { exponent }, false);
    for &byte in mantissa {
        if byte == b'.' && !is_fraction {
            is_fraction = true;
            continue;
        }
        let digit = char::from(byte).to_digit(16)?;
        if digits >> 60 == 0 {
            digits = digits << 4 | u64::from(digit);
        } else {
            scale += 4;
        }
        scale -= if is_fraction { 4 } else { 0 };
    }
    Some(Magnitude { digits, scale })
}

fn hex(Magnitude { digits, scale }: Magnitude) -> String {
    let top = digits.ilog2();
    let fraction = format!(".{:016x}", digits << (63 - top) << 1);
    format!("0x1{}p{:+}", fraction.trim_end_matches('0').trim_end_matches('.'), scale + i64::from(top))
}

/// The fewest digits that identify `value`, with an exponent where a run of zeros would be hard to count.
fn decimal<F: Copy + Into<f64> + std::fmt::Display + std::fmt::LowerExp>(value: F) -> String {
    if (0.000_099_999..1e9).contains(&value.into()) { format!("{value}") } else { format!("{value:e}") }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn printed(format: FloatFormat, bits: u64) -> String {
        let mut out = Vec::new();
        assert!(format.print(bits, &mut out));
        String::from_utf8(out).unwrap()
    }

    #[test]
    fn literals_have_the_expected_bits() {
        let cases = [
            (FloatFormat::SINGLE, "010", 0x4120_0000),
            (FloatFormat::SINGLE, "-1e-50", 0x8000_0000),
            (FloatFormat::SINGLE, "1.00000005960464477539062500001", 0x3f80_0001),
            (FloatFormat::SINGLE, "0x1.ffffffp0", 0x3fff_ffff),
            (FloatFormat::SINGLE, "0x3p+127", 0x7fc0_0000),
            (FloatFormat::SINGLE, "0x1.8p+129", 0x7f80_0000),
            (FloatFormat::SINGLE, "0x1.8p-149", 1),
            (FloatFormat::SINGLE, "0x1p-99999999999999999999999", 0),
            (FloatFormat::HALF, "65535", 0x7bff),
            (FloatFormat::E4M3, "320", 0x7a),
        ];
        for (format, text, bits) in cases {
            assert_eq!(format.parse(text.as_bytes()), Ok(bits), "{text}");
        }
    }

    #[test]
    fn wrong_literals_are_refused() {
        for text in ["inf", "nan", "1.0f", "0x10", "0x1P1", "0x1p", "1e", ".", "--1"] {
            assert_eq!(FloatFormat::SINGLE.parse(text.as_bytes()), Err(NumberError::Malformed), "{text}");
        }
        for (format, text) in [(FloatFormat::SINGLE, "1e39"), (FloatFormat::HALF, "65536"), (FloatFormat::E4M3, "449")]
        {
            assert_eq!(format.parse(text.as_bytes()), Err(NumberError::OutOfRange), "{text}");
        }
    }

    #[test]
    fn the_shortest_form_is_printed() {
        for text in ["0.1", "-0", "0.0001", "1e-5", "16777216", "1e9", "0x1p-149", "-0x1p+128", "0x1.8p+128"] {
            assert_eq!(printed(FloatFormat::SINGLE, FloatFormat::SINGLE.parse(text.as_bytes()).unwrap()), text);
        }
        for text in ["1", "0.3", "65504", "3.141", "0x1p-24"] {
            assert_eq!(printed(FloatFormat::HALF, FloatFormat::HALF.parse(text.as_bytes()).unwrap()), text);
        }
    }

    #[test]
    fn every_narrow_pattern_reads_back() {
        for format in [FloatFormat::HALF, FloatFormat::BFLOAT16, FloatFormat::E4M3, FloatFormat::E5M2] {
            for bits in 0..1 << format.width() {
                assert_eq!(format.parse(printed(format, bits).as_bytes()), Ok(bits));
            }
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::with_cases(4096) })]

        #[test]
        fn wide_patterns_read_back(bits: u64, shift in 0..64u32) {
            for (format, bits) in [(FloatFormat::DOUBLE, bits), (FloatFormat::DOUBLE, bits >> shift), (FloatFormat::SINGLE, bits >> 32)] {
                prop_assert_eq!(format.parse(printed(format, bits).as_bytes()), Ok(bits));
            }
        }
    }
}
