//! What an entry point does, as a list of steps over terms.
//!
//! Whatever is no plain function of its operands is a step, and its result a variable that the step defines. A step
//! has a guard, the condition on which an invocation comes to it. After a loop, the variables of the loop and of its
//! steps stand for their values on the last trip.

use rustc_hash::FxHashSet;

use super::terms::{Graph, Leaf, Term};
use crate::base::Id;

pub struct Trace {
    pub steps: Vec<Step>,
    /// The condition on which the invocation comes to an end.
    pub guard: Term,
    /// What can be seen then: each state of memory and each leaf of the outputs, with an instruction to cite.
    pub results: Vec<(Leaf, Id)>,
    pub precisions: Precisions,
}

/// At which precisions values are computed, in a module that has more than one.
#[derive(Default)]
pub struct Precisions {
    pub exact: Vec<Term>,
    pub relaxed: Vec<(Term, Id)>,
    /// The values of full precision that arithmetic of low precision takes.
    pub narrowed: Vec<(Term, Id)>,
}

pub struct Step {
    pub inst: Id,
    pub guard: Term,
    pub kind: StepKind,
}

pub enum StepKind {
    Event(Event),
    Hazard(Hazard),
    Loop(Loop),
}

pub struct Event {
    pub kind: EventKind,
    pub args: Vec<Leaf>,
    pub result: Term,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EventKind {
    /// From a state of memory or an array, a place in it and a value, to the state or the array afterwards.
    Write,
    /// Its result depends on which invocations come to it. The first argument says what it is.
    Collective,
}

/// What must hold, or the behaviour is undefined.
#[derive(Clone, Copy, Debug)]
pub enum Hazard {
    Unless(Term),
    /// The invocations that come here agree on this term.
    Uniform(Term),
    /// What has this taint decides a branch or an address.
    Decides(Term),
}

pub struct Loop {
    pub carried: Vec<Carried>,
    pub body: Vec<Step>,
    /// The condition on which a trip is followed by another.
    pub repeats: Term,
    /// Whether it is shown to take only so many trips. The loops in its body have their own answers.
    pub ends: bool,
    /// The states of memory at its start, which are the last ones if it never ends.
    pub memory: Vec<Term>,
}

/// A leaf that changes from trip to trip.
#[derive(Clone, Copy, Debug)]
pub struct Carried {
    /// A variable, with a variable for its taint unless it is clean on every trip.
    pub current: Leaf,
    pub first: Leaf,
    pub next: Leaf,
}

impl Step {
    pub fn is_event(&self) -> bool {
        matches!(self.kind, StepKind::Event(_))
    }

    pub fn is_write(&self) -> bool {
        matches!(self.kind, StepKind::Event(Event { kind: EventKind::Write, .. }))
    }
}

impl Loop {
    /// Whether it only computes, and ends.
    pub fn is_idle(&self) -> bool {
        let is_idle = |step: &Step| step.is_write() || matches!(&step.kind, StepKind::Loop(inner) if inner.is_idle());
        self.ends && self.body.iter().all(is_idle)
    }

    pub fn surely_ends(&self) -> bool {
        self.ends && self.body.iter().all(|step| !matches!(&step.kind, StepKind::Loop(inner) if !inner.surely_ends()))
    }
}

impl Trace {
    /// Drops the writes and the carried leaves that nothing depends on.
    pub fn prune(&mut self, graph: &mut Graph) {
        let mut liveness = Liveness { graph, live: FxHashSet::default() };
        liveness.mark(self.guard);
        self.results.iter().for_each(|&(leaf, _)| liveness.mark_leaf(leaf));
        liveness.mark_steps(&self.steps);
        liveness.sweep(&mut self.steps);
    }
}

struct Liveness<'a> {
    graph: &'a mut Graph,
    live: FxHashSet<Term>,
}

impl Liveness<'_> {
    fn mark(&mut self, term: Term) {
        self.graph.spend(1);
        let mut pending = vec![term];
        while let Some(next) = pending.pop() {
            if self.live.insert(next) {
                pending.extend(self.graph.args(next));
            }
        }
    }

    fn mark_leaf(&mut self, leaf: Leaf) {
        self.mark(leaf.term);
        self.mark(leaf.taint);
    }

    fn is_needed(&self, event: &Event) -> bool {
        event.kind != EventKind::Write || self.live.contains(&event.result)
    }

    fn is_carried(&self, Carried { current, .. }: &Carried) -> bool {
        self.live.contains(&current.term) || current.taint != Term::clean() && self.live.contains(&current.taint)
    }

    fn mark_steps(&mut self, steps: &[Step]) {
        for step in steps.iter().rev() {
            match &step.kind {
                StepKind::Event(event) if !self.is_needed(event) => continue,
                StepKind::Event(event) => event.args.iter().for_each(|&arg| self.mark_leaf(arg)),
                StepKind::Hazard(Hazard::Unless(term) | Hazard::Uniform(term) | Hazard::Decides(term)) => {
                    self.mark(*term);
                }
                StepKind::Loop(repeated) => self.mark_loop(repeated),
            }
            self.mark(step.guard);
        }
    }

    fn mark_loop(&mut self, repeated: &Loop) {
        self.mark(repeated.repeats);
        repeated.memory.iter().for_each(|&state| self.mark(state));
        let mut waiting: Vec<&Carried> = repeated.carried.iter().collect();
        self.mark_steps(&repeated.body);
        while !self.graph.is_spent() {
            let found: Vec<&Carried> = waiting.extract_if(.., |carried| self.is_carried(carried)).collect();
            if found.is_empty() {
                break;
            }
            found.iter().flat_map(|carried| [carried.first, carried.next]).for_each(|leaf| self.mark_leaf(leaf));
            self.mark_steps(&repeated.body);
        }
    }

    fn sweep(&self, steps: &mut Vec<Step>) {
        steps.retain_mut(|step| match &mut step.kind {
            StepKind::Event(event) => self.is_needed(event),
            StepKind::Hazard(_) => true,
            StepKind::Loop(repeated) => {
                repeated.carried.retain(|carried| self.is_carried(carried));
                self.sweep(&mut repeated.body);
                true
            }
        });
    }
}
