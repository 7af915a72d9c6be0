//! Holding an instruction to a [`Signature`].

use super::shape::{Form, Kinds, Shape};
use super::subject::Subject;
use super::verdict::{Verdict, require};
use super::want::{Lanes, Numbers, Signature, Slot, Want, Width};
use crate::base::Id;
use crate::ir::Type;
use crate::listing::Operands;
use crate::spec::{AddressingModel, Op};

impl Subject<'_> {
    #[inline]
    pub fn fit(&self, signature: &Signature) -> Verdict {
        let is_uniform = || self.operands.ids().all(|id| self.facts[id].ty == self.ty);
        if self.result_shape().is_scalar_or_vector(signature.uniform) && is_uniform() {
            Ok(())
        } else {
            self.fit_each(signature)
        }
    }

    fn fit_each(&self, signature: &Signature) -> Verdict {
        if self.ty.is_some() {
            self.want_result(signature.result)?;
        }
        self.operands.ids().zip(signature.operands).try_for_each(|(id, &want)| self.want(id, want))
    }

    #[inline]
    pub fn want_result(&self, want: Want) -> Verdict {
        let ty = self.result()?;
        require!(self.satisfies(ty, want), "the result must be {want}, but has the type {}", self.name(ty));
        Ok(())
    }

    #[inline]
    pub fn want(&self, value: Id, want: Want) -> Verdict {
        let op = self.op_of(value);
        let is_right_kind = match want {
            Want::Constant(_) => op.is_constant(),
            Want::Variable(_) => op.is_variable(),
            Want::Defined(wanted) => op == wanted,
            _ => true,
        };
        require!(is_right_kind, "{} must be {want}", self.name(value));
        if matches!(want, Want::Defined(_)) {
            return Ok(());
        }
        let ty = self.type_of(value)?;
        require!(self.satisfies(ty, want), "{} must be {want}, but has the type {}", self.name(value), self.name(ty));
        Ok(())
    }

    /// Holds each id from `index` on to `want`.
    pub fn want_from(&self, index: usize, want: Want) -> Verdict {
        self.skip(index).operands.ids().try_for_each(|id| self.want(id, want))
    }

    pub fn want_at(&self, index: usize, want: Want) -> Verdict {
        self.want(self.id_at(index)?, want)
    }

    #[inline(always)]
    pub fn satisfies(&self, ty: Id, want: Want) -> bool {
        match want {
            Want::Anything => true,
            Want::Number(numbers) => self.is_among(self.shape(ty), numbers),
            Want::Same(slot) => self.slot(slot) == Some(ty),
            Want::ComponentOf(slot) => self.slot(slot).is_some_and(|whole| self.component(whole) == ty),
            Want::Declared(op) => self.module.op(ty) == op,
            _ => self.satisfies_rare(ty, want),
        }
    }

    fn satisfies_rare(&self, ty: Id, want: Want) -> bool {
        match want {
            Want::Anything | Want::Number(_) | Want::Same(_) | Want::ComponentOf(_) | Want::Declared(_) => {
                self.satisfies(ty, want)
            }
            Want::Size => {
                let (shape, width) =
                    (self.shape(ty), if self.addressing == Some(AddressingModel::Physical32) { 32 } else { 64 });
                shape.is_scalar(Kinds::INT)
                    && (shape.width == width || self.addressing == Some(AddressingModel::Logical))
            }
            Want::Pointer(classes) | Want::Variable(classes) => {
                self.as_pointer(ty).is_some_and(|pointer| classes.is_empty() || classes.contains(&pointer.class))
            }
            Want::ArrayOf(&element, len) => {
                self.op_of(ty) == Op::TypeArray
                    && self.module.part_count(ty).is_none_or(|count| count == u32::from(len))
                    && self.satisfies(self.module.arg(ty, 0), element)
            }
            Want::Either(&one, &other) => self.satisfies(ty, one) || self.satisfies(ty, other),
            Want::Constant(&want) => self.satisfies(ty, want),
            Want::Defined(_) => false,
            Want::PointerTo(op) => {
                self.as_pointer(ty).is_some_and(|pointer| pointer.pointee.is_none_or(|ty| self.module.op(ty) == op))
            }
            Want::Transform => {
                let shape = self.shape(ty);
                matches!(self.module.decode_type(ty), Type::Matrix { len: 4, .. })
                    && (shape.lanes, shape.width) == (3, 32)
            }
        }
    }

    #[inline(always)]
    fn slot(&self, slot: Slot) -> Option<Id> {
        match slot {
            Slot::Result => self.ty,
            Slot::First => self.facts[self.operands.ids().next()?].ty,
        }
    }

    #[inline]
    fn is_among(&self, shape: Shape, numbers: Numbers) -> bool {
        let shape_of = |slot| self.slot(slot).map_or_else(Shape::default, |ty| self.shape(ty));
        let has_lanes = match numbers.lanes {
            Lanes::Scalar => shape.form == Form::Scalar,
            Lanes::ScalarOrVector => matches!(shape.form, Form::Scalar | Form::Vector),
            Lanes::Elementwise => matches!(shape.form, Form::Scalar | Form::Vector | Form::Cooperative),
            Lanes::Vector => shape.form == Form::Vector,
            Lanes::Exactly(lanes) => shape.form == Form::Vector && shape.lanes == u16::from(lanes),
            Lanes::Of(slot) => shape.has_lanes_of(shape_of(slot)),
        };
        let has_width = match numbers.width {
            Width::Any => true,
            Width::Exactly(bits) => shape.width == u16::from(bits),
            Width::AtMost(bits) => shape.width <= u16::from(bits),
            Width::Of(slot) => shape.width == shape_of(slot).width,
            // A change of encoding, or of a cooperative matrix's use, is a conversion too.
            Width::OtherThan(slot) => {
                let other = shape_of(slot);
                shape.width != other.width
                    || shape.kind.or(other.kind).any_of(Kinds::ENCODED)
                    || shape.form == Form::Cooperative
            }
        };
        shape.kind.any_of(numbers.kinds) && has_lanes && has_width
    }
}
