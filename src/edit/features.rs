//! Declaring capabilities and extensions.

use crate::base::Id;
use crate::ir::Module;
use crate::listing::{Operand, Operands, string_operands};
use crate::spec::{Capability, Op, Section};

pub fn add_capability(module: &mut Module, capability: Capability) {
    if !module.has_capability(capability) {
        module.declare(Op::Capability, None, &[Operand::Word(capability.word())]);
    }
}

pub fn add_extension(module: &mut Module, name: &str) {
    if !module.section(Section::Extensions).iter().any(|&id| is_extension(module, id, name)) {
        module.declare(Op::Extension, None, &string_operands(name.as_bytes()).collect::<Vec<_>>());
    }
}

pub fn remove_extension(module: &mut Module, name: &str) -> bool {
    module.retain(Section::Extensions, |module, id| !is_extension(module, id, name))
}

fn is_extension(module: &Module, id: Id, name: &str) -> bool {
    module.operands(id).split_string().0 == name.as_bytes()
}
