//! Facts about code, as plain values: computed when needed, and stale once the code changes.

mod bounds;
mod calls;
mod cfg;
mod constructs;
mod dominators;
mod flow;
mod frontiers;
mod graph;
mod joins;
mod memory;
mod outline;
mod ranges;
mod termination;

pub use bounds::Bounds;
pub use calls::{CallGraph, FunctionRef};
pub use cfg::Cfg;
pub use constructs::Constructs;
pub use dominators::Dominators;
pub use flow::{Flow, Flows};
pub use frontiers::{Frontiers, Scoped};
pub use graph::Adjacency;
pub use joins::undeclared_joins;
pub use memory::{Memory, Region};
pub use ranges::Ranges;
pub use termination::Termination;
