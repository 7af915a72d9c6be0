//! `libspvasm`: the functions of SPIRV-Tools' `libspirv.h`, with the same ABI, over `spvasm_opt`.
//!
//! `include/spvasm.h` is generated from this crate, so the comments on public items are written for C programmers.
//!
//! The signatures carry most of the contract. A pointer to one object is an `Option` of a reference or a `Box`, which
//! makes null a case to handle. An enum that C passes in is a `MaybeUninit`, since C may give it any value. What is
//! left for `unsafe` is arrays, strings, callbacks and freeing, and most of that is in `boundary`.

#![allow(non_camel_case_types, non_snake_case, non_upper_case_globals, reason = "the names are those of the C header")]

// Each module uses only those above it.
pub mod result;

mod rules;

mod failure;

mod boundary;

pub mod diagnostic;
pub mod environment;
pub mod operand;
pub mod validator_options;

pub mod convert;
pub mod parse;
pub mod validate;

pub mod optimize;

pub mod inert;
