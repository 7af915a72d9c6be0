//! Leaves in memory the variables whose phis would be quadratic.
//!
//! Where many edges meet and each has set a few of many variables, every phi needs an entry for every edge: the cases of
//! a switch that each store to one element, or a function that may return after each store. And where each level of a
//! deep nest sets a variable of its own, every variable needs a phi at every level on the way out.

use rustc_hash::{FxHashMap, FxHashSet};

use super::values::{Slot, Values};
use super::{Promoter, accessed_pointer};
use crate::analysis::{Adjacency, Cfg, Dominators};
use crate::base::{Id, Table};
use crate::ir::{BlockRef, Function, Module};
use crate::spec::Op;

/// Up to this many edges or levels, or this many variables, the phis cost in proportion to the other.
const FEW: usize = 48;
/// A phi pays for itself if one in this many of its edges comes from a store.
const EDGES_PER_STORE: usize = 8;

/// What a variable holds, in a trial of the renaming.
#[derive(Clone, Copy)]
enum Held {
    Stored,
    Phi(BlockRef),
}

impl Promoter<'_> {
    pub(super) fn refuse_crowded_phis(
        &mut self,
        module: &Module,
        function: &Function,
        cfg: &Cfg,
        dominators: &Dominators,
        joins: &Adjacency<BlockRef, Slot>,
    ) {
        let is_wide = |at| cfg.predecessors[at].len() > FEW && joins[at].len() > FEW;
        let is_deep = || joins.value_count() > FEW * cfg.len();
        if !(function.blocks.keys().any(is_wide) || is_deep()) {
            return;
        }
        let mut values = Values::new(self.variables.values().map(|_| None).collect(), cfg.len());
        let mut pending = Vec::new();
        for &at in dominators.preorder() {
            values.enter(dominators, at);
            joins[at].iter().for_each(|&slot| values.set(slot, Held::Phi(at)));
            let accesses = function.blocks[at].body.iter().filter_map(|&id| Some((id, accessed_pointer(module, id)?)));
            for (id, pointer, slot) in
                accesses.filter_map(|(id, pointer)| Some((id, pointer, self.slots.get(pointer)?)))
            {
                if !is_whole_store(module, id, pointer) {
                    pending.push((slot, values.get(slot)));
                }
                if module.op(id) == Op::Store {
                    values.set(slot, Held::Stored);
                }
            }
        }
        // Most phis are never read, and only those that are count.
        let (history, mut read) = (values.into_history(), FxHashSet::default());
        let mut crowds: FxHashMap<BlockRef, Vec<Slot>> = FxHashMap::default();
        let (mut phi_counts, mut towers) = (Table::filled(self.variables.len(), 0), Vec::new());
        while let Some((slot, held)) = pending.pop() {
            let Some(Held::Phi(at)) = held else { continue };
            if !read.insert((slot, at)) {
                continue;
            }
            phi_counts[slot] += 1;
            let most_phis = FEW * self.variables[slot].stored_in.len();
            if phi_counts[slot] == most_phis + 1 {
                towers.push(slot);
            }
            if phi_counts[slot] > most_phis && towers.len() > FEW {
                continue;
            }
            let edges = &cfg.predecessors[at];
            if edges.len() > FEW.max(EDGES_PER_STORE * self.variables[slot].stored_in.len()) {
                let crowd = crowds.entry(at).or_default();
                crowd.push(slot);
                if crowd.len() > FEW {
                    continue;
                }
            }
            let reached = edges.iter().filter(|&&from| dominators.is_reachable(from));
            pending.extend(reached.map(|&from| (slot, history.at_end_of(from, slot))));
        }
        for slot in crowds.into_values().chain([towers]).filter(|crowd| crowd.len() > FEW).flatten() {
            self.variables[slot].is_promotable = false;
        }
    }
}

fn is_whole_store(module: &Module, id: Id, pointer: Id) -> bool {
    module.op(id) == Op::Store && module.op(pointer) == Op::Variable
}
