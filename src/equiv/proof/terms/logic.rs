//! Conditions, as ordered binary decision diagrams over atoms, and choices between values.
//!
//! An atom is any boolean term but a constant or a choice. Younger atoms are tested first, so that a path's condition
//! grows by one node at each branch.

use rustc_hash::FxHashSet;

use super::graph::{Bounds, Graph, Operator, Sort, Term};

impl Graph {
    pub fn not(&mut self, a: Term) -> Term {
        self.decide(a, Term::never(), Term::always())
    }

    pub fn and(&mut self, a: Term, b: Term) -> Term {
        self.decide(a.max(b), a.min(b), Term::never())
    }

    pub fn and_not(&mut self, a: Term, b: Term) -> Term {
        self.decide(b, Term::never(), a)
    }

    pub fn or(&mut self, a: Term, b: Term) -> Term {
        self.decide(a.max(b), Term::always(), a.min(b))
    }

    pub fn xor(&mut self, a: Term, b: Term) -> Term {
        let not_b = self.not(b);
        self.decide(a, not_b, b)
    }

    /// Whether `b` follows from `a` whatever the atoms mean.
    pub fn implies(&mut self, a: Term, b: Term) -> bool {
        self.and_not(a, b) == Term::never()
    }

    fn first_atom(&self, condition: Term) -> Option<Term> {
        match self.operator(condition) {
            Operator::Constant(_) => None,
            Operator::Choice => Some(self.args(condition)[0]),
            _ => Some(condition),
        }
    }

    /// What `condition` is if `atom` is true, and if it is false. It tests no younger atom.
    fn cofactors(&self, condition: Term, atom: Term) -> [Term; 2] {
        match self.matches(condition, Operator::Choice) {
            Some([first, yes, no]) if first == atom => [yes, no],
            _ if condition == atom => [Term::always(), Term::never()],
            _ => [condition; 2],
        }
    }

    fn node(&mut self, atom: Term, yes: Term, no: Term) -> Term {
        match [yes, no] {
            _ if yes == no => yes,
            arms if arms == [Term::always(), Term::never()] => atom,
            _ => self.make(Operator::Choice, Sort::Bool, &[atom, yes, no]),
        }
    }

    fn decide(&mut self, condition: Term, yes: Term, no: Term) -> Term {
        let Some(first) = self.first_atom(condition) else { return if condition == Term::always() { yes } else { no } };
        if yes == no || self.is_spent() {
            return yes;
        }
        if [yes, no] == [Term::always(), Term::never()] {
            return condition;
        }
        if let Some(&known) = self.decisions.get(&[condition, yes, no]) {
            return known;
        }
        self.spend(1);
        let atom = [yes, no].into_iter().filter_map(|arm| self.first_atom(arm)).fold(first, Term::max);
        let [c, y, n] = [condition, yes, no].map(|term| self.cofactors(term, atom));
        let [if_true, if_false] = [0, 1].map(|side| self.decide(c[side], y[side], n[side]));
        let result = self.node(atom, if_true, if_false);
        self.decisions.insert([condition, yes, no], result);
        result
    }

    /// A condition that agrees with `condition` wherever `care` holds, and is usually smaller: Coudert and Madre's
    /// "restrict".
    pub fn simplify(&mut self, condition: Term, care: Term) -> Term {
        let (Some(first), Some(first_of_care)) = (self.first_atom(condition), self.first_atom(care)) else {
            return condition;
        };
        if !self.may_share_atoms(condition, care) || self.is_spent() {
            return condition;
        }
        if let Some(&known) = self.simplified.get(&[condition, care]) {
            return known;
        }
        self.spend(1);
        let atom = first.max(first_of_care);
        let ([yes, no], [care_yes, care_no]) = (self.cofactors(condition, atom), self.cofactors(care, atom));
        let result = if care_no == Term::never() {
            self.simplify(yes, care_yes)
        } else if care_yes == Term::never() {
            self.simplify(no, care_no)
        } else if atom != first {
            let either = self.or(care_yes, care_no);
            self.simplify(condition, either)
        } else {
            let (yes, no) = (self.simplify(yes, care_yes), self.simplify(no, care_no));
            self.node(atom, yes, no)
        };
        self.simplified.insert([condition, care], result);
        result
    }

    /// What `condition` is if `atom` is true, and if it is false.
    pub fn given(&mut self, condition: Term, atom: Term) -> [Term; 2] {
        let opposite = self.not(atom);
        [atom, opposite].map(|literal| self.simplify(condition, literal))
    }

