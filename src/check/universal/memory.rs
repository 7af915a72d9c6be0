//! The instructions that go through pointers.

use super::composites::part;
use super::synchronization;
use crate::check::frame::want::{BOOL, FIRST, INT, UINT};
use crate::check::frame::*;
use crate::ir::views::{Load, Store};
use crate::spec::{AccessQualifier, EnumKind, MemoryAccess, OperandKind};

pub const RULES: &[Rule] = &[
    Rule::each("memory.load", ops!(Load), load).safety(),
    Rule::each("memory.store", ops!(Store), store).safety(),
    Rule::each("memory.access-chain", ops!(AccessChain | InBoundsAccessChain), access_chain).safety(),
    Rule::each("memory.types", has_other_types, check).safety(),
    Rule::each("memory.read-only", ops!(Store), writable),
    Rule::each("memory.unsized", ops!(Load), sized).when(|cx| !cx.options.before_hlsl_legalization),
    Rule::each("memory.operands", |op| op.takes(OperandKind::Enum(EnumKind::MemoryAccess)), operands),
    Rule::each("memory.copy-size", ops!(CopyMemorySized), copy_size),
    Rule::each("memory.array-length", ops!(ArrayLength | UntypedArrayLengthKHR), length_result),
    Rule::each("memory.predicated", ops!(PredicatedLoadINTEL | PredicatedStoreINTEL), predicated),
    Rule::each("memory.lifetime", ops!(LifetimeStart | LifetimeStop), lifetime),
    Rule::each("memory.async-copy", ops!(GroupAsyncCopy), async_copy),
    Rule::each("memory.pipe", |op| op.class() == OpClass::Pipe, pipe),
];

fn has_other_types(op: Op) -> bool {
    op.class() == OpClass::Memory && !matches!(op, Op::Load | Op::Store) && !op.is_access_chain() && !op.is_variable()
}

const POINTEE: &str = "what the pointer points to";

pub fn check(inst: &Subject) -> Verdict {
    match inst.op {
        Op::AccessChain | Op::InBoundsAccessChain | Op::PtrAccessChain | Op::InBoundsPtrAccessChain => {
            access_chain(inst)
        }
        Op::UntypedAccessChainKHR | Op::UntypedInBoundsAccessChainKHR => untyped_chain(inst, 0),
        Op::UntypedPtrAccessChainKHR | Op::UntypedInBoundsPtrAccessChainKHR => untyped_chain(inst, 1),
        Op::CopyMemory => {
            let (target, source) = (inst.pointer_at(0)?.pointee, inst.pointer_at(1)?.pointee);
            let pointee = target.or(source).ok_or("one of the pointers must have a type")?;
            require!(inst.module.op(pointee) != Op::TypeVoid, "the pointers cannot point to void");
            require!(source.is_none_or(|source| source == pointee), "both pointers must point to the same type");
            Ok(())
        }
        Op::CopyMemorySized => inst.pointer_at(0).and(inst.pointer_at(1)).and(inst.want_at(2, INT)),
        Op::ArrayLength => {
            array_length(inst, inst.pointer_at(0)?.pointee.ok_or("the pointer must have a type")?, inst.word_at(1)?)
        }
        Op::UntypedArrayLengthKHR => {
            inst.pointer_at(1).and(array_length(inst, inst.type_operand(0)?, inst.word_at(2)?))
        }
        Op::PtrEqual | Op::PtrNotEqual | Op::PtrDiff => {
            inst.want_result(if inst.op == Op::PtrDiff { INT } else { BOOL })?;
            let (left, right) = (inst.pointer_at(0)?, inst.pointer_at(1)?);
            require!(left.class == right.class, "both pointers must have the same storage class");
            if left.pointee.and(right.pointee).is_some() { inst.want_at(1, FIRST) } else { Ok(()) }
        }
        _ => Ok(()),
    }
}

#[inline]
fn load(inst: &Subject) -> Verdict {
    let Load { pointer } = inst.view()?;
    match *inst.pointer_operands(pointer)? {
        [_, Operand::Id(pointee)] => inst.expect_result(pointee, POINTEE),
        _ => Ok(()),
    }
}

#[inline]
fn store(inst: &Subject) -> Verdict {
    let Store { pointer, value } = inst.view()?;
    let (pointer, ty) = (inst.pointer_operands(pointer)?, inst.type_of(value)?);
    let is_relaxed = |pointee| {
        inst.options.relax_struct_store && inst.module.op(ty) == Op::TypeStruct && inst.match_logically(ty, pointee)
    };
    match *pointer {
        [_, Operand::Id(pointee)] if pointee != ty && !is_relaxed(pointee) => inst.expect_type(value, pointee, POINTEE),
        _ => Ok(()),
    }
}

