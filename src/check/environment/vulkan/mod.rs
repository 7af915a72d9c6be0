//! The common rules that Vulkan adds to those of SPIR-V.

mod blocks;
mod built_ins;
mod locations;
mod synchronization;

use super::stages::Stages;
use crate::analysis::CallGraph;
use crate::base::limits;
use crate::check::frame::*;
use crate::spec::{AddressingModel, BuiltIn, Dim, EnumKind, ExecutionMode, ImageOperands, OperandKind};

pub const RULES: &[Rule] = &[
    Rule::each("vulkan.setting", ops!(Capability | MemoryModel | ExecutionMode | Decorate), setting)
        .only(Environments::VULKAN),
    Rule::module("vulkan.workgroup-size", entry_points).vulkan("VUID-StandaloneSpirv-None-10685"),
    Rule::module("vulkan.recursion", recursion).vulkan("VUID-StandaloneSpirv-None-04634"),
    Rule::each("vulkan.variable", ops!(Variable), variable).only(Environments::VULKAN),
    Rule::each("vulkan.type", Op::is_type, declaration).only(Environments::VULKAN),
    Rule::each("vulkan.instruction", |op| op.section() == Section::Globals, instruction).only(Environments::VULKAN),
    Rule::each("vulkan.scope", has_scopes, synchronization::scopes).only(Environments::VULKAN),
    Rule::each("vulkan.semantics", |op| op.takes(OperandKind::IdMemorySemantics), synchronization::semantics)
        .only(Environments::VULKAN),
    Rule::entry_point("vulkan.resource", uses).only(Environments::VULKAN),
    Rule::entry_point("vulkan.built-in", built_ins::check).only(Environments::VULKAN),
    Rule::module("vulkan.location", locations::check).only(Environments::VULKAN),
    Rule::module("vulkan.block-layout", blocks::check).only(Environments::VULKAN),
];

/// Checks the global variables that the code of `entry` uses.
fn uses(cx: &Context, reach: &Reach, report: &mut Report) {
    let mut push_constants = 0;
    report.each(reach.uses.iter().map(|found| found.variable), |inst| {
        let id = inst.id;
        let (class, has) = (inst.result_pointer()?.class, |kind| cx.module.has_decoration(id, kind));
        if matches!(class, StorageClass::Uniform | StorageClass::UniformConstant | StorageClass::StorageBuffer) {
            let is_bound = has(Decoration::DescriptorSet) && has(Decoration::Binding) || has(Decoration::BuiltIn);
            require!(is_bound, "in Vulkan a resource needs a DescriptorSet and a Binding");
        }
        push_constants += usize::from(class == StorageClass::PushConstant);
        require!(
            push_constants <= 1 || cx.has_extension("SPV_NV_push_constant_bank"),
            "in Vulkan an entry point may use only one block of push constants"
        );
        Ok(())
    });
}

fn recursion(cx: &Context, report: &mut Report) {
    let graph = CallGraph::new(cx.module);
    let (_, call) = graph.callees_first(cx.entry_points.iter().filter_map(|entry| graph.function(entry.function)));
    report.each(call, |_| fail!("Vulkan does not allow recursion"));
}

fn has_scopes(op: Op) -> bool {
    op.takes(OperandKind::IdScope) || op.takes(OperandKind::Enum(EnumKind::MemoryAccess))
}

