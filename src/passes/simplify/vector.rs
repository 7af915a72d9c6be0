//! Rebuilds a vector from where its lanes come from, as one instruction that needs no extracts.

use smallvec::SmallVec;

use super::trace::{Path, as_extract, extraction, trace, type_at};
use super::{Rewrite, Simplifier};
use crate::base::Id;
use crate::ir::views::Extract;
use crate::listing::Operand::{self, Word};
use crate::listing::Operands;
use crate::spec::Op;

/// The ways in which a lane can be had. One with neither is undefined.
#[derive(Clone, Copy)]
struct Lane {
    scalar: Option<Id>,
    /// A vector, and its lane.
    source: Option<(Id, u32)>,
}

impl Simplifier<'_> {
    /// The scalar that a constructed vector has in every lane.
    pub(super) fn splatted(&self, vector: Id) -> Option<Id> {
        let [first] = self.made_by(vector, Op::CompositeConstruct).filter(|_| self.is_vector(vector))?;
        (self.module.value_lanes(first)?.count == 1 && self.module.operands(vector).ids().all(|part| part == first))
            .then_some(first)
    }

    fn is_vector(&self, value: Id) -> bool {
        self.module.result_type(value).is_some_and(|ty| self.module.op(ty) == Op::TypeVector)
    }

    /// Of a scalar or a vector that a lane has been traced to.
    fn len(&self, value: Id) -> u32 {
        self.module.value_lanes(value).expect("lanes come from scalars and vectors").count
    }
}

/// A dynamic extract or insert whose index has become a constant.
pub(super) fn fix_index(cx: &Simplifier, id: Id) -> Option<Rewrite> {
    let ([vector, scalar], index) = (cx.args(id), cx.module.operands(id).last()?.id()?);
    let index = cx
        .module
        .index_value(index)
        .filter(|&index| cx.module.part_count(cx.module.type_of(vector)).is_some_and(|len| index < len))?;
    Some(match cx.module.op(id) {
        Op::VectorExtractDynamic => extraction(vector, &[index]),
        _ => insertion(scalar, vector, index),
    })
}

fn insertion(scalar: Id, vector: Id, index: u32) -> Rewrite {
    Rewrite::Inst(Op::CompositeInsert, SmallVec::from_slice(&[scalar.into(), vector.into(), Word(index)]))
}

pub(super) fn rebuild(cx: &mut Simplifier, id: Id) -> Option<Rewrite> {
    let ty = cx.module.type_of(id);
    let is_of_numbers = |part| cx.module.shape(cx.module.type_of(part)).is_some();
    if !is_of_numbers(id) || !cx.module.operands(id).ids().all(is_of_numbers) {
        return None;
    }
    if let Some(rewrite) = shuffle_of_column(cx, id) {
        return Some(rewrite);
    }
    let lanes: SmallVec<[Lane; 4]> = (0..cx.len(id)).map(|index| find_lane(cx, id, index)).collect::<Option<_>>()?;
    let undefined = lanes.iter().filter(|lane| lane.scalar.is_none() && lane.source.is_none()).count();
    if let Some(rewrite) = in_place(cx, ty, &lanes, undefined) {
        return Some(rewrite);
    }
    if undefined > 0 {
        return (lanes.len() - undefined > 1).then(|| shuffle(cx, &lanes)).flatten();
    }
    if let Some(constants) =
        lanes.iter().map(|lane| constant_of(cx, lane).map(Operand::Id)).collect::<Option<SmallVec<[_; 4]>>>()
    {
        return Some(Rewrite::Value(cx.module.intern(Op::ConstantComposite, Some(ty), &constants)));
    }
    let parts = parts_of(cx, &lanes);
    let needs_extracts =
        |parts: &SmallVec<[Operand; 6]>| parts.ids().any(|part| cx.len(part) == 1 && lane_of(cx, part).is_some());
    if let Some(parts) = parts.clone().filter(|parts| !needs_extracts(parts)) {
        return Some(Rewrite::Inst(Op::CompositeConstruct, parts));
    }
    shuffle(cx, &lanes)
        .or_else(|| shuffle_with_constants(cx, ty, &lanes))
        .or_else(|| construct_with_shuffle(cx, id, &lanes))
        .or_else(|| Some(Rewrite::Inst(Op::CompositeConstruct, parts?)))
}

