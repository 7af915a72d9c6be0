//! What only kernels have: events, pipes, named barriers and device-side enqueue.

use StorageClass::*;

use super::core::{GROUP, SCOPE, SEMANTICS};
use super::table;
use crate::check::frame::want::*;
use crate::check::frame::*;

const EVENT: Want = Want::Declared(Op::TypeEvent);
const DEVICE_EVENT: Want = Want::Declared(Op::TypeDeviceEvent);
const DEVICE_EVENTS: Want = Want::PointerTo(Op::TypeDeviceEvent);
const QUEUE: Want = Want::Declared(Op::TypeQueue);
const PIPE: Want = Want::Declared(Op::TypePipe);
const PIPE_STORAGE: Want = Want::Declared(Op::TypePipeStorage);
const RESERVATION: Want = Want::Declared(Op::TypeReserveId);
const BARRIER: Want = Want::Declared(Op::TypeNamedBarrier);
const FUNCTION: Want = Want::Defined(Op::Function);
/// Compilers pass a range itself, or a pointer to it.
const RANGE: Want = Want::Either(&Want::Declared(Op::TypeStruct), &Want::PointerTo(Op::TypeStruct));
/// One size, or an array of two or three.
const SIZES: Want = Want::Either(&INT, &Want::Declared(Op::TypeArray));
const COPIED: Want = Want::Pointer(&[Workgroup, CrossWorkgroup]);
const GENERIC: Want = Want::Pointer(&[Generic]);
const SPECIFIC: Want = Want::Pointer(&[Workgroup, CrossWorkgroup, Function]);

// An instruction on a pipe ends with the size and the alignment of a packet, and one on a kernel with the function, its
// parameter, and that parameter's size and alignment.
pub fn of(op: Op) -> Option<&'static Signature> {
    table! { op;
        PtrCastToGeneric: SPECIFIC => GENERIC;
        GenericCastToPtr GenericCastToPtrExplicit: GENERIC => SPECIFIC;
        LifetimeStart LifetimeStop: Want::Pointer(&[Function]) => ANYTHING;
        GroupAsyncCopy: GROUP, COPIED, COPIED, Want::Size, Want::Size, EVENT => EVENT;
        GroupWaitEvents: GROUP, INT32, Want::PointerTo(Op::TypeEvent) => ANYTHING;
        NamedBarrierInitialize: INT32 => BARRIER;
        MemoryNamedBarrier: BARRIER, SCOPE, SEMANTICS => ANYTHING;

        ReadPipe WritePipe: PIPE, GENERIC, INT32, INT32 => INT32;
        ReservedReadPipe ReservedWritePipe: PIPE, RESERVATION, INT32, GENERIC, INT32, INT32 => INT32;
        ReserveReadPipePackets ReserveWritePipePackets: PIPE, INT32, INT32, INT32 => RESERVATION;
        CommitReadPipe CommitWritePipe: PIPE, RESERVATION, INT32, INT32 => ANYTHING;
        IsValidReserveId: RESERVATION => BOOL;
        GetNumPipePackets GetMaxPipePackets: PIPE, INT32, INT32 => INT32;
        GroupReserveReadPipePackets GroupReserveWritePipePackets: GROUP, PIPE, INT32, INT32, INT32 => RESERVATION;
        GroupCommitReadPipe GroupCommitWritePipe: GROUP, PIPE, RESERVATION, INT32, INT32 => ANYTHING;
        ConstantPipeStorage: => PIPE_STORAGE;
        CreatePipeFromPipeStorage: PIPE_STORAGE => PIPE;
    }
}

pub fn pedantic(op: Op) -> Option<&'static Signature> {
    table! { op;
        GenericPtrMemSemantics: GENERIC => INT32;
        SizeOf: POINTER => INT32;
        UntypedPrefetchKHR:
            Want::Pointer(&[CrossWorkgroup]), INT, Want::Constant(&INT), Want::Constant(&INT), Want::Constant(&INT)
            => ANYTHING;
        UntypedGroupAsyncCopyKHR: SCOPE, COPIED, COPIED, INT, Want::Size, Want::Size, EVENT => EVENT;

        EnqueueMarker: QUEUE, INT32, DEVICE_EVENTS, DEVICE_EVENTS => INT32;
        EnqueueKernel:
            QUEUE, INT32, RANGE, INT32, DEVICE_EVENTS, DEVICE_EVENTS, FUNCTION, POINTER, INT32, INT32 => INT32;
        GetKernelNDrangeSubGroupCount GetKernelNDrangeMaxSubGroupSize: RANGE, FUNCTION, POINTER, INT32, INT32 => INT32;
        GetKernelWorkGroupSize GetKernelPreferredWorkGroupSizeMultiple GetKernelMaxNumSubgroups:
            FUNCTION, POINTER, INT32, INT32 => INT32;
        GetKernelLocalSizeForSubgroupCount: INT32, FUNCTION, POINTER, INT32, INT32 => INT32;
        RetainEvent ReleaseEvent SetUserEventStatus: DEVICE_EVENT, INT32 => ANYTHING;
        CreateUserEvent: => DEVICE_EVENT;
        IsValidEvent: DEVICE_EVENT => BOOL;
        CaptureEventProfilingInfo: DEVICE_EVENT, INT32, Want::Pointer(&[CrossWorkgroup]) => ANYTHING;
        GetDefaultQueue: => QUEUE;
        BuildNDRange: SIZES, FIRST, FIRST => Want::Declared(Op::TypeStruct);
    }
}
