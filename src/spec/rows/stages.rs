//! Sets of execution models, and which of them have each execution mode and storage class.

use std::fmt;

use bitflags::bitflags;

use super::table::rows;
use crate::spec::{ExecutionMode, ExecutionModel, StorageClass};

bitflags! {
    /// A set of execution models.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Stages: u32 {
        const VERTEX = 1;
        const CONTROL = 1 << 1;
        const EVALUATION = 1 << 2;
        const GEOMETRY = 1 << 3;
        const FRAGMENT = 1 << 4;
        const COMPUTE = 1 << 5;
        const KERNEL = 1 << 6;
        const TASK_NV = 1 << 7;
        const MESH_NV = 1 << 8;
        const TASK_EXT = 1 << 9;
        const MESH_EXT = 1 << 10;
        const RAY_GENERATION = 1 << 11;
        const INTERSECTION = 1 << 12;
        const ANY_HIT = 1 << 13;
        const CLOSEST_HIT = 1 << 14;
        const MISS = 1 << 15;
        const CALLABLE = 1 << 16;
    }
}

impl Stages {
    pub const TESSELLATION: Self = Self::CONTROL.union(Self::EVALUATION);
    pub const TASK: Self = Self::TASK_NV.union(Self::TASK_EXT);
    pub const MESH: Self = Self::MESH_NV.union(Self::MESH_EXT);
    /// The shaders that run in workgroups.
    pub const WORKGROUPS: Self = Self::COMPUTE.union(Self::TASK).union(Self::MESH);
    pub const HITS: Self = Self::ANY_HIT.union(Self::CLOSEST_HIT);
    /// The shaders that may trace a ray.
    pub const TRACING: Self = Self::RAY_GENERATION.union(Self::CLOSEST_HIT).union(Self::MISS);
    pub const RAYS: Self = Self::TRACING.union(Self::HITS).union(Self::INTERSECTION).union(Self::CALLABLE);

    pub fn of(model: ExecutionModel) -> Self {
        rows! { model, ExecutionModel;
            Self::VERTEX => { Vertex }
            Self::CONTROL => { TessellationControl }
            Self::EVALUATION => { TessellationEvaluation }
            Self::GEOMETRY => { Geometry }
            Self::FRAGMENT => { Fragment }
            Self::COMPUTE => { GLCompute }
            Self::KERNEL => { Kernel }
            Self::TASK_NV => { TaskNV }
            Self::MESH_NV => { MeshNV }
            Self::TASK_EXT => { TaskEXT }
            Self::MESH_EXT => { MeshEXT }
            Self::RAY_GENERATION => { RayGenerationKHR }
            Self::INTERSECTION => { IntersectionKHR }
            Self::ANY_HIT => { AnyHitKHR }
            Self::CLOSEST_HIT => { ClosestHitKHR }
            Self::MISS => { MissKHR }
            Self::CALLABLE => { CallableKHR }
        }
    }

    pub fn has(self, model: ExecutionModel) -> bool {
        self.contains(Self::of(model))
    }
}

impl fmt::Display for Stages {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let all = crate::spec::EnumKind::ExecutionModel.info().enumerants.rows.iter();
        let present = all.filter(|entry| ExecutionModel::from_word(entry.number).is_some_and(|model| self.has(model)));
        f.write_str(&present.map(|entry| entry.name()).collect::<Vec<_>>().join(", "))
    }
}

