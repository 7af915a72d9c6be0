//! Who else sees the memory of each storage class.

use super::presence::Presence;
use super::table::rows;
use crate::spec::StorageClass;

/// Who can write the memory while a shader runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sharing {
    ReadOnly,
    /// This invocation, and the shaders that it calls.
    Invocation,
    /// Other invocations too, but only through the same variable.
    Group,
    /// Other invocations too, and through other variables: applications do bind one buffer twice.
    Buffer,
    /// Anyone, through anything.
    Opaque,
}

#[derive(Clone, Copy, Debug)]
pub struct StorageRow {
    pub presence: Presence,
    pub sharing: Sharing,
    /// Whether nothing outside the module can read it.
    pub is_internal: bool,
    /// Whether what is outside finds a struct's members by their `Offset`, and not by their position.
    pub is_matched_by_offset: bool,
    /// Whether a variable has its memory on every path. A descriptor may be bound only where it is needed.
    pub is_always_bound: bool,
    /// Whether an array takes only indexes that all invocations agree on.
    pub needs_uniform_indexes: bool,
}

impl StorageClass {
    #[inline]
    pub(crate) fn row(self) -> StorageRow {
        const OPAQUE: StorageRow = StorageRow {
            presence: Presence::Active,
            sharing: Sharing::Opaque,
            is_internal: false,
            is_matched_by_offset: false,
            is_always_bound: false,
            needs_uniform_indexes: true,
        };
        let inert = |sharing| StorageRow { presence: Presence::Inert, sharing, needs_uniform_indexes: false, ..OPAQUE };
        let matched = |sharing| StorageRow { presence: Presence::Matched, ..inert(sharing) };
        let laid_out = |sharing| StorageRow { is_matched_by_offset: true, ..inert(sharing) };
        rows! { self, StorageClass;
            StorageRow { is_internal: true, is_always_bound: true, ..inert(Sharing::Invocation) } => { Function Private }
            StorageRow { is_internal: true, ..inert(Sharing::Group) } => { Workgroup }
            StorageRow { is_always_bound: true, ..inert(Sharing::ReadOnly) } => { Input }
            StorageRow { is_always_bound: true, needs_uniform_indexes: true, ..laid_out(Sharing::ReadOnly) } => {
                PushConstant
            }
            inert(Sharing::ReadOnly) => { UniformConstant }
            // A `BufferBlock` among the uniforms is a storage buffer.
            laid_out(Sharing::ReadOnly) => { Uniform ShaderRecordBufferKHR }
            laid_out(Sharing::Buffer) => { StorageBuffer }
            laid_out(Sharing::Opaque) => { PhysicalStorageBuffer }
            inert(Sharing::Group) => { CrossWorkgroup }
            inert(Sharing::Opaque) => { AtomicCounter Image Generic }
            inert(Sharing::Invocation) => {
                RayPayloadKHR CallableDataKHR HitObjectAttributeNV HitObjectAttributeEXT
            }
            // The invocations of a tessellation control or mesh shader share their outputs.
            matched(Sharing::Group) => { Output TaskPayloadWorkgroupEXT }
            matched(Sharing::Invocation) => { IncomingRayPayloadKHR IncomingCallableDataKHR HitAttributeKHR }
            OPAQUE => { TileImageEXT TileAttachmentQCOM NodePayloadAMDX CodeSectionINTEL DeviceOnlyALTERA HostOnlyALTERA }
        }
    }
}
