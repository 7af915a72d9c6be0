//! Where each value lies among the cells, and reading it from there.

use std::ops::Range;

use super::cell::{Cell, Pointer, Space};
use super::code::{Code, EntryPoint};
use super::stop::{Result, Stop};
use super::types::{LayoutRef, Types};
use crate::base::{Id, Table};
use crate::eval::{Indefinite, Lane, Scalar, Shape};
use crate::ir::Module;
use crate::listing::Operand;
use crate::spec::Op;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    /// The id has no value, or none that we can compute.
    Absent,
    TooLarge,
    /// At the start of the cells: constants, and what a workgroup shares.
    Shared,
    /// In each invocation's frame.
    Frame,
}

/// The cells of one value. What a variable holds follows its pointer directly.
#[derive(Clone, Copy, Debug)]
pub struct Slot {
    pub storage: Storage,
    pub start: u32,
    pub len: u32,
    pub layout: LayoutRef,
}

/// An instruction, or the one that an `OpSpecConstantOp` wraps.
#[derive(Clone, Copy)]
pub struct Inst<'m> {
    pub id: Id,
    pub op: Op,
    pub operands: &'m [Operand],
}

impl<'m> Inst<'m> {
    #[inline]
    pub fn new(module: &'m Module, id: Id) -> Self {
        Self { id, op: module.op(id), operands: module.operands(id) }
    }

    /// The first `N` operands, which must be ids, and those after them. Unlike a view, it reads a wrapped instruction.
    #[inline]
    pub fn split<const N: usize>(self) -> Result<([Id; N], &'m [Operand])> {
        let (first, rest) = self.operands.split_first_chunk::<N>().ok_or_else(Stop::malformed)?;
        let mut args = [self.id; N];
        for (arg, operand) in args.iter_mut().zip(first) {
            *arg = operand.id().ok_or_else(Stop::malformed)?;
        }
        Ok((args, rest))
    }

    #[inline]
    pub fn args<const N: usize>(self) -> Result<[Id; N]> {
        self.split().map(|(args, _)| args)
    }
}

/// The values that one invocation sees.
#[derive(Clone, Copy)]
pub struct Values<'a> {
    pub code: &'a Code<'a>,
    pub entry: &'a EntryPoint,
    pub types: &'a Types,
    pub slots: &'a Table<Id, Slot>,
    pub cells: &'a [Cell],
    /// Where the invocation's frame starts.
    pub frame: usize,
}

impl<'a> Values<'a> {
    #[inline]
    pub fn range(&self, id: Id) -> Result<Range<usize>> {
        let slot = self.slots[id];
        let start = match slot.storage {
            Storage::Shared => slot.start as usize,
            Storage::Frame => slot.start as usize + self.frame,
            Storage::TooLarge => return Err(Stop::out_of_memory()),
            Storage::Absent => return Err(self.absent(id)),
        };
        Ok(start..start + slot.len as usize)
    }

    #[cold]
    fn absent(&self, id: Id) -> Box<Stop> {
        Stop::unable(format!("the interpreter has no value for {}", self.code.module.describe(id)))
    }

    #[inline]
    pub fn get(&self, id: Id) -> Result<&'a [Cell]> {
        self.cells.get(self.range(id)?).ok_or_else(Stop::malformed)
    }

    #[inline]
    pub fn cell(&self, id: Id) -> Result<Cell> {
        self.get(id)?.first().copied().ok_or_else(Stop::malformed)
    }

    #[inline]
    pub fn shape(&self, id: Id) -> Option<Shape> {
        self.types[self.slots[id].layout].shape
    }

    #[inline]
    pub fn scalar(&self, id: Id) -> Result<Scalar> {
        self.shape(id).map(|shape| shape.scalar).ok_or_else(Stop::malformed)
    }

    /// An integer read as signed, which is how SPIR-V reads every index.
    #[inline]
    pub fn index(&self, id: Id) -> Result<Result<i64, Indefinite>> {
        let scalar = self.scalar(id)?;
        Ok(self.cell(id)?.lane(scalar).map(Lane::signed))
    }

    #[inline]
    pub fn pointer(&self, id: Id) -> Result<Pointer> {
        let pointee = || self.code.module.pointee(id).map_or(self.types.empty, |ty| self.types.of(ty));
        Ok(match self.cell(id)? {
            Cell::Pointer { space, layout, qualifiers, offset } => Pointer { space, layout, qualifiers, offset },
            Cell::Bits { bits, .. } => Pointer::new(Space::PHYSICAL, pointee(), bits),
            Cell::Indefinite { kind, .. } => Pointer::new(Space::of_indefinite(kind), pointee(), 0),
        })
    }
}
