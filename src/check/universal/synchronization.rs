//! Scopes, memory semantics, atomics and subgroup operations.

use crate::check::frame::want::{INT32, Lanes, UINT, Want, any_width};
use crate::check::frame::*;
use crate::spec::{GroupOperation, MemoryModel, MemorySemantics, OperandKind, Quantity, Scope};

pub const RULES: &[Rule] = &[
    Rule::each("sync.scope", |op| op.takes(OperandKind::IdScope) && !op.is_type() && !is_of_group(op), scopes),
    Rule::each("sync.group-scope", |op| op.takes(OperandKind::IdScope) && is_of_group(op), scopes).pedantic(),
    Rule::each("sync.semantics", |op| op.takes(OperandKind::IdMemorySemantics), all_semantics),
    Rule::each("atomic.types", is_atomic, atomic_types).safety(),
    // Vulkan has a shorter list of its own.
    Rule::each("atomic.class", is_atomic, atomic_class).when(|cx| !cx.is_vulkan()),
    Rule::each("atomic.width", is_atomic, atomic_width),
    // Vulkan and its memory model have their own, stricter rule.
    Rule::each("atomic.order", is_atomic, order)
        .when(|cx| !cx.is_vulkan() && cx.memory_model != Some(MemoryModel::Vulkan)),
    Rule::each(
        "subgroup.constant",
        ops!(GroupNonUniformBroadcast | GroupNonUniformQuadBroadcast | GroupNonUniformQuadSwap),
        lane,
    ),
    Rule::each("subgroup.cluster", has_clusters, cluster),
    Rule::each("sync.clock", ops!(ReadClockKHR), clock),
];

/// Whether `op` is an operation of a kernel's group, or of a vendor that follows those.
fn is_of_group(op: Op) -> bool {
    !matches!(op.class(), OpClass::Atomic | OpClass::Barrier | OpClass::NonUniform)
        && !matches!(op, Op::ReadClockKHR | Op::GroupNonUniformRotateKHR)
        && !op.is_type()
}

fn is_atomic(op: Op) -> bool {
    op.class() == OpClass::Atomic
}

/// The value of a scope or of semantics. Only a kernel may compute them.
fn known(inst: &Subject, id: Id) -> Verdict<Option<u32>> {
    inst.want(id, INT32)?;
    let value = inst.known(id);
    let may_specialize = || inst.has(Capability::CooperativeMatrixNV) && inst.is_constant(id);
    require!(value.is_some() || !inst.is_shader() || may_specialize(), "{} must be an OpConstant", inst.name(id));
    Ok(value)
}

fn scopes(inst: &Subject) -> Verdict {
    inst.scopes().try_for_each(|(id, kind)| scope(inst, id, kind))
}

pub fn scope(inst: &Subject, id: Id, kind: ScopeKind) -> Verdict {
    let Some(value) = known(inst, id)? else { return Ok(()) };
    let Some(scope) = Scope::from_word(value) else { fail!("{value} is not a scope") };
    let has_model = inst.has(Capability::VulkanMemoryModel);
    match (kind, scope) {
        (ScopeKind::Execution, _) if inst.op == Op::GroupNonUniformRotateKHR => {
            require!(
                matches!(scope, Scope::Subgroup | Scope::Workgroup),
                "the execution scope must be Subgroup or Workgroup"
            );
        }
        (ScopeKind::Execution, _) if inst.op.class() == OpClass::NonUniform => {
            require!(
                scope == Scope::Subgroup,
                vuid = "VUID-StandaloneSpirv-None-04642",
                "the execution scope must be Subgroup"
            );
        }
        (ScopeKind::Memory, Scope::QueueFamily) => {
            require!(has_model, "the scope QueueFamily needs the capability VulkanMemoryModel");
        }
        (ScopeKind::Memory, Scope::Device) if has_model => require!(
            inst.has(Capability::VulkanMemoryModelDeviceScope),
            "the scope Device needs the capability VulkanMemoryModelDeviceScope"
        ),
        _ => {}
    }
    Ok(())
}

fn all_semantics(inst: &Subject) -> Verdict {
    inst.semantics().try_for_each(|id| known(inst, id)?.map_or(Ok(()), |bits| semantics(inst, MemorySemantics(bits))))
}

fn semantics(inst: &Subject, bits: MemorySemantics) -> Verdict {
    use MemorySemantics as S;
    require!(
        bits.has_one_order_at_most(),
        vuid = "VUID-StandaloneSpirv-MemorySemantics-10865",
        "the semantics may have only one memory order"
    );
    require!(
        !bits.intersects(S::OUTPUT_MEMORY | S::MAKE_AVAILABLE | S::MAKE_VISIBLE | S::VOLATILE)
            || inst.has(Capability::VulkanMemoryModel),
        "these semantics need the capability VulkanMemoryModel"
    );
    require!(!bits.intersects(S::UNIFORM_MEMORY) || inst.is_shader(), "UniformMemory needs the capability Shader");
    Ok(())
}

