//! Where the parts of a type lie, in cells and in bytes.

use smallvec::{SmallVec, smallvec};

use super::qualifiers::Qualifiers;
use super::stop::Result;
use crate::base::{Id, Table, handle, limits};
use crate::eval::{FloatFormat, Scalar, Shape};
use crate::ir::{Module, Type};
use crate::meaning::layout::{Member, POINTER_BYTES, array_stride, members};
use crate::spec::Op;

handle! {
    /// A type with one layout. A matrix type has one for each member that lays it out.
    pub LayoutRef
}

/// What takes one cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Leaf {
    Number(Scalar),
    Pointer,
    /// An image, a ray query or anything else without parts that we model.
    Opaque,
}

impl Leaf {
    pub fn scalar(self) -> Scalar {
        match self {
            Self::Number(scalar) => scalar,
            Self::Pointer | Self::Opaque => Scalar::Int { width: 8 * POINTER_BYTES as u32 },
        }
    }

    pub fn bytes(self) -> u64 {
        if self == Self::Number(Scalar::Bool) { 4 } else { self.scalar().width().div_ceil(8).into() }
    }
}

/// A member, element or column, with its offset in both units.
#[derive(Clone, Copy, Debug)]
pub struct Part {
    pub layout: LayoutRef,
    pub cell: u64,
    pub byte: u64,
    pub qualifiers: Qualifiers,
}

/// A leaf within a type.
#[derive(Clone, Copy)]
pub struct LeafAt {
    pub leaf: Leaf,
    pub byte: u64,
    /// Those of the members on the way to it.
    pub qualifiers: Qualifiers,
}

#[derive(Clone, Debug)]
pub enum Form {
    Leaf(Leaf),
    /// A vector, a matrix or an array. A runtime array has no length.
    Sequence {
        element: LayoutRef,
        len: Option<u64>,
        stride: u64,
    },
    Struct(Vec<Part>),
}

/// The size of a cooperative matrix, and of the subgroup that holds it.
#[derive(Clone, Copy, Debug)]
pub struct Tile {
    pub rows: u64,
    pub columns: u64,
    pub lanes: u64,
}

impl Tile {
    /// How many elements each lane holds.
    pub fn share(self) -> u64 {
        self.rows.saturating_mul(self.columns).div_ceil(self.lanes)
    }
}

#[derive(Clone, Debug)]
pub struct Layout {
    pub form: Form,
    /// Saturates, so that a type may be larger than any value of it can be.
    pub cells: u64,
    pub bytes: u64,
    /// For what `eval` computes with. A pointer is its address.
    pub shape: Option<Shape>,
    /// Those of its members, at any depth.
    pub qualifiers: Qualifiers,
    pub tile: Option<Tile>,
    depth: u32,
}

impl Layout {
    fn new(form: Form) -> Self {
        Self { form, cells: 0, bytes: 0, shape: None, qualifiers: Qualifiers::empty(), tile: None, depth: 0 }
    }

    fn of_leaf(leaf: Leaf) -> Self {
        let shape = (leaf != Leaf::Opaque).then(|| Shape::scalar(leaf.scalar()));
        Self { cells: 1, bytes: leaf.bytes(), shape, ..Self::new(Form::Leaf(leaf)) }
    }
}

pub struct Types {
    layouts: Table<LayoutRef, Layout>,
    declared: Table<Id, Option<LayoutRef>>,
    /// Stands for `OpTypeVoid`, and for the pointee of an untyped pointer.
    pub empty: LayoutRef,
    /// Stands for a type that is used before it is declared, which only a pointer may be.
    pointer: LayoutRef,
}

impl std::ops::Index<LayoutRef> for Types {
    type Output = Layout;

    #[inline]
    fn index(&self, layout: LayoutRef) -> &Layout {
        &self.layouts[layout]
    }
}

impl Types {
    pub fn new(module: &Module) -> Self {
        let mut layouts = Table::with_capacity(32);
        let empty = layouts.push(Layout::new(Form::Struct(Vec::new())));
        let pointer = layouts.push(Layout::of_leaf(Leaf::Pointer));
        Self { layouts, declared: Table::filled(module.id_count(), None), empty, pointer }
    }

