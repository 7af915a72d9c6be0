//! Shows that two terms which are not the same term have the same value, under a condition.
//!
//! It goes down both at once: by cases at a choice, by congruence at an operation, and to the solver where integer
//! operations part. Each success comes with the condition that it needed, so that it is found only once.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::equiv::proof::sat;
use crate::equiv::proof::terms::{Computation, Graph, Operator, Sort, Term, Terms, Whole};
use crate::eval::Operation;
use crate::spec::{Glsl, Op};

/// Under how many conditions one pair is tried in vain.
const ATTEMPTS: usize = 3;
/// How many questions may wait for each other, which bounds the stack.
const MAX_OPEN: u32 = 6000;
/// How many pairs of atoms are tried for one question.
const ATOM_PAIRS: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Relation {
    Equal,
    /// Where the first is undefined, the second may be anything.
    Refined,
}

type Question = (Term, Term, Relation);

pub struct Matcher<'g> {
    pub graph: &'g mut Graph,
    /// Conditions that hold whenever A's behaviour is defined.
    facts: Vec<Term>,
    /// For a pair, a condition under which it is related.
    proved: FxHashMap<Question, Term>,
    failed: FxHashMap<Question, SmallVec<[Term; ATTEMPTS]>>,
    open: u32,
}

impl<'g> Matcher<'g> {
    pub fn new(graph: &'g mut Graph) -> Self {
        Self { graph, facts: Vec::new(), proved: FxHashMap::default(), failed: FxHashMap::default(), open: 0 }
    }

    pub fn fact_count(&self) -> usize {
        self.facts.len()
    }

    pub fn assume(&mut self, fact: Term) {
        self.facts.extend((fact != Term::always()).then_some(fact));
    }

    /// Forgets all but the first `count` facts, and what may rest on the others.
    pub fn retract(&mut self, count: usize) {
        if count < self.facts.len() {
            self.facts.truncate(count);
            self.proved = FxHashMap::default();
        }
    }

    pub fn relates(&mut self, a: Term, b: Term, context: Term, relation: Relation) -> bool {
        if a == b {
            return true;
        }
        self.forget_failures();
        let (a, b) = (self.graph.settle(a, context), self.graph.settle(b, context));
        self.compare(a, b, context, relation).is_some()
    }

    /// Whether `conclusion` holds wherever `premise` does.
    pub fn entails(&mut self, premise: Term, conclusion: Term) -> bool {
        if self.graph.implies(premise, conclusion) {
            return true;
        }
        self.forget_failures();
        let conclusion = self.graph.settle(conclusion, premise);
        let goal = self.graph.not(conclusion);
        self.refute(goal, premise, [premise, conclusion]).is_some()
    }

    fn forget_failures(&mut self) {
        if !self.failed.is_empty() {
            self.failed = FxHashMap::default();
        }
    }

    /// A consequence of `context` under which `a` and `b` are related.
    fn compare(&mut self, a: Term, b: Term, context: Term, relation: Relation) -> Option<Term> {
        if a == b || relation == Relation::Refined && self.graph.is_undefined(a) {
            return Some(Term::always());
        }
        self.graph.spend(4);
        if self.graph.sort(a) != self.graph.sort(b) || self.graph.is_spent() || self.open == MAX_OPEN {
            return None;
        }
        let question = (a, b, relation);
        let known = self.proved.get(&question).copied().unwrap_or(Term::never());
        if self.graph.implies(context, known) {
            return Some(known);
        }
        let failures = self.failed.entry(question).or_default();
        if failures.len() == ATTEMPTS || failures.contains(&context) {
            return None;
        }
        // It counts as failed while it is being tried, so that no question waits for itself.
        failures.push(context);
        self.open += 1;
        let need = if self.graph.sort(a) == Sort::Bool {
            self.same_condition(a, b, context, relation)
        } else if [a, b].iter().any(|&term| self.graph.operator(term) == Operator::Choice) {
            self.by_cases(a, b, context, relation)
        } else {
            self.by_congruence(a, b, context, relation).or_else(|| self.by_solver(a, b, context))
        };
        self.open -= 1;
        let need = need?;
        self.failed.entry(question).or_default().retain(|tried| *tried != context);
        let either = self.graph.or(known, need);
        self.proved.insert(question, either);
        Some(need)
    }