/// The vector and the lane that `scalar` is extracted from.
pub(super) fn lane_of(cx: &Simplifier, scalar: Id) -> Option<(Id, u32)> {
    let Extract { composite } = cx.made_as(scalar)?;
    Some(composite).filter(|&vector| cx.is_vector(vector)).zip(cx.module.rest::<Extract>(scalar).words().next())
}

fn find_lane(cx: &mut Simplifier, vector: Id, index: u32) -> Option<Lane> {
    let (value, path) = trace(cx, vector, Path::from_slice(&[index]));
    let (scalar, source) = match (cx.module.op(value), &path[..]) {
        _ if value == vector => return None,
        (Op::Undef, _) => (None, None),
        (_, []) => (Some(value), lane_of(cx, value)),
        _ if !cx.is_vector(value) => return None,
        (Op::ConstantNull, _) => (Some(cx.module.null(cx.module.value_lanes(value)?.component)), None),
        (_, &[lane, ..]) => (None, Some((value, lane))),
    };
    Some(Lane { scalar, source })
}

fn constant_of(cx: &Simplifier, lane: &Lane) -> Option<Id> {
    lane.scalar.filter(|&scalar| cx.module.is_plain_constant(scalar))
}

/// Another vector of the same type, as it is or with one lane replaced.
fn in_place(cx: &Simplifier, ty: Id, lanes: &[Lane], undefined: usize) -> Option<Rewrite> {
    let stays = |(index, lane): (u32, &Lane)| lane.source.filter(|source| source.1 == index).map(|source| source.0);
    let base = (0..).zip(lanes).find_map(stays).filter(|&base| cx.module.type_of(base) == ty)?;
    let is_defined = |lane: &Lane| lane.scalar.is_some() || lane.source.is_some();
    let mut others = (0..).zip(lanes).filter(|&(index, lane)| is_defined(lane) && lane.source != Some((base, index)));
    match (others.next(), others.next()) {
        (None, _) => Some(Rewrite::Value(base)),
        (Some((index, &Lane { scalar: Some(scalar), source: None })), None) if undefined == 0 => {
            Some(insertion(scalar, base, index))
        }
        _ => None,
    }
}

/// The operands of a construct: whole vectors where their lanes follow each other, and else scalars.
fn parts_of(cx: &Simplifier, mut lanes: &[Lane]) -> Option<SmallVec<[Operand; 6]>> {
    let mut parts = SmallVec::new();
    while let Some(first) = lanes.first() {
        let is_whole = |&vector: &Id| {
            (0..cx.len(vector)).all(|at| lanes.get(at as usize).is_some_and(|lane| lane.source == Some((vector, at))))
        };
        let part = first.source.map(|source| source.0).filter(is_whole).or(first.scalar)?;
        parts.push(part.into());
        lanes = &lanes[cx.len(part) as usize..];
    }
    (parts.len() > 1).then_some(parts)
}

/// A shuffle, if the lanes come from two vectors at most. An undefined lane takes any.
fn shuffle(cx: &Simplifier, lanes: &[Lane]) -> Option<Rewrite> {
    let mut sources = lanes.iter().filter_map(|lane| Some(lane.source?.0));
    let first = sources.next()?;
    let second = sources.find(|&vector| vector != first).unwrap_or(first);
    let selector = |lane: &Lane| match lane.source {
        Some((vector, at)) if vector == first => Some(Word(at)),
        Some((vector, at)) => (vector == second).then(|| Word(cx.len(first) + at)),
        None => lane.scalar.is_none().then_some(Word(0)),
    };
    let operands = [first, second].map(|vector| Some(vector.into())).into_iter().chain(lanes.iter().map(selector));
    Some(Rewrite::Inst(Op::VectorShuffle, operands.collect::<Option<_>>()?))
}

