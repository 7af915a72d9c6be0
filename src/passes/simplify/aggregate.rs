//! Rules for taking composites apart and putting them together. [`super::vector`] has those for vectors alone.

use smallvec::SmallVec;

use super::{Rewrite, Simplifier, matrix, vector};
use crate::base::{Id, limits};
use crate::listing::{Operand, Operands};
use crate::spec::Op;

/// How many instructions a rule looks back through. The limit keeps a long run of inserts linear.
pub(super) const LOOK_BACK: usize = 64;
/// The most parts for which a run of inserts is compared with a construct.
const SMALL: u32 = 16;

pub(super) type Path = SmallVec<[u32; 4]>;

pub(super) fn simplify(cx: &mut Simplifier, id: Id) -> Option<Rewrite> {
    let (op, ty) = (cx.module.op(id), cx.module.result_type(id)?);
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
        _ if !cx.facts.legality.allows_computing(cx.module, ty) => None,
        Op::CompositeConstruct | Op::CompositeInsert | Op::VectorShuffle if is_vector => vector::rebuild(cx, id),
        Op::CompositeConstruct => construct(cx, id).or_else(|| matrix::find_transpose(cx, id)),
        Op::CompositeInsert => insert(cx, id),
        _ => None,
    }
}

pub(super) fn extraction(composite: Id, path: &[u32]) -> Rewrite {
    if path.is_empty() {
        return Rewrite::Value(composite);
    }
    Rewrite::Inst(
        Op::CompositeExtract,
        [composite.into()].into_iter().chain(path.iter().map(|&index| Operand::Word(index))).collect(),
    )
}

/// The composite and the path that `value` is extracted from.
pub(super) fn as_extract(cx: &Simplifier, value: Id) -> Option<(Id, Path)> {
    cx.made_by(value, Op::CompositeExtract).map(|[composite]| (composite, cx.module.operands(value).words().collect()))
}

pub(super) fn type_at(cx: &Simplifier, composite: Id, path: &[u32]) -> Option<Id> {
    path.iter().try_fold(cx.module.type_of(composite), |ty, &index| cx.module.part_type(ty, index))
}

/// Follows the part at `path` of `value` back through whatever only moved it.
pub(super) fn trace(cx: &Simplifier, mut value: Id, mut path: Path) -> (Id, Path) {
    let module = &*cx.module;
    for _ in 0..LOOK_BACK {
        let Some(&index) = path.first().filter(|_| !module.has_meaningful_decoration(value)) else { break };
        let operands = module.operands(value);
        match module.op(value) {
            Op::CompositeInsert => {
                let shared = operands.words().zip(&path).take_while(|(a, b)| a == *b).count();
                if shared == operands.len() - 2 {
                    (value, path) = (module.arg(value, 0), path[shared..].into());
                } else if shared < path.len() {
                    value = module.arg(value, 1);
                } else {
                    break;
                }
            }
            // A cooperative matrix is made from one value, and a continued composite from more than it lists.
            Op::CompositeConstruct | Op::ConstantComposite | Op::SpecConstantComposite => {
                match module.part_count(module.type_of(value)) {
                    Some(count) if count as usize == operands.len() && index < count => {
                        (value, path) = (module.arg(value, index as usize), path[1..].into())
                    }
                    Some(_) if module.op(module.type_of(value)) == Op::TypeVector => {
                        let Some(found) = vector::lane_among(cx, operands.ids(), index) else { break };
                        (value, path) = found;
                    }
                    _ => break,
                }
            }
            Op::VectorShuffle => {
                let Some(found) = vector::lane_among(cx, operands.ids(), module.word(value, 2 + index as usize)) else {
                    break;
                };
                (value, path) = found;
            }
            Op::CopyLogical if type_at(cx, module.arg(value, 0), &path) == type_at(cx, value, &path) => {
                value = module.arg(value, 0)
            }
            _ => break,
        }
    }
    (value, path)
}

fn extract(cx: &mut Simplifier, id: Id) -> Option<Rewrite> {
    let (ty, (composite, path)) = (cx.module.type_of(id), as_extract(cx, id)?);
    let (source, path) = trace(cx, composite, path);
    let can_declare = !path.is_empty()
        && matches!(cx.module.op(source), Op::Undef | Op::ConstantNull)
        && cx.facts.legality.allows_computing(cx.module, ty);
    match cx.module.op(source) {
        Op::Undef if can_declare => Some(Rewrite::Value(cx.module.undef(ty))),
        Op::ConstantNull if can_declare => Some(Rewrite::Value(cx.module.null(ty))),
        // An extract that others use too stays: lanes of one vector are what shuffles are made from.
        Op::CompositeExtract if !path.is_empty() && cx.has_one_use(source) => {
            let (outer, mut joined) = as_extract(cx, source)?;
            joined.extend(path);
            (joined.len() <= limits::INDEXES).then(|| extraction(outer, &joined))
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
