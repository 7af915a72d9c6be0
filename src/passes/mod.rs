//! The engines that change a module, the transforms that are asked for by name, and the recipes that combine them.
//!
//! A pass decides what pays. Whether it may be done is for `meaning` to say, and `edit` does it.

// What the engines share.
mod budget;
mod cost;
mod exits;
mod facts;
mod fold;
mod repair;

// The engines.
mod cfg;
mod dce;
mod describe;
mod inline;
mod localize;
mod loops;
mod promote;
mod prune;
mod sccp;
mod simplify;
mod sink;
mod split;
mod unroll;

// The transforms, by subject.
mod interface;
mod legalize;
mod memory;
mod precision;
mod specialize;
mod strength;
mod strip;

mod pass;
mod recipes;
#[cfg(test)]
mod rows;
mod transform;

pub use cfg::Rewrites;
pub use dce::Dead;
pub use facts::Settings;
pub use inline::Inline;
pub use interface::{Aggregates, Packing, Slot};
pub use localize::Localize;
pub use loops::Reshape;
pub use memory::{DEFAULT_THRESHOLD, NestedStructs};
pub use pass::{Context, Pass};
pub use promote::Phis;
pub use prune::Prune;
pub use recipes::Recipe;
pub use sccp::Sccp;
pub use simplify::Simplify;
pub use specialize::SpecValues;
pub use split::Split;
pub use strip::{Merged, drop_repeats, remove_duplicates};
pub use transform::Transform;
pub use unroll::Unroll;
