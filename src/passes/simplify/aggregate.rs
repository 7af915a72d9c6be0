//! Rules for taking composites apart and putting them together. [`super::vector`] has those for vectors alone.

use super::trace::{Path, as_extract, extraction, trace, type_at};
use super::{Rewrite, Simplifier, Simplify, lanewise, matrix, vector};
use crate::base::{Id, limits};
use crate::listing::Operands;
use crate::spec::Op;

/// The most parts for which a run of inserts is compared with a construct.
const SMALL: u32 = 16;

pub(super) fn simplify(cx: &mut Simplifier, id: Id) -> Option<Rewrite> {
    let (op, ty) = (cx.module.op(id), cx.module.result_type(id)?);
    if op == Op::CompositeConstruct && cx.module.operands(id).is_empty() {
        return Some(Rewrite::Value(cx.module.null(ty)));
    }
    let (is_vector, x) = (cx.module.op(ty) == Op::TypeVector, cx.module.operands(id).first()?.id()?);
    match op {
        // Fewer instructions may take an `OpSampledImage` than a copy of one.
        Op::CopyObject => (cx.module.op(x) != Op::SampledImage).then_some(Rewrite::Value(x)),
        Op::CopyLogical => {
            let [inner] = cx.made_by(x, op)?;
            Some(if cx.module.type_of(inner) == ty { Rewrite::Value(inner) } else { Rewrite::of(op, [inner]) })
        }
        Op::Transpose => cx.made_by(x, op).map(|[inner]| Rewrite::Value(inner)),
        Op::VectorExtractDynamic | Op::VectorInsertDynamic => vector::fix_index(cx, id),
        Op::CompositeExtract => extract(cx, id),
        _ if !cx.facts.meaning.legality.allows_computing(cx.module, ty) => None,
        Op::CompositeConstruct | Op::CompositeInsert | Op::VectorShuffle if is_vector => {
            let vectorized = if cx.mode == Simplify::All { lanewise::vectorize(cx, id) } else { None };
            vectorized.or_else(|| vector::rebuild(cx, id))
        }
        Op::CompositeConstruct => construct(cx, id).or_else(|| matrix::find_transpose(cx, id)),
        Op::CompositeInsert => insert(cx, id),
        _ => None,
    }
}

fn extract(cx: &mut Simplifier, id: Id) -> Option<Rewrite> {
    let (ty, (composite, path)) = (cx.module.type_of(id), as_extract(cx, id)?);
    let (source, path) = trace(cx, composite, path);
    let can_declare = !path.is_empty()
        && matches!(cx.module.op(source), Op::Undef | Op::ConstantNull)
        && cx.facts.meaning.legality.allows_computing(cx.module, ty);
    match cx.module.op(source) {
        Op::Undef if can_declare => Some(Rewrite::Value(cx.module.undef(ty))),
        Op::ConstantNull if can_declare => Some(Rewrite::Value(cx.module.null(ty))),
        // An extracted vector that others use too stays: its lanes are what shuffles are made from.
        Op::CompositeExtract
            if !path.is_empty()
                && (cx.has_one_use(source) || cx.module.op(cx.module.type_of(source)) == Op::TypeStruct) =>
        {
            let (outer, mut joined) = as_extract(cx, source)?;
            joined.extend(path);
            (joined.len() <= limits::INDEXES).then(|| extraction(outer, &joined))
        }
        _ if let [lane] = path[..]
            && let Some(rewrite) = lanewise::scalarize(cx, id, source, lane) =>
        {
            Some(rewrite)
        }
        _ => Some(extraction(source, &path)),
    }
}

fn construct(cx: &mut Simplifier, id: Id) -> Option<Rewrite> {
    let (ty, parts) = (cx.module.type_of(id), cx.module.operands(id));
    if cx.module.part_count(ty) != Some(parts.len() as u32) {
        return None;
    }
    if parts.ids().all(|part| cx.module.is_plain_constant(part)) {
        let parts = parts.to_vec();
        return Some(Rewrite::Value(cx.module.intern(Op::ConstantComposite, Some(ty), &parts)));
    }
    // All parts of one composite, in their own order, are that composite.
    let (source, mut path) = as_extract(cx, parts.first()?.id()?)?;
    path.pop();
    let is_in_place = |(index, part)| {
        as_extract(cx, part).is_some_and(|(from, at)| from == source && at.split_last() == Some((&index, &path)))
    };
    (type_at(cx, source, &path) == Some(ty) && (0..).zip(parts.ids()).all(is_in_place))
        .then(|| extraction(source, &path))
}

fn insert(cx: &mut Simplifier, id: Id) -> Option<Rewrite> {
    let ([object, composite], ty) = (cx.args(id), cx.module.type_of(id));
    let path: Path = cx.module.operands(id).words().collect();
    if as_extract(cx, object) == Some((composite, path)) || cx.module.op(object) == Op::Undef {
        return Some(Rewrite::Value(composite));
    }
    // Once every part is known, one construct does the work of the inserts.
    let count = cx.module.part_count(ty).filter(|&count| count <= SMALL)?;
    let part = |index| {
        Some(trace(cx, id, Path::from_slice(&[index]))).filter(|found| found.1.is_empty()).map(|found| found.0.into())
    };
    Some(Rewrite::Inst(Op::CompositeConstruct, (0..count).map(part).collect::<Option<_>>()?))
}
