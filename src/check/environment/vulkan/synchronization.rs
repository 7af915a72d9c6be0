//! The scopes and memory semantics that Vulkan has.

use crate::check::frame::*;
use crate::spec::{MemoryAccess, MemorySemantics, Scope};

pub fn scopes(inst: &Subject) -> Verdict {
    let made = MemoryAccess::MAKE_POINTER_AVAILABLE | MemoryAccess::MAKE_POINTER_VISIBLE;
    let sets = inst.memory_operands().into_iter().flatten().filter(|set| set.mask.intersects(made));
    let of_pointers = sets.flat_map(|set| set.scopes).flatten().map(|id| (id, ScopeKind::Memory));
    for (id, kind) in inst.scopes().chain(of_pointers) {
        let Some(scope) = inst.module.index_value(id).and_then(Scope::from_word) else { continue };
        match kind {
            ScopeKind::Execution if inst.op.class() == OpClass::NonUniform => {
                require!(scope == Scope::Subgroup, "in Vulkan the execution scope must be Subgroup")
            }
            ScopeKind::Execution => require!(
                matches!(scope, Scope::Subgroup | Scope::Workgroup),
                "the execution scope must be Subgroup or Workgroup"
            ),
            ScopeKind::Memory => require!(
                scope != Scope::CrossDevice,
                vuid = "VUID-StandaloneSpirv-None-04638",
                "Vulkan has no scope CrossDevice"
            ),
            ScopeKind::Other => {}
        }
    }
    Ok(())
}

pub fn semantics(inst: &Subject) -> Verdict {
    use MemorySemantics as S;
    for bits in inst.semantics().filter_map(|id| inst.module.index_value(id)).map(S) {
        let has_order = bits.intersects(S::ACQUIRE | S::RELEASE | S::ACQUIRE_RELEASE | S::SEQUENTIALLY_CONSISTENT);
        require!(
            bits.intersects(S::UNIFORM_MEMORY | S::WORKGROUP_MEMORY | S::IMAGE_MEMORY | S::OUTPUT_MEMORY) == has_order,
            "in Vulkan the semantics have both a memory order and a kind of memory, or neither"
        );
        require!(has_order || inst.op != Op::MemoryBarrier, "in Vulkan it needs a memory order");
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