fn setting(inst: &Subject) -> Verdict {
    let cx = inst.cx;
    match inst.op {
        Op::Capability => {
            let foreign = [Capability::Kernel, Capability::Addresses, Capability::Linkage, Capability::AtomicStorage];
            let declared = Capability::from_word(inst.word_at(0)?)
                .filter(|declared| foreign.iter().any(|&other| declared.implies(other)));
            declared.map_or(Ok(()), |declared| fail!("Vulkan has no capability {declared:?}"))?;
        }
        Op::MemoryModel => {
            let is_logical =
                matches!(cx.addressing, Some(AddressingModel::Logical | AddressingModel::PhysicalStorageBuffer64));
            require!(is_logical, "Vulkan's addressing is Logical or PhysicalStorageBuffer64");
        }
        Op::ExecutionMode => {
            if let Some(mode @ (ExecutionMode::OriginLowerLeft | ExecutionMode::PixelCenterInteger)) =
                ExecutionMode::from_word(inst.word_at(1)?)
            {
                fail!("Vulkan has no execution mode {mode:?}");
            }
        }
        Op::Decorate => {
            use StorageClass::*;
            let (kind, class) = (Decoration::from_word(inst.word_at(1)?), cx.module.storage_class(inst.id_at(0)?));
            require!(
                !matches!(kind, Some(Decoration::GLSLShared | Decoration::GLSLPacked)),
                "Vulkan has only explicit layouts"
            );
            if let (Some(Decoration::Binding | Decoration::DescriptorSet), Some(class)) = (kind, class) {
                require!(
                    matches!(class, Uniform | UniformConstant | StorageBuffer | TileAttachmentQCOM),
                    "a {class:?} variable is not a descriptor"
                );
            }
            if let (
                Some(Decoration::Flat | Decoration::NoPerspective | Decoration::Sample | Decoration::Centroid),
                Some(class),
            ) = (kind, class)
            {
                require!(matches!(class, Input | Output), "only inputs and outputs are interpolated");
            }
        }
        _ => {}
    }
    Ok(())
}

fn entry_points(cx: &Context, report: &mut Report) {
    let size = Some(BuiltIn::WorkgroupSize.word());
    let has_size = cx.section(Section::Globals).any(|id| cx.module.decoration_word(id, Decoration::BuiltIn) == size);
    cx.entry_points.iter().for_each(|entry| {
        report.each([entry.id], |_| {
            let modes = [ExecutionMode::LocalSize, ExecutionMode::LocalSizeId, ExecutionMode::TileShadingRateQCOM];
            let is_sized = has_size || modes.into_iter().any(|mode| entry.has_mode(mode));
            require!(
                is_sized || !Stages::WORKGROUPS.has(entry.model),
                "in Vulkan it needs LocalSize, LocalSizeId or a WorkgroupSize"
            );
            Ok(())
        })
    })
}

fn declaration(inst: &Subject) -> Verdict {
    let (cx, id) = (inst.cx, inst.id);
    let is_unsized = |ty| cx.module.op(ty) == Op::TypeRuntimeArray;
    match inst.op {
        Op::TypeArray | Op::TypeRuntimeArray => {
            require!(!is_unsized(inst.id_at(0)?), "Vulkan has no arrays of runtime arrays");
        }
        Op::TypeStruct => {
            require!(
                !inst.operands.ids().rev().skip(1).any(is_unsized),
                "in Vulkan only the last member can be a runtime array"
            );
            require!(
                !inst.operands.ids().any(is_unsized) || cx.is_block(id),
                "in Vulkan only a block can hold a runtime array"
            );
            let may_be_opaque = cx.options.before_hlsl_legalization
                || cx.has(Capability::BindlessTextureNV)
                || cx.has(Capability::DescriptorHeapEXT);
            require!(
                may_be_opaque || !cx.contains(id, Contents::OPAQUE),
                "in Vulkan a struct cannot hold images, samplers or acceleration structures"
            );
        }
        Op::TypeImage => {
            let image = Image::of(inst, id)?;
            let texel = cx.shape(image.texel);
            let is_half = texel.width == 16 && cx.has(Capability::Float16ImageAMD);
            require!(
                texel.width == 32 || texel.width == 64 && texel.kind.any_of(Kinds::INT) || is_half,
                "in Vulkan a texel is made of 32-bit numbers or 64-bit integers"
            );
            require!(image.sampled != 0, "in Vulkan Sampled must be 1 or 2");
            require!(image.dim != Dim::Rect, "Vulkan has no Rect images");
        }
        _ => {}
    }
    Ok(())
}