fn order(inst: &Subject) -> Verdict {
    use MemorySemantics as S;
    let bits = |index| inst.id_at(index).map(|id| inst.known(id).map(S));
    match inst.op {
        Op::AtomicLoad => require!(!bits(2)?.is_some_and(S::releases), "a load cannot release"),
        Op::AtomicStore | Op::AtomicFlagClear => require!(!bits(2)?.is_some_and(S::acquires), "a store cannot acquire"),
        Op::AtomicCompareExchange | Op::AtomicCompareExchangeWeak => {
            let (equal, unequal) = (bits(2)?, bits(3)?);
            require!(!unequal.is_some_and(S::releases), "a comparison that fails cannot release");
            require!(
                !unequal.zip(equal).is_some_and(|(unequal, equal)| unequal.is_stronger_than(equal)),
                "a comparison that fails cannot have a stronger order"
            );
        }
        _ => {}
    }
    Ok(())
}

fn atomic_types(inst: &Subject) -> Verdict {
    const POINTEE: &str = "what the pointer points to";
    match (inst.op, inst.pointer_at(0)?.pointee) {
        (_, None) => Ok(()),
        (Op::AtomicFlagTestAndSet | Op::AtomicFlagClear, Some(pointee)) => {
            require!(inst.satisfies(pointee, INT32), "a flag is a 32-bit integer");
            Ok(())
        }
        (Op::AtomicStore, Some(pointee)) => inst.expect_type(inst.id_at(3)?, pointee, POINTEE),
        (_, Some(pointee)) => inst.expect_result(pointee, POINTEE),
    }
}

fn atomic_class(inst: &Subject) -> Verdict {
    use StorageClass::*;
    let pointer = inst.pointer_at(0)?;
    let is_allowed = match pointer.class {
        Uniform | Workgroup | CrossWorkgroup | Generic | AtomicCounter | Image | StorageBuffer => true,
        PhysicalStorageBuffer | TaskPayloadWorkgroupEXT | NodePayloadAMDX => true,
        Function => !inst.is_shader(),
        _ => false,
    };
    require!(is_allowed, "{:?} memory has no atomic operations", pointer.class);
    let is_flag = matches!(inst.op, Op::AtomicFlagTestAndSet | Op::AtomicFlagClear);
    require!(!is_flag || pointer.pointee.is_some(), "a flag needs a typed pointer");
    Ok(())
}

fn atomic_width(inst: &Subject) -> Verdict {
    use Capability::*;
    let shape = if inst.op == Op::AtomicStore { inst.shape_at(3)? } else { inst.result_shape() };
    let needed = match (inst.op, shape.width) {
        _ if shape.form == Form::Vector => {
            require!(
                shape.kind == Kinds::IEEE && shape.width == 16 && matches!(shape.lanes, 2 | 4),
                "only vectors of two or four 16-bit floats are atomic"
            );
            AtomicFloat16VectorNV
        }
        (_, 64) if shape.is_scalar(Kinds::INT) => Int64Atomics,
        (Op::AtomicFAddEXT, 16) => AtomicFloat16AddEXT,
        (Op::AtomicFAddEXT, 32) => AtomicFloat32AddEXT,
        (Op::AtomicFAddEXT, 64) => AtomicFloat64AddEXT,
        (Op::AtomicFMinEXT | Op::AtomicFMaxEXT, 16) => AtomicFloat16MinMaxEXT,
        (Op::AtomicFMinEXT | Op::AtomicFMaxEXT, 32) => AtomicFloat32MinMaxEXT,
        (Op::AtomicFMinEXT | Op::AtomicFMaxEXT, 64) => AtomicFloat64MinMaxEXT,
        _ => return Ok(()),
    };
    require!(inst.has(needed), "on this type it needs the capability {needed:?}");
    Ok(())
}

fn lane(inst: &Subject) -> Verdict {
    let may_vary = inst.op != Op::GroupNonUniformQuadSwap && inst.version >= Version::V1_5;
    require!(may_vary || inst.is_constant(inst.id_at(2)?), "the last operand must be a constant");
    Ok(())
}

fn has_clusters(op: Op) -> bool {
    let ends_with_size = op.info().operands().last().is_some_and(|last| last.quantity == Quantity::Optional);
    op.class() == OpClass::NonUniform && ends_with_size || op == Op::GroupNonUniformRotateKHR
}

fn cluster(inst: &Subject) -> Verdict {
    use GroupOperation::*;
    const BALLOT: Want = any_width(Kinds::INT, Lanes::Exactly(4));
    let operation = inst.word_at(1).ok().and_then(GroupOperation::from_word);
    match (operation, inst.id_at(3)) {
        (Some(PartitionedReduceEXT | PartitionedInclusiveScanEXT | PartitionedExclusiveScanEXT), ballot) => {
            inst.want(ballot.map_err(|_| "a partitioned operation needs a ballot")?, BALLOT)
        }
        (Some(ClusteredReduce), Err(_)) => fail!("ClusteredReduce needs a constant cluster size"),
        (_, Err(_)) => Ok(()),
        (_, Ok(size)) => {
            inst.want(size, Want::Constant(&UINT))?;
            let is_rotation = inst.op == Op::GroupNonUniformRotateKHR;
            require!(
                !is_rotation || inst.known(size).is_none_or(u32::is_power_of_two),
                "the cluster size must be a power of two"
            );
            Ok(())
        }
    }
}

fn clock(inst: &Subject) -> Verdict {
    let Shape { width, lanes, .. } = inst.result_shape();
    require!(matches!((width, lanes), (64, 1) | (32, 2)), "the result must be a 64-bit integer, or two 32-bit ones");
    Ok(())
}
