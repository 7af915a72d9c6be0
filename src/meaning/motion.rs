//! Where an instruction may run other than where it stands.

use super::facts::Meaning;
use super::flags::Flags;
use super::legality::Content;
use super::observable::built_ins;
use crate::base::Id;
use crate::ir::Module;
use crate::ir::views::{AccessChain, Load, Variable};
use crate::listing::Operands;
use crate::spec::{Decoration, Effects, MemoryAccess, Op, Sharing, StorageClass};

/// A way in which code moves. The pass sees to it that the operands are there, and that the code passes no write to
/// what it reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Motion {
    /// Out of a branch, so that it also runs where it did not.
    Speculate,
    /// To before a branch, from where it runs on every path that follows. Those paths have no loop and no other effect
    /// than plain stores.
    Anticipate,
    /// Into or out of a construct, past a block where invocations meet again. The same ones reach it.
    CrossMerge,
    /// To where invocations run it together that ran it apart: on different trips of a loop, or for different cases.
    /// An index that was uniform is so no longer.
    LeaveLoop,
    /// Into a branch of the same loop, so that it runs later, and for fewer invocations.
    Sink,
    /// It runs a second time, at any later point.
    Recompute,
    /// Of a load: parts of what it read are read at later points, each through a longer access chain.
    Reindex,
}

impl Meaning {
    pub fn may_move(&self, module: &Module, id: Id, motion: Motion) -> bool {
        if module.is_debug(id) {
            return true;
        }
        let (effects, flags) = (self.effects(module, id), module.flags(id));
        match motion {
            Motion::Recompute => match module.op(id) {
                Op::Phi | Op::Variable => false,
                Op::Load => self.reads_constant_memory(module, id),
                _ => (effects - Effects::PARTIAL).is_harmless(),
            },
            // The promise holds among the invocations that run it here.
            _ if flags.contains(Flags::UNIFORM) => false,
            Motion::Speculate => !flags.contains(Flags::NO_OVERFLOW) && self.is_always_defined(module, id, effects),
            // Each arm may have had an index that was uniform there.
            Motion::Anticipate => match module.view(id) {
                Some(Load { pointer }) => effects == Effects::READS_OPERAND && !needs_uniformity(module, pointer),
                None if module.op(id).is_access_chain() => effects == Effects::PARTIAL && !needs_uniformity(module, id),
                None => (effects - Effects::PARTIAL).is_harmless() && self.computes_data(module, id),
            },
            Motion::Sink => self.may_move(module, id, Motion::Recompute) && !self.is_cooperative(module, id),
            Motion::CrossMerge => !effects.contains(Effects::CONVERGENT),
            Motion::LeaveLoop => match self.accesses.plain_pointer(module, id) {
                Some(pointer) => module.op(pointer) == Op::Variable && self.is_own_memory(module, pointer),
                None => effects.is_harmless() && !self.is_cooperative(module, id),
            },
            Motion::Reindex => {
                self.accesses.plain_pointer(module, id).is_some()
                    && module.rest::<Load>(id).words().all(|mask| mask == MemoryAccess::NONE.0)
                    && module.view(id).is_some_and(|Load { pointer }| !needs_uniformity(module, pointer))
            }
        }
    }

    /// Whether `id` is a plain load of memory that does not change.
    pub fn reads_constant_memory(&self, module: &Module, id: Id) -> bool {
        let is_constant = |pointer| {
            module.storage_class(pointer) == Some(StorageClass::UniformConstant)
                || self.sharing(module, pointer) == Sharing::ReadOnly
        };
        module.op(id) == Op::Load && self.accesses.plain_pointer(module, id).is_some_and(is_constant)
    }

    fn is_own_memory(&self, module: &Module, pointer: Id) -> bool {
        matches!(self.sharing(module, pointer), Sharing::ReadOnly | Sharing::Invocation)
    }

