//! One scalar, pointer or handle.

use super::provenance::{Accuracy, Provenance};
use super::qualifiers::Qualifiers;
use super::types::LayoutRef;
use crate::base::Id;
use crate::eval::{Indefinite, Lane, MaybeLane, Scalar};
use crate::ir::Module;
use crate::spec::Op;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cell {
    /// `source` is the instruction that left it so.
    Indefinite { kind: Indefinite, source: Option<Id> },
    /// Zero-extended bits, a physical address or a handle. In a variable, it knows the store that put it there.
    Bits { bits: u64, store: Option<Id>, provenance: Provenance },
    /// The fields of a [`Pointer`], spread so that they leave room for the tag.
    Pointer { space: Space, layout: LayoutRef, qualifiers: Qualifiers, offset: u64 },
}

/// The width of a handle to an image or a sampler. A sampled image is one of each.
pub const HANDLE_BITS: u32 = 32;
/// The bit of a handle that says that each access to its texels must happen as written.
const ORDERED_HANDLE: u64 = 1 << (HANDLE_BITS - 1);

const _: () = assert!(size_of::<Cell>() == 16, "the budget of cells counts on it");

impl Cell {
    pub const ZERO: Self = Self::of(0);

    pub const fn of(bits: u64) -> Self {
        Self::derived(bits, Provenance::NONE)
    }

    pub const fn derived(bits: u64, provenance: Provenance) -> Self {
        Self::Bits { bits, store: None, provenance }
    }

    /// The handle that `hash` names, from a variable with these qualifiers.
    pub fn handle(hash: u64, qualifiers: Qualifiers) -> Self {
        Self::of((hash % ORDERED_HANDLE) | if qualifiers.contains(Qualifiers::ORDERED) { ORDERED_HANDLE } else { 0 })
    }

    pub fn has_ordered_texels(self) -> bool {
        self.bits().is_some_and(|handle| handle & ORDERED_HANDLE != 0)
    }

    pub fn undefined(source: Id) -> Self {
        Self::Indefinite { kind: Indefinite::Undefined, source: Some(source) }
    }

    pub fn poison(source: Id) -> Self {
        Self::Indefinite { kind: Indefinite::Poison, source: Some(source) }
    }

    /// `bits`, or else a cell that `inst` leaves undefined.
    pub fn or_undefined(bits: Option<u64>, inst: Id) -> Self {
        bits.map_or(Self::undefined(inst), Self::of)
    }

    /// The number that it holds. Of pointers, only a physical one is a number.
    #[inline]
    pub fn bits(self) -> Option<u64> {
        self.number().ok()
    }

    #[inline]
    pub fn number(self) -> Result<u64, Indefinite> {
        match self {
            Self::Bits { bits, .. } | Self::Pointer { space: Space::PHYSICAL, offset: bits, .. } => Ok(bits),
            Self::Indefinite { kind, .. } => Err(kind),
            Self::Pointer { .. } => Err(Indefinite::Undefined),
        }
    }

    #[inline]
    pub fn lane(self, scalar: Scalar) -> MaybeLane {
        self.number().map(|bits| Lane { scalar, bits })
    }

    #[inline]
    pub fn provenance(self) -> Provenance {
        if let Self::Bits { provenance, .. } = self { provenance } else { Provenance::NONE }
    }

    /// The same cell, known to depend on something of the provenance `other` too.
    #[must_use]
    pub fn depending_on(mut self, other: Provenance) -> Self {
        if let Self::Bits { provenance, .. } = &mut self {
            *provenance = provenance.or(other);
        }
        self
    }

    /// The same cell after relaxed precision has had its way with it. Through a pointer, that is on each access.
    #[must_use]
    pub fn relaxed(mut self, scalar: Scalar) -> Self {
        match &mut self {
            Self::Bits { bits, provenance, .. } => {
                *provenance = provenance.with(Accuracy::of_relaxing(Lane { scalar, bits: *bits }));
            }
            Self::Pointer { qualifiers, .. } => *qualifiers |= Qualifiers::RELAXED,
            Self::Indefinite { .. } => {}
        }
        self
    }

    /// Whether it has no value although the module computed one, and did not just leave it unset.
    #[inline]
    pub fn is_unknown(self, module: &Module) -> bool {
        use Op::*;
        match self {
            Self::Indefinite { kind: Indefinite::Undefined, source } => !source.is_none_or(|source| {
                matches!(
                    module.op(source),
                    Undef | Variable | UntypedVariableKHR | VectorShuffle | EmitVertex | EmitStreamVertex
                )
            }),
            Self::Indefinite { kind: Indefinite::Poison, .. } => true,
            Self::Bits { .. } | Self::Pointer { .. } => false,
        }
    }

    /// The first of the least defined among `cells`, unless all are numbers.
    pub fn least_defined(cells: impl IntoIterator<Item = Self>) -> Option<Self> {
        let indefinite = cells.into_iter().filter(|cell| cell.bits().is_none());
        indefinite.min_by_key(|cell| std::cmp::Reverse(cell.number().err()))
    }
}

/// What a pointer points into.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Space(u16);

impl Space {
    /// The machine's cells.
    pub const CELLS: Self = Self(u16::MAX);
    /// The result of an index that is out of bounds or poison. Only using it is a fault.
    pub const NOWHERE: Self = Self(u16::MAX - 1);
    /// The result of an index that is undefined, and so may be in bounds or not.
    pub const ANYWHERE: Self = Self(u16::MAX - 2);
    /// The first resource of every program.
    pub const PHYSICAL: Self = Self(0);
    /// The second.
    pub const TEXELS: Self = Self(1);

    /// The bytes of a program's resource.
    pub fn of_resource(index: usize) -> Option<Self> {
        index.try_into().ok().filter(|&index| index < Self::ANYWHERE.0).map(Self)
    }

    /// Where an address or an index leads that is no number.
    pub fn of_indefinite(kind: Indefinite) -> Self {
        match kind {
            Indefinite::Undefined => Self::ANYWHERE,
            Indefinite::Poison => Self::NOWHERE,
        }
    }

    /// Whether nothing is known to lie there.
    pub fn is_lost(self) -> bool {
        self == Self::NOWHERE || self == Self::ANYWHERE
    }

    pub fn resource(self) -> usize {
        self.0.into()
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Pointer {
    pub space: Space,
    /// Of the pointee. It is part of the value since the layout of a matrix belongs to the member that holds it.
    pub layout: LayoutRef,
    /// Those of the variable, and of the members on the way to the pointee.
    pub qualifiers: Qualifiers,
    /// In cells or in bytes, as the space has it.
    pub offset: u64,
}

impl Pointer {
    pub fn new(space: Space, layout: LayoutRef, offset: u64) -> Self {
        Self { space, layout, qualifiers: Qualifiers::empty(), offset }
    }
}

impl From<Pointer> for Cell {
    fn from(Pointer { space, layout, qualifiers, offset }: Pointer) -> Self {
        Self::Pointer { space, layout, qualifiers, offset }
    }
}
