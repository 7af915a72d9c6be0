//! A SPIR-V optimizer, validator and review tool that works on assembly text.
//!
#![doc = include_str!("../docs/library.md")]
#![cfg_attr(
    not(feature = "cli"),
    allow(dead_code, unused_imports, reason = "the command line uses more, and the default build finds what is dead")
)]

// Each module uses only those above it.
mod base;

mod spec;

mod syntax;

mod listing;

mod binary;
mod text;

mod source;

mod eval;

mod ir;

mod meaning;

mod edit;

mod analysis;

mod check;
mod exec;

mod equiv;

mod passes;

mod diff;
mod filecheck;
mod link;
mod view;

mod pipeline;

mod reduce;
#[cfg(feature = "cli")]
mod review;

mod api;

#[cfg(feature = "cli")]
mod golden;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;

pub use api::*;
pub use spec::enums as spirv;
