//! Building composites, and reading and writing their parts.

use super::evaluator::{Evaluator, Form, ILL_TYPED, Inst, Result, Write, single};
use crate::base::Id;
use crate::equiv::proof::terms::{Leaf, Operator, Sort, Term, Value};
use crate::equiv::proof::trace::EventKind;
use crate::listing::{Operand, Operands};
use crate::spec::Op;

/// How many writes a read looks past.
const READ_LOOK_BACK: usize = 512;
/// How many writes a write looks past, for one that it makes vain.
const WRITE_LOOK_BACK: usize = 32;

/// How the places in a state are told apart.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keyed {
    ByAddress,
    ByIndex,
}

impl Evaluator<'_> {
    pub(super) fn construct(&mut self, ty: Id, parts: &[Operand]) -> Result<Value> {
        let mut leaves = Vec::new();
        for part in parts.ids() {
            leaves.extend_from_slice(&self.value(part)?);
        }
        let layout = self.layout(ty)?;
        match layout.form {
            Form::Packed { .. } if self.module.op(ty) == Op::TypeArray && !leaves.is_empty() => {
                let stride = layout.sorts.len().clamp(1, leaves.len());
                Ok((0..stride).map(|first| self.column(&leaves, first, stride)).collect())
            }
            Form::Packed { .. } => self.filled("constructed", ty, &leaves),
            _ => Ok(leaves.into()),
        }
    }

    pub(super) fn replicate(&mut self, ty: Id, operands: &[Operand]) -> Result<Value> {
        let element = self.value(operands.ids().next().ok_or(ILL_TYPED)?)?;
        match self.layout(ty)?.form {
            Form::Elements { count, .. } => Ok(element.repeat(count).into()),
            Form::Members(ref members) => Ok(element.repeat(members.len()).into()),
            Form::Packed { .. } | Form::Leaf => self.filled("replicated", ty, &element),
        }
    }

    /// A value of `ty` that is some function of `leaves`.
    fn filled(&mut self, label: &'static str, ty: Id, leaves: &[Leaf]) -> Result<Value> {
        let args: Vec<Term> = [self.signature(ty)?].into_iter().chain(leaves.iter().map(|leaf| leaf.term)).collect();
        let whole =
            Leaf { term: self.graph.apply(label, &[], Sort::Opaque, &args), taint: self.graph.taint_of(leaves) };
        self.parts_of(whole, ty, 0)
    }

    /// A value of `ty` from the leaves of an opaque result, starting with the leaf `first`.
    pub(super) fn parts_of(&mut self, whole: Leaf, ty: Id, first: u32) -> Result<Value> {
        let layout = self.layout(ty)?;
        let part = |(at, &sort)| Leaf { term: self.graph.make(Operator::Part(at), sort, &[whole.term]), ..whole };
        Ok((first..).zip(&layout.sorts).map(part).collect())
    }

    /// The array of every `stride`th leaf.
    fn column(&mut self, leaves: &[Leaf], first: usize, stride: usize) -> Leaf {
        let column = || leaves[first..].iter().step_by(stride);
        let terms: Vec<Term> = column().map(|leaf| leaf.term).collect();
        Leaf { term: self.graph.pack(&terms), taint: self.graph.taint_of(column()) }
    }

    pub(super) fn shuffle(&mut self, inst: Inst) -> Result<Value> {
        let lanes = [self.value(inst.arg(0)?)?, self.value(inst.arg(1)?)?].concat();
        let sort = self.graph.sort(lanes.first().ok_or(ILL_TYPED)?.term);
        let lane = |at: u32| lanes.get(at as usize).copied().unwrap_or_else(|| self.graph.undefined_leaf(sort));
        Ok(inst.operands.words().map(lane).collect())
    }

    pub(super) fn literal_path(&mut self, operands: &[Operand]) -> Vec<Term> {
        operands.words().map(|index| self.graph.constant(Sort::Bits(32), index.into())).collect()
    }

    /// The part of `whole`, of type `ty`, that the indexes in `path` lead to.
    pub(super) fn extract(&mut self, whole: &[Leaf], ty: Id, path: &[Term]) -> Result<Value> {
        let Some((&index, rest)) = path.split_first() else { return Ok(whole.into()) };
        let (part, part_ty) = self.part(whole, ty, index)?;
        if rest.is_empty() { Ok(part) } else { self.extract(&part, part_ty, rest) }
    }

    fn part(&mut self, whole: &[Leaf], ty: Id, index: Term) -> Result<(Value, Id)> {
        let (part_ty, start) = self.position(whole, ty, index)?;
        let layout = self.layout(part_ty)?;
        if let Some(start) = start {
            return Ok((whole[start..start + layout.sorts.len()].into(), part_ty));
        }
        let arrays = self.arrays(whole, ty, layout.sorts.len())?;
        let read = |(array, &sort): (Leaf, &Sort)| {
            let element = self.read(array.term, index, sort, Keyed::ByIndex);
            self.graph.tainted(element, array.taint)
        };
        Ok((arrays.into_iter().zip(&layout.sorts).map(read).collect(), part_ty))
    }

    /// The type of part `index`, and its first leaf if it is among the leaves of `whole`.
    fn position(&mut self, whole: &[Leaf], ty: Id, index: Term) -> Result<(Id, Option<usize>)> {
        let (layout, known) = (self.layout(ty)?, self.graph.bits(index).map(|at| at as usize));
        match layout.form {
            _ if whole.len() != layout.sorts.len() => Err(ILL_TYPED),
            Form::Members(ref members) => {
                known.and_then(|at| members.get(at)).map(|&(member, start)| (member, Some(start))).ok_or(ILL_TYPED)
            }
            Form::Elements { element, count } => {
                Ok((element, known.filter(|&at| at < count).map(|at| at * (whole.len() / count))))
            }
            Form::Packed { element } => Ok((element, None)),
            Form::Leaf => Err(ILL_TYPED),
        }
    }

    /// One array for each of the `stride` leaves of an element.
    fn arrays(&mut self, whole: &[Leaf], ty: Id, stride: usize) -> Result<Vec<Leaf>> {
        self.spend(whole.len())?;
        Ok(match self.layout(ty)?.form {
            Form::Packed { .. } => whole.to_vec(),
            _ => (0..stride).map(|first| self.column(whole, first, stride)).collect(),
        })
    }

    /// `whole`, with `object` for the part that `path` leads to.
    pub(super) fn insert(&mut self, whole: &[Leaf], ty: Id, path: &[Term], object: Value) -> Result<Value> {
        let Some((&index, rest)) = path.split_first() else {
            let sorts = object.iter().map(|leaf| self.graph.sort(leaf.term));
            let fits = sorts.eq(whole.iter().map(|leaf| self.graph.sort(leaf.term)));
            return if fits { Ok(object) } else { Err(ILL_TYPED) };
        };
        self.spend(whole.len() / 16)?;
        let (old, part_ty) = self.part(whole, ty, index)?;
        let (new, mut leaves) = (self.insert(&old, part_ty, rest, object)?, whole.to_vec());
        if let (_, Some(start)) = self.position(whole, ty, index)? {
            leaves[start..start + new.len()].copy_from_slice(&new);
            return Ok(leaves.into());
        }
        let is_packed = matches!(self.layout(ty)?.form, Form::Packed { .. });
        for (first, array) in self.arrays(whole, ty, new.len())?.into_iter().enumerate() {
            if new[first] == old[first] {
                continue;
            }
            let after = self.write(array.term, index, new[first], Keyed::ByIndex);
            if is_packed {
                leaves[first].term = after;
                continue;
            }
            for (at, leaf) in (0..).zip(leaves[first..].iter_mut().step_by(new.len())) {
                let (at, sort) = (self.graph.constant(Sort::Bits(32), at), self.graph.sort(leaf.term));
                let element = self.read(after, at, sort, Keyed::ByIndex);
                *leaf = self.graph.tainted(element, leaf.taint);
            }
        }
        Ok(leaves.into())
    }

    /// `OpVectorExtractDynamic` and `OpVectorInsertDynamic`.
    pub(super) fn access_lane(&mut self, inst: Inst) -> Result<Value> {
        let (vector, index) = (inst.arg(0)?, self.index(inst.operands.ids().next_back().ok_or(ILL_TYPED)?)?);
        let (whole, ty) = (self.value(vector)?, self.type_of(vector)?);
        let len = self.length(ty)?;
        self.require_in_bounds(index.term, len, &[]);
        self.decide_by(index.taint);
        if inst.op == Op::VectorExtractDynamic {
            return self.extract(&whole, ty, &[index.term]);
        }
        let lane = self.leaf(inst.arg(1)?)?;
        self.insert(&whole, ty, &[index.term], single(lane))
    }

    /// Without a `len`, the bound is that of the array which `array` names.
    pub(super) fn require_in_bounds(&mut self, index: Term, len: Option<Term>, array: &[Term]) {
        match len {
            _ if self.graph.operator(index) == Operator::Every => {}
            Some(len) => {
                let sort = Sort::Bits(self.graph.sort(index).width().max(self.graph.sort(len).width()));
                let (index, len) =
                    (self.graph.resize(Op::SConvert, index, sort), self.graph.resize(Op::UConvert, len, sort));
                let is_in_bounds = self.graph.less(false, index, len);
                self.require(is_in_bounds);
            }
            None => self.require_named("in bounds", &[], &[&[index], array].concat()),
        }
    }

    fn are_apart(&mut self, a: Term, b: Term, keyed: Keyed) -> bool {
        self.graph.spend(1);
        match keyed {
            Keyed::ByAddress => self.graph.are_disjoint(a, b),
            Keyed::ByIndex => self.graph.are_distinct(a, b),
        }
    }

    /// What `state` has `at` a place. Where it is not known which write put it there, it is taken to be clean.
    pub(super) fn read(&mut self, mut state: Term, at: Term, sort: Sort, keyed: Keyed) -> Leaf {
        for _ in 0..READ_LOOK_BACK {
            match self.writes.get(&state).copied() {
                Some(write) if write.at == at && self.graph.sort(write.value.term) == sort => return write.value,
                Some(write) if self.are_apart(write.at, at, keyed) => state = write.before,
                _ => break,
            }
        }
        Leaf::clean(match keyed {
            Keyed::ByAddress => self.graph.make(Operator::Load, sort, &[state, at]),
            Keyed::ByIndex => self.graph.element(state, at, sort),
        })
    }

    /// `state`, with `value` `at` a place.
    pub(super) fn write(&mut self, state: Term, at: Term, value: Leaf, keyed: Keyed) -> Term {
        let sort = self.graph.sort(value.term);
        // What is there already will do for an undefined value, if A stores one there too, at the same point.
        if self.graph.is_undefined(value.term) {
            self.require_named("may be undefined", &[], &[state, at]);
            return state;
        }
        if self.read(state, at, sort, keyed) == value {
            return state;
        }
        let earlier = std::iter::successors(self.writes.get(&state), |write| self.writes.get(&write.before));
        let mut recent: Vec<Write> = earlier.take(WRITE_LOOK_BACK).copied().collect();
        let is_overwritten = |write: &Write| write.at == at && self.graph.sort(write.value.term) == sort;
        let mut state = state;
        if let Some(vain) = recent.iter().position(is_overwritten) {
            state = recent[vain].before;
            recent.truncate(vain);
            recent.iter().rev().for_each(|write| state = self.record(state, write.at, write.value));
        }
        if self.read(state, at, sort, keyed) == value { state } else { self.record(state, at, value) }
    }

    fn record(&mut self, before: Term, at: Term, value: Leaf) -> Term {
        let after = self.event(EventKind::Write, vec![Leaf::clean(before), Leaf::clean(at), value]);
        self.writes.insert(after, Write { before, at, value });
        after
    }

    pub(super) fn select(&mut self, inst: Inst) -> Result<Value> {
        let (conditions, yes, no) = (self.value(inst.arg(0)?)?, self.value(inst.arg(1)?)?, self.value(inst.arg(2)?)?);
        let are_conditions = conditions.iter().all(|leaf| self.graph.sort(leaf.term) == Sort::Bool);
        if !are_conditions || yes.len() != no.len() || ![1, yes.len()].contains(&conditions.len()) {
            return Err(ILL_TYPED);
        }
        let lane = |(condition, (&yes, &no)): (&Leaf, (&Leaf, &Leaf))| {
            let (chosen, taint) = (self.graph.choose(condition.term, yes, no), self.graph.decides(condition.taint));
            self.graph.tainted(chosen, taint)
        };
        Ok(conditions.iter().cycle().zip(yes.iter().zip(no.iter())).map(lane).collect())
    }
}
