//! Transforms of what a shader shares with its pipeline.

mod bindings;
mod combine_samplers;
mod descriptor_switches;
mod descriptors;
mod gradients;
mod packing;
mod reconvergence;
mod split_samplers;
mod variables;
mod volatile;

pub use bindings::{Slot, resolve_binding_conflicts};
pub use combine_samplers::combine_samplers;
pub use descriptor_switches::switch_on_descriptor_indexes;
pub use descriptors::{Aggregates, split_descriptors};
pub use packing::{Packing, pack_struct};
pub use reconvergence::{add_maximal_reconvergence, remove_maximal_reconvergence};
pub use split_samplers::split_samplers;
pub use variables::{eliminate_dead_input_components, remove_unused_interface_variables};
pub use volatile::spread_volatile_semantics;
