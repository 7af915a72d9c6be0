//! Finding the declaration of a type or a constant, or making it.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Module, Type};
use crate::base::Id;
use crate::listing::Operand::{self, Word};
use crate::spec::{Op, StorageClass};

/// The first declaration of each type and constant that nothing but its operands tells apart.
pub(super) type Index = FxHashMap<(Op, Option<Id>, SmallVec<[Operand; 3]>), Id>;

impl Module {
    /// The undecorated type, constant or `OpUndef` with these operands, declared now if the module has none.
    pub fn intern(&mut self, op: Op, ty: Option<Id>, operands: &[Operand]) -> Id {
        if let Some(id) = self.find_interned(op, ty, operands) {
            return id;
        }
        let id = self.declare(op, ty, operands);
        self.interned.get_or_insert_default().insert((op, ty, SmallVec::from_slice(operands)), id);
        id
    }

    pub fn find_interned(&mut self, op: Op, ty: Option<Id>, operands: &[Operand]) -> Option<Id> {
        if self.interned.is_none() {
            self.interned = Some(self.index_globals());
        }
        let found = self.interned.as_ref()?.get(&(op, ty, SmallVec::from_slice(operands)));
        found.copied().filter(|&id| self.is_internable(id))
    }

    fn index_globals(&self) -> Index {
        let mut index = Index::with_capacity_and_hasher(self.globals().len() + 16, rustc_hash::FxBuildHasher);
        for &id in self.globals().iter().filter(|&&id| self.is_internable(id)) {
            index.entry((self.op(id), self.result_type(id), SmallVec::from_slice(self.operands(id)))).or_insert(id);
        }
        index
    }

    fn is_internable(&self, id: Id) -> bool {
        match self.op(id) {
            Op::TypeStruct | Op::TypeArray | Op::TypeRuntimeArray | Op::TypePointer => !self.is_decorated(id),
            op if op == Op::Undef || op.is_constant() => !op.is_spec_constant() && !self.is_decorated(id),
            // A module may declare any other type only once, decorated or not.
            op => op.is_type(),
        }
    }

    pub fn bool_type(&mut self) -> Id {
        self.intern(Op::TypeBool, None, &[])
    }

    pub fn uint_type(&mut self) -> Id {
        self.intern(Op::TypeInt, None, &[Word(32), Word(0)])
    }

    /// A vector of `len` elements, or the element itself if `len` is 1.
    pub fn vector_type(&mut self, element: Id, len: u32) -> Id {
        if len == 1 { element } else { self.intern(Op::TypeVector, None, &[element.into(), Word(len)]) }
    }

    pub fn pointer_type(&mut self, class: StorageClass, pointee: Id) -> Id {
        self.intern(Op::TypePointer, None, &[Word(class.word()), pointee.into()])
    }

    /// The constant of the scalar type `ty` whose bits, zero-extended, are `bits`.
    pub fn scalar_constant(&mut self, ty: Id, bits: u64) -> Id {
        let (width, bits) = match self.decode_type(ty) {
            Type::Int { width, signed: true } => (width, ((bits << (64 - width)) as i64 >> (64 - width)) as u64),
            Type::Int { width, .. } | Type::Float { width, .. } => (width, bits),
            _ => return self.intern(if bits == 0 { Op::ConstantFalse } else { Op::ConstantTrue }, Some(ty), &[]),
        };
        let words = [Word(bits as u32), Word((bits >> 32) as u32)];
        self.intern(Op::Constant, Some(ty), &words[..width.div_ceil(32) as usize])
    }

    pub fn uint_constant(&mut self, value: u32) -> Id {
        let ty = self.uint_type();
        self.scalar_constant(ty, value.into())
    }

    pub fn bool_constant(&mut self, value: bool) -> Id {
        let ty = self.bool_type();
        self.scalar_constant(ty, value.into())
    }

    /// The value of `ty` that is all zeros.
    pub fn null(&mut self, ty: Id) -> Id {
        match self.decode_type(ty) {
            Type::Bool | Type::Int { width: 1..=64, .. } | Type::Float { .. } => self.scalar_constant(ty, 0),
            _ => self.intern(Op::ConstantNull, Some(ty), &[]),
        }
    }

    pub fn undef(&mut self, ty: Id) -> Id {
        self.intern(Op::Undef, Some(ty), &[])
    }
}
