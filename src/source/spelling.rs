//! The ways in which editors, shells and other machines save a module.

use super::Form;
use crate::binary::MAGIC;
use crate::syntax;

/// The form of a file, and its contents as the readers want them.
pub fn normalize(bytes: Vec<u8>) -> (Form, Vec<u8>) {
    if has_magic(&bytes) {
        return (Form::Binary, little_endian(bytes));
    }
    let mut text = narrowed(bytes);
    if let Some(binary) = from_hex(&text) {
        return (Form::Binary, little_endian(binary));
    }
    // With CR alone between its lines, the first comment would swallow the file.
    if !text.contains(&b'\n') {
        text.iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
    }
    (Form::Text, if syntax::has_colour_codes(&text) { without_colour_codes(&text) } else { text })
}

fn has_magic(bytes: &[u8]) -> bool {
    bytes.starts_with(&MAGIC.to_le_bytes()) || bytes.starts_with(&MAGIC.to_be_bytes())
}

fn little_endian(mut bytes: Vec<u8>) -> Vec<u8> {
    if bytes.starts_with(&MAGIC.to_be_bytes()) {
        bytes.as_chunks_mut::<4>().0.iter_mut().for_each(|word| word.reverse());
    }
    bytes
}

/// Turns UTF-16 into UTF-8, and drops a byte order mark.
fn narrowed(mut bytes: Vec<u8>) -> Vec<u8> {
    let unit: Option<fn([u8; 2]) -> u16> = match bytes[..] {
        [0xff, 0xfe, ..] | [1..0x80, 0, 1..0x80, 0, ..] => Some(u16::from_le_bytes),
        [0xfe, 0xff, ..] | [0, 1..0x80, 0, 1..0x80, ..] => Some(u16::from_be_bytes),
        _ => None,
    };
    if let Some(Ok(text)) = unit.map(|unit| char::decode_utf16(bytes.as_chunks().0.iter().copied().map(unit)).collect())
    {
        bytes = String::into_bytes(text);
    }
    const MARK: &[u8] = "\u{feff}".as_bytes();
    if bytes.starts_with(MARK) {
        bytes.drain(..MARK.len());
    }
    bytes
}

/// A binary written as hex words or bytes, between commas or white space.
fn from_hex(text: &[u8]) -> Option<Vec<u8>> {
    text.trim_ascii_start().first().filter(|first| matches!(first, b'0' | b'x' | b'X'))?;
    let mut tokens =
        str::from_utf8(text).ok()?.split([',', ' ', '\t', '\r', '\n']).filter(|token| !token.is_empty()).peekable();
    let digits_of = |token| ["0x", "0X", "x", "X"].into_iter().find_map(|prefix| str::strip_prefix(token, prefix));
    let has_words = digits_of(tokens.peek()?).is_some_and(|digits| digits.len() > 2);
    let mut bytes = Vec::new();
    for token in tokens {
        match digits_of(token) {
            Some(digits) if has_words => bytes.extend(u32::from_str_radix(digits, 16).ok()?.to_le_bytes()),
            Some(digits) => bytes.push(u8::from_str_radix(digits, 16).ok()?),
            None => {
                for at in (0..token.len()).step_by(2) {
                    bytes.push(u8::from_str_radix(token.get(at..at + 2)?, 16).ok()?);
                }
            }
        }
    }
    has_magic(&bytes).then_some(bytes)
}

/// Disassemblers colour the inside of a string, so the codes go from there too.
fn without_colour_codes(text: &[u8]) -> Vec<u8> {
    let mut pieces = text.split(|&byte| byte == 0x1b);
    let mut plain = pieces.next().unwrap_or_default().to_vec();
    for piece in pieces {
        let parameters = piece.iter().skip(1).take_while(|byte| matches!(byte, b'0'..=b'9' | b';')).count();
        match (piece.first(), piece.get(1 + parameters..)) {
            (Some(b'['), Some([b'm' | b'K', rest @ ..])) => plain.extend_from_slice(rest),
            _ => plain.extend([0x1b].iter().chain(piece)),
        }
    }
    plain
}
