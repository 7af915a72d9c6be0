//! Integer sums and products, as polynomials modulo the width.

use smallvec::{SmallVec, smallvec};

use super::graph::{Bounds, Graph, Operator, Sort, Term, Terms};

/// A longer sum is not taken apart, so that a chain of additions stays linear.
const MAX_ADDENDS: usize = 48;
/// The most addends that multiplying out may give.
const MAX_EXPANSION: usize = 32;
const MAX_FACTORS: usize = 12;

#[derive(Clone, Debug)]
pub struct Polynomial {
    pub constant: u64,
    /// Each monomial with its coefficient.
    pub addends: SmallVec<[(Term, u64); 6]>,
}

impl Graph {
    pub fn polynomial(&self, term: Term) -> Polynomial {
        let number = |term| self.bits(term).unwrap_or(0);
        match (self.operator(term), self.args(term)) {
            (Operator::Constant(constant), _) => Polynomial { constant, addends: SmallVec::new() },
            (Operator::Sum, [constant, rest @ ..]) => Polynomial {
                constant: number(*constant),
                addends: rest.as_chunks().0.iter().map(|&[factor, monomial]| (monomial, number(factor))).collect(),
            },
            _ => Polynomial { constant: 0, addends: smallvec![(term, 1)] },
        }
    }

    /// `constant` plus each term times its coefficient.
    pub fn combine(&mut self, sort: Sort, constant: u64, addends: &[(Term, u64)]) -> Term {
        let mut sum = Polynomial { constant, addends: SmallVec::new() };
        for &(term, factor) in addends {
            if self.args(term).len() > 2 * MAX_ADDENDS {
                sum.addends.push((term, factor));
                continue;
            }
            let part = self.polynomial(term);
            sum.constant = sum.constant.wrapping_add(part.constant.wrapping_mul(factor));
            sum.addends.extend(part.addends.iter().map(|&(monomial, own)| (monomial, own.wrapping_mul(factor))));
        }
        self.sum_of(sort, sum)
    }

    fn sum_of(&mut self, sort: Sort, Polynomial { constant, mut addends }: Polynomial) -> Term {
        addends.sort_unstable();
        addends.dedup_by(|next, kept| {
            let is_same = next.0 == kept.0;
            if is_same {
                kept.1 = kept.1.wrapping_add(next.1);
            }
            is_same
        });
        addends.retain(|(_, factor)| {
            *factor &= sort.mask();
            *factor != 0
        });
        let constant = constant & sort.mask();
        match (constant, &addends[..]) {
            (_, []) => return self.constant(sort, constant),
            (0, &[(only, 1)]) => return only,
            _ => {}
        }
        let mut args: Terms = smallvec![self.constant(sort, constant)];
        for &(monomial, factor) in &addends {
            args.extend([self.constant(sort, factor), monomial]);
        }
        self.make_bounded(Operator::Sum, sort, &args, |graph| {
            let scaled = |&(monomial, factor)| graph.bounds(monomial).times(Bounds::of(factor), sort);
            addends.iter().map(scaled).fold(Bounds::of(constant), |sum, next| sum.plus(next, sort))
        })
    }

    pub fn add(&mut self, a: Term, b: Term) -> Term {
        self.combine(self.sort(a), 0, &[(a, 1), (b, 1)])
    }

    pub fn subtract(&mut self, a: Term, b: Term) -> Term {
        self.combine(self.sort(a), 0, &[(a, 1), (b, u64::MAX)])
    }

    pub fn scale(&mut self, a: Term, factor: u64) -> Term {
        self.combine(self.sort(a), 0, &[(a, factor)])
    }

    pub fn complement(&mut self, a: Term) -> Term {
        self.combine(self.sort(a), u64::MAX, &[(a, u64::MAX)])
    }

    pub fn multiply(&mut self, a: Term, b: Term) -> Term {
        match (self.bits(a), self.bits(b)) {
            (Some(factor), _) => return self.scale(b, factor),
            (_, Some(factor)) => return self.scale(a, factor),
            _ => {}
        }
        let (x, y) = (self.polynomial(a), self.polynomial(b));
        if x.addends.len() * y.addends.len() > MAX_EXPANSION {
            return self.monomial(a, b);
        }
        let mut product = Polynomial { constant: x.constant.wrapping_mul(y.constant), addends: SmallVec::new() };
        for (one, other) in [(&x, &y), (&y, &x)] {
            product.addends.extend(one.addends.iter().map(|&(term, own)| (term, own.wrapping_mul(other.constant))));
        }
        for &(left, m) in &x.addends {
            for &(right, n) in &y.addends {
                product.addends.push((self.monomial(left, right), m.wrapping_mul(n)));
            }
        }
        self.combine(self.sort(a), product.constant, &product.addends)
    }

    fn monomial(&mut self, a: Term, b: Term) -> Term {
        let mut factors = Terms::new();
        for term in [a, b] {
            match self.args(term) {
                own if self.operator(term) == Operator::Product && own.len() < MAX_FACTORS => {
                    factors.extend_from_slice(own);
                }
                _ => factors.push(term),
            }
        }
        factors.sort_unstable();
        let sort = self.sort(a);
        self.make_bounded(Operator::Product, sort, &factors, |graph| graph.bounds(a).times(graph.bounds(b), sort))
    }

    /// Whether two integers are known never to be equal.
    pub fn are_distinct(&mut self, a: Term, b: Term) -> bool {
        if let (Some(x), Some(y)) = (self.bits(a), self.bits(b)) {
            return x != y && self.sort(a) == self.sort(b);
        }
        self.sort(a) == self.sort(b) && matches!(self.sort(a), Sort::Bits(_)) && {
            let difference = self.subtract(a, b);
            self.bits(difference).is_some_and(|bits| bits != 0)
        }
    }
}

impl Bounds {
    pub fn of(constant: u64) -> Self {
        Self { may_be_set: constant, max: constant }
    }

    fn plus(self, other: Self, sort: Sort) -> Self {
        let either = self.may_be_set | other.may_be_set;
        let may_carry = self.may_be_set & other.may_be_set != 0;
        Self {
            may_be_set: if may_carry { u64::MAX << either.trailing_zeros() } else { either },
            max: self.max.saturating_add(other.max).min(sort.mask()),
        }
    }

    fn times(self, other: Self, sort: Sort) -> Self {
        let shifted = |bits: u64, by: u64| bits.checked_shl(by.trailing_zeros()).unwrap_or(0);
        let may_be_set = match other.may_be_set.is_power_of_two() {
            true => shifted(self.may_be_set, other.may_be_set),
            false => shifted(shifted(u64::MAX, self.may_be_set), other.may_be_set),
        };
        Self { may_be_set: may_be_set & sort.mask(), max: self.max.saturating_mul(other.max).min(sort.mask()) }
    }
}
