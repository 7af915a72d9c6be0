//! What a pointer points into, and what else may point there.

use crate::base::{Id, Scratch};
use crate::ir::{Function, Module};
use crate::listing::Operands;
use crate::meaning::Meaning;
use crate::spec::{Sharing, StorageClass};

/// An alias class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Region {
    /// It does not change while the shader runs.
    ReadOnly,
    /// A local variable that only this function's own plain loads and stores reach.
    Local(Id),
    /// A variable that overlaps no other, but that calls, barriers and unknown pointers may reach.
    Exposed(Id),
    /// It may overlap anything but a [`Region::Local`].
    Unknown,
}

#[derive(Debug)]
pub struct Memory {
    variables: Scratch<Region>,
}

impl Memory {
    pub fn new(module: &Module, meaning: &Meaning) -> Self {
        let mut variables = Scratch::default();
        // One buffer stands for all that may overlap.
        let mut any_buffer = None;
        for &variable in module.globals().iter().filter(|&&id| module.op(id).is_variable()) {
            let region = match meaning.sharing(module, variable) {
                _ if meaning.accesses.is_ordered_memory(module, variable) => Region::Unknown,
                Sharing::ReadOnly => Region::ReadOnly,
                Sharing::Invocation | Sharing::Group => Region::Exposed(variable),
                Sharing::Buffer => Region::Exposed(*any_buffer.get_or_insert(variable)),
                Sharing::Opaque => Region::Unknown,
            };
            variables.insert(variable, region);
        }
        Self { variables }
    }

    /// Finds out which variables of `function` escape. Until then they count as [`Region::Unknown`].
    pub fn enter(&mut self, module: &Module, meaning: &Meaning, function: &Function) {
        let mut has_locals = false;
        // Accesses to an untyped variable may differ in size, so it stays unknown.
        for variable in function.variables(module).filter(|&id| module.pointee(id).is_some()) {
            self.variables.insert(variable, Region::Local(variable));
            has_locals = true;
        }
        if !has_locals {
            return;
        }
        for id in function.code().filter(|&id| !module.is_debug(id)) {
            let is_access = module.op(id).is_access_chain() || meaning.accesses.plain_pointer(module, id).is_some();
            for arg in module.operands(id).ids().skip(is_access.into()) {
                if module.storage_class(arg) == Some(StorageClass::Function)
                    && let Region::Local(variable) = self.region(module, arg)
                {
                    self.variables.insert(variable, Region::Exposed(variable));
                }
            }
        }
    }

    #[inline]
    pub fn region(&self, module: &Module, pointer: Id) -> Region {
        self.variables.get(module.base_of(pointer)).unwrap_or(Region::Unknown)
    }
}
