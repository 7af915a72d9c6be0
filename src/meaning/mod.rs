//! What SPIR-V means, stated once for the optimizer, the validator and the interpreter.

pub mod graphs;
pub mod layout;
