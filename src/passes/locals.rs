//! Making local variables, and the loads and stores on them.

use crate::base::Id;
use crate::ir::{BlockRef, Function, Module, Origin};
use crate::listing::Operand;
use crate::spec::{Decoration, Op, StorageClass};

impl Module {
    /// A variable that holds a `ty`, for [`Function::declare_locals`].
    pub(super) fn new_local(&mut self, ty: Id, initializer: Option<Id>) -> Id {
        let pointer = self.pointer_type(StorageClass::Function, ty);
        let operands = [Operand::Word(StorageClass::Function.word()), initializer.unwrap_or(ty).into()];
        let variable = self.add(
            Op::Variable,
            Some(pointer),
            &operands[..1 + usize::from(initializer.is_some())],
            Origin::default(),
        );
        let element = self.innermost_element(ty);
        if self.op(element) == Op::TypePointer && self.word(element, 0) == StorageClass::PhysicalStorageBuffer.word() {
            // Such a variable must say whether the pointer that it holds can alias.
            self.decorate(variable, Decoration::AliasedPointer, &[]);
        }
        variable
    }

    pub(super) fn new_load(&mut self, ty: Id, pointer: Id, origin: Origin) -> Id {
        self.add(Op::Load, Some(ty), &[pointer.into()], origin)
    }

    pub(super) fn new_store(&mut self, pointer: Id, value: Id, origin: Origin) -> Id {
        self.add(Op::Store, None, &[pointer.into(), value.into()], origin)
    }

    /// An `OpCompositeExtract` of type `ty`, or with an `object` an `OpCompositeInsert`.
    pub(super) fn new_part_access(
        &mut self,
        ty: Id,
        object: Option<Id>,
        composite: Id,
        path: &[u32],
        origin: Origin,
    ) -> Id {
        let ids = object.into_iter().chain([composite]).map(Operand::Id);
        let operands: smallvec::SmallVec<[_; 6]> = ids.chain(path.iter().map(|&index| Operand::Word(index))).collect();
        self.add(if object.is_some() { Op::CompositeInsert } else { Op::CompositeExtract }, Some(ty), &operands, origin)
    }
}

impl Function {
    /// Puts `variables` after those that the function has.
    pub(super) fn declare_locals(&mut self, module: &Module, variables: impl IntoIterator<Item = Id>) {
        let body = &mut self.blocks[BlockRef::entry()].body;
        let end = body.iter().take_while(|&&id| module.op(id).is_variable()).count();
        body.splice(end..end, variables);
    }
}
