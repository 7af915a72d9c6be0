//! Explicit layout: where the parts of a type lie in bytes, and where Vulkan lets them lie.
//!
//! [`members`] and [`array_stride`] read what a module states. [`Rules`] is the arithmetic of the specification's
//! "Offset and Stride Assignment", and [`Layouts`] applies it to a module's types. What cannot be known is `None`: the
//! size of a Boolean, of an opaque type, of an array whose length is open or that has no stride. Sizes saturate.

#[cfg(test)]
mod tests;

use rustc_hash::FxHashMap;

use crate::base::{Id, limits};
use crate::ir::{Module, Type};
use crate::listing::Operands;
use crate::spec::{Decoration, Op, StorageClass};

/// The size of a pointer to physical storage.
pub const POINTER_BYTES: u64 = 8;
/// What extended alignment rounds up to, and what a vector may not straddle.
const SLOT_BYTES: u64 = 16;

/// The specification's three kinds of alignment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Alignment {
    /// That of the widest scalar.
    Scalar,
    /// A vector is aligned to two or four of its components.
    Base,
    /// Arrays, matrices and structs are also aligned to 16 bytes.
    Extended,
}

/// One way to lay out a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rules {
    pub alignment: Alignment,
    /// A member that is a vector needs only the alignment of its components, but may not straddle 16 bytes.
    pub is_relaxed: bool,
}

impl Rules {
    pub const STD140: Self = Self { alignment: Alignment::Extended, is_relaxed: false };
    pub const STD430: Self = Self { alignment: Alignment::Base, is_relaxed: false };
    pub const SCALAR: Self = Self { alignment: Alignment::Scalar, is_relaxed: false };

    #[must_use]
    pub const fn relaxed(self) -> Self {
        Self { is_relaxed: true, ..self }
    }

    /// The alignment of a vector of `lanes` components of `component` bytes each.
    pub fn vector_alignment(self, component: u64, lanes: u64) -> u64 {
        match self.alignment {
            Alignment::Scalar => component,
            Alignment::Base | Alignment::Extended => component * lanes.min(4).next_power_of_two(),
        }
    }

    /// The alignment of an array, a matrix or a struct whose most aligned part has `parts`.
    pub fn aggregate_alignment(self, parts: u64) -> u64 {
        match self.alignment {
            Alignment::Scalar | Alignment::Base => parts,
            Alignment::Extended => round_up(parts, SLOT_BYTES),
        }
    }
}

/// Which vectors of a matrix lie a stride apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Major {
    Column,
    Row,
}

/// A member of a struct, with what its decorations say.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Member {
    pub ty: Id,
    pub offset: Option<u64>,
    /// This and `major` are about the matrix that the member is, or is an array of.
    pub matrix_stride: Option<u64>,
    pub major: Option<Major>,
}

/// The distances between the neighbours in a matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MatrixSteps {
    pub to_next_row: u64,
    pub to_next_column: u64,
}

impl Member {
    /// A type without a member's decorations.
    pub fn of_type(ty: Id) -> Self {
        Self { ty, offset: None, matrix_stride: None, major: None }
    }

    /// An element of this member, which is an array. The layout of matrices carries over.
    #[must_use]
    pub fn element(self, ty: Id) -> Self {
        Self { ty, offset: None, ..self }
    }

    /// How its matrix is laid out, if a component has so many bytes.
    pub fn matrix_steps(self, component: u64) -> Option<MatrixSteps> {
        let stride = self.matrix_stride?;
        Some(match self.major {
            Some(Major::Row) => MatrixSteps { to_next_row: stride, to_next_column: component },
            Some(Major::Column) | None => MatrixSteps { to_next_row: component, to_next_column: stride },
        })
    }
}

/// The members of the struct type `ty`, in the order of their declaration. Another type has none.
pub fn members(module: &Module, ty: Id) -> Vec<Member> {
    let Type::Struct { members } = module.decode_type(ty) else { return Vec::new() };
    let mut members: Vec<Member> = members.ids().map(Member::of_type).collect();
    for found in module.decorations(ty) {
        let Some(member) = found.member.and_then(|index| members.get_mut(index as usize)) else { continue };
        match found.kind {
            Decoration::Offset => member.offset = Some(found.operands.number()),
            Decoration::OffsetIdEXT => member.offset = found.operands.ids().next().and_then(|id| constant(module, id)),
            Decoration::MatrixStride => member.matrix_stride = Some(found.operands.number()),
            Decoration::ColMajor => member.major = Some(Major::Column),
            Decoration::RowMajor => member.major = Some(Major::Row),
            _ => {}
        }
    }
    members
}

