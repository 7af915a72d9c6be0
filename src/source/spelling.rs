//! The ways in which editors, shells and other machines save a module.

use super::encoding::{Undecodable, decode};
use super::form::Form;
use crate::binary::MAGIC;
use crate::syntax;

/// The form of a file, and its contents as the readers want them.
pub fn normalize(bytes: Vec<u8>) -> Result<(Form, Vec<u8>), Undecodable> {
    if has_magic(&bytes) {
        return Ok((Form::Binary, little_endian(bytes)));
    }
    let mut text = decode(bytes)?;
    if let Some(binary) = from_hex(&text) {
        return Ok((Form::Binary, little_endian(binary)));
    }
    mend_line_breaks(&mut text);
    Ok((Form::Text, if syntax::has_colour_codes(&text) { without_colour_codes(&text) } else { text }))
}

/// If the first line ends in CR alone, puts LF for each such line break: else a comment would swallow what follows.
/// A CR in a string is data.
fn mend_line_breaks(text: &mut [u8]) {
    #[derive(Clone, Copy)]
    enum Within {
        Code,
        Comment,
        String,
        Escape,
    }
    let (mut within, mut is_first_line) = (Within::Code, true);
    for at in 0..text.len() {
        within = match (within, text[at]) {
            (Within::String, b'\\') => Within::Escape,
            (Within::String, b'"') => Within::Code,
            (Within::String | Within::Escape, _) | (Within::Code, b'"') => Within::String,
            (_, b'\r' | b'\n') => {
                if is_first_line && text[at..].iter().find(|&&byte| byte != b'\r') == Some(&b'\n') {
                    return;
                }
                (text[at], is_first_line) = (b'\n', false);
                Within::Code
            }
            (_, b';') => Within::Comment,
            (same, _) => same,
        };
    }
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
