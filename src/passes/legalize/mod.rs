//! Transforms that mend what a compiler has left illegal, or what would become so.

mod arguments;
mod hlsl;
mod kills;

pub use arguments::copy_chain_arguments;
pub use hlsl::{check, run};
pub use kills::wrap_kills;
