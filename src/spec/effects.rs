//! The one table of what an instruction does besides computing its result from its operands.

use super::{Glsl, Op, OpClass};

/// A set of effects. An instruction without an entry in the table has them all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Effects(u8);

/// Vendors' opcodes for ray tracing, cooperative matrices and mesh shading, by the start of their names.
const OPAQUE_FAMILIES: &[&str] =
    &["OpHitObject", "OpTrace", "OpExecuteCallable", "OpReorder", "OpCooperative", "OpTensor", "OpWritePacked"];

impl Effects {
    /// A function of its operands, which may run anywhere.
    pub const NONE: Self = Self(0);
    /// Some operands make its behaviour undefined, so it may not run where it did not before.
    pub const PARTIAL: Self = Self(1);
    /// Reads what its pointer operands point to.
    pub const READS_OPERAND: Self = Self(1 << 1);
    /// Writes what its pointer operands point to.
    pub const WRITES_OPERAND: Self = Self(1 << 2);
    /// Reads memory or state that no operand points to.
    pub const READS_WORLD: Self = Self(1 << 3);
    /// Writes such memory, makes the writes of others visible, or may end the invocation.
    pub const WRITES_WORLD: Self = Self(1 << 4);
    /// Depends on which other invocations execute it.
    pub const CONVERGENT: Self = Self(1 << 5);
    /// Must not be duplicated.
    pub const UNIQUE: Self = Self(1 << 6);
    pub const ALL: Self = Self(u8::MAX);

    pub const WRITES: Self = Self::WRITES_OPERAND.and(Self::WRITES_WORLD);
    pub const READS: Self = Self::READS_OPERAND.and(Self::READS_WORLD);
    const WORLD: Self = Self::READS_WORLD.and(Self::WRITES_WORLD);
    const MEMORY: Self = Self::READS.and(Self::WRITES);
    /// May do anything where it stands, but a copy of it does the same.
    pub const OPAQUE: Self = Self::MEMORY.and(Self::CONVERGENT).and(Self::PARTIAL);

