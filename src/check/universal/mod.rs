//! The rules of SPIR-V's instructions, which hold in every environment. One file is one topic.

mod arithmetic;
mod availability;
mod chains;
mod composites;
mod constants;
mod cooperative_matrices;
mod cooperative_vectors;
mod flow;
mod functions;
mod graphs;
pub mod ids;
mod image_operands;
mod image_uses;
mod images;
mod layout;
mod limits;
mod linkage;
mod memory;
mod pointers;
mod references;
mod signatures;
mod small_types;
mod stage_data;
mod structure;
mod synchronization;
mod tensors;
pub mod types;
mod variable_pointers;
mod variables;

use super::frame::Rule;

/// Of two rules of one level, the earlier one runs first.
pub const TOPICS: &[&[Rule]] = &[
    ids::RULES,
    layout::RULES,
    availability::RULES,
    references::RULES,
    linkage::RULES,
    limits::RULES,
    types::RULES,
    small_types::RULES,
    constants::RULES,
    variables::RULES,
    signatures::RULES,
    arithmetic::RULES,
    composites::RULES,
    memory::RULES,
    chains::RULES,
    pointers::RULES,
    variable_pointers::RULES,
    images::RULES,
    image_uses::RULES,
    image_operands::RULES,
    synchronization::RULES,
    stage_data::RULES,
    cooperative_matrices::RULES,
    cooperative_vectors::RULES,
    tensors::RULES,
    graphs::RULES,
    functions::RULES,
    flow::RULES,
    structure::RULES,
];
