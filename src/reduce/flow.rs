//! Cuts in the control flow, and the repair of blocks and phis after them.

use rustc_hash::{FxHashMap, FxHashSet};

use super::draft::Draft;
use super::outline::{Function, Position, targets};
use crate::base::Id;
use crate::listing::{Operand, Operands};
use crate::spec::Op;

impl Draft<'_> {
    /// Ends a block with a plain branch, so that it opens no construct.
    pub fn jump(&mut self, label: Id, target: Id) {
        let block = &self.outline.blocks[&label];
        self.remove(block.merge);
        self.listing.insts[block.terminator()].op = Op::Branch;
        self.set_operands(block.terminator(), vec![target.into()]);
    }

    pub fn drop_case(&mut self, label: Id, target: Id) {
        let switch = self.outline.blocks[&label].terminator();
        let (head, cases) = self.operands(switch).split_at(2);
        let others =
            cases.split_inclusive(|operand| operand.id().is_some()).filter(|case| !case.contains(&target.into()));
        self.set_operands(switch, head.iter().chain(others.flatten()).copied().collect());
    }

    /// Makes a loop run once, straight past its tests.
    pub fn unloop(&mut self, header: Id) {
        let blocks = &self.outline.blocks;
        let Some(&[merge, latch]) = blocks[&header].merge.map(|at| self.targets(at)).as_deref() else { return };
        self.remove(blocks[&header].merge);
        for exit in [header, merge, latch] {
            let is_inside = |label: &&Id| blocks[label].insts.start >= blocks[&header].insts.start;
            for &label in blocks[&exit].predecessors.iter().filter(is_inside) {
                let opens_selection = label != header && blocks[&label].merge.is_some();
                match self.targets(blocks[&label].terminator())[..] {
                    _ if exit == header => self.jump(label, merge),
                    [first, second] if !opens_selection => self.jump(label, if first == exit { second } else { first }),
                    _ => {}
                }
            }
        }
    }

    /// Removes the blocks that are out of reach, and gives each phi an entry for each predecessor.
    pub fn repair_flow(&mut self, function: &Function) -> Option<()> {
        let blocks = &self.outline.blocks;
        let mut pending = Vec::from_iter(function.labels.first().copied());
        let mut reached: FxHashSet<Id> = pending.iter().copied().collect();
        let mut predecessors = FxHashMap::<Id, Vec<Id>>::default();
        while let Some(label) = pending.pop() {
            let successors = self.targets(blocks[&label].terminator());
            successors.iter().for_each(|&successor| predecessors.entry(successor).or_default().push(label));
            let structural = blocks[&label].merge.filter(|&at| !self.is_removed(at)).map(|at| self.targets(at));
            pending.extend(
                successors.into_iter().chain(structural.unwrap_or_default()).filter(|&next| reached.insert(next)),
            );
        }
        for label in &function.labels {
            if !reached.contains(label) {
                self.remove(blocks[label].insts.clone());
                continue;
            }
            let mut predecessors = predecessors.remove(label).unwrap_or_default();
            predecessors.dedup();
            for at in blocks[label].insts.clone() {
                if self.listing.insts[at].op == Op::Phi {
                    self.repair_phi(at, &predecessors)?;
                }
            }
        }
        Some(())
    }

    fn repair_phi(&mut self, at: Position, predecessors: &[Id]) -> Option<()> {
        if predecessors.is_empty() {
            self.remove([at]);
            return Some(());
        }
        let mut missing: FxHashSet<Id> = predecessors.iter().copied().collect();
        let ids: Vec<Id> = self.operands(at).ids().collect();
        let mut entries: Vec<[Id; 2]> = ids.as_chunks().0.to_vec();
        entries.retain(|[_, parent]| missing.remove(parent));
        for &parent in predecessors.iter().filter(|parent| missing.contains(parent)) {
            entries.push([self.null(self.listing.insts[at].ty?)?, parent]);
        }
        self.set_operands(at, entries.into_iter().flatten().map(Operand::Id).collect());
        Some(())
    }

    fn targets(&self, at: Position) -> Vec<Id> {
        targets(&self.listing, &self.listing.insts[at])
    }
}
