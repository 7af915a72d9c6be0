//! A file that holds a module in either form, and messages that point into it.

use crate::base::{Diagnostic, Place, limits};
use crate::listing::Listing;
use crate::spec::TargetEnv;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Text,
    Binary,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Color {
    Plain,
    Ansi,
}

#[derive(Clone, Copy, Debug)]
pub struct ReadOptions {
    pub env: Option<TargetEnv>,
    pub id_bound: u32,
}

impl From<Option<TargetEnv>> for ReadOptions {
    fn from(env: Option<TargetEnv>) -> Self {
        Self { env, id_bound: limits::ID_BOUND }
    }
}

#[derive(Clone, Debug)]
pub struct Source {
    name: String,
    bytes: Vec<u8>,
}

impl Source {
    pub fn new(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        Self { name: name.into(), bytes: bytes.into() }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// The contents that places refer to: text as UTF-8, a binary in little-endian order.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn form(&self) -> Form {
        todo!()
    }

    pub fn read(&self, _options: impl Into<ReadOptions>) -> Result<Listing, Vec<Diagnostic>> {
        todo!()
    }

    /// `file:line:column` in text, and the file and the word offset in a binary.
    pub fn locate(&self, _place: Place) -> String {
        todo!()
    }

    pub fn render(&self, _diagnostics: &[Diagnostic], _color: Color) -> String {
        todo!()
    }
}

impl Form {
    /// The bytes of `listing` in this form.
    pub fn write(self, _listing: &Listing, _id_bound: u32) -> Result<Vec<u8>, Diagnostic> {
        todo!()
    }
}

/// Renders a diagnostic that belongs to no file.
pub fn render_unplaced(diagnostic: &Diagnostic, _color: Color) -> String {
    format!("error: {}\n", diagnostic.message)
}
