//! Facts about code, as plain values: computed when needed, and stale once the code changes.

mod calls;
mod cfg;
mod constructs;
mod dominators;
mod frontiers;
mod graph;
mod memory;
mod termination;

pub use calls::{CallGraph, FunctionRef};
pub use cfg::Cfg;
pub use constructs::Constructs;
pub use dominators::Dominators;
pub use frontiers::{Frontiers, Scoped};
pub use graph::Adjacency;
pub use memory::{Memory, Region};
pub use termination::Termination;
