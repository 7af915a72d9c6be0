//! The values of constants. A specialization constant has none.

use super::{Module, Type};
use crate::base::Id;
use crate::listing::Operands;
use crate::spec::Op;

impl Module {
    /// The bits of a scalar constant, zero-extended from its width.
    #[inline]
    pub fn scalar_bits(&self, id: Id) -> Option<u64> {
        let op = self.op(id);
        if !matches!(op, Op::Constant | Op::ConstantNull | Op::ConstantTrue | Op::ConstantFalse) {
            return None;
        }
        match self.value_type(id) {
            Type::Bool => Some(u64::from(op == Op::ConstantTrue)),
            Type::Int { width: width @ 1..=64, .. } | Type::Float { width: width @ 1..=64, .. } => {
                Some(self.operands(id).number() & u64::MAX >> (64 - width))
            }
            _ => None,
        }
    }

    /// An integer constant as an index or a length: neither negative nor wider than 32 bits.
    #[inline]
    pub fn index_value(&self, id: Id) -> Option<u32> {
        let bits = self.scalar_bits(id)?;
        match self.value_type(id) {
            Type::Int { width, signed } if !signed || bits >> (width - 1) == 0 => bits.try_into().ok(),
            _ => None,
        }
    }

    pub fn bool_value(&self, id: Id) -> Option<bool> {
        self.scalar_bits(id).filter(|_| self.value_type(id) == Type::Bool).map(|bits| bits != 0)
    }
}
