//! Operators and conversions.
//!
//! In GLSL the types of the operands decide between `SDiv` and `UDiv`, and give the result its type. In SPIR-V they
//! need not agree with the opcode, and where they do not, a cast says so: `uint(int(a) / int(b))`.

use super::Speller;
use crate::base::Id;
use crate::ir::Type;
use crate::ir::views::ExtInst;
use crate::listing::Operands;
use crate::spec::Op;
use crate::view::words::{Expr, Operator, Sign, Spelling};

impl Speller<'_> {
    pub(super) fn spelling(self, id: Id) -> Option<Spelling> {
        self.module.glsl_op(id).map_or_else(|| Spelling::of(self.module.op(id)), Spelling::of_glsl)
    }

    /// There is none for an operation that is a plain call, nor where no cast could show how it reads its operands.
    pub(super) fn operator(self, id: Id) -> Option<Expr> {
        let module = self.module;
        if module.op(id) == Op::Bitcast {
            return module.args(id).map(|[value]| self.bitcast(id, value));
        }
        let operands = if module.op(id).is_ext_inst() { module.rest::<ExtInst>(id) } else { module.operands(id) };
        let (spelling, operands): (_, Vec<Id>) = (self.spelling(id)?, operands.ids().collect());
        if !self.is_castable(id, spelling, &operands) {
            return None;
        }
        let (expr, sign) = match (spelling, &operands[..]) {
            (Spelling::Infix(operator, sign), &[left, right]) => {
                let operator = self.eager(operator, right);
                let usual = if self.sign_of(right) == Sign::Unsigned { Sign::Unsigned } else { self.sign_of(left) };
                let expr = self.read_as(left, sign).infix(operator, self.read_as(right, sign));
                (if usual == Sign::Either { expr } else { expr.of_integers() }, sign.or(usual))
            }
            (Spelling::Shift(operator, sign), &[value, amount]) => {
                (self.read_as(value, sign).infix(operator, self.value(amount)), sign.or(self.sign_of(value)))
            }
            (Spelling::Comparison(operator, word), &[left, right]) => {
                (self.value(left).infix(operator, self.value(right)).inside(word), Sign::Either)
            }
            (Spelling::Prefix(operator), &[value]) => (self.value(value).prefixed(operator), self.sign_of(value)),
            (Spelling::Conversion { from, to }, &[value]) => {
                (self.read_as(value, from).inside(self.type_as(id, to)), to)
            }
            (Spelling::Signed(name, sign, count), _) => {
                let read = |(at, &operand)| self.read_as(operand, if at < count { sign } else { Sign::Either });
                (Expr::call(name, operands.iter().enumerate().map(read)), sign)
            }
            _ => return None,
        };
        let has_other_sign = ![sign, Sign::Either].contains(&self.sign_of(id));
        Some(if has_other_sign { expr.inside(self.type_of(id)) } else { expr })
    }

    /// Whether all that has a sign is a scalar or a vector, whose type can be named with the other sign.
    fn is_castable(self, id: Id, spelling: Spelling, operands: &[Id]) -> bool {
        let has_sign = |value| self.sign_of(value) != Sign::Either;
        let reads = |sign| sign == Sign::Either || operands.first().is_some_and(|&first| has_sign(first));
        match spelling {
            Spelling::Infix(_, sign) | Spelling::Shift(_, sign) | Spelling::Signed(_, sign, _) => reads(sign),
            Spelling::Conversion { from, to } => reads(from) && (to == Sign::Either || has_sign(id)),
            Spelling::Comparison(..) | Spelling::Prefix(_) => true,
            Spelling::Function(_) => false,
        }
    }

    /// `&&` and `||` may skip their right side. Where that would matter, `&` and `|` say that it is not skipped.
    fn eager(self, operator: Operator, right: Id) -> Operator {
        match operator {
            Operator(symbol @ ("&&" | "||")) if !self.locals.nesting.is_harmless(right) => Operator(&symbol[1..]),
            _ => operator,
        }
    }

    fn bitcast(self, id: Id, value: Id) -> Expr {
        let parts =
            |id| self.module.value_lanes(id).map(|lanes| (lanes.count, self.module.decode_type(lanes.component)));
        const FLOAT: Type = Type::Float { width: 32, encoding: None };
        let name =
            match parts(value).zip(parts(id)).filter(|(from, to)| from.0 == to.0).map(|(from, to)| (from.1, to.1)) {
                Some((Type::Int { .. }, Type::Int { .. })) => self.type_of(id),
                Some((FLOAT, Type::Int { signed, .. })) => {
                    if signed { "floatBitsToInt" } else { "floatBitsToUint" }.to_owned()
                }
                Some((Type::Int { signed, .. }, FLOAT)) => {
                    if signed { "intBitsToFloat" } else { "uintBitsToFloat" }.to_owned()
                }
                _ => format!("bitcast<{}>", self.type_of(id)),
            };
        self.value(value).inside(name)
    }

    fn sign_of(self, value: Id) -> Sign {
        match self.module.value_lanes(value).map(|lanes| self.module.decode_type(lanes.component)) {
            Some(Type::Int { signed: true, .. }) => Sign::Signed,
            Some(Type::Int { signed: false, .. }) => Sign::Unsigned,
            _ => Sign::Either,
        }
    }

    fn read_as(self, value: Id, sign: Sign) -> Expr {
        let expr = self.value(value);
        if sign == Sign::Either || sign == self.sign_of(value) { expr } else { expr.inside(self.type_as(value, sign)) }
    }

    /// The name of the type of `value`, if that had `sign`.
    fn type_as(self, value: Id, sign: Sign) -> String {
        let ty = self.module.result_type(value).filter(|_| sign != Sign::Either && sign != self.sign_of(value));
        ty.and_then(|ty| self.words.integer_type(ty, sign == Sign::Signed)).unwrap_or_else(|| self.type_of(value))
    }
}