/// A shuffle of one vector with a new constant one.
fn shuffle_with_constants(cx: &mut Simplifier, ty: Id, lanes: &[Lane]) -> Option<Rewrite> {
    let (vector, _) = lanes.iter().find_map(|lane| lane.source)?;
    let filler = lanes.iter().find_map(|lane| constant_of(cx, lane))?;
    let is_from_vector = |lane: &Lane| lane.source.is_some_and(|source| source.0 == vector);
    let constant = |lane: &Lane| constant_of(cx, lane).or(is_from_vector(lane).then_some(filler)).map(Operand::Id);
    let constants: SmallVec<[Operand; 4]> = lanes.iter().map(constant).collect::<Option<_>>()?;
    // With one extract, which others use too, nothing would be saved.
    if lanes
        .iter()
        .filter(|lane| is_from_vector(lane))
        .all(|lane| lane.scalar.is_some_and(|scalar| !cx.has_one_use(scalar)))
    {
        return None;
    }
    let constants = cx.module.intern(Op::ConstantComposite, Some(ty), &constants);
    let lanes: SmallVec<[Lane; 4]> =
        (0..).zip(lanes).map(|(at, lane)| Lane { source: lane.source.or(Some((constants, at))), ..*lane }).collect();
    shuffle(cx, &lanes)
}

/// `vec4(a.x, a.z, s, t)`: a run of extracts that serve nothing else becomes one shuffle.
fn construct_with_shuffle(cx: &mut Simplifier, id: Id, lanes: &[Lane]) -> Option<Rewrite> {
    let scalars: SmallVec<[Id; 4]> = lanes.iter().map(|lane| lane.scalar).collect::<Option<_>>()?;
    let is_spent = |lane: &Lane| lane.source.is_some() && lane.scalar.is_some_and(|scalar| cx.has_one_use(scalar));
    let start = lanes.windows(2).position(|pair| pair.iter().all(is_spent))?;
    let run = start..start + lanes[start..].iter().take_while(|lane| is_spent(lane)).count();
    let Rewrite::Inst(op, operands) =
        shuffle(cx, &lanes[run.clone()]).filter(|_| run.len() <= 4 && run.len() < lanes.len())?
    else {
        return None;
    };
    let ty = cx.module.vector_type(cx.module.type_of(scalars[0]), run.len() as u32);
    let part = cx.emit(id, op, ty, &operands);
    let parts = scalars[..run.start].iter().chain([&part]).chain(&scalars[run.end..]);
    Some(Rewrite::Inst(Op::CompositeConstruct, parts.map(|&part| part.into()).collect()))
}

/// `vec3(m[0][0], m[0][1], m[0][2])`: the vector inside the composite is extracted once, and shuffled.
fn shuffle_of_column(cx: &mut Simplifier, id: Id) -> Option<Rewrite> {
    let [first] = cx.made_by(id, Op::CompositeConstruct)?;
    let (composite, mut column) = as_extract(cx, first).filter(|(_, path)| path.len() > 1)?;
    column.pop();
    let ty = type_at(cx, composite, &column).filter(|&ty| cx.module.op(ty) == Op::TypeVector)?;
    let lane = |part| {
        let (from, path) = as_extract(cx, part)?;
        path.split_last().filter(|(_, start)| from == composite && **start == *column).map(|(&lane, _)| Word(lane))
    };
    let selectors: SmallVec<[Operand; 4]> = cx.module.operands(id).ids().map(lane).collect::<Option<_>>()?;
    let Rewrite::Inst(op, operands) = extraction(composite, &column) else { return None };
    let vector = cx.emit(id, op, ty, &operands).into();
    Some(Rewrite::Inst(Op::VectorShuffle, [vector, vector].into_iter().chain(selectors).collect()))
}
