//! Golden-file tests: judging the results of cases by expected files and check lines.

mod actual;
mod case;
mod compiler;
mod directives;
mod filecheck;
pub mod junit;
mod report;
mod script;

pub use actual::Actual;
pub use case::{Case, CaseKind, EXPECTED_SUFFIX, SHADER_SUFFIXES};
pub use compiler::{Compiler, CompilerError};
pub use directives::Language;
pub use report::{CaseReport, CaseStatus};
pub use script::Script;
