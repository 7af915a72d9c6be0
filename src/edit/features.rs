//! Declaring capabilities, extensions and versions.

use crate::base::Id;
use crate::ir::Module;
use crate::listing::{Operand, Operands, string_operands};
use crate::spec::{Capability, Op, Section, Version};

/// Raises the module's version to `least`. Up to 1.3, each version allows all that the one before it does.
pub fn require_version(module: &mut Module, least: Version) {
    debug_assert!(least <= Version::V1_3);
    module.header.version = module.version().max(least);
}

pub fn add_capability(module: &mut Module, capability: Capability) {
    if !module.has_capability(capability) {
        module.declare(Op::Capability, None, &[Operand::Word(capability.word())]);
    }
}

pub fn has_extension(module: &Module, name: &str) -> bool {
    module.section(Section::Extensions).iter().any(|&id| is_extension(module, id, name))
}

pub fn add_extension(module: &mut Module, name: &str) {
    if !has_extension(module, name) {
        module.declare(Op::Extension, None, &string_operands(name.as_bytes()).collect::<Vec<_>>());
    }
}

pub fn remove_extension(module: &mut Module, name: &str) -> bool {
    module.retain(Section::Extensions, |module, id| !is_extension(module, id, name))
}

fn is_extension(module: &Module, id: Id, name: &str) -> bool {
    module.operands(id).split_string().0 == name.as_bytes()
}
