//! The text that `spirv-dis` prints, for the check lines, the golden files and the scripts that were written against it.
//!
//! It has another header than canonical text, other names, and more digits in its floats.

mod generators;
mod lines;
mod names;
mod nesting;
mod numbers;
mod paint;
mod promoted;

pub use names::friendly_names;

use crate::listing::Listing;

/// The options of `spirv-dis`. The default is that tool's, when it writes to a file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SpirvDisStyle {
    /// Leave out the comments that state the binary's header.
    pub no_header: bool,
    /// Start each instruction in the first column.
    pub no_indent: bool,
    /// Show each id as its number.
    pub raw_id: bool,
    /// Indent blocks by how deep they are in structured control flow.
    pub nested_indent: bool,
    /// Print blocks in the order of structured control flow.
    pub reorder_blocks: bool,
    /// Give each instruction's offset in bytes.
    pub offsets: bool,
    /// Add headings, and repeat an id's decorations where it is defined.
    pub comment: bool,
    /// Add ANSI colours.
    pub color: bool,
}

/// The words of a binary's header that a listing does not keep.
#[derive(Clone, Copy, Debug)]
pub struct HeaderWords {
    pub bound: u32,
    pub schema: u32,
}

impl HeaderWords {
    /// Those that `listing` would be encoded with.
    pub fn of(listing: &Listing) -> Self {
        let greatest = listing.id_numbers().values().flatten().copied().max();
        Self { bound: greatest.unwrap_or(0).saturating_add(1), schema: 0 }
    }
}

/// All that `spirv-dis` prints without options.
pub fn print(listing: &Listing, words: HeaderWords) -> Vec<u8> {
    print_styled(listing, words, SpirvDisStyle::default())
}

pub fn print_styled(listing: &Listing, words: HeaderWords, style: SpirvDisStyle) -> Vec<u8> {
    let names = if style.raw_id { names::raw_names(listing) } else { friendly_names(listing) };
    let mut out = Vec::with_capacity(64 * listing.insts.len());
    if !style.no_header {
        out.extend_from_slice(header(listing, words).as_bytes());
    }
    lines::print(listing, &names, style, out)
}

pub fn header(listing: &Listing, HeaderWords { bound, schema }: HeaderWords) -> String {
    let generator = generators::describe(listing.header.generator);
    super::header(listing.header.version) + &format!("; Generator: {generator}\n; Bound: {bound}\n; Schema: {schema}\n")
}
