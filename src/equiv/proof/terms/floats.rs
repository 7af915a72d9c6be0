//! Float operations are uninterpreted, but for constants and the identities here, which hold exactly.
//!
//! No rule keeps the sign or the payload of a NaN, which SPIR-V leaves open.

use super::graph::{Computation, Graph, Operator, Sort, Term, Terms};
use crate::eval::{FloatFormat, Operation, Scalar, Shape, Value, evaluate};
use crate::meaning::{FloatEnv, FloatRules};
use crate::spec::{Glsl, Op};

/// A value without its negations, and whether their number was odd.
#[derive(Clone, Copy)]
struct Signed {
    magnitude: Term,
    is_negated: bool,
}

impl Graph {
    fn flushes(&self, format: FloatFormat) -> bool {
        self.floats.at(format.width()).contains(FloatRules::FLUSHES_DENORMALS)
    }

    fn split_sign(&mut self, format: FloatFormat, value: Term) -> Signed {
        let mut signed = Signed { magnitude: value, is_negated: false };
        while let Some(inner) = self.negation_of(format, signed.magnitude) {
            signed = Signed { magnitude: inner, is_negated: !signed.is_negated };
        }
        if let Some(bits) = self.bits(signed.magnitude).filter(|bits| bits & format.sign_bit() != 0) {
            signed.magnitude = self.constant(self.sort(value), bits ^ format.sign_bit());
            signed.is_negated ^= true;
        }
        signed
    }

    pub(super) fn magnitude(&mut self, format: FloatFormat, value: Term) -> Term {
        self.split_sign(format, value).magnitude
    }

    /// `value` without the negation that a normal form may have put around it.
    pub fn unsigned(&self, value: Term) -> Term {
        self.computed_by(value, Operation::Core(Op::FNegate)).map_or(value, |[inner]| inner)
    }

    fn negation_of(&self, format: FloatFormat, value: Term) -> Option<Term> {
        self.matches(value, Operator::Compute(negation(format))).map(|[inner]| inner)
    }

    /// As an operand of arithmetic, which flushes a denormal if a negation does.
    fn with_sign(&mut self, format: FloatFormat, magnitude: Term, is_negated: bool) -> Term {
        match self.bits(magnitude) {
            _ if !is_negated => magnitude,
            Some(bits) => self.constant(self.sort(magnitude), bits ^ format.sign_bit()),
            None => self.make(Operator::Compute(negation(format)), self.sort(magnitude), &[magnitude]),
        }
    }

    fn negate(&mut self, format: FloatFormat, value: Term) -> Term {
        match self.negation_of(format, value) {
            _ if self.flushes(format) => self.plain(negation(format), &[value]),
            Some(inner) => inner,
            None => self.with_sign(format, value, true),
        }
    }

    /// Two factors in their order, with the sign of the product on the first.
    fn factors(&mut self, format: FloatFormat, pair: [Term; 2]) -> [Term; 2] {
        let [x, y] = pair.map(|factor| self.split_sign(format, factor));
        let first = self.with_sign(format, x.magnitude.min(y.magnitude), x.is_negated != y.is_negated);
        [first, x.magnitude.max(y.magnitude)]
    }

    /// Whether `value` is `number` and an operation with it may go. Where denormals are flushed, none may.
    fn is_neutral(&self, format: FloatFormat, value: Term, number: f64) -> bool {
        self.bits(value) == Some(format.encode(number)) && !self.flushes(format)
    }

    pub(super) fn float_rules(&mut self, how: Computation, format: FloatFormat, args: &[Term]) -> Term {
        use Operation::Core;
        let named = |op| Computation { operation: Core(op), ..how };
        match (how.operation, args) {
            (Core(Op::FNegate), &[a]) => self.negate(format, a),
            (Core(op @ (Op::FAdd | Op::FSub)), &[a, b]) => {
                let [x, y] = [a, b].map(|addend| self.split_sign(format, addend));
                let a = self.with_sign(format, x.magnitude, x.is_negated);
                let b = self.with_sign(format, y.magnitude, y.is_negated != (op == Op::FSub));
                match [[a, b], [b, a]].into_iter().find(|&[_, zero]| self.is_neutral(format, zero, -0.0)) {
                    Some([other, _]) => other,
                    None => self.plain(named(Op::FAdd), &[a.min(b), a.max(b)]),
                }
            }
            (Core(op @ (Op::FMul | Op::FDiv)), &[a, b]) => {
                let [x, y] = [a, b].map(|operand| self.split_sign(format, operand));
                let (mut pair, is_negated) = ([x.magnitude, y.magnitude], x.is_negated != y.is_negated);
                if op == Op::FMul {
                    pair.sort_unstable_by_key(|&factor| (self.is_neutral(format, factor, 1.0), factor));
                }
                if self.is_neutral(format, pair[1], 1.0) {
                    return self.with_sign(format, pair[0], is_negated);
                }
                if self.floats.at(format.width()).contains(FloatRules::DIRECTED_ROUNDING) {
                    pair[0] = self.with_sign(format, pair[0], is_negated);
                    return self.plain(how, &pair);
                }
                let magnitude = self.plain(how, &pair);
                self.with_sign(format, magnitude, is_negated)
            }
            // The operands of a dot product are its pairs of factors.
            (Core(Op::Dot), _) => {
                let pairs: Terms = args.as_chunks().0.iter().flat_map(|&pair| self.factors(format, pair)).collect();
                self.plain(how, &pairs)
            }
            (Core(op), &[a, b]) if how.result == Scalar::Bool => self.compare_floats(named(op), op, a, b),
            (Operation::Glsl(function), _) => self.function_rules(how, format, function, args),
            _ => self.plain(how, args),
        }
    }

