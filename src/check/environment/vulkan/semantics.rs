//! The memory semantics that Vulkan has. Its memory model has the same in any environment.

use crate::check::environment::common::{scope_of, standalone};
use crate::check::frame::*;
use crate::spec::{MemorySemantics as S, OperandKind, Scope};

pub const RULES: &[Rule] = &[
    Rule::each(
        "vulkan.semantics",
        |op| op.takes(OperandKind::IdMemorySemantics),
        |inst| known(inst).try_for_each(|bits| check(inst, bits)),
    )
    .when(applies),
    Rule::each("vulkan.unequal-semantics", ops!(AtomicCompareExchange), unequal).when(applies),
];

fn applies(cx: &Context) -> bool {
    cx.is_vulkan() || cx.has(Capability::VulkanMemoryModel)
}

/// The kinds of memory that Vulkan has. It ignores the others.
const MEMORIES: S = S(S::UNIFORM_MEMORY.0 | S::WORKGROUP_MEMORY.0 | S::IMAGE_MEMORY.0 | S::OUTPUT_MEMORY.0);

fn known(inst: &Subject) -> impl Iterator<Item = S> {
    inst.semantics().filter_map(|id| inst.module.index_value(id)).map(S)
}

fn check(inst: &Subject, bits: S) -> Verdict {
    let (acquires, releases) = (bits.acquires(), bits.releases());
    let (is_ordered, names_memory) = (acquires || releases, bits.intersects(MEMORIES));
    let is_alone = |(id, kind)| kind == ScopeKind::Memory && scope_of(inst, id) == Some(Scope::Invocation);
    let faults = [
        (
            bits.intersects(S::SEQUENTIALLY_CONSISTENT),
            standalone!("MemorySemantics-10866"),
            "nothing is SequentiallyConsistent",
        ),
        (inst.op == Op::AtomicStore && acquires, standalone!("MemorySemantics-10867"), "a store cannot acquire"),
        (inst.op == Op::AtomicLoad && releases, standalone!("MemorySemantics-10868"), "a load cannot release"),
        (inst.op == Op::MemoryBarrier && !is_ordered, standalone!("MemorySemantics-10869"), "it needs a memory order"),
        (is_ordered && !names_memory, standalone!("MemorySemantics-10870"), "a memory order needs a kind of memory"),
        (names_memory && !is_ordered, standalone!("MemorySemantics-10871"), "a kind of memory needs a memory order"),
        (
            bits.intersects(S::MAKE_AVAILABLE) && !releases,
            standalone!("MemorySemantics-10872"),
            "MakeAvailable needs a release",
        ),
        (
            bits.intersects(S::MAKE_VISIBLE) && !acquires,
            standalone!("MemorySemantics-10873"),
            "MakeVisible needs an acquire",
        ),
        (
            bits.intersects(S::VOLATILE) && inst.op.class() != OpClass::Atomic,
            standalone!("MemorySemantics-13551"),
            "a barrier cannot be Volatile",
        ),
        (
            inst.op == Op::ControlBarrierArriveINTEL && acquires,
            standalone!("MemorySemantics-13556"),
            "arriving can only release",
        ),
        (
            inst.op == Op::ControlBarrierWaitINTEL && releases,
            standalone!("MemorySemantics-13557"),
            "waiting can only acquire",
        ),
        (
            is_ordered && inst.scopes().any(is_alone),
            standalone!("None-04641"),
            "the scope Invocation has no memory order",
        ),
    ];
    first_of(&faults)
}

/// What a comparison that fails does may be no more than what one that succeeds does.
fn unequal(inst: &Subject) -> Verdict {
    let bits = |index| inst.id_at(index).map(|id| inst.module.index_value(id).map(S));
    let Some(unequal) = bits(3)? else { return Ok(()) };
    // Nothing exceeds semantics that are yet to be specialized.
    let equal = bits(2)?.unwrap_or(unequal);
    let further = S(unequal.0 & !equal.0);
    first_of(&[
        (unequal.releases(), standalone!("UnequalMemorySemantics-10875"), "the Unequal semantics cannot release"),
        (
            unequal.acquires() && !equal.acquires() && !equal.releases(),
            standalone!("UnequalMemorySemantics-10876"),
            "the Unequal semantics cannot have a stronger order than the Equal ones",
        ),
        (
            further.intersects(MEMORIES),
            standalone!("UnequalMemorySemantics-10877"),
            "the Unequal semantics cannot name memory that the Equal ones do not",
        ),
        (
            further.intersects(S::MAKE_VISIBLE),
            standalone!("UnequalMemorySemantics-10878"),
            "the Unequal semantics have MakeVisible only if the Equal ones do",
        ),
        (
            equal.intersects(S::VOLATILE) != unequal.intersects(S::VOLATILE),
            standalone!("UnequalMemorySemantics-10879"),
            "both semantics are Volatile, or neither",
        ),
    ])
}

/// Each fault says whether it is there, its VUID, and what Vulkan wants.
fn first_of(faults: &[(bool, &str, &str)]) -> Verdict {
    match faults.iter().find(|(is_there, ..)| *is_there) {
        Some(&(_, vuid, rule)) => fail!(vuid = vuid, "in Vulkan {rule}"),
        None => Ok(()),
    }
}
