//! Compares two modules up to their ids and the order of their declarations.
//!
//! The matcher proposes which id of one module is which of the other. Both are then printed in the first one's names
//! and order, and those two texts are compared exactly. So a poor matching can make a diff longer than it need be, but
//! can never hide a difference.

mod arrange;
mod bodies;
mod debug;
mod declarations;
mod fingerprint;
mod hunks;
mod matcher;
mod myers;
mod outline;
mod pairing;

use std::borrow::Cow;

pub use debug::debug_extensions;
pub use hunks::{Diff, LineCounts, render_whole};
pub use pairing::ordered_pairs;

use crate::base::Id;
use crate::listing::{Listing, Operand};
use crate::spec::Op;
use crate::text::Names;
use fingerprint::Guide;
use outline::Outline;
use pairing::{Pairing, Side};

#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// Leave out names, source text and line information.
    pub ignore_debug: bool,
    /// How many unchanged lines stand around a change.
    pub context: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self { ignore_debug: false, context: 3 }
    }
}

pub fn compare(old: &Listing, new: &Listing, options: &Options) -> Diff {
    // Any word of an unknown instruction may be an id, so then only equal numbers make equal ids.
    let by_number = old.first_unknown().or(new.first_unknown()).is_some();
    let listings =
        [old, new].map(|listing| if by_number { Cow::Owned(numbered(listing)) } else { Cow::Borrowed(listing) });
    let outlines = listings.each_ref().map(|listing| Outline::of(listing, options.ignore_debug));
    if !by_number && Pairing::by_position(&outlines).is_some() {
        return Diff::default();
    }
    let old_names = Names::of(&listings[Side::A]);
    let under = |pairing: Pairing| {
        let new_names = old_names.shared_with(&listings[Side::B], |id| pairing.partner(Side::B, id));
        let [old_text, new_text] = arrange::texts(&outlines, [&old_names, &new_names], &pairing);
        Diff::new(old_text, new_text, options.context)
    };
    if by_number {
        return under(Pairing::by_number(&outlines));
    }
    let diff = under(declarations::pair(&outlines, Guide::Names));
    // Names that are no difference must not make one, as they would if two functions had swapped theirs.
    let is_misled =
        options.ignore_debug && !diff.is_same() && under(declarations::pair(&outlines, Guide::None)).is_same();
    if is_misled { Diff::default() } else { diff }
}

/// For each id of `new`, the id of `old` that it most likely is a version of.
pub fn partners(old: &Listing, new: &Listing) -> impl Fn(Id) -> Option<Id> + use<> {
    let pairing = declarations::pair(&[old, new].map(|listing| Outline::of(listing, true)), Guide::Names);
    move |id| pairing.partner(Side::B, id)
}

/// The texts of two modules in which equal numbers make equal ids, the new one in the order of the old.
pub fn texts_by_number(old: &Listing, new: &Listing) -> [Vec<u8>; 2] {
    let listings = [old, new].map(numbered);
    let outlines = listings.each_ref().map(|listing| Outline::of(listing, false));
    let names = listings.each_ref().map(Names::of);
    arrange::texts(&outlines, names.each_ref(), &Pairing::by_number(&outlines)).map(hunks::Text::into_bytes)
}

/// The listing as its binary would be read.
fn numbered(listing: &Listing) -> Listing {
    let (numbers, mut numbered) = (listing.id_numbers(), listing.clone());
    numbered.show_numbers();
    for inst in listing.insts.iter().filter(|inst| inst.op == Op::Unknown) {
        for operand in &mut numbered.pool[inst.operands.indices()] {
            *operand = operand.id().and_then(|id| numbers[id]).map_or(*operand, Operand::Word);
        }
    }
    numbered
}
