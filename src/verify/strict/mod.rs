//! The rules that `check` adds to the safety net. Those on the IR may take the net's for granted.

mod features;
mod layout;

pub use features::Features;

use super::facts::Facts;
use crate::base::Diagnostic;
use crate::listing::Listing;

/// The first error of each family of rules that need the instructions in the order of the file.
pub fn check_listing(listing: &Listing, features: &Features) -> Vec<Diagnostic> {
    [layout::check(listing), features.check(listing)].into_iter().filter_map(Result::err).collect()
}

/// The first error of each of the other families.
pub fn check_module(_facts: &Facts, _features: &Features) -> Vec<Diagnostic> {
    Vec::new()
}
