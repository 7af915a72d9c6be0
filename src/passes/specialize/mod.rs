//! Transforms of specialization constants.

mod fold;
mod identities;
mod values;

pub use fold::fold_spec_constants;
pub use identities::drop_spec_identities;
pub use values::{SpecValues, freeze_all, set_defaults, specialize};
