//! The state of a dispatch.

use std::ops::Range;

use super::buffers::{Backing, Buffers};
use super::cell::{Cell, Pointer};
use super::inputs::Inputs;
use super::invocation::Invocation;
use super::profile::{Hazard, Profile};
use super::program::{Program, Variable};
use super::qualifiers::Qualifiers;
use super::resource::Resource;
use super::stop::{Cause, Result, Stop};
use super::trace::Trace;
use super::values::{Inst, Storage, Values};
use crate::base::Id;
use crate::ir::Module;
use crate::ir::views::View;

/// Moving so many cells costs as much as an instruction.
pub const CELLS_PER_STEP: u64 = 8;

/// How much of what to run.
#[derive(Clone, Debug)]
pub struct Dispatch {
    /// The workgroups that run, along each axis. The shader is told that there are as many as each range's end.
    pub groups: [Range<u32>; 3],
    /// The local indexes of the invocations that run in each workgroup.
    pub invocations: Range<u32>,
    pub steps: u64,
    /// The buffers that are all the same memory.
    pub overlapping: Vec<Resource>,
    /// Whether the rest of the workgroup is [made up](super::alone). Any undefined behaviour then ends the run.
    pub is_alone: bool,
}

pub struct Machine<'m> {
    pub module: &'m Module,
    pub program: &'m Program<'m>,
    pub dispatch: &'m Dispatch,
    /// The program's shared cells, then the frames.
    pub cells: Vec<Cell>,
    pub free_frames: Vec<usize>,
    pub buffers: Buffers<'m>,
    /// A simulation has them: it asks them for what it cannot compute, and keeps a trace.
    pub inputs: Option<&'m dyn Inputs>,
    pub trace: Trace,
    pub profile: Profile,
    pub steps: u64,
    pub group: [u32; 3],
    /// The invocation that is executing.
    pub current: Invocation<'m>,
    /// The cells of a result, before they are put in place.
    scratch: Vec<Cell>,
}

impl<'m> Machine<'m> {
    pub fn new(program: &'m Program<'m>, dispatch: &'m Dispatch, backing: Backing<'m>) -> Result<Self> {
        let module = program.code.module;
        let mut cells = Vec::with_capacity(program.shared.len() + program.frame_len);
        cells.extend_from_slice(&program.shared);
        Ok(Self {
            module,
            program,
            dispatch,
            steps: cells.len() as u64 / CELLS_PER_STEP,
            cells,
            free_frames: Vec::new(),
            inputs: if let Backing::Drawn { inputs, .. } = backing { Some(inputs) } else { None },
            buffers: Buffers::new(backing),
            trace: Trace::default(),
            profile: Profile::new(module.id_count()),
            group: [0; 3],
            current: Invocation::at_start(program.code.function(program.entry.function)?.1),
            scratch: Vec::new(),
        })
    }

    #[inline]
    pub fn values(&self) -> Values<'_> {
        self.program.values(&self.cells, self.current.frame.unwrap_or(self.cells.len()))
    }

    #[inline]
    pub fn view<V: View>(&self, inst: Inst) -> Result<V> {
        self.module.view(inst.id).ok_or_else(Stop::malformed)
    }

    /// Counts a step that handles so many cells or operands.
    #[inline]
    pub fn charge(&mut self, size: usize) -> Result {
        self.steps += 1 + size as u64 / CELLS_PER_STEP;
        if self.steps > self.dispatch.steps { Err(self.out_of_steps()) } else { Ok(()) }
    }

    #[cold]
    fn out_of_steps(&self) -> Box<Stop> {
        Stop::new(Cause::Steps, format!("still running after the budget of {} steps", self.dispatch.steps))
    }

    /// Notes undefined behaviour that a device gets over.
    #[cold]
    pub fn risk(&mut self, inst: Id, hazard: Hazard) -> Result {
        self.profile.risk(inst, hazard);
        if hazard < Hazard::Certain {
            return Ok(());
        }
        self.profile.note_offence(self.current.local, Some(inst));
        if self.dispatch.is_alone { Err(Stop::fault("this is undefined behaviour")) } else { Ok(()) }
    }

    /// Gives `id` its value, at the precision that it is decorated with.
    #[inline]
    pub fn set(&mut self, id: Id, cells: &[Cell]) -> Result {
        let range = self.values().range(id)?;
        let slot = self.cells.get_mut(range).filter(|slot| slot.len() == cells.len()).ok_or_else(Stop::malformed)?;
        match (&mut *slot, cells) {
            ([only], &[cell]) => *only = cell,
            (slot, _) => slot.copy_from_slice(cells),
        }
        if self.program.code.modes[id].is_relaxed() {
            self.program.relax(self.program.slots[id].layout, Qualifiers::RELAXED, slot)?;
        }
        Ok(())
    }

    /// Lends `work` an empty vector.
    #[inline]
    pub fn with_scratch<T>(&mut self, work: impl FnOnce(&mut Self, &mut Vec<Cell>) -> Result<T>) -> Result<T> {
        let mut scratch = std::mem::take(&mut self.scratch);
        scratch.clear();
        let outcome = work(self, &mut scratch);
        self.scratch = scratch;
        outcome
    }

    /// Has `work` act for `invocation`.
    pub fn as_invocation(&mut self, invocation: &mut Invocation<'m>, work: impl FnOnce(&mut Self) -> Result) -> Result {
        std::mem::swap(&mut self.current, invocation);
        let outcome = work(self);
        if let Err(stop) = &outcome {
            self.profile.note_offence(self.current.local, stop.at);
        }
        std::mem::swap(&mut self.current, invocation);
        outcome
    }

    /// The cells behind a pointer to cells.
    pub fn cell_range(&self, pointer: Pointer) -> Result<Range<usize>> {
        let end = pointer.offset.saturating_add(self.program.types[pointer.layout].cells);
        if end <= self.cells.len() as u64 {
            Ok(pointer.offset as usize..end as usize)
        } else {
            Err(Stop::out_of_bounds())
        }
    }

    /// The resource of a pointer to bytes.
    pub fn resource(&self, pointer: Pointer) -> Resource {
        let (resource, overlapping) = (self.program.resources[pointer.space.resource()], &self.dispatch.overlapping);
        if overlapping.contains(&resource) { overlapping[0] } else { resource }
    }

    /// The global variables that live in `storage`.
    pub fn variables_in(&self, storage: Storage) -> impl Iterator<Item = &'m Variable> + use<'m> {
        let program = self.program;
        program.variables.iter().filter(move |variable| program.slots[variable.id].storage == storage)
    }
}
