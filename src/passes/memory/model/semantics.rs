//! The scopes and the memory semantics of atomics and barriers.

use super::qualifiers::{Qualified, Qualifiers};
use crate::base::Id;
use crate::edit::Cursor;
use crate::ir::Module;
use crate::spec::{MemorySemantics as S, Op, OpClass, OperandKind, Scope};

const BOTH_WAYS: S = S(S::ACQUIRE_RELEASE.0 | S::SEQUENTIALLY_CONSISTENT.0);
const ORDERS: S = S(S::ACQUIRE.0 | S::RELEASE.0 | BOTH_WAYS.0);
/// The kinds of memory that the Vulkan model has.
const MEMORIES: S = S(S::UNIFORM_MEMORY.0 | S::WORKGROUP_MEMORY.0 | S::IMAGE_MEMORY.0 | S::OUTPUT_MEMORY.0);

/// Writes `id`, unless it is a memory barrier that orders nothing. Where invocations `share_outputs`, a control barrier
/// ordered those without saying so.
pub fn upgrade(at: &mut Cursor, id: Id, qualified: &Qualified, share_outputs: bool) -> Result<(), &'static str> {
    let (op, module) = (at.module.op(id), &mut *at.module);
    let kinds = op.operand_kinds().enumerate();
    let positions: Vec<usize> =
        kinds.filter(|found| found.1 == OperandKind::IdMemorySemantics).map(|found| found.0).collect();
    let value = |module: &Module, position| {
        module.index_value(module.arg(id, position)).ok_or("its scope or its semantics are not constant")
    };
    let orders_outputs = share_outputs && op == Op::ControlBarrier;
    let is_volatile =
        op.class() == OpClass::Atomic && qualified.of(module, module.arg(id, 0)).contains(Qualifiers::VOLATILE);
    // The scope of the memory stands just before the semantics.
    let scope_position = positions[0] - 1;
    let scope = match Scope::from_word(value(module, scope_position)?).ok_or("its scope is not known")? {
        Scope::Device => Scope::QueueFamily,
        Scope::Invocation | Scope::Subgroup if orders_outputs => Scope::Workgroup,
        scope => scope,
    };
    set_constant(module, id, scope_position, scope.word());
    for (&position, is_unequal) in positions.iter().zip([false, true]) {
        let implied = if orders_outputs { S::ACQUIRE_RELEASE | S::OUTPUT_MEMORY } else { S::NONE };
        let given = S(value(module, position)?) | implied;
        let bits = if scope == Scope::Invocation { S::NONE } else { ordering(op, given, is_unequal) };
        if op == Op::MemoryBarrier && bits == S::NONE {
            return Ok(());
        }
        set_constant(module, id, position, if is_volatile { bits | S::VOLATILE } else { bits }.0);
    }
    at.code.push(id);
    Ok(())
}

/// The Vulkan model has no sequential consistency, and names an order and a kind of memory together or not at all.
fn ordering(op: Op, given: S, is_unequal: bool) -> S {
    let only_reads = is_unequal || matches!(op, Op::AtomicLoad | Op::ControlBarrierWaitINTEL);
    let only_writes = matches!(op, Op::AtomicStore | Op::AtomicFlagClear | Op::ControlBarrierArriveINTEL);
    let acquires = given.intersects(S::ACQUIRE | BOTH_WAYS) && !only_writes;
    let releases = given.intersects(S::RELEASE | BOTH_WAYS) && !only_reads;
    let order = match (acquires, releases) {
        _ if !given.intersects(MEMORIES) => return S::NONE,
        (false, false) => return S::NONE,
        (true, false) => S::ACQUIRE,
        (false, true) => S::RELEASE,
        (true, true) => S::ACQUIRE_RELEASE,
    };
    S(given.0 & !ORDERS.0) | order
}

fn set_constant(module: &mut Module, id: Id, position: usize, value: u32) {
    if module.index_value(module.arg(id, position)) != Some(value) {
        let constant = module.uint_constant(value);
        module.set_arg(id, position, constant);
    }
}
