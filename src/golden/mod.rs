//! Golden-file tests: judging the results of cases by expected files and check lines.

mod actual;
mod case;
mod compiler;
mod directives;
pub mod junit;
mod paths;
mod report;
mod script;

pub use actual::{Actual, Settings};
pub use case::{Case, EXPECTED_SUFFIX, SHADER_SUFFIXES};
pub use compiler::Compiler;
pub use directives::Language;
pub use report::{CaseReport, CaseStatus, summary};
pub use script::{Refusal, Script, Variant};
