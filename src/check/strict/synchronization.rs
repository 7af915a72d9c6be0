//! Scopes, memory semantics, atomics and subgroup operations.

use super::Strict;
use crate::base::Id;
use crate::check::rules::want::INT32;
use crate::check::shape::Kinds;
use crate::check::subject::Subject;
use crate::check::{Verdict, require};
use crate::spec::{
    Capability, GroupOperation, MemoryModel, MemorySemantics, Op, OpClass, OperandKind, Scope, StorageClass, Version,
};

pub fn check(cx: &Strict, inst: &Subject) -> Verdict {
    let class = inst.op.class();
    if !matches!(class, OpClass::Atomic | OpClass::Barrier | OpClass::NonUniform) && inst.op != Op::ReadClockKHR {
        return Ok(());
    }
    let specs =
        inst.op.info().operands().iter().skip(usize::from(inst.op.has_type()) + usize::from(inst.op.has_result()));
    for (index, (spec, operand)) in specs.zip(inst.operands).enumerate() {
        let is_execution = index == 0 && (class == OpClass::NonUniform || inst.op == Op::ControlBarrier);
        match (spec.kind, operand.id()) {
            (OperandKind::IdScope, Some(id)) => scope(cx, inst, id, is_execution)?,
            (OperandKind::IdMemorySemantics, Some(id)) => semantics(cx, inst, id)?,
            _ => {}
        }
    }
    match class {
        OpClass::Atomic => atomic(cx, inst),
        OpClass::NonUniform => subgroup(cx, inst),
        _ => Ok(()),
    }
}

/// The value of a scope or of semantics. Only a kernel may compute them.
fn known(cx: &Strict, inst: &Subject, id: Id) -> Verdict<Option<u32>> {
    inst.want(id, INT32)?;
    let value = cx.module.scalar_bits(id).map(|bits| bits as u32);
    let may_specialize = cx.features.has_any(&[Capability::CooperativeMatrixKHR, Capability::CooperativeMatrixNV]);
    require!(
        value.is_some() || !cx.is_shader || may_specialize && inst.is_constant(id),
        "{} must be an OpConstant",
        cx.name(id)
    );
    Ok(value)
}

pub fn scope(cx: &Strict, inst: &Subject, id: Id, is_execution: bool) -> Verdict {
    let Some(value) = known(cx, inst, id)? else { return Ok(()) };
    let scope = Scope::from_word(value).ok_or_else(|| format!("{value} is not a scope"))?;
    if is_execution {
        let is_subgroup_op = inst.op.class() == OpClass::NonUniform;
        let is_narrow = matches!(scope, Scope::Subgroup | Scope::Workgroup);
        require!(is_narrow || !(is_subgroup_op || cx.is_vulkan), "the execution scope must be Subgroup or Workgroup");
        require!(
            scope == Scope::Subgroup || !(is_subgroup_op && cx.is_vulkan),
            "in Vulkan the execution scope must be Subgroup"
        );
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
        require!(scope != Scope::CrossDevice || !cx.is_vulkan, "Vulkan has no scope CrossDevice");
    }
    Ok(())
}

fn semantics(cx: &Strict, inst: &Subject, id: Id) -> Verdict {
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
    if cx.is_vulkan {
        let names_memory =
            bits.intersects(S::UNIFORM_MEMORY | S::WORKGROUP_MEMORY | S::IMAGE_MEMORY | S::OUTPUT_MEMORY);
        require!(
            names_memory == (order != 0),
            "in Vulkan the semantics have both a memory order and a kind of memory, or neither"
        );
        require!(order != 0 || inst.op != Op::MemoryBarrier, "in Vulkan it needs a memory order");
        require!(
            inst.op != Op::AtomicLoad || !bits.intersects(S::RELEASE | S::ACQUIRE_RELEASE),
            "a load cannot release"
        );
        require!(
            inst.op != Op::AtomicStore || !bits.intersects(S::ACQUIRE | S::ACQUIRE_RELEASE),
            "a store cannot acquire"
        );
    }
    Ok(())
}

fn atomic(cx: &Strict, inst: &Subject) -> Verdict {
    use StorageClass::*;
    let pointer = inst.pointer_at(0)?;
    let class = pointer.class;
    let is_private = matches!(class, UniformConstant | Input | Output | Private | PushConstant);
    require!(!(is_private || class == Function && cx.is_shader), "{class:?} memory has no atomic operations");
    let shape = pointer.pointee.map_or(inst.result_shape(), |ty| cx.facts.shape(ty));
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

fn subgroup(cx: &Strict, inst: &Subject) -> Verdict {
    let is_broadcast = matches!(inst.op, Op::GroupNonUniformBroadcast | Op::GroupNonUniformQuadBroadcast);
    if inst.op == Op::GroupNonUniformQuadSwap || is_broadcast && cx.features.version < Version::V1_5 {
        require!(inst.is_constant(inst.id(2)?), "the last operand must be a constant");
    }
    if inst.word(1) == Ok(GroupOperation::ClusteredReduce.word()) && inst.op != Op::GroupNonUniformBallotBitCount {
        require!(inst.id(3).is_ok_and(|size| inst.is_constant(size)), "ClusteredReduce needs a constant cluster size");
    }
    Ok(())
}
