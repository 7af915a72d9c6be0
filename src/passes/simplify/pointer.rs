//! Rules for access chains, loads and image handles.

use super::trace::{LOOK_BACK, extraction};
use super::{Rewrite, Simplifier, Simplify};
use crate::analysis::Region;
use crate::base::{Id, limits};
use crate::ir::views::AccessChain;
use crate::listing::Operand;
use crate::spec::{Op, StorageClass};

pub(super) fn simplify(cx: &mut Simplifier, id: Id) -> Option<Rewrite> {
    match cx.module.op(id) {
        Op::AccessChain | Op::InBoundsAccessChain => join_chains(cx, id),
        Op::Load if cx.mode == Simplify::All => load_whole_vector(cx, id),
        Op::Image => cx.made_by(cx.operand(id), Op::SampledImage).map(|[image]| Rewrite::Value(image)),
        _ => None,
    }
}

fn join_chains(cx: &mut Simplifier, id: Id) -> Option<Rewrite> {
    let (AccessChain { base }, indexes) = (cx.module.view(id)?, cx.module.rest::<AccessChain>(id));
    if indexes.is_empty() {
        return Some(Rewrite::Value(base));
    }
    let is_joinable = cx.made_as::<AccessChain>(base).is_some();
    if !is_joinable || cx.module.operands(base).len() + indexes.len() > limits::INDEXES {
        return None;
    }
    let op = if cx.module.op(base) == cx.module.op(id) { cx.module.op(id) } else { Op::AccessChain };
    let operands = cx.module.operands(base).iter().chain(indexes).copied().collect();
    cx.module.pass_restrictions(base, id);
    Some(Rewrite::Inst(op, operands))
}

/// Reading components of a constant vector one by one takes a chain and a load for each. One load and extracts take
/// no more, and the extracts may become a shuffle.
fn load_whole_vector(cx: &mut Simplifier, load: Id) -> Option<Rewrite> {
    let &[Operand::Id(chain)] = cx.module.operands(load) else { return None };
    let (component, start) =
        cx.module.operands(chain).split_last().filter(|_| cx.module.op(chain).is_access_chain())?;
    let component = cx.module.index_value(component.id()?)?;
    let base = start.first()?.id()?;
    let step = |ty, index: &Operand| {
        cx.module.part_type(ty, index.id().and_then(|index| cx.module.index_value(index)).unwrap_or(0))
    };
    let vector = start[1..].iter().try_fold(cx.module.pointee(base)?, step)?;
    let class = cx.module.storage_class(chain).filter(|&class| class != StorageClass::UniformConstant)?;
    let is_candidate = cx.module.op(vector) == Op::TypeVector
        && component < cx.module.lanes(vector)?.count
        && cx.facts.meaning.accesses.plain_pointer(cx.module, load).is_some()
        && cx.facts.memory.region(cx.module, chain) == Region::ReadOnly
        && cx.facts.meaning.legality.allows_computing(cx.module, vector);
    if !is_candidate || start.len() > 1 && !is_read_again(cx, chain, start) {
        return None;
    }
    let mut pointer = base;
    if start.len() > 1 {
        let (start, ty) = (start.to_vec(), cx.module.pointer_type(class, vector));
        pointer = cx.emit(load, Op::AccessChain, ty, &start);
        cx.module.pass_restrictions(chain, pointer);
    }
    Some(extraction(cx.emit(load, Op::Load, vector, &[pointer.into()]), &[component]))
}

/// Whether nearby code reads another part of the vector that the chain operands `start` lead to.
fn is_read_again(cx: &Simplifier, chain: Id, start: &[Operand]) -> bool {
    let module = &*cx.module;
    let meaning =
        |operand: &Operand| operand.id().map(|id| module.resolve(id)).map(|id| module.index_value(id).ok_or(id));
    let is_sibling = |&other: &Id| {
        let operands = module.operands(other);
        module.op(other).is_access_chain()
            && (start.len()..=start.len() + 1).contains(&operands.len())
            && operands[..start.len()].iter().map(meaning).eq(start.iter().map(meaning))
            && !operands.iter().map(meaning).eq(module.operands(chain).iter().map(meaning))
    };
    let whole_before =
        cx.body.iter().rev().take(LOOK_BACK).filter(|&&other| module.operands(other).len() == start.len());
    whole_before.chain(cx.ahead.iter().take(LOOK_BACK)).any(is_sibling)
}