/// The stride of an array type, or of the array that a pointer type points into.
pub fn array_stride(module: &Module, ty: Id) -> Option<u64> {
    let by_id = || constant(module, module.decoration(ty, Decoration::ArrayStrideIdEXT)?.ids().next()?);
    module.decoration_word(ty, Decoration::ArrayStride).map(u64::from).or_else(by_id)
}

fn constant(module: &Module, id: Id) -> Option<u64> {
    module.index_value(id).map(u64::from)
}

/// The bytes from the start of the first of `count` elements to the end of the last.
pub fn array_size(element: u64, stride: u64, count: u64) -> u64 {
    count.checked_sub(1).map_or(0, |before| before.saturating_mul(stride).saturating_add(element))
}

pub fn round_up(offset: u64, alignment: u64) -> u64 {
    offset.checked_next_multiple_of(alignment.max(1)).unwrap_or(u64::MAX)
}

/// What sort of member something is, as far as the rules for placing it care.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Category {
    Scalar,
    Vector {
        component: u64,
    },
    /// An array, a matrix or a struct.
    Aggregate,
}

/// The room that a type takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extent {
    pub category: Category,
    pub alignment: u64,
    /// To the end of its last scalar, without padding.
    pub size: Option<u64>,
}

/// Why a member may not lie at an offset.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Misplaced {
    Unaligned { alignment: u64 },
    Straddles,
}

impl Extent {
    /// Whether a member of this extent may lie at `offset`, other members aside.
    pub fn check_offset(self, offset: u64, rules: Rules) -> Result<(), Misplaced> {
        let alignment = self.member_alignment(rules);
        if !offset.is_multiple_of(alignment) {
            Err(Misplaced::Unaligned { alignment })
        } else if self.straddles(offset, rules) {
            Err(Misplaced::Straddles)
        } else {
            Ok(())
        }
    }

    /// The lowest offset from `start` on at which a member of this extent may lie.
    pub fn first_offset(self, start: u64, rules: Rules) -> u64 {
        let offset = round_up(start, self.member_alignment(rules));
        if self.straddles(offset, rules) { round_up(offset, SLOT_BYTES) } else { offset }
    }

    /// The first byte that the next member may use, when this one lies at `offset`.
    pub fn free_after(self, offset: u64, rules: Rules) -> Option<u64> {
        let end = offset.saturating_add(self.size?);
        let is_padded = self.category == Category::Aggregate && rules.alignment != Alignment::Scalar;
        Some(if is_padded { round_up(end, self.alignment) } else { end })
    }

    fn member_alignment(self, rules: Rules) -> u64 {
        match self.category {
            Category::Vector { component } if rules.is_relaxed => component,
            _ => self.alignment,
        }
    }

    fn straddles(self, offset: u64, rules: Rules) -> bool {
        let applies = rules.is_relaxed && rules.alignment != Alignment::Scalar;
        match (self.category, self.size) {
            (Category::Vector { .. }, Some(size)) if applies => offset % SLOT_BYTES + size.min(SLOT_BYTES) > SLOT_BYTES,
            _ => false,
        }
    }
}

/// The vectors that a matrix is an array of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MatrixVectors {
    pub each: Extent,
    pub count: u64,
}

/// Measures the types of one module under one set of rules.
pub struct Layouts<'m> {
    module: &'m Module,
    rules: Rules,
    /// Each struct is measured once, however often others repeat it.
    structs: FxHashMap<Id, Option<Extent>>,
    opaque: FxHashMap<Id, Extent>,
    depth: u32,
}

impl<'m> Layouts<'m> {
    pub fn new(module: &'m Module, rules: Rules) -> Self {
        Self { module, rules, structs: FxHashMap::default(), opaque: FxHashMap::default(), depth: 0 }
    }

