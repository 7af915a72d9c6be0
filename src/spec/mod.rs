//! What the SPIR-V specification defines: opcodes, operand kinds, capabilities and versions.
//!
//! Names, numbers and operand lists are generated from Khronos's grammar JSON. What the JSON does not say, above
//! all the [`Effects`] of an opcode, is written here by hand.

mod effects;
pub mod enums;
mod ext;
mod opcodes;
mod tables;
mod version;

pub use effects::Effects;
pub use enums::*;
pub use ext::Import;
pub use opcodes::Section;
pub use tables::{CORE, Entries, Entry, EnumInfo, EnumKind, ExtSet, OpClass, OperandKind, OperandSpec, Quantity};
pub use version::{Api, TargetEnv, Version};