    /// Arithmetic on a cooperative matrix is done by all its invocations at once.
    fn is_cooperative(&self, module: &Module, id: Id) -> bool {
        let mut types = module.operands(id).ids().chain([id]).filter_map(|value| module.result_type(value));
        types.any(|ty| self.legality.content(module, ty) == Content::Sealed)
    }

    /// Whether `id` makes numbers from numbers.
    fn computes_data(&self, module: &Module, id: Id) -> bool {
        let mut types = module.operands(id).ids().chain([id]).filter_map(|value| module.result_type(value));
        module.op(id) != Op::Phi
            && module.result_type(id).is_some()
            && types.all(|ty| self.legality.allows_computing(module, ty))
    }

    fn is_always_defined(&self, module: &Module, id: Id, effects: Effects) -> bool {
        match module.op(id) {
            Op::AccessChain | Op::InBoundsAccessChain => {
                effects == Effects::PARTIAL && (self.is_always_there(module, id) || is_part_of_own_variable(module, id))
            }
            Op::Load => self
                .accesses
                .plain_pointer(module, id)
                .is_some_and(|from| self.is_always_there(module, from) || is_private_number(module, from)),
            Op::UDiv | Op::UMod | Op::SDiv | Op::SRem | Op::SMod => {
                let divisor = module.args(id).and_then(|[_, divisor]| module.constant_value(divisor));
                effects == Effects::PARTIAL
                    && divisor.is_some_and(|value| (0..value.lanes.len()).all(|lane| value.lane(lane).signed() > 0))
            }
            _ => effects.is_harmless() && self.computes_data(module, id),
        }
    }

    /// Whether `pointer` leads to constant memory that may be read on every path.
    fn is_always_there(&self, module: &Module, pointer: Id) -> bool {
        let variable = module.view(pointer).map_or(pointer, |AccessChain { base }| base);
        let Some(Variable { class }) = module.view(variable) else { return false };
        // An input may be an array of more vertices than the primitive has.
        let is_arrayed = module.pointee(variable).is_none_or(|ty| module.op(ty) == Op::TypeArray);
        class.row().is_always_bound
            && self.sharing(module, variable) == Sharing::ReadOnly
            && module.has_constant_path(pointer)
            && !is_arrayed
            && !built_ins(module, variable).any(|built_in| built_in.row().is_conditional)
    }
}

/// Whether `chain` selects a fixed part of a local or a private variable.
fn is_part_of_own_variable(module: &Module, chain: Id) -> bool {
    let variable = module.view(chain).and_then(|AccessChain { base }| module.view(base));
    matches!(variable, Some(Variable { class: StorageClass::Function | StorageClass::Private }))
        && module.has_constant_path(chain)
}

/// Whether `pointer` is a private scalar or vector, which no other invocation can be writing.
fn is_private_number(module: &Module, pointer: Id) -> bool {
    module.view(pointer) == Some(Variable { class: StorageClass::Private })
        && module.pointee(pointer).is_some_and(|ty| module.shape(ty).is_some())
}

/// Whether `pointer` has an index that must be uniform where memory is accessed through it.
fn needs_uniformity(module: &Module, pointer: Id) -> bool {
    let is_dynamic = |index| !module.op(index).is_constant();
    let chains = || module.chain_of(pointer).filter(|&link| module.op(link).is_access_chain());
    if module.storage_class(pointer).is_none_or(|class| class.row().needs_uniform_indexes) {
        return chains().any(|chain| module.rest::<AccessChain>(chain).ids().any(is_dynamic));
    }
    let variable = module.base_of(pointer);
    let is_array = |ty| matches!(module.op(ty), Op::TypeArray | Op::TypeRuntimeArray);
    let is_resource = !module.op(variable).is_variable() || module.has_decoration(variable, Decoration::Binding);
    // Any index may be the one that picks the descriptor, in an array of arrays.
    is_resource
        && module.pointee(variable).is_none_or(is_array)
        && !module.has_decoration(pointer, Decoration::NonUniform)
        && chains().any(|chain| module.rest::<AccessChain>(chain).ids().any(is_dynamic))
}
