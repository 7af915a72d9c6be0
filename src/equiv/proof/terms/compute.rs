//! From the operations of SPIR-V to normal forms.

use std::rc::Rc;

use super::graph::{Bitwise, Bounds, Computation, Graph, Operator, Sort, Term, Terms, Whole, WholeRef};
use crate::eval::{self, Operation, Scalar, Shape, Value};
use crate::spec::{Glsl, Op};

impl Graph {
    /// One lane of a lanewise operation. The operands must have the types that it takes.
    pub fn compute(&mut self, how: Computation, args: &[Term]) -> Term {
        if let Some(constant) = self.fold(how, args) {
            return constant;
        }
        let by_rule = match how.operand {
            Scalar::Float(format) => return self.float_rules(how, format, args),
            Scalar::Bool => self.boolean_rules(how.operation, args),
            Scalar::Int { .. } => self.integer_rules(how, args),
        };
        by_rule.unwrap_or_else(|| self.make(Operator::Compute(how), Sort::of(how.result), args))
    }

    /// Whether the constants among `args` show that an operation with a precondition meets it.
    pub fn has_value(&mut self, how: Computation, args: &[Term]) -> bool {
        use Glsl::{FClamp, NClamp, SClamp, SmoothStep, UClamp};
        // The precondition says nothing of these operands, so any value will do for them.
        let is_free = |at: usize| match how.operation {
            Operation::Core(Op::BitFieldInsert) => at < 2,
            Operation::Core(Op::BitFieldSExtract | Op::BitFieldUExtract | Op::FRem | Op::FMod)
            | Operation::Glsl(FClamp | NClamp | SClamp | UClamp) => at == 0,
            Operation::Glsl(SmoothStep) => at == 2,
            _ => false,
        };
        let known = |(at, &arg): (usize, &Term)| Some((self.sort(arg), if is_free(at) { 0 } else { self.bits(arg)? }));
        let args: Option<Vec<_>> = args.iter().enumerate().map(known).collect();
        args.is_some_and(|args| how.evaluate(args.into_iter(), self.floats).is_some())
    }

    fn boolean_rules(&mut self, operation: Operation, args: &[Term]) -> Option<Term> {
        let Operation::Core(op) = operation else { return None };
        Some(match (op, args) {
            (Op::LogicalNot, &[a]) => self.not(a),
            (Op::LogicalAnd, &[a, b]) => self.and(a, b),
            (Op::LogicalOr, &[a, b]) => self.or(a, b),
            (Op::LogicalNotEqual, &[a, b]) => self.xor(a, b),
            (Op::LogicalEqual, &[a, b]) => {
                let differ = self.xor(a, b);
                self.not(differ)
            }
            _ => return None,
        })
    }

    fn integer_rules(&mut self, how: Computation, args: &[Term]) -> Option<Term> {
        use Op::*;
        let op = match how.operation {
            Operation::Core(op) => op,
            Operation::Glsl(function) => return Some(self.integer_function(how, function, args)),
        };
        Some(match (op, args) {
            (SNegate, &[a]) => self.scale(a, u64::MAX),
            (Not, &[a]) => self.complement(a),
            (UConvert | SConvert, &[a]) => self.resize(op, a, Sort::of(how.result)),
            (BitCount, _) => self.within_bounds(how, args),
            (ConvertSToF, &[a]) if self.is_non_negative(a) => {
                self.plain(Computation { operation: Operation::Core(ConvertUToF), ..how }, args)
            }
            (IAdd, &[a, b]) => self.add(a, b),
            (ISub, &[a, b]) => self.remainder(a, b).unwrap_or_else(|| self.subtract(a, b)),
            (IMul, &[a, b]) => self.multiply(a, b),
            (BitwiseAnd, _) => self.bitwise(Bitwise::And, args),
            (BitwiseOr, _) => self.bitwise(Bitwise::Or, args),
            (BitwiseXor, _) => self.bitwise(Bitwise::Xor, args),
            (IEqual, &[a, b]) => self.equal(a, b),
            (INotEqual, &[a, b]) => {
                let equal = self.equal(a, b);
                self.not(equal)
            }
            (ULessThan | SLessThan, &[a, b]) => self.less(op == SLessThan, a, b),
            (UGreaterThan | SGreaterThan, &[a, b]) => self.less(op == SGreaterThan, b, a),
            (ULessThanEqual | SLessThanEqual, &[a, b]) => self.at_most(op == SLessThanEqual, a, b),
            (UGreaterThanEqual | SGreaterThanEqual, &[a, b]) => self.at_most(op == SGreaterThanEqual, b, a),
            (BitFieldUExtract, &[base, offset, count]) => {
                let (offset, count) = (self.bits(offset)?, self.bits(count)?);
                if count == 0 || offset.saturating_add(count) > self.sort(base).width().into() {
                    return None;
                }
                let shifted = self.shift_right(ShiftRightLogical, base, offset);
                self.masked(shifted, u64::MAX >> (64 - count))
            }
            (_, &[a, b]) => self.divide_or_shift(op, a, b)?,
            _ => return None,
        })
    }

