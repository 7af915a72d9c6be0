//! Numbers that a module may hold and convert but not compute with.

use crate::check::frame::*;

pub const RULES: &[Rule] = &[
    Rule::each("small.storage-only", is_code, storage_only).when(has_storage_only),
    Rule::each("small.variable", Op::is_variable, variable).when(has_storage_only),
    Rule::each("small.encoded-float", computes, encoded).when(has_encoded),
    Rule::each("small.sub-byte-float", Op::is_variable, sub_byte).when(has_encoded),
];

fn declares(cx: &Context, is_wanted: impl Fn(Type) -> bool) -> bool {
    let is_number = |&&id: &&Id| matches!(cx.op_of(id), Op::TypeInt | Op::TypeFloat);
    cx.module.globals().iter().filter(is_number).any(|&id| is_wanted(cx.module.decode_type(id)))
}

fn has_storage_only(cx: &Context) -> bool {
    cx.is_shader()
        && declares(cx, |ty| match ty {
            Type::Int { width: 8, .. } => !cx.has(Capability::Int8),
            Type::Int { width: 16, .. } => !cx.has(Capability::Int16),
            Type::Float { width: 16, encoding: None } => !cx.has(Capability::Float16),
            _ => false,
        })
}

fn has_encoded(cx: &Context) -> bool {
    declares(cx, |ty| matches!(ty, Type::Float { encoding: Some(_), .. }))
}

fn is_code(op: Op) -> bool {
    op.section() == Section::Globals && !op.is_type()
}

/// Without the capability for arithmetic, small numbers are only moved, one at a time, and converted.
fn storage_only(inst: &Subject) -> Verdict {
    let is_small = |&id: &Id| inst.contains(id, Contents::STORAGE_ONLY);
    let used = inst.operands.ids().filter(|&id| inst.facts[id].role == Role::Value).find(is_small);
    let made = inst.ty.filter(is_small);
    let is_allowed = match inst.op {
        Op::Load | Op::Store => used.or(made).is_none_or(|id| inst.shape(id).form != Form::Other),
        Op::CopyMemory => inst.pointer_at(0)?.pointee.or(inst.pointer_at(1)?.pointee).filter(is_small).is_none(),
        Op::CopyObject | Op::FConvert | Op::SConvert | Op::UConvert => true,
        op if op == Op::Undef || op.is_constant() || matches!(op.class(), OpClass::Composite | OpClass::Conversion) => {
            made.or(used).is_none()
        }
        _ => used.is_none() || inst.module.is_debug(inst.id),
    };
    require!(
        is_allowed,
        "without the capability Int8, Int16 or Float16, such numbers can only be loaded, stored and converted"
    );
    Ok(())
}

fn variable(inst: &Subject) -> Verdict {
    use Capability::*;
    use StorageClass::{Input, Output, PhysicalStorageBuffer, PushConstant, StorageBuffer, Workgroup};
    let Some(mut held) = inst.held_by(inst.id) else { return Ok(()) };
    let mut class = inst.result_pointer()?.class;
    // What counts is the memory that holds the numbers in the end.
    for _ in 0..inst.facts[held].depth + 1 {
        if let Type::Pointer { class: inner, pointee: Some(pointee) } = inst.module.decode_type(held) {
            (class, held) = (inner, pointee);
        }
    }
    let is_buffer_block = inst.contains(inst.without_arrays(held), Contents::IS_BUFFER_BLOCK);
    let (for_8_bits, for_16_bits) = match class {
        StorageBuffer | PhysicalStorageBuffer => (StorageBuffer8BitAccess, StorageBuffer16BitAccess),
        StorageClass::Uniform if is_buffer_block => (StorageBuffer8BitAccess, StorageBuffer16BitAccess),
        StorageClass::Uniform => (UniformAndStorageBuffer8BitAccess, UniformAndStorageBuffer16BitAccess),
        PushConstant => (StoragePushConstant8, StoragePushConstant16),
        Input | Output => (Int8, StorageInputOutput16),
        Workgroup => (WorkgroupMemoryExplicitLayout8BitAccessKHR, WorkgroupMemoryExplicitLayout16BitAccessKHR),
        _ => (Int8, if inst.contains(held, Contents::INT16) && !inst.has(Int16) { Int16 } else { Float16 }),
    };
    let needs = [
        (Contents::INT8, Int8, for_8_bits),
        (Contents::INT16, Int16, for_16_bits),
        (Contents::FLOAT16, Float16, for_16_bits),
    ];
    for (numbers, arithmetic, storage) in needs {
        require!(
            !inst.contains(held, numbers) || inst.has(arithmetic) || inst.has(storage),
            "to hold such small numbers, {class:?} memory needs the capability {storage:?}"
        );
    }
    Ok(())
}

/// The opcodes that work out something from the values of floats.
fn computes(op: Op) -> bool {
    use OpClass::*;
    let moves: fn(Op) -> bool =
        ops!(Select | CooperativeMatrixMulAddKHR | CooperativeMatrixReduceNV | BFloat16MulAddQCOM);
    matches!(op.class(), Arithmetic | RelationalAndLogical | Derivative | Atomic | NonUniform) && !moves(op)
        || op.is_ext_inst()
}

fn encoded(inst: &Subject) -> Verdict {
    let is_math = || inst.module.ext_inst(inst.id).is_none_or(|(set, _)| !set.is_non_semantic && !set.is_debug_info());
    let Some(id) = inst.module.mentions(inst.id).find(|&id| inst.shape(id).kind == Kinds::ENCODED) else {
        return Ok(());
    };
    if inst.op == Op::Dot && inst.contains(id, Contents::BFLOAT16) {
        require!(
            inst.has(Capability::BFloat16DotProductKHR),
            "on bfloat16 it needs the capability BFloat16DotProductKHR"
        );
    } else {
        require!(!is_math(), "floats with an encoding, as in {}, have no arithmetic", inst.name(id));
    }
    Ok(())
}

fn sub_byte(inst: &Subject) -> Verdict {
    let is_private = matches!(inst.result_pointer()?.class, StorageClass::Function | StorageClass::Private);
    let has_them = inst.held_by(inst.id).is_some_and(|held| inst.contains(held, Contents::SUB_BYTE_FLOAT));
    require!(is_private || !has_them, "only a private or local variable can hold floats of fewer than 8 bits");
    Ok(())
}
