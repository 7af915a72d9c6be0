//! How a simulation asks for all that comes from outside the shader.

use std::hash::{Hash, Hasher};
use std::num::NonZeroU16;

use super::cell::Cell;
pub use super::provenance::InputTag;
use super::provenance::Provenance;
use super::resource::Resource;
use super::types::Leaf;
use crate::eval::Scalar;

/// The values of one trial. They are functions of what is asked for, so nothing depends on the order of asking.
pub trait Inputs {
    /// A scalar in `resource`, or else a stage input or the result of an instruction that has no model.
    fn value(&self, resource: Option<Resource>, key: Key, leaf: Leaf) -> u64;

    /// A word of a buffer that is the same in every trial. `element` is the buffer's index in an array of them.
    fn given_word(&self, resource: Resource, element: u64, index: u64) -> Option<u32>;

    fn specialization(&self, constant: SpecConstant) -> u64;
}

impl dyn Inputs + '_ {
    pub fn cell(&self, key: Key, leaf: Leaf) -> Cell {
        Cell::derived(self.value(None, key, leaf), key.provenance())
    }
}

/// A scalar specialization constant that has a `SpecId`.
#[derive(Clone, Copy, Debug)]
pub struct SpecConstant {
    pub spec_id: u32,
    pub scalar: Scalar,
    pub default: u64,
}

impl SpecConstant {
    pub fn key(self) -> Key {
        Self::key_of(self.spec_id)
    }

    pub fn key_of(spec_id: u32) -> Key {
        Key::of(("SpecId", spec_id))
    }
}

/// The hash of a name that two modules have in common, such as a location or an address. It never depends on an id.
#[derive(Clone, Copy, Debug, Default)]
pub struct Key(u64);

impl Key {
    pub fn of(name: impl Hash) -> Self {
        Self::default().and(name)
    }

    #[must_use]
    pub fn and(mut self, name: impl Hash) -> Self {
        name.hash(&mut self);
        self
    }

    pub fn bits(self) -> u64 {
        self.0
    }

    pub fn below(self, bound: u64) -> u64 {
        self.0 % bound
    }

    pub fn tag(self) -> InputTag {
        InputTag(NonZeroU16::new(self.0 as u16).unwrap_or(NonZeroU16::MIN))
    }

    pub(super) fn provenance(self) -> Provenance {
        Provenance { input: Some(self.tag()), ..Provenance::NONE }
    }
}

/// Every integer is taken as 64 bits, so that the host's byte order and word size play no part.
impl Hasher for Key {
    fn finish(&self) -> u64 {
        self.0
    }

    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u64(byte.into()));
    }

    /// A step of SplitMix64.
    fn write_u64(&mut self, n: u64) {
        let mut z = (self.0 ^ n).wrapping_add(0x9e37_79b9_7f4a_7c15);
        z = (z ^ z >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        self.0 = z ^ z >> 31;
    }

    fn write_u32(&mut self, n: u32) {
        self.write_u64(n.into());
    }

    fn write_usize(&mut self, n: usize) {
        self.write_u64(n as u64);
    }
}
