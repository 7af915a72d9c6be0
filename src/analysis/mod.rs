//! Facts about code, as plain values: computed when needed, and stale once the code changes.

mod calls;
mod cfg;
mod constructs;
mod dominators;
mod frontiers;
mod graph;
mod legality;
mod memory;

pub use calls::{CallGraph, FunctionRef};
pub use cfg::Cfg;
pub use constructs::Constructs;
pub use dominators::Dominators;
pub use frontiers::{Frontiers, Scoped};
pub use graph::Adjacency;
pub use legality::{Content, Legality};
pub use memory::{Memory, Region};