#[inline]
fn access_chain(inst: &Subject) -> Verdict {
    let (ty, base) = (inst.result()?, inst.pointer_operands(inst.id_at(0)?)?);
    require!(inst.module.op(ty) == Op::TypePointer, "the result type {} is not an OpTypePointer", inst.name(ty));
    let (&[class, Operand::Id(pointee)], &[base_class, Operand::Id(whole)]) = (inst.module.operands(ty), base) else {
        fail!("the base must be a typed pointer");
    };
    require!(class == base_class, "the result must have the storage class of the base");
    let selected = select(&inst.skip(1), whole, usize::from(!inst.op.is_access_chain()))?;
    require!(
        selected == pointee,
        "the result points to {}, but the indexes select {}",
        inst.name(pointee),
        inst.name(selected)
    );
    Ok(())
}

fn untyped_chain(inst: &Subject, elements: usize) -> Verdict {
    let (result, base) = (inst.result_pointer()?, inst.pointer_at(1)?);
    require!(result.pointee.is_none(), "the result must be an untyped pointer");
    require!(result.class == base.class, "the result must have the storage class of the base");
    require!(
        inst.shape(inst.type_operand(0)?).form != Form::Pointer || !inst.is_logical(),
        "the base type cannot be a pointer"
    );
    select(&inst.skip(2), inst.type_operand(0)?, elements).map(drop)
}

/// The part of `ty` that the operands select. The first `elements` of them step over whole values of `ty`.
#[inline]
fn select(indexes: &Subject, mut ty: Id, elements: usize) -> Verdict<Id> {
    let limit = indexes.options.limits.max_access_chain_indexes as usize;
    require!(indexes.operands.len() <= limit + elements, "it takes at most {limit} indexes");
    for (position, index) in indexes.operands.ids().enumerate() {
        require!(
            indexes.shape(indexes.type_of(index)?).is_scalar(Kinds::INT),
            "the index {} must be {INT}",
            indexes.name(index)
        );
        if position < elements {
            continue;
        }
        let member = if indexes.module.op(ty) == Op::TypeStruct { indexes.module.index_value(index) } else { Some(0) };
        let member = member.ok_or_else(|| {
            format!("{} indexes a struct, so it must be the constant number of a member", indexes.name(index))
        })?;
        ty = part(indexes, ty, member)?;
    }
    Ok(ty)
}

fn array_length(inst: &Subject, holder: Id, member: u32) -> Verdict {
    inst.want_result(UINT)?;
    let Type::Struct { members } = inst.module.decode_type(holder) else {
        fail!("{} is not a struct", inst.name(holder));
    };
    let is_last = member as usize + 1 == members.len();
    let is_array = members.ids().next_back().is_some_and(|last| inst.module.op(last) == Op::TypeRuntimeArray);
    require!(is_last && is_array, "the member must be a runtime array at the end of its struct");
    Ok(())
}

fn writable(inst: &Subject) -> Verdict {
    use StorageClass::*;
    let class = inst.pointer_at(0)?.class;
    require!(
        !matches!(class, UniformConstant | Input | PushConstant | ShaderRecordBufferKHR),
        "{class:?} memory is read-only"
    );
    Ok(())
}

fn sized(inst: &Subject) -> Verdict {
    require!(!inst.contains(inst.id, Contents::RUNTIME_ARRAY), "a runtime array cannot be loaded");
    Ok(())
}

#[inline]
fn operands(inst: &Subject) -> Verdict {
    use Op::*;
    let is_plain = matches!((inst.op, inst.operands.len()), (Load, 1) | (Store, 2));
    if is_plain && !inst.contains(inst.id_at(0)?, Contents::PHYSICAL_POINTER) {
        return Ok(());
    }
    let [first, second] = inst.memory_operands();
    let class = |index| inst.pointer_at(index).map(|pointer| pointer.class);
    let (available, visible) = (MemoryAccess::MAKE_POINTER_AVAILABLE, MemoryAccess::MAKE_POINTER_VISIBLE);
    match inst.op {
        // One set is for both pointers; of two, the first is the target's.
        CopyMemory | CopyMemorySized if second.is_some() => {
            require!(inst.version >= Version::V1_4, "two sets of memory operands need SPIR-V 1.4");
            access(inst, first, class(0)?, visible).and_then(|()| access(inst, second, class(1)?, available))
        }
        CopyMemory | CopyMemorySized => {
            (0..2).try_for_each(|index| access(inst, first, class(index)?, MemoryAccess::NONE))
        }
        UntypedGroupAsyncCopyKHR => Ok(()),
        // These are aligned by their own rules.
        CooperativeMatrixLoadKHR
        | CooperativeMatrixStoreKHR
        | CooperativeMatrixLoadNV
        | CooperativeMatrixStoreNV
        | CooperativeVectorLoadNV
        | CooperativeVectorStoreNV
            if first.is_none() =>
        {
            Ok(())
        }
        _ => access(inst, first, class(0)?, if inst.ty.is_some() { available } else { visible }),
    }
}

