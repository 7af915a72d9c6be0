//! `--compact-ids` and `--canonicalize-ids`.

use crate::base::Diagnostic;
use crate::listing::{Label, Listing};
use crate::text::Names;

#[derive(Clone, Copy, Debug)]
pub(super) enum Numbering {
    /// From 1, without gaps.
    Compact,
    /// By what an id is, so that similar modules share most of their words and compress well together.
    Canonical,
}

impl Numbering {
    pub fn apply(self, listing: &mut Listing, id_bound: u32) -> Result<(), Diagnostic> {
        match self {
            Self::Compact => listing.compact_ids(),
            Self::Canonical => canonicalize(listing, id_bound)?,
        }
        Ok(())
    }
}

/// Each id gets the hash of its stable name, or the next number that is free.
fn canonicalize(listing: &mut Listing, id_bound: u32) -> Result<(), Diagnostic> {
    // Modules have to share the range to share numbers, and a driver's tables grow with it.
    const USUAL_RANGE: usize = 1 << 13;
    let ids = listing.mentioned_ids();
    let range = (2 * ids.len()).next_power_of_two().max(USUAL_RANGE).min(id_bound.saturating_sub(1) as usize);
    if ids.len() > range {
        return Err(Diagnostic::error(format!("the module's {} ids do not fit the bound of {id_bound}", ids.len())));
    }
    listing.forget_labels();
    let names = Names::of(listing);
    let mut free = FreeSlots((0..range as u32).collect());
    for id in ids {
        listing.labels.set(id, Label::Numbered(1 + free.take_from(fnv1a(names.bytes(id)) as usize % range)));
    }
    Ok(())
}

fn fnv1a(bytes: &[u8]) -> u32 {
    bytes.iter().fold(0x811c_9dc5, |hash, &byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

/// A free slot holds its own index, and a taken one that of a later slot, in a circle. Searches shorten the chains, so
/// that even names chosen to collide cost near linear time.
struct FreeSlots(Vec<u32>);

impl FreeSlots {
    fn take_from(&mut self, mut slot: usize) -> u32 {
        while self.0[slot] as usize != slot {
            self.0[slot] = self.0[self.0[slot] as usize];
            slot = self.0[slot] as usize;
        }
        self.0[slot] = ((slot + 1) % self.0.len()) as u32;
        slot as u32
    }
}
