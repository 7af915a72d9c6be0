//! Which edges can be taken, as far as constants tell.

use crate::base::Id;
use crate::ir::{Block, Module};
use crate::spec::Op;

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
        let is_conditional = matches!(module.op(block.terminator), Op::BranchConditional | Op::Switch);
        let selector = is_conditional.then(|| bits_of(module.arg(block.terminator, 0))).flatten();
        selector.map_or(Self::Any, |bits| Self::Only(module.target_for(block.terminator, bits)))
    }

    pub fn leads_to(self, label: Id) -> bool {
        self == Self::Any || self == Self::Only(label)
    }
}
