//! What Vulkan asks of single instructions, other than those on images.

use crate::check::environment::common::{Variable, root_of, standalone};
use crate::check::frame::*;

use crate::spec::{FPEncoding, GroupOperation};

const VULKAN: Environments = Environments::VULKAN;

pub const RULES: &[Rule] = &[
    Rule::each("vulkan.store-opaque", ops!(Store), store_opaque)
        .vulkan(standalone!("OpTypeImage-06924"))
        .when(|cx| !cx.options.before_hlsl_legalization),
    Rule::each("vulkan.store-uniform", ops!(Store), |inst| {
        require!(!is_in_uniform_block(inst, inst.id_at(0)?), "in Vulkan a Uniform Block is read-only");
        Ok(())
    })
    .vulkan(standalone!("Uniform-06925")),
    Rule::each("vulkan.array-length", ops!(ArrayLength | UntypedArrayLengthKHR), array_length)
        .vulkan(standalone!("OpArrayLength-11805")),
    Rule::each("vulkan.atomic", |op| op.class() == OpClass::Atomic, atomic).vulkan(standalone!("None-04686")),
    Rule::each("vulkan.matrix-memory", ops!(CooperativeMatrixLoadKHR | CooperativeMatrixStoreKHR), matrix_memory)
        .vulkan(standalone!("Pointer-08973")),
    Rule::each("vulkan.pointer-chain", ops!(PtrAccessChain | UntypedPtrAccessChainKHR), pointer_chain)
        .vulkan(standalone!("Base-07650")),
    Rule::each("vulkan.address-width", ops!(ConvertPtrToU | ConvertUToPtr), address_width)
        .vulkan(standalone!("PhysicalStorageBuffer64-04710")),
    Rule::each(
        "vulkan.bit-width",
        ops!(BitCount | BitReverse | BitFieldInsert | BitFieldSExtract | BitFieldUExtract),
        |inst| {
            require!(inst.shape_at(0)?.width == 32, "in Vulkan the base must be 32 bits wide");
            Ok(())
        },
    )
    .vulkan("VUID-RuntimeSpirv-None-10824")
    .when(|cx| !cx.options.allow_vulkan_32_bit_bitwise),
    Rule::each("vulkan.bit-count", ops!(GroupNonUniformBallotBitCount), bit_count)
        .vulkan(standalone!("OpGroupNonUniformBallotBitCount-04685")),
    Rule::each("vulkan.microscaling", converts_floats, microscaling).only(VULKAN),
    Rule::each("vulkan.graph-index", ops!(GraphInputARM | GraphSetOutputARM), graph_index).only(VULKAN),
    Rule::each("vulkan.undefined-resource", ops!(Undef), |inst| {
        require!(!is_resource(inst, inst.result()?), "in Vulkan a resource cannot be undefined");
        Ok(())
    })
    .vulkan(standalone!("OpUndef-12464"))
    .pedantic(),
];

fn is_resource(cx: &Context, ty: Id) -> bool {
    use Op::*;
    matches!(cx.op_of(ty), TypeImage | TypeSampler | TypeSampledImage | TypeAccelerationStructureKHR | TypeTensorARM)
}

fn store_opaque(inst: &Subject) -> Verdict {
    let value = inst.id_at(1)?;
    require!(
        !inst.contains(value, Contents::OPAQUE) || !is_resource(inst, inst.without_arrays(inst.type_of(value)?)),
        "in Vulkan images, samplers and acceleration structures cannot be stored"
    );
    Ok(())
}

fn is_uniform_block(cx: &Context, ty: Id) -> bool {
    cx.is_block(ty) && !cx.contains(ty, Contents::IS_BUFFER_BLOCK)
}

fn is_in_uniform_block(cx: &Context, pointer: Id) -> bool {
    // `spirv-val` does not look behind an untyped pointer.
    let is_seen = |root: &Variable| cx.op_of(root.id) == Op::Variable || cx.options.pedantic;
    let data = || root_of(cx, pointer).filter(is_seen)?.data;
    cx.module.storage_class(pointer) == Some(StorageClass::Uniform)
        && data().is_some_and(|data| is_uniform_block(cx, cx.without_arrays(data)))
}

fn array_length(inst: &Subject) -> Verdict {
    let (pointer, block) = match inst.op {
        Op::ArrayLength => (inst.pointer_at(0)?, inst.pointer_at(0)?.pointee),
        _ => (inst.pointer_at(1)?, Some(inst.id_at(0)?)),
    };
    require!(
        pointer.class != StorageClass::Uniform || !block.is_some_and(|block| is_uniform_block(inst, block)),
        "in Vulkan the array of a Uniform Block has no length to ask for"
    );
    Ok(())
}

