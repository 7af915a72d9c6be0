//! The store of terms, and the budget of steps that all work on them draws from.

use std::hash::Hash;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::base::{Handle, Id, Table, handle};
use crate::eval::{Operation, Scalar, Shape};
use crate::meaning::FloatEnv;

/// The deepest term. Walks recurse, on a stack that is sized for this.
const MAX_DEPTH: u32 = 12_000;

handle! {
    /// A term is younger, and so greater, than its arguments.
    pub Term
}
handle! {
    /// An uninterpreted function, named by a label and some words.
    pub Symbol
}
handle! {
    /// The links from a pointer to a part of its pointee.
    pub Path
}
handle! {
    pub WholeRef
}

pub type Terms = SmallVec<[Term; 4]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sort {
    Bool,
    /// An integer or a float of this width.
    Bits(u32),
    /// A handle, a logical pointer, an array, a state of memory, a type.
    Opaque,
    Taint,
}

impl Sort {
    pub fn of(scalar: Scalar) -> Self {
        if scalar == Scalar::Bool { Self::Bool } else { Self::Bits(scalar.width()) }
    }

    pub fn width(self) -> u32 {
        match self {
            Self::Bool => 1,
            Self::Bits(width) => width,
            Self::Opaque | Self::Taint => 64,
        }
    }

    pub fn mask(self) -> u64 {
        u64::MAX >> (64 - self.width())
    }

    pub fn sign_bit(self) -> u64 {
        1 << (self.width() - 1)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    /// An opaque zero is a null pointer, or an array of zeros.
    Constant(u64),
    Undefined,
    Variable(u32),
    /// A condition, and the values for true and for false.
    Choice,
    /// A constant, and then a coefficient and a monomial for each addend.
    Sum,
    Product,
    Bitwise(Bitwise),
    Equal,
    Less {
        is_signed: bool,
    },
    /// Its argument, which is known to be at most this.
    Bounded(u64),
    Compute(Computation),
    /// One lane of an operation that mixes lanes, from all the lanes of its operands.
    Lane(WholeRef, u32),
    Apply(Symbol),
    /// One leaf of an opaque result.
    Part(u32),
    /// The address of a variable that only this invocation can reach.
    Local(Id),
    /// A root, and an index for each link that takes one.
    Address(Path),
    /// As an index in an address: all elements at once.
    Every,
    /// From a state of memory and an address.
    Load,
    /// The array of its arguments.
    Pack,
    /// From an array and an index.
    Element,
    /// The taint that its arguments are the origin of.
    Source(Flaw),
    Union,
    /// The taint of a condition or an index, as that of what it chooses.
    Decides,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Bitwise {
    And,
    Or,
    Xor,
}

/// An operation of [`crate::eval`] on one lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Computation {
    pub operation: Operation,
    pub result: Scalar,
    /// The type of the first operand.
    pub operand: Scalar,
    /// Whether it is `NoContraction`.
    pub is_precise: bool,
}

/// An operation of [`crate::eval`] that mixes lanes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Whole {
    pub operation: Operation,
    pub result: Shape,
    pub operands: SmallVec<[Shape; 3]>,
    pub is_precise: bool,
}

/// Why a value may be other than its term says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Flaw {
    Undefined,
    Poison,
    /// It may be cut to a lower precision.
    Cut,
    /// It may be computed at a lower precision.
    Relaxed,
    /// It is a constant here, of which a device may compute an approximation.
    Approximate,
}

/// One step from a composite to a part of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Link {
    /// Of a local variable.
    Field(u32),
    /// `owner` is the struct's type, where the root does not settle that.
    Member { layout: Term, owner: Option<Term> },
    /// A runtime array has no `len`.
    Index { layout: Term, len: Option<Term> },
    /// Into an array of resources, of which two may be the same.
    Descriptor { len: Option<Term> },
}

struct Node {
    operator: Operator,
    sort: Sort,
    args: Terms,
    depth: u32,
    /// A Bloom filter of the atomic conditions in it.
    atoms: u128,
    bounds: Bounds,
}

