//! The instructions that shaders compute with.

use super::table;
use crate::check::frame::want::*;
use crate::check::frame::*;

const INT_ELEMENTS: Want = any_width(Kinds::INT, Lanes::Elementwise);
const UINT_ELEMENTS: Want = any_width(Kinds::UINT, Lanes::Elementwise);
const FLOAT_ELEMENTS: Want = any_width(Kinds::FLOAT, Lanes::Elementwise);
const FLOAT_VECTOR: Want = any_width(Kinds::FLOAT, Lanes::Vector);
const VECTOR: Want = any_width(Kinds::ALL, Lanes::Vector);
const INTS_LIKE_FIRST: Want = number(Kinds::INT, Lanes::Of(Slot::First), Width::Of(Slot::First));
const UINTS: Want = any_width(Kinds::UINT, Lanes::ScalarOrVector);
const NUMBER: Want = any_width(Kinds::NUMERIC, Lanes::Scalar);
pub const NUMBERS: Want = any_width(Kinds::NUMERIC, Lanes::ScalarOrVector);
pub const PLAIN: Want = any_width(Kinds::ALL, Lanes::ScalarOrVector);

pub const SCOPE: Want = INT32;
/// The scope of an operation of a kernel's group, which `sync.group-scope` looks at.
pub const GROUP: Want = ANYTHING;
pub const SEMANTICS: Want = INT32;
pub const BALLOT: Want = vector32(Kinds::UINT, 4);

/// Of another width than the result, and as many components.
const fn resized(kinds: Kinds) -> Want {
    number(kinds, Lanes::Of(Slot::Result), Width::OtherThan(Slot::Result))
}

