//! What a variable of each storage class holds in Vulkan.

use StorageClass::{
    Function, NodePayloadAMDX, Output, PhysicalStorageBuffer, Private, PushConstant, ShaderRecordBufferKHR,
    StorageBuffer, TileAttachmentQCOM, Uniform, UniformConstant, Workgroup,
};

use super::descriptors::heap_of;
use crate::check::environment::common::{Variable, element_of, one_of, standalone, variable};
use crate::check::frame::*;

/// A rule that holds each variable with a data type to a function of the context, the [`Variable`] and that type.
macro_rules! for_variables {
    ($id:literal, $check:expr) => {
        Rule::each($id, Op::is_variable, |inst| {
            let found = variable(inst, inst.id).and_then(|found| Some((found, found.data?)));
            found.map_or(Ok(()), |(found, data)| $check(inst, found, data))
        })
    };
}

pub const RULES: &[Rule] = &[
    for_variables!("vulkan.initializer", initializer).vulkan(standalone!("OpVariable-04651")),
    for_variables!("vulkan.variable-type", resource_type).only(Environments::VULKAN),
    for_variables!("vulkan.unsized-variable", runtime_arrays).vulkan(standalone!("OpTypeRuntimeArray-04680")),
    for_variables!("vulkan.variable-contents", contents).only(Environments::VULKAN),
    for_variables!("vulkan.implicit-layout", implicit_layout).vulkan(standalone!("None-10684")),
    for_variables!("vulkan.open-length", open_length).vulkan(standalone!("Function-04681")).pedantic(),
    Rule::each("vulkan.data-type", ops!(UntypedVariableKHR), data_type)
        .vulkan(standalone!("OpUntypedVariableKHR-11167")),
];

fn initializer(cx: &Context, variable: Variable, _: Id) -> Verdict {
    let Some(initializer) = cx.module.initializer(variable.id) else { return Ok(()) };
    match variable.class {
        Output | Private | Function => {}
        Workgroup => require!(
            cx.op_of(initializer) == Op::ConstantNull,
            vuid = standalone!("OpVariable-04734"),
            "in Vulkan the initializer of a Workgroup variable must be OpConstantNull"
        ),
        class => fail!("in Vulkan a {class:?} variable cannot have an initializer"),
    }
    Ok(())
}

fn resource_type(cx: &Context, Variable { class, .. }: Variable, data: Id) -> Verdict {
    let one = if class == PushConstant { data } else { one_of(cx, data) };
    let is_struct = cx.op_of(one) == Op::TypeStruct;
    match class {
        UniformConstant => require!(
            matches!(cx.op_of(one), Op::TypeImage | Op::TypeSampler | Op::TypeSampledImage)
                || matches!(cx.op_of(one), Op::TypeAccelerationStructureKHR | Op::TypeTensorARM),
            vuid = standalone!("UniformConstant-04655"),
            "in Vulkan a UniformConstant variable holds an opaque resource, or an array of them"
        ),
        PushConstant if !is_struct => {
            fail!(vuid = standalone!("PushConstant-06808"), "in Vulkan a PushConstant variable holds a struct")
        }
        Uniform | StorageBuffer if !is_struct => fail!(
            vuid = standalone!("Uniform-06807"),
            "in Vulkan a {class:?} variable holds a struct, or an array of them"
        ),
        Uniform => require!(
            cx.is_block(one),
            vuid = standalone!("Uniform-06676"),
            "in Vulkan the struct of a Uniform variable must be a Block or a BufferBlock"
        ),
        StorageBuffer | PushConstant => require!(
            cx.is_block(one) && !cx.contains(one, Contents::IS_BUFFER_BLOCK),
            vuid = standalone!("PushConstant-06675"),
            "in Vulkan the struct of a {class:?} variable must be a Block"
        ),
        _ => {}
    }
    Ok(())
}

