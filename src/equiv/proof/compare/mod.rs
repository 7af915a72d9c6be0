//! Shows that one trace refines another.
//!
//! The steps of B are matched with those of A in order. Each match puts A's variable in place of B's, so that all later
//! terms of B are built from A's again, and a difference in form is dealt with once, where it arises.

// Each module uses only those above it.
mod ledger;

mod values;

mod taints;

mod steps;

mod hazards;
mod loops;

pub use steps::compare;
