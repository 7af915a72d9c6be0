//! Rules for conversions and casts.

use super::{Rewrite, Simplifier, lanewise};
use crate::base::Id;
use crate::listing::{Operand, Operands};
use crate::meaning::{gives_any_signedness, ignores_signedness};
use crate::spec::Op;

pub(super) fn simplify(cx: &mut Simplifier, id: Id) -> Option<Rewrite> {
    join_conversions(cx, id).or_else(|| lanewise::convert_together(cx, id))
}

fn join_conversions(cx: &mut Simplifier, id: Id) -> Option<Rewrite> {
    let (op, x) = (cx.module.op(id), cx.module.operands(id).first()?.id()?);
    let shape = |value| cx.module.shape(cx.module.result_type(value)?);
    match op {
        Op::Bitcast if cx.module.type_of(x) == cx.module.type_of(id) => Some(Rewrite::Value(x)),
        Op::Bitcast if cx.is_integer(id) && shape(x) == shape(id) && gives_any_signedness(cx.module.op(x)) => {
            let is_spent =
                cx.has_one_use(x) && !cx.module.is_decorated(x) && cx.tables.defined_in.get(x) == Some(cx.block);
            (is_spent && !cx.module.is_decorated(id)).then(|| {
                cx.tables.uses.insert(x, 0);
                Rewrite::Inst(cx.module.op(x), cx.module.operands(x).into())
            })
        }
        Op::Bitcast => {
            let [inner] = cx.made_by(x, Op::Bitcast)?;
            if cx.is_integer(id) && cx.module.type_of(inner) == cx.module.type_of(id) {
                return Some(Rewrite::Value(inner));
            }
            // Numbers only, and of lengths that one cast can join.
            let (from, to) = (shape(inner)?.rows, shape(id)?.rows);
            (shape(x).is_some() && from.max(to).is_multiple_of(from.min(to))).then(|| Rewrite::of(Op::Bitcast, [inner]))
        }
        Op::UConvert | Op::SConvert => {
            // Widening and narrowing again loses nothing.
            let [inner] = cx.made_by(x, Op::UConvert).or_else(|| cx.made_by(x, Op::SConvert))?;
            let is_round_trip = shape(inner)? == shape(id)? && shape(x)?.scalar.width() > shape(id)?.scalar.width();
            (is_round_trip && cx.facts.meaning.legality.allows_computing(cx.module, cx.module.type_of(id)))
                .then_some(Rewrite::Value(inner))
        }
        _ => None,
    }
}

/// Most integer operations take their signedness from the opcode, and need no cast of their operands.
pub(super) fn skip_sign_casts(cx: &Simplifier, id: Id) -> Option<Rewrite> {
    let op = cx.module.op(id);
    let uncast = |operand: &Operand| {
        let cast = operand.id()?;
        let [x] = cx.made_by(cast, Op::Bitcast).filter(|_| cx.is_integer(cast))?;
        let shape = |value| cx.module.shape(cx.module.type_of(value));
        (shape(x)? == shape(cast)? && !cx.module.is_decorated(cast)).then_some(Operand::Id(x))
    };
    let operands = cx.module.operands(id);
    let has_cast = ignores_signedness(op) && operands.ids().any(|operand| cx.module.op(operand) == Op::Bitcast);
    (has_cast && operands.iter().any(|operand| uncast(operand).is_some()))
        .then(|| Rewrite::Inst(op, operands.iter().map(|operand| uncast(operand).unwrap_or(*operand)).collect()))
}
