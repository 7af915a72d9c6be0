//! Where the parts of a type lie, in cells and in bytes.

use smallvec::{SmallVec, smallvec};

use super::stop::Flow;
use crate::base::{Id, Table, handle, limits};
use crate::eval::{FloatFormat, Scalar, Shape};
use crate::ir::{Module, Type};
use crate::meaning::layout::{self, Member};
use crate::spec::Op;

handle! {
    /// A type with one layout. A matrix type has a view for each member that lays it out.
    pub View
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
            Self::Pointer | Self::Opaque => Scalar::Int { width: 64 },
        }
    }

    pub fn bytes(self) -> u64 {
        if self == Self::Number(Scalar::Bool) { 4 } else { self.scalar().width().div_ceil(8).into() }
    }
}

/// A member, element or column, with its offset in both units.
#[derive(Clone, Copy, Debug)]
pub struct Part {
    pub view: View,
    pub cell: u64,
    pub byte: u64,
}

#[derive(Clone, Debug)]
pub enum Form {
    Leaf(Leaf),
    /// A vector, a matrix or an array. A runtime array has no length.
    Sequence {
        element: View,
        len: Option<u64>,
        stride: u64,
    },
    Struct(Vec<Part>),
}

#[derive(Clone, Debug)]
pub struct Layout {
    pub form: Form,
    /// Saturates, so that a type may be larger than any value of it can be.
    pub cells: u64,
    pub bytes: u64,
    /// For what `eval` computes with. A pointer is its address.
    pub shape: Option<Shape>,
    depth: u32,
}

pub struct Types {
    views: Table<View, Layout>,
    declared: Table<Id, Option<View>>,
    /// Stands for `OpTypeVoid`, and for the pointee of an untyped pointer.
    pub empty: View,
    /// Stands for a type that is used before it is declared, which only a pointer may be.
    pointer: View,
}

impl std::ops::Index<View> for Types {
    type Output = Layout;

    #[inline]
    fn index(&self, view: View) -> &Layout {
        &self.views[view]
    }
}

impl Types {
    pub fn new(module: &Module) -> Self {
        let mut views = Table::with_capacity(32);
        let empty = views.push(Layout { form: Form::Struct(Vec::new()), cells: 0, bytes: 0, shape: None, depth: 0 });
        let pointer = views.push(leaf_layout(Leaf::Pointer));
        Self { views, declared: Table::filled(module.id_count(), None), empty, pointer }
    }

    #[inline]
    pub fn of(&self, ty: Id) -> View {
        self.declared[ty].unwrap_or(self.pointer)
    }

    /// Lays out the type `ty`. `length` is the value of an array's or a long vector's length, if it has one.
    pub fn declare(&mut self, module: &Module, ty: Id, length: Option<u64>) {
        let stride = layout::array_stride(module, ty);
        let view = match module.decode_type(ty) {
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
            Type::Struct { .. } => self.structure(&layout::members(module, ty)),
            Type::Other(Op::TypeVectorIdEXT) => {
                self.numeric(self.of(module.arg(ty, 0)), length.and_then(|len| len.try_into().ok()).unwrap_or(u32::MAX))
            }
            Type::Other(_) => self.scalar(None),
        };
        if self[view].depth > limits::TYPE_DEPTH + 2 {
            self.views[view].cells = u64::MAX;
        }
        self.declared[ty] = Some(view);
    }

    fn scalar(&mut self, scalar: Option<Scalar>) -> View {
        self.views.push(leaf_layout(scalar.map_or(Leaf::Opaque, Leaf::Number)))
    }

    fn numeric(&mut self, element: View, len: u32) -> View {
        let view = self.sequence(element, Some(len.into()), None);
        let grow =
            |shape: Shape| if shape.rows == 1 { Shape { rows: len, ..shape } } else { Shape { columns: len, ..shape } };
        self.views[view].shape = self[element].shape.filter(|shape| shape.columns == 1 && len > 0).map(grow);
        view
    }

    fn sequence(&mut self, element: View, len: Option<u64>, stride: Option<u64>) -> View {
        let (stride, count) = (stride.unwrap_or(self[element].bytes), len.unwrap_or(0));
        self.views.push(Layout {
            form: Form::Sequence { element, len, stride },
            cells: self[element].cells.saturating_mul(count),
            bytes: stride.saturating_mul(count),
            shape: None,
            depth: self[element].depth + 1,
        })
    }