    #[inline]
    pub fn of(&self, ty: Id) -> LayoutRef {
        self.declared[ty].unwrap_or(self.pointer)
    }

    /// Lays out the type `ty`. `length` is that of an array, a long vector or a tensor layout, if it has one.
    pub fn declare(&mut self, module: &Module, ty: Id, length: Option<u64>) {
        let stride = array_stride(module, ty);
        let layout = match module.decode_type(ty) {
            Type::Void | Type::Function { .. } => self.empty,
            Type::Pointer { .. } => self.pointer,
            Type::Bool => self.scalar(Some(Scalar::Bool)),
            Type::Int { width, .. } => self.scalar(Scalar::int(width)),
            Type::Float { width, encoding } => {
                self.scalar(FloatFormat::new(width, encoding.map(u32::from)).map(Scalar::Float))
            }
            Type::Vector { element, len } | Type::Matrix { column: element, len } => {
                self.numeric(self.of(element), len)
            }
            Type::Array { element, .. } => self.sequence(self.of(element), length.or(Some(u64::MAX)), stride),
            Type::RuntimeArray { element } => self.sequence(self.of(element), None, stride),
            Type::Struct { .. } => self.structure(module, ty),
            Type::Other(Op::TypeVectorIdEXT) => {
                let component = module.part_type(ty, 0).map_or(self.empty, |component| self.of(component));
                self.numeric(component, length.and_then(|len| len.try_into().ok()).unwrap_or(u32::MAX))
            }
            Type::Other(Op::TypeTensorLayoutNV) if length.is_some() => {
                let word = self.scalar(Some(Scalar::INT));
                self.sequence(word, length, None)
            }
            Type::Other(_) => self.scalar(None),
        };
        if self[layout].depth > limits::TYPE_DEPTH + 2 {
            self.layouts[layout].cells = u64::MAX;
        }
        self.declared[ty] = Some(layout);
    }

    /// Lays out the cooperative matrix type `ty` as the vector that one lane holds of it.
    pub fn declare_matrix(&mut self, ty: Id, component: Id, tile: Tile) {
        let layout = self.numeric(self.of(component), tile.share().try_into().unwrap_or(u32::MAX));
        self.layouts[layout].tile = Some(tile);
        self.declared[ty] = Some(layout);
    }

    fn scalar(&mut self, scalar: Option<Scalar>) -> LayoutRef {
        self.layouts.push(Layout::of_leaf(scalar.map_or(Leaf::Opaque, Leaf::Number)))
    }

    fn numeric(&mut self, element: LayoutRef, len: u32) -> LayoutRef {
        let layout = self.sequence(element, Some(len.into()), None);
        let grow =
            |shape: Shape| if shape.rows == 1 { Shape { rows: len, ..shape } } else { Shape { columns: len, ..shape } };
        self.layouts[layout].shape = self[element].shape.filter(|shape| shape.columns == 1 && len > 0).map(grow);
        layout
    }

    fn sequence(&mut self, element: LayoutRef, len: Option<u64>, stride: Option<u64>) -> LayoutRef {
        let (stride, count) = (stride.unwrap_or(self[element].bytes), len.unwrap_or(0));
        self.layouts.push(Layout {
            form: Form::Sequence { element, len, stride },
            cells: self[element].cells.saturating_mul(count),
            bytes: stride.saturating_mul(count),
            shape: None,
            qualifiers: self[element].qualifiers,
            tile: None,
            depth: self[element].depth + 1,
        })
    }

    /// A member without an offset follows the one before it directly.
    fn structure(&mut self, module: &Module, ty: Id) -> LayoutRef {
        let members = members(module, ty);
        let mut qualified = vec![Qualifiers::empty(); members.len()];
        for found in module.decorations(ty) {
            if let Some(qualifiers) = found.member.and_then(|member| qualified.get_mut(member as usize)) {
                *qualifiers |= Qualifiers::of(found.kind);
            }
        }
        let (mut whole, mut parts) = (Layout::new(Form::Struct(Vec::new())), Vec::with_capacity(members.len()));
        for (member, qualifiers) in members.into_iter().zip(qualified) {
            let (layout, byte) = (self.member_layout(member), member.offset.unwrap_or(whole.bytes));
            parts.push(Part { layout, cell: whole.cells, byte, qualifiers });
            whole.cells = whole.cells.saturating_add(self[layout].cells);
            whole.bytes = whole.bytes.max(byte.saturating_add(self[layout].bytes));
            whole.qualifiers |= qualifiers | self[layout].qualifiers;
            whole.depth = whole.depth.max(self[layout].depth + 1);
        }
        self.layouts.push(Layout { form: Form::Struct(parts), ..whole })
    }