    fn integer_function(&mut self, how: Computation, function: Glsl, args: &[Term]) -> Term {
        use Glsl::*;
        let is_repeated = self.operator(args[0]) == Operator::Compute(how);
        match (function, args) {
            (SMin | SMax | UMin | UMax, &[a, b]) => {
                let (is_signed, is_min) = (matches!(function, SMin | SMax), matches!(function, SMin | UMin));
                for [low, high] in [[a, b], [b, a]] {
                    if self.at_most(is_signed, low, high) == Term::always() {
                        return if is_min { low } else { high };
                    }
                }
                self.within_bounds(how, &[a.min(b), a.max(b)])
            }
            (SAbs, &[a]) if self.is_non_negative(a) => a,
            (SAbs | SSign, &[a]) if is_repeated => a,
            (SClamp | UClamp, &[a, low, high]) if is_repeated && self.args(a)[1..] == [low, high] => a,
            _ => self.plain(how, args),
        }
    }

    fn within_bounds(&mut self, how: Computation, args: &[Term]) -> Term {
        let bounds = |graph: &Self| Bounds { may_be_set: !0, max: graph.max_of(how.operation, args) };
        self.make_bounded(Operator::Compute(how), Sort::of(how.result), args, bounds)
    }

    /// The lanes of an operation that mixes them, from all the lanes of its operands.
    pub fn compute_whole(&mut self, whole: Whole, args: &[Term]) -> Terms {
        let (rows, columns) = (whole.result.rows as usize, whole.result.columns as usize);
        let (left, right) = args.split_at(whole.operands[0].lane_count());
        let (result, operand) = (whole.result.scalar, whole.operands[0].scalar);
        let how = |op| Computation { operation: Operation::Core(op), result, operand, is_precise: whole.is_precise };
        let lanes = 0..rows * columns;
        match whole.operation {
            Operation::Core(Op::Any) => [args.iter().fold(Term::never(), |any, &next| self.or(any, next))][..].into(),
            Operation::Core(Op::All) => [args.iter().fold(Term::always(), |all, &next| self.and(all, next))][..].into(),
            Operation::Core(Op::Bitcast) => self.regroup(args, Sort::of(result)),
            Operation::Core(Op::OuterProduct) => {
                lanes.map(|at| self.compute(how(Op::FMul), &[left[at % rows], right[at / rows]])).collect()
            }
            Operation::Core(op @ (Op::Dot | Op::VectorTimesMatrix | Op::MatrixTimesVector | Op::MatrixTimesMatrix)) => {
                let rows = if matches!(op, Op::Dot | Op::VectorTimesMatrix) { 1 } else { rows };
                let inner = left.len() / rows;
                let entry = |at: usize| {
                    let pair = |k| [left[k * rows + at % rows], right[at / rows * inner + k]];
                    self.compute(how(Op::Dot), &(0..inner).flat_map(pair).collect::<Terms>())
                };
                lanes.map(entry).collect()
            }
            _ => {
                let whole = self.wholes.intern(Rc::new(whole));
                lanes.map(|at| self.lane(whole, at as u32, args)).collect()
            }
        }
    }

    pub(super) fn lane(&mut self, whole: WholeRef, at: u32, args: &[Term]) -> Term {
        let (how, mut args) = (Rc::clone(self.wholes.get(whole)), Terms::from_slice(args));
        let sort = Sort::of(how.result.scalar);
        if let (Operation::Glsl(Glsl::Length), Scalar::Float(format)) = (how.operation, how.result.scalar) {
            args.iter_mut().for_each(|arg| *arg = self.magnitude(format, *arg));
        }
        if args.iter().all(|&arg| self.bits(arg).is_some()) {
            let mut bits = args.iter().filter_map(|&arg| self.bits(arg));
            let take = |&shape: &Shape| Value::new(shape, bits.by_ref().take(shape.lane_count()));
            let values: Vec<Value> = how.operands.iter().map(take).collect();
            if let Ok(result) = eval::evaluate(how.operation, how.result, &values)
                && self.floats.gives(how.operation, &values, &result)
            {
                return self.constant(sort, result.lanes[at as usize]);
            }
        }
        self.make(Operator::Lane(whole, at), sort, &args)
    }

    /// The same bits in lanes of the sort `to`, the lowest first.
    fn regroup(&mut self, lanes: &[Term], to: Sort) -> Terms {
        let (from_width, to_width) = (self.sort(lanes[0]).width() as usize, to.width() as usize);
        let mut regrouped = Terms::new();
        for group in lanes.chunks((to_width / from_width).max(1)) {
            if let [lane] = *group {
                for offset in (0..from_width as u64).step_by(to_width) {
                    let shifted = self.shift_right(Op::ShiftRightLogical, lane, offset);
                    regrouped.push(self.resize(Op::UConvert, shifted, to));
                }
            } else {
                let placed =
                    |(at, &lane): (usize, &Term)| (self.resize(Op::UConvert, lane, to), 1_u64 << (at * from_width));
                let parts: Vec<(Term, u64)> = group.iter().enumerate().map(placed).collect();
                regrouped.push(self.combine(to, 0, &parts));
            }
        }
        regrouped
    }
}
