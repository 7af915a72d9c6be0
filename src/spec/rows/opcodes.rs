//! What each opcode does, and which constants it refuses.

use std::ops::Range;

use super::constraints::Constraint;
use super::effects::Effects;
use super::table::rows;
use crate::spec::{Op, StorageClass};

/// Constraints, each with the positions that it applies to among the operands after the type and the result.
pub type Constraints = &'static [(Range<usize>, Constraint)];

const END: usize = usize::MAX;

#[derive(Clone, Copy)]
struct Row {
    effects: Effects,
    constraints: Constraints,
    names_by_location: Option<StorageClass>,
}

impl Row {
    fn of(effects: Effects) -> Self {
        Self { effects, constraints: &[], names_by_location: None }
    }

    fn with(self, constraints: Constraints) -> Self {
        Self { constraints, ..self }
    }

    fn naming(self, class: StorageClass) -> Self {
        Self { names_by_location: Some(class), ..self }
    }
}

impl Op {
    /// What the opcode does whatever its operands are. A mask or an extended instruction's number may add to that.
    #[inline]
    pub(crate) fn effects(self) -> Effects {
        self.row().effects
    }

    pub(crate) fn constraints(self) -> Constraints {
        self.row().constraints
    }

    /// The position of the first operand that has `wanted`.
    pub(crate) fn constrained(self, wanted: Constraint) -> Option<usize> {
        self.constraints().iter().find(|(_, constraint)| *constraint == wanted).map(|(positions, _)| positions.start)
    }

    /// The storage class of the variable that the instruction names by the number of its `Location`, and not by id.
    pub(crate) fn names_by_location(self) -> Option<StorageClass> {
        self.row().names_by_location
    }

