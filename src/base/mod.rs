//! Typed handles, the tables that they index, and diagnostics.

mod diagnostic;
mod handle;
mod json;
pub mod limits;
mod scratch;
mod side;

pub use diagnostic::{Citation, Diagnostic, Place, Severity};
pub(crate) use handle::handle;
pub use handle::{Handle, Id, Table};
pub use json::json_string;
pub use scratch::Scratch;
pub use side::Side;