    /// The strongest consequence of `condition` that does not test `atom`.
    pub fn forget(&mut self, condition: Term, atom: Term) -> Term {
        let [yes, no] = self.given(condition, atom);
        self.or(yes, no)
    }

    /// The atoms that `condition` tests, the oldest first.
    pub fn atoms(&mut self, condition: Term) -> Vec<Term> {
        let (mut atoms, mut seen, mut pending) = (Vec::new(), FxHashSet::default(), vec![condition]);
        while let Some(next) = pending.pop() {
            if seen.insert(next)
                && let Some(atom) = self.first_atom(next)
            {
                atoms.push(atom);
                pending.extend(self.cofactors(next, atom));
            }
        }
        self.spend(seen.len());
        atoms.sort_unstable();
        atoms.dedup();
        atoms
    }

    /// Whether `condition` holds when every atom is false. Of a condition and its negation, just one does.
    fn holds_by_default(&self, mut condition: Term) -> bool {
        while let Some(atom) = self.first_atom(condition) {
            condition = self.cofactors(condition, atom)[1];
        }
        condition == Term::always()
    }

    pub fn choice(&mut self, condition: Term, yes: Term, no: Term) -> Term {
        let sort = self.sort(yes);
        if sort == Sort::Bool || self.bits(condition).is_some() || yes == no || self.is_spent() {
            return self.decide(condition, yes, no);
        }
        if self.holds_by_default(condition) {
            let opposite = self.not(condition);
            return self.choice(opposite, no, yes);
        }
        if let Some(address) = self.choose_indexes(condition, yes, no) {
            return address;
        }
        if let Some([inner, a, b]) = self.matches(yes, Operator::Choice) {
            if inner == condition {
                return self.choice(condition, a, no);
            } else if b == no {
                let both = self.and(condition, inner);
                return self.choice(both, a, no);
            } else if a == no {
                let only_outer = self.and_not(condition, inner);
                return self.choice(only_outer, b, no);
            }
        }
        if let Some([inner, a, b]) = self.matches(no, Operator::Choice) {
            if inner == condition {
                return self.choice(condition, yes, b);
            } else if a == yes {
                let either = self.or(condition, inner);
                return self.choice(either, yes, b);
            } else if b == yes {
                let only_inner = self.and_not(inner, condition);
                return self.choice(only_inner, a, yes);
            }
        }
        self.make_bounded(Operator::Choice, sort, &[condition, yes, no], |graph| {
            let (yes, no) = (graph.bounds(yes), graph.bounds(no));
            Bounds { may_be_set: yes.may_be_set | no.may_be_set, max: yes.max.max(no.max) }
        })
    }

    /// A choice between two addresses that differ only in their indexes is one address, whose root is still known.
    fn choose_indexes(&mut self, condition: Term, yes: Term, no: Term) -> Option<Term> {
        let operator @ Operator::Address(_) = self.operator(yes) else { return None };
        let pairs: Vec<(Term, Term)> = self.args(yes).iter().copied().zip(self.args(no).iter().copied()).collect();
        if self.operator(no) != operator
            || pairs[0].0 != pairs[0].1
            || pairs.iter().any(|&(a, b)| self.sort(a) != self.sort(b))
        {
            return None;
        }
        let args: Vec<Term> = pairs.into_iter().map(|(a, b)| self.choice(condition, a, b)).collect();
        Some(self.make(operator, self.sort(yes), &args))
    }

    /// `test` of `term`, if that is a constant or a small choice between constants.
    pub(super) fn test_constants(&mut self, term: Term, test: &impl Fn(&mut Self, Term) -> Term) -> Option<Term> {
        const DEPTH: u32 = 6;
        self.chooses_constants(term, DEPTH).then(|| self.map_arms(term, test))
    }

    fn chooses_constants(&self, term: Term, depth: u32) -> bool {
        match self.matches(term, Operator::Choice) {
            Some([_, yes, no]) => depth > 0 && [yes, no].iter().all(|&arm| self.chooses_constants(arm, depth - 1)),
            None => self.bits(term).is_some() || self.is_undefined(term),
        }
    }

    fn map_arms(&mut self, term: Term, map: &impl Fn(&mut Self, Term) -> Term) -> Term {
        let Some([condition, yes, no]) = self.matches(term, Operator::Choice) else { return map(self, term) };
        let [yes, no] = [yes, no].map(|arm| self.map_arms(arm, map));
        self.choice(condition, yes, no)
    }
}
