//! The state of a dispatch, and the execution of one instruction.

use std::ops::Range;

use super::buffers::{Backing, Buffers};
use super::cell::Cell;
use super::code::is_subgroup_op;
use super::compute::Model;
use super::control::Position;
use super::program::Program;
use super::seed::Seed;
use super::stop::{Cause, Flow, Stop};
use super::trace::Trace;
use super::values::{Inst, Values};
use crate::base::Id;
use crate::eval::{Lane, Scalar};
use crate::ir::Module;
use crate::spec::{Glsl, Op, OpClass, Scope};

/// Moving so many cells costs as much as an instruction.
pub const CELLS_PER_STEP: u64 = 8;

/// How much of what to run.
#[derive(Clone, Debug)]
pub struct Dispatch {
    pub groups: [u32; 3],
    pub subgroup_size: u32,
    /// The local indexes of the invocations that run in each workgroup.
    pub invocations: Range<u32>,
    pub steps: u64,
}

/// What an invocation is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Running,
    /// It has let others go first, since it may be waiting for one of them.
    Yielded,
    /// It stands at this instruction, which it executes together with others of its subgroup.
    Meeting(Id),
    AtBarrier,
    Done,
}

#[derive(Clone)]
pub struct Invocation<'m> {
    pub state: State,
    /// Its index in the workgroup.
    pub local: u32,
    /// Its index in the dispatch.
    pub number: u64,
    /// Where its frame starts among the cells. It gets one when it first runs.
    pub frame: Option<usize>,
    pub position: Position<'m>,
    /// How many unmodelled effects it has had. What it reads from the outside world depends on that.
    pub epoch: u64,
    pub atomics: u64,
    /// Its outputs are thrown away.
    pub is_discarded: bool,
}

pub struct Machine<'m> {
    pub module: &'m Module,
    pub program: &'m Program<'m>,
    pub dispatch: &'m Dispatch,
    /// The program's shared cells, then the frames.
    pub cells: Vec<Cell>,
    pub free_frames: Vec<usize>,
    pub buffers: Buffers<'m>,
    /// A test has a seed: it invents what it cannot compute, and keeps a trace.
    pub seed: Option<Seed>,
    pub trace: Trace,
    pub steps: u64,
    pub group: [u32; 3],
    /// The invocation that is executing.
    pub current: Invocation<'m>,
    /// The cells of a result, before they are put in place.
    pub scratch: Vec<Cell>,
}

impl<'m> Machine<'m> {
    pub fn new(program: &'m Program<'m>, dispatch: &'m Dispatch, backing: Backing<'m>) -> Flow<Self> {
        let position = Position::at_start(program.code.function(program.entry.function)?.1);
        let mut cells = Vec::with_capacity(program.shared.len() + program.frame_len);
        cells.extend_from_slice(&program.shared);
        Ok(Self {
            module: program.code.module,
            program,
            dispatch,
            steps: cells.len() as u64 / CELLS_PER_STEP,
            cells,
            free_frames: Vec::new(),
            seed: if let Backing::Seeded { seed, .. } = backing { Some(seed) } else { None },
            buffers: Buffers::new(backing),
            trace: Trace::default(),
            group: [0; 3],
            current: Invocation {
                state: State::Running,
                local: 0,
                number: 0,
                frame: None,
                position,
                epoch: 0,
                atomics: 0,
                is_discarded: false,
            },
            scratch: Vec::new(),
        })
    }