/// `foreign` is what belongs only to an access in the other direction.
fn access(inst: &Subject, set: Option<MemoryOperands>, class: StorageClass, foreign: MemoryAccess) -> Verdict {
    use StorageClass::*;
    let MemoryOperands { mask, alignment, scopes } = set.unwrap_or_default();
    match alignment {
        Some(alignment) => require!(alignment.is_power_of_two(), "the alignment must be a power of two"),
        None => require!(
            class != PhysicalStorageBuffer,
            vuid = "VUID-StandaloneSpirv-PhysicalStorageBuffer64-04708",
            "an access to PhysicalStorageBuffer memory must be Aligned"
        ),
    }
    require!(!mask.intersects(foreign), "only a write makes a pointer available, and only a read visible");
    let is_shared = mask.intersects(MemoryAccess::NON_PRIVATE_POINTER);
    let can_be_shared =
        matches!(class, Uniform | Workgroup | CrossWorkgroup | Generic | Image | StorageBuffer | PhysicalStorageBuffer);
    require!(!is_shared || can_be_shared, "{class:?} memory cannot be NonPrivatePointer");
    for scope in scopes.into_iter().flatten() {
        require!(is_shared, "making a pointer available or visible needs NonPrivatePointer");
        synchronization::scope(inst, scope, ScopeKind::Memory)?;
    }
    Ok(())
}

fn copy_size(inst: &Subject) -> Verdict {
    let id = inst.id_at(2)?;
    let Some(size) = inst.module.scalar_bits(id) else { return Ok(()) };
    require!(size != 0 && !inst.is_negative(id), "the size must be at least 1");
    if !inst.is_shader() {
        return Ok(());
    }
    let [target, source] = [inst.pointer_at(0)?, inst.pointer_at(1)?].map(|pointer| pointer.class);
    let unit = target.copy_unit(source, |capability| inst.has(capability));
    require!(size.is_multiple_of(unit), "with these capabilities, such memory is copied in units of {unit} bytes");
    Ok(())
}

fn length_result(inst: &Subject) -> Verdict {
    require!(matches!(inst.result_shape().width, 32 | 64), "the result must be 32 or 64 bits wide");
    require!(inst.op == Op::ArrayLength || inst.pointer_at(1)?.pointee.is_none(), "the pointer must be untyped");
    Ok(())
}

fn predicated(inst: &Subject) -> Verdict {
    let is_volatile = inst.memory_operands()[0].is_some_and(|set| set.mask.intersects(MemoryAccess::VOLATILE));
    require!(!is_volatile, "it cannot be Volatile");
    match (inst.pointer_at(0)?.pointee, inst.op) {
        (Some(pointee), Op::PredicatedLoadINTEL) => inst.expect_result(pointee, POINTEE),
        (Some(pointee), _) => inst.expect_type(inst.id_at(1)?, pointee, POINTEE),
        (None, _) => Ok(()),
    }
}

fn lifetime(inst: &Subject) -> Verdict {
    let has_size = inst.word_at(1)? != 0;
    require!(!has_size || inst.has(Capability::Addresses), "a size needs the capability Addresses");
    Ok(())
}

fn async_copy(inst: &Subject) -> Verdict {
    let (target, source) = (inst.pointer_at(1)?, inst.pointer_at(2)?);
    require!(target.class != source.class, "it copies between Workgroup and CrossWorkgroup memory");
    require!(target.pointee == source.pointee, "both pointers must point to the same type");
    let is_numbers = |ty| inst.shape(ty).is_scalar_or_vector(Kinds::NUMERIC);
    require!(target.pointee.is_none_or(is_numbers), "it copies scalars or vectors of numbers");
    Ok(())
}

fn pipe(inst: &Subject) -> Verdict {
    let wanted = match inst.op.name() {
        name if name.contains("Read") => AccessQualifier::ReadOnly,
        name if name.contains("Write") => AccessQualifier::WriteOnly,
        _ => return Ok(()),
    };
    for ty in inst.operands.ids().filter_map(|id| inst.facts[id].ty).filter(|&ty| inst.op_of(ty) == Op::TypePipe) {
        require!(inst.module.word(ty, 0) == wanted.word(), "the pipe must be {wanted:?}");
    }
    Ok(())
}
