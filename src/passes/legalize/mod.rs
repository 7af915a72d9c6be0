//! Mends what a compiler has left illegal, or what would become so.
//!
//! HLSL passes resources, inputs and texel offsets around like any value, and its compilers leave it to the optimizer to
//! trace each use back to where it came from. The engines do most of the tracing. The steps here mend what they uncover,
//! and deal with what is left once they have settled.

mod amd;
mod arguments;
mod arrays;
mod interlocks;
mod interpolation;
mod kills;
mod obligation;
mod offsets;
mod pointers;
mod references;
mod resources;
mod stages;

pub use amd::replace_amd_extensions;
pub use arguments::copy_chain_arguments;
pub use arrays::flatten_descriptor_arrays;
pub use interlocks::has_interlocks;
pub use interpolation::fix_interpolants;
pub use kills::wrap_kills;
pub use obligation::{check, needs_caller};
pub use pointers::{fix_storage_classes, follow_bases};
pub use references::{fix_forward_references, unmark_backward_references};
pub use stages::replace_invalid_opcodes;

use super::budget::Budget;
use super::facts::Facts;
use crate::base::Diagnostic;
use crate::ir::Module;

/// A step of `--legalize-hlsl`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Legalize {
    /// Gives instructions the form that suits the operands which the engines have found for them.
    Operands,
    /// Asks for the loops to be unrolled that keep an offset from being constant.
    Loops,
    /// Carries a number in place of a resource that is chosen at run time.
    Resources,
    /// Leaves one critical section in each entry point, which must have one return.
    Interlocks,
    /// Flattens arrays of arrays of descriptors, and marks forward references.
    Declarations,
}

pub fn run(module: &mut Module, step: Legalize, facts: &Facts, budget: &mut Budget) -> Result<bool, Diagnostic> {
    let meaning = &facts.meaning;
    Ok(match step {
        Legalize::Operands => module.edit_functions(|module, function| {
            pointers::follow_bases(module, function)
                | interpolation::trace_interpolants(module, function)
                | offsets::mark_constant_offsets(module, function)
        }),
        Legalize::Loops => module.edit_functions(|module, function| offsets::unroll_for_offsets(module, function)),
        Legalize::Resources => {
            module.edit_functions(|module, function| resources::replace_choices(module, meaning, function, budget))
        }
        Legalize::Interlocks => interlocks::join_critical_sections(module),
        Legalize::Declarations => flatten_descriptor_arrays(module, meaning)? | fix_forward_references(module),
    })
}
