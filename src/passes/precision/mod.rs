//! Transforms that lower the precision of floats.

mod half;
mod relax;

pub use half::convert_relaxed_to_half;
pub use relax::relax_float_ops;
