//! Phis as variables that are assigned on the way to their block.
//!
//! The phis of a block get their values all at once. So an assignment waits for the others that read its variable, and
//! those that wait for each other become one: `(a, b) = (b, a)`.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::{Writer, declarations};
use crate::base::Id;
use crate::ir::BlockRef;
use crate::view::code::nesting::mentioned;
use crate::view::code::statements::{Assignment, Kind, Statement};
use crate::view::code::structure::{Copy, Position};
use crate::view::words::Expr;

impl Writer<'_> {
    /// The declarations and assignments that stand before the terminator of `at`.
    pub(super) fn early_copies(&mut self, at: BlockRef, out: &mut Vec<Statement>) {
        let structure = self.structure;
        if !self.function.blocks[at].is_loop_header(self.module) {
            self.declare_phis_after(at, out);
        }
        for &to in structure.early_targets(at) {
            // Nothing should come between a loop and the first values of its variables.
            if structure.positions[to] == Position::Inline && self.function.blocks[to].is_loop_header(self.module) {
                self.declare_phis_after(to, out);
            }
            self.copies(at, to, out);
        }
    }

    /// Declares the phis where the construct of `header` ends or continues, but for those that it assigns at once.
    pub(super) fn declare_phis_after(&mut self, header: BlockRef, out: &mut Vec<Statement>) {
        let (structure, blocks) = (self.structure, &self.function.blocks);
        let Some(merge) = blocks[header].merge_targets(self.module) else { return };
        let ends = [merge.block].into_iter().chain(merge.continue_target).map(|label| structure.cfg.block(label));
        let ends = ends.filter(|&end| end != header && !structure.is_early(header, end));
        let phis = ends.flat_map(|end| &blocks[end].phis).copied();
        let phis: Vec<Id> = phis.filter(|&phi| self.declared_phis.insert(phi)).collect();
        out.extend(declarations(self.speller(), phis));
    }

    pub(super) fn copies(&mut self, from: BlockRef, to: BlockRef, out: &mut Vec<Statement>) {
        let copies = self.structure.copies(from, to);
        let positions: FxHashMap<Id, usize> = copies.iter().map(|copy| copy.phi).zip(0..).collect();
        let reads: Vec<Vec<usize>> = copies.iter().map(|copy| self.phis_read_by(*copy, &positions)).collect();
        let mut readers = vec![0; copies.len()];
        reads.iter().flatten().for_each(|&read| readers[read] += 1);
        let mut ready: BTreeSet<usize> = (0..copies.len()).filter(|&at| readers[at] == 0).collect();
        while let Some(at) = ready.pop_first() {
            out.push(self.assignment(from, to, copies[at]));
            for &read in &reads[at] {
                readers[read] -= 1;
                if readers[read] == 0 {
                    ready.insert(read);
                }
            }
        }
        let tied = || copies.iter().zip(&readers).filter(|(_, readers)| **readers > 0).map(|(copy, _)| copy);
        if tied().next().is_some() {
            let speller = self.speller();
            let place = Expr::call("", tied().map(|copy| speller.name(copy.phi)));
            let value = Expr::call("", tied().map(|copy| speller.assigned(copy.phi, copy.value)));
            let kind = Kind::Assignment(Assignment { variable: None, declaration: None, place, value });
            out.push(Statement { origin: Some(self.function.blocks[from].terminator), kind });
        }
    }

    /// The `positions` of the other phis in the text of its value.
    fn phis_read_by(&self, copy: Copy, positions: &FxHashMap<Id, usize>) -> Vec<usize> {
        let (mut read, mut parts) = (Vec::new(), vec![copy.value]);
        while let Some(part) = parts.pop() {
            if self.locals.nesting.is_inline(part) {
                parts.extend(mentioned(self.module, part));
            } else if part != copy.phi {
                read.extend(positions.get(&part));
            }
        }
        read
    }

    fn assignment(&mut self, from: BlockRef, to: BlockRef, Copy { phi, value }: Copy) -> Statement {
        let is_first = self.declared_phis.insert(phi);
        let declares = is_first && self.structure.dominators.dominates(from, to) && self.structure.is_early(from, to);
        if is_first && !declares {
            self.undeclared_phis.push(phi);
        }
        let speller = self.speller();
        let assignment = Assignment {
            variable: Some(phi),
            declaration: declares.then(|| speller.declaration(phi)),
            place: speller.name(phi),
            value: speller.assigned(phi, value),
        };
        let origin = if self.locals.nesting.is_inline(value) { value } else { self.function.blocks[from].terminator };
        Statement { origin: Some(origin), kind: Kind::Assignment(assignment) }
    }
}
