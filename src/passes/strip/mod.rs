//! Transforms that remove what a module says in vain.

mod capabilities;
mod debug;
mod duplicates;

pub use capabilities::trim_capabilities;
pub use debug::{strip_debug, strip_nonsemantic};
pub use duplicates::{Merged, drop_repeats, merge_globals, remove_duplicates};
