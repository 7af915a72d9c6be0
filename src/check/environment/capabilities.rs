//! The capabilities that each version of a client API has without an extension.

use crate::check::frame::*;
use crate::spec::{Api, EnumKind};

pub const RULES: &[Rule] = &[
    Rule::each("vulkan.capability", ops!(Capability), check).vulkan("VUID-VkShaderModuleCreateInfo-pCode-08739"),
    Rule::each("opencl.capability", ops!(Capability), check).only(Environments::OPENCL),
];

fn check(inst: &Subject) -> Verdict {
    let word = inst.word_at(0)?;
    let entry = EnumKind::Capability.info().enumerants.by_number(word);
    let (Some(capability), Some(entry), Some(env)) = (Capability::from_word(word), entry, inst.options.target_env)
    else {
        return Ok(());
    };
    let is_core = match inst.api {
        Api::Vulkan(major, minor) => first_vulkan_with(inst, capability).is_some_and(|first| first <= (major, minor)),
        Api::OpenCl(major, minor) => {
            let is_embedded = env.to_string().ends_with("embedded");
            first_opencl_with(inst, capability).is_some_and(|first| first <= (major, minor))
                && !(is_embedded && capability == Capability::Int64)
        }
        Api::Universal | Api::OpenGl(..) => true,
    };
    if !is_core && !entry.extensions().any(|name| inst.has_extension(name)) {
        match entry.extensions().next() {
            Some(name) => fail!("{env} has the capability {capability:?} only with an extension, such as {name}"),
            None => fail!("{env} has no capability {capability:?}"),
        }
    }
    Ok(())
}

/// A device may still lack it, as an optional feature.
fn first_vulkan_with(cx: &Context, capability: Capability) -> Option<(u8, u8)> {
    use Capability::*;
    Some(match capability {
        Matrix | Shader | Geometry | Tessellation | Float16 | Float64 | Int8 | Int16 | Int64 | Int64Atomics => (1, 0),
        TessellationPointSize | GeometryPointSize | ClipDistance | CullDistance | MultiViewport => (1, 0),
        SampleRateShading | DerivativeControl | InterpolationFunction | TransformFeedback | GeometryStreams => (1, 0),
        InputAttachment | Sampled1D | Image1D | SampledBuffer | ImageBuffer | SampledCubeArray | ImageCubeArray => {
            (1, 0)
        }
        ImageQuery | ImageGatherExtended | ImageMSArray | SparseResidency | MinLod | StorageImageMultisample => (1, 0),
        StorageImageExtendedFormats | StorageImageReadWithoutFormat | StorageImageWriteWithoutFormat => (1, 0),
        UniformBufferArrayDynamicIndexing | SampledImageArrayDynamicIndexing => (1, 0),
        StorageBufferArrayDynamicIndexing | StorageImageArrayDynamicIndexing => (1, 0),
        // Only an extension of SPIR-V brings these, which the grammar asks for already.
        BFloat16TypeKHR | Float8EXT | PushConstantBanksNV => (1, 0),

        DeviceGroup | MultiView | DrawParameters | VariablePointers | VariablePointersStorageBuffer => (1, 1),
        StorageBuffer16BitAccess | UniformAndStorageBuffer16BitAccess => (1, 1),
        StoragePushConstant16 | StorageInputOutput16 => (1, 1),
        GroupNonUniform | GroupNonUniformVote | GroupNonUniformArithmetic | GroupNonUniformBallot => (1, 1),
        GroupNonUniformShuffle | GroupNonUniformShuffleRelative | GroupNonUniformClustered | GroupNonUniformQuad => {
            (1, 1)
        }

        ShaderLayer | ShaderViewportIndex | ShaderNonUniform | RuntimeDescriptorArray => (1, 2),
        VulkanMemoryModel | VulkanMemoryModelDeviceScope | PhysicalStorageBufferAddresses => (1, 2),
        StorageBuffer8BitAccess | UniformAndStorageBuffer8BitAccess | StoragePushConstant8 => (1, 2),
        // Vulkan 1.1 runs SPIR-V 1.4 only where it has these too.
        DenormPreserve | DenormFlushToZero | SignedZeroInfNanPreserve | RoundingModeRTE | RoundingModeRTZ => {
            if cx.version >= Version::V1_4 { (1, 1) } else { (1, 2) }
        }
        InputAttachmentArrayDynamicIndexing | InputAttachmentArrayNonUniformIndexing => (1, 2),
        UniformTexelBufferArrayDynamicIndexing | UniformTexelBufferArrayNonUniformIndexing => (1, 2),
        StorageTexelBufferArrayDynamicIndexing | StorageTexelBufferArrayNonUniformIndexing => (1, 2),
        UniformBufferArrayNonUniformIndexing | StorageBufferArrayNonUniformIndexing => (1, 2),
        SampledImageArrayNonUniformIndexing | StorageImageArrayNonUniformIndexing => (1, 2),

        DemoteToHelperInvocation | DotProduct | DotProductInputAll => (1, 3),
        DotProductInput4x8Bit | DotProductInput4x8BitPacked => (1, 3),

        FloatControls2 | ExpectAssumeKHR | GroupNonUniformRotateKHR => (1, 4),
        _ => return None,
    })
}

fn first_opencl_with(cx: &Context, capability: Capability) -> Option<(u8, u8)> {
    use Capability::*;
    Some(match capability {
        Addresses | Kernel | Linkage | Vector16 | Float16Buffer | Float16 | Float64 | Int8 | Int16 | Int64 => (1, 2),
        ImageBasic => (1, 2),
        LiteralSampler | Sampled1D | Image1D | SampledBuffer | ImageBuffer if cx.has(ImageBasic) => (1, 2),
        ImageReadWrite if cx.has(ImageBasic) => (2, 0),
        DeviceEnqueue | GenericPointer | Groups | Pipes => (2, 0),
        SubgroupDispatch | PipeStorage => (2, 2),
        _ => return None,
    })
}
