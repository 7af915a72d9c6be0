//! The rules that Vulkan adds to those of SPIR-V: its standalone VUIDs, and the chapter "Shader Interfaces".

pub mod blocks;
pub mod built_ins;
pub mod decorations;
pub mod descriptors;
pub mod entry_points;
pub mod feedback;
pub mod images;
pub mod instructions;
pub mod interfaces;
pub mod locations;
pub mod mesh;
pub mod physical;
pub mod scopes;
pub mod semantics;
pub mod types;
pub mod variables;
