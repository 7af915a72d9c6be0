//! The instruction that a rule looks at. Nothing here panics on operands of the wrong kind or number.

use std::ops::Deref;

use super::context::{Context, Fact, Role};
use super::shape::{Form, Kinds, Shape};
use super::verdict::{Verdict, Violation, require};
use crate::base::Id;
use crate::ir::Type;
use crate::ir::views::View;
use crate::listing::Operand;
use crate::spec::{Op, StorageClass};

/// An instruction in its [`Context`], whose fields and methods it offers too.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub cx: &'a Context<'a>,
    pub id: Id,
    pub op: Op,
    pub ty: Option<Id>,
    pub operands: &'a [Operand],
}

/// A value of a pointer type.
#[derive(Clone, Copy)]
pub struct Pointer {
    pub class: StorageClass,
    /// An untyped pointer has none.
    pub pointee: Option<Id>,
}

impl<'a> Context<'a> {
    #[inline]
    pub fn subject(&'a self, id: Id) -> Subject<'a> {
        let module = self.module;
        Subject { cx: self, id, op: module.op(id), ty: module.result_type(id), operands: module.operands(id) }
    }
}

impl<'a> Deref for Subject<'a> {
    type Target = Context<'a>;

    #[inline]
    fn deref(&self) -> &Context<'a> {
        self.cx
    }
}

impl<'a> Subject<'a> {
    /// The leading operands of the instruction, by name.
    #[inline]
    pub fn view<V: View>(&self) -> Verdict<V> {
        self.module.view(self.id).ok_or_else(|| Violation::new(|| "its operands are not those of its opcode".into()))
    }

    /// The instruction without its first `count` operands.
    pub fn skip(&self, count: usize) -> Self {
        Self { operands: self.operands.get(count..).unwrap_or_default(), ..*self }
    }

    #[inline]
    pub fn id_at(&self, index: usize) -> Verdict<Id> {
        self.operands.get(index).and_then(|operand| operand.id()).ok_or_else(|| missing(index, "an id"))
    }

    #[inline]
    pub fn word_at(&self, index: usize) -> Verdict<u32> {
        self.operands.get(index).and_then(|operand| operand.word()).ok_or_else(|| missing(index, "a literal"))
    }

    #[inline]
    pub fn result(&self) -> Verdict<Id> {
        self.ty.ok_or_else(|| Violation::new(|| "the result type is missing".into()))
    }

    #[inline]
    pub fn result_shape(&self) -> Shape {
        self.ty.map_or_else(Shape::default, |ty| self.shape(ty))
    }

    /// The type of `id`, which must be a value.
    #[inline]
    pub fn type_of(&self, id: Id) -> Verdict<Id> {
        self.facts[id].ty.ok_or_else(|| self.is_not(id, "a value"))
    }

    #[cold]
    fn is_not(&self, id: Id, what: &str) -> Violation {
        format!("{} is not {what}", self.name(id)).into()
    }

    /// The type of the value at `index`.
    #[inline]
    pub fn type_at(&self, index: usize) -> Verdict<Id> {
        self.type_of(self.id_at(index)?)
    }

    #[inline]
    pub fn shape_at(&self, index: usize) -> Verdict<Shape> {
        Ok(self.shape(self.type_at(index)?))
    }

    /// The operand at `index`, which must itself be a type.
    pub fn type_operand(&self, index: usize) -> Verdict<Id> {
        let id = self.id_at(index)?;
        require!(matches!(self.facts[id].role, Role::Type | Role::Forward), "{} is not a type", self.name(id));
        Ok(id)
    }

    #[inline]
    pub fn pointer_at(&self, index: usize) -> Verdict<Pointer> {
        let id = self.id_at(index)?;
        self.as_pointer(self.type_of(id)?).ok_or_else(|| self.is_not(id, "a pointer"))
    }

    /// The operands of the type of the pointer `id`: its storage class, and the pointee if it has one. This is
    /// quicker than decoding them.
    #[inline]
    pub fn pointer_operands(&self, id: Id) -> Verdict<&'a [Operand]> {
        match self.facts[id] {
            Fact { ty: Some(ty), shape: Shape { form: Form::Pointer, .. }, .. } => Ok(self.module.operands(ty)),
            _ => Err(self.is_not(id, "a pointer")),
        }
    }

    #[inline]
    pub fn result_pointer(&self) -> Verdict<Pointer> {
        let ty = self.result()?;
        self.as_pointer(ty).ok_or_else(|| format!("the result type {} is not a pointer type", self.name(ty)).into())
    }

    #[inline]
    pub fn as_pointer(&self, ty: Id) -> Option<Pointer> {
        match self.module.decode_type(ty) {
            Type::Pointer { class, pointee } => Some(Pointer { class, pointee }),
            _ => None,
        }
    }

    /// The two members of the result.
    pub fn result_pair(&self) -> Verdict<[Id; 2]> {
        match self.module.decode_type(self.result()?) {
            Type::Struct { members: &[Operand::Id(first), Operand::Id(second)] } => Ok([first, second]),
            _ => Err("the result must be a struct of two members".into()),
        }
    }

    /// The value `id` must have the type `wanted`, which is that of `whose`.
    #[inline]
    pub fn expect_type(&self, id: Id, wanted: Id, whose: &str) -> Verdict {
        let found = self.type_of(id)?;
        require!(
            found == wanted,
            "{} has the type {}, but {whose} has {}",
            self.name(id),
            self.name(found),
            self.name(wanted)
        );
        Ok(())
    }

    /// The result must have the type `wanted`, which is that of `whose`.
    #[inline]
    pub fn expect_result(&self, wanted: Id, whose: &str) -> Verdict {
        let found = self.result()?;
        require!(
            found == wanted,
            "the result has the type {}, but {whose} has {}",
            self.name(found),
            self.name(wanted)
        );
        Ok(())
    }

    /// Whether `id` is an integer constant below zero.
    pub fn is_negative(&self, id: Id) -> bool {
        let Shape { kind, width, .. } = self.shape(id);
        kind == Kinds::SINT && self.module.scalar_bits(id).is_some_and(|bits| bits >> (width - 1) != 0)
    }
}

#[cold]
fn missing(index: usize, kind: &str) -> Violation {
    format!("operand {} must be {kind}", index + 1).into()
}
