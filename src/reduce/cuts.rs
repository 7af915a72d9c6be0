//! The smallest steps of a reduction.

use std::ops::Range;

use super::draft::Draft;
use super::outline::{Outline, Position};
use crate::base::Id;
use crate::listing::Listing;

pub enum Cut {
    Remove(Range<Position>),
    RemoveParameter(Position),
    /// Puts an earlier id, mostly an operand, in the place of a value or a type.
    Bypass {
        value: Id,
        operand: Id,
    },
    /// Replaces the merge and the branch of a header by a plain branch.
    Jump {
        header: Id,
        target: Id,
    },
    DropCase {
        header: Id,
        target: Id,
    },
    Unloop {
        header: Id,
    },
    /// Appends a block to the one before it, which is its only predecessor.
    Join {
        first: Id,
        second: Id,
    },
}

impl Cut {
    pub fn instruction(at: Position) -> Self {
        Self::Remove(at..at + 1)
    }

    fn changes_edges(&self) -> bool {
        matches!(self, Self::Jump { .. } | Self::DropCase { .. } | Self::Unloop { .. })
    }
}

/// The module after `cuts`, which may be invalid.
pub fn apply(outline: &Outline, cuts: &[Cut]) -> Option<Listing> {
    let mut draft = Draft::new(outline);
    for cut in cuts {
        match *cut {
            Cut::Remove(ref positions) => draft.remove(positions.clone()),
            Cut::RemoveParameter(at) => draft.remove([at]),
            Cut::Bypass { value, operand } => draft.replace(value, operand),
            Cut::Jump { header, target } => draft.jump(header, target),
            Cut::DropCase { header, target } => draft.drop_case(header, target),
            Cut::Unloop { header } => draft.unloop(header),
            Cut::Join { first, second } => {
                draft.remove([outline.blocks[&first].terminator()]);
                draft.replace(second, first);
            }
        }
    }
    if cuts.iter().any(Cut::changes_edges) {
        outline.functions.iter().try_for_each(|function| draft.repair_flow(function))?;
    }
    if cuts.iter().any(|cut| matches!(cut, Cut::RemoveParameter(_))) {
        draft.repair_signatures()?;
    }
    draft.finish()
}
