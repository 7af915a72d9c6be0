//! Which parts of its operands an instruction needs, given the parts of its result that are needed.

use crate::base::Id;
use crate::ir::Module;
use crate::ir::views::{Extract, Insert, Shuffle};
use crate::listing::{Operand, Operands};
use crate::meaning::{Flags, Meaning};
use crate::passes::fold;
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
        self | other == self
    }

    pub fn has(self, index: u32) -> bool {
        self.covers(Self::only(index))
    }
}

impl std::ops::BitOr for Parts {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// Whether each part of `id` is known to come from certain parts of its operands.
pub(super) fn is_traced(module: &Module, meaning: &Meaning, id: Id) -> bool {
    match module.op(id) {
        _ if !module.is_transparent(id) => false,
        Op::CompositeExtract | Op::CompositeInsert => true,
        // The components of a vector are numbered through its operands, so their lengths must be known.
        Op::CompositeConstruct if module.op(module.type_of(id)) != Op::TypeVector => true,
        Op::CompositeConstruct | Op::VectorShuffle => {
            module.operands(id).ids().all(|arg| module.value_lanes(arg).is_some())
        }
        _ => is_lanewise(module, meaning, id),
    }
}

/// Says whether the other parts of `id` may end up undefined.
#[inline]
pub(super) fn for_each_needed_operand(
    module: &Module,
    meaning: &Meaning,
    id: Id,
    needed: Parts,
    mut need: impl FnMut(Id, Parts),
) -> bool {
    if let Some(Extract { composite }) = module.view(id) {
        need(composite, module.rest::<Extract>(id).words().next().map_or(Parts::ALL, Parts::only));
        return false;
    }
    let op = module.op(id);
    let may_be_partial = op == Op::CompositeInsert || needed != Parts::ALL || op == Op::VectorShuffle;
    let count = may_be_partial.then(|| module.part_count(module.result_type(id)?)).flatten();
    let is_traced = || {
        (op == Op::Phi || is_traced(module, meaning, id))
            && meaning.legality.allows_computing(module, module.type_of(id))
    };
    let Some(count) = count.filter(|_| is_traced()) else {
        module.operands(id).ids().for_each(|arg| need(arg, Parts::ALL));
        return false;
    };
    let needed = Parts(needed.0 & Parts::first(count).0);
    let lanes = |value| module.value_lanes(value).map_or(0, |lanes| lanes.count);
    match op {
        _ if let Some(Insert { object, composite }) = module.view(id)
            && let [Operand::Word(index), ref further @ ..] = *module.rest::<Insert>(id) =>
        {
            let is_overwritten = further.is_empty() && index < Parts::SHARED;
            need(object, if needed.has(index) { Parts::ALL } else { Parts::NONE });
            need(composite, if is_overwritten { Parts(needed.0 & !Parts::only(index).0) } else { needed });
        }
        _ if let Some(Shuffle { first, second }) = module.view(id) => {
            let sources = (0..).zip(module.rest::<Shuffle>(id).words());
            for (_, source) in sources.filter(|&(lane, source)| needed.has(lane) && source != u32::MAX) {
                match source.checked_sub(lanes(first)) {
                    None => need(first, Parts::only(source)),
                    Some(lane) => need(second, Parts::only(lane)),
                }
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
        _ => module.operands(id).ids().for_each(|arg| need(arg, if lanes(arg) == count { needed } else { Parts::ALL })),
    }
    needed != Parts::first(count)
}

/// Whether each component of the result depends on the same component of the operands alone, whatever they are.
fn is_lanewise(module: &Module, meaning: &Meaning, id: Id) -> bool {
    fold::operation(module, id).is_some_and(|(operation, _)| operation.is_lanewise())
        && module.result_type(id).is_some_and(|ty| module.op(ty) == Op::TypeVector)
        && meaning.effects(module, id).is_harmless()
        && !module.flags(id).intersects(Flags::NO_OVERFLOW | Flags::UNIFORM)
}
