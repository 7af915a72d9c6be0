//! The rules of SPIR-V's instructions, which hold in every environment. One file is one topic.

mod arithmetic;
mod availability;
mod composites;
mod constants;
mod declarations;
mod flow;
mod functions;
pub mod ids;
mod image_operands;
mod images;
mod instructions;
mod layout;
mod linkage;
mod memory;
mod pointers;
mod references;
mod signatures;
mod storage;
mod structure;
mod synchronization;
pub mod types;

use super::frame::Rule;

/// Of two rules of one level, the earlier one runs first.
pub const TOPICS: &[&[Rule]] = &[
    ids::RULES,
    layout::RULES,
    availability::RULES,
    references::RULES,
    linkage::RULES,
    types::RULES,
    declarations::RULES,
    constants::RULES,
    signatures::RULES,
    arithmetic::RULES,
    composites::RULES,
    memory::RULES,
    storage::RULES,
    pointers::RULES,
    images::RULES,
    image_operands::RULES,
    synchronization::RULES,
    functions::RULES,
    flow::RULES,
    structure::RULES,
    instructions::RULES,
];
