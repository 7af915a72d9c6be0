//! The values of constants. A specialization constant has none.

use smallvec::SmallVec;

use super::{Lanes, Module, Type};
use crate::base::Id;
use crate::eval::{FloatFormat, Scalar, Shape, Value};
use crate::listing::{Operand, Operands};
use crate::spec::{FPEncoding, Op};

impl Module {
    /// The bits of a scalar constant, zero-extended from its width.
    #[inline(always)]
    pub fn scalar_bits(&self, id: Id) -> Option<u64> {
        let is_constant = matches!(self.op(id), Op::Constant | Op::ConstantNull | Op::ConstantTrue | Op::ConstantFalse);
        if is_constant { self.bits_of_constant(id) } else { None }
    }

    fn bits_of_constant(&self, id: Id) -> Option<u64> {
        let ty = self.result_type(id)?;
        match (self.op(ty), self.operands(ty)) {
            (Op::TypeInt | Op::TypeFloat, &[Operand::Word(width @ 1..=64), ..]) => {
                Some(self.operands(id).number() & u64::MAX >> (64 - width))
            }
            (Op::TypeBool, _) => Some(u64::from(self.op(id) == Op::ConstantTrue)),
            _ => None,
        }
    }

    /// An integer constant as an index or a length: neither negative nor wider than 32 bits.
    #[inline]
    pub fn index_value(&self, id: Id) -> Option<u32> {
        let (bits, ty) = (self.scalar_bits(id)?, self.result_type(id)?);
        match (self.op(ty), self.operands(ty)) {
            (Op::TypeInt, &[Operand::Word(width), Operand::Word(sign)]) if sign == 0 || bits >> (width - 1) == 0 => {
                bits.try_into().ok()
            }
            _ => None,
        }
    }

    pub fn bool_value(&self, id: Id) -> Option<bool> {
        self.scalar_bits(id).filter(|_| self.value_type(id) == Type::Bool).map(|bits| bits != 0)
    }

    /// Whether `id` is a constant that specialization cannot change.
    #[inline]
    pub fn is_plain_constant(&self, id: Id) -> bool {
        matches!(
            self.op(id),
            Op::Constant | Op::ConstantComposite | Op::ConstantNull | Op::ConstantTrue | Op::ConstantFalse
        )
    }

    /// The shape of a scalar, vector or matrix type that [`crate::eval`] can compute with.
    pub fn shape(&self, ty: Id) -> Option<Shape> {
        let (column, columns) = match self.decode_type(ty) {
            Type::Matrix { column, len } => (column, len),
            _ => (ty, 1),
        };
        let Lanes { component: element, count: rows } = self.lanes(column)?;
        let scalar = match self.decode_type(element) {
            Type::Bool => Scalar::Bool,
            Type::Int { width, .. } => Scalar::int(width)?,
            Type::Float { width, encoding } => Scalar::Float(FloatFormat::new(width, encoding.map(FPEncoding::word))?),
            _ => return None,
        };
        (rows <= 16 && columns <= 4).then_some(Shape { scalar, rows, columns })
    }

    /// The value of a scalar, vector or matrix constant that has no undefined part.
    pub fn constant_value(&self, id: Id) -> Option<Value> {
        if !self.is_plain_constant(id) {
            return None;
        }
        let shape = self.shape(self.result_type(id)?)?;
        let mut lanes = SmallVec::new();
        match self.op(id) {
            Op::ConstantNull => lanes.resize(shape.lane_count(), 0),
            Op::ConstantComposite if shape.columns > 1 => {
                for column in self.operands(id).ids() {
                    lanes.append(&mut self.constant_value(column)?.lanes);
                }
            }
            Op::ConstantComposite => {
                for part in self.operands(id).ids() {
                    lanes.push(self.scalar_bits(part)?);
                }
            }
            _ => lanes.push(self.scalar_bits(id)?),
        }
        (lanes.len() == shape.lane_count()).then_some(Value { shape, lanes })
    }

    /// The constant of type `ty` with `value`, which must have that type's shape.
    pub fn constant(&mut self, ty: Id, value: &Value) -> Id {
        self.constant_of_lanes(ty, &value.lanes)
    }

    fn constant_of_lanes(&mut self, ty: Id, lanes: &[u64]) -> Id {
        let (Type::Vector { element: part, len } | Type::Matrix { column: part, len }) = self.decode_type(ty) else {
            return self.scalar_constant(ty, lanes[0]);
        };
        let parts = lanes.chunks(lanes.len() / len as usize);
        let parts: SmallVec<[Operand; 4]> = parts.map(|lanes| self.constant_of_lanes(part, lanes).into()).collect();
        self.intern(Op::ConstantComposite, Some(ty), &parts)
    }
}
