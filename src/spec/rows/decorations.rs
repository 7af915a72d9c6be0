//! What each decoration means to a pass that would replace, remove or split its target.

use super::presence::Presence;
use super::table::rows;
use crate::spec::Decoration;

/// What a decoration of a value, or of a parameter, demands of a rewrite.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OnValue {
    /// It takes freedom from the implementation, so whatever replaces the value gets it.
    Restriction,
    /// It lets the instruction cut its operands and its result to a lower precision.
    LowPrecision,
    /// It promises that these operands do not overflow.
    NoOverflow,
    /// It lists the liberties that may be taken with floats. It cannot simply go: the default may permit more.
    FastMath,
    /// It promises something of the invocations that run the instruction where it stands.
    Uniformity,
    /// It tells what may be assumed of a pointer, or what the source called it. Losing it loses nothing else.
    Hint,
    /// It is part of what the instruction computes, and may limit who uses the result.
    Semantic,
}

/// What the parts of a variable get when it is split.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OnSplit {
    Copied,
    /// Its literal numbers the first part, and the others follow.
    CountsUp,
    /// It holds only of the whole, and may be lost.
    Dropped,
    /// The variable stays whole.
    Forbidden,
}

#[derive(Clone, Copy, Debug)]
pub struct DecorationRow {
    pub on_value: OnValue,
    pub on_split: OnSplit,
    pub presence: Presence,
    /// Whether its target, and every access through it, must happen as written.
    pub orders_accesses: bool,
    /// Whether a struct that has it, or whose member has, must keep all its members.
    pub fixes_members: bool,
    /// What the same id or member may not have too.
    pub excludes: Option<Decoration>,
}

