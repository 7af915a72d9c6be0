//! One invocation, from its start to its end.

use std::mem::take;

use super::evaluator::{Cell, Evaluator, Result, Unrolling};
use super::interface::Interface;
use crate::equiv::proof::terms::{Leaf, Term};
use crate::equiv::proof::trace::Trace;
use crate::spec::ExecutionModel;

impl Evaluator<'_> {
    pub fn trace(&mut self, interface: &Interface, unrolling: Unrolling) -> Result<Trace> {
        let (side, entry) = (self.subject.side, self.inst);
        self.unrolling = unrolling;
        for class in self.places.classes() {
            let state = self.first_state(Some(class));
            self.set_state(class, state);
        }
        for variable in interface.variables() {
            match self.places.addresses[side].get(&variable) {
                Some(&address) => self.give(variable, address),
                None => _ = self.declare(variable)?,
            }
        }
        self.call(interface.function, Vec::new())?;

        let mut ends = take(&mut self.ended);
        ends.extend(self.is_reached().then(|| self.leave()));
        let mut results = Vec::new();
        if let Some(end) = self.join(ends)? {
            self.enter(end);
            let cited = |this: &Self, cell| this.last_stores.get(&cell).copied().unwrap_or(entry);
            for class in self.places.classes() {
                results.push((Leaf::clean(self.state(class)), cited(self, Cell::Memory(class))));
            }
            // A geometry shader's outputs count only where it emits them.
            for &output in self.places.outputs[side].iter().filter(|_| interface.model != ExecutionModel::Geometry) {
                let inst = cited(self, Cell::Variable(output));
                results.extend(self.contents(output)?.iter().map(|&leaf| (leaf, inst)));
            }
        }
        let (steps, precisions) = (take(&mut self.steps), take(&mut self.precisions));
        let guard = if results.is_empty() { Term::never() } else { self.guard };
        let mut trace = Trace { steps, guard, results, precisions };
        trace.prune(self.graph);
        self.spend(0)?;
        Ok(trace)
    }
}
