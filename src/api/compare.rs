//! Comparing modules, and what a compiler's tests need.

use std::fmt;

use super::{Error, Module};
use crate::diff;
use crate::source::Color;

/// How to compare two modules.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DiffOptions {
    /// Leave out names, source text and line information.
    pub ignore_debug: bool,
    /// How many unchanged lines stand around a change; 3 by default.
    pub context: usize,
}

impl Default for DiffOptions {
    fn default() -> Self {
        let diff::Options { ignore_debug, context } = diff::Options::default();
        Self { ignore_debug, context }
    }
}

/// How two modules differ. It displays as a unified diff in the first one's names, which is empty if they do not.
#[derive(Clone, Debug)]
pub struct Diff {
    lines: diff::Diff,
    names: [String; 2],
}

impl Diff {
    /// Whether the modules differ only in ids, comments, the generator and the order of their declarations.
    pub fn is_same(&self) -> bool {
        self.lines.is_same()
    }
}

impl fmt::Display for Diff {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.lines.render(&self.names[0], &self.names[1], Color::Plain))
    }
}

impl Module {
    /// What changes from this module to `new`, whatever their ids are called.
    ///
    /// ```
    /// use spvasm_opt::{DiffOptions, Module};
    ///
    /// let old = Module::from_text("%uint = OpTypeInt 32 0  %size = OpConstant %uint 4")?;
    /// let new = Module::from_text("%1 = OpTypeInt 32 0  %2 = OpConstant %1 8")?;
    /// let diff = old.diff(&new, DiffOptions::default());
    /// assert!(!diff.is_same());
    /// assert!(diff.to_string().contains("OpConstant %uint 8"));
    /// # Ok::<(), spvasm_opt::Error>(())
    /// ```
    pub fn diff(&self, new: &Self, options: DiffOptions) -> Diff {
        let DiffOptions { ignore_debug, context } = options;
        let lines = diff::compare(&self.listing, &new.listing, &diff::Options { ignore_debug, context });
        Diff { lines, names: [self, new].map(|module| module.origin.name().to_owned()) }
    }
}

/// The [stable text](Module::to_stable_text) of a binary, for a snapshot test.
///
/// ```
/// # let compile = |_| vec![0x0723_0203, 0x0001_0000, 0, 8, 0, 0x0003_0016, 7, 32];
/// let words = compile("float x;");
/// let text = spvasm_opt::stable_text(&words)?;
/// assert!(text.ends_with("%float = OpTypeFloat 32\n"));
/// # Ok::<(), spvasm_opt::Error>(())
/// ```
pub fn stable_text(words: &[u32]) -> Result<String, Error> {
    Module::from_words(words).map(|module| module.to_stable_text())
}

/// Asserts that two modules are [the same](Diff::is_same) up to their ids.
///
/// # Panics
///
/// If they are not, with the diff from `expected` to `actual`.
///
/// ```
/// use spvasm_opt::{Module, assert_same};
///
/// let actual = Module::from_words(&[0x0723_0203, 0x0001_0600, 0, 8, 0, 0x0003_0016, 7, 32])?;
/// assert_same(&actual, &Module::from_text("%real = OpTypeFloat 32")?);
/// # Ok::<(), spvasm_opt::Error>(())
/// ```
#[track_caller]
pub fn assert_same(actual: &Module, expected: &Module) {
    let diff =
        Diff { names: ["expected", "actual"].map(String::from), ..expected.diff(actual, DiffOptions::default()) };
    assert!(diff.is_same(), "the modules differ:\n{diff}");
}
