//! When each built-in may be read, and what changes it.

use super::presence::Presence;
use super::table::rows;
use crate::spec::BuiltIn;

/// What can change an input while a shader runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Changes {
    Never,
    /// A ray-tracing call, after which the invocation may be in another subgroup.
    OnRepack,
    /// Reporting an intersection.
    OnReport,
    /// Demoting the invocation to a helper.
    OnDemote,
}

#[derive(Clone, Copy, Debug)]
pub struct BuiltInRow {
    pub presence: Presence,
    pub changes: Changes,
    /// Whether it may be read only where the shader has tested that it applies.
    pub is_conditional: bool,
    /// Whether using it makes a fragment shader run for each sample.
    pub enables_sample_shading: bool,
}

impl BuiltIn {
    pub(crate) fn row(self) -> BuiltInRow {
        const PLAIN: BuiltInRow = BuiltInRow {
            presence: Presence::Inert,
            changes: Changes::Never,
            is_conditional: false,
            enables_sample_shading: false,
        };
        rows! { self, BuiltIn;
            // Those that a shader writes are kept as the outputs that they are.
            PLAIN => {
                Position PointSize ClipDistance CullDistance VertexId InstanceId PrimitiveId InvocationId Layer
                ViewportIndex TessLevelOuter TessLevelInner TessCoord PatchVertices FragCoord PointCoord FrontFacing
                SampleMask FragDepth NumWorkgroups WorkgroupSize WorkgroupId LocalInvocationId GlobalInvocationId
                LocalInvocationIndex WorkDim GlobalSize EnqueuedWorkgroupSize GlobalOffset GlobalLinearId
                SubgroupMaxSize NumSubgroups NumEnqueuedSubgroups SubgroupId VertexIndex InstanceIndex CoreCountARM
                CoreMaxIDARM WarpMaxIDARM BaseVertex BaseInstance DrawIndex PrimitiveShadingRateKHR DeviceIndex
                ViewIndex ShadingRateKHR TileOffsetQCOM TileDimensionQCOM TileApronSizeQCOM BaryCoordNoPerspAMD
                BaryCoordNoPerspCentroidAMD BaryCoordSmoothAMD BaryCoordSmoothCentroidAMD BaryCoordPullModelAMD
                FragStencilRefEXT RemainingRecursionLevelsAMDX ShaderIndexAMDX SamplerHeapEXT ResourceHeapEXT
                ViewportMaskNV SecondaryPositionNV SecondaryViewportMaskNV PositionPerViewNV ViewportMaskPerViewNV
                FullyCoveredEXT TaskCountNV PrimitiveCountNV PrimitiveIndicesNV ClipDistancePerViewNV
                CullDistancePerViewNV LayerPerViewNV MeshViewCountNV MeshViewIndicesNV BaryCoordKHR BaryCoordNoPerspKHR
                FragSizeEXT FragInvocationCountEXT PrimitivePointIndicesEXT PrimitiveLineIndicesEXT
                PrimitiveTriangleIndicesEXT CullPrimitiveEXT LaunchIdKHR LaunchSizeKHR WorldRayOriginKHR
                WorldRayDirectionKHR ObjectRayOriginKHR ObjectRayDirectionKHR RayTminKHR InstanceCustomIndexKHR
                ObjectToWorldKHR WorldToObjectKHR HitKindKHR CurrentRayTimeNV IncomingRayFlagsKHR RayGeometryIndexKHR
                HitIsSphereNV HitIsLSSNV WarpsPerSMNV SMCountNV HitKindFrontFacingMicroTriangleNV
                HitKindBackFacingMicroTriangleNV CullMaskKHR
            }
            BuiltInRow { presence: Presence::Active, enables_sample_shading: true, ..PLAIN } => {
                SampleId SamplePosition BaryCoordNoPerspSampleAMD BaryCoordSmoothSampleAMD
            }
            BuiltInRow { changes: Changes::OnRepack, ..PLAIN } => {
                SubgroupSize SubgroupLocalInvocationId SubgroupEqMask SubgroupGeMask SubgroupGtMask SubgroupLeMask
                SubgroupLtMask WarpIDNV SMIDNV CoreIDARM WarpIDARM
            }
            BuiltInRow { changes: Changes::OnReport, ..PLAIN } => { RayTmaxKHR HitTNV }
            BuiltInRow { changes: Changes::OnDemote, ..PLAIN } => { HelperInvocation }
            // Each belongs to one kind of geometry.
            BuiltInRow { is_conditional: true, ..PLAIN } => {
                HitTriangleVertexPositionsKHR HitMicroTriangleVertexPositionsNV HitMicroTriangleVertexBarycentricsNV
                HitSpherePositionNV HitSphereRadiusNV HitLSSPositionsNV HitLSSRadiiNV ClusterIDNV
            }
        }
    }
}
