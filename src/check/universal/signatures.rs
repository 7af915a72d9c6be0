//! The types of operands and results, as tables.

use crate::check::frame::want::*;
use crate::check::frame::*;

pub const RULES: &[Rule] = &[Rule::each("operands.types", |op| of(op).is_some(), check).safety()];

const INT_ELEMENTS: Want = any_width(Kinds::INT, Lanes::Elementwise);
const UINT_ELEMENTS: Want = any_width(Kinds::UINT, Lanes::Elementwise);
const FLOAT_ELEMENTS: Want = any_width(Kinds::FLOAT, Lanes::Elementwise);
const FLOAT_VECTOR: Want = any_width(Kinds::FLOAT, Lanes::Vector);
const INTS_LIKE_FIRST: Want = number(Kinds::INT, Lanes::Of(Slot::First), Width::Of(Slot::First));
const PLAIN: Want = any_width(Kinds::ALL, Lanes::ScalarOrVector);
const VEC3: Want = vector32(Kinds::FLOAT, 3);

const SCOPE: Want = INT32;
const SEMANTICS: Want = INT32;
const BALLOT: Want = vector32(Kinds::UINT, 4);
const QUERY: Want = Want::PointerTo(Op::TypeRayQueryKHR);
const SCENE: Want = Want::Declared(Op::TypeAccelerationStructureKHR);

/// Of another width than the result, and as many components.
const fn resized(kinds: Kinds) -> Want {
    number(kinds, Lanes::Of(Slot::Result), Width::OtherThan(Slot::Result))
}

pub fn check(inst: &Subject) -> Verdict {
    of(inst.op).map_or(Ok(()), |signature| inst.fit(signature))
}

/// What a table can say of a core instruction. The other rules of this module say the rest.
#[inline]
pub fn of(op: Op) -> Option<&'static Signature> {
    use Op::*;
    Some(match op {
        FNegate => signature!(RESULT => FLOAT_ELEMENTS),
        FAdd | FSub | FMul | FDiv => signature!(RESULT, RESULT => FLOAT_ELEMENTS),
        FRem | FMod | FmaKHR => signature!(RESULT, RESULT, RESULT => FLOATS),
        SNegate | IAdd | ISub | IMul | SDiv => signature!(INTS_LIKE_RESULT, INTS_LIKE_RESULT => INT_ELEMENTS),
        UDiv | UMod => signature!(RESULT, RESULT => UINT_ELEMENTS),
        SRem | SMod => signature!(INTS_LIKE_RESULT, INTS_LIKE_RESULT => INTS),
        VectorTimesScalar => signature!(RESULT, COMPONENT => FLOAT_VECTOR),
        Dot => signature!(FLOAT_VECTOR, any_width(Kinds::FLOAT, Lanes::Of(Slot::First)) => FLOAT),
        SDot | SUDot => signature!(INTS, any_width(Kinds::INT, Lanes::Of(Slot::First)) => INT),
        UDot => signature!(INTS, FIRST => UINT),
        SDotAccSat | SUDotAccSat => signature!(INTS, any_width(Kinds::INT, Lanes::Of(Slot::First)), RESULT => INT),
        UDotAccSat => signature!(INTS, FIRST, RESULT => UINT),

        Not | BitwiseOr | BitwiseXor | BitwiseAnd => signature!(INTS_LIKE_RESULT, INTS_LIKE_RESULT => INT_ELEMENTS),
        ShiftLeftLogical | ShiftRightLogical | ShiftRightArithmetic => {
            signature!(INTS_LIKE_RESULT, per_lane(Kinds::INT) => INT_ELEMENTS)
        }
        BitFieldInsert => signature!(RESULT, RESULT, INT, INT => INTS),
        BitFieldSExtract | BitFieldUExtract | BitReverse => signature!(RESULT, INT, INT => INTS),
        BitCount => signature!(per_lane(Kinds::INT) => INTS),

        Any | All => signature!(any_width(Kinds::BOOL, Lanes::Vector) => BOOL),
        LogicalNot | LogicalEqual | LogicalNotEqual | LogicalOr | LogicalAnd => signature!(RESULT, RESULT => BOOLS),
        IEqual | INotEqual | UGreaterThan | SGreaterThan | UGreaterThanEqual | SGreaterThanEqual | ULessThan
        | SLessThan | ULessThanEqual | SLessThanEqual => {
            signature!(per_lane(Kinds::INT), INTS_LIKE_FIRST => BOOLS)
        }
        IsNan | IsInf | IsFinite | IsNormal | SignBitSet => signature!(per_lane(Kinds::FLOAT) => BOOLS),
        FOrdEqual | FOrdNotEqual | FOrdLessThan | FOrdGreaterThan | FOrdLessThanEqual | FOrdGreaterThanEqual => {
            signature!(per_lane(Kinds::FLOAT), FIRST => BOOLS)
        }
        FUnordEqual | FUnordNotEqual | FUnordLessThan | FUnordGreaterThan => {
            signature!(per_lane(Kinds::FLOAT), FIRST => BOOLS)
        }
        FUnordLessThanEqual | FUnordGreaterThanEqual | LessOrGreater | Ordered | Unordered => {
            signature!(per_lane(Kinds::FLOAT), FIRST => BOOLS)
        }
        Select => signature!(BOOLS, RESULT, RESULT => ANYTHING),

        ConvertFToU => signature!(per_lane(Kinds::FLOAT) => UINT_ELEMENTS),
        ConvertFToS => signature!(per_lane(Kinds::FLOAT) => INT_ELEMENTS),
        ConvertSToF | ConvertUToF => signature!(per_lane(Kinds::INT) => FLOAT_ELEMENTS),
        UConvert => signature!(resized(Kinds::INT) => UINT_ELEMENTS),
        SConvert => signature!(resized(Kinds::INT) => INT_ELEMENTS),
        FConvert => signature!(resized(Kinds::FLOAT) => FLOAT_ELEMENTS),
        SatConvertSToU | SatConvertUToS => signature!(per_lane(Kinds::INT) => INTS),
        QuantizeToF16 => signature!(RESULT => number(Kinds::FLOAT, Lanes::ScalarOrVector, Width::Exactly(32))),

        CopyObject | FreezeKHR | ArithmeticFenceEXT => signature!(RESULT => ANYTHING),
        ExpectKHR => signature!(RESULT, RESULT => any_width(Kinds::INT.or(Kinds::BOOL), Lanes::ScalarOrVector)),
        AssumeTrueKHR | BranchConditional => signature!(BOOL => ANYTHING),
        VectorExtractDynamic => signature!(any_width(Kinds::ALL, Lanes::Vector), INT => Want::ComponentOf(Slot::First)),
        VectorInsertDynamic => signature!(RESULT, COMPONENT, INT => any_width(Kinds::ALL, Lanes::Vector)),

        DPdx | DPdy | Fwidth | DPdxFine | DPdyFine | FwidthFine | DPdxCoarse | DPdyCoarse | FwidthCoarse => {
            signature!(RESULT => FLOATS)
        }
        EmitStreamVertex | EndStreamPrimitive => signature!(INT => ANYTHING),
        IsHelperInvocationEXT => signature!(=> BOOL),
        ImageSparseTexelsResident => signature!(INT => BOOL),
        EmitMeshTasksEXT | SetMeshOutputsEXT => signature!(UINT32, UINT32, UINT32 => ANYTHING),
        ReadClockKHR => signature!(SCOPE => any_width(Kinds::UINT, Lanes::ScalarOrVector)),
        _ => return of_synchronization(op).or_else(|| of_ray_tracing(op)),
    })
}

