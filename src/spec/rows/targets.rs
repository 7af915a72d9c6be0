//! What each decoration may be applied to, and how often.

use super::table::rows;
use crate::spec::Decoration;

/// The ids that may have a decoration themselves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Anything,
    Nothing,
    NoType,
    Value,
    SpecConstant,
    Struct,
    Array,
    ArrayOrPointer,
    ByteArray,
    Variable,
    /// A memory object declaration: a variable, or a parameter that is a pointer.
    MemoryObject,
    WrappingArithmetic,
    /// An instruction whose rounding can be chosen.
    Rounding,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repeats {
    Never,
    /// Once for each value of its first operand, which is a width or a level of cache.
    ByFirstOperand,
    Freely,
}

#[derive(Clone, Copy, Debug)]
pub struct Placement {
    pub target: Target,
    /// Whether a member of a struct may have it.
    pub on_member: bool,
    pub repeats: Repeats,
}

impl Decoration {
    #[inline]
    pub(crate) fn placement(self) -> Placement {
        let only = |target| Placement { target, on_member: false, repeats: Repeats::Never };
        let or_member = |target| Placement { on_member: true, ..only(target) };
        let repeating = |repeats, placement| Placement { repeats, ..placement };
        rows! { self, Decoration;
            or_member(Target::NoType) => { RelaxedPrecision }
            only(Target::SpecConstant) => { SpecId }
            only(Target::Struct) => { Block BufferBlock GLSLShared GLSLPacked CPacked }
            or_member(Target::Nothing) => { RowMajor ColMajor MatrixStride OffsetIdEXT }
            only(Target::ArrayOrPointer) => { ArrayStride }
            only(Target::Array) => { ArrayStrideIdEXT }
            or_member(Target::ByteArray) => { UTFEncodedKHR }
            or_member(Target::Variable) => { BuiltIn Invariant Location }
            only(Target::Variable) => { Constant Index Binding DescriptorSet InputAttachmentIndex }
            or_member(Target::MemoryObject) => {
                NoPerspective Flat Patch Centroid Sample Restrict Volatile Coherent NonWritable NonReadable Stream
                XfbBuffer XfbStride Component PerPrimitiveEXT
            }
            only(Target::MemoryObject) => { Aliased RestrictPointer AliasedPointer }
            only(Target::Value) => { Uniform UniformId }
            only(Target::WrappingArithmetic) => { NoSignedWrap NoUnsignedWrap }
            only(Target::Rounding) => { FPRoundingMode }
            only(Target::Anything) => {
                SaturatedConversion FPFastMathMode LinkageAttributes NoContraction NonUniform Alignment AlignmentId
                MaxByteOffset MaxByteOffsetId CounterBuffer
            }
            repeating(Repeats::Freely, only(Target::Anything)) => { FuncParamAttr }
            repeating(Repeats::Freely, or_member(Target::Anything)) => { UserSemantic }
            repeating(Repeats::ByFirstOperand, or_member(Target::Anything)) => {
                CacheControlLoadINTEL CacheControlStoreINTEL FunctionRoundingModeINTEL FunctionDenormModeINTEL
                FunctionFloatingPointModeINTEL
            }
            or_member(Target::Anything) => {
                Offset SaturatedToLargestFloat8NormalConversionEXT WeightTextureQCOM BlockMatchTextureQCOM
                BlockMatchSamplerQCOM ExplicitInterpAMD NodeSharesPayloadLimitsWithAMDX NodeMaxPayloadsAMDX
                TrackFinishWritingAMDX PayloadNodeNameAMDX PayloadNodeBaseIndexAMDX PayloadNodeSparseArrayAMDX
                PayloadNodeArraySizeAMDX PayloadDispatchIndirectAMDX OverrideCoverageNV PassthroughNV ViewportRelativeNV
                SecondaryViewportRelativeNV PerViewNV PerTaskNV PerVertexKHR MemberOffsetNV
                HitObjectShaderRecordBufferNV HitObjectShaderRecordBufferEXT BankNV BindlessSamplerNV BindlessImageNV
                BoundSamplerNV BoundImageNV SIMTCallINTEL ReferencedIndirectlyINTEL ClobberINTEL SideEffectsINTEL
                VectorComputeVariableINTEL FuncParamIOKindINTEL VectorComputeFunctionINTEL StackCallINTEL
                GlobalVariableOffsetINTEL UserTypeGOOGLE RegisterALTERA MemoryALTERA NumbanksALTERA BankwidthALTERA
                MaxPrivateCopiesALTERA SinglepumpALTERA DoublepumpALTERA MaxReplicatesALTERA SimpleDualPortALTERA
                MergeALTERA BankBitsALTERA ForcePow2DepthALTERA StridesizeALTERA WordsizeALTERA TrueDualPortALTERA
                BurstCoalesceALTERA CacheSizeALTERA DontStaticallyCoalesceALTERA PrefetchALTERA StallEnableALTERA
                FuseLoopsInFunctionALTERA MathOpDSPModeALTERA AliasScopeINTEL NoAliasINTEL InitiationIntervalALTERA
                MaxConcurrencyALTERA PipelineEnableALTERA BufferLocationALTERA IOPipeStorageALTERA
                SingleElementVectorINTEL VectorComputeCallableFunctionINTEL MediaBlockIOINTEL StallFreeALTERA
                FPMaxErrorDecorationINTEL LatencyControlLabelALTERA LatencyControlConstraintALTERA
                ConduitKernelArgumentALTERA RegisterMapKernelArgumentALTERA MMHostInterfaceAddressWidthALTERA
                MMHostInterfaceDataWidthALTERA MMHostInterfaceLatencyALTERA MMHostInterfaceReadWriteModeALTERA
                MMHostInterfaceMaxBurstALTERA MMHostInterfaceWaitRequestALTERA StableKernelArgumentALTERA
                HostAccessINTEL InitModeALTERA ImplementInRegisterMapALTERA ConditionalINTEL
                CooperativeMatrixTransposeEXT IntrinsicSAMSUNG
            }
        }
    }
}