/// What holds of the bits of a term, read as an unsigned number.
#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    pub may_be_set: u64,
    pub max: u64,
}

/// Gives each value one handle.
pub(super) struct Interner<K, V> {
    values: Table<K, V>,
    handles: FxHashMap<V, K>,
}

impl<K: Handle, V: Clone + Eq + Hash> Interner<K, V> {
    fn new() -> Self {
        Self { values: Table::default(), handles: FxHashMap::default() }
    }

    pub fn intern(&mut self, value: V) -> K {
        *self.handles.entry(value).or_insert_with_key(|value| self.values.push(value.clone()))
    }

    pub fn get(&self, handle: K) -> &V {
        &self.values[handle]
    }
}

pub struct Graph {
    pub floats: FloatEnv,
    /// The offset or the stride, in bytes, that the layout of a [`Link`] states.
    pub distances: FxHashMap<Term, u64>,
    nodes: Table<Term, Node>,
    terms: FxHashMap<(Operator, Sort, Terms), Term>,
    symbols: Interner<Symbol, (&'static str, SmallVec<[u32; 6]>)>,
    pub(super) paths: Interner<Path, SmallVec<[Link; 4]>>,
    pub(super) wholes: Interner<WholeRef, Rc<Whole>>,
    pub(super) decisions: FxHashMap<[Term; 3], Term>,
    pub(super) simplified: FxHashMap<[Term; 2], Term>,
    pub(super) settled: FxHashMap<[Term; 2], Term>,
    variables: u32,
    steps_left: u64,
}

impl Graph {
    pub fn new(floats: FloatEnv, steps: u64) -> Self {
        let mut graph = Self {
            floats,
            distances: FxHashMap::default(),
            nodes: Table::default(),
            terms: FxHashMap::default(),
            symbols: Interner::new(),
            paths: Interner::new(),
            wholes: Interner::new(),
            decisions: FxHashMap::default(),
            simplified: FxHashMap::default(),
            settled: FxHashMap::default(),
            variables: 0,
            steps_left: steps,
        };
        for (sort, bits) in [(Sort::Bool, 0), (Sort::Bool, 1), (Sort::Taint, 0)] {
            graph.constant(sort, bits);
        }
        graph
    }

    pub fn spend(&mut self, steps: usize) {
        self.steps_left = self.steps_left.saturating_sub(steps as u64);
    }

    /// A new budget, for work that no proof rests on.
    pub fn allow(&mut self, steps: u64) {
        self.steps_left = steps;
    }

    pub fn steps_left(&self) -> u64 {
        self.steps_left
    }

    /// Once it is, constructors cut their work short and give wrong terms of the right sort. Nothing is proved then.
    pub fn is_spent(&self) -> bool {
        self.steps_left == 0
    }

    pub fn operator(&self, term: Term) -> Operator {
        self.nodes[term].operator
    }

    pub fn sort(&self, term: Term) -> Sort {
        self.nodes[term].sort
    }

    pub fn args(&self, term: Term) -> &[Term] {
        &self.nodes[term].args
    }

    /// The arguments of `term`, if it applies `operator` to `N` of them.
    pub fn matches<const N: usize>(&self, term: Term, operator: Operator) -> Option<[Term; N]> {
        if self.operator(term) == operator { self.args(term).try_into().ok() } else { None }
    }

    pub fn bits(&self, term: Term) -> Option<u64> {
        if let Operator::Constant(bits) = self.operator(term) { Some(bits) } else { None }
    }

    pub fn is_undefined(&self, term: Term) -> bool {
        self.operator(term) == Operator::Undefined
    }

    pub fn bounds(&self, term: Term) -> Bounds {
        self.nodes[term].bounds
    }

    pub fn whole(&self, whole: WholeRef) -> &Whole {
        self.wholes.get(whole)
    }

