//! Golden-file tests: finding cases, and judging their results by expected files and check lines.

mod compiler;
mod directives;
mod discover;
mod filecheck;
mod judge;
pub mod junit;

use std::time::Duration;

pub use compiler::{Compiler, CompilerError};
pub use discover::{Case, CaseKind, SHADER_SUFFIXES, discover};
pub use judge::Actual;

/// How a case ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    Passed,
    /// Its expected file was written.
    Blessed,
    Failed(String),
    /// It could not be judged: a file or the compiler is out of reach.
    Trouble(String),
}

#[derive(Debug)]
pub struct Outcome {
    pub name: String,
    pub verdict: Verdict,
    pub time: Duration,
}

impl Outcome {
    /// Why the case did not pass.
    pub fn complaint(&self) -> Option<&str> {
        match &self.verdict {
            Verdict::Passed | Verdict::Blessed => None,
            Verdict::Failed(text) | Verdict::Trouble(text) => Some(text),
        }
    }
}
