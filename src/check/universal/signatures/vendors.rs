//! The instructions of extensions that no pass computes with.

use StorageClass::*;

use super::core::{BALLOT, NUMBERS, PLAIN, SCOPE, SEMANTICS};
use super::table;
use crate::check::frame::want::*;
use crate::check::frame::*;

const IMAGE: Want = Want::Declared(Op::TypeImage);
const SAMPLER: Want = Want::Declared(Op::TypeSampler);
const SAMPLED: Want = Want::Declared(Op::TypeSampledImage);
/// A 64-bit integer, or two 32-bit ones.
const HANDLE: Want = INTS;
const FLOAT2: Want = any_width(Kinds::FLOAT, Lanes::Exactly(2));
const INT2: Want = any_width(Kinds::INT, Lanes::Exactly(2));
const HALF2: Want = number(Kinds::FLOAT, Lanes::Exactly(2), Width::Exactly(16));
const QUARTER4: Want = number(Kinds::ENCODED, Lanes::Exactly(4), Width::Exactly(8));
const FLOATS32: Want = number(Kinds::FLOAT, Lanes::ScalarOrVector, Width::Exactly(32));
const ARRAY: Want = Want::Declared(Op::TypeArray);
const LOCAL: Want = Want::Pointer(&[Function]);

const MATRIX: Want = Want::Declared(Op::TypeCooperativeMatrixKHR);
const MATRIX_NV: Want = Want::Declared(Op::TypeCooperativeMatrixNV);
const VECTOR: Want = Want::Declared(Op::TypeVectorIdEXT);
const OFFSET: Want = Want::Either(&INT32, &number(Kinds::INT, Lanes::Scalar, Width::Exactly(64)));
const LAYOUT: Want = Want::Declared(Op::TypeTensorLayoutNV);
const VIEW: Want = Want::Declared(Op::TypeTensorViewNV);
const TENSOR: Want = Want::Declared(Op::TypeTensorARM);
const FUNCTION: Want = Want::Defined(Op::Function);
/// Where cooperative matrices and vectors lie in memory.
const SHARED: Want = Want::Pointer(&[Workgroup, StorageBuffer, PhysicalStorageBuffer]);
const FLAG: Want = Want::Constant(&BOOL);

