//! Type declarations, decoded.

use super::Module;
use crate::base::Id;
use crate::listing::{Operand, Operands};
use crate::spec::{FPEncoding, Op, StorageClass};

/// What a type declaration says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type<'m> {
    Void,
    Bool,
    Int {
        width: u32,
        signed: bool,
    },
    /// Without an encoding it is IEEE 754.
    Float {
        width: u32,
        encoding: Option<FPEncoding>,
    },
    Vector {
        element: Id,
        len: u32,
    },
    Matrix {
        column: Id,
        len: u32,
    },
    /// `len` is a constant, or a specialization constant.
    Array {
        element: Id,
        len: Id,
    },
    RuntimeArray {
        element: Id,
    },
    Struct {
        members: &'m [Operand],
    },
    /// An untyped pointer has no pointee.
    Pointer {
        class: StorageClass,
        pointee: Option<Id>,
    },
    Function {
        result: Id,
        params: &'m [Operand],
    },
    /// Any other type, or no type at all.
    Other(Op),
}

/// A scalar is its own one component.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lanes {
    pub component: Id,
    pub count: u32,
}

impl Module {
    /// The type that `ty` declares.
    #[inline]
    pub fn decode_type(&self, ty: Id) -> Type<'_> {
        use Operand::{Id, Word};
        match (self.op(ty), self.operands(ty)) {
            (Op::TypeVoid, _) => Type::Void,
            (Op::TypeBool, _) => Type::Bool,
            (Op::TypeInt, &[Word(width), Word(signed)]) => Type::Int { width, signed: signed != 0 },
            (Op::TypeFloat, [Word(width), encoding @ ..]) => {
                Type::Float { width: *width, encoding: encoding.words().next().and_then(FPEncoding::from_word) }
            }
            (Op::TypeVector, &[Id(element), Word(len)]) => Type::Vector { element, len },
            (Op::TypeMatrix, &[Id(column), Word(len)]) => Type::Matrix { column, len },
            (Op::TypeArray, &[Id(element), Id(len)]) => Type::Array { element, len },
            (Op::TypeRuntimeArray, &[Id(element)]) => Type::RuntimeArray { element },
            (Op::TypeStruct, members) => Type::Struct { members },
            (op @ (Op::TypePointer | Op::TypeUntypedPointerKHR), [Word(class), pointee @ ..]) => {
                let pointee = pointee.ids().next();
                StorageClass::from_word(*class).map_or(Type::Other(op), |class| Type::Pointer { class, pointee })
            }
            (Op::TypeFunction, [Id(result), params @ ..]) => Type::Function { result: *result, params },
            (op, _) => Type::Other(op),
        }
    }

    /// The type of `value`, decoded; `Void` if it has none.
    #[inline]
    pub fn value_type(&self, value: Id) -> Type<'_> {
        self.result_type(value).map_or(Type::Void, |ty| self.decode_type(ty))
    }

    /// The type of member, element or column `index` of a composite type. Only a struct's index is checked.
    pub fn part_type(&self, composite: Id, index: u32) -> Option<Id> {
        match self.decode_type(composite) {
            Type::Vector { element, .. } | Type::Array { element, .. } | Type::RuntimeArray { element } => {
                Some(element)
            }
            Type::Matrix { column, .. } => Some(column),
            Type::Struct { members } => members.get(index as usize)?.id(),
            Type::Other(Op::TypeCooperativeMatrixKHR | Op::TypeCooperativeMatrixNV | Op::TypeVectorIdEXT) => {
                Some(self.arg(composite, 0))
            }
            _ => None,
        }
    }

    /// How many members, elements or columns a composite type has, if specialization cannot change that.
    pub fn part_count(&self, composite: Id) -> Option<u32> {
        match self.decode_type(composite) {
            Type::Vector { len, .. } | Type::Matrix { len, .. } => Some(len),
            Type::Array { len, .. } => self.index_value(len),
            Type::Struct { members } => Some(members.len() as u32),
            _ => None,
        }
    }

    /// The components of a number, a boolean or a vector of them whose length is a literal.
    #[inline]
    pub fn lanes(&self, ty: Id) -> Option<Lanes> {
        match (self.op(ty), self.operands(ty)) {
            (Op::TypeVector, &[Operand::Id(component), Operand::Word(count)]) => Some(Lanes { component, count }),
            (Op::TypeBool | Op::TypeInt | Op::TypeFloat, _) => Some(Lanes { component: ty, count: 1 }),
            _ => None,
        }
    }

    /// The width of `value`, if it is a scalar integer that 64 bits can hold.
    #[inline]
    pub fn int_width(&self, value: Id) -> Option<u32> {
        let ty = self.result_type(value).filter(|&ty| self.op(ty) == Op::TypeInt)?;
        self.operands(ty).first()?.word().filter(|width| (1..=64).contains(width))
    }

    /// The lanes of the type of `value`.
    #[inline]
    pub fn value_lanes(&self, value: Id) -> Option<Lanes> {
        self.lanes(self.result_type(value)?)
    }

    /// The type that the value `pointer` points to.
    #[inline]
    pub fn pointee(&self, pointer: Id) -> Option<Id> {
        self.result_type(pointer).filter(|&ty| self.op(ty) == Op::TypePointer).map(|ty| self.arg(ty, 1))
    }

    /// The storage class that `value` points into, if it is a pointer.
    #[inline(always)]
    pub fn storage_class(&self, value: Id) -> Option<StorageClass> {
        let ty =
            self.result_type(value).filter(|&ty| matches!(self.op(ty), Op::TypePointer | Op::TypeUntypedPointerKHR))?;
        StorageClass::from_word(self.word(ty, 0))
    }
}
