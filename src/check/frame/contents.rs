//! What a type is or has among its parts, without following pointers.

use std::ops::BitOr;

use super::features::Features;
use crate::base::Id;
use crate::ir::{Module, Type};
use crate::listing::Operands;
use crate::spec::{Capability, Decoration, FPEncoding, Op, StorageClass};

#[derive(Clone, Copy, Debug, Default)]
pub struct Contents(u32);

impl Contents {
    pub const NONE: Self = Self(0);
    pub const BOOL: Self = Self(1);
    pub const INT8: Self = Self(1 << 1);
    pub const INT16: Self = Self(1 << 2);
    /// An IEEE 754 float of 16 bits.
    pub const FLOAT16: Self = Self(1 << 3);
    pub const BFLOAT16: Self = Self(1 << 4);
    /// A float of 8 bits or fewer.
    pub const FLOAT8: Self = Self(1 << 5);
    /// An 8- or 16-bit number that the module may store but not compute with.
    pub const STORAGE_ONLY: Self = Self(1 << 6);
    /// An integer or a 64-bit float, which cannot be interpolated.
    pub const DISCRETE: Self = Self(1 << 7);
    pub const RUNTIME_ARRAY: Self = Self(1 << 8);
    /// An image, a sampler or an acceleration structure.
    pub const OPAQUE: Self = Self(1 << 9);
    /// A pointer of any storage class but `PhysicalStorageBuffer`.
    pub const LOGICAL_POINTER: Self = Self(1 << 10);
    pub const PHYSICAL_POINTER: Self = Self(1 << 11);
    /// A cooperative matrix.
    pub const COOPERATIVE: Self = Self(1 << 12);
    pub const MATRIX: Self = Self(1 << 13);
    /// A struct with the decoration `Block` or `BufferBlock`.
    pub const BLOCK: Self = Self(1 << 14);
    /// An offset, a stride or the order of a matrix.
    pub const LAYOUT: Self = Self(1 << 15);
    /// A float of fewer than 8 bits.
    pub const SUB_BYTE_FLOAT: Self = Self(1 << 16);
    /// A pointer into `StorageBuffer`, `Workgroup` and other logical memory.
    pub const BUFFER_POINTER: Self = Self(1 << 17);
    pub const WORKGROUP_POINTER: Self = Self(1 << 18);
    pub const OTHER_POINTER: Self = Self(1 << 19);
    /// An array of blocks.
    pub const BLOCK_ARRAY: Self = Self(1 << 20);
    /// An `OpTypeVectorIdEXT`.
    pub const ID_VECTOR: Self = Self(1 << 21);
    /// A type that has no `OpConstantNull`.
    pub const NO_NULL: Self = Self(1 << 22);
    /// An image or a sampler.
    pub const TEXTURE: Self = Self(1 << 23);
    pub const SAMPLED_IMAGE: Self = Self(1 << 24);
    /// What a descriptor heap holds: an image, a sampler, a buffer, a tensor or an acceleration structure.
    pub const DESCRIPTOR: Self = Self(1 << 25);
    /// A vector of more than four components.
    pub const LONG_VECTOR: Self = Self(1 << 26);
    /// A member with the decoration `Invariant`.
    pub const INVARIANT: Self = Self(1 << 27);
    /// An array or a vector whose length is a specialization constant.
    pub const OPEN_LENGTH: Self = Self(1 << 28);

    // These are said of a struct itself, and do not pass to what contains it.
    pub const IS_BUFFER_BLOCK: Self = Self(1 << 29);
    pub const IS_BLOCK: Self = Self(1 << 30);
    pub const HAS_BUILT_INS: Self = Self(1 << 31);

