//! A file that holds a module in either form, and messages that point into it.

mod encoding;
mod explain;
mod foreign;
mod form;
mod render;
mod spelling;

pub use encoding::decode;
pub use explain::Explained;
pub use form::Form;
pub use render::{Color, printable, render_unplaced};

use std::ffi::CStr;

use crate::base::{Diagnostic, Place, limits};
use crate::listing::{Label, Listing};
use crate::spec::{Op, TargetEnv, Version};
use crate::text::spirv_dis::HeaderWords;
use crate::{binary, text};

#[derive(Clone, Copy, Debug)]
pub struct ReadOptions {
    pub env: Option<TargetEnv>,
    /// The largest id bound that a module may have.
    pub id_bound: u32,
}

impl ReadOptions {
    /// For a conversion, whose memory does not depend on the id bound.
    pub const ANY: Self = Self { env: None, id_bound: u32::MAX };
}

/// How the ids of a text get their numbers in a binary.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Numbering {
    /// An id such as `%7` keeps its number, and the others fill the gaps.
    #[default]
    Kept,
    /// From 1 in the order of their first mention, as `spirv-as` does by default.
    ByFirstMention,
}

impl From<Option<TargetEnv>> for ReadOptions {
    fn from(env: Option<TargetEnv>) -> Self {
        Self { env, id_bound: limits::ID_BOUND }
    }
}

#[derive(Clone, Debug)]
pub struct Source {
    name: String,
    form: Form,
    bytes: Vec<u8>,
    /// Why the file is no text. Then `bytes` are what precedes the damage.
    damage: Option<Diagnostic>,
    /// Whether messages about a binary call its ids by their numbers.
    raw_ids: bool,
}

impl Source {
    /// Tells the form by the content, and undoes the everyday ways to save it.
    pub fn new(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        let name = name.into();
        match spelling::normalize(bytes.into()) {
            Ok((form, bytes)) => Self { name, form, bytes, damage: None, raw_ids: false },
            Err(undecodable) => {
                let end = undecodable.start.len();
                let damage = Diagnostic::error(undecodable.to_string()).spanning(end..end);
                Self {
                    name,
                    form: Form::Text,
                    bytes: undecodable.start.into_bytes(),
                    damage: Some(damage),
                    raw_ids: false,
                }
            }
        }
    }

