//! Branches, calls and returns.

use super::cell::Cell;
use super::inputs::Key;
use super::invocation::{Callback, Level, Position, State};
use super::machine::Machine;
use super::qualifiers::Qualifiers;
use super::record::canonical;
use super::stop::{Result, Stop};
use super::types::Leaf;
use super::values::Inst;
use crate::base::Id;
use crate::eval::{Indefinite, Scalar};
use crate::ir::Block;
use crate::ir::views::{Branch, BranchConditional, Call, ReturnValue, Switch};
use crate::listing::Operands;
use crate::spec::Op;

impl<'m> Machine<'m> {
    /// Executes a branch, a return or `OpUnreachable`.
    pub fn leave_block(&mut self, inst: Inst) -> Result {
        let target = match inst.op {
            Op::Branch => self.view::<Branch>(inst)?.target,
            Op::BranchConditional => self.choose_side(inst)?,
            Op::Switch => self.choose_case(inst)?,
            Op::Return | Op::ReturnValue => return self.return_from_function(inst),
            _ => return Err(Stop::fault("OpUnreachable is reached")),
        };
        self.enter(target)
    }

    fn choose_side(&mut self, inst: Inst) -> Result<Id> {
        let BranchConditional { condition, yes, no } = self.view(inst)?;
        if yes == no {
            return Ok(yes);
        }
        let (cell, bits) = self.selector(inst, condition)?;
        self.profile.decide(inst.id, bits != 0, Scalar::Bool, [cell, Cell::of(1)]);
        Ok(if bits != 0 { yes } else { no })
    }

    fn choose_case(&mut self, inst: Inst) -> Result<Id> {
        let Switch { selector, default } = self.view(inst)?;
        if self.module.rest::<Switch>(inst.id).is_empty() {
            return Ok(default);
        }
        let ((cell, bits), scalar) = (self.selector(inst, selector)?, self.values().scalar(selector)?);
        let mut target = None;
        for (literal, label) in self.module.cases(inst.id) {
            // A narrow literal may be sign-extended.
            let literal = literal & scalar.mask();
            self.profile.decide(label, literal == bits, scalar, [cell, Cell::of(literal)]);
            if literal == bits {
                target.get_or_insert(label);
            }
        }
        Ok(target.unwrap_or(default))
    }

    fn selector(&mut self, branch: Inst, selector: Id) -> Result<(Cell, u64)> {
        let cell = self.values().cell(selector)?;
        self.profile.choose_by(branch.id, cell);
        let kind = match cell.number() {
            Ok(bits) => return Ok((cell, bits)),
            Err(Indefinite::Undefined) => "an undefined value",
            Err(Indefinite::Poison) => "a poison value",
        };
        let source = match cell {
            Cell::Indefinite { source: Some(id), .. } if self.module.op(id).has_result() => {
                format!(" of {}", self.module.describe(id))
            }
            _ => String::new(),
        };
        Err(Stop::fault(format!("this branch depends on {kind}{source}")))
    }

    fn enter(&mut self, label: Id) -> Result {
        let (from, block) = (self.current.position.block.label, self.program.code.block(label)?);
        if !block.phis.is_empty() {
            self.with_scratch(|machine, incoming| machine.take_phis(from, block, incoming))?;
        }
        if self.program.code.has_subgroups {
            self.count_trips(block);
        }
        self.current.position = Position { block, next: 0 };
        Ok(())
    }

    /// All phis read their operands before any is written.
    fn take_phis(&mut self, from: Id, block: &Block, incoming: &mut Vec<Cell>) -> Result {
        for &phi in &block.phis {
            let value = self.module.incoming(phi).find(|&(_, parent)| parent == from);
            let cells = self.values().get(value.ok_or_else(|| Stop::malformed().at(phi))?.0)?;
            let len = cells.len();
            if len != self.values().range(phi)?.len() {
                return Err(Stop::malformed().at(phi));
            }
            incoming.extend_from_slice(cells);
            self.charge(len + self.module.operands(phi).len())?;
        }
        let mut rest = &incoming[..];
        for &phi in &block.phis {
            let (cells, after) = rest.split_at(self.program.slots[phi].len as usize);
            self.set(phi, cells)?;
            rest = after;
        }
        Ok(())
    }

