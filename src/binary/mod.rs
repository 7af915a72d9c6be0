//! The binary form, to and from a [`Listing`](crate::listing::Listing).

mod decode;
mod encode;

pub use decode::{Decoder, decode, decode_leniently, decode_prefix};
pub use encode::{encode, encode_numbered};

pub const MAGIC: u32 = 0x0723_0203;
pub const HEADER_WORDS: usize = 5;

/// The words in little-endian `bytes`, without a last one that is incomplete.
pub fn words_of(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}

/// The bytes of a file that holds `words`.
pub fn bytes_of(words: &[u32]) -> Vec<u8> {
    words.iter().map(|word| word.to_le_bytes()).collect::<Vec<_>>().into_flattened()
}

/// The error for a module whose id bound is `bound`.
pub fn bound_exceeded(bound: u64, limit: u32) -> crate::base::Diagnostic {
    crate::base::Diagnostic::error(format!("the id bound would be {bound}, and the limit is {limit}"))
        .with_help("--max-id-bound raises the limit")
}
