//! What each storage class may hold and allow, and the memory operands of loads and stores.

use super::types::Contents;
use super::{Strict, synchronization};
use crate::base::Id;
use crate::check::subject::Subject;
use crate::check::{Verdict, require};
use crate::spec::{Capability, Decoration, MemoryAccess, Op, StorageClass, Version};

pub fn check(cx: &Strict, id: Id, inst: &Subject) -> Verdict {
    use StorageClass::*;
    match inst.op {
        Op::Variable | Op::UntypedVariableKHR => variable(cx, id, inst),
        Op::Load => {
            let is_sized = !cx.contains(inst.result()?, Contents::RUNTIME_ARRAY);
            require!(is_sized || cx.facts.options.before_hlsl_legalization, "a runtime array cannot be loaded");
            access(cx, &inst.skip(1), inst.pointer_at(0)?.class, MemoryAccess::MAKE_POINTER_AVAILABLE).map(drop)
        }
        Op::Store => {
            let class = inst.pointer_at(0)?.class;
            require!(
                !matches!(class, UniformConstant | Input | PushConstant | ShaderRecordBufferKHR),
                "{class:?} memory is read-only"
            );
            access(cx, &inst.skip(2), class, MemoryAccess::MAKE_POINTER_VISIBLE).map(drop)
        }
        Op::CopyMemory | Op::CopyMemorySized => copy(cx, inst),
        Op::TraceRayKHR => payload(cx, inst.id(10)?, &[RayPayloadKHR, IncomingRayPayloadKHR]),
        Op::ExecuteCallableKHR => payload(cx, inst.id(1)?, &[CallableDataKHR, IncomingCallableDataKHR]),
        Op::EmitMeshTasksEXT if inst.operands.len() > 3 => payload(cx, inst.id(3)?, &[TaskPayloadWorkgroupEXT]),
        _ if inst.op.name().starts_with("OpRayQueryGetIntersection") && inst.operands.len() > 1 => {
            require!(inst.is_constant(inst.id(1)?), "the intersection must be a constant");
            Ok(())
        }
        _ => Ok(()),
    }
}

fn payload(cx: &Strict, id: Id, classes: &[StorageClass]) -> Verdict {
    let fits =
        cx.module.op(id).is_variable() && cx.module.storage_class(id).is_some_and(|class| classes.contains(&class));
    require!(fits, "{} must be a variable of one of the storage classes {classes:?}", cx.name(id));
    Ok(())
}

fn variable(cx: &Strict, id: Id, inst: &Subject) -> Verdict {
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
        require!(
            cx.features.has_any(enabling),
            "no declared capability lets a {class:?} variable hold 8- or 16-bit numbers"
        );
    }
    Ok(())
}

/// Checks the memory operands that are all of `inst`'s, and returns what follows them. `foreign` is what belongs
/// only to an access in the other direction.
fn access<'a>(cx: &Strict, inst: &Subject<'a>, class: StorageClass, foreign: MemoryAccess) -> Verdict<Subject<'a>> {
    use StorageClass::*;
    let (mask, mut rest) = (MemoryAccess(inst.word(0).unwrap_or(0)), inst.skip(1));
    if mask.intersects(MemoryAccess::ALIGNED) {
        require!(rest.word(0)?.is_power_of_two(), "the alignment must be a power of two");
        rest = rest.skip(1);
    } else {
        require!(class != PhysicalStorageBuffer, "an access to PhysicalStorageBuffer memory must be Aligned");
    }
    require!(!mask.intersects(foreign), "only a write makes a pointer available, and only a read visible");
    let is_shared = mask.intersects(MemoryAccess::NON_PRIVATE_POINTER);
    let is_private = matches!(class, Function | Private | Input | Output | UniformConstant | PushConstant);
    require!(!(is_shared && is_private), "{class:?} memory cannot be NonPrivatePointer");
    for _ in [MemoryAccess::MAKE_POINTER_AVAILABLE, MemoryAccess::MAKE_POINTER_VISIBLE]
        .into_iter()
        .filter(|&bit| mask.intersects(bit))
    {
        require!(is_shared, "making a pointer available or visible needs NonPrivatePointer");
        synchronization::scope(cx, inst, rest.id(0)?, false)?;
        rest = rest.skip(1);
    }
    Ok(rest)
}

/// One set of memory operands is for both pointers; of two, the first is the target's.
fn copy(cx: &Strict, inst: &Subject) -> Verdict {
    let (target, source) = (inst.pointer_at(0)?.class, inst.pointer_at(1)?.class);
    let first = inst.skip(if inst.op == Op::CopyMemory { 2 } else { 3 });
    let second = access(cx, &first, target, MemoryAccess::NONE)?;
    if second.word(0).is_err() {
        return access(cx, &first, source, MemoryAccess::NONE).map(drop);
    }
    require!(cx.features.version >= Version::V1_4, "two sets of memory operands need SPIR-V 1.4");
    access(cx, &first, target, MemoryAccess::MAKE_POINTER_VISIBLE)?;
    access(cx, &second, source, MemoryAccess::MAKE_POINTER_AVAILABLE).map(drop)
}