    fn count_trips(&mut self, block: &Block) {
        let levels = &mut self.current.levels;
        levels.pop_if(|level| matches!(*level, Level::Loop { merge, .. } if merge == block.label));
        let Some(merge) = block.merge_targets(self.module).filter(|merge| merge.continue_target.is_some()) else {
            return;
        };
        match levels.last_mut() {
            Some(Level::Loop { header, trip, .. }) if *header == block.label => *trip += 1,
            _ => levels.push(Level::Loop { header: block.label, merge: merge.block, trip: 0 }),
        }
    }

    pub fn call(&mut self, inst: Inst) -> Result {
        let Call { callee } = self.view(inst)?;
        let (function, entry) = self.program.code.function(callee)?;
        let mut arguments = self.module.rest::<Call>(inst.id).ids();
        for &param in &function.params {
            self.pass(arguments.next().ok_or_else(Stop::malformed)?, param, Qualifiers::empty())?;
        }
        self.enter_function(inst.id, entry);
        Ok(())
    }

    fn enter_function(&mut self, call: Id, entry: &'m Block) {
        self.current.levels.push(Level::Call { call, back_to: self.current.position });
        self.current.position = Position { block: entry, next: 0 };
    }

    /// Makes the next of the [calls](super::callbacks) that `inst` has left to make, if there is one.
    pub fn next_callback(&mut self, inst: Id) -> Result {
        let Some(Callback { function, arguments }) = self.current.callbacks.pop() else { return Ok(()) };
        let ((function, entry), mut rest) = (self.program.code.function(function)?, &arguments[..]);
        self.charge(rest.len())?;
        for &param in &function.params {
            let cells = rest.split_off(..self.program.slots[param].len as usize).ok_or_else(Stop::malformed)?;
            self.set(param, cells)?;
        }
        self.enter_function(inst, entry);
        Ok(())
    }

    /// Makes the matrix that `inst` gives depend on `value`. It is one cell, so it is spoiled by any of its elements.
    fn return_from_callback(&mut self, inst: Id, value: Id) -> Result {
        let (mut matrix, leaf) = (self.values().cell(inst)?, Leaf::Number(self.values().scalar(value)?));
        for &cell in self.values().get(value)? {
            matrix = match matrix.bits().zip(canonical(leaf, cell).bits()) {
                Some(both) => Cell::derived(Key::of(both).bits(), matrix.provenance().or(cell.provenance())),
                None => Cell::poison(inst),
            };
        }
        self.set(inst, &[matrix])?;
        self.next_callback(inst)
    }

    fn return_from_function(&mut self, inst: Inst) -> Result {
        while let Some(level) = self.current.levels.pop() {
            let Level::Call { call, back_to } = level else { continue };
            self.current.position = back_to;
            let Some(ReturnValue { value }) = self.module.view(inst.id) else { return Ok(()) };
            let Some(Call { callee }) = self.module.view(call) else { return self.return_from_callback(call, value) };
            return self.pass(value, call, self.program.code.modes[callee].qualifiers);
        }
        self.current.state = State::Done;
        Ok(())
    }

    fn pass(&mut self, from: Id, to: Id, qualifiers: Qualifiers) -> Result {
        self.with_scratch(|machine, cells| {
            cells.extend_from_slice(machine.values().get(from)?);
            machine.charge(cells.len())?;
            if qualifiers.contains(Qualifiers::RELAXED) {
                machine.program.relax(machine.program.slots[from].layout, qualifiers, cells)?;
            }
            machine.set(to, cells)
        })
    }
}
