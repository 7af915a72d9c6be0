//! Check lines, with the meaning that LLVM's FileCheck gives them.
//!
//! A line is parsed into a `pattern`. When the `matcher` reaches it, the values of its variables are filled in, and
//! that `query` is looked for in the `haystack`.

mod checks;
mod haystack;
mod matcher;
mod numeric;
mod pattern;
mod query;
mod regex;
#[cfg(test)]
mod tests;

pub use checks::{CheckLine, Checks};
pub use matcher::run;
