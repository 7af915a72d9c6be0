//! Terms as circuits.

use std::collections::BTreeMap;

use batsat::Lit;
use rustc_hash::{FxHashMap, FxHashSet};

use super::circuit::{Circuit, Word};
use crate::equiv::proof::terms::{Bitwise, Computation, Graph, Operator, Sort, Term};
use crate::eval::{Operation, Scalar};
use crate::spec::{Glsl, Op};

/// What building a gate costs, and how many of the solver's propagations cost one step.
const STEPS_PER_GATE: usize = 3;
const PROPAGATIONS_PER_STEP: u64 = 2;

pub fn is_interpreted(graph: &Graph, term: Term, is_nonlinear: bool) -> bool {
    use {Glsl::*, Op::*};
    match graph.operator(term) {
        Operator::Choice => matches!(graph.sort(term), Sort::Bool | Sort::Bits(_)),
        Operator::Sum | Operator::Bitwise(_) | Operator::Equal | Operator::Less { .. } | Operator::Bounded(_) => true,
        Operator::Product => is_nonlinear,
        Operator::Compute(Computation { operation, operand: Scalar::Int { .. }, .. }) => match operation {
            Operation::Core(UDiv | UMod) => is_nonlinear,
            Operation::Core(ShiftLeftLogical | ShiftRightLogical | ShiftRightArithmetic | UConvert | SConvert) => true,
            Operation::Glsl(UMin | UMax | SMin | SMax | SAbs) => true,
            _ => false,
        },
        _ => false,
    }
}

pub struct Encoding<'a> {
    graph: &'a mut Graph,
    /// The terms that are more than free bits.
    open: &'a FxHashSet<Term>,
    circuit: Circuit,
    words: FxHashMap<Term, Word>,
    /// In a search for inputs: the bits that one may have. Every operation must have a value then, and "cannot hold"
    /// proves nothing.
    pub search: Option<u64>,
}

impl<'a> Encoding<'a> {
    pub fn new(graph: &'a mut Graph, open: &'a FxHashSet<Term>) -> Self {
        Self { graph, open, circuit: Circuit::new(), words: FxHashMap::default(), search: None }
    }

    /// Whether the conditions can hold all at once, unless that takes more than so many conflicts to tell.
    pub fn can_hold(&mut self, conditions: &[Term], conflicts: u32) -> Option<bool> {
        for &condition in conditions {
            let word = self.word(condition);
            self.circuit.assert(word[0]);
        }
        let outcome = self.circuit.is_satisfiable(conflicts);
        let solving = (self.circuit.propagations() / PROPAGATIONS_PER_STEP) as usize;
        self.graph.spend(64 + self.circuit.gate_count() * STEPS_PER_GATE + solving);
        outcome
    }

    /// The value of each term, once the conditions have been found to hold.
    pub fn model(&self) -> BTreeMap<Term, u64> {
        self.words.iter().map(|(&term, word)| (term, self.circuit.value(word))).collect()
    }

    pub fn word(&mut self, term: Term) -> Word {
        if let Some(known) = self.words.get(&term) {
            return known.clone();
        }
        let (operator, sort) = (self.graph.operator(term), self.graph.sort(term));
        let is_affordable = (self.circuit.gate_count() * STEPS_PER_GATE) < self.graph.steps_left() as usize;
        let is_open = self.open.contains(&term) || (operator, sort) == (Operator::Choice, Sort::Bool);
        let word = match operator {
            Operator::Constant(bits) => self.circuit.constant(bits, sort.width() as usize),
            _ if is_open && is_affordable => self.operation(term),
            _ => self.free(term),
        };
        self.words.insert(term, word.clone());
        word
    }

    /// Any bits within the bounds of `term`.
    fn free(&mut self, term: Term) -> Word {
        let mut bounds = self.graph.bounds(term);
        if matches!(self.graph.operator(term), Operator::Load | Operator::Apply(_)) {
            bounds.may_be_set &= self.search.unwrap_or(u64::MAX);
        }
        let bit = |at| if bounds.may_be_set >> at & 1 != 0 { self.circuit.free_bit() } else { self.circuit.bit(false) };
        let word: Word = (0..self.graph.sort(term).width()).map(bit).collect();
        if bounds.max < bounds.may_be_set {
            self.limit(&word, bounds.max);
        }
        word
    }

    fn limit(&mut self, word: &[Lit], max: u64) {
        let exceeds = self.circuit.less(false, &self.circuit.constant(max, word.len()), word);
        self.circuit.assert(!exceeds);
    }

