//! The hash behind stable names. It is defined here, so that no release of a library can rename anything.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Hash(pub u64);

impl Hash {
    pub const START: Self = Self(0x243f_6a88_85a3_08d3);

    #[inline]
    #[must_use]
    pub fn with(self, value: impl Into<u64>) -> Self {
        let product = (self.0 ^ value.into()).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        Self(product ^ product >> 29)
    }

    /// Hashes the length, and then the bytes in little-endian groups of eight, the last padded with zeros.
    #[inline]
    pub fn of_bytes(bytes: &[u8]) -> Self {
        let (groups, rest) = bytes.as_chunks();
        let last = rest.iter().rev().fold(0, |high, &byte| high << 8 | u64::from(byte));
        groups.iter().copied().map(u64::from_le_bytes).fold(Self::START.with(bytes.len() as u64), Self::with).with(last)
    }

    /// Appends `_` and three characters. The first is a letter, so that the result is not taken for a number.
    pub fn push_tag(self, name: &mut Vec<u8>) {
        const DIGITS: &[u8; 36] = b"abcdefghijklmnopqrstuvwxyz0123456789";
        let value = (self.with(0u32).0 >> 32) as usize;
        name.extend([b'_', DIGITS[value % 26], DIGITS[value / 26 % 36], DIGITS[value / (26 * 36) % 36]]);
    }
}

impl From<Hash> for u64 {
    fn from(hash: Hash) -> Self {
        hash.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Users have committed names made with these values.
    #[test]
    fn the_hash_is_pinned() {
        let vectors = [
            ("", 0xe8ff_e777_6f99_9ff7, "_pu7"),
            ("a", 0x91bf_1c71_8ccc_999e, "_vdv"),
            ("main", 0x4a88_bd0a_d550_d43f, "_rd7"),
            ("position", 0xe1cd_63b7_a53a_d52e, "_u45"),
            ("gl_GlobalInvocationID", 0x1465_7d9c_f379_20dc, "_z7z"),
        ];
        for (text, value, tag) in vectors {
            let (hash, mut name) = (Hash::of_bytes(text.as_bytes()), Vec::new());
            hash.push_tag(&mut name);
            assert_eq!((hash.0, &name[..]), (value, tag.as_bytes()), "{text}");
        }
    }
}