    /// A member without an offset follows the one before it directly.
    fn structure(&mut self, members: &[Member]) -> View {
        let (mut parts, mut cells, mut bytes, mut depth) = (Vec::with_capacity(members.len()), 0u64, 0u64, 0);
        for &member in members {
            let view = self.member_view(member);
            let byte = member.offset.unwrap_or(bytes);
            parts.push(Part { view, cell: cells, byte });
            cells = cells.saturating_add(self[view].cells);
            bytes = bytes.max(byte.saturating_add(self[view].bytes));
            depth = depth.max(self[view].depth + 1);
        }
        self.views.push(Layout { form: Form::Struct(parts), cells, bytes, shape: None, depth })
    }

    /// The arrays around the first type in `view` that is none, outermost first, and that type.
    fn unwrap_arrays(&self, mut view: View) -> (SmallVec<[Dimension; 2]>, View) {
        let mut arrays = SmallVec::new();
        while let Layout { form: Form::Sequence { element, len, stride }, shape: None, .. } = self[view]
            && arrays.len() < limits::TYPE_DEPTH as usize
        {
            arrays.push((len, stride));
            view = element;
        }
        (arrays, view)
    }

    /// The view of a member's type, with the layout that the member gives its matrices.
    fn member_view(&mut self, member: Member) -> View {
        let declared = self.of(member.ty);
        let (arrays, matrix) = self.unwrap_arrays(declared);
        let Some(shape) = self[matrix].shape.filter(|shape| shape.columns > 1) else { return declared };
        let Some(steps) = member.matrix_steps(Leaf::Number(shape.scalar).bytes()) else { return declared };
        let number = self.scalar(Some(shape.scalar));
        let column = self.sequence(number, Some(shape.rows.into()), Some(steps.to_next_row));
        let matrix = self.sequence(column, Some(shape.columns.into()), Some(steps.to_next_column));
        arrays.into_iter().rev().fold(matrix, |element, (len, stride)| self.sequence(element, len, Some(stride)))
    }

    /// The view of a descriptor or an array of them, in which each lies `stride` bytes after the one before.
    pub fn descriptors(&mut self, view: View, stride: u64) -> View {
        let (arrays, block) = self.unwrap_arrays(view);
        if !matches!(self[block].form, Form::Struct(_)) {
            return view;
        }
        let wrap = |(element, stride): (View, u64), (len, _): Dimension| {
            (self.sequence(element, len, Some(stride)), stride.saturating_mul(len.unwrap_or(1)))
        };
        arrays.into_iter().rev().fold((block, stride), wrap).0
    }

    /// Part `index` of a composite, if it has so many.
    #[inline]
    pub fn part(&self, view: View, index: u64) -> Option<Part> {
        match &self[view].form {
            Form::Leaf(_) => None,
            &Form::Sequence { element, len, stride } => len.is_none_or(|len| index < len).then(|| Part {
                view: element,
                cell: self[element].cells.saturating_mul(index),
                byte: stride.saturating_mul(index),
            }),
            Form::Struct(parts) => parts.get(usize::try_from(index).ok()?).copied(),
        }
    }

    /// Visits the leaves in the order of their cells, each with its offset in bytes. The caller bounds their number.
    pub fn for_each_leaf(&self, view: View, mut visit: impl FnMut(Leaf, u64) -> Flow) -> Flow {
        let mut stack: SmallVec<[(View, u64, u64); 4]> = smallvec![(view, 0, 0)];
        while let Some((view, byte, next)) = stack.pop() {
            if let Form::Leaf(leaf) = self[view].form {
                visit(leaf, byte)?;
            } else if let Some(part) = self.part(view, next).filter(|part| part.cell < self[view].cells) {
                stack.extend([(view, byte, next + 1), (part.view, byte.wrapping_add(part.byte), 0)]);
            }
        }
        Ok(())
    }
}

/// An array's length and stride.
type Dimension = (Option<u64>, u64);

fn leaf_layout(leaf: Leaf) -> Layout {
    let shape = (leaf != Leaf::Opaque).then(|| Shape::scalar(leaf.scalar()));
    Layout { form: Form::Leaf(leaf), cells: 1, bytes: leaf.bytes(), shape, depth: 0 }
}
