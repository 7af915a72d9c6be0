//! Scopes, memory semantics, atomics and subgroup operations.

use crate::check::frame::want::INT32;
use crate::check::frame::*;
use crate::spec::{GroupOperation, MemoryModel, MemorySemantics, Scope};

pub const RULES: &[Rule] = &[Rule::each(
    "synchronization.operands",
    |op| matches!(op.class(), OpClass::Atomic | OpClass::Barrier | OpClass::NonUniform) || op == Op::ReadClockKHR,
    check,
)];

pub fn check(inst: &Subject) -> Verdict {
    let cx = inst.cx;
    let class = inst.op.class();
    inst.scopes().try_for_each(|(id, kind)| scope(cx, inst, id, kind == ScopeKind::Execution))?;
    inst.semantics().try_for_each(|id| semantics(cx, inst, id))?;
    match class {
        OpClass::Atomic => atomic(inst),
        OpClass::NonUniform => subgroup(inst),
        _ => Ok(()),
    }
}

/// The value of a scope or of semantics. Only a kernel may compute them.
fn known(cx: &Context, inst: &Subject, id: Id) -> Verdict<Option<u32>> {
    inst.want(id, INT32)?;
    let value = cx.module.scalar_bits(id).map(|bits| bits as u32);
    let may_specialize = cx.has_any(&[Capability::CooperativeMatrixKHR, Capability::CooperativeMatrixNV]);
    require!(
        value.is_some() || !cx.is_shader() || may_specialize && inst.is_constant(id),
        "{} must be an OpConstant",
        cx.name(id)
    );
    Ok(value)
}

pub fn scope(cx: &Context, inst: &Subject, id: Id, is_execution: bool) -> Verdict {
    let Some(value) = known(cx, inst, id)? else { return Ok(()) };
    let scope = Scope::from_word(value).ok_or_else(|| format!("{value} is not a scope"))?;
    if is_execution {
        let is_subgroup_op = inst.op.class() == OpClass::NonUniform;
        let is_narrow = matches!(scope, Scope::Subgroup | Scope::Workgroup);
        require!(is_narrow || !is_subgroup_op, "the execution scope must be Subgroup or Workgroup");
    } else if inst.op != Op::ReadClockKHR {
        let has_model = cx.has(Capability::VulkanMemoryModel);
        require!(
            scope != Scope::QueueFamily || has_model,
            "the scope QueueFamily needs the capability VulkanMemoryModel"
        );
        let may_be_device = !has_model || cx.has(Capability::VulkanMemoryModelDeviceScope);
        require!(
            scope != Scope::Device || may_be_device,
            "the scope Device needs the capability VulkanMemoryModelDeviceScope"
        );
    }
    Ok(())
}

fn semantics(cx: &Context, inst: &Subject, id: Id) -> Verdict {
    use MemorySemantics as S;
    let Some(bits) = known(cx, inst, id)?.map(S) else { return Ok(()) };
    let order = bits.0 & (S::ACQUIRE | S::RELEASE | S::ACQUIRE_RELEASE | S::SEQUENTIALLY_CONSISTENT).0;
    require!(order.count_ones() <= 1, "the semantics may have only one memory order");
    let is_of_model = bits.intersects(S::OUTPUT_MEMORY | S::MAKE_AVAILABLE | S::MAKE_VISIBLE | S::VOLATILE);
    require!(
        !is_of_model || cx.has(Capability::VulkanMemoryModel),
        "these semantics need the capability VulkanMemoryModel"
    );
    let is_sequential = bits.intersects(S::SEQUENTIALLY_CONSISTENT);
    require!(
        !is_sequential || cx.memory_model != Some(MemoryModel::Vulkan),
        "the Vulkan memory model has no SequentiallyConsistent"
    );
    Ok(())
}

fn atomic(inst: &Subject) -> Verdict {
    let cx = inst.cx;
    use StorageClass::*;
    let pointer = inst.pointer_at(0)?;
    let class = pointer.class;
    let is_private = matches!(class, UniformConstant | Input | Output | Private | PushConstant);
    require!(!(is_private || class == Function && cx.is_shader()), "{class:?} memory has no atomic operations");
    let shape = pointer.pointee.map_or(inst.result_shape(), |ty| cx.shape(ty));
    let needed = match (inst.op, shape.width) {
        (_, 64) if shape.is_scalar(Kinds::INT) => Capability::Int64Atomics,
        (Op::AtomicFAddEXT, 32) => Capability::AtomicFloat32AddEXT,
        (Op::AtomicFAddEXT, 64) => Capability::AtomicFloat64AddEXT,
        (Op::AtomicFMinEXT | Op::AtomicFMaxEXT, 32) => Capability::AtomicFloat32MinMaxEXT,
        (Op::AtomicFMinEXT | Op::AtomicFMaxEXT, 64) => Capability::AtomicFloat64MinMaxEXT,
        _ => return Ok(()),
    };
    require!(cx.has(needed), "on this type it needs the capability {needed:?}");
    Ok(())
}

fn subgroup(inst: &Subject) -> Verdict {
    let cx = inst.cx;
    let is_broadcast = matches!(inst.op, Op::GroupNonUniformBroadcast | Op::GroupNonUniformQuadBroadcast);
    if inst.op == Op::GroupNonUniformQuadSwap || is_broadcast && cx.version < Version::V1_5 {
        require!(inst.is_constant(inst.id_at(2)?), "the last operand must be a constant");
    }
    if inst.word_at(1).ok() == Some(GroupOperation::ClusteredReduce.word())
        && inst.op != Op::GroupNonUniformBallotBitCount
    {
        require!(
            inst.id_at(3).is_ok_and(|size| inst.is_constant(size)),
            "ClusteredReduce needs a constant cluster size"
        );
    }
    Ok(())
}
