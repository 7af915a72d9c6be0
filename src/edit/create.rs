//! Making local variables, and the instructions that reach into memory and composites.

use crate::base::{Id, limits};
use crate::ir::{BlockRef, Function, Module, Origin, Type};
use crate::listing::{Operand, string_operands};
use crate::spec::{Decoration, Op, StorageClass};

impl Module {
    /// A variable that holds a `ty`, for [`Function::declare_locals`].
    pub fn new_local(&mut self, ty: Id, initializer: Option<Id>) -> Id {
        let pointer = self.pointer_type(StorageClass::Function, ty);
        let operands = [Operand::Word(StorageClass::Function.word()), initializer.unwrap_or(ty).into()];
        let variable = self.add(
            Op::Variable,
            Some(pointer),
            &operands[..1 + usize::from(initializer.is_some())],
            Origin::default(),
        );
        let element = self.innermost_element(ty);
        if matches!(self.decode_type(element), Type::Pointer { class: StorageClass::PhysicalStorageBuffer, .. }) {
            // Such a variable must say whether the pointer that it holds can alias.
            self.decorate(variable, Decoration::AliasedPointer, &[]);
        }
        variable
    }

    /// Gives `id` an `OpName`, unless `text` is too long for one.
    pub fn declare_name(&mut self, id: Id, text: &[u8]) {
        let operands: Vec<_> = [id.into()].into_iter().chain(string_operands(text)).collect();
        if operands.len() < limits::INSTRUCTION_WORDS {
            self.declare(Op::Name, None, &operands);
        }
    }

    pub fn new_load(&mut self, ty: Id, pointer: Id, origin: Origin) -> Id {
        self.add(Op::Load, Some(ty), &[pointer.into()], origin)
    }

    pub fn new_store(&mut self, pointer: Id, value: Id, origin: Origin) -> Id {
        self.add(Op::Store, None, &[pointer.into(), value.into()], origin)
    }

    /// An access chain from `base` to a `pointee`.
    pub fn new_chain(&mut self, pointee: Id, base: Id, indexes: &[Operand], origin: Origin) -> Id {
        let ty = self.pointer_type(self.storage_class(base).unwrap_or(StorageClass::Function), pointee);
        self.add(Op::AccessChain, Some(ty), &[&[base.into()], indexes].concat(), origin)
    }

    /// Takes the initializer off `variable`, and makes the store that does the same.
    pub fn initializer_as_store(&mut self, variable: Id, origin: Origin) -> Option<Id> {
        let value = self.initializer(variable)?;
        let mut kept = self.operands(variable).to_vec();
        kept.pop();
        self.set_operands(variable, &kept);
        Some(self.new_store(variable, value, origin))
    }

    /// `index` as an unsigned integer of 32 bits. A conversion goes to the end of `code`.
    pub fn as_uint(&mut self, index: Id, origin: Origin, code: &mut Vec<Id>) -> Id {
        let op = match self.value_type(index) {
            Type::Int { width: 32, signed: false } => return index,
            Type::Int { width: 32, .. } => Op::Bitcast,
            _ => Op::SConvert,
        };
        let ty = self.uint_type();
        let converted = self.add(op, Some(ty), &[index.into()], origin);
        self.pass_restrictions(index, converted);
        *code.push_mut(converted)
    }

    /// An `OpCompositeExtract` of type `ty`, or with an `object` an `OpCompositeInsert`.
    pub fn new_part_access(&mut self, ty: Id, object: Option<Id>, composite: Id, path: &[u32], origin: Origin) -> Id {
        let ids = object.into_iter().chain([composite]).map(Operand::Id);
        let operands: smallvec::SmallVec<[_; 6]> = ids.chain(path.iter().map(|&index| Operand::Word(index))).collect();
        self.add(if object.is_some() { Op::CompositeInsert } else { Op::CompositeExtract }, Some(ty), &operands, origin)
    }
}

impl Function {
    /// Puts `variables` after those that the function has.
    pub fn declare_locals(&mut self, module: &Module, variables: impl IntoIterator<Item = Id>) {
        let body = &mut self.blocks[BlockRef::entry()].body;
        let end = body.iter().take_while(|&&id| module.op(id).is_variable()).count();
        body.splice(end..end, variables);
    }

    /// Puts `code` before all that the function does.
    pub fn start_with(&mut self, module: &Module, code: impl IntoIterator<Item = Id>) {
        let body = &mut self.blocks[BlockRef::entry()].body;
        let start = body.iter().rposition(|&id| module.op(id).is_variable()).map_or(0, |last| last + 1);
        body.splice(start..start, code);
    }
}

/// The constants that select in an access chain what `literals` select in an extract.
pub fn index_constants(module: &mut Module, literals: &[Operand]) -> Vec<Operand> {
    literals.iter().map(|&index| index.word().map_or(index, |word| module.uint_constant(word).into())).collect()
}

/// Turns `id` into a load from `indexes` below `base`. Returns the access chain, if that takes one, which must
/// be put before it.
pub fn load_through_chain(module: &mut Module, id: Id, base: Id, indexes: &[Operand]) -> Option<Id> {
    if indexes.is_empty() {
        module.rewrite(id, Op::Load, &[base.into()]);
        return None;
    }
    let chain = module.new_chain(module.type_of(id), base, indexes, module.origin(id).helper());
    module.rewrite(id, Op::Load, &[chain.into()]);
    module.pass_restrictions(base, chain);
    module.pass_restrictions(id, chain);
    Some(chain)
}