impl ExecutionMode {
    /// The stages whose entry points may have it.
    pub(crate) fn stages(self) -> Stages {
        rows! { self, ExecutionMode;
            Stages::GEOMETRY => {
                Invocations InputPoints InputLines InputLinesAdjacency InputTrianglesAdjacency OutputLineStrip
                OutputTriangleStrip
            }
            Stages::TESSELLATION => {
                SpacingEqual SpacingFractionalEven SpacingFractionalOdd VertexOrderCw VertexOrderCcw PointMode Quads
                Isolines
            }
            Stages::TESSELLATION | Stages::GEOMETRY => { Triangles }
            Stages::TESSELLATION | Stages::GEOMETRY | Stages::MESH => { OutputVertices }
            Stages::GEOMETRY | Stages::MESH => { OutputPoints }
            Stages::MESH => { OutputLinesEXT OutputTrianglesEXT OutputPrimitivesEXT }
            Stages::FRAGMENT => {
                PixelCenterInteger OriginUpperLeft OriginLowerLeft EarlyFragmentTests EarlyAndLateFragmentTestsAMD
                PostDepthCoverage DepthReplacing DepthGreater DepthLess DepthUnchanged StencilRefReplacingEXT
                StencilRefUnchangedFrontAMD StencilRefGreaterFrontAMD StencilRefLessFrontAMD StencilRefUnchangedBackAMD
                StencilRefGreaterBackAMD StencilRefLessBackAMD NonCoherentColorAttachmentReadEXT
                NonCoherentDepthAttachmentReadEXT NonCoherentStencilAttachmentReadEXT RequireFullQuadsKHR
                PixelInterlockOrderedEXT PixelInterlockUnorderedEXT SampleInterlockOrderedEXT
                SampleInterlockUnorderedEXT ShadingRateInterlockOrderedEXT ShadingRateInterlockUnorderedEXT
            }
            Stages::FRAGMENT | Stages::COMPUTE => { QuadDerivativesKHR }
            Stages::WORKGROUPS | Stages::KERNEL => { LocalSize LocalSizeId }
            Stages::KERNEL => { LocalSizeHint LocalSizeHintId VecTypeHint ContractionOff }
            // Only its capability, or a client API, limits each of these.
            Stages::all() => {
                Xfb Initializer Finalizer SubgroupSize SubgroupsPerWorkgroup SubgroupsPerWorkgroupId
                SubgroupUniformControlFlowKHR MaximallyReconvergesKHR DenormPreserve DenormFlushToZero
                SignedZeroInfNanPreserve RoundingModeRTE RoundingModeRTZ FPFastMathDefault ArithmeticPoisonKHR
                DerivativeGroupQuadsKHR DerivativeGroupLinearKHR Shader64BitIndexingEXT OpacityMicromapIdKHR
                NonCoherentTileAttachmentReadQCOM TileShadingRateQCOM SubgroupSizeHalfQCOM SubgroupSizeFullQCOM
                CoalescingAMDX IsApiEntryAMDX MaxNodeRecursionAMDX StaticNumWorkgroupsAMDX ShaderIndexAMDX
                MaxNumWorkgroupsAMDX SharesInputWithAMDX SharedLocalMemorySizeINTEL RoundingModeRTPINTEL
                RoundingModeRTNINTEL FloatingPointModeALTINTEL FloatingPointModeIEEEINTEL MaxWorkgroupSizeINTEL
                MaxWorkDimINTEL NoGlobalOffsetINTEL NumSIMDWorkitemsINTEL SchedulerTargetFmaxMhzINTEL
                StreamingInterfaceINTEL RegisterMapInterfaceINTEL NamedBarrierCountINTEL MaximumRegistersINTEL
                MaximumRegistersIdINTEL NamedMaximumRegistersINTEL
            }
        }
    }
}

/// Where the variables of a storage class may be used.
#[derive(Clone, Copy, Debug)]
pub struct ClassStages {
    pub anywhere: Stages,
    /// There are none if Vulkan lacks the class.
    pub in_vulkan: Stages,
    /// The end of the standalone VUID that says so.
    pub vuid: Option<&'static str>,
}

impl StorageClass {
    pub(crate) fn stages(self) -> ClassStages {
        let only = |stages, vuid| ClassStages { anywhere: stages, in_vulkan: stages, vuid };
        let in_vulkan = |in_vulkan, vuid| ClassStages { anywhere: Stages::all(), in_vulkan, vuid: Some(vuid) };
        rows! { self, StorageClass;
            only(Stages::all(), None) => {
                UniformConstant Input Uniform Private Function PushConstant Image StorageBuffer PhysicalStorageBuffer
                TileAttachmentQCOM NodePayloadAMDX
            }
            in_vulkan(Stages::empty(), "None-04643") => {
                CrossWorkgroup Generic AtomicCounter CodeSectionINTEL DeviceOnlyALTERA HostOnlyALTERA
            }
            in_vulkan(!(Stages::COMPUTE | Stages::RAYS), "None-04644") => { Output }
            in_vulkan(Stages::WORKGROUPS, "None-04645") => { Workgroup }
            in_vulkan(Stages::FRAGMENT, "None-08720") => { TileImageEXT }
            only(Stages::TRACING, Some("RayPayloadKHR-04698")) => { RayPayloadKHR }
            only(Stages::HITS | Stages::MISS, Some("IncomingRayPayloadKHR-04699")) => { IncomingRayPayloadKHR }
            only(Stages::HITS | Stages::INTERSECTION, Some("HitAttributeKHR-04701")) => { HitAttributeKHR }
            only(Stages::TRACING | Stages::CALLABLE, Some("CallableDataKHR-04704")) => { CallableDataKHR }
            only(Stages::CALLABLE, Some("IncomingCallableDataKHR-04705")) => { IncomingCallableDataKHR }
            only(Stages::RAYS, Some("ShaderRecordBufferKHR-07119")) => { ShaderRecordBufferKHR }
            only(Stages::TRACING, None) => { HitObjectAttributeNV HitObjectAttributeEXT }
            only(Stages::TASK_EXT | Stages::MESH_EXT, None) => { TaskPayloadWorkgroupEXT }
        }
    }
}
