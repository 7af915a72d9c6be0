//! Whether two modules have the same data graphs.
//!
//! What a graph computes is not modelled. So graphs are the same only if they are the same term: the same
//! instructions in the same order, on globals with the same definitions and decorations.

use rustc_hash::FxHashMap;

use crate::base::{Id, Table};
use crate::ir::Module;
use crate::listing::Operand;
use crate::spec::{Decoration, Op, Section};

/// The graphs of one module, to which those of others can be held.
#[derive(Debug)]
pub struct Graphs {
    terms: Terms,
    /// `None` if one of them depends on something that has no term.
    entry_points: Option<Vec<Term>>,
}

impl Graphs {
    pub fn of(module: &Module) -> Self {
        let mut terms = Terms::default();
        Self { entry_points: terms.entry_points(module), terms }
    }

    pub fn is_empty(&self) -> bool {
        self.entry_points.as_ref().is_some_and(Vec::is_empty)
    }

    /// `false` does not show that they compute different things.
    pub fn are_those_of(&self, module: &Module) -> bool {
        self.entry_points.is_some() && self.terms.clone().entry_points(module) == self.entry_points
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Term(usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Part {
    Op(Op),
    Decoration(Option<u32>, Decoration),
    /// Tells equal instructions of one graph apart.
    Position(usize),
    Word(u32),
    Term(Term),
}

/// A number for each different term.
#[derive(Clone, Debug, Default)]
struct Terms(FxHashMap<Vec<Part>, Term>);

/// The term of each id so far. One that mentions a later id, through a forward pointer, has none.
type Known = Table<Id, Option<Term>>;

impl Terms {
    fn entry_points(&mut self, module: &Module) -> Option<Vec<Term>> {
        if module.graphs.is_empty() {
            return Some(Vec::new());
        }
        let mut known = self.declarations(module);
        let is_semantic = |&id: &Id| !module.is_non_semantic(id);
        let (entry_points, code): (Vec<Id>, Vec<Id>) =
            module.graphs.iter().copied().filter(is_semantic).partition(|&id| module.op(id) == Op::GraphEntryPointARM);
        for graph in code.split_inclusive(|&id| module.op(id) == Op::GraphEndARM) {
            let mut body = Vec::new();
            for (position, &id) in graph.iter().enumerate() {
                let term = self.instruction(module, &known, id)?;
                known[id] = Some(self.intern(vec![Part::Position(position), Part::Term(term)]));
                body.push(Part::Term(term));
            }
            known[*graph.first()?] = Some(self.intern(body));
        }
        let terms: Option<Vec<_>> = entry_points.into_iter().map(|id| self.instruction(module, &known, id)).collect();
        terms.map(sorted)
    }

    fn declarations(&mut self, module: &Module) -> Known {
        let mut known = Table::filled(module.id_count(), None);
        let mut previous = None;
        for &id in [Section::Imports, Section::Sources, Section::Globals].iter().flat_map(|&at| module.section(at)) {
            known[id] = self.instruction(module, &known, id);
            // An instruction without a result may continue the one before it, whose term would then be a part only.
            let op = module.op(id);
            let may_continue = op.section() == Section::Globals && !op.has_result() && op != Op::TypeForwardPointer;
            if let Some(continued) = previous.replace(id).filter(|_| may_continue) {
                known[continued] = None;
            }
        }
        known
    }

    fn instruction(&mut self, module: &Module, known: &Known, id: Id) -> Option<Term> {
        let mut decorations = Vec::new();
        for found in module.decorations(id) {
            let parts = parts(Part::Decoration(found.member, found.kind), found.operands.iter().copied(), known)?;
            decorations.push(self.intern(parts));
        }
        let operands = module.result_type(id).map(Operand::Id).into_iter().chain(module.operands(id).iter().copied());
        let plain = self.intern(parts(Part::Op(module.op(id)), operands, known)?);
        Some(self.intern([plain].into_iter().chain(sorted(decorations)).map(Part::Term).collect()))
    }

    fn intern(&mut self, parts: Vec<Part>) -> Term {
        let next = Term(self.0.len());
        *self.0.entry(parts).or_insert(next)
    }
}

fn parts(head: Part, operands: impl Iterator<Item = Operand>, known: &Known) -> Option<Vec<Part>> {
    let part = |operand| match operand {
        Operand::Id(id) => known[id].map(Part::Term),
        Operand::Word(word) => Some(Part::Word(word)),
    };
    [Some(head)].into_iter().chain(operands.map(part)).collect()
}

fn sorted(mut terms: Vec<Term>) -> Vec<Term> {
    terms.sort_unstable();
    terms
}
