//! Transforms of how memory is addressed, copied and laid out.

mod array_copies;
mod chains;
mod local_chains;
mod locals;
mod members;
mod model;
mod narrow_loads;
mod originals;
mod robust;
mod share;

pub use array_copies::copy_propagate_arrays;
pub use chains::combine_access_chains;
pub use local_chains::convert_local_access_chains;
pub use members::{NestedStructs, eliminate_dead_members};
pub use model::upgrade_memory_model;
pub use narrow_loads::{DEFAULT_THRESHOLD, narrow_huge_loads, narrow_loads, reduce_load_size};
pub use robust::clamp_indexes;
pub use share::share_variables;
