//! Shrinking a module while a test still holds on it.
//!
//! A reduction lists the `cuts` that it could make, and the `search` tries them all at once, then in halves, and at last
//! one by one. A cut is made on a listing, and is only likely to leave it valid: the validator has the last word, so
//! no rule of it is stated here again, and the test never sees what it refuses. A candidate must be smaller than the best
//! module so far, so the search ends.

mod cuts;
mod draft;
mod fence;
mod flow;
mod outline;
mod reductions;
mod rules;
mod search;
mod signatures;

pub use fence::Fence;
pub use rules::Rules;
pub use search::{Judge, reduce};