impl Decoration {
    #[inline]
    pub(crate) fn row(self) -> DecorationRow {
        const OPAQUE: DecorationRow = DecorationRow {
            on_value: OnValue::Semantic,
            on_split: OnSplit::Forbidden,
            presence: Presence::Active,
            orders_accesses: true,
            fixes_members: true,
            excludes: None,
        };
        const ACTIVE: DecorationRow = DecorationRow { orders_accesses: false, ..OPAQUE };
        const INERT: DecorationRow = DecorationRow { presence: Presence::Inert, fixes_members: false, ..ACTIVE };
        const COPIED: DecorationRow = DecorationRow { on_split: OnSplit::Copied, ..INERT };
        const HINT: DecorationRow = DecorationRow { on_value: OnValue::Hint, ..COPIED };
        let value = |on_value| DecorationRow { on_value, ..COPIED };
        let without = |other, row| DecorationRow { excludes: Some(other), ..row };
        rows! { self, Decoration;
            // Of values.
            value(OnValue::Restriction) => { NonUniform }
            without(Self::FPFastMathMode, value(OnValue::Restriction)) => { NoContraction }
            without(Self::NoContraction, value(OnValue::FastMath)) => { FPFastMathMode }
            value(OnValue::LowPrecision) => { RelaxedPrecision }
            value(OnValue::NoOverflow) => { NoSignedWrap NoUnsignedWrap }
            DecorationRow { on_split: OnSplit::Dropped, ..value(OnValue::Uniformity) } => { Uniform UniformId }
            INERT => {
                SaturatedConversion FPRoundingMode SaturatedToLargestFloat8NormalConversionEXT FPMaxErrorDecorationINTEL
                FuncParamAttr SpecId UTFEncodedKHR CooperativeMatrixTransposeEXT
            }

            // Of memory.
            DecorationRow { orders_accesses: true, fixes_members: true, ..COPIED } => { Volatile }
            DecorationRow { orders_accesses: true, ..COPIED } => { Coherent }
            without(Self::Aliased, HINT) => { Restrict }
            without(Self::Restrict, HINT) => { Aliased }
            without(Self::AliasedPointer, HINT) => { RestrictPointer }
            without(Self::RestrictPointer, HINT) => { AliasedPointer }
            HINT => { Constant NonWritable NonReadable UserSemantic UserTypeGOOGLE }
            DecorationRow { on_split: OnSplit::Dropped, ..HINT } => {
                Alignment AlignmentId MaxByteOffset MaxByteOffsetId
            }

            // Of layout. The last ones give a struct a layout that no `Offset` states.
            without(Self::BufferBlock, INERT) => { Block }
            without(Self::Block, INERT) => { BufferBlock }
            without(Self::ColMajor, INERT) => { RowMajor }
            without(Self::RowMajor, INERT) => { ColMajor }
            without(Self::OffsetIdEXT, INERT) => { Offset }
            without(Self::Offset, INERT) => { OffsetIdEXT }
            INERT => { ArrayStride ArrayStrideIdEXT MatrixStride }
            DecorationRow { fixes_members: true, ..INERT } => { GLSLShared GLSLPacked CPacked }

            // Of resources.
            DecorationRow { on_split: OnSplit::CountsUp, ..INERT } => { Binding InputAttachmentIndex }
            COPIED => {
                DescriptorSet WeightTextureQCOM BlockMatchTextureQCOM BlockMatchSamplerQCOM BindlessSamplerNV
                BindlessImageNV BoundSamplerNV BoundImageNV
            }
            INERT => { CounterBuffer }

            // Of the interface between stages. A built-in has a row of its own, and so has a kind of linkage.
            DecorationRow { fixes_members: true, ..INERT } => { BuiltIn LinkageAttributes }
            INERT => {
                Location Component Index NoPerspective Flat Patch Centroid Invariant ExplicitInterpAMD PerVertexKHR
                PerPrimitiveEXT PerViewNV Stream
            }
            // These act without being mentioned: they switch on sample shading, shape a buffer or forward an input.
            ACTIVE => { Sample XfbBuffer XfbStride PassthroughNV }

            OPAQUE => {
                OverrideCoverageNV ViewportRelativeNV SecondaryViewportRelativeNV PerTaskNV MemberOffsetNV BankNV
                HitObjectShaderRecordBufferNV HitObjectShaderRecordBufferEXT NodeSharesPayloadLimitsWithAMDX
                NodeMaxPayloadsAMDX TrackFinishWritingAMDX PayloadNodeNameAMDX PayloadNodeBaseIndexAMDX
                PayloadNodeSparseArrayAMDX PayloadNodeArraySizeAMDX PayloadDispatchIndirectAMDX SIMTCallINTEL
                ReferencedIndirectlyINTEL ClobberINTEL SideEffectsINTEL VectorComputeVariableINTEL FuncParamIOKindINTEL
                VectorComputeFunctionINTEL StackCallINTEL GlobalVariableOffsetINTEL FunctionRoundingModeINTEL
                FunctionDenormModeINTEL FunctionFloatingPointModeINTEL SingleElementVectorINTEL
                VectorComputeCallableFunctionINTEL MediaBlockIOINTEL AliasScopeINTEL NoAliasINTEL HostAccessINTEL
                ConditionalINTEL CacheControlLoadINTEL CacheControlStoreINTEL RegisterALTERA MemoryALTERA NumbanksALTERA
                BankwidthALTERA MaxPrivateCopiesALTERA SinglepumpALTERA DoublepumpALTERA MaxReplicatesALTERA
                SimpleDualPortALTERA MergeALTERA BankBitsALTERA ForcePow2DepthALTERA StridesizeALTERA WordsizeALTERA
                TrueDualPortALTERA BurstCoalesceALTERA CacheSizeALTERA DontStaticallyCoalesceALTERA PrefetchALTERA
                StallEnableALTERA FuseLoopsInFunctionALTERA MathOpDSPModeALTERA InitiationIntervalALTERA
                MaxConcurrencyALTERA PipelineEnableALTERA BufferLocationALTERA IOPipeStorageALTERA StallFreeALTERA
                LatencyControlLabelALTERA LatencyControlConstraintALTERA ConduitKernelArgumentALTERA
                RegisterMapKernelArgumentALTERA MMHostInterfaceAddressWidthALTERA MMHostInterfaceDataWidthALTERA
                MMHostInterfaceLatencyALTERA MMHostInterfaceReadWriteModeALTERA MMHostInterfaceMaxBurstALTERA
                MMHostInterfaceWaitRequestALTERA StableKernelArgumentALTERA InitModeALTERA ImplementInRegisterMapALTERA
                IntrinsicSAMSUNG
            }
        }
    }
}
