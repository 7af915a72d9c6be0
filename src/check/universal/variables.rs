//! What a variable of each storage class may hold, and how it starts.

use StorageClass::*;

use crate::check::frame::*;

pub const RULES: &[Rule] = &[
    Rule::each("variable.types", Op::is_variable, types).safety(),
    Rule::each("variable.class", Op::is_variable, class),
    Rule::each("variable.initializer", Op::is_variable, initializer),
    Rule::each("variable.boolean", Op::is_variable, boolean),
    Rule::each("variable.cooperative", Op::is_variable, cooperative),
    Rule::each("variable.cooperative-vector", Op::is_variable, cooperative_vector).pedantic(),
];

fn types(inst: &Subject) -> Verdict {
    let is_local = inst.facts[inst.id].home != GLOBAL;
    let pointer = inst.result_pointer()?;
    require!(
        pointer.class.word() == inst.word_at(0)?,
        "the storage class must be that of its type, {:?}",
        pointer.class
    );
    require!(
        is_local == (pointer.class == StorageClass::Function),
        "the storage class is Function in a function, and only there"
    );
    let is_typed = inst.op == Op::Variable;
    require!(
        pointer.pointee.is_some() == is_typed,
        "the result type must be {} pointer",
        if is_typed { "a typed" } else { "an untyped" }
    );
    let (data, initializer) = match pointer.pointee {
        Some(pointee) => (pointee, inst.operands.ids().next()),
        None if inst.operands.len() > 1 => (inst.type_operand(1)?, inst.operands.ids().nth(1)),
        None => return Ok(()),
    };
    require!(is_typed || inst.op_of(data) != Op::TypeFunction, "a variable cannot hold a function");
    let Some(initializer) = initializer else { return Ok(()) };
    let is_global_variable = inst.module.op(initializer).is_variable() && inst.facts[initializer].home == GLOBAL;
    require!(
        inst.is_constant(initializer) || is_global_variable,
        "the initializer must be a constant or a global variable"
    );
    inst.expect_type(initializer, data, "what the variable holds")
}

fn class(inst: &Subject) -> Verdict {
    let class = inst.result_pointer()?.class;
    require!(!matches!(class, Generic | PhysicalStorageBuffer), "no variable has the storage class {class:?}");
    let needs_type = matches!(class, Function | Private | Workgroup);
    require!(!needs_type || inst.held_by(inst.id).is_some(), "a {class:?} variable needs a data type");
    Ok(())
}

fn initializer(inst: &Subject) -> Verdict {
    let class = inst.result_pointer()?.class;
    let is_set_outside =
        matches!(
            class,
            Input | TaskPayloadWorkgroupEXT | HitAttributeKHR | HitObjectAttributeNV | HitObjectAttributeEXT
        ) || matches!(class, RayPayloadKHR | IncomingRayPayloadKHR | CallableDataKHR | IncomingCallableDataKHR);
    require!(
        !is_set_outside || inst.module.initializer(inst.id).is_none(),
        "a {class:?} variable cannot have an initializer"
    );
    Ok(())
}

fn boolean(inst: &Subject) -> Verdict {
    let Some(held) = inst.held_by(inst.id).filter(|&held| inst.contains(held, Contents::BOOL)) else { return Ok(()) };
    let class = inst.result_pointer()?.class;
    let is_visible = match class {
        Input | Output => {
            !inst.module.has_decoration(inst.id, Decoration::BuiltIn)
                && !inst.has_built_in_member(inst.without_arrays(held))
        }
        Uniform | StorageBuffer | PushConstant | ShaderRecordBufferKHR | AtomicCounter | Image => true,
        _ => false,
    };
    require!(
        !is_visible || !matches!(class, Input | Output),
        vuid = "VUID-StandaloneSpirv-Input-07290",
        "a Boolean has no bits, so an {class:?} variable holds one only as a built-in"
    );
    require!(!is_visible, "a Boolean has no bits, so a {class:?} variable cannot hold one");
    Ok(())
}

fn cooperative(inst: &Subject) -> Verdict {
    let class = inst.result_pointer()?.class;
    let Some(held) = inst.held_by(inst.id).filter(|_| !matches!(class, Function | Private)) else { return Ok(()) };
    require!(
        !inst.contains(held, Contents::COOPERATIVE),
        "only a private or local variable can hold a cooperative matrix"
    );
    Ok(())
}

fn cooperative_vector(inst: &Subject) -> Verdict {
    let class = inst.result_pointer()?.class;
    let Some(held) = inst.held_by(inst.id).filter(|_| !matches!(class, Function | Private)) else { return Ok(()) };
    require!(
        inst.has(Capability::LongVectorEXT) || !inst.contains(held, Contents::ID_VECTOR),
        "only a private or local variable can hold a cooperative vector"
    );
    Ok(())
}
