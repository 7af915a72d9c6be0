//! Which parts of its operands an instruction needs, given the parts of its result that are needed.

use super::liveness::Liveness;
use crate::base::Id;
use crate::ir::Module;
use crate::listing::Operands;
use crate::passes::{Facts, fold};
use crate::spec::Op;

/// A set of the components, columns, members or elements of a value. The last bit stands for all later ones too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Parts(u32);

impl Parts {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self(u32::MAX);
    const SHARED: u32 = 31;

    fn only(index: u32) -> Self {
        Self(1 << index.min(Self::SHARED))
    }

    fn first(count: u32) -> Self {
        if count > Self::SHARED { Self::ALL } else { Self((1 << count) - 1) }
    }

    pub fn is_empty(self) -> bool {
        self == Self::NONE
    }

    pub fn covers(self, other: Self) -> bool {
        self.and(other) == self
    }

    pub fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    fn has(self, index: u32) -> bool {
        self.covers(Self::only(index))
    }
}

/// Whether `id` only moves parts of values around.
pub(super) fn is_traced(module: &Module, id: Id) -> bool {
    matches!(module.op(id), Op::CompositeExtract | Op::CompositeInsert | Op::CompositeConstruct | Op::VectorShuffle)
        || is_lanewise(module, id)
}

/// Whether `id` is an insert into a part that nothing reads.
pub(super) fn is_bypassed(module: &Module, id: Id, liveness: &Liveness) -> bool {
    module.op(id) == Op::CompositeInsert && liveness.is_partly_live(id) && !liveness.needed(id).has(module.word(id, 2))
}

/// Says whether the other parts of `id` may end up undefined.
#[inline]
pub(super) fn for_each_needed_operand(
    module: &Module,
    facts: &Facts,
    id: Id,
    needed: Parts,
    mut need: impl FnMut(Id, Parts),
) -> bool {
    let op = module.op(id);
    if op == Op::CompositeExtract {
        need(module.arg(id, 0), Parts::only(module.word(id, 1)));
        return false;
    }
    let may_be_partial = op == Op::CompositeInsert || needed != Parts::ALL || op == Op::VectorShuffle;
    let count = may_be_partial.then(|| module.part_count(module.result_type(id)?)).flatten();
    let is_traced =
        || (op == Op::Phi || is_traced(module, id)) && facts.legality.allows_computing(module, module.type_of(id));
    let Some(count) = count.filter(|_| is_traced()) else {
        module.operands(id).ids().for_each(|arg| need(arg, Parts::ALL));
        return false;
    };
    let needed = Parts(needed.0 & Parts::first(count).0);
    let lanes = |value| module.lanes_of(module.type_of(value)).1;
    match op {
        Op::CompositeInsert => {
            let index = module.word(id, 2);
            let is_overwritten = module.operands(id).len() == 3 && index < Parts::SHARED;
            need(module.arg(id, 0), if needed.has(index) { Parts::ALL } else { Parts::NONE });
            need(module.arg(id, 1), if is_overwritten { Parts(needed.0 & !Parts::only(index).0) } else { needed });
        }
        Op::VectorShuffle => {
            let split = lanes(module.arg(id, 0));
            for (_, source) in
                (0..).zip(module.operands(id).words()).filter(|&(lane, source)| needed.has(lane) && source != u32::MAX)
            {
                let (operand, lane) = if source < split { (0, source) } else { (1, source - split) };
                need(module.arg(id, operand), Parts::only(lane));
            }
        }
        Op::CompositeConstruct => {
            let (is_vector, mut start) = (module.op(module.type_of(id)) == Op::TypeVector, 0);
            for arg in module.operands(id).ids() {
                let len = if is_vector { lanes(arg) } else { 1 };
                for lane in (0..len).filter(|lane| needed.has(start + lane)) {
                    need(arg, if len == 1 { Parts::ALL } else { Parts::only(lane) });
                }
                start += len;
            }
        }
        Op::Phi => module.incoming(id).for_each(|(value, _)| need(value, needed)),
        _ => {
            let is_vector = |arg| module.result_type(arg).is_some() && lanes(arg) == count;
            module.operands(id).ids().for_each(|arg| need(arg, if is_vector(arg) { needed } else { Parts::ALL }));
        }
    }
    needed != Parts::first(count)
}

/// Whether each component of the result depends on the same component of the operands alone, whatever they are.
fn is_lanewise(module: &Module, id: Id) -> bool {
    fold::operation(module, id).is_some_and(|(operation, _)| operation.is_lanewise())
        && module.result_type(id).is_some_and(|ty| module.op(ty) == Op::TypeVector)
        && module.effects(id).is_harmless()
        && !module.has_wrap_promise(id)
}
