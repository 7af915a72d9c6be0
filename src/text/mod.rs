//! Assembly text, to and from a [`Listing`].

mod lower;
mod lowering;
mod names;
mod operands;
mod print;
mod raw;
mod remarks;
pub mod spirv_dis;
mod suggest;

pub use names::{Hash, Names, demangle};
pub use print::{Printer, header, print, print_below, print_named, print_utf8};
pub use remarks::declared_version;
pub use suggest::suggest;

use crate::base::Diagnostic;
use crate::listing::{Label, Listing};
use crate::spec::Version;

/// What the ids of a module are called in its text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Naming {
    /// As in canonical text: by their names in the source text, or else by stable names.
    #[default]
    Stable,
    /// By the friendly names of `spirv-dis`, in a text that also has that tool's header and its spelling of floats.
    SpirvDis,
}

/// Reads text word for word: an instruction with a `!N` in it stays a run of words, as an unknown one.
pub fn assemble(text: &[u8], version: Version, id_bound: u32) -> Result<Listing, Vec<Diagnostic>> {
    lower::lower(text, version, id_bound)
}

/// Reads text, and finds out which instructions its `!N` and `OpUnknown` words spell.
pub fn read(text: &[u8], version: Version, id_bound: u32) -> Result<Listing, Vec<Diagnostic>> {
    let mut listing = assemble(text, version, id_bound)?;
    // No binary may have an id 0, but it makes a good name.
    if let Some(zero) = listing.labels.ids().find(|&id| listing.labels.get(id) == Label::Numbered(0)) {
        listing.labels.set(zero, Label::Named("0"));
    }
    if listing.first_unknown().is_some() {
        raw::decode(listing, id_bound).map_err(|error| vec![error])
    } else {
        Ok(listing)
    }
}
