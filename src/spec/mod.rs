//! What the SPIR-V specification defines: opcodes, operand kinds, capabilities and versions.
//!
//! Names, numbers and operand lists are generated from Khronos's grammar JSON. What the JSON does not say, such
//! as the [`Effects`] of an opcode, is written by hand in `rows`.

pub mod enums;
mod ext;
mod opcodes;
mod rows;
mod tables;
mod version;

pub use enums::*;
pub use ext::Import;
pub use opcodes::Section;
pub(crate) use rows::rows;
pub use rows::{BuiltInType, Elements, Repeats, Scalar, Stages, Target, VulkanBuiltIn};
pub use rows::{Changes, Constraint, Effects, FloatControl, OnSplit, OnValue, Presence, Sharing};
pub use tables::{CORE, Entries, Entry, EnumInfo, EnumKind, ExtSet, OpClass, OperandKind, OperandSpec, Quantity};
pub use version::{Api, TargetEnv, Version};
