//! The state of an evaluation.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::places::{AliasClass, Places};
use crate::base::Id;
use crate::equiv::given::Given;
use crate::equiv::proof::gap::Cause;
use crate::equiv::proof::subject::{Outline, Subject};
use crate::equiv::proof::terms::{Graph, Leaf, Sort, Term, Value};
use crate::equiv::proof::trace::{Event, EventKind, Hazard, Precisions, Step, StepKind};
use crate::ir::{BlockRef, Module};
use crate::listing::Operand;
use crate::meaning::layout::Member;
use crate::spec::Op;

pub type Result<T> = std::result::Result<T, Cause>;

pub const ILL_TYPED: Cause = Cause::Unsupported("operands of the wrong type");

/// How deep calls, loops and declarations may nest, all together.
const MAX_NESTING: u32 = 1024;

/// What differs from path to path, apart from SSA values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Cell {
    Memory(AliasClass),
    /// It is undefined while it is missing.
    Variable(Id),
    /// A value that is used after its loop.
    Escaping(Id),
    /// What a phi takes from this edge.
    Phi(Id),
    Returned,
}

pub type Cells = BTreeMap<Cell, Value>;

/// One way from a block to what follows it.
#[derive(Clone)]
pub struct Edge {
    pub guard: Term,
    pub cells: Cells,
}

/// Which loops with a known bound are evaluated trip by trip. Others are summarized.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unrolling {
    Marked,
    All,
    None,
}

/// An instruction, or the operation of a specialization constant.
#[derive(Clone, Copy)]
pub struct Inst<'m> {
    pub id: Id,
    pub op: Op,
    pub operands: &'m [Operand],
}

/// The leaves of a type.
pub struct Layout {
    pub sorts: Vec<Sort>,
    pub form: Form,
}

pub enum Form {
    Leaf,
    /// The leaves of each element in turn.
    Elements {
        element: Id,
        count: usize,
    },
    /// One array for each leaf of the element.
    Packed {
        element: Id,
    },
    /// Each member's type, and its first leaf.
    Members(Vec<(Id, usize)>),
}

/// How a state of memory or an array came about.
#[derive(Clone, Copy)]
pub struct Write {
    pub before: Term,
    pub at: Term,
    pub value: Leaf,
}

/// A part of a buffer whose words are given.
#[derive(Clone, Copy)]
pub struct GivenPart<'a> {
    pub words: &'a [u32],
    pub offset: u64,
    pub member: Member,
    /// From one element to the next, for a column of a matrix.
    pub step: Option<u64>,
}

impl GivenPart<'_> {
    /// The number that lies here, if all its bytes are given.
    pub fn bits(self, width: u32) -> Option<u64> {
        let byte = |at: u64| Some(self.words.get(usize::try_from(at / 4).ok()?)?.to_le_bytes()[at as usize % 4]);
        let mut bytes = (self.offset..self.offset.checked_add((width / 8).into())?).rev();
        bytes.try_fold(0, |high, at| Some(high << 8 | u64::from(byte(at)?)))
    }
}

pub struct Evaluator<'a> {
    pub graph: &'a mut Graph,
    pub(super) subject: &'a Subject<'a>,
    pub(super) module: &'a Module,
    pub(super) places: &'a Places,
    pub(super) given: &'a Given,
    pub(super) unrolling: Unrolling,
    /// Whether a loop with a known bound was met that is marked for unrolling, and one that is not.
    pub met_marked_loop: bool,
    pub met_unmarked_loop: bool,

    pub(super) values: FxHashMap<Id, Value>,
    pub(super) signatures: FxHashMap<Id, Term>,
    pub(super) layouts: FxHashMap<Id, Rc<Layout>>,
    pub(super) member_layouts: FxHashMap<(Id, u32, bool), Term>,
    pub(super) writes: FxHashMap<Term, Write>,
    pub(super) given_parts: FxHashMap<Term, GivenPart<'a>>,

    /// The instruction in hand.
    pub inst: Id,
    pub(super) guard: Term,
    pub(super) cells: Cells,
    /// The block in hand of each function that has been entered.
    pub(super) frames: Vec<(&'a Outline<'a>, BlockRef)>,
    /// The parameters of those functions that point to memory whose accesses need not happen as written.
    pub(super) plain_parameters: FxHashSet<Id>,
    /// The ways in which the latest call ended the invocation.
    pub(super) ended: Vec<Edge>,
    nesting: u32,

    pub(super) steps: Vec<Step>,
    pub(super) last_stores: FxHashMap<Cell, Id>,
    pub(super) precisions: Precisions,
}