    fn compare_floats(&mut self, how: Computation, op: Op, a: Term, b: Term) -> Term {
        use Op::*;
        let (in_order, swapped, sorted) = ([a, b], [b, a], [a.min(b), a.max(b)]);
        let (ordered, [x, y], is_negated) = match op {
            FOrdEqual | FOrdNotEqual => (op, sorted, false),
            FUnordNotEqual => (FOrdEqual, sorted, true),
            FUnordEqual => (FOrdNotEqual, sorted, true),
            FOrdGreaterThan => (FOrdLessThan, swapped, false),
            FOrdGreaterThanEqual => (FOrdLessThanEqual, swapped, false),
            FUnordGreaterThanEqual => (FOrdLessThan, in_order, true),
            FUnordGreaterThan => (FOrdLessThanEqual, in_order, true),
            FUnordLessThanEqual => (FOrdLessThan, swapped, true),
            FUnordLessThan => (FOrdLessThanEqual, swapped, true),
            _ => (op, in_order, false),
        };
        let how = Computation { operation: Operation::Core(ordered), ..how };
        let by_arms = match (self.bits(x), self.bits(y)) {
            (None, Some(_)) => self.test_constants(x, &|graph, arm| graph.plain(how, &[arm, y])),
            (Some(_), None) => self.test_constants(y, &|graph, arm| graph.plain(how, &[x, arm])),
            _ => None,
        };
        let outcome = by_arms.unwrap_or_else(|| self.plain(how, &[x, y]));
        if is_negated { self.not(outcome) } else { outcome }
    }

    fn function_rules(&mut self, how: Computation, format: FloatFormat, function: Glsl, args: &[Term]) -> Term {
        use Glsl::*;
        let inner = match self.operator(args[0]) {
            Operator::Compute(Computation { operation: Operation::Glsl(inner), result, .. }) => {
                Some(inner).filter(|_| result == how.operand)
            }
            _ => None,
        };
        match (function, args) {
            (FMin | FMax | NMin | NMax, &[a, b]) if a == b && !self.flushes(format) => a,
            (FAbs | FSign, &[a]) if inner == Some(function) => a,
            (FAbs, &[a]) if let Some(negated) = self.negation_of(format, a) => {
                self.function_rules(how, format, function, &[negated])
            }
            (Floor | Ceil | Trunc | Round | RoundEven, &[a])
                if matches!(inner, Some(Floor | Ceil | Trunc | Round | RoundEven)) =>
            {
                a
            }
            (FClamp | NClamp, &[a, low, high]) if inner == Some(function) && self.args(a)[1..] == [low, high] => a,
            _ => self.plain(how, args),
        }
    }

    /// The constant that every device may give, or else the uninterpreted operation.
    pub(super) fn plain(&mut self, how: Computation, args: &[Term]) -> Term {
        let sort = Sort::of(how.result);
        self.fold(how, args).unwrap_or_else(|| self.make(Operator::Compute(how), sort, args))
    }

    pub(super) fn fold(&mut self, how: Computation, args: &[Term]) -> Option<Term> {
        if args.iter().any(|&arg| self.bits(arg).is_none()) {
            return None;
        }
        let bits = how.evaluate(args.iter().map(|&arg| (self.sort(arg), self.bits(arg).unwrap_or(0))), self.floats)?;
        Some(self.constant(Sort::of(how.result), bits))
    }
}

fn negation(format: FloatFormat) -> Computation {
    let scalar = Scalar::Float(format);
    Computation { operation: Operation::Core(Op::FNegate), result: scalar, operand: scalar, is_precise: false }
}

impl Computation {
    pub fn is_on_floats(self) -> bool {
        matches!(self.result, Scalar::Float(_))
    }

    /// The result for constant operands, if every device may give it under `floats`.
    pub fn evaluate(self, args: impl Iterator<Item = (Sort, u64)>, floats: FloatEnv) -> Option<u64> {
        let takes_floats = matches!(self.operand, Scalar::Float(_)) && self.operation != Operation::Glsl(Glsl::Ldexp);
        let operand = |(at, (sort, bits)): (usize, (Sort, u64))| {
            let scalar = if at == 0 || takes_floats { self.operand } else { Scalar::Int { width: sort.width() } };
            Value::new(Shape::scalar(scalar), [bits])
        };
        let mut values: Vec<Value> = args.enumerate().map(operand).collect();
        if self.operation == Operation::Core(Op::Dot) {
            let shape = Shape::vector(self.operand, values.len() as u32 / 2);
            let vector = |first| Value::new(shape, values.iter().skip(first).step_by(2).map(|value| value.lanes[0]));
            values = vec![vector(0), vector(1)];
        }
        let result = evaluate(self.operation, Shape::scalar(self.result), &values).ok()?;
        floats.gives(self.operation, &values, &result).then(|| result.lanes[0])
    }
}
