//! Rays, ray queries and hit objects.

use StorageClass::*;

use super::table;
use crate::check::frame::want::*;
use crate::check::frame::*;

const VEC3: Want = vector32(Kinds::FLOAT, 3);
const SCENE: Want = Want::Declared(Op::TypeAccelerationStructureKHR);
const ADDRESS: Want = Want::Either(&number(Kinds::UINT, Lanes::Scalar, Width::Exactly(64)), &vector32(Kinds::UINT, 2));
const QUERY: Want = Want::PointerTo(Op::TypeRayQueryKHR);
/// Says whether the candidate or the committed intersection is meant.
const WHICH: Want = CONSTANT32;
const PAYLOAD: Want = Want::Variable(&[RayPayloadKHR, IncomingRayPayloadKHR]);
const HIT_NV: Want = Want::PointerTo(Op::TypeHitObjectNV);
const HIT_EXT: Want = Want::PointerTo(Op::TypeHitObjectEXT);
const ATTRIBUTES_NV: Want = Want::Variable(&[HitObjectAttributeNV]);
const ATTRIBUTES_EXT: Want = Want::Variable(&[HitObjectAttributeEXT]);

// A ray is an origin, a least distance, a direction and a greatest distance: `VEC3, FLOAT32, VEC3, FLOAT32`.
pub fn of(op: Op) -> Option<&'static Signature> {
    table! { op;
        TraceRayKHR: SCENE, INT32, INT32, INT32, INT32, INT32, VEC3, FLOAT32, VEC3, FLOAT32, PAYLOAD => ANYTHING;
        ExecuteCallableKHR: UINT32, Want::Variable(&[CallableDataKHR, IncomingCallableDataKHR]) => ANYTHING;
        ReportIntersectionKHR: FLOAT32, UINT32 => BOOL;
        ConvertUToAccelerationStructureKHR:
            ADDRESS => SCENE;

        RayQueryInitializeKHR: QUERY, SCENE, INT32, INT32, VEC3, FLOAT32, VEC3, FLOAT32 => ANYTHING;
        RayQueryTerminateKHR RayQueryConfirmIntersectionKHR RayQueryGenerateIntersectionKHR: QUERY, FLOAT32 => ANYTHING;
        RayQueryProceedKHR RayQueryGetIntersectionFrontFaceKHR RayQueryGetIntersectionCandidateAABBOpaqueKHR
        RayQueryIsSphereHitNV RayQueryIsLSSHitNV: QUERY, WHICH => BOOL;
        RayQueryGetRayTMinKHR RayQueryGetIntersectionTKHR RayQueryGetIntersectionSphereRadiusNV
        RayQueryGetIntersectionLSSHitValueNV: QUERY, WHICH => FLOAT32;
        RayQueryGetRayFlagsKHR RayQueryGetIntersectionTypeKHR RayQueryGetIntersectionInstanceCustomIndexKHR
        RayQueryGetIntersectionInstanceIdKHR RayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR
        RayQueryGetIntersectionGeometryIndexKHR RayQueryGetIntersectionPrimitiveIndexKHR
        RayQueryGetIntersectionClusterIdNV: QUERY, WHICH => INT32;
        RayQueryGetIntersectionBarycentricsKHR: QUERY, WHICH => vector32(Kinds::FLOAT, 2);
        RayQueryGetIntersectionObjectRayDirectionKHR RayQueryGetIntersectionObjectRayOriginKHR
        RayQueryGetWorldRayDirectionKHR RayQueryGetWorldRayOriginKHR RayQueryGetIntersectionSpherePositionNV:
            QUERY, WHICH => VEC3;
        RayQueryGetIntersectionObjectToWorldKHR RayQueryGetIntersectionWorldToObjectKHR:
            QUERY, WHICH => Want::Transform;
        RayQueryGetIntersectionTriangleVertexPositionsKHR: QUERY, WHICH => Want::ArrayOf(&VEC3, 3);
        RayQueryGetIntersectionLSSPositionsNV: QUERY, WHICH => Want::ArrayOf(&VEC3, 2);
        RayQueryGetIntersectionLSSRadiiNV: QUERY, WHICH => Want::ArrayOf(&FLOAT32, 2);

        ReorderThreadWithHintNV ReorderThreadWithHintEXT: INT32, INT32 => ANYTHING;
        HitObjectIsSphereHitNV HitObjectIsLSSHitNV: HIT_NV => BOOL;
        HitObjectGetClusterIdNV: HIT_NV => INT32;
        HitObjectGetSphereRadiusNV: HIT_NV => FLOAT32;
        HitObjectGetSpherePositionNV: HIT_NV => VEC3;
        HitObjectGetLSSPositionsNV: HIT_NV => Want::ArrayOf(&VEC3, 2);
        HitObjectGetLSSRadiiNV: HIT_NV => Want::ArrayOf(&FLOAT32, 2);

        HitObjectRecordEmptyNV ReorderThreadWithHitObjectNV: HIT_NV, INT32, INT32 => ANYTHING;
        HitObjectIsEmptyNV HitObjectIsHitNV HitObjectIsMissNV: HIT_NV => BOOL;
        HitObjectGetShaderBindingTableRecordIndexNV HitObjectGetHitKindNV HitObjectGetPrimitiveIndexNV
        HitObjectGetGeometryIndexNV HitObjectGetInstanceIdNV HitObjectGetInstanceCustomIndexNV: HIT_NV => INT32;
        HitObjectGetCurrentTimeNV HitObjectGetRayTMaxNV HitObjectGetRayTMinNV: HIT_NV => FLOAT32;
        HitObjectGetObjectRayDirectionNV HitObjectGetObjectRayOriginNV HitObjectGetWorldRayDirectionNV
        HitObjectGetWorldRayOriginNV: HIT_NV => VEC3;
        HitObjectGetWorldToObjectNV HitObjectGetObjectToWorldNV: HIT_NV => Want::Transform;
        HitObjectGetShaderRecordBufferHandleNV: HIT_NV => vector32(Kinds::INT, 2);
        HitObjectGetAttributesNV: HIT_NV, ATTRIBUTES_NV => ANYTHING;
        HitObjectExecuteShaderNV: HIT_NV, PAYLOAD => ANYTHING;
        HitObjectRecordMissNV: HIT_NV, UINT32, VEC3, FLOAT32, VEC3, FLOAT32 => ANYTHING;
        HitObjectTraceRayNV:
            HIT_NV, SCENE, INT32, UINT32, UINT32, UINT32, UINT32, VEC3, FLOAT32, VEC3, FLOAT32,
            PAYLOAD => ANYTHING;
        HitObjectTraceRayMotionNV:
            HIT_NV, SCENE, INT32, UINT32, UINT32, UINT32, UINT32, VEC3, FLOAT32, VEC3, FLOAT32, FLOAT32,
            PAYLOAD => ANYTHING;
        HitObjectRecordHitNV:
            HIT_NV, SCENE, INT32, INT32, INT32, UINT32, UINT32, UINT32, VEC3, FLOAT32, VEC3, FLOAT32, ATTRIBUTES_NV
            => ANYTHING;
        HitObjectRecordHitWithIndexNV:
            HIT_NV, SCENE, INT32, INT32, INT32, UINT32, UINT32, VEC3, FLOAT32, VEC3, FLOAT32, ATTRIBUTES_NV => ANYTHING;

        HitObjectRecordEmptyEXT ReorderThreadWithHitObjectEXT HitObjectSetShaderBindingTableRecordIndexEXT:
            HIT_EXT, INT32, INT32 => ANYTHING;
        HitObjectIsEmptyEXT HitObjectIsHitEXT HitObjectIsMissEXT: HIT_EXT => BOOL;
        HitObjectGetShaderBindingTableRecordIndexEXT HitObjectGetHitKindEXT HitObjectGetPrimitiveIndexEXT
        HitObjectGetGeometryIndexEXT HitObjectGetInstanceIdEXT HitObjectGetInstanceCustomIndexEXT
        HitObjectGetRayFlagsEXT: HIT_EXT => INT32;
        HitObjectGetCurrentTimeEXT HitObjectGetRayTMaxEXT HitObjectGetRayTMinEXT: HIT_EXT => FLOAT32;
        HitObjectGetObjectRayDirectionEXT HitObjectGetObjectRayOriginEXT HitObjectGetWorldRayDirectionEXT
        HitObjectGetWorldRayOriginEXT: HIT_EXT => VEC3;
        HitObjectGetWorldToObjectEXT HitObjectGetObjectToWorldEXT: HIT_EXT => Want::Transform;
        HitObjectGetShaderRecordBufferHandleEXT: HIT_EXT => vector32(Kinds::INT, 2);
        HitObjectGetIntersectionTriangleVertexPositionsEXT: HIT_EXT => Want::ArrayOf(&VEC3, 3);
        HitObjectGetAttributesEXT: HIT_EXT, ATTRIBUTES_EXT => ANYTHING;
        HitObjectExecuteShaderEXT HitObjectReorderExecuteShaderEXT: HIT_EXT, PAYLOAD, INT32, INT32 => ANYTHING;
        HitObjectRecordFromQueryEXT: HIT_EXT, QUERY, INT32, ATTRIBUTES_EXT, INT32 => ANYTHING;
        HitObjectRecordMissEXT HitObjectRecordMissMotionEXT:
            HIT_EXT, INT32, UINT32, VEC3, FLOAT32, VEC3, FLOAT32, FLOAT32 => ANYTHING;
        HitObjectTraceRayEXT HitObjectTraceReorderExecuteEXT:
            HIT_EXT, SCENE, INT32, UINT32, UINT32, UINT32, UINT32, VEC3, FLOAT32, VEC3, FLOAT32,
            PAYLOAD, INT32, INT32 => ANYTHING;
        HitObjectTraceRayMotionEXT HitObjectTraceMotionReorderExecuteEXT:
            HIT_EXT, SCENE, INT32, UINT32, UINT32, UINT32, UINT32, VEC3, FLOAT32, VEC3, FLOAT32, FLOAT32,
            PAYLOAD, INT32, INT32 => ANYTHING;
    }
}

