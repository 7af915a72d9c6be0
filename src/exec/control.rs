//! Branches, calls and returns.

use smallvec::SmallVec;

use super::cell::Cell;
use super::machine::{Machine, State};
use super::stop::{Flow, Stop};
use super::values::Inst;
use crate::base::Id;
use crate::ir::Block;
use crate::spec::Op;

/// A call or a loop that an invocation is inside of.
#[derive(Clone, Copy)]
enum Level<'m> {
    /// The instruction before `next` in `block`.
    Call {
        block: &'m Block,
        next: usize,
    },
    Loop {
        header: Id,
        merge: Id,
        trip: u64,
    },
}

/// How far an invocation has come.
#[derive(Clone)]
pub struct Position<'m> {
    /// Outermost first. Loops are kept only for a module with subgroup operations.
    levels: Vec<Level<'m>>,
    block: &'m Block,
    next: usize,
}

/// Equal for invocations that execute an instruction together, and smaller for one that may still catch up.
pub type Progress = SmallVec<[(u32, u64); 8]>;

impl<'m> Position<'m> {
    pub fn at_start(block: &'m Block) -> Self {
        Self { levels: Vec::new(), block, next: 0 }
    }

    pub fn progress(&self, rank: impl Fn(Id) -> u32) -> Progress {
        let levels = self.levels.iter().map(|level| match *level {
            Level::Call { block, next } => (rank(block.label), next as u64),
            Level::Loop { header, trip, .. } => (rank(header), trip),
        });
        levels.chain([(rank(self.block.label), self.next as u64)]).collect()
    }
}

impl<'m> Machine<'m> {
    /// Runs the current invocation until it ends or has to wait.
    pub fn resume(&mut self) -> Flow {
        while self.current.state == State::Running {
            let position = &mut self.current.position;
            let (block, next) = (position.block, position.next);
            position.next += 1;
            match block.body.get(next) {
                Some(&id) => self.execute(Inst::new(self.module, id)).map_err(|stop| stop.at(id))?,
                None => {
                    self.leave(Inst::new(self.module, block.terminator)).map_err(|stop| stop.at(block.terminator))?
                }
            }
        }
        Ok(())
    }

    fn leave(&mut self, inst: Inst<'m>) -> Flow {
        self.charge(inst.operands.len())?;
        match inst.op {
            Op::Branch => self.enter(inst.arg(0)?),
            Op::BranchConditional if inst.arg(1)? == inst.arg(2)? => self.enter(inst.arg(1)?),
            Op::BranchConditional => self.enter(inst.arg(if self.selector(inst)? != 0 { 1 } else { 2 })?),
            Op::Switch if inst.operands.len() == 2 => self.enter(inst.arg(1)?),
            Op::Switch => {
                let (selector, mask) = (self.selector(inst)?, self.values().scalar(inst.arg(0)?)?.mask());
                let case = self.module.cases(inst.id).find(|(literal, _)| literal & mask == selector);
                self.enter(case.map_or(inst.arg(1), |(_, label)| Ok(label))?)
            }
            Op::Return | Op::ReturnValue => self.return_from_function(inst),
            Op::Unreachable => Err(Stop::fault("OpUnreachable is reached")),
            _ => {
                self.unmodelled(inst)?;
                self.current.state = State::Done;
                Ok(())
            }
        }
    }

    fn selector(&self, branch: Inst) -> Flow<u64> {
        let cell = self.values().cell(branch.arg(0)?)?;
        cell.bits().ok_or_else(|| {
            let source = match cell {
                Cell::Undefined(Some(id)) if self.module.op(id).has_result() => {
                    format!(" of {}", self.module.describe(id))
                }
                _ => String::new(),
            };
            Stop::fault(format!("this branch depends on an undefined value{source}"))
        })
    }

    fn enter(&mut self, label: Id) -> Flow {
        let (from, block) = (self.current.position.block.label, self.program.code.block(label)?);
        if !block.phis.is_empty() {
            self.with_scratch(|machine, incoming| machine.take_phis(from, block, incoming))?;
        }
        if self.program.code.has_subgroups {
            self.count_trips(block);
        }
        (self.current.position.block, self.current.position.next) = (block, 0);
        Ok(())
    }

    /// All phis read their operands before any is written.
    fn take_phis(&mut self, from: Id, block: &Block, incoming: &mut Vec<Cell>) -> Flow {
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
        let levels = &mut self.current.position.levels;
        levels.pop_if(|level| matches!(*level, Level::Loop { merge, .. } if merge == block.label));
        let Some(merge) = block.merge_targets(self.module).filter(|merge| merge.continue_target.is_some()) else {
            return;
        };
        match levels.last_mut() {
            Some(Level::Loop { header, trip, .. }) if *header == block.label => *trip += 1,
            _ => levels.push(Level::Loop { header: block.label, merge: merge.block, trip: 0 }),
        }
    }

    pub fn call(&mut self, inst: Inst) -> Flow {
        let (function, entry) = self.program.code.function(inst.arg(0)?)?;
        for (index, &param) in function.params.iter().enumerate() {
            self.copy_value(inst.arg(index + 1)?, param)?;
        }
        let position = &mut self.current.position;
        position.levels.push(Level::Call { block: position.block, next: position.next });
        (position.block, position.next) = (entry, 0);
        Ok(())
    }

    fn return_from_function(&mut self, inst: Inst) -> Flow {
        while let Some(level) = self.current.position.levels.pop() {
            if let Level::Call { block, next } = level {
                (self.current.position.block, self.current.position.next) = (block, next);
                return if inst.op == Op::Return {
                    Ok(())
                } else {
                    self.copy_value(inst.arg(0)?, block.body[next - 1])
                };
            }
        }
        self.current.state = State::Done;
        Ok(())
    }

    fn copy_value(&mut self, from: Id, to: Id) -> Flow {
        self.with_scratch(|machine, cells| {
            cells.extend_from_slice(machine.values().get(from)?);
            machine.charge(cells.len())?;
            machine.set(to, cells)
        })
    }
}
