//! The constants that an operand may not be, although a computed value may equal them on a path that is not taken.

use crate::spec::{MemorySemantics, RayFlags};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Constraint {
    /// An index into a logical pointer is not negative.
    Index,
    /// A number of bytes is neither zero nor negative.
    CopySize,
    /// At most what the execution mode `OutputVertices` says.
    MeshVertexCount,
    /// At most what the execution mode `OutputPrimitivesEXT` says.
    MeshPrimitiveCount,
    /// No two flags that contradict each other, and none without its capability.
    RayFlags,
    /// One of the scopes.
    Scope,
    /// At most one ordering, and no bit without its capability.
    Semantics,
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
    pub(crate) fn suits_kernels(self) -> bool {
        let memories =
            Self::SUBGROUP_MEMORY | Self::WORKGROUP_MEMORY | Self::CROSS_WORKGROUP_MEMORY | Self::IMAGE_MEMORY;
        let orderings = Self::ACQUIRE | Self::RELEASE | Self::ACQUIRE_RELEASE | Self::SEQUENTIALLY_CONSISTENT;
        self.0 & !(orderings | memories).0 == 0 && (self.0 & orderings.0).count_ones() <= 1
    }
}