pub fn of(op: Op) -> Option<&'static Signature> {
    table! { op;
        BitcastExtractEXT: per_lane(Kinds::NUMERIC), INT => NUMBERS;
        FDot2MixAcc32VALVE: HALF2, FIRST, RESULT => FLOAT32;
        FDot2MixAcc16VALVE: HALF2, FIRST, RESULT => Want::ComponentOf(Slot::First);
        FDot4MixAcc32VALVE: QUARTER4, QUARTER4, RESULT => FLOAT32;
        BFloat16MulAddQCOM: per_lane(Kinds::ENCODED), FIRST, RESULT => FLOATS32;

        PredicatedLoadINTEL: POINTER, BOOL, RESULT => NUMBERS;
        PredicatedStoreINTEL: POINTER, NUMBERS, BOOL => ANYTHING;
        RawAccessChainNV:
            POINTER, Want::Constant(&INT), INT32, INT32
            => Want::Pointer(&[StorageBuffer, PhysicalStorageBuffer, Uniform]);
        BufferPointerEXT: Want::Declared(Op::TypeUntypedPointerKHR) => Want::Pointer(&[Uniform, StorageBuffer]);
        ColorAttachmentReadEXT: IMAGE, INT32 => NUMBERS;
        DepthAttachmentReadEXT: INT32 => FLOAT32;
        StencilAttachmentReadEXT: INT32 => INT32;

        CooperativeMatrixLoadKHR: POINTER, Want::Constant(&INT), INT => MATRIX;
        CooperativeMatrixStoreKHR: POINTER, MATRIX, Want::Constant(&INT), INT => ANYTHING;
        CooperativeMatrixMulAddKHR: MATRIX, MATRIX, MATRIX => MATRIX;
        CooperativeMatrixLengthKHR: Want::Defined(Op::TypeCooperativeMatrixKHR) => UINT32;
        CooperativeMatrixLoadNV: SHARED, INT, FLAG => MATRIX_NV;
        CooperativeMatrixStoreNV: SHARED, MATRIX_NV, INT, FLAG => ANYTHING;
        CooperativeMatrixMulAddNV: MATRIX_NV, MATRIX_NV, MATRIX_NV => MATRIX_NV;
        CooperativeMatrixLengthNV: Want::Defined(Op::TypeCooperativeMatrixNV) => UINT32;
        CooperativeMatrixLoadTensorNV: SHARED, RESULT, LAYOUT => MATRIX;
        CooperativeMatrixStoreTensorNV: SHARED, MATRIX, LAYOUT => ANYTHING;
        CooperativeMatrixConvertNV CooperativeMatrixTransposeNV CooperativeMatrixReduceNV: MATRIX, FUNCTION => MATRIX;
        CooperativeMatrixPerElementOpNV: RESULT, FUNCTION => MATRIX;
        CooperativeMatrixGetCoordinateEXT: MATRIX, INT32 => vector32(Kinds::INT, 2);
        BitCastArrayQCOM ExtractSubArrayQCOM: ARRAY, INT32 => ARRAY;
        CompositeConstructCoopMatQCOM: ARRAY => MATRIX;
        CompositeExtractCoopMatQCOM: MATRIX => ARRAY;

        CooperativeVectorLoadNV: SHARED, OFFSET => VECTOR;
        CooperativeVectorStoreNV CooperativeVectorReduceSumAccumulateNV: SHARED, OFFSET, VECTOR => ANYTHING;
        CooperativeVectorOuterProductAccumulateNV: SHARED, OFFSET, VECTOR, VECTOR, CONSTANT32, CONSTANT32, INT32
            => ANYTHING;
        CooperativeVectorMatrixMulNV:
            VECTOR, CONSTANT32, SHARED, OFFSET, CONSTANT32, CONSTANT32, CONSTANT32, CONSTANT32, FLAG, INT => VECTOR;
        CooperativeVectorMatrixMulAddNV:
            VECTOR, CONSTANT32, SHARED, OFFSET, CONSTANT32, SHARED, OFFSET, CONSTANT32, CONSTANT32, CONSTANT32,
            CONSTANT32, FLAG, INT => VECTOR;

        CreateTensorLayoutNV TensorLayoutSetDimensionNV TensorLayoutSetStrideNV TensorLayoutSliceNV
        TensorLayoutSetClampValueNV TensorLayoutSetBlockSizeNV: RESULT => LAYOUT;
        CreateTensorViewNV TensorViewSetDimensionNV TensorViewSetStrideNV TensorViewSetClipNV: RESULT => VIEW;
        TensorReadARM TensorWriteARM: TENSOR, ARRAY => ANYTHING;
        TensorQuerySizeARM: TENSOR, Want::Constant(&INT) => INT;
        GraphConstantARM: => TENSOR;
        GraphARM: => Want::Declared(Op::TypeGraphARM);
    }
}

