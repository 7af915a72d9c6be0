//! How a pass changes a module. Each way keeps the rules that it could break, and asks `meaning` for them.
//!
//! Those that work on one value, block or function are methods of [`crate::ir::Module`] and its parts.

mod constraints;
mod create;
mod decorations;
pub mod descriptions;
mod edges;
mod features;
mod interfaces;
mod order;
mod replace;
mod sweep;

pub use constraints::shield_constants;
pub use create::{index_constants, load_through_chain};
pub use decorations::{change_literal, flatten_decorations, remove_decorations};
pub use features::{add_capability, add_extension, remove_extension};
pub use interfaces::{complete_interfaces, set_interface};
pub use order::order_globals;
pub use sweep::{Bypassed, rewrite_bodies};
