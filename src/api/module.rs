//! Reading, checking and writing a module.

use std::fmt;
use std::sync::{Arc, OnceLock};

use super::index::Index;
use super::origin::Origin;
use super::{Builder, CheckOptions, Error, ErrorKind, TargetEnv, Version};
use crate::base::{Diagnostic, limits};
use crate::listing::Listing;
use crate::source::{self, Source, check_version};
use crate::{binary, check, text};

/// A SPIR-V module, with the id names and comments of its text.
///
/// It need not be valid: [`check`](Self::check) says whether it is. No method changes a module, and one that was read
/// keeps its input, so that later errors point into that.
///
/// ```
/// use spvasm_opt::{CheckOptions, Module, Options};
///
/// let module = Module::read("collatz.spvasm", std::fs::read("spvasm-examples/collatz.spvasm")?)?;
/// module.check(&CheckOptions::default())?;
/// let optimized = module.optimize(&Options::default())?.module;
/// let words: Vec<u32> = optimized.to_words()?;
/// assert!(words.len() <= module.to_words()?.len());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Module {
    pub(super) listing: Listing,
    pub(super) origin: Arc<Origin>,
    /// The largest id bound that its binary may have.
    pub(super) id_bound: u32,
    /// Whether it is what its origin holds, rather than made from that.
    pub(super) is_as_read: bool,
    index: OnceLock<Arc<Index>>,
}

/// How to read a module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ReadOptions {
    /// Text without a header gets the version of this environment, and a newer module is an error.
    pub target_env: Option<TargetEnv>,
    /// The largest id bound that the module may have.
    pub max_id_bound: u32,
    /// Have messages about a binary call its ids by their numbers, not by their stable names.
    pub raw_ids: bool,
}

impl ReadOptions {
    /// The size of the largest input that is read.
    pub const MAX_BYTES: usize = limits::FILE_BYTES;
}

impl Default for ReadOptions {
    fn default() -> Self {
        Self { target_env: None, max_id_bound: limits::ID_BOUND, raw_ids: false }
    }
}

impl Module {
    pub(super) fn new(listing: Listing, origin: Arc<Origin>) -> Self {
        Self { listing, origin, id_bound: limits::ID_BOUND, is_as_read: false, index: OnceLock::new() }
    }

    /// A module that was made from this one, and whose places point into the same input.
    pub(super) fn derived(&self, listing: Listing) -> Self {
        Self { id_bound: self.id_bound, ..Self::new(listing, self.origin.clone()) }
    }

    pub(super) fn index(&self) -> &Index {
        self.index.get_or_init(|| Index::of(&self.listing).into())
    }

    /// Reads assembly text or a binary, told apart by content. Messages refer to it by `name`.
    ///
    /// Text without a `; Version: 1.N` header is SPIR-V 1.6.
    pub fn read(name: &str, contents: impl Into<Vec<u8>>) -> Result<Self, Error> {
        Self::read_with(ReadOptions::default(), name, contents)
    }