    /// A guess at how far two terms are from being forms of one value, for choosing which to compare first.
    pub fn unlikeness(&self, a: Term, b: Term) -> (bool, usize, u32) {
        let (a, b) = (&self.nodes[a], &self.nodes[b]);
        let differing = a.args.iter().filter(|arg| !b.args.contains(arg)).count();
        (a.operator != b.operator, differing, a.depth.abs_diff(b.depth))
    }

    /// False only if no atomic condition occurs in both.
    pub(super) fn may_share_atoms(&self, a: Term, b: Term) -> bool {
        self.nodes[a].atoms & self.nodes[b].atoms != 0
    }

    pub fn constant(&mut self, sort: Sort, bits: u64) -> Term {
        self.make(Operator::Constant(bits & sort.mask()), sort, &[])
    }

    pub fn undefined(&mut self, sort: Sort) -> Term {
        self.make(Operator::Undefined, sort, &[])
    }

    /// A variable that no term has yet.
    pub fn variable(&mut self, sort: Sort) -> Term {
        self.variables += 1;
        self.make(Operator::Variable(self.variables), sort, &[])
    }

    /// The uninterpreted function that `label` and `words` name, of `args`.
    pub fn apply(&mut self, label: &'static str, words: &[u32], sort: Sort, args: &[Term]) -> Term {
        let symbol = self.symbols.intern((label, words.into()));
        self.make(Operator::Apply(symbol), sort, args)
    }

    /// The words that name the function of `term`, if it applies one with this label.
    pub fn words_of(&self, term: Term, label: &str) -> Option<&[u32]> {
        let Operator::Apply(symbol) = self.operator(term) else { return None };
        Some(self.symbols.get(symbol)).filter(|symbol| symbol.0 == label).map(|symbol| &symbol.1[..])
    }

    pub fn is_application(&self, term: Term, label: &str) -> bool {
        self.words_of(term, label).is_some()
    }

    /// The term as it is written, with no rule applied.
    pub fn make(&mut self, operator: Operator, sort: Sort, args: &[Term]) -> Term {
        self.make_bounded(operator, sort, args, |_| Bounds { may_be_set: sort.mask(), max: sort.mask() })
    }

    pub(super) fn make_bounded(
        &mut self,
        operator: Operator,
        sort: Sort,
        args: &[Term],
        bounds: impl FnOnce(&Self) -> Bounds,
    ) -> Term {
        self.spend(1 + args.len() / 4);
        let key = (operator, sort, Terms::from_slice(args));
        if let Some(&term) = self.terms.get(&key) {
            return term;
        }
        let depth = 1 + args.iter().map(|&arg| self.nodes[arg].depth).max().unwrap_or(0);
        if depth > MAX_DEPTH {
            self.steps_left = 0;
        }
        let mut atoms = args.iter().fold(0, |atoms, &arg| atoms | self.nodes[arg].atoms);
        if sort == Sort::Bool && !matches!(operator, Operator::Constant(_) | Operator::Choice) {
            atoms |= 1 << ((self.nodes.len() as u32).wrapping_mul(0x9e37_79b9) >> 25);
        }
        let Bounds { may_be_set, max } = match operator {
            Operator::Constant(bits) => Bounds { may_be_set: bits, max: bits },
            _ => bounds(self),
        };
        let may_be_set = may_be_set & u64::MAX.checked_shr(max.leading_zeros()).unwrap_or(0) & sort.mask();
        if may_be_set == 0 && operator != Operator::Constant(0) {
            return self.constant(sort, 0);
        }
        let bounds = Bounds { may_be_set, max: max.min(may_be_set) };
        // Memory grows with the new terms, so they cost more than a look-up.
        self.spend(3);
        let term = self.nodes.push(Node { operator, sort, args: key.2.clone(), depth, atoms, bounds });
        self.terms.insert(key, term);
        term
    }
}

impl Term {
    pub fn of_bool(value: bool) -> Self {
        Self::new(value.into())
    }

    pub fn never() -> Self {
        Self::of_bool(false)
    }

    pub fn always() -> Self {
        Self::of_bool(true)
    }

    /// The taint of a value that is just what its term says.
    pub fn clean() -> Self {
        Self::new(2)
    }
}