    #[must_use]
    pub fn with_raw_ids(self, raw_ids: bool) -> Self {
        Self { raw_ids, ..self }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// The contents that places refer to: text in a superset of ASCII, a binary in little-endian order.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Why [`bytes`](Self::bytes) are only the start of the file, if they are.
    pub fn damage(&self) -> Option<&Diagnostic> {
        self.damage.as_ref()
    }

    pub fn form(&self) -> Form {
        self.form
    }

    /// The module, in its own version. Text that names none has the environment's.
    pub fn read(&self, options: impl Into<ReadOptions>) -> Result<Listing, Vec<Diagnostic>> {
        let ReadOptions { env, id_bound } = options.into();
        let listing = match self.form {
            Form::Binary => self.decode(env, id_bound).map_err(|error| vec![error])?,
            Form::Text => {
                let declared = text::declared_version(&self.bytes);
                if let Some((version, bytes)) = declared.clone() {
                    check_version(version, env).map_err(|error| vec![error.spanning(bytes)])?;
                }
                let version = declared.map(|(version, _)| version).or(env.map(|env| env.version));
                self.parse(text::read, version, id_bound)?
            }
        };
        check_phis(&listing).map_err(|error| vec![error])?;
        Ok(listing)
    }

    /// The canonical text of what was read from this file. Text that names no version has its reader's, and so it
    /// gets no header.
    pub fn reprint(&self, listing: &Listing) -> Vec<u8> {
        let has_version = self.form == Form::Binary || text::declared_version(&self.bytes).is_some();
        if has_version { text::print(listing) } else { text::print_below("", listing) }
    }

    /// What the header of the file says beyond `listing`, which was read from it. Text has what assembling gives.
    pub fn header_words(&self, listing: &Listing) -> HeaderWords {
        match (self.form, &binary::words_of(self.bytes.get(..4 * binary::HEADER_WORDS).unwrap_or_default())[..]) {
            (Form::Binary, &[.., bound, schema]) => HeaderWords { bound, schema },
            _ => HeaderWords::of(listing),
        }
    }

    /// The words that the file spells, whether or not they make sense. The environment overrides a text's version.
    pub fn assemble(&self, options: impl Into<ReadOptions>) -> Result<Vec<u32>, Vec<Diagnostic>> {
        self.assemble_with(options.into(), Numbering::Kept)
    }

    pub fn assemble_with(&self, options: ReadOptions, numbering: Numbering) -> Result<Vec<u32>, Vec<Diagnostic>> {
        let ReadOptions { env, id_bound } = options;
        let mut listing = match self.form {
            Form::Binary => self.decode(env, id_bound).map_err(|error| vec![error])?,
            Form::Text => {
                let declared = || text::declared_version(&self.bytes).map(|(version, _)| version);
                self.parse(text::assemble, env.map(|env| env.version).or_else(declared), id_bound)?
            }
        };
        if numbering == Numbering::ByFirstMention {
            listing.labels.ids().for_each(|id| listing.labels.set(id, Label::Fresh));
        }
        binary::encode(&listing, id_bound).map_err(|error| vec![error])
    }

    fn parse(
        &self,
        reader: impl Fn(&[u8], Version, u32) -> Result<Listing, Vec<Diagnostic>>,
        version: Option<Version>,
        id_bound: u32,
    ) -> Result<Listing, Vec<Diagnostic>> {
        if let Some(damage) = self.damage() {
            return Err(vec![damage.clone()]);
        }
        self.check_size().map_err(|error| vec![error])?;
        let outcome = self.text().map_err(|error| vec![error]);
        let outcome = outcome.and_then(|text| reader(text, version.unwrap_or(Version::LATEST), id_bound));
        outcome.map_err(|errors| foreign::identify(&self.bytes).map_or(errors, |error| vec![error]))
    }

    /// As in C, a NUL may end the text. Other tools drop whatever follows one, which loses instructions in silence.
    fn text(&self) -> Result<&[u8], Diagnostic> {
        let end = CStr::from_bytes_until_nul(&self.bytes).map_or(self.bytes.len(), CStr::count_bytes);
        let (text, rest) = self.bytes.split_at(end);
        if rest.iter().any(|&byte| byte != 0 && !byte.is_ascii_whitespace()) {
            return Err(Diagnostic::error("a NUL byte stands in the middle of the text").spanning(end..end + 1));
        }
        if text.trim_ascii().is_empty() { Err(Diagnostic::error("the file is empty")) } else { Ok(text) }
    }

    fn decode(&self, env: Option<TargetEnv>, id_bound: u32) -> Result<Listing, Diagnostic> {
        self.check_size()?;
        let len = self.bytes.len();
        if !len.is_multiple_of(4) {
            return Err(Diagnostic::error(format!("this binary is cut off inside a word: it has {len} bytes")));
        }
        let listing = binary::decode(&binary::words_of(&self.bytes), id_bound)?;
        check_version(listing.header.version, env).map_err(|error| error.at(Place::at(4)))?;
        Ok(listing)
    }

    fn check_size(&self) -> Result<(), Diagnostic> {
        if self.bytes.len() > limits::FILE_BYTES {
            return Err(Diagnostic::error(format!(
                "the file is larger than the limit of {} MiB",
                limits::FILE_BYTES >> 20
            )));
        }
        Ok(())
    }
}

/// Fails if `version` is newer than the environment runs.
pub fn check_version(version: Version, env: Option<TargetEnv>) -> Result<(), Diagnostic> {
    match env.filter(|env| version > env.version) {
        Some(env) => {
            Err(Diagnostic::error(format!("the module is SPIR-V {version}, and {env} runs at most {}", env.version)))
        }
        None => Ok(()),
    }
}

/// Other tools assemble half a pair, so the readers do too; but no listing may have one.
fn check_phis(listing: &Listing) -> Result<(), Diagnostic> {
    match listing.insts.iter().find(|inst| inst.op == Op::Phi && listing.operands(inst).len() % 2 == 1) {
        Some(phi) => {
            Err(Diagnostic::error("OpPhi lacks an operand: the block that its last value comes from").at(phi.place))
        }
        None => Ok(()),
    }
}

#[cfg(test)]
mod round_trips;