    /// Like [`read`](Self::read), but text without a header gets the version of `env`, and a newer one is an error.
    ///
    /// ```
    /// use spvasm_opt::{Module, Version};
    ///
    /// let module = Module::read_for("vulkan1.1".parse()?, "empty.spvasm", "OpCapability Shader")?;
    /// assert_eq!(module.version(), Version::V1_3);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn read_for(env: TargetEnv, name: &str, contents: impl Into<Vec<u8>>) -> Result<Self, Error> {
        Self::read_with(ReadOptions { target_env: Some(env), ..ReadOptions::default() }, name, contents)
    }

    /// Like [`read`](Self::read), with options.
    ///
    /// ```
    /// use spvasm_opt::{Module, ReadOptions};
    ///
    /// let (text, mut options) = ("%5000000 = OpTypeVoid", ReadOptions::default());
    /// assert!(Module::read_with(options, "large.spvasm", text).is_err());
    /// options.max_id_bound = 1 << 24;
    /// assert_eq!(Module::read_with(options, "large.spvasm", text)?.to_words()?[3], 5_000_001);
    /// # Ok::<(), spvasm_opt::Error>(())
    /// ```
    pub fn read_with(options: ReadOptions, name: &str, contents: impl Into<Vec<u8>>) -> Result<Self, Error> {
        let ReadOptions { target_env: env, max_id_bound: id_bound, raw_ids } = options;
        let source = Source::new(name, contents).with_raw_ids(raw_ids);
        let (outcome, origin) = (source.read(source::ReadOptions { env, id_bound }), Origin::File(source));
        match outcome {
            Ok(listing) => Ok(Self { id_bound, is_as_read: true, ..Self::new(listing, Arc::new(origin)) }),
            Err(errors) => Err(origin.error(ErrorKind::Read, errors)),
        }
    }

    /// Reads assembly text, under the name `<text>`.
    ///
    /// ```
    /// let module = spvasm_opt::Module::from_text("%float = OpTypeFloat 32 ; the only type")?;
    /// assert!(module.to_text().ends_with("%float = OpTypeFloat 32 ; the only type\n"));
    /// # Ok::<(), spvasm_opt::Error>(())
    /// ```
    pub fn from_text(text: &str) -> Result<Self, Error> {
        Self::read("<text>", text)
    }

    /// Reads the words of a binary, under the name `<words>`.
    ///
    /// ```
    /// let words = [0x0723_0203, 0x0001_0000, 0, 2, 0, 0x0003_0016, 1, 32];
    /// let module = spvasm_opt::Module::from_words(&words)?;
    /// assert!(module.to_text().contains("%float = OpTypeFloat 32"));
    /// assert_eq!(module.to_words()?, words);
    /// # Ok::<(), spvasm_opt::Error>(())
    /// ```
    pub fn from_words(words: &[u32]) -> Result<Self, Error> {
        Self::from_words_with(ReadOptions::default(), words)
    }

    /// Like [`from_words`](Self::from_words), with options.
    pub fn from_words_with(options: ReadOptions, words: &[u32]) -> Result<Self, Error> {
        require_magic(words)?;
        Self::read_with(options, "<words>", binary::bytes_of(words))
    }

    /// Its version of SPIR-V.
    pub fn version(&self) -> Version {
        self.listing.header.version
    }

    /// Validates it, as the `check` command does. A module with an instruction that the grammar lacks is an
    /// error, since it cannot be checked.
    ///
    /// ```
    /// use spvasm_opt::{CheckOptions, Module};
    ///
    /// let module = Module::from_text("OpCapability Shader OpCapability Linkage OpMemoryModel Logical GLSL450")?;
    /// let mut options = CheckOptions::default();
    /// assert!(module.check(&options).is_ok());
    ///
    /// options.target_env = Some("vulkan1.3".parse()?);
    /// assert!(module.check(&options).unwrap_err().to_string().contains("has no capability Linkage"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn check(&self, options: &CheckOptions) -> Result<(), Error> {
        let runs_there = check_version(self.version(), options.target_env).map_err(|error| vec![error]);
        let verdict = runs_there.and_then(|()| check::check(self.listing.clone(), options));
        verdict.map_err(|errors| self.origin.error(ErrorKind::Check, errors))
    }

    /// The words of its binary. Ids that are numbers keep them, and the others fill the gaps.
    pub fn to_words(&self) -> Result<Vec<u32>, Error> {
        binary::encode(&self.listing, self.id_bound).map_err(|error| self.origin.error(ErrorKind::Write, [error]))
    }

    /// The contents of a `.spv` file: its [words](Self::to_words), little-endian.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        self.to_words().map(|words| binary::bytes_of(&words))
    }

    /// Its canonical text. Names and comments that came with it stay, and the other ids get stable names. A string
    /// that is not UTF-8 is spelt as raw words, and such a byte of a comment as `\xE9`.
    pub fn to_text(&self) -> String {
        text::print_utf8(&self.listing)
    }

    /// Like [`to_text`](Self::to_text), with stable names for all ids: no name depends on an id's number, and an edit
    /// renames little besides itself.
    ///
    /// ```
    /// let module = spvasm_opt::Module::from_text("%7 = OpTypeInt 32 0  %x = OpConstant %7 3")?;
    /// assert!(module.to_stable_text().contains("%uint_3 = OpConstant %uint 3"));
    /// # Ok::<(), spvasm_opt::Error>(())
    /// ```
    pub fn to_stable_text(&self) -> String {
        let mut listing = self.listing.clone();
        listing.forget_labels();
        text::print_utf8(&listing)
    }
}

/// Shows its text.
impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.to_text())
    }
}

/// Without the magic number, words would be tried as text.
pub(super) fn require_magic(words: &[u32]) -> Result<(), Error> {
    if words.first().is_none_or(|&first| first != binary::MAGIC && first.swap_bytes() != binary::MAGIC) {
        let error = Diagnostic::error("the words do not start with SPIR-V's magic number");
        return Err(Origin::Nowhere.error(ErrorKind::Read, [error]));
    }
    Ok(())
}

impl Builder {
    /// The module, or the first mistake that was made in building it. It is not [checked](Module::check).
    pub fn finish(self) -> Result<Module, Error> {
        let listing = self.into_listing().map_err(|error| Origin::Nowhere.error(ErrorKind::Build, [error]))?;
        Ok(Module::new(listing, Arc::new(Origin::Nowhere)))
    }
}
