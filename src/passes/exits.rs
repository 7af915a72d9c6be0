//! Which edges can be taken, as far as constants tell.

use crate::base::Id;
use crate::ir::{Block, Module};

/// Where a block can go.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    NotReached,
    Only(Id),
    Any,
}

impl Exit {
    /// Of a block that is reached, given the bits of the values that `bits_of` knows.
    pub fn of(module: &Module, block: &Block, bits_of: impl FnOnce(Id) -> Option<u64>) -> Self {
        let bits = module.selector(block.terminator).and_then(bits_of);
        bits.map_or(Self::Any, |bits| Self::Only(module.target_for(block.terminator, bits)))
    }

    pub fn leads_to(self, label: Id) -> bool {
        self == Self::Any || self == Self::Only(label)
    }
}