    fn operation(&mut self, term: Term) -> Word {
        let width = self.graph.sort(term).width() as usize;
        if self.graph.operator(term) == Operator::Sum {
            let [added, subtracted] = self.sum(term);
            return self.circuit.subtract(&added, &subtracted);
        }
        // Two sums side by side are far easier to compare than their difference is with zero.
        if let Some([left, right]) = self.graph.matches(term, Operator::Equal)
            && self.graph.operator(left) == Operator::Sum
            && self.open.contains(&left)
        {
            let ([added, subtracted], right) = (self.sum(left), self.word(right));
            let right = self.circuit.add(&subtracted, &right);
            return vec![self.circuit.equal(&added, &right)];
        }
        let args: Vec<Word> = self.graph.args(term).to_vec().into_iter().map(|arg| self.word(arg)).collect();
        let circuit = &mut self.circuit;
        match (self.graph.operator(term), &args[..]) {
            (Operator::Choice, [condition, yes, no]) => circuit.choose(condition[0], yes, no),
            (Operator::Equal, [a, b]) => vec![circuit.equal(a, b)],
            (Operator::Less { is_signed }, [a, b]) => vec![circuit.less(is_signed, a, b)],
            (Operator::Product, [first, rest @ ..]) => {
                rest.iter().fold(first.clone(), |all, next| circuit.multiply(&all, next))
            }
            (Operator::Bitwise(kind), [first, rest @ ..]) => {
                let gate = match kind {
                    Bitwise::And => Circuit::and,
                    Bitwise::Or => Circuit::or,
                    Bitwise::Xor => Circuit::xor,
                };
                (0..width).map(|at| rest.iter().fold(first[at], |all, next| gate(circuit, all, next[at]))).collect()
            }
            (Operator::Bounded(max), [value]) => {
                self.limit(value, max);
                value.clone()
            }
            (Operator::Compute(how), _) => self.computation(term, how.operation, &args),
            _ => self.free(term),
        }
    }

    /// What a sum adds, and what it subtracts.
    fn sum(&mut self, term: Term) -> [Word; 2] {
        let (polynomial, sort) = (self.graph.polynomial(term), self.graph.sort(term));
        let width = sort.width() as usize;
        let mut sums = [polynomial.constant, 0].map(|bits| self.circuit.constant(bits, width));
        for (monomial, factor) in polynomial.addends {
            let (word, opposite) = (self.word(monomial), factor.wrapping_neg() & sort.mask());
            let subtracts = opposite.count_ones() < factor.count_ones();
            let factor = self.circuit.constant(if subtracts { opposite } else { factor }, width);
            let (addend, sum) = (self.circuit.multiply(&word, &factor), &mut sums[usize::from(subtracts)]);
            *sum = self.circuit.add(sum, &addend);
        }
        sums
    }

    fn computation(&mut self, term: Term, operation: Operation, args: &[Word]) -> Word {
        use {Glsl::*, Op::*};
        let (circuit, width) = (&mut self.circuit, self.graph.sort(term).width() as usize);
        let (zero, sign) = (circuit.bit(false), args[0][args[0].len() - 1]);
        let (value, has_value) = match (operation, args) {
            (Operation::Core(op @ (UConvert | SConvert)), [a]) => {
                let fill = std::iter::repeat(if op == SConvert { sign } else { zero });
                return a.iter().copied().chain(fill).take(width).collect();
            }
            (Operation::Glsl(function @ (UMin | UMax | SMin | SMax)), [a, b]) => {
                let is_less = circuit.less(matches!(function, SMin | SMax), a, b);
                return circuit.choose(if matches!(function, UMin | SMin) { is_less } else { !is_less }, a, b);
            }
            (Operation::Glsl(SAbs), [a]) => {
                let negated = circuit.subtract(&circuit.constant(0, width), a);
                return circuit.choose(sign, &negated, a);
            }
            (Operation::Core(op @ (UDiv | UMod)), [a, b]) => {
                let [quotient, remainder] = circuit.divide(a, b);
                (if op == UDiv { quotient } else { remainder }, !circuit.equal(b, &circuit.constant(0, width)))
            }
            (Operation::Core(op @ (ShiftLeftLogical | ShiftRightLogical | ShiftRightArithmetic)), [a, amount]) => {
                let towards_low =
                    |word: Word| if op == ShiftLeftLogical { word.into_iter().rev().collect() } else { word };
                let fill = if op == ShiftRightArithmetic { sign } else { zero };
                let shifted = towards_low(circuit.shift_down(towards_low(a.clone()), amount, fill));
                let wide: Word = amount.iter().copied().chain(std::iter::repeat(zero)).take(64).collect();
                (shifted, circuit.less(false, &wide, &circuit.constant(width as u64, 64)))
            }
            _ => return self.free(term),
        };
        if self.search.is_some() {
            self.circuit.assert(has_value);
        }
        let any = self.free(term);
        self.circuit.choose(has_value, &value, &any)
    }
}
