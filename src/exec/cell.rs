//! One scalar, pointer or handle.

use super::types::View;
use crate::base::Id;

#[derive(Clone, Copy, Debug)]
pub enum Cell {
    /// With the instruction that left it so.
    Undefined(Option<Id>),
    /// Zero-extended bits, a physical address or a handle. In a variable, it knows the store that put it there.
    Bits { bits: u64, store: Option<Id> },
    /// The fields of a [`Pointer`], spread so that a cell takes 16 bytes.
    Pointer { space: Space, view: View, offset: u64 },
}

impl Cell {
    pub const ZERO: Self = Self::of(0);

    pub const fn of(bits: u64) -> Self {
        Self::Bits { bits, store: None }
    }

    /// The number that it holds. Of pointers, only a physical one is a number.
    #[inline]
    pub fn bits(self) -> Option<u64> {
        match self {
            Self::Bits { bits, .. } | Self::Pointer { space: Space::PHYSICAL, offset: bits, .. } => Some(bits),
            _ => None,
        }
    }

    /// `bits`, or else a cell that `inst` leaves undefined.
    pub fn or_undefined(bits: Option<u64>, inst: Id) -> Self {
        bits.map_or(Self::Undefined(Some(inst)), Self::of)
    }
}

/// What a pointer points into.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Space(u16);

impl Space {
    /// The machine's cells.
    pub const CELLS: Self = Self(u16::MAX);
    /// The result of an index that is undefined or out of bounds. Only using it is a fault.
    pub const NOWHERE: Self = Self(u16::MAX - 1);
    /// The first resource of every program.
    pub const PHYSICAL: Self = Self(0);
    /// The second.
    pub const TEXELS: Self = Self(1);

    /// The bytes of a program's resource.
    pub fn of_resource(index: usize) -> Option<Self> {
        index.try_into().ok().filter(|&index| index < Self::NOWHERE.0).map(Self)
    }

    pub fn resource(self) -> usize {
        self.0.into()
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Pointer {
    pub space: Space,
    /// The pointee. It is part of the value since the layout of a matrix belongs to the member that holds it.
    pub view: View,
    /// In cells or in bytes, as the space has it.
    pub offset: u64,
}

impl From<Pointer> for Cell {
    fn from(Pointer { space, view, offset }: Pointer) -> Self {
        Self::Pointer { space, view, offset }
    }
}
