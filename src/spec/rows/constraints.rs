//! The constants that an operand may not be, although a computed value may equal them on a path that is not taken.

use crate::spec::{Capability, MemorySemantics, RayFlags, StorageClass};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Constraint {
    /// An index into a logical pointer is not negative.
    Index,
    /// Under logical addressing, the pointer of a load or a store is not an undefined one.
    Pointer,
    /// A number of bytes is positive, and in a shader a multiple of [`StorageClass::copy_unit`].
    CopySize,
    /// At most what the execution mode `OutputVertices` says.
    MeshVertexCount,
    /// At most what the execution mode `OutputPrimitivesEXT` says.
    MeshPrimitiveCount,
    /// No two flags that contradict each other, and none without its capability.
    RayFlags,
    /// One of the scopes.
    Scope,
    /// The scope `Subgroup`.
    SubgroupScope,
    /// The scope `Subgroup` or `Workgroup`.
    GroupScope,
    /// At most one ordering, and no bit without its capability.
    Semantics,
    /// Semantics that do not release.
    LoadSemantics,
    /// Semantics that do not acquire.
    StoreSemantics,
    /// Semantics that do not release, and are no stronger than those of the operand before.
    UnequalSemantics,
}

impl RayFlags {
    pub(crate) fn is_consistent(self) -> bool {
        let exclusive = [
            Self::OPAQUE_KHR | Self::NO_OPAQUE_KHR | Self::CULL_OPAQUE_KHR | Self::CULL_NO_OPAQUE_KHR,
            Self::SKIP_TRIANGLES_KHR | Self::CULL_BACK_FACING_TRIANGLES_KHR | Self::CULL_FRONT_FACING_TRIANGLES_KHR,
            Self::SKIP_TRIANGLES_KHR | Self::SKIP_AAB_BS_KHR,
        ];
        exclusive.into_iter().all(|group| (self.0 & group.0).count_ones() <= 1)
    }
}

impl MemorySemantics {
    const ORDERS: Self =
        Self(Self::ACQUIRE.0 | Self::RELEASE.0 | Self::ACQUIRE_RELEASE.0 | Self::SEQUENTIALLY_CONSISTENT.0);

    pub(crate) fn acquires(self) -> bool {
        self.intersects(Self::ACQUIRE | Self::ACQUIRE_RELEASE)
    }

    pub(crate) fn releases(self) -> bool {
        self.intersects(Self::RELEASE | Self::ACQUIRE_RELEASE)
    }

    /// Relaxed is weaker than acquiring or releasing, and that than sequential consistency.
    pub(crate) fn is_stronger_than(self, other: Self) -> bool {
        let strength =
            |bits: Self| (bits.intersects(Self::SEQUENTIALLY_CONSISTENT), bits.acquires() || bits.releases());
        strength(self) > strength(other)
    }

    pub(crate) fn has_one_order_at_most(self) -> bool {
        (self.0 & Self::ORDERS.0).count_ones() <= 1
    }

    pub(crate) fn suits_kernels(self) -> bool {
        let memories =
            Self::SUBGROUP_MEMORY | Self::WORKGROUP_MEMORY | Self::CROSS_WORKGROUP_MEMORY | Self::IMAGE_MEMORY;
        self.0 & !(Self::ORDERS | memories).0 == 0 && self.has_one_order_at_most()
    }
}

impl StorageClass {
    /// The fewest bytes that a shader can copy between this memory and `other`, given which capabilities it `has`.
    pub(crate) fn copy_unit(self, other: Self, has: impl Fn(Capability) -> bool) -> u64 {
        self.access_unit(&has).max(other.access_unit(&has))
    }

    fn access_unit(self, has: impl Fn(Capability) -> bool) -> u64 {
        use Capability::*;
        let (for_8_bits, for_16_bits) = match self {
            Self::StorageBuffer => (StorageBuffer8BitAccess, StorageBuffer16BitAccess),
            Self::Uniform => (UniformAndStorageBuffer8BitAccess, UniformAndStorageBuffer16BitAccess),
            Self::PushConstant => (StoragePushConstant8, StoragePushConstant16),
            Self::Input | Self::Output => (Int8, StorageInputOutput16),
            Self::Workgroup => {
                (WorkgroupMemoryExplicitLayout8BitAccessKHR, WorkgroupMemoryExplicitLayout16BitAccessKHR)
            }
            _ => (Int8, Int16),
        };
        match (has(Int8) || has(for_8_bits), has(Int16) || has(for_16_bits)) {
            (true, _) => 1,
            (false, true) => 2,
            (false, false) => 4,
        }
    }
}
