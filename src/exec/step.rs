//! Running one invocation, an instruction at a time.

use super::cell::Cell;
use super::code::is_subgroup_op;
use super::compute::Computed;
use super::cycles::CycleFinder;
use super::invocation::State;
use super::machine::Machine;
use super::stop::Result;
use super::values::Inst;
use crate::eval::{Lane, Scalar};
use crate::ir::views::ControlBarrier;
use crate::spec::{Glsl, Op, OpClass, Scope};

impl<'m> Machine<'m> {
    /// Runs the current invocation until it ends or has to wait.
    pub fn resume(&mut self) -> Result {
        let mut cycles = CycleFinder::default();
        while self.current.state == State::Running {
            let position = self.current.position;
            self.current.position.next += 1;
            let next = position.block.body.get(position.next).copied();
            let inst = Inst::new(self.module, next.unwrap_or(position.block.terminator));
            self.profile.has_passed_unknown = false;
            let outcome = match next {
                Some(_) => self.execute(inst),
                None => cycles.visit(self).and_then(|()| self.terminate(inst)),
            };
            outcome.map_err(|stop| stop.at(inst.id))?;
            self.profile.reach(inst.id);
        }
        Ok(())
    }

    fn terminate(&mut self, inst: Inst<'m>) -> Result {
        self.charge(inst.operands.len())?;
        if inst.op.is_branch() || inst.op.is_return() || inst.op == Op::Unreachable {
            return self.leave_block(inst);
        }
        self.current.state = State::Done;
        self.unmodelled(inst)
    }

    fn execute(&mut self, inst: Inst<'m>) -> Result {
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
            Op::MemoryBarrier => self.record(inst, &[]),
            _ if self.program.code.is_inert(inst.id) => Ok(()),
            Op::ExtInst => match self.module.glsl_op(inst.id) {
                Some(function @ (Glsl::Modf | Glsl::Frexp)) => self.split_through_pointer(inst, function),
                _ => self.compute(inst),
            },
            op if op.class() == OpClass::Atomic => self.atomic(inst),
            op if self.program.code.has_subgroups && is_subgroup_op(op) => {
                self.current.state = State::Meeting(inst.id);
                Ok(())
            }
            _ => self.compute(inst),
        }
    }

    #[inline]
    fn compute(&mut self, inst: Inst<'m>) -> Result {
        if self.module.result_type(inst.id).is_none() {
            return self.unmodelled(inst);
        }
        self.values().range(inst.id)?;
        let computed = self.with_scratch(|machine, out| {
            let computed = machine.values().compute(inst, out)?;
            if let Computed::Value(hazard) = computed {
                machine.profile.risk(inst.id, hazard);
                if machine.inputs.is_some() {
                    machine.study(inst, out)?;
                }
                machine.set(inst.id, out)?;
            }
            Ok(computed)
        })?;
        if computed == Computed::NotModelled { self.unmodelled(inst) } else { Ok(()) }
    }

    /// What a simulation does with a result besides.
    #[inline]
    fn study(&mut self, inst: Inst, result: &mut [Cell]) -> Result {
        if matches!(inst.op, Op::Bitcast | Op::SignBitSet) && self.reads_nan(inst)? {
            // Nothing promises which NaN it is, so its bits must not be compared.
            result.iter_mut().filter(|cell| cell.bits().is_some()).for_each(|cell| *cell = Cell::undefined(inst.id));
        } else if inst.op.class() == OpClass::RelationalAndLogical && inst.op != Op::Select {
            self.profile.comparison_accuracy.extend(result.iter().map(|cell| cell.provenance().accuracy));
            if let (Ok([a, b]), Some(outcome)) = (inst.args(), result.first().and_then(|cell| cell.bits())) {
                let values = self.values();
                let (scalar, operands) = (values.scalar(a)?, [values.cell(a)?, values.cell(b)?]);
                if scalar != Scalar::Bool {
                    self.profile.decide(inst.id, outcome != 0, scalar, operands);
                }
            }
        }
        Ok(())
    }

    fn reads_nan(&self, inst: Inst) -> Result<bool> {
        let (values, [operand]) = (self.values(), inst.args()?);
        let Ok(scalar @ Scalar::Float(_)) = values.scalar(operand) else { return Ok(false) };
        let mut numbers = values.get(operand)?.iter().filter_map(|cell| Lane { scalar, bits: cell.bits()? }.float());
        Ok(numbers.any(f64::is_nan))
    }

    fn barrier(&mut self, inst: Inst) -> Result {
        let ControlBarrier { execution, .. } = self.view(inst)?;
        self.record(inst, &[])?;
        let is_subgroup = self.values().cell(execution)?.bits() == Some(Scope::Subgroup.word().into());
        self.current.state = if is_subgroup { State::Meeting(inst.id) } else { State::AtBarrier };
        Ok(())
    }
}
