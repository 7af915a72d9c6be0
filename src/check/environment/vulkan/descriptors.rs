//! How resources are bound, in descriptor sets and in heaps, and how arrays of them are indexed.

use StorageClass::{StorageBuffer, Uniform, UniformConstant};

use crate::check::environment::common::{built_in_of, element_of, root_of, standalone, variable};
use crate::check::frame::*;
use crate::spec::{BuiltIn, Dim};

pub const RULES: &[Rule] = &[
    Rule::each("descriptor.binding", Op::is_variable, binding).vulkan(standalone!("UniformConstant-06677")),
    Rule::each("descriptor.heap-class", ops!(UntypedVariableKHR), heap_class).only(Environments::VULKAN),
    Rule::each("descriptor.heap-load", ops!(Load), heap_load)
        .only(Environments::VULKAN)
        .when(|cx| cx.has(Capability::DescriptorHeapEXT)),
    Rule::each("descriptor.dynamic-index", ops!(AccessChain | InBoundsAccessChain), dynamic_index)
        .only(Environments::VULKAN)
        .pedantic(),
];

/// The heap that the variable `id` is.
pub fn heap_of(cx: &Context, id: Id) -> Option<BuiltIn> {
    built_in_of(cx, id).filter(|found| matches!(found, BuiltIn::SamplerHeapEXT | BuiltIn::ResourceHeapEXT))
}

pub fn is_bound(cx: &Context, variable: Id) -> bool {
    cx.module.has_decoration(variable, Decoration::DescriptorSet)
        && cx.module.has_decoration(variable, Decoration::Binding)
}

fn binding(inst: &Subject) -> Verdict {
    let is_resource = matches!(inst.result_pointer()?.class, Uniform | UniformConstant | StorageBuffer);
    require!(
        !is_resource
            || is_bound(inst, inst.id)
            || inst.op == Op::UntypedVariableKHR && heap_of(inst, inst.id).is_some(),
        "in Vulkan a resource needs a DescriptorSet and a Binding"
    );
    Ok(())
}

fn heap_class(inst: &Subject) -> Verdict {
    let Some(heap) = heap_of(inst, inst.id) else { return Ok(()) };
    require!(
        inst.result_pointer()?.class == UniformConstant,
        vuid = super::built_ins::vuid(heap, if heap == BuiltIn::SamplerHeapEXT { 11239 } else { 11241 }),
        "in Vulkan {heap:?} must be a UniformConstant variable"
    );
    Ok(())
}

fn heap_load(inst: &Subject) -> Verdict {
    let (heap, vuid) = match inst.op_of(inst.result()?) {
        Op::TypeSampler => (BuiltIn::SamplerHeapEXT, standalone!("Result-11336")),
        Op::TypeImage => (BuiltIn::ResourceHeapEXT, standalone!("Result-11337")),
        Op::TypeAccelerationStructureKHR => (BuiltIn::ResourceHeapEXT, standalone!("Result-11339")),
        _ => return Ok(()),
    };
    match root_of(inst, inst.id_at(0)?).and_then(|root| heap_of(inst, root.id)) {
        Some(other) if other != heap => fail!(vuid = vuid, "such a descriptor is in {heap:?}, not in {other:?}"),
        _ => Ok(()),
    }
}

/// The capability for indexing an array of `element` in `class` with a computed value, and its VUID's number.
fn indexing_capability(cx: &Context, class: StorageClass, element: Id) -> Option<(Capability, u32)> {
    use Capability::*;
    let image = Image::of(cx, element).ok().map(|image| (image.dim, image.sampled));
    Some(match (class, image) {
        (Uniform, _) if !cx.contains(element, Contents::IS_BUFFER_BLOCK) => (UniformBufferArrayDynamicIndexing, 10127),
        (Uniform | StorageBuffer, _) => (StorageBufferArrayDynamicIndexing, 10129),
        (UniformConstant, Some((Dim::SubpassData, _))) => (InputAttachmentArrayDynamicIndexing, 10131),
        (UniformConstant, Some((Dim::Buffer, 1))) => (UniformTexelBufferArrayDynamicIndexing, 10132),
        (UniformConstant, Some((Dim::Buffer, _))) => (StorageTexelBufferArrayDynamicIndexing, 10133),
        (UniformConstant, Some((_, 2))) => (StorageImageArrayDynamicIndexing, 10130),
        (UniformConstant, _) if cx.contains(element, Contents::TEXTURE | Contents::SAMPLED_IMAGE) => {
            (SampledImageArrayDynamicIndexing, 10128)
        }
        _ => return None,
    })
}

fn dynamic_index(inst: &Subject) -> Verdict {
    let (Some(array), Ok(index)) = (variable(inst, inst.id_at(0)?), inst.id_at(1)) else { return Ok(()) };
    let element = array.data.and_then(|data| element_of(inst, data)).filter(|_| !inst.is_constant(index));
    let Some((needed, number)) = element.and_then(|element| indexing_capability(inst, array.class, element)) else {
        return Ok(());
    };
    require!(
        inst.has(needed),
        vuid = format!("{}{needed:?}-{number}", standalone!("")),
        "the index {} is computed, which needs the capability {needed:?}",
        inst.name(index)
    );
    Ok(())
}
