//! A module's contract with what runs it: entry points, decorations, extended instruction sets, and each client API.

mod debug;
mod decorations;
mod entry_points;
mod glsl;
mod stages;
mod vulkan;

use super::frame::Rule;

/// Of two rules of one level, the earlier one runs first.
pub const TOPICS: &[&[Rule]] =
    &[entry_points::RULES, stages::RULES, decorations::RULES, glsl::RULES, debug::RULES, vulkan::RULES];