fn of_synchronization(op: Op) -> Option<&'static Signature> {
    use Op::*;
    const NUMBER: Want = any_width(Kinds::NUMERIC, Lanes::Scalar);
    Some(match op {
        ControlBarrier => signature!(SCOPE, SCOPE, SEMANTICS => ANYTHING),
        MemoryBarrier => signature!(SCOPE, SEMANTICS => ANYTHING),

        AtomicLoad => signature!(ANYTHING, SCOPE, SEMANTICS => NUMBER),
        AtomicStore => signature!(ANYTHING, SCOPE, SEMANTICS, NUMBER => ANYTHING),
        AtomicExchange => {
            signature!(ANYTHING, SCOPE, SEMANTICS, RESULT => any_width(Kinds::NUMERIC, Lanes::ScalarOrVector))
        }
        AtomicCompareExchange | AtomicCompareExchangeWeak => {
            signature!(ANYTHING, SCOPE, SEMANTICS, SEMANTICS, RESULT, RESULT => INT)
        }
        AtomicIIncrement | AtomicIDecrement | AtomicIAdd | AtomicISub | AtomicSMin | AtomicUMin | AtomicSMax
        | AtomicUMax | AtomicAnd | AtomicOr | AtomicXor => signature!(ANYTHING, SCOPE, SEMANTICS, RESULT => INT),
        AtomicFAddEXT | AtomicFMinEXT | AtomicFMaxEXT => signature!(ANYTHING, SCOPE, SEMANTICS, RESULT => FLOATS),
        AtomicFlagTestAndSet => signature!(Want::PointerTo(TypeInt), SCOPE, SEMANTICS => BOOL),
        AtomicFlagClear => signature!(Want::PointerTo(TypeInt), SCOPE, SEMANTICS => ANYTHING),

        GroupNonUniformElect => signature!(SCOPE => BOOL),
        GroupNonUniformAll | GroupNonUniformAny | GroupAll | GroupAny => signature!(SCOPE, BOOL => BOOL),
        GroupNonUniformQuadAllKHR | GroupNonUniformQuadAnyKHR | SubgroupAllKHR | SubgroupAnyKHR => {
            signature!(BOOL => BOOL)
        }
        GroupNonUniformAllEqual => signature!(SCOPE, PLAIN => BOOL),
        GroupNonUniformBroadcastFirst | GroupNonUniformBroadcast | GroupNonUniformRotateKHR => {
            signature!(SCOPE, RESULT, UINT, UINT => PLAIN)
        }
        GroupNonUniformShuffle | GroupNonUniformShuffleXor | GroupNonUniformShuffleUp | GroupNonUniformShuffleDown => {
            signature!(SCOPE, RESULT, UINT => PLAIN)
        }
        GroupNonUniformQuadBroadcast | GroupNonUniformQuadSwap => signature!(SCOPE, RESULT, UINT => PLAIN),
        GroupNonUniformBallot => signature!(SCOPE, BOOL => BALLOT),
        GroupNonUniformInverseBallot | GroupNonUniformBallotBitExtract => signature!(SCOPE, BALLOT, UINT => BOOL),
        GroupNonUniformBallotBitCount | GroupNonUniformBallotFindLSB | GroupNonUniformBallotFindMSB => {
            signature!(SCOPE, BALLOT => UINT)
        }
        GroupNonUniformIAdd | GroupNonUniformIMul | GroupNonUniformSMin | GroupNonUniformSMax | GroupIAdd => {
            signature!(SCOPE, RESULT => INTS)
        }
        GroupNonUniformBitwiseAnd | GroupNonUniformBitwiseOr | GroupNonUniformBitwiseXor => {
            signature!(SCOPE, RESULT => INTS)
        }
        GroupSMin | GroupSMax | GroupUMin | GroupUMax => signature!(SCOPE, RESULT => INTS),
        GroupNonUniformUMin | GroupNonUniformUMax => {
            signature!(SCOPE, RESULT => any_width(Kinds::UINT, Lanes::ScalarOrVector))
        }
        GroupNonUniformFAdd | GroupNonUniformFMul | GroupNonUniformFMin | GroupNonUniformFMax => {
            signature!(SCOPE, RESULT => FLOATS)
        }
        GroupFAdd | GroupFMin | GroupFMax => signature!(SCOPE, RESULT => FLOATS),
        GroupNonUniformLogicalAnd | GroupNonUniformLogicalOr | GroupNonUniformLogicalXor => {
            signature!(SCOPE, RESULT => BOOLS)
        }
        GroupBroadcast => signature!(SCOPE, RESULT, INTS => PLAIN),
        _ => return None,
    })
}

