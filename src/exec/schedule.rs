//! Starting invocations, and the order in which they run.
//!
//! Workgroups run one after another. In each, an invocation runs until it has to wait, and then the next one does. The
//! order is therefore the same for two modules with the same barriers, atomics and subgroup operations.

use super::cell::Cell;
use super::inputs::Key;
use super::invocation::{Invocation, State};
use super::machine::Machine;
use super::program::CELL_BUDGET;
use super::stop::{Result, Stop};
use super::trace::Drawn;
use super::unmodelled::Invention;
use super::values::{Inst, Storage};

/// The most stage inputs that a trace keeps.
const INPUTS_KEPT: usize = 256;

impl<'m> Machine<'m> {
    pub fn run_dispatch(&mut self) -> Result {
        let (template, [xs, ys, zs]) = (self.current.clone(), &self.dispatch.groups);
        let groups = zs.clone().flat_map(|z| ys.clone().flat_map(move |y| xs.clone().map(move |x| [x, y, z])));
        for (index, group) in (0..).zip(groups) {
            self.group = group;
            self.run_group(&template, index * u64::from(self.program.invocations()))
                .map_err(|stop| stop.at(self.program.entry.inst))?;
        }
        Ok(())
    }

    fn run_group(&mut self, template: &Invocation<'m>, first: u64) -> Result {
        let start = |local| Invocation { local, number: first + u64::from(local), ..template.clone() };
        let mut invocations: Vec<_> = self.dispatch.invocations.clone().map(start).collect();
        self.current = start(0);
        self.buffers.start_workgroup();
        for &(block, value) in &self.program.initialized_blocks {
            self.store_value(self.pointer_to(block, value)?, value, block)?;
        }
        self.start_globals(Storage::Shared)?;
        let size = self.program.subgroup_size;
        loop {
            self.charge(invocations.len())?;
            for subgroup in invocations.chunk_by_mut(|a, b| a.local / size == b.local / size) {
                self.run_subgroup(subgroup)?;
            }
            let any_is = |&state: &State| invocations.iter().any(|invocation| invocation.state == state);
            let Some(released) = [State::Yielded, State::AtBarrier].into_iter().find(any_is) else { break };
            invocations.iter_mut().filter(|it| it.state == released).for_each(|it| it.state = State::Running);
        }
        self.record_outputs(Storage::Shared)
    }

    fn run_subgroup(&mut self, subgroup: &mut [Invocation<'m>]) -> Result {
        loop {
            for invocation in subgroup.iter_mut().filter(|invocation| invocation.state == State::Running) {
                self.as_invocation(invocation, Self::take_turn)?;
            }
            if subgroup.iter().any(|invocation| invocation.state == State::Yielded) {
                return Ok(());
            }
            // Those that are furthest behind go first, so that all that can reach an instruction execute it together.
            let ranks = &self.program.code.ranks;
            let progress = |invocation: &Invocation| match invocation.state {
                State::Meeting(inst) => {
                    Some((invocation.progress(|label| ranks.get(&label).copied().unwrap_or(0)), inst))
                }
                _ => None,
            };
            let waiting: Vec<_> = subgroup.iter().map(progress).collect();
            let Some(first) = waiting.iter().flatten().min() else { return Ok(()) };
            self.charge(waiting.iter().flatten().map(|(levels, _)| 4 * levels.len()).sum())?;
            let together = subgroup.iter_mut().zip(&waiting).filter(|(_, at)| at.as_ref() == Some(first));
            let mut together: Vec<_> = together.map(|(invocation, _)| invocation).collect();
            self.meet(Inst::new(self.module, first.1), &mut together).map_err(|stop| stop.at(first.1))?;
            together.iter_mut().for_each(|invocation| invocation.state = State::Running);
        }
    }

    fn take_turn(&mut self) -> Result {
        if self.current.frame.is_none() {
            self.current.frame = Some(self.new_frame()?);
            self.start_globals(Storage::Frame)?;
            self.start_parameters()?;
        }
        self.resume()?;
        if self.current.state == State::Done {
            self.record_outputs(Storage::Frame)?;
            self.free_frames.extend(self.current.frame);
        }
        Ok(())
    }

    fn new_frame(&mut self) -> Result<usize> {
        if let Some(frame) = self.free_frames.pop() {
            return Ok(frame);
        }
        let (start, len) = (self.cells.len(), self.program.frame_len);
        if (start + len) as u64 > CELL_BUDGET {
            return Err(Stop::out_of_memory());
        }
        self.charge(len)?;
        self.cells.resize(start + len, Cell::undefined(self.program.entry.inst));
        Ok(start)
    }

    fn start_globals(&mut self, storage: Storage) -> Result {
        self.charge(self.program.variables.len())?;
        for variable in self.variables_in(storage) {
            let cells = self
                .start_variable(variable.id, variable.contents, variable.initializer)
                .map_err(|stop| stop.at(variable.id))?;
            for (at, &(port, leaf)) in cells.zip(&variable.ports) {
                let Some(cell) = self.incoming(port, leaf) else { continue };
                self.cells[at] = cell;
                if let Ok(value) = cell.lane(leaf.scalar())
                    && self.trace.inputs.len() < INPUTS_KEPT
                {
                    self.trace.inputs.push(Drawn { invocation: self.current.number, port, value });
                }
            }
        }
        Ok(())
    }

    /// A kernel's parameters.
    fn start_parameters(&mut self) -> Result {
        for (index, &param) in self.program.code.function(self.program.entry.function)?.0.params.iter().enumerate() {
            if self.inputs.is_none() {
                return Err(Stop::unable("an entry point with parameters cannot be run").at(param));
            }
            self.invent_result(param, Invention::exact(Key::of(("parameter", index))))?;
        }
        Ok(())
    }
}
