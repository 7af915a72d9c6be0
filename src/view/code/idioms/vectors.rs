//! Vectors that compilers take apart, to build another or to store them.

use super::Idioms;
use crate::base::Id;
use crate::ir::views::Store;
use crate::ir::{Block, Type};
use crate::listing::{Operand, Operands};
use crate::spec::{Decoration, Op};

/// A part of a vector, with the vector and the lane that it is picked from.
type Part = (Id, Option<(Id, u32)>);

/// A store of one component of a vector to one of another.
#[derive(Clone, Copy)]
struct LaneStore {
    store: Id,
    chain: Id,
    /// The lane that is written.
    lane: u32,
    part: Part,
}

impl Idioms<'_> {
    /// `vec4(v.x, v.y, v.z, 1.0)` is `vec4(v.xyz, 1.0)` or `vec4(v, 1.0)`, and `vec2(x, x)` is `vec2(x)`.
    pub(super) fn gather_components(&mut self, construct: Id) {
        let Type::Vector { element, .. } = self.module.value_type(construct) else { return };
        let parts: Vec<_> = self.module.operands(construct).ids().map(|part| (part, self.component(part))).collect();
        let is_splat =
            parts.iter().all(|part| part.0 == parts[0].0 && self.module.result_type(part.0) == Some(element));
        let is_run = |left: &Part, right: &Part| left.1.zip(right.1).is_some_and(|(left, right)| left.0 == right.0);
        let runs = parts.chunk_by(is_run).take(if is_splat { 1 } else { parts.len() });
        let gathered: Vec<Operand> = runs.map(|run| self.swizzle(run, element).into()).collect();
        self.module.set_operands(construct, &gathered);
    }

    /// The vector and the lane, if `part` is only there to pick that.
    fn component(&self, part: Id) -> Option<(Id, u32)> {
        let &[Operand::Id(vector), Operand::Word(lane)] = self.module.operands(part) else { return None };
        let kinds = |id| self.module.decorations(id).map(|found| found.kind);
        let has_its_precision = kinds(part).eq(kinds(vector).filter(|&kind| kind == Decoration::RelaxedPrecision));
        let is_picked = self.module.op(part) == Op::CompositeExtract && self.uses[part] == 1 && has_its_precision;
        let is_vector = matches!(self.module.value_type(vector), Type::Vector { .. });
        (is_picked && is_vector && !self.naming.is_given(part)).then_some((vector, lane))
    }

    /// One value for components of one vector.
    fn swizzle(&mut self, run: &[Part], element: Id) -> Id {
        let [(first, Some((vector, _))), _, ..] = *run else { return run[0].0 };
        let lanes: Vec<u32> = run.iter().filter_map(|part| Some(part.1?.1)).collect();
        self.gone.extend(run[1..].iter().map(|part| part.0));
        if self.module.value_lanes(vector).is_some_and(|all| lanes.iter().copied().eq(0..all.count)) {
            self.gone.insert(first);
            return vector;
        }
        let ty = self.module.intern(Op::TypeVector, None, &[element.into(), Operand::Word(lanes.len() as u32)]);
        let operands: Vec<Operand> =
            [vector.into(); 2].into_iter().chain(lanes.into_iter().map(Operand::Word)).collect();
        self.module.rewrite(first, Op::VectorShuffle, &operands);
        self.module.set_type(first, ty);
        first
    }

    /// `v.x = a.x; v.y = a.y;` is `v.xy = a`. The access chain then ends in the lanes, as literals.
    pub(super) fn gather_stores(&mut self, block: &Block) {
        let is_step = |id: Id| matches!(self.module.op(id), Op::AccessChain | Op::CompositeExtract);
        let stores: Vec<_> = block.body.iter().filter(|&&id| !is_step(id)).map(|&id| self.lane_store(id)).collect();
        let mut run: Vec<LaneStore> = Vec::new();
        for next in stores.into_iter().chain([None]) {
            if !next.is_some_and(|next| self.continues(&run, next)) {
                self.merge_stores(&run);
                run.clear();
            }
            run.extend(next);
        }
    }

    fn lane_store(&self, store: Id) -> Option<LaneStore> {
        let (module, Store { pointer: chain, value }) = (&*self.module, self.module.view(store)?);
        let is_plain = module.op(chain) == Op::AccessChain && self.is_mere_step(chain) && self.is_plain_store(store);
        let part = (value, Some(self.component(value).filter(|_| is_plain)?));
        let [Operand::Id(base), path @ .., Operand::Id(last)] = module.operands(chain) else { return None };
        let step = |ty, index| module.part_type(ty, module.index_value(index).unwrap_or(0));
        let Type::Vector { len: len @ ..=4, .. } =
            module.decode_type(path.ids().try_fold(module.pointee(*base)?, step)?)
        else {
            return None;
        };
        Some(LaneStore { store, chain, lane: module.index_value(*last).filter(|&lane| lane < len)?, part })
    }

    fn continues(&self, run: &[LaneStore], next: LaneStore) -> bool {
        let target = |store: LaneStore| self.module.operands(store.chain).split_last().map(|(_, path)| path);
        let source = |store: LaneStore| store.part.1.map(|(vector, _)| vector);
        run.iter()
            .all(|&store| store.lane != next.lane && target(store) == target(next) && source(store) == source(next))
    }

    fn merge_stores(&mut self, run: &[LaneStore]) {
        let [earlier @ .., last] = run else { return };
        if earlier.is_empty() {
            return;
        }
        let parts: Vec<Part> = run.iter().map(|store| store.part).collect();
        let value = self.swizzle(&parts, self.module.type_of(last.part.0));
        self.module.update(last.store, |store: &mut Store| store.value = value);
        let mut path = self.module.operands(last.chain).to_vec();
        path.pop();
        path.extend(run.iter().map(|store| Operand::Word(store.lane)));
        self.module.set_operands(last.chain, &path);
        self.gone.extend(earlier.iter().flat_map(|store| [store.store, store.chain]));
    }
}
