//! Scalar integer sums and products as polynomials, which wrap at their width.

use smallvec::{SmallVec, smallvec};

use crate::base::Id;
use crate::ir::Module;
use crate::spec::Op;

/// A coefficient times some values, which are in order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Term {
    pub coefficient: u64,
    pub factors: SmallVec<[Id; 3]>,
}

pub(super) type Terms = SmallVec<[Term; 2]>;

/// The most terms that a polynomial may have, and the most instructions that it is expanded by.
const SIZE: usize = 24;

impl Term {
    pub fn new(coefficient: u64, factors: &[Id]) -> Self {
        let mut factors = SmallVec::from_slice(factors);
        factors.sort_unstable();
        Self { coefficient, factors }
    }

    fn times(&self, other: &Self) -> Self {
        Self::new(self.coefficient.wrapping_mul(other.coefficient), &[&self.factors[..], &other.factors].concat())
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

/// `id` in terms of its operands, if it is a sum or a product that nothing else is said of.
#[inline]
pub(super) fn definition(module: &Module, id: Id) -> Option<Terms> {
    let op = module.op(id);
    if !is_polynomial(op) || module.is_decorated(id) {
        return None;
    }
    let mask = mask_of(module, id)?;
    if op == Op::Bitcast {
        let [x] = module.args(id).filter(|&[x]| mask_of(module, x) == Some(mask))?;
        return Some(smallvec![Term::new(1, &[x])]);
    }
    let [a, b] = module.args(id)?;
    Some(match op {
        Op::IAdd => smallvec![Term::new(1, &[a]), Term::new(1, &[b])],
        Op::ISub => smallvec![Term::new(1, &[a]), Term::new(MINUS_ONE, &[b])],
        Op::IMul => smallvec![Term::new(1, &[a, b])],
        _ => smallvec![Term::new(1 << module.scalar_bits(b).filter(|&n| n < mask.count_ones().into())?, &[a])],
    })
}

/// Whether `terms` always equal `id`, and depend on no value that `id` does not: such a one could be poison.
///
/// The difference is expanded from its latest instruction back, which `rank` tells, until nothing is left of it.
pub(super) fn is_equal(module: &Module, id: Id, terms: &[Term], rank: impl Fn(Id) -> Option<usize>) -> bool {
    let Some((mask, own)) = mask_of(module, id).zip(definition(module, id)) else { return false };
    let values = |terms: &[Term]| terms.iter().flat_map(|term| term.factors.clone()).collect::<Vec<Id>>();
    let (mut needed_by_id, mut needed_by_terms) = (values(&own), values(terms));
    let negated = terms.iter().map(|term| term.times(&Term::new(MINUS_ONE, &[])));
    let mut difference = collect(module, mask, own.into_iter().chain(negated));
    for _ in 0..SIZE {
        needed_by_terms.retain(|value| !needed_by_id.contains(value) && module.scalar_bits(*value).is_none());
        if difference.is_empty() && needed_by_terms.is_empty() {
            return true;
        }
        let open = values(&difference).into_iter().chain(needed_by_terms.iter().copied());
        let latest = open.filter_map(|value| Some((rank(value)?, value))).max();
        let Some((latest, expansion)) = latest.and_then(|(_, value)| Some((value, definition(module, value)?))) else {
            break;
        };
        if needed_by_id.contains(&latest) {
            needed_by_id.extend(values(&expansion));
        } else {
            needed_by_terms.retain(|&value| value != latest);
            needed_by_terms.extend(values(&expansion));
        }
        let Some(substituted) = substitute(difference, latest, &expansion) else { break };
        difference = collect(module, mask, substituted.into_iter());
    }
    false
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
