//! Masks, shifts, quotients and changes of width.

use super::graph::{Bitwise, Bounds, Computation, Graph, Operator, Sort, Term, Terms};
use crate::eval::{Operation, Scalar};
use crate::spec::{Glsl, Op};

/// A bitwise operation with more operands is not taken apart.
const MAX_OPERANDS: usize = 32;

impl Computation {
    pub fn on_integers(op: Op, from: Sort, to: Sort) -> Self {
        let [operand, result] = [from, to].map(|sort| Scalar::Int { width: sort.width() });
        Self { operation: Operation::Core(op), result, operand, is_precise: false }
    }
}

impl Graph {
    /// The operands of `term`, if `operation` computes it.
    pub fn computed_by<const N: usize>(&self, term: Term, operation: Operation) -> Option<[Term; N]> {
        match self.operator(term) {
            Operator::Compute(how) if how.operation == operation => self.args(term).try_into().ok(),
            _ => None,
        }
    }

    pub fn bitwise(&mut self, kind: Bitwise, operands: &[Term]) -> Term {
        let sort = self.sort(operands[0]);
        let neutral = if kind == Bitwise::And { sort.mask() } else { 0 };
        let (mut constant, mut others) = (neutral, Terms::new());
        for operand in operands {
            let is_alike = self.operator(*operand) == Operator::Bitwise(kind);
            let own = self.args(*operand);
            for &part in if is_alike && own.len() < MAX_OPERANDS { own } else { std::slice::from_ref(operand) } {
                match (self.bits(part), kind) {
                    (Some(bits), Bitwise::And) => constant &= bits,
                    (Some(bits), Bitwise::Or) => constant |= bits,
                    (Some(bits), Bitwise::Xor) => constant ^= bits,
                    (None, _) => match others.iter().position(|&other| other == part) {
                        Some(at) if kind == Bitwise::Xor => _ = others.swap_remove(at),
                        Some(_) => {}
                        None => others.push(part),
                    },
                }
            }
        }
        others.sort_unstable();
        let bounds = others.iter().map(|&other| self.bounds(other).may_be_set);
        let may_be_set = bounds.fold(neutral, |all, next| if kind == Bitwise::And { all & next } else { all | next });
        match kind {
            _ if others.is_empty() => return self.constant(sort, constant),
            Bitwise::And if constant & may_be_set == may_be_set => constant = neutral,
            Bitwise::And => constant &= may_be_set,
            Bitwise::Or if constant & may_be_set == may_be_set => return self.constant(sort, constant),
            Bitwise::Xor if constant == sort.mask() => {
                let rest = self.bitwise(kind, &others);
                return self.complement(rest);
            }
            Bitwise::Or | Bitwise::Xor => {}
        }
        if constant != neutral {
            others.push(self.constant(sort, constant));
        }
        if let [only] = others[..] {
            return only;
        }
        self.make_bounded(Operator::Bitwise(kind), sort, &others, |graph| match kind {
            Bitwise::And => Bounds {
                may_be_set: may_be_set & constant,
                max: others.iter().map(|&other| graph.bounds(other).max).fold(u64::MAX, u64::min),
            },
            Bitwise::Or | Bitwise::Xor => Bounds { may_be_set: may_be_set | constant, max: u64::MAX },
        })
    }

    pub fn masked(&mut self, value: Term, mask: u64) -> Term {
        let mask = self.constant(self.sort(value), mask);
        self.bitwise(Bitwise::And, &[value, mask])
    }

    pub fn is_non_negative(&self, value: Term) -> bool {
        self.bounds(value).max < self.sort(value).sign_bit()
    }

    /// `op` is one of the two shifts to the right, and `amount` is less than the width.
    pub fn shift_right(&mut self, op: Op, value: Term, amount: u64) -> Term {
        let (sort, op) = (self.sort(value), if self.is_non_negative(value) { Op::ShiftRightLogical } else { op });
        let is_logical = op == Op::ShiftRightLogical;
        if amount == 0 {
            return value;
        }
        if let Some(bits) = self.bits(value) {
            return self.constant(sort, bits >> amount | if is_logical { 0 } else { !(sort.mask() >> amount) });
        }
        if let Some([inner, first]) = self.computed_by(value, Operation::Core(op))
            && let Some(total) = self.bits(first).map(|first| first.saturating_add(amount))
            && total < sort.width().into()
        {
            return self.shift_right(op, inner, total);
        }
        let args = [value, self.constant(Sort::Bits(32), amount)];
        self.make_bounded(Operator::Compute(Computation::on_integers(op, sort, sort)), sort, &args, |graph| {
            let Bounds { may_be_set, max } = graph.bounds(value);
            if is_logical { Bounds { may_be_set: may_be_set >> amount, max: max >> amount } } else { Bounds::of(!0) }
        })
    }