pub fn pedantic(op: Op) -> Option<&'static Signature> {
    table! { op;
        SubgroupBallotKHR: BOOL => vector32(Kinds::INT, 4);
        SubgroupFirstInvocationKHR SubgroupReadInvocationKHR: RESULT, INT => PLAIN;
        SubgroupAllEqualKHR: PLAIN => BOOL;
        GroupNonUniformPartitionEXT: PLAIN => BALLOT;
        GroupIAddNonUniformAMD GroupUMinNonUniformAMD GroupSMinNonUniformAMD GroupUMaxNonUniformAMD
        GroupSMaxNonUniformAMD GroupIMulKHR GroupBitwiseAndKHR GroupBitwiseOrKHR GroupBitwiseXorKHR:
            SCOPE, RESULT => INTS;
        GroupFAddNonUniformAMD GroupFMinNonUniformAMD GroupFMaxNonUniformAMD GroupFMulKHR: SCOPE, RESULT => FLOATS;
        GroupLogicalAndKHR GroupLogicalOrKHR GroupLogicalXorKHR: SCOPE, RESULT => BOOLS;
        ControlBarrierArriveINTEL ControlBarrierWaitINTEL: SCOPE, SCOPE, SEMANTICS => ANYTHING;
        SubgroupShuffleINTEL SubgroupShuffleXorINTEL: RESULT, INT32 => NUMBERS;
        SubgroupShuffleDownINTEL SubgroupShuffleUpINTEL: RESULT, RESULT, INT32 => NUMBERS;
        SubgroupBlockReadINTEL SubgroupBlockWriteINTEL: POINTER, NUMBERS => NUMBERS;
        SubgroupImageBlockReadINTEL SubgroupImageBlockWriteINTEL: IMAGE, INTS, NUMBERS => NUMBERS;
        SubgroupImageMediaBlockReadINTEL SubgroupImageMediaBlockWriteINTEL: IMAGE, INTS, INT, INT, NUMBERS => NUMBERS;
        SubgroupBlockPrefetchINTEL: POINTER, INT => ANYTHING;
        Subgroup2DBlockLoadINTEL Subgroup2DBlockLoadTransformINTEL Subgroup2DBlockLoadTransposeINTEL
        Subgroup2DBlockPrefetchINTEL:
            CONSTANT32, CONSTANT32, CONSTANT32, CONSTANT32, POINTER, INT, INT, INT, INT2, POINTER => ANYTHING;
        Subgroup2DBlockStoreINTEL:
            CONSTANT32, CONSTANT32, CONSTANT32, CONSTANT32, POINTER, POINTER, INT, INT, INT, INT2 => ANYTHING;
        SubgroupMatrixMultiplyAccumulateINTEL: CONSTANT32, NUMBERS, NUMBERS, NUMBERS => NUMBERS;

        UCountLeadingZerosINTEL UCountTrailingZerosINTEL AbsISubINTEL AbsUSubINTEL IAddSatINTEL UAddSatINTEL
        IAverageINTEL UAverageINTEL IAverageRoundedINTEL UAverageRoundedINTEL ISubSatINTEL USubSatINTEL IMul32x16INTEL
        UMul32x16INTEL: per_lane(Kinds::INT), per_lane(Kinds::INT) => INTS;
        BitwiseFunctionINTEL: RESULT, RESULT, RESULT, CONSTANT32 => INTS;
        ConvertFToBF16INTEL: per_lane(Kinds::FLOAT) => number(Kinds::INT, Lanes::Elementwise, Width::Exactly(16));
        ConvertBF16ToFINTEL: per_lane(Kinds::INT) => number(Kinds::FLOAT, Lanes::Elementwise, Width::Exactly(32));
        RoundFToTF32INTEL: RESULT => FLOATS32;
        FPGARegALTERA: RESULT => ANYTHING;
        MaskedGatherINTEL: ANYTHING, per_lane(Kinds::BOOL) => NUMBERS;
        MaskedScatterINTEL: NUMBERS, ANYTHING, any_width(Kinds::BOOL, Lanes::Of(Slot::First)) => ANYTHING;
        VariableLengthArrayINTEL: INT => LOCAL;
        SaveMemoryINTEL RestoreMemoryINTEL: LOCAL => LOCAL;
        WritePackedPrimitiveIndices4x8NV: INT32, INT32 => ANYTHING;
        AllocateNodePayloadsAMDX: SCOPE, INT32, INT32 => Want::Pointer(&[NodePayloadAMDX]);
        EnqueueNodePayloadsAMDX FinishWritingNodePayloadAMDX: Want::Pointer(&[NodePayloadAMDX]) => BOOL;

        ConvertUToImageNV ConvertHandleToImageINTEL: HANDLE => IMAGE;
        ConvertUToSamplerNV ConvertHandleToSamplerINTEL: HANDLE => SAMPLER;
        ConvertUToSampledImageNV ConvertHandleToSampledImageINTEL: HANDLE => SAMPLED;
        ConvertImageToUNV: IMAGE => HANDLE;
        ConvertSamplerToUNV: SAMPLER => HANDLE;
        ConvertSampledImageToUNV: SAMPLED => HANDLE;
        FragmentMaskFetchAMD: Want::Either(&IMAGE, &SAMPLED), INTS => INT32;
        FragmentFetchAMD: Want::Either(&IMAGE, &SAMPLED), INTS, INT => NUMBERS;
        ImageSampleFootprintNV: SAMPLED, FLOATS, INT, BOOL => Want::Declared(Op::TypeStruct);
        ImageSampleWeightedQCOM: SAMPLED, FLOAT2, SAMPLED => NUMBERS;
        ImageBoxFilterQCOM: SAMPLED, FLOAT2, FLOAT2 => NUMBERS;
        ImageBlockMatchSSDQCOM ImageBlockMatchSADQCOM ImageBlockMatchWindowSSDQCOM ImageBlockMatchWindowSADQCOM
        ImageBlockMatchGatherSSDQCOM ImageBlockMatchGatherSADQCOM: SAMPLED, INT2, SAMPLED, INT2, INT2 => NUMBERS;
    }
}
