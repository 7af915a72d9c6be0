//! How a pass changes a module. Each way keeps the rules that it could break, and asks `meaning` for them.
//!
//! Those that work on one value, block or function are methods of [`crate::ir::Module`] and its parts.

mod constraints;
mod create;
mod cursor;
mod decorations;
pub mod descriptions;
mod edges;
mod features;
mod interfaces;
mod order;
mod replace;
mod sweep;
mod switch;

pub use constraints::shield_constants;
pub use create::{index_constants, load_through_chain};
pub use cursor::Cursor;
pub use decorations::{change_literal, flatten_decorations, remove_decorations, set_literal};
pub use features::{add_capability, add_extension, has_extension, remove_extension, require_version};
pub use interfaces::{complete_interfaces, set_interface};
pub use order::order_globals;
pub use sweep::{
    Bypassed, remove_replaced_globals, remove_unused_globals, rewrite_bodies, try_edit_functions, try_replace_bodies,
};
pub use switch::{MOST_CASES, WORDS_PER_CASE, switch_over};
