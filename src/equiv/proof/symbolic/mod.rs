//! Evaluates an entry point into a [`Trace`](super::trace::Trace).
//!
//! Calls are entered, composites become their leaves, and local memory becomes values. Both sides of a branch are
//! evaluated, each under its guard, and joined into choices. What is not known is an uninterpreted effect, and what
//! cannot be treated even so ends the proof.

// Each module uses only those above it.
mod places;

mod evaluator;

mod arithmetic;
mod composites;
mod declarations;
mod effects;
mod instructions;
mod memory;

mod control;

mod loops;

mod entry;
mod interface;

pub use evaluator::{Evaluator, Unrolling};
pub use interface::Interface;
pub use places::Places;