    /// Inlined, so that each column becomes a table of its own.
    #[inline(always)]
    fn row(self) -> Row {
        use Constraint::*;
        use Effects as E;
        use StorageClass::{CallableDataKHR, RayPayloadKHR};
        rows! { self, Op;
            // Arithmetic that is undefined behaviour for some operands.
            Row::of(E::PARTIAL) => {
                UDiv SDiv UMod SRem SMod ConvertFToU ConvertFToS VectorExtractDynamic VectorInsertDynamic ConvertUToPtr
                GenericCastToPtr ConvertUToAccelerationStructureKHR ExtractSubArrayQCOM
            }
            // Arithmetic that gives poison for some operands.
            Row::of(E::POISONS) => {
                ShiftRightLogical ShiftRightArithmetic ShiftLeftLogical BitFieldInsert BitFieldSExtract BitFieldUExtract
                FRem FMod SDotAccSat UDotAccSat SUDotAccSat PoisonKHR BitcastExtractEXT
            }
            // A cooperative matrix is spread over the invocations.
            Row::of(E::CONVERGENT) => {
                CooperativeMatrixMulAddKHR CooperativeMatrixMulAddNV CooperativeMatrixConvertNV
                CooperativeMatrixTransposeNV CompositeConstructCoopMatQCOM CompositeExtractCoopMatQCOM
            }
            // Functions of their operands.
            Row::of(E::PURE) => {
                BFloat16MulAddQCOM
                Nop Undef SizeOf Phi Variable PtrEqual PtrNotEqual ImageSparseTexelsResident CooperativeMatrixLengthKHR
                CooperativeMatrixLengthNV UCountLeadingZerosINTEL UCountTrailingZerosINTEL AbsISubINTEL AbsUSubINTEL
                IAddSatINTEL UAddSatINTEL IAverageINTEL UAverageINTEL IAverageRoundedINTEL UAverageRoundedINTEL
                ISubSatINTEL USubSatINTEL IMul32x16INTEL UMul32x16INTEL FDot2MixAcc32VALVE FDot2MixAcc16VALVE
                FDot4MixAcc32VALVE VectorShuffle CompositeConstruct CompositeExtract CompositeInsert CopyObject
                Transpose ConvertSToF ConvertUToF UConvert SConvert FConvert QuantizeToF16 ConvertPtrToU SatConvertSToU
                SatConvertUToS PtrCastToGeneric GenericCastToPtrExplicit Bitcast SNegate FNegate IAdd FAdd ISub FSub
                IMul FMul FDiv VectorTimesScalar MatrixTimesScalar VectorTimesMatrix MatrixTimesVector MatrixTimesMatrix
                OuterProduct Dot IAddCarry ISubBorrow UMulExtended SMulExtended Any All IsNan IsInf IsFinite IsNormal
                SignBitSet LessOrGreater Ordered Unordered LogicalEqual LogicalNotEqual LogicalOr LogicalAnd LogicalNot
                Select IEqual INotEqual UGreaterThan SGreaterThan UGreaterThanEqual SGreaterThanEqual ULessThan
                SLessThan ULessThanEqual SLessThanEqual FOrdEqual FUnordEqual FOrdNotEqual FUnordNotEqual FOrdLessThan
                FUnordLessThan FOrdGreaterThan FUnordGreaterThan FOrdLessThanEqual FUnordLessThanEqual
                FOrdGreaterThanEqual FUnordGreaterThanEqual BitwiseOr BitwiseXor BitwiseAnd Not BitReverse BitCount
                CopyLogical FmaKHR SDot UDot SUDot CompositeConstructReplicateEXT BitCastArrayQCOM ConvertFToBF16INTEL
                ConvertBF16ToFINTEL BitwiseFunctionINTEL RoundFToTF32INTEL
            }

            // Addresses.
            Row::of(E::PARTIAL).with(&[(1..END, Index)]) => { AccessChain InBoundsAccessChain }
            Row::of(E::PARTIAL).with(&[(2..END, Index)]) => {
                PtrAccessChain InBoundsPtrAccessChain UntypedAccessChainKHR UntypedInBoundsAccessChainKHR
            }
            Row::of(E::PARTIAL).with(&[(3..END, Index)]) => {
                UntypedPtrAccessChainKHR UntypedInBoundsPtrAccessChainKHR
            }
            Row::of(E::PARTIAL) => { ArrayLength UntypedArrayLengthKHR PtrDiff ImageTexelPointer }
            // Memory.
            Row::of(E::READS_OPERAND).with(&[(0..1, Pointer)]) => { Load }
            Row::of(E::WRITES_OPERAND).with(&[(0..1, Pointer)]) => { Store }
            Row::of(E::READS_OPERAND | E::WRITES_OPERAND) => { CopyMemory }
            Row::of(E::MEMORY).with(&[(2..3, CopySize)]) => { CopyMemorySized }
            Row::of(E::OPAQUE).with(&[(0..1, Pointer)]) => {
                PredicatedLoadINTEL PredicatedStoreINTEL CooperativeMatrixLoadKHR CooperativeMatrixStoreKHR
                CooperativeMatrixLoadNV CooperativeMatrixStoreNV CooperativeMatrixLoadTensorNV
                CooperativeMatrixStoreTensorNV CooperativeVectorLoadNV CooperativeVectorStoreNV
            }
            Row::of(E::MEMORY).with(&[(1..2, Scope), (2..3, LoadSemantics)]) => { AtomicLoad }
            Row::of(E::MEMORY).with(&[(1..2, Scope), (2..3, StoreSemantics)]) => { AtomicStore AtomicFlagClear }
            Row::of(E::MEMORY).with(&[(1..2, Scope), (2..3, Semantics), (3..4, UnequalSemantics)]) => {
                AtomicCompareExchange AtomicCompareExchangeWeak
            }
            Row::of(E::MEMORY).with(&[(1..2, Scope), (2..3, Semantics)]) => {
                AtomicExchange AtomicIIncrement AtomicIDecrement AtomicIAdd AtomicISub AtomicSMin AtomicUMin AtomicSMax
                AtomicUMax AtomicAnd AtomicOr AtomicXor AtomicFlagTestAndSet AtomicFMinEXT AtomicFMaxEXT AtomicFAddEXT
            }
            Row::of(E::WORLD | E::CONVERGENT).with(&[(0..2, Scope), (2..3, Semantics)]) => { ControlBarrier }
            Row::of(E::WORLD).with(&[(0..1, Scope), (1..2, Semantics)]) => { MemoryBarrier }

            // Nothing writes a sampled image while a shader runs, but its descriptor may be unbound.
            Row::of(E::PARTIAL) => {
                SampledImage Image ImageFetch ImageGather ImageDrefGather ImageSparseFetch ImageSparseGather
                ImageSparseDrefGather ImageQuerySize ImageQuerySizeLod ImageQueryLevels ImageQuerySamples
                ImageQueryFormat ImageQueryOrder ImageSampleExplicitLod ImageSampleDrefExplicitLod
                ImageSampleProjExplicitLod ImageSampleProjDrefExplicitLod ImageSparseSampleExplicitLod
                ImageSparseSampleDrefExplicitLod ImageSparseSampleProjExplicitLod ImageSparseSampleProjDrefExplicitLod
            }
            Row::of(E::PARTIAL | E::CONVERGENT) => {
                ImageQueryLod ImageSampleImplicitLod ImageSampleDrefImplicitLod ImageSampleProjImplicitLod
                ImageSampleProjDrefImplicitLod ImageSparseSampleImplicitLod ImageSparseSampleDrefImplicitLod
                ImageSparseSampleProjImplicitLod ImageSparseSampleProjDrefImplicitLod
            }
            Row::of(E::READS_WORLD) => { ImageRead ImageSparseRead }
            Row::of(E::WRITES_WORLD) => { ImageWrite }

            // Functions of what the neighbouring invocations have.
            Row::of(E::CONVERGENT) => {
                SubgroupBallotKHR SubgroupFirstInvocationKHR SubgroupReadInvocationKHR SubgroupAllKHR SubgroupAnyKHR
                SubgroupAllEqualKHR DPdx DPdy Fwidth DPdxFine DPdyFine FwidthFine DPdxCoarse DPdyCoarse FwidthCoarse
                GroupNonUniformQuadAllKHR GroupNonUniformQuadAnyKHR GroupNonUniformPartitionEXT
            }
            Row::of(E::CONVERGENT).with(&[(0..1, GroupScope)]) => { GroupNonUniformRotateKHR }
            Row::of(E::CONVERGENT).with(&[(0..1, SubgroupScope)]) => {
                GroupNonUniformElect GroupNonUniformAll GroupNonUniformAny GroupNonUniformAllEqual
                GroupNonUniformBroadcast GroupNonUniformBroadcastFirst GroupNonUniformBallot
                GroupNonUniformInverseBallot GroupNonUniformBallotBitExtract GroupNonUniformBallotBitCount
                GroupNonUniformBallotFindLSB GroupNonUniformBallotFindMSB GroupNonUniformShuffle
                GroupNonUniformShuffleXor GroupNonUniformShuffleUp GroupNonUniformShuffleDown GroupNonUniformIAdd
                GroupNonUniformFAdd GroupNonUniformIMul GroupNonUniformFMul GroupNonUniformSMin GroupNonUniformUMin
                GroupNonUniformFMin GroupNonUniformSMax GroupNonUniformUMax GroupNonUniformFMax
                GroupNonUniformBitwiseAnd GroupNonUniformBitwiseOr GroupNonUniformBitwiseXor GroupNonUniformLogicalAnd
                GroupNonUniformLogicalOr GroupNonUniformLogicalXor GroupNonUniformQuadBroadcast GroupNonUniformQuadSwap
            }

            // The state of a stage.
            Row::of(E::READS_WORLD) => { IsHelperInvocationEXT }
            Row::of(E::WORLD) => { DemoteToHelperInvocation EmitVertex EndPrimitive EmitStreamVertex EndStreamPrimitive }
            Row::of(E::WORLD | E::CONVERGENT).with(&[(0..1, MeshVertexCount), (1..2, MeshPrimitiveCount)]) => {
                SetMeshOutputsEXT
            }

            // Ray tracing.
            Row::of(E::WORLD | E::REPACKS) => { ReportIntersectionKHR }
            Row::of(E::MEMORY | E::REPACKS).with(&[(1..2, RayFlags)]) => { TraceRayKHR }
            Row::of(E::MEMORY | E::REPACKS) => { ExecuteCallableKHR }
            Row::of(E::OPAQUE | E::REPACKS).with(&[(1..2, RayFlags)]).naming(RayPayloadKHR) => { TraceNV TraceMotionNV }
            Row::of(E::OPAQUE | E::REPACKS).naming(CallableDataKHR) => { ExecuteCallableNV }
            Row::of(E::OPAQUE | E::REPACKS).with(&[(1..2, RayFlags)]) => { TraceRayMotionNV }
            Row::of(E::OPAQUE | E::REPACKS).with(&[(2..3, RayFlags)]) => {
                HitObjectTraceRayMotionNV HitObjectTraceRayNV HitObjectTraceReorderExecuteEXT
                HitObjectTraceMotionReorderExecuteEXT HitObjectTraceRayEXT HitObjectTraceRayMotionEXT
            }
            Row::of(E::OPAQUE | E::REPACKS) => {
                HitObjectExecuteShaderNV ReorderThreadWithHitObjectNV ReorderThreadWithHintNV
                HitObjectReorderExecuteShaderEXT ReorderThreadWithHintEXT ReorderThreadWithHitObjectEXT
                HitObjectExecuteShaderEXT
            }
            Row::of(E::MEMORY).with(&[(2..3, RayFlags)]) => { RayQueryInitializeKHR }
            Row::of(E::MEMORY) => {
                RayQueryProceedKHR RayQueryTerminateKHR RayQueryConfirmIntersectionKHR RayQueryGenerateIntersectionKHR
            }
            Row::of(E::READS) => {
                RayQueryGetIntersectionTypeKHR RayQueryGetIntersectionTriangleVertexPositionsKHR
                RayQueryGetIntersectionClusterIdNV RayQueryGetIntersectionSpherePositionNV
                RayQueryGetIntersectionSphereRadiusNV RayQueryGetIntersectionLSSPositionsNV
                RayQueryGetIntersectionLSSRadiiNV RayQueryGetIntersectionLSSHitValueNV RayQueryIsSphereHitNV
                RayQueryIsLSSHitNV RayQueryGetRayTMinKHR RayQueryGetRayFlagsKHR RayQueryGetIntersectionTKHR
                RayQueryGetIntersectionInstanceCustomIndexKHR RayQueryGetIntersectionInstanceIdKHR
                RayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR RayQueryGetIntersectionGeometryIndexKHR
                RayQueryGetIntersectionPrimitiveIndexKHR RayQueryGetIntersectionBarycentricsKHR
                RayQueryGetIntersectionFrontFaceKHR RayQueryGetIntersectionCandidateAABBOpaqueKHR
                RayQueryGetIntersectionObjectRayDirectionKHR RayQueryGetIntersectionObjectRayOriginKHR
                RayQueryGetWorldRayDirectionKHR RayQueryGetWorldRayOriginKHR RayQueryGetIntersectionObjectToWorldKHR
                RayQueryGetIntersectionWorldToObjectKHR
            }
            Row::of(E::OPAQUE) => {
                HitObjectRecordHitMotionNV HitObjectRecordHitWithIndexMotionNV HitObjectRecordMissMotionNV
                HitObjectGetWorldToObjectNV HitObjectGetObjectToWorldNV HitObjectGetObjectRayDirectionNV
                HitObjectGetObjectRayOriginNV HitObjectGetShaderRecordBufferHandleNV
                HitObjectGetShaderBindingTableRecordIndexNV HitObjectRecordEmptyNV HitObjectRecordHitNV
                HitObjectRecordHitWithIndexNV HitObjectRecordMissNV HitObjectGetCurrentTimeNV HitObjectGetAttributesNV
                HitObjectGetHitKindNV HitObjectGetPrimitiveIndexNV HitObjectGetGeometryIndexNV HitObjectGetInstanceIdNV
                HitObjectGetInstanceCustomIndexNV HitObjectGetWorldRayDirectionNV HitObjectGetWorldRayOriginNV
                HitObjectGetRayTMaxNV HitObjectGetRayTMinNV HitObjectIsEmptyNV HitObjectIsHitNV HitObjectIsMissNV
                HitObjectRecordFromQueryEXT HitObjectRecordMissEXT HitObjectRecordMissMotionEXT
                HitObjectGetIntersectionTriangleVertexPositionsEXT HitObjectGetRayFlagsEXT
                HitObjectSetShaderBindingTableRecordIndexEXT HitObjectRecordEmptyEXT HitObjectGetCurrentTimeEXT
                HitObjectGetAttributesEXT HitObjectGetHitKindEXT HitObjectGetPrimitiveIndexEXT
                HitObjectGetGeometryIndexEXT HitObjectGetInstanceIdEXT HitObjectGetInstanceCustomIndexEXT
                HitObjectGetObjectRayOriginEXT HitObjectGetObjectRayDirectionEXT HitObjectGetWorldRayDirectionEXT
                HitObjectGetWorldRayOriginEXT HitObjectGetObjectToWorldEXT HitObjectGetWorldToObjectEXT
                HitObjectGetRayTMaxEXT HitObjectGetClusterIdNV HitObjectGetRayTMinEXT
                HitObjectGetShaderBindingTableRecordIndexEXT HitObjectGetShaderRecordBufferHandleEXT HitObjectIsEmptyEXT
                HitObjectIsHitEXT HitObjectIsMissEXT HitObjectGetSpherePositionNV HitObjectGetSphereRadiusNV
                HitObjectGetLSSPositionsNV HitObjectGetLSSRadiiNV HitObjectIsSphereHitNV HitObjectIsLSSHitNV
            }

            // Opaque, but a copy does the same.
            Row::of(E::OPAQUE) => {
                ImageGatherQCOM CooperativeMatrixGetCoordinateEXT FunctionCall FreezeKHR LifetimeStart LifetimeStop
                AssumeTrueKHR ExpectKHR ArithmeticFenceEXT BeginInvocationInterlockEXT EndInvocationInterlockEXT
                WritePackedPrimitiveIndices4x8NV FragmentMaskFetchAMD FragmentFetchAMD GenericPtrMemSemantics
                GroupAsyncCopy GroupWaitEvents GroupAll GroupAny GroupBroadcast GroupIAdd GroupFAdd GroupFMin GroupUMin
                GroupSMin GroupFMax GroupUMax GroupSMax NamedBarrierInitialize ColorAttachmentReadEXT
                DepthAttachmentReadEXT StencilAttachmentReadEXT TensorReadARM TensorWriteARM TensorQuerySizeARM
                UntypedVariableKHR UntypedPrefetchKHR UntypedGroupAsyncCopyKHR ImageSampleWeightedQCOM
                ImageBoxFilterQCOM ImageBlockMatchSSDQCOM ImageBlockMatchSADQCOM ImageBlockMatchWindowSSDQCOM
                ImageBlockMatchWindowSADQCOM ImageBlockMatchGatherSSDQCOM ImageBlockMatchGatherSADQCOM
                GroupIAddNonUniformAMD GroupFAddNonUniformAMD GroupFMinNonUniformAMD GroupUMinNonUniformAMD
                GroupSMinNonUniformAMD GroupFMaxNonUniformAMD GroupUMaxNonUniformAMD GroupSMaxNonUniformAMD
                BufferPointerEXT UntypedImageTexelPointerEXT ImageSampleFootprintNV CooperativeVectorMatrixMulNV
                CooperativeVectorOuterProductAccumulateNV CooperativeVectorReduceSumAccumulateNV
                CooperativeVectorMatrixMulAddNV CooperativeMatrixPerElementOpNV CreateTensorLayoutNV
                TensorLayoutSetDimensionNV TensorLayoutSetStrideNV TensorLayoutSliceNV TensorLayoutSetClampValueNV
                CreateTensorViewNV TensorViewSetDimensionNV TensorViewSetStrideNV TensorViewSetClipNV
                TensorLayoutSetBlockSizeNV RawAccessChainNV SubgroupShuffleINTEL SubgroupShuffleDownINTEL
                SubgroupShuffleUpINTEL SubgroupShuffleXorINTEL SubgroupBlockReadINTEL SubgroupBlockWriteINTEL
                SubgroupImageBlockReadINTEL SubgroupImageBlockWriteINTEL SubgroupImageMediaBlockReadINTEL
                SubgroupImageMediaBlockWriteINTEL VariableLengthArrayINTEL SaveMemoryINTEL RestoreMemoryINTEL
                SubgroupBlockPrefetchINTEL Subgroup2DBlockLoadINTEL Subgroup2DBlockLoadTransformINTEL
                Subgroup2DBlockLoadTransposeINTEL Subgroup2DBlockPrefetchINTEL Subgroup2DBlockStoreINTEL
                SubgroupMatrixMultiplyAccumulateINTEL UntypedVariableLengthArrayINTEL GroupIMulKHR GroupFMulKHR
                GroupBitwiseAndKHR GroupBitwiseOrKHR GroupBitwiseXorKHR GroupLogicalAndKHR GroupLogicalOrKHR
                GroupLogicalXorKHR MaskedGatherINTEL MaskedScatterINTEL ConvertHandleToImageINTEL
                ConvertHandleToSamplerINTEL ConvertHandleToSampledImageINTEL CooperativeMatrixReduceNV
            }
            Row::of(E::OPAQUE).with(&[(0..1, Scope)]) => { ReadClockKHR }
            Row::of(E::OPAQUE).with(&[(1..2, Scope), (2..3, Semantics)]) => { MemoryNamedBarrier }
            Row::of(E::OPAQUE).with(&[(0..2, Scope), (2..3, Semantics)]) => {
                ControlBarrierArriveINTEL ControlBarrierWaitINTEL
            }

            // Declarations and structure, which no pass takes for a computation. An extended instruction goes by its
            // set.
            Row::of(E::UNKNOWN) => {
                Function FunctionParameter FunctionEnd EmitMeshTasksEXT IgnoreIntersectionKHR TerminateRayKHR
                SamplerImageAddressingModeNV SourceContinued Source SourceExtension Name MemberName String Line
                Extension ExtInstImport ExtInst MemoryModel EntryPoint ExecutionMode Capability TypeVoid TypeBool
                TypeInt TypeFloat TypeVector TypeMatrix TypeImage TypeSampler TypeSampledImage TypeArray
                TypeRuntimeArray TypeStruct TypeOpaque TypePointer TypeFunction TypeEvent TypeDeviceEvent TypeReserveId
                TypeQueue TypePipe TypeForwardPointer ConstantTrue ConstantFalse Constant ConstantComposite
                ConstantSampler ConstantNull SpecConstantTrue SpecConstantFalse SpecConstant SpecConstantComposite
                SpecConstantOp Decorate MemberDecorate DecorationGroup GroupDecorate GroupMemberDecorate LoopMerge
                SelectionMerge Label Branch BranchConditional Switch Kill Return ReturnValue Unreachable NoLine
                TypePipeStorage ConstantPipeStorage TypeNamedBarrier ModuleProcessed ExecutionModeId DecorateId
                TypeTensorARM GraphConstantARM GraphEntryPointARM GraphARM GraphInputARM GraphSetOutputARM GraphEndARM
                TypeGraphARM TerminateInvocation TypeUntypedPointerKHR ExtInstWithForwardRefsKHR
                TypeCooperativeMatrixKHR ConstantCompositeReplicateEXT SpecConstantCompositeReplicateEXT TypeRayQueryKHR
                TypeNodePayloadArrayAMDX ConstantStringAMDX SpecConstantStringAMDX TypeBufferEXT AbortKHR
                MemberDecorateIdEXT ConstantSizeOfEXT ConstantDataKHR SpecConstantDataKHR TypeHitObjectNV
                TypeVectorIdEXT TypeHitObjectEXT TypeAccelerationStructureKHR TypeCooperativeMatrixNV TypeTensorLayoutNV
                TypeTensorViewNV ConstantFunctionPointerINTEL DecorateString MemberDecorateString TypeVmeImageINTEL
                TypeAvcImePayloadINTEL TypeAvcRefPayloadINTEL TypeAvcSicPayloadINTEL TypeAvcMcePayloadINTEL
                TypeAvcMceResultINTEL TypeAvcImeResultINTEL TypeAvcImeResultSingleReferenceStreamoutINTEL
                TypeAvcImeResultDualReferenceStreamoutINTEL TypeAvcImeSingleReferenceStreaminINTEL
                TypeAvcImeDualReferenceStreaminINTEL TypeAvcRefResultINTEL TypeAvcSicResultINTEL TypeBufferSurfaceINTEL
                TypeStructContinuedINTEL ConstantCompositeContinuedINTEL SpecConstantCompositeContinuedINTEL
                TypeTaskSequenceALTERA ConditionalExtensionINTEL ConditionalEntryPointINTEL ConditionalCapabilityINTEL
                SpecConstantTargetINTEL SpecConstantArchitectureINTEL SpecConstantCapabilitiesINTEL
            }
            // Opaque, and never copied.
            Row::of(E::UNKNOWN) => {
                Unknown
                ReadPipe WritePipe ReservedReadPipe ReservedWritePipe ReserveReadPipePackets ReserveWritePipePackets
                CommitReadPipe CommitWritePipe IsValidReserveId GetNumPipePackets GetMaxPipePackets
                GroupReserveReadPipePackets GroupReserveWritePipePackets GroupCommitReadPipe GroupCommitWritePipe
                EnqueueMarker EnqueueKernel GetKernelNDrangeSubGroupCount GetKernelNDrangeMaxSubGroupSize
                GetKernelWorkGroupSize GetKernelPreferredWorkGroupSizeMultiple RetainEvent ReleaseEvent CreateUserEvent
                IsValidEvent SetUserEventStatus CaptureEventProfilingInfo GetDefaultQueue BuildNDRange
                CreatePipeFromPipeStorage GetKernelLocalSizeForSubgroupCount GetKernelMaxNumSubgroups
                AllocateNodePayloadsAMDX EnqueueNodePayloadsAMDX FinishWritingNodePayloadAMDX NodePayloadArrayLengthAMDX
                IsNodePayloadValidAMDX FetchMicroTriangleVertexPositionNV FetchMicroTriangleVertexBarycentricNV
                IgnoreIntersectionNV TerminateRayNV ConvertUToImageNV ConvertUToSamplerNV ConvertImageToUNV
                ConvertSamplerToUNV ConvertUToSampledImageNV ConvertSampledImageToUNV FunctionPointerCallINTEL
                AsmTargetINTEL AsmINTEL AsmCallINTEL VmeImageINTEL
                SubgroupAvcMceGetDefaultInterBaseMultiReferencePenaltyINTEL
                SubgroupAvcMceSetInterBaseMultiReferencePenaltyINTEL SubgroupAvcMceGetDefaultInterShapePenaltyINTEL
                SubgroupAvcMceSetInterShapePenaltyINTEL SubgroupAvcMceGetDefaultInterDirectionPenaltyINTEL
                SubgroupAvcMceSetInterDirectionPenaltyINTEL SubgroupAvcMceGetDefaultIntraLumaShapePenaltyINTEL
                SubgroupAvcMceGetDefaultInterMotionVectorCostTableINTEL
                SubgroupAvcMceGetDefaultHighPenaltyCostTableINTEL SubgroupAvcMceGetDefaultMediumPenaltyCostTableINTEL
                SubgroupAvcMceGetDefaultLowPenaltyCostTableINTEL SubgroupAvcMceSetMotionVectorCostFunctionINTEL
                SubgroupAvcMceGetDefaultIntraLumaModePenaltyINTEL SubgroupAvcMceGetDefaultNonDcLumaIntraPenaltyINTEL
                SubgroupAvcMceGetDefaultIntraChromaModeBasePenaltyINTEL SubgroupAvcMceSetAcOnlyHaarINTEL
                SubgroupAvcMceSetSourceInterlacedFieldPolarityINTEL
                SubgroupAvcMceSetSingleReferenceInterlacedFieldPolarityINTEL
                SubgroupAvcMceSetDualReferenceInterlacedFieldPolaritiesINTEL SubgroupAvcMceConvertToImePayloadINTEL
                SubgroupAvcMceConvertToImeResultINTEL SubgroupAvcMceConvertToRefPayloadINTEL
                SubgroupAvcMceConvertToRefResultINTEL SubgroupAvcMceConvertToSicPayloadINTEL
                SubgroupAvcMceConvertToSicResultINTEL SubgroupAvcMceGetMotionVectorsINTEL
                SubgroupAvcMceGetInterDistortionsINTEL SubgroupAvcMceGetBestInterDistortionsINTEL
                SubgroupAvcMceGetInterMajorShapeINTEL SubgroupAvcMceGetInterMinorShapeINTEL
                SubgroupAvcMceGetInterDirectionsINTEL SubgroupAvcMceGetInterMotionVectorCountINTEL
                SubgroupAvcMceGetInterReferenceIdsINTEL SubgroupAvcMceGetInterReferenceInterlacedFieldPolaritiesINTEL
                SubgroupAvcImeInitializeINTEL SubgroupAvcImeSetSingleReferenceINTEL SubgroupAvcImeSetDualReferenceINTEL
                SubgroupAvcImeRefWindowSizeINTEL SubgroupAvcImeAdjustRefOffsetINTEL
                SubgroupAvcImeConvertToMcePayloadINTEL SubgroupAvcImeSetMaxMotionVectorCountINTEL
                SubgroupAvcImeSetUnidirectionalMixDisableINTEL SubgroupAvcImeSetEarlySearchTerminationThresholdINTEL
                SubgroupAvcImeSetWeightedSadINTEL SubgroupAvcImeEvaluateWithSingleReferenceINTEL
                SubgroupAvcImeEvaluateWithDualReferenceINTEL SubgroupAvcImeEvaluateWithSingleReferenceStreaminINTEL
                SubgroupAvcImeEvaluateWithDualReferenceStreaminINTEL
                SubgroupAvcImeEvaluateWithSingleReferenceStreamoutINTEL
                SubgroupAvcImeEvaluateWithDualReferenceStreamoutINTEL
                SubgroupAvcImeEvaluateWithSingleReferenceStreaminoutINTEL
                SubgroupAvcImeEvaluateWithDualReferenceStreaminoutINTEL SubgroupAvcImeConvertToMceResultINTEL
                SubgroupAvcImeGetSingleReferenceStreaminINTEL SubgroupAvcImeGetDualReferenceStreaminINTEL
                SubgroupAvcImeStripSingleReferenceStreamoutINTEL SubgroupAvcImeStripDualReferenceStreamoutINTEL
                SubgroupAvcImeGetStreamoutSingleReferenceMajorShapeMotionVectorsINTEL
                SubgroupAvcImeGetStreamoutSingleReferenceMajorShapeDistortionsINTEL
                SubgroupAvcImeGetStreamoutSingleReferenceMajorShapeReferenceIdsINTEL
                SubgroupAvcImeGetStreamoutDualReferenceMajorShapeMotionVectorsINTEL
                SubgroupAvcImeGetStreamoutDualReferenceMajorShapeDistortionsINTEL
                SubgroupAvcImeGetStreamoutDualReferenceMajorShapeReferenceIdsINTEL SubgroupAvcImeGetBorderReachedINTEL
                SubgroupAvcImeGetTruncatedSearchIndicationINTEL
                SubgroupAvcImeGetUnidirectionalEarlySearchTerminationINTEL
                SubgroupAvcImeGetWeightingPatternMinimumMotionVectorINTEL
                SubgroupAvcImeGetWeightingPatternMinimumDistortionINTEL SubgroupAvcFmeInitializeINTEL
                SubgroupAvcBmeInitializeINTEL SubgroupAvcRefConvertToMcePayloadINTEL
                SubgroupAvcRefSetBidirectionalMixDisableINTEL SubgroupAvcRefSetBilinearFilterEnableINTEL
                SubgroupAvcRefEvaluateWithSingleReferenceINTEL SubgroupAvcRefEvaluateWithDualReferenceINTEL
                SubgroupAvcRefEvaluateWithMultiReferenceINTEL SubgroupAvcRefEvaluateWithMultiReferenceInterlacedINTEL
                SubgroupAvcRefConvertToMceResultINTEL SubgroupAvcSicInitializeINTEL SubgroupAvcSicConfigureSkcINTEL
                SubgroupAvcSicConfigureIpeLumaINTEL SubgroupAvcSicConfigureIpeLumaChromaINTEL
                SubgroupAvcSicGetMotionVectorMaskINTEL SubgroupAvcSicConvertToMcePayloadINTEL
                SubgroupAvcSicSetIntraLumaShapePenaltyINTEL SubgroupAvcSicSetIntraLumaModeCostFunctionINTEL
                SubgroupAvcSicSetIntraChromaModeCostFunctionINTEL SubgroupAvcSicSetBilinearFilterEnableINTEL
                SubgroupAvcSicSetSkcForwardTransformEnableINTEL SubgroupAvcSicSetBlockBasedRawSkipSadINTEL
                SubgroupAvcSicEvaluateIpeINTEL SubgroupAvcSicEvaluateWithSingleReferenceINTEL
                SubgroupAvcSicEvaluateWithDualReferenceINTEL SubgroupAvcSicEvaluateWithMultiReferenceINTEL
                SubgroupAvcSicEvaluateWithMultiReferenceInterlacedINTEL SubgroupAvcSicConvertToMceResultINTEL
                SubgroupAvcSicGetIpeLumaShapeINTEL SubgroupAvcSicGetBestIpeLumaDistortionINTEL
                SubgroupAvcSicGetBestIpeChromaDistortionINTEL SubgroupAvcSicGetPackedIpeLumaModesINTEL
                SubgroupAvcSicGetIpeChromaModeINTEL SubgroupAvcSicGetPackedSkcLumaCountThresholdINTEL
                SubgroupAvcSicGetPackedSkcLumaSumThresholdINTEL SubgroupAvcSicGetInterRawSadsINTEL
                ArbitraryFloatSinCosPiALTERA ArbitraryFloatCastALTERA ArbitraryFloatCastFromIntALTERA
                ArbitraryFloatCastToIntALTERA ArbitraryFloatAddALTERA ArbitraryFloatSubALTERA ArbitraryFloatMulALTERA
                ArbitraryFloatDivALTERA ArbitraryFloatGTALTERA ArbitraryFloatGEALTERA ArbitraryFloatLTALTERA
                ArbitraryFloatLEALTERA ArbitraryFloatEQALTERA ArbitraryFloatRecipALTERA ArbitraryFloatRSqrtALTERA
                ArbitraryFloatCbrtALTERA ArbitraryFloatHypotALTERA ArbitraryFloatSqrtALTERA ArbitraryFloatLogINTEL
                ArbitraryFloatLog2INTEL ArbitraryFloatLog10INTEL ArbitraryFloatLog1pINTEL ArbitraryFloatExpINTEL
                ArbitraryFloatExp2INTEL ArbitraryFloatExp10INTEL ArbitraryFloatExpm1INTEL ArbitraryFloatSinINTEL
                ArbitraryFloatCosINTEL ArbitraryFloatSinCosINTEL ArbitraryFloatSinPiINTEL ArbitraryFloatCosPiINTEL
                ArbitraryFloatASinINTEL ArbitraryFloatASinPiINTEL ArbitraryFloatACosINTEL ArbitraryFloatACosPiINTEL
                ArbitraryFloatATanINTEL ArbitraryFloatATanPiINTEL ArbitraryFloatATan2INTEL ArbitraryFloatPowINTEL
                ArbitraryFloatPowRINTEL ArbitraryFloatPowNINTEL LoopControlINTEL AliasDomainDeclINTEL
                AliasScopeDeclINTEL AliasScopeListDeclINTEL FixedSqrtALTERA FixedRecipALTERA FixedRsqrtALTERA
                FixedSinALTERA FixedCosALTERA FixedSinCosALTERA FixedSinPiALTERA FixedCosPiALTERA FixedSinCosPiALTERA
                FixedLogALTERA FixedExpALTERA PtrCastToCrossWorkgroupALTERA CrossWorkgroupCastToPtrALTERA
                ReadPipeBlockingALTERA WritePipeBlockingALTERA FPGARegALTERA TaskSequenceCreateALTERA
                TaskSequenceAsyncALTERA TaskSequenceGetALTERA TaskSequenceReleaseALTERA ConditionalCopyObjectINTEL
                CompositeConstructContinuedINTEL
            }
        }
    }
}
