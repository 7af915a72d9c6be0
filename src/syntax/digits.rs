//! Signs and digits, which all numeric literals share.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NumberError {
    Malformed,
    OutOfRange,
    /// The type has no literals.
    Unsupported,
}

/// Whether `text` starts with a minus, and what follows its sign.
pub fn split_sign(text: &[u8]) -> (bool, &[u8]) {
    match text {
        [sign @ (b'-' | b'+'), rest @ ..] => (*sign == b'-', rest),
        _ => (false, text),
    }
}

pub fn parse_digits(digits: &[u8], radix: u32) -> Result<u64, NumberError> {
    let mut value = if digits.is_empty() { return Err(NumberError::Malformed) } else { Some(0u64) };
    for &digit in digits {
        let digit = char::from(digit).to_digit(radix).ok_or(NumberError::Malformed)?;
        value = value.and_then(|value| value.checked_mul(radix.into())?.checked_add(digit.into()));
    }
    value.ok_or(NumberError::OutOfRange)
}

/// Appends a number without the cost of the formatting machinery.
pub fn push_decimal(out: &mut Vec<u8>, mut value: u64) {
    let start = out.len();
    loop {
        out.push(b'0' + (value % 10) as u8);
        value /= 10;
        if value == 0 {
            return out[start..].reverse();
        }
    }
}
