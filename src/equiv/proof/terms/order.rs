//! Comparisons of integers. There are three kinds of atom: equal, less, and less as signed numbers.

use super::graph::{Graph, Operator, Sort, Term};
use crate::eval::Operation;
use crate::spec::Glsl;

impl Graph {
    /// The atom has all addends on its left, and a constant on its right.
    pub fn equal(&mut self, a: Term, b: Term) -> Term {
        let sort = self.sort(a);
        let difference = self.subtract(a, b);
        let mut sum = self.polynomial(difference);
        let Some(&(_, first)) = sum.addends.first() else { return Term::of_bool(sum.constant == 0) };
        if first > first.wrapping_neg() & sort.mask() {
            sum.addends.iter_mut().for_each(|(_, factor)| *factor = factor.wrapping_neg());
        } else {
            sum.constant = sum.constant.wrapping_neg() & sort.mask();
        }
        let (left, right) = (self.combine(sort, 0, &sum.addends), self.constant(sort, sum.constant));
        let bounds = self.bounds(left);
        if sum.constant > bounds.max || sum.constant & !bounds.may_be_set != 0 {
            return Term::never();
        }
        if self.operator(left) == Operator::Choice
            && let Some(outcome) = self.test_constants(left, &|graph, arm| graph.equal(arm, right))
        {
            return outcome;
        }
        self.make(Operator::Equal, Sort::Bool, &[left, right])
    }

    pub fn at_most(&mut self, is_signed: bool, a: Term, b: Term) -> Term {
        let greater = self.less(is_signed, b, a);
        self.not(greater)
    }

    /// A constant stands on the right of the atom.
    pub fn less(&mut self, is_signed: bool, a: Term, b: Term) -> Term {
        let sort = self.sort(a);
        let is_signed = is_signed && !(self.is_non_negative(a) && self.is_non_negative(b));
        // Flipping this bit turns the order into that of unsigned numbers.
        let flip = if is_signed { sort.sign_bit() } else { 0 };
        match (self.bits(a), self.bits(b)) {
            _ if a == b => Term::never(),
            (Some(x), Some(y)) => Term::of_bool(x ^ flip < y ^ flip),
            (Some(x), None) if x ^ flip == sort.mask() => Term::never(),
            (Some(x), None) => {
                let next = self.constant(sort, x.wrapping_add(1));
                self.at_most(is_signed, next, b)
            }
            (None, Some(y)) if y == flip => Term::never(),
            (None, Some(y)) if !is_signed && self.bounds(a).max < y => Term::always(),
            (None, Some(_)) if is_signed && self.is_non_negative(a) => Term::never(),
            (None, Some(1)) if !is_signed => {
                let zero = self.constant(sort, 0);
                self.equal(a, zero)
            }
            (None, Some(_)) if let Some(outcome) = self.less_by_parts(is_signed, a, b) => outcome,
            _ => self.make(Operator::Less { is_signed }, Sort::Bool, &[a, b]),
        }
    }

    /// Compares a minimum, a maximum or a choice of constants with `limit`.
    fn less_by_parts(&mut self, is_signed: bool, value: Term, limit: Term) -> Option<Term> {
        let [min, max] = if is_signed { [Glsl::SMin, Glsl::SMax] } else { [Glsl::UMin, Glsl::UMax] };
        for function in [min, max] {
            if let Some(operands) = self.computed_by::<2>(value, Operation::Glsl(function))
                && operands.iter().any(|&operand| self.bits(operand).is_some())
            {
                let [x, y] = operands.map(|operand| self.less(is_signed, operand, limit));
                return Some(if function == min { self.or(x, y) } else { self.and(x, y) });
            }
        }
        self.matches::<3>(value, Operator::Choice)?;
        self.test_constants(value, &|graph, arm| graph.less(is_signed, arm, limit))
    }
}
