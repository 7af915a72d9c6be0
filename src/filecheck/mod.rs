//! Check lines, with the meaning that LLVM's FileCheck gives them.
//!
//! One of the `lines` is parsed into a `pattern`. When the `matcher` reaches it, the values of its variables are filled in, and
//! that `query` is looked for in the `haystack`.

mod checks;
mod haystack;
mod index;
mod lines;
mod matcher;
mod numeric;
mod pattern;
mod query;
mod regex;
#[cfg(test)]
mod tests;

pub use checks::Checks;
pub use lines::{CheckLine, DEFAULT_PREFIX, Line, lines};
pub use matcher::run;