fn variable(inst: &Subject) -> Verdict {
    let cx = inst.cx;
    use StorageClass::*;
    let (module, pointer) = (cx.module, inst.result_pointer()?);
    let (class, Some(held)) = (pointer.class, pointer.pointee) else { return Ok(()) };
    require!(!matches!(class, CrossWorkgroup | AtomicCounter), "Vulkan has no storage class {class:?}");
    if let Ok(initializer) = inst.id_at(1) {
        let is_allowed = matches!(class, Output | Private | Function)
            || class == Workgroup && module.op(initializer) == Op::ConstantNull;
        require!(is_allowed, "in Vulkan a {class:?} variable cannot have this initializer");
    }
    let is_array = matches!(module.op(held), Op::TypeArray | Op::TypeRuntimeArray);
    let one = if is_array && class != PushConstant { module.arg(held, 0) } else { held };
    match class {
        UniformConstant => {
            let is_data = cx.shape(one).form != Form::Other || matches!(module.op(one), Op::TypeStruct | Op::TypeArray);
            require!(!is_data, "in Vulkan a UniformConstant variable holds an opaque type, or an array of one");
        }
        Uniform => {
            require!(
                cx.is_block(one),
                "in Vulkan a Uniform variable holds a Block or a BufferBlock, or an array of one"
            );
        }
        StorageBuffer | PushConstant => {
            require!(module.has_decoration(one, Decoration::Block), "in Vulkan a {class:?} variable holds a Block");
        }
        _ => {}
    }
    if module.op(held) == Op::TypeRuntimeArray {
        require!(
            cx.has(Capability::RuntimeDescriptorArray),
            "a runtime array of descriptors needs the capability RuntimeDescriptorArray"
        );
    } else if cx.contains(held, Contents::RUNTIME_ARRAY) {
        let is_buffer = !matches!(class, Function | Private | Input | Output | PushConstant);
        require!(is_buffer, "in Vulkan only a buffer can hold a runtime array");
    }
    let is_implicit = match class {
        Function | Private => cx.version > Version::V1_4,
        Workgroup => !cx.has(Capability::WorkgroupMemoryExplicitLayoutKHR),
        _ => class == UniformConstant && !cx.has(Capability::DescriptorHeapEXT),
    };
    require!(
        !is_implicit || !cx.contains(held, Contents::LAYOUT),
        "in Vulkan the type of a {class:?} variable has no offsets or strides"
    );
    Ok(())
}

fn instruction(inst: &Subject) -> Verdict {
    let cx = inst.cx;
    match inst.op {
        Op::Store => {
            let is_handle = cx.contains(inst.type_at(1)?, Contents::OPAQUE) && !cx.has(Capability::BindlessTextureNV);
            require!(
                !is_handle || cx.options.before_hlsl_legalization,
                "in Vulkan images, samplers and acceleration structures cannot be stored"
            );
            require!(!is_in_uniform_block(cx, inst.id_at(0)?), "in Vulkan a Uniform Block is read-only");
        }
        Op::BitCount | Op::BitReverse | Op::BitFieldInsert | Op::BitFieldSExtract | Op::BitFieldUExtract => {
            require!(inst.shape_at(0)?.width == 32, "in Vulkan the base must be 32 bits wide");
        }
        Op::ConvertPtrToU | Op::ConvertUToPtr => {
            let address = if inst.op == Op::ConvertPtrToU { inst.result_shape() } else { inst.shape_at(0)? };
            require!(address.width == 64, "in Vulkan an address is 64 bits wide");
        }
        _ => {}
    }
    if let Some(access) = TexelAccess::of(inst.op) {
        let has_free_offset =
            access.extras(inst).0.intersects(ImageOperands::OFFSET) && !cx.options.before_hlsl_legalization;
        require!(
            !has_free_offset || access.action == Action::Gather,
            "in Vulkan only a gather takes the operand Offset"
        );
        require!(
            access.action != Action::Read || access.is_sparse || inst.result_shape().lanes == 4,
            "in Vulkan the result has four components"
        );
    }
    Ok(())
}

fn is_in_uniform_block(cx: &Context, pointer: Id) -> bool {
    let module = cx.module;
    let base =
        |&id: &Id| (module.op(id).is_access_chain() || module.op(id) == Op::CopyObject).then(|| module.arg(id, 0));
    let mut path = std::iter::successors(Some(pointer), base).take(limits::TYPE_DEPTH as usize);
    let is_block =
        |id| module.pointee(id).is_some_and(|ty| module.has_decoration(cx.without_arrays(ty), Decoration::Block));
    module.storage_class(pointer) == Some(StorageClass::Uniform) && path.any(is_block)
}