    /// `op` is `UConvert` or `SConvert`.
    pub fn resize(&mut self, op: Op, value: Term, to: Sort) -> Term {
        let from = self.sort(value);
        let op = if to.width() < from.width() || self.is_non_negative(value) { Op::UConvert } else { op };
        if from == to {
            return value;
        }
        if let Some(bits) = self.bits(value) {
            return self.constant(to, if op == Op::SConvert { bits | !from.mask() } else { bits });
        }
        for first in [Op::UConvert, Op::SConvert] {
            if let Some([inner]) = self.computed_by(value, Operation::Core(first)) {
                let has_widened = self.sort(inner).width() < from.width();
                if to.width() < from.width() || has_widened && first == op {
                    return self.resize(first, inner, to);
                }
            }
        }
        self.make_bounded(Operator::Compute(Computation::on_integers(op, from, to)), to, &[value], |graph| {
            if op == Op::UConvert { graph.bounds(value) } else { Bounds::of(!0) }
        })
    }

    /// The value, which the caller knows to be at most `max`.
    pub fn bounded(&mut self, value: Term, max: u64) -> Term {
        if self.bounds(value).max <= max {
            return value;
        }
        self.make_bounded(Operator::Bounded(max), self.sort(value), &[value], |_| Bounds { may_be_set: !0, max })
    }

    /// The rules for shifts, quotients and remainders. Where an operation has no value, a rule may give any.
    pub(super) fn divide_or_shift(&mut self, op: Op, a: Term, b: Term) -> Option<Term> {
        use Op::*;
        let sort = self.sort(a);
        let is_unsigned = self.is_non_negative(a) && self.is_non_negative(b);
        let op = match op {
            SDiv if is_unsigned => UDiv,
            SRem | SMod if is_unsigned => UMod,
            ShiftRightArithmetic if self.is_non_negative(a) => ShiftRightLogical,
            UDiv | UMod | SDiv | SRem | SMod | ShiftLeftLogical | ShiftRightLogical | ShiftRightArithmetic => op,
            _ => return None,
        };
        let (width, dividend) = (u64::from(sort.width()), self.bounds(a).max);
        Some(match (op, self.bits(b)) {
            _ if dividend == 0 => a,
            (ShiftLeftLogical, Some(amount)) if amount < width => self.scale(a, 1 << amount),
            (ShiftRightLogical | ShiftRightArithmetic, Some(amount)) if amount < width => {
                self.shift_right(op, a, amount)
            }
            (UDiv, Some(divisor)) if divisor.is_power_of_two() => {
                self.shift_right(ShiftRightLogical, a, divisor.ilog2().into())
            }
            (UMod, Some(divisor)) if divisor.is_power_of_two() => self.masked(a, divisor - 1),
            (SMod, Some(divisor)) if divisor.is_power_of_two() && divisor < sort.sign_bit() => {
                self.masked(a, divisor - 1)
            }
            (UMod, Some(divisor)) if dividend < divisor => a,
            (SDiv, Some(1)) => a,
            (SRem, Some(1)) => self.constant(sort, 0),
            (_, divisor) => {
                let max = match op {
                    UDiv => dividend / divisor.unwrap_or(1).max(1),
                    UMod => dividend.min(self.bounds(b).max.wrapping_sub(1)),
                    ShiftRightLogical => dividend,
                    _ => u64::MAX,
                };
                let operator = Operator::Compute(Computation::on_integers(op, sort, sort));
                self.make_bounded(operator, sort, &[a, b], |_| Bounds { may_be_set: !0, max })
            }
        })
    }

    /// `a - n * (a / n)` is `a % n`, for a constant `n`.
    pub(super) fn remainder(&mut self, a: Term, subtrahend: Term) -> Option<Term> {
        let multiple = self.polynomial(subtrahend);
        let (0, &[(quotient, n @ 2..)]) = (multiple.constant, &multiple.addends[..]) else { return None };
        let divides = |op| self.computed_by::<2>(quotient, Operation::Core(op)).is_some();
        if !divides(Op::UDiv) && !divides(Op::ShiftRightLogical) {
            return None;
        }
        let n = self.constant(self.sort(a), n);
        if self.divide_or_shift(Op::UDiv, a, n)? == quotient { self.divide_or_shift(Op::UMod, a, n) } else { None }
    }

    /// The most that an integer operation without a rule of its own can give.
    pub(super) fn max_of(&self, operation: Operation, args: &[Term]) -> u64 {
        let max = |term| self.bounds(term).max;
        match (operation, args) {
            (Operation::Glsl(Glsl::UMin), &[a, b]) => max(a).min(max(b)),
            (Operation::Glsl(Glsl::UMax | Glsl::SMax | Glsl::SMin), &[a, b]) => max(a).max(max(b)),
            (Operation::Core(Op::BitCount), &[a]) => self.bounds(a).may_be_set.count_ones().into(),
            _ => u64::MAX,
        }
    }
}