pub fn pedantic(op: Op) -> Option<&'static Signature> {
    table! { op;
        TraceRayMotionNV:
            SCENE, INT32, INT32, INT32, INT32, INT32, VEC3, FLOAT32, VEC3, FLOAT32, FLOAT32, PAYLOAD => ANYTHING;
        TraceNV: SCENE, INT32, INT32, INT32, INT32, INT32, VEC3, FLOAT32, VEC3, FLOAT32, INT32 => ANYTHING;
        TraceMotionNV:
            SCENE, INT32, INT32, INT32, INT32, INT32, VEC3, FLOAT32, VEC3, FLOAT32, FLOAT32, INT32 => ANYTHING;
        ExecuteCallableNV: INT32, INT32 => ANYTHING;
        FetchMicroTriangleVertexPositionNV: SCENE, INT32, INT32, INT32, vector32(Kinds::INT, 2) => VEC3;
        FetchMicroTriangleVertexBarycentricNV:
            SCENE, INT32, INT32, INT32, vector32(Kinds::INT, 2) => vector32(Kinds::FLOAT, 2);
        HitObjectRecordMissMotionNV: HIT_NV, INT32, VEC3, FLOAT32, VEC3, FLOAT32, FLOAT32 => ANYTHING;
        HitObjectRecordHitMotionNV:
            HIT_NV, SCENE, INT32, INT32, INT32, INT32, INT32, INT32, VEC3, FLOAT32, VEC3, FLOAT32, FLOAT32,
            ATTRIBUTES_NV => ANYTHING;
        HitObjectRecordHitWithIndexMotionNV:
            HIT_NV, SCENE, INT32, INT32, INT32, INT32, INT32, VEC3, FLOAT32, VEC3, FLOAT32, FLOAT32, ATTRIBUTES_NV
            => ANYTHING;
    }
}