#[inline]
pub fn of(op: Op) -> Option<&'static Signature> {
    table! { op;
        FNegate FAdd FSub FMul FDiv: RESULT, RESULT => FLOAT_ELEMENTS;
        FRem FMod FmaKHR: RESULT, RESULT, RESULT => FLOATS;
        SNegate IAdd ISub IMul SDiv: INTS_LIKE_RESULT, INTS_LIKE_RESULT => INT_ELEMENTS;
        UDiv: RESULT, RESULT => UINT_ELEMENTS;
        UMod: RESULT, RESULT => UINTS;
        SRem SMod: INTS_LIKE_RESULT, INTS_LIKE_RESULT => INTS;
        VectorTimesScalar: RESULT, COMPONENT => FLOAT_VECTOR;
        Dot: FLOAT_VECTOR, any_width(Kinds::FLOAT, Lanes::Of(Slot::First)) => FLOAT;
        SDot SUDot SDotAccSat SUDotAccSat: INTS, INTS_LIKE_FIRST, RESULT => INT;
        UDot UDotAccSat: INTS, FIRST, RESULT => UINT;

        Not BitwiseOr BitwiseXor BitwiseAnd: INTS_LIKE_RESULT, INTS_LIKE_RESULT => INTS;
        ShiftLeftLogical ShiftRightLogical ShiftRightArithmetic: INTS_LIKE_RESULT, per_lane(Kinds::INT) => INTS;
        BitFieldInsert: RESULT, RESULT, INT, INT => INTS;
        BitFieldSExtract BitFieldUExtract BitReverse: RESULT, INT, INT => INTS;
        BitCount: per_lane(Kinds::INT) => INTS;

        Any All: any_width(Kinds::BOOL, Lanes::Vector) => BOOL;
        LogicalNot LogicalEqual LogicalNotEqual LogicalOr LogicalAnd: RESULT, RESULT => BOOLS;
        IEqual INotEqual UGreaterThan SGreaterThan UGreaterThanEqual SGreaterThanEqual ULessThan SLessThan
        ULessThanEqual SLessThanEqual: per_lane(Kinds::INT), INTS_LIKE_FIRST => BOOLS;
        IsNan IsInf IsFinite IsNormal SignBitSet FOrdEqual FOrdNotEqual FOrdLessThan FOrdGreaterThan FOrdLessThanEqual
        FOrdGreaterThanEqual FUnordEqual FUnordNotEqual FUnordLessThan FUnordGreaterThan FUnordLessThanEqual
        FUnordGreaterThanEqual LessOrGreater Ordered Unordered: per_lane(Kinds::FLOAT), FIRST => BOOLS;
        Select: BOOLS, RESULT, RESULT => ANYTHING;

        ConvertFToU: per_lane(Kinds::FLOAT) => UINT_ELEMENTS;
        ConvertFToS: per_lane(Kinds::FLOAT) => INT_ELEMENTS;
        ConvertSToF ConvertUToF: per_lane(Kinds::INT) => FLOAT_ELEMENTS;
        UConvert: resized(Kinds::INT) => UINT_ELEMENTS;
        SConvert: resized(Kinds::INT) => INT_ELEMENTS;
        FConvert: resized(Kinds::FLOAT) => FLOAT_ELEMENTS;
        SatConvertSToU SatConvertUToS: per_lane(Kinds::INT) => INTS;
        QuantizeToF16: RESULT => number(Kinds::FLOAT, Lanes::ScalarOrVector, Width::Exactly(32));

        CopyObject FreezeKHR ArithmeticFenceEXT: RESULT => ANYTHING;
        ExpectKHR: RESULT, RESULT => any_width(Kinds::INT.or(Kinds::BOOL), Lanes::ScalarOrVector);
        AssumeTrueKHR BranchConditional: BOOL => ANYTHING;
        VectorExtractDynamic: VECTOR, INT => Want::ComponentOf(Slot::First);
        VectorInsertDynamic: RESULT, COMPONENT, INT => VECTOR;

        DPdx DPdy Fwidth DPdxFine DPdyFine FwidthFine DPdxCoarse DPdyCoarse FwidthCoarse: RESULT => FLOATS;
        EmitStreamVertex EndStreamPrimitive: INT => ANYTHING;
        IsHelperInvocationEXT: => BOOL;
        ImageSparseTexelsResident: INT => BOOL;
        EmitMeshTasksEXT SetMeshOutputsEXT: UINT32, UINT32, UINT32 => ANYTHING;
        ReadClockKHR: SCOPE => UINTS;

        ControlBarrier: SCOPE, SCOPE, SEMANTICS => ANYTHING;
        MemoryBarrier: SCOPE, SEMANTICS => ANYTHING;
        AtomicLoad: POINTER, SCOPE, SEMANTICS => NUMBER;
        AtomicStore: POINTER, SCOPE, SEMANTICS, NUMBER => ANYTHING;
        AtomicExchange: POINTER, SCOPE, SEMANTICS, RESULT => NUMBERS;
        AtomicCompareExchange AtomicCompareExchangeWeak: POINTER, SCOPE, SEMANTICS, SEMANTICS, RESULT, RESULT => INT;
        AtomicIIncrement AtomicIDecrement AtomicIAdd AtomicISub AtomicSMin AtomicUMin AtomicSMax AtomicUMax AtomicAnd
        AtomicOr AtomicXor: POINTER, SCOPE, SEMANTICS, RESULT => INT;
        AtomicFAddEXT AtomicFMinEXT AtomicFMaxEXT: POINTER, SCOPE, SEMANTICS, RESULT => FLOATS;
        AtomicFlagTestAndSet AtomicFlagClear: POINTER, SCOPE, SEMANTICS => BOOL;

        GroupNonUniformElect GroupNonUniformAll GroupNonUniformAny: SCOPE, BOOL => BOOL;
        GroupAll GroupAny: GROUP, BOOL => BOOL;
        GroupNonUniformQuadAllKHR GroupNonUniformQuadAnyKHR SubgroupAllKHR SubgroupAnyKHR: BOOL => BOOL;
        GroupNonUniformAllEqual: SCOPE, PLAIN => BOOL;
        GroupNonUniformBroadcastFirst GroupNonUniformBroadcast GroupNonUniformRotateKHR GroupNonUniformShuffle
        GroupNonUniformShuffleXor GroupNonUniformShuffleUp GroupNonUniformShuffleDown GroupNonUniformQuadBroadcast
        GroupNonUniformQuadSwap: SCOPE, RESULT, UINT, UINT => PLAIN;
        GroupNonUniformBallot: SCOPE, BOOL => BALLOT;
        GroupNonUniformInverseBallot GroupNonUniformBallotBitExtract: SCOPE, BALLOT, UINT => BOOL;
        GroupNonUniformBallotBitCount GroupNonUniformBallotFindLSB GroupNonUniformBallotFindMSB: SCOPE, BALLOT => UINT;
        GroupNonUniformIAdd GroupNonUniformIMul GroupNonUniformSMin GroupNonUniformSMax GroupNonUniformBitwiseAnd
        GroupNonUniformBitwiseOr GroupNonUniformBitwiseXor: SCOPE, RESULT => INTS;
        GroupIAdd GroupSMin GroupSMax GroupUMin GroupUMax: GROUP, RESULT => INTS;
        GroupNonUniformUMin GroupNonUniformUMax: SCOPE, RESULT => UINTS;
        GroupNonUniformFAdd GroupNonUniformFMul GroupNonUniformFMin GroupNonUniformFMax: SCOPE, RESULT => FLOATS;
        GroupFAdd GroupFMin GroupFMax: GROUP, RESULT => FLOATS;
        GroupNonUniformLogicalAnd GroupNonUniformLogicalOr GroupNonUniformLogicalXor: SCOPE, RESULT => BOOLS;
        GroupBroadcast: GROUP, RESULT => PLAIN;
    }
}