    #[inline]
    pub fn values(&self) -> Values<'_> {
        self.program.values(&self.cells, self.current.frame.unwrap_or(self.cells.len()))
    }

    /// Counts a step that handles so many cells or operands.
    #[inline]
    pub fn charge(&mut self, size: usize) -> Flow {
        self.steps += 1 + size as u64 / CELLS_PER_STEP;
        if self.steps > self.dispatch.steps { Err(self.out_of_steps()) } else { Ok(()) }
    }

    #[cold]
    fn out_of_steps(&self) -> Box<Stop> {
        Stop::new(Cause::Steps, format!("still running after the budget of {} steps", self.dispatch.steps))
    }

    #[inline]
    pub fn set(&mut self, id: Id, cells: &[Cell]) -> Flow {
        let range = self.values().range(id)?;
        let slot = self.cells.get_mut(range).filter(|slot| slot.len() == cells.len());
        match (slot.ok_or_else(Stop::malformed)?, cells) {
            ([only], &[cell]) => *only = cell,
            (slot, _) => slot.copy_from_slice(cells),
        }
        Ok(())
    }

    /// Lends `work` an empty vector.
    #[inline]
    pub fn with_scratch<T>(&mut self, work: impl FnOnce(&mut Self, &mut Vec<Cell>) -> Flow<T>) -> Flow<T> {
        let mut scratch = std::mem::take(&mut self.scratch);
        scratch.clear();
        let outcome = work(self, &mut scratch);
        self.scratch = scratch;
        outcome
    }

    /// Executes an instruction of a block's body.
    pub fn execute(&mut self, inst: Inst<'m>) -> Flow {
        self.charge(self.program.slots[inst.id].len as usize + inst.operands.len())?;
        match inst.op {
            Op::Load => self.load(inst),
            Op::Store => self.store(inst),
            Op::CopyMemory => self.copy_memory(inst),
            Op::Variable | Op::UntypedVariableKHR => self.start_local(inst),
            Op::AccessChain | Op::InBoundsAccessChain | Op::PtrAccessChain | Op::InBoundsPtrAccessChain => {
                self.access_chain(inst)
            }
            Op::UntypedAccessChainKHR | Op::UntypedInBoundsAccessChainKHR => self.access_chain(inst),
            Op::UntypedPtrAccessChainKHR | Op::UntypedInBoundsPtrAccessChainKHR => self.access_chain(inst),
            Op::ArrayLength | Op::UntypedArrayLengthKHR => self.array_length(inst),
            Op::PtrEqual | Op::PtrNotEqual | Op::PtrDiff => self.compare_pointers(inst),
            Op::ImageTexelPointer | Op::UntypedImageTexelPointerEXT | Op::BufferPointerEXT => self.invent_pointer(inst),
            Op::FunctionCall => self.call(inst),
            Op::ControlBarrier => self.barrier(inst),
            Op::MemoryBarrier => self.record(inst),
            Op::Nop | Op::LifetimeStart | Op::LifetimeStop | Op::AssumeTrueKHR => Ok(()),
            Op::ExtInst | Op::ExtInstWithForwardRefsKHR => self.extended(inst),
            op if op.class() == OpClass::Atomic => self.atomic(inst),
            op if self.program.code.has_subgroups && is_subgroup_op(op) => {
                self.current.state = State::Meeting(inst.id);
                Ok(())
            }
            _ => self.compute(inst),
        }
    }

    fn extended(&mut self, inst: Inst<'m>) -> Flow {
        match (self.module.glsl_op(inst.id), self.module.ext_inst(inst.id)) {
            (Some(function @ (Glsl::Modf | Glsl::Frexp)), _) => self.split_through_pointer(inst, function),
            (_, Some((import, _))) if import.is_non_semantic || import.is_debug_info() => Ok(()),
            _ => self.compute(inst),
        }
    }

    #[inline]
    fn compute(&mut self, inst: Inst<'m>) -> Flow {
        if self.module.result_type(inst.id).is_none() {
            return self.unmodelled(inst);
        }
        self.values().range(inst.id)?;
        let model = self.with_scratch(|machine, out| {
            let model = machine.values().compute(inst, out)?;
            if model == Model::Known {
                if machine.seed.is_some()
                    && matches!(inst.op, Op::Bitcast | Op::SignBitSet)
                    && machine.reads_nan(inst)?
                {
                    out.fill(inst.undefined());
                }
                machine.set(inst.id, out)?;
            }
            Ok(model)
        })?;
        if model == Model::Known { Ok(()) } else { self.unmodelled(inst) }
    }

    /// Whether the operand holds a NaN. Nothing promises which one, so a test must not look at its bits.
    fn reads_nan(&self, inst: Inst) -> Flow<bool> {
        let (values, operand) = (self.values(), inst.arg(0)?);
        let Ok(scalar @ Scalar::Float(_)) = values.scalar(operand) else { return Ok(false) };
        let mut numbers = values.get(operand)?.iter().filter_map(|cell| Lane { scalar, bits: cell.bits()? }.float());
        Ok(numbers.any(f64::is_nan))
    }

    fn barrier(&mut self, inst: Inst) -> Flow {
        self.record(inst)?;
        let is_subgroup = self.values().cell(inst.arg(0)?)?.bits() == Some(Scope::Subgroup.word().into());
        self.current.state = if is_subgroup { State::Meeting(inst.id) } else { State::AtBarrier };
        Ok(())
    }
}
