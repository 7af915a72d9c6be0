//! An interpreter: [`run`] dispatches a compute shader on given buffers, and [`simulate`] runs any stage on [`Inputs`]
//! and reports all that could be seen of it.
//!
//! A value is a flat run of [cells](cell::Cell), one for each scalar in it, and so is a variable without an explicit
//! layout. SPIR-V has no recursion, so each value has one fixed slot in its invocation's frame. Buffers are bytes.
//! Each cell and byte knows whether it is undefined or poison, and how exact it is, which is how a comparison tells a
//! refinement from a change.
//!
//! Modules are not trusted to be valid: what makes no sense is a [`Stop`], like a fault of the shader.

// Each module uses only those above it. First what values and memory are made of.
mod stop;

mod provenance;
mod qualifiers;
mod resource;

mod types;

mod cell;

mod inputs;
mod ports;
mod profile;

mod buffers;
mod trace;

// What is known before anything runs.
mod modes;

mod shortcut;

mod code;

mod values;

mod arithmetic;
mod tensors;

mod compute;

mod program;

// The state of a dispatch, and what each family of instructions does to it.
mod invocation;

mod machine;

mod incoming;

mod record;

mod alone;

mod memory;

mod control;
mod pointers;
mod unmodelled;

mod atomic;
mod callbacks;
mod cooperative;

mod subgroup;

mod cycles;
mod study;

mod step;

mod schedule;

mod run;

mod simulate;

pub use buffers::{Address, Buffer, Word, Words};
pub use code::{Code, EntryPoint};
pub use inputs::{InputTag, Inputs, Key, SpecConstant};
pub use machine::{CELLS_PER_STEP, Dispatch};
pub use profile::{Decision, Feature, Hazard, Offence, Profile};
pub use program::Program;
pub use provenance::Accuracy;
pub use resource::{Resource, resource_of};
pub use run::{Launch, Literal, run};
pub use simulate::{Outcome, Programs, simulate};
pub use stop::{Cause, Result, Stop};
pub use trace::{Event, Observed, Subject};
pub use types::Leaf;
