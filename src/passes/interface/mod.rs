//! Transforms of what a shader shares with its pipeline.

mod descriptors;
mod reconvergence;
mod variables;
mod volatile;

pub use descriptors::{Aggregates, split_descriptors};
pub use reconvergence::{add_maximal_reconvergence, remove_maximal_reconvergence};
pub use variables::{eliminate_dead_input_components, remove_unused_interface_variables};
pub use volatile::spread_volatile_semantics;
