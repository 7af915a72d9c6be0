//! The terms that both modules are evaluated into, and their normal forms.
//!
//! Terms are hash-consed, and each constructor gives a normal form, so most rewrites of an optimizer lead to the very
//! same term. A constructor keeps the value for all values of the variables. It knows nothing of poison, undefined
//! behaviour or precision: those travel beside a value, as its [taint](taint) and as hazards.

// Each module uses only those above it.
mod graph;

mod logic;

mod sums;

mod bits;

mod order;

mod floats;

mod addresses;
mod compute;
mod taint;

mod rewrite;

#[cfg(test)]
mod tests;

pub use graph::{Bitwise, Computation, Flaw, Graph, Link, Operator, Sort, Term, Terms, Whole};
pub use rewrite::Substitution;
pub use taint::{Leaf, Value};
