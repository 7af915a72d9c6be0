//! Where each value lies among the cells, and reading it from there.

use std::ops::Range;

use super::cell::{Cell, Pointer, Space};
use super::stop::{Flow, Stop};
use super::types::{Layout, Types, View};
use crate::base::{Id, Table};
use crate::eval::{Lane, Scalar, Shape};
use crate::ir::Module;
use crate::listing::Operand;
use crate::spec::Op;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Home {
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
    pub home: Home,
    pub start: u32,
    pub len: u32,
    pub view: View,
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

    #[inline]
    pub fn arg(self, index: usize) -> Flow<Id> {
        self.operands.get(index).and_then(|operand| operand.id()).ok_or_else(Stop::malformed)
    }

    pub fn undefined(self) -> Cell {
        Cell::Undefined(Some(self.id))
    }
}

/// The values that one invocation sees.
#[derive(Clone, Copy)]
pub struct Values<'a> {
    pub module: &'a Module,
    pub types: &'a Types,
    pub slots: &'a Table<Id, Slot>,
    pub cells: &'a [Cell],
    /// Where the invocation's frame starts.
    pub frame: usize,
}

impl<'a> Values<'a> {
    #[inline]
    pub fn range(&self, id: Id) -> Flow<Range<usize>> {
        let slot = self.slots[id];
        let start = match slot.home {
            Home::Shared => slot.start as usize,
            Home::Frame => slot.start as usize + self.frame,
            Home::TooLarge => return Err(Stop::out_of_memory()),
            Home::Absent => return Err(self.absent(id)),
        };
        Ok(start..start + slot.len as usize)
    }

    #[cold]
    fn absent(&self, id: Id) -> Box<Stop> {
        Stop::unable(format!("the interpreter has no value for {}", self.module.describe(id)))
    }

    #[inline]
    pub fn get(&self, id: Id) -> Flow<&'a [Cell]> {
        self.cells.get(self.range(id)?).ok_or_else(Stop::malformed)
    }

    #[inline]
    pub fn cell(&self, id: Id) -> Flow<Cell> {
        self.get(id)?.first().copied().ok_or_else(Stop::malformed)
    }

    #[inline]
    pub fn view(&self, id: Id) -> View {
        self.slots[id].view
    }

    #[inline]
    pub fn layout(&self, id: Id) -> &'a Layout {
        &self.types[self.view(id)]
    }

    #[inline]
    pub fn shape(&self, id: Id) -> Option<Shape> {
        self.layout(id).shape
    }

    #[inline]
    pub fn scalar(&self, id: Id) -> Flow<Scalar> {
        self.shape(id).map(|shape| shape.scalar).ok_or_else(Stop::malformed)
    }

    /// An integer read as signed, which is how SPIR-V reads every index; `None` if it is undefined.
    #[inline]
    pub fn index(&self, id: Id) -> Flow<Option<i64>> {
        let scalar = self.scalar(id)?;
        Ok(self.cell(id)?.bits().map(|bits| Lane { scalar, bits }.signed()))
    }

    #[inline]
    pub fn pointer(&self, id: Id) -> Flow<Pointer> {
        let pointee = || self.module.pointee(id).map_or(self.types.empty, |ty| self.types.of(ty));
        Ok(match self.cell(id)? {
            Cell::Pointer { space, view, offset } => Pointer { space, view, offset },
            Cell::Bits { bits, .. } => Pointer { space: Space::PHYSICAL, view: pointee(), offset: bits },
            Cell::Undefined(_) => Pointer { space: Space::NOWHERE, view: pointee(), offset: 0 },
        })
    }
}
