//! From a file's bytes to its text, by its byte order mark alone.

use std::fmt;

use encoding_rs::{DecoderResult, Encoding, UTF_8};

/// A file that is not in the encoding that its mark names.
#[derive(Debug)]
pub struct Undecodable {
    encoding: &'static Encoding,
    /// The text before the damage.
    pub start: String,
}

impl fmt::Display for Undecodable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the byte order mark says {}, but the file has bytes that are not", self.encoding.name())
    }
}

/// Drops the mark and turns UTF-16 into UTF-8. Other text keeps its bytes: strings and comments may hold any.
pub fn decode(mut bytes: Vec<u8>) -> Result<Vec<u8>, Undecodable> {
    let (encoding, mark) = Encoding::for_bom(&bytes).unwrap_or((UTF_8, 0));
    bytes.drain(..mark);
    if encoding == UTF_8 {
        return Ok(bytes);
    }
    // Two bytes of UTF-16 become at most three, and the decoder wants room for one more character.
    let mut text = String::with_capacity(2 * bytes.len() + 4);
    match encoding.new_decoder_without_bom_handling().decode_to_string_without_replacement(&bytes, &mut text, true).0 {
        DecoderResult::InputEmpty => Ok(text.into_bytes()),
        DecoderResult::Malformed(..) | DecoderResult::OutputFull => Err(Undecodable { encoding, start: text }),
    }
}