    /// The arrays around the first type in `layout` that is none, outermost first, and that type.
    fn unwrap_arrays(&self, mut layout: LayoutRef) -> (SmallVec<[Dimension; 2]>, LayoutRef) {
        let mut arrays = SmallVec::new();
        while let Layout { form: Form::Sequence { element, len, stride }, shape: None, .. } = self[layout]
            && arrays.len() < limits::TYPE_DEPTH as usize
        {
            arrays.push((len, stride));
            layout = element;
        }
        (arrays, layout)
    }

    /// A member's type, with its matrices laid out as the member says.
    fn member_layout(&mut self, member: Member) -> LayoutRef {
        let declared = self.of(member.ty);
        let (arrays, matrix) = self.unwrap_arrays(declared);
        let Some(shape) = self[matrix].shape.filter(|shape| shape.columns > 1) else { return declared };
        let Some(steps) = member.matrix_steps(Leaf::Number(shape.scalar).bytes()) else { return declared };
        let number = self.scalar(Some(shape.scalar));
        let column = self.sequence(number, Some(shape.rows.into()), Some(steps.to_next_row));
        let matrix = self.sequence(column, Some(shape.columns.into()), Some(steps.to_next_column));
        arrays.into_iter().rev().fold(matrix, |element, (len, stride)| self.sequence(element, len, Some(stride)))
    }

    /// The layout of a descriptor or an array of them, in which each lies `stride` bytes after the one before.
    pub fn descriptors(&mut self, layout: LayoutRef, stride: u64) -> LayoutRef {
        let (arrays, block) = self.unwrap_arrays(layout);
        if !matches!(self[block].form, Form::Struct(_)) {
            return layout;
        }
        let wrap = |(element, stride): (LayoutRef, u64), (len, _): Dimension| {
            (self.sequence(element, len, Some(stride)), stride.saturating_mul(len.unwrap_or(1)))
        };
        arrays.into_iter().rev().fold((block, stride), wrap).0
    }

    /// Part `index` of a composite, if it has so many.
    #[inline]
    pub fn part(&self, layout: LayoutRef, index: u64) -> Option<Part> {
        match &self[layout].form {
            Form::Leaf(_) => None,
            &Form::Sequence { element, len, stride } => len.is_none_or(|len| index < len).then(|| Part {
                layout: element,
                cell: self[element].cells.saturating_mul(index),
                byte: stride.saturating_mul(index),
                qualifiers: Qualifiers::empty(),
            }),
            Form::Struct(parts) => parts.get(usize::try_from(index).ok()?).copied(),
        }
    }

    /// Visits the leaves in the order of their cells. The caller bounds their number.
    pub fn for_each_leaf(&self, layout: LayoutRef, mut visit: impl FnMut(LeafAt) -> Result) -> Result {
        // Each composite that is open, with the index of its next part.
        let whole = Part { layout, cell: 0, byte: 0, qualifiers: Qualifiers::empty() };
        let mut stack: SmallVec<[(Part, u64); 4]> = smallvec![(whole, 0)];
        while let Some((outer @ Part { layout, byte, qualifiers, .. }, next)) = stack.pop() {
            if let Form::Leaf(leaf) = self[layout].form {
                visit(LeafAt { leaf, byte, qualifiers })?;
            } else if let Some(part) = self.part(layout, next).filter(|part| part.cell < self[layout].cells) {
                let inner =
                    Part { byte: byte.wrapping_add(part.byte), qualifiers: qualifiers | part.qualifiers, ..part };
                stack.extend([(outer, next + 1), (inner, 0)]);
            }
        }
        Ok(())
    }
}

/// An array's length and stride.
type Dimension = (Option<u64>, u64);
