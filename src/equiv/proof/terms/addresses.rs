//! Addresses, and arrays as single terms.

use smallvec::{SmallVec, smallvec};

use super::graph::{Graph, Link, Operator, Sort, Term, Terms};

/// One link of an address, with its index if it takes one.
pub type Hop = (Link, Option<Term>);

impl Graph {
    /// The part of what `pointer` points to that `link` leads to.
    pub fn follow(&mut self, pointer: Term, link: Link, index: Option<Term>) -> Term {
        let (mut links, mut args) = match self.operator(pointer) {
            Operator::Address(path) => (self.paths.get(path).clone(), Terms::from_slice(self.args(pointer))),
            _ => (SmallVec::new(), smallvec![pointer]),
        };
        links.push(link);
        args.extend(index);
        let path = self.paths.intern(links);
        self.make(Operator::Address(path), self.sort(pointer), &args)
    }

    pub fn root(&self, pointer: Term) -> Term {
        if matches!(self.operator(pointer), Operator::Address(_)) { self.args(pointer)[0] } else { pointer }
    }

    /// The way from the root of `pointer` to it.
    pub fn hops(&self, pointer: Term) -> SmallVec<[Hop; 4]> {
        let Operator::Address(path) = self.operator(pointer) else { return SmallVec::new() };
        let mut indexes = self.args(pointer)[1..].iter().copied();
        let hop = |&link: &Link| match link {
            Link::Field(_) | Link::Member { .. } => (link, None),
            Link::Index { .. } | Link::Descriptor { .. } => (link, indexes.next()),
        };
        self.paths.get(path).iter().map(hop).collect()
    }

    /// Whether two addresses that are in bounds cannot overlap.
    pub fn are_disjoint(&mut self, a: Term, b: Term) -> bool {
        if self.root(a) != self.root(b) {
            return false;
        }
        for (one, other) in self.hops(a).into_iter().zip(self.hops(b)) {
            match (one, other) {
                _ if one == other => {}
                ((Link::Member { owner, .. }, _), (Link::Member { owner: its, .. }, _)) => return owner == its,
                ((link @ Link::Index { .. }, Some(i)), (its, Some(j))) if link == its => {
                    if self.are_distinct(i, j) {
                        return true;
                    }
                }
                _ => return false,
            }
        }
        false
    }

    pub fn every(&mut self) -> Term {
        self.make(Operator::Every, Sort::Opaque, &[])
    }

    /// The array of `elements`. One that was only taken apart, or loaded element by element, is whole again.
    pub fn pack(&mut self, elements: &[Term]) -> Term {
        if elements.iter().all(|&element| self.is_undefined(element)) {
            return self.undefined(Sort::Opaque);
        }
        if elements.iter().all(|&element| self.bits(element) == Some(0)) {
            return self.constant(Sort::Opaque, 0);
        }
        let is_of = |array, (at, &element): (u64, &Term)| {
            self.matches(element, Operator::Element).is_some_and(|[of, i]| of == array && self.bits(i) == Some(at))
        };
        if let Some([array, _]) = self.matches(elements[0], Operator::Element)
            && (0..).zip(elements).all(|entry| is_of(array, entry))
        {
            return array;
        }
        self.loaded_whole(elements).unwrap_or_else(|| self.make(Operator::Pack, Sort::Opaque, elements))
    }

    fn loaded_whole(&mut self, elements: &[Term]) -> Option<Term> {
        let [memory, first] = self.matches(elements[0], Operator::Load)?;
        let [_, second] = self.matches(*elements.get(1)?, Operator::Load)?;
        let (Operator::Address(_), mut args) = (self.operator(first), Terms::from_slice(self.args(first))) else {
            return None;
        };
        let varying = args.iter().zip(self.args(second)).position(|(a, b)| a != b).filter(|&at| at > 0)?;
        args[varying] = self.every();
        let all = self.make(self.operator(first), self.sort(first), &args);
        let array = self.make(Operator::Load, Sort::Opaque, &[memory, all]);
        let mut is_element = |(at, &element): (u64, &Term)| {
            let index = self.constant(Sort::Bits(32), at);
            self.element(array, index, self.sort(element)) == element
        };
        (0..).zip(elements).all(&mut is_element).then_some(array)
    }

    /// The element of `array` at an `index` that is in bounds.
    pub fn element(&mut self, array: Term, index: Term, sort: Sort) -> Term {
        let known = self.bits(index).and_then(|at| self.args(array).get(at as usize));
        match (self.operator(array), known) {
            (Operator::Undefined, _) => return self.undefined(sort),
            (Operator::Constant(0), _) => return self.constant(sort, 0),
            (Operator::Pack, Some(&element)) => return element,
            _ => {}
        }
        if let Some([memory, address]) = self.matches(array, Operator::Load)
            && let Some(at) = self.args(address).iter().position(|&arg| self.operator(arg) == Operator::Every)
        {
            let mut args = Terms::from_slice(self.args(address));
            args[at] = index;
            let address = self.make(self.operator(address), self.sort(address), &args);
            return self.make(Operator::Load, sort, &[memory, address]);
        }
        self.make(Operator::Element, sort, &[array, index])
    }
}