fn runtime_arrays(cx: &Context, Variable { class, .. }: Variable, data: Id) -> Verdict {
    if cx.op_of(data) == Op::TypeRuntimeArray {
        require!(
            matches!(class, Uniform | UniformConstant | StorageBuffer | NodePayloadAMDX | TileAttachmentQCOM),
            "in Vulkan a {class:?} variable cannot be a runtime array"
        );
        require!(
            cx.has(Capability::RuntimeDescriptorArray),
            "a runtime array of descriptors needs the capability RuntimeDescriptorArray"
        );
    } else if let Type::Struct { members } = cx.module.decode_type(data) {
        let ends_open = members.ids().next_back().is_some_and(|last| cx.op_of(last) == Op::TypeRuntimeArray);
        let is_buffer = matches!(class, StorageBuffer | Uniform | PhysicalStorageBuffer | NodePayloadAMDX);
        require!(is_buffer || !ends_open, "in Vulkan only a buffer can hold a runtime array");
    }
    Ok(())
}

fn contents(cx: &Context, variable: Variable, data: Id) -> Verdict {
    let class = variable.class;
    require!(
        variable.is_input_or_output() || !cx.contains(data, Contents::INVARIANT),
        vuid = standalone!("Invariant-04677"),
        "in Vulkan only inputs and outputs have Invariant members"
    );
    require!(
        !variable.is_input_or_output() || !cx.contains(data, Contents::PHYSICAL_POINTER),
        vuid = standalone!("Input-09557"),
        "in Vulkan an {class:?} variable cannot hold a pointer"
    );
    let holds_long_vectors = matches!(class, Function | Private | Workgroup | PushConstant)
        || matches!(class, Uniform | StorageBuffer | PhysicalStorageBuffer | ShaderRecordBufferKHR);
    require!(
        holds_long_vectors || !cx.contains(data, Contents::LONG_VECTOR),
        vuid = standalone!("Type-12297"),
        "in Vulkan {class:?} variables cannot hold a vector of more than four components"
    );
    Ok(())
}

fn implicit_layout(cx: &Context, Variable { id, class, .. }: Variable, data: Id) -> Verdict {
    require!(
        class != Workgroup || cx.op_of(id) == Op::Variable || cx.is_block(data),
        "in Vulkan an untyped Workgroup variable has an explicit layout, so it holds a Block"
    );
    let foreign = match class {
        // Before SPIR-V 1.5, compilers used one type for a buffer's contents and for their copies.
        Function | Private if cx.version > Version::V1_4 => Contents::LAYOUT | Contents::BLOCK,
        Workgroup if !cx.is_block(data) => Contents::LAYOUT | Contents::BLOCK,
        UniformConstant if !cx.has(Capability::DescriptorHeapEXT) => Contents::LAYOUT,
        _ => return Ok(()),
    };
    require!(
        !cx.contains(data, foreign),
        "in Vulkan the type of a {class:?} variable has no offsets, strides or blocks"
    );
    Ok(())
}

fn open_length(cx: &Context, variable: Variable, data: Id) -> Verdict {
    let is_free = matches!(variable.class, Function | Private) || variable.class == Workgroup && !cx.is_block(data);
    // The variable itself may have an open length, and so may one vertex of an arrayed interface.
    let mut inner = element_of(cx, data).unwrap_or(data);
    if variable.is_input_or_output() {
        inner = element_of(cx, inner).unwrap_or(inner);
    }
    let is_whole = inner == data && cx.op_of(data) == Op::TypeVectorIdEXT;
    require!(
        is_free || is_whole || !cx.contains(inner, Contents::OPEN_LENGTH),
        "in Vulkan no part of a {:?} variable can have a specialization constant as its length",
        variable.class
    );
    Ok(())
}

fn data_type(inst: &Subject) -> Verdict {
    let Some(Variable { class, data: None, .. }) = variable(inst, inst.id) else { return Ok(()) };
    require!(class == UniformConstant, "in Vulkan a {class:?} variable needs a data type");
    require!(
        heap_of(inst, inst.id).is_some(),
        vuid = standalone!("OpUntypedVariableKHR-11347"),
        "in Vulkan only a descriptor heap can be without a data type"
    );
    Ok(())
}
