//! A module's contract with what runs it: entry points, decorations, extended instruction sets, and each client API.

mod capabilities;
mod common;
mod decorations;
mod entry_points;
mod extended;
mod fast_math;
mod modes;
mod opencl;
mod opengl;
mod stages;
mod tiles;
mod vulkan;
mod workgroups;

pub use stages::{stages_of, takes_derivatives};

use super::frame::Rule;

/// Of two rules of one level, the earlier one runs first.
pub const TOPICS: &[&[Rule]] = &[
    capabilities::RULES,
    entry_points::RULES,
    modes::RULES,
    workgroups::RULES,
    fast_math::RULES,
    stages::RULES,
    tiles::RULES,
    decorations::form::RULES,
    decorations::targets::RULES,
    decorations::meaning::RULES,
    extended::imports::RULES,
    extended::glsl::RULES,
    extended::opencl::RULES,
    extended::amd::RULES,
    extended::debug::RULES,
    extended::source_lines::RULES,
    extended::reflection::RULES,
    opencl::RULES,
    opengl::RULES,
    vulkan::entry_points::RULES,
    vulkan::types::RULES,
    vulkan::variables::RULES,
    vulkan::decorations::RULES,
    vulkan::built_ins::RULES,
    vulkan::mesh::RULES,
    vulkan::interfaces::RULES,
    vulkan::locations::RULES,
    vulkan::feedback::RULES,
    vulkan::blocks::RULES,
    vulkan::descriptors::RULES,
    vulkan::images::RULES,
    vulkan::instructions::RULES,
    vulkan::physical::RULES,
    vulkan::scopes::RULES,
    vulkan::semantics::RULES,
];
