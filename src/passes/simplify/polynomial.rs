//! Scalar integer sums and products as polynomials, which wrap at their width.

use smallvec::{SmallVec, smallvec};

use crate::base::Id;
use crate::ir::Module;
use crate::listing::Operand;
use crate::spec::Op;

/// A coefficient times some values, which are in order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Term {
    pub coefficient: u64,
    pub factors: SmallVec<[Id; 3]>,
}

type Terms = SmallVec<[Term; 2]>;

/// The most terms that a polynomial may have, and the most instructions that it is expanded by.
const SIZE: usize = 24;

impl Term {
    pub fn new(coefficient: u64, factors: &[Id]) -> Self {
        let mut factors = SmallVec::from_slice(factors);
        factors.sort_unstable();
        Self { coefficient, factors }
    }

    fn times(&self, other: &Self) -> Self {
        let mut factors = self.factors.clone();
        factors.extend_from_slice(&other.factors);
        factors.sort_unstable();
        Self { coefficient: self.coefficient.wrapping_mul(other.coefficient), factors }
    }
}

pub(super) const MINUS_ONE: u64 = u64::MAX;

/// The bits of the type of `value`, if that is a scalar integer.
#[inline]
pub(super) fn mask_of(module: &Module, value: Id) -> Option<u64> {
    module.int_width(value).map(|width| u64::MAX >> (64 - width))
}

#[inline]
pub(super) fn is_polynomial(op: Op) -> bool {
    matches!(op, Op::IAdd | Op::ISub | Op::IMul | Op::ShiftLeftLogical | Op::Bitcast)
}

/// A sum or a product that nothing else is said of, in terms of its operands.
#[derive(Clone, Copy)]
pub(super) enum Definition {
    Sum(Id, Id),
    Difference(Id, Id),
    Product(Id, Id),
    Multiple(Id, u64),
}

impl Definition {
    /// Also gives the bits of its type.
    #[inline]
    pub fn of(module: &Module, id: Id) -> Option<(Self, u64)> {
        let op = module.op(id);
        if !is_polynomial(op) || module.is_decorated(id) {
            return None;
        }
        let mask = mask_of(module, id)?;
        let definition = match (op, module.operands(id)) {
            (Op::Bitcast, &[Operand::Id(x)]) if mask_of(module, x) == Some(mask) => Self::Multiple(x, 1),
            (Op::IAdd, &[Operand::Id(a), Operand::Id(b)]) => Self::Sum(a, b),
            (Op::ISub, &[Operand::Id(a), Operand::Id(b)]) => Self::Difference(a, b),
            (Op::IMul, &[Operand::Id(a), Operand::Id(b)]) => Self::Product(a, b),
            (Op::ShiftLeftLogical, &[Operand::Id(x), Operand::Id(amount)]) => {
                Self::Multiple(x, 1 << module.scalar_bits(amount).filter(|&bits| bits < mask.count_ones().into())?)
            }
            _ => return None,
        };
        Some((definition, mask))
    }

    fn terms(self) -> Terms {
        match self {
            Self::Sum(a, b) => smallvec![Term::new(1, &[a]), Term::new(1, &[b])],
            Self::Difference(a, b) => smallvec![Term::new(1, &[a]), Term::new(MINUS_ONE, &[b])],
            Self::Product(a, b) => smallvec![Term::new(1, &[a, b])],
            Self::Multiple(x, factor) => smallvec![Term::new(factor, &[x])],
        }
    }
}

/// Whether `terms` always equal `id`, and depend on no value that `id` does not: such a one could be poison.
///
/// The difference is expanded from its latest instruction back, which `rank` tells, until nothing is left of it.
pub(super) fn is_equal(module: &Module, id: Id, terms: &[Term], rank: impl Fn(Id) -> Option<usize>) -> bool {
    let Some((own, mask)) = Definition::of(module, id).map(|(own, mask)| (own.terms(), mask)) else { return false };
    let (mut needed_by_id, mut needed_by_terms): (Values, Values) = (values(&own).collect(), values(terms).collect());
    let negated = terms.iter().map(|term| term.times(&Term::new(MINUS_ONE, &[])));
    let mut difference = collect(module, mask, own.into_iter().chain(negated));
    for _ in 0..SIZE {
        needed_by_terms.retain(|value| !needed_by_id.contains(value) && module.scalar_bits(*value).is_none());
        if difference.is_empty() && needed_by_terms.is_empty() {
            return true;
        }
        let open = values(&difference).chain(needed_by_terms.iter().copied());
        let latest = open.filter_map(|value| Some((rank(value)?, value))).max();
        let Some((latest, expansion)) =
            latest.and_then(|(_, value)| Some((value, Definition::of(module, value)?.0.terms())))
        else {
            break;
        };
        if needed_by_id.contains(&latest) {
            needed_by_id.extend(values(&expansion));
        } else {
            needed_by_terms.retain(|value| *value != latest);
            needed_by_terms.extend(values(&expansion));
        }
        let Some(substituted) = substitute(difference, latest, &expansion) else { break };
        difference = collect(module, mask, substituted.into_iter());
    }
    false
}

type Values = SmallVec<[Id; 16]>;

fn values(terms: &[Term]) -> impl Iterator<Item = Id> {
    terms.iter().flat_map(|term| term.factors.iter().copied())
}

fn substitute(mut pending: Vec<Term>, value: Id, expansion: &[Term]) -> Option<Vec<Term>> {
    let mut done = Vec::new();
    while let Some(mut term) = pending.pop() {
        if pending.len() + done.len() + term.factors.len() > 2 * SIZE {
            return None;
        }
        match term.factors.iter().position(|&factor| factor == value) {
            Some(at) => {
                term.factors.remove(at);
                pending.extend(expansion.iter().map(|part| part.times(&term)));
            }
            None => done.push(term),
        }
    }
    Some(done)
}

/// Multiplies out the constants, and adds up like terms.
fn collect(module: &Module, mask: u64, terms: impl Iterator<Item = Term>) -> Vec<Term> {
    let mut sum: Vec<Term> = Vec::new();
    for mut term in terms {
        let constants = term.factors.iter().filter_map(|&factor| module.scalar_bits(factor));
        term.coefficient = constants.fold(term.coefficient, u64::wrapping_mul);
        term.factors.retain(|factor| module.scalar_bits(*factor).is_none());
        match sum.iter_mut().find(|other| other.factors == term.factors) {
            Some(like) => like.coefficient = like.coefficient.wrapping_add(term.coefficient),
            None => sum.push(term),
        }
    }
    sum.retain(|term| term.coefficient & mask != 0);
    sum
}
