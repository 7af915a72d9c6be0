//! Rebuilding terms from other arguments, in normal form again.

use rustc_hash::FxHashMap;

use super::graph::{Flaw, Graph, Operator, Sort, Term, Terms};
use super::taint::Leaf;

impl Graph {
    /// What `term` computes, of `args` in place of its own.
    pub fn rebuild(&mut self, term: Term, args: &[Term]) -> Term {
        if args == self.args(term) {
            return term;
        }
        let sort = self.sort(term);
        match (self.operator(term), args) {
            (Operator::Choice, &[condition, yes, no]) => self.choice(condition, yes, no),
            (Operator::Sum, [constant, rest @ ..]) => {
                let number = |term| self.bits(term).unwrap_or(0);
                let addends: Vec<_> = rest.as_chunks().0.iter().map(|&[factor, of]| (of, number(factor))).collect();
                self.combine(sort, number(*constant), &addends)
            }
            (Operator::Product, [first, rest @ ..]) => rest.iter().fold(*first, |all, &next| self.multiply(all, next)),
            (Operator::Bitwise(kind), _) => self.bitwise(kind, args),
            (Operator::Equal, &[a, b]) => self.equal(a, b),
            (Operator::Less { is_signed }, &[a, b]) => self.less(is_signed, a, b),
            (Operator::Bounded(max), &[value]) => self.bounded(value, max),
            (Operator::Compute(how), _) => self.compute(how, args),
            (Operator::Lane(whole, at), _) => self.lane(whole, at, args),
            (Operator::Address(_), &[root, ..]) if root != self.root(root) => {
                let model = self.make(self.operator(term), sort, args);
                self.hops(model).into_iter().fold(root, |pointer, (link, index)| self.follow(pointer, link, index))
            }
            (Operator::Pack, _) => self.pack(args),
            (Operator::Element, &[array, index]) => self.element(array, index, sort),
            (Operator::Source(Flaw::Cut), &[value]) => self.cut(value),
            (Operator::Source(Flaw::Poison), &[has_value]) => self.poison_unless(has_value),
            (Operator::Union, &[a, b]) => self.union(a, b),
            (Operator::Decides, &[taint]) => self.decides(taint),
            (operator, _) => self.make(operator, sort, args),
        }
    }

    /// A term that equals `term` wherever `context` holds, without the choices that the context decides.
    pub fn settle(&mut self, term: Term, context: Term) -> Term {
        if !self.may_share_atoms(term, context) || self.is_spent() {
            return term;
        }
        if let Some(&known) = self.settled.get(&[term, context]) {
            return known;
        }
        self.spend(1);
        let result = if self.sort(term) == Sort::Bool {
            let simple = self.simplify(term, context);
            let rebuilt = self.settle_args(simple, context);
            self.simplify(rebuilt, context)
        } else if let Some([condition, yes, no]) = self.matches(term, Operator::Choice)
            && let condition = self.settle(condition, context)
            && let Some(outcome) = self.bits(condition)
        {
            self.settle(if outcome != 0 { yes } else { no }, context)
        } else {
            self.settle_args(term, context)
        };
        self.settled.insert([term, context], result);
        result
    }

    fn settle_args(&mut self, term: Term, context: Term) -> Term {
        let mut args = Terms::from_slice(self.args(term));
        args.iter_mut().for_each(|arg| *arg = self.settle(*arg, context));
        self.rebuild(term, &args)
    }

    pub fn settle_leaf(&mut self, leaf: Leaf, context: Term) -> Leaf {
        Leaf { term: self.settle(leaf.term, context), taint: self.settle(leaf.taint, context) }
    }
}

/// Replaces variables. A variable must be bound before any term that has it is translated.
#[derive(Default)]
pub struct Substitution {
    images: FxHashMap<Term, Term>,
    /// The keys of `images`, in the order of their insertion.
    trail: Vec<Term>,
    /// No older term has a bound variable.
    oldest: Option<Term>,
}

impl Substitution {
    pub fn bind(&mut self, variable: Term, image: Term) {
        self.oldest = Some(self.oldest.map_or(variable, |oldest| oldest.min(variable)));
        self.images.insert(variable, image);
        self.trail.push(variable);
    }

    pub fn mark(&self) -> usize {
        self.trail.len()
    }

    /// Forgets what has been bound and translated since `mark`.
    pub fn undo(&mut self, mark: usize) {
        self.trail.drain(mark..).for_each(|term| _ = self.images.remove(&term));
    }

    pub fn apply(&mut self, graph: &mut Graph, term: Term) -> Term {
        if self.oldest.is_none_or(|oldest| term < oldest) || graph.is_spent() {
            return term;
        }
        if let Some(&image) = self.images.get(&term) {
            return image;
        }
        graph.spend(1);
        let mut args = Terms::from_slice(graph.args(term));
        args.iter_mut().for_each(|arg| *arg = self.apply(graph, *arg));
        let image = graph.rebuild(term, &args);
        self.images.insert(term, image);
        self.trail.push(term);
        image
    }
}
