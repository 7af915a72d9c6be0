//! Variables, pointers, and the instructions that go through them.

use super::composites::part;
use crate::base::limits;
use crate::check::frame::want::{BOOL, FIRST, INT, UINT};
use crate::check::frame::*;

pub const RULES: &[Rule] = &[
    Rule::each("memory.variable", Op::is_variable, variable).safety(),
    Rule::each("memory.load", ops!(Load), load).safety(),
    Rule::each("memory.store", ops!(Store), store).safety(),
    Rule::each("memory.types", |op| op.class() == OpClass::Memory && !matches!(op, Op::Load | Op::Store), check)
        .safety(),
    Rule::each("atomic.types", |op| op.class() == OpClass::Atomic, atomic).safety(),
];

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
        Op::CooperativeMatrixLoadKHR | Op::CooperativeMatrixStoreKHR => inst.pointer_at(0).map(drop),
        _ => Ok(()),
    }
}

pub fn variable(inst: &Subject) -> Verdict {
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
    let Some(initializer) = initializer else { return Ok(()) };
    let is_global_variable = inst.module.op(initializer).is_variable() && inst.facts[initializer].home == GLOBAL;
    require!(
        inst.is_constant(initializer) || is_global_variable,
        "the initializer must be a constant or a global variable"
    );
    inst.expect_type(initializer, data, "what the variable holds")
}

#[inline]
pub fn load(inst: &Subject) -> Verdict {
    match *inst.pointer_operands(inst.id_at(0)?)? {
        [_, Operand::Id(pointee)] => inst.expect_result(pointee, POINTEE),
        _ => Ok(()),
    }
}

#[inline]
pub fn store(inst: &Subject) -> Verdict {
    let (pointer, ty) = (inst.pointer_operands(inst.id_at(0)?)?, inst.type_at(1)?);
    let is_relaxed = |pointee| {
        inst.options.relax_struct_store && inst.module.op(ty) == Op::TypeStruct && inst.match_logically(ty, pointee)
    };
    match *pointer {
        [_, Operand::Id(pointee)] if pointee != ty && !is_relaxed(pointee) => {
            inst.expect_type(inst.id_at(1)?, pointee, POINTEE)
        }
        _ => Ok(()),
    }
}

#[inline]
pub fn access_chain(inst: &Subject) -> Verdict {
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
    select(&inst.skip(2), inst.type_operand(0)?, elements).map(drop)
}

/// The part of `ty` that the operands select. The first `elements` of them step over whole values of `ty`.
#[inline]
fn select(indexes: &Subject, mut ty: Id, elements: usize) -> Verdict<Id> {
    require!(indexes.operands.len() <= limits::INDEXES + elements, "it takes at most {} indexes", limits::INDEXES);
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

pub fn atomic(inst: &Subject) -> Verdict {
    match (inst.op, inst.pointer_at(0)?.pointee) {
        (Op::AtomicFlagTestAndSet | Op::AtomicFlagClear, _) | (_, None) => Ok(()),
        (Op::AtomicStore, Some(pointee)) => inst.expect_type(inst.id_at(3)?, pointee, POINTEE),
        (_, Some(pointee)) => inst.expect_result(pointee, POINTEE),
    }
}
