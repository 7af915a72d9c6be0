//! What each storage class may hold and allow, and the memory operands of loads and stores.

use super::synchronization;
use crate::check::frame::*;
use crate::spec::MemoryAccess;

pub const RULES: &[Rule] = &[Rule::each("memory.storage", |op| op.section() == Section::Globals, check)];

pub fn check(inst: &Subject) -> Verdict {
    let cx = inst.cx;
    use StorageClass::*;
    match inst.op {
        Op::Variable | Op::UntypedVariableKHR => variable(inst),
        Op::Load => {
            let is_sized = !cx.contains(inst.result()?, Contents::RUNTIME_ARRAY);
            require!(is_sized || cx.options.before_hlsl_legalization, "a runtime array cannot be loaded");
            access(inst, inst.memory_operands()[0], inst.pointer_at(0)?.class, MemoryAccess::MAKE_POINTER_AVAILABLE)
        }
        Op::Store => {
            let class = inst.pointer_at(0)?.class;
            require!(
                !matches!(class, UniformConstant | Input | PushConstant | ShaderRecordBufferKHR),
                "{class:?} memory is read-only"
            );
            access(inst, inst.memory_operands()[0], class, MemoryAccess::MAKE_POINTER_VISIBLE)
        }
        Op::CopyMemory | Op::CopyMemorySized => copy(inst),
        Op::TraceRayKHR => payload(cx, inst.id_at(10)?, &[RayPayloadKHR, IncomingRayPayloadKHR]),
        Op::ExecuteCallableKHR => payload(cx, inst.id_at(1)?, &[CallableDataKHR, IncomingCallableDataKHR]),
        Op::EmitMeshTasksEXT if inst.operands.len() > 3 => payload(cx, inst.id_at(3)?, &[TaskPayloadWorkgroupEXT]),
        _ if inst.op.name().starts_with("OpRayQueryGetIntersection") && inst.operands.len() > 1 => {
            require!(inst.is_constant(inst.id_at(1)?), "the intersection must be a constant");
            Ok(())
        }
        _ => Ok(()),
    }
}

fn payload(cx: &Context, id: Id, classes: &[StorageClass]) -> Verdict {
    let fits =
        cx.module.op(id).is_variable() && cx.module.storage_class(id).is_some_and(|class| classes.contains(&class));
    require!(fits, "{} must be a variable of one of the storage classes {classes:?}", cx.name(id));
    Ok(())
}

fn variable(inst: &Subject) -> Verdict {
    let (cx, id) = (inst.cx, inst.id);
    use StorageClass::*;
    let pointer = inst.result_pointer()?;
    let class = pointer.class;
    require!(!matches!(class, Generic | PhysicalStorageBuffer), "no variable has the storage class {class:?}");
    let Some(held) = pointer.pointee else {
        require!(
            inst.operands.len() > 1 || !matches!(class, Function | Private | Workgroup),
            "a {class:?} variable needs a data type"
        );
        return Ok(());
    };
    let is_set_outside =
        matches!(class, Input | TaskPayloadWorkgroupEXT | RayPayloadKHR | IncomingRayPayloadKHR | HitAttributeKHR)
            || matches!(class, CallableDataKHR | IncomingCallableDataKHR);
    require!(inst.operands.len() == 1 || !is_set_outside, "a {class:?} variable cannot have an initializer");
    let is_private = matches!(class, Function | Private);
    require!(
        is_private || !cx.contains(held, Contents::COOPERATIVE),
        "only a private or local variable can hold a cooperative matrix"
    );
    if cx.contains(held, Contents::BOOL) {
        let is_built_in =
            cx.module.has_decoration(id, Decoration::BuiltIn) || cx.has_built_in_member(cx.without_arrays(held));
        let is_visible =
            matches!(class, Input | Output) && !is_built_in || matches!(class, Uniform | StorageBuffer | PushConstant);
        require!(!is_visible, "a Boolean has no bits, so a {class:?} variable cannot hold one");
    }
    if cx.contains(held, Contents::STORAGE_ONLY) {
        use Capability::*;
        let enabling: &[Capability] = match class {
            StorageBuffer | Uniform => &[StorageBuffer8BitAccess, StorageBuffer16BitAccess],
            PushConstant => &[StoragePushConstant8, StoragePushConstant16],
            Input | Output => &[StorageInputOutput16],
            Workgroup => &[WorkgroupMemoryExplicitLayout8BitAccessKHR, WorkgroupMemoryExplicitLayout16BitAccessKHR],
            _ => &[],
        };
        require!(cx.has_any(enabling), "no declared capability lets a {class:?} variable hold 8- or 16-bit numbers");
    }
    Ok(())
}

/// `foreign` is what belongs only to an access in the other direction.
fn access(inst: &Subject, set: Option<MemoryOperands>, class: StorageClass, foreign: MemoryAccess) -> Verdict {
    use StorageClass::*;
    let MemoryOperands { mask, alignment, scopes } = set.unwrap_or_default();
    match alignment {
        Some(alignment) => require!(alignment.is_power_of_two(), "the alignment must be a power of two"),
        None => require!(class != PhysicalStorageBuffer, "an access to PhysicalStorageBuffer memory must be Aligned"),
    }
    require!(!mask.intersects(foreign), "only a write makes a pointer available, and only a read visible");
    let is_shared = mask.intersects(MemoryAccess::NON_PRIVATE_POINTER);
    let is_private = matches!(class, Function | Private | Input | Output | UniformConstant | PushConstant);
    require!(!(is_shared && is_private), "{class:?} memory cannot be NonPrivatePointer");
    for scope in scopes.into_iter().flatten() {
        require!(is_shared, "making a pointer available or visible needs NonPrivatePointer");
        synchronization::scope(inst, inst, scope, false)?;
    }
    Ok(())
}

/// One set of memory operands is for both pointers; of two, the first is the target's.
fn copy(inst: &Subject) -> Verdict {
    let (target, source) = (inst.pointer_at(0)?.class, inst.pointer_at(1)?.class);
    let [first, second] = inst.memory_operands();
    if second.is_none() {
        return [target, source].into_iter().try_for_each(|class| access(inst, first, class, MemoryAccess::NONE));
    }
    require!(inst.version >= Version::V1_4, "two sets of memory operands need SPIR-V 1.4");
    access(inst, first, target, MemoryAccess::MAKE_POINTER_VISIBLE)?;
    access(inst, second, source, MemoryAccess::MAKE_POINTER_AVAILABLE)
}
