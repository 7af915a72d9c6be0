//! The two forms of a module.

use crate::base::Diagnostic;
use crate::listing::Listing;
use crate::{binary, text};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Text,
    Binary,
}

impl Form {
    /// The bytes of `listing` in this form.
    pub fn write(self, listing: &Listing, id_bound: u32) -> Result<Vec<u8>, Diagnostic> {
        match self {
            Self::Text => Ok(text::print(listing)),
            Self::Binary => binary::encode(listing, id_bound).map(|words| binary::bytes_of(&words)),
        }
    }
}
