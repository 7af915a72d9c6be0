//! Phis that choose nothing.

use super::Simplifier;
use crate::base::Id;
use crate::ir::BlockRef;
use crate::spec::Op;

impl Simplifier<'_> {
    /// Whether the branches on constants so far leave a way to the block in hand, which has `label`.
    pub(super) fn is_reached(&self, label: Id) -> bool {
        let enters =
            |&from: &BlockRef| self.tables.exits[from].leads_to(label) && !self.dominators.dominates(self.block, from);
        self.block == BlockRef::entry() || self.cfg.predecessors[self.block].iter().any(enters)
    }

    /// `label` is that of the phi's block, if that is reached.
    pub(super) fn visit_phi(&mut self, phi: Id, label: Option<Id>) {
        self.module.resolve_args(phi);
        let is_replaced = self.applies_rules()
            && label.and_then(|label| self.only_value(phi, label)).is_some_and(|value| self.replace(phi, value));
        if !(is_replaced || self.reuses_values() && self.reuse(phi)) {
            self.tables.defined_in.insert(phi, self.block);
        }
    }

    /// The one value that `phi` can have. `OpUndef` may be any value, but only one that is there on its path too.
    fn only_value(&mut self, phi: Id, label: Id) -> Option<Id> {
        let is_reached =
            |parent| self.tables.defined_in.get(parent).is_none_or(|from| self.tables.exits[from].leads_to(label));
        let defined = self
            .module
            .incoming(phi)
            .filter(|&(value, parent)| value != phi && self.module.op(value) != Op::Undef && is_reached(parent));
        let mut values = defined.map(|entry| entry.0);
        let only = values.next();
        if !values.all(|value| Some(value) == only) {
            return None;
        }
        drop(values);
        let Some(only) = only else { return Some(self.module.undef(self.module.type_of(phi))) };
        let is_there = match self.tables.defined_in.get(only) {
            Some(at) => at != self.block && self.dominators.dominates(at, self.block),
            None => {
                self.module.op(only).is_constant()
                    || matches!(self.module.op(only), Op::FunctionParameter | Op::Variable)
            }
        };
        is_there.then_some(only)
    }
}
