//! Rules for logical operations, comparisons and `OpSelect`.

use super::conditions::{are_opposite, opposite};
use super::{Rewrite, Simplifier};
use crate::base::Id;
use crate::listing::Operand;
use crate::spec::Op;

pub(super) fn simplify(cx: &mut Simplifier, id: Id) -> Option<Rewrite> {
    match cx.module.op(id) {
        Op::LogicalNot => not(cx, cx.operand(id)),
        Op::LogicalAnd => connective(cx, id, 0),
        Op::LogicalOr => connective(cx, id, 1),
        op @ (Op::LogicalEqual | Op::LogicalNotEqual) => {
            let [x, y] = cx.constant_last(cx.args(id));
            let keeps = (cx.splat(y)? == 1) == (op == Op::LogicalEqual);
            Some(if keeps { Rewrite::Value(x) } else { Rewrite::of(Op::LogicalNot, [x]) })
        }
        Op::Select => select(cx, id),
        op if opposite(op).is_some() => {
            let known = cx.known_comparison(id).map(|outcome| Rewrite::Splat(outcome.into()));
            known.or_else(|| compare_integers(cx, id)).or_else(|| compare_choice(cx, id))
        }
        _ => None,
    }
}

fn not(cx: &Simplifier, x: Id) -> Option<Rewrite> {
    match cx.made_by(x, Op::LogicalNot) {
        Some([inner]) => Some(Rewrite::Value(inner)),
        None => {
            opposite(cx.module.op(x)).filter(|_| !cx.module.is_decorated(x)).map(|op| Rewrite::of::<2>(op, cx.args(x)))
        }
    }
}

/// `decisive` is the value of one operand that settles the result: false for "and", true for "or".
fn connective(cx: &Simplifier, id: Id, decisive: u64) -> Option<Rewrite> {
    let [x, y] = cx.constant_last(cx.args(id));
    let negates = |a, b| cx.made_by(a, Op::LogicalNot) == Some([b]);
    let [x, y] = if cx.known_condition(x).is_some() { [y, x] } else { [x, y] };
    match cx.splat(y).or_else(|| cx.known_condition(y).map(u64::from)) {
        Some(value) if value == decisive => Some(Rewrite::Splat(decisive)),
        Some(_) => Some(Rewrite::Value(x)),
        None if x == y => Some(Rewrite::Value(x)),
        None => (negates(x, y) || negates(y, x)).then_some(Rewrite::Splat(decisive)),
    }
}

fn compare_integers(cx: &Simplifier, id: Id) -> Option<Rewrite> {
    use Op::*;
    let (op, [x, y]) = (cx.module.op(id), cx.args(id));
    let outcome = match op {
        _ if !cx.is_integer(x) => return None,
        _ if x == y => matches!(op, IEqual | ULessThanEqual | UGreaterThanEqual | SLessThanEqual | SGreaterThanEqual),
        ULessThan | UGreaterThanEqual if cx.splat(y) == Some(0) => op == UGreaterThanEqual,
        UGreaterThan | ULessThanEqual if cx.splat(x) == Some(0) => op == ULessThanEqual,
        _ => return None,
    };
    Some(Rewrite::Splat(outcome.into()))
}

/// Comparing a choice between two constants with a third is a choice between two outcomes.
fn compare_choice(cx: &mut Simplifier, id: Id) -> Option<Rewrite> {
    let (op, ty, [choice, limit]) = (cx.module.op(id), cx.module.type_of(id), cx.args(id));
    let [condition, yes, no] =
        cx.made_by::<3>(choice, Op::Select).filter(|&[condition, ..]| cx.module.type_of(condition) == ty)?;
    if ![yes, no, limit].into_iter().all(|value| cx.module.is_plain_constant(value)) {
        return None;
    }
    Some(Rewrite::of(Op::Select, [condition, cx.fold(op, ty, [yes, limit])?, cx.fold(op, ty, [no, limit])?]))
}

fn select(cx: &mut Simplifier, id: Id) -> Option<Rewrite> {
    let [condition, yes, no] = cx.args(id);
    let scalar_condition = cx.splatted(condition).unwrap_or(condition);
    if let Some(outcome) = cx.known_condition(scalar_condition).or_else(|| Some(cx.splat(condition)? != 0)) {
        return Some(Rewrite::Value(if outcome { yes } else { no }));
    }
    if let Some(picks) = cx
        .module
        .constant_value(condition)
        .filter(|_| cx.facts.meaning.legality.allows_computing(cx.module, cx.module.type_of(id)))
    {
        let count = picks.lanes.len() as u32;
        let sources =
            (0..).zip(picks.lanes).map(|(lane, pick)| Operand::Word(if pick != 0 { lane } else { count + lane }));
        return Some(Rewrite::Inst(Op::VectorShuffle, [yes.into(), no.into()].into_iter().chain(sources).collect()));
    }
    // An undefined side may take the value of the other, but not the poison that the select kept from it.
    let can_fill = |undefined, value| cx.module.op(undefined) == Op::Undef && adds_no_poison(cx, value, condition);
    if yes == no || can_fill(no, yes) {
        return Some(Rewrite::Value(yes));
    }
    if can_fill(yes, no) {
        return Some(Rewrite::Value(no));
    }
    if let Some([opposite]) = cx.made_by(condition, Op::LogicalNot) {
        return Some(Rewrite::of(Op::Select, [opposite, no, yes]));
    }
    // `a || b` is compiled as `!a ? b : a`, which needs only one of the two comparisons.
    if let Some(opposite) = [yes, no].into_iter().find(|&arm| are_opposite(cx.module, condition, arm))
        && cx.has_one_use(condition)
    {
        return Some(Rewrite::of(Op::Select, [opposite, no, yes]));
    }
    let under_same = |arm| cx.made_by::<3>(arm, Op::Select).filter(|inner| inner[0] == condition);
    match (under_same(yes), under_same(no)) {
        (None, None) if cx.module.type_of(condition) == cx.module.type_of(id) => select_boolean(cx, condition, yes, no),
        (None, None) => None,
        (first, second) => Some(Rewrite::of(
            Op::Select,
            [condition, first.map_or(yes, |inner| inner[1]), second.map_or(no, |inner| inner[2])],
        )),
    }
}

fn select_boolean(cx: &Simplifier, condition: Id, yes: Id, no: Id) -> Option<Rewrite> {
    // In its own arm, the condition is known.
    let value = |arm, own| if arm == condition { Some(own) } else { cx.splat(arm) };
    let negation = |arm| cx.made_by(arm, Op::LogicalNot) == Some([condition]);
    match (value(yes, 1).or(negation(yes).then_some(0)), value(no, 0).or(negation(no).then_some(1))) {
        (Some(0), Some(1)) => Some(Rewrite::of(Op::LogicalNot, [condition])),
        (Some(1), _) if adds_no_poison(cx, no, condition) => Some(Rewrite::of(Op::LogicalOr, [condition, no])),
        (_, Some(0)) if adds_no_poison(cx, yes, condition) => Some(Rewrite::of(Op::LogicalAnd, [condition, yes])),
        _ => None,
    }
}

/// Whether a select on `condition` may come to depend on its side `value` where it did not take that side.
fn adds_no_poison(cx: &Simplifier, value: Id, condition: Id) -> bool {
    cx.facts.meaning.is_poison_only_with(cx.module, value, condition)
}
