//! Numbers as `spirv-dis` spells them.

use crate::syntax::{FloatFormat, NumberType, push_decimal};

/// Appends the literal, and says whether the type has any. Unlike ours, it may not read back to the same words.
pub fn print(ty: NumberType, bits: u64, out: &mut Vec<u8>) -> bool {
    let text = match ty {
        NumberType::Int { width: 1..=64, is_signed: true } if ty.words() == 1 => (bits as i32).to_string(),
        NumberType::Int { width: 1..=64, is_signed: true } => (bits as i64).to_string(),
        NumberType::Int { width: 1..=64, is_signed: false } => {
            push_decimal(out, bits);
            return true;
        }
        NumberType::Float(FloatFormat::SINGLE) if is_plain(f32::from_bits(bits as u32).classify()) => {
            like_printf(f32::from_bits(bits as u32).into(), 9)
        }
        NumberType::Float(FloatFormat::DOUBLE) if is_plain(f64::from_bits(bits).classify()) => {
            like_printf(f64::from_bits(bits), 17)
        }
        NumberType::Float(format) => format.in_hex(bits),
        NumberType::Microscaling(format) => match format.value(bits) {
            Some(value) => FloatFormat::DOUBLE.in_hex(value.to_bits()),
            None => return false,
        },
        NumberType::Int { .. } | NumberType::Opaque { .. } => return false,
    };
    out.extend_from_slice(text.as_bytes());
    true
}

fn is_plain(category: std::num::FpCategory) -> bool {
    matches!(category, std::num::FpCategory::Normal | std::num::FpCategory::Zero)
}

/// C's `%.*g`.
fn like_printf(value: f64, digits: usize) -> String {
    let trimmed = |text: &str| {
        if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.') } else { text }.to_owned()
    };
    let scientific = format!("{value:.*e}", digits - 1);
    let (mantissa, exponent) = scientific.split_once('e').expect("the format has an exponent");
    let exponent: isize = exponent.parse().expect("the exponent is a number");
    match (digits - 1).checked_add_signed(-exponent).filter(|_| exponent >= -4) {
        Some(decimals) => trimmed(&format!("{value:.decimals$}")),
        None => format!("{}e{exponent:+03}", trimmed(mantissa)),
    }
}