    /// Says how much room an opaque type takes, as a device does of its descriptors.
    pub fn set_opaque_extent(&mut self, ty: Id, extent: Extent) {
        self.opaque.insert(ty, extent);
    }

    /// The extent of `member`, by the offsets and strides that the module states.
    pub fn extent(&mut self, member: Member) -> Option<Extent> {
        // Arrays may stand between the structs, whose nesting alone the specification limits.
        if self.depth > 4 * limits::TYPE_DEPTH {
            return None;
        }
        self.depth += 1;
        let extent = self.measure(member);
        self.depth -= 1;
        extent
    }

    /// The array of vectors that `member` is, if it is a matrix that says which way it lies.
    pub fn matrix_vectors(&self, member: Member) -> Option<MatrixVectors> {
        let Type::Matrix { column, len: columns } = self.module.decode_type(member.ty) else { return None };
        let Type::Vector { element, len: rows } = self.module.decode_type(column) else { return None };
        let (count, lanes) = match member.major? {
            Major::Column => (columns, rows),
            Major::Row => (rows, columns),
        };
        Some(MatrixVectors { each: self.vector(element, Some(lanes))?, count: count.into() })
    }

    fn measure(&mut self, member: Member) -> Option<Extent> {
        let (module, ty) = (self.module, member.ty);
        match module.decode_type(ty) {
            Type::Int { .. } | Type::Float { .. } | Type::Pointer { .. } => {
                let size = self.scalar_size(ty)?;
                Some(Extent { category: Category::Scalar, alignment: size, size: Some(size) })
            }
            Type::Vector { element, len } => self.vector(element, Some(len)),
            Type::Other(Op::TypeVectorIdEXT) => {
                let mut operands = module.operands(ty).ids();
                self.vector(operands.next()?, module.index_value(operands.next()?))
            }
            Type::Matrix { .. } => {
                let vectors = self.matrix_vectors(member)?;
                Some(self.array(vectors.each, member.matrix_stride, Some(vectors.count)))
            }
            Type::Array { element, .. } | Type::RuntimeArray { element } => {
                let element = self.extent(member.element(element))?;
                Some(self.array(element, array_stride(module, ty), module.part_count(ty).map(u64::from)))
            }
            Type::Struct { .. } => {
                if let Some(&known) = self.structs.get(&ty) {
                    return known;
                }
                let extent = self.structure(ty);
                self.structs.insert(ty, extent);
                extent
            }
            Type::Other(_) => self.opaque.get(&ty).copied(),
            Type::Void | Type::Bool | Type::Function { .. } => None,
        }
    }

    fn scalar_size(&self, ty: Id) -> Option<u64> {
        match self.module.decode_type(ty) {
            Type::Int { width, .. } | Type::Float { width, .. } if width > 0 && width.is_multiple_of(8) => {
                Some(u64::from(width / 8))
            }
            Type::Pointer { class: StorageClass::PhysicalStorageBuffer, .. } => Some(POINTER_BYTES),
            _ => None,
        }
    }

    fn vector(&self, element: Id, lanes: Option<u32>) -> Option<Extent> {
        let (component, lanes) = (self.scalar_size(element)?, lanes.map(u64::from));
        let alignment = match self.rules.alignment {
            Alignment::Scalar => component,
            Alignment::Base | Alignment::Extended => self.rules.vector_alignment(component, lanes?),
        };
        Some(Extent { category: Category::Vector { component }, alignment, size: lanes.map(|lanes| component * lanes) })
    }

    fn array(&self, element: Extent, stride: Option<u64>, count: Option<u64>) -> Extent {
        let size = || Some(array_size(element.size?, stride?, count?));
        let alignment = self.rules.aggregate_alignment(element.alignment);
        Extent { category: Category::Aggregate, alignment, size: size() }
    }

    fn structure(&mut self, ty: Id) -> Option<Extent> {
        let (mut alignment, mut size) = (1, Some(0));
        for member in members(self.module, ty) {
            let extent = self.extent(member)?;
            let end = member.offset.zip(extent.size).map(|(offset, size)| offset.saturating_add(size));
            alignment = alignment.max(extent.alignment);
            size = size.zip(end).map(|(size, end)| end.max(size));
        }
        Some(Extent { category: Category::Aggregate, alignment: self.rules.aggregate_alignment(alignment), size })
    }
}
