//! The type of each built-in in Vulkan, and the stages that read and write it.

use std::fmt;

use super::stages::Stages;
use super::table::rows;
use crate::spec::BuiltIn;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    Bool,
    Float32,
    Int32,
    Uint32,
    AnyInt,
}

/// How often a scalar or a vector is repeated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Elements {
    One,
    Array,
    ArrayOf(u32),
    ArrayOfArrays,
    Columns(u32),
}

#[derive(Clone, Copy, Debug)]
pub struct BuiltInType {
    pub scalar: Scalar,
    pub lanes: u16,
    pub elements: Elements,
}

impl BuiltInType {
    const fn vector(self, lanes: u16) -> Self {
        Self { lanes, ..self }
    }

    const fn repeated(self, elements: Elements) -> Self {
        Self { elements, ..self }
    }
}

impl fmt::Display for BuiltInType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.elements {
            Elements::One => Ok(()),
            Elements::Array => f.write_str("an array, each element "),
            Elements::ArrayOf(len) => write!(f, "an array of {len}, each "),
            Elements::ArrayOfArrays => f.write_str("an array of arrays, each element "),
            Elements::Columns(len) => write!(f, "a matrix of {len} columns, each "),
        }?;
        let scalar = match self.scalar {
            Scalar::Bool => "Boolean",
            Scalar::Float32 => "32-bit float",
            Scalar::Int32 => "32-bit integer",
            Scalar::Uint32 => "32-bit unsigned integer",
            Scalar::AnyInt => "scalar integer",
        };
        if self.lanes == 1 { write!(f, "a {scalar}") } else { write!(f, "a vector of {} {scalar}s", self.lanes) }
    }
}

/// The numbers of a built-in's VUIDs, by what is wrong with a variable.
#[derive(Clone, Copy, Debug)]
pub struct Vuids {
    pub stage: u32,
    /// It is neither an input nor an output, or no stage has it as the one that it is.
    pub class: u32,
    /// It is an input, where the stage has it as an output.
    pub input: u32,
    pub output: u32,
    pub ty: u32,
}

/// The further VUIDs of an output that a `MeshEXT` shader has for each primitive.
#[derive(Clone, Copy, Debug)]
pub struct PrimitiveVuids {
    pub decoration: u32,
    pub ty: u32,
    pub length: u32,
    pub block_length: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct VulkanBuiltIn {
    pub ty: BuiltInType,
    pub readers: Stages,
    pub writers: Stages,
    /// Where it may have one more level of array, for several vertices or primitives.
    pub arrayed: Stages,
    pub may_be_member: bool,
    /// Whether `spirv-val` lets any variable have it.
    pub is_pedantic: bool,
    pub vuids: Vuids,
    pub per_primitive: Option<PrimitiveVuids>,
}

impl VulkanBuiltIn {
    /// Most built-ins have three VUIDs in a row, from `first` on: of the stage, the storage class and the type.
    fn new(first: u32, ty: BuiltInType, readers: Stages, writers: Stages) -> Self {
        let class = first + 1;
        let vuids = Vuids { stage: first, class, input: class, output: class, ty: first + 2 };
        let arrayed = Stages::empty();
        Self { ty, readers, writers, arrayed, may_be_member: true, is_pedantic: false, vuids, per_primitive: None }
    }

    fn vuids(self, [class, input, output, ty]: [u32; 4]) -> Self {
        Self { vuids: Vuids { stage: self.vuids.stage, class, input, output, ty }, ..self }
    }

    fn type_vuid(self, ty: u32) -> Self {
        Self { vuids: Vuids { ty, ..self.vuids }, ..self }
    }

    fn arrayed(self, arrayed: Stages) -> Self {
        Self { arrayed, ..self }
    }

    fn per_primitive(self, [decoration, ty, length, block_length]: [u32; 4]) -> Self {
        let per_primitive = Some(PrimitiveVuids { decoration, ty, length, block_length });
        Self { per_primitive, arrayed: self.arrayed | Stages::MESH, ..self }
    }

    fn no_member(self) -> Self {
        Self { may_be_member: false, ..self }
    }

