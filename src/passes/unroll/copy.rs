//! Writes out the trips of a loop.

use super::plan::Plan;
use crate::base::{Id, Scratch};
use crate::edit::Bypassed;
use crate::ir::views::{LoopMerge, View};
use crate::ir::{Block, BlockRef, Function, Module};
use crate::passes::facts::Facts;
use crate::passes::fold::Folder;
use crate::passes::loops::{Outcomes, decide};
use crate::spec::{LoopControl, Op};

/// Adds the copies to `function`, and leaves the header as their wrapper. Only the phis of `exit` use the loop's values.
pub(super) fn unroll(
    module: &mut Module,
    function: &mut Function,
    plan: &Plan,
    exit: BlockRef,
    facts: &Facts,
    copies: &mut Scratch<Id>,
    bypassed: &mut Bypassed,
) {
    let found = &plan.found;
    let header = function.blocks[found.header].clone();
    let (latch, Some(merge)) = (function.blocks[found.latch].label, header.merge) else { return };
    let Some(LoopMerge { continue_target, .. }) = module.view(merge) else { return };
    let back_edge = module.new_block(Op::Branch, &[header.label.into()]);
    let first = module.new_label();
    let entering = |phi| module.incoming(phi).find(|entry| entry.1 != latch).map(|entry| entry.0);
    let mut values: Vec<Id> =
        header.phis.iter().filter_map(|&phi| if plan.repeats { Some(phi) } else { entering(phi) }).collect();
    let mut leaving = vec![Vec::new(); function.blocks[exit].phis.len()];
    let folder = facts.folder(function);
    let mut trip = Trip { folder, copies, bypassed, header: header.label, start: first, next: first };
    for copy in 0..plan.copies {
        // The last copy's back edge goes to the wrapper's.
        let is_last = copy + 1 == plan.copies;
        (trip.start, trip.next) = (trip.next, if is_last { back_edge.label } else { module.new_label() });
        trip.copies.clear();
        for (&phi, &value) in header.phis.iter().zip(&values).filter(|(phi, value)| phi != value) {
            module.pass_restrictions(phi, value);
            trip.copies.insert(phi, value);
        }
        trip.write(module, function, plan, continue_target, &plan.outcomes(function, copy));
        values = header.phis.iter().filter_map(|&phi| Some(trip.map(module.incoming_from(phi, latch)?))).collect();
        for (&phi, entries) in function.blocks[exit].phis.iter().zip(&mut leaving) {
            entries.extend(module.incoming(phi).map(|(value, parent)| (trip.map(value), trip.map(parent))));
        }
    }
    function.blocks[exit].phis.iter().zip(&leaving).for_each(|(&phi, entries)| module.set_incoming(phi, entries));
    let phis = if plan.repeats { header.phis } else { Vec::new() };
    for (&phi, &next) in phis.iter().zip(&values) {
        let go_round = |entry: (Id, Id)| if entry.1 == latch { (next, back_edge.label) } else { entry };
        let incoming: Vec<_> = module.incoming(phi).map(go_round).collect();
        module.set_incoming(phi, &incoming);
    }
    // The driver is not to unroll further than was asked for.
    let control = if plan.repeats { LoopControl::DONT_UNROLL } else { LoopControl::NONE };
    let wrapper = LoopMerge { merge: function.blocks[exit].label, continue_target: back_edge.label, control };
    module.set_operands(merge, &wrapper.operands());
    function.blocks[found.header] = Block { phis, merge: Some(merge), ..Block::new(header.label, header.terminator) };
    function.blocks[found.header].branch_to(module, first);
    function.blocks.push(back_edge);
}

struct Trip<'a> {
    folder: Folder<'a>,
    /// What each value and label of the loop is on this trip.
    copies: &'a mut Scratch<Id>,
    bypassed: &'a mut Bypassed,
    header: Id,
    /// The first label of this trip, and of the next.
    start: Id,
    next: Id,
}

impl Trip<'_> {
    fn map(&self, id: Id) -> Id {
        self.copies.get(id).unwrap_or(id)
    }

    fn write(
        &mut self,
        module: &mut Module,
        function: &mut Function,
        plan: &Plan,
        continue_target: Id,
        outcomes: &Outcomes,
    ) {
        let found = &plan.found;
        for &at in &found.blocks {
            let is_start = at == found.header && !plan.has_continues;
            self.copies.insert(function.blocks[at].label, if is_start { self.start } else { module.new_label() });
        }
        if plan.has_continues {
            let mut wrapper = Block::new(self.start, module.new_block(Op::Unreachable, &[]).terminator);
            wrapper.open_wrapper(module, self.map(self.header), self.map(continue_target));
            function.blocks.push(wrapper);
        }
        let mut phis = Vec::new();
        for &at in &found.blocks {
            let copy = self.copy_block(module, &function.blocks[at], at == found.header);
            if let Some(&outcome) = outcomes.get(&function.blocks[at].terminator) {
                decide(module, copy.terminator, outcome, self.bypassed);
            }
            phis.extend_from_slice(&copy.phis);
            function.blocks.push(copy);
        }
        // Only now are the values on the back edges of inner loops known.
        phis.into_iter().for_each(|phi| module.map_args(phi, |arg| self.map(arg)));
    }

    fn copy_block(&mut self, module: &mut Module, block: &Block, is_header: bool) -> Block {
        let mut copy = Block::new(self.map(block.label), module.duplicate(block.terminator));
        for &phi in block.phis.iter().filter(|_| !is_header) {
            copy.phis.push(module.duplicate(phi));
            self.copies.insert(phi, copy.phis[copy.phis.len() - 1]);
        }
        for &id in &block.body {
            let new = self.copy(module, id);
            let constant = self.folder.constant(module, new);
            self.copies.insert(id, constant.unwrap_or(new));
            copy.body.extend(constant.is_none().then_some(new));
        }
        copy.merge = block.merge.filter(|_| !is_header).map(|merge| self.copy(module, merge));
        module.map_args(copy.terminator, |arg| if arg == self.header { self.next } else { self.map(arg) });
        copy
    }

    fn copy(&self, module: &mut Module, id: Id) -> Id {
        let copy = module.duplicate(id);
        module.map_args(copy, |arg| self.map(arg));
        copy
    }
}