    #[must_use]
    pub const fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub const fn any_of(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// The effects of a core opcode. Those of a load, store, call or `OpExtInst` depend on its operands too.
    pub fn of(op: Op) -> Self {
        match op {
            Op::UDiv | Op::SDiv | Op::UMod | Op::SRem | Op::SMod => Self::PARTIAL,
            Op::VectorExtractDynamic | Op::VectorInsertDynamic => Self::PARTIAL,
            Op::ConvertFToU | Op::ConvertFToS => Self::PARTIAL,
            Op::Nop | Op::Undef | Op::SizeOf | Op::Phi | Op::Variable | Op::CooperativeMatrixLengthKHR => Self::NONE,
            Op::PtrEqual | Op::PtrNotEqual | Op::ImageSparseTexelsResident => Self::NONE,
            Op::AccessChain | Op::InBoundsAccessChain | Op::PtrAccessChain | Op::InBoundsPtrAccessChain => {
                Self::PARTIAL
            }
            Op::UntypedAccessChainKHR | Op::UntypedInBoundsAccessChainKHR | Op::UntypedArrayLengthKHR => Self::PARTIAL,
            Op::ArrayLength | Op::PtrDiff | Op::ImageTexelPointer | Op::ConvertUToAccelerationStructureKHR => {
                Self::PARTIAL
            }

            Op::Load => Self::READS_OPERAND,
            Op::Store => Self::WRITES_OPERAND,
            Op::CopyMemory => Self::READS_OPERAND.and(Self::WRITES_OPERAND),

            // Nothing writes a sampled image while a shader runs.
            Op::SampledImage | Op::Image | Op::ImageFetch | Op::ImageGather | Op::ImageDrefGather => Self::PARTIAL,
            Op::ImageSampleExplicitLod | Op::ImageSampleDrefExplicitLod => Self::PARTIAL,
            Op::ImageSampleProjExplicitLod | Op::ImageSampleProjDrefExplicitLod => Self::PARTIAL,
            Op::ImageSparseSampleExplicitLod | Op::ImageSparseSampleDrefExplicitLod => Self::PARTIAL,
            Op::ImageSparseFetch | Op::ImageSparseGather | Op::ImageSparseDrefGather => Self::PARTIAL,
            Op::ImageQuerySize | Op::ImageQuerySizeLod | Op::ImageQueryLevels | Op::ImageQuerySamples => Self::PARTIAL,
            Op::ImageQueryFormat | Op::ImageQueryOrder => Self::PARTIAL,
            Op::ImageSampleImplicitLod | Op::ImageSampleDrefImplicitLod | Op::ImageQueryLod => Self::CONVERGENT,
            Op::ImageSampleProjImplicitLod | Op::ImageSampleProjDrefImplicitLod => Self::CONVERGENT,
            Op::ImageSparseSampleImplicitLod | Op::ImageSparseSampleDrefImplicitLod => Self::CONVERGENT,
            Op::ImageRead | Op::ImageSparseRead | Op::IsHelperInvocationEXT => Self::READS_WORLD,
            Op::ImageWrite => Self::WRITES_WORLD,

            Op::SubgroupBallotKHR | Op::SubgroupFirstInvocationKHR | Op::SubgroupReadInvocationKHR => Self::CONVERGENT,
            Op::SubgroupAllKHR | Op::SubgroupAnyKHR | Op::SubgroupAllEqualKHR => Self::CONVERGENT,
            Op::GroupNonUniformRotateKHR | Op::CooperativeMatrixMulAddKHR => Self::CONVERGENT,
            Op::ConditionalCopyObjectINTEL | Op::CompositeConstructContinuedINTEL => Self::ALL,
            Op::FunctionCall | Op::CooperativeMatrixReduceNV | Op::ReadClockKHR => Self::OPAQUE,
            Op::BeginInvocationInterlockEXT | Op::EndInvocationInterlockEXT => Self::OPAQUE,
            Op::LifetimeStart | Op::LifetimeStop | Op::AssumeTrueKHR | Op::ExpectKHR => Self::OPAQUE,
            Op::CooperativeMatrixConvertNV | Op::CooperativeMatrixTransposeNV => Self::CONVERGENT,
            Op::CompositeConstructCoopMatQCOM | Op::CompositeExtractCoopMatQCOM => Self::CONVERGENT,

            Op::ControlBarrier | Op::SetMeshOutputsEXT => Self::WORLD.and(Self::CONVERGENT),
            Op::MemoryBarrier | Op::DemoteToHelperInvocation | Op::ReportIntersectionKHR => Self::WORLD,
            Op::TraceRayKHR | Op::ExecuteCallableKHR => Self::MEMORY,
            Op::RayQueryInitializeKHR | Op::RayQueryProceedKHR | Op::RayQueryTerminateKHR => Self::MEMORY,
            Op::RayQueryConfirmIntersectionKHR | Op::RayQueryGenerateIntersectionKHR => Self::MEMORY,

            _ => match op.class() {
                OpClass::Arithmetic | OpClass::Bit | OpClass::Composite => Self::NONE,
                OpClass::Conversion | OpClass::RelationalAndLogical => Self::NONE,
                OpClass::Derivative | OpClass::NonUniform => Self::CONVERGENT,
                OpClass::Atomic => Self::MEMORY,
                OpClass::Primitive => Self::WORLD,
                OpClass::Reserved if op.name().starts_with("OpRayQueryGet") && op.has_result() => Self::READS,
                OpClass::Reserved if OPAQUE_FAMILIES.iter().any(|family| op.name().starts_with(family)) => Self::OPAQUE,
                OpClass::Memory | OpClass::Image | OpClass::Group | OpClass::Barrier | OpClass::Tensor => Self::OPAQUE,
                _ => Self::ALL,
            },
        }
    }

    pub fn of_glsl(op: Glsl) -> Self {
        match op {
            Glsl::Modf | Glsl::Frexp => Self::WRITES_OPERAND,
            Glsl::InterpolateAtCentroid | Glsl::InterpolateAtSample | Glsl::InterpolateAtOffset => {
                Self::READS_OPERAND.and(Self::CONVERGENT)
            }
            _ => Self::NONE,
        }
    }
}
