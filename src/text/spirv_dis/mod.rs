//! The text that `spirv-dis` prints, for the check lines and the scripts that were written against it.
//!
//! It has another header than canonical text, other names, and more digits in its floats.

mod generators;
mod names;
mod numbers;

pub use names::friendly_names;

use super::names::Names;
use super::print::Printer;
use crate::listing::Listing;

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
    let names = friendly_names(listing);
    let mut printer = printer(listing, &names);
    let mut out = header(listing, words).into_bytes();
    for inst in &listing.insts {
        printer.instruction(inst, &mut out);
        out.push(b'\n');
    }
    out
}

pub fn header(listing: &Listing, HeaderWords { bound, schema }: HeaderWords) -> String {
    let generator = generators::describe(listing.header.generator);
    super::header(listing.header.version) + &format!("; Generator: {generator}\n; Bound: {bound}\n; Schema: {schema}\n")
}

pub fn printer<'a>(listing: &'a Listing, names: &'a Names) -> Printer<'a> {
    Printer::new(listing, names).spelling_numbers_with(numbers::print)
}