fn of_ray_tracing(op: Op) -> Option<&'static Signature> {
    use Op::*;
    Some(match op {
        TraceRayKHR => signature!(SCENE, INT32, INT32, INT32, INT32, INT32, VEC3, FLOAT32, VEC3, FLOAT32 => ANYTHING),
        ExecuteCallableKHR => signature!(UINT32 => ANYTHING),
        ReportIntersectionKHR => signature!(FLOAT32, UINT32 => BOOL),

        RayQueryInitializeKHR => signature!(QUERY, SCENE, INT32, INT32, VEC3, FLOAT32, VEC3, FLOAT32 => ANYTHING),
        RayQueryTerminateKHR | RayQueryConfirmIntersectionKHR => signature!(QUERY => ANYTHING),
        RayQueryGenerateIntersectionKHR => signature!(QUERY, FLOAT32 => ANYTHING),
        RayQueryProceedKHR | RayQueryGetIntersectionFrontFaceKHR | RayQueryGetIntersectionCandidateAABBOpaqueKHR => {
            signature!(QUERY, INT32 => BOOL)
        }
        RayQueryGetRayTMinKHR | RayQueryGetIntersectionTKHR => signature!(QUERY, INT32 => FLOAT32),
        RayQueryGetRayFlagsKHR
        | RayQueryGetIntersectionTypeKHR
        | RayQueryGetIntersectionInstanceCustomIndexKHR
        | RayQueryGetIntersectionInstanceIdKHR
        | RayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR
        | RayQueryGetIntersectionGeometryIndexKHR
        | RayQueryGetIntersectionPrimitiveIndexKHR => signature!(QUERY, INT32 => INT32),
        RayQueryGetIntersectionBarycentricsKHR => signature!(QUERY, INT32 => vector32(Kinds::FLOAT, 2)),
        RayQueryGetIntersectionObjectRayDirectionKHR
        | RayQueryGetIntersectionObjectRayOriginKHR
        | RayQueryGetWorldRayDirectionKHR
        | RayQueryGetWorldRayOriginKHR => signature!(QUERY, INT32 => VEC3),
        RayQueryGetIntersectionObjectToWorldKHR | RayQueryGetIntersectionWorldToObjectKHR => {
            signature!(QUERY, INT32 => Want::Transform)
        }
        _ => return None,
    })
}
