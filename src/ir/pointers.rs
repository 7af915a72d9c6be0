//! Following pointers, and the indexes of access chains.

use super::views::{AccessChain, CopyObject, MemoryModel, Store};
use super::{Module, Type};
use crate::base::{Id, limits};
use crate::listing::Operands;
use crate::spec::{AddressingModel, Section};

/// An index of an access chain that is no constant within the bounds of its type.
#[derive(Clone, Copy, Debug)]
pub struct UnknownStep {
    /// How many indexes precede it.
    pub depth: usize,
    pub index: Id,
    /// The type that it selects from.
    pub composite: Option<Id>,
}

impl Module {
    pub fn addressing_model(&self) -> Option<AddressingModel> {
        self.section(Section::MemoryModel).iter().find_map(|&id| Some(self.view::<MemoryModel>(id)?.addressing))
    }

    /// Whether a pointer to a variable cannot be computed with.
    pub fn has_logical_pointers(&self) -> bool {
        !matches!(self.addressing_model(), Some(AddressingModel::Physical32 | AddressingModel::Physical64))
    }

    /// The pointer that the access chains leading to `pointer` start from.
    #[inline]
    pub fn base_of(&self, mut pointer: Id) -> Id {
        while let Some(AccessChain { base }) = self.view(pointer) {
            pointer = self.resolve(base);
        }
        pointer
    }

    /// Like [`Module::base_of`], through copies too.
    pub fn root_of(&self, pointer: Id) -> Id {
        let mut base = self.base_of(pointer);
        while let Some(CopyObject { value }) = self.view(base) {
            base = self.base_of(self.resolve(value));
        }
        base
    }

    /// `pointer`, the base that it is an access chain from, and so on.
    pub fn chain_of(&self, pointer: Id) -> impl Iterator<Item = Id> {
        std::iter::successors(Some(pointer), |&link| Some(self.resolve(self.view::<AccessChain>(link)?.base)))
    }

    /// Whether `id` stores a value of the very type that its pointer points to. Before legalization it need not.
    pub fn stores_exact_type(&self, id: Id) -> bool {
        self.view(id).is_some_and(|Store { pointer, value }| self.result_type(value) == self.pointee(pointer))
    }

    /// The first index of `chain`, if that is an access chain and the index a constant.
    pub fn first_index(&self, chain: Id) -> Option<u32> {
        self.view::<AccessChain>(chain)?;
        self.index_value(self.rest::<AccessChain>(chain).ids().next()?)
    }

    /// The element type of an array of arrays; any other type is its own.
    pub fn innermost_element(&self, mut ty: Id) -> Id {
        for _ in 0..limits::TYPE_DEPTH {
            let (Type::Array { element, .. } | Type::RuntimeArray { element }) = self.decode_type(ty) else { break };
            ty = element;
        }
        ty
    }

    /// Whether the indexes of an access chain are all constants within the bounds of their types.
    pub fn has_constant_path(&self, chain: Id) -> bool {
        self.first_unknown_step(chain).is_none()
    }

    pub fn first_unknown_step(&self, chain: Id) -> Option<UnknownStep> {
        let mut composite = self.pointee(self.view::<AccessChain>(chain)?.base);
        for (depth, index) in self.rest::<AccessChain>(chain).ids().enumerate() {
            let is_in_bounds = |&(ty, index): &(Id, u32)| self.part_count(ty).is_some_and(|count| index < count);
            let Some((ty, known)) = composite.zip(self.index_value(index)).filter(is_in_bounds) else {
                return Some(UnknownStep { depth, index, composite });
            };
            composite = self.part_type(ty, known);
        }
        None
    }
}
