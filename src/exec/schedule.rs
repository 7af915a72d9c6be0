//! Starting invocations, and the order in which they run.
//!
//! Workgroups run one after another. In each, an invocation runs until it has to wait, and then the next one does. The
//! order is therefore the same for two modules with the same barriers, atomics and subgroup operations.

use std::mem::swap;

use super::cell::Cell;
use super::interface::Port;
use super::machine::{Invocation, Machine, State};
use super::program::{CELL_BUDGET, Variable};
use super::stop::{Flow, Stop};
use super::types::Leaf;
use super::values::{Home, Inst};
use crate::spec::{BuiltIn, ExecutionModel, StorageClass};

impl<'m> Machine<'m> {
    pub fn run_dispatch(&mut self) -> Flow {
        let (template, [width, height, depth]) = (self.current.clone(), self.dispatch.groups);
        let groups = (0..depth).flat_map(|z| (0..height).flat_map(move |y| (0..width).map(move |x| [x, y, z])));
        for (index, group) in (0..).zip(groups) {
            self.group = group;
            self.run_group(&template, index * u64::from(self.program.invocations()))
                .map_err(|stop| stop.at(self.program.entry.inst))?;
        }
        Ok(())
    }

    fn run_group(&mut self, template: &Invocation<'m>, first: u64) -> Flow {
        let start = |local| Invocation { local, number: first + u64::from(local), ..template.clone() };
        let mut invocations: Vec<_> = self.dispatch.invocations.clone().map(start).collect();
        self.current = start(0);
        self.buffers.start_workgroup();
        self.start_globals(Home::Shared)?;
        let size = self.dispatch.subgroup_size;
        loop {
            self.charge(invocations.len())?;
            for subgroup in invocations.chunk_by_mut(|a, b| a.local / size == b.local / size) {
                self.run_subgroup(subgroup)?;
            }
            let any_is = |&state: &State| invocations.iter().any(|invocation| invocation.state == state);
            let Some(released) = [State::Yielded, State::AtBarrier].into_iter().find(any_is) else { break };
            invocations.iter_mut().filter(|it| it.state == released).for_each(|it| it.state = State::Running);
        }
        self.record_outputs(Home::Shared)
    }

    fn run_subgroup(&mut self, subgroup: &mut [Invocation<'m>]) -> Flow {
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
                    Some((invocation.position.progress(|label| ranks.get(&label).copied().unwrap_or(0)), inst))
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

    pub fn as_invocation(&mut self, invocation: &mut Invocation<'m>, work: impl FnOnce(&mut Self) -> Flow) -> Flow {
        swap(&mut self.current, invocation);
        let outcome = work(self);
        swap(&mut self.current, invocation);
        outcome
    }

    fn take_turn(&mut self) -> Flow {
        if self.current.frame.is_none() {
            self.current.frame = Some(self.new_frame()?);
            self.start_globals(Home::Frame)?;
            self.start_parameters()?;
        }
        self.resume()?;
        if self.current.state == State::Done {
            self.record_outputs(Home::Frame)?;
            self.free_frames.extend(self.current.frame);
        }
        Ok(())
    }

    fn new_frame(&mut self) -> Flow<usize> {
        if let Some(frame) = self.free_frames.pop() {
            return Ok(frame);
        }
        let (start, len) = (self.cells.len(), self.program.frame_len);
        if (start + len) as u64 > CELL_BUDGET {
            return Err(Stop::out_of_memory());
        }
        self.charge(len)?;
        self.cells.resize(start + len, Cell::Undefined(None));
        Ok(start)
    }

    /// The global variables that live in `home`.
    pub fn variables_in(&self, home: Home) -> impl Iterator<Item = &'m Variable> + use<'m> {
        let program = self.program;
        program.variables.iter().filter(move |variable| program.slots[variable.id].home == home)
    }

    fn start_globals(&mut self, home: Home) -> Flow {
        self.charge(self.program.variables.len())?;
        for variable in self.variables_in(home) {
            let cells = self
                .start_variable(variable.id, variable.contents, variable.initializer)
                .map_err(|stop| stop.at(variable.id))?;
            for (cell, &(port, leaf)) in cells.zip(variable.interface.iter().flat_map(|interface| &interface.0)) {
                if let Some(bits) = self.incoming(port, leaf) {
                    self.cells[cell] = Cell::of(bits);
                    self.note_input(port, leaf, bits);
                }
            }
        }
        Ok(())
    }

    /// A kernel's parameters.
    fn start_parameters(&mut self) -> Flow {
        for (index, &param) in self.program.code.function(self.program.entry.function)?.0.params.iter().enumerate() {
            let seed =
                self.seed.ok_or_else(|| Stop::unable("an entry point with parameters cannot be run").at(param))?;
            self.invent_result(param, Some(seed.of(index)))?;
        }
        Ok(())
    }

    /// The value of `port` when the shader starts.
    pub fn incoming(&self, port: Port, leaf: Leaf) -> Option<u64> {
        let is_task = matches!(self.program.entry.model, ExecutionModel::TaskEXT);
        if !port.is_incoming() || is_task && port.class == StorageClass::TaskPayloadWorkgroupEXT {
            return None;
        }
        let computed = port.built_in().and_then(|built_in| self.built_in(built_in, port.scalar));
        let drawn = || self.seed.map(|seed| seed.of((port, self.current.number)).draw(leaf));
        computed.map(|bits| bits & leaf.scalar().mask()).or_else(drawn)
    }

    fn built_in(&self, built_in: BuiltIn, component: u32) -> Option<u64> {
        let (size, local, axis) = (self.program.workgroup_size, self.current.local, component.min(2) as usize);
        let (lanes, lane) = (self.dispatch.subgroup_size, local % self.dispatch.subgroup_size);
        let local_id = [local % size[0], local / size[0] % size[1], local / size[0] / size[1]][axis];
        let mask = |holds: fn(&u32, &u32) -> bool| {
            (0..lanes)
                .filter(|other| other / 32 == component && holds(other, &lane))
                .map(|other| 1 << (other % 32))
                .sum()
        };
        let value = match built_in {
            BuiltIn::GlobalInvocationId => {
                return Some(u64::from(self.group[axis]) * u64::from(size[axis]) + u64::from(local_id));
            }
            BuiltIn::LocalInvocationId => local_id,
            BuiltIn::LocalInvocationIndex => local,
            BuiltIn::InvocationId if self.program.entry.shares_outputs() => local,
            BuiltIn::WorkgroupId => self.group[axis],
            BuiltIn::WorkgroupSize => size[axis],
            BuiltIn::NumWorkgroups => self.dispatch.groups[axis],
            BuiltIn::SubgroupSize => lanes,
            BuiltIn::SubgroupId => local / lanes,
            BuiltIn::NumSubgroups => self.program.invocations().div_ceil(lanes),
            BuiltIn::SubgroupLocalInvocationId => lane,
            BuiltIn::SubgroupEqMask => mask(u32::eq),
            BuiltIn::SubgroupGeMask => mask(u32::ge),
            BuiltIn::SubgroupGtMask => mask(u32::gt),
            BuiltIn::SubgroupLeMask => mask(u32::le),
            BuiltIn::SubgroupLtMask => mask(u32::lt),
            BuiltIn::DeviceIndex if self.seed.is_none() => 0,
            _ => return None,
        };
        Some(value.into())
    }
}
