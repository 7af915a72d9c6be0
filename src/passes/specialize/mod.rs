//! Transforms of specialization constants.

mod fold;
mod values;

pub use fold::fold_spec_constants;
pub use values::{SpecValues, freeze_all, set_defaults, specialize};