    fn same_condition(&mut self, a: Term, b: Term, context: Term, relation: Relation) -> Option<Term> {
        // A boolean that is undefined is an atom. Where the result hangs on it, A may give either value.
        let mut differ = self.graph.xor(a, b);
        if relation == Relation::Refined {
            let undefined = self.graph.undefined(Sort::Bool);
            let [if_true, if_false] = self.graph.given(a, undefined);
            let is_open = self.graph.xor(if_true, if_false);
            differ = self.graph.and_not(differ, is_open);
        }
        self.refute(differ, context, [a, b])
    }

    /// A consequence of `context` under which `goal` is false. The atoms of `sides` may turn out to be each other.
    fn refute(&mut self, goal: Term, context: Term, sides: [Term; 2]) -> Option<Term> {
        let (mut open, mut need) = (goal, Term::always());
        if self.graph.and(open, context) != Term::never() {
            let [left, right] = sides.map(|side| self.graph.atoms(side));
            let own = |of: &[Term], other: &[Term]| -> Vec<Term> {
                of.iter().copied().filter(|atom| other.binary_search(atom).is_err()).collect()
            };
            let (left, right) = (own(&left, &right), own(&right, &left));
            let pairs = right.iter().flat_map(|&b| left.iter().map(move |&a| (a, b)));
            let pairs: Vec<_> = pairs.filter(|&(a, b)| self.is_same_operation(a, b)).take(ATOM_PAIRS).collect();
            for (a, b) in pairs {
                if let Some((excluded, its_need)) = self.identify(a, b, open, context, sides[1]) {
                    (open, need) = (self.graph.and_not(open, excluded), self.graph.and(need, its_need));
                }
            }
        }
        let rest = match self.graph.and(open, context) == Term::never() {
            true => self.graph.not(open),
            false => {
                let simple = self.graph.simplify(open, context);
                let enough = sat::refute(self.graph, simple, context, &self.facts)?;
                if simple == open { enough } else { context }
            }
        };
        Some(self.graph.and(need, rest))
    }

    /// Shows that the atoms `a` and `b` agree wherever `goal` holds and `b` matters to `side`. Answers with the case
    /// that this excludes, and the condition that it needed.
    fn identify(&mut self, a: Term, b: Term, goal: Term, context: Term, side: Term) -> Option<(Term, Term)> {
        let [if_true, if_false] = self.graph.given(side, b);
        let (matters, differ) = (self.graph.xor(if_true, if_false), self.graph.xor(a, b));
        let case = [matters, differ].into_iter().fold(goal, |case, part| self.graph.and(case, part));
        let within = self.graph.and(case, context);
        if within == Term::never() {
            return None;
        }
        let need = self.by_congruence(a, b, within, Relation::Equal)?;
        let outside = self.graph.not(case);
        let everywhere = if need == Term::always() { differ } else { case };
        Some((everywhere, self.graph.or(need, outside)))
    }

    fn by_cases(&mut self, a: Term, b: Term, context: Term, relation: Relation) -> Option<Term> {
        let [of_a, of_b] = [a, b].map(|term| self.graph.matches::<3>(term, Operator::Choice));
        let [condition, ..] = of_a.or(of_b)?;
        let (mut b, mut need) = (b, Term::always());
        if let Some([other, yes, no]) = of_b.filter(|its| its[0] != condition)
            && let Some(its_need) = self.compare(condition, other, context, Relation::Equal)
        {
            let opposite = self.graph.not(other);
            let (yes, no) = (self.graph.settle(yes, other), self.graph.settle(no, opposite));
            (b, need) = (self.graph.choice(condition, yes, no), its_need);
        }
        for [case, other_case] in
            [[condition, self.graph.not(condition)]].into_iter().flat_map(|[x, y]| [[x, y], [y, x]])
        {
            let within = self.graph.and(context, case);
            if within == Term::never() {
                need = self.graph.and(need, other_case);
                continue;
            }
            let (a, b) = (self.graph.settle(a, case), self.graph.settle(b, case));
            let its_need = match self.compare(a, b, within, relation) {
                Some(its_need) => self.graph.or(its_need, other_case),
                None => self.refute(case, context, [context, case])?,
            };
            need = self.graph.and(need, its_need);
        }
        Some(need)
    }

    /// Whether `b` applies the operator of `a`, with no more freedom to contract.
    fn is_same_operation(&self, a: Term, b: Term) -> bool {
        let graph = &*self.graph;
        match (graph.operator(a), graph.operator(b)) {
            (Operator::Sum, Operator::Sum) => true,
            _ if graph.args(a).len() != graph.args(b).len() => false,
            (Operator::Compute(x), Operator::Compute(y)) => x == y || y == Computation { is_precise: true, ..x },
            (Operator::Lane(x, at), Operator::Lane(y, its)) if at == its && x != y => {
                *graph.whole(y) == Whole { is_precise: true, ..graph.whole(x).clone() }
            }
            (x, y) => x == y,
        }
    }

