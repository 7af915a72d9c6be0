//! Transforms that remove what a module says in vain.

mod capabilities;
mod debug;
mod duplicates;
mod hints;
mod signs;

pub use capabilities::trim_capabilities;
pub use debug::{strip_debug, strip_nonsemantic, strip_source_extensions};
pub use duplicates::{Merged, drop_repeats, merge_globals, remove_duplicates};
pub use hints::remove_dont_inline;
pub use signs::merge_signs;