impl<'a> Evaluator<'a> {
    pub fn new(graph: &'a mut Graph, subject: &'a Subject, places: &'a Places, given: &'a Given, entry: Id) -> Self {
        Self {
            graph,
            subject,
            module: subject.module,
            places,
            given,
            unrolling: Unrolling::None,
            met_marked_loop: false,
            met_unmarked_loop: false,
            values: FxHashMap::default(),
            signatures: FxHashMap::default(),
            layouts: FxHashMap::default(),
            member_layouts: FxHashMap::default(),
            writes: FxHashMap::default(),
            given_parts: FxHashMap::default(),
            inst: entry,
            guard: Term::always(),
            cells: Cells::new(),
            frames: Vec::new(),
            plain_parameters: FxHashSet::default(),
            ended: Vec::new(),
            nesting: 0,
            steps: Vec::new(),
            last_stores: FxHashMap::default(),
            precisions: Precisions::default(),
        }
    }

    pub(super) fn spend(&mut self, steps: usize) -> Result<()> {
        self.graph.spend(steps);
        if self.graph.is_spent() { Err(Cause::Budget) } else { Ok(()) }
    }

    pub(super) fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.nesting == MAX_NESTING {
            return Err(Cause::Unsupported("recursion, or nesting this deep"));
        }
        self.nesting += 1;
        let result = work(self);
        self.nesting -= 1;
        result
    }

    pub(super) fn step(&mut self, kind: StepKind) {
        self.graph.spend(4);
        self.steps.push(Step { inst: self.inst, guard: self.guard, kind });
    }

    pub(super) fn event(&mut self, kind: EventKind, args: Vec<Leaf>) -> Term {
        let result = self.graph.variable(Sort::Opaque);
        self.graph.spend(args.len());
        self.step(StepKind::Event(Event { kind, args, result }));
        result
    }

    /// The behaviour is undefined here unless `condition` holds.
    pub(super) fn require(&mut self, condition: Term) {
        if condition != Term::always() {
            self.step(StepKind::Hazard(Hazard::Unless(condition)));
        }
    }

    /// Requires something of `args` that has only a name.
    pub(super) fn require_named(&mut self, label: &'static str, words: &[u32], args: &[Term]) {
        let condition = self.graph.apply(label, words, Sort::Bool, args);
        self.require(condition);
    }

    pub(super) fn require_uniform(&mut self, term: Term) {
        if self.graph.bits(term).is_none() {
            self.step(StepKind::Hazard(Hazard::Uniform(term)));
        }
    }

    /// A value with this taint decides a branch or an address.
    pub(super) fn decide_by(&mut self, taint: Term) {
        if taint != Term::clean() {
            let taint = self.graph.decides(taint);
            self.step(StepKind::Hazard(Hazard::Decides(taint)));
        }
    }

    pub(super) fn state(&self, class: AliasClass) -> Term {
        self.cells[&Cell::Memory(class)][0].term
    }

    pub(super) fn set_state(&mut self, class: AliasClass, state: Term) {
        self.set_cell(Cell::Memory(class), single(Leaf::clean(state)));
    }

    pub(super) fn set_cell(&mut self, cell: Cell, value: Value) {
        self.last_stores.insert(cell, self.inst);
        self.cells.insert(cell, value);
    }

    pub(super) fn undefined_like(&mut self, value: &[Leaf]) -> Value {
        value.iter().map(|leaf| self.graph.undefined_leaf(self.graph.sort(leaf.term))).collect()
    }

    pub(super) fn type_of(&self, value: Id) -> Result<Id> {
        self.module.result_type(value).ok_or(ILL_TYPED)
    }
}

pub fn single(leaf: Leaf) -> Value {
    Rc::new([leaf])
}

impl Inst<'_> {
    pub fn arg(self, index: usize) -> Result<Id> {
        self.operands.get(index).and_then(|operand| operand.id()).ok_or(ILL_TYPED)
    }
}
