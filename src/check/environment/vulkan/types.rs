//! The types that Vulkan has.

use crate::check::environment::common::standalone;
use crate::check::frame::*;
use crate::ir::views::ForwardPointer;

pub const RULES: &[Rule] = &[
    Rule::each("vulkan.storage-class", ops!(TypePointer | TypeUntypedPointerKHR), storage_class)
        .vulkan(standalone!("None-04643")),
    Rule::each("vulkan.untyped-pointer", ops!(TypeUntypedPointerKHR), untyped_pointer)
        .vulkan(standalone!("OpTypeUntypedPointerKHR-11417")),
    Rule::each("vulkan.forward-pointer", ops!(TypeForwardPointer), |inst| {
        let class = inst.module.view::<ForwardPointer>(inst.id).map(|forward| forward.class);
        require!(
            class == Some(StorageClass::PhysicalStorageBuffer),
            "in Vulkan its class must be PhysicalStorageBuffer"
        );
        Ok(())
    })
    .vulkan(standalone!("OpTypeForwardPointer-04711")),
    Rule::each("vulkan.long-vector", ops!(TypeVector | TypeVectorIdEXT), long_vector)
        .vulkan(standalone!("None-12295"))
        .when(|cx| !cx.has(Capability::LongVectorEXT)),
    Rule::each("vulkan.runtime-array", ops!(TypeArray | TypeRuntimeArray | TypeStruct), runtime_array)
        .vulkan(standalone!("OpTypeRuntimeArray-04680")),
    Rule::each("vulkan.opaque-member", ops!(TypeStruct), opaque_members)
        .vulkan(standalone!("None-04667"))
        .when(|cx| !cx.options.before_hlsl_legalization && !cx.has(Capability::BindlessTextureNV)),
];

fn storage_class(inst: &Subject) -> Verdict {
    let Some(pointer) = inst.as_pointer(inst.id) else { return Ok(()) };
    require!(!pointer.class.stages().in_vulkan.is_empty(), "Vulkan has no storage class {:?}", pointer.class);
    Ok(())
}

fn untyped_pointer(inst: &Subject) -> Verdict {
    use StorageClass::*;
    let Some(class) = inst.as_pointer(inst.id).map(|pointer| pointer.class) else { return Ok(()) };
    let needed = match class {
        StorageBuffer | Uniform | PushConstant | PhysicalStorageBuffer => return Ok(()),
        Workgroup => Capability::WorkgroupMemoryExplicitLayoutKHR,
        UniformConstant | Image => Capability::DescriptorHeapEXT,
        _ => fail!("in Vulkan {class:?} memory has no explicit layout, and so no untyped pointers"),
    };
    require!(inst.has(needed), "in Vulkan an untyped {class:?} pointer needs the capability {needed:?}");
    Ok(())
}

fn long_vector(inst: &Subject) -> Verdict {
    // A cooperative vector is declared by the same opcode.
    let is_cooperative = inst.op == Op::TypeVectorIdEXT && inst.has(Capability::CooperativeVectorNV);
    require!(
        is_cooperative || !inst.contains(inst.id, Contents::LONG_VECTOR),
        "in Vulkan a vector of more than four components needs the capability LongVectorEXT"
    );
    Ok(())
}

fn runtime_array(inst: &Subject) -> Verdict {
    if !inst.contains(inst.id, Contents::RUNTIME_ARRAY) {
        return Ok(());
    }
    let is_unsized = |ty| inst.op_of(ty) == Op::TypeRuntimeArray;
    let mut parts = inst.operands.ids();
    if inst.op != Op::TypeStruct {
        require!(!parts.any(is_unsized), "Vulkan has no arrays of runtime arrays");
        return Ok(());
    }
    let last = parts.next_back();
    require!(!parts.any(is_unsized), "in Vulkan only the last member can be a runtime array");
    require!(
        !last.is_some_and(is_unsized) || inst.is_block(inst.id),
        "in Vulkan only a block can hold a runtime array"
    );
    Ok(())
}

fn opaque_members(inst: &Subject) -> Verdict {
    let holds = |wanted| {
        let points_to_one =
            |ty| inst.as_pointer(ty).and_then(|pointer| pointer.pointee).is_some_and(|ty| inst.contains(ty, wanted));
        inst.contains(inst.id, wanted)
            || inst.contains(inst.id, Contents::LOGICAL_POINTER) && inst.operands.ids().any(points_to_one)
    };
    if inst.has(Capability::DescriptorHeapEXT) {
        require!(
            !holds(Contents::SAMPLED_IMAGE),
            vuid = standalone!("DescriptorHeapEXT-11482"),
            "in Vulkan a struct cannot hold a sampled image, which is no descriptor"
        );
    } else {
        let others = if inst.options.pedantic { Contents::DESCRIPTOR } else { Contents::NONE };
        require!(
            !holds(Contents::TEXTURE | Contents::SAMPLED_IMAGE | others),
            "in Vulkan a struct cannot hold an opaque type"
        );
    }
    Ok(())
}
