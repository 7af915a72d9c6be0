//! An interpreter: [`run`] dispatches a compute shader, and a [`Baseline`] tests whether two modules behave alike.
//!
//! A value is a flat run of [cells](cell::Cell), one for each scalar in it, and so is a variable without an explicit
//! layout. SPIR-V has no recursion, so each value has one fixed slot in its invocation's frame. Buffers are bytes.
//! Each cell and byte knows whether it is undefined, which is how a test tells a refinement from a change.
//!
//! Modules are not trusted to be valid: what makes no sense is a [`Stop`](stop::Stop), like a fault of the shader.

mod atomic;
mod buffers;
mod cell;
mod code;
mod compare;
mod compute;
mod control;
mod equiv;
mod interface;
mod machine;
mod memory;
mod program;
#[cfg(test)]
mod properties;
mod run;
mod schedule;
mod seed;
mod stop;
mod subgroup;
mod trace;
mod trial;
mod types;
mod unmodelled;
mod values;

pub use buffers::{Buffer, Resource};
pub use equiv::{Baseline, Effort, Verdict};
pub use run::{Launch, Literal, run};
pub use trial::Difference;