fn atomic(inst: &Subject) -> Verdict {
    use StorageClass::*;
    let class = inst.pointer_at(0)?.class;
    require!(
        matches!(class, Uniform | Workgroup | Image | StorageBuffer | PhysicalStorageBuffer | TaskPayloadWorkgroupEXT),
        "in Vulkan {class:?} memory has no atomic operations"
    );
    Ok(())
}

fn is_addressable(class: StorageClass) -> bool {
    matches!(class, StorageClass::Workgroup | StorageClass::StorageBuffer | StorageClass::PhysicalStorageBuffer)
}

fn matrix_memory(inst: &Subject) -> Verdict {
    let class = inst.pointer_at(0)?.class;
    require!(is_addressable(class), "in Vulkan {class:?} memory cannot hold a cooperative matrix");
    Ok(())
}

fn pointer_chain(inst: &Subject) -> Verdict {
    let class = inst.result_pointer()?.class;
    require!(is_addressable(class), "in Vulkan it cannot step through {class:?} memory");
    let (needed, vuid) = match class {
        StorageClass::Workgroup => (Capability::VariablePointers, standalone!("Base-07651")),
        StorageClass::StorageBuffer => (Capability::VariablePointersStorageBuffer, standalone!("Base-07652")),
        _ => return Ok(()),
    };
    require!(inst.has(needed), vuid = vuid, "in {class:?} memory it needs the capability {needed:?}");
    Ok(())
}

fn address_width(inst: &Subject) -> Verdict {
    let address = if inst.op == Op::ConvertPtrToU { inst.result_shape() } else { inst.shape_at(0)? };
    require!(address.width == 64, "in Vulkan an address is 64 bits wide");
    Ok(())
}

fn bit_count(inst: &Subject) -> Verdict {
    use GroupOperation::*;
    require!(
        matches!(GroupOperation::from_word(inst.word_at(1)?), Some(Reduce | InclusiveScan | ExclusiveScan)),
        "in Vulkan the operation must be Reduce, InclusiveScan or ExclusiveScan"
    );
    Ok(())
}

fn converts_floats(op: Op) -> bool {
    use Op::*;
    matches!(op, ConvertFToU | ConvertFToS | ConvertSToF | ConvertUToF | FConvert | BitcastExtractEXT)
}

/// The types of the OCP microscaling formats are only extracted from integers, and converted to wider floats.
fn microscaling(inst: &Subject) -> Verdict {
    use FPEncoding::*;
    let encoding = |ty| match inst.module.decode_type(inst.component(ty)) {
        Type::Float { encoding, .. } => encoding,
        _ => None,
    };
    let is_packed = |ty| matches!(encoding(ty), Some(Float6E2M3EXT | Float6E3M2EXT | Float4E2M1EXT));
    let is_scaled = |ty| is_packed(ty) || matches!(encoding(ty), Some(Float8UnsignedE8M0EXT | MXInt8EXT));
    let (result, operand) = (inst.result()?, inst.type_at(0)?);
    match inst.op {
        Op::FConvert => require!(
            !is_scaled(result),
            vuid = standalone!("OpFConvert-12466"),
            "in Vulkan nothing is converted to a microscaling type"
        ),
        Op::BitcastExtractEXT => {
            require!(
                is_packed(result),
                vuid = standalone!("Result-12468"),
                "in Vulkan the result must be a 4- or 6-bit float"
            );
            require!(
                inst.shape(operand).is_scalar_or_vector(Kinds::INT),
                vuid = standalone!("Base-12469"),
                "in Vulkan the base must be a scalar or vector of integers"
            );
        }
        _ => require!(
            !is_scaled(result) && !is_scaled(operand),
            vuid = standalone!("OpConvertFToU-12465"),
            "in Vulkan a microscaling type is not converted to or from integers"
        ),
    }
    Ok(())
}

fn graph_index(inst: &Subject) -> Verdict {
    let (first, vuid) = match inst.op {
        Op::GraphInputARM => (0, standalone!("OpGraphInputARM-09931")),
        _ => (1, standalone!("OpGraphSetOutputARM-09932")),
    };
    match inst.operands.ids().skip(first).find(|&id| !inst.is_constant(id)) {
        Some(index) => fail!(vuid = vuid, "in Vulkan the index {} must be a constant", inst.name(index)),
        None => Ok(()),
    }
}