    fn pedantic(self) -> Self {
        Self { is_pedantic: true, ..self }
    }
}

impl BuiltIn {
    /// What Vulkan says of a variable or a member that is this built-in, if it has a regular set of VUIDs.
    pub(crate) fn in_vulkan(self) -> Option<VulkanBuiltIn> {
        use Elements::*;
        use Stages as S;
        let scalar = |scalar| BuiltInType { scalar, lanes: 1, elements: One };
        let [boolean, float, int, uint] = [Scalar::Bool, Scalar::Float32, Scalar::Int32, Scalar::Uint32].map(scalar);
        let (floats, ints) = (float.repeated(Array), int.repeated(Array));
        let both = VulkanBuiltIn::new;
        let input = |first, ty, readers| both(first, ty, readers, S::empty());
        let output = |first, ty, writers| both(first, ty, S::empty(), writers);
        // No VUID limits the stages of these, so `first` is that of the storage class.
        let everywhere = |first: u32, ty| input(first - 1, ty, S::all());
        let later = S::TESSELLATION | S::GEOMETRY;
        let last = S::VERTEX | S::EVALUATION | S::GEOMETRY;
        let per_vertex =
            |first, ty, readers| both(first, ty, readers, later | S::VERTEX | S::MESH).arrayed(later | S::MESH);
        let per_view =
            |first: u32, ty| output(first, ty, S::MESH_NV).type_vuid(first + 3).arrayed(S::MESH_NV).pedantic();
        let layer = |first| both(first, int, S::FRAGMENT, last | S::MESH).arrayed(S::all());
        let levels = |first, len| both(first, float.repeated(ArrayOf(len)), S::EVALUATION, S::CONTROL);
        let (candidates, rays) = (S::HITS | S::INTERSECTION, S::HITS | S::INTERSECTION | S::MISS);
        let transform = float.vector(3).repeated(Columns(4));
        Some(rows! { self, BuiltIn;
            // Before rasterization.
            per_vertex(4318, float.vector(4), later).vuids([4320, 4319, 4320, 4321]) => { Position }
            per_vertex(4314, float, later).vuids([4316, 4315, 4316, 4317]) => { PointSize }
            per_vertex(4187, floats, later | S::FRAGMENT).vuids([4190, 4188, 4189, 4191]) => { ClipDistance }
            per_vertex(4196, floats, later | S::FRAGMENT).vuids([4199, 4197, 4198, 4200]) => { CullDistance }
            input(4398, int, S::VERTEX) => { VertexIndex }
            input(4263, int, S::VERTEX) => { InstanceIndex }
            input(4184, int, S::VERTEX) => { BaseVertex }
            input(4181, int, S::VERTEX) => { BaseInstance }
            input(4207, int, S::VERTEX | S::TASK | S::MESH) => { DrawIndex }
            input(4257, int, S::CONTROL | S::GEOMETRY) => { InvocationId }
            input(4308, int, S::TESSELLATION) => { PatchVertices }
            input(4387, float.vector(3), S::EVALUATION) => { TessCoord }
            levels(4390, 4).vuids([4391, 4391, 4392, 4393]) => { TessLevelOuter }
            levels(4394, 2).vuids([4395, 4395, 4396, 4397]) => { TessLevelInner }
            input(4401, int, !S::COMPUTE) => { ViewIndex }

            // Of primitives.
            both(4330, int, later | S::FRAGMENT | S::MESH_NV | candidates, S::GEOMETRY | S::MESH)
                .vuids([4335, 4336, 4334, 4337]).arrayed(S::all()).per_primitive([7040, 10595, 10596, 10597])
                => { PrimitiveId }
            layer(4272).vuids([4274, 4274, 4275, 4276]).per_primitive([7039, 10592, 10593, 10594]) => { Layer }
            layer(4404).vuids([4406, 4406, 4407, 4408]).per_primitive([7060, 10601, 10602, 10603]) => { ViewportIndex }
            output(4484, int, S::VERTEX | S::GEOMETRY | S::MESH).per_primitive([7059, 10598, 10599, 10600])
                => { PrimitiveShadingRateKHR }
            output(7034, boolean, S::MESH_EXT).per_primitive([7038, 7036, 10589, 10590]) => { CullPrimitiveEXT }
            output(7041, ints, S::MESH_EXT).vuids([7043, 7043, 7043, 7044]) => { PrimitivePointIndicesEXT }
            output(7047, ints.vector(2), S::MESH_EXT).vuids([7049, 7049, 7049, 7050]) => { PrimitiveLineIndicesEXT }
            output(7053, ints.vector(3), S::MESH_EXT).vuids([7055, 7055, 7055, 7056]) => { PrimitiveTriangleIndicesEXT }

            // Of fragments.
            input(4210, float.vector(4), S::FRAGMENT) => { FragCoord }
            input(4311, float.vector(2), S::FRAGMENT) => { PointCoord }
            input(4229, boolean, S::FRAGMENT) => { FrontFacing }
            input(4239, boolean, S::FRAGMENT) => { HelperInvocation }
            input(4232, boolean, S::FRAGMENT) => { FullyCoveredEXT }
            input(4354, int, S::FRAGMENT) => { SampleId }
            input(4360, float.vector(2), S::FRAGMENT) => { SamplePosition }
            both(4357, ints, S::FRAGMENT, S::FRAGMENT) => { SampleMask }
            output(4213, float, S::FRAGMENT) => { FragDepth }
            output(4223, scalar(Scalar::AnyInt), S::FRAGMENT) => { FragStencilRefEXT }
            input(4490, int, S::FRAGMENT) => { ShadingRateKHR }
            input(4220, int.vector(2), S::FRAGMENT) => { FragSizeEXT }
            input(4217, int, S::FRAGMENT) => { FragInvocationCountEXT }
            input(4154, float.vector(3), S::FRAGMENT) => { BaryCoordKHR }
            input(4160, float.vector(3), S::FRAGMENT) => { BaryCoordNoPerspKHR }

            // Of workgroups, subgroups and devices.
            input(4296, int.vector(3), S::WORKGROUPS) => { NumWorkgroups }
            input(4422, int.vector(3), S::WORKGROUPS) => { WorkgroupId }
            input(4425, int.vector(3), S::WORKGROUPS) => { WorkgroupSize }
            input(4281, int.vector(3), S::WORKGROUPS) => { LocalInvocationId }
            input(4236, int.vector(3), S::WORKGROUPS) => { GlobalInvocationId }
            input(4284, int, S::WORKGROUPS) => { LocalInvocationIndex }
            input(4293, int, S::WORKGROUPS).no_member() => { NumSubgroups }
            input(4367, int, S::WORKGROUPS).no_member() => { SubgroupId }
            everywhere(4382, int).no_member() => { SubgroupSize }
            everywhere(4380, int).no_member() => { SubgroupLocalInvocationId }
            everywhere(4370, int.vector(4)).no_member() => { SubgroupEqMask }
            everywhere(4372, int.vector(4)).no_member() => { SubgroupGeMask }
            everywhere(4374, int.vector(4)).no_member() => { SubgroupGtMask }
            everywhere(4376, int.vector(4)).no_member() => { SubgroupLeMask }
            everywhere(4378, int.vector(4)).no_member() => { SubgroupLtMask }
            everywhere(4205, int) => { DeviceIndex }

            // Of rays.
            input(4266, int.vector(3), S::RAYS) => { LaunchIdKHR }
            input(4269, int.vector(3), S::RAYS) => { LaunchSizeKHR }
            input(4431, float.vector(3), rays) => { WorldRayOriginKHR }
            input(4428, float.vector(3), rays) => { WorldRayDirectionKHR }
            input(4351, float, rays) => { RayTminKHR }
            input(4348, float, rays) => { RayTmaxKHR }
            input(4248, int, rays) => { IncomingRayFlagsKHR }
            input(6735, int, rays) => { CullMaskKHR }
            input(4302, float.vector(3), candidates) => { ObjectRayOriginKHR }
            input(4299, float.vector(3), candidates) => { ObjectRayDirectionKHR }
            input(4254, int, candidates) => { InstanceId }
            input(4251, int, candidates) => { InstanceCustomIndexKHR }
            input(4345, int, candidates) => { RayGeometryIndexKHR }
            input(4305, transform, candidates) => { ObjectToWorldKHR }
            input(4434, transform, candidates) => { WorldToObjectKHR }
            input(4242, int, S::HITS) => { HitKindKHR }
            input(8747, float.vector(3).repeated(ArrayOf(3)), S::HITS) => { HitTriangleVertexPositionsKHR }

            // AMD's. The VUID of BaryCoordNoPerspCentroidAMD asks for three components, and its extension for two.
            input(4157, float.vector(2), S::FRAGMENT).pedantic() => { BaryCoordNoPerspAMD }
            input(4163, float.vector(2), S::FRAGMENT).pedantic() => { BaryCoordNoPerspCentroidAMD }
            input(4166, float.vector(2), S::FRAGMENT).pedantic() => { BaryCoordNoPerspSampleAMD }
            input(4169, float.vector(3), S::FRAGMENT).pedantic() => { BaryCoordPullModelAMD }
            input(4172, float.vector(2), S::FRAGMENT).pedantic() => { BaryCoordSmoothAMD }
            input(4175, float.vector(2), S::FRAGMENT).pedantic() => { BaryCoordSmoothCentroidAMD }
            input(4178, float.vector(2), S::FRAGMENT).pedantic() => { BaryCoordSmoothSampleAMD }
            everywhere(9175, int).pedantic() => { ShaderIndexAMDX }

            // Arm's.
            everywhere(7595, int) => { CoreCountARM }
            everywhere(7597, int) => { CoreMaxIDARM }
            everywhere(7599, int) => { CoreIDARM }
            everywhere(7601, int) => { WarpMaxIDARM }
            everywhere(7603, int) => { WarpIDARM }

            // NVIDIA's.
            everywhere(4363, int) => { SMCountNV }
            everywhere(4365, int) => { SMIDNV }
            everywhere(4418, int) => { WarpsPerSMNV }
            everywhere(4420, int) => { WarpIDNV }
            input(4245, float, S::HITS) => { HitTNV }
            input(4942, float, rays).pedantic() => { CurrentRayTimeNV }
            input(10513, boolean, S::HITS).pedantic() => { HitIsSphereNV }
            input(10516, boolean, S::HITS).pedantic() => { HitIsLSSNV }
            input(10519, float.vector(3), S::HITS).pedantic() => { HitSpherePositionNV }
            input(10522, float, S::HITS).pedantic() => { HitSphereRadiusNV }
            input(10525, float.vector(3).repeated(ArrayOf(2)), S::HITS).pedantic() => { HitLSSPositionsNV }
            input(10528, float.repeated(ArrayOf(2)), S::HITS).pedantic() => { HitLSSRadiiNV }
            input(10531, int, S::HITS).pedantic() => { ClusterIDNV }
            output(4384, int, S::TASK_NV).pedantic() => { TaskCountNV }
            output(4327, int, S::MESH_NV).pedantic() => { PrimitiveCountNV }
            output(4338, ints, S::MESH_NV).pedantic() => { PrimitiveIndicesNV }
            input(4287, int, S::TASK_NV | S::MESH_NV).pedantic() => { MeshViewCountNV }
            input(4290, ints, S::TASK_NV | S::MESH_NV).pedantic() => { MeshViewIndicesNV }
            per_view(4192, float.repeated(ArrayOfArrays)) => { ClipDistancePerViewNV }
            per_view(4201, float.repeated(ArrayOfArrays)) => { CullDistancePerViewNV }
            per_view(4277, ints) => { LayerPerViewNV }
            per_vertex(4322, floats.vector(4), later).vuids([4324, 4323, 4324, 4325]).pedantic()
                => { PositionPerViewNV }
            output(4409, ints, last | S::MESH_NV).arrayed(S::MESH_NV).pedantic() => { ViewportMaskNV }
            output(4412, ints, last | S::CONTROL | S::MESH_NV).arrayed(S::CONTROL | S::MESH_NV).pedantic()
                => { ViewportMaskPerViewNV }

            // Qualcomm's. The VUID of TileDimensionQCOM asks for two components, and its extension for three.
            input(10626, uint.vector(2), S::FRAGMENT | S::COMPUTE) => { TileOffsetQCOM }
            input(10629, uint.vector(3), S::FRAGMENT | S::COMPUTE) => { TileDimensionQCOM }
            input(10632, uint.vector(2), S::FRAGMENT | S::COMPUTE) => { TileApronSizeQCOM }

            // The heaps have rules of their own. Vulkan lacks the others, or says nothing of them.
            return None => {
                SamplerHeapEXT ResourceHeapEXT VertexId WorkDim GlobalSize EnqueuedWorkgroupSize GlobalOffset
                GlobalLinearId SubgroupMaxSize NumEnqueuedSubgroups RemainingRecursionLevelsAMDX SecondaryPositionNV
                SecondaryViewportMaskNV HitMicroTriangleVertexPositionsNV HitMicroTriangleVertexBarycentricsNV
                HitKindFrontFacingMicroTriangleNV HitKindBackFacingMicroTriangleNV
            }
        })
    }
}