    fn by_congruence(&mut self, a: Term, b: Term, context: Term, relation: Relation) -> Option<Term> {
        if !self.is_same_operation(a, b) {
            return None;
        }
        let [left, right] = [a, b].map(|term| Terms::from_slice(self.graph.args(term)));
        let operation = if let Operator::Compute(how) = self.graph.operator(a) { Some(how.operation) } else { None };
        let mut need = Term::always();
        match (self.graph.operator(a), operation) {
            (Operator::Sum, _) => {
                let [left, right] = [a, b].map(|sum| self.graph.polynomial(sum));
                if left.constant != right.constant {
                    return None;
                }
                return self.in_any_order(&left.addends, &right.addends, context, relation);
            }
            (Operator::Product | Operator::Bitwise(_), _)
            | (_, Some(Operation::Core(Op::FAdd | Op::FMul | Op::FOrdEqual | Op::FOrdNotEqual)))
            | (_, Some(Operation::Glsl(Glsl::UMin | Glsl::UMax | Glsl::SMin | Glsl::SMax))) => {
                let [left, right] = [left, right].map(|args| args.iter().map(|&arg| (arg, 1)).collect::<Vec<_>>());
                return self.in_any_order(&left, &right, context, relation);
            }
            (_, Some(Operation::Core(Op::Dot))) => {
                for (left, right) in left.chunks(2).zip(right.chunks(2)) {
                    let [left, right] = [left, right].map(|pair| [pair[0], pair[1]]);
                    let its_need = self.same_product(left, right, context, relation)?;
                    need = self.graph.and(need, its_need);
                }
            }
            _ => {
                for (a, b) in left.into_iter().zip(right) {
                    let its_need = self.compare(a, b, context, relation)?;
                    need = self.graph.and(need, its_need);
                }
            }
        }
        Some(need)
    }

    /// Two factors of a dot product, of which only the first may be negated.
    fn same_product(&mut self, left: [Term; 2], right: [Term; 2], context: Term, relation: Relation) -> Option<Term> {
        let [x, y] = [left, right].map(|pair| self.graph.unsigned(pair[0]));
        let [x, y] = if (x == left[0]) == (y == right[0]) { [x, y] } else { [left[0], right[0]] };
        self.in_any_order(&[(x, 1), (left[1], 1)], &[(y, 1), (right[1], 1)], context, relation)
    }

    /// Pairs up operands that have the same weight.
    fn in_any_order(
        &mut self,
        left: &[(Term, u64)],
        right: &[(Term, u64)],
        context: Term,
        relation: Relation,
    ) -> Option<Term> {
        if left.len() != right.len() {
            return None;
        }
        let (mut left, mut right, mut need) = (left.to_vec(), right.to_vec(), Term::always());
        left.retain(|operand| right.iter().position(|its| its == operand).map(|at| right.remove(at)).is_none());
        // What is undefined goes with anything, so it chooses last.
        left.sort_by_key(|&(a, _)| self.graph.is_undefined(a));
        for (a, weight) in left {
            right.sort_by_key(|&(b, _)| self.graph.operator(b) != self.graph.operator(a));
            let alike = right.iter().enumerate().filter(|(_, its)| its.1 == weight);
            let (at, its_need) =
                alike.into_iter().find_map(|(at, &(b, _))| Some((at, self.compare(a, b, context, relation)?)))?;
            right.remove(at);
            need = self.graph.and(need, its_need);
        }
        Some(need)
    }

    fn by_solver(&mut self, a: Term, b: Term, context: Term) -> Option<Term> {
        let graph = &mut *self.graph;
        let is_arithmetic = |term| sat::can_reason_about(graph, term);
        let is_float = |term| matches!(graph.operator(term), Operator::Compute(how) if how.is_on_floats());
        let is_promising =
            [(a, b), (b, a)].iter().any(|&(x, y)| is_arithmetic(x) && !(graph.bits(x).is_some() && is_float(y)));
        if !matches!(graph.sort(a), Sort::Bits(_)) || !is_promising {
            return None;
        }
        let equal = graph.equal(a, b);
        let differ = graph.not(equal);
        if differ == Term::always() { None } else { self.refute(differ, context, [Term::never(); 2]) }
    }
}