    #[inline]
    pub fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// The contents of `ty`, given those of the types before it.
    pub fn of(module: &Module, features: &Features, ty: Id, of_part: impl Fn(Id) -> Self) -> Self {
        let storage_only = |arithmetic| {
            if features.has(Capability::Shader) && !features.has(arithmetic) { Self::STORAGE_ONLY } else { Self::NONE }
        };
        let inherited = |part| Self(of_part(part).0 & (Self::IS_BUFFER_BLOCK.0 - 1));
        let element = || inherited(module.arg(ty, 0));
        let declared = match module.decode_type(ty) {
            Type::Bool => Self::BOOL,
            Type::Int { width: 8, .. } => Self::INT8 | Self::DISCRETE | storage_only(Capability::Int8),
            Type::Int { width: 16, .. } => Self::INT16 | Self::DISCRETE | storage_only(Capability::Int16),
            Type::Int { .. } | Type::Float { width: 64, .. } => Self::DISCRETE,
            Type::Float { width: 16, encoding: None } => Self::FLOAT16 | storage_only(Capability::Float16),
            Type::Float { encoding: Some(FPEncoding::BFloat16KHR), .. } => Self::BFLOAT16,
            Type::Float { width: 8, .. } => Self::FLOAT8,
            Type::Float { width: ..8, .. } => Self::FLOAT8 | Self::SUB_BYTE_FLOAT,
            Type::Vector { len: 5.., .. } => element() | Self::LONG_VECTOR,
            Type::Vector { .. } => element(),
            Type::Array { len, .. } if module.op(len).is_spec_constant() => element() | Self::OPEN_LENGTH,
            Type::Array { .. } => element(),
            Type::Other(Op::TypeVectorIdEXT) => match module.index_value(module.arg(ty, 1)) {
                Some(..=4) => element(),
                Some(_) => element() | Self::LONG_VECTOR,
                None => element() | Self::OPEN_LENGTH,
            },
            Type::Matrix { .. } => element() | Self::MATRIX,
            Type::RuntimeArray { .. } => element() | Self::RUNTIME_ARRAY,
            Type::Struct { members } => members.ids().map(inherited).fold(Self::NONE, Self::bitor),
            Type::Pointer { class: StorageClass::PhysicalStorageBuffer, .. } => Self::PHYSICAL_POINTER,
            Type::Pointer { class: StorageClass::StorageBuffer, .. } => Self::LOGICAL_POINTER | Self::BUFFER_POINTER,
            Type::Pointer { class: StorageClass::Workgroup, .. } => Self::LOGICAL_POINTER | Self::WORKGROUP_POINTER,
            Type::Pointer { .. } => Self::LOGICAL_POINTER | Self::OTHER_POINTER,
            Type::Other(Op::TypeImage | Op::TypeSampler) => Self::OPAQUE | Self::TEXTURE | Self::DESCRIPTOR,
            Type::Other(Op::TypeSampledImage) => Self::OPAQUE | Self::SAMPLED_IMAGE,
            Type::Other(Op::TypeAccelerationStructureKHR) => Self::OPAQUE | Self::DESCRIPTOR,
            Type::Other(Op::TypeBufferEXT | Op::TypeTensorARM) => Self::DESCRIPTOR,
            Type::Other(Op::TypeCooperativeMatrixKHR | Op::TypeCooperativeMatrixNV) => Self::COOPERATIVE,
            _ => Self::NONE,
        };
        let by_opcode = match module.op(ty) {
            Op::TypeArray if of_part(module.arg(ty, 0)).intersects(Self::IS_BLOCK) => Self::BLOCK_ARRAY,
            Op::TypeRuntimeArray if of_part(module.arg(ty, 0)).intersects(Self::IS_BLOCK) => {
                Self::BLOCK_ARRAY | Self::NO_NULL
            }
            Op::TypeVectorIdEXT => Self::ID_VECTOR,
            _ if has_null(module, ty) => Self::NONE,
            _ => Self::NO_NULL,
        };
        module.decorations(ty).fold(declared | by_opcode, |all, found| match found.kind {
            Decoration::Block => all | Self::BLOCK | Self::IS_BLOCK,
            Decoration::BufferBlock => all | Self::BLOCK | Self::IS_BLOCK | Self::IS_BUFFER_BLOCK,
            Decoration::Invariant => all | Self::INVARIANT,
            Decoration::BuiltIn if found.member.is_some() => all | Self::HAS_BUILT_INS,
            Decoration::ArrayStride if matches!(module.decode_type(ty), Type::Pointer { .. }) => all,
            Decoration::ArrayStride | Decoration::ArrayStrideIdEXT | Decoration::Offset | Decoration::OffsetIdEXT => {
                all | Self::LAYOUT
            }
            Decoration::MatrixStride | Decoration::RowMajor | Decoration::ColMajor => all | Self::LAYOUT,
            _ => all,
        })
    }
}

/// Whether `ty` has a null value, if its parts do.
fn has_null(module: &Module, ty: Id) -> bool {
    use Op::*;
    match module.op(ty) {
        TypePointer | TypeUntypedPointerKHR => module.word(ty, 0) != StorageClass::PhysicalStorageBuffer.word(),
        // Only one with a shape.
        TypeTensorARM => module.operands(ty).len() == 3,
        TypeBool | TypeInt | TypeFloat | TypeVector | TypeMatrix | TypeArray | TypeStruct => true,
        TypeEvent | TypeDeviceEvent | TypeReserveId | TypeQueue => true,
        TypeCooperativeMatrixKHR | TypeCooperativeMatrixNV => true,
        _ => false,
    }
}

impl BitOr for Contents {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}
