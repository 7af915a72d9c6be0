//! What the grammar does not say of each name: one table for each kind of name, written from the specifications.
//!
//! No table has a default arm, so a new grammar does not compile until its names are classified. "Opaque" is an
//! honest row: what has it is pinned, live and never looked through, which costs only an optimization.

mod built_ins;
mod constraints;
mod decorations;
mod effects;
mod execution_modes;
mod extended;
mod masks;
mod opcodes;
mod presence;
mod stages;
mod storage_classes;
mod table;
mod targets;
mod vulkan_built_ins;

pub use built_ins::Changes;
pub use constraints::Constraint;
pub use decorations::{OnSplit, OnValue};
pub use effects::Effects;
pub use execution_modes::FloatControl;
pub use presence::Presence;
pub use stages::Stages;
pub use storage_classes::Sharing;
pub(crate) use table::rows;
pub use targets::{Repeats, Target};
pub use vulkan_built_ins::{BuiltInType, Elements, Scalar, VulkanBuiltIn};
